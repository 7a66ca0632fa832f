"""Adding a requirement to a problem: its rules, its arguments and the facts that it uses."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from levelc.base import disk_cache, files
from levelc.base.errors import InputError, Source, suggest_or_list
from levelc.language.lp_header import ALL_EMPTY, Header, read_header
from levelc.language.program import Program, RequireLine
from levelc.language.team_lines import misjudged_spawns
from levelc.language.tree import claimed
from levelc.model.report import OTHER_TEAM
from levelc.model.selection import ENTITIES, NOWHERE, SPAWNS, Selection
from levelc.query.world import World
from levelc.solve.engine import Problem, Rules, check_program
from levelc.solve.facts import (
    FROM_MOVES,
    FROZEN,
    INPUTS,
    SETTLED,
    WITH_STATE,
    Input,
)
from levelc.solve.level_facts import quoted, selected, term
from levelc.solve.request import Request
from levelc.solve.sandbox import UNJUDGED, named_constants, private, sandboxed

_BOUNDS = ("low", "high")
_CODE = disk_cache.code_stamps("base", "algorithms", "language", "query", "solve")


def _inputs_of(header: Header) -> list[tuple[str, Input, list[str]]]:
    """Each input that a file uses: its name, itself, and the arguments that it is given."""
    found = []
    for use in header.uses:
        if use.kind not in ("name", "call") or use.value not in INPUTS:
            hints = suggest_or_list(str(use.value), INPUTS)
            raise InputError(f"unknown input `{use.span.text}`", use.span, hints)
        if len(use.parts) != (wanted := INPUTS[use.value].selections):
            raise InputError(
                f"`{use.value}` takes {wanted} arguments, not {len(use.parts)}", use.span
            )
        found.append((use.value, INPUTS[use.value], [part.value for part in use.parts]))
    return found


@lru_cache(maxsize=256)
def _program(source: Source, suffix: int) -> tuple[Rules, frozenset[str]]:
    """A file's text for clingo, and the names of the arguments that its rules read."""
    if source.path and files.is_bundled(source.path):
        name, key = f"{source.path.stem}-{suffix}", (_CODE, source, suffix)
        return disk_cache.kept("rules", name, key, lambda: _checked_program(source, suffix))
    return _checked_program(source, suffix)


def _checked_program(source: Source, suffix: int) -> tuple[Rules, frozenset[str]]:
    header = read_header(source)
    own = {name: {2} for name in (*header.parameters, *(_BOUNDS if header.unit else ()))}
    own.setdefault(header.name, set()).add(1)
    shared: dict[str, set[int]] = {}
    for _, used, _ in _inputs_of(header):
        for name, arity in used.gives.items():
            if name in header.parameters or (name == header.name and not used.selections):
                message = f"`{name}` is also a fact that this file uses"
                parameter = header.parameters.get(name)
                at = parameter.span if parameter else source.span_of_line(1)
                raise InputError(message, at, ["choose another name"])
            (own if used.selections else shared).setdefault(name, set()).add(arity)
    elsewhere = {
        fact: name + ("", "(a)", "(a, b)", "(a, b, c)")[offered.selections]
        for name, offered in INPUTS.items()
        for fact in offered.gives
    }
    text = sandboxed(source, header.name, suffix, own, shared, elsewhere)
    check_program(source, text)
    return Rules(text, source), frozenset(name for name in own if private(name, suffix) in text)


