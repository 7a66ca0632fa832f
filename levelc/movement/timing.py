"""How exactly a move must be timed, found by playing it with each input early and late.

A player has keys, so the stick is left, right or let go, and each change of it is an input too.
A wall jump pushes off by itself, as in the playable preview, but for that one frame only.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import fields
from functools import cache, lru_cache
from itertools import chain, product, repeat, starmap, takewhile
from operator import attrgetter
from typing import Any, NamedTuple, TypeAlias

from levelc.movement.move import Move
from levelc.movement.physics import CLING, CROUCH, DOWN, GRIP, KICK, TILE, UP, Body, Physics
from levelc.movement.scenery import Scenery

WIDEST = 30  # Frames. Half a second is easy for anyone, so no window is measured further.
STICK = "stick"
HELD = (GRIP, UP, DOWN, CLING, CROUCH)
_SETTLING = 240  # Frames after the last input, within which the body must be at rest.
_CENTRINGS = 3
_FRAMES_REMEMBERED = 1 << 15

Frame: TypeAlias = tuple[int, str]  # The stick and the keys.
_State = tuple[Any, ...]  # The fields of a body, after its physics.
_state_of = attrgetter(*(field.name for field in fields(Body)[1:]))


class Input(NamedTuple):
    """`value` is where the stick or a wall jump goes, or 1 and 0 for a held key's down and up."""

    frame: int
    control: str  # STICK, or a key.
    value: int = 0


class Attempt(NamedTuple):
    """Inputs from rest in the middle of a cell. The grip starts held.

    Of two inputs for one control, the later in the list overrides the other from its frame on.
    """

    column: int
    row: int
    inputs: tuple[Input, ...]

    @property
    def start(self) -> int:
        return min((each.frame for each in self.inputs), default=0)


class Timing(NamedTuple):
    """The attempt works with any one of its inputs anywhere in a run of `window` frames."""

    window: int
    attempt: Attempt | None = None  # None if there is nothing to time, or the window is 1.


def keyboard_frames(move: Move, speed: int) -> Iterator[Frame]:
    """A move as a player with keys would make it, letting go where the move eases off."""
    velocities = chain([0], move.trail.steps, repeat(0))
    for (stick, keys), velocity in zip(move.inputs(), velocities, strict=False):
        side = (stick > 0) - (stick < 0) if abs(stick) >= min(speed, abs(velocity)) else 0
        yield side * speed, keys


def inputs_of(frames: Iterable[Frame], has_ladders: bool) -> tuple[Input, ...]:
    """The presses and changes in some frames. They end by letting go."""
    found, now, frame = list[Input](), {STICK: 0, **dict.fromkeys(HELD, 0), GRIP: 1}, -1
    for frame, (stick, keys) in enumerate(frames):
        wanted = {STICK: stick, **{key: int(key in keys) for key in HELD}}
        wanted[GRIP] |= not has_ladders  # It then does nothing, and so is no input.
        # The turn that follows a wall jump is listed after it, and so can be put off with it.
        found += [Input(frame, KICK, stick)] * (KICK in keys)
        found += [Input(frame, c, value) for c, value in wanted.items() if value != now[c]]
        found += [Input(frame, key) for key in keys if key not in (*HELD, KICK)]
        now = wanted
    return (*found, *(Input(frame + 1, c, 0) for c in (STICK, UP, DOWN) if now[c]))


def frames_of(inputs: Collection[Input], start: int) -> list[Frame]:
    """From the frame `start` to that of the last input."""
    length = 1 + max((each.frame for each in inputs), default=start) - start
    sticks, keys = [0] * length, [GRIP] * length
    for at, control, value in sorted(inputs, key=lambda each: each.control == KICK):
        frame = at - start
        if control == STICK:
            sticks[frame:] = [value] * (length - frame)
        elif control in HELD:
            keys[frame:] = [k.replace(control, "") + control * value for k in keys[frame:]]
        else:
            keys[frame] += control
            sticks[frame] = value if control == KICK else sticks[frame]
    return list(zip(sticks, keys, strict=True))


def until_at_rest(frames: Sequence[Frame]) -> Iterator[tuple[Frame, bool]]:
    """The frames and then the last repeated, each with whether a body at rest is done by then."""
    ends = chain(repeat(False, len(frames) - 1), repeat(True))
    return zip(chain(frames, repeat(frames[-1], _SETTLING)), ends, strict=False)


