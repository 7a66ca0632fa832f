"""Building and checking levels in this process. `levelc.api` runs these under a budget."""

from __future__ import annotations

import hashlib
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from levelc import files, reporting
from levelc.dice import Dice
from levelc.errors import Diagnostic, InputError, Source
from levelc.expand.operations import SIGNATURES
from levelc.formats import json_file, text_file
from levelc.generate import generate
from levelc.language import values as v
from levelc.language.lint import Lint
from levelc.language.loader import find_grammar, load
from levelc.language.names import Names
from levelc.language.parameters import spelling
from levelc.language.program import Demand, Program
from levelc.language.requirements import header_of
from levelc.level.grid import position
from levelc.level.model import Entity, Json, Level, Region
from levelc.level.report import Report
from levelc.level.selection import GROUND, SOLID
from levelc.limits import LEVEL_FILE_BYTES
from levelc.solve.judge import Judge, Ruling
from levelc.solve.schedule import check_order
from levelc.verify import verify
from levelc.version import VERSION
from levelc.world import World

DEFAULT_LENDER = "handmade"


def open_grammar(name: str) -> Lint:
    return Lint(load(find_grammar(name), SIGNATURES), SIGNATURES)


def canonical_seed(seed: str) -> str:
    """`7`, `007` and ` 7` are one seed, as are the two ways of encoding an accent."""
    text = unicodedata.normalize("NFC", seed).strip()
    if not text or not text.isprintable() or len(text) > 1000:
        raise InputError("a seed is a number, or one line of up to 1,000 characters")
    return str(int(text)) if re.fullmatch(r"[-+]?[0-9]+", text) else text


def build(
    grammar: str,
    seed: str,
    given: Mapping[str, str],
    routes: bool = False,
    deadline: float | None = None,
) -> Level:
    try:
        program = _program(grammar, canonical_seed(seed), given)
    except InputError as error:
        error.for_any_seed = _fails_alike(error, grammar, given)
        raise
    generation, (world, rulings, _, decisions, _) = generate(program, deadline)
    requirements = tuple(demand.requirement for demand in program.demands)
    cautions = [
        Diagnostic(complaint, (span,), severity="warning")
        for (complaint, span), ruled_out in generation.fits.items()
        if not ruled_out and not (span.source.path and files.is_bundled(span.source.path))
    ]
    cautions += _cautions(grammar, world)
    level = Level(
        setting=program.setting,
        grid=world.terrain.cells.astype("uint16"),
        entities=tuple(
            Entity(k, position(c, world.size))
            for k, c, _ in sorted(world.entities, key=lambda e: e[1])
        ),
        regions=_kept_regions(world),
        requirements=requirements,
        recipe=_recipe(program),
        report=Report(
            reporting.verdicts(world, program.demands, rulings, generated=True),
            tuple(reporting.players(world, requirements)),
            decisions,
            generation.drafts,
        ),
        routes=reporting.routes(world) if routes else None,
        warnings=tuple(map(str, (*program.names.lint.warnings, *cautions))),
    )
    verify(level, World.of(level, world.ways))
    return level


def _program(grammar: str, seed: str, given: Mapping[str, str]) -> Program:
    program = Program(open_grammar(grammar), given, seed)
    check_order(program.setting, program.placements)
    for encoding in Judge(program.demands, None).encodings:  # This reports faults in .lp files.
        encoding.check_names(program)
    return program


def _fails_alike(error: InputError, grammar: str, given: Mapping[str, str]) -> bool:
    """Whether a fault found before expansion is the grammar's, rather than one seed's."""
    for seed in range(8):
        try:
            _program(grammar, f"probe {seed}", given)
        except InputError as other:
            if other.diagnostic == error.diagnostic:
                continue
        return False
    return True


def _cautions(grammar: str, world: World) -> Iterator[Diagnostic]:
    if not Path(grammar).is_file() and Path(f"{grammar}.lg").is_file():
        message = f"this is the bundled `{grammar}`, and not your {grammar}.lg"
        yield Diagnostic(
            message, hints=(f"to build yours: levelc build {grammar}.lg",), severity="warning"
        )
    for kind, cell, _ in world.entities:
        if world.terrain.having(SOLID).flat[cell]:
            at = position(cell, world.size)[:2]
            yield Diagnostic(f"the `{kind}` at {at} is inside a solid tile", severity="warning")


def _kept_regions(world: World) -> tuple[Region, ...]:
    kept = [index for index, (_, there) in enumerate(world.regions) if there]
    renumbered: dict[int | None, int] = {old: new for new, old in enumerate(kept)}
    regions = (world.regions[index][0] for index in kept)
    return tuple(region._replace(parent=renumbered.get(region.parent)) for region in regions)


