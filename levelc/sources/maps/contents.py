"""What a map holds, in the words that `import` lines can test."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping

from levelc.sources.maps.advice import quoted
from levelc.sources.maps.map_file import LEVELC, Thing

_SHOWN = 12


def written_value(thing: Thing) -> str:
    value = thing.value or ""
    return value if re.fullmatch("[0-9]{1,9}", value) else quoted(value)


def _listed(counts: Counter[str]) -> str:
    shown = [f"{name} ({number:,})" for name, number in counts.most_common(_SHOWN)]
    return ", ".join(shown + [f"and {len(counts) - _SHOWN} more"] * (len(counts) > _SHOWN))


def contents(counts: Mapping[Thing, int]) -> list[str]:
    """A line for each layer, and one for each kind of test that can be put to it."""
    layers: dict[str, dict[str, Counter[str]]] = {}
    for thing, number in counts.items():
        tests = {
            "": ["objects" if thing.is_object else "cells"],
            "tilesets": [quoted(thing.tileset)] if thing.tileset else [],
            "types": map(quoted, thing.types),
            "chars": [f'"{thing.char}"'] if thing.char else [],
            "values": [written_value(thing)] if thing.value and not thing.char else [],
            "properties": [
                quoted(f"{name}={value[:30]}") for name, value in thing.properties if name != LEVELC
            ],
        }
        layer = layers.setdefault(f"layer {quoted(thing.layers[0])}" if thing.layers else "it", {})
        for test, found in tests.items():
            layer.setdefault(test, Counter()).update(dict.fromkeys(found, number))
    return [
        f"{name} holds "
        + "; ".join(f"{test} {_listed(found)}".strip() for test, found in held.items() if found)
        for name, held in layers.items()
    ]
