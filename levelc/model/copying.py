"""The symmetries that a grammar can build with. Rules and `place` lines share them.

Each is given as the isometries that take an original to its copies.
"""

from __future__ import annotations

from levelc.algorithms.grid import AXES, Vec, vec
from levelc.algorithms.isometry import Isometry, quarter_turns, reflection
from levelc.base import limits
from levelc.base.errors import InputError
from levelc.model.geometry import Geometry
from levelc.model.level import Setting

Copying = tuple[Isometry, ...]


def mirror_image(axis: int, low: Vec, high: Vec) -> Copying:
    return (Isometry.within(reflection(axis), low, high),)


def round_a_wrap(count: int, geometry: Geometry) -> tuple[int, Copying]:
    """Evenly along the first axis that wraps, which is returned too."""
    if not any(geometry.wrap):
        raise InputError("copies go round a wrap, and this level has none", hints=["add `wrap x`"])
    axis = geometry.wrap.index(True)
    length = geometry.size[axis]
    if length % count:
        raise InputError(
            f"{count} copies don't fit evenly round the {length} cells along {AXES[axis]}",
            hints=[f"make the level {length + -length % count} cells along {AXES[axis]}"],
        )
    steps = range(length // count, length, length // count)
    return axis, tuple(Isometry(offset=vec(s * (a == axis) for a in range(3))) for s in steps)


def round_the_middle(
    count: int, setting: Setting, geometry: Geometry, low: Vec, high: Vec
) -> Copying:
    """Half or quarter turns of a box, on the plan."""
    if count not in (2, 4):
        raise InputError(f"a grid has 2 half turns or 4 quarter turns, not {count}")
    if setting.movement.side_view and geometry.is_flat:
        hint = "for a level seen from above, `use top_down`"
        raise InputError("a side view can't be turned, as things fall", hints=[hint])
    width, depth = (high[axis] - low[axis] + 1 for axis in geometry.plan_axes)
    if count == 4 and width != depth:
        raise InputError(f"quarter turns need a square, and this is {width} by {depth}")
    return tuple(
        Isometry.within(quarter_turns(*geometry.plan_axes, quarters), low, high)
        for quarters in range(4 // count, 4, 4 // count)
    )


def nested(inner: Copying, outer: Copying) -> Copying:
    """The inner copies, and the outer copies of those and of the original."""
    if (len(inner) + 1) * (len(outer) + 1) > limits.COPIES:
        raise InputError(f"mirrors, copies and turns make more than {limits.COPIES} copies here")
    same = Isometry()
    return tuple(second.after(first) for second in (same, *outer) for first in (same, *inner))[1:]
