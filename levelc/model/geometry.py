"""The shape of a level's grid: the one place that says what flat, up and the plan mean."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from levelc.algorithms.grid import Array, Vec, Wrap
from levelc.base import limits
from levelc.base.errors import InputError

T = TypeVar("T")


class Geometry(NamedTuple):
    """A flat level is one layer of tiles in x and y, seen from the side or from above.

    A deep level is made of blocks, with y up, as even one layer of Minecraft's is. The *plan* is
    what a map of the level shows: x and y if it is flat, and x and z if it is deep. A *column* is
    the cells behind one point of the plan. An axis that doesn't wrap has an edge at each end.
    """

    size: Vec
    is_flat: bool
    wrap: Wrap = (False, False, False)

    @classmethod
    def of(cls, size: Vec, is_minecraft: object, wrap: Wrap = (False, False, False)) -> Geometry:
        return cls(size, size[2] == 1 and not is_minecraft, wrap)

    @property
    def is_deep(self) -> bool:
        return not self.is_flat

    @property
    def column_axis(self) -> int:
        """The axis that the plan leaves out. In a deep level, that is up."""
        return 2 if self.is_flat else 1

    @property
    def plan_axes(self) -> tuple[int, int]:
        return (0, 1) if self.is_flat else (0, 2)

    @property
    def plan_size(self) -> tuple[int, int]:
        return self.on_plan(self.size)

    @property
    def plan_wrap(self) -> tuple[bool, bool]:
        return self.on_plan(self.wrap)

    def on_plan(self, xyz: Sequence[T]) -> tuple[T, T]:
        """Of three things, one for each axis, those of the plan's two."""
        return xyz[0], xyz[self.plan_axes[1]]

    def shown(self, xyz: Sequence[T]) -> tuple[T, ...]:
        """A position or a size as users see it, with no z in a flat level."""
        return tuple(xyz[: 2 if self.is_flat else 3])

    def north_first(self, plan: Array) -> Array:
        """From the plan to [row, column], with north at the top, as images have it."""
        return plan.T[::-1] if self.is_flat else plan.T

    def from_north_first(self, rows: Array) -> Array:
        return (rows[::-1] if self.is_flat else rows).T.copy()


def checked_size(size: Vec, has_heights: bool = False) -> Vec:
    shown = "x".join(map(str, size if size[2] != 1 else size[:2]))
    if min(size) < 1:
        raise InputError(f"a level of {shown} has no cells")
    most = limits.LEVEL_CELLS if size[2] == 1 and not has_heights else limits.LEVEL_BLOCKS
    if max(size) > limits.LEVEL_SIDE or size[0] * size[1] * size[2] > most:
        limit = f"{limits.LEVEL_SIDE:,} cells a side and {most:,} in all"
        raise InputError(f"a level of {shown} is past the limit of {limit}")
    return size
