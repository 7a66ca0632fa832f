"""The values of expressions, and checked conversions between them."""

from __future__ import annotations

import dataclasses
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce
from typing import Any, NamedTuple, TypeAlias, TypeGuard

from levelc.algorithms.fixed_point import FINE, ONE
from levelc.base import limits
from levelc.base.dice import Dice
from levelc.base.errors import InputError, suggest_or_list
from levelc.model.selection import NAMED, Constant, Field, Op, Selection

Value: TypeAlias = Any
Number: TypeAlias = int | Fraction

PRECISION = 1_000_000
FRAMES_PER_SECOND = 60
_CALLED = {Op.TILE: "a block", Op.ENTITY: "a kind of entity", Op.REGION: "the name of a region"}


class Percent(Fraction):
    """A number written with %. As a size it is a share of the scope."""


class Range(NamedTuple):
    low: Number
    high: Number


class Flexible(NamedTuple):
    """A size written with ~, which stretches to fill."""

    size: Number


class Point(NamedTuple):
    x: int
    y: int
    z: int


class Named(NamedTuple):
    """A rule, block, pattern or piece of art, as a value. A rule may be `given` arguments."""

    kind: str
    name: str
    given: tuple[tuple[str | None, Value], ...] = ()


@dataclass(frozen=True)
class Record:
    """Values with names, as in `(width = 7, roof = "hip")`."""

    fields: Mapping[str, Value]
    # Where it was written out. Copies keep that, so `select` can find them.
    kind: object = dataclasses.field(default=None, compare=False, repr=False)

    def changed(self, changes: Mapping[str, Value]) -> Record:
        return Record({**self.fields, **changes}, self.kind)

    @cached_property
    def parts(self) -> int:
        return count_parts(tuple(self.fields.values()))

    def field(self, name: str) -> Value:
        if name not in self.fields:
            hints = suggest_or_list(name, self.fields)
            raise InputError(f"this record has no `{name}`", hints=hints)
        return self.fields[name]


@dataclass(frozen=True, slots=True)
class Row:
    """A record that `new` remembered. Its values are always read as they now stand."""

    number: int


class Path(NamedTuple):
    """The edge of some columns, wherever it meets those that it is `against`."""

    inside: Selection
    against: Selection


def count_parts(value: tuple[Value, ...]) -> int:
    """Names can double a value on every line, so its size is checked as it grows."""
    pending, parts = [value], 0
    while pending:
        inner = pending.pop()
        parts += 1
        for part in inner:
            if isinstance(part, tuple):
                pending.append(part)
            elif type(part) is Record:
                parts += part.parts
        if parts > limits.VALUE_PARTS:
            raise InputError(f"this value has more than {limits.VALUE_PARTS:,} parts")
    return parts


def parse_number(text: str) -> Number:
    if len(text) > 20:
        raise InputError(f"numbers can't be larger than {limits.NUMBER:,} or this long")
    if text.endswith("%"):
        return Percent(fixed(Fraction(text[:-1]) / 100))
    if text.endswith("s"):
        return math.floor(fixed(Fraction(text[:-1]) * FRAMES_PER_SECOND) + Fraction(1, 2))
    return fixed(Fraction(text))


def fixed(value: Number) -> Number:
    """Round to six decimals, which keeps arithmetic exact, bounded and the same everywhere."""
    if not -limits.NUMBER <= value <= limits.NUMBER:
        raise InputError(f"numbers can't be larger than {limits.NUMBER:,}")
    if value.denominator > 1:
        value = Fraction(round(value * PRECISION), PRECISION)
    return value.numerator if value.denominator == 1 else value


def is_number(value: Value) -> TypeGuard[Number]:
    return type(value) is int or isinstance(value, Fraction)


def is_list(value: Value) -> bool:
    return type(value) is tuple


def is_entity(value: Value) -> bool:
    return isinstance(value, Selection) and value.op == Op.ENTITY


def is_land(value: Value) -> bool:
    return hasattr(value, "survey")


