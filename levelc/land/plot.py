"""From a source of terrain to the part of it that becomes a level."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from levelc.algorithms.arrays import box_sums
from levelc.algorithms.grid import Array, Vec
from levelc.base import limits
from levelc.base.errors import Diagnostic, InputError
from levelc.land.climate import materials
from levelc.land.land import Land
from levelc.land.roles import kinds
from levelc.land.survey import Survey, survey, survey_of
from levelc.land.trees import find_trees
from levelc.minecraft import catalogue
from levelc.minecraft.block_export import AS_READ
from levelc.model.block import parse
from levelc.model.level import Setting, Tile
from levelc.model.selection import AIR
from levelc.model.site import Area, Site
from levelc.sources.worlds.source import Excerpt, TerrainSource

_FOOTING = 12  # Layers kept below the low ground.
_SEA_DEPTH = 26
_CLEARANCE = 4  # Ground nearer than this to the level's bottom or top isn't built on.
_WORLD_TOP = 319
_EMPTY = ("cave_air", "void_air")


class Plot(NamedTuple):
    """The land's `grid` indexes `palette`. `site` is None if the terrain was generated."""

    land: Land
    palette: tuple[str, ...] = ()
    version: str = ""
    site: Site | None = None
    warnings: tuple[Diagnostic, ...] = ()

    @property
    def digest(self) -> str:
        assert self.land.grid is not None
        names = sorted(self.palette)
        ranks = np.array([names.index(name) for name in self.palette], "<u2")
        content = "\n".join(names).encode() + ranks[self.land.grid].tobytes()
        return hashlib.sha256(content).hexdigest()

    def adopted_by(self, setting: Setting) -> tuple[Setting, Land]:
        """The setting with the terrain's blocks, and the land numbered as that setting is."""
        assert self.land.grid is not None
        names = [AIR if name in _EMPTY else name for name in self.palette]
        new = [name for name in dict.fromkeys(names) if name not in setting.tile_numbers]
        if len(setting.tiles) + len(new) > limits.TILE_KINDS:
            raise InputError(f"this land has more than {limits.TILE_KINDS:,} states of blocks")
        setting = replace(setting, tiles=(*setting.tiles, *(_tile(n, setting) for n in new)))
        numbers = np.array([setting.tile_numbers[name] for name in names], np.uint16)
        of_tiles = np.zeros(len(setting.tiles), np.uint8)
        of_tiles[numbers] = kinds(self.palette)
        return setting, replace(self.land, grid=numbers[self.land.grid], kinds=of_tiles)


def _tile(name: str, setting: Setting) -> Tile:
    block = parse(name)
    tile = catalogue.tile_of(block)._replace(name=name)
    try:
        catalogue.checked(block, setting.minecraft)
    except InputError:
        return tile._replace(look={**tile.look, AS_READ: True})
    return tile


def _best_window(whole: Survey, scores: Array, width: int, depth: int) -> Area:
    """The middle counts for more, so that what scores well isn't left at an edge."""
    width, depth = min(width, len(scores)), min(depth, scores.shape[1])
    totals = box_sums(scores, width, depth)
    for part in (4, 8):
        x, z = width * (part - 2) // (2 * part), depth * (part - 2) // (2 * part)
        inner = box_sums(scores, width - 2 * x, depth - 2 * z)
        totals += part * inner[x : x + len(totals), z : z + totals.shape[1]]
    x, z = map(int, np.unravel_index(totals.argmax(), totals.shape))
    x, z = x + whole.area.x0, z + whole.area.z0
    return Area(x, z, x + width - 1, z + depth - 1)


def _heights(found: Survey, lowest: int, headroom: int) -> tuple[int, int]:
    """The world's y of the level's bottom, and its height. A ravine doesn't deepen it."""
    surface = np.sort(found.surface[found.present])
    low, bed = (
        int(np.sort(layer[found.present])[len(surface) // 50])
        for layer in (found.surface, found.ground)
    )
    bottom = max(lowest, low - _SEA_DEPTH, min(low - _FOOTING, bed - 2))
    top = max(int(surface[-len(surface) // 20]) + headroom, int(found.top.max()) + 1)
    most = limits.LEVEL_BLOCKS // found.present.size
    return bottom, max(1, min(min(top, _WORLD_TOP) - bottom + 1, most, limits.LEVEL_SIDE))


def plot_of(excerpt: Excerpt, found: Survey, headroom: int) -> Plot:
    if not found.present.any():
        raise InputError(f"no chunk in {found.area} is fully generated")
    bottom, height = _heights(found, excerpt.origin[1], headroom)
    part = excerpt.grid[:, bottom - excerpt.origin[1] :][:, :height]
    used = np.flatnonzero(np.bincount(np.append(np.unique(part), 0)))
    numbers = np.zeros(len(excerpt.palette), np.uint16)
    numbers[used] = np.arange(len(used))
    grid = np.pad(numbers[part], ((0, 0), (0, height - part.shape[1]), (0, 0)))
    palette = tuple(excerpt.palette[number] for number in used.tolist())
    land = Land.of(found, bottom)
    trees = find_trees(grid, palette, found, land.origin)
    wood, stone = materials(excerpt, found)
    unseen = (land.surface < _CLEARANCE) | (land.surface >= height - _CLEARANCE)
    x, _, z = np.unravel_index(trees.cells, grid.shape)
    land = replace(
        land,
        ground=land.ground.clip(0, height - 1),
        protected=land.protected | unseen,
        grid=grid,
        trees=trees,
        tree_columns=x * grid.shape[2] + z,
        standing=np.ones(len(trees.whole), dtype=bool),
        wood=wood,
        stone=stone,
    )
    return Plot(land, palette)


def plot_in(source: TerrainSource, size: Vec, score: Callable[[Land], Array]) -> Plot:
    """Of an area larger than `size`, the part with the highest score."""
    from levelc.land.occupants import is_inhabited, kept_columns  # Generated land needs no NBT.

    (width, depth), inhabited = source.area.size, is_inhabited(source)
    if width <= size[0] and depth <= size[2]:
        found = survey(excerpt := source.read(source.area), inhabited)
    else:
        whole = survey_of(source, inhabited)
        area = _best_window(whole, score(Land.of(whole)), size[0], size[2])
        excerpt, found = source.read(area), whole.within(area)
    found = found._replace(built=found.built | kept_columns(source, found))
    plot = plot_of(excerpt, found, size[1])
    return plot._replace(land=replace(plot.land, whole=source.area), version=source.version)
