"""`levelc.evolve`: a search from its start, or from where its folder left off."""

from __future__ import annotations

import csv
import io
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from levelc.base import json_text, limits
from levelc.base.budget import Budget
from levelc.base.errors import InputError
from levelc.base.snapshot import Snapshot
from levelc.compile.compiler import canonical_seed
from levelc.export.pictures.contact_sheet import contact_sheet
from levelc.model.level import Level
from levelc.runtime import level_jobs
from levelc.runtime.arguments import DEFAULT_BUDGET, Name, Parameters, typed
from levelc.runtime.workers import Job, run
from levelc.tools.evolution import records, trials
from levelc.tools.evolution.evaluator import Evaluator, evaluator_for
from levelc.tools.evolution.folder import Folder
from levelc.tools.evolution.genomes import Genome
from levelc.tools.evolution.objectives import (
    AIM,
    LIKENESS,
    MAXIMIZE,
    MINIMIZE,
    Objective,
    ScoreFunction,
    Scorer,
    target_of,
)
from levelc.tools.evolution.search import Generation, Search
from levelc.tools.evolution.selection import require_pymoo

Names = str | Sequence[str]


class Result(NamedTuple):
    """`levelc.from_recipe(result.recipe)` builds the level. `number` is its own on the sheet."""

    number: int
    scores: Mapping[str, float]
    recipe: records.Record
    regions: tuple[str, ...] = ()

    def of(self, genome: Genome, fingerprint: str) -> Result:
        """With the recipe of another build of it."""
        return self._replace(recipe={**self.recipe, **genome.to_json(), "fingerprint": fingerprint})


class Evolution(NamedTuple):
    """`results` are the Pareto front, or for one objective the best few, the best first."""

    results: list[Result]
    log: list[Generation]

    @property
    def best(self) -> Result:
        return self.results[0]


def listed(names: Names) -> list[str]:
    """From one name or several, with or without commas."""
    texts = [names] if isinstance(names, str) else names
    return [name.strip() for text in texts for name in text.split(",") if name.strip()]


def check_population(population: int) -> None:
    if not 2 <= population <= limits.POPULATION:
        raise InputError(f"the population must be from 2 to {limits.POPULATION}")


