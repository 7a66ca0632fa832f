"""Checks that need no seed: unknown names anywhere in a grammar, and things never used."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator

from levelc.base import files
from levelc.base.errors import Diagnostic, InputError, Span, suggest
from levelc.language.builtins.functions import FUNCTIONS, calls_function
from levelc.language.builtins.rows import ITEM
from levelc.language.evaluate import BUILT_IN_NAMES
from levelc.language.loader import Grammar
from levelc.language.phrases import Signatures
from levelc.language.signature import bind
from levelc.language.tree import Declaration, Expr, Rule, Step, all_steps, claimed

_SYNONYMS = {"width": "size.x", "height": "size.y"}
MERGED = {
    "lot": "site(7, 9, 7, via = ...)",
    "crossings": "borders across (...)",
    "trails": "route(between = ...)",
    "noise3": "noise(32, tall = 32)",
    "simplex3": "simplex(32, tall = 32)",
    "cone": 'peak(..., shape = "cone")',
    "bump": 'peak(..., shape = "bump")',
}
LAND, ELEVATION = "land", "elevation"  # Unless the grammar has its own use for the name.
_OFTEN_ALONE = ("roof", "route")
LOOP_NAMES = ("index", "parts")


class CheckedGrammar:
    """Raises on the first error. Afterwards it holds what it learnt, and the warnings.

    For an editor, it can keep up to `most_errors` in `errors` instead, and go on.
    """

    def __init__(self, grammar: Grammar, signatures: Signatures, most_errors: int = 0) -> None:
        self.errors, self._most_errors = list[InputError](), most_errors
        self.grammar, self.signatures = grammar, signatures
        rules = [rule for group in grammar.rules.values() for rule in group]
        steps = [step for rule in rules for step in all_steps(rule.body)]
        self.regions = {s.words[0]: s.span for s in steps if self._names(s) == "region"}
        self.inherited = {step.name for step in steps if step.kind == "let"} | {*LOOP_NAMES}
        self.inherited.update(name for rule in rules for name in rule.handed_down)
        self.inherited.update(
            n for s in steps if s.kind == "operation" for n in signatures[s.name].binds
        )
        self.claims: list[Expr] = []  # The requirements that operations name.
        declared = {*grammar.names, *grammar.rules, *self.regions, *BUILT_IN_NAMES}
        menus = [p.fields["in"] for p in grammar.declared("param") if "in" in p.fields]
        options = [part for menu in menus if menu.kind == "list" for part in menu.parts]
        self.words = {part.value for part in options if part.kind == "name"} - declared
        self.globals = declared | self.words | {LAND, ELEVATION} | grammar.game_blocks
        self.elevates = any(s.kind == "operation" and s.name in ("elevate", "patch") for s in steps)
        for name, span in self.regions.items():
            if name in grammar.names or name in BUILT_IN_NAMES:
                self._fault(
                    InputError(f"`{name}` already names something else", span, ["choose another"])
                )

        self.called = {step.name for step in steps if step.kind == "operation"}  # And functions.
        self.arguments = {name for rule in rules for name, _ in rule.parameters}
        self.records, self.members = list[Expr](), list[Expr]()
        self.texts: list[Expr] = []  # Any that may be the name of a file.
        self._lines_checked: set[Span] = set()
        self._used: dict[str, set[str]] = {}  # By the name of the rule or `let` that uses them.
        self._uses_of_displaced: list[tuple[str, str, Span]] = []  # The name, the user, where.
        for rule in rules:
            self._try(self._check_rule, rule)
        for owner, expr in self._top_level():
            self.check(expr, (), owner)
        for _, line in grammar.lines:
            self._try(self.check_line, line, ())
        self.mentioned = {name for names in self._used.values() for name in names}
        self.reached = self._reached()  # The names that the first rule can lead to.
        self._check_displaced()
        self.warnings = [*self._unused(), *self._swallowed(steps)]

    def _fault(self, error: InputError) -> None:
        if not self._most_errors:
            raise error
        self.errors.append(error)

    def _try(self, check: Callable[..., object], *arguments: object) -> None:
        try:
            check(*arguments)
        except InputError as error:
            self._fault(error)

    def _names(self, step: Step) -> str:
        return self.signatures[step.name].names if step.kind == "operation" else ""

    def _takes_claims(self, step: Step) -> bool:
        return (
            step.kind == "operation" and self.signatures[step.name].parameters[0] == "*requirements"
        )

    def _top_level(self) -> Iterator[tuple[str, Expr]]:
        grammar = self.grammar
        for declaration in (*grammar.names.values(), *grammar.single.values(), *grammar.imports):
            owner = declaration.name if declaration.kind in ("let", "block", "pattern") else ""
            for expr in declaration.fields.values():
                is_call = declaration.kind in ("movement", "import")
                yield from ((owner, part) for part in (expr.parts if is_call else (expr,)))
        yield from (("", expr) for keys in grammar.keyed.values() for expr in keys.values())

    def check_line(self, line: Declaration, local: Collection[str]) -> None:
        if line.span in self._lines_checked:  # A line that is brought comes with each build.
            return
        for role, expr in line.fields.items():
            parts = (
                _arguments(expr) if role == "claim" else expr.parts if role == "with" else [expr]
            )
            for part in parts:
                self.check(part, local)
        self._lines_checked.add(line.span)

    def check(self, root: Expr, local: Collection[str], owner: str = "") -> None:
        for expr in root.walk():
            if expr.kind == "call" and expr.value in FUNCTIONS and FUNCTIONS[expr.value].is_lazy:
                local = {*local, ITEM}
            if expr.kind == "name":
                self._check_name(expr.value, expr.span, local, owner)
            elif expr.kind == "call" and self._changes_value(expr, local):
                self._check_name(expr.value, expr.span, local, owner)
                for rule in self.grammar.rules.get(expr.value, ()):
                    optional = [f"{name}?" for name, _ in rule.parameters]
                    self._try(bind, rule.name, optional, expr, expr.span)
            elif expr.kind == "call":
                self._try(self._check_function, expr)
                self.called.add(expr.value)
            elif expr.kind in ("record", "member"):
                (self.records if expr.kind == "record" else self.members).append(expr)
            elif expr.kind == "+" or (expr.kind == "literal" and isinstance(expr.value, str)):
                self.texts.append(expr)

    def _changes_value(self, call: Expr, local: Collection[str]) -> bool:
        declared = self.grammar.names.get(call.value)
        is_value = call.value in local or (declared and declared.kind in ("let", "entity"))
        return bool(is_value or call.value[0].isupper()) and not calls_function(call)

    def _check_name(
        self, name: str, span: Span, local: Collection[str], owner: str, others: Iterable[str] = ()
    ) -> None:
        self._used.setdefault(owner, set()).add(name)
        if name in self.grammar.displaced:
            self._uses_of_displaced.append((name, owner, span))
        if name in local or name in self.globals or len(self.errors) > self._most_errors:
            return
        what = "rule or block" if name[0].isupper() else "operation or tile" if others else "name"
        known = [*self.globals, *local, *others]
        hints = suggest(name, (k for k in known if k[0].isupper() or not name[0].isupper()))
        same = (k for k in known if k.casefold() == name.casefold() and k not in self.regions)
        hints = hints or suggest(name, same)
        if not hints and others and name[0].isupper():
            hints = (f"say what it is made of, with a line `{name} -> ...`",)
        declares = re.compile(rf"^(tile|entity|///.*\nlet) {re.escape(name)}\b", re.MULTILINE)
        if others and name in ("block", "holding", "saying", "socket"):
            hints = (f"to write it: fill({FUNCTIONS[name].example})",)
        elif others and name in ("erode", "crumble", "drained", "filled"):
            hints = (f"to use its result: elevate({FUNCTIONS[name].example})",)
        elif name == "height" and self.elevates:
            hints = ("did you mean `elevation`?",)
        elif name in FUNCTIONS:
            hints = (f"`{name}` is a function, as in `{FUNCTIONS[name].example}`",)
        elif name in MERGED:
            hints = (_merged(name),)
        elif name in _SYNONYMS:
            hints = (f"did you mean `{_SYNONYMS[name]}`?",)
        elif len(self.grammar.sources) > 2 and (library := self._library_that(declares)):
            hints = (f"`use {library}` brings it", *hints)
        elif not hints and not name[0].isupper() and len(self.grammar.sources) == 2:
            hints = ("`use platformer` brings the usual tiles",)
            hints += ("`use minecraft` brings the game's blocks",) * ("_" in name)
        self._fault(InputError(f"unknown {what} `{name}`", span, hints))

    def _library_that(self, declares: re.Pattern[str]) -> str | None:
        libraries = sorted(files.LIBRARIES.glob("*.lg"))
        return next((p.stem for p in libraries if declares.search(files.read_source(p).text)), None)

    def _check_function(self, call: Expr) -> None:
        if (function := FUNCTIONS.get(call.value)) is None:
            hints = suggest(call.value, FUNCTIONS)
            if (files.CONSTRAINTS / f"{call.value}.lp").is_file():
                hints = (f"`{call.value}` can only be the subject of a `require` or `prefer` line",)
            if call.value in self.signatures:
                hints = (f"it is a step of its own, as in `{self.signatures[call.value].example}`",)
            hints = (_merged(call.value),) if call.value in MERGED else hints
            raise InputError(f"unknown function `{call.value}`", call.span, hints)
        if function.parameters:
            bind(call.value, function.parameters, call, call.span, function.example)
        elif any(call.labels) or not function.least <= len(call.parts) <= function.most:
            usage = [f"for example: {function.example}"]
            raise InputError(f"these aren't the arguments of `{call.value}`", call.span, usage)

    def _check_rule(self, rule: Rule) -> None:
        local = self.inherited | {name for name, _ in rule.parameters}
        exprs = [rule.guard, *(default for _, default in rule.parameters)]
        exprs += [alternative.weight for alternative in rule.body]
        for step in all_steps(rule.body):
            exprs += [a.weight for body in step.bodies() for a in body]
            exprs += [size for size, _ in step.cases or ()]
            if step.call and self._takes_claims(step):
                for label, part in zip(step.call.labels, step.call.parts, strict=True):
                    exprs += [part] if label else _arguments(part)
                    self.claims += [] if label else [part]
            elif step.call:
                exprs += [step.call] if step.kind in ("let", "if", "value") else step.call.parts
            if step.kind == "name":
                self._check_name(step.name, step.span, local, rule.name, self.signatures)
                for callee in self.grammar.rules.get(step.name, []):
                    self._try(bind, step.name, callee.signature, step.call, step.span)
            elif self._names(step) == "stage" and step.words[0] not in self.grammar.stages:
                name = step.words[0]
                hints = suggest(name, self.grammar.stages) or [f"add the line `stage {name}`"]
                self._fault(InputError(f"unknown stage `{name}`", step.span, hints))
        for expr in filter(None, exprs):
            self.check(expr, local, rule.name)

    def _swallowed(self, steps: Iterable[Step]) -> Iterator[Diagnostic]:
        """Where an operation that needs no steps takes a line that is not indented for it."""
        for step in steps:
            source = step.span.source
            if step.name not in _OFTEN_ALONE or not step.body or source != self.grammar.source:
                continue
            (inner, *_) = step.body
            if inner.span != step.span or not inner.steps:
                continue
            taken = inner.steps[0].span
            line = source.text[: step.span.start].rpartition("\n")[2]
            start = re.match(r"(.*->)?\s*", line)
            is_below = "\n" in source.text[step.span.end : taken.start]
            if is_below and start and taken.column <= start.end() + 1:
                message = f"this runs inside the `{step.name}` on the line above"
                hint = "if it shouldn't, end that line with `nothing`; if it should, indent it"
                yield Diagnostic(message, (taken,), (hint,), severity="warning")

    def _reached(self) -> set[str]:
        reached = [""] if "level" in self.grammar.single else []
        for name in reached:
            reached += self._used.pop(name, ())
        return set(reached)

    def _declaration(self, name: str) -> Declaration | Rule:
        return self.grammar.names.get(name) or self.grammar.rules[name][0]

    def _check_displaced(self) -> None:
        """A file that declares a name only for the library to use is plainly overriding it."""
        sources = self.grammar.sources
        for name, theirs in self.grammar.displaced.items():
            ours = self._declaration(name).span
            users = {
                span.source
                for used, owner, span in self._uses_of_displaced
                if used == name and owner != name and owner in self.reached
            }
            earlier = users.intersection(sources[: sources.index(ours.source)])
            if earlier and ours.source in users:
                library = min(source.name for source in earlier)
                hints = (
                    "if this one is only for your own use, rename it",
                    f"if {library} should use it too, put `override` before it",
                )
                message = f"{library} uses its own `{name}`, which this one would replace"
                self._fault(InputError(message, [ours, theirs], hints))

    def _unused(self) -> Iterator[Diagnostic]:
        """One that is a near miss of a library's name is reported even in a library or a lender."""
        grammar, builds = self.grammar, "level" in self.grammar.single
        items = [*map(self._declaration, grammar.rules), *grammar.names.values()]
        for item in items:
            source, kind = item.span.source, item.kind if isinstance(item, Declaration) else "rule"
            if files.is_bundled_source(source) and source != grammar.source:
                continue
            is_step = kind in ("rule", "block", "pattern")
            if item.name in (self.reached if is_step and builds else self.mentioned):
                continue
            if kind not in ("let", "param") and item.name in grammar.merged:
                continue
            others = (other.name for other in items if other.span.source != source)
            alike = (name for name in others if name[0].isupper() == item.name[0].isupper())
            hints = suggest(item.name, alike, closeness=0.75)
            is_plain = (is_step or kind in ("let", "param")) and source == grammar.source and builds
            # A tile or an entity with a `char` may be used in drawings and maps.
            may_be_drawn = isinstance(item, Declaration) and "char" in item.fields
            if is_plain or (hints and not may_be_drawn):
                message = f"the {'value' if kind == 'let' else kind} `{item.name}` is never used"
                yield Diagnostic(message, (item.span,), hints, severity="warning")


def _merged(name: str) -> str:
    return f"`{name}` is now written `{MERGED[name]}`"


def _arguments(claim: Expr) -> tuple[Expr, ...]:
    subject = claimed(claim)
    if subject.kind not in ("name", "call"):
        hints = ["for example: require share(solid) in 20%..35%"]
        if claim.kind == "not":
            hints = ["one `not` is all that a line can have"]
        if claim.kind == "and":
            hints = ["give each its own `require` line"]
        raise InputError("expected a requirement, or a measure and its bounds", claim.span, hints)
    return (*subject.parts, *(claim.parts[1:] if subject is not claim else ()))
