"""Selections and fields: descriptions of cells, kept as trees so that a level can store them."""

from __future__ import annotations

import operator
from collections.abc import Callable, Collection, Iterator, Mapping
from enum import StrEnum
from typing import Any, NamedTuple

from levelc.algorithms.fixed_point import ONE
from levelc.model.baked import Baked
from levelc.model.properties import NO_PROPERTIES, TEAM, Properties

SOLID, DEADLY, ONE_WAY, CLIMBABLE = "solid", "deadly", "one_way", "climbable"
TRAIT_CHARS = {DEADLY: "^", SOLID: "#", CLIMBABLE: "H", ONE_WAY: "="}
SLIPPERY, BOUNCY, LIQUID, HURTS = "slippery", "bouncy", "liquid", "hurts"
# Seen from above, a cell with one of these is crossed in that direction alone.
HEADINGS = {"eastward": (1, 0), "westward": (-1, 0), "northward": (0, 1), "southward": (0, -1)}
# Of blocks: a top too low to jump a block from, one too high to get on, and doors by their axis.
LOW, TALL, CROSSED_X, CROSSED_Z = "low", "tall", "crossed_x", "crossed_z"
SEE_THROUGH = "see_through"
MOVEMENT_TRAITS = (
    *(SOLID, DEADLY, ONE_WAY, CLIMBABLE, SLIPPERY, BOUNCY, LIQUID, HURTS, *HEADINGS),
    *(LOW, TALL, CROSSED_X, CROSSED_Z, SEE_THROUGH),
)
AIR = "air"
SPAWN, POWERUP, GOAL = "spawn", "powerup", "goal"


def trait_char(traits: Collection[str]) -> str:
    """The character that shows how a tile with these traits plays."""
    return next((char for trait, char in TRAIT_CHARS.items() if trait in traits), ".")


class Op(StrEnum):
    """The operators of selections and fields, each with its spelling in a saved level.

    The comments give the arguments. Radii, shares and numbers are in thousandths.
    """

    EVERYWHERE, NOWHERE = "everywhere", "nowhere"
    AND, OR, NOT = "and", "or", "not"
    TILE, TRAIT, ENTITY, REGION = "tile", "trait", "entity", "region"  # A name
    # An entity's name may be followed by the `Properties` to look for, or to give it.
    OWN, ENEMY = "own", "enemy"  # Entities. A `require` line turns these into some team's.
    ENTITIES, GROUND, UNLIT, BRINK = "entities", "ground", "unlit", "brink"
    BLEND = "blend"  # Weights and tiles, by turns
    SHIFT = "shift"  # Cells, and how far they move along x, y and z
    NEAR = "near"  # Cells and a radius
    UNDER, STRAYS = "under", "strays"  # Cells
    SPECKLE = "chance"  # A key for the dice, and a share
    LESS, AT_MOST, MORE, AT_LEAST, EQUAL, UNEQUAL = "<", "<=", ">", ">=", "==", "!="

    # Selections of whole columns
    ZONE = "zone"  # An area's corners, in the world
    JOINED = "joined"  # Columns, and those that they must connect with
    BIOME = "biome"  # Part of a name
    LAND = "land"  # The name of a layer, which may also be a field

    # Fields
    NUMBER = "number"
    AXIS = "axis"  # Which one, the cell that it counts from, and its sign
    FLAG = "flag"  # Cells, which count as 1
    ADD, SUBTRACT, MULTIPLY, DIVIDE, MOD = "+", "-", "*", "/", "mod"
    MIN, MAX, SQRT = "min", "max", "sqrt"
    NOISE, SIMPLEX, NOISE3, SIMPLEX3 = "noise", "simplex", "noise3", "simplex3"
    PEAK, CONE, BUMP = "peak", "cone", "bump"
    WARP = "warp"  # A field, and two more that say how far off to read it
    WORLD = "world"  # A `WorldField`

    # Fields of the plan
    ELEVATION = "elevation"
    BAKED = "baked"  # A `Baked`
    SLOPE = "slope"  # A field
    AROUND, CREST = "around", "crest"  # A field, and a radius in cells
    DISTANCE = "distance"  # Columns


# On masks. `Logic` has the same for conditions.
CONNECTIVES: dict[str, Callable[..., Any]] = {
    Op.AND: operator.and_,
    Op.OR: operator.or_,
    Op.NOT: operator.invert,
}
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    Op.LESS: operator.lt,
    Op.AT_MOST: operator.le,
    Op.MORE: operator.gt,
    Op.AT_LEAST: operator.ge,
    Op.EQUAL: operator.eq,
    Op.UNEQUAL: operator.ne,
}
ARITHMETIC = {Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.DIVIDE, Op.MOD, Op.MIN, Op.MAX}
NAMED = {Op.TILE, Op.TRAIT, Op.ENTITY, Op.REGION}
OF_TILES = {Op.TILE, Op.TRAIT, Op.BLEND}
LISTED = {Op.REGION, Op.ENTITY, Op.ENTITIES}  # A level has lists of their cells.

