"""Checks of how playable the ground is, by rows held as the bits of integers."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import reduce
from operator import and_, or_

import numpy as np

from levelc.algorithms.fixed_point import ONE
from levelc.verify.level_facts import Arguments, Finding, LevelFacts, joined_groups, out_of_bounds


class _Rows:
    """The selected columns: an integer for each x, with a bit for each column across."""

    def __init__(self, facts: LevelFacts, given: Arguments) -> None:
        world = facts.world
        plan = world.select(given["of"]).any(axis=world.geometry.column_axis)
        self.rows = [int.from_bytes(r.tobytes(), "little") for r in np.packbits(plan, 1, "little")]
        self.width, self.area = int(plan.shape[1]), plan.size
        self.wraps_rows, self.wraps_bits = world.geometry.plan_wrap

    def slid(self, row: int, by: int) -> int:
        """Each bit moved up by so many, or down."""
        if self.wraps_bits:
            row, by = row << self.width | row, by % self.width - self.width
        return (row << by if by > 0 else row >> -by) & (1 << self.width) - 1

    def row(self, rows: list[int], x: int) -> int:
        return rows[x % len(rows)] if self.wraps_rows or 0 <= x < len(rows) else 0

    def under_squares(self, side: int) -> list[int]:
        rows, steps = self.rows, range(side)
        if side > min(len(rows), self.width):
            return [0] * len(rows)
        for combine, sign in ((and_, 1), (or_, -1)):
            rows = [reduce(combine, (self.slid(row, -sign * n) for n in steps)) for row in rows]
            rows = [
                reduce(combine, (self.row(rows, x + sign * n) for n in steps))
                for x in range(len(rows))
            ]
        return rows

    def largest(self, rows: list[int]) -> int:
        """By a flood over runs, each of which is its row, its first bit and its last + 1."""
        runs = [
            [(x, *run.span()) for run in re.finditer("1+", f"{row:0{self.width}b}")]
            for x, row in enumerate(rows)
        ]
        pairs = []
        for x, own in enumerate(runs):
            if self.wraps_bits and own and own[-1][2] - own[0][1] == self.width:
                pairs.append((own[0], own[-1]))
            before, i, j = runs[x - 1] if x or self.wraps_rows else [], 0, 0
            while i < len(own) and j < len(before):
                if own[i][1] < before[j][2] and before[j][1] < own[i][2]:
                    pairs.append((own[i], before[j]))
                i, j = (i + 1, j) if own[i][2] < before[j][2] else (i, j + 1)
        joined = {run: [run] for own in runs for run in own}
        for first, second in pairs:
            joined[first].append(second)
            joined[second].append(first)
        sizes = (sum(end - start for _, start, end in runs) for runs in joined_groups(joined))
        return max(sizes, default=0)

    def edge(self) -> int:
        first = 0 if self.wraps_bits else 1
        along = sum(((row ^ self.slid(row, 1)) >> first).bit_count() for row in self.rows)
        between = range(0 if self.wraps_rows else 1, len(self.rows))
        return along + sum((self.rows[x] ^ self.rows[x - 1]).bit_count() for x in between)


def buildable(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    plan = _Rows(facts, given)
    share = Fraction(ONE * plan.largest(plan.under_squares(given.get("side", 1))), plan.area)
    yield from out_of_bounds(share, given, None, "too_small", "too_large")


accessible = buildable  # With squares of one column.


def edge_length(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    yield from out_of_bounds(_Rows(facts, given).edge(), given, None, "too_short", "too_long")


def edge_density(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    plan = _Rows(facts, given)
    density = Fraction(ONE * plan.edge(), plan.area)
    yield from out_of_bounds(density, given, None, "too_short", "too_long")
