"""A recording in the model's terms: tiles and seconds, with y up, in unbroken takes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from levelc.algorithms.grid import Array
from levelc.base.errors import InputError
from levelc.tools.calibration.table import Table

LEAST_NOISE = 0.001  # In tiles. Engines keep positions as 32-bit floats.
_RATES = 15, 1000
_FASTEST = 70  # Tiles a second. Anything quicker is a respawn or a teleport.
_TYPICAL_SPEED = 20  # Turns an error in a time into one in a position.


@dataclass(frozen=True, eq=False)
class Take:
    """The keys of each row are those that moved the player there from the row before."""

    frames: Array
    t: Array
    x: Array
    y: Array
    stick: Array
    jump: Array
    climbs: Array  # Whether up or down is held.

    @property
    def presses(self) -> Array:
        return np.flatnonzero(self.jump[1:] & ~self.jump[:-1]) + 1


@dataclass(frozen=True)
class Recording:
    takes: list[Take]
    step: float  # The usual time between rows.
    noise: float  # How far from the truth a position may be.
    cuts: list[int]  # The frames on which later takes start.
    jump_delay: int = 0  # In rows, beyond the one that may come from when the keys are logged.

    def rows(self, seconds: float) -> int:
        return max(1, round(seconds / self.step))


def spans(mask: Array) -> Iterator[tuple[int, int]]:
    """The start and the stop of each run of true values."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return zip(edges[::2], edges[1::2], strict=True)


def recording_of(table: Table, tile: float, fps: float | None, y_up: bool) -> Recording:
    (x, x_digit), (y, y_digit) = table.numbers("x"), table.numbers("y")
    frames = table.numbers("frame")[0] if "frame" in table else np.arange(len(x), dtype=float)
    t, time_noise = _times(table, frames, fps)
    step = float(np.median(np.diff(t))) if len(t) > 1 else 1 / 60
    if step <= 0:
        hints = ["write one row for each step of the physics, from first to last"]
        raise InputError("the frames or times don't go up from row to row", hints=hints)
    if not _RATES[0] * 0.99 <= 1 / step <= _RATES[1] * 1.01:
        message = f"the recording has {1 / step:.3g} rows a second"
        raise InputError(message, hints=["it needs from {} to {}".format(*_RATES)])
    rounding = max(_lattice(x, x_digit), _lattice(y, y_digit)) / tile / 2
    noise = max(LEAST_NOISE, rounding + time_noise * _TYPICAL_SPEED)
    x, y = x / tile, y / tile * (1 if y_up else -1)
    _check_repeats(table, x, y, noise)
    stick = table.held("right") * 1.0 - table.held("left")
    if "stick" in table:
        stick = np.clip(table.numbers("stick")[0], -1, 1)
    columns = frames, t, x, y, stick, table.held("jump"), table.held("up") | table.held("down")
    gaps = np.diff(t)
    leaps = np.hypot(np.diff(x), np.diff(y)) > _FASTEST * gaps + 4 * noise
    cuts = (np.flatnonzero((gaps <= 0) | (gaps > 3.5 * step) | leaps) + 1).tolist()
    parts = [slice(a, b) for a, b in pairwise([0, *cuts, len(t)]) if b - a > 3]
    takes = [Take(*(column[part] for column in columns)) for part in parts]
    return _aligned(Recording(takes, step, noise, [int(frames[cut]) for cut in cuts]), y_up)


def _lattice(values: Array, digit: float) -> float:
    """What positions are rounded to. Whole pixels may be offset, as by half a hitbox."""
    moves = np.abs(np.diff(values))
    whole = (size for size in (1, 0.5, 0.25) if np.allclose(moves / size, np.round(moves / size)))
    return max(digit, next(whole, 0))


def _times(table: Table, frames: Array, fps: float | None) -> tuple[Array, float]:
    """In seconds, with how far they may be from the truth."""
    if fps:
        return frames / fps, 0
    if "time" not in table and "ms" not in table:
        hints = ["give the physics steps in a second, as in --fps 60, or add a column `time`"]
        raise InputError("the recording doesn't say how long a frame is", hints=hints)
    t, digit = table.numbers("time" if "time" in table else "ms")
    if len(t) > 1 and ("time" not in table or np.median(np.diff(t)) >= 1):  # No frame takes 1 s.
        t, digit = t / 1000, digit / 1000
    if np.ptp(frames):
        even = np.polynomial.Polynomial.fit(frames, t, 1)(frames)
        if np.abs(even - t).max() <= max(digit, 1e-6):
            return even, 0
    return t, digit / 2


def _check_repeats(table: Table, x: Array, y: Array, noise: float) -> None:
    """A screen that is quicker than the physics shows the same position twice in mid-flight."""
    moves, rises = np.hypot(np.diff(x), np.diff(y)), np.diff(y)
    moved = np.flatnonzero(moves)
    before, after = moved[:-1], moved[1:]
    flying = np.minimum(np.abs(rises[before]), np.abs(rises[after])) > 6 * noise
    flying &= rises[before] * rises[after] > 0
    repeats = before[flying & (after - before > 1)]
    if len(repeats) > max(5, flying.sum() / 10):
        message = "the position repeats in mid-air, so there are more rows than steps of physics"
        hints = ["write one row for each step of the physics, not for each frame drawn"]
        raise table.error(table.rows[repeats[0] + 2][0], message, hints)


def _aligned(recording: Recording, y_up: bool) -> Recording:
    """Games log keys before or after the step that they act on. The jumps show which."""
    delays, downward, most = [], 0, recording.rows(0.2)
    for take in recording.takes:
        for press in take.presses[take.presses > most]:
            moves = np.diff(take.y[press - most - 1 : press + most])
            if moves.any() and (first := int(np.flatnonzero(moves)[0])) >= most - 1:
                delays += [first - most] * bool(moves[first] > 0)
                downward += bool(moves[first] < 0)
    if downward > len(delays):
        hint = "leave out --y-up" if y_up else "if y points up in your game, add --y-up"
        raise InputError("the player moves down when jump is pressed", hints=[hint])
    delay = sorted(delays)[len(delays) // 2] if delays else 0
    shift = min(delay, 1)

    def later(keys: Array, rows: int) -> Array:
        shifted: Array = keys[np.clip(np.arange(len(keys)) - rows, 0, len(keys) - 1)]
        return shifted

    takes = [
        replace(
            take,
            stick=later(take.stick, shift),
            climbs=later(take.climbs, shift),
            jump=later(take.jump, delay),
        )
        for take in recording.takes
    ]
    return replace(recording, takes=takes, jump_delay=delay - shift)
