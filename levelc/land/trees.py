"""Sharing out the blocks of a wood among its trees, so that any of them can be felled whole."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from levelc.algorithms.arrays import near
from levelc.algorithms.graphs import components
from levelc.algorithms.grid import Array, Vec, vec
from levelc.land.roles import (
    COVER,
    FOLIAGE,
    GROUND,
    ROLE_OF_KIND,
    TRUNK,
    BlockKind,
    block_of,
    kinds,
)
from levelc.land.survey import Survey
from levelc.sources.worlds.source import area_under

_FACES = {"north": (0, 0, -1), "south": (0, 0, 1), "west": (-1, 0, 0), "east": (1, 0, 0)}
_FACES |= {"up": (0, 1, 0), "down": (0, -1, 0)}
_SIDES = tuple(_FACES.values())
_AROUND = tuple(
    sorted((vec(s) for s in product((-1, 0, 1), repeat=3) if any(s)), key=np.count_nonzero)
)
_UP, _DOWN = _FACES["up"], _FACES["down"]
_NOBODY = -1
_IS_BUILT = np.arange(len(BlockKind)) == BlockKind.BUILT
_BEARS_TRUNKS = (ROLE_OF_KIND == GROUND) | (np.arange(len(BlockKind)) == BlockKind.ROOTS)


class Trees(NamedTuple):
    cells: Array  # Flat numbers in the grid, sorted by tree.
    owner: Array  # The tree of each of those cells.
    whole: Array  # False if it may go out of sight, bears bees or anything built, or has no trunk.


def find_trees(grid: Array, palette: Sequence[str], survey: Survey, origin: Vec) -> Trees:
    """The trees in a window of the surveyed area, whose lowest corner is at `origin`."""
    survey = survey.within(area_under(origin, grid.shape))
    wood = _Wood(grid, palette)
    logs, foliage = wood.role == TRUNK, wood.role == FOLIAGE
    framing = _framing(wood, logs, survey.built)

    feet = logs & ~framing & wood.beside(_DOWN, _BEARS_TRUNKS)
    wood.found(feet)
    wood.spread(feet, logs, _AROUND)
    loose = logs & ~framing & (wood.owner == _NOBODY)
    wood.found(loose)
    # A building's logs keep leaves alive too, so they take their share, and are left out later.
    wood.found(framing)

    # Leaves go to the log that the game would count their distance from.
    wood.spread(wood.kind == BlockKind.LOG, wood.kind == BlockKind.LEAVES, _SIDES)
    wood.spread(wood.kind == BlockKind.STEM, wood.kind == BlockKind.CAP, _AROUND)
    wood.spread(logs, wood.kind == BlockKind.ROOTS, _AROUND)
    wood.hang(wood.kind == BlockKind.FRUIT, palette)
    wood.spread(wood.owner != _NOBODY, foliage, _AROUND)
    wood.found(foliage & (wood.owner == _NOBODY))
    _graft(wood, loose, feet)
    wood.hang(wood.role == COVER, palette)
    return _listed(wood, (wood.owner != _NOBODY) & ~framing, feet, palette, survey.present)


class _Wood:
    """The cells that may belong to trees, in order. An owner is the number of one of them."""

    def __init__(self, grid: Array, palette: Sequence[str]) -> None:
        self.size = vec(grid.shape)
        # A margin of air lets a step in any direction be an addition.
        self.kinds = np.pad(kinds(palette)[grid], 1)
        self.places = np.flatnonzero(np.isin(ROLE_OF_KIND, (TRUNK, FOLIAGE, COVER))[self.kinds])
        self.x, self.y, self.z = (at - 1 for at in np.unravel_index(self.places, self.kinds.shape))
        self.state = grid[self.x, self.y, self.z]
        self.kind = self.kinds.ravel()[self.places]
        self.role = ROLE_OF_KIND[self.kind]
        self.count = len(self.places)
        self.numbers = np.full(self.kinds.size, _NOBODY, np.int32)
        self.numbers[self.places] = np.arange(self.count)
        self.owner = np.full(self.count, _NOBODY)

    def _stride(self, step: Vec) -> int:
        return int((step[0] * self.kinds.shape[1] + step[1]) * self.kinds.shape[2] + step[2])

    def beside(self, step: Vec, wanted: Array) -> Array:
        """Whether the block a step from each cell is of a wanted kind."""
        found: Array = wanted[self.kinds.ravel()[self.places + self._stride(step)]]
        return found

    def pairs(self, cells: Array, step: Vec, among: Array) -> tuple[Array, Array]:
        """Those of some numbered cells that have a marked cell a step away, and those cells."""
        others = self.numbers[self.places[cells] + self._stride(step)]
        kept = (others != _NOBODY) & among[others]
        return cells[kept], others[kept]

    def pieces(self, marked: Array) -> Array:
        """For each cell, the first of the marked ones that it is joined to, even by a corner."""
        cells = np.flatnonzero(marked)
        joins = [self.pairs(cells, step, marked) for step in _AROUND if step > (0, 0, 0)]
        return components(self.count, *map(np.concatenate, zip(*joins, strict=True)))

    def found(self, marked: Array) -> None:
        """Make each piece of the marked cells a tree."""
        self.owner[marked] = self.pieces(marked)[marked]

    def spread(self, start: Array, through: Array, steps: Sequence[Vec]) -> None:
        """Give cells that have no owner that of the nearest start."""
        free = through & (self.owner == _NOBODY)
        front = np.flatnonzero(start)
        while len(front) and free.any():
            reached = []
            for step in steps:
                givers, takers = self.pairs(front, step, free)
                self.owner[takers], free[takers] = self.owner[givers], False
                reached.append(takers)
            front = np.concatenate(reached)

    def hang(self, marked: Array, palette: Sequence[str]) -> None:
        """Give cells the owner of what holds them up, if that has one."""
        holds = [_holds(state, kind) for state, kind in zip(palette, kinds(palette), strict=True)]
        held = {step: np.array([step in steps for steps in holds])[self.state] for step in _SIDES}
        firm = self.owner != _NOBODY
        for step in _SIDES:
            free = np.flatnonzero(marked & held[step] & (self.owner == _NOBODY))
            takers, givers = self.pairs(free, step, firm)
            self.owner[takers] = self.owner[givers]
        trailing = marked & np.isin(self.kind, (BlockKind.VINE, BlockKind.HANGING))
        self.spread(self.owner != _NOBODY, trailing, [_DOWN])


def _holds(state: str, kind: int) -> list[Vec]:
    """The ways from a block to those that it is fixed to."""
    block = block_of(state)
    if kind == BlockKind.VINE:
        return [step for face, step in _FACES.items() if block.get(face) == "true"]
    if block.id == "cocoa":
        return [_FACES.get(block.get("facing"), _FACES["north"])]
    if kind == BlockKind.FRUIT:
        return list(_SIDES)
    return [_UP if kind == BlockKind.HANGING else _DOWN]


def _framing(wood: _Wood, logs: Array, built: Array) -> Array:
    """Logs of buildings: joined to a built block, or with no foliage and on built ground."""
    piece = wood.pieces(logs)

    def anywhere(marked: Array) -> Array:
        return np.bincount(piece[marked & logs], minlength=wood.count)[piece] > 0

    def touching(wanted: Array) -> Array:
        return anywhere(np.any([wood.beside(step, wanted) for step in _SIDES], axis=0))

    bare = ~touching(ROLE_OF_KIND == FOLIAGE) & anywhere(built[wood.x, wood.z])
    framing: Array = logs & (touching(_IS_BUILT) | bare)
    return framing


def _graft(wood: _Wood, loose: Array, feet: Array) -> None:
    """Join each branch that has lost its trunk, with its leaves, to a tree that it touches."""
    while True:
        adrift, rooted = (np.isin(wood.owner, wood.owner[marked]) for marked in (loose, feet))
        cells = np.flatnonzero(adrift & ~rooted)
        joins = [wood.pairs(cells, step, rooted) for step in _AROUND]
        branches, hosts = (wood.owner[np.concatenate(side)] for side in zip(*joins, strict=True))
        if not len(branches):
            return
        branches, first = np.unique(branches, return_index=True)
        renamed = np.arange(wood.count)
        renamed[branches] = hosts[first]
        wood.owner[cells] = renamed[wood.owner[cells]]


def _listed(wood: _Wood, kept: Array, feet: Array, palette: Sequence[str], present: Array) -> Trees:
    cells = np.flatnonzero(kept)
    # Each tree's first cell is a foot if it has one, and otherwise a log if it has one.
    clue = np.select([feet, wood.role == TRUNK, wood.role == FOLIAGE], [0, 1, 2], 3)
    cells = cells[np.lexsort((clue[cells], wood.owner[cells]))]
    _, starts, owner = np.unique(wood.owner[cells], return_index=True, return_inverse=True)
    x, y, z, first = wood.x[cells], wood.y[cells], wood.z[cells], cells[starts]
    unseen = near(np.pad(~present, 1, constant_values=True), 1)[1:-1, 1:-1]
    cut = unseen[x, z] | (y == 0) | (y == wood.size[1] - 1)
    cut |= (wood.beside(_UP, _IS_BUILT) & (wood.role == FOLIAGE))[cells]
    cut |= np.array([block_of(state).id == "bee_nest" for state in palette])[wood.state[cells]]
    return Trees(
        cells=np.ravel_multi_index((x, y, z), wood.size),
        owner=owner,
        whole=(wood.role[first] == TRUNK) & (np.bincount(owner[cut], minlength=len(first)) == 0),
    )
