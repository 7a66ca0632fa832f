"""The tiles of a draft, some of which are there only if a choice goes their way."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array, Vec
from levelc.algorithms.logic import TRUE
from levelc.base import limits
from levelc.expand.canvas.choices import OpenChoices
from levelc.model.level import Setting
from levelc.model.terrain import Overlay, Terrain


class Overwritten(NamedTuple):
    """The cells of a write, with what they held before it."""

    cells: Array
    codes: Array
    seen: Array


class TileLayer:
    """`codes` holds every write: a tile's number or, from `free` on, an overlay's.

    `seen` holds what rules can rely on: a tile's number, `free`, `undecided` or `outside`.
    """

    def __init__(self, start: Terrain, choices: OpenChoices) -> None:
        self._choices, self._air = choices, start.setting.air
        # Blocks in new states join the setting as they are written, so codes leave room for them.
        tiles = limits.TILE_KINDS if start.setting.minecraft else len(start.setting.tiles)
        self.free, self.undecided, self.outside = tiles, tiles + 1, tiles + 2
        self.codes: Array = start.cells.astype(np.int32).ravel()
        # One more cell at the end, so that looking up OUTSIDE needs no test.
        self.seen: Array = np.append(self.codes, np.int32(self.outside))
        self.seen[self.seen == self._air] = self.free
        self.overlays: list[Overlay] = []
        self._overlay_codes: dict[Overlay, int] = {}
        self._drafted = list(range(tiles))  # By code: the tile, if every choice is at its best.
        self._recordings: list[list[Overwritten]] = []
        self._option_writes: list[tuple[Array, Array]] | None = None  # Cells, and what was seen.

    def is_free(self, cells: Array) -> Array:
        free: Array = self.seen[cells] == self.free
        return free

    def drafted(self, cells: Array | slice) -> Array:
        """The tiles as they stand if every choice takes its best option."""
        seen = self.seen[:-1][cells]
        codes = np.array(self.codes[cells])
        if self.overlays and (overlaid := codes >= self.free).any():
            codes[overlaid] = np.array(self._drafted[self.free :])[codes[overlaid] - self.free]
        tiles: Array = np.where(seen < self.free, seen, codes)
        return tiles

    def drafted_code(self, code: int) -> int:
        return self._drafted[code]

    def write(self, cells: Array, tile: int) -> None:
        if self._option_writes is not None:
            self._option_writes.append((cells, self.seen[cells]))
        for recording in self._recordings:
            recording.append(Overwritten(cells, self.codes[cells], self.seen[cells]))
        self.seen[cells] = tile
        if self._choices.guard == TRUE:
            self.codes[cells] = tile
        else:
            under = self.codes[cells].tolist()
            over = {old: self._overlay(old, tile) for old in dict.fromkeys(under)}
            self.codes[cells] = [over[old] for old in under]

    def free_air(self, cells: Array) -> None:
        self.seen[cells[self.seen[cells] == self._air]] = self.free

    def _overlay(self, under: int, tile: int) -> int:
        if under == tile:
            return tile
        overlay = Overlay(under, self._choices.guard, tile)
        if overlay not in self._overlay_codes:
            self._overlay_codes[overlay] = len(self._drafted)
            self.overlays.append(overlay)
            self._drafted.append(tile if self._choices.is_in_best_option else self._drafted[under])
        return self._overlay_codes[overlay]

    @contextmanager
    def option(self) -> Iterator[dict[int, int]]:
        """Rules see an option's writes only inside it. Afterwards the dictionary has them."""
        outer, writes, result = self._option_writes, list[tuple[Array, Array]](), dict[int, int]()
        self._option_writes = writes
        try:
            yield result
        finally:
            self._option_writes = outer
        for cells, _ in writes:
            result.update(zip(cells.tolist(), self.seen[cells].tolist(), strict=True))
        for cells, before in reversed(writes):
            self.seen[cells] = before

    def merge(self, options: list[dict[int, int]]) -> list[int]:
        """A cell stays known only if every option leaves it the same. Returns the others."""
        cells = np.array(list({cell: None for option in options for cell in option}), np.intp)
        before, merged = self.seen[cells], []
        for cell, old in zip(cells.tolist(), before.tolist(), strict=True):
            old = self._air if old == self.free else old
            outcomes = {option.get(cell, old) for option in options}
            merged.append(outcomes.pop() if len(outcomes) == 1 else self.undecided)
        if self._option_writes is not None:
            self._option_writes.append((cells, before))
        self.seen[cells] = merged
        undecided: list[int] = cells[self.seen[cells] == self.undecided].tolist()
        return undecided

    @contextmanager
    def recording(self) -> Iterator[list[Overwritten]]:
        self._recordings.append([])
        try:
            yield self._recordings[-1]
        finally:
            self._recordings.pop()

    def undo(self, writes: Sequence[Overwritten], overlays: int) -> None:
        """`overlays` is how many there were before those writes."""
        for cells, codes, seen in reversed(writes):
            self.codes[cells], self.seen[cells] = codes, seen
        self._keep_overlays(overlays)

    def decide(self, written: Array, chosen: Array, overlays: int, truth: Sequence[bool]) -> None:
        """Resolve all but the first `overlays`. The `chosen` cells are those that choices had."""
        resolved = list(range(self.free + overlays))
        for under, guard, tile in self.overlays[overlays:]:
            resolved.append(tile if truth[guard] else resolved[under])
        table = np.array(resolved)
        codes = table[self.codes[chosen]]
        self.seen[chosen] = np.where(codes < self.free, codes, self.undecided)
        self.codes[written] = table[self.codes[written]]
        self._keep_overlays(overlays)

    def _keep_overlays(self, count: int) -> None:
        for overlay in self.overlays[count:]:
            del self._overlay_codes[overlay]
        del self.overlays[count:], self._drafted[self.free + count :]

    def terrain(self, setting: Setting, size: Vec) -> Terrain:
        unused = self.free - len(setting.tiles)
        codes = self.codes.copy()
        if self.overlays:
            codes[codes >= self.free] -= unused
        overlays = [
            o._replace(under=o.under - unused * (o.under >= self.free)) for o in self.overlays
        ]
        return Terrain(setting, codes.reshape(size), overlays, self._choices.logic)

    def release(self) -> None:
        self.codes = self.seen = np.zeros(0, np.int32)
