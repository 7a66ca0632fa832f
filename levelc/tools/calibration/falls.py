"""Measuring gravity on the way down, the top falling speed, and the speed on ladders."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array
from levelc.tools.calibration.curves import (
    Bounds,
    Curve,
    extremes,
    hull,
    misfit,
    steady_part,
    straight_from,
)
from levelc.tools.calibration.findings import NOTICEABLE, Findings
from levelc.tools.calibration.flights import Arc
from levelc.tools.calibration.recording import Recording, spans

_WIDEST = 3  # A reading of gravity whose bounds are further apart than this says nothing.


class Falling(NamedTuple):
    gravity: Bounds
    top_speed: Bounds


def gravity_along(t: Array, y: Array, noise: float) -> tuple[list[Bounds], bool]:
    """The readings that part of an arc gives, and whether it is a parabola."""
    if len(t) < 4:
        return [], True
    curves = [Curve(t, y, 2, noise)]
    is_steady = curves[0].misfit <= 1.5 * noise + 0.005
    if not is_steady and (half := len(t) // 2) >= 4:
        curves = [Curve(t[part], y[part], 2, noise) for part in (slice(half), slice(half, None))]
    readings = [curve.rate().times(-1) for curve in curves]
    return [each for each in readings if 0 < each.high < _WIDEST * each.low], is_steady


def measure_falls(arcs: Sequence[Arc], recording: Recording, findings: Findings) -> Falling | None:
    noise, fastest = recording.noise, 0.0
    gravities: list[tuple[Bounds, float]] = []
    speeds: list[tuple[Bounds, float]] = []
    for arc in arcs:
        top = int(np.flatnonzero(arc.y == arc.y.max())[-1])
        t, y = arc.t[top:], arc.y[top:]
        if len(t) < 5 or arc.take.climbs[arc.start : arc.stop].any():
            continue
        back = min(len(t) - 1, recording.rows(0.07))
        fastest = max(fastest, (y[-1 - back] - y[-1] - 2 * noise) / (t[-1] - t[-1 - back]))
        straight = straight_from(t, y, noise)
        is_capped = misfit(t, y, 2) > 1.4 * noise and len(t) - straight >= 3
        bend = slice(straight if is_capped else None)
        readings, is_steady = gravity_along(t[bend], y[bend], noise)
        if not is_steady:
            findings.differ("Gravity changes during a fall.", arc.frame)
        gravities += [(reading, arc.frame) for reading in readings]
        # Over a short enough time, any fall looks straight.
        sag = min((each.low for each in readings), default=0) * (t[-1] - t[straight]) ** 2 / 16
        if is_capped and sag > 3 * noise and len(t) - straight >= 5:
            speeds.append((steady_part(t, y, straight, noise).rate().times(-1), arc.frame))
    if not gravities:
        return None
    gravity = varying(gravities, "Gravity", "tiles/s^2", findings)
    if not speeds:
        findings.unseen.append("fall far enough to stay at top speed for a while")
        return Falling(gravity, Bounds(fastest, np.inf))
    top_speed = varying(speeds, "The top falling speed", "tiles/s", findings)
    # A slide down a wall is steady too, and a free fall that outruns it shows that.
    return Falling(
        gravity, top_speed if fastest <= top_speed.high else Bounds(top_speed.low, np.inf)
    )


def varying(
    readings: Sequence[tuple[Bounds, float]], what: str, unit: str, findings: Findings
) -> Bounds:
    """The range of a figure that the model keeps constant. Each reading comes with its frame."""
    least, most = extremes(reading for reading, _ in readings)
    if least.differs_from(most, NOTICEABLE / 2):
        low = next(frame for reading, frame in readings if reading.high == least.high)
        high = next(frame for reading, frame in readings if reading.low == most.low)
        text = f"{what} varies from {least.middle:.3g} to {most.middle:.3g} {unit}."
        findings.differ(text, low, high)
    return hull((least, most))


def measure_climbing(recording: Recording, findings: Findings) -> Bounds | None:
    readings = []
    for take in recording.takes:
        for start, stop in spans(take.climbs[1:] & ~take.jump[1:]):
            t, y = take.t[start : stop + 1], take.y[start : stop + 1]
            moving = np.flatnonzero(np.diff(y))
            part = slice(moving[0] + 1, moving[-1] + 1) if len(moving) else slice(0)
            t, y = t[part], y[part]
            if len(t) > max(4, recording.rows(0.25)) and misfit(t, y, 1) <= 1.4 * recording.noise:
                speed = Curve(t, y, 1, recording.noise).rate().times(np.sign(y[-1] - y[0]))
                readings.append((speed, float(take.frames[start + 1])))
    return varying(readings, "The speed on ladders", "tiles/s", findings) if readings else None
