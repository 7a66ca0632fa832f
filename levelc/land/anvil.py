"""A Java Edition save as a source of terrain. Only the overworld is read."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from levelc import limits
from levelc.errors import InputError
from levelc.land import chunks
from levelc.land.areas import described, within_limit
from levelc.land.chunks import DAMAGE, FLATTENED, FULL, Chunk, chunks_in
from levelc.land.region_files import Place, RegionFile, region_of, regions_in
from levelc.land.source import Excerpt
from levelc.level.site import Area
from levelc.minecraft import nbt
from levelc.minecraft.nbt import Tag
from levelc.minecraft.upgrading import release_of

OVERWORLD = Path("dimensions", "minecraft", "overworld")  # From 26.1 on.
HOW_TO_UPGRADE = (
    "in Minecraft 1.18 or later, select a copy of the world, and choose Edit, then Optimize World",
    "or start a server on the copy with --forceUpgrade",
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


def layout_of(path: Path) -> Layout:
    """From the save's folder, its level.dat, its folder of regions or a region file."""
    folder = Path(os.path.abspath(path.parent if path.is_file() else path))
    for regions in (folder / OVERWORLD / "region", folder / "region"):
        if regions_in(regions):
            return Layout(folder, regions, True)
    if regions_in(folder):
        is_nested = folder.parent.parts[-3:] == OVERWORLD.parts
        save = folder.parents[3] if is_nested else folder.parent
        return Layout(save, folder, folder.name == "region" and (save / "level.dat").is_file())
    if (folder / "db").is_dir():
        raise InputError(f"{path} is a Bedrock Edition save, and levelc reads Java Edition's")
    if any(folder.glob("region/*.mcr")):
        raise InputError(f"{path} is from before Minecraft 1.13", hints=HOW_TO_UPGRADE)
    inner = sorted(found.parent.name for found in folder.glob("*/level.dat"))
    hints = [f"did you mean {path / name}?" for name in inner[:3]]
    raise InputError(
        f"{path} is not a Minecraft save with any terrain: it has no region files",
        hints=hints or ["name the folder that holds level.dat and region/"],
    )


class Save:
    def __init__(self, path: Path, area: Area | None = None) -> None:
        self.name = str(path)
        self.layout = layout_of(path)
        self._files: dict[Place, RegionFile] = {}
        self._versions: dict[Place, int] = {}
        self._too_old = False
        self._damage = ""
        self.area = within_limit(area or self._generated(), "the area" if area else self.name)
        if not any(self._chunks(self.area)):
            raise self._nothing(area)

    @cached_property
    def oldest(self) -> int:
        """The game upgrades a chunk only when it loads it, so their DataVersions may differ."""
        return min(filter(None, map(self._data_version, chunks_in(self.area))))

    @property
    def version(self) -> str:
        return release_of(self.oldest)

    def _file(self, region: Place) -> RegionFile:
        if region not in self._files:
            self._files[region] = RegionFile(self.layout.regions, region)
        return self._files[region]

    def _data_version(self, place: Place) -> int:
        """0 unless the chunk is fully generated."""
        if place not in self._versions:
            try:
                self._versions[place] = self._peek(self._file(region_of(place)).read(place))
            except (*DAMAGE, InputError) as error:
                self._versions[place] = 0
                why = error.diagnostic.message if isinstance(error, InputError) else error
                self._damage = f"chunk {place[0]},{place[1]} can't be read: {why}"
        return self._versions[place]

    def _peek(self, data: bytes | None) -> int:
        """Parsing takes ten times as long, so it is only for chunks that leave doubt."""
        if data is None:
            return 0
        statuses, versions = _STATUS.findall(data), _DATA_VERSION.findall(data)
        if len(statuses) == len(versions) == 1:
            version, full = int.from_bytes(versions[0]), statuses[0].decode() in FULL
        else:
            root = nbt.loads(data, "it")
            version, full = int(root.get("DataVersion", 0)), chunks.is_full(root)
            if not version and "Level" not in root:
                raise ValueError("it is not a chunk")
        self._too_old |= version < FLATTENED
        return version if full and version >= FLATTENED else 0

    def _generated(self) -> Area:
        """Around the full chunks. For a save that is far past the limit, only roughly."""
        regions = regions_in(self.layout.regions)
        if len(regions) > 4096:
            return _around(regions, 512)
        stored = [place for region in regions for place in self._file(region).chunks()]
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
        if self._too_old and not any(self._versions.values()):
            return InputError(f"{self.name} is from before Minecraft 1.13", hints=HOW_TO_UPGRADE)
        hints = [self._damage] if self._damage else []
        if area is None:
            return InputError(f"{self.name} has no fully generated chunks", hints=hints)
        hints.append(f"its generated chunks lie within {described(self._generated())}")
        return InputError(f"nothing is generated in {described(area)} of {self.name}", hints=hints)

    @contextmanager
    def _passing_over(self, place: Place) -> Iterator[None]:
        """A damaged chunk counts as absent, so it is never built on."""
        try:
            yield
        except (*DAMAGE, InputError):
            self._damage = f"chunk {place[0]},{place[1]} is damaged, or of an unknown form"

    def roots(self, area: Area) -> Iterator[tuple[Place, Tag]]:
        """The NBT of each full chunk."""
        for place in filter(self._data_version, chunks_in(area)):
            with self._passing_over(place):
                root = nbt.loads(self._file(region_of(place)).read(place) or b"", "it")
                body = root.get("Level", root)
                # The game too drops or moves a chunk that is filed in the wrong place.
                if (body.get("xPos", place[0]), body.get("zPos", place[1])) == place:
                    yield place, root

    def _chunks(self, area: Area) -> Iterator[tuple[Place, Chunk]]:
        for place, root in self.roots(area):
            with self._passing_over(place):
                yield place, chunks.decoded(root, int(root["DataVersion"]))

    def read(self, area: Area) -> Excerpt:
        return chunks.excerpt_of(area, self._chunks(area))
