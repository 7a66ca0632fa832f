"""Tiles that have a direction, and what they become when they are turned or reflected."""

from __future__ import annotations

from collections.abc import Hashable

from levelc.algorithms.isometry import Axes, Isometry
from levelc.model.level import Tile
from levelc.model.selection import CROSSED_X, CROSSED_Z, HEADINGS, MOVEMENT_TRAITS

_HEADED = {(dx, dy, 0): trait for trait, (dx, dy) in HEADINGS.items()}


def _turned_trait(trait: str, axes: Axes) -> str:
    if trait in HEADINGS:
        return _HEADED.get(Isometry(axes).point((*HEADINGS[trait], 0)), trait)
    if trait in (CROSSED_X, CROSSED_Z) and axes[0][0] == 2:
        return CROSSED_X if trait == CROSSED_Z else CROSSED_Z
    return trait


def behaviour(tile: Tile, axes: Axes) -> Hashable:
    """Equal for two tiles that a body can't tell apart, once each is turned to its `axes`."""

    def felt(traits: frozenset[str]) -> frozenset[str]:
        return frozenset(_turned_trait(t, axes) for t in traits if t in MOVEMENT_TRAITS)

    when = tuple((tuple(values.items()), felt(traits)) for values, traits in tile.when)
    # Two kinds of door that touch open separately, even if they cost the same.
    return felt(tile.traits), when, tile.pace, tile.name if tile.effect else None
