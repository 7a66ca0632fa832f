"""Operations that divide a scope along an axis, or use it several times."""

from __future__ import annotations

from fractions import Fraction
from functools import partial
from itertools import accumulate, pairwise

from levelc.algorithms.grid import AXES
from levelc.base.errors import InputError
from levelc.expand.call import Call, operation
from levelc.language import values as v
from levelc.language.values import Flexible, Number, Range, Value


def _shared_out(cells: int, weights: list[Number]) -> list[int]:
    """Whole lengths that add up to `cells`, in proportion to the weights."""
    total = sum(weights)
    ends = [
        int(Fraction(cells * part, total) + Fraction(1, 2)) if total else 0
        for part in accumulate(weights)
    ]
    return [end - start for start, end in pairwise([0, *ends])]


def _part_size(call: Call, value: Value) -> int | Flexible:
    if not isinstance(value, Flexible):
        return call.length(value, call.axis)
    if value.size < 0:
        raise v.mismatch("a size of 0 or more", value)
    return value


@operation("split y { 1: Floor, ~1: Sky }", (), (AXES,), needs_word=True, braces="cases")
def split(call: Call) -> None:
    axis, cases = call.axis, call.step.cases or ()
    sizes = [call.env.get(size, partial(_part_size, call)) for size, _ in cases]
    room, fixed = call.scope.size[axis], sum(size for size in sizes if isinstance(size, int))
    if fixed > room:
        hint = (
            "use `~` for parts that may shrink, or guard the rule: `if size."
            + f"{AXES[axis]} >= {fixed}`"
        )
        raise InputError(f"these parts need {fixed} cells, but the scope has {room}", hints=[hint])
    stretched = iter(_shared_out(room - fixed, [s.size for s in sizes if isinstance(s, Flexible)]))
    start = 0
    for size, (_, body) in zip(sizes, cases, strict=True):
        length = size if isinstance(size, int) else next(stretched)
        call.run(call.scope.slab(axis, start, length), body)
        start += length


def _repeated_lengths(call: Call, value: Value) -> list[int]:
    room = call.scope.size[call.axis]
    if isinstance(value, Range):
        low, high = (call.length(end, call.axis) for end in value)
    else:
        size = value.size if isinstance(value, Flexible) else value
        low = high = call.length(size, call.axis)
    if not 1 <= low <= high:
        raise v.mismatch("a size of 1 or more", value)
    if isinstance(value, Flexible):
        exact = v.of_side(value.size, room)
        return _shared_out(room, [1] * max(1, int(Fraction(room) / exact + Fraction(1, 2))))
    if not isinstance(value, Range):
        return [low] * (room // low)
    lengths = []
    while room:
        # Leave a remainder that pieces in the range can still fill, if there is one.
        options = [
            n for n in range(low, min(high, room) + 1) if -(-(room - n) // high) * low <= room - n
        ]
        lengths.append(options[call.dice.below(len(options))] if options else min(room, high))
        room -= lengths[-1]
    return lengths


@operation("repeat x ~4 { Bay }", ("size",), (AXES,), needs_word=True, braces="body")
def repeat(call: Call) -> None:
    ends = pairwise(accumulate(call.need("size", partial(_repeated_lengths, call)), initial=0))
    call.run_each([call.scope.slab(call.axis, start, end - start) for start, end in ends])


@operation("times 3 { Island }", ("count",), braces="body", idle="")
def times(call: Call) -> None:
    count = call.need("count", call.amount)
    call.expander.spend(count)
    call.run_each([call.scope] * count)
