"""Which candidates survive. A cost is an objective's score, turned so that less is better."""

from __future__ import annotations

from collections.abc import Sequence
from importlib.util import find_spec

import numpy as np

from levelc.base.errors import InputError

Costs = tuple[float, ...]


def require_pymoo() -> None:
    if find_spec("pymoo") is None:
        hint = "install levelc with its `evolve` extra, as in: pip install '.[evolve]'"
        raise InputError("a search with several objectives needs pymoo", hints=[hint])


def dominates(first: Costs, second: Costs) -> bool:
    return first != second and all(a <= b for a, b in zip(first, second, strict=True))


def ranked(costs: Sequence[Costs]) -> list[int]:
    """Indices, best first: by front, then the least crowded, then in the order given.

    With several objectives, repeats of a point come after all the distinct points.
    """
    if not costs or len(costs[0]) == 1:
        return sorted(range(len(costs)), key=costs.__getitem__)
    require_pymoo()
    from pymoo.config import Config

    Config.warnings["not_compiled"] = False
    from pymoo.operators.survival.rank_and_crowding.metrics import calc_crowding_distance
    from pymoo.util.nds.non_dominated_sorting import NonDominatedSorting

    points = sorted(set(costs))
    table, places = np.array(points, dtype=float), {}
    for rank, front in enumerate(map(sorted, NonDominatedSorting().do(table))):
        room = calc_crowding_distance(table[front]) if len(front) > 2 else [np.inf] * len(front)
        for member, distance in zip(front, room, strict=True):
            # Rounded, so that no machine's last bit decides anything.
            places[points[member]] = (rank, -round(float(distance), 9))
    firsts = {point: index for index, point in reversed(list(enumerate(costs)))}
    return sorted(range(len(costs)), key=lambda i: (firsts[costs[i]] != i, places[costs[i]]))
