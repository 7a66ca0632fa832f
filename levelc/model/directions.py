"""Tiles that have a direction, and what they become when they are turned or reflected."""

from __future__ import annotations

from collections.abc import Hashable

from levelc.algorithms.isometry import UNTURNED, Axes, Isometry
from levelc.base.errors import InputError
from levelc.model.level import Setting, Tile
from levelc.model.selection import CROSSED_X, CROSSED_Z, HEADINGS, MOVEMENT_TRAITS

_HEADED = {(dx, dy, 0): trait for trait, (dx, dy) in HEADINGS.items()}


def _turned_trait(trait: str, axes: Axes) -> str:
    if trait in HEADINGS:
        return _HEADED.get(Isometry(axes).point((*HEADINGS[trait], 0)), trait)
    if trait in (CROSSED_X, CROSSED_Z) and axes[0][0] == 2:
        return CROSSED_X if trait == CROSSED_Z else CROSSED_Z
    return trait


def _traits(tile: Tile, axes: Axes, only_movement: bool = False) -> Hashable:
    """Those that it has in each state, once it is turned."""
    return tuple(
        (
            tuple(values.items()),
            frozenset(
                _turned_trait(t, axes) for t in traits if t in MOVEMENT_TRAITS or not only_movement
            ),
        )
        for values, traits in (({}, tile.traits), *tile.when)
    )


def behaviour(tile: Tile, axes: Axes) -> Hashable:
    """Equal for two tiles that a body can't tell apart, once each is turned to its `axes`."""
    # Two kinds of door that touch open separately, even if they cost the same.
    traits, door = _traits(tile, axes, only_movement=True), tile.name if tile.effect else None
    return traits, tile.pace, door, tile.mechanics.turned(axes)


def has_direction(tile: Tile) -> bool:
    every = tile.traits.union(*(traits for _, traits in tile.when))
    return tile.mechanics.has_direction or not every.isdisjoint((*HEADINGS, CROSSED_X, CROSSED_Z))


def turned_tile(setting: Setting, number: int, isometry: Isometry) -> int:
    """The tile that is the same but for its direction. Several such pair off in their order."""
    tile = setting.tiles[number]

    def key(tile: Tile, axes: Axes) -> Hashable:
        return _traits(tile, axes), tile.pace, tile.effect, tile.mechanics.turned(axes)

    def alike(axes: Axes) -> list[int]:
        return [n for n, t in enumerate(setting.tiles) if key(t, UNTURNED) == key(tile, axes)]

    if turned := alike(isometry.axes):
        return turned[min(alike(UNTURNED).index(number), len(turned) - 1)]
    if isometry.reflects:  # Grammars from before mirrors turned tiles may have no such tile.
        return number
    traits = ", ".join(sorted(_turned_trait(trait, isometry.axes) for trait in tile.traits))
    hint = f"declare a tile that is the same, but with the traits {{ {traits} }}"
    raise InputError(f"`{tile.name}` has a direction, and no tile to turn into", hints=[hint])
