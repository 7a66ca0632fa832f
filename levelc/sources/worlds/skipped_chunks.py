"""The chunks that a source of terrain couldn't use, and why."""

from __future__ import annotations

from collections import defaultdict
from enum import Enum

from levelc.base.errors import Diagnostic
from levelc.minecraft.table import NEWEST
from levelc.model.site import Area
from levelc.sources.worlds.chunks import chunks_in
from levelc.sources.worlds.region_files import Place


class Reason(Enum):
    """What such a chunk is, and what to do about it."""

    DAMAGED = "damaged", "restore the save from a backup, or let the game replace it"
    MISPLACED = "stored in another chunk's place", "visit it in the game"
    TOO_NEW = f"in the form of a Minecraft later than {NEWEST}", "look for a newer levelc"
    TOO_OLD = "from before Minecraft 1.13", "use Optimize World on a copy, then visit it"
    HALF_UPGRADED = "not yet extended below y = 0 by the game", "visit it in the game"
    UNFINISHED = "not fully generated", ""
    ABSENT = "never generated", ""


_ORDINARY = (Reason.UNFINISHED, Reason.ABSENT)  # Every world has a fringe of these.


def counted(chunks: int) -> str:
    return f"{chunks:,} chunk{'s' * (chunks != 1)}"


class Skipped:
    def __init__(self) -> None:
        self._chunks: dict[Place, tuple[Reason, str]] = {}

    def add(self, place: Place, reason: Reason, detail: str = "") -> None:
        self._chunks[place] = reason, detail

    def __contains__(self, place: Place) -> bool:
        return place in self._chunks

    def has(self, reason: Reason) -> bool:
        return any(own is reason for own, _ in self._chunks.values())

    def has_fault(self, area: Area | None) -> bool:
        return any(reason not in _ORDINARY for reason in self._by_reason(area, False))

    def _by_reason(self, area: Area | None, beyond: bool) -> dict[Reason, list[Place]]:
        inside, found = set(chunks_in(area) if area else self._chunks), defaultdict(list)
        for place, (reason, _) in sorted(self._chunks.items()):
            if place in inside or (beyond and reason not in _ORDINARY):
                found[reason].append(place)
        return {reason: found[reason] for reason in Reason if reason in found}

    def _line(self, reason: Reason, places: list[Place]) -> str:
        (what, advice), (x, z), many = reason.value, places[0], len(places) > 1
        detail = f" ({detail[:200]})" if (detail := self._chunks[x, z][1]) else ""
        count = f"{counted(len(places))} {'are' if many else 'is'}"
        line = f"{count} {what}, {'the first ' * many}at x {16 * x}, z {16 * z}{detail}"
        return f"{line}: {advice}" if advice else line

    def lines(self, area: Area | None) -> list[str]:
        """One for each reason."""
        return [self._line(*found) for found in self._by_reason(area, False).items()]

    def warnings(self, name: str, area: Area, beyond: bool = False) -> tuple[Diagnostic, ...]:
        """`beyond` is for an area that nobody chose, which skipped chunks may have narrowed."""
        if not (found := self._by_reason(area, beyond)):
            return ()
        skipped = [place for places in found.values() for place in places]
        total = len({*chunks_in(area), *skipped})
        message = f"{name}: skipped {len(skipped):,} of {total:,} chunks, where nothing is built"
        hints = tuple(self._line(*each) for each in found.items())
        return (Diagnostic(message, hints=hints, severity="warning"),)
