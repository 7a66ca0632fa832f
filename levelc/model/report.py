"""What was found out about a level: verdicts, each player's figures, the solver's choices."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from levelc.algorithms.grid import Vec

# What the search of the physics says of a way that no move with a margin offers.
TIGHT, IMPOSSIBLE, UNDECIDED = "tight", "impossible", "undecided"
RULINGS = {
    TIGHT: "possible, but only tight or fatal inputs were found",
    IMPOSSIBLE: "impossible with any inputs",
    UNDECIDED: "no way was found, but the search couldn't rule one out",
}
# Why a `require not` line fails.
HOLDS, DONE, MAY_HOLD = "negation_false", "negation_beaten", "negation_unproved"
NEGATION_FAULTS = {
    HOLDS: "the requirement after `not` is met",
    DONE: "a player can do what this line denies",
    MAY_HOLD: "what this line denies isn't ruled out against all inputs",
}
# Why any line that reads the teams may fail.
OTHER_TEAM = "other_team"
OTHER_TEAM_FAULT = (
    "has a `team` that isn't its side: a `teams` line shares spawns out left to right"
)


class Violation(NamedTuple):
    """`cells` is all of the ledge or cavity that starts `at`. Both may be empty.

    If a runner lacks a way, `ruling` is one of `RULINGS`.
    """

    reason: str
    at: Vec | None
    message: str
    cells: tuple[Vec, ...] = ()
    ruling: str = ""


class Verdict(NamedTuple):
    """If the level holds nothing for the line to judge, `missing` says what was empty.

    That fails the level, unless the line is `skipped`.
    """

    text: str
    soft: bool
    violations: tuple[Violation, ...]
    missing: str = ""
    skipped: bool = False

    @property
    def judged(self) -> bool:
        return not self.missing

    @property
    def ok(self) -> bool:
        """Whether it was judged, and holds."""
        return self.judged and not self.violations

    @property
    def fails(self) -> bool:
        """Whether it counts against the level, as a dropped `prefer` or a skipped line doesn't."""
        return not (self.ok or self.soft or self.skipped)

    def to_json(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "text": self.text,
            "soft": self.soft,
            "violations": [
                {
                    key: value
                    for key, value in violation._asdict().items()
                    if value or key != "ruling"
                }
                for violation in self.violations
            ],
            "judged": self.judged,
            **({} if self.judged else {"missing": self.missing, "skipped": self.skipped}),
        }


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
    def judged(self) -> bool:
        return any(verdict.judged for verdict in self.requirements.values())

    @property
    def ok(self) -> bool:
        """Whether something was judged, and no line fails."""
        return self.judged and not any(verdict.fails for verdict in self.requirements.values())

    def to_json(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "requirements": {name: v.to_json() for name, v in self.requirements.items()},
            "players": [player._asdict() for player in self.players],
            "decisions": [decision._asdict() for decision in self.decisions],
            "attempts": self.attempts,
        }
