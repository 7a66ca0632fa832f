"""What the measurements collect, besides figures."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

NOTICEABLE = 0.1  # Two figures that differ by a smaller share than this aren't worth a remark.


class Difference(NamedTuple):
    """Something that the game does and the model doesn't."""

    text: str
    frames: tuple[int, ...]
    # Whether each line still errs on its safe side.
    can_holds: bool = True
    cant_holds: bool = True


@dataclass
class Findings:
    differences: dict[str, Difference] = field(default_factory=dict)
    unseen: list[str] = field(default_factory=list)  # What to record for closer lines.
    lacking: list[str] = field(default_factory=list)  # What to record for any line at all.

    def differ(
        self, text: str, *frames: float, can_holds: bool = True, cant_holds: bool = True
    ) -> None:
        earlier = self.differences[text].frames if text in self.differences else ()
        every = tuple(sorted({*earlier, *map(int, frames)}))
        self.differences[text] = Difference(text, every, can_holds, cant_holds)
