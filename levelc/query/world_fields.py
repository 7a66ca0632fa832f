"""Fields of the world: those that depend on position alone, and so are the same in every part."""

from __future__ import annotations

from levelc.algorithms.peaks import SHAPES
from levelc.model.geometry import Geometry
from levelc.model.selection import ARITHMETIC, COMPARISONS, CONNECTIVES, Field, Op, Selection
from levelc.query.points import PLAN_NOISE, SOLID_NOISE

SIDEWAYS = (Op.WARP, Op.SLOPE)  # What reads its first argument in other columns.
POINTWISE = {
    *(Op.EVERYWHERE, Op.NOWHERE, Op.SHIFT, Op.SPECKLE, Op.ZONE, *CONNECTIVES, *COMPARISONS),
    *(Op.NUMBER, Op.AXIS, Op.FLAG, Op.SQRT, Op.WORLD, *ARITHMETIC, *SIDEWAYS),
    *(*SHAPES, *PLAN_NOISE, *SOLID_NOISE),
}


class WorldField:
    """A named field, which is worked out once however often it is used.

    One that `is_of_plan` is worked out for whole columns.
    """

    __slots__ = ("geometry", "has_slope", "is_of_plan", "tree", "varies_with_height")

    def __init__(self, tree: Selection, geometry: Geometry, is_of_plan: bool) -> None:
        self.tree, self.geometry, self.is_of_plan = tree, geometry, is_of_plan
        self.varies_with_height: bool = varies_with_height(tree, geometry)
        self.has_slope: bool = any(
            op == Op.SLOPE or (op == Op.WORLD and args[0].has_slope) for op, args in tree.walk()
        )


def is_pure(tree: Selection) -> bool:
    return all(part.op in POINTWISE for part in tree.walk())


def varies_with_height(tree: Selection, geometry: Geometry) -> bool:
    return geometry.is_deep and any(
        op in (*SOLID_NOISE, Op.SPECKLE)
        or (op == Op.AXIS and args[0] == 1)
        or (op == Op.WORLD and args[0].varies_with_height)
        for op, args in tree.walk()
    )


def of_plan(tree: Selection, geometry: Geometry) -> Selection:
    """One node for a field that has a value for each column, such as the heights."""
    return Selection(Op.WORLD, (WorldField(tree, geometry, True),))


def _node(tree: Selection, geometry: Geometry) -> Selection:
    # What is moved up or down leaves a gap at the bottom or the top, even if it is whole columns.
    has_gap = geometry.is_deep and any(
        (op == Op.SHIFT and args[2]) or (op == Op.WORLD and not args[0].is_of_plan)
        for op, args in tree.walk()
    )
    is_of_plan = not (has_gap or varies_with_height(tree, geometry))
    return Selection(Op.WORLD, (WorldField(tree, geometry, is_of_plan),))


def shared(value: object, geometry: Geometry) -> object:
    """A pure field or selection as one node, which keeps the world's coordinates in a feature."""
    if isinstance(value, Field) and value.tree.op != Op.WORLD:
        return Field(_node(value.tree, geometry)) if is_pure(value.tree) else value
    if isinstance(value, Selection) and value.args and is_pure(value):
        flag = _node(Selection(Op.FLAG, (value,)), geometry)
        return Selection(Op.MORE, (flag, Selection(Op.NUMBER, (0,))))
    return value


def reads_world(value: object) -> bool:
    """Whether a value, or anything in it, depends on where in the world it is used."""
    if isinstance(value, Selection) and value.op in (Op.WORLD, Op.ELEVATION, Op.ZONE):
        return True
    return isinstance(value, tuple) and any(map(reads_world, value))
