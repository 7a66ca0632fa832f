"""The tiles of a Minecraft level, which grow as its rules write blocks in new states."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

from levelc.algorithms.grid import Vec
from levelc.base import limits
from levelc.base.errors import InputError
from levelc.minecraft import catalogue, neighbour_states
from levelc.minecraft.rotation import Axes
from levelc.model.block import parse
from levelc.model.level import Setting


@lru_cache(maxsize=16384)
def placed(name: str, axes: Axes) -> tuple[tuple[Vec, str], ...]:
    """A block as it lies in a scope with these axes, and then any other half, each at an offset."""
    block = catalogue.turned(parse(name), axes)
    other = neighbour_states.partner(block)
    return ((0, 0, 0), str(block)), *([(other[0], str(other[1]))] if other else [])


def with_block(setting: Setting, name: str) -> Setting:
    if name in setting.tile_numbers:
        return setting
    if len(setting.tiles) >= limits.TILE_KINDS:
        raise InputError(f"a level can't have more than {limits.TILE_KINDS:,} states of blocks")
    return replace(
        setting, tiles=(*setting.tiles, catalogue.tile_of(parse(name))._replace(name=name))
    )
