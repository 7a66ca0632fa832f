"""The ways between the zones of a level in one state, and how forgiving each can be made.

A zone is a set of places between which a player walks or climbs, with nothing to time.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, cached_property
from itertools import chain, islice, product

import numpy as np

from levelc.algorithms.graphs import components
from levelc.algorithms.grid import Array, position
from levelc.model.selection import BOUNCY, CLIMBABLE
from levelc.model.terrain import Terrain
from levelc.movement.falls import keeps_footing
from levelc.movement.graph import Graph
from levelc.movement.hops.planner import Planner, planner_for
from levelc.movement.hops.unrest import Unrest
from levelc.movement.move import SPRING, THIN, Move
from levelc.movement.paths import run_of
from levelc.movement.physics import (
    AIR_JUMP,
    CLING,
    CROUCH,
    DASH,
    ENTER,
    JUMP,
    KICK,
    RELEASE,
    TILE,
    Body,
    Physics,
)
from levelc.movement.scenery import Scenery
from levelc.movement.timing import (
    STICK,
    WIDEST,
    Attempt,
    Input,
    Simulator,
    Timing,
    WindowFinder,
    inputs_of,
    keyboard_frames,
    stretch_in_frames,
)
from levelc.movement.unsure_cells import as_still

# Each is told by a key that a move presses, or by something that it needs. The plainest is first.
MECHANICS: dict[str, str | int] = {
    "jump": JUMP,
    "drop": THIN,
    "spring": SPRING,
    "short hop": RELEASE,
    "air jump": AIR_JUMP,
    "wall jump": KICK,
    "dash": DASH,
    "ledge grab": CLING,
}
_JUMPING, _UNTIMED, _PLAYED = 1, 1 << len(MECHANICS), 2 << len(MECHANICS)
_KICKING = _JUMPING | 1 << [*MECHANICS].index("wall jump")
_MOVES_READ, _MOVES_TRIED, _MOVES_ALIKE = 64, 8, 2  # Of the listed moves of one crossing.
_RUN_UPS, _OVERSHOOTS = (0, 2, 5, 12), (0, 1, 3, 8)  # In cells, for jumps that aren't listed.


def _kind_of(move: Move) -> int:
    """A bit for each of MECHANICS that it uses."""
    signs = {*"".join(keys for keys, _, _ in move.script.keys), *(need[0] for need in move.needs)}
    bits = sum(1 << bit for bit, sign in enumerate(MECHANICS.values()) if sign in signs)
    is_step = move.needs and move.dy == 0 and abs(move.dx) == 1 and not (bits or move.trail.landing)
    is_crawl = CROUCH in signs and not any(move.trail.heights)
    is_untimed = keeps_footing(move) or is_step or (not bits and (is_crawl or ENTER in signs))
    return _UNTIMED if is_untimed else bits


def _held_longer(attempt: Attempt) -> Iterator[Attempt]:
    """With the stick let go for the last time later and later."""
    inputs = list(attempt.inputs)
    for last in [n for n, each in enumerate(inputs) if each.control == STICK][-1:]:
        for frame in range(inputs[last].frame, inputs[last].frame + 2 * WIDEST, 4):
            inputs[last] = Input(frame, STICK, 0)
            yield attempt._replace(inputs=tuple(inputs))


class Crossing:
    """All the moves from one zone to another that use the same mechanics, and touch `via` if set.

    `best` is the most forgiving found so far. `limit` is the widest window that it may yet have.
    With `beyond`, the player doesn't stop where the moves do, but runs on and drops to that cell.
    """

    def __init__(
        self, zones: Zones, edges: Array, via: int | None, beyond: int | None = None
    ) -> None:
        self._zones, self.edges, self._via, self._runs_on = zones, edges, via, beyond is not None
        graph, kind = zones.graph, int(zones.kinds[edges[0]])
        self.mechanics = kind & ~_UNTIMED & ~_PLAYED
        self.is_played = bool(kind & _PLAYED)
        self.takeoff = int(graph.cells[graph.source[edges[0]]])
        self.landing = int(graph.cells[graph.target[edges[0]]]) if beyond is None else beyond
        self.target = zones.zone_of(self.landing)
        move = graph.move[edges[0]]
        self.side = int(np.sign(graph.moves.dx[move]))
        # A guess at how hard it is, which only says what to try first.
        span = int(abs(graph.moves.dx[move]) + max(0, graph.moves.dy[move])) + 2 * self._runs_on
        self.effort = (1 + span * span) * (1 + self.mechanics.bit_length())
        # The listed moves are known to work, so their window is at least 1.
        least = 0 if self._runs_on else WIDEST if kind == _UNTIMED else 1
        self.best, self.limit = Timing(least), WIDEST
        self._timings = self._measured()

    def allows(self, window: int) -> bool:
        """Whether it can be made with a window that wide. It is measured only as far as needed."""
        while self.best.window < window <= self.limit:
            if (timing := next(self._timings, None)) is None:
                self.limit = self.best.window
            elif timing.window > self.best.window:
                self.best = timing
        return self.best.window >= window

    def _arrives(self, path: list[Body]) -> bool:
        if not path:
            return False
        zones, last = self._zones, path[-1]
        if last.y % TILE or all(zones.at(c, last.y // TILE) != self.target for c in last.columns()):
            return False
        return self._via is None or any(
            zones.graph.terrain.cell(column, row) == self._via
            for body in path
            for column in body.columns()
            for row in body.rows()
        )

    def _measured(self) -> Iterator[Timing]:
        graph = self._zones.graph
        for edge in self.edges.tolist() if self.is_played else ():
            if (local := graph.local_move(edge)) and local.window:
                yield Timing(local.window(self._via))
            else:
                yield Timing(self._zones.link_windows[int(graph.move[edge])])
        if not self.is_played:
            yield from self._on_still_tiles()
        yield from self._among_machines()

    def _among_machines(self) -> Iterator[Timing]:
        """A lift or a refill may make it easier. If that takes fewer mechanics, so does this."""
        allowed, planner = self.mechanics, self._zones.planner
        for way in planner.other_ways(self.takeoff, self.landing, self._via) if planner else ():
            mechanics, least = _kind_of(way.move) & ~_UNTIMED, self.best.window + 1
            if not mechanics & ~allowed and (window := way.window(least)) >= least:
                self.mechanics = mechanics
                yield Timing(window)

    def _on_still_tiles(self) -> Iterator[Timing]:
        zones, listed = self._zones, [*self._listed()]
        first, shortest = listed[0]
        is_bouncy = zones.simulator.scenery.has(first.column, first.row - 1, BOUNCY)
        sprung = is_bouncy and zones.physics.spring > 0
        finder = WindowFinder(
            lambda each: self._arrives(zones.simulator.path(each, sprung)), sprung
        )
        is_plain = not (self.mechanics & ~_JUMPING or sprung or self._runs_on)
        attempts = chain(
            [first],
            self._from_a_run(finder, first, shortest) if is_plain else (),
            self._up_one_wall(finder, first, shortest) if self.mechanics == _KICKING else (),
            *((attempt, self._held_throughout(attempt, move)) for attempt, move in listed),
        )
        for attempt in attempts:
            tries = _held_longer(attempt) if self._runs_on else [attempt]
            if found := next(filter(finder.works, tries), None):
                timings = finder.timings(found)
                yield from map(self._from_anywhere, timings) if sprung else timings

    def _from_anywhere(self, timing: Timing) -> Timing:
        """A bounce starts wherever the body lands on a spring, which may have to be exact."""
        simulator, attempt = self._zones.simulator, timing.attempt
        assert attempt

        def works(across: int) -> bool:
            path = simulator.path(attempt, True, across)
            return self._arrives(path) or simulator.may_pause(attempt, across)

        return Timing(
            min(timing.window, stretch_in_frames(works, self._zones.physics.speed)), attempt
        )

    def _listed(self) -> Iterator[tuple[Attempt, Move]]:
        """The shortest of the listed moves, with only a few that have the same order of inputs."""
        zones, graph = self._zones, self._zones.graph
        tried: list[object] = []
        for edge in self.edges[:_MOVES_READ].tolist():
            move = graph.moves[int(graph.move[edge])]
            inputs = inputs_of(keyboard_frames(move, zones.physics.speed), zones.has_ladders)
            order = [(control, value) for _, control, value in inputs]
            if len(tried) < _MOVES_TRIED and tried.count(order) < _MOVES_ALIKE:
                tried.append(order)
                column, row = zones.position(int(graph.source[edge]))
                yield Attempt(column, row, inputs), move

    def _held_throughout(self, attempt: Attempt, move: Move) -> Attempt:
        """With the stick toward the end all the way, but for turns at a wall jump or a dash."""
        stick = self._zones.physics.speed * ((move.dx > 0) - (move.dx < 0))
        turns = {each.frame for each in attempt.inputs if each.control in (KICK, DASH)}
        others = [each for each in attempt.inputs if each.control != STICK or each.frame in turns]
        return attempt._replace(
            inputs=(Input(0, STICK, stick), *others, Input(move.frames, STICK, 0))
        )

    def _from_a_run(self, finder: WindowFinder, listed: Attempt, move: Move) -> Iterator[Attempt]:
        """Plain jumps and falls that start further back, or are aimed further in."""
        zones, physics, (column, row, _) = self._zones, self._zones.physics, listed
        side = -1 if move.dx < 0 else 1
        behind = zones.floor(column, row, -side, max(_RUN_UPS))
        ahead = zones.floor(column, row, side, abs(move.dx))
        beyond = zones.floor(column + move.dx, row + move.dy, side, max(_OVERSHOOTS))
        for back in sorted({min(cells, behind) for cells in _RUN_UPS}):
            for onward in sorted({min(cells, beyond) for cells in _OVERSHOOTS}):
                run = run_of(physics, (back + abs(move.dx) + onward) * TILE)
                edge = (back + ahead) * TILE + TILE // 2 + physics.half_width
                start = Input(0, STICK, side * physics.speed)
                stop = Input(run.sticks.count(physics.speed), STICK, 0)
                last = run.frames_within(edge) + physics.coyote
                jumps = [(Input(t, JUMP),) for t in range(last, max(-1, last - WIDEST), -2)]
                attempts = (
                    Attempt(column - side * back, row, (start, *jump, stop))
                    for jump in (jumps if self.mechanics else [()])
                )
                if attempt := next(filter(finder.works, attempts), None):
                    yield attempt

    def _up_one_wall(self, finder: WindowFinder, listed: Attempt, move: Move) -> Iterator[Attempt]:
        """Pushing on either wall of a shaft all the way up, which takes no turns to time."""
        physics = self._zones.physics
        rise, speed = physics.launch // physics.gravity, physics.speed
        fewest = move.dy * TILE // max(1, physics.launch * rise // 2)
        for stick, wait, count in product((-speed, speed), (0, rise // 2), (fewest, fewest + 1)):
            kicks = [Input((rise + 3) * (n + 1), KICK, -stick) for n in range(max(1, count))]
            climb, last = (Input(0, JUMP), Input(wait, STICK, stick), *kicks), kicks[-1].frame
            for turn in ((), (Input(last + 3, STICK, -stick),)):
                attempt = listed._replace(inputs=(*climb, *turn, Input(last + 4, STICK, 0)))
                yield from islice(filter(finder.works, _held_longer(attempt)), 1)


class Zones:
    """`of` has each place's zone, as the number of its first place."""

    def __init__(self, terrain: Terrain, graph: Graph) -> None:
        self.graph, self._terrain = graph, terrain
        self.physics = Physics(**terrain.setting.movement.constants)
        self.simulator = Simulator(Scenery(as_still(terrain), 0), self.physics)
        self.has_ladders = bool(terrain.having(CLIMBABLE).any())
        kinds, moves = graph.moves.for_each(_kind_of), graph.moves
        kinds[moves.general :] |= np.array([_PLAYED * bool(m.window) for m in moves.local], int)
        self.link_windows = self._link_windows()
        kinds[[*self.link_windows]] = _PLAYED
        self.kinds: Array = kinds[graph.move]
        count, untimed = len(graph.cells), self.kinds == _UNTIMED
        source, target = graph.source[untimed].astype(np.int64), graph.target[untimed]
        mutual = np.isin(source * count + target, target.astype(np.int64) * count + source)
        self.of: Array = components(count, source[mutual], target[mutual])
        self.exits, self.through = cache(self._exits), cache(self._through)
        self._listed = cache(self._listed_from)
        self._sources: Array = self.of[graph.source]

    def _link_windows(self) -> dict[int, int]:
        """By their numbers, for the moves through links that aren't taken at leisure."""
        moves = self.graph.moves
        local = enumerate(moves.local, moves.general)
        links = {n: m for n, m in local if any(keys == ENTER for keys, _, _ in m.move.script.keys)}
        if not links:
            return {}
        unrest = Unrest(self._terrain)
        windows = {n: unrest.through_link(link.source, link.target) for n, link in links.items()}
        return {n: window for n, window in windows.items() if window < WIDEST}

    @cached_property
    def planner(self) -> Planner | None:
        terrain = self._terrain
        return planner_for(terrain, terrain.movements[0]) if terrain.is_dynamic else None

    def zone_of(self, cell: int) -> int:
        """-1 if it is no place to stand."""
        place = int(self.graph.place_at[cell]) if cell >= 0 else -1
        return int(self.of[place]) if place >= 0 else -1

    def at(self, column: int, row: int) -> int:
        return self.zone_of(self._terrain.cell(column, row))

    def position(self, place: int) -> tuple[int, int]:
        return position(int(self.graph.cells[place]), self._terrain.size)[:2]

    def floor(self, column: int, row: int, side: int, most: int) -> int:
        """How many more cells of its zone lie to one side of a place, up to `most`."""
        zone = self.at(column, row)
        return next((n for n in range(most) if self.at(column + side * (n + 1), row) != zone), most)

    def _crossings(self, edges: Array, via: int | None) -> list[Crossing]:
        graph, moves = self.graph, self.graph.moves
        move, groups = graph.move[edges], (self.kinds[edges], self.of[graph.target[edges]])
        order = np.lexsort((edges, moves.frames[move], abs(moves.dx[move]), *groups))
        firsts = np.flatnonzero(np.diff(np.array(groups)[:, order], prepend=-1).any(axis=0))
        return [Crossing(self, alike, via) for alike in np.split(edges[order], firsts)[1:]]

    def _exits(self, zone: int) -> list[Crossing]:
        """Nobody stops on a pipe that they only mean to get over, so running on is tried too."""
        return self._listed(zone) + [
            Crossing(self, onto.edges, None, off.landing)
            for onto in self._listed(zone)
            if onto.side and onto.mechanics and not onto.is_played
            for off in self._listed(onto.target)
            if off.side == onto.side and off.target != zone and not off.mechanics
        ]

    def _listed_from(self, zone: int) -> list[Crossing]:
        edges = np.flatnonzero(self._sources == zone)
        return self._crossings(edges[self.of[self.graph.target[edges]] != zone], None)

    def _through(self, cell: int) -> dict[int, list[Crossing]]:
        """By the zone that they start from, the crossings that touch a cell in mid-air."""
        edges = self.graph.touching(cell)[0]
        sources = self._sources[edges]
        return {z: self._crossings(edges[sources == z], cell) for z in np.unique(sources).tolist()}
