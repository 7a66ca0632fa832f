"""MagicaVoxel files: a voxel to a cell, in its tile's colour. Their z is up, and their y north."""

from __future__ import annotations

import struct
from itertools import product

import numpy as np

from levelc.algorithms.colours import Rgba
from levelc.algorithms.grid import Array
from levelc.export.formats import Output
from levelc.export.pictures.pixels import cube_colour
from levelc.model.level import Level

_SIDE, _COLOURS = 256, 255


def _ints(*numbers: int) -> bytes:
    return struct.pack(f"<{len(numbers)}i", *numbers)


def _chunk(name: bytes, content: bytes, children: bytes = b"") -> bytes:
    return name + _ints(len(content), len(children)) + content + children


def _transform(node: int, child: int, layer: int, shift: str = "") -> bytes:
    frame = _ints(1, 2) + b"_t" + _ints(len(shift)) + shift.encode() if shift else _ints(0)
    return _chunk(b"nTRN", _ints(node, 0, child, -1, layer, 1) + frame)


def _palette(level: Level) -> tuple[list[Rgba], Array]:
    """The commonest colours, and for each tile the nearest of them, from 1. 0 is empty."""
    counts = np.bincount(level.grid.ravel(), minlength=len(level.setting.tiles)).tolist()
    colours = list(map(cube_colour, level.setting.tiles))
    totals: dict[Rgba, int] = {}
    for colour, count in zip(colours, counts, strict=True):
        if colour and count:
            totals[colour] = totals.get(colour, 0) + count
    kept = sorted(totals, key=lambda colour: (-totals[colour], colour))[:_COLOURS]
    table = np.array(kept)
    nearest = {colour: 1 + ((table - colour) ** 2).sum(axis=1).argmin() for colour in totals}
    return kept, np.array([nearest.get(colour, 0) if colour else 0 for colour in colours], np.uint8)


def encode(level: Level, output: Output) -> bytes:
    colours, of_tile = _palette(level)
    voxels = of_tile[level.grid].transpose(0, 2, 1)[:, ::-1]
    models, nodes = [], []
    for number, corner in enumerate(product(*(range(0, side, _SIDE) for side in voxels.shape))):
        part = voxels[tuple(slice(start, start + _SIDE) for start in corner)]
        filled = np.column_stack([np.argwhere(part), part[part > 0]]).astype(np.uint8)
        models.append(
            _chunk(b"SIZE", _ints(*part.shape))
            + _chunk(b"XYZI", _ints(len(filled)) + filled.tobytes())
        )
        # A model is placed by its middle.
        middle = " ".join(str(a + b // 2) for a, b in zip(corner, part.shape, strict=True))
        node = 2 + 2 * number
        nodes.append(_transform(node, node + 1, 0, middle))
        nodes.append(_chunk(b"nSHP", _ints(node + 1, 0, 1, number, 0)))
    group = _chunk(b"nGRP", _ints(1, 0, len(models), *range(2, 2 + 2 * len(models), 2)))
    palette = b"".join(map(bytes, colours)).ljust(4 * (_COLOURS + 1), b"\0")
    children = [*models, _transform(0, 1, -1), group, *nodes, _chunk(b"RGBA", palette)]
    return b"VOX " + _ints(150) + _chunk(b"MAIN", b"", b"".join(children))
