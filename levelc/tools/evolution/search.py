"""The search: each generation breeds from the survivors, and the best of both survive."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from levelc.base.dice import Dice
from levelc.base.errors import InputError, LevelcError, Unsatisfied
from levelc.tools.evolution.credit import Credit
from levelc.tools.evolution.evaluator import Evaluator, first_fault
from levelc.tools.evolution.genomes import Candidate, Genome, Tree
from levelc.tools.evolution.objectives import AIM, Objective, Scorer, check_aim, objectives_of
from levelc.tools.evolution.parameters import VariedParameter
from levelc.tools.evolution.selection import Costs, dominates, ranked
from levelc.tools.evolution.trials import Trial
from levelc.tools.evolution.variation import OPERATORS, Mating, random_genome

_TRIES = 30  # To breed a genome that is new, before a new map takes its place.
_GROWTH, _ROOM = 3, 200  # A tree may be so many times the largest that a seed gave, plus so much.
_SHOWN = 6  # With one objective, the best and those that came next.
_OPENING = 3  # Generations of new maps.
_PARENT_RIVALS, _MATE_RIVALS, _FRONT_RIVALS = 12, 3, 2  # In a tournament.


class Generation(NamedTuple):
    """A line of the log. The counts are totals, and `best` has each objective's best score."""

    number: int
    evaluations: int
    failed: int
    front: int
    best: dict[str, float]


class Child(NamedTuple):
    genome: Genome
    operator: str = ""
    parent: Candidate | None = None


