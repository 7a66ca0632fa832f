"""From a recording to two `movement` lines: one no stronger than the game, and one no weaker.

Strength here is reach. The weaker runner jumps no higher, and comes down no later.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np

from levelc.base import files
from levelc.base.errors import InputError
from levelc.movement.paths import arc_of
from levelc.movement.physics import FPS, JUMP, TILE, Physics
from levelc.movement.runner import Runner
from levelc.tools.calibration.curves import Bounds
from levelc.tools.calibration.falls import Falling, measure_climbing, measure_falls
from levelc.tools.calibration.findings import Difference, Findings
from levelc.tools.calibration.flights import arcs_of
from levelc.tools.calibration.jumps import Jumping, measure_jumps
from levelc.tools.calibration.recording import Recording, recording_of
from levelc.tools.calibration.runs import measure_runs
from levelc.tools.calibration.table import Table

_MOST_BYTES = 4_000_000
_WEAKER, _STRONGER = -1, 1
# For each setting: whether more of it reaches further, and the steps in 1 that it is rounded to.
_SETTINGS = {
    "speed": (True, 100),
    "acceleration": (True, 1),
    "fall": (False, 100),
    "climb": (True, 100),
    "width": (False, 10_000),
    "height": (False, 10_000),
    "hop": (False, 100),
    "coyote": (True, FPS),
    "air_jumps": (True, 1),
}
# The strongest that the model allows is all but instant, or leaves only a hair's breadth.
_CLAMPED = {"acceleration", "hop"}

Settings = dict[str, Fraction]


class Calibration(NamedTuple):
    frames: int
    rate: float
    cuts: list[int]
    can: Settings | None  # For proofs that a player can do something.
    cant: Settings | None  # For proofs that no player can.
    differences: list[Difference]
    unseen: list[str]


def movement_line(settings: Settings) -> str:
    parts = []
    for name, value in settings.items():
        is_time = Runner.settings[name].unit == "seconds"
        parts.append(f"{name} = {float(value):.3g}s" if is_time else f"{name} = {float(value):g}")
    rows = [", ".join(parts[start : start + 5]) for start in range(0, len(parts), 5)]
    return "movement runner(" + f",\n{'':16}".join(rows) + ")"


def calibrate(
    path: Path,
    tile: float,
    hitbox: tuple[float, float],
    fps: float | None = None,
    y_up: bool = False,
) -> Calibration:
    """`tile` and `hitbox` are in the units of the recording's positions."""
    width, height = (side / tile for side in hitbox)
    for name, size in (("width", width), ("height", height)):
        least, most = _range(name)
        if not least <= size <= most:
            message = f"the hitbox's {name} is {size:.3g} tiles, and must be {least:g} to {most:g}"
            raise InputError(message, hints=["give --hitbox and --tile in the same units as x"])
    table = Table(files.read_source(path, most=_MOST_BYTES))
    recording, findings = recording_of(table, tile, fps, y_up), Findings()
    arcs = [arc for take in recording.takes for arc in arcs_of(take, recording, findings)]
    falling = measure_falls(arcs, recording, findings)
    jumping = falling and measure_jumps(arcs, falling, height, recording, findings)
    if not jumping:
        findings.lacking.append("jump with nothing overhead, and hold the key until you land")
    running = measure_runs(recording, findings)
    if not (falling and jumping and running):
        hints = [f"also record this: {advice}" for advice in findings.lacking]
        if len(recording.cuts) > len(table.rows) / 20:
            hints = [f"the player often leaps between rows: is a tile really {tile:g} wide?"]
        raise InputError(f"{path} doesn't show enough to fit a line to", hints=hints)
    if recording.jump_delay:
        text = f"A jump starts {recording.jump_delay} or more frames after its key is pressed."
        findings.differ(text, jumping.full[0].frame)
    measured = {
        "speed": running.speed,
        "acceleration": running.acceleration,
        "fall": falling.top_speed,
        "climb": measure_climbing(recording, findings),
        "width": Bounds(width, width),
        "height": Bounds(height, height),
        "hop": jumping.hop,
        "coyote": jumping.coyote,
        "air_jumps": jumping.air_jumps,
    }
    lines = []
    for side in (_WEAKER, _STRONGER):
        settings = _rounded(measured, side, findings)
        lines.append(_with_jump(settings, side, jumping, falling, recording, findings))
    differences = list(findings.differences.values())
    can = lines[0] if all(each.can_holds for each in differences) else None
    cant = lines[1] if all(each.cant_holds for each in differences) else None
    rate = 1 / recording.step
    return Calibration(
        len(table.rows), rate, recording.cuts, can, cant, differences, findings.unseen
    )


