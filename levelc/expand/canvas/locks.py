"""The cells of a draft that rules may not change."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array, Vec, cell_at
from levelc.model.level import Level


class Locks(NamedTuple):
    """Each mask has one more cell at its end, for OUTSIDE."""

    locked: Array  # The cells that no write changes.
    kept: Array  # Those, and the drawn air that may still get scenery.
    drawn: Array | None = None  # The cells of the map that the level is `from`.
    entities: frozenset[int] = frozenset()  # The cells whose entities were drawn.
    bars_entities: bool = False  # Whether a locked cell takes none, even if it is empty.

    @classmethod
    def of_mask(cls, mask: Array, size: Vec) -> Locks:
        """The mask may be one that broadcasts."""
        locked = np.append(np.broadcast_to(mask, size), False)
        return cls(locked, locked)

    @classmethod
    def of_map(cls, level: Level, drawn: Array) -> Locks:
        entities = [cell_at(at, level.size) for _, at, _ in level.entities]
        locked = np.append(drawn.ravel(), False)
        locked[entities] = True
        return cls(locked, locked, locked, frozenset(entities))
