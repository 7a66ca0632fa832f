"""The matching sets that `mirrored`, `copied` and `turned` make of a `place` line's entities."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from levelc.algorithms.grid import Array, vec
from levelc.base import limits
from levelc.base.errors import InputError
from levelc.language import values as v
from levelc.language.evaluate import Env
from levelc.language.tree import Expr, located
from levelc.language.values import Value
from levelc.model.copying import Copying, mirror_image, nested, round_a_wrap, round_the_middle
from levelc.model.geometry import Geometry
from levelc.model.level import Setting


def copy_count(value: Value) -> int:
    """The original counts as one."""
    return v.whole_between(value, 1, limits.COPIES, f"a whole number from 1 to {limits.COPIES}")


def place_copying(
    fields: Mapping[str, Expr], env: Env, setting: Setting, geometry: Geometry
) -> Copying:
    level = (0, 0, 0), vec(length - 1 for length in geometry.size)
    is_mirrored = "mirrored" in fields and env.get(fields["mirrored"], v.truth)
    copying = mirror_image(0, *level) if is_mirrored else ()
    counts = {w: env.get(fields[w], copy_count) for w in ("copied", "turned") if w in fields}
    for word, count in counts.items():
        with located(fields[word].span):
            if min(counts.values()) > 1 and len(counts) > 1:
                raise InputError("a line can be `copied` or `turned`, but not both")
            if count > 1 and word == "copied":
                copying = nested(copying, round_a_wrap(count, geometry)[1])
            elif count > 1:
                copying = nested(copying, round_the_middle(count, setting, geometry, *level))
    return copying


def matching_sets(cells: Array, copying: Copying, geometry: Geometry) -> tuple[Array, Array]:
    """A row for each cell, of itself and its copies, and how many of those differ.

    They come first, in rising order, and the rest of the row repeats the least.
    """
    copies = [isometry.cells(cells, geometry.size, geometry.wrap) for isometry in copying]
    sets = np.sort(np.column_stack([cells, *copies]), axis=1)
    repeats = np.diff(sets, axis=1, prepend=-1) == 0
    order = np.argsort(repeats, axis=1, kind="stable")
    sets = np.take_along_axis(np.where(repeats, sets[:, :1], sets), order, axis=1)
    return sets, (~repeats).sum(axis=1)


def check_whole_sets(number: int, copying: Copying, geometry: Geometry) -> None:
    """Refuse a number that the sets can't add up to, wherever they are put."""
    if not number % (size := 1 + len(copying)):
        return
    width, depth = geometry.plan_size
    u, w = np.indices((width, depth)).reshape(2, -1)
    plan = u * geometry.size[1] * geometry.size[2] + w
    left = number
    weights, counts = np.unique(matching_sets(plan, copying, geometry)[1], return_counts=True)
    layers = geometry.size[geometry.column_axis]
    for weight, cells in zip(weights.tolist()[::-1], counts.tolist()[::-1], strict=True):
        left = (
            left % weight if weight == size else left - min(left, cells * layers) // weight * weight
        )
    if left and size == 2 and copying[0].reflects:
        raise InputError(
            f"{number} can't be mirrored in a level {width} wide, with no middle column",
            hints=["make the width odd, or write `mirrored if` with a condition"],
        )
    if left:
        message = f"{number} can't be placed in matching sets of {size}"
        raise InputError(message, hints=[f"place a multiple of {size}"])
