"""Putting requirements to the solver, and remembering the results while they stay current."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple, TypeAlias

from levelc.algorithms.logic import TRUE, Logic
from levelc.base.errors import InputError
from levelc.language.program import PlaceLine, RequireLine
from levelc.model.report import DONE, HOLDS, IMPOSSIBLE, MAY_HOLD, OTHER_TEAM, TIGHT
from levelc.model.selection import MOVEMENT_TRAITS, SPAWNS, Selection
from levelc.movement.unsure_cells import has_unsure_cells
from levelc.query.world import World
from levelc.solve import facts
from levelc.solve.encoding import Encoding
from levelc.solve.engine import Answer, Neighbours, Problem, Violated, solve
from levelc.solve.lacking_ways import LackingWays
from levelc.solve.sandbox import is_stratified
from levelc.solve.tile_estimates import TILE_ESTIMATES, Miss

Line: TypeAlias = PlaceLine | RequireLine
# Routes that are blocked in one draft, and steps of the search for tiles in all drafts together.
MENDS, SEARCH_STEPS = 24, 12_000  # These are part of what a seed means.


class RequirementResult(NamedTuple):
    """A requirement's violations, and a digest of all that it read in finding them."""

    evidence: tuple[object, ...] | None
    violations: Sequence[Violated]
    unjudged: Sequence[str] = ()  # The reasons why it had nothing to judge.
    suspects: Sequence[int] = ()  # The cells of routes that break it.


RequirementResults: TypeAlias = Mapping[int, RequirementResult]


class Settled(NamedTuple):
    world: World
    results: RequirementResults
    truth: Sequence[bool]
    nogood: Sequence[int] = ()  # As for a failure, if a route breaks a preference.

    def dropped(self, instances: Sequence[int]) -> list[bool]:
        """Whether each is broken. Of two such lists, the lesser is the better outcome."""
        return [bool(self.results[instance].violations) for instance in instances]


class Failure(NamedTuple):
    """The lines that seem to stand in the way. There may be more than need be."""

    blamed: list[Line]
    note: str = ""
    causes: Sequence[Line] = ()  # Those among them that were seen to fail, if not all.
    afterwards: bool = False  # The choices were made, and then failed a test that can't steer.
    nogood: Sequence[int] = ()  # Conditions that let a route break it, and so can't all hold.
    by_physics: bool = False  # That test was the search of the physics, whose estimates can steer.


def _result_of(answer: Answer, instance: int) -> RequirementResult:
    return RequirementResult(
        None, answer.violations.get(instance, ()), answer.unjudged.get(instance, ())
    )


def _as_chosen(world: World, cells: Sequence[int], chosen: frozenset[int]) -> list[int]:
    """The open conditions of some cells' tiles and entities, each as it came out."""
    tiles = [c for t in MOVEMENT_TRAITS for c in world.terrain.having(t).flat[list(cells)].tolist()]
    tiles += [
        gate.condition for gate in world.terrain.changing if not {*cells}.isdisjoint(gate.cells)
    ]
    entities = [condition for _, cell, condition, _ in world.entities if cell in cells]
    truth = world.logic.outcome(chosen)
    kept = {c if truth[c] else c ^ 1 for c in tiles} | {c for c in entities if truth[c]}
    return sorted(kept - {TRUE})


