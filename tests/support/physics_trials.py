"""Comparing the search of the physics with the exhaustive judge, on one random level."""

from __future__ import annotations

import json
from collections import Counter

from judges import exhaustive

import levelc
from levelc.algorithms.grid import cell_at
from levelc.export.formats import Output
from levelc.model.report import IMPOSSIBLE, UNDECIDED
from levelc.movement.search.flood import flooded
from levelc.movement.search.quickest import QuickestPlay
from levelc.movement.search.rulings import PAUSES, Rulings
from levelc.movement.search.space import Space
from levelc.movement.search.sweep import Effort, FullSweep
from levelc.query.world import World
from support.random_levels import random_level

TILE = 36_000


def trial(seed: int, most_states: int = 100_000, asked: int = 3) -> Counter[str]:
    """Counts of cells and faults. Half of the levels have round settings, and a fifth have state.

    Every cell that the judge gets to is held against the bounds. Routes are sought to the `asked`
    cells that it takes longest to stand in or touch, and now and then to one that it doesn't get to.
    """
    level = random_level(seed, coarse=seed % 2 == 0, state=seed % 5 == 0)
    saved, (start,), world = json.loads(Output("json").encode(level)), level.spawns, World.of(level)
    found = [exhaustive.search(saved, start[:2], most_states=most_states)]
    counts = Counter(maps=1, exhausted=int(found[0].complete))
    if not found[0].complete:  # What this finds is real too. In some levels it eases the stick.
        third = level.setting.movement.constants["speed"] // 3
        merge, sticks = (4500, 4500, 4000), (third, -third) if seed % 3 == 0 else ()
        found.append(
            exhaustive.search(saved, start[:2], None, None, 3 * most_states, (), sticks, merge)
        )
    touched, stood = (
        {
            cell_at((*at, 0), level.size): frame
            for r in found[::-1]
            for at, frame in getattr(r, key).items()
        }
        for key in ("touched", "stood")
    )
    source, things = cell_at(start, level.size), world.things
    rulings = Rulings(world.terrain, things)
    if seed % 21 == 7:  # Rulings seldom need the finer bands, which must be sound too.
        sweep = FullSweep(
            Space(world.terrain, 0, 8, False, things), [source], Effort(10**7), PAUSES
        )
    else:
        sweep = rulings.bound(source)
    flood = flooded(sweep.space, [source])
    for stage in range(len(PAUSES) + 1):  # A sweep only grows, so it can stop once it has them all.
        sweep.size_after(stage)
        ruled_out = [cell for cell in touched if not sweep.touches(cell)]
        ruled_out += [cell for cell in stood if not sweep.standing([cell])]
        if not ruled_out:
            break
    walled_off = [cell for cell in touched if not flood[cell]]
    timed = QuickestPlay(world.terrain, things).sweep(source)
    late = [c for c, frame in touched.items() if frame <= 20 and timed.soonest(c, frame) > frame]
    counts["cells"] = len(touched) + len(stood)
    counts["false can't"] = len(ruled_out) * sweep.is_complete + len(walled_off) + len(late)
    counts["beyond the sweep's effort"] = len(ruled_out) * (not sweep.is_complete)

    questions = [(cell, True) for cell in sorted(stood, key=stood.get)[-1:]]
    questions += [(cell, False) for cell in sorted(touched, key=touched.get)[1 - asked :]]
    beyond = [c for c in range(level.grid.size) if c not in touched and sweep.touches(c)]
    for cell, standing in (*questions, *((cell, False) for cell in beyond[: seed % 11 == 0])):
        ruling = rulings.of([source], [cell], standing)
        if cell in touched:
            counts["asked"] += 1
            counts["false can't"] += ruling.verdict == IMPOSSIBLE
            counts["missed route"] += ruling.verdict == UNDECIDED
        else:
            counts[f"beyond the judge: {ruling.verdict}"] += 1
        if ruling.route:
            counts["routes"] += 1
            counts["bad replay"] += not touches_at_its_end(level, saved, ruling.route)
    return counts


def touches_at_its_end(level: levelc.Level, saved: dict, route: levelc.Route) -> bool:
    """In the judge's simulator, which levelc's own must agree with."""
    constants, (width, height, _), wrap = (
        level.setting.movement.constants,
        level.size,
        level.setting.wrap,
    )
    path = [
        (x % (width * TILE) if wrap[0] else x, y % (height * TILE) if wrap[1] else y)
        for x, y in levelc.replay(level, route)
    ]
    if len(path) != route.frames + 1 or path[1:] != exhaustive.play(saved, route):
        return False
    (x, y), half = path[-1], constants["half_width"]
    columns = range((x - half) // TILE, (x + half - 1) // TILE + 1)
    rows = range(y // TILE, (y + constants["height"] - 1) // TILE + 1)
    return route.end[0] in [c % width if wrap[0] else c for c in columns] and route.end[1] in [
        r % height if wrap[1] else r for r in rows
    ]
