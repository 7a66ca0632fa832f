"""What is found in each column of some terrain."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from levelc.algorithms.arrays import closed, near, spread
from levelc.algorithms.grid import Array
from levelc.land.built_shapes import shaped
from levelc.land.climate import with_guesses
from levelc.land.columns import Columns, columns_of
from levelc.land.roles import BlockKind
from levelc.land.timber import Logs, logs_of, timbered
from levelc.model.areas import slices
from levelc.model.site import Area
from levelc.sources.worlds.source import Excerpt, TerrainSource

_TILE = 128  # A whole number of chunks, so that none is read twice.


class Survey(NamedTuple):
    """Arrays are indexed [x, z] from the area's corner. Heights are the world's y of a block.

    A column with no ground has it just below the world's lowest block.
    """

    area: Area
    present: Array
    ground: Array  # The top block of natural ground, under any water, plants, trees or buildings.
    surface: Array  # The top block of water, ice or lava, and elsewhere the ground.
    top: Array  # The highest block of any kind.
    wet: Array  # Under water or its ice.
    molten: Array
    built: Array  # Something stands here, or just below the ground, that nature doesn't make.
    wooded: Array  # Part of a tree is in the column.
    hollow: Array  # There is open space or liquid within 3 blocks below the ground.
    biome: Array
    biome_names: tuple[str, ...]

    def within(self, area: Area) -> Survey:
        """A part of this survey, which shares its arrays."""
        part = slices(self.area, area)
        arrays = {key: v[part] for key, v in self._asdict().items() if isinstance(v, np.ndarray)}
        return self._replace(area=area, **arrays)  # type: ignore[arg-type]


def survey(excerpt: Excerpt, inhabited: bool = True) -> Survey:
    """Unless `inhabited`, nobody has played there, so all ground is natural, whatever its shape."""
    return _joined(excerpt.area, [excerpt], inhabited)


def survey_of(source: TerrainSource, inhabited: bool = True) -> Survey:
    """As if the whole area were one excerpt, but holding the blocks of one tile at a time."""
    return _joined(source.area, map(source.read, _tiles(source.area)), inhabited)


def _tiles(area: Area) -> Iterator[Area]:
    def spans(low: int, high: int) -> Iterable[tuple[int, int]]:
        return pairwise([low, *range((low // _TILE + 1) * _TILE, high + 1, _TILE), high + 1])

    for (x0, x1), (z0, z1) in product(spans(area.x0, area.x1), spans(area.z0, area.z1)):
        yield Area(x0, z0, x1 - 1, z1 - 1)


def _joined(area: Area, excerpts: Iterable[Excerpt], inhabited: bool) -> Survey:
    wholes: list[Array] = []
    names: dict[str, int] = {}
    species, logs = dict[str, int](), list[Logs]()
    for excerpt in excerpts:
        columns = columns_of(excerpt)
        logs.append(logs_of(excerpt, columns.ground, species))
        numbers = [names.setdefault(name, len(names)) for name in excerpt.biome_names]
        parts = (excerpt.present, np.array(numbers, np.uint16)[excerpt.biomes], *columns)
        wholes = wholes or [np.zeros(area.size, part.dtype) for part in parts]
        for whole, part in zip(wholes, parts, strict=True):
            whole[slices(area, excerpt.area)] = part
    present, biome, found = wholes[0], wholes[1], Columns(*wholes[2:])
    all_logs = Logs(*map(np.concatenate, zip(*logs, strict=True)))
    timber, bare_logs = timbered(all_logs, area, found, inhabited)
    built = _built(found, timber, bare_logs)
    if inhabited:
        built |= spread(shaped(found, present), bare_logs, 3)
    built = closed(built, 3) & present
    biome, biome_names = with_guesses(biome, tuple(names), found, present)
    return Survey(
        area=area,
        present=present,
        ground=found.ground,
        surface=found.surface,
        top=found.top,
        wet=found.wet,
        molten=found.molten,
        built=built,
        wooded=found.leafy | ((found.timber > 0) & ~built),
        hollow=found.hollow,
        biome=biome,
        biome_names=biome_names,
    )


def _built(found: Columns, timber: Array, bare_logs: Array) -> Array:
    """Natural blocks count as built by the company that they keep."""
    sure = found.made | timber
    # Badlands are all terracotta, but elsewhere bare masonry is rare, and may be a whole temple.
    masonry = found.floor == BlockKind.MASONRY
    built = spread(sure, bare_logs | (masonry & ~found.red), 12)
    roofs = spread(built, found.hollow, 6) & found.hollow
    return np.asarray(spread(built, masonry, 3) | near(roofs, 1))
