"""The graph of places and moves in a level whose cells may be undecided."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from levelc.level.grid import Array, Vec, cell_at, components, coordinates, padded, position
from levelc.movement.runner import Footing, frames_to_fall, moves_in, physics_of, touched
from levelc.space.logic import FALSE, TRUE
from levelc.space.terrain import Terrain

_ORIGINS_AT_ONCE = 512
_NEEDS_AT_ONCE = 6


class Graph:
    """Places are numbered in the order of their cells. An edge is a move that may be possible.

    Edges are parallel arrays: `source`, `target` and `move`.
    """

    def __init__(self, terrain: Terrain) -> None:
        self.terrain = terrain
        self.moves = moves = moves_in(terrain)
        reach = int(max(moves.high[0], 1))
        before: Vec = (reach, int(max(-moves.low[1], -moves.dy.min())), 0)
        self.footing = footing = Footing(terrain, before, (reach, int(moves.high[1]), 0))
        self.cells: Array = np.flatnonzero(footing.places)
        self.exists: Array = footing.places.ravel()[self.cells]
        self.place_at: Array = np.full(footing.places.size, -1, np.int32)
        self.place_at[self.cells] = np.arange(len(self.cells))

        # Offsets into the flattened layers, so that one lookup tests one need at many places.
        shape = footing.layers.shape[1:]
        strides = np.array([np.prod(shape), shape[1] * shape[2], shape[2], 1], np.int32)
        self._layers: Array = footing.layers.ravel()
        self._need_offsets: Array = moves.needs @ strides[:3]
        corner = np.array(footing.before)
        self._origins: Array = (
            (coordinates(self.cells, terrain.size) + corner) @ strides[1:]
        ).astype(np.int32)
        after = np.array(shape) - corner - terrain.size
        places = self.place_at.reshape(terrain.size)
        targets = padded(places, footing.before, tuple(after), terrain.setting.wrap, -1).ravel()
        landings = moves.dx * strides[1] + moves.dy * strides[2]
        batches = range(0, max(1, len(self.cells)), _ORIGINS_AT_ONCE)
        found = [self._edges_from(first, targets, landings) for first in batches]
        self.source, self.target, self.move = map(np.concatenate, zip(*found, strict=True))

    def _edges_from(
        self, first: int, targets: Array, landings: Array
    ) -> tuple[Array, Array, Array]:
        origins = self._origins[first : first + _ORIGINS_AT_ONCE]
        source, move = np.nonzero((targets >= 0)[origins[:, None] + landings])
        possible = self._layers != FALSE
        passed: list[tuple[Array, Array]] = [(source[:0], move[:0])]
        checked = 0
        while len(move):
            start, fine = origins[source], np.ones(len(move), dtype=bool)
            for offsets in self._need_offsets.T[checked : checked + _NEEDS_AT_ONCE]:
                fine &= possible.take(start + offsets.take(move))
            checked += _NEEDS_AT_ONCE
            more = self.moves.lengths.take(move) > checked
            passed.append((source[fine & ~more], move[fine & ~more]))
            source, move = source[fine & more], move[fine & more]
        source, move = map(np.concatenate, zip(*passed, strict=True))
        return source + first, targets[origins[source] + landings[move]], move

    def conditions(self, edges: Array) -> Array:
        """For each edge, a row of the conditions that must all hold for it, in rising order."""
        move, source = self.move[edges], self.source[edges]
        longest = int(self.moves.lengths[move].max(initial=0))
        needs = self._layers[self._origins[source, None] + self._need_offsets[move, :longest]]
        rows: Array = np.column_stack([needs, self.exists[source], self.exists[self.target[edges]]])
        rows.sort(axis=1)
        rows[:, 1:][rows[:, 1:] == rows[:, :-1]] = TRUE
        rows.sort(axis=1)
        return rows[:, -int((rows > TRUE).sum(axis=1).max(initial=1)) :]

    @cached_property
    def area(self) -> Array:
        """For each place, the first place of the stretch of floor that it belongs to."""
        step = (self.moves.walked[self.move] != 0) & (self.moves.dx[self.move] == 1)
        first, second = self.source[step], self.target[step]
        together = self.exists[first] == self.exists[second]
        return components(len(self.cells), first[together], second[together])

    @cached_property
    def ledge(self) -> Array:
        """The same, as that first place's cell."""
        cells: Array = self.cells[self.area]
        return cells

    def landings(self, cell: int) -> Iterator[tuple[int, int, int]]:
        """Where a body let go in a cell comes to rest: (place, frames, condition)."""
        size, logic = self.terrain.size, self.terrain.logic
        x, y, z = position(cell, size)
        falling = TRUE
        for rows in range(size[1] if self.terrain.setting.wrap[1] else y + 1):
            at = (x, (y - rows) % size[1], z)
            if (place := int(self.place_at[cell_at(at, size)])) >= 0:
                frames = frames_to_fall(physics_of(self.terrain), rows) if rows else 0
                yield place, frames, logic.all((falling, int(self.exists[place])))
            if (falling := logic.all((falling, int(self.footing.falls[at])))) == FALSE:
                return

    def touching(self, cell: int) -> Iterator[tuple[int, int]]:
        """The edges on which the body passes through a cell: (edge, frames until it does)."""
        size, wrap, moves = self.terrain.size, self.terrain.setting.wrap, self.moves
        offset = np.array(position(cell, size)) - coordinates(self.cells, size)
        for axis in (0, 1):
            if wrap[axis]:
                highest = moves.high[axis]
                offset[:, axis] = highest - (highest - offset[:, axis]) % size[axis]
        near = ((moves.low <= offset[:, :2]) & (offset[:, :2] <= moves.high)).all(axis=1)
        edges = np.flatnonzero((near & (offset[:, 2] == 0))[self.source])
        physics = physics_of(self.terrain)
        for edge, move, (dx, dy, _) in zip(
            edges.tolist(),
            self.move[edges].tolist(),
            offset[self.source[edges]].tolist(),
            strict=True,
        ):
            times = touched(physics, moves, move)
            ways = [
                (dx - size[0] * i, dy - size[1] * j)
                for i in range(1 + wrap[0])
                for j in range(1 + wrap[1])
            ]
            if found := [times[way] for way in ways if way in times]:
                yield edge, min(found)
