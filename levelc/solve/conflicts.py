"""When no attempt works: finding a minimal set of lines that can't be met together."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from levelc import limits
from levelc.errors import Unsatisfied
from levelc.solve.units import Failure, Line

Retry = Callable[[Sequence[Line]], Failure | None]


def explain(lines: Sequence[Line], failure: Failure, retry: Retry, seed: str) -> Unsatisfied:
    """`retry` runs every attempt again with only the given lines. It may raise TimeoutError."""
    conflict, minimal = list(lines), False

    def narrowed(trial: list[Line], failed: Failure) -> list[Line]:
        suspects = [line for line in trial if any(line is blamed for blamed in failed.blamed)]
        return suspects if len(suspects) < len(trial) and retry(suspects) else trial

    try:
        conflict = narrowed(conflict, failure)
        # Without one line the drafts come out differently, so start over after each removal.
        while not minimal:
            for line in reversed(conflict):
                trial = [other for other in conflict if other is not line]
                if trial and (failed := retry(trial)):
                    conflict = trial
                    conflict = narrowed(trial, failed)
                    break
            else:
                minimal = True
    except TimeoutError:
        pass

    spans = sorted(
        (line.span for line in conflict if line.span), key=lambda s: (s.source.name, s.start)
    )
    tried = f"none of {limits.DRAFTS} layouts met"
    if len(spans) == 1:
        hints = [
            "loosen it, or give the solver more to choose from: `scatter open`, `spare`, `either`"
        ]
        return Unsatisfied(f"{tried} this line (seed {seed})", spans, hints)
    hint = (
        "each holds without the other"
        if len(spans) == 2
        else "without any one of them, the rest can be met"
    )
    if not minimal:
        hint = "fewer lines may be to blame: time ran out while narrowing them down"
    return Unsatisfied(f"{tried} these lines together (seed {seed})", spans, [hint])
