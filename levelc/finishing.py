"""From the last stage's world to a level's regions and connections."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from levelc.expand.canvas import DraftConnection
from levelc.level.grid import beside
from levelc.level.model import Connection, Region
from levelc.level.selection import HEADINGS
from levelc.world import World


def _renumbered(world: World) -> dict[int | None, int]:
    kept = [index for index, (_, there) in enumerate(world.regions) if there]
    return {old: new for new, old in enumerate(kept)}


def kept_regions(world: World) -> tuple[Region, ...]:
    numbers = _renumbered(world)
    return tuple(r._replace(parent=numbers.get(r.parent)) for r, there in world.regions if there)


def connections_of(drafts: Sequence[DraftConnection], world: World) -> Iterator[Connection]:
    """Their tiles say which are one-way. One that was drawn joins the two regions that it meets."""
    numbers, innermost = _renumbered(world), np.full(world.terrain.cells.size, -1)
    parents = {region.parent for region, there in world.regions if there}
    for number, (region, there) in enumerate(world.regions):
        if there and number not in parents:
            innermost[region.cells] = number
    for (first, second, cells, _), (axis, sign), _ in drafts:
        if first < 0:
            around = (
                near for cell in cells.tolist() for near, _ in beside(cell, world.size, world.wrap)
            )
            met = Counter(number for near in around if (number := int(innermost[near])) >= 0)
            if len(met) < 2:
                continue
            first, second = sorted(number for number, _ in met.most_common(2))
        ways = [
            heading[axis] * sign
            for trait, heading in (HEADINGS.items() if world.setting.top_down else ())
            if world.terrain.having(trait).flat[cells].any()
        ]
        ends = (second, first) if -1 in ways else (first, second)
        yield Connection(numbers[ends[0]], numbers[ends[1]], cells, any(ways))
