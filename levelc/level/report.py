"""What was found out about a level: verdicts, each player's figures, the solver's choices."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from levelc.level.grid import Vec


class Violation(NamedTuple):
    """`cells` is all of the ledge or cavity that starts `at`. Both may be empty."""

    reason: str
    at: Vec | None
    message: str
    cells: tuple[Vec, ...] = ()


class Verdict(NamedTuple):
    """`judged` is false when the level holds nothing for the requirement to judge."""

    text: str
    soft: bool
    violations: tuple[Violation, ...]
    judged: bool = True

    @property
    def ok(self) -> bool:
        return not self.violations


class Player(NamedTuple):
    """Times are in frames, and None where there is no route."""

    spawn: Vec
    team: int
    nearest_powerup: int | None
    nearest_opponent: int | None
    first_to: int
    nearest: Mapping[str, int | None]


class Decision(NamedTuple):
    """How a choice about some cells was settled: kept, dropped, added, unused or swapped.

    In a repair, an entity may also be moved, from the first cell to the second.
    """

    outcome: str
    what: str
    cells: tuple[Vec, ...]
    line: str


class Report(NamedTuple):
    requirements: Mapping[str, Verdict]
    players: tuple[Player, ...] = ()
    decisions: tuple[Decision, ...] = ()
    attempts: int = 0

    @property
    def ok(self) -> bool:
        """Whether every `require` holds. A dropped `prefer` doesn't count against it."""
        return all(verdict.ok or verdict.soft for verdict in self.requirements.values())

    def to_json(self) -> dict[str, Any]:
        verdicts = {
            name: {"ok": v.ok, **v._asdict(), "violations": [x._asdict() for x in v.violations]}
            for name, v in self.requirements.items()
        }
        return {
            "ok": self.ok,
            "requirements": verdicts,
            "players": [player._asdict() for player in self.players],
            "decisions": [decision._asdict() for decision in self.decisions],
            "attempts": self.attempts,
        }
