"""The tools' jobs that commands name. Like `level_jobs`, each loads its code only when run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from levelc.export.formats import Output
from levelc.runtime.level_jobs import Encoded, encoded_by_seed

if TYPE_CHECKING:
    from levelc.model.site import Site
    from levelc.tools.repair.map_repair import Repaired


class Learnt(NamedTuple):
    """The files to write, with the grammar first, some warnings, and the files that were read."""

    outputs: list[tuple[str, bytes]]
    notes: list[str]
    inputs: frozenset[Path]


def learn(maps: Sequence[str], lender: str | None, given: Mapping[str, str], output: str) -> Learnt:
    from levelc.tools.learning import learner

    return learner.learn(maps, lender, given, output)


def from_recipe(
    recipe: str | Mapping[str, Any],
    grammar: str | None,
    routes: bool,
    outputs: Sequence[Output],
    part: Site | None,
) -> Encoded:
    from levelc.tools.evolution.from_recipe import reproduce

    return encoded_by_seed(reproduce(recipe, grammar, routes, outputs, part), outputs)


def repair(
    name: str,
    lender: str | None,
    given: Mapping[str, str],
    like_input: Sequence[str],
    outputs: Sequence[Output],
) -> Repaired:
    from levelc.tools.repair.map_repair import repair_file

    return repair_file(name, lender, given, like_input, outputs)
