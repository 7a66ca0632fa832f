"""Building and checking levels in this process. `levelc.api` runs these under a budget."""

from __future__ import annotations

import os
import re
import time
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from levelc.algorithms.grid import position
from levelc.base import files
from levelc.base.budget import start_on_land
from levelc.base.dice import Dice
from levelc.base.errors import Diagnostic, InputError, Unsatisfied
from levelc.compile import report_builder
from levelc.compile.assembly import assembled
from levelc.compile.extra_moves import judged
from levelc.compile.pipeline import Pipeline, generate
from levelc.compile.recipe import recipe_of
from levelc.expand.derivation import Node
from levelc.expand.dice_overrides import DiceOverrider
from levelc.expand.operations import SIGNATURES
from levelc.language.checked_grammar import CheckedGrammar
from levelc.language.comments import comment_of, summary_of
from levelc.language.loader import find_grammar, load
from levelc.language.names import Names
from levelc.language.parameters import spelling
from levelc.language.program import Program, RequireLine
from levelc.language.requirements import completed, header_of
from levelc.language.values import Value
from levelc.model.devices import ACTS_AS, LINK
from levelc.model.level import Level
from levelc.model.selection import NOWHERE, SOLID
from levelc.model.site import Site
from levelc.movement.unsure_cells import unsafe_doorsteps
from levelc.query.world import World
from levelc.solve.requirement_solver import RequirementSolver
from levelc.solve.schedule import check_order
from levelc.verify import verify

if TYPE_CHECKING:
    from levelc.compile.endless import Endless

# The endless levels last opened in this process, so that each chunk needn't read its grammar.
_recent: dict[object, Endless] = {}
_checked: dict[object, CheckedGrammar] = {}
_REMEMBERED = 4
T = TypeVar("T")


def open_grammar(name: str) -> CheckedGrammar:
    """Its files are read each time, but checked again only if they have changed."""
    grammar = load(find_grammar(name), SIGNATURES)
    return _remembered(
        _checked, tuple(grammar.sources), lambda: CheckedGrammar(grammar, SIGNATURES)
    )


def _remembered(known: dict[object, T], key: object, make: Callable[[], T]) -> T:
    if key not in known:
        made = make()
        if len(known) >= _REMEMBERED:
            del known[next(iter(known))]
        known[key] = made
    return known[key]


def open_to_describe(name: str) -> CheckedGrammar:
    """Some bundled libraries are parts of one grammar, and name things that they don't declare."""
    source = find_grammar(name)
    return CheckedGrammar(
        load(source, SIGNATURES), SIGNATURES, int(files.is_bundled_source(source))
    )


def canonical_seed(seed: str) -> str:
    """`7`, `007` and ` 7` are one seed, as are the two ways of encoding an accent."""
    text = unicodedata.normalize("NFC", seed).strip()
    if not text or not text.isprintable() or len(text) > 1000:
        raise InputError("a seed is a number, or one line of up to 1,000 characters")
    return str(int(text)) if re.fullmatch(r"[-+]?[0-9]+", text) else text


class Built(NamedTuple):
    """A level, with what was learnt in making it."""

    level: Level
    world: World
    pipeline: Pipeline
    derivation: tuple[Node, ...]


def _key(grammar: str, seed: str, given: Mapping[str, str]) -> object:
    return os.getcwd(), grammar, os.path.isfile(grammar), canonical_seed(seed), tuple(given.items())


def build(
    grammar: str,
    seed: str,
    given: Mapping[str, str],
    routes: bool = False,
    deadline: float | None = None,
    site: Site | None = None,
    history: bool = False,
) -> Level:
    is_plain = not (history or (site and site.is_land))
    if is_plain and (known := _recent.get(_key(grammar, seed, given))) and known.is_current:
        return known.part(site.area if site else None)
    return build_in_full(grammar, seed, given, routes, deadline, site, None, history).level


def build_in_full(
    grammar: str | CheckedGrammar,
    seed: str,
    given: Mapping[str, str],
    routes: bool = False,
    deadline: float | None = None,
    site: Site | None = None,
    overrider: DiceOverrider | None = None,
    history: bool = False,
) -> Built:
    start = time.perf_counter()
    program = program_of(grammar, canonical_seed(seed), given, site, overrider)
    if program.names.is_endless:
        from levelc.compile.endless import Endless

        endless = Endless(program, given, overrider, history)
        if isinstance(grammar, str) and not (overrider or history):
            _recent.pop(key := _key(grammar, seed, given), None)
            _remembered(_recent, key, lambda: endless)
        level = endless.part(site.area if site else None)
        return Built(level, World.of(level), Pipeline(program, []), tuple(endless.script.roots))
    reading = time.perf_counter() - start
    try:
        pipeline, progress = generate(program, deadline, history)
    except Unsatisfied as error:  # Land that was skipped may be the cause.
        for gap in program.plot.warnings if program.plot else ():
            hints = (*error.diagnostic.hints, gap.message, *gap.hints)
            error.diagnostic = error.diagnostic._replace(hints=hints)
        raise
    pipeline.seconds["reading the grammar"] = reading
    level = assembled(pipeline, progress, routes)
    overrides = overrider.used().to_json() if overrider else []
    level = replace(
        level,
        recipe=recipe_of(program, given, level, overrides),
        warnings=(*program.names.warnings, *map(str, _cautions(grammar, progress.world))),
    )
    with pipeline.timing("verifying"):
        verify(level, World.of(level, progress.world.ways))
    return Built(level, progress.world, pipeline, progress.derivation)


