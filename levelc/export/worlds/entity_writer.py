"""Moving a site's animals out of a level's way: in a save, a running game or a schematic."""

from __future__ import annotations

import math
import uuid
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from nbtlib import Compound, Double, Int, IntArray, List

from levelc.base.errors import InputError
from levelc.export.worlds.edits import Edits
from levelc.export.worlds.relocation import Relocation
from levelc.land.occupants import Position, around, folders_of, in_folder, in_game, list_in
from levelc.minecraft import nbt
from levelc.minecraft.nbt import Tag
from levelc.model.level import Level
from levelc.sources.worlds.chunks import DAMAGE
from levelc.sources.worlds.gdmc import Game
from levelc.sources.worlds.region_files import Place, RegionFolder, by_region
from levelc.sources.worlds.source import area_under


def _chunk_of(position: Position) -> Place:
    return math.floor(position[0]) >> 4, math.floor(position[2]) >> 4


def _put(tag: Tag, position: Position) -> None:
    """With its riders, and at rest, so that it takes no harm from a fall that it was in."""
    tag["Pos"] = List[Double](position)
    if "Motion" in tag:
        tag["Motion"] = List[Double]([0, 0, 0])
    for key in {"FallDistance", "fall_distance"} & tag.keys():
        tag[key] = type(tag[key])(0)
    with suppress(*DAMAGE):
        for rider in tag.get("Passengers", ()):
            _put(rider, position)


def _move_in_folder(folder: Path, holds_blocks: bool, relocation: Relocation) -> None:
    level = relocation.level
    found = list(in_folder(folder, around(area_under(level.origin, level.size))))
    roots, changed = {place: root for place, root, _, _ in found}, set[Place]()
    regions = RegionFolder(folder)

    def takes(version: Tag, position: Position) -> bool:
        # The game upgrades an entity from the version of the chunk that it is filed in.
        place = _chunk_of(position)
        with suppress(*DAMAGE):
            if place not in roots and (data := regions.read(place)):
                roots[place] = nbt.loads(data, folder.name)
            return (
                roots[place].get("DataVersion") == version if place in roots else not holds_blocks
            )
        return False

    for place, root, tag, occupant in found:
        version = root.get("DataVersion", Int(0))
        if position := relocation.destination(occupant, partial(takes, version)):
            _put(tag, position)
            old = list_in(root)
            del old[next(number for number, other in enumerate(old) if other is tag)]
            to = _chunk_of(position)
            new = roots.setdefault(to, Compound(DataVersion=version, Position=IntArray(to)))
            new["entities" if holds_blocks else "Entities"] = List[Compound]([*list_in(new), tag])
            changed |= {place, to}
    for region, places in by_region(sorted(changed)).items():
        regions.file(region).write({place: nbt.unpacked_file(roots[place]) for place in places})


def move_in_save(regions: Path, level: Level) -> None:
    """In a copy of the save, before the level's own mobs are added."""
    relocation = Relocation(level)
    for folder in folders_of(regions):
        _move_in_folder(folder, folder == regions, relocation)


def move_in_game(game: Game, edits: Edits, is_built: bool = False) -> None:
    """Animals walk about, so this is done before the blocks are placed, and again after."""
    relocation, patches = Relocation(edits.level), []
    ours = {
        str(uuid.UUID(bytes=np.asarray(mob.data["UUID"], ">i4").tobytes()))
        for mob in edits.mobs(game.version)
    }
    for name, occupant in in_game(game, around(edits.area)).items():
        is_left = name in ours or (is_built and occupant.is_kept)
        if not is_left and (position := relocation.destination(occupant)):
            data = Compound(Pos=List[Double](position), Motion=List[Double]([0, 0, 0]))
            patches.append({"uuid": name, "data": nbt.as_command(data)})
    if not patches:
        return
    replies = game.server.ask_json("PATCH", "/entities", patches)
    with game.server.blamed_for("/entities"):
        # A reply of status 0 with no message is for one that has gone since.
        refusals = [reply["message"] for reply in replies if "message" in reply]
    if refusals:
        raise InputError(f"the game wouldn't move an animal out of the way: {refusals[0]}"[:250])
