"""The draft of one stage: tiles, entities and regions, some of them guarded by open choices."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from levelc.algorithms.grid import Array, cell_at, coordinates
from levelc.algorithms.logic import FALSE, TRUE, Logic
from levelc.base import limits
from levelc.base.errors import InputError, Span
from levelc.expand.scope import OUTSIDE, Mirror, Scope
from levelc.expand.write_log import WriteLog
from levelc.language.builtins.story import Story
from levelc.model.history import ENTITY, HEIGHT, TILE, Option
from levelc.model.level import Connection, Json, Level, Region
from levelc.model.selection import SOLID
from levelc.model.terrain import Overlay, Terrain
from levelc.query.world import Placed, World
from levelc.solve.choice import Choice

if TYPE_CHECKING:
    from levelc.land.land import Land

_SPARSE_FROM = 20_000  # Cells, past which a mask is quicker to list than its box.
UNKNOWN = -1  # The ends of a drawn passage, until the regions round it are settled.


class DraftConnection(NamedTuple):
    connection: Connection
    heading: tuple[int, int]  # The axis and the sign that lead from its first region.
    guard: int
    span: Span | None = None  # Of the `passage` that drew it.


class Checkpoint(NamedTuple):
    """How far a canvas had got, and since then each write's cells, with what they held."""

    overlays: int
    choices: int
    regions: int
    connections: int
    logic: Logic
    entities: dict[int, list[tuple[str, int]]]
    land: Land | None
    story: Story
    elevation: Array | None
    logged: tuple[int, int]
    writes: list[tuple[Array, Array, Array]]

    def precedes(self, condition: int) -> bool:
        return condition >> 1 >= len(self.logic.nodes)


