"""A Java Edition save as a source of terrain. Only the overworld is read."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from levelc.base import limits
from levelc.base.errors import Diagnostic, InputError
from levelc.minecraft import nbt
from levelc.minecraft.nbt import Tag
from levelc.minecraft.old_versions import is_later, release_of
from levelc.minecraft.table import NEWEST
from levelc.model.areas import described, within_limit
from levelc.model.site import Area
from levelc.sources.worlds import chunks
from levelc.sources.worlds.chunks import DAMAGE, FLATTENED, FULL, Chunk, chunks_in
from levelc.sources.worlds.region_files import (
    MOST_CHUNK_BYTES,
    Place,
    RegionFolder,
    region_of,
    regions_in,
)
from levelc.sources.worlds.skipped_chunks import Reason, Skipped, counted
from levelc.sources.worlds.source import Excerpt

OVERWORLD = Path("dimensions", "minecraft", "overworld")
_MOVED = 4774  # The DataVersion that moved the overworld there, in a snapshot of 26.1.
HOW_TO_UPGRADE = (
    "in Minecraft 1.18 or later, select a copy of the world, and choose Edit, then Optimize World",
    "or start a server on the copy with --forceUpgrade",
    "then visit the area in the game, which finishes chunks from before 1.18 as it loads them",
)
_FRINGE = 16 * 16  # The game stores unfinished chunks nearly this far beyond the finished ones.
_STATUS = re.compile(rb"\x08\0\x06Status\0.(?:minecraft:)?([a-z_]*)", re.DOTALL)
_DATA_VERSION = re.compile(rb"\x03\0\x0bDataVersion(.{4})", re.DOTALL)


def _around(places: Iterable[Place], side: int = 16) -> Area:
    xs, zs = zip(*places, strict=True)
    return Area(side * min(xs), side * min(zs), side * (max(xs) + 1) - 1, side * (max(zs) + 1) - 1)


class Layout(NamedTuple):
    """Unless `is_whole`, the regions were named alone, and what lies round them is no save."""

    folder: Path
    regions: Path
    is_whole: bool

    @property
    def regions_in_copy(self) -> Path:
        return self.regions.relative_to(self.folder) if self.is_whole else Path("region")

    def parts(self) -> list[tuple[Path, Path]]:
        """What a copy takes, each with its name in the copy."""
        if self.is_whole:
            return [(self.folder, Path())]
        if self.regions.name != "region":
            return [(path, "region" / Path(path.name)) for path in self.regions.glob("[rc].*.mc?")]
        siblings = (self.regions.with_name(name) for name in ("region", "entities", "poi"))
        return [(path, Path(path.name)) for path in siblings if path.is_dir()]


def _is_before_move(folder: Path) -> bool:
    """By its level.dat. A save that was taken back to an older game has regions in both places."""
    with suppress(*DAMAGE, InputError, OSError), (folder / "level.dat").open("rb") as file:
        return int(nbt.loads(file.read(MOST_CHUNK_BYTES), "it")["Data"]["DataVersion"]) < _MOVED
    return False


def layout_of(path: Path) -> Layout:
    """From the save's folder, its level.dat, its folder of regions or a region file."""
    folder = Path(os.path.abspath(path.parent if path.is_file() else path))
    if found := [at for at in (folder / OVERWORLD / "region", folder / "region") if regions_in(at)]:
        return Layout(folder, found[len(found) > 1 and _is_before_move(folder)], True)
    if regions_in(folder):
        is_nested = folder.parent.parts[-3:] == OVERWORLD.parts
        save = folder.parents[3] if is_nested else folder.parent
        return Layout(save, folder, folder.name == "region" and (save / "level.dat").is_file())
    if (folder / "db").is_dir():
        raise InputError(f"{path} is a Bedrock Edition save, and levelc reads Java Edition's")
    if any(folder.glob("region/*.mcr")):
        raise InputError(f"{path} is from before Minecraft 1.13", hints=HOW_TO_UPGRADE)
    inner = sorted(file.parent.name for file in folder.glob("*/level.dat"))
    hints = [f"did you mean {path / name}?" for name in inner[:3]]
    raise InputError(
        f"{path} is not a Minecraft save with any terrain: it has no region files",
        hints=hints or ["name the folder that holds level.dat and region/"],
    )


def _explained(error: Exception) -> str:
    if isinstance(error, InputError):
        return error.diagnostic.message
    return str(error) if type(error) is ValueError else "a part of it is missing or malformed"


def _peek(data: bytes | None) -> int | Reason:
    """A full chunk's DataVersion. Parsing takes ten times as long, so it is only for doubt."""
    if data is None:
        return Reason.ABSENT
    statuses, versions = _STATUS.findall(data), _DATA_VERSION.findall(data)
    if len(statuses) == len(versions) == 1:
        version, full = int.from_bytes(versions[0]), statuses[0].decode() in FULL
    else:
        root = nbt.loads(data, "it")
        version, full = int(root.get("DataVersion", 0)), chunks.is_full(root)
        if not version and "Level" not in root:
            raise ValueError("it is not a chunk")
        if is_later(version) and "Status" not in root:
            return Reason.TOO_NEW
    if version < FLATTENED:
        return Reason.TOO_OLD
    if full:
        return version
    return Reason.HALF_UPGRADED if b"\x13below_zero_retrogen" in data else Reason.UNFINISHED


