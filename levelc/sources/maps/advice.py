"""An error that ends in lines of grammar, set apart so that they can be pasted."""

from __future__ import annotations

from collections.abc import Sequence

from levelc.base.errors import InputError, Span, printable


class NeedsLines(InputError):
    def __init__(
        self,
        message: str,
        at: Span | None = None,
        hints: Sequence[str] = (),
        lines: Sequence[str] = (),
    ) -> None:
        super().__init__(message, at, hints)
        self.lines = tuple(lines)

    def __str__(self) -> str:
        return "\n".join([super().__str__(), "", *(f"    {printable(x)}" for x in self.lines)])


def quoted(text: str) -> str:
    """As text in a grammar, which can hold neither a double quote nor a line's end."""
    return '"' + " ".join(text.replace('"', "'").split()) + '"'
