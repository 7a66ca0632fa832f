"""Finding what people have made of dirt, stone, sand and snow, by its shape."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np

from levelc.algorithms.arrays import HEADINGS, labels, local_highest, moved, near, spread
from levelc.algorithms.grid import Array, Vec
from levelc.land.columns import CRUST, DEPTH, REACH, Columns

Shape = dict[Vec, bool]  # Whether each cell is ground.

_MARGIN = 6  # No shape is wider.
_PART, _OVERLAP = 512, 32  # A large area is searched in parts, to save memory.
_LARGEST = 1024  # Columns in a flat roof.


@cache
def _shapes() -> list[Shape]:
    """Those of shapes.txt, in each turn that differs."""
    text = Path(__file__).with_name("shapes.txt").read_text(encoding="utf-8")
    found: list[Shape] = []
    for drawing in text.split("\n\n")[1:]:
        shape = {
            (x, y, z): mark == "#"
            for z, line in enumerate(drawing.splitlines()[1:])
            for y, row in enumerate(line.split())
            for x, mark in enumerate(row)
            if mark != "?"
        }
        for _ in range(4):
            depth = max(z for _, _, z in shape)
            shape = {(depth - z, y, x): solid for (x, y, z), solid in shape.items()}
            found += [shape] * (shape not in found)
    return found


class _Terrain:
    """The top layers of ground. Columns are numbered in one row, with an absent margin."""

    def __init__(self, found: Columns, present: Array) -> None:
        self.present, self.top, self.layers, self.water, self.flooded = (
            np.pad(layer, _MARGIN).ravel()
            for layer in (present, found.crest, found.layers, found.surface, found.flooded)
        )
        self.stride = present.shape[1] + 2 * _MARGIN

    def holds(self, columns: Array, y: Array, solid: bool) -> Array:
        """Whether some cells are known to be ground, or known not to be."""
        depth = self.top[columns] - y
        bits = self.layers[columns] >> depth.clip(0, DEPTH - 1).astype(np.uint32) & 1
        known = self.present[columns] & (depth < DEPTH)
        return np.asarray(known & (((bits == 1) & (depth >= 0)) == solid))

    def faces(self, heading: tuple[int, int]) -> tuple[Array, Array]:
        """The columns and heights of blocks that are bare on one side, and not under water."""
        step, found = heading[0] * self.stride + heading[1], []
        top, layers = np.roll(self.top, -step), np.roll(self.layers, -step)
        columns = np.flatnonzero(self.present & np.roll(self.present, -step))
        drop = (self.top - top)[columns].clip(-DEPTH, DEPTH)
        beside = layers[columns].astype(np.uint64)
        beside = beside << drop.clip(0).astype(np.uint64) >> (-drop).clip(0).astype(np.uint64)
        bare = self.layers[columns] & ~beside
        columns, bare = columns[bare > 0], bare[bare > 0]
        for depth in range(REACH + 3):
            here = columns[bare >> np.uint64(depth) & np.uint64(1) > 0]
            found.append((here, self.top[here] - depth))
        columns, y = map(np.concatenate, zip(*found, strict=True))
        is_dry = (y >= self.water[columns + step]) | ~self.flooded[columns + step]
        return columns[is_dry], y[is_dry]

    def matches(self) -> Iterator[Array]:
        """The columns of the ground in each shape that is found."""
        faces = {heading: self.faces(heading) for heading in HEADINGS}
        for shape in _shapes():
            (x0, y0, z0), heading = next(
                ((x, y, z), (dx, dz))
                for (x, y, z), solid in sorted(shape.items(), key=lambda cell: -cell[0][1])
                for dx, dz in HEADINGS
                if solid and shape.get((x + dx, y, z + dz)) is False
            )
            columns, heights = faces[heading]
            steps = [((x - x0) * self.stride + z - z0, y - y0, s) for (x, y, z), s in shape.items()]
            # Ground high up, and then space low down, rule out the most.
            for step, rise, solid in sorted(steps, key=lambda s: -s[1] - 2 if s[2] else s[1]):
                kept = self.holds(columns + step, heights + rise, solid)
                columns, heights = columns[kept], heights[kept]
                if not len(columns):
                    break
            yield from (columns + step for step, _, solid in steps if solid)


def _drawn(terrain: _Terrain) -> Array:
    marked = np.zeros_like(terrain.present)
    for columns in terrain.matches():
        marked[columns] = True
    return marked.reshape(-1, terrain.stride)[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN]


def _levels(heights: Array, among: Array) -> Array:
    """The piece of each marked column, where any step parts two pieces."""
    return np.asarray(labels(among, 2 * heights)[among])


def _totals(piece: Array, values: Array | None = None) -> Array:
    """For each column, the sum of some values over its piece, or else the piece's size."""
    return np.asarray(np.bincount(piece, values)[piece])


