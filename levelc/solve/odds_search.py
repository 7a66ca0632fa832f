"""The `odds` heuristic: choosing, by a few matches each, among places proposed for power-ups.

Where the items lie matters about as much to who wins as where the spawns do, and other items for
the same spawns are cheap to try. The numbers here are part of what a seed means.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

import numpy as np

from levelc.base import limits
from levelc.base.dice import Dice
from levelc.language.lp_header import ODDS, Heuristic
from levelc.model.selection import POWERUP, POWERUPS
from levelc.query.bots import USUAL_BOTS
from levelc.query.match_play import play
from levelc.query.matches import KIND_LEEWAY, edges_of, twin_sides, why_unplayable
from levelc.query.world import World
from levelc.solve.local_search import Proposal, SearchEffort

ODDS_EFFORT = SearchEffort(candidates=24, sets=16, rounds_per_slot=4)
# The matches that each kind of bot plays on each proposal, and how many proposals go on.
_HEATS = ((36, 6), (150, 1))
_SPREAD = 400  # In thousandths, one and a half standard deviations of the result of one match.


def odds_to_seek(world: World, heuristics: Iterable[Heuristic]) -> Heuristic | None:
    """The strictest that matches can help with, now that the spawns are there.

    With more sides than one will judge, the most even proposal is still the one to take.
    """
    sides, asked = len(set(world.teams)), [h for h in heuristics if h.name == ODDS]
    wanted = [h._replace(soft=h.soft or sides > h.arguments["sides"]) for h in asked]
    if not wanted or why_unplayable(world) or len(world.ways.graph.cells) > limits.MATCH_PLACES:
        return None
    if twin_sides(world, [world.cells(POWERUPS)]).all():
        return None
    return min(wanted, key=lambda h: (h.soft, h.arguments["within"]))


def most_even(
    world: World, proposals: Sequence[Proposal], odds: Heuristic, dice: Dice
) -> Proposal | None:
    """The one that is nearest to even for all kinds of bot. None if all are plainly too uneven."""
    proposals = [p for p in proposals if p.hopeless == proposals[0].hopeless]
    there = world.cells(POWERUPS)
    item_sets = [
        [*there, *(cell for kind, cell, *_ in p.placed if world.setting.is_a(kind, POWERUP))]
        for p in proposals
    ]
    twins = twin_sides(world, item_sets).astype(np.int64)
    sides, players, alike = len(twins), len(world.teams), twins.sum(axis=0)
    # A match tells as much about each twin, and twins leave fewer shares to even out.
    worth = int(alike.min())
    running = np.arange(-(-len(proposals) // worth))
    wins, played = np.zeros((len(running), len(USUAL_BOTS), sides), np.int64), 0
    for matches, kept in _HEATS:
        if len(running) <= kept and kept > 1:
            continue
        rounds = -(-matches // (players * worth))
        sets = [item_sets[number] for number in running]
        wins += play(world, sets, USUAL_BOTS, rounds, dice.fork("heat", kept)) @ twins
        played += rounds * players * worth
        decided = (wins // alike).sum(axis=2, keepdims=True) * alike
        by_kind = edges_of(wins, decided, sides)
        overall = edges_of(wins.sum(axis=1), decided.sum(axis=1), sides)
        within = odds.arguments["within"]
        hopeful = abs(overall).max(axis=1) <= within + _SPREAD // math.isqrt(
            played * len(USUAL_BOTS)
        )
        hopeful &= abs(by_kind).max(axis=(1, 2)) <= KIND_LEEWAY * within + _SPREAD // math.isqrt(
            played
        )
        order = np.argsort((by_kind**2).sum(axis=(1, 2)), kind="stable")
        order = order[hopeful[order] | odds.soft][:kept]
        if not len(order):
            return None
        running, wins = running[order], wins[order]
    return proposals[int(running[0])]
