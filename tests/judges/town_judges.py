"""Every judge of a written town. None uses levelc's code for saves, blocks, movement or support."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from support.saves import stored_chunks

from judges import town_blocks, town_life, town_people, town_walks
from judges.town_blocks import Columns
from judges.town_reading import Town, read_town


def digests(save: Path) -> dict[str, str]:
    files = sorted(path for path in save.rglob("*") if path.is_file())
    return {
        path.relative_to(save).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in files
    }


def changed_chunks(source: Path, copy: Path, folder: str = "region") -> list[tuple[int, int]]:
    old, new = stored_chunks(source / folder), stored_chunks(copy / folder)
    return sorted(place for place in old.keys() | new.keys() if old.get(place) != new.get(place))


def opened(source: Path, copy: Path, level: Path) -> Town:
    described = json.loads(level.read_text(encoding="utf-8"))
    return read_town(source, copy, changed_chunks(source, copy), described)


def file_faults(source: Path, was: dict[str, str], copy: Path, area: Columns) -> list[str]:
    """`was` is the source's digests from before the build."""
    faults = [] if digests(source) == was else ["the source changed"]
    copied, (x0, z0, x1, z1) = digests(copy), (edge // 16 for edge in area)
    for name, digest in was.items():
        if copied.get(name) != digest and not name.endswith((".mca", "session.lock")):
            faults.append(f"{name} differs in the copy")
    for folder in ("region", "entities", "poi"):
        for x, z in changed_chunks(source, copy, folder):
            if not (x0 <= x <= x1 and z0 <= z <= z1):
                faults.append(f"chunk {x},{z} of {folder} changed, outside the area")
    return faults


def judges(
    walks: town_walks.Walks, area: Columns, keep_out: Sequence[Columns]
) -> dict[str, Iterator[str]]:
    """Each does its work as its faults are drawn."""
    town = walks.town
    return {
        "doors": town_walks.doors(walks),
        "streets": town_walks.streets(walks),
        "walls": town_walks.walls(town),
        "floating": town_blocks.floating(town),
        "decaying": town_blocks.decaying(town),
        "unsupported": town_blocks.unsupported(town),
        "flowing": town_blocks.flowing(town),
        "invalid": town_blocks.invalid(town),
        "trespass": town_blocks.trespass(town, area, keep_out),
        "farmland": town_blocks.farmland(town),
        "life": town_life.life(town),
        "story": town_life.story(town),
        "people": town_people.people(town),
        "commutes": town_people.commutes(town),
        "boats": town_people.boats(town),
    }


def faults_of(
    walks: town_walks.Walks, area: Columns, keep_out: Sequence[Columns] = ()
) -> dict[str, list[str]]:
    """By judge, for those that find any."""
    found = judges(walks, area, keep_out)
    return {judge: listed for judge, faults in found.items() if (listed := list(faults))}
