"""Simulated matches between simple bots, all played at once in integer arrays.

A bot heads for whichever is nearest, a power-up or an opponent, one move of the graph at a
time, hesitating before each. It leaves opponents alone while a power-up is almost as near.
When two meet, each wins in proportion to one plus its power-ups, and the loser is out.
"""

from __future__ import annotations

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.graphs import NEVER
from levelc.algorithms.grid import Array
from levelc.base import limits
from levelc.base.dice import Dice
from levelc.base.errors import InputError
from levelc.model.selection import MOVEMENT_TRAITS, POWERUPS, SPAWNS
from levelc.query.world import World

MATCHES = 2400  # A 95% interval is then within 2 points either way.
_FIRST_LOOK, _PLAINLY_UNEVEN = 300, 90  # Matches, and the thousandths that make more needless.
TIME_LIMIT = 60 * 60
_FINE = 16  # Times are in sixteenths of a frame, so that ties are rare and favour nobody.
_FAR = 1 << 24


class Bots(NamedTuple):
    """How the bots behave. Times are in frames."""

    reaction: tuple[int, int] = (12, 24)  # The most hesitation, for the best bot and the worst.
    misjudgement: int = 30  # The most by which the time to a target is overestimated.
    greed: int = 2  # A power-up is preferred to an opponent up to this many times nearer.
    reach: int = 20  # Bots this near each other fight.


USUAL_BOTS = Bots()


class Share(NamedTuple):
    """A share of the wins, and its 95% Wilson interval, all from 0 to 1."""

    share: float
    low: float
    high: float


class Matches(NamedTuple):
    """`wins` has the matches won by each spawn's side. Matches that ran out of time are draws."""

    played: int
    sides: int
    wins: tuple[int, ...]
    draws: int

    @property
    def shares(self) -> tuple[Share, ...]:
        decided, z = max(1, self.played - self.draws), 1.96
        shares = []
        for won in self.wins:
            middle = (won + z * z / 2) / (decided + z * z)
            half = z * math.sqrt(won * (decided - won) / decided + z * z / 4) / (decided + z * z)
            shares.append(Share(won / decided, max(0, middle - half), min(1, middle + half)))
        return tuple(shares)

    @property
    def edges(self) -> tuple[int, ...]:
        """How far each share is above an equal one, in thousandths, rounded away from it."""
        decided = self.played - self.draws
        excess = (
            Fraction(ONE * (won * self.sides - decided), max(1, decided * self.sides))
            for won in self.wins
        )
        return tuple(math.ceil(e) if e > 0 else math.floor(e) for e in excess)

    @property
    def imbalance(self) -> int:
        return max(map(abs, self.edges))


class _Noise:
    """Slices of one long roll, which is far quicker than rolling every number afresh."""

    def __init__(self, dice: Dice, most: int) -> None:
        self._dice, self._rolls = dice, dice.many_below(1 << 12, 2 * most + 4096).astype(np.int32)

    def below(self, count: Array | int, shape: tuple[int, ...]) -> Array:
        size = math.prod(shape)
        start = self._dice.below(len(self._rolls) - size)
        noise: Array = self._rolls[start : start + size].reshape(shape) * count >> 12
        return noise


