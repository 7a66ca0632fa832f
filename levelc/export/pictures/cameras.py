"""Parallel projection of blocks. Each shape is traced once, then stamped into a depth buffer."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array, Vec, vec
from levelc.export.pictures.block_shapes import Bounds

CORNERS = {"se": (1, 1), "sw": (-1, 1), "nw": (-1, -1), "ne": (1, -1)}  # As signs of x and z.
DEPTH = 64  # Units of depth to a block, roughly.
INSIDE = 3  # In place of an axis, for a pixel that isn't on the skin of its cell.
_TEXEL_BITS = 32
_HIGH_HALF = int(sys.byteorder == "little")  # Of an integer, when it is viewed as two.
_BATCH = 500_000  # Pixels stamped at once, to bound memory.


class Camera(NamedTuple):
    """A point's column, row and nearness are its products with these."""

    right: Vec
    down: Vec
    near: Vec

    @classmethod
    def of(cls, view: str, width: int) -> Camera:
        """A block is `width` pixels across."""
        if view == "top":
            return cls((width, 0, 0), (0, 0, width), (0, DEPTH, 0))
        (x, z), half = CORNERS[view], width // 2
        down = (x * half // 2, -(5 * half // 4), z * half // 2)
        return cls((z * half, 0, -x * half), down, (40 * x, 32, 40 * z))

    @classmethod
    def sun(cls, view: str, width: int) -> Camera:
        """High, and to the viewer's left, so that shadows fall where they can be seen."""
        x, z = CORNERS.get(view, (-1, 1))
        along, across = 5 * width // 8, width // 4
        # The lit wall is the one on the left, which faces along z from two of the corners.
        east, south = (-x * across, z * along) if x == z else (x * along, -z * across)
        return cls((width, -east, 0), (0, -south, width), (0, DEPTH, 0))

    @property
    def towards(self) -> Vec:
        """The signs of the direction to the camera."""
        return vec(np.sign(inverse_of(self)[:, 2]))


@lru_cache(maxsize=64)
def inverse_of(camera: Camera) -> Array:
    """From column, row and nearness to a point. Exact sums keep it the same everywhere."""
    right, down, near = np.array(camera)
    columns = np.array([np.cross(down, near), np.cross(near, right), np.cross(right, down)])
    return np.asarray(columns.T / (right @ columns[0]))


class Sprite(NamedTuple):
    """For each pixel of a shape: where it is from the cell's corner, and what it shows.

    `axis` is that of its face, and `skin` the same, or INSIDE if no neighbour can hide it.
    """

    column: Array
    row: Array
    nearness: Array
    box: Array
    axis: Array
    skin: Array
    texel: tuple[Array, Array]


@lru_cache(maxsize=2048)
def sprite_of(shape: tuple[Bounds, ...], camera: Camera) -> Sprite:
    bounds, matrix, inverse = np.array(shape) / 16, np.array(camera), inverse_of(camera)
    ends = matrix[:2, :, None] * np.stack([bounds[:, :3].min(0), bounds[:, 3:].max(0)], axis=1)
    first, last = np.floor(ends.min(2).sum(1)).astype(int), np.ceil(ends.max(2).sum(1)).astype(int)
    column, row = np.indices(last - first).reshape(2, -1) + first[:, None]
    # Rays are a hair off centre, so that none runs exactly along an edge.
    start = inverse[:, :1] * (column + 0.503) + inverse[:, 1:2] * (row + 0.507)
    ray = np.where(inverse[:, 2] == 0, 1e-12, inverse[:, 2])[:, None]
    low, high = ((bounds[:, part, None] - start) / ray for part in (np.s_[:3], np.s_[3:]))
    fronts = np.maximum(low, high)
    front = fronts.min(axis=1)
    front[front <= np.minimum(low, high).max(axis=1)] = -np.inf
    hit = np.flatnonzero(front.max(axis=0) > -np.inf)
    box = front.argmax(axis=0)[hit]
    nearness, axis = front[box, hit], fronts[box, :, hit].argmin(axis=1)
    point = start[:, hit] + ray * nearness
    edge = (np.array(camera.towards) > 0)[axis]
    is_flush = abs(point[axis, np.arange(len(hit))] - edge) < 1e-6
    is_flush &= (abs(point - 0.5) < 0.501).all(axis=0)
    x, y, z = np.floor(point * 16).astype(int) % 16
    texel = np.where(axis == 1, z, 15 - y), np.where(axis == 0, z, x)
    skin = np.where(is_flush, axis, INSIDE)
    return Sprite(column[hit], row[hit], np.rint(nearness).astype(np.int64), box, axis, skin, texel)


class Film:
    """A depth buffer that holds nearness and a texel's number in one integer. 0 is nothing."""

    def __init__(self, camera: Camera, cells: Array, margin: int) -> None:
        """It has room for these cells, and for all that lies between them."""
        seen = cells @ np.array(camera).T
        cube = np.array(list(product((0, 1), repeat=3))) @ np.array(camera).T
        low, high = seen.min(axis=0) + cube.min(axis=0), seen.max(axis=0) + cube.max(axis=0)
        self.camera, self.shift = camera, np.array([margin, margin, 4 * DEPTH]) - low
        self.width, self.height = map(int, (high - low)[:2] + 2 * margin)

    def project(self, points: Array) -> Array:
        found: Array = points @ np.array(self.camera).T + self.shift
        return found

    def blank(self) -> Array:
        return np.zeros((self.height, self.width), np.int64)

    def stamp(
        self, buffer: Array, sprite: Sprite, cells: Array, bare: Sequence[Array], texel: int = 0
    ) -> None:
        """`bare` says, for each axis, which cells show that side. `texel` numbers the first."""
        column, row, nearness = self.project(cells).T
        places, keys = row * self.width + column, nearness << _TEXEL_BITS
        offsets = sprite.row * self.width + sprite.column
        own = (sprite.nearness << _TEXEL_BITS) + np.arange(texel, texel + len(offsets))
        for skin, which in enumerate([*map(np.flatnonzero, bare), np.arange(len(cells))]):
            pixels = np.flatnonzero(sprite.skin == skin)
            step = 1 + _BATCH // max(1, len(pixels))
            for start in range(0, len(which) if len(pixels) else 0, step):
                some = which[start : start + step, None]
                at, values = places[some] + offsets[pixels], keys[some] + own[pixels]
                np.maximum.at(buffer.reshape(-1), at.ravel(), values.ravel())


def nearness_in(buffer: Array) -> Array:
    return np.ascontiguousarray(buffer.view(np.int32)[:, _HIGH_HALF::2])


def texels_in(buffer: Array) -> Array:
    return buffer.view(np.int32)[:, 1 - _HIGH_HALF :: 2]
