"""What the cells that are drawn already ask of the Wang tiles laid over and beside them."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from itertools import product

import numpy as np

from levelc.algorithms.grid import Array
from levelc.algorithms.quilting.edge_matching import STEPS, Link, Wish

UNDRAWN = -1


def _border(cells: Array, side: int) -> Array:
    """Of each tile or copy. Sides are in the order of STEPS."""
    return np.asarray(cells.take(-(side % 2), axis=1 + side // 2))


class Pins:
    """`tiles` holds labels, as [tile, u, v, layer]. `drawn` is [mirrored copy, u, v, layer], over
    the places and one more cell all round. `suits[label, drawn]` says whether the two go together.

    `wishes` has the tiles that best suit each place, and `links` the edges that are left to match
    where part of a border is drawn.
    """

    def __init__(self, tiles: Array, drawn: Array, suits: Array, by_borders: bool) -> None:
        self._tiles, self._suits = tiles, suits
        _, width, height, _ = tiles.shape
        columns, rows = (drawn.shape[1] - 2) // width, (drawn.shape[2] - 2) // height
        self._misses: list[tuple[int, Array]] = []  # A place, and how far out each tile is there.
        self.links: dict[Link, Sequence[Hashable]] = {}
        within = []
        places = product(range(columns), range(rows)) if (drawn != UNDRAWN).any() else ()
        for place, (u, v) in enumerate(places):
            around = drawn[:, u * width : (u + 1) * width + 2, v * height : (v + 1) * height + 2]
            if (around == UNDRAWN).all():
                continue
            own = around[:, 1:-1, 1:-1]
            misses, is_hidden = self._count(tiles, own), bool((own != UNDRAWN).all())
            if by_borders:
                self._meet_borders(place, around)
            elif is_hidden and misses.min():
                self.links |= {(place, side): [None] * len(tiles) for side in range(len(STEPS))}
            if not is_hidden or not (by_borders or misses.min()):
                within.append((place, misses))
        self._misses += within  # Where blocks meet matters most, so those wishes go first.

    def _meet_borders(self, place: int, around: Array) -> None:
        for side in range(len(STEPS)):
            own, beyond = _border(around[:, 1:-1, 1:-1], side), _border(around, side)[:, 1:-1]
            if (is_open := (own == UNDRAWN) & (beyond == UNDRAWN)).all():
                continue
            edges, shown = _border(self._tiles, side), is_open.any(axis=0)
            self.links[place, side] = [edge[shown].tobytes() for edge in edges]
            facing = np.where(own == UNDRAWN, beyond, UNDRAWN)
            self._misses.append((place, self._count(edges, facing)))

    def _count(self, labels: Array, drawn: Array) -> Array:
        """For each tile, the drawn cells that it doesn't suit."""
        _, *at = np.nonzero(drawn != UNDRAWN)
        own = np.moveaxis(labels, 0, -1)[tuple(at)]
        return np.asarray((~self._suits[own, drawn[drawn != UNDRAWN][:, None]]).sum(axis=0))

    @property
    def wishes(self) -> list[Wish]:
        return [
            (place, sum(1 << tile for tile in np.flatnonzero(misses == misses.min()).tolist()))
            for place, misses in self._misses
            if misses.min() < misses.max()
        ]

    def are_met(self, laid: Sequence[int]) -> bool:
        return not any(misses[laid[place]] for place, misses in self._misses)
