"""The corners of a grammar's parameters, and what becomes of a build at one."""

from __future__ import annotations

import random
import time
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product
from typing import NamedTuple

from levelc.base.dice import Dice
from levelc.base.errors import InputError, LevelcError
from levelc.compile import compiler
from levelc.language import values as v
from levelc.language.names import Names
from levelc.language.parameters import spelling

AT_ONCE = 1.5  # The most seconds that a refusal may take.
CANDIDATES = 50  # Random corners, of which the one with the most new pairs is kept.
BUILT, REFUSED, FAILED = "built", "refused", "failed"
Corner = dict[str, str]


class Outcome(NamedTuple):
    kind: str
    seconds: float
    detail: str


def extremes(grammar: str) -> tuple[dict[str, list[str]], Corner]:
    """The ends or options of each parameter that declares any, and its default, as typed."""
    checked = compiler.open_grammar(grammar)
    names, found = Names(checked, {}, Dice(b"1")), {}
    for name, default in names.parameters.items():
        fields = checked.grammar.names[name].fields
        if name in checked.mentioned and "in" in fields:
            found[name] = [spelling(value) for value in names.env(name).evaluate(fields["in"])]
        elif name in checked.mentioned and isinstance(default, bool):
            found[name] = [v.show(True), v.show(False)]
    return found, {name: spelling(names.parameters[name]) for name in found}


def pairs_of(corner: Corner) -> set[tuple[tuple[str, str], ...]]:
    return set(combinations(sorted(corner.items()), 2))


def corners(
    options: Mapping[str, Sequence[str]], defaults: Corner, dice: random.Random
) -> Iterator[Corner]:
    """The defaults, each extreme alone, then enough combinations that every two extremes meet."""
    alone = [{name: o} for name, own in options.items() for o in own if o != defaults[name]]
    missing = {
        ((first, a), (second, b))
        for first, second in combinations(sorted(options), 2)
        for a, b in product(options[first], options[second])
    }
    for corner in ({}, *alone):
        missing -= pairs_of(defaults | corner)
        yield corner
    while missing:
        pair = dict(dice.choice(sorted(missing)))
        candidates = [
            {name: dice.choice(own) for name, own in options.items()} | pair
            for _ in range(CANDIDATES)
        ]
        best = max(candidates, key=lambda corner: len(pairs_of(corner) & missing))
        missing -= pairs_of(best)
        yield best


def attempt(grammar: str, seed: str, corner: Corner) -> Outcome:
    start = time.process_time()
    try:
        # With a deadline that has passed, a failure isn't studied.
        level = compiler.build(grammar, seed, corner, deadline=time.monotonic())
    except Exception as error:
        seconds = time.process_time() - start
        is_refusal = isinstance(error, InputError) and seconds <= AT_ONCE
        detail = error.diagnostic.message if isinstance(error, LevelcError) else repr(error)
        return Outcome(REFUSED if is_refusal else FAILED, seconds, detail)
    return Outcome(BUILT, time.process_time() - start, f"draft {level.report.attempts}")
