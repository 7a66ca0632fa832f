"""A move: an input sequence from rest in one cell to rest in another, and what it needs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from levelc.level.grid import Array

# What a move can need of a cell.
CLEAR = 0  # Neither solid nor deadly.
DROP = 1  # Clear, with no platform beneath to stop a fall.
FOOT = 2  # Has a floor beneath it, or a ladder to grip.
WALL = 3
LADDER = 4

Need = tuple[int, int, int]  # What is needed, and the cell's offset in x and y.


class Script(NamedTuple):
    """The stick on each frame (0 once they run out), and keys held as (key, first, last + 1)."""

    sticks: tuple[int, ...]
    keys: tuple[tuple[str, int, int], ...]
    facing: int = 1


class Move(NamedTuple):
    """`gap` is how many columns it flies over."""

    dx: int
    dy: int
    frames: int
    gap: int
    needs: Sequence[Need]
    script: Script
    walked: bool = False

    def inputs(self) -> Iterator[tuple[int, str]]:
        sticks, keys, facing = self.script
        for frame in range(self.frames):
            stick = facing * sticks[frame] if frame < len(sticks) else 0
            yield stick, "".join(key for key, first, end in keys if first <= frame < end)


class MoveSet:
    """Rightward moves and their mirror images, as arrays for testing many places at once."""

    def __init__(self, rightward: Sequence[Move]) -> None:
        self._rightward = rightward
        longest = max(len(move.needs) for move in rightward)
        lengths = np.array([len(move.needs) for move in rightward])
        # Short lists are padded with zeros: the start is clear, which every move needs anyway.
        needs = np.zeros((len(rightward), longest, 3), np.int32)
        needs[np.arange(longest) < lengths[:, None]] = [n for m in rightward for n in m.needs]
        self.needs: Array = np.concatenate([needs, needs * np.array([1, -1, 1], np.int32)])
        self.lengths: Array = np.tile(lengths, 2)
        figures = np.array([(m.dx, m.dy, m.frames, m.gap, m.walked) for m in rightward], np.int32)
        both_ways = np.concatenate([figures, figures * np.array([-1, 1, 1, 1, 1], np.int32)])
        self.dx, self.dy, self.frames, self.gap, self.walked = both_ways.T.copy()
        self.low: Array = self.needs.min(axis=(0, 1))[1:]
        self.high: Array = self.needs.max(axis=(0, 1))[1:]

    def __len__(self) -> int:
        return len(self.dx)

    def __getitem__(self, index: int) -> Move:
        leftward, index = divmod(index, len(self._rightward))
        move = self._rightward[index]
        if not leftward:
            return move
        needs = [(need, -x, y) for need, x, y in move.needs]
        return move._replace(dx=-move.dx, needs=needs, script=move.script._replace(facing=-1))
