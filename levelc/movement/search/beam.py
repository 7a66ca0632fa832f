"""Finding a quick route frame by frame, for when momentum makes the distances a poor guide."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable

from levelc.movement.physics import TILE
from levelc.movement.search.guide import Guide, Play
from levelc.movement.search.space import Space

_CROWDING = 8  # Frames, that a play is set back for each better one in much the same state.
_SAME_HEADING = 5  # So many better plays at much the same speed set it back by a frame.
# Frames, for each frame since a play was first in much the same state. Without this, plays that
# dither at a shortcut which only the bound can take would fill the beam.
_LATENESS = 8


def beam_search(
    space: Space,
    guide: Guide,
    start: Play,
    is_goal: Callable[[Play], object],
    width: int,
    deadline: int,
) -> Play | None:
    """After each frame it keeps `width` plays that are near the goal, and unlike each other."""
    physics, plays = space.physics, [start]
    pace = math.isqrt(physics.acceleration * TILE) + 1  # What half a tile of run-up gives.
    firsts: dict[object, int] = {}
    while plays and plays[0].frames < deadline:
        onward: dict[object, tuple[int, Play]] = {}
        for play in plays:
            for longer, left in guide.onward(play, eases=False):
                if not left and is_goal(longer):
                    return longer
                if longer.frames + left <= deadline:
                    body, holdings = longer.bodies[0], space.nodes[longer.nodes[0]].holdings
                    motion = body.vx, body.vy, body.air_jumps, body.dashed, body.dashing, body.aim
                    if (state := (holdings, body.x, body.y, motion)) not in onward:
                        onward[state] = left + guide.lag(longer, left), longer
        crowding, ranked = defaultdict[object, int](int), list[tuple[int, int, Play]]()
        for left, play in sorted(onward.values(), key=lambda e: (e[0], -abs(e[1].bodies[0].vx))):
            body = play.bodies[0]
            heading = (body.vx + pace // 2) // pace
            place = heading, body.x * 2 // TILE, body.y * 2 // TILE, body.vy > 0
            rank = left + _CROWDING * crowding[place] + crowding[heading] // _SAME_HEADING
            rise = (
                body.vy * 3 // max(1, physics.launch),
                not body.aloft,
                body.air_jumps,
                body.dashed,
            )
            spot = heading, body.x * 3 // TILE, body.y * 3 // TILE, rise
            first = firsts.setdefault((space.nodes[play.nodes[0]].holdings, spot), play.frames)
            ranked.append((rank + _LATENESS * (play.frames - first), len(ranked), play))
            crowding[place] += 1
            crowding[heading] += 1
        plays = [play for _, _, play in sorted(ranked)[:width]]
    return None
