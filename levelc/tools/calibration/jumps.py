"""Measuring jumps: full ones, short hops, late ones after a ledge, and those in mid-air."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from levelc.tools.calibration.curves import Bounds, extremes, hull
from levelc.tools.calibration.falls import Falling, gravity_along, varying
from levelc.tools.calibration.findings import NOTICEABLE, Findings
from levelc.tools.calibration.flights import Arc
from levelc.tools.calibration.recording import Recording


class Jumping(NamedTuple):
    full: list[Arc]  # From the ground, with the key held and nothing in the way.
    height: Bounds
    hop: Bounds  # The lowest jump. It is infinite if letting go makes no difference.
    air_jumps: Bounds
    coyote: Bounds  # In seconds.


def measure_jumps(
    arcs: Sequence[Arc], falling: Falling, tall: float, recording: Recording, findings: Findings
) -> Jumping | None:
    """`tall` is the height of the hitbox."""
    error = 2 * recording.noise
    peaked = [arc for arc in arcs if arc.jumps and arc.y[-1] < arc.y.max() and arc.apex]
    grounded = [arc for arc in peaked if arc.jumps == 1 and arc.left_ledge is None]
    free = [arc for arc in grounded if not _ends_abruptly(arc, recording)]
    highest = max((arc.y.max() for arc in free), default=0)
    # A key that is let go near the top may have taken a little off the jump.
    full = [arc for arc in free if arc.held_rows >= arc.apex or arc.y.max() >= highest - 1e-4]
    if not any(arc.held_rows >= arc.apex for arc in full):
        return None
    readings = [(Bounds(arc.y.max() - error, arc.y.max() + error), arc.frame) for arc in full]
    varying(readings, "The height of a full jump", "tiles", findings)
    height = hull(
        reading for reading, _ in readings
    )  # A pixel can decide whether a wall is climbed.
    _compare_gravity(max(full, key=lambda arc: arc.held_rows), falling, recording, findings)
    hop = _hop(grounded, full[0].apex, height, tall, recording, findings)
    refused = list(_refused_presses(arcs, full[0], recording))
    air_jumps = _air_jumps(arcs, refused, findings)
    coyote = _coyote(arcs, refused, air_jumps, falling, recording, findings)
    late = [arc for arc in peaked if arc not in grounded]
    held = [a for a in late if a.held_rows >= a.apex and not _ends_abruptly(a, recording)]
    # The launch is placed only to within a row or so.
    slack = 2 * error + 0.03 * height.high
    if odd := [arc for arc in held if arc.y.max() < height.low - slack]:
        findings.differ("A jump in mid-air is lower than a full one.", *(a.frame for a in odd))
    if is_untried := air_jumps.low and not any(arc.jumps > 1 for arc in held):
        findings.unseen.append("jump in mid-air, and hold the key until you land")
    if odd or is_untried:
        air_jumps = Bounds(0, air_jumps.high)
    if any(arc.jumps == 1 for arc in odd):
        coyote = Bounds(0, coyote.high)
    if odd := [arc for arc in late if arc.y.max() > height.high + slack]:
        text = "A jump in mid-air is higher than a full one."
        findings.differ(text, *(arc.frame for arc in odd), cant_holds=False)
    if odd := [arc for arc in arcs if arc.jumps == 1 and arc.y.max() > height.high + slack]:
        text = "A jump goes higher than any that was recorded to its end."
        findings.differ(text, *(arc.frame for arc in odd), cant_holds=False)
    return Jumping(full, height, hop, air_jumps, coyote)


def _ends_abruptly(arc: Arc, recording: Recording) -> bool:
    """Whether it was still going up when it stopped, as under a ceiling."""
    if arc.apex < 3:
        return True
    part = slice(max(0, min(arc.apex // 3, arc.apex - 4)), arc.apex)
    bend, speed, start = np.polyfit(arc.t[part], arc.y[part], 2)
    if bend >= 0:
        return True
    top = start - speed**2 / (4 * bend)
    return bool(top > arc.y.max() + 0.03 + 3 * recording.noise)


def _compare_gravity(arc: Arc, falling: Falling, recording: Recording, findings: Findings) -> None:
    rise = slice(1, arc.apex + 1)
    readings, is_steady = gravity_along(arc.t[rise], arc.y[rise], recording.noise)
    if not is_steady:
        findings.differ("Gravity changes on the way up.", arc.frame)
    elif readings and (up := extremes(readings)[0]).differs_from(falling.gravity, NOTICEABLE):
        down = falling.gravity.middle
        text = (
            f"Gravity is {up.middle:.3g} tiles/s^2 on the way up, and {down:.3g} on the way down."
        )
        findings.differ(text, arc.frame)


def _hop(
    arcs: Sequence[Arc],
    rise: int,
    height: Bounds,
    tall: float,
    recording: Recording,
    findings: Findings,
) -> Bounds:
    error = 2 * recording.noise
    taps = [arc for arc in arcs if arc.held_rows <= rise / 2]
    if any(arc.y.max() >= height.low - error for arc in taps):
        return Bounds(math.inf, math.inf)
    # One that peaks with its head on a whole row may only have met a ceiling.
    taps = [arc for arc in taps if abs((arc.y.max() + tall + 0.5) % 1 - 0.5) > error]
    if not taps:
        findings.unseen.append("tap jump as briefly as you can")
        return Bounds(0, math.inf)
    lowest = min(taps, key=lambda arc: arc.y.max())
    return Bounds(lowest.y.max() - error if lowest.held_rows <= 1 else 0, lowest.y.max() + error)


def _refused_presses(
    arcs: Sequence[Arc], full: Arc, recording: Recording
) -> Iterator[tuple[Arc, int]]:
    """Presses of jump in mid-air that did nothing, each with its row."""
    reach = recording.rows(0.05)
    for arc in arcs:
        # Early in a rise, a second launch would change the speed too little to be seen.
        first = arc.start + 1 + (full.apex // 2 + 1 if arc.jumps else 0)
        presses = arc.take.presses
        yield from ((arc, int(row)) for row in presses if first <= row < arc.stop - reach)


def _air_jumps(
    arcs: Sequence[Arc], refused: Sequence[tuple[Arc, int]], findings: Findings
) -> Bounds:
    made = max(arc.jumps - 1 for arc in arcs)
    if any(arc.jumps == made + 1 and arc.left_ledge is None for arc, _ in refused):
        return Bounds(made, made)
    findings.unseen.append("jump, and keep pressing jump in mid-air until it does nothing")
    return Bounds(made, math.inf)


def _coyote(
    arcs: Sequence[Arc],
    refused: Sequence[tuple[Arc, int]],
    air_jumps: Bounds,
    falling: Falling,
    recording: Recording,
    findings: Findings,
) -> Bounds:
    """A jump after a ledge may be an air jump. The number that follow it tells which it was."""
    worked, failed, since = [0.0], [], 0.0
    for arc in arcs:
        if arc.left_ledge is None:
            continue
        t = arc.take.t - arc.take.t[arc.left_ledge]
        since = t[arc.start] if arc.jumps == 1 else since
        worked += [since] * (arc.jumps > air_jumps.high)
        for row in (row for other, row in refused if other is arc):
            if arc.jumps <= air_jumps.low:
                failed.append(since if arc.jumps else t[row - 1])
    if not failed:
        findings.unseen.append("run off a ledge, and press jump just too late")
        return Bounds(max(worked), math.inf)
    # Rounding hides the start of a fall.
    hidden = math.sqrt(4 * recording.noise / falling.gravity.low)
    hidden = hidden // recording.step * recording.step
    return Bounds(max(worked), max(*worked, min(failed) + hidden - recording.step))
