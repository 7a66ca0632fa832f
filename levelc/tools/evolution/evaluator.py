"""Building genomes in the workers, from a snapshot of the grammar."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from levelc.base.budget import Budget
from levelc.base.errors import InputError, LevelcError, Unsatisfied
from levelc.base.snapshot import Snapshot
from levelc.runtime.workers import Job, run_all, unless_failed
from levelc.tools.evolution.genomes import Genome, Tree
from levelc.tools.evolution.likeness import Target
from levelc.tools.evolution.locks import Lock, Part
from levelc.tools.evolution.trials import Portrait, Trial, TrialRequest, lock, portrait, trial

R = TypeVar("R")


@dataclass
class Evaluator:
    snapshot: Snapshot
    folder: str
    request: TrialRequest
    jobs: int | None
    budget: Budget
    meanwhile: Callable[[], object] = list  # It may raise, to stop the work.

    def _run(self, jobs: Iterable[Job[R]]) -> Iterator[R | LevelcError]:
        work = (job.in_folder(self.folder) for job in jobs)
        return run_all(work, self.budget, self.jobs, self.meanwhile)

    def portraits(self, genomes: Iterable[Genome], with_regions: bool) -> list[Portrait]:
        jobs = (Job.of(portrait, self.request.grammar, genome, with_regions) for genome in genomes)
        return list(map(unless_failed, self._run(jobs)))

    def lock(self, genome: Genome, part: Part, name: str) -> Lock:
        (result,) = self._run([Job.of(lock, self.request.grammar, genome, part, name)])
        return unless_failed(result)

    def trials(self, genomes: Iterable[Genome]) -> Iterator[Trial | LevelcError]:
        """Dice can lead a grammar into an error, such as a division by zero: that is a failure.

        A budget that runs out stops the run, as it would differ from one machine to the next.
        """
        for result in self._run(Job.of(trial, self.request, genome) for genome in genomes):
            yield result if isinstance(result, InputError | Unsatisfied) else unless_failed(result)

    def proven(self, genomes: Iterable[Genome]) -> list[Trial]:
        """Of genomes that are known to build."""
        jobs = (Job.of(trial, TrialRequest(self.request.grammar), genome) for genome in genomes)
        return list(map(unless_failed, self._run(jobs)))

    def trees(self, saved: Sequence[Mapping[str, Any]]) -> list[Tree]:
        """Of genomes that were saved with their fingerprints."""
        trials = self.proven(map(Genome.from_json, saved))
        if [built.fingerprint for built in trials] != [entry["fingerprint"] for entry in saved]:
            hint = "go on with the version of levelc that began it, or name another folder with -o"
            raise InputError("the saved run no longer gives the levels that it did", hints=[hint])
        return [Tree(built.genome, built.genes) for built in trials]


def first_fault(faults: Sequence[LevelcError]) -> LevelcError:
    """For when nothing could be built."""
    error = faults[0]
    hints = (*error.diagnostic.hints, f"all {len(faults)} levels that were tried were dropped")
    error.diagnostic = error.diagnostic._replace(hints=hints)
    return error


@contextmanager
def evaluator_for(
    snapshot: Snapshot, target: Target | None, jobs: int | None, budget: Budget
) -> Iterator[Evaluator]:
    with snapshot.unpacked() as (folder, name):
        file = Path(folder).with_name("target")  # So that each worker reads it only once.
        if target:
            file.write_bytes(pickle.dumps(target))
        yield Evaluator(
            snapshot, folder, TrialRequest(name, (), str(file) if target else None), jobs, budget
        )
