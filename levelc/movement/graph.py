"""The graph of places and moves in a level whose cells may be undecided."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from copy import copy
from functools import cached_property
from itertools import islice, product, repeat
from typing import TYPE_CHECKING

import numpy as np

from levelc.algorithms.arrays import padded
from levelc.algorithms.graphs import components, flood
from levelc.algorithms.grid import Array, Vec, beside, cell_at, coordinates, position, ranges
from levelc.algorithms.logic import CONDITION, FALSE, TRUE
from levelc.model.terrain import Terrain
from levelc.movement.footing import Footing, moves_in
from levelc.movement.kinds import mover_of
from levelc.movement.local_moves import onto_plates, through_links
from levelc.movement.move import Cue, LocalMove
from levelc.movement.physics import GRIP
from levelc.movement.walker import paced_frames

if TYPE_CHECKING:
    from levelc.movement.hops.planner import Played

_ORIGINS_AT_ONCE = 512
_NEEDS_AT_ONCE = 6
_CELLS_KEPT = 256
_UNTOUCHED = 1 << 30


def footing_for_moves(terrain: Terrain, spent: Collection[int] = ()) -> Footing:
    """With a margin as wide as any move's needs."""
    moves = moves_in(terrain)
    needs = [need[1:] for each in terrain.setting.learnt for need in each.move.move.needs]
    across, up = np.array([*needs, moves.low[:2], moves.high[:2], (1, moves.dy.min())]).T
    reach, deep = int(abs(across).max()), int(moves.dz.max())
    return Footing(terrain, (reach, int(-up.min()), deep), (reach, int(up.max()), deep), spent)


def _played_in(terrain: Terrain) -> list[tuple[Played, int]]:
    """Each with a bit for the movement that makes it."""
    if not (terrain.is_dynamic and terrain.setting.movement.side_view):
        return []
    from levelc.movement.hops.planner import played_moves

    movements = enumerate(terrain.movements)
    return [(each, 1 << bit) for bit, given in movements for each in played_moves(terrain, given)]


