"""Following a script in one area. Cells are u and v on the plan, and a height h."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import Array, Vec, cell_at, looked_up, tiles_used, vec
from levelc.base import limits
from levelc.base.errors import InputError
from levelc.expand.endless.features import Feature, Sowing
from levelc.expand.endless.script import Action, Fill, RowRange, Script, Where
from levelc.expand.write_log import Author, WriteLog
from levelc.language.tree import located
from levelc.minecraft.catalogue import completed, entry_of
from levelc.minecraft.neighbour_states import block_of
from levelc.model.history import ENTITY, HEIGHT, TILE, History
from levelc.model.level import Entity, Level, Region, Tile
from levelc.model.selection import Selection
from levelc.model.site import Area
from levelc.query.world_points import Window, WorldPoints, rolls

_MARGIN = 8  # The fields of the plan are kept this far round the area, for features' anchors.
_CELLS_AT_ONCE = 1 << 17


class MaskedCells(NamedTuple):
    """The cells of a mask that covers the area from height `low` up."""

    low: int
    mask: Array


class ListedCells(NamedTuple):
    """Cells in the world, for when they are few."""

    u: Array
    h: Array
    v: Array


Cells = MaskedCells | ListedCells


class AreaPainter:
    """Builds areas of one level, and remembers only what is the same for all of them."""

    def __init__(self, script: Script) -> None:
        self.script = script
        self.margin = max((s.reach for s in script.sowings if s.reach <= _MARGIN), default=0)
        self._matches: dict[Selection, dict[str, bool]] = {}
        self._halves: dict[str, tuple[str, str] | None] = {}

    def selected(self, selection: Selection, tiles: Sequence[Tile]) -> Array:
        known = self._matches.setdefault(selection, {})
        if new := tuple(tile for tile in tiles if tile.name not in known):
            found = replace(self.script.setting, tiles=new).tiles_selected(selection)
            assert found is not None
            known.update(zip((tile.name for tile in new), found.tolist(), strict=True))
        return np.array([known[tile.name] for tile in tiles])

    def half_of(self, tile: Tile) -> tuple[str, str] | None:
        """Of a block that is two high: its id, and which half this is."""
        if tile.name not in self._halves:
            block = block_of(tile) if self.script.setting.minecraft else None
            is_tall = block and entry_of(block.id).form in ("door", "tall_plant")
            half = (block.id, completed(block).get("half")) if block and is_tall else None
            self._halves[tile.name] = half
        return self._halves[tile.name]

    def paint(self, area: Area) -> Level:
        draft = _AreaDraft(self, area)
        draft.follow(
            self.script.actions, MaskedCells(0, np.ones(draft.grid.shape, bool)), is_whole=True
        )
        level = draft.level()
        return replace(level, history=draft.history(level)) if self.script.logged else level


class _AreaDraft:
    def __init__(self, painter: AreaPainter, area: Area) -> None:
        script = painter.script
        self.painter, self.script, self.area, self.height = painter, script, area, script.height
        self.window = Window(area, painter.margin, script.geometry, self)
        self.u = np.arange(area.x0, area.x1 + 1)[:, None, None]
        self.v = np.arange(area.z0, area.z1 + 1)[None, None]
        self.tiles, self.numbers = list(script.setting.tiles), dict(script.setting.tile_numbers)
        self.grid = np.full((self.u.size, self.height, self.v.size), script.setting.air, np.uint16)
        self.free = np.ones(self.grid.shape, bool)
        self.entities: dict[Vec, Entity] = {}
        self.regions: list[Region] = []
        self._tables: dict[Selection, Array] = {}
        self._write_log = WriteLog(script.program.grammar.stages[0]) if script.logged else None

    def has(self, tiles: Selection, u: Array, h: Array, v: Array) -> Array:
        if len(self._tables.get(tiles, ())) < len(self.tiles):
            self._tables[tiles] = self.painter.selected(tiles, self.tiles)
        inside = np.minimum(np.maximum(h, 0), self.height - 1)
        found = self._tables[tiles][self.grid[u - self.area.x0, inside, v - self.area.z0]]
        return np.asarray(found & (inside == h))

    def follow(
        self, actions: Sequence[Action], cells: Cells | None, is_whole: bool = False
    ) -> None:
        """With no cells here, a feature from another area may still reach this one."""
        for action in actions:
            with located(None if isinstance(action, Fill) else action.span):
                if isinstance(action, Sowing):
                    for corner, feature in action.features(self.area, self.window):
                        with self._by(action.author):
                            self._paste(feature, corner, action.over)
                    continue
                # Outside any `where`, a scope that is moved brings in cells from beyond the level.
                rows = action.rows._replace(lift=0) if is_whole else action.rows
                own = cells and self._within(cells, rows)
                if isinstance(action, Where):
                    self.follow(action.steps, own and self._select(own, action.cells))
                elif own:
                    with self._by(action.author):
                        self._paint(action, own)

    def _by(self, author: Author) -> AbstractContextManager[None]:
        return self._write_log.by(author) if self._write_log else nullcontext()

    def history(self, level: Level) -> History:
        write_log, script = self._write_log, self.script
        assert write_log
        if script.geometry.is_flat and script.elevated_by and level.heights is not None:
            with write_log.by(script.elevated_by):
                write_log.note(HEIGHT, np.arange(level.heights.size), level.heights.ravel())
            write_log.entries.insert(0, write_log.entries.pop())
        blank = np.full_like(level.grid, script.setting.air)
        records = write_log.records()
        for cause in {c for record in records if record.cause for c in record.cause.chain()}:
            cause.box = None  # Scopes lie nowhere in particular.
        return History(replace(level, grid=blank, entities=()), records, level.entities)

    def _within(self, cells: Cells, rows: RowRange) -> Cells | None:
        low, high = max(rows.low, 0), min(rows.high, self.height)
        if isinstance(cells, MaskedCells):
            start = cells.low + rows.lift
            mask = cells.mask[:, max(0, low - start) : max(0, high - start)]
            return MaskedCells(max(low, start), mask) if mask.size else None
        if rows == (0, self.height, 0):
            return cells
        h = cells.h + rows.lift
        kept = (h >= low) & (h < high)
        return ListedCells(cells.u[kept], h[kept], cells.v[kept]) if kept.any() else None

    def _listed(self, box: MaskedCells) -> ListedCells:
        u, h, v = np.unravel_index(np.flatnonzero(box.mask), box.mask.shape)
        return ListedCells(u + self.area.x0, h + box.low, v + self.area.z0)

    def _select(self, cells: Cells, selection: Selection) -> Cells | None:
        if isinstance(cells, ListedCells):
            kept = WorldPoints(self.window, *cells).holds(selection)
            if not kept.any() or kept.all():
                return cells if kept.any() else None
            return ListedCells(cells.u[kept], cells.h[kept], cells.v[kept])
        mask = cells.mask.copy()
        h = np.arange(cells.low, cells.low + mask.shape[1])[None, :, None]
        step = max(1, _CELLS_AT_ONCE // mask[0].size)
        for part in (slice(start, start + step) for start in range(0, len(mask), step)):
            mask[part] &= WorldPoints(self.window, self.u[part], h, self.v).holds(selection)
        if not (count := np.count_nonzero(mask)):
            return None
        low, high = np.flatnonzero(mask.any(axis=(0, 2)))[[0, -1]].tolist()
        box = MaskedCells(cells.low + low, mask[:, low : high + 1])
        return box if 4 * count > box.mask.size else self._listed(box)

    def _paint(self, paint: Fill, cells: Cells) -> None:
        is_plain = len(paint.options) == len(paint.options[0]) == 1
        if isinstance(cells, MaskedCells) and is_plain and not self._write_log:
            rows = np.s_[:, cells.low : cells.low + cells.mask.shape[1]]
            mask = cells.mask & self.free[rows] if paint.only_free else cells.mask
            np.copyto(self.grid[rows], np.uint16(paint.options[0][0]), where=mask)
            self.free[rows] &= ~mask
            return
        u, h, v = self._listed(cells) if isinstance(cells, MaskedCells) else cells
        if paint.only_free:
            free = self.free[u - self.area.x0, h, v - self.area.z0]
            u, h, v = u[free], h[free], v[free]
        if is_plain:
            self._write(u, h, v, paint.options[0][0])
            return
        rolled = rolls(paint.dice, 1 << 20, u, h, v) * paint.ends[-1] >> 20
        drawn = np.searchsorted(paint.ends, rolled, "right")
        self._write(u, h, v, np.array([option[0] for option in paint.options])[drawn])
        for index, (_, *upper) in enumerate(paint.options):
            if upper and (chosen := (drawn == index) & (h + 1 < self.height)).any():
                self._write(u[chosen], h[chosen] + 1, v[chosen], upper[0])

    def _write(self, u: Array, h: Array, v: Array, tiles: Array | int) -> None:
        at = u - self.area.x0, h, v - self.area.z0
        self.grid[at], self.free[at] = tiles, False
        if self._write_log:
            self._write_log.note(TILE, np.ravel_multi_index(at, self.grid.shape), tiles)

    def _number(self, tile: Tile) -> int:
        if tile.name not in self.numbers:
            if len(self.tiles) >= limits.TILE_KINDS:
                raise InputError(f"an area can't have more than {limits.TILE_KINDS:,} tiles")
            self.numbers[tile.name] = len(self.tiles)
            self.tiles.append(tile)
        return self.numbers[tile.name]

    def _paste(self, feature: Feature, corner: Vec, over: Selection) -> None:
        offset = np.subtract(corner, (self.area.x0, 0, self.area.z0))[:, None]
        shape = np.array(self.grid.shape)[:, None]

        def clipped(cells: Array) -> tuple[Array, Array]:
            moved = cells + offset
            inside = ((moved >= 0) & (moved < shape)).all(axis=0)
            return moved[:, inside], np.asarray(inside)

        (u, h, v), inside = clipped(feature.cells)
        if len(u):
            u, v = u + self.area.x0, v + self.area.z0
            tiles = np.array([*map(self._number, feature.tiles)])[feature.written[inside]]
            kept = np.broadcast_to(WorldPoints(self.window, u, h, v).holds(over), u.shape)
            for author, written in feature.authors:
                with self._by(author):
                    part = kept & np.isin(np.flatnonzero(inside), written)
                    self._write(u[part], h[part], v[part], tiles[part])
            if not feature.authors:
                self._write(u[kept], h[kept], v[kept], tiles[kept])
        for kind, at, properties in feature.entities:
            for cell in clipped(np.array(at)[:, None])[0].T:
                self.entities[vec(cell)] = Entity(kind, at, properties)
                if self._write_log:
                    number = cell_at(vec(cell), vec(self.grid.shape))
                    self._write_log.note(ENTITY, np.array([number]), kind)
        numbers: dict[int | None, int] = {}
        for index, (region, cells) in enumerate(feature.regions):
            if (at_cells := clipped(cells)[0]).size:
                # With one cell to a column, a flat level's cells have the same numbers.
                own = np.ravel_multi_index(tuple(at_cells), self.grid.shape)
                numbers[index] = len(self.regions)
                self.regions.append(region._replace(cells=own, parent=numbers.get(region.parent)))

    def _lone_halves(self) -> Iterator[Array]:
        """The halves of doors and tall plants that have lost their other half."""
        halves = [self.painter.half_of(tile) for tile in self.tiles]
        used = (halves[number] for number in tiles_used(self.grid, len(halves)))
        for id in dict.fromkeys(half[0] for half in used if half):
            lower, upper = (
                looked_up(np.array([half == (id, word) for half in halves]), self.grid)
                for word in ("lower", "upper")
            )
            whole = lower[:, :-1] & upper[:, 1:]
            lower[:, :-1] &= ~whole
            upper[:, 1:] &= ~whole
            yield lower | upper

    def level(self) -> Level:
        script, area = self.script, self.area
        for lone in self._lone_halves():
            self.grid[lone] = script.setting.air
        heights = None
        if script.elevation:
            places = WorldPoints(self.window, self.u[:, 0], None, self.v[0])
            heights = np.broadcast_to(places.value(script.elevation) // ONE, area.size)
        order = (0, 2, 1) if script.geometry.is_flat else (0, 1, 2)
        entities = [e._replace(at=vec(at[a] for a in order)) for at, e in self.entities.items()]
        return Level(
            setting=replace(script.setting, tiles=tuple(self.tiles)),
            grid=np.ascontiguousarray(self.grid.transpose(order)),
            entities=tuple(sorted(entities, key=lambda entity: entity.at)),
            regions=tuple(self.regions),
            origin=vec((area.x0, 0, area.z0)[axis] for axis in order),
            heights=None if heights is None else heights.astype(np.int32),
        )
