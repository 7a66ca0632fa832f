"""Facts about how playable the selected columns are. docs/constraints.md lists them."""

from __future__ import annotations

import math

from levelc.algorithms.fixed_point import ONE
from levelc.model.selection import Selection
from levelc.query.extents import PLAN_MEASURES, Extent, PlanMeasure
from levelc.solve.request import Request

INPUT_NAMES = list(dict.fromkeys(m.input for m in PLAN_MEASURES.values() if m.input))


def _measures(name: str) -> list[PlanMeasure]:
    return [measure for measure in PLAN_MEASURES.values() if measure.input == name]


def arity(name: str) -> int:
    return 1 + sum(1 if measure.unit == "whole" else 2 for measure in _measures(name))


def emit(name: str, request: Request, cells: Selection) -> None:
    extent, terms = Extent.of(request.world, cells), list[object]()
    numbers = {key: n for key, n in request.arguments.items() if isinstance(n, int)}
    for measure in _measures(name):
        found = measure.find(extent, **{k: numbers[k] for k in measure.options if k in numbers})
        # Rounded both ways, as multiplying out would overflow clingo's integers on a large level.
        bounds = math.floor(found * ONE), math.ceil(found * ONE)
        terms += [found] if measure.unit == "whole" else bounds
    request.problem.fact(f"{request.opening(name)}{','.join(map(str, terms))})")
