"""Warnings about the steps and drawings of a user's grammar that did nothing in a whole build."""

from __future__ import annotations

from levelc.base import files
from levelc.base.errors import Diagnostic, Span

IDLE = " idle"  # Under this name, which no grammar can write, are the `IdleSteps`.


class IdleSteps:
    def __init__(self) -> None:
        self._reasons: dict[tuple[Span, str], str] = {}

    def note(self, span: Span, why: str, task: str = "") -> None:
        """Say why something did nothing this time. An empty reason means that it worked.

        Many a step finds nothing to do in some scopes, so one that ever works gets no warning.
        `task` tells apart the things that one step is meant to do.
        """
        if not why or (span, task) not in self._reasons:
            self._reasons[span, task] = why

    def has_worked(self, span: Span) -> bool:
        """Or whether it isn't the user's own, so that nobody need ask."""
        return self._reasons.get((span, "")) == "" or files.is_bundled_source(span.source)

    @property
    def warnings(self) -> list[Diagnostic]:
        return [
            Diagnostic(why, (span,), severity="warning")
            for (span, _), why in self._reasons.items()
            if why and not files.is_bundled_source(span.source)
        ]