class Canvas:
    """`cells` holds every guarded write. `seen` holds what rules can rely on: a tile, or a code."""

    def __init__(self, start: World) -> None:
        self.setting, self.size = start.setting, start.size
        self.logic = Logic()
        # Blocks in new states join the setting as they are written, so codes leave room for them.
        tiles = limits.TILE_KINDS if self.setting.minecraft else len(self.setting.tiles)
        self.free, self.undecided, self.outside = tiles, tiles + 1, tiles + 2
        self.cells: Array = start.terrain.cells.astype(np.int32).ravel()
        # One more cell at the end, so that looking up OUTSIDE needs no test.
        self.seen: Array = np.append(self.cells, np.int32(self.outside))
        self.seen[self.seen == self.setting.air] = self.free
        self.overlays: list[Overlay] = []
        self.entities: dict[int, list[tuple[str, int]]] = {
            c: [(k, TRUE)] for k, c, _ in start.entities
        }
        self.regions = list(start.regions)
        self.connections: list[DraftConnection] = []
        self.choices: list[Choice] = []
        self.guard = TRUE
        self._drafted = {TRUE}  # Guards that hold if every choice takes its best option.
        self._draft_tiles = list(range(tiles))
        self._overlay_numbers: dict[Overlay, int] = {}
        self._journal: list[tuple[Array, Array]] | None = None
        self._entity_log: list[int] = []
        self._truth: tuple[object, list[bool]] = (None, [])
        self.land: Land | None = None
        self.origin = (0, 0, 0)  # Of a feature, in its endless level.
        self.story = Story()
        self.elevation: Array | None = None  # Over the plan, in thousandths.
        self.is_flat = self.size[2] == 1 and not self.setting.minecraft
        self._marks: list[Checkpoint] = []
        self._kept: Array | None = None
        self._kept_entities: list[int] = []
        self.locked: Array | None = None  # The cells that no write changes.
        self.drawn: Array | None = None  # The cells of the map that the level is `from`.
        self.write_log: WriteLog | None = None

    def keep(self, sketch: Level, drawn: Array, bare_air: bool) -> None:
        """Leave what is drawn as it is. Unless `bare_air`, drawn air may still get scenery."""
        kept = np.append(drawn.ravel(), False)
        self._kept_entities = [cell_at(at, self.size) for _, at in sketch.entities]
        kept[self._kept_entities] = True
        air = kept & np.append(sketch.grid.ravel() == self.setting.air, False)
        if bare_air:
            self.seen[air] = self.setting.air
        self._kept, self.locked, self.drawn = kept, kept if bare_air else kept & ~air, kept

    def lock(self, cells: Array) -> None:
        """Leave as they are the cells of a mask, which may be one that broadcasts."""
        self._kept = self.locked = np.append(np.broadcast_to(cells, self.size), False)

    def lie_on(self, land: Land | None) -> None:
        if land and not (self.land and self.land.protected is land.protected):
            self.lock(land.protected[:, None])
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

    def copies(self, cells: Array, mirrors: Sequence[Mirror]) -> list[Array]:
        found = [cells]
        for axis, total in mirrors:
            length, stride = self.size[axis], math.prod(self.size[axis + 1 :])
            for copy in list(found):
                along = copy // stride % length
                across = (total - along) % length if self.setting.wrap[axis] else total - along
                found.append((copy + (across - along) * stride)[(across >= 0) & (across < length)])
        return found

    def write(
        self, cells: Array, tile: int, mirrors: Sequence[Mirror], is_copy: bool = False
    ) -> None:
        originals = cells[:0] if is_copy else cells if mirrors else None
        if mirrors:
            cells = np.concatenate(self.copies(cells, mirrors))
        if self._kept is not None and self.locked is not None:
            is_scenery = self.setting.tiles[tile].is_scenery
            cells = cells[~(self.locked if is_scenery else self._kept)[cells]]
        if self.write_log:
            self.write_log.note(TILE, cells, tile, originals)
        if self._journal is not None:
            self._journal.append((cells, self.seen[cells]))
        for mark in self._marks:
            mark.writes.append((cells, self.cells[cells], self.seen[cells]))
        self.seen[cells] = tile
        if self.guard == TRUE:
            self.cells[cells] = tile
        else:
            under = self.cells[cells].tolist()
            over = {old: self._overlay(old, tile) for old in dict.fromkeys(under)}
            self.cells[cells] = [over[old] for old in under]

    def clear(self, cells: Array) -> None:
        """Make cells air, and free."""
        self.write(cells, self.setting.air, ())
        self.seen[cells[self.seen[cells] == self.setting.air]] = self.free

    def write_block(self, cells: Array, name: str, scope: Scope) -> None:
        """Each mirrored copy has a mirrored state, and a door or a bed gets its other half."""
        from levelc.expand.palette import placed, with_block

        frames = [copy.axes for copy in scope.copies()] if scope.mirrors else [scope.axes]
        for copy, axes in zip(self.copies(cells, scope.mirrors), frames, strict=True):
            for offset, state in placed(name, axes) if len(copy) else ():
                self.setting, target = with_block(self.setting, state), copy
                if any(offset):
                    at = coordinates(copy, self.size) + offset
                    at = at[((at >= 0) & (at < self.size)).all(axis=1)]
                    target = np.ravel_multi_index(tuple(at.T), self.size)
                self.write(target, self.setting.tile_numbers[state], (), copy is not cells)

    def elevate(self, heights: Array) -> None:
        if self.write_log and self.is_flat:
            cells = np.flatnonzero(heights != (0 if self.elevation is None else self.elevation))
            self.write_log.note(HEIGHT, cells, heights.flat[cells])
        self.elevation = heights

    def _overlay(self, under: int, tile: int) -> int:
        overlay = Overlay(under, self.guard, tile)
        if under == tile:
            return tile
        if overlay not in self._overlay_numbers:
            self._overlay_numbers[overlay] = len(self._draft_tiles)
            self.overlays.append(overlay)
            self._draft_tiles.append(
                tile if self.guard in self._drafted else self._draft_tiles[under]
            )
        return self._overlay_numbers[overlay]

    def put(self, kind: str, cells: Array, mirrors: Sequence[Mirror]) -> None:
        """A cell holds one entity: the last whose guard is true."""
        for cell in dict.fromkeys(np.concatenate(self.copies(cells, mirrors)).tolist()):
            if self._kept is not None and self._kept[cell] and self._is_taken(cell):
                continue
            self._entity_log.append(cell)
            if self.write_log:
                self.write_log.note(ENTITY, np.array([cell]), kind, cells if mirrors else None)
            hidden = [
                (k, self.logic.all((c, self.guard ^ 1))) for k, c in self.entities.get(cell, [])
            ]
            self.entities[cell] = [*(e for e in hidden if e[1] != FALSE), (kind, self.guard)]

    def _is_taken(self, cell: int) -> bool:
        return (
            cell in self._kept_entities
            or SOLID in self.setting.tiles[self.drafted_tiles(np.array([cell]))[0]].traits
        )

    def note_passage(self, cells: Array, scope: Scope, span: Span | None = None) -> None:
        """Record a connection, and its mirrored copies, whose ends aren't known yet."""
        for copy in self.copies(cells, scope.mirrors):
            connection = Connection(UNKNOWN, UNKNOWN, np.sort(copy))
            self.connections.append(DraftConnection(connection, scope.axes[0], self.guard, span))

    def name_region(
        self, name: str, scope: Scope, parents: Sequence[int], attributes: Mapping[str, Json]
    ) -> tuple[int, ...]:
        """Add a region and one for each mirrored copy clear of it. Returns their numbers."""
        first = len(self.regions)
        separate: list[set[int]] = []
        for copy in self.copies(self.cells_of(scope), scope.mirrors):
            own = set(copy.tolist())
            overlapping = [other for other in separate if not own.isdisjoint(other)]
            separate = [*(o for o in separate if o not in overlapping), own.union(*overlapping)]
        for cells in (np.array(sorted(found)) for found in separate if found):
            around = (p for p in parents if cells[0] in self.regions[p][0].cells)
            parent = next(around, parents[0] if parents else None)
            self.regions.append((Region(name, cells, parent, attributes), self.guard))
        return tuple(range(first, len(self.regions)))

    def leave_open(
        self,
        kind: str,
        rank: int,
        what: str,
        span: Span,
        options: Sequence[Callable[[], None]],
    ) -> None:
        """Run each option, best first, under a guard of its own. The solver will take one."""
        if len(self.choices) >= limits.OPEN_CHOICES:
            raise InputError(f"more than {limits.OPEN_CHOICES:,} choices are left open", span)
        outer, outer_journal, remaining = self.guard, self._journal, self.guard
        atoms = [self.logic.choice() for _ in options[1:]]
        self.choices.append(choice := Choice(kind, tuple(atoms), rank, outer, what, span, []))
        results: list[dict[int, int]] = []
        entities_before, token = len(self._entity_log), object()
        for option, atom in zip(options, (*atoms, TRUE), strict=True):
            self.guard, remaining = (
                self.logic.all((remaining, atom)),
                self.logic.all((remaining, atom ^ 1)),
            )
            if not results and outer in self._drafted:
                self._drafted.add(self.guard)
            journal: list[tuple[Array, Array]] = []
            self._journal = journal
            write_log, side = self.write_log, Option(token, kind, span, not results)
            with write_log.inside(side, self.guard) if write_log else nullcontext():
                option()
            results.append({})
            for cells, _ in journal:
                results[-1].update(zip(cells.tolist(), self.seen[cells].tolist(), strict=True))
            for cells, before in reversed(journal):
                self.seen[cells] = before
        self.guard, self._journal = outer, outer_journal
        choice.cells.extend(sorted({*self._merge(results), *self._entity_log[entities_before:]}))

    def _merge(self, results: list[dict[int, int]]) -> list[int]:
        """A cell stays known only if every option leaves it the same. Returns the others."""
        cells = np.array(list({cell: None for result in results for cell in result}), np.intp)
        before, merged = self.seen[cells], []
        for cell, old in zip(cells.tolist(), before.tolist(), strict=True):
            old = self.setting.air if old == self.free else old
            outcomes = {result.get(cell, old) for result in results}
            merged.append(outcomes.pop() if len(outcomes) == 1 else self.undecided)
        if self._journal is not None:
            self._journal.append((cells, before))
        self.seen[cells] = merged
        undecided: list[int] = cells[self.seen[cells] == self.undecided].tolist()
        return undecided

    @contextmanager
    def marked(self) -> Iterator[Checkpoint]:
        """Log what is done, so that it can then be decided or undone."""
        counts = len(self.overlays), len(self.choices), len(self.regions), len(self.connections)
        state = self.logic.copy(), dict(self.entities), self.land, self.story, self.elevation
        logged = self.write_log.mark() if self.write_log else (0, 0)
        self._marks.append(mark := Checkpoint._make((*counts, *state, logged, [])))
        try:
            yield mark
        finally:
            self._marks.pop()

    def undo(self, mark: Checkpoint) -> None:
        for cells, codes, seen in reversed(mark.writes):
            self.cells[cells], self.seen[cells] = codes, seen
        del self.regions[mark.regions :], self.connections[mark.connections :]
        self.entities, self.story, self.elevation = mark.entities, mark.story, mark.elevation
        self.lie_on(mark.land)
        if self.write_log:
            self.write_log.undo(mark.logged)
        self._close_choices(mark)

    def decide(self, mark: Checkpoint, truth: Sequence[bool]) -> None:
        """Make the choices that were opened since the mark."""

        def made(condition: int) -> int:
            return int(truth[condition]) if mark.precedes(condition) else condition

        table = list(range(self.free + mark.overlays))
        for under, guard, tile in self.overlays[mark.overlays :]:
            table.append(tile if truth[guard] else table[under])
        for cells in (np.array(c.cells, np.intp) for c in self.choices[mark.choices :]):
            codes = np.array(table)[self.cells[cells]]
            self.seen[cells] = np.where(codes < self.free, codes, self.undecided)
        if mark.writes:
            cells = np.concatenate([cells for cells, _, _ in mark.writes])
            self.cells[cells] = np.array(table)[self.cells[cells]]
        self.regions[mark.regions :] = [(r, made(c)) for r, c in self.regions[mark.regions :]]
        self.connections[mark.connections :] = [
            c._replace(guard=TRUE) for c in self.connections[mark.connections :] if truth[c.guard]
        ]
        stacks = {
            c: [(k, made(t)) for k, t in stack if made(t)] for c, stack in self.entities.items()
        }
        self.entities = {cell: stack for cell, stack in stacks.items() if stack}
        choices = self.choices[mark.choices :]
        self._close_choices(mark)
        if self.write_log:
            kinds = {cell: kind for kind, cell, there in self._placed() if self.is_drafted(there)}
            self.write_log.decide(mark.logged, choices, truth, self.drafted_tiles, kinds)

    def _close_choices(self, mark: Checkpoint) -> None:
        for overlay in self.overlays[mark.overlays :]:
            del self._overlay_numbers[overlay]
        del self.overlays[mark.overlays :], self.choices[mark.choices :]
        del self._draft_tiles[self.free + mark.overlays :]
        self._drafted = {guard for guard in self._drafted if not mark.precedes(guard)}
        self.logic, self._truth = mark.logic, (None, [])

    def drafted_code(self, code: int) -> int:
        return self._draft_tiles[code]

    def drafted_tiles(self, cells: Array | slice) -> Array:
        """The tiles as they stand if every choice takes its best option."""
        seen = self.seen[:-1][cells]
        codes = np.array(self.cells[cells])
        if self.overlays and (overlaid := codes >= self.free).any():
            codes[overlaid] = np.array(self._draft_tiles[self.free :])[codes[overlaid] - self.free]
        tiles: Array = np.where(seen < self.free, seen, codes)
        return tiles

    def is_drafted(self, condition: int) -> bool:
        """Whether a condition holds as rules read the level: with every choice at its best."""
        if condition <= TRUE:
            return condition == TRUE
        if self._truth[0] != (key := (len(self.logic.nodes), self.guard)):
            wished = {atom for choice in self.choices for atom in choice.atoms}
            # Inside an option, that option counts as taken.
            taken = self.logic.parts(self.guard)
            self._truth = key, self.logic.outcome(wished - {part ^ 1 for part in taken})
        return self._truth[1][condition]

    def drafted_regions(self, name: str) -> list[Region]:
        return [r for r, there in self.regions if r.name == name and self.is_drafted(there)]

    def release(self) -> None:
        """Steps that wait for a later stage keep the canvas alive, but need none of its cells."""
        self.cells = self.seen = np.zeros(0, np.int32)
        self._kept = self.locked = self.drawn = None

    def _placed(self) -> list[Placed]:
        return [(kind, cell, c) for cell, stack in self.entities.items() for kind, c in stack]

    def world(self) -> World:
        """The level so far, with its open choices."""
        unused = self.free - len(self.setting.tiles)
        cells = (self.cells - unused * (self.cells >= self.free)).astype(np.int32)
        overlays = [
            o._replace(under=o.under - unused * (o.under >= self.free)) for o in self.overlays
        ]
        terrain = Terrain(self.setting, cells.reshape(self.size), overlays, self.logic)
        return World(terrain, self._placed(), self.regions)
