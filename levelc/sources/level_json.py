"""Reading a saved level. level.schema.json is its published schema."""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from levelc.algorithms.grid import Array, Vec, distinct, is_inside, ranges, vec
from levelc.base.errors import InputError, Source
from levelc.base.json_text import parse, validate
from levelc.model.entities import own_properties
from levelc.model.geometry import Geometry, checked_size
from levelc.model.level import Connection, Entity, Json, Level, Region, Route
from levelc.model.properties import Link
from levelc.model.report import Decision, Player, Report, Verdict, Violation
from levelc.sources.rules_json import entities_to_json, rules_from_json

FORMAT = "levelc/1"
SCHEMA = Path(__file__).with_name("level.schema.json")


def _without_bulk(data: dict[str, Json]) -> dict[str, Json]:
    """The grid and lists of cells are by far the largest parts, and are quicker to check by hand.

    A list of cells that is at fault stays in, for the schema to say what is wrong with it.
    """

    def emptied(parts: Json, length: int) -> Json:
        def is_sound(cells: Json) -> bool:
            return (
                isinstance(cells, list)
                and all(type(cell) is list and len(cell) == length for cell in cells)
                and set(map(type, chain.from_iterable(cells))) <= {int}
                and all(min(cell[3:], default=1) > 0 for cell in cells)
            )

        if not isinstance(parts, list):
            return parts
        return [
            {**part, "cells": []}
            if isinstance(part, dict) and is_sound(part.get("cells"))
            else part
            for part in parts
        ]

    light: dict[str, Json] = data | {key: [] for key in ("grid", "heights") if key in data}
    light |= {key: emptied(data[key], 4) for key in ("regions", "connections") if key in data}
    if isinstance(report := data.get("report"), dict) and "decisions" in report:
        light["report"] = report | {"decisions": emptied(report["decisions"], 3)}
    return light


def decode(source: Source) -> Level:
    data = parse(source, FORMAT)
    try:
        validate(_without_bulk(data), json.loads(SCHEMA.read_text(encoding="utf-8")))
        level = _level(data)
        _refuse_lost_edits(data["entities"], level)
        return level
    except ValueError as error:
        raise InputError(f"{source.name} is damaged: {error}") from None


def _level(data: dict[str, Json]) -> Level:
    size = checked_size(vec(data["size"]), "heights" in data)
    setting, requirements = rules_from_json(data)
    grid = _grid(data["grid"], size, len(setting.tiles))

    def inside(at: list[int]) -> Vec:
        if not is_inside(at, size):
            raise ValueError(f"{at} lies outside the level")
        return vec(at)

    def entity(found: dict[str, Json]) -> Entity:
        if found["kind"] not in setting.kind_named:
            raise ValueError(f"`{found['kind']}` is not among its kinds of entity")
        links = {name: Link(inside(at)) for name, at in found.get("links", {}).items()}
        own = own_properties(setting.kind_named[found["kind"]], found.get("properties", {}) | links)
        return Entity(found["kind"], inside(found["at"]), own)

    entities = sorted(map(entity, data["entities"]), key=lambda e: e.at)
    if loose := {at for e in entities for at in e.properties.links.values()} - {
        e.at for e in entities
    }:
        raise ValueError(f"a link leads to {list(min(loose))}, where there is no entity")
    if len({entity.at for entity in entities}) < len(entities):
        raise ValueError("two entities share a cell")

    def cells(runs: list[list[int]]) -> Array:
        for x, y, z, n in runs:
            if not (0 <= x <= size[0] - n and 0 <= y < size[1] and 0 <= z < size[2]):
                inside([x, y, z])
                inside([size[0], y, z])
        xs, ys, zs, lengths = np.array(runs, np.intp).reshape(-1, 4).T
        rows = np.repeat(ys * size[2] + zs, lengths)
        return distinct(ranges(xs, lengths) * size[1] * size[2] + rows)

    regions = [
        Region(r["name"], cells(r["cells"]), r["parent"], r["attributes"]) for r in data["regions"]
    ]
    connections = [
        Connection(c["first"], c["second"], cells(c["cells"]), c["one_way"])
        for c in data.get("connections", ())
    ]
    if any(max(c.first, c.second) >= len(regions) for c in connections):
        raise ValueError("a connection leads to a region that it doesn't have")
    routes = [
        Route(
            inside(r["start"]),
            inside(r["end"]),
            r["frames"],
            tuple(map(tuple, r["inputs"])),
            tuple((frame, inside(at)) for frame, at in r.get("uses", ())),
        )
        for r in data.get("routes", ())
    ]
    return Level(
        setting=setting,
        grid=grid,
        entities=tuple(entities),
        regions=tuple(regions),
        requirements=requirements,
        connections=tuple(connections),
        recipe=data["recipe"],
        report=_report(data["report"]),
        routes=tuple(routes) if "routes" in data else None,
        origin=vec(data["origin"]),
        heights=_heights(data["heights"], setting.geometry(size)) if "heights" in data else None,
    )


