"""Checks that Minecraft blocks stay where they are. They share only the table of blocks' needs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np

from levelc.algorithms.grid import Array, distinct, looked_up
from levelc.minecraft.support import Need, is_afloat, is_matter, needs_to_keep_in, needs_to_stay
from levelc.model.block import Block
from levelc.model.selection import Selection
from levelc.verify.level_facts import Arguments, Finding, LevelFacts

_BY_FACE_OR_EDGE = [step for step in product((-1, 0, 1), repeat=3) if 0 < np.abs(step).sum() < 3]
_SLICES_AT_ONCE = 16


def _unmet(
    facts: LevelFacts, selection: Selection, needs_of: Callable[[Block], list[Need]]
) -> Iterator[int]:
    """Each distinct pair of neighbours is tested once. Past the level, only the sky is known."""
    world, structure = facts.world, facts.world.structure
    blocks, (_, height, depth) = [*structure.blocks, Block("air")], world.size
    needs, sky, unknown = list(map(needs_of, blocks)), len(blocks) - 1, len(blocks)
    around = np.pad(structure.grid, 1, constant_values=unknown)
    around[1:-1, -1, 1:-1] = sky
    needy, strides = np.array(list(map(bool, needs))), np.array(around.strides) // around.itemsize
    verdicts: dict[tuple[int, int, int], Array] = {}  # 0 is untested, 1 passes and 2 fails.
    for first in range(0, world.size[0], _SLICES_AT_ONCE):
        part = structure.grid[first : first + _SLICES_AT_ONCE]
        cells = np.flatnonzero(looked_up(needy, part)) + first * height * depth
        cells = cells[world.at(selection, cells) != 0]
        rows = cells // depth
        situations = cells + 2 * rows + 2 * (depth + 2) * (rows // height) + strides.sum()
        own = around.take(situations)
        for number in distinct(own).tolist():
            mine = np.flatnonzero(own == number)
            for index, need in enumerate(needs[number]):
                left = mine
                for option, (step, test) in enumerate(need):
                    known = verdicts.setdefault(
                        (number, index, option), np.zeros(unknown + 1, "u1")
                    )
                    others = around.take(situations[left] + strides @ step)
                    for other in distinct(others[known.take(others) == 0]).tolist():
                        known[other] = 1 if other == unknown or test(blocks[other]) else 2
                    left = left[known.take(others) == 2]
                yield from cells[left].tolist()


def _adrift(matter: Array) -> Array:
    """What is left once a flood from the bottom and the sides has passed through the blocks."""
    left = matter.copy()
    # Straight lines first, as they cover most of the ground at little cost.
    for axis, order in ((0, 1), (0, -1), (1, 1), (2, 1), (2, -1)):
        lines, cleared = (cells.swapaxes(0, axis)[::order] for cells in (matter, left))
        if axis == 2:
            cleared &= ~np.logical_and.accumulate(lines, axis=0)
            continue
        unbroken = lines[0].copy()
        for line, cells in zip(lines, cleared, strict=True):
            unbroken &= line
            cells &= ~unbroken
    left, filled = np.pad(left, 1), np.pad(matter, 1).reshape(-1)
    steps, flat = (np.array(_BY_FACE_OR_EDGE) @ left.strides).tolist(), left.reshape(-1)
    cells = np.flatnonzero(flat)
    touches = np.zeros(len(cells), bool)
    for step in steps:
        touches |= filled.take(cells + step) > flat.take(cells + step)
    edge = cells[touches]
    flat[edge] = False
    while len(edge):
        found = []
        for step in steps:
            found.append((near := edge + step)[flat.take(near)])
            flat[found[-1]] = False
        edge = np.concatenate(found)
    return np.flatnonzero(left[1:-1, 1:-1, 1:-1])


def supported(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    world, structure = facts.world, facts.world.structure
    cells = _adrift(structure.marked(is_matter))
    for cell in cells[world.at(given["what"], cells) != 0].tolist():
        if not is_afloat(structure.blocks[structure.grid.flat[cell]]):
            yield "floating", cell
    yield from (("unheld", cell) for cell in _unmet(facts, given["what"], needs_to_stay))


def watertight(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    yield from (("leaking", cell) for cell in _unmet(facts, given["what"], needs_to_keep_in))
