"""The jobs behind the public verbs. Each runs in a worker.

A command names its job before it starts a worker, so this module loads the compiler only when run.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from levelc.base import budget, files
from levelc.base.errors import InputError, LevelcError
from levelc.export.formats import Output, need_history

if TYPE_CHECKING:
    from levelc.base.snapshot import Snapshot
    from levelc.language.faces import Offer
    from levelc.model.changes import Change
    from levelc.model.level import Level
    from levelc.model.site import Site
    from levelc.query.demands import Demand
    from levelc.query.matches import Matches


class Encoded(NamedTuple):
    """A level, and the contents of each file that was asked for."""

    level: Level
    contents: list[bytes]


def encoded(level: Level, outputs: Sequence[Output]) -> Encoded:
    level = replace(level, inputs=level.inputs | files.recorded())
    return Encoded(level, [data for output in outputs for data in output.contents(level)])


def encoded_by_seed(level: Level, outputs: Sequence[Output]) -> Encoded:
    assert level.recipe
    return encoded(level, [output.for_seed(level.recipe["seed"]) for output in outputs])


def build(
    grammar: str,
    seed: str,
    given: Mapping[str, str],
    routes: bool = False,
    outputs: Sequence[Output] = (),
    site: Site | None = None,
    history: bool = False,
) -> Encoded:
    from levelc.compile import compiler

    if site is not None:
        budget.start_on_land()
    history = history or need_history(outputs)
    level = compiler.build(grammar, seed, given, routes, budget.study_deadline(), site, history)
    return encoded_by_seed(level, outputs)


def miss(
    grammar: str,
    seed: str,
    given: Mapping[str, str],
    error: LevelcError,
    outputs: Sequence[Output] = (),
    site: Site | None = None,
) -> Encoded:
    """The nearest miss of the build that ended in an error."""
    from levelc.compile import compiler
    from levelc.compile.nearest_miss import lines_of, nearest_miss

    program = compiler.program_of(grammar, compiler.canonical_seed(seed), given, site)
    return encoded(nearest_miss(program, lines_of(error), budget.study_deadline()), outputs)


def from_code(
    code: str, grammar: str | None, routes: bool, outputs: Sequence[Output] = ()
) -> Encoded:
    from levelc.compile.from_code import from_code

    return encoded_by_seed(from_code(code, grammar, routes, need_history(outputs)), outputs)


def snapshot(grammar: str, given: Mapping[str, str]) -> Snapshot:
    """Also finds the faults that would stop every seed, rather than just an unlucky one."""
    from levelc.compile.compiler import program_of
    from levelc.compile.recipe import snapshot_of

    for seed in range(2, 9):
        with suppress(InputError):
            return snapshot_of(program_of(grammar, str(seed), given), given)
    return snapshot_of(program_of(grammar, "1", given), given)


def simulate(level: Level, seed: str, matches: int) -> Matches:
    from levelc.query.matches import simulate
    from levelc.query.world import World

    return simulate(World.of(level), seed, matches)


def difficulty(level: Level, to: str | None) -> list[Demand]:
    from levelc.compile import compiler
    from levelc.model.level import Requirement
    from levelc.model.selection import NOWHERE, Op, Selection
    from levelc.query.demands import demands
    from levelc.query.world import World

    found = demands(World.of(level), to)
    # Checking that they can be reached finds any moves that the level's tight corners take.
    lost = sorted({row.kind for row in found if row.window is None})
    wanted = ({"places": NOWHERE, "items": Selection(Op.ENTITY, (kind,))} for kind in lost)
    if lines := tuple(Requirement("reachable", arguments, "reachable") for arguments in wanted):
        found = demands(World.of(compiler.check(replace(level, requirements=lines))), to)
    return found


def read(
    level: Level | str,
    lender: str | None,
    given: Mapping[str, str],
    check: bool = False,
    routes: bool = False,
    outputs: Sequence[Output] = (),
) -> Encoded:
    from levelc.compile import compiler, level_reader

    found = (
        level_reader.read(level, lender, given)
        if isinstance(level, str)
        else level_reader.lend(level, lender, given)
    )
    return encoded(compiler.check(found, routes) if check else found, outputs)


def rebuild(
    level: Level | str,
    region: str,
    rule: str,
    seed: str,
    grammar: str | None,
    given: Mapping[str, str],
    outputs: Sequence[Output] = (),
) -> tuple[Encoded, tuple[Change, ...]]:
    from levelc.compile.region_rebuild import rebuild

    rebuilt, changes = rebuild(read(level, None, {}).level, region, rule, seed, grammar, given)
    return encoded(rebuilt, outputs), changes


def face(grammar: str) -> list[Offer]:
    from levelc.compile.compiler import open_to_describe
    from levelc.language.faces import face_of

    return face_of(open_to_describe(grammar))


def describe(grammar: str) -> tuple[str, str, list[tuple[str, str, str, str]]]:
    from levelc.compile.compiler import describe

    return describe(grammar)
