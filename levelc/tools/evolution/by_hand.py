"""`levelc.breed`: a sheet of levels at a time, from the favourites of earlier sheets."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import accumulate, combinations
from pathlib import Path
from typing import Any, NamedTuple

from levelc.algorithms.grid import bounds_of
from levelc.base.budget import Budget
from levelc.base.dice import Dice
from levelc.base.errors import InputError, LevelcError, Unsatisfied
from levelc.base.snapshot import canonical
from levelc.compile.compiler import canonical_seed
from levelc.model.level import Json
from levelc.runtime import level_jobs
from levelc.runtime.arguments import DEFAULT_BUDGET, Name, Parameters, typed
from levelc.runtime.workers import Job, run
from levelc.tools.evolution import records, trials
from levelc.tools.evolution.evaluator import Evaluator, evaluator_for, first_fault
from levelc.tools.evolution.folder import Folder
from levelc.tools.evolution.genomes import Genome, Tree
from levelc.tools.evolution.locks import Lock
from levelc.tools.evolution.parameters import VariedParameter
from levelc.tools.evolution.runs import Names, Result, check_population, exhibits, listed
from levelc.tools.evolution.trials import Trial
from levelc.tools.evolution.variation import OPERATORS, Mating, random_genome

# Changes that the eye can see, and how often each is made.
_CHANGES = {
    "new map": 1,
    "derive again": 5,
    "choose again": 2,
    "large nudge": 2,
    "large turn": 3,
    "graft": 2,
    "cross": 5,
}
_TRIES = 20  # For each place on a sheet.
_WHOLE_REACH = 16  # A power of two, so that shares of it are exact.
_CHOOSY_TRIES = 8  # Of those, how many may go on finding children that don't look alike.
_ALIKE = 0.12  # The share of their filled cells in which two that look alike may differ.


class Sheet(NamedTuple):
    """Its `results` are fewer than were asked for if no more kept the locks.

    `locked` says of each lock which cells it kept.
    """

    path: Path
    results: list[Result]
    locked: tuple[str, ...] = ()


class _Pairing(NamedTuple):
    parents: Sequence[Tree]
    locks: Sequence[tuple[Lock, Tree]]
    varied: Sequence[VariedParameter]

    def child(self, dice: Dice) -> Genome:
        parent, mate = (self.parents[dice.below(len(self.parents))] for _ in range(2))
        # One change in a large tree is hard to see, so some children have several.
        genome, changes = parent.genome, 1 + dice.below(min(len(parent.rolling) // 2 + 1, 8))
        for _ in range(_TRIES):
            name = list(_CHANGES)[dice.weighted(list(_CHANGES.values()))]
            mating = Mating(Tree(genome, parent.genes), mate, self.varied, dice)
            if changed := OPERATORS[name](mating):
                genome, changes = changed, changes - 1
            if not changes or genome.seed != parent.genome.seed:
                break
        # What reaches a locked region may spoil it, so children leave some of that be as well.
        reach = dice.below(_WHOLE_REACH + 1) / _WHOLE_REACH
        if self.locks and dice.below(2):
            genome = genome._replace(given=self.locks[0][1].genome.given)
        for lock, owner in self.locks:
            genome = lock.restored(genome, parent, owner, reach)
        return genome


def matchmaker(
    evaluator: Evaluator,
    parents: Sequence[Tree],
    locks: Sequence[tuple[Lock, Tree]],
    varied: Sequence[VariedParameter],
    stand_ins: Mapping[str, str] | None = None,
) -> Callable[[Dice], Genome]:
    """What gives a child, or with no parents a new map. The evaluator then checks the locks."""
    for (first, _), (second, _) in combinations(locks, 2):
        if reason := first.contents.clash_with(second.contents):
            message = f"the locks on {first.name} and {second.name} clash: {reason}"
            raise InputError(message, hints=["no child can keep both, so leave one out"])
    evaluator.request = evaluator.request._replace(locks=tuple(lock for lock, _ in locks))
    if not parents:
        return partial(random_genome, {**evaluator.snapshot.given, **(stand_ins or {})}, varied)
    return _Pairing(parents, locks, varied).child


def breed(
    grammar: Name,
    folder: Name,
    pick: Sequence[int] = (),
    lock: Names = (),
    *,
    seed: int | str = 1,
    params: Parameters | None = None,
    vary: Names | None = None,
    population: int = 12,
    jobs: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
    on_progress: Callable[[int, int], object] = lambda done, total: None,
) -> Sheet:
    """Add a sheet to a folder: children of the levels that you `pick`, or else new maps.

    A `lock` is a region of the first pick, such as "patch_2", or of any level: "7:patch_2".
    Its tiles, heights and entities are the same in every child.
    """
    check_population(population)
    name, given, seed = os.fspath(grammar), typed(params), canonical_seed(str(seed))
    snapshot = run(Job.of(level_jobs.snapshot, name, given), budget)
    vary = None if vary is None else listed(vary)
    _, varied = run(Job.of(trials.terms, name, given, [], vary), budget)
    stand_ins = run(Job.of(trials.stand_ins, name, given, [p.name for p in varied]), budget)
    settings = {"method": "by hand", "seed": seed, "varied parameters": [p.name for p in varied]}
    store = Folder(Path(folder), snapshot, settings)
    levels, sheets = store.state.get("levels", []), store.state.get("sheets", [])
    regions = [_region(text, pick) for text in listed(lock)]
    needed = list(dict.fromkeys([*pick, *(number for number, _ in regions)]))
    for number in (number for number in needed if not 1 <= number <= len(levels)):
        hint = f"its sheets show 1 to {len(levels)}" if levels else "start with --by-hand"
        raise InputError(f"{folder} has no level {number}", hints=[hint])

    with evaluator_for(snapshot, None, jobs, budget) as evaluator:
        trees = dict(zip(needed, evaluator.trees([levels[n - 1] for n in needed]), strict=True))
        locks = [(_lock(evaluator, levels, number, id_), trees[number]) for number, id_ in regions]
        for text, (own, _) in zip(listed(lock), locks, strict=True):
            _check_meaning(evaluator, store.state, text, pick[0], own)
        child = matchmaker(evaluator, [trees[number] for number in pick], locks, varied, stand_ins)
        dice = Dice(seed.encode()).fork("by hand", len(sheets))
        known = [levels[number - 1] for number in needed]
        brood = brood_of(evaluator, child, dice, known, population, on_progress)
        results = [
            Result(number, {}, records.recipe_for(snapshot, t.genome, t.fingerprint, {}))
            for number, t in enumerate(brood, len(levels) + 1)
        ]
        sheet = f"sheet-{len(sheets) + 1}.png"
        made, shown = exhibits(evaluator, results, sheet, stand_ins, with_regions=True)
    kept = ("fingerprint", "seed", "parameters", "overrides")
    state = {
        "levels": [*levels, *({key: result.recipe[key] for key in kept} for result in results)],
        "sheets": [*sheets, {"pick": list(pick), "lock": listed(lock), "levels": len(results)}],
    }
    store.save(state, made)
    return Sheet(store.path / sheet, shown, tuple(_extent(own) for own, _ in locks))


def _region(text: str, pick: Sequence[int]) -> tuple[int, str]:
    if not pick:
        raise InputError("a lock keeps part of a level that you pick", hints=["add --pick"])
    number, _, region = text.rpartition(":")
    if number and not (number.isdecimal() and len(number) < 10):
        raise InputError(f"`{text}` is not a lock", hints=["write patch_2, or 7:patch_2"])
    return int(number or pick[0]), region


def _lock(evaluator: Evaluator, levels: Sequence[Json], number: int, region: str) -> Lock:
    genome, name = Genome.from_json(levels[number - 1]), f"{region} of level {number}"
    return evaluator.lock(genome, region, name)


def _check_meaning(evaluator: Evaluator, state: Json, text: str, number: int, lock: Lock) -> None:
    """Regions are numbered by where they are, so a child may give a kept one's id to another."""
    ends = accumulate(sheet["levels"] for sheet in state["sheets"])
    sheet = next(sheet for sheet, end in zip(state["sheets"], ends, strict=True) if number <= end)
    earlier = (_region(other, sheet["pick"]) for other in sheet["lock"])
    kept = {
        owner: _lock(evaluator, state["levels"], owner, id_)
        for owner, id_ in earlier
        if id_ == text
    }
    if kept and all(other.contents.mark != lock.contents.mark for other in kept.values()):
        owner, before = next(iter(kept.items()))
        raise InputError(
            f"in level {number}, `{text}` is not the part that was locked when it was bred",
            hints=[
                f"to keep {_extent(before)}, give --lock {owner}:{text}",
                f"to keep {_extent(lock)}, give --lock {number}:{text}",
            ],
        )