def stretch_in_frames(works: Callable[[int], bool], speed: int) -> int:
    """How long a run takes to cross the offsets round 0 from which something works."""
    frames = 1
    for side in (-speed, speed):
        steps = range(1, WIDEST - frames + 1)
        frames += len([*takewhile(works, (side * step for step in steps))])
    return frames


class Simulator:
    """Attempts that differ in one input share most of their frames, so frames are remembered."""

    def __init__(self, scenery: Scenery, physics: Physics) -> None:
        self.scenery, self.physics = scenery, physics
        self.step = lru_cache(_FRAMES_REMEMBERED)(self._step)

    def _step(self, state: _State, frame: Frame) -> tuple[_State, Body] | None:
        body = Body(self.physics, *state)
        body.step(self.scenery, *frame)
        body.aloft = min(body.aloft, self.physics.coyote + 1)  # Any more is the same.
        return None if self.scenery.is_fatal(body) else (_state_of(body), body)

    def path(self, attempt: Attempt, sprung: bool, across: int = 0) -> list[Body]:
        """The body after each frame, until it rests. Empty if it dies.

        If it is `sprung`, it starts with a bounce on frame 0, which can't be put off.
        """
        if sprung and attempt.start < 0:
            return []
        column, row, inputs = attempt
        state = _state_of(Body(self.physics, column * TILE + TILE // 2 + across, row * TILE))
        step, bodies = self.step, list[Body]()
        for frame, may_end in until_at_rest(frames_of(inputs, 0 if sprung else attempt.start)):
            if (after := step(state, frame)) is None:
                break
            state, body = after
            bodies.append(body)
            if may_end and not (body.aloft or body.vx):
                return bodies
        return []

    def may_pause(self, attempt: Attempt, across: int) -> bool:
        """Whether a body so far from its start is stopped by a wall, or lives through a bounce."""
        column, row, _ = attempt
        body = Body(self.physics, column * TILE + TILE // 2 + across, row * TILE)
        if any(starmap(self.scenery.wall, product(body.columns(), body.rows()))):
            return True
        for _ in range(_SETTLING):
            body.step(self.scenery, 0, GRIP)
            if self.scenery.is_fatal(body) or not body.aloft:
                break
        return body.y == row * TILE and not self.scenery.is_fatal(body)


class WindowFinder:
    """Times attempts at one thing. The first input starts the clock, unless it `is_running`."""

    def __init__(self, works: Callable[[Attempt], bool], is_running: bool) -> None:
        self.works, self._is_running = cache(works), is_running

    def moved(self, attempt: Attempt, index: int, by: int) -> Attempt | None:
        """With one input moved, if that works: alone, or else along with those that follow it."""
        for last in (index, len(attempt.inputs)):
            inputs = tuple(
                Input(frame + by * (index <= n <= last), control, value)
                for n, (frame, control, value) in enumerate(attempt.inputs)
            )
            if self.works(other := attempt._replace(inputs=inputs)):
                return other
        return None

    def _leeway(self, attempt: Attempt, index: int) -> tuple[int, int]:
        """How many frames early, and how many late, an input may be. It grows evenly both ways."""
        leeway, ways = {-1: 0, 1: 0}, [-1, 1]
        while ways and sum(leeway.values()) + 1 < WIDEST:
            way = min(ways, key=leeway.__getitem__)
            if self.moved(attempt, index, way * (leeway[way] + 1)):
                leeway[way] += 1
            else:
                ways.remove(way)
        return leeway[-1], leeway[1]

    def timings(self, attempt: Attempt) -> Iterator[Timing]:
        """Of an attempt, and then with its inputs moved to the middles of their windows."""
        timed, best = range(not self._is_running, len(attempt.inputs)), 0
        for _ in range(_CENTRINGS if self.works(attempt) else 0):
            window = min((sum(self._leeway(attempt, i)) + 1 for i in timed), default=WIDEST)
            if window <= best:
                return
            yield Timing(best := window, attempt)
            for index in timed:
                early, late = self._leeway(attempt, index)
                attempt = self.moved(attempt, index, (late - early) // 2) or attempt
