"""Finding moves that the repertoire lacks, by playing the keys in one spot of one level.

People draw tight corners that take a bump or a scrape to get through. No list of moves covers
those, so before a hand-made map is called unplayable, its physics is searched there.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from levelc.algorithms.graphs import flood
from levelc.algorithms.grid import Array, cell_at, coordinates
from levelc.model.selection import BOUNCY, SOLID
from levelc.movement.graph import Graph
from levelc.movement.move import CLEAR, WALL, InputScript, Move, Need, Trail
from levelc.movement.paths import careful
from levelc.movement.physics import AIR_JUMP, DASH, DOWN, GRIP, JUMP, KICK, TILE, Body, Physics
from levelc.movement.scenery import Scenery

HOLD = 4  # Frames for which each choice of keys lasts.
FRAMES = 500_000  # Simulated for one level, in all.
ACROSS, DOWNWARD, LONGEST = 12, 12, 240  # How far a move may stray, and how long it may last.
Input = tuple[int, str]


class _Play(NamedTuple):
    """A body, and how it got there from rest in the place `start`."""

    body: Body
    start: int
    inputs: tuple[Input, ...] = ()
    flew: bool = False
    prize: int = -1  # A wanted cell in mid-air that it has touched.


class KeySearch:
    def __init__(self, graph: Graph, pockets: Array) -> None:
        self._graph, self._pockets, self._size = graph, pockets, graph.terrain.size
        self._physics = Physics(**graph.terrain.setting.movement.constants)
        self._scenery = Scenery(graph.terrain, 0)
        self._at = coordinates(graph.cells, self._size)
        self._exits: list[set[int]] = [set() for _ in graph.cells]
        for source, target in zip(graph.source.tolist(), graph.target.tolist(), strict=True):
            self._exits[source].add(target)
        self._frames_left, self._searched = FRAMES, set[frozenset[int]]()
        self.found: list[tuple[int, Move]] = []  # Each with the cell that it starts from.

    def _reached(self, start: int) -> set[int]:
        return set(flood(start, self._exits.__getitem__))

    def explore(self, start: int, floating: Iterable[int]) -> None:
        """Look for ways to the places that a place doesn't lead to, and to some mid-air cells."""
        reached, prizes = self._reached(start), set(floating)
        if frozenset(reached) in self._searched:
            return
        queue, seen = deque[_Play](), set[tuple[int, ...]]()
        queue += self._plays(reached, reached, prizes)
        while queue and self._frames_left > 0:
            for play in self._onward(queue.popleft(), prizes):
                cell = -1 if play.body.aloft else self._cell_of(play.body)
                place = int(self._graph.place_at[cell]) if cell >= 0 else -1
                is_news = place >= 0 and (place not in reached or play.prize in prizes)
                if is_news and (move := self._finished(play)):
                    self.found.append((int(self._graph.cells[play.start]), move))
                    self._exits[play.start].add(place)
                    prizes.discard(play.prize)
                    fresh = self._reached(place) - reached
                    reached |= fresh
                    queue += self._plays(fresh, reached, prizes)
                elif (key := self._key(play)) not in seen and not self._is_over(play, place):
                    seen.add(key)
                    queue.append(play)
        self._searched.add(frozenset(reached))

    def _plays(self, places: set[int], reached: set[int], prizes: set[int]) -> Iterator[_Play]:
        """A start from each of the places that has something wanted within range."""
        graph, wrap = self._graph, self._graph.terrain.setting.wrap
        others = [cell for place, cell in enumerate(graph.cells.tolist()) if place not in reached]
        wanted = np.array([*others, *prizes], np.intp)
        at, highest = coordinates(wanted, self._size), graph.moves.high[1]
        for place in sorted(places):
            x, y, _ = self._at[place].tolist()
            dx, dy = at[:, 0] - x, at[:, 1] - y
            near = (wrap[0] | (abs(dx) <= ACROSS)) & (
                wrap[1] | ((dy >= -DOWNWARD) & (dy <= highest))
            )
            if (near & (self._pockets[wanted] == self._pockets[graph.cells[place]])).any():
                yield _Play(self._body_at(place), place)

    def _body_at(self, place: int) -> Body:
        x, y, _ = self._at[place].tolist()
        return Body(self._physics, x * TILE + TILE // 2, y * TILE)

    def _cell_of(self, body: Body) -> int:
        column, row = body.x // TILE, body.y // TILE
        (width, height, _), wrap = self._size, self._graph.terrain.setting.wrap
        inside = (wrap[0] or 0 <= column < width) and (wrap[1] or 0 <= row < height)
        return cell_at((column % width, row % height, 0), self._size) if inside else -1

    def _key(self, play: _Play) -> tuple[int, ...]:
        body, speed = play.body, self._physics.speed
        where = body.x * 8 // TILE, body.y * 8 // TILE, body.vx * 2 // speed, body.vy // 2000
        return (*where, body.air_jumps, body.dashed, body.dashing, play.prize)

    def _is_over(self, play: _Play, place: int) -> bool:
        body, (x, y, _) = play.body, self._at[play.start].tolist()
        sprung = self._scenery.has(body.x // TILE, body.y // TILE - 1, BOUNCY)
        strayed = abs(body.x // TILE - x) > ACROSS or body.y // TILE < y - DOWNWARD
        return strayed or len(play.inputs) > LONGEST or (play.flew and place >= 0 and not sprung)

    def _onward(self, play: _Play, prizes: set[int]) -> Iterator[_Play]:
        physics, before = self._physics, play.body
        held = "" if before.aloft else GRIP
        presses = ["", JUMP] if before.aloft <= physics.coyote else [""]
        presses += [DOWN] * (physics.drop and not before.aloft)
        presses += [AIR_JUMP] * (before.air_jumps < physics.air_jumps and not held)
        presses += [KICK] * (physics.wall_jump and before.vx == 0 and not held)
        presses += [DASH] * (physics.dash > 0 and not before.dashed)
        for stick in (-physics.speed, 0, physics.speed):
            for press in presses:
                body, prize = copy(before), play.prize
                inputs = ((stick, press + held), *[(stick, "" if press else held)] * (HOLD - 1))
                self._frames_left -= HOLD
                for frame in inputs:
                    if not self._survives(body, frame):
                        break
                    if prizes and (cell := self._cell_of(body)) in prizes:
                        prize = cell
                else:
                    flew = play.flew or body.aloft > 0
                    yield _Play(body, play.start, play.inputs + inputs, flew, prize)

    def _survives(self, body: Body, frame: Input) -> bool:
        body.step(self._scenery, *frame)
        return not self._scenery.kills(body.columns(), body.rows())

    def _finished(self, play: _Play) -> Move | None:
        """The move that ends with a stop in the middle of the cell, if it has some leeway."""
        physics, landed = self._physics, play.body
        goal = landed.x // TILE * TILE + TILE // 2, landed.y
        stop = careful(physics, goal[0] - landed.x, physics.swim or physics.speed, landed.vx).steps
        inputs = [*play.inputs, *((step, GRIP) for step in stop)]
        slack = TILE // 2 - physics.half_width  # It stays within its cell.
        for error in (-physics.margin // 2, physics.margin // 2):
            body = self._body_at(play.start)
            body.x += max(-slack, min(slack, error))
            if not all(self._survives(body, frame) for frame in inputs) or body.y != goal[1]:
                return None
        body, path = self._body_at(play.start), [self._body_at(play.start)]
        path += [copy(body) for frame in inputs if self._survives(body, frame)]
        if len(path) <= len(inputs) or (body.x, body.y, body.vx, body.aloft) != (*goal, 0, 0):
            return None
        return self._move(path, inputs)

    def _move(self, path: Sequence[Body], inputs: Sequence[Input]) -> Move:
        first, last = path[0], path[-1]
        x, y = first.x // TILE, first.y // TILE
        needs: dict[Need, None] = {}
        for body in path:
            needs |= {(CLEAR, c - x, r - y): None for c in body.columns() for r in body.rows()}
            # Any wall that it touches may be what steers it.
            left, right = body.x - self._physics.half_width - 1, body.x + self._physics.half_width
            ends = (body.y - 1) // TILE, (body.y + self._physics.height) // TILE
            around = [(c // TILE, r) for c in (left, right) for r in body.rows()]
            around += [(c, r) for c in body.columns() for r in ends]
            needs |= {
                (WALL, c - x, r - y): None for c, r in around if self._scenery.has(c, r, SOLID)
            }
        sticks = tuple(stick for stick, _ in inputs)
        keys = tuple((keys, t, t + 1) for t, (_, keys) in enumerate(inputs) if keys)
        steps = [after.x - before.x for before, after in pairwise(path)]
        trail = Trail(steps, [body.y - first.y for body in path], 0, len(inputs))
        dx, dy = last.x // TILE - x, last.y // TILE - y
        gap = max(0, abs(dx) - 1)
        return Move(dx, dy, len(inputs), gap, list(needs), InputScript(sticks, keys), trail)
