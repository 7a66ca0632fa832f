"""The whole level as JSON. level.schema.json is its published schema."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from levelc.algorithms.grid import Array, Vec, checked_size, distinct, ranges, vec
from levelc.base.errors import InputError, Source, Span
from levelc.export.formats import Encoding
from levelc.model.level import Connection, Entity, Json, Level, Region, Route
from levelc.model.report import Decision, Player, Report, Verdict, Violation
from levelc.model.surface import from_north_first, north_first
from levelc.sources.rules_json import rules_from_json, rules_to_json, sparse

FORMAT = "levelc/1"
SCHEMA = Path(__file__).with_name("level.schema.json")
_LINE = 100


def _entities(level: Level) -> list[dict[str, Json]]:
    setting = level.setting
    spawns = {at: number for number, at in enumerate(level.spawns)}
    return [
        {"kind": kind, "at": at, "properties": setting.kind_named[kind].properties}
        | (
            {"player": spawns[at] + 1, "team": setting.team_of(spawns[at], len(spawns)) + 1}
            if at in spawns
            else {}
        )
        for kind, at in level.entities
    ]


def to_json(level: Level) -> dict[str, Json]:
    return _document(level, _rows(level).tolist(), _height_rows(level))


def _height_rows(level: Level) -> list[list[int]] | None:
    rows = None if level.heights is None else north_first(level.heights, level.size[2] == 1)
    return None if rows is None else list(rows.tolist())


def _rows(level: Level) -> Array:
    return level.grid.transpose(2, 1, 0)[:, ::-1]


def _document(level: Level, grid: Json, heights: Json) -> dict[str, Json]:
    optional = {
        "connections": [
            connection._asdict()
            | {"cells": runs_of(connection.cells, level.size), "gates": level.gates(connection)}
            for connection in level.connections
        ]
        or None,
        "routes": level.routes and [sparse(route) for route in level.routes],
    }
    rules = rules_to_json(level)
    return {
        "format": FORMAT,
        "recipe": level.recipe,
        "fingerprint": level.fingerprint,
        "size": level.size,
        "origin": level.origin,
        "wrap": rules["wrap"],
        "teams": rules["teams"],
        "grid": grid,
        **({} if level.heights is None else {"heights": heights}),
        "entities": _entities(level),
        "regions": [
            region._asdict() | {"cells": runs_of(region.cells, level.size)}
            for region in level.regions
        ],
        "report": level.report.to_json(),
        **rules,
    } | {key: value for key, value in optional.items() if value is not None}


def runs_of(cells: Array, size: Vec) -> list[list[int]]:
    """[x, y, z, length] for each run of cells along x."""
    x, y, z = np.unravel_index(np.asarray(cells, np.intp), size)
    keys = np.sort((z * size[1] + y) * (size[0] + 1) + x)  # Rows are kept apart by a gap.
    firsts = np.flatnonzero(np.diff(keys, prepend=-2) != 1)
    z, y, x = np.unravel_index(keys[firsts], (size[2], size[1], size[0] + 1))
    runs: list[list[int]] = np.column_stack([x, y, z, np.diff(firsts, append=len(keys))]).tolist()
    return runs


def dumps(data: Json, indent: str = "") -> str:
    """Indented, but with rows of numbers and other short things on one line each."""
    flat = json.dumps(data, ensure_ascii=False)
    parts = (
        list(data.values())
        if isinstance(data, dict)
        else data
        if isinstance(data, list | tuple)
        else ()
    )
    if len(flat) <= _LINE or not (
        isinstance(data, dict) or any(isinstance(p, dict | list | tuple) for p in parts)
    ):
        return flat
    inner = indent + "  "
    keys = (
        [json.dumps(key, ensure_ascii=False) + ": " for key in data]
        if isinstance(data, dict)
        else [""] * len(parts)
    )
    lines = ",\n".join(
        inner + key + dumps(part, inner) for key, part in zip(keys, parts, strict=True)
    )
    return f"{flat[0]}\n{lines}\n{indent}{flat[-1]}"


def encode(level: Level, encoding: Encoding) -> bytes:
    if level.size[0] <= _LINE // 3:
        return (dumps(to_json(level)) + "\n").encode()
    # Each row has a line to itself, and is spelt once however often it occurs.
    names, lines = list(map(str, range(len(level.setting.tiles)))), dict[bytes, str]()

    def spelt(row: Array) -> str:
        if (key := row.tobytes()) not in lines:
            lines[key] = f"      [{', '.join(map(names.__getitem__, row.tolist()))}]"
        return lines[key]

    layers = ("    [\n" + ",\n".join(map(spelt, layer)) + "\n    ]" for layer in _rows(level))
    grid = '\n  "grid": [\n' + ",\n".join(layers) + "\n  ]"
    text = dumps(_document(level, None, None))
    if level.heights is not None:
        rows = north_first(level.heights, level.size[2] == 1)
        listed = ",\n    ".join(json.dumps(row.tolist(), separators=(",", ":")) for row in rows)
        text = text.replace('\n  "heights": null', f'\n  "heights": [\n    {listed}\n  ]', 1)
    return (text.replace('\n  "grid": null', grid, 1) + "\n").encode()


def _once_each(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
    """Readers disagree about which of two equal keys counts."""
    if len(found := dict(pairs)) < len(pairs):
        keys = [key for key, _ in pairs]
        raise InputError(
            f'the key "{Counter(keys).most_common(1)[0][0]}" appears twice in one object'
        )
    return found


def parse(source: Source, wanted: str) -> dict[str, Json]:
    """The object in a file, if its `format` is the wanted one."""
    try:
        # Some tools write whole numbers as 3.0.
        data = json.loads(
            source.text,
            object_pairs_hook=_once_each,
            parse_float=lambda t: int(f) if (f := float(t)).is_integer() else f,
        )
    except json.JSONDecodeError as error:
        raise InputError(
            f"this is not valid JSON: {error.msg}", Span(source, error.pos, error.pos + 1)
        ) from None
    except (ValueError, RecursionError):
        raise InputError(
            f"{source.name} has a number too long, or nesting too deep, to read"
        ) from None
    found, family = data.get("format") if isinstance(data, dict) else None, wanted.partition("/")[0]
    if found != wanted:
        if isinstance(found, str) and found.startswith(f"{family}/"):
            raise InputError(
                f"{source.name} is in the format {found}", hints=["install a newer levelc"]
            )
        what = family.partition("-")[2] or "level"
        raise InputError(f'{source.name} is not a levelc {what}: it has no "format": "{wanted}"')
    return dict(data)


def validate(data: Json, schema: Json) -> None:
    import jsonschema

    if error := jsonschema.exceptions.best_match(
        jsonschema.Draft202012Validator(schema).iter_errors(data)
    ):
        raise ValueError(f"at {error.json_path}, {error.message[:200]}")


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
        if not all(0 <= coordinate < length for coordinate, length in zip(at, size, strict=True)):
            raise ValueError(f"{at} lies outside the level")
        return vec(at)

    entities = sorted(
        (Entity(e["kind"], inside(e["at"])) for e in data["entities"]), key=lambda e: e.at
    )
    if unknown := {entity.kind for entity in entities} - setting.kind_named.keys():
        raise ValueError(f"`{min(unknown)}` is not among its kinds of entity")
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
        heights=_heights(data["heights"], size) if "heights" in data else None,
    )


def _heights(rows: Json, size: Vec) -> Array:
    count = size[1] if size[2] == 1 else size[2]
    if not isinstance(rows, list) or len(rows) != count:
        raise ValueError(f"heights should be a list of {count}, for a size of {list(size)}")
    for index, row in enumerate(rows):
        is_sound = isinstance(row, list) and len(row) == size[0] and set(map(type, row)) == {int}
        if not is_sound or not -(2**31) <= min(row) <= max(row) < 2**31:
            raise ValueError(
                f"heights[{index}] should be {size[0]} whole numbers of 32 bits, in thousandths"
            )
    return from_north_first(np.array(rows, np.int32), size[2] == 1)


def _grid(layers: Json, size: Vec, tiles: int) -> Array:
    def entries(found: Json, length: int, path: str) -> Iterator[tuple[Json, str]]:
        if not isinstance(found, list) or len(found) != length:
            raise ValueError(f"{path} should be a list of {length}, for a size of {list(size)}")
        return ((entry, f"{path}[{index}]") for index, entry in enumerate(found))

    for layer, layer_path in entries(layers, size[2], "grid"):
        for row, row_path in entries(layer, size[1], layer_path):
            numbers = entries(row, size[0], row_path)
            if set(map(type, row)) == {int} and 0 <= min(used := set(row)) <= max(used) < tiles:
                continue
            for number, path in numbers:
                if type(number) is not int or not 0 <= number < tiles:
                    raise ValueError(f"{path} should index `tiles`, from 0 to {tiles - 1}")
    return np.ascontiguousarray(np.array(layers, np.uint16)[:, ::-1].transpose(2, 1, 0))


def _refuse_lost_edits(stored: list[dict[str, Json]], level: Level) -> None:
    """These follow from other keys, so an edit to one would be silently undone."""
    derived = {entity["at"]: entity for entity in _entities(level)}
    for entity in stored:
        expected = derived[vec(entity["at"])]
        if entity.get("properties", expected["properties"]) != expected["properties"]:
            raise ValueError(
                f"the properties at {entity['at']} differ from its kind's; edit `kinds` too"
            )
        if level.setting.teams and entity.get("team", expected.get("team")) != expected.get("team"):
            raise ValueError(f"the team at {entity['at']} is wrong: teams go from left to right")


def _report(data: dict[str, Json]) -> Report:
    def violation(found: dict[str, Json]) -> Violation:
        at = vec(found["at"]) if found["at"] else None
        return Violation(found["reason"], at, found["message"], tuple(map(vec, found["cells"])))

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
