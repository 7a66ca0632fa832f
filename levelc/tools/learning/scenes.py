"""Learning a level that scrolls sideways, as a row of scenes.

A sample is cut only at *seams*, where nothing crosses but long bands such as the ground or a
ceiling. Each seam is labelled by what crosses it, and scenes join where their labels match.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array
from levelc.model.selection import SPAWN
from levelc.tools.learning.samples import EMPTY, Alphabet, Sample
from levelc.tools.learning.structures import (
    Block,
    Design,
    Namer,
    Structure,
    commonest,
    listed,
    merged,
    runs,
    word_for,
)

START, END = "start", "end"
_BAND = 6  # A row of one tile that is this long can be cut without harm.
_LONGEST_FLAT, _MOST_BLOCKS = 8, 40
_ROWS_ALIKE = 3  # After a gap, landings within so many rows can stand in for each other.


class _Label(NamedTuple):
    """The rows that cross a seam, with their tiles. With no floor, how high the next one is."""

    crossing: tuple[tuple[int, str], ...]
    landing: int | None = None


def most_copied(samples: Sequence[Sample]) -> int:
    """The longest run of columns that a level may share with a sample."""
    return max(10, min(20, min(sample.size[0] for sample in samples) // 2))


class _Strip:
    def __init__(self, sample: Sample, cells: Array, alphabet: Alphabet) -> None:
        self.sample, self.cells, self._alphabet = sample, cells, alphabet
        self._filled = (cells != EMPTY) | sample.swept
        self._banded = np.zeros(cells.shape, bool)  # To the cell on its left.
        for y, row in enumerate(cells.T):
            for start, length in runs(row, 0):
                if row[start] not in (EMPTY, *alphabet.entities) and (length >= _BAND or not y):
                    self._banded[start + 1 + bool(y) : start + length - bool(y), y] = True
        self.seams = {x: label for x in range(1, len(cells)) if (label := self._label(x))}
        self.cuts: dict[int, _Label] = {}

    def _label(self, x: int) -> _Label | None:
        band = self._banded[x]
        left, right = self._filled[x - 1] & ~band, self._filled[x] & ~band
        if (left & right).any() or (left[1:] & right[:-1]).any() or (left[:-1] & right[1:]).any():
            return None
        crossing = tuple((y, str(self.cells[x, y])) for y in np.flatnonzero(band).tolist())
        floors = np.isin(self.cells[x], self._alphabet.floors)
        if (floors & band)[: len(band) // 2].any():
            return _Label(crossing)
        tops = np.flatnonzero(floors & right & ~np.append(floors[1:], False))
        return _Label(crossing, int(tops[0]) // _ROWS_ALIKE) if len(tops) else None

    def is_plain(self, column: int, seam: int) -> bool:
        return not (self._filled[column] & ~self._banded[seam]).any()

    def flat_runs(self) -> Iterator[tuple[int, int, _Label]]:
        """Runs of two or more columns that have a floor and only bands: their first and last."""
        for start, length in runs(np.where(self.sample.swept, "", self.cells), 0):
            label = self.seams.get(start + 1) if length > 1 else None
            if label and label.landing is None and self.is_plain(start, start + 1):
                yield start, start + length - 1, label

    def split(self, start: int, end: int, widest: int, shared: Counter[_Label]) -> None:
        """Cut a long scene at its most open seams that other scenes can join."""
        seams = [
            x for x in range(start + 3, end - 2) if x in self.seams and shared[self.seams[x]] > 1
        ]
        if end - start > widest and seams:
            x = max(
                seams,
                key=lambda x: (
                    self.is_plain(x - 1, x) + self.is_plain(x, x),
                    shared[self.seams[x]],
                    -abs(2 * x - start - end),
                ),
            )
            self.cuts[x] = self.seams[x]
            self.split(start, x, widest, shared)
            self.split(x, end, widest, shared)


def _squeezed(cells: Array, widest: int, swept: Array | None = None) -> Array:
    """Its longest runs of like columns are shortened, as far as they need to be and can be."""
    widest = len(cells) if swept is not None and swept.any() else widest  # A path needs its room.
    while len(cells) > widest and (run := max(runs(cells, 0), key=lambda run: run[1]))[1] > 2:
        cells = np.delete(cells, run[0], axis=0)
    return cells[:, : 1 + max(np.flatnonzero((cells != EMPTY).any(axis=0)), default=0)]


def _ends(samples: Sequence[Sample], reach: int) -> list[str]:
    """The kinds of spawn and goal that don't have one fixed end of the level."""
    setting, placed = samples[0].level.setting, []
    for kind in (kind for kind in setting.kinds if {SPAWN, "goal"} & {*kind.family}):
        sides = set()
        for sample in samples:
            xs = [entity.at[0] for entity in sample.level.entities if entity.kind == kind.name]
            sides.add(tuple((x < reach, x >= sample.size[0] - reach) for x in xs))
        if sides not in ({()}, {((True, False),)}, {((False, True),)}):
            placed.append(kind.name)
    return placed


