"""What the page's locks hold in the levels as they are now, in a worker."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path

import numpy as np

from levelc.algorithms.grid import Array, Vec, vec
from levelc.apps.studio.views import PIXELS, level_at
from levelc.base.errors import InputError
from levelc.export.pictures.viewers import Polygon, viewer_for
from levelc.model.level import Json, Level
from levelc.tools.evolution.locks import Contents, Part, contents_of

_MOST_EDGES = 2000


def part_of(sent: Json) -> Part:
    return sent if isinstance(sent, str) else (vec(sent[0]), vec(sent[1]))


def _edges(cells: Array, size: Vec) -> Iterator[Polygon]:
    """The straight lengths of the border of some cells in a flat level."""
    inside = np.zeros(size[:2], np.int8)
    inside.flat[cells] = 1
    for grid, is_upright in ((inside, True), (inside.T, False)):
        is_border = np.abs(np.diff(grid, axis=0, prepend=0, append=0))
        ends = np.argwhere(np.diff(is_border, axis=1, prepend=0, append=0))
        for line in (ends if is_upright else ends[:, ::-1]).reshape(-1, 2, 2).tolist():
            yield [(x / size[0], 1 - y / size[1]) for x, y in line]


def _outline(cells: Array, level: Level, view: str | None) -> list[Polygon]:
    if level.geometry.is_flat and len(edges := list(_edges(cells, level.size))) <= _MOST_EDGES:
        return edges
    return viewer_for(level, view, PIXELS).around(cells)


def survey(locks: Sequence[tuple[Path, Json]], view: str | None) -> Json:
    """A lock's `mark` changes with its cells and what is in them. It is None if they are gone.

    Its `outline` is for the view, and its `small_outline` for the level's thumbnail.
    """
    held: dict[int, Contents] = {}
    found: list[Json] = []
    for number, (path, part) in enumerate(locks):
        level = level_at(path)
        try:
            held[number] = contents = contents_of(part_of(part), level)
        except InputError:
            found.append({"mark": None})
            continue
        outline, small = (_outline(contents.cells, level, seen) for seen in (view, None))
        found.append({"mark": contents.mark, "outline": outline, "small_outline": small})
    pairs = ((a, b, held[a].clash_with(held[b])) for a, b in combinations(held, 2))
    return {"locks": found, "clashes": [pair for pair in pairs if pair[2]]}
