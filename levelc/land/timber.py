"""Telling the logs that people have built with from those of trees, standing or fallen."""

from __future__ import annotations

from itertools import product
from typing import NamedTuple

import numpy as np

from levelc.algorithms.arrays import HEADINGS, count_near, moved, near
from levelc.algorithms.graphs import components
from levelc.algorithms.grid import Array, Vec, places_in
from levelc.land.columns import Columns
from levelc.land.roles import FOLIAGE, ROLE_OF_KIND, TRUNK, BlockKind, block_of, kinds, species_of
from levelc.model.site import Area
from levelc.sources.worlds.source import Excerpt

_ONWARD = [step for step in product((-1, 0, 1), repeat=3) if step > (0, 0, 0)]
_CROWN = 4  # How far above a log its own leaves are looked for.
_CANOPY = 6  # How far from its logs a tree's leaves may be.
_STRAIGHT = ("oak", "birch", "spruce", "jungle", "mushroom")
_SPAN = 1 << 13  # More than any area's side or any world's height.
_STUMP_GAPS, _STUMP_RISES = (2, 3), range(-1, 6)  # From a fallen tree's end to its stump.


class Logs(NamedTuple):
    """The logs and mushroom stems above the ground, in world coordinates."""

    x: Array
    y: Array
    z: Array
    species: Array
    straight: Array  # Of a species whose trunks never lean.
    axis: Array  # 0, 1 or 2.
    crown: Array  # The species of the foliage on it, its own if there is any of that; or -1.


def logs_of(excerpt: Excerpt, ground: Array, species: dict[str, int]) -> Logs:
    """`species` numbers them, and grows by any that are new."""
    kind_of, palette = kinds(excerpt.palette), excerpt.palette
    role_of = ROLE_OF_KIND[kind_of]
    lowest = max(0, int(ground[excerpt.present].min(initial=_SPAN)) - excerpt.origin[1])
    grid = excerpt.grid[:, lowest:]
    x, y, z = np.unravel_index(np.flatnonzero((role_of == TRUNK)[grid]), grid.shape)
    is_above = y + lowest + excerpt.origin[1] > ground[x, z]
    x, y, z = x[is_above], y[is_above], z[is_above]

    names = [species_of(state) for state in palette]
    own = np.array([species.setdefault(name, len(species)) for name in names], np.int32)
    heights = y[:, None] + np.arange(1, _CROWN + 1)
    log, over = grid[x, y, z], grid[x[:, None], heights.clip(0, grid.shape[1] - 1), z[:, None]]
    leaves = np.where(np.isin(kind_of, (BlockKind.LEAVES, BlockKind.CAP)), own, -1)[over]
    has_own = (role_of[over[:, 0]] == FOLIAGE) & (leaves == own[log, None]).any(axis=1)
    axes = np.array([{"x": 0, "z": 2}.get(block_of(s).get("axis"), 1) for s in palette], np.int8)
    return Logs(
        x=x + excerpt.origin[0],
        y=y + lowest + excerpt.origin[1],
        z=z + excerpt.origin[2],
        species=own[log],
        straight=np.isin(names, _STRAIGHT)[log],
        axis=axes[log],
        crown=np.where(has_own, own[log], leaves[:, 0]),
    )


class _Index:
    """Finds the logs that lie a step from others."""

    def __init__(self, logs: Logs, area: Area) -> None:
        self.keys = ((logs.x - area.x0) * _SPAN + logs.z - area.z0) * _SPAN + logs.y
        self.order = np.argsort(self.keys)
        self.sorted = self.keys[self.order]

    def at(self, step: Vec, among: Array | None = None) -> Array:
        """The number of the log at a step from each, or -1."""
        keys = self.keys if among is None else self.keys[among]
        wanted = keys + (step[0] * _SPAN + step[2]) * _SPAN + step[1]
        places = places_in(self.sorted, wanted)
        return np.where(places >= 0, self.order[places], -1)

    def filling(self, size: Vec, among: Array) -> Array:
        """Marks the logs in each full box of this size whose corner is a marked one."""
        corners, steps = np.flatnonzero(among), list(np.ndindex(size))
        for x, y, z in steps:
            others = self.at((x, y, z), corners)
            corners = corners[(others >= 0) & among[others]]
        found = np.zeros(len(self.keys), bool)
        for x, y, z in steps:
            found[self.at((x, y, z), corners)] = True
        return found


