"""A second opinion on each level, by search that shares no logic with the .lp files."""

from __future__ import annotations

from inspect import getmembers, isfunction

from levelc.base.errors import InternalError
from levelc.model.entities import mislabelled
from levelc.model.level import Level, Requirement
from levelc.model.properties import TEAM
from levelc.model.report import HOLDS, OTHER_TEAM
from levelc.query.world import World
from levelc.verify import (
    blocks,
    copying,
    extents,
    fairness,
    measures,
    reachability,
    routes,
    sides,
    traps,
    walks,
)
from levelc.verify.level_facts import Finding, LevelFacts

# Each public function of these modules checks the bundled requirement of its name.
_MODULES = blocks, copying, extents, fairness, measures, reachability, routes, sides, traps, walks
CHECKS = {
    name: check
    for module in _MODULES
    for name, check in getmembers(module, isfunction)
    if check.__module__ == module.__name__ and not name.startswith("_")
}
_OF_SIDES = "fair", "even_odds", "even_exposure", "even_height", "symmetric"


def findings(level: Level, world: World) -> list[set[Finding] | None]:
    """For each requirement, the faults that search finds. None for a user's own requirement."""
    facts = LevelFacts(world, generated=level.recipe is not None)

    def found(r: Requirement) -> set[Finding]:
        other = r.movement and LevelFacts(world.under(r.movement), facts.generated)
        by_number = any(TEAM in part.properties for s in r.selections for part in s.walk())
        reads_teams = by_number or r.name in _OF_SIDES
        misjudged = mislabelled(world.setting, world.entities, by_number) if reads_teams else []
        return {*CHECKS[r.name](other or facts, r.arguments), *((OTHER_TEAM, c) for c in misjudged)}

    return [found(r) if r.program is None else None for r in level.requirements]


def verify(level: Level, world: World) -> None:
    """Raise unless search finds just the kinds of fault that the level's report gives."""
    verdicts = level.report.requirements.values()
    for requirement, verdict, found in zip(
        level.requirements, verdicts, findings(level, world), strict=True
    ):
        reported = {violation.reason for violation in verdict.violations}
        searched = {reason for reason, _ in found or ()}
        if requirement.negated:
            reported &= {HOLDS}
            searched = {HOLDS} if verdict.judged and not found else set()
        if found is not None and searched != reported:
            raise InternalError(
                f"the solver and the verifier disagree about `{verdict.text}`: "
                f"one finds {sorted(reported)} and the other {sorted(searched)}",
                hints=[
                    "this is a fault in levelc; please report it, with the grammar and the seed"
                ],
            )