@dataclass
class Search:
    """All that is random comes from the seed and the generation's number."""

    evaluator: Evaluator
    start: Genome
    objectives: Sequence[Objective]
    varied: Sequence[VariedParameter]
    scorer: Scorer | None
    population: int
    at_random: bool

    def __post_init__(self) -> None:
        self.survivors: list[Candidate] = []  # The best first.
        self.log: list[Generation] = []
        self._seen: set[str] = set()
        self._credit = Credit()
        self._largest = 0

    def costs(self, candidate: Candidate) -> Costs:
        scores = candidate.scores
        return tuple(o.cost(scores[o.name]) for o in objectives_of(self.objectives, scores))

    @property
    def has_front(self) -> bool:
        return len(self.survivors[0].scores) > 1

    @property
    def front(self) -> list[Candidate]:
        """The survivors that none beats, one for each score, in order of the first objective."""
        points = {self.costs(candidate): candidate for candidate in reversed(self.survivors)}
        return [points[p] for p in sorted(points) if not any(dominates(q, p) for q in points)]

    @property
    def best(self) -> list[Candidate]:
        return self.front if self.has_front else sorted(self.survivors, key=self.costs)[:_SHOWN]

    def advance(self, on_trial: Callable[[], object]) -> None:
        number = len(self.log) + 1
        dice = Dice(self.start.seed.encode()).fork("evolve", number)
        done, failed = self.log[-1][1:3] if self.log else (0, 0)
        children = [self._child(dice.fork(place)) for place in range(self.population)]
        born: list[tuple[Child, Candidate | None]] = []
        faults = []
        for result, child in zip(
            self.evaluator.trials(c.genome for c in children), children, strict=True
        ):
            done += 1
            outcome = self._judged(result, child, done) if isinstance(result, Trial) else result
            if isinstance(outcome, LevelcError):
                faults.append(outcome)
            born.append((child, outcome if isinstance(outcome, Candidate) else None))
            on_trial()
        self._select([candidate for _, candidate in born if candidate])
        if not self.survivors:
            raise first_fault(faults)
        self._give_credit(born)
        goals = objectives_of(self.objectives, self.survivors[0].scores)
        best = {o.name: min((c.scores[o.name] for c in self.survivors), key=o.cost) for o in goals}
        self.log.append(Generation(number, done, failed + len(faults), len(self.front), best))

    def _child(self, dice: Dice) -> Child:
        child = Child(self.start) if not self._seen else self._bred(dice)
        while child is None or child.genome.mark in self._seen:
            child = Child(random_genome(self.start.given, self.varied, dice))
        self._seen.add(child.genome.mark)
        return child

    def _bred(self, dice: Dice) -> Child | None:
        if self.at_random or len(self.log) < _OPENING:
            return None
        for _ in range(_TRIES):
            name = self._credit.draw(dice, len(self.varied), len(self.survivors[0].tree.rolling))
            parent, mate = self._chosen(dice, _PARENT_RIVALS), self._chosen(dice, _MATE_RIVALS)
            genome = OPERATORS[name](Mating(parent.tree, mate.tree, self.varied, dice))
            if genome and genome.mark not in self._seen:
                return Child(genome, name, parent)
        return None

    def _chosen(self, dice: Dice, rivals: int) -> Candidate:
        """The winner of a tournament. A front needs all its members to breed."""
        rivals = _FRONT_RIVALS if self.has_front else rivals
        return self.survivors[min(dice.below(len(self.survivors)) for _ in range(rivals))]

    def _judged(self, trial: Trial, child: Child, number: int) -> Candidate | LevelcError:
        self._seen.add(trial.genome.mark)
        if not child.genome.overrides.drafts:
            self._largest = max(self._largest, len(trial.genes))
        if len(trial.genes) > _GROWTH * self._largest + _ROOM:
            return Unsatisfied("the derivation has grown too large")
        scores = {name: score for name, score in trial.scores.items() if score is not None}
        for name in (name for name in trial.scores if name not in scores):
            return InputError(f"the measure `{name}` has no meaning for these levels")
        for aim in (objective for objective in self.objectives if objective.way == AIM):
            check_aim(aim, aim.name in trial.shares, scores[aim.name])
        if self.scorer:
            assert trial.level
            if (own := self.scorer(trial.level)) is None:
                return Unsatisfied(f"`{self.scorer.name}` gave no score to any level")
            for name in sorted(own.keys() & scores.keys()):
                raise InputError(
                    f"`{self.scorer.name}` gives `{name}`, which is an objective already"
                )
            scores |= own
        return Candidate(number, Tree(trial.genome, trial.genes), trial.fingerprint, scores)

    def _select(self, born: Sequence[Candidate]) -> None:
        # Of equals the newest wins, so that a search drifts across a plateau.
        pool = sorted([*self.survivors, *born], key=lambda c: -c.number)
        if len({tuple(candidate.scores) for candidate in pool}) > 1:
            raise InputError("the score function must give the same scores for every level")
        distinct: dict[tuple[str, Costs], Candidate] = {}
        for candidate in pool:
            key = candidate.fingerprint, self.costs(candidate)
            twin = distinct.setdefault(key, candidate)
            if len(candidate.tree.genes) < len(twin.tree.genes):
                distinct[key] = candidate
        pool = list(distinct.values())
        pool = [pool[index] for index in ranked([self.costs(c) for c in pool])]
        if pool and len(pool[0].scores) > 1:
            self.survivors = pool[: 2 * self.population]
            return
        # The best of each niche comes before any second, or one level's nudges would oust all.
        met, turns = Counter[object](), {}
        for candidate in pool:
            met[niche := self._niche(candidate)] += 1
            turns[candidate.number] = met[niche]
        self.survivors = sorted(pool, key=lambda c: turns[c.number])[: self.population]

    def _niche(self, candidate: Candidate) -> object:
        """The shape of its tree, and the quarter of its range that each parameter is in."""
        given = candidate.genome.given
        quarters = (4 * param.place_of(given[param.name]) // param.sides for param in self.varied)
        return candidate.tree.shape, *quarters

    def _give_credit(self, born: Sequence[tuple[Child, Candidate | None]]) -> None:
        alive = {c.number: self.costs(c) for c in self.survivors}
        uses = []
        for (_, operator, parent), candidate in born:
            if parent:
                before = self.costs(parent)
                after = alive.get(candidate.number, before) if candidate else before
                uses.append((operator, before, after))
        self._credit.update(list(alive.values()), uses)

    def to_json(self) -> dict[str, Any]:
        return {
            "log": [generation._asdict() for generation in self.log],
            "survivors": [
                {"number": c.number, "fingerprint": c.fingerprint, "scores": c.scores}
                | c.genome.to_json()
                for c in self.survivors
            ],
            "credit": self._credit.to_json(),
            "largest": self._largest,
            "seen": "".join(sorted(self._seen)),
        }

    def resume(self, state: Mapping[str, Any]) -> None:
        def floats(scores: Mapping[str, float]) -> dict[str, float]:
            return {name: float(score) for name, score in scores.items()}

        saved, seen = state["survivors"], state["seen"]
        self.survivors = [
            Candidate(entry["number"], tree, entry["fingerprint"], floats(entry["scores"]))
            for entry, tree in zip(saved, self.evaluator.trees(saved), strict=True)
        ]
        self.log = [Generation(**line | {"best": floats(line["best"])}) for line in state["log"]]
        self._credit = Credit(state["credit"])
        self._largest = state["largest"]
        self._seen = {seen[i : i + 16] for i in range(0, len(seen), 16)}
