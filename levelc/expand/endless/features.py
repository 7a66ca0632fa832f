"""What `sow` leaves in a script: a lattice over the world, with a feature in each square.

A feature is a small level of its own, which reads no tiles but its own. So it comes out the same
for each chunk that it reaches.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from levelc.algorithms.fixed_point import FINE, ONE
from levelc.algorithms.grid import Array, Vec, tiles_used, vec
from levelc.base import limits
from levelc.base.dice import Dice
from levelc.base.errors import InputError
from levelc.expand.call import Call
from levelc.expand.canvas import Canvas
from levelc.expand.derivation import Node
from levelc.expand.expander import DraftFailed, Expander, Frame, Operation
from levelc.expand.operations import OPERATIONS
from levelc.expand.scope import Scope
from levelc.expand.write_log import Author, WriteLog
from levelc.language import values as v
from levelc.language.endless_checks import check_operation
from levelc.language.tree import Step
from levelc.language.values import Value
from levelc.minecraft.neighbour_states import Finisher
from levelc.model.geometry import Geometry, checked_size
from levelc.model.history import TILE
from levelc.model.level import Entity, Region, Tile
from levelc.model.properties import Properties
from levelc.model.selection import Selection
from levelc.model.site import Area
from levelc.model.terrain import Terrain
from levelc.query.world import World
from levelc.query.world_fields import reads_world
from levelc.query.world_points import Window, WorldPoints, rolls

_REMEMBERED = 64  # Features of one `sow`, as the next chunk often needs the same ones.
_HIDDEN = " hidden"  # Under this name, which no grammar can write, are those of the world's fields.


class Feature(NamedTuple):
    """Cells are rows of u, h and v in its box. Each written one has an index into `tiles`.

    If writes are logged, `authors` has each step, with the indices of the cells that it wrote last.
    """

    cells: Array
    written: Array
    tiles: list[Tile]
    entities: list[Entity]
    regions: list[tuple[Region, Array]]
    authors: list[tuple[Author, Array]]


def guarded(
    name: str, world: Geometry | None, own: Callable[[Call], None] | None = None
) -> Operation:
    """An operation that first checks that it can work there. `own` runs in place of the usual."""
    signature, usual = OPERATIONS[name]

    def run(frame: Frame, step: Step) -> None:
        check_operation(step, signature, world)
        if own:
            own(Call(frame, step, signature))
        else:
            usual(frame, step)

    return Operation(signature, run)


_OPERATIONS = {name: guarded(name, None) for name in OPERATIONS}


class _VariantFrame(Frame):
    __slots__ = ()

    def lookup(self, name: str) -> Value:
        if name in self.names[_HIDDEN] or reads_world(value := super().lookup(name)):
            raise InputError(
                f"`{name}` varies across the world, and a variant is the same wherever it stands",
                hints=["leave out `variants`, or test it with `on`"],
            )
        return value


def _between(low: int, high: int) -> Callable[[Value], int]:
    return lambda value: v.whole_between(value, low, high, f"a number from {low:,} to {high:,}")


class Sowing:
    """`at`, `on` and `over` are its arguments. An anchor must also lie in the `rows`."""

    def __init__(
        self,
        call: Call,
        rows: tuple[int, int],
        at: Selection,
        on: Selection,
        over: Selection,
        elevation: Selection | None,
        logged: bool,
    ) -> None:
        self.author, self._logged = Author(call.frame.node, call.step.span), logged
        self._call, self._rows, self._at, self._on = call, rows, at, on
        self.over, self._elevation, self.span = over, elevation, call.step.span
        world = call.expander.program.geometry
        if world.is_flat and call.given.keys() & {"depth", "at"}:
            raise InputError("in a flat level, a feature has no `depth` and no `at`")
        self._every = call.need("every", _between(1, limits.LATTICE))
        side = _between(1, limits.FEATURE_SIDE)
        width, height = call.need("width", side), call.need("height", side)
        depth = call.get("depth", side, 1 if world.is_flat else width)
        self._size = checked_size((width, height, depth))
        # A feature of a deep level is deep, even if it is one cell thick.
        self._geometry = world._replace(size=self._size)
        self._span = self._geometry.plan_size
        if max(self._span) > limits.FEATURES_ABREAST * self._every:
            raise InputError(
                f"a feature can't be more than {limits.FEATURES_ABREAST} times as wide as `every`"
            )
        self._play = self._every + 1 - call.get("apart", _between(1, self._every), 1)
        self._variants = call.get("variants", _between(1, limits.VARIANTS), 0)
        # One roll settles every feature, so no override depends on which of them were built.
        self._salt = Dice(call.dice.bits().to_bytes(8))
        self._dice = [self._salt.fork(name) for name in ("across", "along", "variant")]
        self.reach = max(self._span) // 2
        self._grown = lru_cache(self._variants or _REMEMBERED)(self._grow)

    def features(self, area: Area, window: Window) -> Iterator[tuple[Vec, Feature]]:
        """Those whose boxes reach an area, each with its corner, in one order for all areas."""
        (width, depth), every, level = self._span, self._every, np.zeros(1, np.int64)
        west, east = area.x0 - (width - 1) // 2, area.x1 + width // 2
        north, south = area.z0 - (depth - 1) // 2, area.z1 + depth // 2
        i = np.arange(west // every, east // every + 1)[:, None]
        j = np.arange(north // every, south // every + 1)[None]
        u, v = (
            square * every + rolls(dice, self._play, i, level, j)
            for square, dice in zip((i, j), self._dice, strict=False)
        )
        near = (u >= west) & (u <= east) & (v >= north) & (v <= south)
        if not near.any():
            return
        u, v = u[near], v[near]
        beyond = int(np.max([area.x0 - u, u - area.x1, area.z0 - v, v - area.z1]))
        h = np.broadcast_to(
            WorldPoints(window, u, None, v, beyond).value(self._at) // FINE, u.shape
        )
        wanted = WorldPoints(window, u, h, v, beyond).holds(self._on)
        wanted = wanted & (h >= self._rows[0]) & (h < self._rows[1])
        if not wanted.any():
            return
        u, h, v = u[wanted] - width // 2, h[wanted], v[wanted] - depth // 2
        variants = rolls(self._dice[2], self._variants, u, level, v).tolist()
        corners = zip(u.tolist(), h.tolist(), v.tolist(), strict=True)
        for corner, variant in zip(corners, variants, strict=True):
            if feature := self._grown(variant if self._variants else corner):
                yield corner, feature

    def _grow(self, which: Vec | int) -> Feature | None:
        """One that has its own place in the world, or a numbered variant. None if it gives up."""
        call, program = self._call, self._call.expander.program
        blank = np.full(self._size, program.setting.air, np.uint16)
        canvas = Canvas(World(Terrain(program.setting, blank)))
        canvas.geometry = self._geometry
        expander, scope = Expander(program, _OPERATIONS, 0, canvas), Scope((0, 0, 0), self._size)
        node = Node(call.frame.node.rule, self.span, scope, None, self._salt.fork(which))
        if self._logged:
            canvas.write_log, node.parent = WriteLog(""), call.frame.node
        frame = Frame(expander, node, scope, call.frame.inherited, call.frame.names)
        if isinstance(which, int):
            hidden = {name for name, value in frame.names.items() if reads_world(value)}
            inherited, names = (
                {name: value for name, value in known.items() if not reads_world(value)}
                for known in (frame.inherited, frame.names)
            )
            frame = _VariantFrame(expander, node, scope, inherited, names)
            frame = frame.binding({_HIDDEN: hidden})
        else:
            canvas.origin = vec(which[axis] for axis in self._order)
            canvas.elevation = self._heights(which)
        try:
            expander.run(call.step.body or (), frame)
        except DraftFailed:
            return None
        if canvas.choices.open:
            message = "this leaves a choice to the solver, which needs the whole map"
            raise InputError(message, canvas.choices.open[0].span)
        return self._feature(canvas)

    @property
    def _order(self) -> Vec:
        """From x, y and z to u, h and v, and back."""
        return (0, 2, 1) if self._geometry.is_flat else (0, 1, 2)

    def _heights(self, corner: Vec) -> Array | None:
        if self._elevation is None:
            return None
        u, v = np.ix_(*(np.arange(n) + c for n, c in zip(self._span, corner[::2], strict=True)))
        places = WorldPoints.anywhere(self._call.expander.program.geometry, u, None, v)
        return np.broadcast_to(places.value(self._elevation) // ONE, self._span).astype(np.int32)

    def _feature(self, canvas: Canvas) -> Feature:
        grid, tiles = canvas.tiles.codes.reshape(self._size), list(canvas.setting.tiles)
        if canvas.setting.minecraft:
            finisher = Finisher(canvas.setting, grid)
            grid, tiles = finisher.finish(), finisher.tiles
        cells = np.flatnonzero(canvas.tiles.seen[:-1] != canvas.tiles.free)
        used = tiles_used(grid, len(tiles))

        def rows(cells: Array | int) -> Array:
            return np.array(np.unravel_index(cells, self._size))[list(self._order)]

        return Feature(
            rows(cells),
            np.searchsorted(used, grid.ravel()[cells]),
            [tiles[number] for number in used],
            [
                Entity(e.kind, vec(rows(e.cell)), _plain(e.properties))
                for e in canvas.entities.placed()
            ],
            [(region, rows(region.cells)) for region, _ in canvas.regions.all],
            _authors(canvas.write_log, cells, grid.size) if canvas.write_log else [],
        )


def _authors(write_log: WriteLog, written: Array, cells: int) -> list[tuple[Author, Array]]:
    last = np.full(cells, -1)
    for number, (_, record) in enumerate(write_log.entries):
        for stroke in record.strokes:
            if stroke.layer == TILE:
                last[stroke.cells] = number
    return [
        (Author(node, record.span, record.drawing), np.flatnonzero(last[written] == number))
        for number, (node, record) in enumerate(write_log.entries)
        if node
    ]


def _plain(properties: Properties) -> Properties:
    if len(properties.plain) < len(properties):
        hint = "its target may lie in another chunk: give both the same `id` for your game to match"
        raise InputError("in an endless level, an entity can't refer to another", hints=[hint])
    return properties
