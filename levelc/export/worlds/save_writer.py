"""Writing a level into a copy of the save that it was built on."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

import numpy as np
from nbtlib import Byte, Compound, Int, IntArray, String

from levelc.algorithms.grid import Array
from levelc.base import files, write_guard
from levelc.base.errors import InputError
from levelc.export.formats.chronicle_file import chronicle_of
from levelc.export.worlds.chunk_editor import edit
from levelc.export.worlds.edits import Edits
from levelc.export.worlds.entity_writer import move_in_save
from levelc.export.worlds.save_copy import copied, listing
from levelc.minecraft import nbt
from levelc.minecraft.nbt import Tag
from levelc.minecraft.old_versions import is_later, release_of, unknown_version
from levelc.minecraft.table import NEWEST, OLDEST, VERSIONS
from levelc.model.level import Level
from levelc.model.site import Area, Site
from levelc.sources.worlds import chunks
from levelc.sources.worlds.anvil import HOW_TO_UPGRADE, Layout, Save, layout_of
from levelc.sources.worlds.chunks import DAMAGE
from levelc.sources.worlds.opener import is_save, located, open_source
from levelc.sources.worlds.region_files import Place, RegionFile, by_region
from levelc.sources.worlds.skipped_chunks import counted

_MOBS_AS_IN_1_18 = (2724, 2730)  # 1.17 and 1.17.1. Optimize World long left mobs as they were.


def inputs_of(world: str) -> list[Path]:
    """What no output may change."""
    if not os.path.exists(path := located(world)[0]) or not is_save(path):
        return [path]
    layout = layout_of(path)
    return [layout.regions, *(part for part, _ in layout.parts())]


def stamp_of(site: Site | None) -> str:
    """Differs once the terrain's files have changed."""
    if site is None or site.world is None:
        return ""
    path = located(site.world)[0]
    try:
        if is_save(path):
            return repr((site, listing(layout_of(path))))
        return repr((site, path.stat().st_size, path.stat().st_mtime_ns))
    except OSError as error:
        raise InputError(f"can't read {path}: {error.strerror}") from None


def _check_versions(chunks: Counter[int], what: str) -> None:
    """A snapshot too may have forms of its own, and the game would upgrade ours wrongly."""
    if not (unknown := sorted(filter(unknown_version, chunks))):
        return
    name = unknown_version(worst := unknown[-1])
    count = sum(chunks[number] for number in unknown if unknown_version(number) == name)
    hints = HOW_TO_UPGRADE if worst < VERSIONS[OLDEST] else HOW_TO_UPGRADE[:2]
    raise InputError(
        f"the area has {counted(count)}{what} from {name}, and levelc writes only the releases "
        f"from {OLDEST} to {NEWEST}",
        hints=[
            *(["look for a newer levelc"] if is_later(worst) else hints),
            "or choose another --area, or write the level as .schem",
        ],
    )


def check(site: Site | None, target: Path) -> Layout:
    """All that can be known to stop the writing of a save, before anything is built."""
    source = open_source(site) if site and site.world is not None else None
    if not isinstance(source, Save):
        raise InputError(
            "the format `world` is a copy of a save, and this level isn't built on one",
            hints=["build it with --world SAVE, or write it as .schem"],
        )
    _check_versions(source.data_versions, "")
    mobs = source.entity_data_versions()
    _check_versions(Counter({n: mobs[n] for n in mobs if n not in _MOBS_AS_IN_1_18}), " of mobs")
    with files.recording(*(part for part, _ in source.layout.parts()), source.layout.regions):
        write_guard.check_new_folder(target)
    return source.layout


def _rewrite(folder: Path, places: Iterable[Place], change: Callable[[Place, Tag], Tag]) -> None:
    """`change` gets each chunk, or None, and returns what takes its place, or None to leave it."""
    for region, own in by_region(places).items():
        file, changed = RegionFile(folder, region), {}
        for place in own:
            try:
                data = file.read(place)
                if (root := change(place, data and nbt.loads(data, file.path.name))) is not None:
                    changed[place] = nbt.unpacked_file(root)
            except DAMAGE:
                if folder.name == "poi":  # The game drops such a chunk and makes it again.
                    continue
                raise InputError(
                    f"chunk {place[0]},{place[1]} in {folder.name}/{file.path.name} is damaged",
                    hints=["visit it in the game, which mends or replaces it, and build again"],
                ) from None
        if changed:
            file.write(changed)


def _check_unchanged(place: Place, root: Tag, edits: Edits) -> None:
    x, z = 16 * place[0], 16 * place[1]
    is_full = root is not None and chunks.is_full(root)
    found = [(place, chunks.decoded(root))] if is_full else []
    if not is_full or len(edits.differences(chunks.excerpt_of(Area(x, z, x + 15, z + 15), found))):
        raise InputError(
            f"the save has changed near x {x}, z {z} since the level was built on it",
            hints=["close the world in the game, and build again"],
        )


def _write_blocks(regions: Path, edits: Edits) -> None:
    rows: dict[Place, Array] = dict(edits.by_chunk())

    def built_on(place: Place, root: Tag) -> Tag:
        _check_unchanged(place, root, edits)
        edit(root, edits, rows[place])
        return root

    def doubted(place: Place, root: Tag) -> Tag:
        # The game then looks for beds and job sites again, and keeps the claims on those it knew.
        is_known = root and not is_later(int(root.get("DataVersion", 0)))
        sections = root["Sections"] if is_known else {}
        changed = map(str, np.unique(edits.at[rows[place], 1] >> 4).tolist())
        for y in (stale := [y for y in changed if y in sections]):
            sections[y]["Valid"] = Byte(0)
        return root if stale else None

    _rewrite(regions, rows, built_on)
    _rewrite(regions.parent / "poi", rows, doubted)


def _write_mobs(regions: Path, edits: Edits) -> None:
    mobs_in, numbers = cache(edits.mobs), defaultdict(list)
    for number, mob in enumerate(mobs_in(edits.level.setting.minecraft or OLDEST)):
        numbers[int(mob.position[0] // 16), int(mob.position[2] // 16)].append(number)
    data_versions = {}

    def dated(place: Place, root: Tag) -> None:
        if root is None or not chunks.is_full(root):
            raise InputError(f"a mob stands in chunk {place[0]},{place[1]}, which isn't generated")
        data_versions[place] = root["DataVersion"]

    def peopled(place: Place, root: Tag) -> Tag:
        root = root or Compound(DataVersion=Int(data_versions[place]), Position=IntArray(place))
        mobs, there = mobs_in(release_of(int(root["DataVersion"]))), root.get("Entities", ())
        taken = {tuple(tag.get("UUID", ())) for tag in there}
        added = [
            {**mob.data, "id": String(mob.id), "Pos": mob.position}
            for mob in map(mobs.__getitem__, numbers[place])
            if tuple(mob.data["UUID"]) not in taken
        ]
        root["Entities"] = nbt.compounds([*there, *added])
        return root

    _rewrite(regions, numbers, dated)
    _rewrite(regions.parent / "entities", numbers, peopled)


def write_world(level: Level, target: Path) -> None:
    layout = check(level.base.site if level.base else None, target)
    edits, chronicle = Edits(level), chronicle_of(level)
    with copied(layout, target) as copy:
        _write_blocks(copy / layout.regions_in_copy, edits)
        move_in_save(copy / layout.regions_in_copy, level)
        _write_mobs(copy / layout.regions_in_copy, edits)
        if chronicle:
            with (copy / "chronicle.txt").open("ab") as file:  # An earlier town's is kept.
                file.write(("\n* * *\n\n" * bool(file.tell()) + chronicle).encode())
