"""A selection as a list of cells, for when they are few and the level is large."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array, Vec, coordinates
from levelc.algorithms.logic import CONDITION, FALSE, MASK, TRUE, Logic
from levelc.model.geometry import Geometry


class Members(NamedTuple):
    """The cells that may be selected, in rising order, and the condition that each is."""

    cells: Array
    conditions: Array

    @classmethod
    def of(cls, cells: Array, conditions: Array) -> Members:
        kept = conditions != FALSE
        return cls(cells[kept], conditions[kept])

    @classmethod
    def gathered(cls, groups: Sequence[tuple[Array | list[int], int]], logic: Logic) -> Members:
        """Of groups of cells, each with its condition. A cell may be in several."""
        cells = np.concatenate([NONE.cells, *(np.asarray(cells, np.intp) for cells, _ in groups)])
        each = np.array([condition for _, condition in groups], CONDITION)
        conditions = np.repeat(each, np.array([len(cells) for cells, _ in groups], np.intp))
        return cls.of(cells, conditions).merged(logic)

    def merged(self, logic: Logic) -> Members:
        """In order, and with each cell once: it is selected if any of its conditions holds."""
        if (self.cells[1:] > self.cells[:-1]).all():
            return self
        order = np.argsort(self.cells, kind="stable")
        cells, conditions = self.cells[order], self.conditions[order]
        bounds = np.flatnonzero(np.diff(cells, prepend=-1, append=-1))
        found = np.minimum.reduceat(conditions, bounds[:-1])
        for index in np.flatnonzero((np.diff(bounds) > 1) & (found > TRUE)).tolist():
            found[index] = logic.any(conditions[bounds[index] : bounds[index + 1]].tolist())
        return Members(cells[bounds[:-1]], found)

    def united(self, others: Sequence[Members], logic: Logic) -> Members:
        return Members(*map(np.concatenate, zip(self, *others, strict=True))).merged(logic)

    def shifted(self, offset: Vec, geometry: Geometry, logic: Logic) -> Members:
        size, wrap = geometry.size, geometry.wrap
        at = coordinates(self.cells, size) + offset
        kept = (((at >= 0) & (at < size)) | wrap).all(axis=1)
        cells = np.ravel_multi_index(tuple(at[kept].T), size, mode="wrap")
        return Members(cells, self.conditions[kept]).merged(logic)

    def at(self, cells: Array) -> Array:
        if not len(self.cells):
            return np.zeros(cells.shape, MASK)
        index = np.minimum(np.searchsorted(self.cells, cells), len(self.cells) - 1)
        conditions: Array = self.conditions[index] * (self.cells[index] == cells)
        return conditions

    def dense(self, size: Vec) -> Array:
        is_decided = self.conditions.max(initial=TRUE) == TRUE
        conditions = np.zeros(size, MASK if is_decided else CONDITION)
        conditions.reshape(-1)[self.cells] = self.conditions
        return conditions


NONE = Members(np.zeros(0, np.intp), np.zeros(0, MASK))
