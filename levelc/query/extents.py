"""How playable some columns are: their largest piece, the room in them, and their edge."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from levelc.algorithms.arrays import box_highest, padded
from levelc.algorithms.graphs import components
from levelc.algorithms.grid import Array
from levelc.base.errors import InputError
from levelc.model.selection import Selection
from levelc.query.world import World


class Extent(NamedTuple):
    """Columns of the plan that are `present`, among those that are judged (`inside`)."""

    present: Array
    inside: Array
    wrap: tuple[bool, bool]

    @classmethod
    def of(cls, world: World, cells: Selection) -> Extent:
        """In a whole level. A column of a deep one counts if any of its cells does."""
        present = np.asarray(world.select(cells).any(axis=world.geometry.column_axis))
        return cls(present, np.ones(present.shape, bool), world.geometry.plan_wrap)

    def _share(self, count: int) -> Fraction:
        return Fraction(count, max(1, int(np.count_nonzero(self.inside))))

    def expanse(self, side: int = 1) -> Fraction:
        """The largest piece of the parts where a square of that side fits."""
        if side < 1:
            raise InputError(f"a square's `side` must be 1 or more, and {side} is not")
        return self._share(_largest_piece(_covered(self.present, side, self.wrap), self.wrap))

    def edge_length(self) -> int:
        length = 0
        for axis, wraps in enumerate(self.wrap):
            edges = self.present != np.roll(self.present, 1, axis)
            edges &= self.inside & np.roll(self.inside, 1, axis)
            length += int(np.count_nonzero(edges.swapaxes(0, axis)[0 if wraps else 1 :]))
        return length

    def edge_density(self) -> Fraction:
        return self._share(self.edge_length())


class PlanMeasure(NamedTuple):
    """A measure of some columns, from which its function and the facts for its .lp are made.

    `find` takes an `Extent` and the `options`, which are whole numbers and have defaults here.
    `input` is what an .lp file `uses` to get it. Measures may share one, which gives them in turn.
    One that is `of_ground` is also among the measures of every level with a walker.
    """

    find: Callable[..., Fraction | int]
    unit: Literal["whole", "thousandths", "share"]
    example: str
    input: str | None
    of_ground: bool = True
    options: Mapping[str, int] = {}


PLAN_MEASURES = {
    "accessible": PlanMeasure(Extent.expanse, "share", "accessible(ground)", None),
    "buildable": PlanMeasure(
        Extent.expanse, "share", "buildable(ground, 9)", "expanse", options={"side": 5}
    ),
    "edge_length": PlanMeasure(
        Extent.edge_length, "whole", "edge_length(solid)", "rim", of_ground=False
    ),
    "edge_density": PlanMeasure(Extent.edge_density, "thousandths", "edge_density(solid)", "rim"),
}


def _covered(present: Array, side: int, wrap: tuple[bool, bool]) -> Array:
    """The columns under any square of that side that lies wholly on present ones."""
    if side > min(present.shape):
        return np.zeros(present.shape, bool)
    none, rest = (0, 0), (side - 1, side - 1)
    corners = ~box_highest(padded(~present, none, rest, wrap, True), side, side)
    return box_highest(padded(corners, rest, none, wrap, False), side, side)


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
