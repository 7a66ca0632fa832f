"""What the compiler's parser and checker make of one file, whatever state it is in."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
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


class Analysis:
    """`checked` leaves out any declarations that are broken, and is None only if little is left.

    `unsaved` has the texts of the other files that are open in the editor.
    """

    def __init__(self, source: Source, unsaved: Mapping[Path, str]) -> None:
        self.source, self.checked, self.errors = source, None, list[Diagnostic]()
        if len(source.text) > limits.SOURCE_BYTES:
            message = f"this is larger than the limit of {limits.SOURCE_BYTES:,} bytes"
            self.errors.append(Diagnostic(message))
            return
        text, self.errors = readable(source)
        others = {path: readable(Source("", other))[0] for path, other in unsaved.items()}
        with files.as_edited(others):
            self.checked = self._loaded(text)
            # While a declaration is left out, all that uses it would seem to be at fault too.
            if self.checked and not self.errors:
                self.errors += [error.diagnostic for error in self.checked.errors]
                self.errors += static_faults(self.checked)

    def _loaded(self, text: str) -> CheckedGrammar | None:
        is_whole = not self.errors
        for _ in range(_MOST_LOADS):
            source = self.source._replace(text=text)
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
        return self.checked is not None and self.checked.grammar.source == self.source

    def is_own(self, span: Span) -> bool:
        return (span.source.path, span.source.name) == (self.source.path, self.source.name)

    def diagnostics(self) -> Iterator[tuple[Diagnostic, Span]]:
        """Each with where to show it in this file."""
        warnings = self.checked.warnings if self.checked and not self.errors else ()
        for found in (*dict.fromkeys(self.errors[:_MOST_ERRORS]), *warnings):
            if own := [span for span in found.spans if self.is_own(span)]:
                yield found, own[-1]
            elif found.severity == "error":
                use = self._use_of(self.source, found) if found.spans else None
                yield found, use or Span(self.source, 0, 0)
