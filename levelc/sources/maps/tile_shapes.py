"""Between a tile's collision shapes and its `slope` or `hitbox`.

Outlines are in shares of the cell, with y running down, as in the editors.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence

import numpy as np

from levelc.algorithms.grid import Array
from levelc.model.level import Json, Tile
from levelc.model.mechanics import Mechanics
from levelc.model.selection import DEADLY, HURTS, ONE_WAY, SOLID
from levelc.model.units import FPS, TILE
from levelc.sources.maps import shapes
from levelc.sources.maps.map_file import FLIP_DIAGONAL, FLIP_X, FLIP_Y, Outlines
from levelc.sources.maps.shapes import Point
from levelc.sources.maps.tmx import parse_number
from levelc.sources.rules_json import sparse

HITBOX = "hitbox"  # If a tile has a shape of this name, its others do no harm.
_SLACK = 0.07  # How far a hand may miss: a little over a pixel in 16.
_USUAL_HEIGHTS = (0, 1 / 4, 1 / 3, 1 / 2, 2 / 3, 3 / 4, 1)
_SAMPLES = 24


def flipped(outline: Sequence[Point], flips: int) -> list[Point]:
    """Tiled swaps the axes first."""
    swapped = (point[::-1] if flips & FLIP_DIAGONAL else point for point in outline)
    return [(1 - x if flips & FLIP_X else x, 1 - y if flips & FLIP_Y else y) for x, y in swapped]


def unflipped(outline: Sequence[Point], flips: int) -> list[Point]:
    return flipped(flipped(outline, flips & ~FLIP_DIAGONAL), flips & FLIP_DIAGONAL)


def outline_of(mechanics: Mechanics) -> list[Point]:
    """Of the slope or the hitbox, or else of the whole cell."""
    left, bottom, right, top = mechanics.hitbox or (0, 0, TILE, TILE)
    first, second = mechanics.slope or (top, top)
    corners = [(left, first), (right, second), (right, bottom), (left, bottom)]
    return [(x / TILE, 1 - y / TILE) for x, y in dict.fromkeys(corners)]


def mechanics_properties(
    mechanics: Mechanics, listed: Callable[[Json], Json] = json.dumps
) -> dict[str, Json]:
    """As plain values, in the units that a grammar writes them in."""

    def share(units: int) -> float:
        return parse_number(f"{units / TILE:.4f}")

    found = sparse(mechanics)
    found |= {"push": share(mechanics.push * FPS)} if mechanics.push else {}
    found |= {key: tuple(map(share, found[key])) for key in ("slope", "hitbox") if key in found}
    return {key: listed(x) if isinstance(x, tuple) else x for key, x in found.items()}


def is_harmful(tile: Tile) -> bool:
    return SOLID not in tile.traits and not {DEADLY, HURTS}.isdisjoint(tile.traits)


def _filled(outlines: Sequence[Sequence[Point]]) -> Array:
    filled = np.zeros((_SAMPLES, _SAMPLES), bool)
    for outline in outlines:
        scaled = [(x * _SAMPLES, y * _SAMPLES) for x, y in outline]
        filled[shapes.held(scaled, (_SAMPLES, _SAMPLES))] = True
    return filled


def _units(shares: Sequence[float], known: tuple[int, ...]) -> tuple[int, ...]:
    """Tiled rounds what it saves, so those that are nearly the `known` ones are them."""
    found = tuple(round(min(max(share, 0), 1) * TILE) for share in shares)
    return known if known and np.allclose(found, known, 0, TILE / 500) else found


def _slope(outlines: Sequence[Sequence[Point]], known: tuple[int, ...]) -> tuple[int, ...] | None:
    """Empty for a whole block, and None if they are neither that nor a sloping floor."""
    points = [point for outline in outlines for point in outline]
    heights = [
        max((1 - y for x, y in points if x * side <= edge + _SLACK), default=0)
        for side, edge in ((1, 0), (-1, -1))
    ]
    if (slope := _units(heights, known)) != known:
        usual = (min(_USUAL_HEIGHTS, key=lambda n: abs(n - height)) for height in heights)
        near = [n if abs(n - h) <= _SLACK else h for n, h in zip(usual, heights, strict=True)]
        slope = _units(near, ())
    ideal = _filled([outline_of(Mechanics(slope=slope))])
    if (ideal != _filled(outlines)).mean() > 2 * _SLACK or slope[0] == slope[1] < TILE:
        return None
    return () if slope[0] == slope[1] else slope


def _hitbox(outlines: Sequence[Sequence[Point]], known: tuple[int, ...]) -> tuple[int, ...]:
    xs, ys = zip(*(point for outline in outlines for point in outline), strict=True)
    box = _units((min(xs), 1 - max(ys), max(xs), 1 - min(ys)), known)
    return () if box == (0, 0, TILE, TILE) != known else box


def shaped(tile: Tile, drawn: Outlines) -> tuple[Mechanics, str]:
    """The mechanics that a tile has with these shapes, and what it counts as if they can't be had.

    A tile with no shapes keeps those that the grammar gave it, and they are flipped too.
    """
    own, harms = tile.mechanics, is_harmful(tile)
    outlines = drawn.harmful if harms else drawn.blocking
    if not outlines and drawn.flips and (own.slope or own.hitbox):
        outlines = [outline_of(own)]
    outlines = [flipped(outline, drawn.flips) for outline in outlines]
    if not outlines or not (harms or {SOLID, ONE_WAY} & tile.traits):
        return own, ""
    if harms:
        found, instead = own._replace(hitbox=_hitbox(outlines, own.hitbox)), "the whole cell"
    else:
        slope = _slope(outlines, own.slope)
        if SOLID not in tile.traits:
            return own, "a flat platform" if slope else ""
        found, instead = own._replace(slope=slope or ()), "a whole block"
        if slope is None:
            return found, instead
    if found.fault(tile.traits, tile.changes):
        return own._replace(slope=(), hitbox=()), instead
    return found, ""
