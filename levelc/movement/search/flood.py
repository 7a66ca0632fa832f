"""The roughest bound of all: where a body could get to if it could fly, and nothing hurt it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

import numpy as np

from levelc.algorithms.arrays import touching
from levelc.algorithms.graphs import components
from levelc.algorithms.grid import Array
from levelc.movement.search.masks import Masks
from levelc.movement.search.space import Space

_MOST_HOLDINGS = 4096


def flooded(space: Space, starts: Sequence[int]) -> Array:
    """A mask over the cells' numbers. It settles at once what is simply walled off."""
    width, height, depth = space.terrain.size
    wrap = space.terrain.setting.wrap

    @cache
    def pockets(masks: Masks) -> Array:
        """For each cell of the layer, a number that those joined to it share."""
        with_sky = np.pad(~masks.walls, ((0, 0), (0, int(not wrap[1]))), constant_values=True)
        numbers = components(with_sky.size, *touching(with_sky[:, :, None], wrap))
        return np.asarray(numbers.reshape(width, -1)[:, :height].ravel())

    reached = np.zeros((width * height, depth), bool)
    queue = [(space.start, cell // depth) for cell in starts]
    seen = set[object]()
    for holdings, cell in queue:  # It grows meanwhile.
        numbers = pockets(space.view(holdings).masks)
        if (key := (holdings, numbers[cell])) in seen:
            continue
        seen.add(key)
        if len(seen) > _MOST_HOLDINGS:
            return np.ones(reached.size, bool)
        reached[:, space.z] |= (inside := numbers == numbers[cell])
        for (x, y, _), (to_x, to_y, _) in space.links:
            queue += [(holdings, to_x * height + to_y)] * bool(inside[x * height + y])
        for thing in space.things:
            near = [c // depth for c in space.reach[thing.cells[0]] if inside[c // depth]]
            queue += [(after, c) for c in near for after in space.outcomes(thing, holdings)]
    return reached.ravel()
