"""Graphs for Graphviz: of the connections between regions, or of the whole semantic map."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from levelc.algorithms.grid import cell_at
from levelc.base.errors import InputError, printable
from levelc.export.formats import Output
from levelc.export.formats.properties import compact
from levelc.model.level import Level
from levelc.query.semantic.parts import CORRIDOR, DOOR, OPENING, STAIRS, Place

_LINES = {DOOR: "solid", OPENING: "dotted", CORRIDOR: "dashed", STAIRS: "bold"}
_SHADES = ("#eef2f8", "#dde5f1")
_LONGEST_LABEL = 200


def _label(lines: Iterable[str]) -> str:
    escapes = {ord("\\"): "\\\\", ord('"'): '\\"', ord("&"): "&amp;", ord("\n"): "\\n"}
    return '"' + "\n".join(lines).translate(escapes) + '"'


def _connections(level: Level) -> Iterator[str]:
    if not level.connections:
        raise InputError("this level has no connections between regions, so it has no graph")
    yield "  node [shape=box];"
    for index in sorted({end for c in level.connections for end in (c.first, c.second)}):
        region = level.regions[index]
        cells = set(region.cells.tolist())
        inside = Counter(kind for kind, at, _ in level.entities if cell_at(at, level.size) in cells)
        label = [
            region.name,
            *(f"{name} = {compact(value)}" for name, value in region.attributes.items()),
            *(kind + f" x{number}" * (number > 1) for kind, number in sorted(inside.items())),
        ]
        yield f"  r{index} [label={_label(label)}];"
    for connection in level.connections:
        style = [f"dir={'forward' if connection.one_way else 'none'}"]
        if gates := level.gates(connection):
            style += [f"label={_label(gates)}", "style=bold"]
        yield f"  r{connection.first} -> r{connection.second} [{', '.join(style)}];"


def _hierarchy(level: Level) -> Iterator[str]:
    """Regions as boxes within boxes, and connections between them."""
    from levelc.query.semantic.semantic_map import SemanticMap

    world = SemanticMap(level)
    if not world.regions:
        raise InputError("this level has no regions, so it has no graph")
    held: dict[str | None, Counter[str]] = defaultdict(Counter)
    for thing in world.things:
        held[thing.region][thing.type] += 1

    def caption(place: Place) -> str:
        names = dict.fromkeys(filter(None, (printable(place.label[:_LONGEST_LABEL]), place.id)))
        counts = sorted(held[place.id].items())
        return _label([*names, *(f"{number} x {type_}" for type_, number in counts)])

    yield '  node [shape=box, style=filled, fillcolor=white, fontname="Helvetica"];'
    yield '  edge [fontname="Helvetica", fontsize=10];'
    # A parent is a cluster, and a node in it too, as only nodes can be connected.
    waiting: list[Place | str] = [p for p in reversed(world.regions.values()) if not p.parent]
    while waiting:
        place = waiting.pop()
        if isinstance(place, str):
            yield place
            continue
        indent = "  " * min(place.depth + 1, 16)
        if place.children:
            yield f"{indent}subgraph cluster_{place.id} {{"
            yield f'{indent}  style="filled,rounded"; fillcolor="{_SHADES[place.depth % 2]}";'
            yield f'{indent}  {place.id} [label={caption(place)}, shape=plaintext, style=""];'
            waiting += [f"{indent}}}", *map(world.regions.__getitem__, reversed(place.children))]
        else:
            yield f"{indent}{place.id} [label={caption(place)}];"
    for link in world.connections.values():
        style = f"dir={'forward' if link.one_way else 'none'}, style={_LINES[link.type]}"
        yield f"  {link.first} -> {link.second} [label={link.id}, {style}];"


def encode(level: Level, output: Output) -> bytes:
    lines = _hierarchy(level) if output.format == "graph" else _connections(level)
    return "\n".join(["digraph level {", *lines, "}\n"]).encode()
