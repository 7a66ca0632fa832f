"""How a side-view level is composed: its pieces, its ledges, its open air and what sees what."""

from __future__ import annotations

from judges.side_view import Cell, Map, largest_void


def free_pieces(level: Map) -> int:
    """Bodies of solid and one-way cells that don't touch the edge, even by way of a corner."""
    left, count = {at for at in level.cells() if level.wall(*at) or level.platform(*at)}, 0
    while left:
        piece = [left.pop()]
        for x, y in piece:
            around = {(x + dx, y + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)} & left
            left -= around
            piece += around
        count += all(0 < x < level.width - 1 and 0 < y < level.height - 1 for x, y in piece)
    return count


def ledge_lengths(level: Map) -> list[int]:
    """Of each run of cells to stand in."""
    rows = (
        "".join(
            ".x"[bool(level.clear(x, y) and (level.wall(x, y - 1) or level.platform(x, y - 1)))]
            for x in range(level.width)
        )
        for y in range(1, level.height)
    )
    return [len(run) for row in rows for run in row.split(".") if run]


def figures(level: Map) -> tuple[float, float, float]:
    """Free pieces in 1,000 cells, the share of ground in ledges of 8 or more, and the void's."""
    area, lengths = level.width * level.height, ledge_lengths(level)
    long = sum(length for length in lengths if length >= 8)
    return free_pieces(level) * 1000 / area, long / sum(lengths), largest_void(level) / area


def exposure(level: Map, at: Cell) -> int:
    """How many cells have a straight line to this one that no wall crosses."""

    def sees(x: int, y: int) -> bool:
        steps = 2 * max(abs(x - at[0]), abs(y - at[1]), 1)
        return not any(
            level.wall(round(x + (at[0] - x) * n / steps), round(y + (at[1] - y) * n / steps))
            for n in range(steps)
        )

    return sum(sees(x, y) for x, y in level.cells())
