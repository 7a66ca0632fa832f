"""What a draft leaves to the solver."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from levelc.base.errors import Span

OPTIONAL, SPARE, EITHER = "optional", "spare", "either"
# What became of a choice, if its best option was taken and if it wasn't.
_OUTCOMES = {OPTIONAL: ("kept", "dropped"), SPARE: ("unused", "added"), EITHER: ("kept", "swapped")}


class Choice(NamedTuple):
    """A choice left to the solver. The first true one of `atoms` picks the option."""

    kind: str
    atoms: tuple[int, ...]
    rank: int
    within: int  # The condition under which the choice is met at all.
    what: str
    span: Span
    cells: list[int]  # Those whose contents hang on it.

    def outcome(self, truth: Sequence[bool]) -> str:
        return _OUTCOMES[self.kind][not truth[self.atoms[0]]]
