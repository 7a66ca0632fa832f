"""The cells and entities of LDtk's layer instances, and how to change them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array
from levelc.base.errors import InputError
from levelc.sources.maps.documents import records, whole
from levelc.sources.maps.rooms import Room
from levelc.sources.maps.shapes import Cell
from levelc.sources.maps.tiled import MOST_CELLS
from levelc.sources.maps.tmx import Record


class LevelBox(NamedTuple):
    level: Record
    room: Room

    def receive(
        self, entity: Record, old: Record, pixels: list[int], documents: Sequence[Record]
    ) -> None:
        """Put an entity here, from the layer `old`, and update all that says where it is."""
        layers = self.level["layerInstances"]
        layer = next(x for x in layers if x["__identifier"] == old["__identifier"])
        if layer is not old:
            old["entityInstances"] = [e for e in old["entityInstances"] if e is not entity]
            layer["entityInstances"].append(entity)
        pivot, side = entity.get("__pivot", (0, 0)), layer["__gridSize"]
        entity["px"] = pixels
        entity["__grid"] = [(n - (p > 0)) // side for n, p in zip(pixels, pivot, strict=True)]
        world = {k: self.level.get(f"world{k}", 0) + n for k, n in zip("XY", pixels, strict=True)}
        entity |= {
            f"__world{k}": n for k, n in world.items() if entity.get(f"__world{k}") is not None
        }
        for record in records(documents) if (iid := entity.get("iid")) else ():
            if record.get("entityIid") == iid:
                record |= {"layerIid": layer["iid"], "levelIid": self.level["iid"]}
            elif record.get("iids", {}).get("entityIid") == iid:  # In the table of contents.
                record |= {f"world{k}": n for k, n in world.items()}


class LdtkLayer:
    """A layer instance. A tile's code holds its id and its two flips."""

    def __init__(self, layer: Record) -> None:
        self.layer, self.side = layer, whole(layer, "__gridSize", least=1)
        self.shape = whole(layer, "__cHei"), whole(layer, "__cWid")
        self._check(1)
        self._key = "gridTiles" if layer["__type"] == "Tiles" else "autoLayerTiles"

    def _check(self, depth: int) -> None:
        if depth * self.shape[0] * self.shape[1] > MOST_CELLS:
            raise InputError(
                f"the layer {self.layer['__identifier']} has over {MOST_CELLS:,} cells"
            )

    @staticmethod
    def tile_of(code: int) -> int:
        return code // 4 - 1

    @staticmethod
    def _code(tile: Record) -> int:
        return 4 * (whole(tile, "t") + 1) + whole(tile, "f", 0) % 4

    def _cell(self, tile: Record) -> Cell:
        x, y = (int(n + self.side // 2) // self.side for n in tile["px"])
        return y, x

    def values(self) -> Array:
        if "intGridCsv" not in self.layer:  # Before LDtk 0.8, values counted from 0.
            values = np.zeros(self.shape, np.int64)
            for cell in self.layer["intGrid"]:
                values.flat[whole(cell, "coordId")] = whole(cell, "v") + 1
            return values
        values = np.array(self.layer["intGridCsv"])
        if list(values.shape) != [self.shape[0] * self.shape[1]] or values.dtype.kind != "i":
            size = f"{self.shape[1]}x{self.shape[0]}"
            raise ValueError(f"the layer {self.layer['__identifier']} doesn't hold {size} values")
        return values.reshape(self.shape)

    def stacks(self) -> Iterator[tuple[Array, dict[Cell, Record]]]:
        """A cell may hold several tiles. These are the lowest of each, then the next, and so on."""
        stacks: list[dict[Cell, Record]] = [{}]
        depths: dict[Cell, int] = {}
        for tile in self.layer.get(self._key, ()):
            row, column = cell = self._cell(tile)
            if 0 <= row < self.shape[0] and 0 <= column < self.shape[1]:
                depths[cell] = depth = depths.get(cell, -1) + 1
                stacks += [{}] * (depth == len(stacks))
                stacks[depth][cell] = tile
        self._check(len(stacks))
        for tiles in stacks:
            codes = np.zeros(self.shape, np.int64)
            for cell, tile in tiles.items():
                codes[cell] = self._code(tile)
            yield codes, tiles

    def _copied(self, tile: Record, cell: Cell) -> Record:
        shift = [(new - old) * self.side for new, old in zip(cell, self._cell(tile), strict=True)]
        pixels = [tile["px"][0] + shift[1], tile["px"][1] + shift[0]]
        return tile | {"px": pixels, "d": [*tile["d"][:-1], cell[0] * self.shape[1] + cell[1]]}

    def store_tile(
        self,
        stack: dict[Cell, Record],
        known: Mapping[int, Record],
        row: int,
        column: int,
        code: int,
    ) -> None:
        """`known` has a tile of each code that the layer holds, in any level."""
        old = stack.pop((row, column), None)
        self.layer["gridTiles"] = [tile for tile in self.layer["gridTiles"] if tile is not old]
        if code:
            stack[row, column] = self._copied(known[code], (row, column))
            self.layer["gridTiles"].append(stack[row, column])

    def store_value(self, showing: Sequence[Record], row: int, column: int, code: int) -> None:
        """Games draw the finished tiles and don't run rules, so those of a like cell are copied."""
        values, index = self.values(), row * self.shape[1] + column
        alike = np.argwhere(values == code).tolist() if code else []
        nearest = min(alike, key=lambda at: abs(at[0] - row) + abs(at[1] - column), default=None)
        if "intGridCsv" in self.layer:
            self.layer["intGridCsv"][index] = code
        if self.layer.get("intGrid") is not None:
            others = [cell for cell in self.layer["intGrid"] if cell["coordId"] != index]
            self.layer["intGrid"] = others + [{"coordId": index, "v": code - 1}] * (code > 0)
        for grid in (LdtkLayer(layer) for layer in showing if layer["__gridSize"] == self.side):
            tiles = grid.layer.get(grid._key, [])
            copies = [
                grid._copied(t, (row, column)) for t in tiles if list(grid._cell(t)) == nearest
            ]
            grid.layer[grid._key] = [t for t in tiles if grid._cell(t) != (row, column)] + copies
