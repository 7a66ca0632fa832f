"""Leaving part of a tiling to the solver, once a try at the draft has shown where it fails."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from levelc.algorithms.grid import Array
from levelc.algorithms.quilting.edge_matching import Tiling
from levelc.expand.call import Call
from levelc.solve.choice import EITHER

_MOST_PLACES, _MOST_OPTIONS = 400, 12_000


def options_at_fault(
    call: Call, tiling: Tiling, laid: Sequence[int], is_at_fault: Array
) -> dict[int, list[int]]:
    """For the places in a mask, or as many near one of them as the solver can cope with."""
    at = np.argwhere(is_at_fault)
    if not len(at):
        return {}
    squares = ((at - at[call.dice.fork("fault").below(len(at))]) ** 2).sum(axis=1)
    places = np.flatnonzero(is_at_fault)[np.argsort(squares, kind="stable")][:_MOST_PLACES].tolist()
    while sum(map(len, (found := tiling.options(laid, set(places))).values())) > _MOST_OPTIONS:
        places = places[: len(places) * 2 // 3]
    return dict(sorted(found.items()))


def offer(
    call: Call,
    key: object,
    first: int,
    weights: Mapping[int, int],
    write: Callable[[int], None],
) -> dict[int, int]:
    """A choice of `first` or else the others, in an order by weight. Gives each one's condition."""
    dice, left, conditions = call.dice.fork("open", str(key)), dict(weights), dict[int, int]()
    order = [first]
    del left[first]
    while left:
        order.append([*left][dice.weighted([*left.values()])])
        del left[order[-1]]

    def option(value: int) -> None:
        conditions[value] = call.canvas.choices.guard
        write(value)

    options = [partial(option, value) for value in order]
    call.canvas.leave_open(EITHER, dice.bits(), call.step.name, call.step.span, options)
    return conditions
