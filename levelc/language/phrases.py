"""Grouping a rule's words and braces into operations, by the operations' signatures."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping

from levelc.base import limits
from levelc.base.errors import InputError, suggest
from levelc.language.signature import Signature, bind
from levelc.language.tree import Alternative, Body, Expr, Step

Signatures = Mapping[str, Signature]


def group_phrases(body: Body, signatures: Signatures, depth: int = 0) -> Body:
    return tuple(a._replace(steps=_steps(deque(a.steps), signatures, depth)) for a in body)


def _steps(
    pending: deque[Step], signatures: Signatures, depth: int, just_one: bool = False
) -> tuple[Step, ...]:
    if pending and depth > limits.NESTING:
        raise InputError(f"this is nested more than {limits.NESTING} deep", pending[0].span)
    steps: list[Step] = []
    while pending and not (just_one and steps and steps[-1].kind != "let"):
        step = pending.popleft()
        if step.kind == "name" and step.name in signatures:
            step = _operation(step, pending, signatures, depth + 1)
        elif step.cases is not None:
            stray = next((s for s in steps[::-1] if suggest(s.name, ["split"])), None)
            if stray:
                raise InputError(
                    f"unknown operation `{stray.name}`", stray.span, ["did you mean `split`?"]
                )
            raise InputError("only `split` takes parts with sizes", step.span)
        elif step.body is not None:
            step = step._replace(
                body=group_phrases(step.body, signatures, depth + 1),
                otherwise=group_phrases(step.otherwise, signatures, depth + 1),
            )
        steps.append(step)
    return tuple(steps)


def _operation(head: Step, pending: deque[Step], signatures: Signatures, depth: int) -> Step:
    signature = signatures[head.name]
    usage = [f"for example: {signature.example}"]
    call, span, words = head.call, head.span, list[str]()
    groups = list(signature.words)
    while call is None and pending and pending[0].kind == "name":
        word = pending[0]
        group = next((group for group in groups if word.name in group), None)
        if group:
            groups.remove(group)
        if group or (signature.names and not words):
            words.append(word.name)
            call = word.call
        elif hints := _misspelt(word, signature, signatures, words):
            raise InputError(f"`{head.name}` can't take `{word.name}`", word.span, hints)
        elif (
            _needs_argument(signature)
            and word.call is None
            and word.name not in signatures
            and len(pending) > 1
        ):
            lone = Expr("name", word.span, word.name)
            call = lone._replace(kind="call", value=head.name, parts=(lone,), labels=(None,))
        else:
            break
        span = span._replace(end=pending.popleft().span.end)

    if (signature.needs_word or signature.names) and not words:
        wanted = " or ".join(f"`{w}`" for w in signature.words[0]) if signature.words else "a name"
        raise InputError(f"`{head.name}` must be followed by {wanted}", span, usage)
    bind(head.name, signature.parameters, call, span, signature.example)
    step = Step("operation", span, head.name, call, tuple(words))
    if not signature.braces:
        return step

    braces = pending.popleft() if pending and pending[0].kind == "group" else None
    if signature.braces == "cases":
        if braces is None or braces.cases is None:
            raise InputError(f"`{head.name}` needs parts with sizes, in braces", span, usage)
        cases = tuple((size, group_phrases(b, signatures, depth)) for size, b in braces.cases)
        return step._replace(cases=cases)
    if braces and braces.body is not None:
        return step._replace(body=group_phrases(braces.body, signatures, depth))
    if braces or signature.braces == "alternatives":
        raise InputError(f"`{head.name}` needs steps in braces, without sizes", span, usage)
    # With no braces, an operation applies to the one step that follows it.
    rest = _steps(pending, signatures, depth, just_one=True)
    if not rest and signature.braces != "optional":
        raise InputError(f"nothing follows `{head.name}`, so it has no effect", span, usage)
    return step._replace(body=(Alternative(rest, None, span),))


def _needs_argument(signature: Signature) -> bool:
    return any(parameter[-1] not in "?*" for parameter in signature.parameters)


def _misspelt(
    word: Step, signature: Signature, signatures: Signatures, words: list[str]
) -> tuple[str, ...]:
    """Hints, if a word that the operation doesn't take can't start the next step either."""
    known = [name for group in signature.words for name in group]
    if word.name in known and word.name not in signatures:
        return (f"it can't go with `{' '.join(words)}`",)
    if word.name in ("center", "centre") and "middle" in known:
        return ("did you mean `middle`?",)
    missing_word = signature.needs_word and not words
    required = _needs_argument(signature)
    if not known or word.name in signatures or not (missing_word or (required and word.call)):
        return ()
    return suggest(word.name, known) or (f"for example: {signature.example}",)
