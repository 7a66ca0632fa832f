"""Proposing places for entities, by a seeded local search on the heuristics' estimates.

How candidates are found is part of what a seed means: changing a number here changes levels.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import Array, distinct, squared_distances
from levelc.base import limits
from levelc.base.dice import Dice
from levelc.language.lp_header import Heuristic
from levelc.language.program import PlaceLine
from levelc.model.entities import Placed
from levelc.model.selection import NOWHERE, SPAWN, SPAWNS, Op, Selection
from levelc.query.races import Races, ties_until
from levelc.query.world import World
from levelc.solve.first_guesses import FirstGuesses
from levelc.solve.heuristics import ESTIMATES, FAR, TIE_BREAKERS, between
from levelc.solve.place_options import PlaceOptions
from levelc.solve.schedule import placed_first

TRIES = 24  # New options tried for one slot of each set, in each round.
FIXED_CELLS = 256
_HARD, _PREFERRED = 1 << 36, 1 << 12  # Times a nudge.
_MOST_NUDGE = _HARD // 2  # Far more than any sum of frames.


class SearchEffort(NamedTuple):
    candidates: int
    sets: int  # Improved side by side.
    rounds_per_slot: int


class Proposal(NamedTuple):
    placed: list[Placed]
    hopeless: frozenset[int]  # Preferences that it is known to fail.


class _Slot(NamedTuple):
    line: int
    options: Array  # Rows of indexes into the pool, one for each entity of a set.
    columns: slice


class LocalSearch:
    """Finds cells for the `wanted` lines. `guides` move too, so that the rest suit them.

    Requirements about `unknown_kinds`, which are yet to be placed, are not estimated. With a
    `horizon`, it sweeps the physics for that many frames from every place for a spawn.
    """

    def __init__(
        self,
        world: World,
        wanted: Sequence[PlaceOptions],
        guides: Sequence[PlaceOptions],
        unknown_kinds: set[str],
        heuristics: Mapping[int, Heuristic],
        horizon: int = 0,
    ) -> None:
        self.world, self._unknown = world, unknown_kinds
        self._options, self._wanted = [*wanted, *guides], len(wanted)
        self._heuristics, self._horizon = heuristics, horizon
        leading = placed_first(world.setting)
        self._moves_players = any(options.line.kind in leading for options in self._options)
        self._tables: dict[tuple[int, bytes, bytes], Array] = {}
        self._nudges: Array | int = 0
        selections = [s for heuristic in heuristics.values() for s in heuristic.selections]
        self._known = {s: self._fixed(s) for s in dict.fromkeys((SPAWNS, NOWHERE, *selections))}
        fixed = [c for kinds in self._known.values() if kinds for k in kinds.values() for c in k]
        slots = [
            (line, rows) for line, options in enumerate(self._options) for rows in options.slots()
        ]
        cells = np.concatenate([np.array(fixed, np.intp), *(rows.ravel() for _, rows in slots)])
        self.pool: Array = distinct(cells)
        self._times: Array = np.zeros((len(self.pool),) * 2, np.int64)
        self._timed: Array = np.zeros(len(self.pool), bool)
        self._slots, self._column_lines = list[_Slot](), list[int]()
        for line, rows in slots:
            start = len(self._column_lines)
            self._column_lines += [line] * rows.shape[1]
            self._slots.append(
                _Slot(line, np.searchsorted(self.pool, rows), slice(start, len(self._column_lines)))
            )
        players = players_after(world, [options.line for options in wanted])
        self.teams: Array = np.array([world.setting.team_of(p, players) for p in range(players)])
        self._sets: Array = np.zeros((0, 0), np.intp)
        self._sources: dict[Selection, list[tuple[list[int], Array]] | None] = {}

        # The least distance between each two columns. No two may share a cell.
        lines = np.array(self._column_lines, int)
        apart = np.array([self._options[line].line.apart for line in self._column_lines], int)
        self._pairs = np.triu_indices(len(lines), 1)
        self._apart: Array = np.maximum(1, (lines[:, None] == lines) * apart)[self._pairs][:, None]

    def times(self, sources: Array) -> Array:
        """Each row costs a search of the level, so only those of `sources` are sure to be there."""
        if not self._timed.take(sources).all():
            rows = distinct(sources[~self._timed[sources]])
            found = self.world.times(self.pool[rows].tolist(), self.pool.tolist())
            self._times[rows], self._timed[rows] = np.minimum(found, FAR), True
        return self._times

    def quickest(self, first: Array, second: Array, given: Mapping[str, Any]) -> Array | None:
        if self._horizon:
            times: Array = between(self._swept, first, second)
            # Opponents past the horizon mustn't seem to tie.
            beyond = 2 * self._horizon * np.arange(1, first.shape[1] + 1)[:, None]
            return np.where(times < FAR, times, beyond) if second is first else times
        tie = ties_until(given)
        return self._searched(
            first, second, tie(1000), lambda a, b: self._races.estimates(a, b, tie)
        )

    def soonest(self, first: Array, second: Array, up_to: int) -> Array | None:
        def search(sources: list[int], targets: list[int]) -> Array:
            return np.array(
                [self._races.soonest_touch(source, targets, up_to) for source in sources]
            )

        return self._searched(first, second, -up_to, search)

    def _searched(
        self, first: Array, second: Array, key: int, search: Callable[[list[int], list[int]], Array]
    ) -> Array | None:
        """Only for a few sources that stay put, as each takes a sweep of the physics."""
        if not self.world.setting.movement.side_view:
            return between(self.times(first), first, second)
        if self._moves_players or first.shape[1] > limits.PLAYERS or (first != first[0]).any():
            return None
        targets = second[0] if (second == second[0]).all() else np.arange(len(self.pool))
        if (known := (key, first[0].tobytes(), targets.tobytes())) not in self._tables:
            self._tables[known] = table = np.full((first.shape[1], len(self.pool)), FAR)
            found = search(self.pool[first[0]].tolist(), self.pool[targets].tolist())
            table[:, targets] = np.minimum(found, FAR)
        return self._tables[known].take(second.T, axis=1).transpose(2, 0, 1)

    @cached_property
    def _swept(self) -> Array:
        table, cells = np.full((len(self.pool),) * 2, FAR), self.pool.tolist()
        moving = [slot.options.ravel() for slot in self._slots if slot.line < self._wanted]
        still = np.searchsorted(self.pool, self.world.cells(SPAWNS))
        for row in distinct(np.concatenate([*moving, still])).tolist():
            table[row] = np.minimum(self._races.soonest(cells[row], cells, self._horizon), FAR)
        return table

    @cached_property
    def _races(self) -> Races:
        return Races(self.world)

    def nudge(self, miss: Array) -> None:
        self._nudges = self._nudges + miss

    @cached_property
    def sight(self) -> Array:
        return self.world.sight(self.pool.tolist(), self.pool.tolist())

    @cached_property
    def distances(self) -> Array:
        squares = squared_distances(self.pool, self.pool, self.world.size, self.world.wrap) * ONE**2
        # IEEE square roots are exactly rounded, and these squares are exact as floats.
        distances: Array = np.sqrt(squares).astype(np.int64)
        return distances

    def _fixed(self, selection: Selection) -> dict[str, list[int]] | None:
        """The selected cells that are known already, or None if the search can't follow them."""
        kinds = self.world.setting.kinds_mentioned(selection)
        moving = kinds & {options.line.kind for options in self._options}
        if kinds & self._unknown or (
            moving and (selection.op != Op.ENTITY or selection.properties)
        ):
            return None
        by_kind = self.world.by_kind(selection)
        cells = {kind: [cell for cell, _ in found] for kind, found in by_kind.items()}
        return cells if sum(map(len, cells.values())) <= FIXED_CELLS else None

    def kinds(self, selection: Selection) -> list[Array]:
        if selection not in self._sources:
            self._sources[selection] = None
            if (fixed := self._known[selection]) is not None:
                mentioned = self.world.setting.kinds_mentioned(selection)
                kind_at = [self._options[line].line.kind for line in self._column_lines]
                self._sources[selection] = [
                    (
                        [c for c, k in enumerate(kind_at) if k == kind],
                        np.searchsorted(self.pool, np.array(fixed.get(kind, []), int)),
                    )
                    for kind in dict.fromkeys([*fixed, *(k for k in kind_at if k in mentioned)])
                ]
        return [
            _side_by_side([self._sets[:, columns], still[None]])
            for columns, still in self._sources[selection] or ()
        ]

    def cells(self, selection: Selection) -> Array | None:
        kinds = self.kinds(selection)
        return np.sort(_side_by_side(kinds), axis=1) if kinds else None

    def _misses(self, sets: Array) -> tuple[Array, dict[int, Array]]:
        """How far each set is from what is required, and from each thing preferred."""
        self._sets, self._nudges = sets, 0
        hard, soft = self._crowding(sets), {}
        for instance, (name, arguments, is_soft) in self._heuristics.items():
            miss = np.zeros(len(sets), np.int64)
            miss += ESTIMATES[name](self, arguments) if name in ESTIMATES else 0
            if is_soft:
                soft[instance] = miss
            else:
                hard += miss
        return hard, soft

    def _crowding(self, sets: Array) -> Array:
        """How much nearer each set's entities are to each other than they may be."""
        if not len(self._apart):
            return np.zeros(len(sets), np.int64)
        first, second = (sets.T[columns] for columns in self._pairs)
        shortfall = self._apart - self.distances.take(first * len(self.pool) + second)
        total: Array = np.where(shortfall > 0, shortfall // 50 + 20, 0).sum(axis=0)
        return total

    def _scores(self, trials: Array) -> Array:
        """For each set, those of its trials. Only the least of each row is sure to be exact."""
        sets = trials.reshape(-1, trials.shape[2])
        hard, soft = self._misses(sets)
        scores: Array = hard * _HARD + sum(soft.values()) * _PREFERRED + self._nudges
        rows = scores.reshape(trials.shape[:2])
        if breakers := [h for h in self._heuristics.values() if h.name in TIE_BREAKERS]:
            close = np.flatnonzero(rows - rows.min(axis=1, keepdims=True) < _MOST_NUDGE)
            self._sets = sets[close]
            scores[close] += sum(TIE_BREAKERS[h.name](self, h.arguments) for h in breakers)
        return rows

    def passes(self) -> bool:
        """With no lines to place: whether the entities as they are meet all that is required."""
        return not self._misses(np.zeros((1, 0), np.intp))[0].any()

    def candidates(
        self, dice: Dice, effort: SearchEffort, guesses: Sequence[FirstGuesses | None] = ()
    ) -> Iterator[Proposal]:
        """Sets that pass every heuristic, as they are found, then those that miss preferences."""
        most, breadth, rounds_per_slot = effort
        if any(not len(slot.options) for slot in self._slots):
            return
        sets = np.hstack(
            [slot.options[dice.many_below(len(slot.options), breadth)] for slot in self._slots]
        )
        for line, guess in enumerate(guesses):
            slots = [slot for slot in self._slots if slot.line == line]
            for row in sets:
                for slot, cell in zip(slots, guess.draw(dice) if guess else (), strict=False):
                    if len(matching := slot.options[self.pool[slot.options[:, 0]] == cell]):
                        row[slot.columns] = matching[0]
        offered: set[tuple[int, ...]] = set()
        passable: list[tuple[Array, Array]] = []
        for round_ in range(rounds_per_slot * len(self._slots)):
            slot = self._slots[round_ % len(self._slots)]
            trials = np.repeat(sets, TRIES + 1, axis=0).reshape(breadth, TRIES + 1, -1)
            picks = dice.many_below(len(slot.options), breadth * TRIES).reshape(breadth, TRIES)
            trials[:, :-1, slot.columns] = slot.options[picks]
            scores = self._scores(trials)
            sets, best = trials[np.arange(breadth), scores.argmin(axis=1)], scores.min(axis=1)
            passable.append((sets[best < _HARD], best[best < _HARD]))
            yield from self._offer(sets[best == 0], offered, most)
            if len(offered) == most:
                return
        sets, best = map(np.concatenate, zip(*passable[::-1], strict=True))
        yield from self._offer(sets[np.argsort(best, kind="stable")], offered, most)

    def _offer(self, sets: Array, offered: set[tuple[int, ...]], most: int) -> Iterator[Proposal]:
        if not len(sets):
            return
        soft = self._misses(sets)[1] if any(h.soft for h in self._heuristics.values()) else {}
        failed = [[bool(miss[row]) for miss in soft.values()] for row in range(len(sets))]
        for row in sorted(range(len(sets)), key=failed.__getitem__):
            placed = zip(self._column_lines, self.pool[sets[row]].tolist(), strict=True)
            wanted = [(line, cell) for line, cell in placed if line < self._wanted]
            key = tuple(sorted(cell for _, cell in wanted))
            if key not in offered and len(offered) < most:
                offered.add(key)
                found = [self._options[line].line.entity(cell) for line, cell in wanted]
                hopeless = frozenset(i for i, bad in zip(soft, failed[row], strict=True) if bad)
                yield Proposal(found, hopeless)


def _side_by_side(parts: Sequence[Array]) -> Array:
    """Some parts may have one row for all the sets. If all do, so does the result."""
    filled = [part for part in parts if part.shape[1]] or parts[:1]
    if len(filled) == 1:
        return filled[0]
    rows = max(map(len, filled))
    return np.hstack([part if len(part) == rows else part.repeat(rows, axis=0) for part in filled])


def players_after(world: World, place_lines: Sequence[PlaceLine]) -> int:
    coming = sum(p.number for p in place_lines if world.setting.is_a(p.kind, SPAWN))
    return len(world.cells(SPAWNS)) + coming
