"""When no attempt works: finding a minimal set of lines that can't be met together."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress

from levelc.base.errors import IN_ONE_DRAFT, SHOW_MISS, Unsatisfied
from levelc.language.program import PlaceLine, RequireLine
from levelc.model.geometry import Geometry
from levelc.model.report import RULINGS, Verdict
from levelc.solve.requirement_solver import Failure, Line

Retry = Callable[[Sequence[Line]], Failure | None]
NearMiss = Callable[[Sequence[Line], RequireLine], Verdict | None]


def explain(
    lines: Sequence[Line],
    failure: Failure,
    retry: Retry,
    near_miss: NearMiss,
    seed: str,
    drafts: int,
    geometry: Geometry,
) -> Unsatisfied:
    """`retry` runs every attempt again with only the given lines. It may raise TimeoutError."""
    conflict, hints = list(lines), ["fewer lines may be to blame: time ran out narrowing them down"]
    met: set[tuple[int, ...]] = set()
    with suppress(TimeoutError):
        # Without a line the drafts come out differently, so start over after each removal.
        while smaller := _smaller(conflict, failure, retry, met):
            conflict, failure = smaller
        hints = [] if len(conflict) == 1 else ["each holds without the other"]
        hints = ["without any one of them, the rest can be met"] if len(conflict) > 2 else hints
        require_lines = [line for line in conflict if isinstance(line, RequireLine)]
        if failure.note:
            hints.append(f"in the last draft, {failure.note}")
        elif require_lines and (verdict := near_miss(conflict, last := require_lines[-1])):
            name = last.requirement.name
            for miss in verdict.violations[:1]:
                where = f" at {geometry.shown(miss.at)}" if miss.at else ""
                ruling = f" ({RULINGS[miss.ruling]})" if miss.ruling else ""
                hints += [
                    f"{IN_ONE_DRAFT}, `{name}` fails{where}: {miss.message}{ruling}",
                    SHOW_MISS,
                ]
            if verdict.ok and last.header.heuristic:
                hints.append(
                    f"`{name}` is met when it is only preferred: if you have loosened its rules, "
                    "its `%! heuristic` line may still ask for more"
                )

    spans = sorted(
        {line.span for line in conflict if line.span}, key=lambda s: (s.source.name, s.start)
    )
    what = "this line" if len(spans) == 1 else "these lines together"
    return Unsatisfied(f"none of {drafts} drafts met {what} (seed {seed})", spans, hints)


def _smaller(
    conflict: list[Line], failure: Failure, retry: Retry, met: set[tuple[int, ...]]
) -> tuple[list[Line], Failure] | None:
    """A part of the conflict that still fails. `met` gains the parts that turn out not to."""
    suspects = [line for line in conflict if any(line is blamed for blamed in failure.blamed)]
    # With no requirement to solve, even forty drafts are quick.
    places: list[Line] = [line for line in conflict if isinstance(line, PlaceLine)]
    places *= any(isinstance(line, PlaceLine) for line in suspects)
    all_but_one = (
        [other for other in conflict if other is not line] for line in reversed(conflict)
    )
    for trial in (places, suspects, *all_but_one):
        if 0 < len(trial) < len(conflict) and (key := tuple(map(id, trial))) not in met:
            if failed := retry(trial):
                return trial, failed
            met.add(key)
    return None
