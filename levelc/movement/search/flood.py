"""The roughest bound of all: where a body could get to if it could fly, and nothing hurt it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np

from levelc.algorithms.arrays import touching
from levelc.algorithms.graphs import components
from levelc.algorithms.grid import Array
from levelc.movement.search.masks import Masks
from levelc.movement.search.progress import Holdings
from levelc.movement.search.space import Space

MOST_HOLDINGS = 4096


def flooded(space: Space, starts: Sequence[int]) -> Array:
    """A mask over the cells' numbers. It settles at once what is simply walled off."""
    masks = flooded_with(space, starts, MOST_HOLDINGS)
    if masks is None:
        return np.ones(space.terrain.cells.size, bool)
    return np.asarray(np.any(list({id(mask): mask for mask in masks.values()}.values()), axis=0))


def flooded_with(space: Space, starts: Sequence[int], most: float) -> dict[Holdings, Array] | None:
    """Such a mask for each of the holdings that a player may have. None if there are too many."""
    width, height, depth = space.terrain.size
    wrap = space.terrain.setting.wrap

    @cache
    def pockets(masks: Masks) -> Array:
        """For each cell of the layer, and then the sky, a number that those joined to it share."""
        with_sky = np.pad(~masks.walls, ((0, 0), (0, int(not wrap[1]))), constant_values=True)
        numbers = components(with_sky.size, *touching(with_sky[:, :, None], wrap))
        return np.append(numbers.reshape(width, -1)[:, :height], numbers[-1])

    @cache
    def mask_of(masks: Masks, among: frozenset[int]) -> Array:
        mask = np.zeros((width * height, depth), bool)
        mask[:, space.z] = np.isin(pockets(masks)[:-1], list(among))
        return mask.ravel()

    queue = [(space.start, cell // depth) for cell in starts]
    seen = defaultdict[Holdings, set[int]](set)
    for holdings, cell in queue:  # It grows meanwhile.
        numbers = pockets(space.view(holdings).masks)
        if (pocket := int(numbers[cell])) in seen[holdings]:
            continue
        seen[holdings].add(pocket)
        if len(seen) > most:
            return None
        for (x, y, _), (to_x, to_y, _) in space.links:
            queue += [(holdings, to_x * height + to_y)] * bool(numbers[x * height + y] == pocket)
        for thing in space.things:
            near = [
                c // depth for c in space.reach[thing.cells[0]] if numbers[c // depth] == pocket
            ]
            near += [-1] * bool(numbers[-1] == pocket and space.under_sky(thing))
            queue += [(after, c) for c in near for after in space.outcomes(thing, holdings)]
    return {held: mask_of(space.view(held).masks, frozenset(each)) for held, each in seen.items()}
