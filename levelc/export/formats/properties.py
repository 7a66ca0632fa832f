"""What Tiled and LDtk exports say of a level, its tiles and its entities, in plain values."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from typing import TypeAlias

from levelc.algorithms.fixed_point import ONE
from levelc.model.level import Connection, Json, Kind, Level, Setting, Tile
from levelc.model.selection import AIR, CLIMBABLE, DEADLY, ONE_WAY, SOLID
from levelc.movement.physics import FPS, TILE
from levelc.sources.maps.map_file import LEVELC, MOVEMENT_PREFIX
from levelc.sources.rules_json import rules_to_json

Properties: TypeAlias = dict[str, bool | int | float | str]

_ART = ("art", "top", "bottom", "side")


def compact(data: Json) -> str:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))


def plain(values: Mapping[str, Json]) -> Properties:
    """Lists, and numbers past the editors' 32 bits, become JSON text."""
    return {
        name: value
        if isinstance(value, str | float) or (isinstance(value, int) and abs(value) < 2**31)
        else compact(value)
        for name, value in values.items()
    }


def _effects(owner: Tile | Kind) -> Properties:
    parts = owner.effect._asdict() if owner.effect else {}
    return {name: ",".join(states) for name, states in parts.items() if states}


def of_tile(tile: Tile, setting: Setting) -> Properties:
    traits = {SOLID, DEADLY, ONE_WAY, CLIMBABLE}.union(*(t.traits for t in setting.tiles))
    when = [{"state": values, "traits": sorted(others)} for values, others in tile.when]
    return (
        plain({trait: trait in tile.traits for trait in sorted(traits)})
        | _effects(tile)
        | ({"pace": tile.pace / ONE} if tile.pace else {})
        | plain({"when": when} if when else {})
    )


def of_kind(kind: Kind) -> Properties:
    family = {"family": ",".join(kind.family)} if len(kind.family) > 1 else {}
    return plain(family | dict(kind.properties)) | _effects(kind)


def entities(level: Level) -> Iterator[tuple[Kind, float, float, Properties]]:
    """Each with where its feet are, in cells from the top left."""
    setting, players = level.setting, {at: number for number, at in enumerate(level.spawns)}
    for name, at in level.entities:
        properties = of_kind(kind := setting.kind_named[name])
        if at in players:
            team = setting.team_of(players[at], len(players))
            properties |= {"player": players[at] + 1, "team": team + 1}
        yield kind, at[0] + 0.5, level.size[1] - at[1] - setting.top_down / 2, properties


def of_connection(connection: Connection, level: Level) -> Properties:
    return {"one_way": connection.one_way, "gates": ",".join(level.gates(connection))}


def _without_art(record: Json) -> Json:
    look = {key: value for key, value in record["look"].items() if key not in _ART}
    if "art" in record["look"] and record.get("traits") == [] and record["name"] != AIR:
        look.setdefault("color", "#00000000")  # Or a tuft of grass would be drawn as a box.
    return record | {"look": look}


def of_level(level: Level, **extra_rules: Json) -> Properties:
    setting, rules = level.setting, rules_to_json(level)
    rules |= {key: list(map(_without_art, rules[key])) for key in ("tiles", "kinds")}
    return {
        "movement": setting.movement.kind,
        **{MOVEMENT_PREFIX + name: value for name, value in setting.movement.constants.items()},
        "units_per_tile": TILE,
        "frames_per_second": FPS,
        "wrap_x": setting.wrap[0],
        "wrap_y": setting.wrap[1],
        LEVELC: compact(rules | extra_rules),
    }
