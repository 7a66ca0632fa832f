"""Which of a user's names could be a step, where it is also the name of an operation.

No seed is known yet, so this follows all that each name may be given, and errs toward "could".
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property

from levelc.base.errors import InputError, Source, Span
from levelc.language.builtins.functions import calls_function
from levelc.language.evaluate import BUILT_IN_NAMES
from levelc.language.signature import bind
from levelc.language.tree import Alternative, Body, Declaration, Expr, Rule, Step, all_steps

_WRITTEN = " written"  # Among the names of rules, it stands for any tile, entity or block.
_CHOOSING = ("pick", "fresh", "nearest")  # Functions that may return one of their arguments.
_MAKING_BLOCKS = ("block", "holding", "saying", "socket", "tinted", "book")
_Held = Mapping[tuple[str, str], set[str]]


class Shadowing:
    """`own` has the names that each of the user's files can see. Rules are not yet grouped."""

    def __init__(
        self,
        names: Mapping[str, Declaration],
        rules: Mapping[str, list[Rule]],
        game_blocks: Collection[str],
        own: Mapping[Source, Collection[str]],
    ) -> None:
        self._names, self._rules, self._game_blocks, self._own = names, rules, game_blocks, own
        self._steps = {
            step.span: (step, rule)
            for group in (rules.values() if any(own.values()) else ())
            for rule in group
            for step in all_steps(rule.body)
        }

    def is_own(self, word: Step) -> bool:
        return word.name in self._own.get(word.span.source, ())

    def is_tile(self, word: Step) -> bool:
        """Or an entity."""
        return word.name in self._names and self._names[word.name].kind in ("tile", "entity")

    def names_rule_or_tile(self, expr: Expr) -> bool:
        name = expr.value if expr.kind in ("name", "call") else ""
        return name in self._rules or (name in self._names and self._names[name].kind == "tile")

    def is_variable(self, word: Step) -> bool:
        """Whether a `let`, a parameter or an argument has the name, anywhere."""
        return any(name == word.name for _, name in self._held)

    def could_run(self, word: Step) -> bool:
        """Whether the name could hold a step just there, and one that takes those arguments."""
        held, rule = self._held, self._steps[word.span][1]
        found = self._declared(word.name, held) | held.get((rule.name, word.name), set())
        if any(word.name in r.handed_down for group in self._rules.values() for r in group):
            found |= held["let", word.name]
        for let, owner, after in self._lets.get(word.name, ()):
            if let.call and word.span in self._reached(after, owner):
                found |= self._value(let.call, owner, held)
        is_written = _WRITTEN in found and word.call is None
        return is_written or any(self._calls(found, word))

    @cached_property
    def _lets(self) -> dict[str, list[tuple[Step, str, Alternative]]]:
        """By name, each `let` inside a rule, with that rule and the steps after it."""
        found = defaultdict(list)
        bodies = [(rule.body, name) for name, group in self._rules.items() for rule in group]
        bodies += [(b, rule.name) for step, rule in self._steps.values() for b in step.bodies()]
        for body, rule in bodies:
            for alternative in body:
                for index, step in enumerate(alternative.steps):
                    if step.kind == "let":
                        after = alternative._replace(steps=alternative.steps[index + 1 :])
                        found[step.name].append((step, rule, after))
        return found

    @cached_property
    def _held(self) -> _Held:
        """The steps that each variable may hold, by its rule and its name.

        The rule is "" for a top-level name, and "let" for a `let` in any rule.
        """
        held, size = defaultdict[tuple[str, str], set[str]](set), -1
        while size < (size := sum(map(len, held.values()))):
            for key, expr, rule in self._assignments(held):
                held[key] |= self._value(expr, rule, held) if expr else set()
        return dict(held)

    def _assignments(self, held: _Held) -> Iterator[tuple[tuple[str, str], Expr | None, str]]:
        """Each variable, with an expression that it may be given and the rule which that is in."""
        for name, declaration in self._names.items():
            if declaration.kind in ("let", "param"):
                yield from ((("", name), expr, "") for expr in declaration.fields.values())
        for name, group in self._rules.items():
            yield from (((name, key), usual, name) for r in group for key, usual in r.parameters)
            for key in (key for rule in group for key in rule.handed_down):
                yield ("let", key), Expr("name", group[0].span, key), name
        for step, rule in self._steps.values():
            if step.kind == "let":
                yield ("let", step.name), step.call, rule.name
            elif step.kind == "name" and step.call:
                for callee, given in self._calls(self._named(step.name, rule.name, held), step):
                    yield from (((callee, key), expr, rule.name) for key, expr in given.items())

    def _calls(self, callees: Iterable[str], step: Step) -> Iterator[tuple[str, dict[str, Expr]]]:
        """Those of some rules that take a step's arguments, each with the arguments by name."""
        for rule in (rule for name in callees for rule in self._rules.get(name, ())):
            with suppress(InputError):
                yield rule.name, bind(rule.name, rule.signature, step.call, step.span)

    def _declared(self, name: str, held: _Held) -> set[str]:
        if name in self._rules:
            return {name}
        if name in self._names:
            is_written = self._names[name].kind in ("tile", "entity", "block")
            return {_WRITTEN} if is_written else {*held.get(("", name), ())}
        return {_WRITTEN} if name in self._game_blocks else set()

    def _named(self, name: str, rule: str, held: _Held) -> set[str]:
        local = (held.get((owner, name), ()) for owner in (rule, "let"))
        return self._declared(name, held).union(*local)

    def _value(self, expr: Expr, rule: str, held: _Held) -> set[str]:
        if expr.kind == "name":
            return self._named(expr.value, rule, held)
        if expr.kind == "member":  # Of a record, or a state or a relative of a block.
            is_block = self._game_blocks and expr.parts[0].value not in (*BUILT_IN_NAMES, "land")
            return self._value(expr.parts[0], rule, held) | ({_WRITTEN} if is_block else set())
        if expr.kind == "call" and not calls_function(expr):
            changes = self._value(expr._replace(kind="record"), rule, held)
            return self._named(expr.value, rule, held) | changes
        if expr.kind == "call" and expr.value not in _CHOOSING:
            return {_WRITTEN} if expr.value in _MAKING_BLOCKS else set()
        if expr.kind not in ("call", "list", "record", "if", "+", "*"):  # The last two make blends.
            return set()
        parts = expr.parts[1:] if expr.kind == "if" else expr.parts
        return {step for part in parts for step in self._value(part, rule, held)}

    def _reached(self, steps: Alternative, rule: str) -> set[Span]:
        """Those steps, and those of every rule that they may lead to."""
        found, seen = set[Span](), set[str]()
        bodies: list[tuple[Body, str]] = [((steps,), rule)]
        for body, owner in bodies:
            for step in all_steps(body):
                found.add(step.span)
                parts = step.call.walk() if step.call else ()
                for name in (
                    step.name,
                    *(part.value for part in parts if part.kind in ("name", "call")),
                ):
                    callees = self._named(name, owner, self._held) - seen
                    seen |= callees
                    bodies += [(r.body, r.name) for c in callees for r in self._rules.get(c, ())]
        return found
