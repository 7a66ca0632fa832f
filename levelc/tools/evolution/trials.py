"""The workers' side of a search. Each function runs in the folder of the grammar's snapshot."""

from __future__ import annotations

import os
import pickle
import time
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import Array
from levelc.base.dice import Dice
from levelc.base.errors import InputError, Span, suggest_or_list
from levelc.compile import compiler
from levelc.expand.dice_overrides import DiceOverrider
from levelc.export.formats import Output
from levelc.language.checked_grammar import CheckedGrammar
from levelc.language.names import Names
from levelc.language.parameters import spelling
from levelc.model.level import Level
from levelc.tools.analysis.measures import MEASURES, OF_GROUND, ON_REQUEST, measure, six_decimals
from levelc.tools.evolution.genomes import Gene, Genome
from levelc.tools.evolution.likeness import Target, likeness, read_target
from levelc.tools.evolution.locks import Lock, Part, lock_of, region_ids
from levelc.tools.evolution.objectives import LIKENESS, Objective
from levelc.tools.evolution.parameters import VariedParameter, varied_parameter

_GLANCE = 4096  # About how many cells are looked at.


class TrialRequest(NamedTuple):
    """What to find out about each level. `target` is the file of a pickled `Target`."""

    grammar: str
    measures: tuple[str, ...] = ()
    target: str | None = None
    wants_level: bool = False
    locks: tuple[Lock, ...] = ()


class Trial(NamedTuple):
    """`genome` has only the overrides that were used. A score that has no meaning is None.

    `shares` names the scores that are percentages.
    `glance` has a number for each of some cells, which is 0 for air and for mere scenery.
    """

    genome: Genome
    genes: dict[str, Gene]
    fingerprint: str
    scores: dict[str, float | None]
    shares: frozenset[str]
    locks_kept: tuple[bool, ...]
    level: Level | None
    glance: Array


class Portrait(NamedTuple):
    """`chart` is the picture with the ids of the regions written on it."""

    picture: bytes
    regions: tuple[str, ...]
    chart: bytes | None
    fingerprint: str


@lru_cache(maxsize=4)
def _opened(folder: str, grammar: str) -> CheckedGrammar:
    """A snapshot's folder is its own, and nothing in it changes."""
    return compiler.open_grammar(grammar)


@lru_cache(maxsize=1)
def _target(file: str) -> Target:
    target: Target = pickle.loads(Path(file).read_bytes())
    return target


def _built(grammar: str, genome: Genome) -> tuple[compiler.Built, DiceOverrider]:
    checked, overrider = _opened(os.getcwd(), grammar), DiceOverrider(genome.overrides)
    # Nobody reads why a candidate failed, so no time goes into narrowing that down.
    now = time.monotonic()
    built = compiler.build_in_full(
        checked, genome.seed, genome.given, deadline=now, overrider=overrider
    )
    return built, overrider


def _glance(level: Level) -> Array:
    if level.heights is not None:
        marks = level.heights.ravel() // ONE
    else:
        codes = [zlib.crc32(tile.name.encode()) * bool(tile.traits) for tile in level.setting.tiles]
        marks = np.array(codes, np.uint32)[level.grid.ravel()]
    return marks[:: len(marks) // _GLANCE | 1].copy()


def trial(request: TrialRequest, genome: Genome) -> Trial:
    (level, world, pipeline, _), overrider = _built(request.grammar, genome)
    # Before measuring: the dice of a measure are no part of the level, and must not be bred.
    genes = {s.path: Gene(s.key, s.natural, dict(s.rolls), s.in_bulk) for s in overrider.streams()}
    genome = genome._replace(overrides=overrider.used())
    figures = measure(level, world, pipeline.program.names, request.measures)
    scores = {name: (f := figures[name]) and six_decimals(f) for name in request.measures}
    if request.target:
        scores[LIKENESS] = likeness(level, _target(request.target))
    shares = frozenset(name for name, figure in figures.items() if figure and figure.is_share)
    kept = tuple(lock.holds(level) for lock in request.locks)
    sent = level if request.wants_level else None
    return Trial(genome, genes, level.fingerprint, scores, shares, kept, sent, _glance(level))


def portrait(grammar: str, genome: Genome, with_regions: bool) -> Portrait:
    level = _built(grammar, genome)[0].level
    ids = region_ids(level) if with_regions else {}
    named = {number: region for region, number in ids.items()}
    regions = tuple(r._replace(name=named.get(n, r.name)) for n, r in enumerate(level.regions))
    chart = Output("png", ("regions",)).encode(replace(level, regions=regions)) if ids else None
    return Portrait(Output("png").encode(level), tuple(ids), chart, level.fingerprint)


def lock(grammar: str, genome: Genome, part: Part, name: str) -> Lock:
    built, overrider = _built(grammar, genome)
    return lock_of(part, name, built.level, built.world, overrider.streams())


def target(grammar: str, like: str | Level) -> Target:
    return read_target(like, grammar, compiler.open_grammar(grammar).elevates)


def terms(
    grammar: str,
    given: Mapping[str, str],
    objectives: Sequence[Objective] | None,
    vary: Sequence[str] | None,
) -> tuple[list[Objective], list[VariedParameter]]:
    """The objectives and the varied parameters, checked. None stands for the grammar's own."""
    checked = compiler.open_grammar(grammar)
    goals: list[tuple[Objective, Span | None]] = [(o, None) for o in objectives or ()]
    for line in checked.grammar.goals if objectives is None else ():
        goals += [(Objective(name, line.kind), expr.span) for name, expr in line.fields.items()]
    known, seen = [*checked.grammar.keyed["measure"], *MEASURES, *OF_GROUND, *ON_REQUEST], set()
    for (name, _, _), span in goals:
        if name not in known:
            raise InputError(f"unknown measure `{name}`", span, suggest_or_list(name, known))
        if name in seen:
            raise InputError(f"`{name}` is an objective twice", span)
        seen.add(name)
    spans: dict[str, Span | None] = dict.fromkeys(vary or ())
    for line in checked.grammar.varied if vary is None else ():
        spans |= {name: expr.span for name, expr in line.fields.items() if name not in given}
    names = Names(checked, given, Dice(b"1"))
    varied = [varied_parameter(*entry, names) for entry in spans.items()]
    for param in (param for param in varied if param.sides == 1 and vary):
        raise InputError(f"`{param.name}` can only be {param.start}, so varying it has no effect")
    return [goal for goal, _ in goals], varied


def stand_ins(grammar: str, given: Mapping[str, str], varied: Sequence[str]) -> dict[str, str]:
    """The values from `vary with` lines, of the parameters that nothing else sets."""
    checked = compiler.open_grammar(grammar)
    names, found = Names(checked, given, Dice(b"1")), {}
    for name, expr in checked.grammar.while_breeding.items():
        if name not in names.parameters:
            message = f"{checked.grammar.name} has no parameter called `{name}`"
            raise InputError(message, expr.span, suggest_or_list(name, names.parameters))
        if name not in given and name not in varied:
            found[name] = spelling(names.env(name).evaluate(expr))
    return found
