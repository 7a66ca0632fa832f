"""The one module that talks to clingo.

An answer is defined without reference to the solver: it is the first valid assignment in
the order of the wishes. Everything here is only a way to find that one quickly.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import clingo

from levelc.algorithms.logic import FALSE, TRUE, Logic
from levelc.base.errors import InputError, InternalError, LevelcError, Source
from levelc.model.gated_terrain import Gate

SOLVER_OPTIONS: tuple[str, ...] = ()
CONFLICTS_IN_ORDER = 1000
_LEVELS = 32_000  # clasp's heuristic levels are 16-bit.
_FRAME = """
{ _kept(0) } :- _never.
{ _judged(0) } :- _never.
:- _kept(I), violated(I,_,_).
_unjudged(I,R) :- unjudged(I,R), not _may_be_empty(I,R).
:- _judged(I), _unjudged(I,_).
"""
_WARNINGS = ("--warn=none", "--warn=operation-undefined")


class Violated(NamedTuple):
    """`where` is a cell's number, or None. `extent` is "ledge" or "pocket" for all of one.

    With `toward`, the fault is where the way from there to that argument's cells ends.
    """

    reason: str
    where: int | None
    extent: str = ""
    toward: str = ""
    inventory: tuple[int, int] | None = None  # With state: the values' number, and what is used up.


class Rules(NamedTuple):
    """A program for clingo, which has its file's lines if it came from one."""

    text: str
    source: Source | None = None


@dataclass
class Problem:
    """`required` and `preferred` list instances of requirements, and `wishes` choices.

    The choices leave the instances in `needed` something to judge, if they can.
    """

    logic: Logic
    wishes: list[int] = field(default_factory=list)
    required: list[int] = field(default_factory=list)
    preferred: list[int] = field(default_factory=list)
    needed: list[int] = field(default_factory=list)
    programs: list[Rules] = field(default_factory=list)
    facts: list[str] = field(default_factory=list)
    guarded: dict[str, list[Collection[int]]] = field(default_factory=dict)
    forbidden: list[Collection[int]] = field(default_factory=list)
    totals: list[tuple[int, list[tuple[int, int]]]] = field(default_factory=list)  # Exact sums.
    costs: list[int] = field(default_factory=list)  # As few of these as can be hold,
    most_cost: int = 0  # and no more than this.
    gates: dict[Gate, int] = field(default_factory=dict)  # Those that facts have numbered.
    suspects: list[int] = field(default_factory=list)  # Cells of routes that break a requirement.

    def fact(self, atom: str, condition: int = TRUE) -> None:
        if condition == TRUE:
            self.facts.append(atom)
        elif condition != FALSE:
            self.guarded.setdefault(atom, []).append((condition,))

    def most_of(self, conditions: Sequence[int]) -> int:
        """A bound on how many of the conditions can hold at once, given the totals."""
        most = len(conditions)
        for total, terms in self.totals:
            counted = dict(terms)
            most -= max(0, sum(condition in counted for condition in conditions) - total)
        return most


class Answer(NamedTuple):
    """Either the choices made and the violations of dropped preferences, or whom to blame.

    `unjudged` has the reasons why an instance found nothing to judge.
    """

    chosen: frozenset[int] | None
    violations: dict[int, list[Violated]]
    unjudged: dict[int, list[str]]
    blamed: frozenset[int] = frozenset()


def solve(problem: Problem) -> Answer:
    solver = _Solver(problem)
    kept = [solver.kept[instance] for instance in problem.required]
    kept += solver.least_cost(kept) if problem.costs else []
    first = solver.first(kept, solver.wishes)
    if first is None:
        core = solver.smaller_core()
        blamed = frozenset(i for i in problem.required if solver.kept[i] in core)
        return Answer(None, {}, {}, blamed)
    granted = set(first)
    chosen = frozenset(c for c in problem.wishes if solver.literal(c) in granted)
    dropped = {i for i in problem.preferred if solver.kept[i] not in granted}
    idle = {instance for instance, atom in solver.judged.items() if atom not in granted}
    answer = Answer(chosen, {}, {})
    for instance, reason, where in solver.holding("violated", 3, kept + first, dropped):
        answer.violations.setdefault(instance.number, []).append(_violated(reason, where))
    for instance, reason in solver.holding("_unjudged", 2, kept + first, idle):
        answer.unjudged.setdefault(instance.number, []).append(_text(reason))
    return answer