def _extent(lock: Lock) -> str:
    geometry, cells, *_ = lock.contents
    low, high = map(geometry.shown, bounds_of(cells, geometry.size))
    return f"{lock.name}, from {low} to {high}"


def _look_alike(first: Trial, second: Trial) -> bool:
    a, b = first.glance, second.glance
    return a.shape == b.shape and bool((a != b).sum() < _ALIKE * ((a != 0) | (b != 0)).sum())


def brood_of(
    evaluator: Evaluator,
    child: Callable[[Dice], Genome],
    dice: Dice,
    known: Sequence[dict[str, Any]],
    wanted: int,
    on_progress: Callable[[int, int], object],
) -> list[Trial]:
    """Levels that differ from each other and from their parents, and keep the locks."""
    marks = {Genome.from_json(entry).mark for entry in known}
    looks = {(entry["fingerprint"], canonical(entry["parameters"])) for entry in known}
    brood: list[Trial] = []
    twins: list[Trial] = []  # Which fill the places that are left.
    faults, tried = [], 0
    kept: list[tuple[bool, ...]] = []
    while len(brood) < wanted and tried < _TRIES * wanted:
        if tried >= _CHOOSY_TRIES * wanted and len(brood) + len(twins) >= wanted:
            break
        batch = [child(dice.fork(tried + place)) for place in range(max(4, wanted - len(brood)))]
        fresh = {genome.mark: genome for genome in batch if genome.mark not in marks}
        tried, marks = tried + len(batch), marks | fresh.keys()
        for trial in evaluator.trials(fresh.values()):
            if isinstance(trial, LevelcError):
                faults.append(trial)
                continue
            kept.append(trial.locks_kept)
            if all(trial.locks_kept) and len(brood) < wanted:
                look = (trial.fingerprint, canonical(trial.genome.given))
                if look not in looks:
                    is_twin = known and any(_look_alike(trial, other) for other in brood)
                    (twins if is_twin else brood).append(trial)
                looks.add(look)
                on_progress(len(brood), wanted)
    brood += twins[: wanted - len(brood)]
    if not brood and faults and not known:
        raise first_fault(faults)
    if not brood:
        hints = ["the grammar may leave nothing to chance"]
        if locks := evaluator.request.locks:
            hints = [
                *(
                    f"{sum(k[n] for k in kept)} of the {len(kept)} that built kept {lock.name}"
                    for n, lock in enumerate(locks)
                ),
                "lock less",
                "a step over the whole level, such as `erode`, changes every region",
            ]
        if len(locks) > 1 and len({canonical(e["parameters"]) for e in known}) > 1:
            hints.append("the levels differ in their parameters, and a child can have only one set")
        raise Unsatisfied(
            f"none of {tried} children was new and kept all that it must", hints=hints
        )
    return brood