class Save:
    def __init__(self, path: Path, area: Area | None = None) -> None:
        self.name = str(path)
        self.layout = layout_of(path)
        self._regions = RegionFolder(self.layout.regions)
        self._versions: dict[Place, int] = {}
        self._skipped, self._is_chosen = Skipped(), area is not None
        self.area = within_limit(area or self._generated(), "the area" if area else self.name)
        if not any(self._chunks(self.area)):
            raise self._nothing(area)

    @cached_property
    def data_versions(self) -> Counter[int]:
        """Of the area's full chunks. The game upgrades a chunk only when it loads it."""
        return Counter(filter(None, map(self._data_version, chunks_in(self.area))))

    @property
    def version(self) -> str:
        return release_of(min(self.data_versions))

    @property
    def warnings(self) -> tuple[Diagnostic, ...]:
        later = sum(
            is_later(self._data_version(place)) and place not in self._skipped
            for place in chunks_in(self.area)
        )
        found = self._skipped.warnings(self.name, self.area, beyond=not self._is_chosen)
        if not later:
            return found
        message = f"{self.name}: read {counted(later)} from a later Minecraft as {NEWEST}"
        hint = "blocks that levelc doesn't know are kept, and taken for parts of buildings"
        return (*found, Diagnostic(message, hints=(hint,), severity="warning"))

    def entity_data_versions(self) -> Counter[int]:
        """Mobs are stored apart, and each chunk of them has a version of its own."""
        found, entities = Counter[int](), RegionFolder(self.layout.regions.parent / "entities")
        for place in filter(self._data_version, chunks_in(self.area)):
            with suppress(*DAMAGE):  # It is reported if a mob is to go there.
                data = entities.read(place) or b""
                if len(versions := _DATA_VERSION.findall(data)) == 1:
                    found[int.from_bytes(versions[0])] += 1
                elif versions:
                    name = entities.file(region_of(place)).path.name
                    found[int(nbt.loads(data, name)["DataVersion"])] += 1
        return found

    def _data_version(self, place: Place) -> int:
        """0 unless the chunk is fully generated."""
        if place not in self._versions:
            self._versions[place] = 0
            with self._passing_over(place):
                found = _peek(self._regions.read(place))
                if isinstance(found, Reason):
                    self._skipped.add(place, found)
                else:
                    self._versions[place] = found
        return self._versions[place]

    def _generated(self) -> Area:
        """Around the full chunks. For a save that is far past the limit, only roughly."""
        regions = regions_in(self.layout.regions)
        if len(regions) > 4096:
            return _around(regions, 512)
        stored = [place for region in regions for place in self._regions.file(region).chunks()]
        if len(stored) > 4 * ((limits.AREA_SIDE + 2 * _FRINGE) // 16) ** 2:
            return _around(stored)
        edges = [
            next(filter(self._data_version, sorted(stored, key=lambda at: way * at[axis])), None)
            for axis in (0, 1)
            for way in (1, -1)
        ]
        if None in edges:
            raise self._nothing(None)
        return _around(filter(None, edges))

    def _nothing(self, area: Area | None) -> InputError:
        if self._skipped.has(Reason.TOO_OLD) and not any(self._versions.values()):
            return InputError(f"{self.name} is from before Minecraft 1.13", hints=HOW_TO_UPGRADE)
        hints = self._skipped.lines(area)
        if self._skipped.has_fault(area):
            where = f" in {described(area)}" if area else ""
            return InputError(f"{self.name} has no chunk{where} that can be read", hints=hints)
        if area is None:
            return InputError(f"{self.name} has no fully generated chunks", hints=hints)
        hints.append(f"its generated chunks lie within {described(self._generated())}")
        return InputError(f"nothing is generated in {described(area)} of {self.name}", hints=hints)

    @contextmanager
    def _passing_over(self, place: Place) -> Iterator[None]:
        """A damaged chunk counts as absent, so it is never built on."""
        try:
            yield
        except (*DAMAGE, InputError) as error:
            if is_later(self._versions[place]):
                self._skipped.add(place, Reason.TOO_NEW)
            else:
                self._skipped.add(place, Reason.DAMAGED, _explained(error))

    def roots(self, area: Area) -> Iterator[tuple[Place, Tag]]:
        """The NBT of each full chunk."""
        for place in filter(self._data_version, chunks_in(area)):
            with self._passing_over(place):
                root = nbt.loads(self._regions.read(place) or b"", "it")
                body = root.get("Level", root)
                # The game too drops or moves a chunk that is filed in the wrong place.
                if (body.get("xPos", place[0]), body.get("zPos", place[1])) == place:
                    yield place, root
                else:
                    self._skipped.add(place, Reason.MISPLACED)

    def _chunks(self, area: Area) -> Iterator[tuple[Place, Chunk]]:
        for place, root in self.roots(area):
            with self._passing_over(place):
                yield place, chunks.decoded(root)

    def read(self, area: Area) -> Excerpt:
        return chunks.excerpt_of(area, self._chunks(area))