# What needs no plan. Its comparisons have three decimals.
_PLAIN = {
    *(Op.EVERYWHERE, Op.NOWHERE, Op.GROUND, *OF_TILES, *LISTED, *CONNECTIVES, *COMPARISONS),
    *(Op.SHIFT, Op.UNDER, Op.NEAR, Op.STRAYS, Op.SPECKLE, Op.NUMBER, Op.AXIS, *ARITHMETIC),
    Op.BRINK,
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
    """A set of cells. `levelc.query.points` says where each operator gets its meaning."""

    op: Op
    args: tuple[Any, ...] = ()

    def walk(self) -> Iterator[Selection]:
        yield self
        for argument in self.args:
            if isinstance(argument, Selection):
                yield from argument.walk()

    @property
    def is_sparse(self) -> bool:
        """Whether its cells can be listed from regions and entities, without a search for them."""
        op, args = self
        if op in LISTED or op == Op.NOWHERE:
            return True
        match op:
            case Op.AND:
                return any(side.is_sparse for side in args)
            case Op.OR | Op.SHIFT:
                return all(side.is_sparse for side in args if isinstance(side, Selection))
        return bool(op == Op.NEAR and args[0].is_sparse and args[1] <= 2 * ONE)

    @property
    def is_plain(self) -> bool:
        return all(part.op in _PLAIN and TEAM not in part.properties for part in self.walk())

    @property
    def needs_settled_level(self) -> bool:
        """Whether it can't be put as a condition on the choices that are open."""
        return any(
            part.op == Op.STRAYS
            or (
                part.op in (Op.FLAG, Op.DISTANCE, Op.JOINED)
                and any(
                    inner.op in (*OF_TILES, *LISTED, Op.GROUND, Op.BRINK) for inner in part.walk()
                )
            )
            for part in self.walk()
        )

    @property
    def properties(self) -> Properties:
        return self.args[1] if self.op == Op.ENTITY and len(self.args) > 1 else NO_PROPERTIES

    def with_properties(self, more: Mapping[str, Any]) -> Selection:
        merged = Properties({**self.properties, **more})
        return Selection(Op.ENTITY, (self.args[0], merged)) if merged else self

    def rewritten(self, change: Callable[[Selection], Selection | None]) -> Selection:
        """With each part replaced for which `change` gives something, from the top down."""
        if changed := change(self):
            return changed
        args = (a.rewritten(change) if isinstance(a, Selection) else a for a in self.args)
        return Selection(self.op, tuple(args))

    def split(self) -> tuple[list[Selection], Selection]:
        """The parts that pick entities, and what it selects without those.

        An entity that is only a landmark, as in `near(flag, 3)`, isn't picked.
        """
        if self.op in (Op.ENTITY, Op.ENTITIES):
            return [self], NOWHERE
        if self.op == Op.NOT and (inner := self.args[0]).op in CONNECTIVES:
            dual = Op.AND if inner.op == Op.OR else Op.OR
            denied = tuple(Selection(Op.NOT, (side,)) for side in inner.args)
            same: Selection = inner.args[0] if inner.op == Op.NOT else Selection(dual, denied)
            return same.split()
        if self.op not in (Op.AND, Op.OR):
            return [], self
        picked, rests = zip(*(side.split() for side in self.args), strict=True)
        is_empty = (any if self.op == Op.AND else all)(rest == NOWHERE for rest in rests)
        rest = NOWHERE if is_empty else Selection(self.op, rests)
        return [part for parts in picked for part in parts], rest

    def named(self, op: Op) -> set[str]:
        """The names of the tiles, traits, regions or entities that this mentions."""
        return {part.args[0] for part in self.walk() if part.op == op}

    def to_json(self) -> list[Any]:
        args = (a.to_json() if isinstance(a, Selection | Baked) else a for a in self.args)
        is_fine = self.op == Op.NUMBER and isinstance(self.args[0], Constant)
        return [str(self.op), *args, *([self.args[0].fine] if is_fine else ())]

    @classmethod
    def from_json(cls, data: list[Any]) -> Selection:
        """From data that fits the schema."""
        match data:
            case [Op.BAKED, stored]:
                return cls(Op.BAKED, (Baked.from_json(stored["shape"], stored["values"]),))
            case [Op.ENTITY, name, wanted]:
                return cls(Op.ENTITY, (name,)).with_properties(wanted)
            case [Op.NUMBER, _, fine]:
                return cls(Op.NUMBER, (Constant(fine),))
        args = (cls.from_json(a) if isinstance(a, list) else a for a in data[1:])
        return cls(Op(data[0]), tuple(args))


class Field(NamedTuple):
    """A number for each cell. Its tree is that of a selection, with arithmetic for operators."""

    tree: Selection


EVERYWHERE = Selection(Op.EVERYWHERE)
NOWHERE = Selection(Op.NOWHERE)
GROUND = Selection(Op.GROUND)
ENTITIES = Selection(Op.ENTITIES)
SPAWNS = Selection(Op.ENTITY, (SPAWN,))
GOALS = Selection(Op.ENTITY, (GOAL,))
POWERUPS = Selection(Op.ENTITY, (POWERUP,))
