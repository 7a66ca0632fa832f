"""The semantic map for Graphviz: regions as boxes within boxes, and connections between them."""

from __future__ import annotations

from collections import Counter, defaultdict

from levelc.base.errors import InputError, printable
from levelc.export.formats import Output
from levelc.export.formats.dot_file import _label
from levelc.model.level import Level
from levelc.query.semantic.parts import CORRIDOR, DOOR, OPENING, STAIRS, Place
from levelc.query.semantic.semantic_map import SemanticMap

_LINES = {DOOR: "solid", OPENING: "dotted", CORRIDOR: "dashed", STAIRS: "bold"}
_SHADES = ("#eef2f8", "#dde5f1")
_LONGEST_LABEL = 200


def encode(level: Level, output: Output) -> bytes:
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

    lines = [
        "digraph level {",
        '  node [shape=box, style=filled, fillcolor=white, fontname="Helvetica"];',
        '  edge [fontname="Helvetica", fontsize=10];',
    ]
    # A parent is a cluster, and a node in it too, as only nodes can be connected.
    waiting: list[Place | str] = [p for p in reversed(world.regions.values()) if not p.parent]
    while waiting:
        place = waiting.pop()
        if isinstance(place, str):
            lines.append(place)
            continue
        indent = "  " * min(place.depth + 1, 16)
        if place.children:
            lines += [
                f"{indent}subgraph cluster_{place.id} {{",
                f'{indent}  style="filled,rounded"; fillcolor="{_SHADES[place.depth % 2]}";',
                f'{indent}  {place.id} [label={caption(place)}, shape=plaintext, style=""];',
            ]
            waiting += [f"{indent}}}", *map(world.regions.__getitem__, reversed(place.children))]
        else:
            lines.append(f"{indent}{place.id} [label={caption(place)}];")
    for link in world.connections.values():
        style = f"dir={'forward' if link.one_way else 'none'}, style={_LINES[link.type]}"
        lines.append(f"  {link.first} -> {link.second} [label={link.id}, {style}];")
    return "\n".join([*lines, "}\n"]).encode()
