"""One diagnostic type, and the exceptions that carry it."""

from __future__ import annotations

import unicodedata
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

EXCERPT_WIDTH = 140
IN_ONE_DRAFT = "in one draft"  # Opens the hint that says how a line was missed.
SHOW_MISS = "to see the nearest miss, build with --show-miss -o miss.png"


class Source(NamedTuple):
    """A file's text, under the name that messages call it."""

    name: str
    text: str
    path: Path | None = None

    def span_of_line(self, number: int) -> Span:
        lines = self.text.split("\n")
        number = min(number, len(lines))
        start = sum(len(line) + 1 for line in lines[: number - 1])
        return Span(self, start, start + len(lines[number - 1]))


class Span(NamedTuple):
    source: Source
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    @property
    def text(self) -> str:
        return " ".join(self.source.text[self.start : self.end].split())

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"


class Diagnostic(NamedTuple):
    """An error or a warning. With one span it gets a caret; with several, whole lines."""

    message: str
    spans: tuple[Span, ...] = ()
    hints: tuple[str, ...] = ()
    trace: tuple[str, ...] = ()
    severity: str = "error"

    def __str__(self) -> str:
        lines = [f"{self.severity}: {self.message}"]
        gutter = max((len(str(span.line)) for span in self.spans), default=1)
        previous = None
        for span in self.spans:
            if span.source.name != previous:
                lines.append(f"{'':{gutter}}--> {span}")
            previous = span.source.name
            text, caret = _excerpt(span)
            lines.append(f"{span.line:{gutter}} | {text}")
            if len(self.spans) == 1:
                lines.append(f"{'':{gutter}} | {caret}")
            else:
                continued = span.source.text[span.start : span.end].split("\n")[1:]
                lines += [
                    f"{'':{gutter}} | {line.expandtabs(1)[:EXCERPT_WIDTH]}" for line in continued
                ]
        if self.trace:
            lines.append(f"{'':{gutter}} = in: {_chain(self.trace)}")
        lines += [f"{'':{gutter}} = hint: {hint}" for hint in self.hints]
        return "\n".join(map(printable, lines))


def _excerpt(span: Span) -> tuple[str, str]:
    line = span.source.text.split("\n")[span.line - 1].replace("\t", " ")
    column = span.column - 1
    skipped = max(0, column - EXCERPT_WIDTH + 40)
    line, column = line[skipped : skipped + EXCERPT_WIDTH].rstrip(), column - skipped
    return line, " " * column + "^" * max(1, min(span.end - span.start, len(line) - column))


def _chain(rules: Sequence[str]) -> str:
    if len(rules) > 10:
        rules = [*rules[:4], f"({len(rules) - 8} more)", *rules[-4:]]
    return " -> ".join(rules)


def printable(text: str) -> str:
    """Keep a stranger's text from sending control codes to the terminal."""
    return "".join("?" if unicodedata.category(c) in ("Cc", "Cs") else c for c in text)


def suggest(name: str, known: Iterable[str], closeness: float = 0.65) -> tuple[str, ...]:
    """A "did you mean" hint, or no hint if nothing is close."""
    import difflib

    by_folded = {candidate.casefold(): candidate for candidate in sorted(known)}
    close = difflib.get_close_matches(name.casefold(), by_folded, n=1, cutoff=closeness)
    return (f"did you mean `{by_folded[close[0]]}`?",) if close else ()


def near_miss(name: str, known: Collection[str]) -> tuple[str, ...]:
    """The same, but only for what is more likely a slip than a name of its own."""
    swapped = [other for other in known if sorted(other) == sorted(name.casefold())]
    return suggest(name, swapped, 0) or suggest(name, known, closeness=0.83)


def suggest_or_list(name: str, known: Iterable[str]) -> tuple[str, ...]:
    names = list(known)
    return suggest(name, names) or ((f"choose from: {', '.join(names)}",) if names else ())


class LevelcError(Exception):
    """The base of every error that levelc raises. `str()` gives the full message."""

    exit_status = 2

    def __init__(
        self,
        message: str,
        at: Span | Sequence[Span] | None = None,
        hints: Sequence[str] = (),
        trace: Sequence[str] = (),
    ) -> None:
        spans = (at,) if isinstance(at, Span) else tuple(at or ())
        super().__init__(message)
        self.diagnostic = Diagnostic(message, spans, tuple(hints), tuple(trace))

    def __str__(self) -> str:
        return str(self.diagnostic)

    def locate(self, span: Span | None = None, trace: Sequence[str] = ()) -> None:
        """Fill in the place and the chain of rules, where the raiser didn't know them."""
        known = self.diagnostic
        self.diagnostic = known._replace(
            spans=known.spans or ((span,) if span else ()), trace=known.trace or tuple(trace)
        )


class InputError(LevelcError):
    """A grammar, map, parameter or path that can't be used."""


class Unsatisfied(LevelcError):
    """No attempt met the requirements."""

    exit_status = 1


class BudgetError(LevelcError):
    """The time or memory budget ran out."""

    exit_status = 3


class InternalError(LevelcError):
    """A fault in levelc, such as the solver and the verifier disagreeing."""

    exit_status = 4
