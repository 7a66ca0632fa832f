"""Heights for roads that can be walked without a jump. A top is counted in half blocks.

Two columns side by side differ by one half at most, or by two where the higher is a stair.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from levelc.algorithms.arrays import HEADINGS, bounds, dilated, local_mean, moved
from levelc.algorithms.grid import Array
from levelc.land.land import UNPAVED, Land

FLAT = -1  # In place of the heading that a stair rises toward.
_NEVER = 1 << 28
_DEEPEST = 12  # Of a cutting or an embankment.
_EASY = 4  # Past this, depth costs more.
_SLAB, _HALF_STEP, _STAIR = 2, 1, 5
_ARCH = 3  # The most that a deck rises as it leaves the bank.


class RoadSurface(NamedTuple):
    """For each column: its top or UNPAVED, and FLAT or the number of a heading."""

    tops: Array
    stairs: Array


def _natural(land: Land) -> Array:
    """The top of the ground, with its bumps evened out."""
    return np.asarray(2 * ((local_mean(land.level * 2, 1) + 1) // 2) + 2)


def _dry_tops(land: Land) -> Array:
    """The lowest that a road may lie without flooding. A deck clears the water."""
    dry = 2 * np.minimum(land.waterline, land.ground) + 2
    return np.asarray(np.where(land.wet, 2 * land.surface + 3, dry))


def along(land: Land, way: Array) -> RoadSurface | None:
    """The middle of a road, with the least digging. It meets what is paved or graded already."""
    x, z = way.T
    fixed, wet, wanted = land.tops[x, z], land.wet[x, z], _natural(land)[x, z]
    banks = np.flatnonzero(~wet | (fixed != UNPAVED))
    offshore = abs(np.arange(len(way))[:, None] - banks).min(axis=1, initial=_ARCH + 1)
    least = _dry_tops(land)[x, z]
    wanted = np.where(wet, least + np.minimum(offshore - 1, _ARCH), wanted)
    tops = np.arange(
        max(2, int(wanted.min()) - _DEEPEST), int(max(wanted.max(), fixed.max())) + _DEEPEST
    )
    off = abs(tops - wanted[:, None])
    costs = off * (1 + 2 * wet[:, None]) + 3 * (off - _EASY).clip(0) + _SLAB * (tops % 2)
    costs[(tops < least[:, None]) | ((off > _DEEPEST) & ~wet[:, None])] = _NEVER
    costs = np.where(fixed[:, None] == UNPAVED, costs, (tops != fixed[:, None]) * _NEVER)

    steps = np.diff(way, axis=0)
    # A stair needs a straight run, and is made only where nothing was paved before.
    straight = (
        np.pad((steps[1:] == steps[:-1]).all(axis=1), 1) if len(way) > 1 else np.zeros(1, bool)
    )
    straight &= fixed == UNPAVED
    rise = tops[:, None] - tops  # To each top, from each.
    gentle = np.where(abs(rise) <= 1, _HALF_STEP * abs(rise), _NEVER)
    up, down = ((rise == by) & (tops % 2 == 0) for by in (2, -2))
    totals, sources = costs[0], []
    for index in range(1, len(way)):
        change = np.where((up & straight[index]) | (down & straight[index - 1]), _STAIR, gentle)
        options = totals + change * (min(fixed[index - 1 : index + 1]) == UNPAVED)
        sources.append(options.argmin(axis=1))
        totals = np.minimum(options.min(axis=1) + costs[index], _NEVER)
    if totals.min() >= _NEVER:
        return None
    chosen = [int(totals.argmin())]
    for source in reversed(sources):
        chosen.append(int(source[chosen[-1]]))
    heights = tops[chosen[::-1]]
    # On a straight run, a slab between a lower and a higher block becomes a stair.
    passing = np.pad(abs(heights[2:] - heights[:-2]) == 2, 1)[: len(way)]
    heights += straight & passing & ~wet & (heights % 2 == 1)

    surface = RoadSurface(np.full(land.wet.shape, UNPAVED), np.full(land.wet.shape, FLAT))
    surface.tops[x, z] = heights
    for index, by in enumerate(np.diff(heights).tolist()):
        if abs(by) == 2 and straight[higher := index + (by > 0)]:
            heading = HEADINGS.index(tuple((steps[index] * by // 2).tolist()))
            surface.stairs[x[higher], z[higher]] = heading
    return surface


def widened(land: Land, middle: RoadSurface, by: int, allowed: Array) -> RoadSurface:
    """Each column that is added can be stepped on from one nearer the middle."""
    box = bounds(middle.tops != UNPAVED, by + 1)
    tops, stairs = middle.tops[box], middle.stairs[box]
    natural, least, wet = _natural(land)[box], _dry_tops(land)[box], land.wet[box]
    is_new = land.tops[box] == UNPAVED
    for _ in range(by):
        givers = np.where(is_new, tops, UNPAVED)
        beside = np.stack([moved(givers, *heading, UNPAVED) for heading in HEADINGS])
        low, high = np.where(beside == UNPAVED, _NEVER, beside).min(axis=0), beside.max(axis=0)
        top = np.where(high - low <= 2, (low + high) // 2, low)
        added = allowed[box] & is_new & (tops == UNPAVED) & (high != UNPAVED) & (top >= least)
        added &= wet | (abs(top - natural) <= _DEEPEST)
        for (dx, dz), theirs in zip(HEADINGS, beside, strict=True):
            stair = moved(stairs, dx, dz, FLAT)
            follows = added & (theirs == top) & (stair != FLAT) & (stair % 2 != abs(dz))
            stairs[follows] = stair[follows]
        tops[added] = top[added]
    return middle


def _envelope(values: Array, within: Array) -> Array:
    """The highest that lies under the values and rises by one half at most between columns."""
    while True:
        lower = np.where(within, -dilated(-values, 1), values)
        if np.array_equal(lower, values):
            return values
        values = lower


def across(land: Land, columns: Array) -> RoadSurface:
    """A gentle surface for an area, which meets what is paved or graded beside it."""
    box = bounds(columns, 1)
    area, fixed = columns[box], land.tops[box]

    def under(values: Array, known: Array) -> Array:
        return _envelope(np.where(known, values, _NEVER), area)

    def over(values: Array, known: Array) -> Array:
        return -under(-values, known)

    natural = _natural(land)[box]
    tops = np.maximum(
        (under(natural, area) + over(natural, area)) // 2, over(_dry_tops(land)[box], area)
    )
    tops = np.minimum(
        np.maximum(tops, over(fixed, fixed != UNPAVED)), under(fixed, fixed != UNPAVED)
    )
    surface = RoadSurface(np.full(columns.shape, UNPAVED), np.full(columns.shape, FLAT))
    surface.tops[box] = np.where(area, tops, UNPAVED)
    return surface
