"""What a player sees: points on each thing, kept if they are on the screen and in plain sight."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array
from levelc.minecraft.neighbour_states import block_of
from levelc.model.level import Level, Tile
from levelc.model.selection import LOW, SEE_THROUGH, SOLID
from levelc.query.semantic.parts import DOOR, MapObject

EYE_HEIGHT = 1.62
MOB_WIDTH, MOB_HEIGHT = 0.6, 1.8
_SHORT_MOBS = {
    **dict.fromkeys(("silverfish", "endermite", "rabbit", "cave_spider"), 0.4),
    **dict.fromkeys(("chicken", "cat", "ocelot", "fox", "wolf", "pig", "spider", "bat"), 0.8),
    **dict.fromkeys(("sheep", "cow", "mooshroom", "goat"), 1.3),
}
_INSET = 0.01  # Keeps points out of the cells next door.
# The corners of a box and the middles of its faces, as fractions of it.
_SAMPLES = np.array([at for at in product((0, 0.5, 1), repeat=3) if at.count(0.5) in (0, 2)])
_THINGS_AT_ONCE = 4096

# How a cell stops sight, and the heights within the cell between which it does.
CLEAR, WHOLE, LOWER, UPPER, SHUT, OUTSIDE = range(6)
_FROM = np.array([np.inf, -np.inf, -np.inf, 0.5, -np.inf, np.inf])
_TO = np.array([-np.inf, np.inf, 0.5, np.inf, np.inf, -np.inf])


def _cover(tile: Tile, minecraft: bool) -> int:
    if minecraft and (block := block_of(tile)):
        if DOOR in tile.traits:
            return CLEAR if block.get("open") == "true" else SHUT
        if block.id == "lava":
            return WHOLE
        if block.id.endswith("_slab"):
            return {"top": UPPER, "double": WHOLE}.get(block.get("type"), LOWER)
    if SOLID not in tile.traits or SEE_THROUGH in tile.traits:
        return CLEAR
    return LOWER if minecraft and LOW in tile.traits else WHOLE


class Eye(NamedTuple):
    """`eye` counts from the grid's corner. Angles are in degrees."""

    eye: Array
    yaw: float
    pitch: float
    fov: float
    aspect: float
    reach: float

    def axes(self, from_above: bool) -> Array:
        """The directions ahead, to the right and up."""
        yaw, pitch = math.radians(self.yaw), math.radians(0 if from_above else self.pitch)
        sin, cos, dip, level = math.sin(yaw), math.cos(yaw), math.sin(pitch), math.cos(pitch)
        axes = np.array(
            [(-sin * level, -dip, cos * level), (-cos, 0, -sin), (-sin * dip, level, cos * dip)]
        )
        # Seen from above, a flat level's y is north.
        return axes[:, [0, 2, 1]] * (1, -1, 1) if from_above else axes


