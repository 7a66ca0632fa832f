"""Where each name in a grammar is declared and used."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from levelc.apps.lsp.text import code_of, declaration_at
from levelc.base.errors import Source, Span
from levelc.language.builtins.functions import calls_function
from levelc.language.checked_grammar import CheckedGrammar
from levelc.language.parse_cache import parse
from levelc.language.tree import Declaration, Expr, Rule, Step, all_steps, claimed

# What a name can be. A grammar's own are the first three.
NAME, ARGUMENT, STAGE = "name", "argument", "stage"
OPERATION, FUNCTION, REQUIREMENT, LIBRARY = "operation", "function", "requirement", "library"


class Symbol(NamedTuple):
    """Only an argument has a `rule`. All the `let`s with one name are one symbol."""

    kind: str
    name: str
    rule: str = ""


class Occurrence(NamedTuple):
    """`item` is what declares the symbol there, if anything does."""

    symbol: Symbol
    span: Span
    item: Declaration | Rule | Step | None = None


class Symbols:
    def __init__(self, checked: CheckedGrammar) -> None:
        self._checked, self._rules = checked, checked.grammar.rules
        self._codes: dict[str, str] = {}

    def within(self, source: Source) -> list[Occurrence]:
        """A rule that another file has overridden only declares its name."""
        found: list[Occurrence] = []
        for item in parse(source):
            if not isinstance(item, Rule):
                found += self._in_declaration(item)
                continue
            found.append(Occurrence(Symbol(NAME, item.name), item.span, item))
            for rule in self._rules.get(item.name, ()):
                found += self._in_rule(rule) if rule.span == item.span else ()
        return found

    def declaring(self, source: Source, name: str) -> list[Occurrence]:
        """Quicker than `within`, as most files never have the name."""
        found = self.within(source) if name in source.text else []
        return [each for each in found if each.symbol.name == name and each.item]

    def _word(self, name: str, span: Span, skip: int = 0, last: bool = False) -> Span:
        """Where a name is in a stretch of code, past its first `skip` characters."""
        source = span.source
        if source.name not in self._codes:
            self._codes[source.name] = code_of(source.text)
        pattern = re.compile(rf"(?<![\w.]){re.escape(name)}(?!\w)")
        found = list(pattern.finditer(self._codes[source.name], span.start + skip, span.end))
        return Span(source, *found[-last].span()) if found else span

    def _label(self, name: str, value: Expr, after: int) -> Span:
        return self._word(name, value.span._replace(start=after, end=value.span.start), last=True)

    def _argument(self, rule: str, name: str) -> Symbol:
        """An argument that its rule hands down, or sets again with `let`, isn't private to it."""
        for each in self._rules.get(rule, ()):
            lets = (step.name for step in all_steps(each.body) if step.kind == "let")
            if name in each.handed_down or name in lets:
                return Symbol(NAME, name)
        return Symbol(ARGUMENT, name, rule)

    def _name(self, name: str, span: Span, rule: Rule | None) -> Occurrence:
        is_argument = rule and any(name == own for own, _ in rule.parameters)
        symbol = self._argument(rule.name, name) if rule and is_argument else Symbol(NAME, name)
        return Occurrence(symbol, _start_of(span, name))

    def _labels(self, call: Expr | None) -> Iterator[Occurrence]:
        if call and call.value in self._rules:
            for label, part in zip(call.labels, call.parts, strict=True):
                if label:
                    at = self._label(label, part, call.span.start)
                    yield Occurrence(self._argument(call.value, label), at)

    def _in_expression(self, root: Expr | None, rule: Rule | None = None) -> Iterator[Occurrence]:
        for expr in root.walk() if root else ():
            if expr.kind == "call" and calls_function(expr):
                yield Occurrence(Symbol(FUNCTION, expr.value), _start_of(expr.span, expr.value))
            elif expr.kind in ("name", "call"):
                yield self._name(expr.value, expr.span, rule)
                yield from self._labels(expr)

    def _in_claim(self, claim: Expr, rule: Rule | None = None) -> Iterator[Occurrence]:
        if (subject := claimed(claim)).kind in ("name", "call"):
            yield Occurrence(
                Symbol(REQUIREMENT, subject.value), _start_of(subject.span, subject.value)
            )
        for part in (*subject.parts, *(claim.parts[1:] if subject is not claim else ())):
            yield from self._in_expression(part, rule)

    def _in_declaration(self, item: Declaration) -> Iterator[Occurrence]:
        kind, span = item.kind, item.span
        whole = Span(span.source, span.start, declaration_at(span.source.text, span.start)[1])
        if kind == "use":
            yield Occurrence(Symbol(LIBRARY, item.name), span)
        elif kind in ("let", "param", "state", "stage", "trait"):
            for name in item.words or (item.name,):
                at = self._word(name, span, len(kind))
                yield Occurrence(Symbol(STAGE if kind == "stage" else NAME, name), at, item)
        elif kind in ("tile", "entity", "block", "pattern", "art"):
            yield Occurrence(Symbol(NAME, item.name), span, item)
        if kind == "entity" and item.words:
            yield self._name(item.words[0], self._word(item.words[0], whole, len(item.name)), None)
        for role, expr in item.fields.items():
            declared = self._checked.grammar.names.get(role)
            if kind == "tile" and declared and declared.kind == "trait":
                is_bare = expr.span.text == role and expr.kind == "literal"
                yield self._name(
                    role, expr.span if is_bare else self._label(role, expr, span.end), None
                )
            if role == "claim" and kind in ("require", "prefer"):
                yield from self._in_claim(expr)
            elif kind in ("movement", "import") or (
                role == "with" and kind in ("require", "prefer")
            ):
                yield from [self._name(expr.value, self._word(expr.value, span, 6), None)] * (
                    kind == "import"
                )
                yield from (found for part in expr.parts for found in self._in_expression(part))
            elif kind not in ("maximize", "minimize"):
                yield from self._in_expression(expr)

    def _in_rule(self, rule: Rule) -> Iterator[Occurrence]:
        rest = rule.span._replace(start=rule.span.end, end=rule.body[0].span.start)
        for name, usual in rule.parameters:
            yield Occurrence(self._argument(rule.name, name), at := self._word(name, rest), rule)
            rest = rest._replace(start=(usual.span if usual else at).end)
        exprs = [rule.guard, *(usual for _, usual in rule.parameters)]
        exprs += [alternative.weight for alternative in rule.body]
        for step in all_steps(rule.body):
            exprs += [a.weight for body in step.bodies() for a in body]
            exprs += [size for size, _ in step.cases or ()]
            yield from self._in_step(step, rule)
        for expr in exprs:
            yield from self._in_expression(expr, rule)

    def _in_step(self, step: Step, rule: Rule) -> Iterator[Occurrence]:
        if step.kind == "let":
            yield Occurrence(Symbol(NAME, step.name), self._word(step.name, step.span, 3), step)
        if step.kind not in ("name", "operation"):
            yield from self._in_expression(step.call, rule)
            return
        takes_claims = False
        if step.kind == "name":
            yield self._name(step.name, step.span, rule)
            yield from self._labels(step.call)
        else:
            signature = self._checked.signatures[step.name]
            takes_claims = signature.parameters[:1] == ("*requirements",)
            yield Occurrence(Symbol(OPERATION, step.name), _start_of(step.span, step.name))
            if signature.names:
                at, is_stage = (
                    self._word(step.words[0], step.span, len(step.name)),
                    signature.names == STAGE,
                )
                yield Occurrence(
                    Symbol(STAGE if is_stage else NAME, step.words[0]),
                    at,
                    None if is_stage else step,
                )
        for label, part in zip(step.call.labels, step.call.parts, strict=True) if step.call else ():
            is_claim = takes_claims and not label
            yield from (self._in_claim if is_claim else self._in_expression)(part, rule)


def _start_of(span: Span, name: str) -> Span:
    return span._replace(end=span.start + len(name))
