"""What the names in people's maps usually mean."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from levelc.model.selection import (
    AIR,
    CLIMBABLE,
    DEADLY,
    GOAL,
    LIQUID,
    ONE_WAY,
    POWERUP,
    SOLID,
    SPAWN,
)
from levelc.sources.maps.map_file import NOTHING

# These three depend on the map. A wall is art if something else collides, and ground is
# solid from the side but walked on from above.
COLLISION, WALL, GROUND = "collision", "wall", "ground"
MARKER = "marker"  # It is nothing, unless another of its names says what it marks.

# The first that is found in a name decides.
_WORDS = (
    (
        NOTHING,
        r"back ?ground|foreground|\b[bf]g\b|deco|shad(ow|ing)|\bsky|parallax|moving|enem|\bmobs?\b"
        r"|\bnpc|monster|spawner|trigger|camera|\b(above|below|behind|over) player|overlay|fringe"
        r"|\b(no|non|not) ?(colli|solid|block)|^(over|above|top|trim)$",
    ),
    (DEADLY, r"spike|lava|death|dead|lethal|\bkill|hazard|danger|acid|don.?t touch|\bpits?\b"),
    (CLIMBABLE, r"ladder|\brope|climb"),
    (ONE_WAY, r"one.?way|semi.?solid|(jump|pass|drop).?thr"),
    (COLLISION, r"colli|solid|obstacle|block(ed|ing|er)|impassable|unwalkable"),
    (SPAWN, r"(?<!item )(?<!coin )(?<!weapon )spawn|player|\bstart|\bhero"),
    (GOAL, r"\bexit|goal|finish|\bflag"),
    (POWERUP, r"coin|\bgem|\bitem|pick.?up|chest|power.?up|treasure|collect"),
    (MARKER, r"location|waypoint|marker"),
    (WALL, r"wall|block|brick|\brocks?\b"),
    (GROUND, r"ground|floor|platform|terrain|dirt|stone|grass|\bsand|\broad|carpet"),
    (LIQUID, r"water|liquid|swim|river|\blake|ocean|\bsea\b"),
    (AIR, r"\bair\b|empty|walkable"),
)
USUAL_CHARS = {
    AIR: " -_0",
    POWERUP: "o$*",
    SPAWN: "@M",
    GOAL: "F",
    ONE_WAY: "%",
    LIQUID: "~",
    SOLID: "wW",
    NOTHING: "Egkry",
}
# Of lines with as many tests the later wins, so they are suggested in this order.
PRECEDENCE = (NOTHING, AIR, LIQUID, SOLID, ONE_WAY, CLIMBABLE, DEADLY, POWERUP, GOAL, SPAWN)


def in_words(name: str) -> str:
    return re.sub(r"[_-]|(?<=[a-z])(?=[A-Z0-9])", " ", name).lower()


@lru_cache(4096)
def _sense_of(name: str) -> str | None:
    return next((sense for sense, pattern in _WORDS if re.search(pattern, in_words(name))), None)


def telling_name(names: Iterable[str]) -> str | None:
    """The first that says what a thing is."""
    return min(filter(_sense_of, names), key=lambda name: _sense_of(name) == MARKER, default=None)


def sense_of(names: Iterable[str]) -> str | None:
    sense = _sense_of(telling_name(names) or "")
    return NOTHING if sense == MARKER else sense
