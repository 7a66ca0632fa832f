"""Structures cut from the samples, and the blocks that like ones are merged into."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array
from levelc.base import limits
from levelc.model.level import Tile
from levelc.tools.learning.samples import ANY, EMPTY, SUPPORT, Alphabet

BLANKS = (EMPTY, ANY, SUPPORT)
_LINES = (("column", "width"), ("row", "height"))
_LONG_RUN = 3  # Fewer like columns are part of a thing's shape, as a pipe's two are.


class Structure(NamedTuple):
    """`cells[x, y]`, where it was found, and the labels of its west and east edges."""

    cells: Array
    source: str
    edges: tuple[str, ...] = ()


def runs(cells: Array, axis: int) -> list[tuple[int, int]]:
    """The start and the length of each run of like columns or rows."""
    lines, found = np.moveaxis(cells, axis, 0).tolist(), []
    for _, group in groupby(range(len(lines)), lines.__getitem__):
        members = list(group)
        found.append((members[0], len(members)))
    return found


def _skeleton(cells: Array) -> tuple[str, list[int]]:
    """What is left if every run is cut to one line, and the lengths of the runs."""
    columns, rows = runs(cells, 0), runs(cells, 1)
    kept = cells[np.ix_([start for start, _ in columns], [start for start, _ in rows])]
    return "/".join(map("".join, kept.tolist())), [length for _, length in columns + rows]


@dataclass(eq=False)
class Block:
    """Structures that differ at most in the length of one run, which is then `varying`."""

    members: list[tuple[Structure, list[int]]]
    varying: int | None = None
    flips: list[int] = field(default_factory=list)
    name: str = ""

    @property
    def smallest(self) -> Structure:
        return min(self.members, key=lambda member: member[1])[0]

    def take(self, structure: Structure, lengths: list[int]) -> bool:
        pairs = enumerate(zip(self.members[0][1], lengths, strict=True))
        differing = {run for run, (a, b) in pairs if a != b} | {self.varying} - {None}
        sizes = [sum(lengths), *(sum(own) for _, own in self.members)]
        if len(differing) > 1 or max(sizes) - min(sizes) >= limits.STRETCH:
            return False
        self.members.append((structure, lengths))
        self.varying = next(iter(differing), None)
        return True

    def stretch(self, alphabet: Alphabet, axes: Sequence[int]) -> str:
        """As the samples stretch it, or else by a cell in its longest run along those axes."""
        cells = self.smallest.cells
        every = [(axis, *run) for axis in (0, 1) for run in runs(cells, axis)]
        if self.varying is not None:
            (axis, start, length), less = every[self.varying], 0
            more = max(own[self.varying] for _, own in self.members) - length
        else:
            plain = [
                (axis, start, length)
                for axis, start, length in every
                if axis in axes and length >= _LONG_RUN
                if not np.isin(cells.take(start, axis), alphabet.entities).any()
                if np.isin(cells.take(start, axis), alphabet.floors).any()
            ]
            if not plain or np.isin(cells, alphabet.rigid).any():
                return ""
            (axis, start, _), less, more = max(plain, key=lambda run: run[2]), 1, 1
        (line, side), size = _LINES[axis], cells.shape[axis]
        at = size - start if axis else start + 1
        return f"stretch({line} = {at}, {side} = {size - less}..{size + more})"

    def declaration(self, alphabet: Alphabet, axes: Sequence[int]) -> str:
        """`axes` are those along which it may be stretched further than the samples show."""
        (cells, source, edges), count = self.smallest, len(self.members)
        words = [
            *[f"weight {count}"] * (count > 1),
            *(f"flip {'xy'[axis]}" for axis in self.flips),
            self.stretch(alphabet, axes),
            *['edges(west = "{}", east = "{}")'.format(*edges) for _ in edges[:1]],
        ]
        first, *rows = drawn(cells)
        heading = " ".join(filter(None, ["block", self.name, *words]))
        return "\n".join([heading, f"{first}  // from {source}", *rows])


def drawn(cells: Array, between: str = " ") -> Iterator[str]:
    return (f"  | {between.join(row)} |" for row in cells.T[::-1].tolist())


def _flipped(cells: Array, axes: Sequence[int]) -> list[Array]:
    found = [cells]
    for axis in axes:
        found += [np.flip(each, axis) for each in found]
    return found


def merged(
    structures: Sequence[Structure], alphabet: Alphabet, axes: Sequence[int], is_proved: bool
) -> list[Block]:
    """Mirror images along `axes` are merged too. Unless that `is_proved` safe, a block flips only
    if the samples have it both ways round. The commonest come first."""
    alike: dict[tuple[str, tuple[str, ...]], list[Block]] = {}
    for structure in structures:
        may_flip = (
            len({*structure.edges}) < 2 and not np.isin(structure.cells, alphabet.rigid).any()
        )
        views = _flipped(structure.cells, axes if may_flip else ())
        skeletons = [_skeleton(view) for view in views]
        for turn, (view, (skeleton, lengths)) in enumerate(zip(views, skeletons, strict=True)):
            blocks = alike.get((skeleton, structure.edges), [])
            if block := next(
                (b for b in blocks if b.take(structure._replace(cells=view), lengths)), None
            ):
                block.flips = [*axes] if turn else block.flips
                break
        else:
            block = Block([(structure, skeletons[0][1])], flips=[*axes] * (may_flip and is_proved))
            alike.setdefault((skeletons[0][0], structure.edges), []).append(block)
    found = [block for blocks in alike.values() for block in blocks]
    for block in found:
        cells = block.smallest.cells
        block.flips = [axis for axis in block.flips if (cells != np.flip(cells, axis)).any()]
    return sorted(found, key=lambda block: -len(block.members))


class Namer:
    """Gives out names that the lender doesn't have."""

    def __init__(self, taken: Collection[str]) -> None:
        self._taken = set(taken)

    def __call__(self, wished: str) -> str:
        name, number = wished, 1
        while name in self._taken:
            name = f"{wished}{(number := number + 1)}"
        self._taken.add(name)
        return name