def _recipe(program: Program) -> dict[str, Json]:
    root = program.grammar.source.path

    def name(source: Source) -> str:
        """Never a path that tells where the grammar lay."""
        assert source.path and root
        if files.is_bundled(source.path):
            return f"levelc:{source.path.name}"
        return source.path.relative_to(root.parent).as_posix()

    sources = [*program.grammar.sources, *(demand.header.source for demand in program.demands)]
    small_number = re.fullmatch(r"-?[0-9]{1,15}", program.seed)
    return {
        "version": VERSION,
        "grammar": program.grammar.name,
        "sources": {name(s): hashlib.sha256(s.text.encode()).hexdigest() for s in sources},
        "seed": int(program.seed) if small_number else program.seed,
        "parameters": {key: _stored(value) for key, value in program.names.parameters.items()},
        "overrides": [],
    }


def _stored(value: v.Value) -> Json:
    plain = isinstance(value, bool) or (v.is_number(value) and not isinstance(value, v.Percent))
    return v.to_json(value) if plain else spelling(value)


def read(path: str, lender: str | None, given: Mapping[str, str]) -> Level:
    """A saved level or a text map. A lender replaces its setting and its requirements."""
    if (suffix := Path(path).suffix.lower()) in (".lg", ".lp", ".png"):
        hint = (
            f"to make a level from it: levelc build {path}"
            if suffix == ".lg"
            else "give a .json level or a text map"
        )
        raise InputError(f"{path} is not a level", hints=[hint])
    source = files.read_source(Path(path), most=LEVEL_FILE_BYTES)
    if suffix == ".json":
        return lend(json_file.decode(source), lender, given)
    rows = text_file.rows_of(source)
    size = (len(rows[0].text), len(rows), 1)
    program = Program(open_grammar(lender or DEFAULT_LENDER), given, "1", size)
    requirements = tuple(demand.requirement for demand in program.demands)
    return replace(text_file.decode(rows, program.setting), requirements=requirements)


def lend(level: Level, lender: str | None, given: Mapping[str, str]) -> Level:
    recipe = level.recipe or {}
    for name in files.bundled_names() if lender is None and given else ():
        if name == recipe.get("grammar") and f"levelc:{name}.lg" in recipe["sources"]:
            lender = str(files.GRAMMARS / f"{name}.lg")
    if lender is None:
        if given:
            raise InputError(
                "-D sets a grammar's parameters, and a saved level has its own",
                hints=["add --as GRAMMAR"],
            )
        return level
    # The level's own parameters and seed carry over, where the lender is the grammar that made it.
    lint = open_grammar(lender)
    same = recipe.get("grammar") == lint.grammar.name
    declared = {declaration.name for declaration in lint.grammar.declared("param")} & lint.mentioned
    own = (
        {k: str(value) for k, value in recipe["parameters"].items() if k in declared}
        if same
        else {}
    )
    program = Program(lint, own | dict(given), str(recipe["seed"]) if same else "1", level.size)
    return level.in_setting(
        program.setting, tuple(demand.requirement for demand in program.demands)
    )


def check(level: Level, routes: bool = False) -> Level:
    """The level with a fresh report."""
    world, generated = World.of(level), level.recipe is not None
    demands = [Demand(None, 0, r, header_of(r)) for r in level.requirements]
    judge = Judge(demands, GROUND if generated else None)
    rulings = {i: Ruling(None, judge.examine(world, i)) for i in range(len(demands))}
    report = level.report._replace(
        requirements=reporting.verdicts(world, demands, rulings, generated),
        players=tuple(reporting.players(world, level.requirements)),
    )
    wanted = routes or level.routes is not None
    checked = replace(level, report=report, routes=reporting.routes(world) if wanted else None)
    verify(checked, world)
    return checked


def describe(grammar: str) -> tuple[str, str, list[tuple[str, str, str, str]]]:
    """A grammar's name and first comment, and each parameter's name, default, range and comment."""
    lint = open_grammar(grammar)
    parameters = []
    for name, value in Names(lint, {}, Dice(b"1")).parameters.items():
        if name not in lint.mentioned:
            continue
        fields, span = lint.grammar.names[name].fields, lint.grammar.names[name].span
        comment = span.source.text[span.end :].partition("\n")[0].partition("//")[2].strip()
        parameters.append(
            (name, spelling(value), fields["in"].span.text if "in" in fields else "", comment)
        )
    first_line = lint.grammar.source.text.lstrip().partition("\n")[0]
    return (
        lint.grammar.name,
        first_line[2:].strip() if first_line.startswith("//") else "",
        parameters,
    )
