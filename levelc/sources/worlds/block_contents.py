"""What the chests, signs and other blocks of a site hold, which a level doesn't record.

A schematic needs them: pasted over the world without them, it would empty every chest there.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from nbtlib import Compound

from levelc.algorithms.grid import Vec, is_inside, vec
from levelc.base.errors import InputError
from levelc.minecraft.block_entities import carried
from levelc.minecraft.kept_contents import keeps_contents
from levelc.minecraft.nbt import Tag
from levelc.minecraft.old_versions import release_of
from levelc.model.block import parse
from levelc.model.level import Level
from levelc.model.site import Area, Site
from levelc.sources.worlds.anvil import Save
from levelc.sources.worlds.chunks import DAMAGE
from levelc.sources.worlds.gdmc import Game
from levelc.sources.worlds.opener import open_source
from levelc.sources.worlds.schematic import Schematic
from levelc.sources.worlds.source import area_under

_PLACE_BOUND = ("id", "x", "y", "z", "keepPacked")


def _stored(site: Site, area: Area) -> Iterator[tuple[Vec, str, Tag, str]]:
    """Each block entity's world position, type, data and version."""
    source = open_source(site)
    if isinstance(source, Schematic):
        for at, id, data in source.block_entities():
            yield at, id, data, source.version
    elif isinstance(source, Save | Game):
        for _, root in source.roots(area):
            body, version = root.get("Level", root), release_of(int(root["DataVersion"]))
            for tag in body.get("block_entities", body.get("TileEntities", ())):
                with suppress(*DAMAGE):
                    data = Compound({key: tag[key] for key in tag if key not in _PLACE_BOUND})
                    yield vec(tag[axis] for axis in "xyz"), str(tag["id"]), data, version


def block_contents(level: Level, version: str) -> dict[Vec, tuple[str, Tag] | None]:
    """By cell, for the blocks that the build left or only turned. Empty if the site is gone.

    None is for what a file of this version can't hold, in a partly upgraded world.
    """
    assert level.base and level.base.site
    area, found = area_under(level.origin, level.size), {}
    with suppress(InputError):
        for position, id, data, own in _stored(level.base.site._replace(area=area), area):
            at = vec(np.subtract(position, level.origin))
            if not is_inside(at, level.size):
                continue
            old, new = (
                level.setting.tiles[grid[at]].name for grid in (level.base.grid, level.grid)
            )
            if old != new and not keeps_contents(parse(old), parse(new)):
                continue
            with suppress(InputError, *DAMAGE):
                found[at] = carried(parse(new), id, data, own, version)
    return found