class Neighbours:
    """Answers that differ from another in only a few choices. `first` is the problem's own."""

    def __init__(self, problem: Problem) -> None:
        self._solver = solver = _Solver(problem)
        self._wishes = problem.wishes
        kept = [solver.kept[instance] for instance in problem.required]
        found = solver.first(kept, solver.wishes)
        granted = set(found or ())
        # A preference that the first answer meets is kept from then on.
        self._assumed = kept + sorted(granted & {*solver.kept.values(), *solver.judged.values()})
        self._literals = {atom: solver.literal(atom) for atom in self._wishes}
        chosen = frozenset(atom for atom, n in self._literals.items() if n in granted)
        self.first = None if found is None else chosen

    def nearest(
        self, chosen: frozenset[int], forced: Sequence[int], free: Sequence[int]
    ) -> frozenset[int] | None:
        """With the `forced` conditions. Each `free` choice in turn stays as it is, if it can."""
        wanted = chosen.union(c for c in forced if not c & 1) - {c ^ 1 for c in forced if c & 1}
        literals = {a: n if a in wanted else -n for a, n in self._literals.items()}
        wishes = [literals.pop(atom) for atom in free]
        found = self._solver.closest([*self._assumed, *literals.values()], wishes)
        if found is None:
            return None
        return wanted ^ {a for a, was, now in zip(free, wishes, found, strict=True) if was != now}


def check_program(source: Source, text: str) -> None:
    """Report clingo's objections to a program, such as unsafe variables, at their lines."""
    messages: list[str] = []
    control = clingo.Control(["--warn=none"], logger=lambda _, message: messages.append(message))
    try:
        control.add("base", [], text)
        control.ground([("nothing", [])])
    except RuntimeError as error:
        message = re.sub(r"__\d+", "", messages[0] if messages else str(error))
        line = re.match(r"<block>:(\d+)", message)
        unsafe = [f"`{name}`" for name in re.findall(r"'([A-Z_]\w*)' is unsafe", message)]
        span = source.span_of_line(int(line[1]) if line else 1)
        if unsafe:
            hint = "every variable must appear in a positive atom of the rule's body"
            raise InputError(f"nothing gives {' or '.join(unsafe)} a value", span, [hint]) from None
        raise InputError(message.partition("\n")[0].rpartition("error: ")[2], span) from None