class RequirementSolver:
    """A requirement's instance, the I of its rules, is its index in `require_lines`.

    `stand_in` is where spawns may yet go in a build, if anywhere. For a hand-made map it is None.
    """

    def __init__(self, require_lines: Sequence[RequireLine], stand_in: Selection | None) -> None:
        self.require_lines, self.stand_in = require_lines, stand_in
        self.search_steps = SEARCH_STEPS  # Those that are left.
        sources = list(dict.fromkeys(line.header.source for line in require_lines))
        self.encodings = [
            Encoding(require_lines, i, sources.index(line.header.source))
            for i, line in enumerate(require_lines)
        ]

    def settle(
        self,
        world: World,
        problem: Problem,
        instances: Sequence[int],
        results: RequirementResults,
        given_up: Collection[int] = (),
    ) -> Settled | Failure:
        """Make the problem's choices. The solver doesn't try for the preferences `given_up`."""
        costly = [
            i
            for i in (instances if world.setting.states and problem.wishes else ())
            if self.encodings[i].follows_state and not self.require_lines[i].requirement.soft
        ]
        # Every inventory under every choice is a lot to ground. But if the answer without
        # those requirements happens to meet them, it is the answer with them too.
        result = self._settle(world, problem, instances, results, given_up, costly, ())
        if costly and isinstance(result, Failure) and result.afterwards:
            result = self._settle(world, problem, instances, results, given_up, (), costly)
        broken: list[Line] = []
        best = None
        for mends in range(MENDS + 1):
            if isinstance(result, Failure):
                broken += result.blamed
            elif best is None or result.dropped(instances) < best.dropped(instances):
                best = result
            if not result.nogood or mends == MENDS:
                break
            problem.forbidden.append(result.nogood)
            result = self._settle(world, problem, instances, results, given_up, (), costly)
        return best or (result._replace(blamed=broken) if isinstance(result, Failure) else result)

    def _settle(
        self,
        world: World,
        problem: Problem,
        instances: Sequence[int],
        results: RequirementResults,
        given_up: Collection[int],
        put_off: Collection[int],
        judged_again: Collection[int],
    ) -> Settled | Failure:
        is_open = bool(problem.wishes)
        waiting = [
            i
            for i in instances
            if self.encodings[i].needs_settled or i in put_off or (is_open and i in given_up)
        ]
        # The search of the physics costs most, so it comes last.
        searched = [i for i in instances if self.encodings[i].is_provisional and i not in waiting]
        waiting += [] if is_open else searched
        stale = [i for i in instances if i not in waiting and not self._current(i, world, results)]
        answer = self._solve(world, problem, stale)
        # Some rules may have no solution at all, and a mere preference mustn't block.
        doubtful = [
            i
            for i in (stale if answer.chosen is None else ())
            if (line := self.require_lines[i]).requirement.soft
            and not is_stratified(line.header.source)
        ]
        if doubtful:
            waiting, stale = waiting + doubtful, [i for i in stale if i not in doubtful]
            answer = self._solve(world, problem, stale)
        if answer.chosen is None:
            return Failure([self.require_lines[instance] for instance in answer.blamed])

        truth = problem.logic.outcome(answer.chosen)
        settled = world.settled(truth) if is_open else world
        found = {instance: _result_of(answer, instance) for instance in stale}
        # Faults found among open choices name fragments of ledges, so those are judged again.
        # Devices count only once they are sure to be there, and moves among them are found anew.
        is_dynamic = is_open and (has_unsure_cells(world.terrain) or settled.terrain.devices)
        # Likewise, only frozen tiles tell where a runner can get to by tight inputs.
        unsure = (i for i in stale if is_dynamic or self._has_more(i, settled, found[i]))
        judged_again = (*judged_again, *unsure)
        again = (*judged_again, *(answer.violations if is_open else ()), *searched)
        for instance in dict.fromkeys((*waiting, *again)):
            if self._current(instance, settled, results):
                found[instance] = results[instance]
                continue
            found[instance] = self.examine(settled, instance)
            if found[instance].violations and not self.require_lines[instance].requirement.soft:
                nogood = (
                    _as_chosen(world, found[instance].suspects, answer.chosen) if is_open else []
                )
                line = self.require_lines[instance]
                return Failure([line], "", (), True, nogood, instance in searched)
        fresh = {i: r._replace(evidence=self._evidence(i, settled)) for i, r in found.items()}
        routes = (r.suspects for _, r in sorted(found.items()) if r.violations and r.suspects)
        route = next(routes, ()) if world.terrain.overlays else ()
        nogood = _as_chosen(world, route, answer.chosen) if route else []
        return Settled(settled, {**results, **fresh}, truth, nogood)

    def examine(self, world: World, instance: int) -> RequirementResult:
        """Judge a settled world."""
        requirement, problem = self.require_lines[instance].requirement, Problem(Logic())
        world = world.under(requirement.movement)
        answer = self._solve(world, problem, [instance], lenient=True)
        if answer.chosen is not None and self._has_more(
            instance, world, _result_of(answer, instance)
        ):
            answer = solve(self._problem(world, problem, [instance], True, late=True))
        result = RequirementResult(None, [Violated("no_solution", None)])
        if answer.chosen is not None:
            result = _result_of(answer, instance)._replace(suspects=problem.suspects)
        return self._negated(world, instance, result) if requirement.negated else result

    def _has_more(self, instance: int, world: World, so_far: RequirementResult) -> bool:
        with self._blaming(instance):
            encoding = self.encodings[instance]
            return not so_far.violations and encoding.has_late_facts(world, self.stand_in)

    def _negated(self, world: World, instance: int, result: RequirementResult) -> RequirementResult:
        """A `not` line holds if some violation stands against all inputs."""
        line = self.require_lines[instance]
        ways = LackingWays(world, line, self.stand_in)
        if misjudged := [each for each in result.violations if each.reason == OTHER_TEAM]:
            return RequirementResult(None, misjudged)
        if not result.violations:
            holds = [] if result.unjudged else [Violated(HOLDS, None)]
            return RequirementResult(None, holds, result.unjudged, ways.cells_of_ways())
        is_exact = world.setting.movement.is_on_grid or not self.encodings[instance].rests_on_moves
        rulings = []
        for violated in result.violations:
            ruling = ways.for_everyone(violated)
            is_proof = is_exact or violated.reason in line.header.proves
            if ruling.verdict == IMPOSSIBLE if ruling else is_proof:
                lacking = [reason for reason in result.unjudged if not line.excuses(reason)]
                return RequirementResult(None, [], lacking)
            rulings += [ruling] if ruling and ruling.verdict == TIGHT else []
        suspects = [cell for ruling in rulings for cell in ruling.cells]
        return RequirementResult(
            None, [Violated(DONE if rulings else MAY_HOLD, None)], (), suspects
        )

    def _solve(
        self, world: World, choices: Problem, instances: Sequence[int], lenient: bool = False
    ) -> Answer:
        if not (instances or choices.totals or choices.forbidden):
            return Answer(frozenset(choices.wishes), {}, {})
        return solve(self._problem(world, choices, instances, lenient))

    def neighbours(self, world: World, choices: Problem, instances: Sequence[int]) -> Neighbours:
        """Of those that meet the lines which can be judged while choices are open."""
        steering = [i for i in instances if not self.encodings[i].needs_settled]
        return Neighbours(self._problem(world, choices, steering, False))

    def miss(self, world: World, instances: Sequence[int]) -> Miss:
        """How far a settled world is from meeting some lines, by their heuristics."""
        lines, misses = [self.require_lines[instance] for instance in instances], []
        for instance, (_, _, requirement, header) in zip(instances, lines, strict=True):
            name, given, _ = header.heuristic_for(requirement)
            with self._blaming(instance):
                misses.append(TILE_ESTIMATES[name](world.under(requirement.movement), given))
        return Miss.total(misses)

    def _problem(
        self,
        world: World,
        choices: Problem,
        instances: Sequence[int],
        lenient: bool,
        late: bool = False,
    ) -> Problem:
        problem = Problem(
            choices.logic,
            choices.wishes,
            forbidden=choices.forbidden,
            totals=choices.totals,
            costs=choices.costs,
            most_cost=choices.most_cost,
            suspects=choices.suspects,
        )
        given: set[str] = set()
        for instance in instances:
            requirement = self.require_lines[instance].requirement
            soft = lenient or requirement.soft
            (problem.preferred if soft else problem.required).append(instance)
            problem.needed += [] if soft or requirement.allow_empty else [instance]
            with self._blaming(instance):
                self.encodings[instance].add_to(problem, world, self.stand_in, given, late)
        return problem

    @contextmanager
    def _blaming(self, instance: int) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            error.locate(self.require_lines[instance].span)
            raise

    def _current(self, instance: int, world: World, results: RequirementResults) -> bool:
        known = results[instance].evidence if instance in results else None
        return known is not None and known == self._evidence(instance, world)

    def _evidence(self, instance: int, world: World) -> tuple[object, ...] | None:
        """All that a requirement reads, or None if some of it is undecided."""
        if world.terrain.overlays:
            return None
        reads, selections = self.encodings[instance].reads, self.encodings[instance].selections
        selections = (
            [*selections, SPAWNS] if reads & {facts.PLAYERS, facts.MOVEMENT} else selections
        )
        with self._blaming(instance):
            digests = [world.digest(selection) for selection in selections]
        named = world.setting.kinds_mentioned(*selections)
        named |= world.setting.acting_kinds if facts.MOVEMENT in reads else set()
        entities = sorted(e for e in world.entities if e[0] in named or facts.ENTITIES in reads)
        regions = [condition for _, condition in world.regions] if facts.REGIONS in reads else []
        if None in digests or any(c > TRUE for c in (*(e[2] for e in entities), *regions)):
            return None
        return (
            digests,
            entities,
            regions,
            facts.MOVEMENT in reads and world.movement_key,
            facts.TILES in reads and world.terrain.digest,
        )
