"""How steep a field is."""

from __future__ import annotations

import numpy as np

from levelc.algorithms.grid import Array


def length(across: Array, along: Array) -> Array:
    """IEEE products, sums and roots are the same everywhere, which `hypot` is not."""
    across, along = across.astype(np.float64), along.astype(np.float64)
    return np.asarray(np.sqrt(across * across + along * along).astype(np.int64))


def steepness(values: Array) -> Array:
    """The rise per cell straight uphill, from the cells on both sides, or on one at an edge."""
    wider = np.pad(values, 1, mode="reflect", reflect_type="odd")
    return length(wider[2:, 1:-1] - wider[:-2, 1:-1], wider[1:-1, 2:] - wider[1:-1, :-2]) // 2
