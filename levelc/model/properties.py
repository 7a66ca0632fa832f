"""The properties that one entity has of its own, beyond those of its kind."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

from levelc.algorithms.grid import Vec

TEAM = "team"  # A team's number, or true for that of the nearest spawn.


class Link(NamedTuple):
    """The value of a property that refers to another entity. In a draft, a selection stands in."""

    at: Vec


class Reference(NamedTuple):
    """The same in a map that is being read, by the other object's key in the file."""

    key: object


class Properties(dict[str, Any]):
    """Never changed once made, so that it can be part of a key. `true` and 1 differ."""

    def __eq__(self, other: object) -> bool:
        if not (self and isinstance(other, dict) and other):
            return super().__eq__(other)
        return spelt(self) == spelt(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self))

    @property
    def links(self) -> dict[str, Vec]:
        return {name: value.at for name, value in self.items() if isinstance(value, Link)}

    @property
    def plain(self) -> dict[str, Any]:
        return {name: value for name, value in self.items() if not isinstance(value, tuple)}


NO_PROPERTIES = Properties()


def spelt(value: object) -> str:
    return json.dumps(value, sort_keys=True, default=repr)