def _cut(strips: Sequence[_Strip], limit: int) -> None:
    lengths, shared = Counter[_Label](), Counter[_Label]()
    for strip in strips:
        # A spawn or a goal stays with its end of the level.
        setting, width = strip.sample.level.setting, len(strip.cells)
        for kind, (x, y, _), _ in strip.sample.level.entities:
            is_end = setting.is_a(kind, SPAWN) or setting.is_a(kind, "goal")
            if is_end and strip.cells[x, y] != strip.sample.tiles[x, y]:
                kept = range(x + 1) if 2 * x < width else range(x + 1, width)
                strip.seams = {at: label for at, label in strip.seams.items() if at not in kept}
        for first, last, label in strip.flat_runs():
            lengths[label] += min(last - first, 5)
        shared.update(label for x, label in strip.seams.items() if strip.seams.get(x - 1) != label)
    for strip in strips:
        width = len(strip.cells)
        for first, last, label in (run for run in strip.flat_runs() if lengths[run[2]] > 4):
            ends = {first + 1} if last == width - 1 else {last} if not first else {first + 1, last}
            strip.cuts |= {x: label for x in ends if x in strip.seams}
        for start, end in pairwise([0, *sorted(strip.cuts), width]):
            strip.split(start, end, limit * 2 // 3, shared)
        # What comes just before the end, such as a staircase, stays there.
        for before, last in reversed([*pairwise(sorted(strip.cuts))]):
            if len(_squeezed(strip.cells[before:], 0)) >= limit or width - before > width // 7:
                break
            del strip.cuts[last]
    used = Counter(label for strip in strips for label in strip.cuts.values())
    for strip in strips:  # Where only one scene could follow, the two are one.
        strip.cuts = {x: label for x, label in sorted(strip.cuts.items()) if used[label] > 1}


def _label_names(strips: Sequence[_Strip]) -> dict[_Label, str]:
    name, found = Namer((START, END)), {}
    for label, _ in Counter(x for strip in strips for x in strip.cuts.values()).most_common():
        rows = [y for y, _ in label.crossing]
        is_roofed = rows != list(range(len(rows)))
        if label.landing is None:
            found[label] = name("tunnel" if is_roofed else "ground")
        else:
            height = ("low", "middle", "high")[min(2, label.landing)]
            found[label] = name(f"{height} jump" + " under a roof" * is_roofed)
    return found


def _joined(blocks: Sequence[Block]) -> list[Block]:
    """Those that lie on some way from the start to the end."""
    reached = [{START}, {END}]
    for _ in blocks:
        for side, labels in enumerate(reached):
            edges = (block.members[0][0].edges for block in blocks)
            labels |= {pair[1 - side] for pair in edges if pair[side] in labels}
    return [b for b in blocks if all(b.members[0][0].edges[n] in reached[n] for n in (0, 1))]


def _thinned(blocks: list[Block]) -> list[Block]:
    """Few enough to read. The plainest go first, from among those with the commonest edges."""
    while len(blocks) > _MOST_BLOCKS:
        groups: dict[tuple[str, ...], list[Block]] = {}
        for block in blocks:
            groups.setdefault(block.smallest.edges, []).append(block)
        if len(group := max(groups.values(), key=len)) < 4:
            break
        blocks.remove(min(group, key=lambda b: (len(b.members), len(runs(b.smallest.cells, 0)))))
    return blocks


def row_of_scenes(
    samples: Sequence[Sample], alphabet: Alphabet, name: Namer, is_tight: bool = False
) -> Design | None:
    """None if there are too few seams. With short flats, a few scenes are less often a copy."""
    limit = most_copied(samples)
    longest_flat, widest = (2, limit // 3) if is_tight else (_LONGEST_FLAT, limit - 4)
    placed = _ends(samples, limit - 4)
    strips = [_Strip(sample, sample.without(placed), alphabet) for sample in samples]
    _cut(strips, limit)
    names, scenes = _label_names(strips), list[Structure]()
    for strip in strips:
        edges = {0: START, **{x: names[each] for x, each in strip.cuts.items()}}
        for (start, west), (end, east) in pairwise([*edges.items(), (len(strip.cells), END)]):
            cells, source = strip.cells[start:end], f"{strip.sample.name} at column {start}"
            if west == east and len(runs(cells, 0)) == 1 and strip.is_plain(start, start):
                flat = _squeezed(cells[:longest_flat], limit)
                # At 1 wide, it can make up any length.
                is_first = all(s.edges != (west, east) or len(s.cells) > 1 for s in scenes)
                scenes.append(Structure(flat[:1] if is_first else flat, source, (west, east)))
            elif len(cells := _squeezed(cells, widest, strip.sample.swept[start:end])) < limit:
                scenes.append(Structure(cells, source, (west, east)))
    blocks = _joined(merged(scenes, alphabet, [0], is_proved=False))
    if len(blocks := _thinned(blocks)) < 4:
        return None
    blocks.sort(key=lambda b: (b.smallest.edges[0] != START, b.smallest.edges[1] == END))
    plain = commonest([strip.cells for strip in strips], alphabet.floors)
    for block in blocks:
        block.name = name(_word(block.smallest, alphabet, plain))
    steps = [f'wang x ({(every := name("scenes"))}, from = "{START}", to = "{END}")']
    lines = [
        "// Scenes are laid from left to right, so that the labels of their edges match.",
        listed(every, blocks),
    ]
    return Design(steps, lines, [block.declaration(alphabet, [0]) for block in blocks], placed)


def _word(scene: Structure, alphabet: Alphabet, plain: str) -> str:
    if scene.edges[0] == START or scene.edges[1] == END:
        return "Start" if scene.edges[0] == START else "End"
    own = np.where((scene.cells == scene.cells[0]).all(axis=0), EMPTY, scene.cells)
    own = np.where(np.arange(own.shape[1]) > 0, own, EMPTY)
    if len(runs(scene.cells, 0)) == 1:
        return "Flat"
    return word_for(own, alphabet, plain)
