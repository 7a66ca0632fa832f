"""What a rule, operation or requirement takes, and matching a call's arguments to it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from levelc.base.errors import InputError, Span, suggest
from levelc.language.tree import Expr


class Signature(NamedTuple):
    """How an operation is written.

    `parameters` are as `bind` takes them. Of each group in `words` at most one may follow the
    operation's name. `braces` is "", "body", "optional" (a body, if any), "cases" or
    "alternatives". `names` says that a name follows, and whether it is a region's or a stage's.
    `binds` has the names that it sets for the steps that it runs, besides `index` and `parts`.
    `idle` says why its steps may never run. It is empty for one that is as much a test as `if` is.
    If it is given the blocks that `draws` names, it needs no steps, and takes them only in braces.
    """

    example: str
    parameters: tuple[str, ...] = ()
    words: tuple[tuple[str, ...], ...] = ()
    needs_word: bool = False
    braces: str = ""
    names: str = ""
    binds: tuple[str, ...] = ()
    idle: str = "this left no cells"
    draws: str = ""


def bind(
    what: str, parameters: Sequence[str], call: Expr | None, span: Span, example: str = ""
) -> dict[str, Expr]:
    """Match arguments to parameters.

    "name?" is optional, "*name" gathers all unnamed arguments into a list, and "**" accepts
    any other named ones.
    """
    names = [parameter.strip("*?") for parameter in parameters if parameter != "**"]

    def usage() -> list[str]:
        return [f"for example: {example}" if example else f"it takes: {', '.join(names) or 'none'}"]

    given = list(zip(call.labels, call.parts, strict=True)) if call else []
    unnamed = [expr for label, expr in given if label is None]
    if parameters and parameters[0] == f"*{names[0] if names else ''}" and unnamed:
        unnamed = [Expr("list", span, parts=tuple(unnamed))]
    if len(unnamed) > len(names):
        raise InputError(f"too many arguments for `{what}`", unnamed[len(names)].span, usage())
    bound = dict(zip(names, unnamed, strict=False))
    for label, expr in given:
        if label is None:
            continue
        if label not in names and "**" not in parameters:
            hints = [*suggest(label, names), f"it takes: {', '.join(names) or 'none'}"]
            raise InputError(f"`{what}` has no argument called `{label}`", expr.span, hints)
        if label in bound:
            raise InputError(f"`{label}` is given twice", expr.span)
        bound[label] = expr
    for parameter in parameters:
        if parameter[-1] not in "?*" and parameter.lstrip("*") not in bound:
            raise InputError(f"`{what}` needs its `{parameter.lstrip('*')}`", span, usage())
    return bound
