"""The weather of a biome, the biome of terrain that names none, and what people build with."""

from __future__ import annotations

import re
from collections import Counter
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from levelc.algorithms.arrays import count_near, near
from levelc.algorithms.grid import Array
from levelc.land.columns import WOODS, Columns, columns_of
from levelc.land.roles import BlockKind, block_of
from levelc.sources.worlds.source import Excerpt

if TYPE_CHECKING:
    from levelc.land.survey import Survey

# A biome that isn't in the table is taken for the first of these that a word of its name suggests.
_LIKENESSES = {
    "snowy_plains": "snow snowy frozen ice icy glacier glacial tundra arctic wintry",
    "badlands": "badlands mesa canyon",
    "desert": "desert dunes arid wasteland volcano volcanic",
    "savanna": "savanna outback shrubland scrubland steppe dryland",
    "jungle": "jungle rainforest tropical tropics",
    "swamp": "swamp marsh bog bayou wetland",
    "taiga": "taiga boreal coniferous cold alpine",
    "windswept_hills": "mountain mountains peaks highland highlands cliffs",
    "ocean": "ocean sea river",
    "forest": "forest woods woodland grove",
}
_WOODLANDS = {"spruce": "taiga", "birch": "birch_forest", "jungle": "jungle", "acacia": "savanna"}
_WOODLANDS |= {"dark_oak": "dark_forest", "mangrove": "mangrove_swamp", "cherry": "cherry_grove"}
_WOODLANDS |= {"pale_oak": "pale_garden", "poplar": "dappled_forest", "oak": "forest"}
_OPEN_WATER = 14  # Half the side of a square of water that no river holds.


class Climate(NamedTuple):
    """Figures are in thousandths. Snow falls below a temperature of 150."""

    temperature: int
    rainfall: int
    wood: str
    sea: bool
    river: bool


@cache
def _table() -> dict[str, tuple[int, int, str]]:
    lines = Path(__file__).with_name("biomes.txt").read_text(encoding="utf-8").splitlines()
    rows = (line.split() for line in lines if line and line[0] != "#")
    return {name: (int(row[0]), int(row[1]), row[2]) for row in rows for name in row[3:]}


def climate_of(biome: str) -> Climate:
    name = biome.rpartition(":")[2]
    words = set(re.split(r"[_/.-]", name))
    if name not in _table():
        likely = (like for like, signs in _LIKENESSES.items() if words & set(signs.split()))
        name = next(likely, "plains")
    return Climate(*_table()[name], sea=bool(words & {"ocean", "sea"}), river="river" in words)


def materials(excerpt: Excerpt, survey: Survey) -> tuple[str, str]:
    """The local wood and stone, from an excerpt and the survey of the same columns."""
    found, land = columns_of(excerpt), survey.present & ~survey.wet
    trunks = found.wood[(found.wood >= 0) & ~survey.built]
    woods = Counter(dict(zip(WOODS, np.bincount(trunks).tolist(), strict=False)))
    if not woods:
        counts = np.bincount(survey.biome[land if land.any() else survey.present]).tolist()
        for name, count in zip(survey.biome_names, counts, strict=False):
            woods[climate_of(name).wood] += count
    x, z = np.nonzero(land & (found.floor != BlockKind.AIR))
    floor = excerpt.grid[x, found.ground[x, z] - excerpt.origin[1], z]
    stones: Counter[str] = Counter()
    for state, count in zip(excerpt.palette, np.bincount(floor).tolist(), strict=False):
        stones[_stone_under(block_of(state).id)] += count
    return max(WOODS, key=woods.__getitem__), max(["stone", *stones], key=stones.__getitem__)


def _stone_under(id: str) -> str:
    if id.startswith("red_sand") or id.endswith("terracotta"):
        return "red_sandstone"
    if id in ("sand", "sandstone"):
        return "sandstone"
    return "deepslate" if "deepslate" in id or id == "tuff" else "stone"


def with_guesses(
    biome: Array, names: tuple[str, ...], found: Columns, present: Array
) -> tuple[Array, tuple[str, ...]]:
    """Biomes and their sorted names, with none for absent columns, which hold 0."""
    nameless = np.array([not name for name in names])[biome] & present
    if nameless.any():
        signs = _signs(found, present)
        guess = np.select(list(signs.values()), list(range(len(signs))))
        biome, names = np.where(nameless, len(names) + guess, biome), (*names, *signs)
    used = sorted({names[number] for number in np.unique(biome[present]).tolist()}) or [""]
    numbers = [used.index(name) if name in used else 0 for name in names]
    return np.array(numbers, np.uint16)[biome] * present, tuple(used)


def _signs(found: Columns, present: Array) -> dict[str, Array]:
    """Where each biome could be. The first that could is chosen."""
    wet, land = found.wet, present & ~found.wet
    land_near = count_near(land, 8)

    def mostly(marked: Array) -> Array:
        most: Array = 2 * count_near(marked & land, 8) > land_near
        return most

    open_water = wet & ~near(land, _OPEN_WATER)
    sea = wet & near(open_water, 2 * _OPEN_WATER)
    snowy, sandy = mostly(found.frozen), found.floor == BlockKind.SAND
    shore = sandy & near(sea, 12)
    trunks = np.stack([count_near(found.wood == n, 12).astype(np.int16) for n in range(len(WOODS))])
    woodland, commonest = 5 * count_near(found.leafy, 8) > land_near, trunks.argmax(axis=0)
    return {
        "frozen_ocean": sea & found.frozen,
        "ocean": sea,
        "frozen_river": wet & found.frozen,
        "river": wet,
        "snowy_beach": snowy & shore,
        "snowy_taiga": snowy & woodland,
        "snowy_plains": snowy,
        "badlands": mostly(found.red),
        "beach": shore,
        "desert": mostly(sandy),
        **{_WOODLANDS[wood]: woodland & (commonest == n) for n, wood in enumerate(WOODS)},
        "windswept_hills": mostly(found.floor == BlockKind.ROCK),
        "plains": np.ones_like(present),
    }
