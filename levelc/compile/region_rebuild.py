"""Deriving one region of a finished level again, while its requirements stay true."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from levelc.algorithms.grid import Array, cell_at, coordinates, vec
from levelc.algorithms.logic import FALSE, TRUE
from levelc.base.dice import Dice
from levelc.base.errors import InputError, Unsatisfied, suggest_or_list
from levelc.compile import compiler, level_reader
from levelc.compile.assembly import assembled
from levelc.compile.pipeline import Pipeline, Progress
from levelc.expand.canvas.regions import DraftConnection
from levelc.expand.expander import Expander
from levelc.expand.operations import OPERATIONS
from levelc.expand.scope import Scope
from levelc.language.program import Program, RequireLine
from levelc.language.requirements import completed, header_of
from levelc.model.changes import Change, Rebuilt
from levelc.model.level import Level
from levelc.model.selection import SOLID
from levelc.query.semantic.semantic_map import semantic_map
from levelc.query.world import World
from levelc.solve.requirement_solver import Failure
from levelc.solve.schedule import Unit
from levelc.verify import verify


class _RegionPipeline(Pipeline):
    """One stage, in which all the level's requirements are in force and `later` is at the end."""

    def __init__(self, program: Program, level: Level, number: int, rule: str) -> None:
        lines = [RequireLine(None, 0, r, header_of(r)) for r in level.requirements]
        super().__init__(program, lines)
        self.units = self.units[:2]
        idle = {verdict.text for verdict in level.report.requirements.values() if verdict.missing}
        self.needed = [line for line in lines if line.requirement.text not in idle]
        self._level, self._number, self._rule = level, number, rule

    def _expand(
        self, unit: Unit, progress: Progress, dice: Dice, at_fault: Array | None
    ) -> Expander:
        level, cells = self._level, self._level.regions[self._number].cells
        canvas = progress.canvas()
        expander = Expander(self.program, OPERATIONS, 0, canvas)
        expander.at_fault = at_fault
        # A player's spawn stays, with room for the head.
        starts = [cell_at(at, level.size) for at in level.spawns]
        heads = [cell + level.size[2] for cell in starts if level.setting.minecraft]
        canvas.confine(np.setdiff1d(cells, [*starts, *heads]))
        span = self.program.grammar.rules[self._rule][0].span
        scope = Scope((0, 0, 0), level.size).only(coordinates(cells, level.size))
        expander.start_in(scope, self._rule, span, (self._number,), dice)
        while expander.waiting:
            expander.waiting.sort(key=lambda waiting: waiting.stage)
            waiting = expander.waiting.pop(0)
            expander.stage, canvas.choices.guard = waiting.stage, waiting.guard
            expander.resume(waiting, dice)
        canvas.choices.guard = TRUE
        if canvas.elevation is not None:  # Heights too change only in the region.
            at = level.geometry.on_plan(np.unravel_index(cells, level.size))
            kept = (
                np.zeros_like(canvas.elevation) if level.heights is None else level.heights.copy()
            )
            kept[at] = canvas.elevation[at]
            canvas.elevation = kept
        if len(canvas.regions.all) > len(level.regions):
            for inner in _within(level, self._number):
                canvas.regions.all[inner] = (level.regions[inner], FALSE)
        return expander


def _within(level: Level, number: int) -> set[int]:
    found = {number}
    while more := {n for n, r in enumerate(level.regions) if r.parent in found} - found:
        found |= more
    return found - {number}


def _changes(before: Level, after: Level) -> tuple[Change, ...]:
    old, new = ([tile.name for tile in level.setting.tiles] for level in (before, after))
    same = np.array([after.setting.tile_numbers.get(name, -1) for name in old])
    return tuple(
        Change(vec(np.add(at, after.origin)), old[before.grid[at]], new[after.grid[at]])
        for at in map(vec, np.argwhere(same[before.grid] != after.grid))
    )


def rebuild(
    level: Level, region: str, rule: str, seed: str, grammar: str | None, given: Mapping[str, str]
) -> Rebuilt:
    places = semantic_map(level).regions
    if region not in places:
        hints = suggest_or_list(region, places) or ("the level has no regions",)
        raise InputError(f"there is no region called `{region}`", hints=hints)
    if not (grammar := grammar or level_reader.bundled_maker(level)):
        hint = "name it with --as, or `grammar=` in Python"
        raise InputError(f"which grammar has the rule `{rule}`?", hints=[hint])
    program = level_reader.program_for(level, grammar, given)
    if rule not in program.grammar.rules:
        hints = suggest_or_list(rule, program.grammar.rules)
        raise InputError(f"`{program.grammar.name}` has no rule `{rule}`", hints=hints)
    # The grammar lends its rules and any new tiles. What the level promises is its own.
    lender = Level(program.setting, np.zeros((1, 1, 1), np.uint16))
    program.setting = setting = replace(lender.in_setting(level.setting, ()).setting, learnt=())
    start = replace(level, setting=setting, requirements=tuple(map(completed, level.requirements)))
    seed = compiler.canonical_seed(seed)

    pipeline = _RegionPipeline(program, start, places[region].number, rule)
    joins = tuple(DraftConnection(c, (0, 0), TRUE) for c in start.connections)
    progress = Progress(World.of(start), {}, connections=joins, elevation=start.heights)
    result = pipeline.run_from(progress, Dice(level.fingerprint.encode()).fork(region, rule, seed))
    if isinstance(result, Failure):
        broken = [f"it breaks `{text}`" for text, _ in pipeline.causes.most_common(3)]
        broken = broken or [misfit.diagnostic.message for misfit in pipeline.misfits[-1:]]
        message = f"none of {pipeline.drafts} drafts of `{rule}` fits in `{region}`"
        raise Unsatisfied(message, hints=[*broken, "make what may be in the way `optional`"])
    world = result.world
    walled = world.terrain.having(SOLID).ravel() & ~setting.having(SOLID)[level.grid].ravel()
    open_ = tuple(  # Old connections are those with no heading.
        draft
        for draft in result.connections
        if all(end < 0 or world.regions[end][1] for end in draft.connection[:2])
        and not (draft.heading[1] == 0 and walled[draft.connection.cells].any())
    )
    made = assembled(pipeline, result._replace(connections=open_), level.routes is not None)
    recipe = level.recipe and {
        **{key: value for key, value in level.recipe.items() if key != "code"},
        "overrides": [*level.recipe["overrides"], {"region": region, "rule": rule, "seed": seed}],
    }
    warnings = tuple(map(str, program.names.idle.warnings))
    made = replace(made, origin=level.origin, recipe=recipe, warnings=warnings)
    if recipe:
        verify(made, World.of(made, world.ways))
    else:  # A hand-made map is reported on as one.
        made = compiler.check(made)
    return Rebuilt(made, _changes(level, made))
