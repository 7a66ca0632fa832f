"""What every kind of map file comes down to: layers of things, with no meaning yet.

Rows count from the top, as in the editors, and positions are in cells.
"""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from levelc.algorithms.grid import Array, Vec, is_inside
from levelc.base.errors import Span
from levelc.model.level import Json
from levelc.sources.maps.documents import Document
from levelc.sources.maps.rooms import Room
from levelc.sources.maps.shapes import HAIR, Cell, Point, Shape

T = TypeVar("T")

FLIP_X, FLIP_Y, FLIP_DIAGONAL, GID_BITS = 1 << 31, 1 << 30, 1 << 29, (1 << 28) - 1
# The property `levelc` holds a map's rules. On anything else, it says what that stands for.
LEVELC = "levelc"
AS_JSON = "json_properties"  # Among those rules: the properties that are written as JSON text.
MOVEMENT_PREFIX = "movement_"  # pytmx refuses a property called `height`.
NOTHING, REGIONS, CONNECTIONS = "nothing", "regions", "connections"
PARENT = "parent_region"  # pytmx refuses a property called `parent`.
IS_NOTHING = ((LEVELC, NOTHING),)
# Without these, Godot's and Unity's importers make a wall of every exported region.
UNITY_TRIGGER = "unity:IsTrigger"
NOT_A_WALL: Mapping[str, Json] = {"godot_node_type": "area", UNITY_TRIGGER: True}


def spelled(text: object) -> str:
    """A name or a value from a file, as a line of grammar can write it."""
    if isinstance(text, bool):
        return str(text).lower()
    if isinstance(text, float) and text.is_integer():
        return str(int(text))
    return " ".join(unicodedata.normalize("NFC", str(text)).replace('"', "'").split())


@lru_cache(4096)
def _loosely(name: str) -> str:
    return "".join(filter(str.isalnum, spelled(name).casefold()))


def lookup(name: str, named: Mapping[str, T]) -> T | None:
    """`One Way` finds `one_way`, unless it could be something else too."""
    if name in named:
        return named[name]
    loose = _loosely(name)
    close = [value for key, value in named.items() if _loosely(key) == loose] if loose else []
    return close[0] if len(close) == 1 else None


def names(*given: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (spelled(name) for name in given if name))))


def pairs(properties: Mapping[str, Json]) -> tuple[tuple[str, str], ...]:
    """Each item of a list is a value of its own."""
    return tuple(
        (spelled(name), spelled(item))
        for name, value in properties.items()
        for item in (value if isinstance(value, list) else [value])
        if isinstance(item, str | int | float)
    )


class Thing(NamedTuple):
    """All that an `import` line can ask about. A layer's own name is first, then its groups'."""

    layers: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    properties: tuple[tuple[str, str], ...] = ()
    tileset: str | None = None
    tile: int | None = None
    value: str | None = None
    char: str | None = None
    is_object: bool = False
    shape: str | None = None  # For guesses alone: `solid` or `one_way`, if its tile has a shape.


class Outlines(NamedTuple):
    """A tile's collision shapes, in shares of its cell, and the flips that it is placed with."""

    blocking: Sequence[Sequence[Point]] = ()
    harmful: Sequence[Sequence[Point]] = ()
    flips: int = 0


@dataclass(eq=False)
class MapLayer:
    """Gives its cells' codes their things. The code 0 is an empty cell.

    `spare` lists codes that could be written, given the words that a grammar knows.
    In a `dense` layer no cell can be empty.
    """

    thing: Callable[[int], Thing]
    spare: Callable[[Sequence[str]], Iterable[int]] = lambda words: ()
    dense: bool = False
    outlines: Callable[[int], Outlines] = lambda code: Outlines()


@dataclass(eq=False)
class LayerPart:
    """A rectangle of a layer: all of it, a chunk, or its part in one of a world's levels.

    `store` changes the file's data at a row and column of the part, and is None if the part's
    cells aren't the map's.
    """

    layer: MapLayer
    codes: Array
    top: int = 0
    left: int = 0
    store: Callable[[int, int, int], None] | None = None
    things: dict[int, Thing] = field(init=False)

    def __post_init__(self) -> None:
        self.things = {n: self.layer.thing(n) for n in np.unique(self.codes).tolist() if n}

    @classmethod
    def laid(
        cls,
        layer: MapLayer,
        codes: Array,
        corner: Point,
        shape: Shape,
        store: Callable[[int, int, int], None] | None,
        step: float = 1,
    ) -> LayerPart:
        """Each cell of the map takes the code that lies under its centre."""
        sources, firsts = [], []
        for length, start, own in zip(shape, corner[::-1], codes.shape, strict=True):
            source = np.floor((np.arange(length) + 0.5 - start) / step).astype(np.int64)
            within = np.flatnonzero((source >= 0) & (source < own))
            sources.append(source[within])
            firsts.append(int(within[0]) if len(within) else 0)
        rows, columns = sources

        def write(row: int, column: int, code: int) -> None:
            assert store
            store(int(rows[row]), int(columns[column]), code)

        writes = store and step == 1
        return cls(layer, codes[np.ix_(*sources)], firsts[0], firsts[1], write if writes else None)

    @property
    def window(self) -> tuple[slice, slice]:
        rows, columns = self.codes.shape
        return slice(self.top, self.top + rows), slice(self.left, self.left + columns)

    def code_at(self, cell: Cell) -> int | None:
        at = cell[0] - self.top, cell[1] - self.left
        return int(self.codes[at]) if is_inside(at, self.codes.shape) else None

    def write(self, cell: Cell, code: int) -> None:
        assert self.store
        row, column = cell[0] - self.top, cell[1] - self.left
        self.store(row, column, code)
        self.codes[row, column] = code


