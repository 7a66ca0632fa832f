"""What lies beyond the edges of a level that don't wrap."""

from __future__ import annotations

from typing import NamedTuple

from levelc.model.level import Setting
from levelc.model.selection import DEADLY, SOLID

# By a runner's setting, what it may be. Its constant is the place in this list, or missing for 0.
EDGE_CHOICES = {
    "bottom_edge": ("deadly", "wall"),
    "top_edge": ("open", "wall", "deadly"),
    "side_edges": ("wall", "deadly"),
}
_TRAITS = {"wall": SOLID, "deadly": DEADLY, "open": None}


class Edges(NamedTuple):
    """The trait of all cells beyond each edge, or None if they are open or the edge wraps.

    Beyond a corner, a cell has both traits, so that if either edge is deadly, it is.
    """

    bottom: str | None
    top: str | None
    sides: str | None


def edges_of(setting: Setting) -> Edges:
    constants = setting.movement.constants
    bottom, top, sides = (
        SOLID if setting.top_down else _TRAITS[choices[constants.get(name, 0)]]
        for name, choices in EDGE_CHOICES.items()
    )
    across, upright, _ = setting.wrap
    return Edges(None if upright else bottom, None if upright else top, None if across else sides)
