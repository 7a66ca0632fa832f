"""The parts of making a pack that run in a worker."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import NamedTuple

from levelc.base import budget
from levelc.base.dice import Dice
from levelc.base.errors import InputError
from levelc.compile import compiler
from levelc.export.formats.shared_atlas import appearance
from levelc.language.names import Names
from levelc.language.setting import build_setting
from levelc.language.values import Percent
from levelc.model.level import Level, Setting
from levelc.tools.analysis.measures import measure
from levelc.tools.packing.ramps import Schedule

_SAMPLED_SEEDS = 100
_MOST_LOOKS = 12  # With the default parameters, and as many again with the given ones.


class Measured(NamedTuple):
    level: Level
    measures: dict[str, float | None]


def schedule_of(grammar: str, given: Mapping[str, str]) -> Schedule:
    """It also refuses a grammar that no editor could show, before any time goes into it."""
    names = Names(compiler.open_grammar(grammar), {}, Dice(b"1"))
    if names.version or names.size[2] != 1:
        raise InputError(
            f"a pack holds flat levels, and those of {names.grammar.name} are deep",
            hints=["use `levelc build --seeds`, with a format such as .json or .schem"],
        )
    texts = [name for name, value in names.parameters.items() if isinstance(value, str)]
    shares = [name for name, value in names.parameters.items() if isinstance(value, Percent)]
    return Schedule.of(given, texts, shares)


def looks_of(grammar: str, schedule: Schedule) -> list[Setting]:
    """A setting for each way that the grammar's levels look, such as each theme that it picks.

    They come from fixed seeds, and never from the pack's, so every pack finds the same ones. Those
    of the default parameters come first, so that -D moves none of their tiles.
    """
    checked, found, seen = compiler.open_grammar(grammar), list[Setting](), []
    for asked in (Schedule({}, {}), *[schedule] * bool(schedule.given)):
        most = len(found) + _MOST_LOOKS
        for index in range(_SAMPLED_SEEDS):
            # The stride visits a whole ramp, and spreads the first few looks along it.
            given = asked.at(index * 37 % _SAMPLED_SEEDS, _SAMPLED_SEEDS)
            try:
                setting = build_setting(Names(checked, given, Dice(str(index + 1).encode())))
            except InputError:  # The builds report it, if it concerns them.
                continue
            if (look := appearance(setting)) not in seen:
                found.append(setting)
                seen.append(look)
            if len(found) == most:
                break
    return found


def build(grammar: str, seed: str, given: Mapping[str, str], also: Collection[str]) -> Measured:
    """`also` names any measures that are worked out only on request."""
    level, world, pipeline, _ = compiler.build_in_full(
        grammar, seed, given, deadline=budget.study_deadline()
    )
    figures = measure(level, world, pipeline.program.names, also=also)
    return Measured(level, {name: figure and figure.value for name, figure in figures.items()})
