"""The input windows of a chain of hops.

The pilot steers perfectly, so its inputs show nothing about timing. Each leg of the chain is played
again with keys, and timed as on still tiles. The pilot only does what a player may take their time
over: it walks to the middle of the landing, and shows that the rest can still be done.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields
from functools import cache, partial
from itertools import chain, islice, pairwise, product, starmap, takewhile
from operator import attrgetter

from levelc.movement.dynamic_body import DynamicBody
from levelc.movement.hops.chains import Cell
from levelc.movement.hops.cues import LONGEST_CYCLE
from levelc.movement.hops.pilot import WAIT, Hop, Pilot, Style
from levelc.movement.hops.spots import Spots
from levelc.movement.hops.unrest import Unrest
from levelc.movement.physics import CROUCH, DOWN, GRIP, TILE, UP
from levelc.movement.scenery import Track
from levelc.movement.timing import (
    STICK,
    WIDEST,
    Attempt,
    Frame,
    Input,
    WindowFinder,
    frames_of,
    inputs_of,
    stretch_in_frames,
    until_at_rest,
)

Leg = range  # The numbers of its hops, from one standstill to the next.
_SOONER = 8  # Frames.
_state_of = attrgetter(*(each.name for each in fields(DynamicBody)[1:] if each.name[0] != "_"))


def _late(works: Callable[[int], bool]) -> int:
    """How many frames in a row work, from the one after that which was played."""
    return next((n for n in range(WIDEST) if not works(n + 1)), WIDEST)


def _is_flight(bodies: Iterable[DynamicBody]) -> bool:
    return any(body.aloft for body in bodies)


def _is_walk(hop: Hop) -> bool:
    return hop.style == Style() and not _is_flight(hop.bodies)


def _stopping_otherwise(inputs: tuple[Input, ...]) -> Iterator[tuple[Input, ...]]:
    """As they are, and then with the last release ever further from where it was."""
    yield inputs
    releases = [n for n, each in enumerate(inputs) if each[1:] in ((STICK, 0), (UP, 0), (DOWN, 0))]
    for last, by, side in product(releases[-1:], range(1, WIDEST), (1, -1)):
        moved = inputs[last]._replace(frame=inputs[last].frame + side * by)
        yield *inputs[:last], moved, *inputs[last + 1 :]


class ChainWindows:
    """If there is a `prize`, a mistimed leg must still touch it."""

    def __init__(
        self,
        pilot: Pilot,
        hops: Sequence[Hop],
        spots: Spots,
        unrest: Unrest,
        prize: Cell | None,
    ) -> None:
        self._pilot, self._hops, self._cycle = pilot, hops, spots.cycle
        self._unrest, self._prize = unrest, prize
        self._gets_prize = next((n for n, h in enumerate(hops) if self._has_prize(h.bodies)), -1)
        self._can_wait = cache(self._can_wait_before)
        cells = {pilot.cell_of(body) for hop in hops for body in hop.bodies}
        self._is_timed = any(spots.cycle(*cell) > 1 for cell in cells)
        self._steps: dict[object, DynamicBody | None] = {}

    def _cells(self, bodies: Iterable[DynamicBody]) -> set[Cell]:
        cells = {at for body in bodies for at in product(body.columns(), body.rows())}
        return {*starmap(self._pilot.scenery.wrapped, cells)}

    def _has_prize(self, bodies: Iterable[DynamicBody]) -> bool:
        return self._prize is not None and self._prize in self._cells(bodies)

    def _is_in_harms_way(self, bodies: Iterable[DynamicBody]) -> bool:
        return any(map(self._unrest.is_in_harms_way, bodies))

    def tightest(self, least: int, has_cue: bool) -> int:
        """It stops at the first window that is under `least`. A cue is waited for at the start."""
        stops = filter(self._starts_a_leg, range(1, len(self._hops)))
        tightest = self._unrest.to_stay(self._hops[0].bodies[0]) if has_cue else WIDEST
        for leg in starmap(Leg, pairwise((0, *stops, len(self._hops)))):
            if tightest < least:
                break
            tightest = min(tightest, self._to_be_in_place(leg[0]))
            if (hop := self._hops[leg[0]]).style is WAIT:
                tightest = min(tightest, self._unrest.to_stay(hop.bodies[0]))
            else:
                tightest = self._window(leg, tightest)
        return tightest

    def _starts_a_leg(self, number: int) -> bool:
        """Not if it carries on a flight, or follows at once on a walk or a climb into danger."""
        before, hop = self._hops[number - 1 : number + 1]
        if hop.bodies[0].aloft or self._pilot.bounces(hop.bodies[0]):
            return False
        if WAIT in (before.style, hop.style) or _is_flight(before.bodies):
            return True
        return not self._is_in_harms_way(hop.bodies[:1])

    def _to_be_in_place(self, number: int) -> int:
        """A hop starts in the exact middle of its spot, which takes time that a player may lack.

        This is then how many frames a run takes to cross the stretch from which the hop works.
        """
        pilot, hop = self._pilot, self._hops[number]
        start, is_standing = hop.bodies[0], hop.inputs[0][0] == hop.bodies[0].vx
        is_hurried = start.riding or pilot.bounces(start) or self._is_in_harms_way([start])
        is_waiting_on = number > 0 and hop.style is WAIT is self._hops[number - 1].style
        if is_waiting_on or not (is_hurried or (start.vx and is_standing)):
            return WIDEST
        waits = [*takewhile(lambda later: later.style is WAIT, self._hops[number:])] or [hop]

        def works(across: int) -> bool:
            path = [pilot.shifted(start, 0, across)]
            if not pilot.has_room(path[0]):
                return True  # A wall stops it short of there.
            if not is_standing:
                return self._works(number, path[0])
            for frame in (frame for each in waits for frame in each.inputs):
                if not (body := self._stepped(path[-1], frame)):
                    return False
                path.append(body)
            has_prize = number != self._gets_prize or self._has_prize(path)
            return has_prize and abs(path[-1].y - waits[-1].bodies[-1].y) < TILE

        return stretch_in_frames(works, pilot.physics.speed)

    def _window(self, leg: Leg, most: int) -> int:
        """The pilot got through, so it is at least 1. It needn't be known past `most`."""
        hops, pilot = [self._hops[n] for n in leg], self._pilot
        body, path = hops[0].bodies[0], [body for hop in hops for body in hop.bodies]
        if not (_is_flight(path) or self._must_stop(path)):
            return min(most, self._to_set_off(partial(self._works, leg[0]), body))
        if self._can_wait(leg[0]):  # Then it needn't set off at the first chance.
            early, late = self._leeway(partial(self._works, leg[0]), body)
            body = pilot.shifted(body, (late - early) // 2)
        finder = WindowFinder(lambda each: self._works_by(leg, each, body), pilot.bounces(body))
        best = 1
        for inputs in self._by_keys(hops, path):
            attempts = (Attempt(*pilot.cell_of(body), each) for each in _stopping_otherwise(inputs))
            timings = map(finder.timings, islice(filter(finder.works, attempts), 1))
            for window, attempt in chain.from_iterable(timings):
                if attempt and window > best:
                    sets_off = self._to_set_off(partial(self._works_by, leg, attempt), body)
                    best = max(best, min(window, sets_off))
                if best >= most:
                    return most
        return best

    def _by_keys(self, hops: Sequence[Hop], path: list[DynamicBody]) -> list[tuple[Input, ...]]:
        """With the stick released wherever the pilot eased off, or held throughout."""
        speed, scenery = self._pilot.physics.speed, self._pilot.scenery
        played = [frame for hop in hops for frame in hop.inputs]
        frames = (  # A climb keeps its grip, so that it may stop.
            (speed * round(stick / speed), keys + GRIP * (not _is_flight(hop.bodies)))
            for hop in hops
            for stick, keys in hop.inputs
        )
        inputs = inputs_of(frames, any(starmap(scenery.ladder, self._cells(path))))
        pushes = [n for n, (stick, _) in enumerate(played) if stick]
        if not pushes or abs(across := path[-1].x - path[0].x) < TILE // 4:
            return [inputs]
        push = Input(pushes[0], STICK, speed if across > 0 else -speed)
        others = (each for each in inputs if each.control != STICK)
        held = sorted((push, *others, Input(pushes[-1], STICK, 0)), key=lambda each: each.frame)
        same_order = [each[1:] for each in held] == [each[1:] for each in inputs]
        found = [inputs] if same_order else [tuple(held), inputs]
        if hops[-1].bodies[0].aloft:  # To a refill or a bounce, the pilot jumps as late as it can.
            sooner = (each._replace(frame=each.frame - _SOONER) for each in held if each != push)
            found.append((push, *sooner))
        return found

    def _leeway(self, works: Callable[[DynamicBody], bool], body: DynamicBody) -> tuple[int, int]:
        """How many frames earlier, and how many later, a body could have got there."""
        if not self._is_timed:
            return WIDEST, WIDEST
        shifted = self._pilot.shifted
        early = _late(lambda by: works(shifted(body, -by)))
        return early, _late(lambda by: works(shifted(body, by)))

    def _to_set_off(self, works: Callable[[DynamicBody], bool], body: DynamicBody) -> int:
        """The window of a leg's first input, if the rest shift with it."""

        def lingers(frames: int) -> bool:
            """No less well than by coming later, so no tile crumbles or comes back too soon."""
            later, lingering = self._pilot.shifted(body, frames), self._pilot.shifted(body, frames)
            lingering.gone = body.gone
            return works(lingering) or not works(later)

        return 1 + min(sum(self._leeway(works, body)), _late(lingers) if body.gone else WIDEST)

    def _must_stop(self, bodies: Sequence[DynamicBody]) -> bool:
        """A walk or a climb needs no timing, unless it must get past a danger."""
        has_moved = abs(bodies[-1].x - bodies[0].x) + abs(bodies[-1].y - bodies[0].y) >= TILE
        return has_moved and self._is_in_harms_way(bodies)

    def _works_by(self, leg: Leg, attempt: Attempt, start: DynamicBody) -> bool:
        """Whether some fixed inputs make a leg."""
        pilot, first = self._pilot, min(0, attempt.start)
        if first and (start.vx or pilot.bounces(start)):
            return False  # Nobody stands on a belt or a spring, so as to jump before they run.
        path, end = [pilot.shifted(start, first)], self._hops[leg[-1]].bodies[-1]
        for frame, may_end in until_at_rest(frames_of(attempt.inputs, first)):
            if not (body := self._stepped(path[-1], frame)):
                break
            path.append(body)
            is_still = not (body.aloft or body.vx or body.dashing or pilot.bounces(body))
            awaits_fall = body.gone and body.y - end.y >= TILE
            if may_end and is_still and not awaits_fall:
                # Where it would walk on after landing, it needn't turn back first.
                walks = len([*takewhile(_is_walk, self._hops[leg.stop :])])
                return any(self._ends(leg[0], last, path) for last in {leg[-1], leg[-1] + walks})
        return False

    def _stepped(self, body: DynamicBody, frame: Frame) -> DynamicBody | None:
        """Attempts that differ in one input share most of their frames."""
        if (key := (_state_of(body), frame)) not in self._steps:
            self._steps[key] = self._pilot.stepped(body, *frame)
        return self._steps[key]

    def _ends(self, first: int, last: int, path: list[DynamicBody]) -> bool:
        """Whether a body that has stopped can step to where some hops end, and go on from there."""
        pilot, (spot, style, _, bodies), body = self._pilot, self._hops[last], path[-1]
        is_off = body.y != bodies[-1].y and not isinstance(spot, Track)
        if is_off and pilot.scenery.ladder(*pilot.cell_of(body)):
            style = Style(UP if body.y < bodies[-1].y else DOWN)
        else:
            style = Style(CROUCH * (style.key == CROUCH))
        if not (hop := pilot.play(body, spot, style)) or _is_flight(hop.bodies):
            return False
        if first <= self._gets_prize <= last and not self._has_prize((*path, *hop.bodies)):
            return False
        return self._stops_safely(last, hop.bodies) and self._goes_on(last + 1, hop.bodies[-1])

    def _stops_safely(self, number: int, bodies: Sequence[DynamicBody]) -> bool:
        """Or else the steps after it would take a second stop, which might be just as hard."""
        if not self._is_in_harms_way(bodies[-1:]):
            return not self._is_in_harms_way(bodies)
        waits = takewhile(lambda later: later.style is WAIT, self._hops[number + 1 :])
        return bool(self._waited(bodies[0], sum(len(wait.inputs) for wait in waits)))

    def _works(self, number: int, body: DynamicBody) -> bool:
        """Whether the pilot can make a hop, and all that follow."""
        hop = self._pilot.play(body, self._hops[number].spot, self._hops[number].style)
        if hop is None or (number == self._gets_prize and not self._has_prize(hop.bodies)):
            return False
        return self._goes_on(number + 1, hop.bodies[-1])

    def _goes_on(self, number: int, body: DynamicBody) -> bool:
        """Whether the rest works: at once, or after a wait until the time that it was played at."""
        if number == len(self._hops) or self._can_wait(number):
            return True
        while self._hops[number].style is WAIT and number + 1 < len(self._hops):
            number += 1
        spare = self._hops[number].bodies[0].clock - body.clock
        waited = spare >= 0 and not body.aloft and self._waited(body, spare)
        if waited and (not waited.gone or self._works(number, waited)):
            return True
        return self._works(number, body)

    def _can_wait_before(self, number: int) -> bool:
        """For as long as it takes for the right moment to come round again."""
        body = self._hops[number].bodies[0]
        cycle = body.riding.period if body.riding else self._cycle(*self._pilot.cell_of(body))
        is_at_ease = not (body.aloft or body.gone or body.vx)
        return is_at_ease and bool(self._waited(body, min(cycle, LONGEST_CYCLE)))

    def _waited(self, start: DynamicBody, frames: int) -> DynamicBody | None:
        body: DynamicBody | None = start
        keys = GRIP + CROUCH * bool(start.crouched or (start.riding and start.physics.crouch))
        for _ in range(frames):
            if not (body := body and self._pilot.stepped(body, start.vx, keys)) or body.aloft:
                return None
        return body
