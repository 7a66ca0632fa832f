"""A move: an input sequence from rest in one cell to rest in another, and what it needs."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property, lru_cache
from itertools import chain, pairwise, repeat
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array, ranges
from levelc.algorithms.logic import TRUE
from levelc.movement.physics import TILE

# What a move can need of a cell. movement/footing.py says which cells give each.
CLEAR = 0  # Neither solid nor deadly.
DROP = 1  # Clear, with nothing there to stop a fall.
FOOT = 2  # Has a floor to run on, or a ladder to grip.
WALL = 3
LADDER = 4
THIN = 5  # Has a platform beneath to drop through.
DRY = 6  # A foot, or ice.
STAND = 7  # A foot, ice or water: anywhere to rest but a spring.
SPRING = 8
WATER = 9
DEEP = 10  # Water with water above it.
SHALLOW = 11  # Clear, and not deep.
CROSSED = (12, 13, 14, 15)  # From above: can be crossed going east, west, north and south.

# Among blocks. A floor's height is that of its top, within the block beneath.
ALONG = (16, 17)  # Can be crossed along x, and along z.
HEADROOM = (18, 19)  # The same, of its lower half at least.
SUNK = 20  # Has a floor of at most half a block.
HALF = 21  # Has a floor of at least half a block.
FULL = 22  # Has a floor high enough to jump a block from, or a ladder.
WHOLE = 23  # Has a floor of at least a block, or a ladder.
BARE = 24  # Has a floor of at most a block: no carpet.
HATCH = 25  # A trapdoor that continues the ladder beneath it.
ENTERED = (26, 27)  # As ALONG, but for the feet of a body that rests there: it may be a carpet.

Need = tuple[int, ...]  # What is needed, and the cell's offset in x and y, and among blocks, z.
_FIGURES = ("dx", "dy", "dz", "gap", "walked")
_SPAN = 1 << 10  # Offsets lie within half of this.


class InputScript(NamedTuple):
    """The stick on each frame (0 once they run out), and keys held as (key, first, last + 1)."""

    sticks: tuple[int, ...]
    keys: tuple[tuple[str, int, int], ...]
    facing: int = 1


class Trail(NamedTuple):
    """Where a rightward move goes. From frame `start` until it lands, it has `heights`."""

    steps: Sequence[int]
    heights: Sequence[int] = ()
    start: int = 0
    landing: int = 0


class Move(NamedTuple):
    """`gap` is how many columns it flies over. One that is `walked` can be walked back."""

    dx: int
    dy: int
    frames: int
    gap: int
    needs: Sequence[Need]
    script: InputScript
    trail: Trail
    walked: bool = False
    dz: int = 0
    speed: int = 0  # A walker's, along each axis that it moves on.

    @property
    def identity(self) -> tuple[object, ...]:
        """Equal for the moves of two movements that come to the same."""
        timing = self.frames, self.speed, self.script
        return self.dx, self.dy, *timing, *self.needs, *self.trail.heights[:3]

    def inputs(self) -> Iterator[tuple[int, str]]:
        sticks, keys, facing = self.script
        held = [""] * self.frames
        for key, first, end in keys:
            held[first:end] = [others + key for others in held[first:end]]
        return zip(chain((facing * stick for stick in sticks), repeat(0)), held, strict=False)


class Cue(NamedTuple):
    """The times in each `period` at which a move can start. Till then, the stick is at `hold`."""

    period: int = 1
    starts: tuple[int, ...] = (0,)
    hold: int = 0

    def wait(self, clock: int) -> int:
        later = bisect_left(self.starts, now := clock % self.period)
        return (*self.starts, self.starts[0] + self.period)[later] - now

    @property
    def longest_wait(self) -> int:
        return max(b - a for a, b in pairwise((*self.starts, self.starts[0] + self.period))) - 1


class LocalMove(NamedTuple):
    """A move between two particular cells. `touches` has the frame on which it gets to each cell.

    If it can't be timed as the listed moves are, `window` measures its tightest input, given any
    cell that it must touch.
    """

    source: int
    target: int
    move: Move
    touches: Mapping[int, int]
    cue: Cue = Cue()
    window: Callable[[int | None], int] | None = None
    condition: int = TRUE


class MoveSet:
    """Moves and, if `mirrored`, their mirror images, as arrays for testing many places at once.

    `reach` is the half width and height of the part of the body that gets items. `variants`
    has a bit for each of the level's movements that can make a move.
    """

    def __init__(
        self,
        listed: Sequence[Move],
        reach: tuple[int, int],
        mirrored: bool = True,
        variants: Sequence[int] = (),
    ) -> None:
        self.listed, self.reach, self.mirrored = listed, reach, mirrored
        lengths = np.array([len(move.needs) for move in listed])
        # Short lists are padded with zeros: the start is clear, which every move needs anyway.
        needs = np.zeros((len(listed), lengths.max(), len(listed[0].needs[0])), np.int32)
        needs[np.arange(lengths.max()) < lengths[:, None]] = [n for m in listed for n in m.needs]
        figures = np.array([(m.dx, m.dy, m.frames, m.gap, m.walked) for m in listed], np.int32)
        if mirrored:
            needs = np.concatenate([needs, needs * np.array([1, -1, 1], np.int32)])
            figures = np.concatenate([figures, figures * np.array([-1, 1, 1, 1, 1], np.int32)])
        self.needs: Array = needs
        self.lengths: Array = np.tile(lengths, 1 + mirrored)
        self.variants: Array = np.tile(variants or [1] * len(listed), 1 + mirrored)
        self.local: Sequence[LocalMove] = ()  # They are numbered from `general`, after the others.
        self.general, self.plain = len(self.lengths), self
        self.dx, self.dy, self.frames, self.gap, self.walked = figures.T.copy()
        self.dz: Array = np.tile([move.dz for move in listed], 1 + mirrored)
        self.low: Array = self.needs.min(axis=(0, 1))[1:]
        self.high: Array = self.needs.max(axis=(0, 1))[1:]

    def prepared(self) -> MoveSet:
        """Itself, with what it would work out on first use."""
        _ = self._touches
        return self

    def offsets(self, strides: Array) -> Array:
        """Of each need of each move but the local ones, in flattened layers."""
        return _offsets(self.plain, tuple(strides.tolist()))

    def local_offsets(self, strides: Array) -> Array:
        """Kept apart, as a copy of the others for each state of a level would fill the memory."""
        lengths = self.lengths[self.general :]
        offsets = np.zeros((len(lengths), lengths.max(initial=0)), np.int32)
        for number, each in enumerate(self.local):
            needs = np.array(each.move.needs, np.int32).reshape(-1, len(strides))
            offsets[number, : len(needs)] = needs @ strides
        return offsets

    def with_local(self, local: Sequence[LocalMove], variants: Sequence[int]) -> MoveSet:
        """The `frames` of each include the longest that a player may have to wait for it."""
        if not local:
            return self
        more, lengths = copy(self), [len(each.move.needs) for each in local]
        more.local = local
        added = {
            **{name: [getattr(each.move, name) for each in local] for name in _FIGURES},
            "frames": [each.move.frames + each.cue.longest_wait for each in local],
            "lengths": lengths,
            "variants": variants,
        }
        for name, values in added.items():
            setattr(more, name, np.append(old := getattr(self, name), np.array(values, old.dtype)))
        return more

    def for_each(self, measure: Callable[[Move], int]) -> Array:
        """Of a move, which its mirror image shares."""
        local = np.array([measure(each.move) for each in self.local], int)
        return np.append(_measured(self.plain, measure), local)

    def __len__(self) -> int:
        return len(self.dx)

    def __getitem__(self, index: int) -> Move:
        if index >= self.general:
            return self.local[index - self.general].move
        leftward, index = divmod(index, len(self.listed))
        move = self.listed[index]
        if not leftward:
            return move
        needs = [(need, -x, y) for need, x, y in move.needs]
        return move._replace(dx=-move.dx, needs=needs, script=move.script._replace(facing=-1))

    def first_touch(self, moves: Array, dx: Array, dy: Array) -> Array:
        """After how many frames each move touches the cell at an offset, or -1 if it doesn't."""
        leftward, moves = np.divmod(moves, len(self.listed))
        keys, frames = self.plain._touches
        wanted = _key(moves, np.where(leftward, -dx, dx), dy)
        found = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
        inside = (abs(dx) < _SPAN // 2) & (abs(dy) < _SPAN // 2)
        return np.where((keys[found] == wanted) & inside, frames[found], -1)

    def touches_of(self, moves: Array) -> tuple[Array, Array, Array, Array]:
        """Every cell that each move touches: the move's index in `moves`, dx, dy and the frame."""
        leftward, moves = np.divmod(moves, len(self.listed))
        keys, frames = self.plain._touches
        starts = np.searchsorted(keys, np.arange(len(self.listed) + 1) * _SPAN**2)
        counts = np.diff(starts)[moves]
        index, rows = np.repeat(np.arange(len(moves)), counts), ranges(starts[moves], counts)
        dx, dy = (offsets - _SPAN // 2 for offsets in np.divmod(keys % _SPAN**2, _SPAN))
        return index, dx[rows] * (1 - 2 * leftward)[index], dy[rows], frames[rows]

    @cached_property
    def _touches(self) -> tuple[Array, Array]:
        lengths = self.frames[: len(self.listed)] + 1
        starts = np.cumsum(lengths) - lengths
        x, y = np.zeros((2, lengths.sum()), np.int64)
        for move, at in zip(self.listed, starts.tolist(), strict=True):
            steps, heights, start, landing = move.trail
            x[at + 1 : at + 1 + len(steps)] = steps
            y[at + start : at + landing + 1] = heights[: landing + 1 - start] or 0
            y[at + landing + 1 : at + move.frames + 1] = move.dy * TILE
        index = np.repeat(np.arange(len(lengths)), lengths)
        x = x.cumsum()
        x += TILE // 2 - x[starts][index]
        frame, (half, height) = np.arange(len(x)) - starts[index], self.reach
        corners = [
            _key(index, (x + side) // TILE, (y + min(up, height - 1)) // TILE)
            for side in (-half, half - 1)
            for up in range(0, height + TILE - 1, TILE)
        ]
        keys = np.stack(corners, axis=1)
        fresh = np.diff(keys, axis=0, prepend=-1) != 0
        keys, first = np.unique(keys[fresh], return_index=True)
        return keys, frame[np.nonzero(fresh)[0][first]]


@lru_cache(maxsize=8)
def _offsets(moves: MoveSet, strides: tuple[int, ...]) -> Array:
    offsets: Array = moves.needs @ np.array(strides, np.int32)
    return np.asfortranarray(offsets)  # Graphs read the same need of many moves at once.


@lru_cache(maxsize=16)
def _measured(moves: MoveSet, measure: Callable[[Move], int]) -> Array:
    return np.tile([measure(move) for move in moves.listed], 1 + moves.mirrored)


def _key(move: Array, dx: Array, dy: Array) -> Array:
    key: Array = (move.astype(np.int64) * _SPAN + dx + _SPAN // 2) * _SPAN + dy + _SPAN // 2
    return key
