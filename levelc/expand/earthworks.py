"""Changing the land under a canvas: felling trees, and cutting and filling ground."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np

from levelc.algorithms.arrays import bounds, dilated, grown
from levelc.algorithms.grid import Array, Vec, coordinates, vec
from levelc.expand.canvas import Canvas
from levelc.expand.palette import with_block
from levelc.land.land import Land
from levelc.land.roles import COVER, ROLE_OF_KIND, TRUNK, BlockKind
from levelc.model.selection import DEADLY, LIQUID
from levelc.query.top_view import needed

_TALLEST_PLANT = 18
_UNDERPINNING = 3
_STEEPEST_BANK = 4  # Ground that would have to move further than this to meet a pad is left.
_NEVER = 1 << 20
_SIDES = ((1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1))
_UP = (0, 1, 0)
_AROUND = [vec(step) for step in product((-1, 0, 1), repeat=3)]
_TRAILING = (BlockKind.VINE, BlockKind.HANGING)


class Earthworks:
    def __init__(self, canvas: Canvas) -> None:
        self.canvas = canvas
        assert self.land.grid is not None
        self.base = self.land.grid.reshape(-1)

    @property
    def land(self) -> Land:
        return needed(self.canvas.land)

    def _write(self, cells: Array, tiles: Array) -> None:
        for tile in np.unique(tiles).tolist():
            self.canvas.write(cells[tiles == tile], tile, ())

    def _tile(self, name: str) -> int:
        self.canvas.setting = with_block(self.canvas.setting, name)
        return self.canvas.setting.tile_numbers[name]

    def _clear(self, cells: Array) -> None:
        """Vines that touched them go too, and liquid that could flow in is turned to stone."""
        canvas = self.canvas
        canvas.clear(cells)
        hanging = self._beside(cells, _AROUND)
        while len(
            hanging := hanging[np.isin(self._kinds(canvas.tiles.drafted(hanging)), _TRAILING)]
        ):
            if canvas.locks:
                hanging = hanging[~canvas.locks.locked[hanging]]
            canvas.clear(hanging)
            hanging = np.unique(self._beside(hanging, _AROUND))
        around = self._beside(cells, (*_SIDES, _UP))
        leaking = around[canvas.setting.having(LIQUID)[canvas.tiles.drafted(around)]]
        if len(leaking):
            canvas.write(leaking, self._tile(self.land.stone), ())

    def fell(self, trees: Array) -> None:
        land, canvas = self.land, self.canvas
        assert land.trees and land.standing is not None
        trees = trees & land.standing & ~land.spared
        if not trees.any():
            return
        cells = land.trees.cells[trees[land.trees.owner]]
        cells = cells[canvas.tiles.codes[cells] == self.base[cells]]
        x, y, z = coordinates(cells, canvas.size).T
        sunk = land.wet[x, z] & (y <= land.surface[x, z])
        if sunk.any():
            canvas.write(cells[sunk], self._tile("water"), ())
        self._clear(cells[~sunk])
        canvas.land = land.changed(standing=land.standing & ~trees)

    def fell_over(self, columns: Array, up_to: Array | None = None) -> None:
        """Fell the trees with any part in some columns, or only with one as low as `up_to`."""
        land = self.land
        assert land.trees and land.tree_columns is not None
        inside = columns.ravel()[land.tree_columns]
        if up_to is not None:
            _, height, depth = self.canvas.size
            y = land.trees.cells[inside] // depth % height
            inside[inside] = y <= up_to.ravel()[land.tree_columns[inside]]
        self.fell(land.trees_among(inside))

    def _banks(self, pad: Array, heights: Array, blend: int) -> Array:
        """The ground, with the pad at its heights and what is near sloping to meet it."""
        land, box = self.land, bounds(pad, blend + 1)
        low, high = (np.where(pad[box], heights[box], far) for far in (-_NEVER, _NEVER))
        for _ in range(blend):
            low, high = dilated(low, 1), -dilated(-high, 1)
        ground = land.ground[box]
        sloped = np.minimum(np.maximum(ground, low), high)
        sloped = np.maximum(sloped, np.minimum(ground, land.waterline[box]))
        moves = ~(land.fixed | land.wet | land.paved | land.graded)[box]
        moves &= abs(sloped - ground) <= _STEEPEST_BANK
        x, z = np.nonzero(moves & (sloped != ground))
        over = self._cells(x + box[0].start, ground[x, z] + 1, z + box[1].start)
        now = self.canvas.tiles.codes[over]
        is_natural = (now == self.base[over]) & ~self._is_stump(over, now)
        moves[x, z] = is_natural | (now == self.canvas.setting.air)
        result = land.ground.copy()
        result[box] = np.where(pad[box], heights[box], np.where(moves, sloped, ground))
        return result.clip(0, self.canvas.size[1] - 1)

    def _is_stump(self, cells: Array, tiles: Array) -> Array:
        """A log that has been put back where a felled tree had one."""
        trees, standing, found = self.land.trees, self.land.standing, self._roles(tiles) == TRUNK
        if trees and standing is not None and found.any():
            found[found] = np.isin(cells[found], trees.cells[~standing[trees.owner]])
        return np.asarray(found)

    def _kinds(self, tiles: Array) -> Array:
        assert self.land.kinds is not None
        return np.asarray(np.append(self.land.kinds, BlockKind.BUILT).take(tiles, mode="clip"))

    def _roles(self, tiles: Array) -> Array:
        return np.asarray(ROLE_OF_KIND[self._kinds(tiles)])

    def _beside(self, cells: Array, steps: Sequence[Vec]) -> Array:
        at = (coordinates(cells, self.canvas.size)[:, None] + steps).reshape(-1, 3)
        return self._cells(*at.T)

    def _cells(self, x: Array, y: Array, z: Array) -> Array:
        return np.asarray(np.ravel_multi_index((x, y, z), self.canvas.size, mode="clip"))

    def reshape(
        self, pad: Array, heights: Array, blend: int, fill: Callable[[Array], None] | None = None
    ) -> None:
        """Bring the ground in some columns to these heights, under its own soil and bare of plants.

        `fill` writes the cells by which the pad is raised, if that isn't to be soil.
        """
        if not pad.any():
            return
        ground = self._banks(pad, heights, blend)
        changed = pad | (ground != self.land.ground)
        self.fell_over(changed, np.maximum(ground, self.land.ground) + 1)
        land, canvas, (x, z) = self.land, self.canvas, np.nonzero(changed)
        old, new, is_pad = (layer[x, z][:, None] for layer in (land.ground, ground, pad))
        rise = int(abs(new - old).max())
        y = np.minimum(old, new) + np.arange(-_UNDERPINNING, rise + _TALLEST_PLANT)
        cells, inside = self._cells(x[:, None], y, z[:, None]), (y >= 0) & (y < canvas.size[1])
        now = canvas.tiles.drafted(cells)
        role = self._roles(now)

        def at(height: Array) -> Array:
            return np.take_along_axis(now, height - y[:, :1], axis=1)

        stone, solid = self._tile(land.stone), canvas.setting.having("solid")
        top = np.where(land.wet[x, z][:, None] | ~solid[at(old)], stone, at(old))
        soil = np.where(solid[at(old - 1)], at(old - 1), stone)
        growing = role == COVER
        # A low plant, or snow, rides up or down with a bank.
        riding = ~is_pad & (growing & (y == old + 1)).any(axis=1, keepdims=True)
        riding &= ~canvas.setting.having(DEADLY)[at(old + 1)]
        riding &= ~(growing & (y == old + 2)).any(axis=1, keepdims=True)
        wanted = np.select(
            [
                (y == new) & (new != old),
                (y >= old) & (y < new),
                (y < new) & (y >= new - _UNDERPINNING) & ~solid[now],
                riding & (y == new + 1),
            ],
            [top, soil, np.array(stone), at(old + 1)],
            -1,
        )
        written = inside & (wanted >= 0)
        self._write(cells[written], wanted[written])
        cut = (y > new) & ((y <= old) | growing) & (now != canvas.setting.air)
        self._clear(cells[inside & cut & ~written])
        self._clear_thorns(grown(changed) & ~changed)
        if fill:
            fill(cells[inside & is_pad & (y >= old) & (y < new)])
        canvas.land = self.land.changed(ground=ground, wet=land.wet & ~pad)

    def _clear_thorns(self, columns: Array) -> None:
        """A cactus breaks if a block comes beside it."""
        x, z = np.nonzero(columns)
        cells = self._cells(
            x[:, None], self.land.ground[x, z][:, None] + np.arange(1, 6), z[:, None]
        )
        tiles = self.canvas.tiles.drafted(cells)
        is_plant = self._roles(tiles) == COVER
        thorny = (is_plant & self.canvas.setting.having(DEADLY)[tiles]).any(axis=1, keepdims=True)
        self._clear(cells[is_plant & thorny])

    def weed(self, columns: Array, heights: Array, headroom: int) -> None:
        """Take plants from over a deck."""
        x, z = np.nonzero(columns)
        land = self.land
        y = land.surface[x, z][:, None] + 1 + np.arange(headroom + int(heights.max()))
        cells = self._cells(x[:, None], y, z[:, None])[y <= heights[x, z][:, None] + headroom]
        self._clear(cells[self._roles(self.canvas.tiles.drafted(cells)) == COVER])
