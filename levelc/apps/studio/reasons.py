"""Why the solver departed from the draft: what would fail if that one choice were undone."""

from __future__ import annotations

from dataclasses import replace

from levelc.base.errors import LevelcError
from levelc.compile import compiler, report_builder
from levelc.model.history import PLACE, RULE, Option, WriteRecord
from levelc.model.level import Level
from levelc.model.report import Verdict
from levelc.query.world import World

_MOST_CELLS = 50_000  # Past this, judging a level twice would hold up a click.


def _stands_without(record: WriteRecord, choice: object) -> bool:
    """With that choice at its best, and so all the choices that are inside it."""
    is_inside = False
    for option in record.options:
        is_inside |= option.choice is choice
        if not (option.is_best if is_inside else option.taken):
            return False
    return True


def broken_without(level: Level, option: Option) -> list[Verdict]:
    """Judged as the level stood when the choice was made. Empty if that shows no reason."""
    history = level.history
    if history is None or level.grid.size > _MOST_CELLS:
        return []
    stage = next(record.stage for record in history.records if option in record.options)
    last = max(n for n, d in enumerate(history.records) if d.kind == RULE and d.stage == stage)
    records = [record for record in history.records[: last + 1] if record.kind in (RULE, PLACE)]
    verdicts = []
    for choice in (None, option.choice):
        draft = history.after(record for record in records if _stands_without(record, choice))
        # With a recipe, a level that has no spawns yet is judged from all its ground.
        draft = replace(draft, regions=level.regions, recipe={})
        try:
            solver, world = compiler.solver_for(draft), World.of(draft)
            results = {i: solver.examine(world, i) for i in range(len(solver.require_lines))}
            verdicts.append(report_builder.verdicts(world, solver.require_lines, results).values())
        except LevelcError:
            return []
    pairs = zip(*verdicts, strict=True)
    return [undone for made, undone in pairs if undone.violations and not made.violations]
