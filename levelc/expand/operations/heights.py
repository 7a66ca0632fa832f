"""Operations that give the plan its heights: from a field, or from one piece of a sample."""

from __future__ import annotations

import numpy as np

from levelc.algorithms.arrays import FAR, bounds, distances
from levelc.algorithms.fixed_point import FINE, ONE
from levelc.algorithms.grid import Array
from levelc.algorithms.terrain.resize import stretched
from levelc.base.errors import InputError
from levelc.expand.call import Call, operation
from levelc.expand.probe import Probe
from levelc.language import values as v
from levelc.language.builtins import samples
from levelc.language.values import Value

_PARAMETERS = ("sample", "height?", "at?", "overlap?", "zoom?", "part?")
_HIGHEST = 2**31 - 1


def _place(value: Value) -> tuple[int, int]:
    if not v.is_list(value) or len(value) != 2:
        raise v.mismatch("two shares, from the left and from the top, such as (20%, 75%)", value)
    return v.share(value[0]), v.share(value[1])


def _piece(call: Call, shape: tuple[int, ...]) -> Array:
    """In thousandths."""
    part = call.value("part")
    sample = call.need("sample", lambda value: samples.heights_of(call.env, value, part))
    zoom = call.need("zoom", samples.zoom_of) if "zoom" in call.given else 1
    width, height = (-(-side // zoom) for side in shape)
    if width > sample.shape[0] or height > sample.shape[1]:
        raise InputError(
            f"this patch and its overlap need {width} by {height} of the sample, "
            f"which is {sample.shape[0]} by {sample.shape[1]}",
            hints=["make the scope or the `overlap` smaller, or the `zoom` larger"],
        )
    rolled = call.dice.below(ONE + 1), call.dice.below(ONE + 1)
    left, top = call.get("at", _place, rolled)
    u, w = (sample.shape[0] - width) * left // ONE, (sample.shape[1] - height) * top // ONE
    w = sample.shape[1] - height - w if call.canvas.geometry.is_flat else w
    piece, times = sample[u : u + width, w : w + height], call.get("height", v.thousandths, ONE)
    if int(abs(piece).max()) * abs(times) > _HIGHEST * FINE:
        raise InputError(f"heights can't be beyond {_HIGHEST // ONE:,}")
    return np.asarray((stretched(piece, shape) * times + FINE // 2) // FINE)


@operation('patch("hills.png", 60)', _PARAMETERS)
def patch(call: Call) -> None:
    """The scope gets the piece as it is. It fades into what is there over the cells around."""
    call.require_decided()
    canvas, inside = call.canvas, call.footprint()
    if not inside.any():
        return
    least = min(inside[bounds(inside)].shape)

    def cells(value: Value) -> int:
        if not 0 <= (count := v.whole(v.of_side(value, least))) < FAR:
            raise v.mismatch(f"an overlap of 0 to {FAR - 1} cells", value)
        return count

    overlap = call.get("overlap", cells, min(FAR - 1, least // 2))
    tight, box = bounds(inside), bounds(inside, overlap)
    # The whole piece is cut, even at the level's edge, so that `at` means the same anywhere.
    piece = _piece(call, tuple(int(t.stop - t.start) + 2 * overlap for t in tight))
    u, w = (b.start - t.start + overlap for b, t in zip(box, tight, strict=True))
    near = (ONE - distances(inside[box]).astype(np.int64) // (overlap + 1)).clip(0)
    share = near * near * (3 * ONE - 2 * near) // FINE
    heights = canvas.heights()
    piece = piece[u : u + share.shape[0], w : w + share.shape[1]]
    heights[box] = heights[box] + (piece - heights[box]) * share // ONE
    canvas.elevate(heights)


@operation("elevate(elevation + 20 * noise(32))", ("field",))
def elevate(call: Call) -> None:
    call.require_decided()
    canvas, plan = call.canvas, Probe(call.canvas).plan
    at = call.frame.columns()
    field = call.need("field", lambda value: plan.at(v.field_tree(value), *at))
    heights = canvas.heights()
    heights[at] = (field + ONE // 2) // ONE
    canvas.elevate(heights)
