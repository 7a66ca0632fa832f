"""The colours and the water of a level with heights, as [row, column] with north at the top."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from PIL import Image

from levelc.algorithms.arrays import dilated, labels
from levelc.algorithms.colours import rgba
from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import Array, tiles_used
from levelc.export.pictures.block_shapes import model_of
from levelc.export.pictures.daylight import Sun, enlarged, facing, openness, slopes, sunlit
from levelc.export.pictures.tiles import look_of
from levelc.minecraft.neighbour_states import block_of
from levelc.model.level import Setting, Tile
from levelc.model.selection import LIQUID

# Unless the look has a sun, it is at the top left of a map, and to the left of a corner's viewer.
_SUNS = {"top": (315, 35), "se": (205, 35), "sw": (295, 35), "nw": (25, 35), "ne": (115, 35)}
RAMP = ("#6a9a58", "#8bad66", "#b4bd7c", "#c9b583", "#ab8f6e", "#968578", "#c4bfba", "#fafafc")
_WATER = "#3f8fc4"
_STEPS = 256  # Of each tile's colours, by height or by depth.
_SMOOTHED = 12  # With more tiles than this, each cell stays a square.
_SKYLIGHT, _SUNLIGHT = (0.44, 0.48, 0.58), (0.58, 0.54, 0.42)


def _ramp(colours: Array) -> Array:
    step, rest = np.divmod(np.arange(_STEPS) * (len(colours) - 1), _STEPS - 1)
    after = colours[np.minimum(step + 1, len(colours) - 1)]
    return np.asarray(colours[step] + (after - colours[step]) * rest[:, None] // (_STEPS - 1))


class GroundColours:
    """`heights` are given in thousandths of a cell. Each entry stands for `step` cells a side."""

    def __init__(self, setting: Setting, tiles: Array, heights: Array, step: int = 1) -> None:
        self.setting, self.tiles = setting, np.ascontiguousarray(tiles)
        self.heights = (heights - np.int64(heights.min())).astype(np.float32, "C") / (ONE * step)
        self._base, self._unit = int(heights.min()), ONE * step
        self.wet = setting.having(LIQUID)[self.tiles]
        self.used = tiles_used(self.tiles, len(setting.tiles))

    @cached_property
    def surface(self) -> Array:
        """With each body of water filled to its lowest bank. A river lies on its bed."""
        if not self.wet.any():
            return self.heights
        banks = -dilated(np.where(self.wet, -np.inf, -self.heights))  # The lowest land beside each.
        bodies, shore = labels(self.wet), self.wet & (banks < np.inf)
        levels = np.full(int(bodies.max()) + 1, self.heights.max())
        np.minimum.at(levels, bodies[shore], banks[shore])
        return np.where(self.wet, np.maximum(self.heights, levels[bodies]), self.heights)

    def _palette(self) -> Array:
        """For each tile, its colours from low to high, or from shallow to deep."""
        ramp = _ramp(np.array([rgba(c)[:3] for c in self.setting.look.get("relief", RAMP)]))
        palette = np.zeros((len(self.setting.tiles), _STEPS, 3), np.uint8)
        for number in self.used:
            tile = self.setting.tiles[number]
            if LIQUID in tile.traits:
                own = np.array(rgba(tile.look.get("color", _WATER))[:3])
                shallow = own + (np.array([215, 255, 240]) - own) * 2 // 5
                palette[number] = _ramp(np.array([shallow, own, own * 3 // 4, own // 2]))
            else:
                *colour, alpha = rgba(self._colour(tile))
                palette[number] = ramp + (colour - ramp) * alpha // 255
        return palette

    def _colour(self, tile: Tile) -> str:
        if self.setting.minecraft and (block := block_of(tile)) and (model := model_of(block)):
            return f"#{model[0].paint.top_colour or model[0].paint.colour}"
        return str(look_of(tile).get("color", "#00000000"))

    def _tiles(self, times: int) -> Array:
        """Enlarged, with rounded borders: each pixel goes to the tile with most weight there."""
        if times == 1 or not 1 < len(self.used) <= _SMOOTHED:
            return self.tiles.repeat(times, 0).repeat(times, 1)
        size = self.tiles.shape[1] * times, self.tiles.shape[0] * times
        best = np.zeros(size[::-1], np.uint16)
        # The rarer tile wins a tie, so that a thin diagonal line stays joined.
        counts = np.bincount(self.tiles.ravel())
        order = sorted(self.used, key=lambda number: -counts[number])
        for rank, number in enumerate(order):
            mask = Image.fromarray((self.tiles == number) * np.uint8(255 if rank else 200))
            weight = np.asarray(mask.resize(size, Image.Resampling.BILINEAR)).astype(np.uint16)
            np.maximum(best, weight << 4 | rank, out=best)
        return np.array(order, np.uint16).take(best & 15)

    def _shades(self, tiles: Array, times: int) -> Array:
        """Where in its tile's colours each pixel lies."""
        land = self.heights[~self.wet] if not self.wet.all() else self.heights
        low, span = float(land.min()), float(land.max() - land.min())
        if ends := self.setting.look.get("heights"):
            low, span = (ends[0] - self._base) / self._unit, (ends[1] - ends[0]) / self._unit
        elif "relief" not in self.setting.look:  # Low hills get no snow.
            span = max(span, min(24, max(self.tiles.shape) / 8))
        shades = enlarged((self.heights - low) * ((_STEPS - 1) / (span or 1)), times)
        if self.wet.any():
            depths = self.surface - self.heights
            depths = np.sqrt(depths / max(3, float(depths.max()))) * (_STEPS - 1)
            wet = self.setting.having(LIQUID).take(tiles)
            shades = np.where(wet, enlarged(depths, times), shades)
        return np.asarray(shades.clip(0, _STEPS - 1).astype(np.int32))

    def colours(self, times: int = 1, tiles: Array | None = None) -> Array:
        """Unlit, with so many pixels to a cell."""
        tiles = self._tiles(times) if tiles is None else tiles
        index = self._shades(tiles, times) + tiles * np.int32(_STEPS)
        return self._palette().reshape(-1, 3).take(index, axis=0)

    def lit(self, times: int, view: str) -> Image.Image:
        sun, tiles = Sun.at(*self.setting.look.get("sun", _SUNS[view])), self._tiles(times)
        surface = self.surface
        seen = enlarged(sunlit(surface, sun), times).clip(0, 1)
        turned = facing(*slopes(enlarged(surface, times) * times), sun)
        # Level ground has its own colour at noon, and dims only a little as the sun sinks.
        direct = turned.clip(0, None) * (seen / (0.15 + 0.8 * sun.up))
        direct = np.minimum(direct, 0.4 + 0.6 * direct)  # So that bright slopes keep their colour.
        sky = enlarged(openness(surface), times) * (1 + 0.3 * (turned - sun.up))
        if self.wet.any():
            wet = self.setting.having(LIQUID).take(tiles)
            direct, sky = np.where(wet, 0.6 + 0.4 * seen, direct), np.where(wet, 1, sky)
        colours = self.colours(times, tiles)
        for band, (from_sky, from_sun) in enumerate(zip(_SKYLIGHT, _SUNLIGHT, strict=True)):
            light = sky * from_sky + direct * from_sun
            colours[..., band] = np.minimum(255, colours[..., band] * light)
        return Image.fromarray(colours)
