"""Which line-ups are fair on a map: by the grammar's rules, and by matches in that line-up."""

from __future__ import annotations

from itertools import combinations

from levelc.base import limits
from levelc.language.lp_header import EQUAL_EXPOSURE, EQUAL_HEIGHT, FAIRNESS, ODDS
from levelc.model.level import Json
from levelc.model.selection import SPAWNS
from levelc.query.matches import Matches, simulate, why_unplayable
from levelc.query.world import World
from levelc.solve.requirement_solver import RequirementSolver

FAIR, UNEQUAL, UNEVEN, UNPLAYED = "fair", "unequal start", "uneven wins", "wins unknown"
USUAL_BAND = 35  # In thousandths, for a grammar that asks for no even odds.
_ABOUT_STARTS = FAIRNESS, EQUAL_EXPOSURE, EQUAL_HEIGHT
_MOST_SPLITS = 200


class LineUps:
    def __init__(self, solver: RequirementSolver, world: World) -> None:
        self._solver, self._world, lines = solver, world, solver.require_lines
        kinds = {i: h.heuristic for i, (_, _, asked, h) in enumerate(lines) if not asked.negated}
        about_starts = [i for i, kind in kinds.items() if kind in _ABOUT_STARTS]
        self._rules = about_starts if FAIRNESS in kinds.values() else []
        asked = (line.header.heuristic_for(line.requirement) for line in lines)
        self.band: int = min(
            (h.arguments["within"] for h in asked if h.name == ODDS), default=USUAL_BAND
        )
        self._played: dict[tuple[int, ...], Matches] = {}

    def matches(self, match: World) -> Matches | None:
        """Just as `levelc simulate` plays them, if any can be played."""
        if why_unplayable(match) or len(match.ways.graph.cells) > limits.MATCH_PLACES:
            return None
        if (key := (*match.cells(SPAWNS), *match.teams)) not in self._played:
            self._played[key] = simulate(match)
        return self._played[key]

    def verdict(self, match: World) -> str:
        if not self._rules or any(self._solver.examine(match, i).violations for i in self._rules):
            return UNEQUAL
        if (played := self.matches(match)) is None or played.draws == played.played:
            return UNPLAYED
        return FAIR if played.is_within(self.band) else UNEVEN

    def fair_ones(self) -> dict[str, Json]:
        """Those with no evidence against them. Players count from 1."""
        players = range(1, len(self._world.cells(SPAWNS)) + 1)
        has_teams = len(players) >= 4 and len(players) % 2 == 0
        halves = combinations(players, len(players) // 2) if has_teams else ()
        splits = [(h, tuple(p for p in players if p not in h)) for h in halves if 1 in h]
        return {
            "1v1": [[a, b] for a, b in combinations(players, 2) if self._is_fair((a,), (b,))],
            "teams": [list(map(list, s)) for s in splits[:_MOST_SPLITS] if self._is_fair(*s)],
            "free_for_all": len(players) > 1 and self._is_fair(*((p,) for p in players)),
        }

    def _is_fair(self, *sides: tuple[int, ...]) -> bool:
        """In a match between these sides, with every other spawn left empty."""
        world, spawns = self._world, self._world.cells(SPAWNS)
        teams = {spawns[player - 1]: team for team, side in enumerate(sides) for player in side}
        present = [e for e in world.entities if e[1] in teams or e[1] not in spawns]
        match = world.holding(present)
        match.teams = [teams[cell] for cell in sorted(teams)]
        return self.verdict(match) in (FAIR, UNPLAYED)
