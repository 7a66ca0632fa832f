"""What is found in each column of some terrain."""

from __future__ import annotations

from typing import NamedTuple

from levelc.level.grid import Array
from levelc.level.site import Area


class Survey(NamedTuple):
    """Arrays are indexed [x, z] from the area's corner. Heights are the world's y of a block."""

    area: Area
    present: Array
    ground: Array  # The top block of natural ground, under any water, plants, trees or buildings.
    surface: Array  # The top block of water, ice or lava, and elsewhere the ground.
    top: Array  # The highest block of any kind.
    wet: Array  # Under water or its ice.
    molten: Array
    built: Array  # Something stands here, or just below the ground, that nature doesn't make.
    wooded: Array  # Part of a tree is in the column.
    biome: Array
    biome_names: tuple[str, ...]
