"""Finding when the player is in the air, and what launched them, from heights alone."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array
from levelc.tools.calibration.findings import Findings
from levelc.tools.calibration.recording import Recording, Take, spans

_LEAST_GRAVITY = 8  # In tiles/s^2. It limits how long rounding can hold the top of a jump level.
_BUFFER = 0.25  # How long before a landing a game may accept a jump.


class Arc(NamedTuple):
    """From a launch or a ledge to the next launch, or to the last row before a landing."""

    take: Take
    start: int  # The row before it first moves.
    stop: int
    jumps: int  # In this flight so far, with its own. It is 0 for a fall from a ledge.
    left_ledge: int | None  # The last row on the ground, if the flight began as a fall.

    @property
    def t(self) -> Array:
        times: Array = self.take.t[self.start : self.stop] - self.take.t[self.start]
        return times

    @property
    def y(self) -> Array:
        heights: Array = self.take.y[self.start : self.stop] - self.take.y[self.start]
        return heights

    @property
    def frame(self) -> float:
        return float(self.take.frames[self.start + 1])

    @property
    def apex(self) -> int:
        return int(self.y.argmax())

    @property
    def held_rows(self) -> int:
        """For how long the jump key stays down."""
        return int(np.append(self.take.jump[self.start + 1 : self.stop], False).argmin())


def airborne(take: Take, recording: Recording) -> Array:
    """For each row, whether the player is off the ground."""
    rises = np.diff(take.y)
    rises[np.abs(rises) < 1e-4] = 0
    in_air, floors, presses = np.ones(len(take.y), bool), set(), set(take.presses)
    longest_apex = recording.rows(4 * (recording.noise / _LEAST_GRAVITY) ** 0.5) + 1
    for start, stop in spans(rises == 0):
        came = rises[start - 1] if start else 0
        is_long = stop - start > longest_apex
        # Rounding also makes steps in a slow rise or fall, but a landing comes at speed.
        slowly = start > 1 and np.abs(rises[start - 2 : start]).max() < 3 * recording.noise
        if is_long or not came or (came < 0 and not slowly):
            in_air[start : stop + 1] = False
            floors.add(round(float(take.y[start]), 3))
    # It may jump as it lands, or land on the very end of a ledge.
    checked = rises[2:] > np.minimum(rises[:-2], 0) / 2 + 2 * recording.noise
    for row in np.flatnonzero((rises[1:-1] < 0) & checked) + 2:
        above = np.array([take.y[row] - floor for floor in floors])
        on_a_row = (np.abs(above - above.round()) < 0.002).any()
        is_cut_short = rises[row - 1] > rises[row - 2] + 3 * recording.noise
        could_be_air_jump = row + 1 in presses and not is_cut_short
        in_air[row] &= not on_a_row or (could_be_air_jump and np.abs(above).min() > 0.002)
    return in_air


def arcs_of(take: Take, recording: Recording, findings: Findings) -> Iterator[Arc]:
    for first, stop in spans(airborne(take, recording)):
        rises = first and take.y[first] > take.y[first - 1]
        if not first or (take.climbs[first:stop].any() and not take.jump[first]):
            continue  # It is a fall from the spawn point, or a ladder.
        if rises and not take.jump[max(0, first - recording.rows(_BUFFER)) : first + 1].any():
            text = "The player rises without a jump, as on a spring, a slope or a lift."
            findings.differ(text, take.frames[first], cant_holds=False)
            continue
        starts = [first - 1, *_launches(take, first, stop, recording)]
        for count, (start, end) in enumerate(pairwise([*starts, stop - 1])):
            if count and (oddity := _strange_launch(take, start, recording)):
                findings.differ(oddity, take.frames[start + 1], cant_holds=False)
                break
            yield Arc(take, start, end + 1, count + bool(rises), None if rises else first - 1)


def _launches(take: Take, first: int, stop: int, recording: Recording) -> Iterator[int]:
    """The rows in a flight after which the player suddenly goes up faster."""
    reach, t, y = recording.rows(1 / 30), take.t, take.y
    rows = np.arange(first, min(stop - 1, len(y) - reach))
    back = np.maximum(rows - reach, first - 1)
    before = (y[rows] - y[back]) / (t[rows] - t[back])
    after = (y[rows + reach] - y[rows]) / (t[rows + reach] - t[rows])
    error = 2 * recording.noise * (1 / (t[rows] - t[back]) + 1 / (reach * recording.step))
    gain = after - before
    for start, end in spans((gain > 1 + error) & (after > 2)):
        near = rows[start:end]
        pressed = near[np.isin(near + 1, take.presses)]
        yield int(pressed[0] if len(pressed) else near[gain[start:end].argmax()])


def _strange_launch(take: Take, row: int, recording: Recording) -> str | None:
    reach = recording.rows(0.05)
    if not (np.abs(take.presses - row - 1) <= reach).any():
        return "The player is lifted in mid-air, as by a bounce or by snapping up onto a platform."
    before = slice(max(0, row - reach), row + 1)
    if not np.ptp(take.x[before]) and take.stick[before][:-1].all():
        return "The player jumps off a wall. If that is a full jump, add `wall_jump = true`."
    return None
