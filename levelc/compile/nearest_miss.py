"""The nearest miss: the level that comes of asking less of the lines to blame."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from levelc.algorithms.grid import position
from levelc.base.errors import InputError, LevelcError, Span, Unsatisfied
from levelc.compile import report_builder
from levelc.compile.assembly import assembled
from levelc.compile.pipeline import Pipeline, Progress, generate
from levelc.language.program import PlaceLine, Program, RequireLine
from levelc.model.history import PLACE
from levelc.model.level import Level
from levelc.model.report import Verdict, Violation

Line = tuple[str, int]  # A file's name, and a line's number in it.
_Outcome = tuple[Pipeline, Progress]
_Line = TypeVar("_Line", bound=RequireLine | PlaceLine)


class NoLayout(Unsatisfied):
    """A step stopped every draft, so no `place` or `require` line was missed by any."""


def _line_at(span: Span) -> Line:
    return span.source.name, span.line


def lines_of(error: LevelcError) -> list[Line]:
    return list(map(_line_at, error.diagnostic.spans))


def nearest_miss(program: Program, blamed: Collection[Line], deadline: float | None) -> Level:
    """The program is used up. The report has its lines as written, and no recipe gives the level.

    Past the deadline, no more time goes into making the miss a nearer one.
    """
    if program.names.is_endless:
        raise InputError("an endless level has no requirements to miss")
    place_lines, require_lines = list(program.place_lines), list(program.require_lines)
    every: list[RequireLine | PlaceLine] = [*place_lines, *require_lines]
    program.keeps_misses = not _to_blame(every, blamed)
    pipeline, progress = _eased(program, blamed, deadline)
    level = assembled(pipeline, progress, routes=False)
    verdicts = {f"settle#{n}": miss for n, miss in enumerate(progress.misses, 1)}
    for number, line in enumerate(place_lines, 1):
        if shortfall := _shortfall(line, level):
            name = f"place {line.kind}"
            verdicts[f"{name}#{number}" if name in verdicts else name] = shortfall
    verdicts |= report_builder.verdicts(progress.world, require_lines, progress.results)
    return replace(
        level,
        requirements=tuple(line.requirement for line in require_lines),
        report=level.report._replace(requirements=verdicts),
        warnings=tuple(program.names.warnings),
    )


def _eased(program: Program, blamed: Collection[Line], deadline: float | None) -> _Outcome:
    """A `require` that is to blame becomes a `prefer`. If none is, a `place` asks for fewer."""
    while True:
        firm = _to_blame(_firm(program), blamed)
        program.require_lines = [
            line._replace(requirement=line.requirement._replace(soft=True))
            if line in firm
            else line
            for line in program.require_lines
        ]
        if not firm and (place_lines := _to_blame(program.place_lines, blamed)):
            index = program.place_lines.index(place_lines[-1])
            if outcome := _with_fewer(program, index, deadline):
                return outcome
            del program.place_lines[index]
        try:
            return generate(program, deadline, logged=True)
        except Unsatisfied as error:
            blamed = lines_of(error)
            left: list[RequireLine | PlaceLine] = [*_firm(program), *program.place_lines]
            if not _to_blame(left, blamed):
                if program.keeps_misses:
                    raise
                program.keeps_misses = True


def _firm(program: Program) -> list[RequireLine]:
    return [line for line in program.require_lines if not line.requirement.soft]


def _to_blame(lines: Sequence[_Line], blamed: Collection[Line]) -> list[_Line]:
    return [c for c in lines if c.span and _line_at(c.span) in blamed]


def _with_fewer(program: Program, index: int, deadline: float | None) -> _Outcome | None:
    """Searches for the most that one `place` line can ask for, while all the other lines hold."""
    line, best = program.place_lines[index], None
    step = line.set_size
    numbers = range(step, line.number, step)
    with suppress(TimeoutError):
        while numbers:
            at = len(numbers) // 8  # Not the middle: a failure takes all the drafts, a success few.
            lines: list[PlaceLine | RequireLine] = [*program.place_lines, *program.require_lines]
            lines[index] = line._replace(number=numbers[at])
            trial = Pipeline(program, lines, deadline if best else None, logged=True)
            if isinstance(result := trial.run(), Progress):
                best, numbers = (trial, result), numbers[at + 1 :]
            else:
                numbers = numbers[:at]
    return best


def _shortfall(line: PlaceLine, level: Level) -> Verdict | None:
    """It marks those that were placed, which is all that can be shown of those that weren't."""
    assert level.history and line.span
    records = [d for d in level.history.records if d.kind == PLACE and d.span == line.span]
    cells = [position(c, level.size) for d in records for s in d.strokes for c in s.cells.tolist()]
    if len(cells) >= line.number:
        return None
    message = f"only {len(cells)} of {line.number} placed"
    violation = Violation(message.replace(" ", "_"), min(cells, default=None), message, (*cells,))
    return Verdict(line.span.text, False, (violation,))
