"""The ground as a binary glTF mesh. x is east, y up and z south, and a cell is a metre."""

from __future__ import annotations

import json
import struct

import numpy as np

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import Array
from levelc.export.formats import Output
from levelc.export.pictures.daylight import slopes
from levelc.export.pictures.ground import GroundColours
from levelc.model.level import Json, Level
from levelc.model.surface import Surface, surface_of

_BYTE, _INTEGER, _FLOAT = 5121, 5125, 5126
_VERTICES, _INDICES = 34962, 34963
_SKIRT = 64
_SRGB = np.arange(256) / 255
# Vertex colours are linear, where those of tiles are sRGB.
_LINEAR = np.rint(
    255 * np.where(_SRGB <= 0.04045, _SRGB / 12.92, ((_SRGB + 0.055) / 1.055) ** 2.4)
).astype(np.uint8)


def _rimmed(values: Array) -> Array:
    """There is a vertex amid each cell, and a rim of them along the level's edge."""
    return np.pad(values, ((1, 1), (1, 1), (0, 0)), "edge")


def _positions(level: Level, heights: Array) -> Array:
    rows, columns = heights.shape
    x, y, z = level.origin
    north = -y - rows if level.geometry.is_flat else z
    positions = np.empty((rows + 2, columns + 2, 3), "<f4")
    positions[..., 0] = x + (np.arange(columns + 2) - 0.5).clip(0, columns)
    positions[..., 1] = np.pad(heights, 1, "edge")
    positions[..., 2] = north + (np.arange(rows + 2) - 0.5).clip(0, rows)[:, None]
    return positions


def _normals(heights: Array) -> Array:
    south, east = slopes(heights)
    normals = np.stack([-east, np.ones_like(east), -south], axis=-1)
    normals /= np.sqrt(1 + east * east + south * south)[..., None]
    return _rimmed(normals.astype("<f4", copy=False))


def _colours(level: Level, surface: Surface) -> Array:
    colours = _LINEAR[GroundColours(level.setting, surface.tiles, surface.heights).colours()]
    return _rimmed(np.dstack([colours, np.full_like(colours[..., 0], 255)]))


def _triangles(rows: int, columns: int) -> Array:
    """Anticlockwise from above."""
    north_west = np.arange(rows * columns, dtype="<u4").reshape(rows, columns)[:-1, :-1, None]
    return np.asarray(north_west + np.array([0, columns, 1, 1, columns, columns + 1], "<u4"))


def encode(level: Level, output: Output) -> bytes:
    surface = surface_of(level)
    heights = (surface.heights / ONE).astype(np.float32, "C")
    positions, normals = _positions(level, heights), _normals(heights)
    colours = _colours(level, surface)
    if level.is_part:  # A skirt closes the step between its rim and its neighbour's.
        positions, normals, colours = map(_rimmed, (positions, normals, colours))
        positions[[0, -1], :, 1] = positions[:, [0, -1], 1] = heights.min() - _SKIRT
    low, high = ([float(end(positions[..., a])) for a in range(3)] for end in (np.min, np.max))
    vector = {"componentType": _FLOAT, "type": "VEC3"}
    parts: list[tuple[Array, int, Json]] = [
        (positions, 3, vector | {"min": low, "max": high}),
        (normals, 3, vector),
        (colours, 4, {"componentType": _BYTE, "type": "VEC4", "normalized": True}),
        (_triangles(*positions.shape[:2]), 1, {"componentType": _INTEGER, "type": "SCALAR"}),
    ]
    views: list[Json] = []
    accessors, length = [], 0
    for array, width, accessor in parts:
        accessors.append(accessor | {"bufferView": len(views), "count": array.size // width})
        target = _INDICES if width == 1 else _VERTICES
        views.append(
            {"buffer": 0, "byteOffset": length, "byteLength": array.nbytes, "target": target}
        )
        length += array.nbytes
    attributes = {"POSITION": 0, "NORMAL": 1, "COLOR_0": 2}
    document = {
        "asset": {"version": "2.0", "generator": "levelc"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "name": "ground"}],
        "meshes": [{"primitives": [{"attributes": attributes, "indices": 3, "material": 0}]}],
        "materials": [{"name": "ground", "pbrMetallicRoughness": {"metallicFactor": 0}}],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": length}],
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    header = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + length, len(text), b"JSON")
    arrays = (np.ascontiguousarray(array).data for array, _, _ in parts)
    return b"".join([header, text, struct.pack("<I4s", length, b"BIN\0"), *arrays])
