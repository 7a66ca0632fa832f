"""Laying given tiles so that their edges match. A set of tiles is the bits of an integer."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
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


def tiling(
    edges: Sequence[Sequence[Hashable]],
    weights: Sequence[int],
    shape: tuple[int, int],
    wraps: tuple[bool, bool],
    dice: Dice,
    wishes: Sequence[Wish] = (),
    links: Mapping[Link, Sequence[Hashable]] | None = None,
) -> list[int] | None:
    """A tile for each place, column by column, or None if there is no way to lay them.

    Each tile has four edges: at the low and high end of the first axis, then of the second.
    `links` gives the tiles other edges on some sides, where None matches anything. Every wish is
    met if they all can be, and otherwise the first ones come first.
    """
    (columns, rows), count, links = shape, shape[0] * shape[1], links or {}
    having: dict[tuple[int, Hashable], int] = {}
    for tile, own in enumerate(edges):
        for side, edge in enumerate(own):
            having[side, edge] = having.get((side, edge), 0) | 1 << tile

    @cache
    def beside(tiles: int, side: int) -> int:
        found = 0
        for tile in _members(tiles):
            found |= having.get((side ^ 1, edges[tile][side]), 0)
        return found

    def across(place: int, side: int, other: int) -> int:
        near, far = links.get((place, side)), links.get((other, side ^ 1))
        if any(own and own[0] is None for own in (near, far)):
            return options[other]
        if not (near and far):
            return beside(options[place], side)
        offered = {near[tile] for tile in _members(options[place])}
        return sum(1 << tile for tile, edge in enumerate(far) if edge in offered)

    def neighbours(u: int, v: int) -> Iterator[tuple[int, int]]:
        for side, (du, dv) in enumerate(STEPS):
            if wraps[side // 2] or (0 <= u + du < columns and 0 <= v + dv < rows):
                yield side, (u + du) % columns * rows + (v + dv) % rows

    around = [list(neighbours(*divmod(place, rows))) for place in range(count)]
    options = [(1 << len(edges)) - 1] * count
    trail: list[tuple[int, int]] = []  # Places, with the options that they had before.

    def spread(changed: Iterable[int]) -> bool:
        """Drops the options that no longer suit a neighbour. False if a place is left with none."""
        pending = list(changed)
        while pending:
            place = pending.pop()
            for side, other in around[place]:
                if (left := options[other] & across(place, side, other)) != options[other]:
                    if not left:
                        return False
                    trail.append((other, options[other]))
                    options[other] = left
                    pending.append(other)
        return True

    def narrow(place: int, to: int) -> bool:
        trail.append((place, options[place]))
        options[place] = to
        return bool(to) and spread([place])

    def retreat(length: int) -> None:
        while len(trail) > length:
            undone, options_before = trail.pop()
            options[undone] = options_before

    def search(wishes: Sequence[Wish]) -> list[int] | None:
        retreat(0)
        for place, wished in wishes:
            length = len(trail)
            if not narrow(place, options[place] & wished):
                retreat(length)
        choices: list[tuple[int, int, int]] = []  # A place, its tile and the trail's length before.
        place, retreats, is_sound = 0, 0, True
        while not is_sound or place < count:
            if is_sound:
                tiles = list(_members(options[place]))
                tile = tiles[dice.weighted([weights[t] for t in tiles])]
                choices += [(place, tile, len(trail))] * (len(tiles) > 1)
                is_sound, place = narrow(place, 1 << tile), place + 1
                continue
            if not choices:
                return None
            if (retreats := retreats + 1) > _RETREATS:
                raise GaveUp
            place, tile, length = choices.pop()
            retreat(length)
            is_sound = narrow(place, options[place] & ~(1 << tile))
        return [tiles.bit_length() - 1 for tiles in options]

    if not spread(range(count)):
        return None
    trail.clear()  # Every search starts from here.
    while wishes:
        with suppress(GaveUp):
            if laid := search(wishes):
                return laid
        wishes = wishes[: len(wishes) // 2]
    return search(())
