"""The states of a body in one level, as a graph whose nodes each hold a set of x."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, reduce
from operator import or_
from typing import NamedTuple, TypeAlias

from levelc.algorithms.grid import position
from levelc.model.devices import LINK
from levelc.model.selection import CLIMBABLE, DEADLY
from levelc.model.terrain import Terrain
from levelc.movement.dynamic_body import at_rest
from levelc.movement.physics import ENTER, JUMP, TILE, Body, Physics
from levelc.movement.scenery import Scenery
from levelc.movement.search.dynamic_steps import stepper_for
from levelc.movement.search.masks import Masks, Ruler
from levelc.movement.search.phases import Check, Phase, Stepper, Test
from levelc.movement.search.progress import UNRESTRICTED, Holdings, Progress, Restrictions
from levelc.movement.uses import Usable

_stepper = lru_cache(maxsize=16)(stepper_for)


class View(NamedTuple):
    """The level as it is for some holdings."""

    scenery: Scenery
    masks: Masks
    stepper: Stepper
    passing: defaultdict[int, dict[int, int]]  # By row and the number of some checks, as needed.


class Node(NamedTuple):
    holdings: Holdings
    row: int
    phase: Phase


# Where it may be taken from (-1 for anywhere), how it moves x, and where it arrives in which node.
Exit: TypeAlias = tuple[int, Callable[[int], int], list[tuple[int, int]]]
# The cells of the things that are used before an exit, its keys, and how far it may move.
Label: TypeAlias = tuple[tuple[int, ...], str, tuple[int, int]]
# Exits from the other end. For each way of moving back from some x: the nodes left, and from where.
Entries: TypeAlias = dict[tuple[Callable[[int], int], int], list[tuple[int, int]]]


class Space(Progress):
    """Nodes are numbered as they are met. Heights are widened to `bands` to a tile."""

    def __init__(
        self,
        terrain: Terrain,
        z: int,
        bands: int,
        timed: bool,
        things: Sequence[Usable] = (),
        restrictions: Restrictions = UNRESTRICTED,
    ) -> None:
        super().__init__(terrain, things, restrictions)
        self.z, self._bands = z, bands
        self.timed = timed  # Speeding up and the pace of a climb matter only to times.
        setting, (self.width, self.height, _) = terrain.setting, terrain.size
        movement, self._wraps = setting.movement, setting.wrap[1]
        every = [Physics(**c) for c in (movement.constants, *(c for _, c in movement.when))]
        self.ruler = Ruler(self.width, setting.wrap[0], every)
        self._coyote = max(physics.coyote for physics in every)
        # The top row stands for all above it. Only endless wall jumps get there.
        self._sky = self.height + 2 + max(map(_highest_leap, every))
        tops = [(y + d.height) // TILE for d in terrain.devices for _, _, y in d.keyframes]
        self._sky += max([self.height, *tops]) - self.height
        self.links = [
            (position(device.cell, terrain.size), position(device.target, terrain.size))
            for device in terrain.devices
            if device.role == LINK
        ]
        views = cache(self._view)
        self.view = cache(lambda holdings: views(self.terrain_for(holdings)))
        self._uses, self._untimed = cache(self._uses_in), cache(self._untimed_in)
        self.touch, self._after_using = cache(self._touch), cache(self._after_using_in)
        self.rows_of, self.cells = cache(self._rows_of), cache(self._cells)
        self.nodes: list[Node] = []
        # By holdings, row and phase.
        self._numbers = defaultdict[Holdings, defaultdict[int, dict[Phase, int]]](
            lambda: defaultdict(dict)
        )
        self.spans: list[int] = []  # Of each node: twice its row, plus 1 if it overlaps one more.
        self.exits: list[list[Exit] | None] = []
        self.labels: dict[int, list[Label]] = {}  # Of each node's exits.
        self._entries, self._not_entered = defaultdict[int, Entries](dict), list[int]()
        self.physics = self.view(self.start).stepper.physics
        self._highest_fit = self.physics.rows * TILE - self.physics.height

    def _number(self, holdings: Holdings, row: int, phase: Phase) -> int:
        number = self._numbers[holdings][row].setdefault(phase, len(self.nodes))
        if number == len(self.nodes):
            self.nodes.append(Node(holdings, row, phase))
            self.spans.append(2 * row + (phase.low > self._highest_fit))
            self.exits.append(None)
        return number

    def at_rest(self, cell: int) -> tuple[int, int]:
        """The node and bit of a body that starts in a cell."""
        x, y, _ = position(cell, self.terrain.size)
        return self._resting(self.start, x, y)

    def _resting(self, holdings: Holdings, x: int, y: int) -> tuple[int, int]:
        scenery, _, stepper, _ = self.view(holdings)
        body = at_rest(stepper.physics, scenery, x, y)
        row, above = divmod(body.y, TILE)
        fastest = abs(body.vx) if self.timed else stepper.physics.speed
        node = self._number(holdings, row, Phase(above, above, fastest))
        return node, self.ruler.at(body.x) & self._room(holdings, self.spans[node])

    def _entering(self, holdings: Holdings, row: int) -> Iterator[Exit]:
        """Through each link in a row."""
        lap, ruler, scenery = self.width * TILE, self.ruler, self.view(holdings).scenery
        for (x, y, _), (to_x, to_y, _) in self.links:
            if y == scenery.wrapped(x, row + bool(scenery.mechanics(x, row).slope))[1]:
                there = ruler.meeting(x * TILE, (x + 1) * TILE)
                yield there, ruler.mover(-lap, lap), [self._resting(holdings, to_x, to_y)]

    def cell(self, column: int, row: int) -> int:
        return self.terrain.cell(column, row, self.z)

    def _cells(self, columns: range, rows: range) -> list[int]:
        return [self.cell(column, row) for column in columns for row in rows]

    def row_of(self, y: int) -> int:
        row = y // TILE
        return row % self.height if self._wraps else row if row < self._sky else self._sky

    def _rows_of(self, span: int) -> list[int]:
        """The rows of the level that the bodies of a span overlap."""
        rows = range(span // 2, span // 2 + self.physics.rows + span % 2)
        return [r % self.height for r in rows if self._wraps or r < self.height]

    def _touch(self, cell: int) -> tuple[int, int]:
        """A cell's row, and the x at which a body overlaps it."""
        x, y, z = position(cell, self.terrain.size)
        return y, self.view(self.start).masks.overlapping(1 << x) if z == self.z else 0

    def exits_of(self, number: int) -> list[Exit]:
        if (exits := self.exits[number]) is not None:
            return exits
        exits, labels = [], self.labels.setdefault(number, [])
        self.exits[number] = exits
        self._not_entered.append(number)
        (start, row, phase), sky, mover = self.nodes[number], self._sky, self.ruler.mover
        wraps = self._wraps
        for holdings, used, where in self._after_using(start, self.spans[number]):
            _, masks, stepper, by_row = self.view(holdings)
            numbers, passing = self._numbers[holdings], by_row[row]
            for keys, checks, across, ends in stepper.steps(phase):
                if (before := passing.get(checks) if checks else -1) is None:
                    before = passing[checks] = masks.passing(stepper.checks[checks], row)
                if self.restrictions.early and JUMP in keys:
                    before &= self._early_enough(holdings, number, before)
                # Even `& -1` would make a copy, and a wide level has no room for one at each exit.
                if not (before := before if where == -1 else before & where):
                    continue
                targets = []
                for checks, rises, end in ends:
                    if (after := passing.get(checks)) is None:
                        after = passing[checks] = masks.passing(stepper.checks[checks], row)
                    if after:
                        at = (row + rises) % self.height if wraps else min(row + rises, sky)
                        targets.append(
                            (numbers[at].get(end) or self._number(holdings, at, end), after)
                        )
                        if at < row == sky:
                            targets.append((self._number(holdings, sky, end), after))
                if targets:
                    exits.append((before, mover(*across), targets))
                    labels.append((used, keys, across))
            for there, move, targets in () if phase.aloft else self._entering(holdings, row):
                exits.append((there & where, move, targets))
                labels.append((used, ENTER, (-self.width * TILE, self.width * TILE)))
        return exits

    def _early_enough(self, holdings: Holdings, number: int, floor: int) -> int:
        """The x from which a jump could have been put off for `early` frames of running."""
        (_, row, phase), (_, masks, stepper, _) = self.nodes[number], self.view(holdings)
        spare = stepper.physics.coyote - self.restrictions.early
        if 0 < phase.aloft <= stepper.physics.coyote:
            return -1 if phase.aloft <= spare else 0
        if spare >= 0 or phase.low:
            return -1
        clear = masks.passing((Check(Test.WALL, False, 0, stepper.top_row(0)),), row)
        floor &= self._room(holdings, self.spans[number])
        # A tap of the stick from rest goes less far than a run, and a dash may cut its braking.
        tap = stepper.physics.acceleration * self.restrictions.early**2
        tap //= 2 if stepper.physics.dash else 1
        run = min(tap, -spare * masks.least_pace(stepper.physics, row))
        return self.ruler.shortened(floor, clear & ~floor, run) | floor & self._untimed(
            holdings, row
        )

    def _untimed_in(self, holdings: Holdings, row: int) -> int:
        """Where a body may come to stand with nothing to time, in the player's favour.

        It may start there, or be lined up by a wall, a wind or a belt, above or below. Under a
        hazard, it would stop and jump first, and steer later.
        """
        size, (scenery, masks, stepper, _) = self.terrain.size, self.view(holdings)
        ruler, physics, wraps = self.ruler, stepper.physics, self.terrain.setting.wrap[1]
        starts = [position(cell, size) for cell in self.restrictions.rests]
        through = -1 if wraps else masks.open_from_below(row)
        bits = masks.passing((Check(Test.LEANS, True, 0, max(0, self.height - row)),), row)
        bits |= masks.passing((Check(Test.LEANS, True, -max(0, row), 0),), row) & through
        if physics.wall_jump:  # It glides to a stop after the push.
            glide = physics.speed + physics.speed**2 // (2 * physics.acceleration)
            bits = ruler.mover(-glide, glide)(bits)
        for x, y, _ in (*starts, *(end for _, end in self.links)):
            bits |= ruler.at(x * TILE + TILE // 2) & (-1 if y >= row else through)
        # From just above the feet, as a crouching player fits under less.
        top = row + physics.rows + _highest_leap(physics)
        overhead = range(row + 1, top if wraps else min(self.height, top))
        other_rows = [y for y in range(self.height) if y not in (row - 1, row)]
        for x in range(self.width):
            is_pushed = scenery.has_push and any(scenery.mechanics(x, y).push for y in other_rows)
            if is_pushed or any(scenery.has(x, y, DEADLY) for y in overhead):
                reach = physics.half_width + physics.speed * is_pushed + 1
                bits |= ruler.meeting(x * TILE - reach, (x + 1) * TILE + reach)
        return bits

    def entries(self) -> defaultdict[int, Entries]:
        """Into each node, from all whose exits are known."""
        for source in self._not_entered:
            exits = zip(self.exits_of(source), self.labels[source], strict=True)
            for (before, _, targets), (_, _, (least, most)) in exits:
                back, left = self.ruler.mover(-most, -least), (source, before)
                for target, after in targets:
                    self._entries[target].setdefault((back, after), []).append(left)
        self._not_entered.clear()
        return self._entries

    def kills(self, scenery: Scenery, body: Body) -> bool:
        """Exactly, where the masks give the benefit of the doubt."""
        barred = self.restrictions.barred
        return scenery.is_fatal(body) or (
            bool(barred) and not barred.isdisjoint(self.cells(body.columns(), body.rows()))
        )

    def _view(self, now: Terrain) -> View:
        physics = Physics(**now.trimmed(now.setting.movement.constants))
        masks = Masks(now, self.z, physics, self.ruler, self.restrictions.barred)
        ladders = bool(now.having(CLIMBABLE).any())
        stepper = _stepper(physics, ladders, self._bands, self._coyote, self.timed, masks.dynamics)
        return View(Scenery(now, self.z), masks, stepper, defaultdict(dict))

    def _room(self, holdings: Holdings, span: int) -> int:
        low = self.physics.crouch  # It may be crouching.
        top = (low - 1) // TILE if low else self.physics.rows - 1 + span % 2
        return self.view(holdings).masks.passing(
            (Check(Test.WALL, False, 0, top), Check(Test.DEADLY, False, 0, top)), span // 2
        )

    def _uses_in(self, span: int) -> list[tuple[Usable, int]]:
        """Each thing that a body in a span can use, and from where."""
        rows, found = set(self.rows_of(span)), []
        for thing in self.things:
            near = [
                bits for row, bits in map(self.touch, self.reach[thing.cells[0]]) if row in rows
            ]
            if span // 2 == self.height:
                near += [bits for _, bits in map(self.touch, self.under_sky(thing))]
            found += [(thing, reduce(or_, near))] if near else []
        return found

    def _after_using_in(
        self, start: Holdings, span: int
    ) -> list[tuple[Holdings, tuple[int, ...], int]]:
        """What the player may hold on leaving a span, by using which things, and where."""
        found: list[tuple[Holdings, tuple[int, ...], int]] = [(start, (), -1)]
        known = {start: -1}
        for holdings, used, where in found:  # It grows meanwhile.
            for thing, near in self._uses(span):
                for after in self.outcomes(thing, holdings) if near & where else ():
                    if fresh := near & where & self._room(after, span) & ~known.get(after, 0):
                        known[after] = known.get(after, 0) | fresh
                        found.append((after, (*used, thing.cells[0]), fresh))
        return found


def _highest_leap(physics: Physics) -> int:
    """In rows, rounded up."""
    speeds = [max(physics.launch, physics.spring), *[physics.launch] * physics.air_jumps]
    dash = physics.aimed_dash * (physics.dash * physics.dash_frames // TILE + 1)
    return dash + sum(
        (v + physics.gravity) ** 2 // (2 * physics.gravity * TILE) + 2 for v in speeds
    )
