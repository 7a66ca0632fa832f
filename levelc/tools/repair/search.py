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
from levelc.tools.repair.estimates import TILE_HEURISTICS
from levelc.tools.repair.task import AllowedChanges, RepairTask
from levelc.tools.repair.tile_repairs import FEW, TileChange, nearby, shortlist, tile_repairs

WIDEST = 240  # The most changes that the solver is given at once.
FOLLOWED_UP = 4  # Repairs of the tiles that are tried, if each leaves entities to be moved.


def repair(level: Level, allowed: AllowedChanges) -> Level:
    """Takes a checked level. In the result, `report.decisions` are the changes."""
    _check_judged(level)
    # Moves that were learnt in the map as it was may not be found again in the repaired one.
    for learnt in dict.fromkeys((True, not level.setting.learnt)):
        task = RepairTask(
            level if learnt else replace(level, setting=replace(level.setting, learnt=())), allowed
        )
        if best := _search(task):
            if (after := compiler.check(task.as_level(best))).report.ok:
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


def _search(task: RepairTask) -> World | None:
    world, faults = task.world, task.faults(task.world, task.steering)
    marked = [cell for cells in faults.values() for cell in cells]
    best = fewest_moves(task, world, 1 if faults else limits.CHANGES)

    def most() -> int:
        return len(task.changes(best)) - 1 if best else limits.CHANGES

    for changes in _candidates(task, marked) if faults and not best else ():
        for changed in islice(tile_repairs(task, marked, changes), FOLLOWED_UP):
            if (cost := len(task.changes(changed))) <= most():
                best = fewest_moves(task, changed, most() - cost) or best
            if cost > most():
                break
        if best:
            break
    if faults and most() > 1:
        best = fewest_moves(task, world, most()) or best
    return best


def _candidates(task: RepairTask, marked: Sequence[int]) -> Iterator[list[TileChange]]:
    """Sets of changes for the solver to choose among, the most promising first."""
    world, lines = task.world, task.solver.require_lines
    near = nearby(task, world, marked)
    estimated = [i for i in task.steering if lines[i].header.heuristic in TILE_HEURISTICS]
    if len(near) > FEW and not world.setting.states and task.faults(world, estimated):
        listed, made = shortlist(task, world, estimated, holes=True)
        if made is None or made > 2:
            # Doing away with a ledge gains at once, which can hide steps that would gain more.
            more, built = shortlist(task, world, estimated, holes=False)
            listed, made = list(dict.fromkeys([*listed, *more])), made or built
        yield from [listed] * (made is not None)
        yield list(dict.fromkeys([*listed, *near[:FEW]]))
    else:
        yield near[:FEW]
        yield from [near[:WIDEST]] * (len(near) > FEW)
