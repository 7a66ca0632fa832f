"""Finding what is painted in one colour, in a sketch with soft edges and JPEG's speckle."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from levelc.algorithms.arrays import count_near, local_highest, near, spread
from levelc.algorithms.grid import Array
from levelc.algorithms.terrain.resize import stretched

_EDGE = 2  # How many pixels a soft edge reaches to each side.


def _blended(rgb: Array, at: tuple[Array, ...], within: int) -> Array:
    """Which of some pixels lie on an edge between two other colours, as grey does on black text."""
    wider, found = np.pad(rgb, ((_EDGE,) * 2,) * 2 + ((0, 0),), "edge"), np.zeros(len(at[0]), bool)
    for reach in range(1, _EDGE + 1):
        for dx, dy in ((reach, 0), (0, reach), (reach, reach), (reach, -reach)):
            a, b = (
                wider[at[0] + _EDGE + way * dx, at[1] + _EDGE + way * dy].astype(np.int64) - rgb[at]
                for way in (1, -1)
            )
            dot, first, second = ((p * q).sum(axis=1) for p, q in ((a, b), (a, a), (b, b)))
            is_between = (dot < 0) & (2 * dot**2 > first * second)
            found |= is_between & (np.minimum(first, second) > within**2 // 4)
    return found


def coverage(rgba: Array, colour: Sequence[int], within: int, shape: tuple[int, int]) -> Array:
    """How much of each cell is painted, from 0 to 255, where no channel is over `within` out."""
    # More than two pixels to a cell would add only time.
    working = tuple(min(have, 2 * want) for have, want in zip(rgba.shape, shape, strict=False))
    is_clear, alpha = rgba[..., 3] < 128, stretched(rgba[..., 3], working)
    # A clear pixel's own colour is never seen, so it takes the one least like that asked for.
    channels = (
        np.where(is_clear, np.uint8(255 * (colour[n] < 128)), rgba[..., n]) for n in range(3)
    )
    rgb = np.stack([stretched(channel, working).astype(np.int16) for channel in channels], axis=2)
    apart = np.abs(rgb - np.array(colour, np.int16)).max(axis=2)
    sure = (apart <= within) & (alpha >= 128)
    doubtful = np.nonzero(sure & near(~sure, _EDGE))
    sure[doubtful] = ~_blended(rgb, doubtful, within)
    # On an edge, a pixel goes with the side that it is more like.
    found = spread(sure, 2 * apart <= local_highest(apart, _EDGE), 2 * _EDGE)
    found |= (count_near(found, _EDGE) > 2 * _EDGE * (_EDGE + 2)) & (apart <= 2 * within)  # Specks.
    return stretched((found & (alpha >= 128)) * np.uint8(255), shape)
