"""Between outlines and cells. Here x runs right and y runs down, in cells, as in the editors."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from levelc.algorithms.arrays import bounds
from levelc.algorithms.grid import Array, Vec

Point: TypeAlias = tuple[float, float]
Cell: TypeAlias = tuple[int, int]  # Row and column.
Shape: TypeAlias = tuple[int, int]  # Rows and columns.
HAIR = 1e-4  # Editors store positions that miss a grid line by a rounding error.


def as_rows(grid: Array) -> Array:
    """From a level's [x, y, z] to [row, column], top row first."""
    return grid[:, ::-1, 0].T


def as_grid(rows: Array) -> Array:
    return np.ascontiguousarray(rows.T[:, ::-1, None])


def boxed(cells: Array, size: Vec) -> tuple[int, int, Array]:
    """The left and the top of the box round some numbered cells, and a mask of them in it."""
    present = np.zeros(size, bool)
    present.flat[cells] = True
    rows, columns = bounds(as_rows(present)) if len(cells) else np.s_[0:0, 0:0]
    return int(columns.start), int(rows.start), as_rows(present)[rows, columns]


def rectangle(left: float, top: float, width: float, height: float) -> list[Point]:
    return [(left, top), (left + width, top), (left + width, top + height), (left, top + height)]


def ellipse(width: float, height: float) -> list[Point]:
    angles = (math.tau * step / 128 for step in range(128))
    return [(width * (1 + math.cos(a)) / 2, height * (1 + math.sin(a)) / 2) for a in angles]


def capsule(width: float, height: float) -> list[Point]:
    """A circle, with its halves drawn apart along the longer side."""
    across = min(width, height)
    return [
        (x + (width - across) * (2 * x > across), y + (height - across) * (2 * y > across))
        for x, y in ellipse(across, across)
    ]


def held(outline: Sequence[Point], shape: Shape) -> tuple[Array, Array]:
    """The rows and columns of the cells whose centres an outline holds, by the even-odd rule."""
    low = np.clip(np.floor(np.min(outline, axis=0)), 0, shape[::-1]).astype(int)
    high = np.clip(np.ceil(np.max(outline, axis=0)), 0, shape[::-1]).astype(int)
    xs, ys = (np.arange(start, end) + 0.5 + HAIR for start, end in zip(low, high, strict=True))
    inside = np.zeros((len(ys), len(xs)), bool)
    for (x0, y0), (x1, y1) in pairwise([*outline, outline[0]]):
        if y0 != y1:
            crossed = (y0 > ys) != (y1 > ys)
            inside[crossed] ^= xs < x0 + (ys[crossed, None] - y0) * (x1 - x0) / (y1 - y0)
    rows, columns = np.nonzero(inside)
    return rows + low[1], columns + low[0]


def crossed(line: Sequence[Point], shape: Shape) -> tuple[Array, Array]:
    """The cells that a line runs through. Along a grid line, those under it or right of it."""
    points = np.array(line)
    last = np.maximum(points.max(axis=0) - HAIR, points.min(axis=0) + HAIR)
    steps = [
        np.linspace(start, end, min(4 * math.ceil(math.dist(start, end)), 8 * max(shape)) + 2)
        for start, end in pairwise(line)
    ]
    columns, rows = np.floor(np.minimum(np.concatenate(steps) + HAIR, last)).astype(int).T
    within = (rows >= 0) & (rows < shape[0]) & (columns >= 0) & (columns < shape[1])
    return rows[within], columns[within]


def outline_of(present: Array) -> list[tuple[int, int]]:
    """One polygon that holds just these cells. Holes and islands hang from it by a thread."""
    edges: dict[tuple[int, int], list[tuple[int, int]]] = {}
    around = np.pad(present, 1)
    for y, x in np.argwhere(present).tolist():
        corners = [(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1), (x, y)]
        for (start, end), (dx, dy) in zip(
            pairwise(corners), ((0, -1), (1, 0), (0, 1), (-1, 0)), strict=True
        ):
            if not around[y + dy + 1, x + dx + 1]:
                edges.setdefault(start, []).append(end)
    points: list[tuple[int, int]] = []
    for start in sorted(edges):
        walk = [start]
        while edges[walk[-1]]:
            walk.append(edges[walk[-1]].pop())
        if len(walk) == 1:
            continue
        turns = zip(walk, walk[1:], walk[2:], strict=False)
        loop = [start, *(b for a, b, c in turns if a[0] != c[0] and a[1] != c[1]), start]
        if points:
            at = min(range(len(points)), key=lambda index: math.dist(points[index], start))
            elbow = (start[0], points[at][1])
            points[at + 1 : at + 1] = [elbow, *loop, elbow, points[at]]
        else:
            points = loop[:-1]
    return points