def evolve(
    grammar: Name,
    seed: int | str = 1,
    params: Parameters | None = None,
    *,
    maximize: Names = (),
    minimize: Names = (),
    aim: Mapping[str, float | str] | None = None,
    like: Name | Level | None = None,
    score: str | ScoreFunction | None = None,
    vary: Names | None = None,
    generations: int = 50,
    population: int = 12,
    at_random: bool = False,
    folder: Name | None = None,
    jobs: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
    on_progress: Callable[[int, int], object] = lambda done, total: None,
) -> Evolution:
    """Search for the best levels of a grammar, building `population` in each generation.

    Any objective given here replaces all the grammar's own, as `vary` does its `vary` lines.
    With a `folder`, results are written there, and a run that it holds goes on to `generations`.
    `at_random` is the baseline to compare with: every level has a new seed and parameters.
    """
    check_population(population)
    if not 1 <= generations <= limits.GENERATIONS:
        raise InputError(f"the number of generations must be from 1 to {limits.GENERATIONS:,}")
    stated = [
        *(Objective(name, MAXIMIZE) for name in listed(maximize)),
        *(Objective(name, MINIMIZE) for name in listed(minimize)),
        *(Objective(name, AIM, target_of(value)) for name, value in (aim or {}).items()),
    ]
    name, given, seed = os.fspath(grammar), typed(params), canonical_seed(str(seed))
    snapshot = run(Job.of(level_jobs.snapshot, name, given), budget)
    replaced = stated if stated or like is not None or score is not None else None
    vary = None if vary is None else listed(vary)
    objectives, varied = run(Job.of(trials.terms, name, given, replaced, vary), budget)
    _check(objectives, like is not None, score is not None, snapshot)
    like = like if like is None or isinstance(like, Level) else os.fspath(like)
    target = None if like is None else run(Job.of(trials.target, name, like), budget)
    scorer = None if score is None else Scorer(score)
    settings = {
        "method": "random search" if at_random else "evolution",
        "seed": seed,
        "objectives": [[*objective] for objective in objectives],
        "target": target and target.identity,
        "score function": scorer and scorer.identity,
        "varied parameters": [param.name for param in varied],
        "population": population,
    }
    store = None if folder is None else Folder(Path(folder), snapshot, settings)
    starts = {param.name: param.start for param in varied}
    stand_ins = run(Job.of(trials.stand_ins, name, given, list(starts)), budget)
    start = Genome(seed, {**snapshot.given, **stand_ins, **starts})
    with evaluator_for(snapshot, target, jobs, budget) as evaluator:
        measures = tuple(objective.name for objective in objectives)
        evaluator.request = evaluator.request._replace(measures=measures, wants_level=bool(scorer))
        search = Search(evaluator, start, objectives, varied, scorer, population, at_random)
        if store and store.state:
            search.resume(store.state)
        done = count(len(search.log) * population + 1)
        while len(search.log) < generations:
            search.advance(lambda: on_progress(next(done), generations * population))
            if store:
                store.save(search.to_json(), {"log.csv": _table(search.log)})
        results = [
            Result(
                number, c.scores, records.recipe_for(snapshot, c.genome, c.fingerprint, c.scores)
            )
            for number, c in enumerate(search.best, 1)
        ]
        if store:
            made, results = exhibits(evaluator, results, "sheet.png", stand_ins)
            store.save(search.to_json(), made | {"log.csv": _table(search.log)}, tidy=True)
        elif stand_ins:
            built = evaluator.proven(c.genome.finished(stand_ins) for c in search.best)
            results = [
                result.of(trial.genome, trial.fingerprint)
                for result, trial in zip(results, built, strict=True)
            ]
    return Evolution(results, search.log)


def _check(objectives: Sequence[Objective], like: bool, score: bool, snapshot: Snapshot) -> None:
    if not (objectives or like or score):
        raise InputError(
            f"{Path(snapshot.root).stem.rpartition(':')[2]} doesn't say what to evolve it for",
            hints=[
                "add a line such as `maximize openness`, or give --maximize openness",
                "or choose by eye, with --by-hand",
            ],
        )
    if like and any(objective.name == LIKENESS for objective in objectives):
        raise InputError(f"--like gives a score called `{LIKENESS}`, so rename the measure")
    if len(objectives) + like + score > 1:
        require_pymoo()


def exhibits(
    evaluator: Evaluator,
    results: Sequence[Result],
    sheet: str,
    stand_ins: Collection[str],
    with_regions: bool = False,
) -> tuple[dict[str, bytes], list[Result]]:
    """Each result's recipe and picture and a sheet of them all, by file name, and the results."""
    genomes = [Genome.from_json(result.recipe).finished(stand_ins) for result in results]
    made, entries, shown = {}, [], []
    for bred, genome, (png, ids, chart, fingerprint) in zip(
        results, genomes, evaluator.portraits(genomes, with_regions), strict=True
    ):
        result = bred.of(genome, fingerprint)
        made[f"{result.number}.recipe.json"] = json_text.encode(result.recipe)
        made[f"{result.number}.png"] = png
        made |= {f"{result.number}.regions.png": chart} if chart else {}
        caption = "  ".join(f"{name} {score:.4g}" for name, score in result.scores.items())
        if len(caption) > 36:
            caption = "  ".join(f"{score:.4g}" for score in result.scores.values())
        entries.append((result.number, caption, png))
        shown.append(result._replace(regions=ids))
    return made | {sheet: contact_sheet(entries)}, shown


def _table(log: Sequence[Generation]) -> bytes:
    text = io.StringIO()
    heading = ["generation", "evaluations", "failed", "front", *log[0].best]
    csv.writer(text).writerows([heading, *([*line[:4], *line.best.values()] for line in log)])
    return text.getvalue().encode()
