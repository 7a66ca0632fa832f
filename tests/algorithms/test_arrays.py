"""Filters and labels, against scipy's, which also stands in for ours on large arrays."""

import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from scipy import ndimage

from levelc.algorithms import arrays
from levelc.algorithms.grid import beside


@pytest.mark.parametrize("seed", range(8))
def test_filters(seed):
    dice = np.random.default_rng(seed)
    values = dice.integers(-50, 50, dice.integers(1, 20, 2))
    present = values > 44
    for radius in (0, 1, 2, 5, 30):
        highest = ndimage.maximum_filter(values, 2 * radius + 1, mode="nearest")
        assert (arrays.local_highest(values, radius) == highest).all()
        assert (arrays.near(present, radius) == (highest > 44)).all()
    assert (arrays.grown(present, 3) == ndimage.binary_dilation(present, iterations=3)).all()
    cells, cross = dice.integers(0, 15, (4, 5, 6)), ndimage.generate_binary_structure(3, 1)
    around = ndimage.maximum_filter(cells, footprint=cross, mode="nearest")
    assert (arrays.dilated(cells, 2) == np.maximum(cells, around - 2)).all()


@pytest.mark.parametrize("shape", [(1, 9), (40, 31), (600, 3)])
@pytest.mark.parametrize("share", [0, 0.001, 0.1, 0.55, 1])
def test_large_arrays_get_the_same_distances_and_labels(shape, share, monkeypatch):
    present, found = np.random.default_rng(1).random(shape) < share, []
    for least in (present.size + 1, 0):
        monkeypatch.setattr(arrays, "_SCIPY_FROM", least)
        monkeypatch.setattr(arrays, "_FEW_ROWS", 0)
        arrays._recent.clear()
        found.append((arrays.distances(present), arrays.labels(present)))
    for ours, theirs in zip(*found, strict=True):
        assert ours.dtype == theirs.dtype and (ours == theirs).all()


def test_distances_are_right_as_columns_come_and_go():
    dice, present = np.random.default_rng(3), np.zeros((23, 17), bool)
    for _ in range(60):
        present = (present | (dice.random(present.shape) < 0.01)) & (
            dice.random(present.shape) > 0.02
        )
        gaps = np.argwhere(np.ones_like(present))[:, None] - np.argwhere(present)
        squares = (gaps**2).sum(axis=2).min(axis=1, initial=arrays.FAR**2)
        assert (arrays.distances(present).ravel() == np.sqrt(squares * 1e6).astype(int)).all()


def test_an_arena_never_imports_scipy(tmp_path):
    script = """
import sys
import levelc
import levelc.apps.cli.main
from levelc.compile import compiler
level = compiler.build("arena", "7", {})
for name in ("a.png", "a.json", "a.html"):
    levelc.save(level, name)
assert "scipy" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


@pytest.mark.parametrize("wrap", list(product((False, True), repeat=3)))
def test_cells_touch_across_wraps(wrap):
    present = np.random.default_rng(2).random((4, 5, 3)) < 0.6
    cells = np.flatnonzero(present).tolist()
    pairs = [
        (a, b)
        for a in cells
        for b, face in beside(a, present.shape, wrap)
        if face % 2 and b in cells
    ]
    assert sorted(zip(*arrays.touching(present, wrap), strict=True)) == sorted(pairs)


@pytest.mark.parametrize("wrap", [(False, False), (True, False), (False, True), (True, True)])
@pytest.mark.parametrize("shape", [(1, 1), (2, 5), (6, 1), (7, 8)])
def test_squares_and_distances_go_the_short_way_round(shape, wrap):
    values = np.random.default_rng(1).integers(-50, 50, shape)
    present, columns = values >= np.sort(values, axis=None)[-2:][0], np.argwhere(values < 50)
    gaps = abs(columns[:, None] - columns)
    gaps = np.where(wrap, np.minimum(gaps, shape - gaps), gaps)
    nearest = np.sqrt((gaps**2).sum(axis=2)[:, present.ravel()].min(axis=1) * 1e6).astype(int)
    assert arrays.distances(present, wrap).ravel().tolist() == nearest.tolist()
    for radius in (0, 1, 2, 3, 4, 10**9):
        squares = [values.ravel()[inside] for inside in gaps.max(axis=2) <= radius]
        means, highest = [s.sum() // len(s) for s in squares], [s.max() for s in squares]
        assert arrays.local_mean(values, radius, wrap).ravel().tolist() == means
        assert arrays.local_highest(values, radius, wrap).ravel().tolist() == highest
