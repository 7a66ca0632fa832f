"""Grouping a rule's words and braces into operations, by the operations' signatures."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping

from levelc.base import limits
from levelc.base.errors import InputError, suggest
from levelc.language.shadowing import Shadowing
from levelc.language.signature import Signature, bind
from levelc.language.tree import Alternative, Body, Expr, Step

Signatures = Mapping[str, Signature]


class PhraseGrouper:
    def __init__(self, signatures: Signatures, shadowing: Shadowing) -> None:
        self._signatures, self._shadowing = signatures, shadowing

    def group(self, body: Body, depth: int = 0) -> Body:
        return tuple(a._replace(steps=self._steps(deque(a.steps), depth)) for a in body)

    def _steps(self, pending: deque[Step], depth: int, just_one: bool = False) -> tuple[Step, ...]:
        if pending and depth > limits.NESTING:
            raise InputError(f"this is nested more than {limits.NESTING} deep", pending[0].span)
        steps: list[Step] = []
        while pending and not (just_one and steps and steps[-1].kind != "let"):
            step = pending.popleft()
            if step.kind == "name" and self._is_operation(step, pending):
                step = self._with_braces(self._head(step, pending), pending, depth + 1)
            elif step.cases is not None:
                stray = next((s for s in steps[::-1] if suggest(s.name, ["split"])), None)
                if stray:
                    message = f"unknown operation `{stray.name}`"
                    raise InputError(message, stray.span, ["did you mean `split`?"])
                raise InputError("only `split` takes parts with sizes", step.span)
            elif step.body is not None:
                step = step._replace(
                    body=self.group(step.body, depth + 1),
                    otherwise=self.group(step.otherwise, depth + 1),
                )
            steps.append(step)
        return tuple(steps)

    def _is_operation(self, word: Step, pending: deque[Step]) -> bool:
        """A user's own name wins, unless what is written can only be the operation."""
        names = self._shadowing
        if word.name not in self._signatures:
            return False
        is_tile = names.is_tile(word)
        if not (names.is_own(word) and (is_tile or names.is_variable(word))):
            return True
        try:
            self._head(word, rest := pending.copy())
        except InputError:
            return False
        if not names.could_run(word):
            return True
        if len(rest) < len(pending):  # The operation took the next word, which may be no step.
            taken = pending[0]
            if not (names.could_run(taken) or (is_tile and taken.name in self._signatures)):
                return True
        # A tile may be followed by braces that are a step of their own.
        has_braces = bool(self._signatures[word.name].braces and rest and rest[0].kind == "group")
        return has_braces and not is_tile

    def _head(self, head: Step, pending: deque[Step]) -> Step:
        """An operation with its words and arguments, if what follows them suits it."""
        signatures, signature = self._signatures, self._signatures[head.name]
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
                and (word.call is None or signature.parameters == ("entity",))
                and (word.name not in signatures or self._shadowing.is_own(word))
                and (len(pending) > 1 or not signature.braces)
            ):
                lone = word.call or Expr("name", word.span, word.name)
                call = lone._replace(kind="call", value=head.name, parts=(lone,), labels=(None,))
            else:
                break
            span = span._replace(end=pending.popleft().span.end)

        dotted = pending[0].call if len(pending) > 1 and pending[0].kind == "value" else None
        if call is None and dotted and _needs_argument(signature):
            call = Expr("call", dotted.span, head.name, (dotted,), (None,))
            span = span._replace(end=pending.popleft().span.end)
        step = Step("operation", span, head.name, call, tuple(words))
        if (signature.needs_word or signature.names) and not words:
            wanted = " or ".join(f"`{w}`" for group in signature.words[:1] for w in group)
            raise self._misused(step, f"`{head.name}` must be followed by {wanted or 'a name'}")
        bind(head.name, signature.parameters, call, span, signature.example)
        following = pending[0] if pending and pending[0].kind == "group" else None
        if signature.braces == "cases" and (following is None or following.cases is None):
            raise self._misused(step, f"`{head.name}` needs parts with sizes, in braces")
        if signature.braces in ("body", "optional", "alternatives") and (
            following.body is None if following else signature.braces == "alternatives"
        ):
            raise self._misused(step, f"`{head.name}` needs steps in braces, without sizes")
        if signature.braces == "body" and not pending and not self._draws(step):
            raise self._misused(step, f"nothing follows `{head.name}`, so it has no effect")
        return step

    def _draws(self, step: Step) -> bool:
        signature = self._signatures[step.name]
        if not signature.draws:
            return False
        given = bind(step.name, signature.parameters, step.call, step.span).get(signature.draws)
        return given is not None and not self._shadowing.names_rule_or_tile(given)

    def _with_braces(self, step: Step, pending: deque[Step], depth: int) -> Step:
        if not self._signatures[step.name].braces:
            return step
        if not (pending and pending[0].kind == "group"):
            if self._draws(step):
                return step
            # With no braces, an operation applies to the one step that follows it.
            rest = self._steps(pending, depth, just_one=True)
            return step._replace(body=(Alternative(rest, None, step.span),))
        braces = pending.popleft()
        if braces.cases is None:
            return step._replace(body=self.group(braces.body or (), depth))
        return step._replace(cases=tuple((n, self.group(b, depth)) for n, b in braces.cases))

    def _misused(self, step: Step, message: str) -> InputError:
        example = self._signatures[step.name].example
        return InputError(message, step.span, [f"for example: {example}"])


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
    required = _needs_argument(signature) and signature.parameters != ("entity",)
    if not known or word.name in signatures or not (missing_word or (required and word.call)):
        return ()
    return suggest(word.name, known) or (f"for example: {signature.example}",)
