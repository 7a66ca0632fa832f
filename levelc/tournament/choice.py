"""Choosing a pool from candidates: in style, and as unlike each other as can be found."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import Array
from levelc.base.errors import InputError, Unsatisfied, suggest_or_list
from levelc.tools.analysis.measures import MEASURES
from levelc.tools.analysis.study import Study

Bands = Mapping[str, Sequence[int]]
CHOICE = 4  # Candidates gathered for each map wanted,
PATIENCE = 40  # and tried at most.
HOUSE_STYLE = ("density", "openness", "route_length")


class Chosen(NamedTuple):
    """`order` lists candidates by number: the pool, and then the reserve."""

    order: list[int]
    bands: Bands
    tried: int
    unlikeness: int | None  # Of the two most alike maps of the pool, in thousandths.


def _outside(study: Study, bands: Bands) -> list[str]:
    for name in set(bands) - set(study.measures):
        raise InputError(f"unknown measure `{name}`", hints=suggest_or_list(name, study.measures))
    outside = []
    for name, (low, high) in bands.items():
        figure = study.measures[name]
        # A grammar's own share may be a ratio of over 100%, but no built-in one is.
        if figure and figure.is_share and (low > ONE or (name in MEASURES and high > ONE)):
            raise InputError(f"`{name}` is a share, such as {figure}, so its band needs % signs")
        if figure is None or not low <= figure.thousandths <= high:
            outside.append(name)
    return outside


def _house_style(studies: Iterable[Study]) -> Bands:
    """With no bands stated: all but the outer twentieths. The most unlike maps are often freaks."""
    bands = {}
    for name in HOUSE_STYLE:
        figures = sorted(f.thousandths for study in studies if (f := study.measures[name]))
        if figures:
            bands[name] = [figures[len(figures) // 20], figures[-1 - len(figures) // 20]]
    return bands


def choose(studies: Iterable[Study | None], count: int, reserve: int, bands: Bands) -> Chosen:
    """`studies` yields candidates 1, 2, 3..., with None for one that can't be built."""
    wanted, tried = count + reserve, 0
    kept: dict[int, Study] = {}
    last: Study | None = None
    refusals: Counter[str] = Counter()
    for tried, study in enumerate(studies, start=1):
        if study is None:
            refusals["failed"] += 1
        elif not study.is_fair:
            hints = [
                "place spawns, and add the line `require fair`",
                "a requirement of your own counts if its header has `%! heuristic fairness(...)`",
            ]
            raise InputError("a pool's maps must be fair, and this grammar's aren't", hints=hints)
        elif outside := _outside(study, bands):
            refusals.update(f"were outside the band for {name}" for name in outside)
        else:
            kept[tried] = study
        last = study or last
        if len(kept) == CHOICE * wanted or tried == PATIENCE * wanted:
            break
    if not bands:
        bands = _house_style(kept.values())
        kept = {number: study for number, study in kept.items() if not _outside(study, bands)}

    numbers = list(kept)
    distances = unlikeness([study.shape for study in kept.values()])
    # Of maps that are the same, or mirror images, only the first counts.
    distinct = [index for index in range(len(numbers)) if distances[index, :index].all()]
    if len(distinct) < wanted:
        hints = [f"{times} {reason}" for reason, times in refusals.most_common(3)]
        hints += [f"one had a {name} of {last.measures[name]}" for name in bands if last]
        hints.append("`levelc range` shows what the grammar makes")
        raise Unsatisfied(
            f"{wanted} different maps are needed, and {tried} candidates gave {len(distinct)}",
            hints=hints,
        )
    distances = distances[np.ix_(distinct, distinct)]
    order = spread_out(distances, count, reserve)
    least = min((int(distances[pair]) for pair in combinations(order[:count], 2)), default=None)
    return Chosen([numbers[distinct[index]] for index in order], bands, tried, least)


def unlikeness(shapes: Sequence[Array]) -> Array:
    """For each pair, the share of their cells that only one has; mirrored, if that is less."""
    distances = np.zeros((len(shapes), len(shapes)), np.int64)
    if not shapes:
        return distances
    size = np.max([shape.shape for shape in shapes], axis=0)
    padding = [[(0, spare) for spare in size - shape.shape] for shape in shapes]
    plain, mirrored = (
        np.array([np.pad(shape[::step], pad) for shape, pad in zip(shapes, padding, strict=True)])
        for step in (1, -1)
    )
    varying = ~(plain.all(axis=0) & mirrored.all(axis=0))  # A border makes no two maps alike.
    plain, mirrored = plain[:, varying], mirrored[:, varying]
    for index, cells in enumerate(plain):
        apart = [
            -(-ONE * (cells ^ others).sum(axis=1) // np.maximum(1, (cells | others).sum(axis=1)))
            for others in (plain, mirrored)
        ]
        distances[index] = np.minimum(*apart)
    symmetric: Array = np.minimum(distances, distances.T)
    return symmetric


def spread_out(distances: Array, count: int, reserve: int) -> list[int]:
    """Indexes of a pool, and then of its reserve. Every tie goes to the lowest index."""

    def furthest(chosen: list[int]) -> int:
        nearest = distances[chosen].min(axis=0)
        return int(nearest.argmax())

    def worth(chosen: list[int]) -> list[int]:
        return sorted(int(distances[pair]) for pair in combinations(chosen, 2))

    pool = [0]
    while len(pool) < count:
        pool.append(furthest(pool))
    # Swap a map for the candidate furthest from the others, while that parts the closest pairs.
    while count > 1:
        rests = ([other for other in pool if other != out] for out in sorted(pool))
        best = max(([*rest, furthest(rest)] for rest in rests), key=worth)
        if worth(best) <= worth(pool):
            break
        pool = best
    order = sorted(pool)
    while len(order) < count + reserve:
        order.append(furthest(order))
    return order
