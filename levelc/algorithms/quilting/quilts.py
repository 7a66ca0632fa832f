"""Quilting (Efros and Freeman): patches of a sample, each chosen and cut to suit those before.

Arrays are [u, v, channel].
"""

from __future__ import annotations

from itertools import product
from typing import NamedTuple

import numpy as np

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import Array
from levelc.algorithms.quilting.seams import Overlaps, kept_side, membrane, overlapped
from levelc.base.dice import Dice

_COMPARED = 192  # The most cells of an overlap that are looked at to choose a patch.
_ERROR_BITS = 18  # Heights are compared this coarsely, so that sums of squares can't overflow.
_BARRED = 1 << 56
_DRAWN_WEIGHT = 4  # No seam can be cut round a drawn cell, so it counts for more than an overlap's.


class Drawn(NamedTuple):
    """Cells that will stay as they are, whatever is laid over them."""

    values: Array
    mask: Array

    def part(self, box: tuple[slice, slice]) -> Drawn:
        """It is smaller than the box where that passes the edge."""
        return Drawn(self.values[box], self.mask[box])


class Sample:
    """Of labels, which match or don't."""

    candidates = 1024

    def __init__(self, values: Array) -> None:
        self.values = np.ascontiguousarray(values)
        self._wear = np.zeros(values.shape[:2], np.int64)  # How often each cell has been taken.

    def errors(self, old: Array, new: Array) -> Array:
        return np.asarray((old != new).sum(axis=-1))

    def misfits(self, old: Array, new: Array) -> Array:
        """Of each candidate's cells in the overlap."""
        return np.asarray(self.errors(old, new).sum(axis=-1))

    def joined(self, old: Array, new: Array, kept: Array, overlaps: Overlaps) -> Array:
        return np.where(kept[..., None], old, new)

    def _choose(self, old: Array, overlaps: Overlaps, dice: Dice, drawn: Drawn | None) -> Array:
        (width, height), (across, down) = old.shape[:2], self.values.shape[:2]
        rows, count = down - height + 1, (across - width + 1) * (down - height + 1)
        few = count <= self.candidates
        us, vs = np.divmod(
            dice.order(count) if few else dice.many_below(count, self.candidates), rows
        )

        def compared(values: Array, mask: Array) -> Array:
            u, v = np.nonzero(mask)
            if not len(u):
                return np.zeros(len(us), np.int64)
            some = dice.order(len(u))[:_COMPARED]
            u, v = u[some], v[some]
            cells = (us * down + vs)[:, None] + (u * down + v)
            return self.misfits(values[u, v], self.values.reshape(across * down, -1).take(cells, 0))

        misfits = compared(old, overlapped(old.shape, overlaps))
        if drawn:
            misfits = misfits + _DRAWN_WEIGHT * compared(*drawn)
        # Plain parts fit anywhere. They would take over, if much-used parts weren't put last.
        wear = self._wear[us + width // 2, vs + height // 2]
        best = int((misfits * (2 + wear - wear.min()) + (wear > np.median(wear))).argmin())
        box = np.s_[us[best] : us[best] + width, vs[best] : vs[best] + height]
        self._wear[box] += 1
        return self.values[box]

    def sew(self, into: Array, overlaps: Overlaps, dice: Dice, drawn: Drawn | None = None) -> None:
        """Covers `into` with one patch. So much of each of its sides is there already."""
        new = self._choose(into, overlaps, dice, drawn)
        if any(overlaps):
            kept = kept_side(self.seam_errors(into, new, overlaps), overlaps)
            new = self.joined(into, new, kept, overlaps)
        into[:] = new

    def seam_errors(self, old: Array, new: Array, overlaps: Overlaps) -> Array:
        return self.errors(old, new)


class Colours(Sample):
    candidates = 512

    def errors(self, old: Array, new: Array) -> Array:
        return np.asarray(((old.astype(np.int32) - new) ** 2).sum(axis=-1))


class Heights(Sample):
    """A patch is raised or lowered to meet the others, and bent to close the seam."""

    candidates = 512

    def __init__(self, values: Array) -> None:
        super().__init__(values.astype(np.int64))
        self._shift = max(0, int(np.ptp(self.values)).bit_length() - _ERROR_BITS)

    def misfits(self, old: Array, new: Array) -> Array:
        steps = (new - old)[..., 0] >> self._shift
        offsets = steps.sum(axis=1) // len(old)
        # An offset costs less than a difference of shape, as it is easily made up.
        return np.asarray((steps * steps).sum(axis=1) // len(old) - offsets * offsets * 3 // 4)

    def seam_errors(self, old: Array, new: Array, overlaps: Overlaps) -> Array:
        steps = (new - old)[..., 0] >> self._shift
        known = overlapped(old.shape, overlaps)
        errors: Array = (steps - steps[known].sum() // known.sum()) ** 2
        if overlaps[0] and not overlaps[1]:
            # The old heights go on past this patch's end, so the seam must come out clear of them.
            errors[: overlaps[0] - 1, -1] += _BARRED
        return errors

    def joined(self, old: Array, new: Array, kept: Array, overlaps: Overlaps) -> Array:
        lift = membrane((old - new)[..., 0], kept)
        if not overlaps[1] and not overlaps[3]:
            # Half of the lift is gone by the free corner, so heights stay near the sample's.
            u, v = (
                (np.arange(1, side + 1) - overlap).clip(0) if overlap else np.ones(side, np.int64)
                for side, overlap in zip(kept.shape, overlaps[::2], strict=True)
            )
            lift = lift - lift * (np.outer(u, v) * ONE // (2 * u[-1] * v[-1])) // ONE
        return np.asarray(new + lift[..., None])


def patches_along(length: int, patch: int, overlap: int) -> int:
    return 1 if length <= patch else -(-(length - overlap) // (patch - overlap))


def quilt(
    sample: Sample,
    shape: tuple[int, int],
    patch: tuple[int, int],
    overlap: int,
    dice: Dice,
    drawn: Drawn | None = None,
) -> Array:
    starts = [
        [index * (side - overlap) for index in range(patches_along(length, side, overlap))]
        for length, side in zip(shape, patch, strict=True)
    ]
    size = starts[0][-1] + patch[0], starts[1][-1] + patch[1], sample.values.shape[2]
    made = np.zeros(size, sample.values.dtype)
    for u, v in product(*starts):
        overlaps = (overlap if u else 0, 0, overlap if v else 0, 0)
        box = np.s_[u : u + patch[0], v : v + patch[1]]
        sample.sew(made[box], overlaps, dice, drawn and drawn.part(box))
    return made[: shape[0], : shape[1]]


def darn(sample: Sample, made: Array, drawn: Drawn, side: int, dice: Dice) -> None:
    """Sews patches into a finished cover, along the outline of what is drawn."""
    patch = [min(side, length) for length in drawn.mask.shape]
    spare = [length - own for length, own in zip(drawn.mask.shape, patch, strict=True)]
    for u, v in product(*([*range(0, last, side // 2), last] for last in spare)):
        box = np.s_[u : u + patch[0], v : v + patch[1]]
        if drawn.mask[box].any() and not drawn.mask[box].all():
            a, b, c, d = (int(has_more) for has_more in (u > 0, u < spare[0], v > 0, v < spare[1]))
            sample.sew(made[box], (a, b, c, d), dice, drawn.part(box))
