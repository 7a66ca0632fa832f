"""The syntax tree."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from levelc.base.errors import InputError, Span


@contextmanager
def located(span: Span | None) -> Iterator[None]:
    """Blames a span for an error that doesn't know its own place."""
    try:
        yield
    except InputError as error:
        error.locate(span)
        raise


class Expr(NamedTuple):
    """`kind` is literal, name, call, member, list, record, if, or an operator."""

    kind: str
    span: Span
    value: Any = None
    parts: tuple[Expr, ...] = ()
    labels: tuple[str | None, ...] = ()  # Of a call or a record: each part's name, if it has one.

    def walk(self) -> Iterator[Expr]:
        pending = [self]
        while pending:
            yield (expr := pending.pop())
            pending += reversed(expr.parts)


class Alternative(NamedTuple):
    steps: tuple[Step, ...]
    weight: Expr | None
    span: Span


Body = tuple[Alternative, ...]


class Step(NamedTuple):
    """One thing that a rule does.

    `kind` is operation, name (a rule, block, tile or entity), value (`oak_slab.top`), let, if
    or group. An `if` keeps its condition in `call` and its `else` in `otherwise`.
    """

    kind: str
    span: Span
    name: str = ""
    call: Expr | None = None
    words: tuple[str, ...] = ()
    body: Body | None = None
    cases: tuple[tuple[Expr, Body], ...] | None = None
    otherwise: Body = ()

    def bodies(self) -> Iterator[Body]:
        yield self.body or ()
        yield self.otherwise
        for _, body in self.cases or ():
            yield body


def all_steps(body: Body) -> Iterator[Step]:
    for alternative in body:
        for step in alternative.steps:
            yield step
            for inner in step.bodies():
                yield from all_steps(inner)


class Rule(NamedTuple):
    name: str
    span: Span
    parameters: tuple[tuple[str, Expr | None], ...]
    guard: Expr | None
    body: Body
    handed_down: tuple[str, ...] = ()  # The parameters that the rules it calls see too.
    is_override: bool = False

    @property
    def signature(self) -> list[str]:
        """Its parameters, as `bind` takes them."""
        return [name + "?" * (default is not None) for name, default in self.parameters]


class Declaration(NamedTuple):
    """Any top-level line but a rule. `kind` is its keyword.

    `fields` holds its expressions by role, or by the names that the user gave them.
    """

    kind: str
    name: str
    span: Span
    fields: dict[str, Expr]
    words: tuple[str, ...] = ()
    rows: tuple[Span, ...] = ()
    is_override: bool = False


def claimed(claim: Expr) -> Expr:
    """The requirement or measure that a `require` line is about."""
    return claim.parts[0] if claim.kind in ("in", "<", "<=", ">", ">=", "==") else claim
