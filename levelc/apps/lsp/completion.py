"""What may be typed at a place in a grammar. It goes by the text before that place alone."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from levelc.apps.lsp.analysis import Analysis
from levelc.apps.lsp.navigation import entry_of_file
from levelc.apps.lsp.text import NAME, Bracket, code_of, declaration_at, is_code, open_bracket
from levelc.base import files
from levelc.base.errors import InputError, Source, Span
from levelc.expand.operations import SIGNATURES
from levelc.land.layers import FIGURES, LAYERS
from levelc.language.builtins.functions import FUNCTIONS
from levelc.language.checked_grammar import LAND, CheckedGrammar
from levelc.language.comments import comment_of
from levelc.language.faces import heading_of
from levelc.language.loader import find_file, known_files
from levelc.language.lp_header import ALLOW_EMPTY, read_header
from levelc.language.setting import ENTITY_LOOKS, LEVEL_LOOKS, TILE_PROPERTIES
from levelc.language.static_checks import record_fields
from levelc.language.tree import Declaration, Rule
from levelc.model.level import MOVEMENT_KINDS
from levelc.model.properties import TEAM
from levelc.model.state import Effect
from levelc.movement.kinds import MOVERS
from levelc.tools import reference
from levelc.tools.reference import Entry

_STEPS = ("rule", "block", "tile", "entity", "let", "param")
_AFTER_PLACE = ("on", "apart", "mirrored", "copied", "turned")


class Suggestion(NamedTuple):
    """`kind` is a keyword that declares things, a kind in the reference, or as in `_plain`."""

    kind: str
    entry: Entry


def _plain(kind: str, names: Iterable[str]) -> list[Suggestion]:
    """Of a "word", an "argument", a "member" or a "variable"."""
    return [Suggestion(kind, Entry(name, "", "")) for name in names]


def _table(kind: str) -> list[Suggestion]:
    return [Suggestion(kind, entry) for entry in reference.entries(kind).values()]


def suggestions(analysis: Analysis, offset: int) -> list[Suggestion]:
    """The likeliest come first."""
    text = analysis.source.text
    if not (analysis.checked and is_code(text, offset)):
        return []
    start = declaration_at(text, offset)[0]
    typed = re.sub(r"\w*\Z", "", code_of(text[start:offset]))
    found = _Completer(analysis.checked, analysis.source, typed).suggestions()
    return list({(s.kind == "argument", s.entry.name): s for s in reversed(found)}.values())[::-1]


class _Completer:
    """`typed` is the declaration so far, without the word that is being typed."""

    def __init__(self, checked: CheckedGrammar, source: Source, typed: str) -> None:
        self._checked, self._grammar, self._source = checked, checked.grammar, source
        self._typed, self._words = typed, NAME.findall(typed)

    def suggestions(self) -> list[Suggestion]:
        typed, first = self._typed, "".join(self._words[:1])
        if not typed or typed.endswith("\n"):
            return [*_table(reference.KEYWORD), *self._declared("rule")]
        if owner := re.search(r"([^\W\d]\w*)\.\Z", typed):
            # What an argument holds isn't known, so it may be any record.
            own = (variable.entry.name for variable in self._variables())
            is_variable = owner[1] in (*own, *self._checked.arguments, *self._checked.inherited)
            fields = record_fields(self._checked) if is_variable else ()
            return self._members(owner[1]) or _plain("member", fields)
        if re.search(r"\b(art|top|bottom|side)\s*=\s*\(?\Z", typed) and first in ("tile", "entity"):
            return self._declared("art")
        if re.search(r"\b(own|enemy)\(\s*\Z", typed):
            return self._declared("entity")
        if re.search(r"\b(let|param|state|trait|stage|region|measure)\s+\Z", typed):
            return []  # A new name.
        if re.search(r"\blater\s+\Z", typed):
            return _plain("variable", self._grammar.stages[1:])
        bracket = open_bracket(typed)
        if bracket and bracket.char == "(":
            return [*self._arguments(bracket), *self._values()]
        if bracket and first in ("tile", "entity", "look", "override") and "->" not in typed:
            return self._properties() if re.search(r"[{,]\s*\Z", typed) else self._values()
        if "->" in typed:
            return self._values() if _is_in_expression(typed) else self._steps()
        return self._after_keyword(first)

    def _after_keyword(self, first: str) -> list[Suggestion]:
        words = " ".join(self._words)
        if words == "use":
            return self._files(".lg")
        if re.fullmatch(r"(require|prefer)( not)?", words):
            return self._files(".lp")
        if words == "movement" or (first in ("require", "prefer") and self._words[-1] == "with"):
            return _plain("word", MOVEMENT_KINDS)
        if words in ("level", "override"):
            return self._declared("rule")
        if first == "entity":
            return self._declared("entity") if self._words[-1] == "is" else []
        if first == "place":
            kinds = self._declared("entity")
            has_kind = any(kind.entry.name in self._words for kind in kinds)
            return [*(_plain("word", _AFTER_PLACE) if has_kind else kinds), *self._values()]
        return self._values()

    def _files(self, suffix: str) -> list[Suggestion]:
        kind = "library" if suffix == ".lg" else reference.REQUIREMENT
        found = (self._file(name, suffix) for name in known_files(suffix, Span(self._source, 0, 0)))
        entries = (entry_of_file(source) for source in found if source)
        return [Suggestion(kind, entry) for entry in entries if entry]

    def _file(self, name: str, suffix: str) -> Source | None:
        with suppress(InputError):
            return find_file(name, suffix, Span(self._source, 0, 0), self._source)
        return None

    def _declared(self, *kinds: str) -> list[Suggestion]:
        """A bundled library's rules, drawings and values are private, unless its face has them."""
        items: list[Declaration | Rule] = [rules[0] for rules in self._grammar.rules.values()]
        found = []
        for item in (*items, *self._grammar.names.values()):
            kind = "rule" if isinstance(item, Rule) else item.kind
            if kinds and kind not in kinds:
                continue
            comment, is_offered = comment_of(item.span)
            source = item.span.source
            is_own = source.path == self._source.path or not files.is_bundled_source(source)
            if is_own or is_offered or kind in ("tile", "entity", "trait", "param", "state"):
                found.append(
                    (not is_own, Suggestion(kind, Entry(item.name, heading_of(item), comment)))
                )
        return [suggestion for _, suggestion in sorted(found, key=lambda pair: pair[0])]

    def _variables(self) -> list[Suggestion]:
        """This rule's arguments and `let`s, and what the file's other rules hand down."""
        head = re.match(r"\w+\s*\(([^\n]*?)\)\s*(?:if\b|->)", self._typed)
        names = re.findall(r"(?:^|,)\s*(?:let\s+)?([^\W\d]\w*)", head[1]) if head else []
        for code in (self._typed, code_of(self._source.text)):
            names += re.findall(r"(?<=[^\n])\blet\s+([^\W\d]\w*)", code)
        return _plain("variable", names if "->" in self._typed else ())

    def _blocks(self) -> list[Suggestion]:
        return _plain("tile", sorted(self._grammar.game_blocks))

    def _steps(self) -> list[Suggestion]:
        words, operation = self._operation_before(self._typed)
        left = [g for g in SIGNATURES[operation].words if not {*g} & {*words}] if operation else []
        return [
            *_plain("word", (word for group in left for word in group)),
            *(self._declared("entity") if operation == "put" else ()),
            *_table(reference.OPERATION),
            *self._variables(),
            *self._declared(*_STEPS),
            *_plain("word", ("let", "if", "else", "weight")),
            *self._blocks(),
        ]

    def _operation_before(self, code: str) -> tuple[list[str], str]:
        """The operation that some code ends with, if only its own words follow it."""
        run = re.search(r"[\w\s]*\Z", code[-200:])
        words = run[0].split() if run else []
        for index in reversed(range(len(words))):
            if signature := SIGNATURES.get(words[index]):
                own = {word for group in signature.words for word in group}
                if own.issuperset(words[index + 1 :]):
                    return words[index + 1 :], words[index]
        return [], ""

    def _values(self) -> list[Suggestion]:
        return [
            *self._variables(),
            *self._declared(),
            *_plain("variable", (*self._checked.regions, *sorted(self._checked.words))),
            *_table(reference.NAME),
            *_table(reference.FUNCTION),
            *self._blocks(),
        ]

    def _arguments(self, bracket: Bracket) -> list[Suggestion]:
        if not re.search(r"(\A|,)\s*\Z", bracket.inside):
            return []
        given = set(re.findall(r"(\w+)\s*=(?!=)", bracket.inside))
        names = (name.strip("*?") for name in self._parameters(bracket.before) if name[0] != "*")
        claims = self._files(".lp") if self._operation_before(bracket.before)[1] == "settle" else []
        return [*claims, *_plain("argument", (name for name in names if name not in given))]

    def _parameters(self, before: str) -> Iterator[str]:
        if not (callee := re.search(r"([^\W\d]\w*)\s*\Z", before[-200:])):
            return
        name, outer = callee[1], open_bracket(before)
        is_nested = bool(outer and outer.char == "(")
        is_claim = re.fullmatch(r"(require|prefer)\s+(not\s+)?\w+\s*", before) or (
            outer and self._operation_before(outer.before)[1] == "settle"
        )
        is_step = "->" in before and not (is_nested or _is_in_expression(before))
        if is_claim and (source := self._file(name, ".lp")):
            with suppress(InputError):
                yield from (key for key in read_header(source).parameters if key[0] != "_")
                yield ALLOW_EMPTY
        elif name in MOVEMENT_KINDS and "->" not in before:
            yield from MOVERS[name].settings
        elif name in self._grammar.rules:
            yield from self._grammar.rules[name][0].signature
        elif is_step and (operation := self._operation_before(before)[1]):
            yield from SIGNATURES[operation].parameters
        elif name in FUNCTIONS:
            yield from FUNCTIONS[name].parameters
        else:
            yield from (each.entry.name for each in self._members(name))

    def _members(self, owner: str) -> list[Suggestion]:
        """The fields of a record that is declared at the top, or the properties of an entity."""
        declared = self._grammar.names.get(owner)
        if owner in ("size", "at"):
            return _plain("member", "xyz")
        if owner == LAND and not declared:
            return _plain("member", (*LAYERS, *FIGURES, "x", "y", "z", "banks", "shores"))
        if declared and declared.kind == "entity":
            fixed = (*ENTITY_LOOKS, "char", "block", *Effect._fields)
            return _plain("member", (key for key in (*declared.fields, TEAM) if key not in fixed))
        value = declared.fields.get("value") if declared else None
        if (
            value
            and value.kind == "call"
            and value.value != owner
            and value.value in self._grammar.names
        ):
            value = self._grammar.names[value.value].fields.get("value")
        return _plain("member", map(str, value.labels) if value and value.kind == "record" else ())

    def _properties(self) -> list[Suggestion]:
        if "look" in self._words[:1]:
            return _plain("argument", LEVEL_LOOKS)
        if "entity" in self._words[:1]:
            return [
                *_plain("argument", ("char", *ENTITY_LOOKS, *Effect._fields)),
                *_plain("word", [TEAM]),
            ]
        return [*self._declared("trait"), *_plain("argument", TILE_PROPERTIES)]


def _is_in_expression(code: str) -> bool:
    """Whether a rule's text, outside any round brackets, stops where a value must follow."""
    ending = r"(?:[=<+*/~]|(?<!-)>|-|\.\.|\b(?:if|then|and|or|not|in|mod|weight))\s*\w*\Z"
    return bool(re.search(ending, code[-200:]))
