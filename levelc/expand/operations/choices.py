"""Operations that leave a choice to the solver."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from levelc.expand.call import Call, operation
from levelc.solve.choice import EITHER, OPTIONAL, SPARE


def leave_open(call: Call, kind: str, what: str, write: Callable[[], None]) -> None:
    """An optional thing is kept if it can be, and a spare one is added only if it must be."""
    options = [write, lambda: None] if kind == OPTIONAL else [lambda: None, write]
    call.canvas.leave_open(kind, call.dice.bits(), what, call.step.span, options)


def described(call: Call) -> str:
    steps = [step for alternative in call.step.body or () for step in alternative.steps]
    return steps[0].name if len(steps) == 1 and steps[0].kind == "name" else call.frame.node.rule


@operation("optional { Pillar }", braces="body")
def optional(call: Call) -> None:
    leave_open(call, OPTIONAL, described(call), partial(call.run, call.scope))


@operation("spare { Step }", braces="body")
def spare(call: Call) -> None:
    leave_open(call, SPARE, described(call), partial(call.run, call.scope))


@operation("either { Window | Door }", braces="alternatives")
def either(call: Call) -> None:
    body = call.step.body or ()
    weights = call.expander.weights(body, call.env) if body else []
    ranked = []
    while any(weights):
        ranked.append(index := call.dice.weighted(weights))
        weights[index] = 0
    options = [partial(call.run, call.scope, (body[index],)) for index in ranked]
    if options:
        call.canvas.leave_open(EITHER, call.dice.bits(), described(call), call.step.span, options)


@operation("mend { scatter spare (Step) }", braces="body", idle="")
def mend(call: Call) -> None:
    if (at_fault := call.at_fault()) is not None:
        call.run(call.scope.masked(at_fault))
