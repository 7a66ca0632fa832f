"""Everywhere that a Minecraft player may get to without breaking or placing a block, and more.

The listed moves only walk. This player can crawl through any block that isn't whole, comes to no
harm, and from any foothold can fly anywhere that is no higher than a jump.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from levelc.algorithms.arrays import neighbour, touching
from levelc.algorithms.graphs import components
from levelc.algorithms.grid import Array
from levelc.algorithms.logic import FALSE
from levelc.model.selection import CLIMBABLE, DEADLY, LIQUID, SOLID, TALL
from levelc.model.terrain import Terrain
from levelc.movement.player import shapes_in
from levelc.movement.search.progress import Progress

_MOST_ROUNDS = 512
_BESIDE = ((1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1))


class _Blocks:
    def __init__(self, terrain: Terrain, barred: frozenset[int]) -> None:
        self._terrain, self._wrap = terrain, terrain.setting.wrap

        def having(*traits: str) -> Array:
            return np.asarray(np.any([terrain.having(t) != FALSE for t in traits], axis=0))

        is_cube = [shape.top >= 12 and not shape.underside for shape in shapes_in(terrain.setting)]
        self._solid = solid = having(SOLID)
        self.is_open = ~(solid & ~having(TALL) & (terrain.holding(np.array(is_cube)) != FALSE))
        self.is_open.flat[list(barred)] = False
        self._rows = np.broadcast_to(np.arange(terrain.size[1])[:, None], terrain.size)
        holds = neighbour(solid, (0, -1, 0), self._wrap) | having(CLIMBABLE, LIQUID, DEADLY)
        # The highest row that a jump from each cell takes the feet to.
        self._jumps = self._rows + np.where(solid, 2, holds)

    def reached(self, starts: Array) -> Array:
        """From a mask of cells."""
        reached, links, highest = starts.copy(), self._terrain.devices, -1
        while True:
            for link in (link for link in links if link.target >= 0 and reached.flat[link.cell]):
                reached.flat[link.target] = True
            height = self._terrain.size[1] if self._wrap[1] else int(self._jumps[reached].max())
            # At the top of the level, it may go over a wall that ends there.
            allowed = self.is_open & (self._rows <= height)
            sky = int(not self._wrap[1] and height >= self._terrain.size[1])
            allowed = np.pad(allowed, ((0, 0), (0, sky), (0, 0)), constant_values=True)
            pockets = components(allowed.size, *touching(allowed, self._wrap))
            pockets = pockets.reshape(allowed.shape)[:, : reached.shape[1]]
            before, reached = reached, np.isin(pockets, pockets[reached])
            if height == highest and (before == reached).all():
                return reached
            highest = height

    def touched(self, reached: Array) -> Array:
        """With the cells for the head, and the blocks beside the body."""
        body = reached.copy()
        for _ in range(2):
            body |= neighbour(body & self.is_open, (0, -1, 0), self._wrap)
        body &= reached | self.is_open
        near = np.any([neighbour(body, side, self._wrap) for side in _BESIDE], axis=0)
        return np.asarray(body | (near & self._solid))


def flooded_blocks(progress: Progress, starts: Sequence[int]) -> Array:
    """A mask over the cells' numbers, of those that may be touched."""
    first, touched = np.zeros((2, *progress.terrain.size), bool)
    first.flat[list(starts)] = True
    known: dict[object, Array] = {}
    queue = [(progress.start, first)]
    for holdings, cells in queue:  # It grows meanwhile.
        if holdings in known and not (cells & ~known[holdings]).any():
            continue
        if len(queue) > _MOST_ROUNDS:
            return np.ones(touched.size, bool)
        blocks = _Blocks(progress.terrain_for(holdings), progress.restrictions.barred)
        known[holdings] = reached = blocks.reached(cells | known.get(holdings, cells))
        near = blocks.touched(reached)
        # To touch the frame of a gate that is barred isn't to get round it.
        touched |= near & blocks.is_open if progress.restrictions.barred else near
        for thing in progress.things:
            if near.flat[progress.reach[thing.cells[0]]].any():
                queue += [(after, reached) for after in progress.outcomes(thing, holdings)]
    return touched.ravel()
