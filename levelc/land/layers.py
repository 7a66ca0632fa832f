"""What a grammar reads as `land.name`. docs/guides/land.md lists them."""

from __future__ import annotations

from collections.abc import Callable
from operator import attrgetter

import numpy as np

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import Array
from levelc.base.errors import InputError
from levelc.land.climate import climate_of
from levelc.land.land import Land


def _by_biome(land: Land, figure: str) -> Array:
    table = [getattr(climate_of(name), figure) for name in land.survey.biome_names]
    return np.asarray(np.array(table)[land.survey.biome])


def _whole(layer: Callable[[Land], Array]) -> Callable[[Land], Array]:
    return lambda land: layer(land).astype(np.int32, copy=False) * ONE


def _biome(land: Land) -> str:
    dry = land.survey.present & ~land.survey.wet
    counts = np.bincount(land.survey.biome[dry if dry.any() else land.survey.present], minlength=1)
    return land.survey.biome_names[int(counts.argmax())]


def _settled(figure: Callable[[Land], str | int]) -> Callable[[Land], str | int]:
    def read(land: Land) -> str | int:
        if land.grid is None:
            raise InputError("this isn't known until the level has its place")
        return figure(land)

    return read


def _spared(land: Land) -> Array:
    return land.under(land.spared) if land.trees else np.zeros_like(land.wet)


FIELDS: dict[str, Callable[[Land], Array]] = {
    "height": _whole(lambda land: land.ground + land.origin[1]),
    "level": _whole(lambda land: land.level + land.origin[1]),
    "depth": _whole(lambda land: land.surface - land.ground),
    "slope": _whole(attrgetter("slope")),
    "temperature": lambda land: _by_biome(land, "temperature"),
    "rainfall": lambda land: _by_biome(land, "rainfall"),
}
SELECTIONS: dict[str, Callable[[Land], Array]] = {
    "open": attrgetter("open"),
    "wet": attrgetter("wet"),
    "sea": lambda land: land.wet & _by_biome(land, "sea"),
    "river": lambda land: land.wet & _by_biome(land, "river"),
    "fresh": lambda land: land.wet & ~_by_biome(land, "sea"),
    "lava": attrgetter("survey.molten"),
    "cliffs": lambda land: land.slope > 1,
    "hollow": attrgetter("survey.hollow"),
    "trees": attrgetter("wooded"),
    "spared": _spared,
    "built": attrgetter("survey.built"),
    "protected": attrgetter("protected"),
    "paved": attrgetter("paved"),
    "graded": attrgetter("graded"),
}
LAYERS = FIELDS | SELECTIONS
FIGURES: dict[str, Callable[[Land], str | int]] = {
    "biome": _biome,
    "wood": _settled(attrgetter("wood")),
    "stone": _settled(attrgetter("stone")),
    "felled": _settled(lambda land: int(np.count_nonzero(~np.asarray(land.standing)))),
}
