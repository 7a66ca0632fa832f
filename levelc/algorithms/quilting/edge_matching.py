"""Laying given tiles so that their edges match. A set of tiles is the bits of an integer."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache

from levelc.base.dice import Dice

STEPS = ((-1, 0), (1, 0), (0, -1), (0, 1))  # To each side. Sides n and n ^ 1 are opposite.
_RETREATS = 2000
Link = tuple[int, int]  # A place, and one of its sides.
Wish = tuple[int, int]  # A place, and the tiles that it should hold one of.


class GaveUp(Exception):
    """The search was too long. There may still be a tiling."""


def _members(tiles: int) -> Iterator[int]:
    while tiles:
        yield (tiles & -tiles).bit_length() - 1
        tiles &= tiles - 1


class Tiling:
    """Places go column by column.

    Each tile has four edges: at the low and high end of the first axis, then of the second.
    `links` gives the tiles other edges on some sides, where None matches anything.
    """

    def __init__(
        self,
        edges: Sequence[Sequence[Hashable]],
        shape: tuple[int, int],
        wraps: tuple[bool, bool],
        wishes: Sequence[Wish] = (),
        links: Mapping[Link, Sequence[Hashable]] | None = None,
    ) -> None:
        self._edges, self._wishes, self._links = edges, wishes, links or {}
        self._having: list[dict[Hashable, int]] = [{} for _ in STEPS]
        for tile, own in enumerate(edges):
            for having, edge in zip(self._having, own, strict=True):
                having[edge] = having.get(edge, 0) | 1 << tile
        (columns, rows), self._every = shape, (1 << len(edges)) - 1
        # For each place, its sides that have a neighbour, each with that neighbour.
        self.around = [
            [
                (side, (u + du) % columns * rows + (v + dv) % rows)
                for side, (du, dv) in enumerate(STEPS)
                if wraps[side // 2] or (0 <= u + du < columns and 0 <= v + dv < rows)
            ]
            for u in range(columns)
            for v in range(rows)
        ]
        self._beside, self._options = cache(self._tiles_beside), list[int]()
        self._trail: list[tuple[int, int]] = []  # Places, with the options that they had before.

    def _tiles_beside(self, tiles: int, side: int) -> int:
        near, far = self._having[side], self._having[side ^ 1]
        found = 0
        while tiles:
            edge = self._edges[(tiles & -tiles).bit_length() - 1][side]
            found, tiles = found | far.get(edge, 0), tiles & ~near[edge]
        return found

    def matching(self, tiles: int, place: int, side: int, other: int) -> int:
        """The tiles that the other place can hold, if this one holds any of some."""
        if not self._links:
            return self._beside(tiles, side)
        near, far = self._links.get((place, side)), self._links.get((other, side ^ 1))
        if any(own and own[0] is None for own in (near, far)):
            return self._every
        if not (near and far):
            return self._beside(tiles, side)
        offered = {near[tile] for tile in _members(tiles)}
        return sum(1 << tile for tile, edge in enumerate(far) if edge in offered)

    def _spread(self, changed: Iterable[int]) -> bool:
        """Drops the options that no longer suit a neighbour. False if a place is left with none."""
        pending, options = list(changed), self._options
        while pending:
            place = pending.pop()
            for side, other in self.around[place]:
                left = options[other] & self.matching(options[place], place, side, other)
                if left != options[other]:
                    if not left:
                        return False
                    self._trail.append((other, options[other]))
                    options[other] = left
                    pending.append(other)
        return True

    def _narrow(self, place: int, to: int) -> bool:
        if to == self._options[place]:
            return True
        self._trail.append((place, self._options[place]))
        self._options[place] = to
        return bool(to) and self._spread([place])

    def _retreat(self, length: int) -> None:
        while len(self._trail) > length:
            undone, options_before = self._trail.pop()
            self._options[undone] = options_before

    def _search(
        self, wishes: Sequence[Wish], weights: Sequence[int], dice: Dice
    ) -> list[int] | None:
        options, trail = self._options, self._trail
        self._retreat(0)
        for place, wished in wishes:
            length = len(trail)
            if not self._narrow(place, options[place] & wished):
                self._retreat(length)
        choices: list[tuple[int, int, int]] = []  # A place, its tile and the trail's length before.
        place, retreats, is_sound = 0, 0, True
        while not is_sound or place < len(options):
            if is_sound:
                tiles = list(_members(options[place]))
                tile = tiles[dice.weighted([weights[t] for t in tiles])]
                choices += [(place, tile, len(trail))] * (len(tiles) > 1)
                is_sound, place = self._narrow(place, 1 << tile), place + 1
                continue
            if not choices:
                return None
            if (retreats := retreats + 1) > _RETREATS:
                raise GaveUp
            place, tile, length = choices.pop()
            self._retreat(length)
            is_sound = self._narrow(place, options[place] & ~(1 << tile))
        return [tiles.bit_length() - 1 for tiles in options]

    def laid(self, weights: Sequence[int], dice: Dice) -> list[int] | None:
        """A tile for each place, or None if there is no way to lay them.

        Every wish is met if they all can be, and otherwise the first ones come first.
        """
        self._options, wishes = [self._every] * len(self.around), self._wishes
        if not self._spread(range(len(self.around))):
            return None
        self._trail.clear()  # Every search starts from here.
        while wishes:
            with suppress(GaveUp):
                if laid := self._search(wishes, weights, dice):
                    return laid
            wishes = wishes[: len(wishes) // 2]
        return self._search((), weights, dice)

    def options(self, laid: Sequence[int], lifted: Collection[int]) -> dict[int, list[int]]:
        """What may go in each lifted place that has a choice, if the rest and the wishes stay."""
        options = [self._every if p in lifted else 1 << tile for p, tile in enumerate(laid)]
        for place, wished in self._wishes:
            options[place] &= wished if wished >> laid[place] & 1 else -1
        self._options = options
        self._spread({*lifted, *(other for place in lifted for _, other in self.around[place])})
        return {p: list(_members(options[p])) for p in lifted if options[p].bit_count() > 1}
