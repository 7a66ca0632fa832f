"""The graph of regions and connections, for Graphviz."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from levelc.algorithms.grid import cell_at
from levelc.base.errors import InputError
from levelc.export.formats import Output
from levelc.export.formats.properties import compact
from levelc.model.level import Level


def _label(lines: Iterable[str]) -> str:
    escapes = {ord("\\"): "\\\\", ord('"'): '\\"', ord("&"): "&amp;", ord("\n"): "\\n"}
    return '"' + "\n".join(lines).translate(escapes) + '"'


def encode(level: Level, output: Output) -> bytes:
    if not level.connections:
        raise InputError("this level has no connections between regions, so it has no graph")
    lines = ["digraph level {", "  node [shape=box];"]
    for index in sorted({end for c in level.connections for end in (c.first, c.second)}):
        region = level.regions[index]
        cells = set(region.cells.tolist())
        inside = Counter(kind for kind, at in level.entities if cell_at(at, level.size) in cells)
        label = [
            region.name,
            *(f"{name} = {compact(value)}" for name, value in region.attributes.items()),
            *(kind + f" x{number}" * (number > 1) for kind, number in sorted(inside.items())),
        ]
        lines.append(f"  r{index} [label={_label(label)}];")
    for connection in level.connections:
        style = [f"dir={'forward' if connection.one_way else 'none'}"]
        if gates := level.gates(connection):
            style += [f"label={_label(gates)}", "style=bold"]
        lines.append(f"  r{connection.first} -> r{connection.second} [{', '.join(style)}];")
    return "\n".join([*lines, "}\n"]).encode()
