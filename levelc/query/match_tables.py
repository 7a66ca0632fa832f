"""The quickest moves to every place and power-up, as tables in which bots look up what to do."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array
from levelc.base import limits
from levelc.base.errors import InputError
from levelc.movement.travel import Travel
from levelc.query.bots import FAR, FRAME

_WAIT = 60 * FRAME
_GOALS_AT_ONCE = 128


class Goals(NamedTuple):
    """`times` and `counts` have a row for each goal, and a column for each place."""

    times: Array
    counts: Array  # How many moves are equally quick ways to set out,
    moves: Array  # and all of those moves, in the same order.


class MatchTables:
    """A move is an edge of the graph, or waiting where one is. Those of a place are together."""

    def __init__(self, travel: Travel) -> None:
        self._graph = graph = travel.graph
        self.places = len(graph.cells)
        if self.places > limits.MATCH_PLACES:
            raise InputError(f"matches are played on up to {limits.MATCH_PLACES:,} places to stand")
        every = np.arange(self.places)
        order = np.argsort(np.append(graph.source, every), kind="stable")
        self._source: Array = np.append(graph.source, every)[order]
        self.target: Array = np.append(graph.target, every)[order].astype(np.int32)
        frames = np.append(graph.frames.astype(np.int32) * FRAME, np.full(self.places, _WAIT))
        self.frames: Array = frames[order].astype(np.int32)
        self._move_of: Array = np.argsort(order)  # Of each edge, and then of waiting.
        self._waits: Array = self._move_of[len(graph.source) :]
        self._firsts: Array = np.searchsorted(self._source, every)
        self._times: Array = (np.minimum(travel.all_pairs.T, FAR // FRAME) * FRAME).astype(np.int32)
        self._to_places = _joined(
            [self._heading(self._times[n : n + _GOALS_AT_ONCE]) for n in every[::_GOALS_AT_ONCE]]
        )
        self._items: dict[int, tuple[Goals, Array]] = {}

    def with_items(self, cells: Sequence[int]) -> tuple[Goals, Array]:
        """The goals: places, then these cells. Also how soon each move touches each cell."""
        for cell in cells:
            if cell not in self._items:
                self._items[cell] = self._item(cell)
        goals, touches = zip(*(self._items[cell] for cell in cells), strict=True)
        return _joined([self._to_places, *goals]), np.array(touches)

    def _heading(self, times: Array) -> Goals:
        # A move that two others beat is never taken. Of equal moves to one place, one will do.
        direct = np.flatnonzero(self.frames == self._times[self.target, self._source])
        pairs = self._source[direct] * self.places + self.target[direct]
        moves = np.union1d(direct[np.unique(pairs, return_index=True)[1]], self._waits)
        left = times[:, self._source[moves]]
        best = self.frames[moves] + times[:, self.target[moves]] == left
        return self._listed(
            times, moves, np.where(np.isin(moves, self._waits), left % FAR == 0, best)
        )

    def _item(self, cell: int) -> tuple[Goals, Array]:
        touches = np.full(len(self.target), FAR, np.int32)
        if cell >= 0:
            edges, frames = self._graph.touching(cell)
            touches[self._move_of[edges]] = frames * FRAME
            there = (touches < FAR) | (self.target == self._graph.place_at[cell])
            touches[there] = np.minimum(touches, self.frames)[there]
        direct = np.minimum.reduceat(touches, self._firsts)
        near = np.flatnonzero(direct < FAR)
        times = (self._times[near] + direct[near, None]).min(axis=0, initial=FAR)
        # Of the moves that touch it soonest, those that end soonest.
        costs = np.minimum(touches, self.frames + times[self.target]).astype(np.int64)
        costs = np.where(costs < FAR, costs * FAR + self.frames, FAR * FAR + 1)
        costs[self._waits[times == FAR]] = 0
        best = costs == np.minimum.reduceat(costs, self._firsts)[self._source]
        return self._listed(times[None], np.arange(len(costs)), best[None]), touches

    def _listed(self, times: Array, moves: Array, best: Array) -> Goals:
        goal, column = np.nonzero(best)
        counts = np.bincount(goal * self.places + self._source[moves[column]], minlength=times.size)
        return Goals(
            times, counts.astype(np.int32).reshape(times.shape), moves[column].astype(np.int32)
        )


def _joined(parts: Sequence[Goals]) -> Goals:
    return Goals(*map(np.concatenate, zip(*parts, strict=True)))
