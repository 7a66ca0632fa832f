"""A schematic or a structure as terrain, at the place in the world that it was cut from."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from levelc.algorithms.grid import Vec, vec
from levelc.base.errors import Diagnostic
from levelc.minecraft.block_export import Export
from levelc.minecraft.nbt import Tag
from levelc.model.areas import part_of, window
from levelc.model.block import parse
from levelc.model.site import Area
from levelc.sources import prefabs
from levelc.sources.worlds.source import Excerpt, area_under


class Schematic:
    def __init__(self, path: Path, area: Area | None) -> None:
        level = self.level = prefabs.read_file(path)
        self._whole = area_under(level.origin, level.size)
        names = [str(parse(tile.name)._replace(contents="")) for tile in level.setting.tiles]
        self._palette = ("air", *sorted(set(names) - {"air", "structure_void"}))
        numbers = {name: number for number, name in enumerate(self._palette)}
        grid = np.array([numbers.get(name, 0) for name in names], np.uint16)[level.grid]
        self._columns = grid.transpose(0, 2, 1)
        self.version = level.setting.minecraft
        self.warnings = tuple(
            Diagnostic(text.removeprefix("warning: "), severity="warning")
            for text in level.warnings
        )
        self.area = part_of(self._whole, np.asarray(grid.any(axis=1)), area, str(path))

    def block_entities(self) -> Iterator[tuple[Vec, str, Tag]]:
        for at, id, data in Export(self.level).block_entities():
            yield vec(np.add(at, self.level.origin)), id, data

    def read(self, area: Area) -> Excerpt:
        grid = np.ascontiguousarray(window(self._columns, self._whole, area, 0).transpose(0, 2, 1))
        origin = area.x0, self.level.origin[1], area.z0
        biomes, present = np.zeros(area.size, np.uint16), np.asarray(grid.any(axis=1))
        return Excerpt(origin, grid, self._palette, biomes, ("plains",), present)
