"""Playing many matches at once, in integer arrays with a column for each match.

Bots take turns: the one whose move ends soonest arrives, picks a goal and its next move, and
fights if an opponent is near. A power-up belongs to the first bot to touch it.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from levelc.algorithms.grid import Array
from levelc.base.dice import Dice
from levelc.model.selection import SPAWNS
from levelc.movement.travel import NO_CELL, Travel
from levelc.query.bots import FAR, FRAME, Bots, Target, Turn, nearest
from levelc.query.match_tables import MatchTables
from levelc.query.world import World

WIN = 1 << 12  # A last fight is shared out in parts of this, so that fewer matches tell as much.
TIME_LIMIT = 60 * 60
_ROLL = 1 << 12
_TABLES: WeakKeyDictionary[Travel, MatchTables] = WeakKeyDictionary()


def play(
    world: World, item_sets: Sequence[Sequence[int]], kinds: Sequence[Bots], rounds: int, dice: Dice
) -> Array:
    """The wins, in parts of WIN, by set of power-ups, kind of bot and side.

    A round has a match for each player, so that each bot takes each spawn once.
    """
    each = rounds * len(world.teams)
    item_set, kind = np.divmod(np.arange(len(item_sets) * len(kinds) * each) // each, len(kinds))
    cells = np.array([items or [NO_CELL] for items in item_sets])
    matches = _Matches(world, cells[item_set].T, kinds, kind, dice)
    while matches.drop_finished():
        matches.take_turn()
    wins: Array = matches.wins.reshape(len(item_sets), len(kinds), each, -1).sum(axis=2)
    return wins


class _Noise:
    """Slices of one long roll, which is far quicker than rolling every number afresh."""

    def __init__(self, dice: Dice, most: int) -> None:
        self._dice, self._rolls = dice, dice.many_below(_ROLL, 2 * most + 4096).astype(np.int32)

    def below(self, count: Array | int, shape: tuple[int, ...]) -> Array:
        size = math.prod(shape)
        start = self._dice.below(len(self._rolls) - size)
        noise: Array = self._rolls[start : start + size].reshape(shape) * count >> 12
        return noise


class _Matches:
    """The matches in play. Arrays with rows have one for each player, or for each power-up."""

    _COLUMNS = (
        *("_number", "_kind", "_misjudgement", "_reach", "_left"),
        *("_place", "_reaction", "_clock", "_item", "_taken", "_owner"),
    )

    def __init__(
        self, world: World, cells: Array, kinds: Sequence[Bots], kind: Array, dice: Dice
    ) -> None:
        travel, players = world.ways.travel, len(world.teams)
        if travel not in _TABLES:
            _TABLES[travel] = MatchTables(travel)
        self._tables, self._kinds, self._teams = _TABLES[travel], kinds, np.array(world.teams)
        distinct = np.unique(cells)
        self._goals, self._touches = self._tables.with_items(distinct.tolist())
        counts = self._goals.counts.ravel()
        self._first_moves: Array = counts.cumsum(dtype=np.int32) - counts
        self._noise = _Noise(dice, len(kind) * max(players, len(cells)))

        self._number, self._kind = np.arange(len(kind)), kind
        constants = np.array([(*k.reaction, k.misjudgement, k.reach) for k in kinds], np.int32)
        best, worst, self._misjudgement, self._reach = FRAME * constants.T.take(kind, axis=1)
        # Skills run left to right in one round, and right to left in the next.
        direction = 1 - self._number // players % 2 * 2
        skill = (self._number + direction * np.arange(players)[:, None]) % players
        self._reaction: Array = best + (worst - best) * skill.astype(np.int32) // (players - 1)
        starts = np.array([travel.start(cell) for cell in world.cells(SPAWNS)], np.int32)
        self._place: Array = starts[:, :1].repeat(len(kind), axis=1)
        # When each bot's move ends. For one that is out, it is FAR.
        self._clock: Array = starts[:, 1:] * FRAME + self._noise.below(self._reaction, skill.shape)
        self._left: Array = np.full(len(kind), players)  # Bots still in, or 0 once it is over.

        self._item: Array = np.searchsorted(distinct, cells).astype(np.int32, order="C")
        # When each power-up is first touched by the moves begun so far, and by whom.
        self._taken: Array = np.full(cells.shape, FAR, np.int32)
        self._owner: Array = np.full(cells.shape, -1, np.int8)
        self.wins: Array = np.zeros((len(kind), self._teams.max() + 1), np.int64)

    def drop_finished(self) -> bool:
        """Whether any match goes on. Finished ones are carried along until there are many."""
        going = np.flatnonzero(self._left)
        if 4 * len(going) < 3 * len(self._left):
            for name in self._COLUMNS:
                setattr(self, name, getattr(self, name).take(going, axis=-1))
        return bool(len(going))

    def take_turn(self) -> None:
        noise, times, places = self._noise, self._goals.times, self._tables.places
        bot = self._clock.argmin(axis=0)
        own = bot * len(bot) + np.arange(len(bot))
        here, now = self._place.take(own), self._clock.take(own)
        self._left[now > TIME_LIMIT * FRAME] = 0

        ignored = (self._clock >= FAR) | (self._teams[:, None] == self._teams.take(bot))
        to_rivals = times.take(self._place * places + here) | ignored * np.int32(FAR)
        gone, item_goals = self._taken <= now, self._item + places
        to_items = times.take(item_goals * places + here) | gone * np.int32(FAR)

        def power(player: Array) -> Array:
            held = gone & (self._owner == player.astype(np.int8))
            count: Array = held.sum(axis=0, dtype=np.int32)
            return count + 1

        items = Target(item_goals, to_items + noise.below(self._misjudgement, to_items.shape))
        rivals = Target(self._place, to_rivals + noise.below(self._misjudgement, to_rivals.shape))
        turn = Turn(nearest(items), nearest(rivals), items, rivals, bot, power, times)
        goal = self._kinds[0].strategy(turn)
        for number, kind in enumerate(self._kinds[1:], start=1):
            goal = np.where(self._kind == number, kind.strategy(turn), goal)

        way = goal * places + here
        choice = noise.below(self._goals.counts.take(way), way.shape)
        move = self._goals.moves.take(self._first_moves.take(way) + choice)
        start = now + noise.below(self._reaction.take(own), way.shape)
        touch = start + self._touches.take(self._item * self._touches.shape[1] + move)
        np.copyto(self._owner, bot.astype(np.int8), where=touch < self._taken)
        np.minimum(self._taken, touch, out=self._taken)
        self._place.put(own, self._tables.target.take(move))
        self._clock.put(own, start + self._tables.frames.take(move))

        # The last two will meet, and once the power-ups are gone it doesn't matter when.
        distance = to_rivals.min(axis=0)
        is_settled = (self._left == 2) & (distance < FAR) & gone.all(axis=0)
        fights = np.flatnonzero(((distance <= self._reach) | is_settled) & (self._left > 0))
        if len(fights):
            near = to_rivals[:, fights].astype(np.int64) * _ROLL  # With room to break ties.
            rival = (near + noise.below(_ROLL, near.shape)).argmin(axis=0)
            self._fight(fights, bot[fights], rival, gone[:, fights])

    def _fight(self, match: Array, first: Array, second: Array, gone: Array) -> None:
        """Each wins in proportion to one plus its power-ups, and the loser is out."""
        number, owner, teams = self._number[match], self._owner[:, match], self._teams
        mine, theirs = ((gone & (owner == bot)).sum(axis=0) + 1 for bot in (first, second))
        chance, is_last = WIN * mine // (mine + theirs), self._left[match] == 2
        self.wins[number, teams[first]] = chance * is_last
        self.wins[number, teams[second]] = (WIN - chance) * is_last

        won = self._noise.below(WIN, chance.shape) < chance
        side, loser = teams[np.where(won, first, second)], np.where(won, second, first)
        self._clock[loser, match] = FAR
        # What the loser was about to touch stays where it is.
        self._taken[:, match] = np.where(~gone & (owner == loser), FAR, self._taken[:, match])
        is_over = ((self._clock[:, match] >= FAR) | (teams[:, None] == side)).all(axis=0)
        self.wins[number, side] += WIN * (is_over & ~is_last)
        self._left[match] = np.where(is_over, 0, self._left[match] - 1)
