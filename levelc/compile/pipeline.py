"""The pipeline: expand, solve and freeze, unit by unit, retrying where one fails."""

from __future__ import annotations

import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array, Vec, position
from levelc.algorithms.logic import TRUE
from levelc.base import budget, limits
from levelc.base.dice import Dice
from levelc.base.errors import Span, Unsatisfied
from levelc.compile import report_builder
from levelc.compile.conflicts import explain
from levelc.compile.extra_moves import judged
from levelc.compile.mending import cells_at_fault, ever_wider
from levelc.expand.canvas import Canvas
from levelc.expand.canvas.regions import DraftConnection
from levelc.expand.derivation import Node
from levelc.expand.expander import DeferredSteps, DraftFailed, Expander
from levelc.expand.operations import OPERATIONS
from levelc.expand.write_log import WriteLog
from levelc.land.land import Land
from levelc.language.builtins.story import Story
from levelc.language.program import PlaceLine, Program, RequireLine
from levelc.model.history import ENTITY, PLACE, LayerWrite, WriteRecord
from levelc.model.report import Decision, Verdict
from levelc.model.selection import GROUND, NOWHERE, SPAWN
from levelc.model.terrain import Terrain
from levelc.query.world import World
from levelc.solve.choice import Choice
from levelc.solve.lacking_ways import WAYS
from levelc.solve.placement import settle_placements
from levelc.solve.requirement_solver import (
    Failure,
    Line,
    RequirementResults,
    RequirementSolver,
    Settled,
)
from levelc.solve.schedule import Unit, schedule
from levelc.solve.tiles import footings, settle_tiles


class Progress(NamedTuple):
    """Everything frozen so far."""

    world: World
    results: RequirementResults
    waiting: tuple[DeferredSteps, ...] = ()
    decisions: tuple[Decision, ...] = ()
    derivation: tuple[Node, ...] = ()
    connections: tuple[DraftConnection, ...] = ()
    land: Land | None = None
    story: Story = Story()
    elevation: Array | None = None
    records: tuple[WriteRecord, ...] = ()
    misses: tuple[Verdict, ...] = ()

    def canvas(self) -> Canvas:
        """For the next stage's rules to go on from here."""
        canvas = Canvas(self.world)
        canvas.regions.connections += self.connections
        canvas.story, canvas.elevation = self.story, self.elevation
        canvas.lie_on(self.land)
        return canvas


class _Try(NamedTuple):
    expander: Expander
    draft: World
    outcome: Settled | Failure