class _Arena:
    def __init__(self, world: World) -> None:
        graph, travel = world.ways.graph, world.ways.travel
        cells, spawns = graph.cells.tolist(), world.cells(SPAWNS)
        self.teams = np.array(world.teams)
        if len(spawns) < 2 or not self.teams.any():
            raise InputError("a match needs two sides, and so at least two spawns")
        self.starts, self.delays = np.array([travel.start(cell) for cell in spawns]).T
        if self.starts.min() < 0:
            raise InputError("a spawn has nowhere safe to land, so no match can be played")
        if len(cells) > limits.MATCH_PLACES:
            raise InputError(f"matches are played on up to {limits.MATCH_PLACES:,} places to stand")
        self.times: Array = np.minimum(travel.all_pairs, _FAR // _FINE) * _FINE
        # A power-up in mid-air counts as lying on the place from which it is quickest to get.
        to_items = travel.times(cells, world.cells(POWERUPS))
        self.items: Array = to_items.argmin(axis=0)[to_items.min(axis=0) < NEVER]
        # Each place's moves, padded with waiting. A move that two others beat is never taken.
        exits = [
            [
                (to, frames * _FINE)
                for to, frames, _ in moves
                if to != place and frames * _FINE <= self.times[place, to]
            ]
            for place, moves in enumerate(travel.exits)
        ]
        widest = max(1, *map(len, exits))
        padded = [
            [*moves, *[(place, _FAR)] * (widest - len(moves))] for place, moves in enumerate(exits)
        ]
        self.exits, self.exit_times = np.array(padded, np.int32).transpose(2, 0, 1).copy()


def simulate(world: World, seed: str, matches: int = MATCHES, bots: Bots = USUAL_BOTS) -> Matches:
    arena = _Arena(world)
    players, items = len(arena.teams), len(arena.items)
    matches = -(-matches // players) * players
    noise = _Noise(
        Dice(seed.encode()).fork("matches"), matches * max(players + items, arena.exits.shape[1])
    )

    # Bots differ in their reactions, and each takes each spawn equally often.
    best, worst = bots.reaction
    skill = (np.arange(matches)[:, None] + np.arange(players)) % players
    reaction = (best + (worst - best) * skill // (players - 1)) * _FINE
    clock = arena.delays * _FINE + noise.below(reaction, reaction.shape)
    place = np.tile(arena.starts, (matches, 1))
    power = np.ones((matches, players), np.int32)
    lying = np.ones((matches, items), dtype=bool)
    wins, draws = np.zeros(arena.teams[-1] + 1, int), 0
    # These have a row for each place or bot. `take` reads them far quicker than indexing does.
    count, teams = len(arena.times), arena.teams[:, None]
    lies_at, is_rival = arena.items == np.arange(count)[:, None], arena.teams != teams
    to_items, from_exits = arena.times.take(arena.items, 1), arena.exits.astype(int) * count

    while len(clock):
        # In each match, the bot whose move ends soonest arrives, and acts. A bot that is out
        # has a clock that never comes round. `actor` and `rival` count through all the matches.
        match, bot = np.arange(len(clock)), clock.argmin(axis=1)
        actor = match * players + bot
        here, now = place.take(actor), clock.take(actor)
        found = np.flatnonzero(lying & lies_at.take(here, 0))
        lying.put(found, False)
        np.add.at(power.ravel(), actor[found // max(1, items)], np.int32(1))

        rivals = (clock < _FAR) & is_rival.take(bot, 0)
        to_rival = np.where(rivals, arena.times.take(count * here[:, None] + place), _FAR)
        rival = actor - bot + (to_rival + noise.below(_FINE, to_rival.shape)).argmin(axis=1)
        fight = to_rival.take(rival) <= bots.reach * _FINE
        mine, theirs = power.take(actor), power.take(rival)
        won = noise.below(mine + theirs, match.shape) < mine
        rivals.put(rival[fight & won], False)

        to_item = np.where(lying, to_items.take(here, 0), _FAR)
        costs = np.concatenate([to_item, np.where(rivals, bots.greed * to_rival, 2 * _FAR)], 1)
        target = (costs + noise.below(bots.misjudgement * _FINE, costs.shape)).argmin(axis=1)
        goals = np.concatenate([arena.items, place.ravel()])
        goal = goals.take(target + (target >= items) * (actor - bot))
        via = arena.times.take(from_exits.take(here, 0) + goal[:, None])
        via += arena.exit_times.take(here, 0)
        move = (via + noise.below(_FINE, via.shape)).argmin(axis=1)
        can_go = via.take(match * via.shape[1] + move) < _FAR
        move += here * via.shape[1]
        place.put(actor, np.where(can_go, arena.exits.take(move), here))
        travelled = np.where(can_go, arena.exit_times.take(move), 60 * _FINE)
        clock.put(actor, now + travelled + noise.below(reaction.take(actor), match.shape))
        clock.put(np.where(won, rival, actor)[fight], _FAR)

        alive = clock.T.copy() < _FAR
        first_side = np.where(alive, teams, players).min(axis=0)
        decided = first_side == np.where(alive, teams, -1).max(axis=0)
        over = decided | (now > TIME_LIMIT * _FINE)
        if over.any():
            wins += np.bincount(first_side[decided], minlength=len(wins))
            draws += int((over & ~decided).sum())
            clock, place, power, lying, reaction = (
                a.compress(~over, 0) for a in (clock, place, power, lying, reaction)
            )
    return Matches(matches, len(wins), tuple(wins[arena.teams].tolist()), draws)


def edges_for_requirement(world: World, most_sides: int) -> dict[int, int]:
    """What `even_odds` judges: each spawn's edge, or nothing if no match can be played."""
    spawns = world.cells(SPAWNS)
    sides = len(set(world.teams))
    if not 2 <= sides <= most_sides or any(world.ways.travel.start(cell)[0] < 0 for cell in spawns):
        return {}
    read = [
        world.select(SPAWNS),
        world.select(POWERUPS),
        *map(world.terrain.having, MOVEMENT_TRAITS),
    ]
    # The bots favour neither left nor right, so two sides that mirror each other are even.
    mirrored = all(np.array_equal(cells, cells[::-1]) for cells in read)
    if sides == 2 and mirrored and 2 * int(read[0][: world.size[0] // 2].sum()) == len(spawns):
        return dict.fromkeys(spawns, 0)
    key = (*spawns, -1, *world.cells(POWERUPS))
    if key not in world.ways.edges:
        matches = simulate(world, "even_odds", _FIRST_LOOK)
        if matches.imbalance <= _PLAINLY_UNEVEN:
            matches = simulate(world, "even_odds")
        world.ways.edges[key] = matches.edges
    return dict(zip(spawns, world.ways.edges[key], strict=True))
