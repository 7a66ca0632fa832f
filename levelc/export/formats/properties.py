"""What Tiled and LDtk exports say of a level, its tiles and its entities, in plain values."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple, TypeAlias

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import position
from levelc.model.devices import FLOOR, LINK, PATH, PLATFORM, TO, Device, steps_of
from levelc.model.entities import team_at
from levelc.model.level import Connection, Entity, Json, Kind, Level, Setting, Tile
from levelc.model.properties import TEAM, Link, spelt
from levelc.model.selection import AIR, CLIMBABLE, DEADLY, ONE_WAY, SOLID
from levelc.movement.physics import FPS, TILE
from levelc.query.world import devices_in
from levelc.sources.maps.entity_paths import (
    AS_DRAWN,
    AS_WRITTEN,
    HITBOX_NAMES,
    LOOPS,
    WIDTH,
    own_of_drawn,
    role_of,
    rounded,
)
from levelc.sources.maps.entity_properties import link_offset
from levelc.sources.maps.map_file import AS_JSON, LEVELC, MOVEMENT_PREFIX
from levelc.sources.maps.tile_shapes import mechanics_properties
from levelc.sources.rules_json import rules_to_json

Properties: TypeAlias = dict[str, bool | int | float | str]

_ART = ("art", "top", "bottom", "side")


def compact(data: Json) -> str:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))


def plain(values: Mapping[str, Json]) -> Properties:
    """Lists, records, and numbers past the editors' 32 bits, become JSON text."""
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
        | plain(tile.properties)
        | _effects(tile)
        | mechanics_properties(tile.mechanics)
        | ({"pace": tile.pace / ONE} if tile.pace else {})
        | plain({"when": when} if when else {})
    )


def of_kind(kind: Kind) -> Properties:
    family = {"family": ",".join(kind.family)} if len(kind.family) > 1 else {}
    # An entity that has a team says which, by number.
    own = {key: value for key, value in kind.properties.items() if key != TEAM or value is not True}
    return plain(family | _undrawn(kind, own)) | _effects(kind)


def _undrawn(kind: Kind, own: Mapping[str, Json]) -> dict[str, Json]:
    """Without those that a device shows by its shape, a line or a reference."""
    if not (role := role_of(kind, own)):
        return dict(own)
    return {
        HITBOX_NAMES.get(k, k): value for k, value in own.items() if k not in _drawn_names(role)
    }


def _drawn_names(role: str) -> tuple[str, ...]:
    return (TO,) if role == LINK else (PATH, LOOPS, *[WIDTH] * (role == PLATFORM))


def _drawn(level: Level, entity: Entity, device: Device, side: int) -> dict[str, Json]:
    """What an editor shows of a device, and so what is read back."""
    if device.role == LINK:
        return {TO: link_offset(entity.at, position(device.target, level.size))}
    given, (x, y, _) = level.properties_of(entity), entity.at
    if is_floor := given.get(PATH) == FLOOR:
        steps = [(to_x - x, to_y - y) for to_x, to_y in device.points[1:]]
    else:
        steps = steps_of(given.get(PATH, ()))
    loops = len(steps) > 1 and (is_floor or given.get(LOOPS) is True)
    drawn = {PATH: [list(step) for step in steps], LOOPS: loops}
    if device.role == PLATFORM:  # LDtk's sizes are whole pixels.
        drawn[WIDTH] = rounded(max(1, round(given.get(WIDTH, 1) * side)) / side)
    return drawn


def _as_written(kind: Kind, entity: Entity, role: str, drawn: dict[str, Json]) -> Properties:
    """Empty if its own properties follow from the drawing."""
    own = {name: value for name, value in entity.properties.items() if name in _drawn_names(role)}
    if isinstance(own.get(TO), Link) or spelt(own) == spelt(own_of_drawn(kind, drawn)):
        return {}
    return {AS_WRITTEN: compact(own), AS_DRAWN: compact(drawn)}


class Exported(NamedTuple):
    """An entity, with its feet in cells from the top left. `links` index the level's entities.

    `drawn` has a device's `path`, `loops` and `width`.
    """

    kind: Kind
    x: float
    y: float
    values: Properties
    links: dict[str, int]
    drawn: dict[str, Json]


def entities(level: Level, side: int) -> Iterator[Exported]:
    setting, teams = level.setting, team_at(level)
    players = {at: number for number, at in enumerate(level.spawns, 1)}
    numbers = {entity.at: number for number, entity in enumerate(level.entities)}
    has_devices = any(role_of(setting.kind_named[e.kind], e.properties) for e in level.entities)
    devices = {position(d.cell, level.size): d for d in (devices_in(level) if has_devices else ())}
    for entity in level.entities:
        (name, at, own), drawn = entity, {}
        kind, targets = setting.kind_named[name], own.links
        values = of_kind(kind) | plain(_undrawn(kind, own.plain))
        if role := role_of(kind, own):
            drawn = _drawn(level, entity, devices[at], side) if at in devices else {}
            values |= _as_written(kind, entity, role, drawn)
        if TO in drawn:
            targets[TO] = position(devices[at].target, level.size)
        values |= {"player": players[at]} if at in players else {}
        values |= {TEAM: teams[at]} if at in teams else {}
        links = {key: numbers[target] for key, target in targets.items()}
        values = {key: value for key, value in values.items() if key not in links}
        yield Exported(
            kind, at[0] + 0.5, level.size[1] - at[1] - setting.top_down / 2, values, links, drawn
        )


def of_connection(connection: Connection, level: Level) -> Properties:
    return {"one_way": connection.one_way, "gates": ",".join(level.gates(connection))}


def _without_art(record: Json) -> Json:
    look = {key: value for key, value in record["look"].items() if key not in _ART}
    if "art" in record["look"] and record.get("traits") == [] and record["name"] != AIR:
        look.setdefault("color", "#00000000")  # Or a tuft of grass would be drawn as a box.
    return record | {"look": look}


def _as_json(level: Level) -> list[str]:
    """The entities' properties that some editor can hold only as text, though they aren't text."""
    owners = [
        *(kind.properties for kind in level.setting.kinds),
        *(e.properties.plain for e in level.entities),
    ]
    types = defaultdict[str, set[type]](set)
    found = set[str]()
    for values in owners:
        for name, value in plain(values).items():
            types[name].add(int if type(value) is float else type(value))
            found |= {name} if value is not values[name] else set()
    return sorted(found.union(name for name in types if len(types[name]) > 1 and name != TEAM))


def of_level(level: Level, **extra_rules: Json) -> Properties:
    setting, rules = level.setting, rules_to_json(level)
    rules |= {key: list(map(_without_art, rules[key])) for key in ("tiles", "kinds")}
    # Neither editor holds a level's heights.
    rules["requirements"] = [
        stored
        for stored, line in zip(rules["requirements"], level.requirements, strict=True)
        if not line.reads_heights
    ]
    rules |= {AS_JSON: names} if (names := _as_json(level)) else {}
    return {
        "movement": setting.movement.kind,
        **{MOVEMENT_PREFIX + name: value for name, value in setting.movement.constants.items()},
        "units_per_tile": TILE,
        "frames_per_second": FPS,
        "wrap_x": setting.wrap[0],
        "wrap_y": setting.wrap[1],
        LEVELC: compact(rules | extra_rules),
    }
