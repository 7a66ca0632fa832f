"""The whole search: moves alone, and tiles followed by moves."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from levelc.base import limits
from levelc.base.errors import Unsatisfied
from levelc.compile import compiler
from levelc.model.level import Level
from levelc.query.world import World
from levelc.tools.repair.entity_moves import fewest_moves
from levelc.tools.repair.estimates import SCOUTED
from levelc.tools.repair.offer import AllowedChanges, RepairProblem
from levelc.tools.repair.tile_repairs import FEW, TileChange, nearby, shortlist, tile_repairs

WIDEST = 240  # The most changes that the solver is given at once.
FOLLOWED_UP = 4  # Repairs of the tiles that are tried, if each leaves entities to be moved.


def repair(level: Level, offer: AllowedChanges) -> Level:
    """Takes a checked level. In the result, `report.decisions` are the changes."""
    _check_judged(level)
    # Moves that were learnt in the map as it was may not be found again in the repaired one.
    for learnt in dict.fromkeys((True, not level.setting.learnt)):
        case = RepairProblem(
            level if learnt else replace(level, setting=replace(level.setting, learnt=())), offer
        )
        if best := _search(case):
            if (after := compiler.check(case.as_level(best))).report.ok:
                return after
            _check_judged(after)
    failing = [v.text for v in level.report.requirements.values() if v.fails]
    raise Unsatisfied(
        f"found no repair of up to {limits.CHANGES} changes for `{'`, `'.join(failing)}`",
        hints=["a repair adds no entities; `levelc check` with `-o marked.png` shows what fails"],
    )


def _check_judged(level: Level) -> None:
    """Refuse a level whose only fault is that something is missing."""
    verdicts = level.report.requirements.values()
    if any(verdict.violations and verdict.fails for verdict in verdicts):
        return
    for verdict in (verdict for verdict in verdicts if verdict.fails):
        message = f"`{verdict.text}` has nothing to judge: {verdict.missing}"
        raise Unsatisfied(message, hints=["a repair adds no entities"])
    if not level.report.judged:
        raise Unsatisfied("nothing was judged, as no `require` line applies to this map")


def _search(case: RepairProblem) -> World | None:
    world = case.world
    # The others need travel times or the like, and so can't steer the tiles.
    steering = [i for i in case.instances if not case.solver.encodings[i].needs_frozen]
    faults = case.faults(world, steering)
    marked = [cell for cells in faults.values() for cell in cells]
    best = fewest_moves(case, world, 1 if faults else limits.CHANGES)

    def most() -> int:
        return len(case.changes(best)) - 1 if best else limits.CHANGES

    for changes in _candidates(case, world, steering, marked) if faults and not best else ():
        for dug in islice(tile_repairs(case, world, steering, marked, changes), FOLLOWED_UP):
            if (cost := len(case.changes(dug))) <= most():
                best = fewest_moves(case, dug, most() - cost) or best
            if cost > most():
                break
        if best:
            break
    if faults and most() > 1:
        best = fewest_moves(case, world, most()) or best
    return best


def _candidates(
    case: RepairProblem, world: World, steering: list[int], marked: Sequence[int]
) -> Iterator[list[TileChange]]:
    """Sets of changes for the solver to choose among, the most promising first."""
    near = nearby(case, world, marked)
    requirements = {i: case.solver.require_lines[i].requirement for i in steering}
    scouted = [i for i, r in requirements.items() if r.name in SCOUTED and r.program is None]
    if len(near) > FEW and not world.setting.states and case.faults(world, scouted):
        listed, made = shortlist(case, world, scouted, holes=True)
        if made is None or made > 2:
            # Doing away with a ledge gains at once, which can hide steps that would gain more.
            more, built = shortlist(case, world, scouted, holes=False)
            listed, made = list(dict.fromkeys([*listed, *more])), made or built
        yield from [listed] * (made is not None)
        yield list(dict.fromkeys([*listed, *near[:FEW]]))
    else:
        yield near[:FEW]
        yield from [near[:WIDEST]] * (len(near) > FEW)
