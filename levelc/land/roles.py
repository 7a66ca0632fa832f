"""What each block is to a survey, from the table in nature.txt."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum, auto
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from levelc.algorithms.grid import Array
from levelc.base.errors import InputError
from levelc.model.block import Block, parse

AIR, GROUND, COVER, TRUNK, FOLIAGE, WATER, LAVA, BUILT = range(8)


class BlockKind(IntEnum):
    """Finer than a role. The kinds of each role follow one another, in the order of roles."""

    AIR = 0
    SOIL = auto()
    SAND = auto()
    SNOWFIELD = auto()
    ROCK = auto()
    MASONRY = auto()
    PLANT = auto()
    SNOW = auto()
    VINE = auto()
    HANGING = auto()
    LOG = auto()
    STEM = auto()
    LEAVES = auto()
    CAP = auto()
    ROOTS = auto()
    FRUIT = auto()
    WATER = auto()
    ICE = auto()
    LAVA = auto()
    BUILT = auto()


_FIRST_OF_ROLE = ("AIR", "SOIL", "PLANT", "LOG", "LEAVES", "WATER", "LAVA", "BUILT")
ROLE_OF_KIND = np.cumsum([kind.name in _FIRST_OF_ROLE for kind in BlockKind], dtype=np.uint8) - 1


def block_of(state: str) -> Block:
    """A name that can't be read, as a mod or a grammar may give, is taken as it stands."""
    try:
        return parse(state)
    except InputError:
        return Block(state)


@cache
def _patterns() -> list[tuple[str, BlockKind]]:
    lines = Path(__file__).with_name("nature.txt").read_text(encoding="utf-8").splitlines()
    rows = (line.split() for line in lines if line and line[0] != "#")
    return [(pattern, BlockKind[kind.upper()]) for kind, *patterns in rows for pattern in patterns]


@lru_cache(maxsize=4096)
def _listed(id: str) -> BlockKind:
    # A mod's ores are ground, or every hillside would count as built. Its other blocks are unknown.
    open_to_mods = ":" not in id or id.endswith("_ore")
    for pattern, kind in _patterns():
        if fnmatchcase(id, pattern) if open_to_mods else id == pattern:
            return kind
    return BlockKind.BUILT


@lru_cache(maxsize=16384)
def kind_of(state: str) -> BlockKind:
    block = block_of(state)
    kind = _listed(block.id)
    if block.get("persistent") == "true":
        return BlockKind.BUILT
    if ROLE_OF_KIND[kind] == COVER and block.get("waterlogged") == "true":
        return BlockKind.WATER
    return BlockKind.HANGING if kind == BlockKind.PLANT and block.get("hanging") == "true" else kind


def kinds(palette: Sequence[str]) -> Array:
    return np.array([kind_of(state) for state in palette], np.uint8)


def holds_water(palette: Sequence[str]) -> Array:
    """Water, and whatever else leaves water behind when it is taken away."""
    logged = [block_of(state).get("waterlogged") == "true" for state in palette]
    found: Array = (ROLE_OF_KIND[kinds(palette)] == WATER) | np.array(logged, bool)
    return found


def species_of(state: str) -> str:
    """Of a log or of leaves, such as oak, dark_oak or mushroom."""
    id = block_of(state).id
    if "mushroom" in id:
        return "mushroom"
    if "poplar" in id:  # Its leaves come in three colours.
        return "poplar"
    return "pale_oak" if id == "creaking_heart" else id.removeprefix("flowering_").rsplit("_", 1)[0]