class Encoding:
    """One instance of a requirement. Instances of one file share its `suffix` and its rules."""

    def __init__(self, lines: Sequence[RequireLine], instance: int, suffix: int) -> None:
        self.line = line = lines[instance]
        self._lines, self.instance, self._suffix = lines, instance, suffix
        bounds = {"", *line.requirement.arguments}
        self._inputs = [each for each in _inputs_of(line.header) if each[1].bound in bounds]
        self._rules, self._arguments_read = _program(line.header.source, suffix)
        self.selections = line.requirement.selections
        self.reads = {what for _, used, _ in self._inputs for what in used.reads}
        self.follows_state = any(name == "ledges" for name, _, _ in self._inputs)
        waits = any(selection.needs_settled_level for selection in self.selections)
        needs = {SETTLED} if waits else {used.needs for _, used, _ in self._inputs}
        self.is_provisional = any(used.is_provisional for _, used, _ in self._inputs)
        self.rests_on_moves = any(name in FROM_MOVES for name, _, _ in self._inputs)
        self.needs_frozen = FROZEN in needs or SETTLED in needs
        # Some facts are about the selection as a whole, so even its entities must be settled.
        self.needs_settled = SETTLED in needs
        # These are judged alone too, but may be met by mending the tiles.
        self.needs_settled |= line.requirement.negated or bool(line.requirement.movement)

    def check_names(self, program: Program) -> None:
        """A misspelt tile or trait in the rules would silently match nothing."""
        names = {"tile": "tile", "has": "trait", "entity": "entity", "region": "region"}
        for predicate, kind in names.items():
            if any(predicate in used.gives for _, used, _ in self._inputs):
                declared = [d.name for d in program.grammar.declared(kind)]
                known = list(map(term, declared or program.names.checked.regions))
                for token in named_constants(self.line.header.source, predicate):
                    if token.text not in known:
                        hints = suggest_or_list(token.text, known)
                        raise token.error(f"the grammar has no {kind} `{token.text}`", *hints)

    def add_to(
        self,
        problem: Problem,
        world: World,
        stand_in: Selection | None,
        given: set[str],
        late: bool,
    ) -> None:
        """`given` collects the inputs that the problem has, for other requirements to share."""
        requirement = self.line.requirement
        passed = self.line.header.heuristic_for(requirement).arguments
        request = Request(
            problem, world, self.instance, self._suffix, requirement.arguments, stand_in, passed
        )
        if self._rules not in problem.programs:
            problem.programs.append(self._rules)
        problem.fact(f"{private(requirement.name, self._suffix)}({self.instance})")
        for name, value in requirement.arguments.items():
            if name not in self._arguments_read or value is False:
                continue
            if isinstance(value, Selection):
                for cell, condition in selected(world, value):
                    request.fact(name, cell, condition)
            else:
                text = quoted(value) if isinstance(value, str) else str(value).lower()
                request.fact(name, text)
        self._add_subjects(request)
        for cell in misjudged_spawns(requirement, self.line.header, world.setting, world.entities):
            problem.fact(f"violated({self.instance},{OTHER_TEAM},{cell})")
        for name, used, arguments in self._inputs:
            if (used.selections or name not in given) and (late or not used.is_late):
                given.add(name)
                emit = WITH_STATE.get(name, used.emit) if world.setting.states else used.emit
                if emit is None:
                    message = f"`{requirement.name}` can't judge a level with state"
                    raise InputError(message, hints=self._ways_to_omit())
                emit(request, *(requirement.arguments[argument] for argument in arguments))

    def has_late_facts(self, settled: World, stand_in: Selection | None) -> bool:
        """Whether there is more to judge, in a level that passes so far."""
        problem, given = Problem(settled.logic), self.line.requirement.arguments
        request = Request(problem, settled, self.instance, self._suffix, given, stand_in, {})
        for _, used, arguments in self._inputs:
            if used.is_late:
                used.emit(request, *(given[argument] for argument in arguments))
        return bool(problem.facts)

    def _ways_to_omit(self) -> list[str]:
        """Hints, if an earlier line `brings` this one only when one of its flags is set."""
        hints = [
            f"add `{flag.value} = false` to `{header.name}`"
            for _, _, _, header in self._lines[: self.instance]
            for brought in header.brings
            if claimed(brought.fields["claim"]).value == self.line.header.name
            and (flag := brought.fields.get("if"))
            and flag.value in header.parameters
        ]
        return list(dict.fromkeys(hints))

    def _add_subjects(self, request: Request) -> None:
        """The facts that say when the requirement has nothing to judge."""
        problem, world, header = request.problem, request.world, self.line.header
        stood_in = [a[0] for name, _, a in self._inputs if name == "starts" and request.stand_in]

        def unjudged_if_empty(reason: str, *selections: Selection) -> None:
            is_empty = world.logic.all(c ^ 1 for s in selections for c in world.tally(s))
            problem.fact(f"unjudged({self.instance},{reason})", is_empty)

        if self.selections and not (header.unit or header.judges or UNJUDGED in self._rules.text):
            unjudged_if_empty(ALL_EMPTY, *self.selections)
        for name, cells in request.arguments.items():
            if not isinstance(cells, Selection):
                continue
            if name not in header.judges:
                if cells in (NOWHERE, ENTITIES):  # These ask for none, or for any that there are.
                    problem.fact(f"_may_be_empty({self.instance},{name})")
            elif not (cells == SPAWNS and name in stood_in):
                unjudged_if_empty(name, cells)
