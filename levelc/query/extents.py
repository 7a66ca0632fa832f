"""How playable some columns are: their largest piece, the room in them, and their edge."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from levelc.algorithms.graphs import components
from levelc.algorithms.grid import Array, Vec, Wrap
from levelc.base.errors import InputError
from levelc.model.level import Setting

BASE_SIDE = 5  # Of the square that must fit, unless another is asked for.


class Extent(NamedTuple):
    """Columns of the plan that are `present`, among those that are judged (`inside`)."""

    present: Array
    inside: Array
    wrap: tuple[bool, bool] = (False, False)

    @classmethod
    def of(cls, cells: Array, setting: Setting) -> Extent:
        """From cells of a whole level. A column of a deep one counts if any of its cells does."""
        axis = plan_axis(cells.shape, setting)
        present = np.asarray(cells.any(axis=3 - axis))
        return cls(present, np.ones(present.shape, bool), plan_wrap(setting.wrap, axis))

    def _share(self, count: int) -> Fraction:
        return Fraction(count, max(1, int(np.count_nonzero(self.inside))))

    def accessible(self) -> Fraction:
        return self._share(_largest_piece(self.present, self.wrap))

    def buildable(self, side: int) -> Fraction:
        if side < 1:
            raise InputError(f"a square's `side` must be 1 or more, and {side} is not")
        return self._share(_largest_piece(covered(self.present, side, self.wrap), self.wrap))

    def edge_length(self) -> int:
        length = 0
        for axis, wraps in enumerate(self.wrap):
            edges = self.present != np.roll(self.present, 1, axis)
            edges &= self.inside & np.roll(self.inside, 1, axis)
            length += int(np.count_nonzero(edges.swapaxes(0, axis)[0 if wraps else 1 :]))
        return length

    def edge_density(self) -> Fraction:
        return self._share(self.edge_length())


def plan_axis(size: Vec, setting: Setting) -> int:
    """The level's axis that is the plan's second."""
    return 1 if size[2] == 1 and not setting.minecraft else 2


def plan_wrap(wrap: Wrap, axis: int) -> tuple[bool, bool]:
    return wrap[0], wrap[axis]


def covered(present: Array, side: int, wrap: tuple[bool, bool] = (False, False)) -> Array:
    """The columns under any square of that side that lies wholly on present ones."""
    if side > min(present.shape):
        return np.zeros(present.shape, bool)
    # First the corners of the squares, and then all that those cover.
    for combine, sign in ((np.logical_and, -1), (np.logical_or, 1)):
        for axis, wraps in enumerate(wrap):
            length = 1
            while (step := min(length, side - length)) > 0:
                moved = np.roll(present, sign * step, axis)
                if not wraps:
                    moved.swapaxes(0, axis)[np.s_[:step] if sign > 0 else np.s_[-step:]] = False
                present, length = combine(present, moved), length + step
    return present


def _largest_piece(present: Array, wrap: tuple[bool, bool]) -> int:
    """Joins runs of columns, which are far fewer than the columns."""
    if not present.any():
        return 0
    starts = present.copy()
    starts[:, 1:] &= ~present[:, :-1]
    run = starts.cumsum(dtype=np.int32).reshape(present.shape) - 1
    # Two runs side by side are joined once, where the later of them starts.
    meet = present & np.roll(present, 1, 0) & (starts | np.roll(starts, 1, 0))
    meet[0] &= wrap[0]
    round_ = present[:, 0] & present[:, -1] & wrap[1]
    first = np.concatenate([run[meet], run[round_, 0]])
    second = np.concatenate([np.roll(run, 1, 0)[meet], run[round_, -1]])
    piece = components(int(run[-1, -1]) + 1, first, second)
    return int(np.bincount(piece[run[present]]).max())
