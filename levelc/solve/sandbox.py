"""Making an .lp file safe and private before clingo sees it.

The text is rebuilt from tokens read here, line for line, so nothing reaches clingo unread.
Each file's own predicates get a suffix, so that two files can't affect each other.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from levelc.algorithms.graphs import flood
from levelc.base.errors import InputError, Source, Span, suggest

VIOLATED, UNJUDGED = "violated", "unjudged"

_TOKEN = re.compile(
    r"""(?P<blank>[^\S\n]+|\n|%(?!\*)[^\n]*)
      | (?P<text>"(?:[^"\\\n\x00]|\\["\\n])*")
      | (?P<directive>\#[a-z]*\+?|:~)
      | (?P<name>[_']*[a-z][A-Za-z0-9_']*)
      | (?P<variable>[_']*[A-Z][A-Za-z0-9_']*|_)
      | (?P<foreign>//|[0-9]+\.[0-9]+)
      | (?P<number>[0-9]+)
      | (?P<symbol>:-|\.\.|!=|<=|>=|\*\*|[-+*/\\^?~|=<>(){},;:.])
      | (?P<other>.)""",
    re.VERBOSE | re.DOTALL,
)
_COMMENT_MARK = re.compile(r"%\*|\*%")
_ALLOWED = {"#count", "#sum", "#sum+", "#min", "#max", "#true", "#false", "#inf", "#sup", "#const"}
_IGNORED = {"#show", "#defined"}
_STEERING = ("#heuristic", "#minimize", "#minimise", "#maximize", "#maximise", ":~")
_BEFORE_ATOM = {"", ":-", ",", ";", "not", "{", ":", "|"}
_AFTER_ATOM = {".", ":-", ",", ";", "}", ":", "|"}


class Token(NamedTuple):
    kind: str
    text: str
    start: int
    source: Source

    @property
    def span(self) -> Span:
        return Span(self.source, self.start, self.start + len(self.text))

    def error(self, message: str, *hints: str) -> InputError:
        return InputError(message, self.span, hints)


class Atom(NamedTuple):
    token: Token
    arity: int | None  # Unknown if it pools arguments with `;`.
    derived: bool
    arguments: list[Token]  # The first token of each.

    @property
    def is_result(self) -> bool:
        """Whether it is one of those that levelc reads."""
        return self.token.text == VIOLATED or (self.token.text, self.arity) == (UNJUDGED, 2)


def private(name: str, suffix: int) -> str:
    return f"{name}__{suffix}"


def sandboxed(
    source: Source,
    instance: str,
    suffix: int,
    own: Mapping[str, set[int]],
    shared: Mapping[str, set[int]],
    elsewhere: Mapping[str, str],
) -> str:
    """The program for clingo.

    `own` and `shared` give the arities of the facts that the file is given, and `elsewhere`
    says how to get those that it didn't ask for.
    """
    statements = list(_statements(source))
    rules = [statement for statement in statements if statement[0].text != "#const"]
    atoms = [atom for rule in rules for atom in _atoms(rule)]
    _check(atoms, {**own, **shared}, elsewhere)
    constants = {s[1].text for s in statements if s[0].text == "#const" and len(s) > 1}
    for statement in statements:
        _check_statement(statement, shared, constants)
    renamed = {a.token.start for a in atoms if a.token.text not in shared and not a.is_result}
    if not any(atom.derived and atom.token.text == VIOLATED for atom in atoms) and not any(
        s[0].text == ":-" for s in statements
    ):
        hint = f"for example: violated(I, too_high, C) :- {instance}(I), ..."
        raise InputError(f"{source.name} never derives `violated`", source.span_of_line(1), [hint])

    pieces, position = [], 0
    for statement in statements:
        for token in statement:
            gap = source.text[position : token.start]
            pieces.append("\n" * gap.count("\n") + " " * bool(gap))
            position = token.start + len(token.text)
            if token.start in renamed or (token.kind == "name" and token.text in constants):
                pieces.append(private(token.text, suffix))
            elif token is statement[0] and token.text == ":-":
                line = token.span.line
                pieces.append(f"{VIOLATED}(I,line_{line},none) :- {private(instance, suffix)}(I),")
            else:
                pieces.append(token.text)
    return "".join(pieces)


@lru_cache(maxsize=128)
def is_stratified(source: Source) -> bool:
    """Whether the rules surely have an answer: they choose nothing, and no loop has a `not`."""
    needs: dict[str, set[str]] = defaultdict(set)
    negated: set[tuple[str, str]] = set()
    for statement in (s for s in _statements(source) if s[0].text not in ("#const", ":-")):
        atoms, texts = list(_atoms(statement)), [token.text for token in statement]
        head = texts[: texts.index(":-")] if ":-" in texts else texts
        if (
            not atoms
            or atoms[0].token != statement[0]
            or {":", "{"} & set(head)
            or sum(a.derived for a in atoms) > 1
        ):
            return False
        after_not = {token for before, token in pairwise(statement) if before.text == "not"}
        for token, *_ in atoms[1:]:
            needs[texts[0]].add(token.text)
            if token in after_not or ":" in texts or "{" in texts:  # A count may act as a `not`.
                negated.add((texts[0], token.text))
    return not any(head in flood(body, needs.__getitem__) for head, body in negated)


def named_constants(source: Source, predicate: str) -> Iterator[Token]:
    """The names and texts that a file gives as a predicate's second argument."""
    for atom in (atom for statement in _statements(source) for atom in _atoms(statement)):
        for token in atom.arguments[1:2] if atom.token.text == predicate else ():
            if token.kind in ("name", "text"):
                yield token


def _check_statement(statement: list[Token], shared: Collection[str], constants: set[str]) -> None:
    """Slips that clingo would accept, and that would make a rule do nothing."""
    atoms = list(_atoms(statement))
    instances = {
        a.arguments[0].text
        for a in atoms
        if a.arguments and not a.derived and a.token.text not in shared
    }
    for atom in atoms:
        first = atom.arguments[0] if atom.is_result and atom.derived else None
        if first and (first.kind != "variable" or first.text not in instances):
            hint = "it is the I of the body's facts: violated(I, Reason, Where) :- name(I), ..."
            raise first.error(
                f"the first argument of `{atom.token.text}` must be the instance", hint
            )
    for before, token, after in zip(statement, statement[1:], statement[2:], strict=False):
        compared = {before.text, after.text} & {"<", "<=", ">", ">=", ".."}
        if token.kind == "name" and compared and after.text != "(" and token.text not in constants:
            hint = f"an argument arrives as a fact: {token.text}(I,N)"
            raise token.error(f"`{token.text}` is not a number", hint)


def _tokens(source: Source) -> Iterator[Token]:
    position = 0
    while match := _TOKEN.match(source.text, position):
        token, position = Token(match.lastgroup or "", match[0], position, source), match.end()
        if source.text.startswith("%*", token.start):
            position = _end_of_comment(source, token.start)
        elif token.kind != "blank":
            _refuse_unsafe(token)
            yield token


def _end_of_comment(source: Source, start: int) -> int:
    """Block comments nest."""
    depth = 0
    for mark in _COMMENT_MARK.finditer(source.text, start):
        if not (depth := depth + (1 if mark[0] == "%*" else -1)):
            return mark.end()
    hint = "each `%*` needs a `*%`, even inside another comment"
    raise InputError("this comment is never closed", Span(source, start, start + 2), [hint])


def _statements(source: Source) -> Iterator[list[Token]]:
    statement: list[Token] = []
    for token in _tokens(source):
        statement.append(token)
        if token.text == ":-" and any(earlier.text == ":-" for earlier in statement[:-1]):
            line = source.text.rfind("\n", 0, token.start)
            statement = [earlier for earlier in statement if earlier.start < line] or statement
            break  # The rule before has run on into this one.
        if token.text == ".":
            if statement[0].text not in _IGNORED:
                yield statement
            statement = []
    if statement:
        raise statement[-1].error("this rule doesn't end with a full stop")


def _refuse_unsafe(token: Token) -> None:
    kind, text = token.kind, token.text
    hint = None
    if kind == "directive" and text not in _ALLOWED | _IGNORED:
        hint = "a requirement is plain rules: it runs no code and reads no other file"
        if text in _STEERING:
            hint = "the seed alone decides between valid levels; for a soft goal, use `prefer`"
    elif kind == "foreign":
        hint = "comments start with %" if text == "//" else "numbers here are whole"
    elif kind == "other":
        hint = "close the text" if text == '"' else "names are in plain letters and digits"
        hint = "a requirement is plain rules: it runs no code" if text in "@&" else hint
    elif kind == "number" and (len(text) > 10 or int(text) >= 1 << 31):
        hint = "clingo's integers stop at 2147483647"
    if hint:
        raise token.error(f"`{text[:40]}` is not allowed in a requirement", hint)


def _atoms(statement: list[Token]) -> Iterator[Atom]:
    """An atom is a name, outside round brackets, that is no part of a sum or comparison."""
    texts = ["", *(token.text for token in statement), "", ""]
    in_body = in_condition = in_tuple = in_aggregate = False
    depth = 0
    for index, token in enumerate(statement, start=1):
        depth += (token.text == "(") - (token.text == ")")
        if depth:
            continue
        if token.text in (":-", ":", ";", "{", "}"):
            in_body |= token.text == ":-"
            in_condition = token.text == ":"
            if token.text in "{}":
                in_aggregate = token.text == "{" and texts[index - 1].startswith("#")
            in_tuple = in_aggregate and not in_condition
        before = texts[index - 2 if texts[index - 1] == "-" else index - 1]
        if token.kind != "name" or token.text == "not" or in_tuple or before not in _BEFORE_ATOM:
            continue
        end, nesting, commas = index + 1, 0, [""] if texts[index + 1] == "(" else []
        arguments = []
        while texts[end] and (nesting or (texts[end] == "(" and end == index + 1)):
            nesting += (texts[end] == "(") - (texts[end] == ")")
            commas += [texts[end]] if nesting == 1 and texts[end] in ",;" else []
            arguments += statement[end : end + 1] if nesting == 1 and texts[end] in "(," else []
            end += 1
        if texts[end] in _AFTER_ATOM:
            arity = None if ";" in commas else len(commas)
            yield Atom(token, arity, not (in_body or in_condition), arguments)


def _check(atoms: list[Atom], given: Mapping[str, set[int]], elsewhere: Mapping[str, str]) -> None:
    """A misspelt predicate would be silently false, and the requirement silently met."""
    known: dict[str, set[int | None]] = {name: set(arities) for name, arities in given.items()}
    for token, arity, derived, _ in atoms:
        if token.text == VIOLATED and (arity not in (3, None) or not derived):
            hint = "it is written violated(I, Reason, Where), in the head of a rule"
            raise token.error("`violated` can't be used like this", hint)
        if derived and token.text in given:
            message = f"`{token.text}` is a fact that levelc gives, so a rule can't derive it"
            raise token.error(message, "choose another name")
        if derived:
            known.setdefault(token.text, set()).add(arity)
    for token, arity, _, _ in atoms:
        arities = known.get(token.text)
        if arities is None:
            message = f"nothing gives or derives `{token.text}`"
            if token.text in elsewhere:
                raise token.error(message, f"add the line: %! uses {elsewhere[token.text]}")
            raise token.error(message, *suggest(token.text, [*known, *elsewhere]))
        if arity is not None and arity not in arities and None not in arities:
            wanted = " or ".join(sorted(map(str, arities)))
            raise token.error(f"`{token.text}` takes {wanted} arguments, not {arity}")