class _Solver:
    def __init__(self, problem: Problem) -> None:
        self.logic = problem.logic
        self.core: Sequence[int] = ()
        self._heuristic = ""
        messages: list[str] = []
        self.control = clingo.Control(
            ["--heuristic=Domain", *_WARNINGS, *SOLVER_OPTIONS],
            logger=lambda _, message: messages.append(message),
        )
        instances = [*problem.required, *problem.preferred]
        with self.control.backend() as backend:
            self._backend = backend
            self.kept, self.judged = (
                dict(zip(instances, self._named(f"{name}({i})" for i in instances), strict=True))
                for name in ("_kept", "_judged")
            )
            self._atoms: dict[int, int] = {wish: backend.add_atom() for wish in problem.wishes}
            free = [*self.kept.values(), *self.judged.values(), *self._atoms.values()]
            backend.add_rule(free, choice=True)
            self._add_rules(problem)
            self._costs = [self.literal(condition) for condition in problem.costs]
            self._over = [backend.add_atom() for _ in range(problem.most_cost + 1) if self._costs]
            for bound, atom in enumerate(self._over):
                backend.add_weight_rule([atom], bound + 1, [(cost, 1) for cost in self._costs])
            if self._costs:
                backend.add_rule([], [self._over[-1]])
                backend.add_minimize(0, [(cost, 1) for cost in self._costs])
            self.wishes = [
                *(self.judged[i] for i in problem.needed),
                *(self.kept[i] for i in problem.preferred),
                *map(self.literal, problem.wishes),
                *(self.judged[i] for i in instances if i not in problem.needed),
            ]
            for level, atom in enumerate(reversed(self.wishes[:_LEVELS]), start=1):
                backend.add_heuristic(atom, clingo.HeuristicType.True_, level, 1, [])
        # The grounder takes a predicate with no choice behind it for plain facts, even if the
        # backend made it conditional, and then skips instances of rules that read it.
        examples = {(atom.partition("(")[0], atom.count(",")): atom for atom in problem.guarded}
        conditional = [f"{{ {atom} }} :- _never" for atom in examples.values()]
        facts = ".\n".join([*problem.facts, *conditional, _FRAME])
        self.control.add("base", [], "\n".join([*(p.text for p in problem.programs), facts]))
        self.control.ground([("base", [])])
        if messages:
            raise _undefined(messages[0], problem.programs)

    def _named(self, atoms: Iterable[str]) -> list[int]:
        listed = "".join(f"{atom}," for atom in atoms)
        symbols = clingo.parse_term(f"({listed}0)").arguments[:-1] if listed else []
        return [self._backend.add_atom(symbol) for symbol in symbols]

    def _add_rules(self, problem: Problem) -> None:
        backend, literal = self._backend, self.literal
        for atom, bodies in zip(
            self._named(problem.guarded), problem.guarded.values(), strict=True
        ):
            for body in bodies:
                backend.add_rule([atom], [literal(condition) for condition in body])
        for body in problem.forbidden:
            backend.add_rule([], [literal(condition) for condition in body])
        for total, terms in problem.totals:
            weighted = [(literal(condition), weight) for condition, weight in terms]
            backend.add_weight_rule([], total + 1, weighted)
            backend.add_weight_rule([enough := backend.add_atom()], total, weighted)
            backend.add_rule([], [-enough])

    def literal(self, condition: int) -> int:
        positive = condition & ~1
        if positive not in self._atoms:
            self._atoms[positive] = atom = self._backend.add_atom()
            if parts := self.logic.nodes[condition >> 1]:
                self._backend.add_rule([atom], [self.literal(part) for part in parts])
        return -self._atoms[positive] if condition & 1 else self._atoms[positive]

    def _model(self, assumptions: Sequence[int], asked: Sequence[int]) -> list[int] | None:
        """The asked literals as they stand in some model. Raises TimeoutError if it gives up."""
        with self.control.solve(assumptions, yield_=True) as handle:
            for model in handle:
                return [literal if model.is_true(literal) else -literal for literal in asked]
            if not handle.get().unsatisfiable:
                raise TimeoutError
            self.core = handle.core()
            return None

    def _configure(self, heuristic: str, limit: str) -> None:
        configuration: Any = self.control.configuration
        configuration.solve.solve_limit, self._heuristic = limit, heuristic
        for index in range(len(configuration.solver)):
            configuration.solver[index].heuristic = heuristic

    def least_cost(self, assumed: list[int]) -> list[int]:
        """The assumption that keeps to the least cost. A one-pass optimum wouldn't be stable."""
        configuration: Any = self.control.configuration
        self._configure("vsids", "umax")
        configuration.solver.opt_strategy = "usc"
        with self.control.solve(assumed, yield_=True) as handle:
            costs = [sum(map(model.is_true, self._costs)) for model in handle]
        configuration.solve.opt_mode = "ignore"
        return [-self._over[min(costs)]] if costs else []

    def first(self, assumed: list[int], wishes: list[int]) -> list[int] | None:
        if len(wishes) <= _LEVELS:
            self._configure("domain", str(CONFLICTS_IN_ORDER))
            try:
                return self._model(assumed, wishes)
            except TimeoutError:
                pass
        return self._one_by_one(assumed, wishes)

    def smaller_core(self) -> list[int]:
        """Cores aren't minimal: drop each assumption that is soon seen not to matter."""
        core = list(self.core)
        self._configure("vsids", str(CONFLICTS_IN_ORDER))
        for literal in list(core):
            with suppress(TimeoutError):
                if self._model(rest := [other for other in core if other != literal], ()) is None:
                    core = rest
        return core

    def closest(self, assumed: list[int], wishes: list[int]) -> list[int] | None:
        if self._heuristic != "vsids":
            self._configure("vsids", "umax")
        return (
            wishes
            if self._model(assumed + wishes, ()) is not None
            else self._one_by_one(assumed, wishes)
        )

    def _one_by_one(self, assumed: list[int], wishes: list[int]) -> list[int] | None:
        """Grant each wish in turn if any model still allows it, searching in any order."""
        self._configure("vsids", "umax")
        model = self._model(assumed, wishes)
        if model is None:
            return None
        for index, wish in enumerate(wishes):
            if model[index] != wish:
                model = self._model([*assumed, *model[:index], wish], wishes) or model
        return model

    def holding(
        self, predicate: str, arity: int, assumed: list[int], instances: Collection[int]
    ) -> list[Sequence[clingo.Symbol]]:
        """A user's own choice atoms may leave these open too, so they go in the order by text."""
        found = self.control.symbolic_atoms.by_signature(predicate, arity) if instances else ()
        atoms = sorted(
            (str(atom.symbol), atom.symbol, atom.literal, atom.is_fact)
            for atom in found
            if atom.symbol.arguments[0] in map(clingo.Number, instances) and atom.literal
        )
        wishes = [-literal for _, _, literal, is_fact in atoms if not is_fact]
        avoided = set(self._one_by_one(assumed, wishes) or ()) if wishes else set()
        return [
            s.arguments for _, s, literal, is_fact in atoms if is_fact or -literal not in avoided
        ]