def show(value: Value) -> str:
    """A value as it would be written in a grammar."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Percent):
        return show(fixed(value * 100)) + "%"
    if isinstance(value, Fraction):
        whole_part, rest = divmod(round(abs(value) * PRECISION), PRECISION)
        return f"{'-' * (value < 0)}{whole_part}.{rest:06}".rstrip("0").rstrip(".")
    if isinstance(value, Range):
        return f"{show(value.low)}..{show(value.high)}"
    if isinstance(value, Flexible):
        return "~" + show(value.size)
    if isinstance(value, Named):
        return value.name
    if isinstance(value, Record):
        return f"({', '.join(f'{key} = {show(part)}' for key, part in value.fields.items())})"
    if isinstance(value, Selection | Field | Path | Row) or is_land(value):
        return describe(value)
    if isinstance(value, tuple):
        return f"({', '.join(map(show, value))})"
    return str(value)


def describe(value: Value) -> str:
    if isinstance(value, Selection):
        return f"the {value.op} `{value.args[0]}`" if value.op in NAMED else "a selection of cells"
    if isinstance(value, Field):
        return "a value that varies from cell to cell"
    if isinstance(value, Path) or is_land(value):
        return "the land" if is_land(value) else "a path"
    if isinstance(value, Named):
        return f"the {value.kind} `{value.name}`"
    if isinstance(value, Row):
        return "a remembered record"
    if isinstance(value, Record):
        return f"a record of {', '.join(value.fields)}"
    if isinstance(value, str):
        return f'the text "{value}"'
    return f"the list {show(value)}" if is_list(value) else f"`{show(value)}`"


def mismatch(wanted: str, value: Value, hints: Sequence[str] = ()) -> InputError:
    return InputError(f"expected {wanted}, but this is {describe(value)}", hints=hints)


def number(value: Value) -> Number:
    if is_number(value):
        return value
    rolled = [f"`random({show(value)})` picks one"] if isinstance(value, Range) else []
    raise mismatch("a number", value, rolled)


def whole(value: Value) -> int:
    return math.floor(number(value))


def between(value: Value, low: Number, high: Number, wanted: str) -> Number:
    if not low <= number(value) <= high:
        raise mismatch(wanted, value)
    return number(value)


def whole_between(value: Value, low: int, high: int, wanted: str) -> int:
    """The ends apply once it is rounded down."""
    if not low <= whole(value) <= high:
        raise mismatch(wanted, value)
    return whole(value)


def truth(value: Value) -> bool:
    if isinstance(value, bool):
        return value
    counted = ["`count(...) > 0` asks if there are any"] if isinstance(value, Selection) else []
    raise mismatch("true or false", value, counted)


def text(value: Value) -> str:
    if isinstance(value, str):
        return value
    raise mismatch("text in quotes", value)


def colour(value: Value) -> str:
    if not isinstance(value, str) or not re.fullmatch(r"#[0-9a-fA-F]{6}([0-9a-fA-F]{2})?", value):
        raise mismatch('a colour such as "#80c0ff"', value)
    return value.lower()


def name_of(op: Op, value: Value) -> str:
    """Of a value that must be one block, kind of entity or region."""
    if not isinstance(value, Selection) or value.op != op:
        raise mismatch(_CALLED[op], value)
    return str(value.args[0])


def entity(value: Value) -> Selection:
    name_of(Op.ENTITY, value)
    return Selection(*value)


def selection(value: Value) -> Selection:
    if isinstance(value, Selection) and value.op == Op.BLEND:
        return reduce(lambda a, b: Selection(Op.OR, (a, b)), (tile for _, tile in shares(value)))
    if isinstance(value, Selection):
        return value
    raise mismatch("cells, such as `ground` or `solid`", value)


def field_tree(value: Value) -> Selection:
    """Cells count as 1 where they are selected, and elsewhere as 0."""
    if isinstance(value, Selection):
        return Selection(Op.FLAG, (selection(value),))
    if isinstance(value, Field):
        return value.tree
    coarse, fine = thousandths(value), math.floor(value * FINE)
    return Selection(Op.NUMBER, (coarse if fine % ONE == 0 else Constant(fine),))


def stored(value: Value) -> Selection:
    """Cells that a finished level can still point out."""
    for part in selection(value).walk():
        if part.op in (Op.UNLIT, Op.WORLD):
            hint = "name the cells in a rule, as in `where(...) region name nothing`"
            raise InputError("only rules can read this", hints=[f"{hint}, and use the name"])
        if len(part.properties.plain) < len(part.properties):
            raise InputError("entities can't be selected by what they refer to")
    return selection(value)


def is_paint(value: Value) -> bool:
    return isinstance(value, Selection) and value.op in (Op.TILE, Op.BLEND)


def paint(value: Value) -> Selection:
    """A tile, or a blend of them."""
    if not is_paint(value) or not any(weight for weight, _ in shares(value)):
        raise mismatch("a tile", value)
    return Selection(*value)


def shares(blend: Selection) -> list[tuple[int, Selection]]:
    if blend.op != Op.BLEND:
        return [(ONE, blend)]
    return list(zip(blend.args[::2], blend.args[1::2], strict=True))


def items(value: Value) -> tuple[Value, ...]:
    """A list's items. Anything else counts as a list of one."""
    return tuple(value) if is_list(value) else (value,)


def choices(arguments: tuple[Value, ...]) -> tuple[Value, ...]:
    """Several arguments, or the items of one."""
    if not (found := items(arguments[0]) if len(arguments) == 1 else arguments):
        raise InputError("this list is empty", hints=["test first, with `number(list) > 0`"])
    return found


def of_side(value: Value, side: int) -> Value:
    """A percentage is of a side. Other values pass through."""
    return value * side if isinstance(value, Percent) else value


def thousandths(value: Value) -> int:
    return math.floor(number(value) * ONE)


def share(value: Value) -> int:
    """In thousandths."""
    return thousandths(between(value, 0, 1, "a share from 0% to 100%"))


def weight(value: Value) -> int:
    if number(value) < 0:
        raise InputError(f"a weight can't be negative, and this is {show(value)}")
    return math.ceil(number(value) * ONE)


def roll(value: Value, dice: Dice) -> Value:
    """One number from a range, ends included. Other values pass through."""
    if not isinstance(value, Range):
        return value
    low, high = value
    if low > high:
        raise InputError(f"the range {show(value)} is empty")
    if isinstance(low, int) and isinstance(high, int):
        return low + dice.below(high - low + 1)
    drawn = fixed(low + Fraction(dice.below(int((high - low) * PRECISION) + 1), PRECISION))
    return Percent(drawn) if isinstance(high, Percent) else drawn


def to_json(value: Value) -> Any:
    """A property's value, for a game to read."""
    if isinstance(value, bool | int | str):
        return value
    if isinstance(value, Fraction):
        return int(value) if value.denominator == 1 else float(value)
    if is_list(value):
        return [to_json(item) for item in value]
    if isinstance(value, Record):
        return {key: to_json(part) for key, part in value.fields.items()}
    raise mismatch("a number, text, true, false, or a list or record of those", value)


def from_json(data: Any) -> Value:
    if isinstance(data, list):
        return tuple(map(from_json, data))
    if isinstance(data, dict):
        return Record({key: from_json(part) for key, part in data.items()})
    return fixed(Fraction(data)) if isinstance(data, float) else data
