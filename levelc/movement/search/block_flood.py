"""Everywhere that a Minecraft player may get to without breaking or placing a block, and more.

The listed moves only walk. This player can crawl through any block that isn't whole, comes to no
harm, and from any foothold can fly anywhere that is no higher than a jump.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from levelc.algorithms.arrays import count_near, neighbour, touching
from levelc.algorithms.graphs import NEVER, components
from levelc.algorithms.grid import Array, position
from levelc.algorithms.logic import FALSE
from levelc.minecraft.handling import SLICK
from levelc.model.block import parse
from levelc.model.level import MINECRAFT_MOVEMENT
from levelc.model.selection import CLIMBABLE, CROSSED_X, CROSSED_Z, DEADLY, LIQUID, SOLID, TALL
from levelc.model.terrain import Terrain
from levelc.movement.physics import TILE
from levelc.movement.player import shapes_in
from levelc.movement.search.progress import Holdings, Progress

_MOST_ROUNDS = 512
# The top speed, as a multiple of a walk's. It is that of a sprinter who jumps on every tick, and
# gains 0.2 blocks a tick each time, against the friction of plain ground or of blue ice.
_SPRINT, _SKID = Fraction(7, 2), Fraction(11)
_BESIDE = ((1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1))


class _Blocks:
    def __init__(self, terrain: Terrain, barred: frozenset[int], crawls: bool) -> None:
        self._terrain, self._wrap = terrain, terrain.setting.wrap

        def having(*traits: str) -> Array:
            return np.asarray(np.any([terrain.having(t) != FALSE for t in traits], axis=0))

        is_cube = [shape.top >= 12 and not shape.underside for shape in shapes_in(terrain.setting)]
        self._solid = solid = having(SOLID)
        self.is_open = ~(solid & ~having(TALL) & (terrain.holding(np.array(is_cube)) != FALSE))
        self.is_open &= crawls | ~solid
        self.is_open.flat[list(barred)] = False
        self._rows = np.broadcast_to(np.arange(terrain.size[1])[:, None], terrain.size)
        holds = neighbour(solid, (0, -1, 0), self._wrap) | having(LIQUID, DEADLY)
        holds |= (
            terrain.holding(np.array([s.is_carpet for s in shapes_in(terrain.setting)])) != FALSE
        )
        # The highest row that a jump from each cell takes the feet to. The top edge of a ladder
        # or a door is enough to stand on.
        has_top = solid | having(CLIMBABLE, CROSSED_X, CROSSED_Z)
        self._jumps = self._rows + np.where(has_top, 2, holds)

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

    def reaches_sky(self, reached: Array) -> bool:
        return int(self._jumps[reached].max(initial=0)) >= self._terrain.size[1]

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
    touched = np.zeros(progress.terrain.size, bool)
    for number, (_, blocks, reached) in enumerate(_rounds(progress, starts, True)):
        if number > _MOST_ROUNDS:
            return np.ones(touched.size, bool)
        near = blocks.touched(reached)
        # To touch the frame of a gate that is barred isn't to get round it.
        touched |= near & blocks.is_open if progress.restrictions.barred else near
    return touched.ravel()


def flooded_air(progress: Progress, starts: Sequence[int]) -> dict[Holdings, Array]:
    """For each of the holdings, where the feet may get to through cells that aren't solid."""
    return {held: reached.ravel() for held, _, reached in _rounds(progress, starts, False)}


def _rounds(
    progress: Progress, starts: Sequence[int], crawls: bool
) -> Iterator[tuple[Holdings, _Blocks, Array]]:
    """All that is reached so far with some holdings, each time that it grows."""
    first = np.zeros(progress.terrain.size, bool)
    first.flat[list(starts)] = True
    known: dict[Holdings, Array] = {}
    queue = [(progress.start, first)]
    for holdings, cells in queue:  # It grows meanwhile.
        if holdings in known and not (cells & ~known[holdings]).any():
            continue
        blocks = _Blocks(progress.terrain_for(holdings), progress.restrictions.barred, crawls)
        known[holdings] = reached = blocks.reached(cells | known.get(holdings, cells))
        yield holdings, blocks, reached
        near = blocks.touched(reached) if progress.things else reached
        for thing in progress.things:
            is_underfoot = progress.under_sky(thing) and blocks.reaches_sky(reached)
            if is_underfoot or near.flat[progress.reach[thing.cells[0]]].any():
                queue += [(after, reached) for after in progress.outcomes(thing, holdings)]


def sprint_times(terrain: Terrain, touched: Array, start: int) -> Array:
    """For each column, the fewest frames to it over those that may be `touched`.

    Going up or down takes no time, and a step to any of eight columns is one block long.
    """
    setting, (x, _, z) = terrain.setting, position(start, terrain.size)
    is_slick = [bool(setting.minecraft) and parse(t.name).id in SLICK for t in setting.tiles]
    gain = _SKID if terrain.holding(np.array(is_slick)).any() else _SPRINT
    every = (
        MINECRAFT_MOVEMENT.constants,
        setting.movement.constants,
        *(each for _, each in setting.movement.when),
    )
    speed = gain * max(constants["speed"] for constants in every)
    columns = touched.reshape(terrain.size).any(axis=1)
    frames, front = np.full(columns.shape, NEVER), np.zeros_like(columns)
    front[x, z], steps = True, 0
    while front.any():
        # A body is wider than a point, and touches a block from the column beside it.
        frames[front] = max(0, steps - 2) * TILE // speed
        front = (count_near(front, 1, setting.wrap[::2]) > 0) & columns & (frames == NEVER)
        steps += 1
    return frames
