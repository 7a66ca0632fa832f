"""The functions that read a level from above, and the members of `land`."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from levelc.algorithms.fixed_point import FINE
from levelc.algorithms.grid import Array
from levelc.base.errors import InputError, suggest_or_list
from levelc.language import values as v
from levelc.language.builtins import Caller
from levelc.language.values import Path, Percent, Value
from levelc.model.baked import Baked
from levelc.model.selection import EVERYWHERE, GROUND, NOWHERE, Field, Op, Selection
from levelc.model.site import Area
from levelc.query.extents import Extent, PlanMeasure
from levelc.query.top_view import TopView

if TYPE_CHECKING:
    from levelc.land.land import Land

VIEW = " view"  # Under this name, which no grammar can write, is the `View`.
_MARK = re.compile(r"([^\W\d][\w ]*?)?[\s:=@]*((?:[-+]?[0-9]{1,8}(?:\s*,\s*|\s+|$))+)")


class View(NamedTuple):
    """The plan, and the columns where an expression is worked out, as arrays that broadcast."""

    plan: TopView
    x: Array
    z: Array


def land_member(land: Land, name: str) -> Value:
    from levelc.land.layers import FIELDS, FIGURES, SELECTIONS

    def layer(name: str) -> Selection:
        return Selection(Op.LAND, (name,))

    if name in FIGURES:
        return FIGURES[name](land)
    if name in ("x", "y", "z"):
        axis = "xyz".index(name)
        return Field(Selection(Op.AXIS, (axis, -land.origin[axis], 1)))
    if name in ("banks", "shores"):
        dry = Selection(Op.NOT, (layer("wet"),))
        return Path(dry, layer("sea" if name == "shores" else "fresh"))
    if name in FIELDS or name in SELECTIONS:
        return Field(layer(name)) if name in FIELDS else layer(name)
    known = [*FIELDS, "x", "y", "z", *SELECTIONS, "banks", "shores", *FIGURES]
    raise InputError(f"the land has no `.{name}`", hints=suggest_or_list(name, known))


def distance(caller: Caller, cells: Value) -> Value:
    return Field(Selection(Op.DISTANCE, (v.selection(cells),)))


def _over_square(op: Op) -> Callable[..., Value]:
    def apply(caller: Caller, field: Value, radius: Value) -> Value:
        if v.whole(radius) < 0:
            raise v.mismatch("a radius of 0 or more", radius)
        return Field(Selection(op, (v.field_tree(field), v.whole(radius))))

    return apply


around, crest = _over_square(Op.AROUND), _over_square(Op.CREST)


def baked(values: Array) -> Field:
    return Field(Selection(Op.BAKED, (Baked(values),)))


def baked_cells(present: Array) -> Selection:
    return Selection(Op.MORE, (baked(present * np.int64(FINE)).tree, v.field_tree(0)))


def bake(caller: Caller, field: Value) -> Value:
    return baked(caller.lookup(VIEW).plan.fine(v.field_tree(field)))


def summary(how: Callable[[Array], Fraction | int]) -> Callable[..., Value]:
    def apply(caller: Caller, field: Value, among: Value = EVERYWHERE) -> Value:
        plan, x, z = caller.lookup(VIEW)
        wanted = plan.columns(v.selection(among))[x, z]
        values = np.broadcast_to(plan.at(v.field_tree(field), x, z), wanted.shape)[wanted]
        return v.fixed(Fraction(how(values)) / FINE) if values.size else 0

    return apply


mean = summary(lambda values: Fraction(int(values.sum()), values.size))
highest = summary(lambda values: int(values.max()))
lowest = summary(lambda values: int(values.min()))


def measured(measure: PlanMeasure, caller: Caller, of: Value = GROUND, **given: Value) -> Value:
    plan, x, z = caller.lookup(VIEW)
    inside = np.zeros(plan.shape, bool)
    inside[x, z] = True
    extent = Extent(plan.columns(v.selection(of)) & inside, inside, plan.geometry.plan_wrap)
    options = {key: v.whole(given.get(key, usual)) for key, usual in measure.options.items()}
    found = v.fixed(measure.find(extent, **options))
    return Percent(found) if measure.unit == "share" else found


def bearing(caller: Caller, cells: Value, start: Value = None) -> Value:
    plan, x, z = caller.lookup(VIEW)
    if start is not None:
        x, z = np.nonzero(plan.columns(v.selection(start)))
    there = np.argwhere(plan.columns(v.selection(cells)))
    if not len(there) or not x.size:
        return ""
    # In halves of a column, from the middle of the scope.
    offsets = 2 * there - [int(along.min() + along.max()) for along in (x, z)]
    east, south = offsets[(offsets**2).sum(axis=1).argmin()].tolist()
    south *= -1 if plan.geometry.is_flat else 1  # In a flat level, y points north.
    # 12/29 is the tangent of half a point of the compass.
    along = ("south" if south > 0 else "north") if 29 * abs(south) > 12 * abs(east) else ""
    across = ("east" if east > 0 else "west") if 29 * abs(east) > 12 * abs(south) else ""
    return "-".join(filter(None, (along, across)))


def marks_in(text: str) -> list[tuple[str, Area]]:
    """From text such as "chapel 10,-4; 20,30,60,80": each label, with a column or an area."""
    found = []
    plain = unicodedata.normalize("NFC", text).replace("\N{MINUS SIGN}", "-")
    for entry in filter(None, map(str.strip, plain.split(";"))):
        match = _MARK.fullmatch(entry)
        numbers = [int(n) for n in re.findall(r"[-+]?[0-9]+", match[2])] if match else []
        if len(numbers) in (3, 6):  # As the game shows them, with a height.
            del numbers[1::3]
        if not match or len(numbers) not in (2, 4):
            hints = ["write X,Z or X0,Z0,X1,Z1, with any label before it, and `;` between two"]
            raise InputError(f"`{entry}` is not a place", hints=hints)
        x, z = numbers[::2], numbers[1::2]
        found.append(((match[1] or "").lower(), Area(min(x), min(z), max(x), max(z))))
    return found


def zone(caller: Caller, text: Value) -> Value:
    areas, land = [area for _, area in marks_in(v.text(text))], caller.lookup(VIEW).plan.land
    for area in areas if land else ():
        # A mistyped sign would otherwise leave unguarded what the user meant to keep.
        x0, z0, x1, z1 = whole = land.whole or land.survey.area
        if area.x1 < x0 or area.z1 < z0 or area.x0 > x1 or area.z0 > z1:
            raise InputError(f"{area.spoken} is outside the area, which is {whole}")
    zones = [Selection(Op.ZONE, tuple(area)) for area in areas]
    return reduce(lambda a, b: Selection(Op.OR, (a, b)), zones) if zones else NOWHERE


def biome(caller: Caller, name: Value) -> Value:
    return Selection(Op.BIOME, (v.text(name).lower().removeprefix("minecraft:"),))


def outline(caller: Caller, cells: Value, against: Value = EVERYWHERE) -> Value:
    return Path(v.selection(cells), v.selection(against))
