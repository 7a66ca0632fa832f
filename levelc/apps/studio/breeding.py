"""Children of the levels that were picked in the page."""

from __future__ import annotations

from collections.abc import Callable

from levelc.apps.studio.lock_status import part_of
from levelc.apps.studio.page_builds import genome_of
from levelc.base.budget import Budget
from levelc.base.dice import Dice
from levelc.base.errors import InputError
from levelc.model.level import Json
from levelc.runtime import level_jobs
from levelc.runtime.workers import Job, run
from levelc.tools.evolution import trials
from levelc.tools.evolution.by_hand import brood_of, matchmaker
from levelc.tools.evolution.evaluator import evaluator_for
from levelc.tools.evolution.genomes import Tree


def breed(grammar: str, asked: Json, budget: Budget, jobs: int, check: Callable[[], None]) -> Json:
    """The parameters that the grammar varies may change, unless the user has set them."""
    given, genomes = asked["parameters"], list(map(genome_of, asked["parents"]))
    if any(lock["parent"] >= len(genomes) for lock in asked["locks"]):
        raise InputError("a lock keeps part of a level that you pick")
    snapshot = run(Job.of(level_jobs.snapshot, grammar, given), budget, check)
    _, varied = run(Job.of(trials.terms, grammar, given, [], None), budget, check)
    with evaluator_for(snapshot, None, jobs, budget) as evaluator:
        evaluator.meanwhile = check
        parents = evaluator.proven(genomes)
        trees = [Tree(parent.genome, parent.genes) for parent in parents]
        locked = []
        for sent in asked["locks"]:
            tree = trees[int(sent["parent"])]
            lock = evaluator.lock(tree.genome, part_of(sent["part"]), sent["name"])
            if lock.contents.mark != sent["mark"]:
                message = f"the lock on {lock.name} no longer applies, as its cells have changed"
                raise InputError(message, hints=["undo the change, or remove the lock"])
            locked.append((lock, tree))
        child = matchmaker(evaluator, trees, locked, varied)
        known = [{**p.genome.to_json(), "fingerprint": p.fingerprint} for p in parents]
        dice = Dice(asked["seed"].encode())
        brood = brood_of(
            evaluator, child, dice, known, int(asked["count"]), lambda done, total: None
        )
    return [trial.genome.to_json() for trial in brood]
