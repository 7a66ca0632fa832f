"""Erosion and rivers, judged by plain searches over the cells."""

import heapq

import numpy as np
import pytest
from conftest import build

from levelc.algorithms.noise import noise
from levelc.algorithms.terrain import erosion, rivers
from levelc.base.dice import Dice
from levelc.compile import compiler

CELL = 10**6
STEPS = [(dx, dz) for dx in (-1, 0, 1) for dz in (-1, 0, 1) if dx or dz]


def hills(key, shape=(40, 33), size=12):
    return 10 * noise(*np.ix_(*(np.arange(n) * 1000 for n in shape)), key, size, 4)


TERRAINS = {
    "coast": hills("a") + 4 * CELL,
    "inland": hills("b") + 20 * CELL,
    "terraces": (hills("c") // (3 * CELL) + 2) * CELL,
    "level": np.zeros((20, 20), np.int64),
    "static": Dice(b"").many_below(9, 900).reshape(30, 30) * CELL,
    "strip": hills("d", (3, 30)) + 20 * CELL,
}
each_terrain = pytest.mark.parametrize("heights", TERRAINS.values(), ids=TERRAINS)


def beside(cell, shape):
    near = ((cell[0] + dx, cell[1] + dz) for dx, dz in STEPS)
    return [(x, z) for x, z in near if 0 <= x < shape[0] and 0 <= z < shape[1]]


def outlets(heights):
    found = np.ones(heights.shape, bool)
    found[1:-1, 1:-1] = heights[1:-1, 1:-1] < 0
    return found


def flooded(heights):
    """Barnes's priority flood."""
    level = {tuple(cell): heights[tuple(cell)] for cell in np.argwhere(outlets(heights)).tolist()}
    queue = sorted((height, cell) for cell, height in level.items())
    while queue:
        height, cell = heapq.heappop(queue)
        for other in beside(cell, heights.shape):
            if other not in level:
                level[other] = max(height, heights[other])
                heapq.heappush(queue, (level[other], other))
    return np.reshape([level[cell] for cell in np.ndindex(heights.shape)], heights.shape)


def stranded(river, surface):
    """The river's cells with no way down to an outlet, over others, that never rises."""
    pending = [tuple(c) for c in np.argwhere((surface < 0) | (river & outlets(surface))).tolist()]
    left = river & ~outlets(surface)
    while pending:
        cell = pending.pop()
        for other in beside(cell, river.shape):
            if left[other] and surface[other] >= surface[cell]:
                left[other] = False
                pending.append(other)
    return np.argwhere(left).tolist()


@each_terrain
def test_pits_fill_to_where_they_spill(heights):
    filled = rivers.streams_of(heights, 0).filled(heights)
    assert np.array_equal(filled.reshape(heights.shape), flooded(heights))


@each_terrain
def test_flow_counts_each_cell_all_the_way_down(heights):
    streams, counts = rivers.streams_of(heights, 0), np.zeros(heights.size, int)
    depth, is_outlet = heights.shape[1], outlets(heights).ravel()
    for cell in range(heights.size):
        counts[cell] += 1
        while not is_outlet[cell]:
            cell, last = streams.receiver[cell], cell
            assert divmod(cell, depth) in beside(divmod(last, depth), heights.shape)
            counts[cell] += 1
            assert counts[cell] <= heights.size
    assert np.array_equal(streams.area(), counts)


@each_terrain
def test_every_river_cell_runs_down_to_the_sea_or_the_edge(heights):
    river = rivers.rivers(heights, 0, 2, 7)
    assert river.any() and stranded(river, flooded(heights)) == []


@each_terrain
def test_drained_land_falls_from_every_cell(heights):
    cut = rivers.drained(heights, 0)
    assert np.array_equal(cut < 0, heights < 0)
    assert (cut - heights).max() < CELL // 10
    for cell in map(tuple, np.argwhere(~outlets(cut))):
        assert min(cut[other] for other in beside(cell, cut.shape)) <= cut[cell] - 1000


def test_rivers_widen_downstream():
    level = build("Main -> where(rivers(x / 9 + abs(y - 20) / 3, 60)) surface", (120, 41))
    widths = (level.grid != level.setting.air).sum(axis=(1, 2))
    assert widths[5] == 5 and 1 <= widths[110] <= 3


@pytest.mark.parametrize("seed", ["1", "2"])
def test_the_islands_rivers_reach_the_sea(seed):
    level = compiler.build("island", seed, {"width": "128", "height": "96"})
    names = np.array([tile.name for tile in level.setting.tiles])[level.grid[:, :, 0]]
    assert (names == "river").sum() > 100 and stranded(names == "river", level.heights) == []
    assert {*names[0], *names[-1], *names[:, 0], *names[:, -1]} == {"sea"}


def test_crumbling_keeps_the_mass_and_ends_at_the_slope():
    heights = TERRAINS["coast"]
    worn = erosion.crumbled(heights, CELL, 400)
    assert worn.sum() == heights.sum() and heights.min() <= worn.min() < worn.max() < heights.max()
    assert max(abs(np.diff(worn, axis=n)).max() for n in (0, 1)) < 1.01 * CELL
    assert np.array_equal(erosion.crumbled(heights, 20 * CELL, 9), heights)
    assert np.array_equal(erosion.crumbled(heights[::-1].T, CELL, 400), worn[::-1].T)


def test_crumbling_matches_floats():
    heights = hills("e", (9, 8), 4)
    expected = heights / CELL
    for _ in range(5):
        before = expected.copy()
        for cell in np.ndindex(before.shape):
            for other in beside(cell, before.shape):
                excess = before[cell] - before[other] - 0.6 * np.hypot(*np.subtract(cell, other))
                expected[cell] -= max(0, excess) / 8
                expected[other] += max(0, excess) / 8
    assert abs(erosion.crumbled(heights, 600_000, 5) / CELL - expected).max() < 0.001


def eroded(heights, storms=10, silt=500):
    return erosion.eroded(heights, erosion.Weather(storms, 16, 0, CELL, silt), Dice(b""))


def test_erosion_makes_valleys_that_drain():
    heights = 2 * hills("f", (96, 96), 40) + 8 * CELL
    worn = eroded(heights)
    assert (
        np.array_equal(worn[heights < 0], heights[heights < 0]) and (worn[heights >= 0] >= 0).all()
    )
    assert 0.8 * heights.max() < worn.max() <= heights.max()
    assert np.corrcoef(worn.ravel(), heights.ravel())[0, 1] > 0.9
    assert (flooded(worn) - worn).sum() < (flooded(heights) - heights).sum() / 10
    # As on real land, and not on noise, a larger stream has a much gentler slope.
    steepness = []
    for field in (heights, worn):
        streams, flat = rivers.streams_of(field, 0), field.ravel()
        drop, area = (flat - flat[streams.receiver])[flat > 0], streams.area()[flat > 0]
        steepness.append(np.median(drop[area > 30]) / np.median(drop[area < 4]))
    assert steepness[1] < min(0.4, steepness[0])
    assert np.array_equal(eroded(heights, 0), heights)


def test_silt_settles_at_the_foot_of_a_mountain():
    far = np.hypot(*np.ix_(*[np.arange(80) - 40] * 2))
    heights = (CELL * (5 + np.maximum(0, 20 - far) * 0.9)).astype(np.int64)
    foot = (far > 21) & (far < 25)
    with_silt, without = ((eroded(heights, silt=n) - heights)[foot].mean() for n in (500, 0))
    assert with_silt > max(0, without) + CELL / 4


def test_the_highest_terrain_does_not_overflow():
    heights = TERRAINS["inland"] * 30_000
    worn = eroded(heights)
    assert 0 <= worn.min() < worn.max() <= heights.max()
