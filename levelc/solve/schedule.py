"""The order of a program's units, and from which unit on each requirement is in force."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from levelc.base.errors import InputError
from levelc.language.program import PlaceLine
from levelc.model.level import Setting
from levelc.model.selection import SPAWN
from levelc.solve import facts
from levelc.solve.requirement_solver import RequirementSolver


class Unit(NamedTuple):
    """A stage is one unit for its tiles, and then units with some or none of its `place` lines."""

    stage: int
    placements: list[PlaceLine] | None
    instances: list[int]


def check_order(setting: Setting, placements: Sequence[PlaceLine]) -> None:
    for index, placement in enumerate(placements):
        needed = setting.kinds_mentioned(placement.on) if placement.on.named("entity") else set()
        for later in placements[index:]:
            if later.kind in needed and not any(p.kind in needed for p in placements[:index]):
                raise InputError(
                    f"this depends on where `{later.kind}` is, which isn't placed yet",
                    placement.span,
                    ["use `apart` to space them"]
                    if later is placement or not later.span
                    else [f"move it below `{later.span.text}`"],
                )


def schedule(
    setting: Setting, stages: int, placements: Sequence[PlaceLine], solver: RequirementSolver
) -> list[Unit]:
    spawn_kinds = {kind.name for kind in setting.kinds if SPAWN in kind.family}
    leading = spawn_kinds | setting.acting_kinds
    units: list[Unit] = []
    for stage in range(stages):
        group: list[PlaceLine] = []
        # What can be judged on frozen tiles is judged before any work goes into placing.
        units += [Unit(stage, None, []), Unit(stage, [], [])]
        for placement in (p for p in placements if p.stage == stage):
            # Spawns are settled before items, but a line can't look at other open entities.
            undecided = {p.kind for p in group} - (set() if placement.kind in leading else leading)
            if not group or undecided & setting.kinds_mentioned(placement.on):
                units.append(Unit(stage, group := [], []))
            group.append(placement)

    for instance, encoding in enumerate(solver.encodings):
        demand, kinds = encoding.demand, setting.kinds_mentioned(*encoding.selections)
        kinds |= spawn_kinds if facts.PLAYERS in encoding.reads else set()
        kinds |= set(setting.kind_named) if facts.ENTITIES in encoding.reads else set()
        kinds = set() if demand.header.early else kinds
        # Nothing can be said of getting around until the keys are in place.
        kinds |= setting.acting_kinds if facts.MOVEMENT in encoding.reads else set()
        awaited = [
            i for i, unit in enumerate(units) if any(p.kind in kinds for p in unit.placements or ())
        ]
        first = max(awaited, default=0)
        for unit in units[first:]:
            if unit.stage >= demand.stage and not (
                unit.placements is None and encoding.needs_frozen
            ):
                unit.instances.append(instance)
    return units
