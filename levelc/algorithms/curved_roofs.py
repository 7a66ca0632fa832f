"""The shape of a roof whose slope changes, and whose corners sweep up or down."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from levelc.algorithms.grid import Array

_CORNER = 4  # Columns over which the corner of a hip turns up.


def curved_roof(
    shape: Sequence[int], ridge: int, pitch: Sequence[int], flare: int, hipped: int
) -> Array:
    """The top of each column of a rectangle, in half blocks from 1 up.

    `ridge` is the axis that it runs along. `pitch` is the rise to each row from the one outside
    it, and its last goes on. The ends slope for `hipped` rows, and then become gables.
    """
    inward = [np.minimum(i, n - 1 - i) for i, n in zip(np.indices(shape), shape, strict=True)]
    along, across = inward[ridge], inward[1 - ridge]
    rows = np.where(along < hipped, np.minimum(along, across), across)
    rises = [1, *(pitch[min(row, len(pitch) - 1)] for row in range(int(rows.max())))]
    # A hip turns up at its corners, and a gable bends from end to end.
    reach = max(1, min(_CORNER, int(across.max())) if hipped else int(along.max()))
    nearness = np.maximum(0, reach - (np.maximum(along, across) if hipped else along))
    lift = (abs(flare) * nearness**2 + reach**2 // 2) // reach**2
    if flare < 0:  # The middle rises instead, most of all at the ridge, and the eaves stay level.
        lift = (-flare - lift) * across // max(1, int(across.max()))
    return np.asarray(np.cumsum(rises)[rows] + lift)
