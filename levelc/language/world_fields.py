"""Fields of the world: those that depend on position alone, and so are the same in every part."""

from __future__ import annotations

from levelc.algorithms.peaks import SHAPES
from levelc.language.values import Value, field_tree
from levelc.model.selection import COMPARISONS, Field, Selection
from levelc.query.position_fields import SOLID_SOURCES, SOURCES

OF_PLAN, OF_CELLS = "world", "solid_world"  # The nodes that hold a `Shared`. Both are sources.
DRAFTED = ("tile", "trait", "blend")  # What reads the cells written so far.
SIDEWAYS = ("warp", "slope")  # What reads its first argument in other columns.
_POINTWISE = {
    *("everywhere", "nowhere", "and", "or", "not", "shift", "chance", "zone", *COMPARISONS),
    *("number", "axis", "flag", "+", "-", "*", "/", "mod", "min", "max", "sqrt", *SIDEWAYS),
    *SHAPES,
}


class Shared:
    """A named field, which is worked out once however often it is used."""

    __slots__ = ("has_slope", "is_flat", "tree")

    def __init__(self, tree: Selection, is_flat: bool) -> None:
        self.tree, self.is_flat = tree, is_flat
        self.has_slope: bool = any(
            op == "slope" or (op in (OF_PLAN, OF_CELLS) and args[0].has_slope)
            for op, args in tree.walk()
        )


def is_pointwise(op: str) -> bool:
    return op in _POINTWISE or op in SOURCES or op in SOLID_SOURCES


def is_pure(tree: Selection) -> bool:
    return all(is_pointwise(part.op) for part in tree.walk())


def varies_with_height(tree: Selection, is_flat: bool) -> bool:
    return not is_flat and any(
        op in SOLID_SOURCES or op == "chance" or (op == "axis" and args[0] == 1)
        for op, args in tree.walk()
    )


def node_of(tree: Selection, is_flat: bool) -> Selection:
    op = OF_CELLS if varies_with_height(tree, is_flat) else OF_PLAN
    return Selection(op, (Shared(tree, is_flat),))


def shared(value: Value, is_flat: bool) -> Value:
    """A pure field or selection as one node, which keeps the world's coordinates in a feature."""
    if isinstance(value, Field) and value.tree.op not in (OF_PLAN, OF_CELLS):
        return Field(node_of(value.tree, is_flat)) if is_pure(value.tree) else value
    if isinstance(value, Selection) and value.args and is_pure(value):
        return Selection(">", (node_of(field_tree(value), is_flat), field_tree(0)))
    return value


def reads_world(value: Value) -> bool:
    """Whether a value, or anything in it, depends on where in the world it is used."""
    if isinstance(value, Selection) and value.op in (OF_PLAN, OF_CELLS, "elevation", "zone"):
        return True
    return isinstance(value, tuple) and any(map(reads_world, value))
