"""What is kept of one level in a survey of many."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array
from levelc.compile.compiler import Built, build_in_full
from levelc.language.drawings import Drawing
from levelc.language.lp_header import FAIRNESS
from levelc.model.selection import CLIMBABLE, ONE_WAY, SOLID
from levelc.tools.analysis.measures import Figure, measure


class Study(NamedTuple):
    """`shape` marks the cells to stand on or climb. `uses` counts rules, blocks and patterns."""

    measures: dict[str, Figure | None]
    shape: Array
    is_fair: bool
    uses: dict[str, int]
    failures: Counter[str]
    drafts: int
    seconds: dict[str, float]


def study(built: Built, also: Collection[str] = ()) -> Study:
    level, world, pipeline, derivation = built
    program = pipeline.program
    uses = {
        n: 0
        for n in (*program.grammar.rules, *program.drawings)
        if n in program.names.checked.reached
    }
    for root in derivation:
        for node in root.walk():
            drawn = [value.name for _, value in node.decisions if isinstance(value, Drawing)]
            for name in (*drawn, *[node.rule] * (node is not root)):
                uses[name] += 1
    verdicts = zip(pipeline.solver.require_lines, level.report.requirements.values(), strict=True)
    fair = [
        verdict.ok
        for (_, _, requirement, header), verdict in verdicts
        if header.heuristic == FAIRNESS and not requirement.negated
    ]
    return Study(
        measures=measure(level, world, program.names, also=also),
        shape=np.any([world.terrain.having(t) for t in (SOLID, ONE_WAY, CLIMBABLE)], axis=0),
        is_fair=bool(fair) and all(fair),
        uses=uses,
        failures=pipeline.causes,
        drafts=pipeline.drafts,
        seconds=dict(pipeline.seconds),
    )


def study_seed(
    grammar: str, seed: str, given: Mapping[str, str], also: Collection[str] = ()
) -> Study:
    """Nobody reads why a candidate failed, so no time goes into narrowing that down."""
    return study(build_in_full(grammar, seed, given, deadline=time.monotonic()), also)
