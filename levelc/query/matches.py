"""Simulated matches between bots: who wins how often, and how far that is from even."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import Array
from levelc.base.dice import Dice
from levelc.base.errors import InputError
from levelc.model.entities import Placed
from levelc.model.selection import POWERUPS, SPAWN, SPAWNS
from levelc.movement.ways import Ways
from levelc.query.bots import USUAL_BOTS, Bots
from levelc.query.match_play import WIN, play
from levelc.query.symmetry import symmetries
from levelc.query.world import World

MATCHES = 2400  # A 95% interval is then within 2 points either way.
SEED = "1"  # Requirements, pools and `levelc simulate` all use these dice, so their figures agree.
KIND_LEEWAY = 3  # One kind of bot may be this many times further from even. So in even_odds.lp.


class Share(NamedTuple):
    """A share of the wins, and its 95% Wilson interval, all from 0 to 1."""

    share: float
    low: float
    high: float


class Matches(NamedTuple):
    """`wins` has the matches won by each spawn's side. Matches that ran out of time are draws.

    For each spawn, `twins` has a spawn of every side that is a twin of its own, itself included.
    Spawns count from 0. `kinds` has the name and the results of each kind of bot.
    """

    played: int
    sides: int
    wins: tuple[int, ...]
    draws: int
    twins: tuple[tuple[int, ...], ...] = ()
    kinds: tuple[tuple[str, Matches], ...] = ()

    @property
    def _pooled(self) -> list[tuple[int, int]]:
        """For each spawn, the wins of its side and that side's twins, and how many they are."""
        twins = self.twins or [(spawn,) for spawn in range(len(self.wins))]
        return [(sum(self.wins[spawn] for spawn in group), len(group)) for group in twins]

    @property
    def twin_groups(self) -> list[list[int]]:
        """The spawns whose wins are pooled, in groups."""
        groups = dict.fromkeys(group for group in self.twins if len(group) > 1)
        return [[n for n, own in enumerate(self.twins) if own == group] for group in groups]

    @property
    def shares(self) -> tuple[Share, ...]:
        """Twins have equal chances, so they share their wins equally."""
        decided, shares = self.played - self.draws, []
        for won, twins in self._pooled:
            is_exact = decided and twins == self.sides
            together = (1, 1, 1) if is_exact else _with_interval(won, max(1, decided))
            shares.append(Share(*(figure / twins for figure in together)))
        return tuple(shares)

    @property
    def edges(self) -> tuple[int, ...]:
        """How far each share is above an equal one, in thousandths, rounded away from it."""
        won, twins = np.array(self._pooled).T
        return tuple(edges_of(won, twins * (self.played - self.draws), self.sides).tolist())

    @property
    def imbalance(self) -> int:
        return max(map(abs, self.edges))

    def is_within(self, band: int) -> bool:
        """Whether the wins are even enough for `even_odds(within = band)`."""
        by_kind = (kind.imbalance <= KIND_LEEWAY * band for _, kind in self.kinds)
        return self.imbalance <= band and all(by_kind)


def _with_interval(won: int, count: int) -> tuple[float, float, float]:
    z = 1.96
    middle = (won + z * z / 2) / (count + z * z)
    half = z * math.sqrt(won * (count - won) / count + z * z / 4) / (count + z * z)
    return won / count, max(0, middle - half), min(1, middle + half)


def edges_of(won: Array, out_of: Array, sides: int) -> Array:
    excess = ONE * (won * sides - out_of)
    edges: Array = np.sign(excess) * -(-abs(excess) // np.maximum(1, out_of * sides))
    return edges


def twin_sides(world: World, item_sets: Sequence[Sequence[int]]) -> Array:
    """For each two sides, whether they are twins, whichever set of power-ups is there.

    Bots notice no other entities, and don't tell one kind of power-up from another.
    """
    team_at = dict(zip(world.cells(SPAWNS), world.teams, strict=True))
    spawn = next(kind for kind, *_ in world.entities if world.setting.is_a(kind, SPAWN))
    twins = np.zeros((max(world.teams) + 1,) * 2, bool)
    for cells in symmetries(world, [Placed(spawn, cell) for cell in team_at]):
        if all(set(cells[list(items)].tolist()) == set(items) for items in item_sets):
            twins[world.teams, [team_at[int(cells[at])] for at in team_at]] = True
    return twins


def why_unplayable(world: World) -> str:
    if len(set(world.teams)) < 2:
        return "a match needs two sides, and so at least two spawns"
    if world.setting.states:
        return "bots can't use keys or switches, so no match can be played in a level with state"
    if any(world.ways.travel.start(cell)[0] < 0 for cell in world.cells(SPAWNS)):
        return "a spawn has nowhere safe to land, so no match can be played"
    return ""


def simulate(
    world: World, seed: str = SEED, matches: int = MATCHES, bots: Sequence[Bots] = USUAL_BOTS
) -> Matches:
    """The matches are shared equally between the kinds of bot. Each is between bots of one kind."""
    if reason := why_unplayable(world):
        raise InputError(reason)
    teams, items = world.teams, world.cells(POWERUPS)
    rounds = -(-matches // (len(teams) * len(bots)))
    (parts,) = play(world, [items], bots, rounds, Dice(seed.encode()).fork("matches"))
    twins = tuple(
        tuple(teams.index(side) for side in np.flatnonzero(row).tolist())
        for row in twin_sides(world, [items])[teams]
    )

    def result(wins: Array, played: int) -> Matches:
        by_spawn = tuple(wins[teams].tolist())
        return Matches(played, len(wins), by_spawn, played - int(wins.sum()), twins)

    # Rounding the running total gives whole wins, which add up to the matches decided.
    whole = np.diff((parts.cumsum(axis=1) + WIN // 2) // WIN, prepend=0)
    each = rounds * len(teams)
    kinds = tuple((kind.name, result(wins, each)) for kind, wins in zip(bots, whole, strict=True))
    return result(whole.sum(axis=0), each * len(bots))._replace(kinds=kinds)


class Edges(NamedTuple):
    """How far a side's share of the wins is above an equal one, in thousandths."""

    overall: int
    by_kind: tuple[int, ...]


_JUDGED: WeakKeyDictionary[Ways, dict[object, Matches]] = WeakKeyDictionary()


def edges_for_requirement(world: World, most_sides: int) -> dict[int, Edges]:
    """What `even_odds` judges: each spawn's edges, or nothing if no match is played to an end."""
    if why_unplayable(world):
        return {}
    spawns, items = world.cells(SPAWNS), world.cells(POWERUPS)
    if twin_sides(world, [items]).all():
        return dict.fromkeys(spawns, Edges(0, ()))
    if len(set(world.teams)) > most_sides:
        return {}
    known, key = _JUDGED.setdefault(world.ways, {}), (*map(tuple, (spawns, world.teams, items)),)
    if key not in known:
        known[key] = simulate(world)
    if (played := known[key]).draws == played.played:
        return {}
    by_kind = zip(*(kind.edges for _, kind in played.kinds), strict=True)
    return dict(zip(spawns, map(Edges, played.edges, by_kind), strict=True))