def _pieces(logs: Logs, index: _Index) -> Array:
    """For each log, the first of the same species that it is joined to, even by a corner."""
    joins = []
    for x, y, z in _ONWARD:
        others = index.at((x, y, z))
        joined = np.flatnonzero((others >= 0) & (logs.species[others] == logs.species))
        joins.append((joined, others[joined]))
    return components(len(logs.x), *map(np.concatenate, zip(*joins, strict=True)))


def _fallen(logs: Logs, index: _Index, piece: Array, size: Array) -> Array:
    """Marks a log of each piece that is one straight trunk, lying in line with a lone stump."""
    found = np.zeros(len(piece), bool)
    for dx, dz in HEADINGS:
        strays = (logs.axis != (0 if dx else 2)) | (logs.y != logs.y[piece])
        strays |= logs.z != logs.z[piece] if dx else logs.x != logs.x[piece]
        lying = np.flatnonzero(np.bincount(piece, strays)[piece] == 0)
        for gap, rise in product(_STUMP_GAPS, _STUMP_RISES):
            stump = index.at((gap * dx, rise, gap * dz), lying)
            is_own = logs.species[stump] == logs.species[lying]
            found[lying] |= (stump >= 0) & (size[stump] == 1) & is_own
    return found


def _crowned(logs: Logs, x: Array, z: Array, canopy: Array) -> Array:
    """Leaves of another species are a log's own, as an azalea's are, if no tree near has them."""
    is_matched = logs.crown == logs.species
    crowned = logs.crown >= 0
    for species in np.unique(logs.crown[crowned & ~is_matched]).tolist():
        owners, is_owner = np.zeros(canopy.shape, bool), is_matched & (logs.species == species)
        owners[x[is_owner], z[is_owner]] = True
        crowned &= is_matched | (logs.crown != species) | ~near(owners, _CANOPY)[x, z]
    # A trunk may also end flush with the top of its leaves.
    flush = np.sum([moved(canopy, *heading)[x, z] == logs.y for heading in HEADINGS], axis=0)
    return np.asarray(crowned | (flush >= 3))


def _walls(logs: Logs, index: _Index, height: Array, among: Array) -> Array:
    """No tree has a wall near the ground, a floor or a row of feet, whatever leaves they touch."""
    walls = np.zeros_like(among)
    low = logs.straight & (height <= 4)
    for box, wanted in (((3, 2, 1), low), ((3, 1, 3), among), ((3, 1, 1), height == 1)):
        walls |= index.filling(box, among & wanted) | index.filling(box[::-1], among & wanted)
    return walls


def timbered(logs: Logs, area: Area, found: Columns, inhabited: bool) -> tuple[Array, Array]:
    """The columns with logs that were built with, and those with any that have no leaves."""
    sure, bare, covered = np.zeros((3, *area.size), bool)
    if not len(logs.x):
        return sure, bare
    x, z, index = logs.x - area.x0, logs.z - area.z0, _Index(logs, area)
    piece, height = _pieces(logs, index), logs.y - found.ground[x, z]
    size, crowned = np.bincount(piece)[piece], _crowned(logs, x, z, found.canopy)

    def anywhere(marked: Array) -> Array:
        return np.asarray(np.bincount(piece, marked)[piece] > 0)

    is_bare = ~anywhere(crowned)
    # A branch may be parted from its tree, or the tree be out of sight.
    is_branch = (size <= 8) & ~anywhere(height <= 3) & anywhere(near(found.leafy, 2)[x, z])
    bare[x[is_bare], z[is_bare]] = True
    is_stump = (size == 1) & (count_near(bare, 1)[x, z] == 1)
    is_dead = is_stump | anywhere(_fallen(logs, index, piece, size))
    built = is_bare & ~is_branch & ~is_dead
    if inhabited:
        # A tree that grows straight has its leaves over each of its feet.
        covered[x[crowned], z[crowned]] = True
        posts = logs.straight & (height == 1) & (index.at((0, 1, 0)) >= 0) & ~covered[x, z]
        built |= anywhere(posts | _walls(logs, index, height, ~is_bare))
    sure[x[built], z[built]] = True
    return sure, bare
