"""What the verifier's checks share: the moves between cells, and searches over them."""

from __future__ import annotations

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias, TypeVar

import numpy as np

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.graphs import NEVER
from levelc.algorithms.grid import Array, coordinates, distinct, position, ranges
from levelc.model.selection import GROUND, SOLID, SPAWNS, Selection
from levelc.movement.physics import TILE
from levelc.query.world import World

T = TypeVar("T")
Finding: TypeAlias = tuple[str, int | None]  # A reason, and a cell.
Arguments: TypeAlias = Mapping[str, Any]
Moves: TypeAlias = dict[int, dict[int, int]]  # From cell, to cell, frames.


def spread(
    starts: Iterable[T], moves: Mapping[T, Iterable[T]] | Callable[[T], Iterable[T]]
) -> set[T]:
    onward = moves.__getitem__ if isinstance(moves, Mapping) else moves
    seen = set(starts)
    pending = list(seen)
    while pending:
        for cell in onward(pending.pop()):
            if cell not in seen:
                seen.add(cell)
                pending.append(cell)
    return seen


def flood(count: int, starts: Array, source: Array, target: Array) -> Array:
    """The same for numbered nodes, along edges given as two arrays."""
    exits, target = np.bincount(source, minlength=count), target[np.argsort(source, kind="stable")]
    firsts, reached, edge = np.cumsum(exits) - exits, np.zeros(count, bool), starts
    while len(edge):
        reached[edge] = True
        onward = target[ranges(firsts[edge], exits[edge])]
        edge = distinct(onward[~reached[onward]])
    return reached


def joined_groups(neighbours: Mapping[T, Iterable[T]]) -> Iterator[set[T]]:
    left = set(neighbours)
    while left:
        left -= (group := spread([left.pop()], neighbours))
        yield group


def backwards(nodes: Iterable[T], onward: Callable[[T], Iterable[T]]) -> dict[T, list[T]]:
    """For any node, those of `nodes` that lead straight to it."""
    before: dict[T, list[T]] = defaultdict(list)
    for node in nodes:
        for other in onward(node):
            before[other].append(node)
    return before


