"""Selections and fields: descriptions of cells, kept as trees so that a level can store them."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from levelc.algorithms.fixed_point import ONE

SOLID, DEADLY, ONE_WAY, CLIMBABLE = "solid", "deadly", "one_way", "climbable"
SLIPPERY, BOUNCY, LIQUID = "slippery", "bouncy", "liquid"
# Seen from above, a cell with one of these is crossed in that direction alone.
HEADINGS = {"eastward": (1, 0), "westward": (-1, 0), "northward": (0, 1), "southward": (0, -1)}
# Of blocks: a top too low to jump a block from, one too high to get on, and doors by their axis.
LOW, TALL, CROSSED_X, CROSSED_Z = "low", "tall", "crossed_x", "crossed_z"
SEE_THROUGH = "see_through"
MOVEMENT_TRAITS = (
    *(SOLID, DEADLY, ONE_WAY, CLIMBABLE, SLIPPERY, BOUNCY, LIQUID, *HEADINGS),
    *(LOW, TALL, CROSSED_X, CROSSED_Z, SEE_THROUGH),
)
OF_COLUMNS = ("land", "biome", "zone", "joined")  # Selections that take whole columns.
AIR = "air"
SPAWN, POWERUP, GOAL = "spawn", "powerup", "goal"

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


# What a finished level can work out. Anything else needs the draft, the plan or the land.
_STORED = {
    *("everywhere", "nowhere", "ground", "entities", "entity", "region", "tile", "trait", "blend"),
    *("and", "or", "not", "shift", "under", "near", "strays", "chance", "number", "axis"),
    *("+", "-", "*", "/", "mod", "min", "max", *COMPARISONS),
}


class Constant(int):
    """Thousandths, as a saved level has them, with the millionths that terrain needs."""

    fine: int

    def __new__(cls, fine: int) -> Constant:
        constant = super().__new__(cls, fine // ONE)
        constant.fine = fine
        return constant

    def __getnewargs__(self) -> tuple[int]:
        return (self.fine,)

    def __eq__(self, other: object) -> bool:
        """Trees are keys of caches, where two that differ at all must not meet."""
        return isinstance(other, Constant) and other.fine == self.fine

    def __hash__(self) -> int:
        return hash(self.fine)


class Selection(NamedTuple):
    """A set of cells. `levelc.query.world` gives each operator its meaning."""

    op: str
    args: tuple[Any, ...] = ()

    def walk(self) -> Iterator[Selection]:
        yield self
        for argument in self.args:
            if isinstance(argument, Selection):
                yield from argument.walk()

    @property
    def is_sparse(self) -> bool:
        """Whether its cells can be listed from regions and entities, without a search for them."""
        if self.op == "and":
            return any(side.is_sparse for side in self.args)
        if self.op in ("or", "shift"):
            return all(side.is_sparse for side in self.args if isinstance(side, Selection))
        if self.op == "near":
            return bool(self.args[0].is_sparse and self.args[1] <= 2 * ONE)
        return self.op in ("region", "entity", "entities", "nowhere")

    @property
    def can_be_stored(self) -> bool:
        return all(part.op in _STORED for part in self.walk())

    def named(self, op: str) -> set[str]:
        """The names of the tiles, traits, regions or entities that this mentions."""
        return {part.args[0] for part in self.walk() if part.op == op}

    def to_json(self) -> list[Any]:
        return [self.op, *(a.to_json() if isinstance(a, Selection) else a for a in self.args)]

    @classmethod
    def from_json(cls, data: list[Any]) -> Selection:
        return cls(data[0], tuple(cls.from_json(a) if isinstance(a, list) else a for a in data[1:]))


class Field(NamedTuple):
    """A number for each cell. Its tree is that of a selection, with arithmetic for operators."""

    tree: Selection


EVERYWHERE = Selection("everywhere")
NOWHERE = Selection("nowhere")
GROUND = Selection("ground")
ENTITIES = Selection("entities")
SPAWNS = Selection("entity", (SPAWN,))
GOALS = Selection("entity", (GOAL,))
POWERUPS = Selection("entity", (POWERUP,))
