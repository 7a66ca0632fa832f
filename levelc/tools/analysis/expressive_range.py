"""The expressive range of a grammar: what many seeds measure, use and cost."""

from __future__ import annotations

import csv
import io
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import tee

from levelc.base.budget import Budget
from levelc.base.errors import InputError, LevelcError, Unsatisfied, suggest_or_list
from levelc.base.snapshot import Snapshot
from levelc.model.level import Json
from levelc.runtime import level_jobs
from levelc.runtime.arguments import DEFAULT_BUDGET, Name, Parameters, typed
from levelc.runtime.workers import Job, run, run_seeds
from levelc.tools.analysis.measures import ON_REQUEST, Figure
from levelc.tools.analysis.study import Study, study_seed


@dataclass
class ExpressiveRange:
    """`uses` counts each rule, block and pattern, and `used_in` the levels that have it.

    `failures` counts, for each line, the attempts that it cost in levels that were built.
    """

    snapshot: Snapshot
    measures: dict[int | str, dict[str, Figure | None]] = field(default_factory=dict)
    failed: list[int | str] = field(default_factory=list)
    uses: Counter[str] = field(default_factory=Counter)
    used_in: Counter[str] = field(default_factory=Counter)
    failures: Counter[str] = field(default_factory=Counter)
    drafts: int = 0
    seconds: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))

    @property
    def names(self) -> list[str]:
        return list(next(iter(self.measures.values())))

    def add(self, seed: int | str, study: Study) -> None:
        self.measures[seed] = study.measures
        self.uses.update(study.uses)
        self.used_in.update(name for name, count in study.uses.items() if count)
        self.failures.update(study.failures)
        self.drafts += study.drafts
        for phase, seconds in study.seconds.items():
            self.seconds[phase] += seconds

    def column(self, name: str) -> dict[int | str, Figure]:
        return {seed: figure for seed, row in self.measures.items() if (figure := row[name])}

    def to_csv(self) -> str:
        text = io.StringIO()
        rows = (
            [seed, *(f and f.value for f in row.values())] for seed, row in self.measures.items()
        )
        # A spreadsheet would run a text seed that looks like a formula.
        guarded = (
            [f"'{s}" if isinstance(s, str) and s[:1] in "=+-@\t" else s, *rest] for s, *rest in rows
        )
        csv.writer(text).writerows([["seed", *self.names], *guarded])
        return text.getvalue()

    def to_json(self) -> dict[str, Json]:
        return {
            "grammar": self.snapshot.root,
            "parameters": self.snapshot.given,
            "levels": [
                {"seed": seed} | {name: f and f.value for name, f in row.items()}
                for seed, row in self.measures.items()
            ],
            "failed": self.failed,
            "rules": {
                name: {"uses": uses, "levels": self.used_in[name]}
                for name, uses in self.uses.items()
            },
            "drafts": self.drafts,
            "failed_attempts": dict(self.failures.most_common()),
            "seconds": {phase: round(seconds, 3) for phase, seconds in self.seconds.items()},
        }


def expressive_range(
    grammar: Name,
    seeds: Iterable[int | str],
    params: Parameters | None = None,
    *,
    needs: Sequence[str] = (),
    jobs: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
    on_seed: Callable[[int | str, LevelcError | None], None] = lambda seed, error: None,
) -> ExpressiveRange:
    """Survey the seeds. It stops at once if one of the measures that it `needs` doesn't exist."""
    snapshot = run(Job.of(level_jobs.snapshot, os.fspath(grammar), typed(params)), budget)
    survey, (asked, answered) = ExpressiveRange(snapshot), tee(seeds)
    studied = partial(study_seed, also=tuple(needs))
    with closing(run_seeds(studied, snapshot, map(str, asked), budget, jobs)) as results:
        for result, seed in zip(results, answered, strict=True):
            if isinstance(result, InputError):
                raise result
            if isinstance(result, LevelcError):
                survey.failed.append(seed)
            else:
                survey.add(seed, result)
                for needed in set(needs) - set(survey.names):
                    raise InputError(
                        f"unknown measure `{needed}`",
                        hints=suggest_or_list(needed, [*survey.names, *ON_REQUEST]),
                    )
            on_seed(seed, result if isinstance(result, LevelcError) else None)
    if not survey.measures:
        raise Unsatisfied("none of the seeds could be built", hints=["`levelc build` says why"])
    return survey
