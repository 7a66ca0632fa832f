"""What the compiler's parser and checker make of one file, whatever state it is in."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import chain, islice
from pathlib import Path

from levelc.apps.lsp.text import declarations
from levelc.base import files, limits
from levelc.base.errors import Diagnostic, InputError, Source, Span
from levelc.expand.operations import SIGNATURES
from levelc.language.checked_grammar import CheckedGrammar
from levelc.language.loader import load
from levelc.language.parse_cache import parse
from levelc.language.parser import parse_text
from levelc.language.static_checks import static_faults

_MOST_ERRORS = 20
_MOST_LOADS = 4
_MOST_NEIGHBOURS = 500
_LEVEL = re.compile(r"(?m)^\s*level\s")


@lru_cache(maxsize=4096)
def _syntax_error(declaration: str) -> Diagnostic | None:
    """Kept by text, so that a keystroke has only its own declaration parsed."""
    try:
        parse_text(Source("", declaration), declaration, "start")
    except InputError as error:
        return error.diagnostic
    return None


def _without(text: str, start: int, end: int) -> str:
    """Blanks keep every other offset as it is."""
    return text[:start] + re.sub(r"[^\n]", " ", text[start:end]) + text[end:]


def readable(source: Source) -> tuple[str, list[Diagnostic]]:
    """The text without the declarations that don't parse, and what is wrong with each."""
    text, errors = source.text, []
    for start, end in declarations(source.text):
        if error := _syntax_error(source.text[start:end]):
            spans = (Span(source, start + at.start, start + at.end) for at in error.spans)
            errors.append(error._replace(spans=tuple(spans)))
            text = _without(text, start, end)
    return text, errors


def _users_of(library: Path) -> Iterator[Source]:
    """The grammars beside a file or just above it that seem to use it, even through others."""
    near = []
    for path in islice(
        chain(*(sorted(f.glob("*.lg")) for f in library.parents[:2])), _MOST_NEIGHBOURS
    ):
        with suppress(InputError):
            near.append(files.read_source(path, path.name))
    used = [library.stem]
    for name in used:  # It grows meanwhile.
        uses = re.compile(rf'(?m)^\s*use\s+"?(.*/)?{re.escape(name)}\b')
        for source in near:
            if name in source.text and source.name[:-3] not in used and uses.search(source.text):
                used.append(source.name[:-3])
                if _LEVEL.search(source.text) or not files.is_bundled_source(source):
                    yield source


class Analysis:
    """`checked` leaves out any declarations that are broken, and is None only if little is left.

    `parsed` is the file without those declarations. A library that needs names from its user is
    checked as part of one. `unsaved` has the texts of the other files that are open in the editor.
    """

    def __init__(self, source: Source, unsaved: Mapping[Path, str]) -> None:
        self.source, self.parsed, self.errors = source, source, list[Diagnostic]()
        self.checked: CheckedGrammar | None = None
        if len(source.text) > limits.SOURCE_BYTES:
            message = f"this is larger than the limit of {limits.SOURCE_BYTES:,} bytes"
            self.errors.append(Diagnostic(message))
            return
        text, self.errors = readable(source)
        others = {path: readable(Source("", other))[0] for path, other in unsaved.items()}
        with files.as_edited(others):
            self.checked = self._loaded(text)
        if self.checked and self.checked.errors and source.path and not _LEVEL.search(text):
            with files.as_edited({**others, source.path: self.parsed.text}):
                self._check_in_user(source.path)
        with files.as_edited(others):
            # While a declaration is left out, all that uses it would seem to be at fault too.
            if self.checked and not self.errors:
                self.errors += [error.diagnostic for error in self.checked.errors]
                self.errors += static_faults(self.checked)

    def _loaded(self, text: str) -> CheckedGrammar | None:
        is_whole = not self.errors
        for _ in range(_MOST_LOADS):
            source = self.parsed = self.source._replace(text=text)
            try:
                return CheckedGrammar(load(source, SIGNATURES), SIGNATURES, _MOST_ERRORS)
            except InputError as error:
                self.errors += [error.diagnostic] * is_whole
                own = [span for span in error.diagnostic.spans if span.source == source]
                at = own[-1] if own else self._use_of(source, error.diagnostic)
                if at is None:
                    break
                text = _without(text, *next(d for d in declarations(text) if d[1] > at.start))
        return None

    def _check_in_user(self, path: Path) -> None:
        for user in _users_of(path):
            with suppress(InputError):
                grammar = load(user, SIGNATURES)
                if own := [source for source in grammar.sources if source.path == path]:
                    self.checked = CheckedGrammar(grammar, SIGNATURES, _MOST_ERRORS)
                    self.parsed = own[0]
                    if "level" in grammar.single:
                        return

    def _use_of(self, source: Source, fault: Diagnostic) -> Span | None:
        """The `use` line that most likely brought the file with a fault."""
        with suppress(InputError):
            uses = [item.span for item in parse(source) if getattr(item, "kind", "") == "use"]
            files_ = {Path(span.source.name).stem for span in fault.spans}
            named = [use for use in uses if Path(use.text.strip('"')).stem in files_]
            return next(iter(named + uses[::-1]), None)
        return None

    @cached_property
    def is_whole(self) -> bool:
        return self.checked is not None and self.parsed.text == self.source.text

    @property
    def _is_in_user(self) -> bool:
        return self.checked is not None and self.checked.grammar.source != self.parsed

    def is_own(self, span: Span) -> bool:
        return span.source.path == self.source.path

    def diagnostics(self) -> Iterator[tuple[Diagnostic, Span]]:
        """Each with where to show it in this file."""
        warnings = self.checked.warnings if self.checked and not self.errors else ()
        for found in (*dict.fromkeys(self.errors[:_MOST_ERRORS]), *warnings):
            if own := [span for span in found.spans if self.is_own(span)]:
                yield found, own[-1]
            elif found.severity == "error" and not self._is_in_user:
                use = self._use_of(self.source, found) if found.spans else None
                yield found, use or Span(self.source, 0, 0)