def word_for(cells: Array, alphabet: Alphabet, plain: str) -> str:
    """What a person might call some cells: after their tile if that isn't the `plain` one."""
    counts = Counter(char for char in cells.ravel().tolist() if char not in BLANKS)
    tiles = [char for char, _ in counts.most_common() if isinstance(alphabet.meanings[char], Tile)]
    if not counts:
        return "Gap"
    if (char := next(iter(tiles), counts.most_common()[0][0])) != plain:
        word = alphabet.meanings[char].name.split("_")[0].capitalize()
        return word if word.isascii() and word.isalpha() else "Structure"
    if alphabet.setting.top_down:
        return "Wall"
    at = np.argwhere(cells == plain)
    width, height = np.ptp(at, axis=0) + 1
    if len({at[at[:, 0] == x, 1].max() for x in np.unique(at[:, 0])}) > 2:
        return "Steps"
    return "Ledge" if height == 1 else "Tower" if height > width else "Mass"


def commonest(cells: Sequence[Array], chars: Collection[str]) -> str:
    counts = Counter(char for each in cells for char in each.ravel().tolist() if char in chars)
    return max(counts, key=counts.__getitem__, default=EMPTY)


class Design(NamedTuple):
    """The steps of the first rule, the other lines that they need, and the blocks."""

    steps: list[str]
    lines: list[str]
    blocks: list[str]
    placed: list[str]  # The kinds of entity that are in no block, and so need `place` lines.
    inside: str = ""  # The cells that aren't the same in every level, if the others are many.
    window: tuple[slice, ...] = ()  # The same, of a sample.
    mirrored: str = "false"  # The test for whether a level is mirrored from left to right.


def listed(name: str, blocks: Sequence[Block]) -> str:
    names = ", ".join(block.name for block in blocks)
    return f"let {name} = " + (f"({names})" if len(blocks) > 1 else names)