class SightMap:
    """A level's blocks and things, as arrays."""

    def __init__(self, level: Level, things: Sequence[MapObject]) -> None:
        self.things, flat = things, level.geometry.is_flat
        self.from_above = flat and level.setting.top_down
        covers = [_cover(tile, bool(level.setting.minecraft)) for tile in level.setting.tiles]
        # A mob on the top layer has its head above the grid. The rim ends every line that leaves.
        headroom = np.pad(np.array(covers, np.uint8)[level.grid], ((0, 0), (0, 1), (0, 0)))
        self.cover = np.pad(headroom, 1, constant_values=OUTSIDE)
        # Cells are numbered by their flat indexes into `cover`.
        self._strides = np.array([self.cover[0].size, self.cover.shape[2], 1])
        corners = np.array([thing.bounds for thing in things], int).reshape(-1, 2, 3) - level.origin
        self.low, self.high = corners[:, 0] + _INSET, corners[:, 1] + 1 - _INSET
        # An object doesn't hide itself. It has one cell or two.
        self.own_cells = (corners + 1) @ self._strides
        for index, thing in enumerate(things):
            if flat:
                self.low[index, 2] = self.high[index, 2] = 0.5
            elif not thing.block:
                height = _SHORT_MOBS.get(thing.game_id.rpartition(":")[2], MOB_HEIGHT)
                feet = corners[index, 0] + (0.5, _INSET, 0.5)
                self.low[index] = feet - (MOB_WIDTH / 2, 0, MOB_WIDTH / 2)
                self.high[index] = feet + np.array((MOB_WIDTH / 2, height, MOB_WIDTH / 2))
                self.own_cells[index] = -1
        self.middle = (self.low + self.high) / 2
        self.radius = np.linalg.norm(self.high - self.middle, axis=1)

    def seen_by(self, camera: Eye) -> list[MapObject]:
        axes = camera.axes(self.from_above)
        offsets = self.middle - camera.eye
        distance = np.linalg.norm(offsets, axis=1)
        near = (distance - self.radius <= camera.reach) & (offsets @ axes[0] > -self.radius)
        candidates, seen = np.flatnonzero(near), np.zeros(len(self.things), bool)
        for start in range(0, len(candidates), _THINGS_AT_ONCE):
            some = candidates[start : start + _THINGS_AT_ONCE]
            points = self.points(some, camera.eye, axes[0])
            ahead, right, up = np.moveaxis((points - camera.eye) @ axes.T, -1, 0)
            half_height = ahead * math.tan(math.radians(camera.fov / 2))
            shown = (abs(up) <= half_height) & (abs(right) <= half_height * camera.aspect)
            shown &= np.sqrt(ahead**2 + right**2 + up**2) <= camera.reach
            owners = some[np.nonzero(shown)[0]]
            self._look(camera.eye, points[shown], owners, seen)
        found = np.flatnonzero(seen)
        return [self.things[index] for index in found[np.argsort(distance[found], kind="stable")]]

    def points(self, things: Array, eye: Array, ahead: Array) -> Array:
        """For each thing, its samples and a point by the crosshair, in case it fills the screen."""
        low, high = self.low[things, None], self.high[things, None]
        along = (self.middle[things, None] - eye) @ ahead
        aimed = np.clip(eye + along[..., None] * ahead, low, high)
        return np.concatenate([low + _SAMPLES * (high - low), aimed], axis=1)

    def _look(self, eye: Array, points: Array, owners: Array, seen: Array) -> None:
        """Follow all lines from their points to the eye, cell by cell, and mark who is seen.

        Time runs from 0 at a point to 1 at the eye.
        """
        cells, way = np.floor(points).astype(np.intp), eye - points
        with np.errstate(divide="ignore", invalid="ignore"):
            crossing = np.where(way == 0, np.inf, (cells + (way > 0) - points) / way)
            interval = abs(1 / way)
        stride = np.where(way > 0, self._strides, -self._strides)
        cover, number, layers = self.cover.ravel(), (cells + 1) @ self._strides, self.cover.shape
        start, rise, entered = points[:, 1], way[:, 1], np.zeros(len(points))
        lines = np.arange(len(points))
        while len(lines):
            axis = crossing[lines].argmin(axis=1)
            left, here, owner = np.minimum(crossing[lines, axis], 1), number[lines], owners[lines]
            met, arrived = cover[here], left >= 1
            above = start[lines] - (here // layers[2] % layers[1] - 1)
            first, last = above + rise[lines] * entered[lines], above + rise[lines] * left
            stopped = (np.maximum(first, last) > _FROM[met]) & (np.minimum(first, last) < _TO[met])
            stopped &= (here != self.own_cells[owner, 0]) & (here != self.own_cells[owner, 1])
            stopped &= ~(arrived & (met == SHUT))  # There is room to stand in a shut door's cell.
            seen[owner[~stopped & (arrived | (met == OUTSIDE))]] = True
            going = ~stopped & ~seen[owner]
            lines, axis = lines[going], axis[going]
            entered[lines] = left[going]
            number[lines] += stride[lines, axis]
            crossing[lines, axis] += interval[lines, axis]
