"""Writing the rules for an arena or a room: its frame, its openings and its structures."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations, groupby, product
from math import prod
from typing import NamedTuple

import numpy as np
from scipy.ndimage import binary_dilation, binary_erosion, find_objects, label

from levelc.algorithms.arrays import bounds
from levelc.algorithms.grid import Array
from levelc.expand.call import SIDES
from levelc.model.level import Tile
from levelc.model.selection import SOLID, SPAWN
from levelc.tools.learning.room_parts import (
    AROUND,
    Ends,
    Frame,
    box_size,
    drawn_frame,
    ends_of,
    groups,
    inside_of,
    is_too_large,
    shared_frame,
    structure_masks,
)
from levelc.tools.learning.samples import ANY, EMPTY, SUPPORT, Alphabet, Sample
from levelc.tools.learning.structures import (
    BLANKS,
    Design,
    Namer,
    Structure,
    commonest,
    drawn,
    listed,
    merged,
    word_for,
)

_SIZES = ("width", "height")
_FEW = 8  # With more than this many in a sample, entities are part of the structures.
_LANDMARK, _LONG_WALL, _SMALL_ROOM = 8, 5, 200  # In cells.
_MOST_BLOCKS = 16  # In one list.
_WHERE: dict[Ends, str] = {
    (None, None): "free_standing",
    (0, None): "on_the_sides",
    (None, 0): "on_the_bottom",
    (None, 1): "on_the_top",
    (0, 0): "in_the_corners",
    (0, 1): "in_the_top_corners",
}


class _Found(NamedTuple):
    """`gaps` are those between it and the ends of its scope, along x and y."""

    structure: Structure
    sample: int
    ends: Ends
    gaps: list[tuple[int, int]]
    area: int
    is_scenery: bool

    @property
    def is_landmark(self) -> bool:
        return self.ends == (None, None) and self.area >= _LANDMARK and not self.is_scenery

    def turn(self) -> tuple[bool, bool, int, str]:
        """Those that need the most room go first, and scenery goes last."""
        return self.is_scenery, not self.is_landmark, self.ends.count(None), repr(self.ends)


def _symmetries(cells: Array, axes: Sequence[int]) -> tuple[int, ...]:
    filled = cells != EMPTY
    same = (int((filled & (cells == np.flip(cells, axis))).sum()) for axis in axes)
    return tuple(a for a, n in zip(axes, same, strict=True) if 100 * n >= 85 * filled.sum() > 0)


def _placed(samples: Sequence[Sample], frame: Frame) -> list[str]:
    """The solver places spawns, goals and whatever else is rare, stays still and is inside."""
    setting, most, drawn_kinds = samples[0].level.setting, Counter[str](), set()
    for sample in samples:
        most |= Counter(entity.kind for entity in sample.level.entities)
        framed = drawn_frame(frame, sample.size)
        drawn_kinds |= {e.kind for e in sample.level.entities if framed[e.at[:2]] != EMPTY}
    drawn_kinds |= setting.device_kinds | {kind for kind, count in most.items() if count > _FEW}
    return [kind for kind in sorted(most) if setting.is_a(kind, SPAWN) or kind not in drawn_kinds]


class _Room:
    def __init__(self, samples: Sequence[Sample], alphabet: Alphabet, name: Namer) -> None:
        self.samples, self.alphabet, self.name = samples, alphabet, name
        self.axes = [0, 1] if alphabet.setting.top_down else [0]
        self.frame = shared_frame([sample.cells for sample in samples], self.axes, alphabet)
        self._frame_tiles = [char for ends in self.frame for end in ends for char in end]
        self.placed = _placed(samples, self.frame)
        self.maps = [sample.without(self.placed) for sample in samples]
        self.lines: list[str] = []
        self.rules: list[str] = []
        self.lists: list[str] = []
        self.blocks: list[str] = []
        self.too_large = 0
        self.insides = [cells[inside_of(self.frame, cells.shape)] for cells in self.maps]
        self.plain = commonest(self.insides, alphabet.having(SOLID)).replace(EMPTY, "")
        self.plain = self.plain or commonest(self.maps, alphabet.floors)
        symmetries = [_symmetries(cells, self.axes) for cells in self.insides]
        self.mirrors = next(iter(Counter(filter(None, symmetries)).most_common()), ((), 0))[0]
        self.is_mirrored = [bool(own and {*own} >= {*self.mirrors}) for own in symmetries]
        self.mirrored = name("mirrored") if any(self.is_mirrored) else "false"

    def _found(self, cells: Array, number: int, mask: Array, ends: Ends, corner: Array) -> _Found:
        """What lies against a far side is turned round, so that both sides share one list."""
        gaps = [(s.start, n - s.stop) for s, n in zip(bounds(mask), mask.shape, strict=True)]
        is_rigid = np.isin(cells, self.alphabet.rigid).any()
        for axis in (axis for axis in self.axes if ends[axis] == 1 and not is_rigid):
            cells, gaps[axis] = np.flip(cells, axis), (gaps[axis][1], gaps[axis][0])
            ends = (*ends[:axis], 0, *ends[axis + 1 :])
        x, y = (side.start + at for side, at in zip(bounds(mask), corner, strict=True))
        source = f"{self.samples[number].name} at ({x}, {y})"
        own = [self.alphabet.meanings[char] for char in {*cells.ravel().tolist()} - {*BLANKS}]
        is_scenery = all(isinstance(each, Tile) and each.is_scenery for each in own)
        return _Found(Structure(cells, source), number, ends, gaps, int(mask.sum()), is_scenery)

    def openings(self) -> Iterator[_Found]:
        """Each has the whole depth of its side, and a cell of the frame at both ends."""
        for number, cells in enumerate(self.maps):
            framed, inner = drawn_frame(self.frame, cells.shape), inside_of(self.frame, cells.shape)
            for axis, end in product((0, 1), repeat=2):
                side = [*inner]
                side[axis] = slice(inner[axis].stop, None) if end else slice(inner[axis].start)
                changed = (cells != framed)[tuple(side)].any(axis=axis)
                for run in find_objects(label(changed)[0]):
                    start, stop = (inner[1 - axis].start + n for n in (run[0].start, run[0].stop))
                    mask, own = np.zeros(cells.shape, bool), framed.copy()
                    side[1 - axis] = slice(start, stop)
                    own[tuple(side)] = cells[tuple(side)]
                    side[1 - axis] = slice(max(0, start - 1), stop + 1)
                    mask[tuple(side)] = True
                    ends = [end if n == axis else None for n in (0, 1)]
                    yield self._found(own[tuple(side)], number, mask, tuple(ends), np.zeros(2, int))

    def structures(self) -> Iterator[_Found]:
        """Each has a margin, but not against a side. There it has the frame that holds it up."""
        solids = self.alphabet.having(SOLID)
        for number, (whole, cells) in enumerate(zip(self.maps, self.insides, strict=True)):
            inner = inside_of(self.frame, whole.shape)
            around = np.pad(np.isin(whole, solids), 1)[
                tuple(slice(s.start, s.stop + 2) for s in inner)
            ]
            present = (cells != EMPTY) | self.samples[number].swept[inner]
            for mask in structure_masks(present, np.isin(cells, self.alphabet.floors)):
                if is_too_large(mask):
                    self.too_large += int(mask.sum())
                    continue
                padded = np.pad(mask, 1)
                own = np.where(binary_dilation(padded, AROUND, 2), EMPTY, ANY)
                own[padded] = cells[mask]
                rim = ~np.pad(np.ones_like(mask), 1)
                held = binary_dilation(padded & np.isin(own, solids)) & around
                own[rim] = np.where(held, SUPPORT, ANY)[rim]
                box = tuple(slice(side.start, side.stop + 2) for side in bounds(mask))
                corner = np.array([side.start for side in inner])
                yield self._found(
                    own[box][bounds(own[box] != ANY)], number, mask, ends_of(mask), corner
                )

    def _zone(self, found: Sequence[_Found], is_inside: bool) -> str:
        """The part of the scope that they keep to."""
        tests, inset = [], [sum(map(len, sides)) * is_inside for sides in self.frame]
        for axis in (axis for axis in (0, 1) if found[0].ends[axis] is None):
            low, high = (min(each.gaps[axis][end] for each in found) for end in (0, 1))
            low, high = [min(low, high)] * 2 if axis in self.axes and is_inside else (low, high)
            if max(low, high) > 1:
                tests.append(f"{'xy'[axis]} in {low}..{_SIZES[axis]} - {high + 1 + inset[axis]}")
        return f"where({' and '.join(tests)}) " * bool(tests)

    def _amount(self, found: Sequence[_Found], sides: int, scopes: Sequence[Array]) -> str:
        """As many as the samples have, for the length of a side or the area of the room."""
        counts = Counter(each.sample for each in found)
        counts.update(dict.fromkeys(range(len(scopes)), 0))
        least = max(min(counts.values()), counts.total() * 2 // 3 // len(scopes))
        amount = f"{least // sides}..{-(-max(counts.values()) // sides)}"
        if not (axes := [axis for axis, end in enumerate(found[0].ends) if end is None]):
            return f"times = {amount}"
        room = sum(prod(scope.shape[axis] for axis in axes) for scope in scopes) // len(scopes)
        size = " * ".join(f"size.{'xy'[axis]}" for axis in axes)
        scaled = f"round(random({amount}) * {size} / {room})"
        return f"times = max(1, {scaled})" if axes[1:] and least else f"times = {scaled}"

    def _scatter(self, found: Sequence[_Found], is_inside: bool) -> str:
        """The step that scatters structures which all lie against the same sides."""
        ends, scopes = found[0].ends, self.insides if is_inside else self.maps
        flips = [axis for axis in self.axes if ends[axis] is None]
        blocks = merged([f.structure for f in found], self.alphabet, flips, True)[:_MOST_BLOCKS]
        for block in blocks:
            cells = block.smallest.cells
            cells = (
                cells if is_inside else np.where(np.isin(cells, self._frame_tiles), EMPTY, cells)
            )
            block.name = self.name(word_for(cells, self.alphabet, self.plain))
            self.blocks.append(block.declaration(self.alphabet, [0, 1] * is_inside))
        where = "landmarks" if found[0].is_landmark else _WHERE.get(ends, "on_the_right")
        where += "_scenery" * (found[0].is_scenery and is_inside)
        every = self.name(where if is_inside else where.replace("on_the", "openings_in"))
        self.lists.append(listed(every, blocks))
        words = [SIDES[axis][end] for axis, end in enumerate(ends) if end is not None]
        scatter = " ".join(["scatter", *["open"] * is_inside, *words])
        zone = self._zone(found, is_inside)
        sides = 2 ** sum(ends[axis] == 0 for axis in self.axes)
        return f"{zone}{scatter} ({every}, {self._amount(found, sides, scopes)})"

    def _steps(self, found: Sequence[_Found], is_inside: bool, mirrored: str) -> Iterator[str]:
        """What lies against one side is scattered along the opposite one too."""
        for _, own in groupby(sorted(found, key=_Found.turn), _Found.turn):
            step, ends = self._scatter(group := [*own], is_inside), group[0].ends
            if not (turned := [axis for axis in self.axes if ends[axis] == 0]):
                yield step
                continue
            rule = self.name("Corner" if None not in ends else "Side" if is_inside else "Edge")
            self.rules.append(f"{rule} -> {step}")
            copies: tuple[list[str], list[str]] = [], []
            for axes in (c for n in range(len(turned) + 1) for c in combinations(turned, n)):
                step = "".join(f"flip {'xy'[axis]} " for axis in axes) + rule
                copies[mirrored != "false" and bool({*axes} & {*self.mirrors})].append(step)
            others = [f"if not {mirrored} {{ {'  '.join(copies[1])} }}"] * bool(copies[1])
            yield "  ".join(copies[0] + others)

    def _whole(self, name: str, comment: str, steps: Iterable[str], mirrored: str) -> str:
        """Adds a rule, and returns the name of one that runs it, in a mirror if it should."""
        rule, self.rules = self.name(name), []
        body = "\n  ".join(steps)
        self.lines += ["", f"// {comment}"]
        if mirrored == "false":
            self.lines.append(f"{rule} ->\n  {body}")
        else:
            part = self.name(f"Some{name}")
            ways = ["".join(f"mirror {'xy'[axis]} " for axis in self.mirrors) + part]
            # A quarter of a small room has too few arrangements.
            if self.mirrors[1:] and self.insides[0].size < _SMALL_ROOM:
                ways += [f"mirror x {part} weight 2", f"mirror y {part} weight 2"]
            ways_text = "\n    | ".join(ways)
            self.lines.append(f"{rule} -> if {mirrored} {{ {ways_text} }}\n  else {{ {part} }}")
            self.lines.append(f"{part} ->\n  {body}")
        self.lines += self.rules
        return rule

    def _frame_steps(self) -> Iterator[str]:
        for axis, ends in enumerate(self.frame):
            for side, chars in zip(SIDES[axis], ends, strict=True):
                for char in dict.fromkeys(chars):
                    depth = len(chars) - chars[::-1].index(char)
                    size = f"(100%, {depth})" if axis else f"({depth}, 100%)"
                    yield f"box {side} {size} rest({self.alphabet.meanings[char].name})"

    def _inside_frame(self, rule: str) -> str:
        for axis, (low, high) in zip("xy", self.frame, strict=True):
            if low and len(low) == len(high):
                rule = f"inset {axis} {len(low)} {rule}"
            elif low or high:
                below, above = ([f"{len(end)}: nothing"] * bool(end) for end in (low, high))
                rule = f"split {axis} {{ {', '.join([*below, f'~1: {rule}', *above])} }}"
        return rule

    def _stepping_stones(self) -> Iterator[str]:
        if not self.alphabet.setting.top_down and self.plain != EMPTY:
            name, cells = self.name("SteppingStone"), np.full((4, 3), EMPTY)
            cells[1:3, 1] = self.plain
            self.blocks.append("\n".join([f"block {name}", *drawn(cells)]))
            yield f"inset y 2 scatter spare ({name}, times = size.x * size.y / 24)"

    def _is_maze(self) -> bool:
        """Seen from above, long thin walls make rooms, and aren't things."""
        if not self.alphabet.setting.top_down or self.insides[0].size < _SMALL_ROOM // 2:
            return False
        solid = [np.isin(cells, self.alphabet.having(SOLID)) for cells in self.insides]
        masks = (mask for cells in solid for mask in groups(cells))
        walls = (m for m in masks if not binary_erosion(m, np.ones((2, 2))).any())
        long = sum(int(m.sum()) for m in walls if box_size(m).max() >= _LONG_WALL)
        return 2 * long > sum(int(cells.sum()) for cells in solid)

    def design(self) -> Design | None:
        found, openings = list(self.structures()), list(self.openings())
        if not found or self.too_large > sum(each.area for each in found) or self._is_maze():
            return None
        if any(self.is_mirrored):
            share = 100 * sum(self.is_mirrored) // len(self.maps)
            self.lines.append(
                f"let {self.mirrored} = " + ("true" if share == 100 else f"chance({share}%)")
            )
        steps = []
        if openings:
            pairs = zip(self.maps, self.is_mirrored, strict=True)
            is_even = all((c == np.flip(c, a)).all() for c, m in pairs if m for a in self.mirrors)
            mirrored = self.mirrored if is_even else "false"
            comment = "These break into the frame."
            own = self._steps(openings, False, mirrored)
            steps.append(self._whole("Openings", comment, own, mirrored))
        if any(map(any, self.frame)):
            comment = "This is what nearly all of each side is made of."
            steps.append(self._whole("Frame", comment, self._frame_steps(), "false"))
        comment = "The solver drops what is `open`, and adds what is `spare`, only if it must."
        own = chain(self._steps(found, True, self.mirrored), self._stepping_stones())
        inner = self._whole("Structures", comment, own, self.mirrored)
        steps.append(self._inside_frame(inner))
        solid = self.alphabet.having(SOLID)
        counts = (sum(int(np.isin(c, solid).sum()) for c in m) for m in (self.insides, self.maps))
        inside = " and ".join(
            f"{axis} in {len(low)}..{size} - {len(high) + 1}"
            for axis, size, (low, high) in zip("xy", _SIZES, self.frame, strict=True)
        )
        inside *= 5 * next(counts) < 3 * next(counts)
        if inside:
            self.lists.append(f"let {(named := self.name('inside'))} = {inside}")
            inside = named
        window = tuple(slice(len(a), -len(b) or None) for a, b in self.frame if inside)
        mirrored = self.mirrored if 0 in self.mirrors else "false"
        lines = [*self.lines, "", *self.lists]
        return Design(steps, lines, self.blocks, self.placed, inside, window, mirrored)


def room_of_structures(samples: Sequence[Sample], alphabet: Alphabet, name: Namer) -> Design | None:
    """None if the samples are mostly one large structure, such as a maze."""
    return _Room(samples, alphabet, name).design()
