"""Sets of x as the bits of one integer, and the sets in which a body meets each kind of cell."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, lru_cache, reduce
from operator import or_

import numpy as np

from levelc.algorithms.grid import Array, position
from levelc.model.edges import edges_of
from levelc.model.mechanics import Mechanics
from levelc.model.selection import BOUNCY, CLIMBABLE, DEADLY, LIQUID, ONE_WAY, SLIPPERY, SOLID
from levelc.model.terrain import Terrain
from levelc.movement.physics import DOWN, GRIP, TILE, Physics
from levelc.movement.search.dynamics import GRAINS, Box, around, dynamics_of, inside
from levelc.movement.search.phases import Check, Checks, Test

_COARSEST, _FINEST = TILE // 30, TILE // 60  # The limits of the distance between two marks.
_MOVES_KEPT = 256


class Ruler:
    """Evenly spaced marks across a level. Bit 2n is the nth mark, and 2n + 1 all up to the next.

    A frame at full speed covers a whole number of marks, so that rounding doesn't add up.
    """

    def __init__(self, width: int, wraps: bool, movements: Sequence[Physics]) -> None:
        self._length, self._wraps = width * TILE, wraps
        speeds = [physics.speed for physics in movements]
        dashes = [physics.dash for physics in movements]
        unit = next(
            u for u in (math.gcd(*speeds, *dashes), math.gcd(*speeds), max(speeds)) if u >= _FINEST
        )
        wanted = max(_FINEST, min(_COARSEST, *(physics.acceleration for physics in movements)))
        wanted = _FINEST if any(dash % unit for dash in dashes) else wanted
        self._marks = self._length * -(-unit // wanted) // unit
        self.size = 2 * self._marks + (not wraps)
        self.all = (1 << self.size) - 1
        self.weight = 1 + self.size // 16_000  # How many times the usual work a set of x takes.
        self.mover = cache(self._mover)

    def bit(self, x: int) -> int:
        """Past a wrap it goes on counting."""
        mark, rest = divmod(x * self._marks, self._length)
        return 2 * mark + (rest > 0)

    def span(self, first: int, last: int) -> int:
        if not self._wraps:
            first, last = max(0, first), min(self.size - 1, last)
        if last - first + 1 >= self.size:
            return self.all
        bits = (1 << max(0, last - first + 1)) - 1 << first % self.size
        return (bits | bits >> self.size) & self.all

    def at(self, x: int) -> int:
        bit = self.bit(x)
        return 1 << bit % self.size if self._wraps or 0 <= bit < self.size else 0

    def meeting(self, left: int, right: int) -> int:
        """The bits with some x that is strictly between two."""
        return self.span(self.bit(left) | 1, self.bit(right) - 1 | 1)

    def within(self, left: int, right: int) -> int:
        """The bits with no other x."""
        return self.span(self.bit(left) + 1, self.bit(right) - 1)

    def shortened(self, bits: int, open_ends: int, by: int) -> int:
        """Each run, less some distance at an end that adjoins `open_ends`. Its middle stays."""
        kept, cut = 0, 2 * (by * self._marks // self._length)
        for run in re.finditer("1+", bin(bits)[:1:-1]):
            first, last = run.start(), run.end() - 1
            low = first + cut * bool(first and open_ends >> first - 1 & 1)
            high = last - cut * (open_ends >> last + 1 & 1)
            middle = max(first, min(last, (low + high) // 2))
            kept |= self.span(min(low, middle), max(high, middle))
        return kept

    def _mover(self, least: int, most: int) -> Callable[[int], int]:
        """Moves a set by every distance in a range. The result may have bits past `all`."""
        first = 2 * (least * self._marks // self._length)
        last = -2 * (-most * self._marks // self._length)
        shifts, covered, size = [], 1, self.size
        while (left := last - first + 1 - covered) > 0:
            shifts.append(min(covered, left))
            covered += shifts[-1]
        rightward, leftward = max(0, first), max(0, -first)

        def moved(bits: int) -> int:
            for shift in shifts:
                bits |= bits << shift
            return bits << rightward if rightward else bits >> leftward

        def wrapped(bits: int) -> int:
            for shift in shifts:
                bits |= bits << shift
            bits <<= first % size
            while bits >> size:
                bits = bits & self.all | bits >> size
            return bits

        # The arcs of one front mostly share their sets of x.
        return lru_cache(_MOVES_KEPT)(wrapped if self._wraps else moved)


def _runs(columns: int) -> Iterator[tuple[int, int]]:
    """The left and right ends of each run of columns."""
    for run in re.finditer("1+", bin(columns)[:1:-1]):
        yield run.start() * TILE, run.end() * TILE


def _singly(columns: int) -> Iterator[tuple[int, int]]:
    return ((x, x + TILE) for left, right in _runs(columns) for x in range(left, right, TILE))


class Masks:
    """One layer of some decided terrain. A body dies in a `barred` cell that isn't a wall.

    A bit that stands for several x is in a check's mask if the check may hold for any of them.
    """

    def __init__(
        self, terrain: Terrain, z: int, physics: Physics, ruler: Ruler, barred: Collection[int]
    ) -> None:
        self._ruler, self._half, self._drops = ruler, physics.half_width, physics.drop
        (self._width, self._height, _), self._wrap = terrain.size, terrain.setting.wrap
        self._edges = edges_of(terrain.setting)

        def having(trait: str) -> Array:
            return np.asarray(terrain.having(trait)[:, :, z] != 0)

        def rows(cells: Array) -> list[int]:
            packed = np.packbits(cells.T, axis=1, bitorder="little")
            return [int.from_bytes(row.tobytes(), "little") for row in packed]

        def where(test: Callable[[Mechanics], object]) -> Array:
            return np.asarray(terrain.with_mechanics(test)[:, :, z] != 0)

        deadly, solid = having(DEADLY), having(SOLID) & ~having(DEADLY)
        clear, fickle = ~deadly & ~solid, where(lambda m: m.may_vanish or m.slope)
        self.walls = wall = solid & ~fickle  # Those that are sure to be there.
        deadly &= ~where(lambda m: m.is_spared)
        self._maybe_walls = rows(solid & ~where(lambda m: m.slope))
        self._ceilings, self._fickle = rows(solid), rows(fickle)
        self.dynamics, zones = dynamics_of(terrain, z, physics)
        self._zones = {test: self._by_grain(test, boxes) for test, boxes in zones.items()}
        for x, y, layer in (position(cell, terrain.size) for cell in barred):
            deadly[x, y] |= layer == z and not wall[x, y]
        self._walls, self._deadly, self._bouncy = rows(wall), rows(deadly), rows(having(BOUNCY))
        self._ladders = rows(clear & having(CLIMBABLE))
        self._one_way = rows(clear & having(ONE_WAY))
        self._water = rows(clear & having(LIQUID) & bool(physics.swim))
        self._ice = rows(having(SLIPPERY) & bool(physics.ice))
        self._every = (1 << self._width) - 1
        self._inside = ruler.all
        if not self._wrap[0]:
            sides = ruler.within(-TILE, self._half)
            sides |= ruler.within(self._width * TILE - self._half, (self._width + 1) * TILE)
            self._inside ^= sides
        self.overlapping, self._clear_of = cache(self._overlapping), cache(self._clear)
        self._passing = cache(self._passes)

    def passing(self, checks: Checks, row: int) -> int:
        """Where a body with its feet in a row may pass some checks."""
        bits = self._inside
        for test, holds, first, last, held in checks:
            start = row * GRAINS if test >= Test.GRAZED else row
            bits &= self._passing(test, holds, start + first, start + last, held)
        return bits

    def open_from_below(self, row: int) -> int:
        """Where a body may come straight up through a floor of a row."""
        thin = (self._one_way, self._fickle, self._ladders, self._water)
        return self.overlapping(reduce(or_, (self._columns(rows, row - 1, row) for rows in thin)))

    def least_pace(self, physics: Physics, row: int) -> int:
        """How far a body that runs along some floor of a row is sure to get in a frame."""
        if self._columns(self._ice, row - 1):
            return 0  # It may glide to the edge as slowly as it likes, and speed up in the air.
        pace = physics.swim if self._columns(self._water, row) else physics.speed
        carry = self.dynamics.carry
        is_pushed = carry and self.passing((Check(Test.PUSHED, True, 0, 0),), row)
        return max(0, pace - carry) if is_pushed else pace

    def _by_grain(self, test: Test, boxes: Iterable[Box]) -> dict[int, int]:
        """For each grain, where a body may meet a box. It must be sure to meet a hitbox."""
        found, is_sure = defaultdict[int, int](int), test is Test.GRAZED
        across = self._ruler.within if is_sure else self._ruler.meeting
        for left, bottom, right, top in boxes:
            bits = across(left - self._half, right + self._half)
            for number in self._grains(*(inside if is_sure else around)(bottom, top)):
                found[number] |= bits
        return found

    def _grains(self, first: int, last: int) -> Iterator[int]:
        lap = self._height * GRAINS
        return (number % lap if self._wrap[1] else number for number in range(first, last + 1))

    def _overlapping(self, columns: int) -> int:
        bits = 0
        for left, right in _runs(columns):
            bits |= self._ruler.meeting(left - self._half, right + self._half)
        return bits

    def _clear(self, columns: int) -> int:
        bits = self._ruler.all
        for left, right in _runs(columns):
            bits &= ~self._ruler.within(left - self._half, right + self._half)
        return bits

    def _columns(self, layer: list[int], first: int, last: int | None = None) -> int:
        columns = 0
        for row in range(first, (first if last is None else last) + 1):
            if self._wrap[1] or 0 <= row < self._height:
                columns |= layer[row % self._height]
        return columns

    def _with_edges(self, layer: list[int], trait: str, first: int, last: int) -> int:
        """As `_columns`, for a trait that the rows beyond the level may have too."""
        is_below, is_above = first < 0, last >= self._height
        if (is_below and self._edges.bottom == trait) or (is_above and self._edges.top == trait):
            return self._every
        return self._columns(layer, first, last)

    def _floors(self, row: int, held: str, maybe: bool) -> tuple[int, int]:
        """The columns that have a floor at a row, or `maybe` do, and those where it is a spring."""
        ladders, water = self._columns(self._ladders, row), self._columns(self._water, row)
        walls = self._with_edges(
            self._maybe_walls if maybe else self._walls, SOLID, row - 1, row - 1
        )
        platforms = self._columns(self._one_way, row - 1)
        platforms &= -1 if maybe else ~self._columns(self._fickle, row - 1)
        platforms |= self._columns(self._ladders, row - 1) & ~ladders
        floors = walls | water | ladders * (GRIP in held)
        floors |= 0 if DOWN in held and self._drops else platforms
        # No body is in a wall, though a bit that spans the wall's face would stand on its seams.
        floors &= ~self._columns(self._walls, row)
        return floors, floors & (walls | platforms) & self._columns(self._bouncy, row - 1) & ~water

    def _passes(self, *check: Test | bool | int | str) -> int:
        test, holds, first, last, held = Check._make(check)
        ruler, bits = self._ruler, 0
        match test:
            case Test.WALL:
                walls = self._ceilings if holds else self._walls
                columns = self._with_edges(walls, SOLID, first, last)
            case Test.DEADLY:
                columns = self._with_edges(self._deadly, DEADLY, first, last)
            case Test.DRY:
                wet = self._columns(self._water, first) & self._columns(self._water, last)
                columns = self._every ^ wet
            case Test.FLOOR:
                columns = self._floors(first, held, holds)[0]
            case Test.SPRING:
                floors, springs = self._floors(first, held, not holds)
                if holds:
                    return self.overlapping(springs) & self._clear_of(floors ^ springs)
                return self._clear_of(springs) | self.overlapping(floors ^ springs)
            case Test.LADDER | Test.WATER:
                columns = self._columns(
                    self._ladders if test is Test.LADDER else self._water, first
                )
                for left, right in _runs(columns if holds else self._every ^ columns):
                    # Both ends count, so that mirror images are swept alike.
                    bits |= ruler.span(ruler.bit(left), ruler.bit(right))
                return bits
            case _ if test >= Test.GRAZED:
                for number in self._grains(first, last):
                    bits |= self._zones[test].get(number, 0)
                return bits if holds else ruler.all & ~bits
            case Test.LEANS | Test.LEDGE:
                has_top = self._edges.top == DEADLY and first == self._height - 1
                is_edge = self._edges.sides == SOLID and (test is Test.LEANS or has_top)
                ends = [(self._width * TILE, 0)] if is_edge else []
                columns = self._columns(self._maybe_walls, first, last)
                columns &= ~self._columns(self._walls, first + 1) if test is Test.LEDGE else -1
                fickle = self._columns(self._fickle, first, last + 1)
                # Where a tile may be gone, the wall may end at either side of it.
                parts = (*_runs(columns & ~fickle), *_singly(columns & fickle))
                for left, right in (*parts, *ends):
                    bits |= ruler.at(left - self._half) | ruler.at(right + self._half)
                return bits
        return self.overlapping(columns) if holds else self._clear_of(columns)
