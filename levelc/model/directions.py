"""Tiles and entities that have a direction, and what they become when turned or reflected."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from levelc.algorithms.isometry import UNTURNED, Axes, Isometry
from levelc.base.errors import InputError
from levelc.model.devices import ACTS_AS, FLOOR, PATH, steps_of
from levelc.model.level import Setting, Tile
from levelc.model.selection import CROSSED_X, CROSSED_Z, HEADINGS, MOVEMENT_TRAITS, Op, Selection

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


def _likeness(tile: Tile, other: Tile) -> tuple[int, int]:
    """How many looks and properties two tiles share, and then how many words of their names."""
    own, theirs = ({**t.look, **t.properties} for t in (tile, other))
    same = sum(own[name] == theirs[name] for name in own.keys() & theirs.keys())
    return same - len(own.keys() ^ theirs.keys()), len(
        {*tile.name.split("_")} & {*other.name.split("_")}
    )


def _likest(tile: Tile, others: Sequence[Tile]) -> list[Tile]:
    most = max((_likeness(tile, other) for other in others), default=None)
    return [other for other in others if _likeness(tile, other) == most]


def turned_tile(setting: Setting, number: int, isometry: Isometry) -> int:
    """The tile that is the same but for its direction. Several such pair off in their order.

    Tiles with mechanics pair only if each is the most like the other, so stone never turns to ice.
    """
    tile, axes = setting.tiles[number], isometry.axes

    def key(tile: Tile, axes: Axes) -> Hashable:
        return _traits(tile, axes), tile.pace, tile.effect, tile.mechanics.turned(axes)

    if key(tile, axes) == key(tile, UNTURNED):
        return number
    alike, turned = (
        [other for other in setting.tiles if key(other, UNTURNED) == wanted]
        for wanted in (key(tile, UNTURNED), key(tile, axes))
    )
    if tile.mechanics.has_direction:
        turned = [other for other in _likest(tile, turned) if tile in _likest(other, alike)]
        alike = _likest(turned[0], alike) if turned else []
    if turned:
        return setting.tile_numbers[turned[min(alike.index(tile), len(turned) - 1)].name]
    if tile.mechanics.has_direction:
        hint = f"declare a tile that looks the same, but has {_turned_mechanics(tile, axes)}"
    elif isometry.reflects:  # Grammars from before mirrors turned tiles may have no such tile.
        return number
    else:
        traits = ", ".join(sorted(_turned_trait(trait, axes) for trait in tile.traits))
        hint = f"declare a tile that is the same, but with the traits {{ {traits} }}"
    raise InputError(f"`{tile.name}` has a direction, and no tile to turn into", hints=[hint])


def _turned_mechanics(tile: Tile, axes: Axes) -> str:
    own, turned = tile.mechanics, tile.mechanics.turned(axes)
    words = {
        "its `slope` reversed": own.slope != turned.slope,
        "the opposite `push`": own.push != turned.push,
        f'`faces = "{turned.faces}"`': own.faces != turned.faces,
        "its `hitbox` turned": own.hitbox != turned.hitbox and own.faces == turned.faces,
    }
    return " and ".join(text for text, applies in words.items() if applies) or "its traits turned"


def turned_entity(setting: Setting, entity: Selection, axes: Axes) -> Selection:
    """With the `path` of a device turned, whether that is its own or its kind's."""
    given = {**setting.kind_named[entity.args[0]].properties, **entity.properties}
    if ACTS_AS not in given or given.get(PATH, FLOOR) == FLOOR:
        return entity
    steps = steps_of(given[PATH])
    turned = [Isometry(axes).point((*step, 0))[:2] for step in steps]
    if turned == steps:
        return entity
    path = [list(step) for step in turned]
    return entity.with_properties({PATH: path[0] if type(given[PATH][0]) is int else path})


def turned_selection(setting: Setting, selection: Selection, axes: Axes) -> Selection:
    """What a step or a drawing means by some tiles or an entity, when it is turned to `axes`.

    One-way tiles keep their compass points, which only copies turn.
    """

    def turned(part: Selection) -> Selection | None:
        if part.op == Op.ENTITY:
            return turned_entity(setting, part, axes)
        number = setting.tile_numbers.get(part.args[0]) if part.op == Op.TILE else None
        if number is None or not setting.tiles[number].mechanics.has_direction:
            return None
        return Selection(
            Op.TILE, (setting.tiles[turned_tile(setting, number, Isometry(axes))].name,)
        )

    return selection if axes == UNTURNED else selection.rewritten(turned)