class Graph:
    """Places are numbered in the order of their cells. An edge is a move that may be possible.

    Edges are parallel arrays: `source`, `target` and `move`.
    """

    def __init__(
        self,
        terrain: Terrain,
        footing: Footing | None = None,
        played: Sequence[tuple[Played, int]] | None = None,
    ) -> None:
        self.terrain, played = terrain, _played_in(terrain) if played is None else played
        spent = [cell for each, _ in played for cell in each.spends]
        # The tiles that never come back, and that a move among devices relies on.
        self.relies_on = {cell for each, _ in played for cell in each.needs}
        self.footing = footing = footing or footing_for_moves(terrain, spent)
        places = footing.places
        self.cells: Array = np.flatnonzero(places != FALSE)
        self.exists: Array = places.ravel()[self.cells]
        self.place_at: Array = np.full(places.size, -1, np.int32)
        self.place_at[self.cells] = np.arange(len(self.cells))
        settled = footing.settled
        self.settled: Array = self.exists if settled is None else settled.ravel()[self.cells]
        general, movements = moves_in(terrain), list(terrain.movements)
        learnt = (each for each in terrain.setting.learnt if each.constants in movements)
        local = [
            *((each.move, 1 << movements.index(each.constants)) for each in learnt),
            *((each.move, bit) for each, bit in played),
            *(*through_links(self), *onto_plates(self, general)),
        ]
        local = [(move, bits) for move, bits in local if self.place_at[list(move[:2])].min() >= 0]
        self.moves = moves = general.with_local([m for m, _ in local], [b for _, b in local])

        # Offsets into the flattened layers, so that one lookup tests one need at many places.
        shape = np.multiply(footing.layers.shape[1:], (1, 1, 8 if footing.is_packed else 1))
        strides = np.array([np.prod(shape), shape[1] * shape[2], shape[2], 1], np.int32)
        self._layers: Array = footing.layers.ravel()
        self._need_offsets: Array = moves.offsets(strides[: moves.needs.shape[2]])
        self._local_offsets: Array = moves.local_offsets(strides[: moves.needs.shape[2]])
        at, corner = coordinates(self.cells, terrain.size), np.array(footing.before)
        self._origins: Array = ((at + corner) @ strides[1:]).astype(np.int32)
        if footing.is_packed:
            found = list(self._edges_by_move(at))
        else:
            self._possible: Array = self._layers != FALSE
            after, wrap = tuple(shape - corner - terrain.size), terrain.setting.wrap
            numbers = self.place_at.reshape(terrain.size)
            numbers = numbers if settled is None else np.where(settled != FALSE, numbers, -1)
            targets = padded(numbers, footing.before, after, wrap, -1).ravel()
            landings = general.dx * strides[1] + general.dy * strides[2] + general.dz
            batches = range(0, max(1, len(self.cells)), _ORIGINS_AT_ONCE)
            found = [self._edges_from(first, targets, landings) for first in batches]
        found += [self._local_edges()] if local else []
        self.source, self.target, self.move = map(np.concatenate, zip(*found, strict=True))

    def _local_edges(self) -> tuple[Array, Array, Array]:
        moves = self.moves
        source, target = self.place_at[np.array([each[:2] for each in moves.local])].T
        move = np.arange(moves.general, len(moves))
        fits = (self._needs(source, move) != FALSE).all(axis=1)
        fits &= [each.condition != FALSE for each in moves.local]
        return source[fits], target[fits], move[fits]

    def _needs(self, source: Array, move: Array) -> Array:
        """For each of some moves from some places, a row of conditions."""
        lengths = self.moves.lengths[move]
        longest = int(lengths.max(initial=0))
        if not self.moves.local:
            offsets = self._need_offsets[move, :longest]
            return np.asarray(self._layers[self._origins[source, None] + offsets])
        offsets, number = np.zeros((len(move), longest), np.int32), move - self.moves.general
        for table, rows, which in (
            (self._need_offsets, number < 0, move),
            (self._local_offsets, number >= 0, number),
        ):
            offsets[rows, : table.shape[1]] = table[which[rows], :longest]
        needs: Array = self._layers[self._origins[source, None] + offsets]
        # Padding asks for a clear start, which local moves needn't have.
        needs[np.arange(longest) >= lengths[:, None]] = TRUE
        return needs

    def _edges_by_move(self, at: Array) -> Iterator[tuple[Array, Array, Array]]:
        """For a player's few moves among decided blocks. Of two ways to one place, the first."""
        moves, size, wrap = self.moves, self.terrain.size, self.terrain.setting.wrap
        ways: dict[Vec, list[int]] = {}
        for number, move in enumerate(moves.listed):
            ways.setdefault((move.dx, move.dy, move.dz), []).append(number)
        for step, numbers in ways.items():
            within, cells = np.ones(len(at), bool), self.cells.copy()
            for axis, by in enumerate(step):
                if by:
                    moved, stride = at[:, axis] + by, math.prod(size[axis + 1 :])
                    wrapped = moved % size[axis]
                    within &= (wrapped == moved) | wrap[axis]
                    cells += (wrapped - at[:, axis]) * stride
            target = self.place_at[cells]
            untried = within & (target >= 0)
            for number in numbers:
                source = np.flatnonzero(untried)
                for offset in self._need_offsets[number, : moves.lengths[number]].tolist():
                    if len(source):
                        bits = self._origins[source] + offset
                        source = source[self._layers.take(bits >> 3) << (bits & 7) & 128 != 0]
                untried[source] = False
                yield source, target[source], np.full(len(source), number, np.int16)

    def _edges_from(
        self, first: int, targets: Array, landings: Array
    ) -> tuple[Array, Array, Array]:
        origins = self._origins[first : first + _ORIGINS_AT_ONCE]
        # Moves that land alike are mostly listed together, and one test does for them all.
        firsts = np.flatnonzero(np.diff(landings, prepend=landings[0] - 1))
        source, run = np.nonzero((targets >= 0).take(origins[:, None] + landings[firsts]))
        counts = np.diff(firsts, append=len(landings))[run]
        source, move = source.repeat(counts), ranges(firsts[run], counts)
        if self.settled is not self.exists:
            allowed = self.settled[source + first] != FALSE
            source, move = source[allowed], move[allowed]
        possible = self._possible
        if self.terrain.most_strain is not None:
            source, move = self._within_strain(
                first, source, move, targets[origins[source] + landings[move]]
            )
        passed: list[tuple[Array, Array]] = [(source[:0], move[:0])]
        checked = 0
        while len(move):
            start, fine = origins.take(source), np.ones(len(move), dtype=bool)
            for offsets in self._need_offsets.T[checked : checked + _NEEDS_AT_ONCE]:
                fine &= possible.take(start + offsets.take(move))
            checked += _NEEDS_AT_ONCE
            more = self.moves.lengths.take(move) > checked
            done, left = np.flatnonzero(fine & ~more), np.flatnonzero(fine & more)
            passed.append((source.take(done), move.take(done)))
            source, move = source.take(left), move.take(left)
        source, move = map(np.concatenate, zip(*passed, strict=True))
        return source + first, targets[origins[source] + landings[move]], move

    @cached_property
    def _strains(self) -> tuple[Array, Array]:
        """Of each cell of the layers, and of each place. What can't be at all is past any limit."""
        layers = np.where(self._layers == FALSE, 99, self.terrain.strained(self._layers))
        return layers.astype(np.int16), self.terrain.strained(self.exists).astype(np.int16)

    def _within_strain(
        self, first: int, source: Array, move: Array, target: Array
    ) -> tuple[Array, Array]:
        """When any cell might change, nearly every move might be possible, and few are likely."""
        (layers, places), start = self._strains, self._origins[source + first]
        # Steps of one cell all count, so that a tunnel or a bridge can be of any length.
        step = (self.moves.walked != 0) & (abs(self.moves.dx + self.moves.dy) == 1)
        strain = places[source + first] + places[target] - 9 * step[move]
        for checked, offsets in enumerate(self._need_offsets.T):
            strain += layers.take(start + offsets.take(move)) * (
                self.moves.lengths.take(move) > checked
            )
            if checked % _NEEDS_AT_ONCE == 0 or checked == self._need_offsets.shape[1] - 1:
                keep = strain <= (self.terrain.most_strain or 0)
                source, move, start, strain = source[keep], move[keep], start[keep], strain[keep]
        return source, move

    def leading_to(self, ends: Array) -> Array:
        """A mask of some cells, with all the places from which the moves lead to them."""
        entries, found = defaultdict[int, set[int]](set), ends.copy()
        sources, targets = self.cells[self.source], self.cells[self.target]
        wanted = ~ends.flat[sources]
        pairs = zip(sources[wanted].tolist(), targets[wanted].tolist(), strict=True)
        for source, target in set(pairs):
            entries[-1 if ends.flat[target] else target].add(source)
        found.flat[list(set(flood(-1, entries.__getitem__)) - {-1})] = True
        return found

    def only(self, kept: Array) -> Graph:
        """With the same places and ledges, but only the edges that a mask keeps."""
        other = copy(self)
        other.source, other.target = self.source[kept], self.target[kept]
        other.move, other.area = self.move[kept], self.area
        for stale in ("_by_source", "_reaches", "frames", "local_touches", "_touching"):
            vars(other).pop(stale, None)
        return other

    def conditions(self, edges: Array) -> Array:
        """For each edge, a row of the conditions that must all hold for it, in rising order."""
        move, source = self.move[edges], self.source[edges]
        needs, able = self._needs(source, move), self.terrain.moving(self.moves.variants[move])
        ends = [self.settled[source], self.settled[self.target[edges]]]
        if local := self.moves.local:
            number = move - self.moves.general
            exist = self.exists[source], self.exists[self.target[edges]]
            ends = [np.where(number >= 0, *pair) for pair in zip(exist, ends, strict=True)]
            own = np.array([TRUE, *(each.condition for each in local)], CONDITION)
            ends.append(own[np.maximum(0, number + 1)])
        rows: Array = np.column_stack([needs, able, *ends])
        rows.sort(axis=1)
        # Only the last few columns of most rows can be open, and the rest needn't be sorted again.
        rows = rows[:, -int((rows > TRUE).any(axis=0).sum() or 1) :]
        rows[:, 1:][rows[:, 1:] == rows[:, :-1]] = TRUE
        rows.sort(axis=1)
        return rows[:, -int((rows > TRUE).sum(axis=1).max(initial=1)) :]

    @cached_property
    def area(self) -> Array:
        """For each place, the first place of the stretch of floor that it belongs to."""
        moves = self.moves
        step = ((moves.walked != 0) & (moves.dx + moves.dy + moves.dz == 1))[self.move]
        first, second = self.source[step], self.target[step]
        joins = np.where(self.footing.joins.flat[self.cells] == self.exists, self.exists, FALSE)
        together = (joins[first] == joins[second]) & (joins[first] != FALSE)
        return components(len(self.cells), first[together], second[together])

    @cached_property
    def _by_source(self) -> tuple[Array, Array]:
        """The edges in the order of their sources, and where those of each place start."""
        order = np.argsort(self.source, kind="stable")
        return order, np.searchsorted(self.source[order], np.arange(len(self.cells) + 1))

    @cached_property
    def ledge(self) -> Array:
        """The same, as that first place's cell."""
        cells: Array = self.cells[self.area]
        return cells

    def standable(self, cell: int) -> int:
        """The condition that a cell is a place."""
        return int(self.exists[place]) if (place := self.place_at[cell]) >= 0 else FALSE

    @cached_property
    def _is_paced(self) -> bool:
        setting = self.terrain.setting
        return setting.top_down and any(tile.pace for tile in setting.tiles)

    @cached_property
    def frames(self) -> Array:
        """How long each edge takes, once the tiles are decided."""
        if self._is_paced:
            return paced_frames(self.terrain, self.moves, self.cells[self.source], self.move)
        frames: Array = self.moves.frames[self.move]
        return frames

    def local_move(self, edge: int) -> LocalMove | None:
        number = int(self.move[edge]) - self.moves.general
        return self.moves.local[number] if number >= 0 else None

    def inputs(self, edge: int, frames: int, clock: int) -> Iterator[tuple[int, str]]:
        """So many of its frames, less any of its longest wait that isn't needed at that time."""
        inputs, local = self.moves[int(self.move[edge])].inputs(), self.local_move(edge)
        cue = local.cue if local else Cue()
        yield from repeat((cue.hold, GRIP), cue.wait(clock))
        yield from islice(
            repeat(next(inputs)) if self._is_paced else inputs, frames - cue.longest_wait
        )

    def landings(self, cell: int) -> Iterator[tuple[int, int, int]]:
        """Where a body let go in a cell comes to rest: (place, frames, condition)."""
        setting, size, logic = self.terrain.setting, self.terrain.size, self.terrain.logic
        x, y, z = position(cell, size)
        falling = TRUE
        for rows in range(size[1] if setting.wrap[1] else y + 1):
            at = (x, (y - rows) % size[1], z)
            if (place := int(self.place_at[cell_at(at, size)])) >= 0:
                frames = rows and mover_of(setting).frames_to_fall(setting.movement.constants, rows)
                if (there := int((self.settled if rows else self.exists)[place])) != FALSE:
                    yield place, frames, logic.all((falling, there))
            if (falling := logic.all((falling, int(self.footing.falls[at])))) == FALSE:
                return

    def rows_down(self, cell: int, landing: int) -> int:
        """How far a body falls from a cell to one of its `landings`."""
        size = self.terrain.size
        return (position(cell, size)[1] - position(landing, size)[1]) % size[1]

    @cached_property
    def _reaches(self) -> Array:
        """For each place, the edge of a player's last move, which goes nowhere."""
        edges = np.flatnonzero(self.move == len(self.moves) - 1)
        found = np.full(len(self.cells), -1)
        found[self.source[edges]] = edges
        return found

    def _reaching(self, cell: int) -> tuple[Array, Array]:
        """A player reaches a block that is beside their feet or head, or over their feet."""
        size, wrap = self.terrain.size, self.terrain.setting.wrap
        lower = [near for near, face in beside(cell, size, wrap) if face == 2]
        feet = lower + [
            n for c in (cell, *lower) for n, face in beside(c, size, wrap) if face >> 1 != 1
        ]
        places = [place for place in self.place_at[feet].tolist() if place >= 0]
        edges = self._reaches[places]
        return edges[edges >= 0], np.ones(np.count_nonzero(edges >= 0), int)

    def entering(self, cell: int) -> Array:
        """The edges on which the body is in a cell. To reach for it from beside isn't enough."""
        if not self.terrain.setting.movement.among_blocks:
            return self.touching(cell)[0]
        # A step stays in the columns of its ends, from the lower feet to the higher head.
        (x, y, z), at = (
            position(cell, self.terrain.size),
            coordinates(self.cells, self.terrain.size),
        )
        is_near = (at[:, 0] == x) & (at[:, 2] == z)
        leaves, arrives = at[self.source, 1], at[self.target, 1]
        is_below_head = y <= np.maximum(leaves, arrives) + 1
        return np.flatnonzero(
            is_below_head
            & ((is_near[self.source] & (leaves <= y)) | (is_near[self.target] & (arrives <= y)))
        )

    def touching(self, cell: int) -> tuple[Array, Array]:
        """The edges on which the body passes through a cell, and the frames until it does."""
        if cell not in self._touching:
            if len(self._touching) >= _CELLS_KEPT:
                self._touching.clear()
            self._touching[cell] = self._edges_through(cell)
        return self._touching[cell]

    @cached_property
    def _touching(self) -> dict[int, tuple[Array, Array]]:
        return {}

    def _edges_through(self, cell: int) -> tuple[Array, Array]:
        size, wrap, moves = self.terrain.size, self.terrain.setting.wrap, self.moves
        if self.terrain.setting.movement.among_blocks:
            return self._reaching(cell)
        local_edges, local_frames = np.array(self.local_touches.get(cell, []), int).reshape(-1, 2).T
        at, (order, starts) = position(cell, size), self._by_source
        columns = (0, size[0]) if wrap[0] else (at[0] - moves.high[0], at[0] - moves.low[0] + 1)
        first, last = np.searchsorted(self.cells, np.multiply(columns, size[1] * size[2]))
        edges = order[starts[first] : starts[last]]
        edges = edges[self.move[edges] < moves.general] if moves.local else edges
        offset = at - coordinates(self.cells[first:last], size)
        for axis in (0, 1):
            if wrap[axis]:
                highest = moves.high[axis]
                offset[:, axis] = highest - (highest - offset[:, axis]) % size[axis]
        dx, dy, dz = offset[self.source[edges] - first].T
        soonest = np.full(len(edges), _UNTOUCHED)
        laps = [int(moves.high[a] - moves.low[a]) // size[a] * wrap[a] for a in (0, 1)]
        for i, j in product(range(1 + laps[0]), range(1 + laps[1])):
            frames = moves.first_touch(self.move[edges], dx - size[0] * i, dy - size[1] * j)
            soonest = np.where((frames >= 0) & (dz == 0), np.minimum(soonest, frames), soonest)
        touches = soonest < _UNTOUCHED
        return np.append(edges[touches], local_edges), np.append(soonest[touches], local_frames)

    @cached_property
    def local_touches(self) -> dict[int, list[tuple[int, int]]]:
        """For each cell, the edges of the local moves that touch it, and after how many frames."""
        found: dict[int, list[tuple[int, int]]] = {}
        for edge in np.flatnonzero(self.move >= self.moves.general).tolist():
            local = self.moves.local[self.move[edge] - self.moves.general]
            wait = local.cue.longest_wait
            for cell, frame in local.touches.items():
                found.setdefault(cell, []).append((edge, wait + frame))
        return found
