"""What rules remember from stage to stage, and the functions that recall it."""

from __future__ import annotations

from typing import NamedTuple, Protocol

import numpy as np

from levelc.algorithms.grid import Vec, coordinates
from levelc.base.errors import InputError
from levelc.language import values as v
from levelc.language.builtins import Caller
from levelc.language.builtins.top_view import VIEW
from levelc.language.values import Record, Value
from levelc.model.level import Region
from levelc.model.selection import Op

CANVAS = " canvas"


class Story(NamedTuple):
    """`lines` has each chapter's name, place in the order, and text."""

    lines: tuple[tuple[str, int, str], ...] = ()
    dealt: tuple[Value, ...] = ()
    rows: tuple[Record, ...] = ()


class _Regions(Protocol):
    def drafted(self, name: str) -> list[Region]: ...


class _Memory(Protocol):
    """What these functions ask of the canvas."""

    story: Story
    size: Vec
    regions: _Regions


def memory_of(caller: Caller) -> _Memory:
    canvas: _Memory | None = caller.lookup(CANVAS)
    if canvas is None:
        raise InputError("this can only be asked inside a rule")
    return canvas


def told(caller: Caller, chapter: Value = "") -> Value:
    lines = [line for line in memory_of(caller).story.lines if line[0] == v.text(chapter)]
    return "\n\n".join(text for _, _, text in sorted(lines, key=lambda line: line[1]))


def fresh(caller: Caller, *options: Value) -> Value:
    canvas = memory_of(caller)
    options = v.choices(options)
    uses = [canvas.story.dealt.count(option) for option in options]
    least = min(uses)
    rarest = [option for option, n in zip(options, uses, strict=True) if n == least]
    choice = rarest[caller.dice.below(len(rarest))]
    canvas.story = canvas.story._replace(dealt=(*canvas.story.dealt, choice))
    return choice


def _regions(caller: Caller, name: Value) -> list[Region]:
    region = v.name_of(Op.REGION, name)
    return memory_of(caller).regions.drafted(region)


def number(caller: Caller, name: Value) -> Value:
    return len(name if v.is_list(name) else _regions(caller, name))


def nearest(caller: Caller, name: Value, attribute: Value, otherwise: Value = "") -> Value:
    key, size, (plan, x, z) = v.text(attribute), memory_of(caller).size, caller.lookup(VIEW)
    regions = [r for r in _regions(caller, name) if key in r.attributes and len(r.cells)]
    if not regions or not x.size:
        return otherwise
    middle = [int(along.min() + along.max()) for along in (x, z)]

    def remoteness(region: Region) -> int:
        offsets = 2 * coordinates(region.cells, size)[:, plan.geometry.plan_axes] - middle
        return int(np.square(offsets).sum(axis=1).min())

    return v.from_json(min(regions, key=remoteness).attributes[key])
