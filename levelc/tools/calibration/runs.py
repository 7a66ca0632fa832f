"""Measuring the running speed, and how quickly the player starts, stops and turns."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import pairwise
from statistics import median_high, median_low
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array
from levelc.movement.physics import FPS
from levelc.tools.calibration.curves import (
    Bounds,
    Curve,
    extremes,
    hull,
    misfit,
    steady_part,
    straight_from,
)
from levelc.tools.calibration.falls import varying
from levelc.tools.calibration.findings import NOTICEABLE, Findings
from levelc.tools.calibration.flights import airborne
from levelc.tools.calibration.recording import Recording, Take, spans

_CRUISE, _SETTLED = 0.3, 0.1  # Seconds at one speed that show the top speed, and a change's end.
_NEEDED = {
    "starting": "run from a standstill to top speed",
    "stopping": "let go at top speed, and come to a stop",
    "starting in the air": "jump straight up, and then hold left or right until you land",
    "stopping in the air": "jump at top speed, and let go of left or right as you leave the ground",
}


class Running(NamedTuple):
    speed: Bounds
    acceleration: Bounds


class _Stretch(NamedTuple):
    """Rows with one stick, on the ground or off it, and clear of walls, after the row before."""

    t: Array
    x: Array
    stick: float
    in_air: bool
    frame: float
    straight: int  # Where its speed becomes steady.
    speed: Bounds | None  # From there, if that lasts long enough to tell.

    @property
    def steady_time(self) -> float:
        return float(self.t[-1] - self.t[self.straight])


def measure_runs(recording: Recording, findings: Findings) -> Running | None:
    takes = [list(_stretches(take, recording)) for take in recording.takes]
    cruises = [
        (each, each.speed)
        for stretches in takes
        for each in stretches
        if each and each.speed and each.steady_time >= _CRUISE
    ]
    speeds = [(v.times(each.stick), each.frame) for each, v in cruises if abs(each.stick) == 1]
    if not (speeds := [(speed, frame) for speed, frame in speeds if speed.low > 0]):
        findings.lacking.append("run at top speed for a second, clear of walls")
        return None
    speed = varying(speeds, "The running speed", "tiles/s", findings)
    drifts = [each for each, v in cruises if not each.stick and max(v.low, -v.high) > 0.5]
    for each in drifts:
        if each.in_air:
            text = "The player keeps moving in the air with no key held. The model brakes there."
            findings.differ(text, each.frame, can_holds=False)
        else:
            text = "The player slides along with no key held, as on a belt or a lift."
            findings.differ(text, each.frame, cant_holds=False)
    _find_bursts(recording, speed, findings)
    changes: dict[str, list[tuple[Bounds, float]]] = {}
    for before, after in (pair for stretches in takes for pair in pairwise(stretches)):
        if before and after and (change := _change(before, after, speed, recording.noise)):
            changes.setdefault(change[0], []).append((change[1], after.frame))
    shown = {*changes, *["stopping in the air"] * any(each.in_air for each in drifts)}
    if lacking := [advice for kind, advice in _NEEDED.items() if kind not in shown]:
        findings.lacking += lacking
        return None
    if not any(kind.startswith("turning") for kind in changes):
        findings.unseen.append("turn round at top speed")
        return Running(speed, Bounds(_acceleration(changes, findings).low, math.inf))
    return Running(speed, _acceleration(changes, findings))


def _acceleration(changes: dict[str, list[tuple[Bounds, float]]], findings: Findings) -> Bounds:
    ranges = {kind: extremes(reading for reading, _ in each) for kind, each in changes.items()}
    slow = min(ranges, key=lambda kind: ranges[kind][0].high)
    quick = max(ranges, key=lambda kind: ranges[kind][1].low)
    least, most = ranges[slow][0], ranges[quick][1]
    if least.differs_from(most, NOTICEABLE):
        figure = f"{most.middle:.0f}" if most.high < math.inf else "instant"
        text = (
            f"Acceleration is {least.middle:.0f} tiles/s^2 when {slow}, and {figure} when {quick}."
        )
        if slow == quick:
            text = f"Acceleration varies from {least.middle:.0f} tiles/s^2 to {figure} when {slow}."
        low = next(frame for reading, frame in changes[slow] if reading.high == least.high)
        high = next(frame for reading, frame in changes[quick] if reading.low == most.low)
        findings.differ(text, low, high)
    # A change may have begun a little short of a steady speed, so no one reading is trusted.
    sure = []
    for kind, (least, most) in ranges.items():
        lows = [reading.low for reading, _ in changes[kind] if reading.low <= least.high]
        highs = [reading.high for reading, _ in changes[kind] if reading.high >= most.low]
        sure.append(Bounds(median_low(lows), median_high(highs)))
    return hull(sure)


def _blocked(take: Take, recording: Recording) -> Array:
    """The rows on which a wall seems to stop the player."""
    moves = np.diff(take.x, prepend=take.x[0])
    blocked = np.zeros(len(moves), bool)
    for start, stop in spans((moves == 0) & (take.stick != 0)):
        pace = (moves[max(0, start - 2) : start] * take.stick[start]).max(initial=0)
        if pace > 5 * recording.noise or stop - start > recording.rows(0.15):
            blocked[max(0, start - 1) : stop] = True
    return blocked


def _stretches(take: Take, recording: Recording) -> Iterator[_Stretch | None]:
    in_air, noise = airborne(take, recording), recording.noise
    blocked = _blocked(take, recording)
    walls = {take.x[stop - 1] for _, stop in spans(blocked)}
    blocked |= take.climbs & in_air
    changed = np.diff(take.stick).astype(bool) | np.diff(in_air) | np.diff(blocked)
    last: _Stretch | None = None
    for start, stop in pairwise(sorted({1, *np.flatnonzero(changed) + 1, len(in_air)})):
        # A slide that ends where a wall is known to be may have been cut short by it.
        if blocked[start] or (take.x[stop - 1] in walls and take.x[start - 1] not in walls):
            yield (last := None)
            continue
        t, x = take.t[start - 1 : stop], take.x[start - 1 : stop]
        straight, speed = straight_from(t, x, noise), None
        lasts = len(t) - straight >= 4 and t[-1] - t[straight] >= _SETTLED
        # A gentle change of speed looks straight at its end, but is one parabola throughout.
        if lasts and (not straight or misfit(t, x, 2) > 1.4 * noise):
            speed = steady_part(t, x, straight, noise).rate()
        elif not straight and take.stick[start] == take.stick[start - 1] and last:
            speed = last.speed  # It is too brief to tell, but only a jump or a landing began it.
        if not np.ptp(x) and t[-1] - t[0] >= _SETTLED / 2:
            speed = Bounds(0, 0)
        stick, frame = float(take.stick[start]), float(take.frames[start])
        yield (last := _Stretch(t, x, stick, bool(in_air[start]), frame, straight, speed))


def _settled(stretch: _Stretch, top: Bounds) -> Bounds | None:
    """Its final speed, if that is the one that its stick asks for."""
    wanted = top.times(stretch.stick)
    if stretch.stick not in (-1, 0, 1):
        return None
    found = stretch.speed
    if not found or found.low > wanted.high + 0.02 or found.high < wanted.low - 0.02:
        return None
    return Bounds(*sorted((max(found.low, wanted.low), min(found.high, wanted.high))))


def _change(
    before: _Stretch, after: _Stretch, top: Bounds, noise: float
) -> tuple[str, Bounds] | None:
    """The kind of change of speed, and the model's acceleration that loses as much ground."""
    if before.stick == after.stick or after.stick not in (-1, 0, 1):
        return None
    if not (old := _settled(before, top)):
        return None
    kind = "stopping" if not after.stick else "turning" if before.stick else "starting"
    kind += " in the air" * after.in_air
    side, t, x = np.sign(after.stick - before.stick), after.t, after.x
    if new := _settled(after, top):
        line = Bounds(x[-1] - noise, x[-1] + noise)
        if after.stick:
            line = steady_part(t, x, after.straight, noise).at(t[0])
        lag = Bounds(x[0] - noise - line.high, x[0] + noise - line.low).times(side)
        change = Bounds(new.low - old.high, new.high - old.low).times(side)
        return kind, Bounds(_losing(lag.high, change.low), _losing(lag.low, change.high))
    if t[-1] - t[0] >= _CRUISE and len(t) > 4:  # It was still changing when it ended.
        rate = Curve(t, x, 2, noise).rate().times(side)
        # A quick change and then a steady speed can pass for a parabola, but not from this speed.
        gained = 2 * side * ((x[-1] - x[0]) / (t[-1] - t[0]) - old.middle) / (t[-1] - t[0])
        return (kind, rate) if rate.low > 0 and gained < 1.3 * rate.high else None
    return None


def _losing(lag: float, change: float) -> float:
    """The acceleration with which the model ends `lag` tiles behind an instant change of speed."""
    if lag <= 0:
        return math.inf
    # Over n frames short of the new speed, it loses (n * change - push * n * (n + 1) / 2) / FPS.
    frames = math.floor(2 * lag * FPS / change) + 1 if change > 0 else 1
    return 2 * (frames * change - lag * FPS) / (frames * (frames + 1)) * FPS


def _find_bursts(recording: Recording, top: Bounds, findings: Findings) -> None:
    for take in recording.takes:
        rows = recording.rows(0.07)
        covered = np.abs(take.x[rows:] - take.x[:-rows]) - 2 * recording.noise
        for start, _ in spans(covered > 1.02 * top.high * (take.t[rows:] - take.t[:-rows])):
            text = "The player moves faster than a run, as in a dash or a knock-back."
            findings.differ(text, take.frames[start + rows], cant_holds=False)
