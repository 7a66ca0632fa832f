"""The draft of one stage: layers of tiles, entities and regions, with the choices left open."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import nullcontext

import numpy as np

from levelc.algorithms.grid import Array, coordinates
from levelc.algorithms.isometry import OFF_GRID
from levelc.base.errors import Span
from levelc.expand.canvas.choices import OpenChoices
from levelc.expand.canvas.entities import EntityLayer
from levelc.expand.canvas.locks import Locks
from levelc.expand.canvas.regions import RegionLayer
from levelc.expand.canvas.tiles import TileLayer
from levelc.expand.palette import placed, with_block
from levelc.expand.scope import OUTSIDE, Scope
from levelc.expand.write_log import WriteLog
from levelc.land.land import Land
from levelc.language.builtins.story import Story
from levelc.language.entity_properties import given_properties
from levelc.model.copying import Copying
from levelc.model.directions import has_direction, turned_entity, turned_tile
from levelc.model.geometry import Geometry
from levelc.model.history import ENTITY, HEIGHT, TILE, Option
from levelc.model.level import Level
from levelc.model.properties import Properties
from levelc.model.selection import SOLID, Selection
from levelc.query.relief import Relief
from levelc.query.world import World

_SPARSE_FROM = 20_000  # Cells, past which a mask is quicker to list than its box.


class Canvas:
    """Read the parts directly. Write through the canvas, which applies copies, locks and the log.

    `land`, `story` and `elevation` are replaced, never changed, so a checkpoint needs no copies.
    """

    def __init__(self, start: World) -> None:
        self.setting, self.size, self.geometry = start.setting, start.size, start.geometry
        self.choices = OpenChoices()
        self.tiles = TileLayer(start.terrain, self.choices)
        self.entities = EntityLayer(start.entities, self.choices)
        self.regions = RegionLayer(start.regions, self.choices)
        self.locks: Locks | None = None
        self.land: Land | None = None
        self.story = Story()
        self.elevation: Array | None = None  # Over the plan, in thousandths.
        self.origin = (0, 0, 0)  # Of a feature, in its endless level.
        self.write_log: WriteLog | None = None
        self.footprints: dict[Selection, tuple[list[Array], Array]] = {}  # A `Probe`'s cache.

    @property
    def room_geometry(self) -> Geometry:
        """One layer of blocks has no floor, so rooms lie on its face, as if it were flat."""
        return Geometry.of(self.size, False, self.setting.wrap)

    def keep(self, level: Level, drawn: Array, bare_air: bool) -> None:
        """Leave what is drawn as it is. Unless `bare_air`, drawn air may still get scenery."""
        self.locks = locks = Locks.of_map(level, drawn)
        air = locks.kept & np.append(level.grid.ravel() == self.setting.air, False)
        if bare_air:
            self.tiles.seen[air] = self.setting.air
        else:
            self.locks = locks._replace(locked=locks.kept & ~air)

    def confine(self, cells: Array) -> None:
        """Change only these cells. A write there takes away the entity that the cell began with."""
        outside = np.ones(self.size, dtype=bool)
        outside.flat[cells] = False
        self.locks = Locks.of_mask(outside, self.size)._replace(bars_entities=True)
        self.entities.erasable = {cell for cell in self.entities.stacks if not outside.flat[cell]}

    def lie_on(self, land: Land | None) -> None:
        if land and not (self.land and self.land.protected is land.protected):
            self.locks = Locks.of_mask(land.protected[:, None], self.size)
        self.land = land

    def numbers(self, scope: Scope) -> Array:
        return scope.numbers(self.size, self.setting.wrap)

    def cells_of(self, scope: Scope) -> Array:
        if scope.mask is not None and scope.mask.size > _SPARSE_FROM:
            positions = scope.positions(self.size, self.setting.wrap)
            return np.asarray(np.ravel_multi_index(positions, self.size))
        numbers = self.numbers(scope)
        inside: Array = numbers[
            numbers != OUTSIDE if scope.mask is None else (numbers != OUTSIDE) & scope.mask
        ]
        return inside

    def copies(self, cells: Array, copying: Copying) -> list[Array]:
        """The cells, and then each copy of them, as far as it lies in the level."""
        landed = (isometry.cells(cells, self.size, self.setting.wrap) for isometry in copying)
        return [cells, *(copy[copy != OFF_GRID] for copy in landed)]

    def _originals(self, cells: Array, copying: Copying) -> Array:
        """Without those that are copies of earlier ones, as along the seam of a quarter turn."""
        landed = [isometry.cells(cells, self.size, self.setting.wrap) for isometry in copying]
        firsts = np.unique(np.max([cells, *landed], axis=0), return_index=True)[1]
        return np.asarray(cells[np.sort(firsts)])

    def write(self, cells: Array, tile: int, copying: Copying, is_copy: bool = False) -> None:
        if copying and has_direction(self.setting.tiles[tile]):
            self._write_turned(self._originals(cells, copying), tile, copying)
            return
        originals = cells[:0] if is_copy else cells if copying else None
        if copying:
            cells = np.concatenate(self.copies(cells, copying))
        if locks := self.locks:
            is_scenery = self.setting.tiles[tile].is_scenery
            cells = cells[~(locks.locked if is_scenery else locks.kept)[cells]]
        if self.write_log:
            self.write_log.note(TILE, cells, tile, originals)
        self.tiles.write(cells, tile)
        if self.entities.erasable:
            self.entities.erase(cells.tolist())

    def _write_turned(self, cells: Array, tile: int, copying: Copying) -> None:
        """The original comes last, so that it wins a cell that is its own copy."""
        for isometry, copy in zip(copying, self.copies(cells, copying)[1:], strict=True):
            self.write(copy, turned_tile(self.setting, tile, isometry), (), is_copy=True)
        self.write(cells, tile, ())

    def clear(self, cells: Array) -> None:
        """Make cells air, and free."""
        self.write(cells, self.setting.air, ())
        self.tiles.free_air(cells)

    def write_block(self, cells: Array, name: str, scope: Scope) -> None:
        """Each copy's state is turned with it, and a door or a bed gets its other half."""
        if not all(isometry.reflects for isometry in scope.copying):
            cells = self._originals(cells, scope.copying)
        frames = [copy.axes for copy in scope.copies()] if scope.copying else [scope.axes]
        for copy, axes in zip(self.copies(cells, scope.copying), frames, strict=True):
            for offset, state in placed(name, axes) if len(copy) else ():
                self.setting, target = with_block(self.setting, state), copy
                if any(offset):
                    at = coordinates(copy, self.size) + offset
                    at = at[((at >= 0) & (at < self.size)).all(axis=1)]
                    target = np.ravel_multi_index(tuple(at.T), self.size)
                self.write(target, self.setting.tile_numbers[state], (), copy is not cells)

    def put(self, entity: Selection, cells: Array, copying: Copying) -> None:
        kind, given = entity.args[0], dict[int, Properties]()
        turned = [entity, *(turned_entity(self.setting, entity, copy.axes) for copy in copying)]
        for copy, own in zip(self.copies(cells, copying), turned, strict=True):
            properties = given_properties(self.setting, own)
            for cell in copy.tolist():
                given.setdefault(cell, properties)
        for cell, properties in given.items():
            if self._takes_entity(cell):
                if self.write_log:
                    self.write_log.note(ENTITY, np.array([cell]), kind, cells if copying else None)
                self.entities.put(kind, cell, properties)

    def _takes_entity(self, cell: int) -> bool:
        if not (self.locks and self.locks.kept[cell]):
            return True
        if self.locks.bars_entities or cell in self.locks.entities:
            return False
        return SOLID not in self.setting.tiles[self.tiles.drafted(np.array([cell]))[0]].traits

    def heights(self) -> Array:
        """A copy of the elevation, to change and pass to `elevate`."""
        if self.elevation is None:
            return np.zeros(self.geometry.plan_size, np.int32)
        return self.elevation.copy()

    def elevate(self, heights: Array) -> None:
        if self.write_log and self.geometry.is_flat:
            cells = np.flatnonzero(heights != self.heights())
            self.write_log.note(HEIGHT, cells, heights.flat[cells])
        self.elevation = heights

    def note_passage(self, cells: Array, scope: Scope, span: Span | None = None) -> None:
        """Record a connection, and its copies, whose ends aren't known yet."""
        for copy, turned in zip(self.copies(cells, scope.copying), scope.copies(), strict=True):
            self.regions.connect(copy, turned.axes[0], span=span)

    def leave_open(
        self, kind: str, rank: int, what: str, span: Span, options: Sequence[Callable[[], None]]
    ) -> None:
        """Run each option, best first, under a guard of its own. The solver will take one."""
        choice = self.choices.add(kind, rank, what, span, len(options))
        results: list[dict[int, int]] = []
        entities_before, token, log = len(self.entities.log), object(), self.write_log
        for index, guard in enumerate(self.choices.enter_options(choice)):
            side = Option(token, kind, span, not index)
            with self.tiles.option() as result, log.inside(side, guard) if log else nullcontext():
                options[index]()
            results.append(result)
        undecided = {*self.tiles.merge(results), *self.entities.log[entities_before:]}
        choice.cells.extend(sorted(undecided))

    def world(self) -> World:
        """The level so far, with its open choices."""
        terrain = self.tiles.terrain(self.setting, self.size)
        relief = Relief(self.elevation, self.land)
        return World(terrain, self.entities.placed(), self.regions.all, relief=relief)

    def release(self) -> None:
        """Steps that wait for a later stage keep the canvas alive, but need none of its cells."""
        self.tiles.release()
        self.locks, self.footprints = None, {}