def _undefined(message: str, programs: Sequence[Rules]) -> LevelcError:
    """clingo would only leave out that instance of the rule, which may let a level pass."""
    found = re.match(r"<block>:(\d+):(\d+)-(\d+)(:\d+)?: info: (.*?):?\n", message)
    line = int(found[1]) if found else 0
    for text, source in programs:
        lines = text.split("\n")
        if found and source and line <= len(lines):
            term = lines[line - 1][int(found[2]) - 1 : None if found[4] else int(found[3]) - 1]
            span = source.span_of_line(line)
            written = r"\s*".join(map(re.escape, re.sub(r"__\d+|\s", "", term)))
            if exact := re.compile(written).search(source.text, span.start, span.end):
                span = span._replace(start=exact.start(), end=exact.end())
            hints = (
                "it divides by zero, or does arithmetic on something that isn't a number",
                "leave such values out in a rule of their own, as clingo may do this before a test",
            )
            return InputError(f"`{span.text}` is undefined in this level", span, hints)
        line -= len(lines)
    return InternalError(f"clingo objects to levelc's own rules: {message}")


def _text(reason: clingo.Symbol) -> str:
    return reason.string if reason.type == clingo.SymbolType.String else str(reason)


def _violated(reason: clingo.Symbol, where: clingo.Symbol) -> Violated:
    where, toward = where.arguments if where.match("way", 2) else (where, None)
    extent = next((name for name in ("ledge", "pocket") if where.match(name, 1)), "")
    where = where.arguments[0] if extent else where
    inventory = None
    if extent and where.match("", 2):
        where, held = where.arguments
        if held.match("", 2) and all(n.type == clingo.SymbolType.Number for n in held.arguments):
            inventory = held.arguments[0].number, held.arguments[1].number
    cell = where.number if where.type == clingo.SymbolType.Number else None
    return Violated(_text(reason), cell, extent, "" if toward is None else _text(toward), inventory)
