"""Which of a library's `place`, `require` and `prefer` lines a later file's line replaces."""

from __future__ import annotations

from collections.abc import Callable

from levelc.language.lp_header import ALLOW_EMPTY, Header
from levelc.language.signature import bind
from levelc.language.tree import Declaration, Expr, claimed

_SIDES = {"<": {"high"}, "<=": {"high"}, ">": {"low"}, ">=": {"low"}}


def replaces(new: Declaration, old: Declaration, header_of: Callable[[Expr], Header]) -> bool:
    """Lines that judge different things add up. One that only changes a tolerance replaces."""
    if "place" in (new.kind, old.kind):
        return (new.kind, new.name) == (old.kind, old.name)
    if _manner(new) != _manner(old):
        return False
    claims = new.fields["claim"], old.fields["claim"]
    ours, theirs = map(claimed, claims)
    if ours.kind not in ("name", "call") or (theirs.kind, theirs.value) not in (
        ("name", ours.value),
        ("call", ours.value),
    ):
        return False
    is_off = "if" in new.fields and new.fields["if"].span.text == "false"
    if is_off and not any(ours.labels) and _unnamed(ours) == _unnamed(theirs):
        return True
    first, second = (_SIDES.get(claim.kind, {"low", "high"}) for claim in claims)
    return bool(is_off or first & second) and (
        _subjects(ours, header_of(ours)) == _subjects(theirs, header_of(theirs))
    )


def _manner(line: Declaration) -> object:
    """Whether a line is negated, and under which movement it is judged."""
    return line.words[1:], "with" in line.fields and _shape(line.fields["with"])


def _unnamed(call: Expr) -> list[object]:
    return [_shape(p) for p, label in zip(call.parts, call.labels, strict=True) if not label]


def _subjects(call: Expr, header: Header) -> dict[str, object]:
    """The arguments that say what is judged: selections, texts, and any given without a name."""
    names = [name for name in header.parameters if name[0] != "_"]
    given = bind(header.name, [f"{name}?" for name in (*names, ALLOW_EMPTY)], call, call.span)
    by_position = names[: call.labels.count(None)]
    subjects: dict[str, object] = {}
    for name, parameter in ((name, header.parameters[name]) for name in names):
        if parameter.value in ("cells", "text") or name in by_position:
            if name in given:
                subjects[name] = _shape(given[name])
            elif parameter.parts:
                subjects[name] = _shape(parameter.parts[0], subjects)
    return subjects


def _shape(expr: Expr, known: dict[str, object] | None = None) -> object:
    """Equal for two expressions that differ only in blanks and brackets."""
    if known and expr.kind == "name" and expr.value in known:
        return known[expr.value]
    return expr.kind, expr.value, expr.labels, [_shape(part, known) for part in expr.parts]