def _spaces(found: Columns) -> tuple[Array, Array, Array]:
    """Where there is space to stand within reach below the crest, and its floor and ceiling."""
    spaces = ~found.layers
    roofed = spaces & spaces >> 1 & np.uint32((2 << REACH) - 1) > 0
    rows = found.layers[roofed][:, None] >> np.arange(DEPTH, dtype=np.uint32)
    ceiling = (rows & 0b111 == 0b001).argmax(axis=1)  # A block, and then two spaces.
    is_lower = (rows & 1 == 1) & (np.arange(DEPTH) > ceiling[:, None])
    floors, ceilings = found.crest.copy(), found.crest.copy()
    floors[roofed] -= np.where(is_lower.any(axis=1), is_lower.argmax(axis=1), DEPTH)
    ceilings[roofed] -= ceiling
    return roofed, floors, ceilings


def _flat_tops(heights: Array, present: Array, roofed: Array) -> Array:
    """Level pieces with a sheer drop round most of their edge, whatever their outline."""
    drops, edges = np.zeros((2, *heights.shape), np.int8)
    for heading in HEADINGS:
        fall, is_known = heights - moved(heights, *heading), moved(present, *heading)
        drops += is_known & (fall > 1)
        edges += ~is_known | (fall != 0)
    piece, tops = _levels(heights, present), np.zeros_like(present)
    size, is_afloat = _totals(piece), _totals(piece, ~roofed[present]) == 0
    is_sheer = 4 * _totals(piece, drops[present]) >= 3 * _totals(piece, edges[present])
    tops[present] = is_sheer & ~is_afloat & (size >= 4) & (size <= _LARGEST)
    return tops


def _walled(terrain: _Terrain, among: Array, floors: Array, heights: Array) -> tuple[Array, Array]:
    """For each marked column, its level piece, and whether that has walls nearly all round."""
    x, z = np.nonzero(among)
    columns = (x + _MARGIN) * terrain.stride + z + _MARGIN
    gaps, edges = np.zeros((2, len(x)), np.int8)
    for dx, dz in HEADINGS:
        is_edge = (~moved(among, dx, dz) | (moved(heights, dx, dz) != heights))[among]
        edges += is_edge
        gaps += is_edge & ~terrain.holds(
            columns + dx * terrain.stride + dz, floors[among] + 2, True
        )
    piece = _levels(heights, among)
    return piece, 7 * _totals(piece, gaps) <= _totals(piece, edges)


def _rooms(terrain: _Terrain, found: Columns, signs: Array, *spaces: Array) -> Array:
    """Level floors and ceilings by other signs, and floors walled in under a flat or thin roof."""
    roofed, floors, ceilings = spaces
    dry, rooms = roofed & ~found.flooded, np.zeros_like(roofed)
    piece, is_walled = _walled(terrain, dry, floors, floors)
    size = _totals(piece)
    is_thin = dry & (found.crest - ceilings < CRUST)
    is_domed = is_walled & (size >= 12) & (8 * _totals(piece, is_thin[dry]) >= 7 * size)
    rooms[dry] = is_domed | (_totals(piece, signs[dry]) > 0)
    piece, is_walled = _walled(terrain, dry, floors, floors * 2 * DEPTH + ceilings)
    rooms[dry] |= is_walled & (_totals(piece) >= 6)
    rooms[is_thin] |= _totals(_levels(ceilings, is_thin), near(signs, 1)[is_thin]) > 0
    return rooms


def _above(heights: Array, radius: int) -> Array:
    """How far each column stands out of ground from which all that is narrower is shaved."""
    return np.asarray(heights - local_highest(-local_highest(-heights, radius), radius))


def _shaped(found: Columns, present: Array) -> Array:
    terrain, spaces = _Terrain(found, present), _spaces(found)
    heights = np.maximum(found.crest, found.surface)
    # Where badlands meet other land, their terracotta runs out over its soil.
    laid = found.laid & ~(found.red & near(found.red & ~found.laid, 8))
    signs = (_drawn(terrain) | _flat_tops(heights, present, spaces[0]) | laid) & present
    signs |= found.furnished
    signs |= near(_rooms(terrain, found, signs, *spaces), 1)
    if not signs.any():
        return np.asarray(signs)
    # A wall is followed far, and a mound only a little way, as it may be a hilltop.
    return spread(spread(signs, _above(heights, 1) > 0, 12), _above(heights, 4) > 1, 2)


def shaped(found: Columns, present: Array) -> Array:
    """The columns of walls, roofs, rooms, bridges and pillars that are made of ground."""
    built = np.zeros_like(present)
    for x, z in product(*(range(0, side, _PART) for side in present.shape)):
        west, north = min(x, _OVERLAP), min(z, _OVERLAP)
        part = np.s_[x - west : x + _PART + _OVERLAP, z - north : z + _PART + _OVERLAP]
        marked = _shaped(Columns(*(layer[part] for layer in found)), present[part])
        built[x : x + _PART, z : z + _PART] = marked[west:, north:][:_PART, :_PART]
    return built