def program_of(
    grammar: str | CheckedGrammar,
    seed: str,
    given: Mapping[str, str],
    site: Site | None = None,
    overrider: DiceOverrider | None = None,
) -> Program:
    checked, plot = open_grammar(grammar) if isinstance(grammar, str) else grammar, None
    line = checked.grammar.single.get("level")
    if site and not site.is_land:
        if not (line and "endless" in line.fields):
            hint = "a part is of a level that is `endless`, or goes with --world or --gdmc"
            message = (
                f"`{checked.grammar.name}` isn't endless, so --area and --chunk can't pick a part"
            )
            raise InputError(message, hints=[hint])
    elif line and "on" in line.fields:
        from levelc.compile.terrain_source import plot_for

        start_on_land()
        plot = plot_for(checked, given, seed, site)
    elif site:
        hint = "try `settlement`, or end the `level` line with `on Countryside`"
        raise InputError(
            f"`{checked.grammar.name}` doesn't build on land", line and line.span, [hint]
        )
    program = Program(
        checked, given, seed, plot=plot, dice=overrider.dice(seed) if overrider else None
    )
    check_order(program.setting, program.place_lines)
    for encoding in RequirementSolver(program.require_lines, None).encodings:
        encoding.check_names(program)  # This reports faults in .lp files.
    return program


def parameters_of(
    grammar: str, seed: str, given: Mapping[str, str], overrider: DiceOverrider | None
) -> dict[str, Value]:
    dice = overrider.dice(seed) if overrider else Dice(seed.encode())
    return Names(open_grammar(grammar), given, dice).parameters


def _cautions(grammar: str | CheckedGrammar, world: World) -> Iterator[Diagnostic]:
    if isinstance(grammar, str) and not Path(grammar).is_file() and Path(f"{grammar}.lg").is_file():
        message = f"this is the bundled `{grammar}`, and not your {grammar}.lg"
        yield Diagnostic(
            message, hints=(f"to build yours: levelc build {grammar}.lg",), severity="warning"
        )
    linked = {device.cell for device in world.terrain.devices}
    for kind, cell, *_ in world.entities:
        if world.setting.kind_named[kind].properties.get(ACTS_AS) == LINK and cell not in linked:
            at = world.geometry.shown(position(cell, world.size))
            yield Diagnostic(f"the `{kind}` at {at} leads nowhere", severity="warning")
        is_block = "block" in world.setting.kind_named[kind].properties and world.setting.minecraft
        if world.terrain.having(SOLID).flat[cell] and not is_block:
            at = world.geometry.shown(position(cell, world.size))
            yield Diagnostic(f"the `{kind}` at {at} is inside a solid tile", severity="warning")


def check(level: Level, routes: bool = False) -> Level:
    """The level with a fresh report."""
    requirements = tuple(map(completed, level.requirements))
    level = replace(level, requirements=requirements, setting=replace(level.setting, learnt=()))
    world, results = judged(solver := solver_for(level), World.of(level))
    level, verdicts = (
        replace(level, setting=world.setting),
        report_builder.verdicts(world, solver.require_lines, results),
    )
    report = level.report._replace(
        requirements=verdicts, players=tuple(report_builder.players(world, requirements))
    )
    wanted = routes or level.routes is not None
    checked = replace(level, report=report, routes=report_builder.routes(world) if wanted else None)
    verify(checked, world)
    cautions = () if report.ok else map(str, _doorstep_cautions(world))
    return replace(checked, warnings=tuple(dict.fromkeys((*checked.warnings, *cautions))))


def _doorstep_cautions(world: World) -> Iterator[Diagnostic]:
    for cell in unsafe_doorsteps(world.terrain):
        at = world.geometry.shown(position(cell, world.size))
        message = f"{at} is no safe place to wait, so levelc may miss a way through the door there"
        hint = "leave a plain, safe cell on each side of a locked door"
        yield Diagnostic(message, hints=(hint,), severity="warning")


def solver_for(level: Level) -> RequirementSolver:
    require_lines = [RequireLine(None, 0, r, header_of(r)) for r in level.requirements]
    return RequirementSolver(require_lines, None if level.recipe is None else NOWHERE)


def describe(grammar: str | CheckedGrammar) -> tuple[str, str, list[tuple[str, str, str, str]]]:
    """A grammar's name and first comment, and each parameter's name, default, range and comment."""
    checked = open_to_describe(grammar) if isinstance(grammar, str) else grammar
    parameters = []
    for name, value in Names(checked, {}, Dice(b"1")).parameters.items():
        if name not in checked.mentioned:
            continue
        fields, span = checked.grammar.names[name].fields, checked.grammar.names[name].span
        comment = comment_of(span)[0]
        parameters.append(
            (name, spelling(value), fields["in"].span.text if "in" in fields else "", comment)
        )
    return checked.grammar.name, summary_of(checked.grammar.source), parameters
