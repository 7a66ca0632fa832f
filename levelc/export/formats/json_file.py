"""The whole level as JSON, which `levelc.sources.level_json` reads back."""

from __future__ import annotations

import json

import numpy as np

from levelc.algorithms.grid import Array, Vec
from levelc.base.json_text import LINE_WIDTH, dumps
from levelc.export.formats import Output
from levelc.model.devices import device_to_json
from levelc.model.level import Json, Level
from levelc.query.world import devices_in
from levelc.sources.level_json import FORMAT
from levelc.sources.rules_json import entities_to_json, rules_to_json, sparse


def to_json(level: Level) -> dict[str, Json]:
    heights = None if level.heights is None else level.geometry.north_first(level.heights).tolist()
    return _document(level, _rows(level).tolist(), heights)


def _rows(level: Level) -> Array:
    return level.grid.transpose(2, 1, 0)[:, ::-1]


def _document(level: Level, grid: Json, heights: Json) -> dict[str, Json]:
    connections = [
        link._asdict() | {"cells": runs_of(link.cells, level.size), "gates": level.gates(link)}
        for link in level.connections
    ]
    rules = rules_to_json(level)
    devices = [device_to_json(device, level.size) for device in devices_in(level)]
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
        "entities": entities_to_json(level),
        "regions": [
            region._asdict() | {"cells": runs_of(region.cells, level.size)}
            for region in level.regions
        ],
        "report": level.report.to_json(),
        **rules,
        **({"devices": devices} if devices else {}),
        **({"connections": connections} if connections else {}),
        **({} if level.routes is None else {"routes": list(map(sparse, level.routes))}),
    }


def runs_of(cells: Array, size: Vec) -> list[list[int]]:
    """[x, y, z, length] for each run of cells along x."""
    x, y, z = np.unravel_index(np.asarray(cells, np.intp), size)
    keys = np.sort((z * size[1] + y) * (size[0] + 1) + x)  # Rows are kept apart by a gap.
    firsts = np.flatnonzero(np.diff(keys, prepend=-2) != 1)
    z, y, x = np.unravel_index(keys[firsts], (size[2], size[1], size[0] + 1))
    runs: list[list[int]] = np.column_stack([x, y, z, np.diff(firsts, append=len(keys))]).tolist()
    return runs


def encode(level: Level, output: Output) -> bytes:
    if level.size[0] <= LINE_WIDTH // 3:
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
        rows = level.geometry.north_first(level.heights)
        listed = ",\n    ".join(json.dumps(row.tolist(), separators=(",", ":")) for row in rows)
        text = text.replace('\n  "heights": null', f'\n  "heights": [\n    {listed}\n  ]', 1)
    return (text.replace('\n  "grid": null', grid, 1) + "\n").encode()
