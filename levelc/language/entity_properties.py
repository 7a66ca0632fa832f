"""The properties that a grammar may give to one entity, as in `lift(range = 8)`."""

from __future__ import annotations

from typing import Any

from levelc.base import limits
from levelc.base.errors import InputError, near_miss
from levelc.language import values as v
from levelc.language.values import Value
from levelc.model.devices import ACTS_AS, PROPERTIES, device_of
from levelc.model.entities import own_properties
from levelc.model.level import Setting
from levelc.model.properties import NO_PROPERTIES, TEAM, Properties
from levelc.model.selection import SPAWN, Op, Selection
from levelc.model.state import Effect

# Pictures, proofs and exports read these from the kind alone.
OF_KIND = ("char", "color", "colour", "art", "block", "mario", "family", "player", *Effect._fields)


def entity_property(name: str, value: Value) -> Any:
    """Data for the game, or a selection of entities, of which it will refer to the nearest."""
    if name in OF_KIND:
        hint = f"declare another kind, as in `entity other is powerup {{ {name} = ... }}`"
        raise InputError(f"all entities of a kind have the same `{name}`", hints=[hint])
    if name == TEAM and v.is_number(value):
        return v.whole_between(value, 1, limits.PLAYERS, f"a team from 1 to {limits.PLAYERS}")
    if isinstance(value, Selection) and value.named(Op.ENTITY) and name != TEAM:
        return v.selection(value)
    return v.to_json(value)


def given_properties(setting: Setting, entity: Selection) -> Properties:
    """Those of an entity that is about to be put or placed."""
    if not entity.properties:
        return NO_PROPERTIES
    kind = setting.kind_named[entity.args[0]]
    if SPAWN in kind.family and TEAM in entity.properties:
        hint = "the `teams` line shares the spawns out, from left to right"
        raise InputError("a spawn can't be given a `team`", hints=[hint])
    known = [*kind.properties, *(PROPERTIES if ACTS_AS in kind.properties else ())]
    if ACTS_AS in entity.properties:
        raise InputError(f"all entities of a kind have the same `{ACTS_AS}`")
    device_of(setting, (1, 1, 1), kind.name, 0, {**kind.properties, **entity.properties})
    for name in entity.properties:
        if name not in known and (hints := near_miss(name, known)):
            declare = f"if it is another property, give it a value in the `entity {kind.name}` line"
            raise InputError(f"`{kind.name}` has no `{name}`", hints=[*hints, declare])
    return own_properties(kind, entity.properties)
