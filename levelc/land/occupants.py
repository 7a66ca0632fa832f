"""The entities that are on a site already: animals, item frames, boats and the rest."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

import numpy as np

from levelc.algorithms.grid import Array
from levelc.land.columns import REACH
from levelc.land.survey import Survey
from levelc.minecraft import nbt
from levelc.minecraft.items import bare
from levelc.minecraft.nbt import Tag
from levelc.model.site import Area
from levelc.sources.worlds.anvil import Save
from levelc.sources.worlds.chunks import DAMAGE, chunks_in
from levelc.sources.worlds.gdmc import Game
from levelc.sources.worlds.region_files import Place, RegionFolder
from levelc.sources.worlds.schematic import Schematic
from levelc.sources.worlds.source import TerrainSource

Position = tuple[float, float, float]

_MARGIN = 3  # An entity this far outside an area may reach into it.
_PLACED = re.compile(
    r"armor_stand|mannequin|painting|leash_knot|end_crystal|shulker|interaction|marker"
    r"|\w*(item_frame|boat|raft|minecart|_display)"
)
_HUGE = ("ghast", "happy_ghast", "giant", "painting")
_HAS_ENTITIES = re.compile(rb"\x09\0\x08[Ee]ntities\x0a(?!\0{4})")
_SNBT_PARTS = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[][{},:]|[^][{},:"']+""", re.S)


class Occupant(NamedTuple):
    """It takes up no more than `reach` to each side of its position, and `height` above it."""

    id: str
    position: Position
    is_kept: bool  # Somebody put it just there.
    reach: int
    height: int


def occupant_of(id: str, position: Any, data: Mapping[str, Any]) -> Occupant:
    """Raises one of DAMAGE."""
    id, (x, y, z) = bare(id), map(float, position)
    if not math.isfinite(x + y + z):
        raise ValueError("an entity is nowhere")
    is_kept = bool(_PLACED.fullmatch(id)) or (":" in id and "Health" not in data)
    # A lead names the fence that it is tied to, or else the UUID of whoever holds it.
    is_tied = any("UUID" not in str(data[key]) for key in ("Leash", "leash") if key in data)
    is_kept |= is_tied or any(map(data.get, ("Sitting", "NoAI")))
    reach, height = (2, 5) if id in _HUGE else (1, 3)
    return Occupant(id, (x, y, z), is_kept, reach, height + 2 * bool(data.get("Passengers")))


def around(area: Area) -> Area:
    return Area(area.x0 - _MARGIN, area.z0 - _MARGIN, area.x1 + _MARGIN, area.z1 + _MARGIN)


def list_in(root: Tag) -> Tag:
    """The entities of a chunk, or of its twin in entities/."""
    body = root.get("Level", root)
    return body.get("Entities", body.get("entities", ()))


def in_folder(folder: Path, area: Area) -> Iterator[tuple[Place, Tag, Tag, Occupant]]:
    """Each with its chunk's place and root, and its own tag. The game too drops what is damaged."""
    regions = RegionFolder(folder)
    for place in chunks_in(area):
        tags = []
        with suppress(*DAMAGE):
            data = regions.read(place)
            if data and _HAS_ENTITIES.search(data):  # Parsing every chunk would take seconds.
                tags = list(list_in(root := nbt.loads(data, folder.name)))
        for tag in tags:
            with suppress(*DAMAGE):
                yield place, root, tag, occupant_of(str(tag["id"]), tag["Pos"], tag)


def folders_of(regions: Path) -> tuple[Path, Path]:
    """A chunk from before 1.17 holds its own entities, even if upgraded, until it is played in."""
    return regions.parent / "entities", regions


def _fields(snbt: str) -> dict[str, str]:
    """The text of a compound's own values. nbtlib can't parse all that newer games write."""
    fields, parts, depth = {}, list[str](), 0
    for part in _SNBT_PARTS.findall(snbt):
        depth -= part in "]}"
        if (depth, part) in ((1, ","), (0, "}")):
            if parts:
                fields[parts[0].strip("\"' ")] = "".join(parts[2:]).strip("\"' ")
            parts = []
        elif depth and part.strip():
            parts.append(part)
        depth += part in "[{"
    return fields


def in_game(game: Game, area: Area) -> dict[str, Occupant]:
    """By UUID. The game knows only of those in chunks that it has loaded."""
    width, depth = area.size
    selector = f"@e[x={area.x0},y=-2048,z={area.z0},dx={width - 1},dy=4096,dz={depth - 1}]"
    path, found = "/entities?" + urlencode({"selector": selector, "includeData": "true"}), {}
    with game.server.blamed_for(path):
        for entry in game.server.ask_json("GET", path):
            data = {key: text for key, text in _fields(entry["data"]).items() if text != "0b"}
            position = [number.strip("dD ") for number in data["Pos"].strip("[]").split(",")]
            found[str(entry["uuid"])] = occupant_of(data["id"], position, data)
    return found


def in_schematic(schematic: Schematic) -> Iterator[tuple[Occupant, dict[str, Any]]]:
    """Each with its properties, as a level would have them."""
    level = schematic.level
    for name, cell, _ in level.entities:
        first = dict(level.setting.kind_named[name].properties)
        for own in (first, *first.pop("with", ())):
            position = np.add(cell, level.origin) + own.get("offset", (0.5, 0, 0.5))
            data = nbt.from_text(own["nbt"]) if "nbt" in own else {}
            with suppress(*DAMAGE):
                yield occupant_of(own["id"], position, data), own


def is_inhabited(source: TerrainSource) -> bool:
    return isinstance(source, Save | Game | Schematic)


def _occupants_of(source: TerrainSource, area: Area) -> list[Occupant]:
    """Those in an area, and perhaps some beyond it."""
    if isinstance(source, Save):
        folders = folders_of(source.layout.regions)
        return [found[-1] for folder in folders for found in in_folder(folder, around(area))]
    if isinstance(source, Game):
        return list(in_game(source, around(area)).values())
    return [found[0] for found in in_schematic(source)] if isinstance(source, Schematic) else []


def kept_columns(source: TerrainSource, survey: Survey) -> Array:
    """Those taken up by entities that are to stay where they are, unless deep underground."""
    kept, area = np.zeros_like(survey.present), survey.area
    for occupant in _occupants_of(source, area):
        x, y, z = map(math.floor, occupant.position)
        columns = tuple(
            slice(max(0, at - occupant.reach), max(0, at + occupant.reach + 1))
            for at in (x - area.x0, z - area.z0)
        )
        if occupant.is_kept and (y + occupant.height >= survey.ground[columns] - REACH).any():
            kept[columns] = True
    return np.asarray(kept & survey.present)
