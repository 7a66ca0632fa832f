"""How exactly a move must be timed, found by playing it with each input early and late.

A player has keys, so the stick is left, right or let go, and each change of it is an input too.
A wall jump pushes off by itself, as in the playable preview, but for that one frame only.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields
from functools import lru_cache
from itertools import chain, repeat
from operator import attrgetter
from typing import Any, NamedTuple

from levelc.movement.move import Move
from levelc.movement.physics import CLING, CROUCH, DOWN, GRIP, KICK, TILE, UP, Body, Physics
from levelc.movement.scenery import Scenery

WIDEST = 30  # Frames. Half a second is easy for anyone, so no window is measured further.
STICK = "stick"
HELD = (GRIP, UP, DOWN, CLING, CROUCH)
_SETTLING = 240  # Frames after the last input, within which the body must be at rest.
_CENTRINGS = 3
_FRAMES_REMEMBERED = 1 << 15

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


class Timing(NamedTuple):
    """The attempt works with any one of its inputs anywhere in a run of `window` frames."""

    window: int
    attempt: Attempt | None = None  # None if there is nothing to time, or the window is 1.


def inputs_of(move: Move, speed: int, has_ladders: bool) -> tuple[Input, ...]:
    """A move as a player with keys would make it, letting go where the move eases off."""
    found, now = list[Input](), {STICK: 0, **dict.fromkeys(HELD, 0), GRIP: 1}
    velocities = chain([0], move.trail.steps, repeat(0))
    for frame, ((stick, keys), velocity) in enumerate(zip(move.inputs(), velocities, strict=False)):
        side = (stick > 0) - (stick < 0) if abs(stick) >= min(speed, abs(velocity)) else 0
        wanted = {STICK: side * speed, **{key: int(key in keys) for key in HELD}}
        wanted[GRIP] |= not has_ladders  # It then does nothing, and so is no input.
        # The turn that follows a wall jump is listed after it, and so can be put off with it.
        found += [Input(frame, KICK, wanted[STICK])] * (KICK in keys)
        found += [Input(frame, c, value) for c, value in wanted.items() if value != now[c]]
        found += [Input(frame, key) for key in keys if key not in (*HELD, KICK)]
        now = wanted
    return (*found, *(Input(move.frames, c, 0) for c in (STICK, UP, DOWN) if now[c]))


def _frames(inputs: Iterable[Input], length: int) -> list[tuple[int, str]]:
    sticks, keys = [0] * length, [GRIP] * length
    for frame, control, value in sorted(inputs, key=lambda each: each.control == KICK):
        if control == STICK:
            sticks[frame:] = [value] * (length - frame)
        elif control in HELD:
            keys[frame:] = [k.replace(control, "") + control * value for k in keys[frame:]]
        else:
            keys[frame] += control
            sticks[frame] = value if control == KICK else sticks[frame]
    return list(zip(sticks, keys, strict=True))


class Simulator:
    """Attempts that differ in one input share most of their frames, so frames are remembered."""

    def __init__(self, scenery: Scenery, physics: Physics) -> None:
        self.scenery, self.physics = scenery, physics
        self.step = lru_cache(_FRAMES_REMEMBERED)(self._step)

    def _step(self, state: _State, frame: tuple[int, str]) -> tuple[_State, Body] | None:
        body = Body(self.physics, *state)
        body.step(self.scenery, *frame)
        body.aloft = min(body.aloft, self.physics.coyote + 1)  # Any more is the same.
        return None if self.scenery.is_fatal(body) else (_state_of(body), body)

    def path(self, column: int, row: int, frames: list[tuple[int, str]]) -> list[Body]:
        """The body after each frame, with the last repeated until it rests. Empty if it dies."""
        state = _state_of(Body(self.physics, column * TILE + TILE // 2, row * TILE))
        step, bodies = self.step, list[Body]()
        for left, frame in enumerate(chain(frames, repeat(frames[-1], _SETTLING)), 1 - len(frames)):
            if (after := step(state, frame)) is None:
                break
            state, body = after
            bodies.append(body)
            if left >= 0 and not (body.aloft or body.vx):
                return bodies
        return []


class WindowFinder:
    """Times attempts at one thing. `arrives` judges the path of a body that came to rest.

    If the attempts are `sprung`, they start with a bounce, and so can't be put off.
    """

    def __init__(
        self, simulator: Simulator, arrives: Callable[[list[Body]], bool], sprung: bool
    ) -> None:
        self._simulator, self._arrives, self._sprung = simulator, arrives, sprung
        self._known: dict[Attempt, bool] = {}

    def works(self, attempt: Attempt) -> bool:
        if attempt not in self._known:
            frames = _frames(attempt.inputs, 1 + max((i.frame for i in attempt.inputs), default=0))
            path = self._simulator.path(attempt.column, attempt.row, frames)
            self._known[attempt] = bool(path) and self._arrives(path)
        return self._known[attempt]

    def moved(self, attempt: Attempt, index: int, by: int) -> Attempt | None:
        """With one input moved, if that works: alone, or else along with those that follow it."""
        for last in (index, len(attempt.inputs)):
            times = [i.frame + by * (index <= n <= last) for n, i in enumerate(attempt.inputs)]
            if (start := min(times)) >= 0 or not self._sprung:
                start *= not self._sprung
                pairs = zip(times, attempt.inputs, strict=True)
                inputs = tuple(Input(time - start, i.control, i.value) for time, i in pairs)
                if self.works(other := Attempt(attempt.column, attempt.row, inputs)):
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
        # The first input starts the clock, so it is never early or late.
        timed, best = range(not self._sprung, len(attempt.inputs)), 0
        for _ in range(_CENTRINGS if self.works(attempt) else 0):
            window = min((sum(self._leeway(attempt, i)) + 1 for i in timed), default=WIDEST)
            if window <= best:
                return
            yield Timing(best := window, attempt)
            for index in timed:
                early, late = self._leeway(attempt, index)
                attempt = self.moved(attempt, index, (late - early) // 2) or attempt
