"""Syntax errors, worded for the slips that people really make."""

from __future__ import annotations

import re

import lark

from levelc.base.errors import InputError, Source, Span, suggest

KEYWORDS = (
    *("use", "param", "let", "level", "wrap", "teams", "movement", "trait", "tile", "entity"),
    *("measure", "state", "import", "game", "maximize", "minimize", "vary", "override"),
    *("look", "legend", "inks", "block", "pattern", "art", "stage", "place", "require", "prefer"),
)
RESERVED = (
    *KEYWORDS,
    *("if", "then", "else", "and", "or", "not", "in", "mod", "is", "with", "weight"),
    *("on", "by", "from", "apart", "mirrored", "endless", "turn", "plan"),
)
EXAMPLES = {
    "use": "use platformer",
    "param": "param width = 32 in 16..128",
    "let": "let gap = 3",
    "level": "level Arena size (32, 18)",
    "wrap": "wrap x, y",
    "movement": "movement runner(jump = 3.3)",
    "tile": 'tile ice { solid, char = "I" }',
    "entity": "entity shield is powerup { respawn = 20 }",
    "legend": 'legend "@" = solid',
    "block": "block Ledge flip x, and under it rows such as | . # # . |",
    "pattern": "pattern Grow, and under it rows such as | # . | -> | # # |",
    "override": "override Sky -> nothing; it goes before a rule, a drawing, a tile or a value",
    "stage": "stage decor",
    "state": "state keys = 0 in 0..5",
    "import": 'import solid(layer = "Ground")',
    "measure": "measure planks = share(platform)",
    "maximize": "maximize openness",
    "minimize": "minimize hazards",
    "vary": "vary width, height, or vary with upscale = 1",
    "place": "place 2 spawn on ground apart 8",
    "require": "require share(solid) in 20%..35%, or require not winnable with runner(dash = 0)",
    "requirement": "%! requirement low_loot(loot: cells, most: whole = 5)",
}
FOREIGN = {
    "#": "comments start with //, and colours go in quotes",
    ";": "steps follow each other with nothing between them",
    "&": "write `and`",
    "!": "write `not`",
    "%": "the remainder is written `mod`, and a percentage has no space before its %",
    "[": "lists go in round brackets",
    '"': "this text has no closing quote on its line",
    **dict.fromkeys(
        "'\u2018\u2019\u201c\u201d", 'text goes in straight double quotes: "like this"'
    ),
    **dict.fromkeys("\u2013\u2014\u2192", "type an arrow as -> and a minus as -"),
}
SYMBOLS = {
    "RBRACE": "`}`",
    "LBRACE": "`{`",
    "RPAR": "`)`",
    "COLON": "`:`",
    "EQUAL": "`=`",
    "SIZE": "`size`",
    "THEN": "`then`",
    "ROW": "a row between two `|`",
    "CAPITAL": "a name that starts with a capital letter",
    "NAME": "a name that starts with a small letter",
    "TEXT": "text in quotes",
}


def explain_syntax_error(source: Source, error: lark.UnexpectedInput) -> InputError:
    text = source.text
    token = getattr(error, "token", None)
    expected = set(getattr(error, "expected", None) or getattr(error, "allowed", ()))
    start = error.pos_in_stream or 0
    if token is not None and token.type == "$END":
        start = len(text)
    if token is not None and token.type in ("$END", "_NEXT"):
        return _unfinished(source, start, expected)

    found = (token or text[start]).strip()
    start = text.index(found, start)
    span = Span(source, start, start + len(found))
    line = source.span_of_line(span.line).text
    first_word = re.split(r"\W", line.lstrip("%! "))[0]
    hints = _hints(found, line, first_word, expected, text[start - span.column + 1 : start])
    return InputError(f"unexpected `{found}`", span, hints)


def _hints(found: str, line: str, first: str, expected: set[str], before: str) -> tuple[str, ...]:
    if line.startswith("|") and "ROW" in expected:
        return ("each row of a drawing starts and ends with `|`",)
    if not line.strip(".#?@_=^ ") and not line.startswith("//"):
        return (f"the rows of a drawing go between bars: | {line} |",)
    if found == "s" and before.rstrip()[-1:].isdigit():
        return ("seconds have no space before the s, as in `2s`",)
    if found[0] in FOREIGN and not line.startswith("%!"):
        return (FOREIGN[found[0]],)
    if line.startswith("|") and line.endswith("|"):
        return ("rows belong under a `block`, `pattern` or `art` line",)
    if first.lower() in KEYWORDS and first not in KEYWORDS:
        return (f"keywords are in small letters: `{first.lower()}`",)
    if "USE" in expected or (not before and first not in KEYWORDS):
        if "->" in line:
            return ("a rule's name starts with a capital letter",)
        return suggest(first, KEYWORDS) or ("indent a line that continues the one above",)
    if first[:1].isupper() and before.strip() == first and found != "(":
        return (f"a rule is written `{first} -> ...`; indent a line that continues another",)
    if found == "=" and "COMPARE" in expected and first not in ("tile", "entity", "param"):
        return ("to compare, write `==`",)
    if re.search(r"(?:->|[{|]|^)\s*if\b[^{}]*$", before) and expected & {"THEN", "COLON"}:
        return ("to choose between steps, write `if test { ... } else { ... }`",)
    if first in EXAMPLES:
        return (f"for example: {EXAMPLES[first]}",)
    if before.count("(") > before.count(")") and "RPAR" in expected:
        return ("expected `,` or `)`",)
    if "RBRACE" in expected and (found in ("~", ":") or found[0].isdigit()):
        return ("put a comma between the parts of a split, and brackets round arguments",)
    return _expectation(expected)


def _expectation(expected: set[str]) -> tuple[str, ...]:
    if "NUMBER" in expected and "TEXT" in expected:
        return ("expected a value",)
    wanted = [wording for name, wording in SYMBOLS.items() if name in expected]
    return (f"expected {' or '.join(wanted)}",) if 0 < len(wanted) < 3 else ()


def open_brackets(code: str) -> list[int]:
    """The offsets of those that some code, without its texts and comments, leaves open."""
    unclosed: list[int] = []
    for bracket in re.finditer(r"[(){}]", code):
        if bracket[0] in "({":
            unclosed.append(bracket.start())
        elif unclosed:
            unclosed.pop()
    return unclosed


def _unfinished(source: Source, end: int, expected: set[str]) -> InputError:
    """The declaration ended early: blame a bracket that is still open, or its last character."""
    code = re.sub(
        r'(?m)"[^"\n]*"|//.*|^\s*\|.*\|[^\S\n]*$', lambda m: " " * len(m[0]), source.text[:end]
    )
    if unclosed := open_brackets(code):
        at = unclosed[-1]
        hints = ["lines inside brackets must be indented"] if end < len(source.text) else []
        return InputError(f"this `{code[at]}` is never closed", Span(source, at, at + 1), hints)
    last = max(0, len(code.rstrip()) - 1)
    span = Span(source, last, last + 1)
    first = source.span_of_line(span.line).text.partition(" ")[0]
    example = (f"for example: {EXAMPLES[first]}",) if first in EXAMPLES else ()
    indent = ("a rule needs `->` and a step; indent a line that continues the one above",)
    hints_ = example or (indent if first[:1].isupper() else _expectation(expected))
    return InputError("this line ends too soon", span, hints_)
