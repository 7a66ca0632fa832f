"""Finding moves that the repertoire lacks, in one level, and with a margin.

People draw corners that take a bump or a scrape to get through, and no list of moves covers
those. A move counts if its inputs also work from the margin to either side.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import pairwise, product

import numpy as np

from levelc.algorithms.graphs import flood
from levelc.algorithms.grid import squared_distances
from levelc.movement.falls import widest_gap
from levelc.movement.graph import Graph
from levelc.movement.move import CLEAR, WALL, InputScript, LocalMove, Move, Need, Trail
from levelc.movement.paths import careful
from levelc.movement.physics import GRIP, TILE, Body
from levelc.movement.search.distances import Distances
from levelc.movement.search.guide import Play, from_rest
from levelc.movement.search.plays import PlaySearch
from levelc.movement.search.space import Space
from levelc.movement.search.sweep import Effort, FullSweep, States
from levelc.movement.unsure_cells import as_still

_BANDS = 4
_PLAYS = 2500  # For one move.
_LONGEST = 600  # Frames, in one move.
_LAST_FALL = 20  # Frames for which a body that has stopped over its landing may still drop.


class MoveFinder:
    """For one layer of a level with no state, or of a level as it is in one state."""

    def __init__(self, graph: Graph, z: int, effort: Effort) -> None:
        self._graph, self._effort = graph, effort
        self._space = space = Space(as_still(graph.terrain), z, _BANDS, timed=False)
        self._scenery = space.view(space.start).scenery
        self._offsets = space.physics.margin_offsets
        self._exits: list[set[int]] = [set() for _ in graph.cells]
        for source, target in zip(graph.source.tolist(), graph.target.tolist(), strict=True):
            self._exits[source].add(target)
        self._searched: set[frozenset[int]] = set()
        self.found: list[LocalMove] = []

    @property
    def size(self) -> int:
        return len(self._space.nodes)

    def _reached(self, start: int) -> frozenset[int]:
        return frozenset(flood(start, self._exits.__getitem__))

    def explore(self, start: int, floating: Collection[int]) -> None:
        """Look for ways to the places that a place doesn't lead to, and to some mid-air cells."""
        prizes = sorted(floating)
        while (reached := self._reached(start)) not in self._searched and self._effort.left > 0:
            self._searched.add(reached)
            sweep = FullSweep(self._space, self._cells(reached), self._effort)
            for ledge in self._ledges_beyond(reached, sweep):
                if ledge[0] not in (now := self._reached(start)):
                    cells = self._cells(ledge)
                    self._learn(sweep, now, sweep.standing(cells), self._stopping_in(set(cells)))
            if self._reached(start) == reached:
                self._collect(sweep, reached, prizes)

    def _cells(self, places: Collection[int]) -> list[int]:
        cells: list[int] = self._graph.cells[sorted(places)].tolist()
        return cells

    def _ledges_beyond(self, reached: frozenset[int], sweep: FullSweep) -> Iterator[list[int]]:
        """The nearest first, as the others may be got to by way of them."""
        graph, ledges = self._graph, dict[int, list[int]]()
        for place, cell in enumerate(graph.cells.tolist()):
            if place not in reached and sweep.touches(cell):
                ledges.setdefault(int(graph.area[place]), []).append(place)
        size, wrap = graph.terrain.size, graph.terrain.setting.wrap
        known = np.array(self._cells(reached))

        def distance(ledge: list[int]) -> int:
            return int(squared_distances(graph.cells[ledge], known, size, wrap).min())

        return iter(sorted(ledges.values(), key=distance))

    def _collect(self, sweep: FullSweep, reached: frozenset[int], prizes: Sequence[int]) -> None:
        """A move must touch a prize with the body narrowed by the margin, and then land."""
        space, places = self._space, self._graph.cells.tolist()
        if not (prizes := [cell for cell in prizes if sweep.touches(cell)]):
            return
        landings = Distances(sweep, sweep.standing(places), self._effort)
        while landings.frames < _LONGEST // 4 and landings.advance():
            pass
        narrow = space.physics._replace(half_width=self._graph.moves.reach[0])
        stop = self._stopping_in(set(places))
        for prize in prizes:

            def finish(play: Play, prize: int = prize) -> Play | None:
                body = play.bodies[0].copied(narrow)
                if prize not in (space.cell(c, r) for c in body.columns() for r in body.rows()):
                    return None
                landed = PlaySearch(space, landings, 100).first([play], stop)
                return landed and stop(landed)

            touching = sweep.touching([prize]).items()
            safe = {node: b for node, bits in touching if (b := bits & landings.seen.get(node, 0))}
            self._learn(sweep, reached, safe, finish)

    def _learn(
        self,
        sweep: FullSweep,
        reached: frozenset[int],
        goal: States,
        finish: Callable[[Play], Play | None],
    ) -> None:
        starts = [from_rest(self._space, c, self._offsets) for c in self._cells(reached)]
        search = PlaySearch(self._space, Distances(sweep, goal, self._effort), _PLAYS)
        play = search.from_nearest(starts, finish, _LONGEST)
        if play and (play := finish(play)):
            end = self._space.cell(play.bodies[0].x // TILE, play.bodies[0].y // TILE)
            self._exits[self._graph.place_at[play.start]].add(int(self._graph.place_at[end]))
            narrow = self._space.physics._replace(half_width=self._graph.moves.reach[0])
            bodies = [(each.frames, each.bodies[0].copied(narrow)) for each in play.so_far()]
            touches = {
                self._space.cell(*at): frame
                for frame, body in reversed(bodies)
                for at in product(body.columns(), body.rows())
            }
            touches.pop(-1, None)
            self.found.append(LocalMove(play.start, end, self._move(play), touches))

    def _stopping_in(self, cells: set[int]) -> Callable[[Play], Play | None]:
        """Carries a play on to rest in the middle of the cell that it is in or just over."""
        space, scenery = self._space, self._scenery
        physics = space.physics

        def stopped(play: Play) -> Play | None:
            player = play.bodies[0]
            column, row = player.x // TILE, player.y // TILE
            if space.cell(column, row) not in cells or player.vy > 0 or player.dashing:
                return None
            goal = column * TILE + TILE // 2, row * TILE
            run = careful(physics, goal[0] - player.x, physics.swim or physics.speed, player.vx)
            for frame, stick in enumerate([*run.steps, *[0] * _LAST_FALL]):
                if frame >= len(run.steps) and not any(body.aloft for body in play.bodies):
                    break
                bodies = tuple(body.copied(physics) for body in play.bodies)
                for body in bodies:
                    body.step(scenery, stick, GRIP)
                    if scenery.is_fatal(body):
                        return None
                play = Play(bodies, (), play.start, play.frames + 1, play, (stick, GRIP))
            player = play.bodies[0]
            is_there = (player.x, player.y, player.vx) == (*goal, 0) and play.frames
            return (
                play
                if is_there and all((b.y, b.aloft) == (goal[1], 0) for b in play.bodies)
                else None
            )

        return stopped

    def _move(self, play: Play) -> Move:
        plays = play.so_far()
        path: list[Body] = [each.bodies[0] for each in plays]
        first, last = path[0], path[-1]
        x, y = first.x // TILE, first.y // TILE
        needs: dict[Need, None] = {}
        for body in path:
            needs |= {(CLEAR, c - x, r - y): None for c in body.columns() for r in body.rows()}
            # Any wall that it touches may be what steers it.
            needs |= {
                (WALL, c - x, r - y): None for c, r in body.beside() if self._scenery.wall(c, r)
            }
        sticks = tuple(each.input[0] for each in plays[1:])
        keys = tuple((p.input[1], p.frames - 1, p.frames) for p in plays[1:] if p.input[1])
        steps = [after.x - before.x for before, after in pairwise(path)]
        trail = Trail(steps, [body.y - first.y for body in path], 0, play.frames)
        dx, dy = last.x // TILE - x, last.y // TILE - y
        gap = widest_gap(path, self._scenery)
        return Move(dx, dy, play.frames, gap, list(needs), InputScript(sticks, keys), trail)
