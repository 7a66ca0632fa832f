"""What reading and writing Litematica's files share.

Its block numbers are packed end to end, so unlike those of a chunk, one may span two longs.
"""

from __future__ import annotations

import numpy as np

from levelc.algorithms.grid import Array

# In `Metadata`. The format has no place for where a build lies in its world.
ORIGIN = "levelc:origin"
_LONG = 64  # This many numbers fill a whole count of longs.


def _bits_for(palette_size: int) -> int:
    return max(2, (palette_size - 1).bit_length())


def packed(numbers: Array, palette_size: int) -> Array:
    bits, rows = _bits_for(palette_size), np.pad(numbers, (0, -len(numbers) % _LONG))
    longs = np.zeros((len(rows) // _LONG, bits), np.uint64)
    for place in range(_LONG):
        long, shift = divmod(place * bits, _LONG)
        column = rows[place::_LONG].astype(np.uint64)
        longs[:, long] |= column << np.uint64(shift)
        if shift + bits > _LONG:
            longs[:, long + 1] |= column >> np.uint64(_LONG - shift)
    return longs.ravel()[: -(-len(numbers) * bits // _LONG)].view(np.int64)


def unpacked(data: Array, palette_size: int, count: int) -> Array:
    """Raises ValueError for damage."""
    bits, groups = _bits_for(palette_size), -(-count // _LONG)
    if len(data) < (needed := -(-count * bits // _LONG)):
        raise ValueError(f"a region has too few blocks for its size of {count:,}")
    longs = np.zeros((groups, bits), np.uint64)
    longs.ravel()[:needed] = np.asarray(data[:needed], np.int64).view(np.uint64)
    numbers = np.zeros(groups * _LONG, np.uint32)
    for place in range(_LONG):
        long, shift = divmod(place * bits, _LONG)
        column = longs[:, long] >> np.uint64(shift)
        if shift + bits > _LONG:
            column |= longs[:, long + 1] << np.uint64(_LONG - shift)
        numbers[place::_LONG] = column & np.uint64((1 << bits) - 1)
    if numbers[:count].max() >= palette_size:
        raise ValueError("a block is not in its palette")
    return numbers[:count]