def _entries(found: Json, length: int, path: str, size: Vec) -> Iterator[tuple[Json, str]]:
    """Those of a list that must have a certain length, each with its own path."""
    if not isinstance(found, list) or len(found) != length:
        raise ValueError(f"{path} should be a list of {length}, for a size of {list(size)}")
    return ((entry, f"{path}[{index}]") for index, entry in enumerate(found))


def _heights(rows: Json, geometry: Geometry) -> Array:
    size = geometry.size
    for row, path in _entries(rows, geometry.plan_size[1], "heights", size):
        is_sound = isinstance(row, list) and len(row) == size[0] and set(map(type, row)) == {int}
        if not is_sound or not -(2**31) <= min(row) <= max(row) < 2**31:
            raise ValueError(f"{path} should be {size[0]} whole numbers of 32 bits, in thousandths")
    return geometry.from_north_first(np.array(rows, np.int32))


def _grid(layers: Json, size: Vec, tiles: int) -> Array:
    for layer, layer_path in _entries(layers, size[2], "grid", size):
        for row, row_path in _entries(layer, size[1], layer_path, size):
            numbers = _entries(row, size[0], row_path, size)
            if set(map(type, row)) == {int} and 0 <= min(used := set(row)) <= max(used) < tiles:
                continue
            for number, path in numbers:
                if type(number) is not int or not 0 <= number < tiles:
                    raise ValueError(f"{path} should index `tiles`, from 0 to {tiles - 1}")
    return np.ascontiguousarray(np.array(layers, np.uint16)[:, ::-1].transpose(2, 1, 0))


def _refuse_lost_edits(stored: list[dict[str, Json]], level: Level) -> None:
    """These follow from other keys, so an edit to one would be silently undone."""
    derived = {entity["at"]: entity for entity in entities_to_json(level)}
    for entity in stored:
        expected = derived[vec(entity["at"])]
        if entity.get("team", expected.get("team")) == expected.get("team"):
            continue
        if "player" not in expected:
            raise ValueError(f"the team at {entity['at']} differs from that in its `properties`")
        if level.setting.teams:
            raise ValueError(f"the team at {entity['at']} is wrong: teams go from left to right")


def _report(data: dict[str, Json]) -> Report:
    def violation(found: dict[str, Json]) -> Violation:
        at = vec(found["at"]) if found["at"] else None
        cells = tuple(map(vec, found["cells"]))
        return Violation(found["reason"], at, found["message"], cells, found.get("ruling", ""))

    def verdict(found: dict[str, Json]) -> Verdict:
        violations = tuple(map(violation, found["violations"]))
        if found["judged"]:
            return Verdict(found["text"], found["soft"], violations)
        # Up to 0.3.0, a file didn't say what was missing, and that never failed a level.
        missing, skipped = found.get("missing") or "something was empty", found.get("skipped", True)
        return Verdict(found["text"], found["soft"], violations, missing, skipped)

    return Report(
        requirements={name: verdict(found) for name, found in data["requirements"].items()},
        players=tuple(
            Player(vec(p["spawn"]), *(p[key] for key in Player._fields[1:]))
            for p in data["players"]
        ),
        decisions=tuple(
            Decision(d["outcome"], d["what"], tuple(map(vec, d["cells"])), d["line"])
            for d in data["decisions"]
        ),
        attempts=data["attempts"],
    )