@dataclass(eq=False)
class MapMarker:
    """An object. A point has one corner. `move` shifts it in the file's data.

    `points` has the properties that are points, as offsets. `drawn` has those that follow from
    its shape or from a line, once it is known to be an entity.
    """

    thing: Thing
    outline: list[Point]
    move: Callable[[float, float], None]
    closed: bool = True
    key: object = None
    properties: Mapping[str, Json] = field(default_factory=dict)  # Its own, as they were typed.
    name: str = ""
    is_line: bool = False  # A polyline or a polygon.
    room: Room | None = None
    points: Mapping[str, Sequence[Point]] = field(default_factory=dict)
    drawn: Mapping[str, Json] = field(default_factory=dict)


class ExportedRegion(NamedTuple):
    """An exported region or connection. Its properties refer to others by their `key`."""

    role: str
    key: object
    name: str
    properties: Mapping[str, Json]
    cells: tuple[Array, Array]


@dataclass(eq=False)
class MapFile:
    """An opened map. `parts` go from the back to the front.

    `properties` are the map's own. `void` marks the cells between a world's `rooms`. `unread`
    are the files that it names and that didn't have to be read. `notes` become warnings.
    """

    name: str
    shape: Shape
    parts: list[LayerPart | MapMarker]
    documents: list[Document]
    properties: Mapping[str, Json] = field(default_factory=dict)
    zones: Sequence[ExportedRegion] = ()
    void: Array | None = None
    unread: Sequence[Path] = ()
    where: Callable[[Thing], Span | None] = lambda thing: None
    blanks: bool = False
    choice: str | None = None
    rooms: Sequence[Room] = ()
    notes: Sequence[str] = ()

    @property
    def size(self) -> Vec:
        return self.shape[1], self.shape[0], 1

    @property
    def is_text(self) -> bool:
        return self.documents[0].syntax == "text"

    @property
    def files(self) -> list[Path]:
        """Every file that the map is made of, its images included."""
        return list(dict.fromkeys([*(document.path for document in self.documents), *self.unread]))

    def place_of(self, mark: MapMarker) -> str:
        """For messages: its cell as its own map's editor shows it."""
        room = mark.room or Room(self.name, 0, 0, 0, 0)
        x, y = (math.floor(n + HAIR) for n in np.mean(mark.outline, axis=0))
        return f"at column {x - room.left} and row {y - room.top} of {room.name}"

    def shifted(self, dx: int, dy: int) -> MapFile:
        """A view of the same data, further to the right and further down."""

        def moved(part: LayerPart | MapMarker) -> LayerPart | MapMarker:
            if isinstance(part, LayerPart):
                return replace(part, left=part.left + dx, top=part.top + dy)
            outline = [(x + dx, y + dy) for x, y in part.outline]
            return replace(part, outline=outline, room=part.room and part.room.shifted(dx, dy))

        return replace(
            self,
            shape=(self.shape[0] + dy, self.shape[1] + dx),
            parts=list(map(moved, self.parts)),
            zones=[z._replace(cells=(z.cells[0] + dy, z.cells[1] + dx)) for z in self.zones],
            void=None if self.void is None else np.pad(self.void, ((dy, 0), (dx, 0))),
            rooms=[room.shifted(dx, dy) for room in self.rooms],
        )

    def counts(self) -> dict[Thing, int]:
        found: dict[Thing, int] = {}
        for part in self.parts:
            if isinstance(part, MapMarker):
                found[part.thing] = found.get(part.thing, 0) + 1
                continue
            codes, numbers = np.unique(part.codes[part.codes != 0], return_counts=True)
            for code, number in zip(codes.tolist(), numbers.tolist(), strict=True):
                found[part.things[code]] = found.get(part.things[code], 0) + number
        return found
