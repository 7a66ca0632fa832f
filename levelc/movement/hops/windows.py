"""The input windows of a chain of hops: each input is mistimed, and the rest is played on."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, dropwhile, product, starmap, takewhile

from levelc.movement.dynamic_body import DynamicBody
from levelc.movement.hops.chains import Cell
from levelc.movement.hops.cues import LONGEST_CYCLE
from levelc.movement.hops.pilot import ON_TIME, SHORT_JUMP, WAIT, Hop, Pilot, Slip, Style
from levelc.movement.hops.spots import Spots
from levelc.movement.physics import AIR_JUMP, CROUCH, DASH, GRIP, JUMP, TILE
from levelc.movement.timing import WIDEST


def _late(works: Callable[[int], bool], most: int = WIDEST) -> int:
    """How many frames in a row work, from the one after that which was played."""
    return next((n for n in range(most) if not works(n + 1)), most)


def _around(works: Callable[[int], bool]) -> int:
    early = _late(lambda by: works(-by))
    return early + 1 + _late(works, WIDEST - early)


def _frame_of(hop: Hop, *keys: str) -> int:
    """The last on which one of the keys is pressed, or 0."""
    pressed = (n for n, (_, held) in enumerate(hop.inputs) if not {*keys}.isdisjoint(held))
    return max(pressed, default=0)


def _is_walk(hop: Hop) -> bool:
    return hop.style == Style() and not any(body.aloft for body in hop.bodies)


class ChainWindows:
    """`harmful` has the cells where a body is hurt at one time or another.

    If there is a `prize`, a mistimed hop must still touch it.
    """

    def __init__(
        self,
        pilot: Pilot,
        hops: Sequence[Hop],
        spots: Spots,
        harmful: set[Cell],
        prize: Cell | None,
    ) -> None:
        self._pilot, self._hops, self._cycle, self._prize = pilot, hops, spots.cycle, prize
        self._harmful = harmful
        self._gets_prize = next((n for n, hop in enumerate(hops) if self._has_prize(hop)), -1)
        self._can_wait = cache(self._can_wait_before)

    def _cells(self, bodies: Iterable[DynamicBody]) -> set[Cell]:
        cells = {at for body in bodies for at in product(body.columns(), body.rows())}
        return {*starmap(self._pilot.scenery.wrapped, cells)}

    def _has_prize(self, hop: Hop) -> bool:
        return self._prize is not None and self._prize in self._cells(hop.bodies)

    def _is_in_harms_way(self, bodies: Iterable[DynamicBody]) -> bool:
        return not self._harmful.isdisjoint(self._cells(bodies))

    def tightest(self, least: int) -> int:
        """It stops at the first window that is under `least`."""
        moves = (number for number, hop in enumerate(self._hops) if hop.style is not WAIT)
        tightest = WIDEST
        for window in chain.from_iterable(map(self._windows, moves)):
            if (tightest := min(tightest, window)) < least:
                break
        return tightest

    def _windows(self, number: int) -> Iterator[int]:
        pilot, hop = self._pilot, self._hops[number]
        body, style = hop.bodies[0], hop.style

        def works(slip: Slip = ON_TIME, start: DynamicBody = body) -> bool:
            return self._works(number, start, slip)

        def lingers(frames: int) -> bool:
            """No less well than by coming later, so no tile crumbles or comes back too soon."""
            later, lingering = pilot.shifted(body, frames), pilot.shifted(body, frames)
            lingering.gone = body.gone
            return works(start=lingering) or not works(start=later)

        starts = cache(lambda by: works(start=pilot.shifted(body, by)))
        if not body.aloft:
            yield _around(starts)
        if not body.aloft and body.gone:
            yield 1 + _late(lingers)
        if JUMP in style.key:
            pressed = _frame_of(hop, JUMP)
            yield _around(lambda by: works(Slip(jump=pressed + by)))
        if style.key == SHORT_JUMP:
            yield 1 + _late(lambda by: works(Slip(release=by)))
        if style.air:
            due = _frame_of(hop, AIR_JUMP, DASH)
            first = _frame_of(hop, JUMP) + 1 if JUMP in style.key else 0
            yield _around(lambda by: due + by >= first and works(Slip(air=due + by)))
        if self._must_stop(number):
            # A rough stop takes longer, and the player may set off sooner to allow for that.
            sooner = 0 if body.aloft else _late(lambda by: starts(-by)) // 2
            yield max(self._frames_to_stop(number, pilot.shifted(body, -by)) for by in {0, sooner})

    def _must_stop(self, number: int) -> bool:
        """A flight must, unless it needs no steering. A walk or a climb needs no timing, unless it
        ends in a wait just past a hazard."""
        bodies = self._hops[number].bodies
        if any(body.aloft for body in bodies):
            # A refill or a bounce splits a flight into hops, and the steering may be in any.
            first = max(n for n in range(number + 1) if not (n and self._hops[n].bodies[0].aloft))
            xs = [body.x for hop in self._hops[first : number + 1] for body in hop.bodies]
            return max(xs) - min(xs) >= TILE or not self._works(number, bodies[0], Slip(lets_go=1))
        has_moved = abs(bodies[-1].x - bodies[0].x) + abs(bodies[-1].y - bodies[0].y) >= TILE
        return has_moved and self._stays_after(number) and self._is_in_harms_way(bodies)

    def _stays_after(self, number: int) -> bool:
        after = number + 1
        return after == len(self._hops) or self._hops[after].style is WAIT or self._can_wait(after)

    def _stops_safely(self, number: int, bodies: Sequence[DynamicBody]) -> bool:
        """After letting go. Or else it would take a second stop, which might be just as hard."""
        after = dropwhile(lambda body: body.aloft or body.vx, bodies)
        stopped = list(takewhile(lambda body: not body.aloft, after))
        if not (stopped and self._stays_after(number)):
            return True
        if not self._is_in_harms_way(bodies[-1:]):
            return not self._is_in_harms_way(stopped)
        waits = takewhile(lambda later: later.style is WAIT, self._hops[number + 1 :])
        return bool(self._waited(stopped[0], sum(len(wait.inputs) for wait in waits)))

    def _frames_to_stop(self, number: int, body: DynamicBody) -> int:
        """In which the stick can be let go, if it is held fully over until then."""
        hop, run, longest = self._hops[number], 0, 1
        # Where it would walk on after landing, it needn't turn back first.
        walks = len([*takewhile(_is_walk, self._hops[number + 1 :])])
        for frame in range(_frame_of(hop, JUMP, AIR_JUMP, DASH), len(hop.inputs) + WIDEST):
            slip = Slip(lets_go=frame + 1)
            run = run + 1 if any(self._works(number, body, slip, n) for n in {0, walks}) else 0
            if (longest := max(longest, run)) == WIDEST:
                break
        return longest

    def _works(self, number: int, body: DynamicBody, slip: Slip = ON_TIME, walks: int = 0) -> bool:
        """It may take in so many of the next hops too."""
        last = number + walks
        hop = self._pilot.play(body, self._hops[last].spot, self._hops[number].style, slip)
        if hop is None or (number <= self._gets_prize <= last and not self._has_prize(hop)):
            return False
        if slip.lets_go and not self._stops_safely(last, hop.bodies[slip.lets_go :]):
            return False
        return self._goes_on(last + 1, hop.bodies[-1])

    def _goes_on(self, number: int, body: DynamicBody) -> bool:
        """Whether the rest works: at once, or after a wait until the time that it was played at."""
        if number == len(self._hops) or self._can_wait(number):
            return True
        while self._hops[number].style is WAIT and number + 1 < len(self._hops):
            number += 1
        hop = self._hops[number]
        spare = hop.bodies[0].clock - body.clock
        waited = spare >= 0 and not body.aloft and self._waited(body, spare)
        if waited and (not waited.gone or self._works(number, waited)):
            return True
        return self._works(number, body)

    def _can_wait_before(self, number: int) -> bool:
        """For as long as it takes for the right moment to come round again."""
        body = self._hops[number].bodies[0]
        cycle = body.riding.period if body.riding else self._cycle(*self._pilot.cell_of(body))
        return not (body.aloft or body.gone) and bool(self._waited(body, min(cycle, LONGEST_CYCLE)))

    def _waited(self, start: DynamicBody, frames: int) -> DynamicBody | None:
        body: DynamicBody | None = start
        keys = GRIP + CROUCH * bool(start.crouched or (start.riding and start.physics.crouch))
        for _ in range(frames):
            if not (body := body and self._pilot.stepped(body, start.vx, keys)) or body.aloft:
                return None
        return body
