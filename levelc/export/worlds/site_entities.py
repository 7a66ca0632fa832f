"""The entities of the schematic that a level is built on, which a file of that level keeps."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from levelc.algorithms.grid import vec
from levelc.base.errors import InputError
from levelc.export.worlds.relocation import Relocation
from levelc.land.occupants import in_schematic
from levelc.minecraft.mobs import kind_of
from levelc.model.level import Entity, Kind, Level
from levelc.sources.worlds.opener import is_save, open_source
from levelc.sources.worlds.schematic import Schematic


def with_site_entities(level: Level) -> Level:
    """With those of the schematic that it is built on, if it is and that can still be read.

    A save's are left out, since a schematic pasted over that save would double them.
    """
    site, source = level.base.site if level.base else None, None
    if site and site.world and not is_save(Path(site.world)):
        with suppress(InputError):
            source = open_source(site)
    if not isinstance(source, Schematic):
        return level
    relocation, kinds, entities = Relocation(level), list[Kind](), list[Entity]()
    for occupant, properties in in_schematic(source):
        local = np.subtract(relocation.destination(occupant) or occupant.position, level.origin)
        if (local >= 0).all() and (local[::2] < level.size[::2]).all():
            cell = vec(np.minimum(local, np.add(level.size, -1)))
            placed = {**properties, "offset": (local - cell).tolist()}
            kinds.append(kind_of(f"{occupant.id} {len(kinds)} of the site", placed))
            entities.append(Entity(kinds[-1].name, cell))
    setting = replace(level.setting, kinds=(*level.setting.kinds, *kinds))
    return replace(level, setting=setting, entities=(*level.entities, *entities))