def _range(name: str) -> tuple[float, float]:
    return float(Runner.settings[name].least), float(Runner.settings[name].most)


def _rounded(measured: Mapping[str, Bounds | None], side: int, findings: Findings) -> Settings:
    settings = {}
    for name, (helps, steps) in _SETTINGS.items():
        if not (bounds := measured[name]):
            continue
        (least, most), upward = _range(name), helps == (side == _STRONGER)
        value = bounds.high if upward else bounds.low
        beyond = most < (value if value < math.inf else bounds.low) if upward else value < least
        if beyond and not (name in _CLAMPED and (side == _STRONGER or name == "hop")):
            _out_of_range(f"`{name}`, which goes from {least:g} to {most:g}", side, findings)
        scaled = round(min(most, max(least, value)) * steps, 4)
        settings[name] = Fraction(math.ceil(scaled) if upward else math.floor(scaled), steps)
    return {name: value for name, value in settings.items() if value}


def _out_of_range(what: str, side: int, findings: Findings) -> None:
    text = f"The game is outside the model's range for {what}."
    findings.differ(text, can_holds=side != _WEAKER, cant_holds=side != _STRONGER)


def _physics(settings: Settings) -> Physics | None:
    defaults = {name: Fraction(setting.default) for name, setting in Runner.settings.items()}
    try:
        return Physics(**Runner().constants(defaults | settings, ()))
    except InputError:
        return None


def _with_jump(
    settings: Settings,
    side: int,
    jumping: Jumping,
    falling: Falling,
    recording: Recording,
    findings: Findings,
) -> Settings | None:
    """Adds the `jump` and `rise` that come nearest to the recorded jumps from one side."""
    is_weaker = side == _WEAKER
    height = jumping.height.low if is_weaker else jumping.height.high
    gravity = falling.gravity.high if is_weaker else falling.gravity.low
    least, most = (round(limit * FPS) for limit in _range("rise"))
    highest = round(100 * _range("jump")[1])
    first = min(highest, math.floor(100 * height))
    for frames in range(least, most + 1)[::side]:
        # The model rounds its gravity down, so it jumps a little lower than `jump`.
        for hundredths in range(first, first - 2, -1) if is_weaker else range(first, highest + 1):
            arc = {"jump": Fraction(hundredths, 100), "rise": Fraction(frames, FPS)}
            if not (physics := _physics(arc | {"fall": settings["fall"]})):
                break
            if side * (physics.launch * (frames + 1) / 2 / TILE - height) < 0:
                continue
            falls_safely = side * (gravity - physics.gravity * FPS**2 / TILE) >= 0
            if falls_safely and _bounds_the_descents(physics, side, jumping, recording):
                hops = settings["hop"] < arc["jump"]
                return arc | {name: n for name, n in settings.items() if name != "hop" or hops}
            break
    _out_of_range("`jump` and `rise`", side, findings)
    return None


def _bounds_the_descents(
    physics: Physics, side: int, jumping: Jumping, recording: Recording
) -> bool:
    """Whether the model comes down no later than every recorded jump, or else no sooner."""
    depth = 2 - math.floor(min(arc.y.min() for arc in jumping.full))
    heights = np.array(arc_of(physics, {0: JUMP}, depth=depth).heights) / TILE
    heights[: heights.argmax()] = heights.max()
    for arc in jumping.full:
        t, y = arc.t[arc.apex :], arc.y[arc.apex :]
        model = np.interp(t * FPS, np.arange(len(heights)), heights)
        if (side * (model - y) < 2 * recording.noise - 1e-9).any():
            return False
    return True