class Pipeline:
    """One run of the pipeline, under some of a program's lines. If `logged`, it logs writes.

    A level must leave the lines in `needed` something to judge. With lines left out, it needn't.
    """

    def __init__(
        self,
        program: Program,
        lines: Sequence[Line],
        deadline: float | None = None,
        logged: bool = False,
    ) -> None:
        self.program, self._deadline, self.logged = program, deadline, logged
        setting = program.setting
        self._place_lines = place_lines = [line for line in lines if isinstance(line, PlaceLine)]
        spawns = [
            p.on
            for p in place_lines
            if setting.is_a(p.kind, SPAWN) and not setting.kinds_mentioned(p.on)
        ]
        stand_in = (
            spawns[0]
            if spawns and spawns[0].is_plain and not spawns[0].needs_settled_level
            else GROUND
        )
        if not any(setting.is_a(p.kind, SPAWN) for p in place_lines):
            stand_in = NOWHERE
        self.solver = RequirementSolver(
            [line for line in lines if isinstance(line, RequireLine)], stand_in
        )
        self.units = schedule(setting, len(program.grammar.stages), place_lines, self.solver)
        self.drafts = 0
        self.seconds: defaultdict[str, float] = defaultdict(float)
        self.causes: Counter[str] = Counter()  # Of failed units, by the text of the line.
        self.misfits: list[DraftFailed] = []
        self.needed: Sequence[RequireLine] = ()
        # The last line to have nothing to judge, and what it lacked.
        self.emptiness: tuple[RequireLine, str] | None = None
        self._blamed: list[Line] = []
        self._obstacle: Span | None = None
        self._failures, self._note = 0, ""

    @contextmanager
    def timing(self, phase: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[phase] += time.perf_counter() - start

    def start(self) -> World:
        """What there is before any rule runs."""
        setting = self.program.setting
        if (land := self.program.land) and land.grid is not None:
            return World(Terrain(setting, land.grid))
        if drawn_map := self.program.drawn_map:
            return World.of(replace(drawn_map.level, setting=setting, regions=()))
        return World(Terrain(setting, np.full(self.program.size, setting.air, np.uint16)))

    def run(self) -> Progress | Failure:
        return self.run_from(Progress(self.start(), {}, land=self.program.land), self.program.dice)

    def run_from(self, start: Progress, dice: Dice) -> Progress | Failure:
        return self._from(0, start, dice) or Failure(self._blamed, self._note)

    def _from(self, index: int, progress: Progress, dice: Dice) -> Progress | None:
        if index == len(self.units):
            return progress if self.has_subjects(progress) else None
        unit = self.units[index]
        is_draft = unit.place_lines is None
        has_rules = is_draft and any(waiting.stage == unit.stage for waiting in progress.waiting)
        first, later = (
            (limits.LAND_DRAFTS, 1) if progress.land else (limits.DRAFTS, limits.LATER_DRAFTS)
        )
        # Only drafting takes new dice, so that stages with no rules don't disturb the rest.
        stage = self.program.grammar.stages[unit.stage]
        attempts = (
            dice.drafts(stage, later if has_rules else first) if has_rules or not index else [dice]
        )
        for stream in attempts:
            if index and self._failures >= limits.FAILED_UNITS:
                break
            if self._deadline and time.monotonic() > self._deadline:
                raise TimeoutError
            if not index:
                self.drafts, self._failures = self.drafts + 1, 0
            result = (self._draft if is_draft else self._place)(unit, progress, stream)
            if isinstance(result, Failure):
                self._blamed += result.blamed
                self.causes.update({_label(line) for line in result.causes or result.blamed})
                self._failures, self._note = self._failures + 1, result.note
                self._note_obstacle()
            elif finished := self._from(index + 1, result, stream):
                return finished
        return None

    def _note_obstacle(self) -> None:
        """Only in the run that is the build itself, and not in those that study a failure."""
        for label, _ in self.causes.most_common(1) if self.needed else ():
            span = next((line.span for line in self._blamed if _label(line) == label), None)
            if span and span != self._obstacle:
                self._obstacle = span
                budget.note_obstacle(span)

    def has_subjects(self, progress: Progress) -> bool:
        """Only a finished level can tell, as any stage may bring what a line is about."""
        for instance, line in enumerate(self.solver.require_lines):
            missing, skipped = report_builder.missing(
                progress.world, line, progress.results[instance]
            )
            if missing and not skipped and line in self.needed:
                self.emptiness, self._failures = (line, missing), self._failures + 1
                self.causes[_label(line)] += 1
                return False
        return True

    def _expand(
        self, unit: Unit, progress: Progress, dice: Dice, at_fault: Array | None
    ) -> Expander:
        canvas = progress.canvas()
        if self.program.drawn_map:
            canvas.keep(*self.program.drawn_map, bare_air=not unit.stage)
        if self.logged:
            canvas.write_log = WriteLog(self.program.grammar.stages[unit.stage])
        expander = Expander(self.program, OPERATIONS, unit.stage, canvas)
        expander.at_fault = at_fault
        if not unit.stage:
            expander.start(dice)
        for waiting in progress.waiting:
            if waiting.stage == unit.stage:
                expander.resume(waiting, dice)
        return expander

    def _try(self, unit: Unit, progress: Progress, dice: Dice, at_fault: Array | None) -> _Try:
        with self.timing("expanding"):
            expander = self._expand(unit, progress, dice, at_fault)
        canvas = expander.canvas
        choices, draft = canvas.choices, canvas.world()
        canvas.release()
        if not draft.terrain.overlays and draft.movement_key == progress.world.movement_key:
            draft.ways = progress.world.ways  # What has been searched needn't be again.
        kept = footings(progress.world, draft, self._place_lines)
        with self.timing("solving tiles"):
            outcome = settle_tiles(
                *(self.solver, draft, choices.open, unit.instances, progress.results),
                *([*kept, *choices.required], unit.steered, dice.fork("tiles")),
            )
        if isinstance(outcome, Failure):
            outcome = Failure([*outcome.blamed, *(self._place_lines if kept else ())])
        return _Try(expander, draft, outcome)

    def _mended(self, unit: Unit, progress: Progress, dice: Dice) -> _Try:
        """The same draft is tried again, with more and more of it open round what is at fault."""
        first = self._try(unit, progress, dice, None)
        if not first.expander.can_mend:
            return first
        cells = cells_at_fault(self.solver, first.draft, first.outcome, unit.steered)
        for at_fault in () if cells is None else ever_wider(first.draft, cells):
            again = self._try(unit, progress, dice, at_fault)
            outcome = again.outcome
            if (
                isinstance(outcome, Settled)
                and not self.solver.miss(outcome.world, unit.steered).size
            ):
                return again
        return first

    def _draft(self, unit: Unit, progress: Progress, dice: Dice) -> Progress | Failure:
        if unit.stage and all(waiting.stage != unit.stage for waiting in progress.waiting):
            return progress
        try:
            expander, _, settled = self._mended(unit, progress, dice)
        except DraftFailed as misfit:
            self.misfits.append(misfit.with_traceback(None))  # Or it would keep the draft.
            return Failure([])
        if isinstance(settled, Failure):
            return settled
        canvas, choices = expander.canvas, expander.canvas.choices.open
        world, truth = settled.world, settled.truth
        if world.movement_key == progress.world.movement_key:
            world.ways = progress.world.ways
        if write_log := canvas.write_log:
            kinds = {cell: kind for kind, cell, *_ in world.entities}
            write_log.decide((0, 0), choices, truth, world.terrain.cells.take, kinds)
        made = [*expander.settled, *((choice, truth) for choice in choices)]
        return Progress(
            world,
            settled.results,
            (*progress.waiting, *(waiting for waiting in expander.waiting if truth[waiting.guard])),
            (
                *progress.decisions,
                *(_decision(c, t, world.size) for c, t in made if c.atoms and t[c.within]),
            ),
            (*progress.derivation, *expander.roots),
            tuple(c._replace(guard=TRUE) for c in canvas.regions.connections if truth[c.guard]),
            canvas.land,
            canvas.story,
            canvas.elevation,
            (*progress.records, *(write_log.records() if write_log else ())),
            (*progress.misses, *expander.misses),
        )

    def _place(self, unit: Unit, progress: Progress, dice: Dice) -> Progress | Failure:
        place_lines = unit.place_lines or ()
        with self.timing("placing" if place_lines else "judging frozen tiles"):
            settled = settle_placements(
                self.solver,
                progress.world,
                place_lines,
                unit.instances,
                progress.results,
                dice.fork("place"),
            )
        if isinstance(settled, Failure):
            return settled
        stage = self.program.grammar.stages[unit.stage]
        placed = (
            _place_records(stage, place_lines, progress.world, settled.world) if self.logged else ()
        )
        records = (*progress.records, *placed)
        return progress._replace(world=settled.world, results=settled.results, records=records)


def _place_records(
    stage: str, place_lines: Sequence[PlaceLine], before: World, after: World
) -> Iterator[WriteRecord]:
    """Entities of one kind are added in the order of their lines."""
    new = after.entities[len(before.entities) :]
    for line in place_lines:
        own = [entity for entity in new if entity.kind == line.kind][: line.number]
        new = [entity for entity in new if entity not in own]
        strokes = [
            LayerWrite(ENTITY, np.array([entity.cell for entity in own], np.intp), line.kind)
        ]
        if line.span:
            yield WriteRecord(PLACE, stage, line.span, strokes=strokes)


def _label(line: Line) -> str:
    if isinstance(line, RequireLine):
        return line.requirement.text
    return f"place {line.number} {line.kind}"


def _decision(choice: Choice, truth: Sequence[bool], size: Vec) -> Decision:
    # The file's name alone: a level must not depend on, or tell, where its grammar lay.
    line = f"{Path(choice.span.source.name).name}:{choice.span.line}"
    cells = tuple(position(cell, size) for cell in choice.cells)
    return Decision(choice.outcome(truth), choice.what, cells, line)


def _with_extra_moves(
    failed: Pipeline, lines: Sequence[Line], failure: Failure
) -> tuple[Pipeline, Progress] | None:
    """The nearest miss, if all that it lacks is moves that a search of the physics finds."""
    program = failed.program
    ways = [line for line in program.require_lines if line.header.heuristic in WAYS]
    ways = [line for line in ways if not line.requirement.negated]
    if not (program.setting.movement.side_view and any(line in ways for line in failure.blamed)):
        return None
    relaxed = [_preferred(line) if line in ways else line for line in lines]
    trial = Pipeline(program, relaxed, logged=failed.logged)
    if isinstance(progress := trial.run(), Failure):
        return None
    trial.solver, trial.needed = failed.solver, failed.needed
    world, results = judged(trial.solver, progress.world)
    progress = progress._replace(world=world, results=results)
    hard = (i for i, line in enumerate(trial.solver.require_lines) if not line.requirement.soft)
    is_met = not any(results[instance].violations for instance in hard)
    return (trial, progress) if is_met and trial.has_subjects(progress) else None


def _preferred(line: Line) -> Line:
    if isinstance(line, RequireLine):
        return line._replace(requirement=line.requirement._replace(soft=True))
    return line


def generate(
    program: Program, deadline: float | None = None, logged: bool = False
) -> tuple[Pipeline, Progress]:
    """The deadline only limits how long a failure is studied. It never changes a level."""
    lines: list[Line] = [*program.place_lines, *program.require_lines]
    pipeline = Pipeline(program, lines, logged=logged)
    pipeline.needed = program.require_lines
    result = pipeline.run()
    if isinstance(result, Progress):
        return pipeline, result
    if rescued := _with_extra_moves(pipeline, lines, result):
        return rescued
    if pipeline.emptiness:
        (span, _, requirement, _), missing = pipeline.emptiness
        hints: Sequence[str] = (
            f"{pipeline.drafts} drafts were tried (seed {program.seed})",
            *(f"at {idle.spans[0]}, {idle.message}" for idle in program.names.idle.warnings),
            "if that is as it should be, add `allow_empty = true` to the line's arguments",
        )
        raise Unsatisfied(f"`{requirement.name}` has nothing to judge: {missing}", span, hints)
    if pipeline.misfits and not result.blamed:
        message, spans, hints, _, _ = pipeline.misfits[-1].diagnostic
        raise Unsatisfied(f"{message}, in {pipeline.drafts} drafts", spans, hints)

    def retry(subset: Sequence[Line]) -> Failure | None:
        outcome = Pipeline(program, subset, deadline).run()
        return outcome if isinstance(outcome, Failure) else None

    def near_miss(subset: Sequence[Line], relaxed: RequireLine) -> Verdict | None:
        """The verdict on one requirement, in the level that comes of making it a preference."""
        soft = _preferred(relaxed)
        trial = Pipeline(
            program, [*(line for line in subset if line is not relaxed), soft], deadline
        )
        if isinstance(outcome := trial.run(), Failure):
            return None
        verdicts = report_builder.verdicts(
            outcome.world, trial.solver.require_lines, outcome.results
        )
        return list(verdicts.values())[-1]

    raise explain(lines, result, retry, near_miss, program.seed, pipeline.drafts, program.geometry)
