"""Comparing the search of the physics with the exhaustive judge, on one random level."""

from __future__ import annotations

import json
from collections import Counter

from judges import exhaustive
from support.random_levels import random_level

import levelc
from levelc.algorithms.graphs import NEVER
from levelc.algorithms.grid import cell_at, position
from levelc.export.formats import Output
from levelc.model.report import IMPOSSIBLE, UNDECIDED
from levelc.query.world import World

TILE = 36_000


def trial(seed: int, most_states: int = 300_000, timed: bool = True) -> Counter[str]:
    """Counts of cells and faults. Half of the levels have round settings, and a fifth have state."""
    level = random_level(seed, coarse=seed % 2 == 0, state=seed % 5 == 0)
    saved, (start,), world = json.loads(Output("json").encode(level)), level.spawns, World.of(level)
    speed = level.setting.movement.constants["speed"]
    exact = exhaustive.search(saved, start[:2], most_states=most_states)
    found = [exact]
    if not exact.complete:  # What these find is real too, and one of them eases the stick.
        for sticks in ((), (speed // 3, -speed // 3)):
            merge = (4500, 4500, 4000)
            found.append(exhaustive.search(saved, start[:2], most_states=most_states, merge=merge, sticks=sticks))
    counts = Counter(maps=1, exhausted=int(exact.complete))
    source = cell_at(start, level.size)
    for cell in range(level.grid.size):
        at = position(cell, level.size)[:2]
        best = min(result.touched.get(at, NEVER) for result in found)
        ruling = world.rulings.of([source], [cell])
        counts["touched"] += best < NEVER
        counts["false can't"] += best < NEVER and ruling.verdict == IMPOSSIBLE
        counts["missed route"] += best < NEVER and ruling.verdict == UNDECIDED
        counts["undecided"] += ruling.verdict == UNDECIDED
        counts["impossible"] += ruling.verdict == IMPOSSIBLE
        if ruling.route:
            counts["routes"] += 1
            counts["bad replay"] += not _touches_at_its_end(level, saved, ruling.route)
        if timed and best <= 40:
            counts["timed"] += 1
            counts["bound too late"] += world.quickest.sweep(source).soonest(cell, best) > best
    return counts


def _touches_at_its_end(level: levelc.Level, saved: dict, route: levelc.Route) -> bool:
    """In the judge's simulator, which levelc's own must agree with."""
    path = list(exhaustive.play(saved, route))
    if len(path) != route.frames + 1 or path != list(levelc.replay(level, route)):
        return False
    (x, y), constants = path[-1], level.setting.movement.constants
    half, (width, height, _), wrap = constants["half_width"], level.size, level.setting.wrap
    columns = range((x - half) // TILE, (x + half - 1) // TILE + 1)
    rows = range(y // TILE, (y + constants["height"] - 1) // TILE + 1)
    return route.end[0] in [c % width if wrap[0] else c for c in columns] and route.end[1] in [
        r % height if wrap[1] else r for r in rows
    ]
