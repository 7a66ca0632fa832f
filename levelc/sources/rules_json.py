"""The part of a level's JSON that a grammar lends: its setting and its requirements."""

from __future__ import annotations

import math
from typing import Any

from levelc.algorithms.grid import AXES
from levelc.base import limits
from levelc.model.entities import team_at
from levelc.model.level import Json, Kind, Level, Movement, Requirement, Setting, Tile
from levelc.model.mechanics import Mechanics
from levelc.model.selection import AIR, Selection
from levelc.model.state import Effect, State


def sparse(record: Any) -> dict[str, Json]:
    """A named tuple's fields, without the optional ones that are empty."""
    fields = record._asdict().items()
    return {key: value for key, value in fields if value or key not in record._field_defaults}


def _with_effect(record: Tile | Kind) -> dict[str, Json]:
    return sparse(record) | ({"effect": sparse(record.effect)} if record.effect else {})


def _tile(tile: Tile) -> dict[str, Json]:
    when = [{"state": values, "traits": sorted(traits)} for values, traits in tile.when]
    data = _with_effect(tile) | {"traits": sorted(tile.traits), "when": when}
    data["mechanics"] = sparse(tile.mechanics)
    return {key: value for key, value in data.items() if value or key not in ("when", "mechanics")}


def _requirement_to_json(requirement: Requirement) -> dict[str, Json]:
    fields, arguments = requirement._asdict().items(), requirement.arguments.items()
    data = {
        k: value for k, value in fields if value or k not in ("allow_empty", "negated", "movement")
    }
    data["arguments"] = {k: a.to_json() if isinstance(a, Selection) else a for k, a in arguments}
    return data | (
        {"movement": _movement_to_json(requirement.movement)} if requirement.movement else {}
    )


def _movement_to_json(movement: Movement) -> dict[str, Json]:
    when = [{"state": values, "constants": other} for values, other in movement.when]
    return sparse(movement) | ({"when": when} if when else {})


def rules_to_json(level: Level) -> dict[str, Json]:
    setting = level.setting
    return {
        "wrap": [axis for axis, wraps in zip(AXES, setting.wrap, strict=True) if wraps],
        "teams": setting.teams,
        "movement": _movement_to_json(setting.movement),
        **({"states": [state._asdict() for state in setting.states]} if setting.states else {}),
        **({"minecraft": setting.minecraft} if setting.minecraft else {}),
        "tiles": list(map(_tile, setting.tiles)),
        "kinds": list(map(_with_effect, setting.kinds)),
        "look": setting.look,
        "requirements": list(map(_requirement_to_json, level.requirements)),
    }


def rules_from_json(data: dict[str, Json]) -> tuple[Setting, tuple[Requirement, ...]]:
    """From data that fits the schema. Raises ValueError if it contradicts itself."""
    states = tuple(State(s["name"], s["start"], s["most"]) for s in data.get("states", ()))
    if any(state.start > state.most for state in states):
        raise ValueError("a state starts outside its range")
    if math.prod(state.most + 1 for state in states) > limits.STATE_VALUES:
        raise ValueError(f"its states have more than {limits.STATE_VALUES:,} combinations")

    def known(names: Json) -> Json:
        if unknown := set(names) - {state.name for state in states}:
            raise ValueError(f"`{min(unknown)}` is not among its states")
        return names

    def effect(record: dict[str, Json]) -> Effect | None:
        parts = record.get("effect", {})
        return Effect(**{k: tuple(known(names)) for k, names in parts.items()}) if parts else None

    def tile(t: dict[str, Json]) -> Tile:
        when = tuple((known(c["state"]), frozenset(c["traits"])) for c in t.get("when", ()))
        traits, pace = frozenset(t["traits"]), t.get("pace")
        rest = when, effect(t), pace and int(pace), t.get("properties", {})
        given = t.get("mechanics", {}).items()
        fields: Json = {k: tuple(map(int, n)) if isinstance(n, list) else n for k, n in given}
        if fault := (mechanics := Mechanics(**fields)).fault(traits, bool(when or effect(t))):
            raise ValueError(fault)
        return Tile(t["name"], traits, t["char"], t["look"], *rest, mechanics)

    def movement(m: dict[str, Json]) -> Movement:
        when = tuple((known(c["state"]), c["constants"]) for c in m.get("when", ()))
        return Movement(m["kind"], m["constants"], when)

    def requirement(r: dict[str, Json]) -> Requirement:
        given = r["arguments"].items()
        arguments = {k: Selection.from_json(a) if isinstance(a, list) else a for k, a in given}
        flags = r.get("allow_empty", False), r.get("negated", False)
        other = movement(r["movement"]) if "movement" in r else None
        if other and other.kind != data["movement"]["kind"]:
            raise ValueError(f"`{r['name']}` is judged with another kind of movement")
        return Requirement(r["name"], arguments, r["text"], r["soft"], r["program"], *flags, other)

    x, y, z = (axis in data["wrap"] for axis in AXES)
    setting = Setting(
        tiles=tuple(map(tile, data["tiles"])),
        kinds=tuple(
            Kind(k["name"], tuple(k["family"]), k["char"], k["properties"], k["look"], effect(k))
            for k in data["kinds"]
        ),
        movement=movement(data["movement"]),
        wrap=(x, y, z),
        teams=data["teams"],
        look=data["look"],
        states=states,
        minecraft=data.get("minecraft", ""),
    )
    if AIR not in setting.tile_numbers:
        raise ValueError("it has no tile called air")
    if (ends := setting.look.get("heights")) and ends[0] >= ends[1]:
        raise ValueError("the look's `heights` should rise")
    return setting, tuple(map(requirement, data["requirements"]))


def entities_to_json(level: Level) -> list[dict[str, Json]]:
    kinds, teams = level.setting.kind_named, team_at(level)
    players = {at: number for number, at in enumerate(level.spawns, 1)}
    return [
        {"kind": kind, "at": at, "properties": {**kinds[kind].properties, **own.plain}}
        | ({"links": own.links} if own.links else {})
        | ({"player": players[at]} if at in players else {})
        | ({"team": teams[at]} if at in teams else {})
        for kind, at, own in level.entities
    ]
