"""Putting requirements to the solver, and remembering verdicts while they stay current."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from levelc.errors import InputError, Source, suggest_or_list
from levelc.language.program import Demand
from levelc.language.requirements import Header, read_header
from levelc.level.selection import SPAWNS, Selection
from levelc.solve import facts
from levelc.solve.engine import Answer, Problem, Violated, check_program, solve
from levelc.solve.facts import INPUTS, Input, Request, quoted, selected
from levelc.solve.sandbox import private, sandboxed
from levelc.space.logic import TRUE
from levelc.world import World

_BOUNDS = ("low", "high")


class Ruling(NamedTuple):
    """A requirement's violations, and a digest of all that it read in finding them."""

    evidence: tuple[object, ...] | None
    violations: Sequence[Violated]


Rulings: TypeAlias = Mapping[int, Ruling]


def inputs_of(header: Header) -> list[tuple[str, Input, list[str]]]:
    """Each input that a file uses: its name, itself, and the arguments that it is given."""
    found = []
    for use in header.uses:
        if use.kind not in ("name", "call") or use.value not in INPUTS:
            raise InputError(
                f"unknown input `{use.span.text}`",
                use.span,
                suggest_or_list(str(use.value), INPUTS),
            )
        if len(use.parts) != (wanted := INPUTS[use.value].selections):
            raise InputError(
                f"`{use.value}` takes {wanted} arguments, not {len(use.parts)}", use.span
            )
        found.append((use.value, INPUTS[use.value], [part.value for part in use.parts]))
    return found


@lru_cache(maxsize=256)
def _program(source: Source, suffix: int) -> tuple[str, frozenset[str]]:
    """A file's text for clingo, and the names of the arguments that its rules read."""
    header = read_header(source)
    own = {name: {2} for name in (*header.parameters, *(_BOUNDS if header.scale else ()))}
    own.setdefault(header.name, set()).add(1)
    shared: dict[str, set[int]] = {}
    for _, used, _ in inputs_of(header):
        for name, arity in used.gives.items():
            if name in header.parameters or (name == header.name and not used.selections):
                message = f"`{name}` is also a fact that this file uses"
                at = (
                    header.parameters[name].span
                    if name in header.parameters
                    else source.span_of_line(1)
                )
                raise InputError(message, at, ["choose another name"])
            (own if used.selections else shared).setdefault(name, set()).add(arity)
    elsewhere = {
        fact: name + ("", "(a)", "(a, b)")[offered.selections]
        for name, offered in INPUTS.items()
        for fact in offered.gives
    }
    text = sandboxed(source, header.name, suffix, own, shared, elsewhere)
    check_program(source, text)
    return text, frozenset(name for name in own if private(name, suffix) in text)


def selections_of(demand: Demand) -> list[Selection]:
    return [a for a in demand.requirement.arguments.values() if isinstance(a, Selection)]


class Judge:
    """A requirement's instance, the I of its rules, is its index in `demands`."""

    def __init__(self, demands: Sequence[Demand], stand_in: Selection | None) -> None:
        self.demands, self.stand_in = demands, stand_in
        sources = list(dict.fromkeys(demand.header.source for demand in demands))
        self._suffixes = [sources.index(demand.header.source) for demand in demands]
        self._inputs = [inputs_of(demand.header) for demand in demands]
        self._programs = [
            _program(d.header.source, s) for d, s in zip(demands, self._suffixes, strict=True)
        ]

    def reads(self, instance: int) -> set[str]:
        return {what for _, used, _ in self._inputs[instance] for what in used.reads}

    def needs_frozen(self, instance: int) -> bool:
        parts = (
            part for selection in selections_of(self.demands[instance]) for part in selection.walk()
        )
        return any(used.needs_frozen for _, used, _ in self._inputs[instance]) or any(
            p.op == "strays" for p in parts
        )

    def evidence(self, instance: int, world: World) -> tuple[object, ...] | None:
        """All that a requirement reads, or None if some of it is undecided."""
        reads = self.reads(instance)
        if world.terrain.overlays:
            return None
        selections = selections_of(self.demands[instance])
        selections += [SPAWNS] if reads & {facts.PLAYERS, facts.MOVEMENT} else []
        try:
            masks = [world.select(selection) for selection in selections]
        except InputError as error:
            error.locate(self.demands[instance].span)
            raise
        named = {
            kind for selection in selections for kind in world.setting.kinds_mentioned(selection)
        }
        entities = sorted(e for e in world.entities if e[0] in named or facts.ENTITIES in reads)
        regions = [condition for _, condition in world.regions] if facts.REGIONS in reads else []
        if max(*(mask.max() for mask in masks), *(e[2] for e in entities), *regions, 0, 0) > TRUE:
            return None
        return (
            [np.packbits(mask != 0).tobytes() for mask in masks],
            entities,
            regions,
            facts.MOVEMENT in reads and world.movement_key,
            facts.TILES in reads and world.terrain.cells.astype(np.uint16).tobytes(),
        )

    def stale(self, instances: Iterable[int], world: World, rulings: Rulings) -> list[int]:
        """The requirements whose earlier rulings may not hold for this world."""
        return [
            instance
            for instance in instances
            if instance not in rulings
            or (evidence := self.evidence(instance, world)) is None
            or evidence != rulings[instance].evidence
        ]

    def rulings(
        self, instances: Iterable[int], settled: World, answer: Answer
    ) -> dict[int, Ruling]:
        return {
            i: Ruling(self.evidence(i, settled), answer.violations.get(i, ())) for i in instances
        }

    def decide(
        self, world: World, problem: Problem, instances: Sequence[int], lenient: bool = False
    ) -> Answer:
        """Solve. If `lenient`, every requirement is only preferred, so that violations show."""
        if not (instances or problem.totals):
            return Answer(frozenset(problem.wishes), {})
        given: set[str] = set()
        for instance in instances:
            demand, program = self.demands[instance], self._programs[instance][0]
            (problem.preferred if lenient or demand.requirement.soft else problem.required).append(
                instance
            )
            if program not in problem.programs:
                problem.programs.append(program)
            try:
                self._give_facts(world, problem, instance, given)
            except InputError as error:
                error.locate(demand.span)
                raise
        return solve(problem)

    def _give_facts(self, world: World, problem: Problem, instance: int, given: set[str]) -> None:
        requirement, suffix = self.demands[instance].requirement, self._suffixes[instance]
        request = Request(problem, world, instance, suffix, requirement.arguments, self.stand_in)
        problem.fact(f"{private(requirement.name, suffix)}({instance})")
        for name, value in requirement.arguments.items():
            if name not in self._programs[instance][1] or value is False:
                continue
            head = request.opening(name)
            if isinstance(value, Selection):
                for cell, condition in selected(world, value):
                    problem.fact(f"{head}{cell})", condition)
            else:
                problem.fact(
                    f"{head}{quoted(value) if isinstance(value, str) else str(value).lower()})"
                )
        for name, used, arguments in self._inputs[instance]:
            if used.selections or name not in given:
                given.add(name)
                used.emit(request, *(requirement.arguments[argument] for argument in arguments))
