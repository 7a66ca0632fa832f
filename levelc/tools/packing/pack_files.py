"""What a pack's folder holds: the maps, their world or project, their image and the index."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from levelc.base import json_text, write_guard
from levelc.base.errors import InputError
from levelc.base.version import VERSION
from levelc.export.formats import Output
from levelc.export.formats.atlas import Atlas
from levelc.export.formats.ldtk_fields import Definitions
from levelc.export.formats.ldtk_file import encode_project
from levelc.export.formats.ldtk_instances import Member
from levelc.export.formats.tiled_file import encode_map
from levelc.model.level import Json, Level
from levelc.tools.packing.pack_index import INDEX_NAME, INDEX_VERSION

if TYPE_CHECKING:
    from levelc.sources.maps.tileset import Tileset

_GAP = 4  # Tiles between levels, so that no editor takes them for neighbouring rooms.


class Entry(NamedTuple):
    seed: int | str
    level: Level
    measures: Mapping[str, float | None]
    atlas: Atlas


class PackFiles(NamedTuple):
    """`name` is the grammar's. A map is named for its seed, and so the same in any pack."""

    folder: Path
    name: str
    format: str
    tileset: Tileset | None

    @property
    def index_file(self) -> Path:
        return self.folder / INDEX_NAME

    @property
    def image(self) -> Path:
        return self.folder / f"{self.name}{write_guard.ATLAS}"

    @property
    def whole(self) -> Path:
        """The file that opens every level in the editor."""
        return self.folder / f"{self.name}.{'ldtk' if self.format == 'ldtk' else 'world'}"

    def map_of(self, seed: int | str) -> Path:
        if self.format == "ldtk":
            return self.whole
        safe_seed = Output(self.format, path="{seed}").for_seed(seed).path
        return self.folder / f"{self.name}-{safe_seed}.{self.format}"

    def check(self, seeds: Sequence[int | str]) -> list[str]:
        """Refuse now what would be refused after the builds, and give the seeds packed before."""
        if os.path.lexists(self.folder) and not self.folder.is_dir():
            raise InputError(f"{self.folder} is a file", hints=["a pack needs a folder"])
        write_guard.check([self.index_file, self.image, self.whole, *map(self.map_of, seeds)])
        if self.index_file.exists():
            with suppress(OSError, ValueError, KeyError, TypeError):
                old = json.loads(self.index_file.read_bytes())
                if old[INDEX_VERSION] and old["grammar"] == self.name:
                    return [str(level["seed"]) for level in old["levels"]]
            raise InputError(
                f"{self.index_file} is not the index of a pack of `{self.name}`, "
                "and won't be overwritten",
                hints=["give each pack a folder of its own"],
            )
        return []

    def contents(
        self, entries: Sequence[Entry], about: Mapping[str, Json]
    ) -> Iterator[tuple[Path, bytes]]:
        """The index comes last. `about` is what else it says of the pack."""
        members, left, names = [], 0, Definitions(0)
        for seed, level, _, atlas in entries:
            members.append(Member(names.identifier(f"{self.name}_{seed}"), level, atlas, left))
            left += (level.size[0] + _GAP) * atlas.side
        yield self.image, entries[0].atlas.sheet.png()
        if self.format == "ldtk":
            yield self.whole, encode_project(members, self.image.name)
        else:
            yield from self._tiled(entries, members)
        index = {
            INDEX_VERSION: 1,
            "version": VERSION,
            "grammar": self.name,
            "image": self.image.name,
            **about,
            "levels": list(map(self._listed, entries, members)),
        }
        yield self.index_file, json_text.encode(index)

    def _tiled(
        self, entries: Sequence[Entry], members: Sequence[Member]
    ) -> Iterator[tuple[Path, bytes]]:
        maps = []
        for entry, (_, level, atlas, left) in zip(entries, members, strict=True):
            path = self.map_of(entry.seed)
            output = Output(self.format, tileset=self.tileset, path=str(path), folder=os.getcwd())
            yield path, encode_map(level, atlas, output, self.image.name)
            width, height = (cells * atlas.side for cells in level.size[:2])
            maps.append(
                {"fileName": path.name, "x": left, "y": 0, "width": width, "height": height}
            )
        world = {"type": "world", "onlyShowAdjacentMaps": False, "maps": maps}
        yield self.whole, json_text.encode(world)

    def _listed(self, entry: Entry, member: Member) -> dict[str, Json]:
        seed, level, measures, _ = entry
        assert level.recipe
        return {
            "file": self.map_of(seed).name,
            **({"level": member.name} if self.format == "ldtk" else {}),
            "seed": level.recipe["seed"],
            "code": level.code,
            "fingerprint": level.fingerprint,
            "size": level.size[:2],
            "parameters": level.recipe["parameters"],
            "measures": dict(measures),
        }
