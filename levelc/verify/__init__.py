"""A second opinion on each level, by search that shares no logic with the .lp files."""

from __future__ import annotations

from levelc.base.errors import InternalError
from levelc.model.level import Level
from levelc.query.world import World
from levelc.verify import blocks, extents, fairness, measures, reachability, walks
from levelc.verify.level_facts import Finding, LevelFacts

CHECKS = {
    "reachable": reachability.reachable,
    "no_dead_ends": reachability.no_dead_ends,
    "winnable": reachability.winnable,
    "only_after": reachability.only_after,
    "no_bypass": reachability.no_bypass,
    "widest_jump": reachability.widest_jump,
    "connected": walks.connected,
    "enclosed": walks.enclosed,
    "fair": fairness.fair,
    "even_odds": fairness.even_odds,
    "risk_reward": fairness.risk_reward,
    "lit": measures.lit,
    "supported": blocks.supported,
    "watertight": blocks.watertight,
    "count": measures.count,
    "share": measures.share,
    "pieces": measures.pieces,
    "largest_box": measures.largest_box,
    "accessible": extents.buildable,
    "buildable": extents.buildable,
    "edge_length": extents.edge_length,
    "edge_density": extents.edge_density,
    "scarce_hazards": measures.scarce_hazards,
    "spacing": measures.spacing,
    "time": measures.time,
    "routes": measures.routes,
    "visible": measures.visible,
    "no_sight": measures.no_sight,
}


def findings(level: Level, world: World) -> list[set[Finding] | None]:
    """For each requirement, the faults that search finds. None for a user's own requirement."""
    facts = LevelFacts(world, generated=level.recipe is not None)
    return [
        set(CHECKS[r.name](facts, r.arguments)) if r.program is None else None
        for r in level.requirements
    ]


def verify(level: Level, world: World) -> None:
    """Raise unless search finds just the kinds of fault that the level's report gives."""
    verdicts = level.report.requirements.values()
    for verdict, found in zip(verdicts, findings(level, world), strict=True):
        reported = {violation.reason for violation in verdict.violations}
        if found is not None and (searched := {reason for reason, _ in found}) != reported:
            raise InternalError(
                f"the solver and the verifier disagree about `{verdict.text}`: "
                f"one finds {sorted(reported)} and the other {sorted(searched)}",
                hints=[
                    "this is a fault in levelc; please report it, with the grammar and the seed"
                ],
            )