class LevelFacts:
    def __init__(self, world: World, generated: bool) -> None:
        self.world, self.generated = world, generated
        self.cells = world.cells
        self.state_search: object = None
        self._times: dict[int, dict[int, int]] = {}
        self._passing: dict[int, list[tuple[int, int]]] = {}
        self._approaches: dict[int, list[tuple[int, int]]] = {}

    @cached_property
    def _frames(self) -> Array:
        """Of each edge. Slow tiles are looked up anew, among the cells that its move crosses."""
        graph, setting = self.world.ways.graph, self.world.setting
        if not (setting.top_down and any(tile.pace for tile in setting.tiles)):
            return np.asarray(graph.moves.frames[graph.move])
        paces = np.array([tile.pace or ONE for tile in setting.tiles])[self.world.terrain.cells]
        moves = map(graph.moves.__getitem__, range(len(graph.moves)))
        speeds = np.array(
            [
                move.speed
                * np.min(
                    [
                        np.roll(paces, (-x, -y), (0, 1))
                        for x, y in {(0, 0), (move.dx, 0), (0, move.dy), (move.dx, move.dy)}
                    ],
                    axis=0,
                )
                // ONE
                if move.speed
                else np.full(paces.shape, TILE)  # A link takes one frame.
                for move in moves
            ]
        ).reshape(len(graph.moves), -1)[graph.move, graph.cells[graph.source]]
        return np.asarray((TILE + speeds - 1) // speeds)

    def moves_up_to(self, widest: float) -> Moves:
        graph = self.world.ways.graph
        moves: Moves = {cell: {} for cell in graph.cells.tolist()}
        frames = self._frames
        edges = np.flatnonzero(graph.moves.gap[graph.move] <= widest)
        edges = edges[np.argsort(-frames[edges])]  # Slowest first, so that the quickest stays.
        sources, targets = graph.cells[graph.source[edges]], graph.cells[graph.target[edges]]
        for source, target, time in zip(
            sources.tolist(), targets.tolist(), frames[edges].tolist(), strict=True
        ):
            moves[source][target] = time
        return moves

    @cached_property
    def moves(self) -> Moves:
        return self.moves_up_to(math.inf)

    @cached_property
    def spawns(self) -> list[int]:
        return self.cells(SPAWNS)

    def landing(self, cell: int) -> tuple[int, int] | None:
        """The cell where a body let go here lands, and after how many frames."""
        graph = self.world.ways.graph
        return next(
            ((int(graph.cells[place]), frames) for place, frames, _ in graph.landings(cell)), None
        )

    def starts(self, selection: Selection) -> list[int]:
        """Where players land. A generated level with none is judged from its lowest ground."""
        cells = self.cells(selection)
        if not cells and self.generated:
            return sorted(self.cells(GROUND), key=lambda c: position(c, self.world.size)[1])[:1]
        return [landing[0] for landing in map(self.landing, cells) if landing]

    def players(self, selection: Selection) -> list[int]:
        """Where they are before they land."""
        return self.cells(selection) or (self.starts(selection) if selection == SPAWNS else [])

    def uneven(self) -> list[Finding]:
        """The players of each team that is larger than another."""
        sizes = Counter(self.world.teams)
        players = zip(self.spawns, self.world.teams, strict=True)
        return [("uneven", spawn) for spawn, team in players if sizes[team] > min(sizes.values())]

    def footless(self) -> list[Finding]:
        """Sides can't be compared if a player has nowhere to land."""
        spawns = self.spawns if any(self.world.teams) else []
        return [("no_footing", spawn) for spawn in spawns if not self.landing(spawn)]

    def approaches(self, cell: int) -> list[tuple[int, int]]:
        """The places from which a cell is got, each with the frames that it then takes."""
        if cell not in self._approaches:
            graph = self.world.ways.graph
            if graph.place_at[cell] >= 0 or cell in self.spawns:
                landing = self.landing(cell)
                self._approaches[cell] = [(landing[0], 0)] if landing else []
            else:
                self._approaches[cell] = self._passes(cell)
        return self._approaches[cell]

    def time(self, source: int, target: int) -> float:
        """Frames by the quickest route, or infinity."""
        if self.world.setting.states:
            time = int(self.world.times([source], [target])[0, 0])
            return time if time < NEVER else math.inf
        if source not in self._times:
            self._times[source] = times = {}
            queue = [landing[::-1]] if (landing := self.landing(source)) else []
            best: dict[int, int] = {}
            while queue:
                time, cell = heapq.heappop(queue)
                if cell not in times:
                    times[cell] = time
                    for onward, frames in self.moves[cell].items():
                        if time + frames < best.get(onward, math.inf):
                            best[onward] = time + frames
                            heapq.heappush(queue, (time + frames, onward))
        known = self._times[source]
        ways = self.approaches(target)
        if self.world.setting.movement.side_view and ways:
            ways = [*ways, *self._passes(ways[0][0] if target in self.spawns else target)]
        return min((known[p] + frames for p, frames in ways if p in known), default=math.inf)

    def _passes(self, cell: int) -> list[tuple[int, int]]:
        """The places from which a move passes through a cell, and after how many frames."""
        if cell not in self._passing:
            graph = self.world.ways.graph
            edges, frames = graph.touching(cell)
            sources = graph.cells[graph.source[edges]].tolist()
            self._passing[cell] = list(zip(sources, frames.tolist(), strict=True))
        return self._passing[cell]

    def nearest(self, source: int, targets: Iterable[int]) -> float:
        return min((self.time(source, target) for target in targets), default=math.inf)

    def squares_apart(self, cells: list[int], targets: Iterable[int]) -> Iterator[Array]:
        """For each target, the squared distances to the cells, the shorter way round."""
        size, wrap = self.world.size, self.world.wrap
        at = coordinates(cells, size)
        for target in targets:
            apart = abs(at - position(target, size))
            yield (np.where(wrap, np.minimum(apart, size - apart), apart) ** 2).sum(axis=1)

    @cached_property
    def open_cells(self) -> dict[int, list[int]]:
        return self._joined(False, [])

    @cached_property
    def ever_open(self) -> dict[int, list[int]]:
        """The same, with the cells that are open in any state."""
        terrain, tiles = self.world.terrain, self.world.setting.tiles
        opens = [any(SOLID not in traits for _, traits in tile.when) for tile in tiles]
        if not (any(opens) or terrain.doors):
            return self.open_cells
        return self._joined(opens, [cell for door in terrain.doors for cell in door.cells])

    def _joined(self, opens: list[bool] | bool, more: list[int]) -> dict[int, list[int]]:
        """Through what isn't solid or may vanish, some other tiles and cells, and the links."""
        terrain, setting = self.world.terrain, self.world.setting
        vanishes = [tile.mechanics.may_vanish for tile in setting.tiles]
        passable = (~setting.having(SOLID) | vanishes | opens)[terrain.cells]
        passable.flat[more] = True
        found = self.adjacent(np.flatnonzero(passable).tolist())
        for device in terrain.devices:
            if device.cell in found and device.target in found:
                found[device.cell].append(device.target)
        return found

    def adjacent(self, cells: list[int]) -> dict[int, list[int]]:
        """Each of the cells, with those of them that share a side with it."""
        size, wrap = self.world.size, self.world.wrap
        found: dict[int, list[int]] = {cell: [] for cell in cells}
        for axis, stride in enumerate((size[1] * size[2], size[2], 1)):
            for cell in found if size[axis] > 1 else ():
                at_edge = cell // stride % size[axis] == size[axis] - 1
                other = cell + stride - at_edge * stride * size[axis]
                if other in found and (wrap[axis] or not at_edge):
                    found[cell].append(other)
                    found[other].append(cell)
        return found


def out_of_bounds(
    value: float | Fraction, given: Arguments, cell: int | None, below: str, above: str
) -> Iterator[Finding]:
    if value < given.get("low", -math.inf):
        yield below, cell
    if value > given.get("high", math.inf):
        yield above, cell
