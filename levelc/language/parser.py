"""Source text to declarations and rules."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import lark
import platformdirs

from levelc.base import limits
from levelc.base.errors import InputError, Source, Span, suggest_or_list
from levelc.base.version import VERSION
from levelc.language.signature import bind
from levelc.language.syntax_errors import explain_syntax_error
from levelc.language.tree import Alternative, Body, Declaration, Expr, Rule, Step
from levelc.language.values import parse_number

_LABELLED = {
    "edges": ("north", "east", "south", "west"),
    "stretch": ("column", "width", "row", "height"),
}


class _AlwaysSeeNextDeclaration(lark.lark.PostLex):
    """Otherwise a line that ends too soon would swallow the declaration after it."""

    always_accept = ("_NEXT",)

    def process(self, stream: Iterator[lark.Token]) -> Iterator[lark.Token]:
        return stream


@cache
def _parser() -> lark.Lark:
    # Building the tables takes longer than building a level, so Lark keeps them on disk.
    # Its default place is the shared temporary folder, where others could plant a pickle.
    tables: str | bool = False
    with suppress(OSError):
        folder = platformdirs.user_cache_path("levelc", appauthor=False, ensure_exists=True)
        tables = str(folder / f"syntax-{VERSION}-{lark.__version__}.pickle")
    return lark.Lark(
        Path(__file__).with_name("syntax.lark").read_text(encoding="utf-8"),
        parser="lalr",
        start=["start", "requirement_head"],
        propagate_positions=True,
        postlex=_AlwaysSeeNextDeclaration(),
        cache=tables,
    )


def parse_text(source: Source, text: str, start: str) -> Any:
    try:
        tree = _parser().parse(text, start=start)
    except lark.UnexpectedInput as error:
        raise explain_syntax_error(source, error) from None
    return _Builder(source).build(tree)


class _Builder:
    """One method per rule of syntax.lark, called with its span and its built children."""

    def __init__(self, source: Source) -> None:
        self.source = source

    def build(self, node: Any, depth: int = 0) -> Any:
        if not isinstance(node, lark.Tree):
            return node
        span = Span(
            self.source, getattr(node.meta, "start_pos", 0), getattr(node.meta, "end_pos", 0)
        )
        if depth > 3 * limits.NESTING:
            raise InputError(f"this is nested more than {limits.NESTING} deep", span)
        children = [self.build(child, depth + 1) for child in node.children]
        method: Callable[..., Any] | None = getattr(self, node.data, None)
        try:
            return method(span, *children) if method else children
        except InputError as error:
            error.locate(span)
            raise

    def at(self, token: Any) -> Span:
        return Span(self.source, token.start_pos, token.end_pos)

    def only_child(self, span: Span, child: Any) -> Any:
        return child

    function = group = with_keys = only_child

    # Declarations

    def use(self, span: Span, name: str) -> Declaration:
        return Declaration("use", name.strip('"'), self.at(name), {})

    def param(self, span: Span, name: str, default: Expr, allowed: Expr | None) -> Declaration:
        fields = {"value": default} | ({"in": allowed} if allowed else {})
        return Declaration("param", str(name), span, fields)

    def let(self, span: Span, name: str, value: Expr) -> Declaration:
        return Declaration("let", str(name), span, {"value": value})

    def measure(self, span: Span, keyword: str, name: str, value: Expr) -> Declaration:
        return Declaration("measure", "", span, {str(name): value})

    def goal(self, span: Span, keyword: str, *names: str) -> Declaration:
        fields = {str(name): self.name(self.at(name), name) for name in names}
        return Declaration(str(keyword), "", span, fields)

    def vary(self, span: Span, *names: str) -> Declaration:
        return self.goal(span, "vary", *names)

    def vary_with(self, span: Span, name: str, value: Expr) -> Declaration:
        return Declaration("vary with", "", span, {str(name): value})

    def level(self, span: Span, rule: str, size: Any, land: Any = None) -> Declaration:
        extent = size if isinstance(size, dict) else {"size": size, **(land or {})}
        return Declaration("level", "", span, {"rule": self.name(self.at(rule), rule), **extent})

    def on_land(self, span: Span, rule: str, score: Expr | None) -> dict[str, Expr]:
        return {"on": self.name(self.at(rule), rule)} | ({"by": score} if score else {})

    def endless(self, span: Span) -> dict[str, Expr]:
        return {"endless": Expr("literal", span, True)}

    def from_file(self, span: Span, name: Expr) -> dict[str, Expr]:
        return {"from": name}

    def state(self, span: Span, name: str, start: Expr | None, allowed: Expr | None) -> Declaration:
        fields = ({"value": start} if start else {}) | ({"in": allowed} if allowed else {})
        return Declaration("state", str(name), span, fields)

    def import_line(self, span: Span, name: str, arguments: Any) -> Declaration:
        return Declaration("import", "", span, {"call": self.call(span, name, arguments or [])})

    def wrap(self, span: Span, *parts: Any) -> Declaration:
        *axes, test = parts
        return Declaration("wrap", "", span, {"if": test} if test else {}, tuple(map(str, axes)))

    def teams(self, span: Span, count: Expr) -> Declaration:
        return Declaration("teams", "", span, {"value": count})

    def game(self, span: Span, version: Expr) -> Declaration:
        return Declaration("game", "", span, {"value": version})

    def movement(self, span: Span, name: str, arguments: Any) -> Declaration:
        return Declaration("movement", "", span, {"call": self.call(span, name, arguments or [])})

    def trait(self, span: Span, *names: str) -> Declaration:
        return Declaration("trait", "", span, {}, tuple(map(str, names)))

    def tile(self, span: Span, name: str, properties: Any) -> Declaration:
        return Declaration("tile", str(name), self.at(name), properties or {})

    def entity(self, span: Span, name: str, parent: str | None, properties: Any) -> Declaration:
        parents = (str(parent),) if parent else ()
        return Declaration("entity", str(name), self.at(name), properties or {}, parents)

    def look(self, span: Span, properties: dict[str, Expr]) -> Declaration:
        return Declaration("look", "", span, properties)

    def legend(self, span: Span, keyword: str, keys: dict[str, Expr]) -> Declaration:
        return Declaration(str(keyword), "", span, keys)

    def drawing(self, span: Span, keyword: str, name: str, *rest: Any) -> Declaration:
        rows = tuple(self.at(row) for row in rest if isinstance(row, lark.Token))
        rows = tuple(row._replace(start=self.source.text.index("|", row.start)) for row in rows)
        words = tuple(option for option in rest if type(option) is str)
        fields = {k: v for option in rest if isinstance(option, dict) for k, v in option.items()}
        if "from" in fields and keyword != "block":
            raise InputError(f"only a block can come from a file, not `{keyword}`", span)
        for word in (word for word in _LABELLED if word in fields and keyword != "block"):
            raise InputError(f"only a block has `{word}`", fields[word].span)
        return Declaration(str(keyword), str(name), self.at(name), fields, words, rows)

    def stage(self, span: Span, name: str) -> Declaration:
        return Declaration("stage", str(name), span, {})

    def place(self, span: Span, count: Expr, kind: str, given: Any, *options: Any) -> Declaration:
        at = self.at(kind)
        fields = {
            "count": count,
            "kind": self.call(at, kind, given) if given else self.name(at, kind),
        }
        return Declaration("place", str(kind), span, fields | self.properties(span, *options))

    def require(
        self, span: Span, keyword: str, claim: Expr, other: Expr | None, *rest: Any
    ) -> Declaration:
        """The line's words are its text up to any `if`, and then `not` if it is negated."""
        words = [span._replace(start=claim.span.start, end=(other or claim).span.end).text]
        if claim.kind == "not":
            claim, words = claim.parts[0], [*words, "not"]
        fields = {"claim": claim, "with": other, "if": rest[-1] if rest else None}
        return Declaration(
            str(keyword), "", span, {k: e for k, e in fields.items() if e}, tuple(words)
        )

    def other_movement(self, span: Span, call: Expr) -> Expr:
        return call

    def rule(self, span: Span, name: str, arguments: Any, guard: Expr | None, body: Body) -> Rule:
        parameters: list[tuple[str, Expr | None]] = []
        handed_down = []
        for label, expr, *is_handed_down in arguments or []:
            if label is None and expr.kind != "name":
                raise InputError("a rule's head lists the names of its arguments", expr.span)
            parameters.append((label, expr) if label else (expr.value, None))
            handed_down += [parameters[-1][0]] * len(is_handed_down)
        return Rule(str(name), self.at(name), tuple(parameters), guard, body, (*handed_down,))

    def handed_down(self, span: Span, name: str, usual: Expr | None) -> tuple[object, ...]:
        return (str(name), usual, True) if usual else (None, self.name(self.at(name), name), True)

    def override(self, span: Span, declared: Declaration | Rule) -> Declaration | Rule:
        return declared._replace(is_override=True)

    def properties(self, span: Span, *pairs: tuple[str, Expr]) -> dict[str, Expr]:
        found: dict[str, Expr] = {}
        for name, expr in pairs:
            if name in found:
                raise InputError(f"`{name}` is given twice", expr.span)
            found[name] = expr
        return found

    keys = properties

    def property(self, span: Span, name: str, value: Expr | None) -> tuple[str, Expr]:
        return str(name), value or Expr("literal", span, True)

    def key(self, span: Span, char: str, value: Expr) -> tuple[str, Expr]:
        if len(char) != 3 or char[1] in "?| ":
            raise InputError("a key is one character, other than ? and |", self.at(char))
        return char[1], value

    def flip(self, span: Span, word: str, axis: str) -> str:
        if word != "flip" or axis not in ("x", "y"):
            raise InputError("a drawing can `flip x`, `flip y`, `turn`, or have a `weight`", span)
        return str(axis)

    def turn(self, span: Span, keyword: str) -> str:
        return str(keyword)

    plan = turn

    def weighs(self, span: Span, value: Expr) -> dict[str, Expr]:
        return {"weight": value}

    def labelled(self, span: Span, word: str, arguments: Any) -> dict[str, Expr]:
        """Not keywords, as these are good names for other things."""
        if word not in _LABELLED:
            raise InputError('expected `edges`, as in edges(north = "road"), or `stretch`', span)
        labels, call = _LABELLED[word], self.call(span, word, arguments)
        given = bind(word, [f"{label}?" for label in labels], call, span)
        parts = tuple(given.get(label, Expr("literal", span, "")) for label in labels)
        return {str(word): Expr("list", span, parts=parts)}

    def on(self, span: Span, cells: Expr) -> tuple[str, Expr]:
        return "on", cells

    def apart(self, span: Span, distance: Expr) -> tuple[str, Expr]:
        return "apart", distance

    def mirrored(self, span: Span, keyword: str, *rest: Any) -> tuple[str, Expr]:
        return self.property(span, keyword, rest[-1] if rest else None)

    def repeated(
        self, span: Span, word: str, count: Expr | None, test: Expr | None
    ) -> tuple[str, Expr]:
        """`copied` and `turned` aren't keywords, as grammars have them as names."""
        if word not in ("copied", "turned"):
            hints = suggest_or_list(word, ("on", "apart", "mirrored", "copied", "turned"))
            raise InputError(f"a `place` line can't take `{word}`", self.at(word), hints)
        if count is None:
            raise InputError(f"`{word}` needs a number", span, [f"for example: {word} 4"])
        once = Expr("literal", span, 1)
        return str(word), self.conditional(span, test, count, once) if test else count

    # The header of an .lp file

    def signature(self, span: Span, keyword: str, name: str, *rest: Any) -> Declaration:
        *parameters, unit = rest
        words = (str(unit),) if unit else ()
        return Declaration(str(keyword), str(name), span, self.properties(span, *parameters), words)

    def parameter(self, span: Span, name: str, kind: str, default: Any) -> tuple[str, Expr]:
        return str(name), Expr("parameter", span, str(kind), (default,) if default else ())

    def uses(self, span: Span, *inputs: Expr) -> Declaration:
        return Declaration("uses", "", span, {"list": self.items(span, *inputs)})

    def says(self, span: Span, keyword: str, reason: str, message: str) -> Declaration:
        return Declaration(str(keyword), str(reason), span, {}, (message[1:-1],))

    def judges(self, span: Span, *cells: Expr) -> Declaration:
        return Declaration("judges", "", span, {"list": self.items(span, *cells)})

    def proves(self, span: Span, *reasons: str) -> Declaration:
        return Declaration("proves", "", span, {}, tuple(map(str, reasons)))

    def brings(self, span: Span, claim: Expr, condition: Expr | None) -> Declaration:
        return self.require(span, "brings", claim, None, condition)

    def heuristic(self, span: Span, call: Expr) -> Declaration:
        return Declaration("heuristic", "", span, {"call": call})

    def early(self, span: Span, keyword: str) -> Declaration:
        return Declaration("early", "", span, {})

    # Rules. Words and braces stay separate steps here, until phrases.py groups them.

    def alternatives(self, span: Span, *alternatives: Alternative) -> Body:
        return alternatives

    def alternative(self, span: Span, *rest: Any) -> Alternative:
        *steps, weight = rest
        return Alternative(tuple(steps), weight, span)

    def word(self, span: Span, name: str) -> Step:
        return Step("name", span, str(name))

    def dotted(self, span: Span, owner: str, *members: str) -> Step:
        value = self.name(self.at(owner), owner)
        for name in members:
            value = self.member(span._replace(end=self.at(name).end), value, name)
        return Step("value", span, call=value)

    def called(self, span: Span, call: Expr) -> Step:
        return Step("name", span, call.value, call)

    def sized(self, span: Span, name: str, size: Expr) -> Step:
        return self.called(span, self.call(span, name, [(None, size)]))

    def body(self, span: Span, alternatives: Body | None) -> Step:
        return Step("group", span, body=alternatives or ())

    def cases(self, span: Span, *cases: Any) -> Step:
        return Step("group", span, cases=tuple(map(tuple, cases)))

    def binding(self, span: Span, name: str, value: Expr) -> Step:
        return Step("let", span, str(name), value)

    def branch(self, span: Span, condition: Expr, then: Step, otherwise: Step | None) -> Step:
        rest = (Alternative((otherwise,), None, otherwise.span),) if otherwise else ()
        return Step("if", condition.span, call=condition, body=then.body, otherwise=rest)

    # Expressions

    def conditional(self, span: Span, *parts: Expr) -> Expr:
        return Expr("if", span, parts=parts)

    def binary(self, span: Span, left: Expr, operator: str, right: Expr) -> Expr:
        return Expr(str(operator), span, parts=(left, right))

    def negated(self, span: Span, part: Expr) -> Expr:
        return Expr("not", span, parts=(part,))

    def inside(self, span: Span, left: Expr, right: Expr) -> Expr:
        return self.binary(span, left, "in", right)

    def outside(self, span: Span, left: Expr, right: Expr) -> Expr:
        return self.binary(span, left, "not in", right)

    def between(self, span: Span, low: Expr, high: Expr) -> Expr:
        return self.binary(span, low, "..", high)

    def minus(self, span: Span, sign: str, part: Expr) -> Expr:
        return self.binary(span, Expr("literal", span, 0), "-", part)

    def flexible(self, span: Span, part: Expr) -> Expr:
        return Expr("~", span, parts=(part,))

    def number(self, span: Span, digits: str) -> Expr:
        return Expr("literal", span, parse_number(digits))

    def text(self, span: Span, quoted: str) -> Expr:
        return Expr("literal", span, quoted[1:-1])

    def name(self, span: Span, name: str) -> Expr:
        return Expr("name", span, str(name))

    def member(self, span: Span, owner: Expr, name: str) -> Expr:
        return Expr("member", span, str(name), (owner,))

    def items(self, span: Span, *parts: Expr) -> Expr:
        return Expr("list", span, parts=parts)

    def record(self, span: Span, *fields: tuple[str, Expr]) -> Expr:
        named = self.properties(span, *fields)
        return Expr("record", span, parts=(*named.values(),), labels=(*named,))

    def call(self, span: Span, name: str, arguments: list[tuple[str | None, Expr]]) -> Expr:
        parts, labels = tuple(a[1] for a in arguments), tuple(a[0] for a in arguments)
        return Expr("call", span, str(name), parts, labels)

    def argument(self, span: Span, label: str | None, value: Expr) -> tuple[str | None, Expr]:
        return (str(label) if label else None), value

    field = argument
