"""The order of a program's units, and from which unit on each requirement is in force."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from levelc.base.errors import InputError
from levelc.language.program import PlaceLine, RequireLine
from levelc.model.level import Setting
from levelc.model.selection import SPAWNS, Op
from levelc.solve import facts
from levelc.solve.requirement_solver import RequirementSolver
from levelc.solve.tile_estimates import TILE_ESTIMATES


class Unit(NamedTuple):
    """A stage is one unit for its tiles, and then units with some or none of its `place` lines."""

    stage: int
    place_lines: list[PlaceLine] | None
    instances: list[int]
    steered: list[int]  # The lines that a search for its tiles aims at.


def placed_first(setting: Setting) -> set[str]:
    """The kinds placed before items: spawns, and what changes the state, and so every route."""
    return setting.kinds_mentioned(SPAWNS) | setting.acting_kinds


def check_order(setting: Setting, place_lines: Sequence[PlaceLine]) -> None:
    for index, line in enumerate(place_lines):
        needed = setting.kinds_mentioned(line.on) if line.on.named(Op.ENTITY) else set()
        for later in place_lines[index:]:
            if later.kind in needed and not any(p.kind in needed for p in place_lines[:index]):
                raise InputError(
                    f"this depends on where `{later.kind}` is, which isn't placed yet",
                    line.span,
                    ["use `apart` to space them"]
                    if later is line or not later.span
                    else [f"move it below `{later.span.text}`"],
                )


def schedule(
    setting: Setting, stages: int, place_lines: Sequence[PlaceLine], solver: RequirementSolver
) -> list[Unit]:
    leading = placed_first(setting)
    units: list[Unit] = []
    for stage in range(stages):
        group: list[PlaceLine] = []
        # What can be judged on frozen tiles is judged before any work goes into placing.
        units += [Unit(stage, None, [], []), Unit(stage, [], [], [])]
        for line in (p for p in place_lines if p.stage == stage):
            # Spawns are settled before items, but a line can't look at other open entities.
            undecided = {p.kind for p in group} - (set() if line.kind in leading else leading)
            if not group or undecided & setting.kinds_mentioned(line.on):
                units.append(Unit(stage, group := [], [], []))
            group.append(line)

    for instance, encoding in enumerate(solver.encodings):
        kinds = setting.kinds_mentioned(*encoding.selections)
        kinds |= setting.kinds_mentioned(SPAWNS) if facts.PLAYERS in encoding.reads else set()
        kinds |= set(setting.kind_named) if facts.ENTITIES in encoding.reads else set()
        kinds = set() if encoding.line.header.early else kinds
        # Nothing can be said of getting around until the keys are in place.
        kinds |= setting.acting_kinds if facts.MOVEMENT in encoding.reads else set()
        awaited = [
            i
            for i, unit in enumerate(units)
            if any(p.kind in kinds for p in unit.place_lines or ())
        ]
        first = max(awaited, default=0)
        for unit in units[first:]:
            if unit.stage >= encoding.line.stage and not (
                unit.place_lines is None and encoding.needs_frozen
            ):
                unit.instances.append(instance)
        if encoding.line.header.heuristic in TILE_ESTIMATES:
            _steer(setting, units, encoding.line, instance)
    return units


def _steer(setting: Setting, units: Sequence[Unit], line: RequireLine, instance: int) -> None:
    """Tiles can be steered once all that the line's heuristic reads has been placed."""
    heuristic = line.header.heuristic_for(line.requirement)
    kinds = setting.kinds_mentioned(*heuristic.selections)
    kinds |= setting.acting_kinds if kinds else set()
    for unit in () if heuristic.soft or line.requirement.negated else reversed(units):
        if unit.stage < line.stage or any(p.kind in kinds for p in unit.place_lines or ()):
            return
        if unit.place_lines is None:
            unit.steered.append(instance)
