import random
from itertools import product

import numpy as np
import pytest
from support.terrain import Plot, blocks_of, real

from levelc.land import survey as surveying
from levelc.land.climate import climate_of, materials, with_guesses
from levelc.land.columns import columns_of
from levelc.land.roles import (
    AIR,
    BUILT,
    COVER,
    FOLIAGE,
    GROUND,
    LAVA,
    ROLE_OF_KIND,
    TRUNK,
    WATER,
    kinds,
)
from levelc.land.survey import survey, survey_of
from levelc.model.site import Area

ROLES = {
    AIR: "air cave_air",
    GROUND: "grass_block[snowy=true] red_sand orange_terracotta deepslate_iron_ore calcite "
    "create:scoria create:zinc_ore packed_ice tube_coral_block",
    COVER: "grass short_grass snow[layers=2] cactus vine[east=true] lily_pad pumpkin",
    TRUNK: "oak_log[axis=x] mushroom_stem",
    FOLIAGE: "birch_leaves[persistent=false] bee_nest mangrove_roots red_mushroom_block",
    WATER: "water[level=3] ice kelp_plant sea_pickle[waterlogged=true]",
    LAVA: "lava",
    BUILT: "oak_leaves[persistent=true] stripped_oak_log potted_red_tulip dirt_path cobblestone "
    "create:shaft other:palm_log netherrack oak_stairs[waterlogged=true] Unreadable[",
}
ROLE = {state: role for role, states in ROLES.items() for state in states.split()}


def test_blocks_have_roles():
    assert ROLE_OF_KIND[kinds(list(ROLE))].tolist() == list(ROLE.values())


def jumble(seed, side=12):
    dice, plot = random.Random(seed), Plot(side, origin=(-7, -20, 3), biome="")
    states = [state for state in ROLE if state[0].islower()]
    for _ in range(3 * side * side):
        plot[dice.randrange(side), dice.randrange(3, 16), dice.randrange(side)] = dice.choice(
            states
        )
    if seed % 2:
        plot[2, :, 3], plot.present[5:7, 1] = "air", False
    return plot


@pytest.mark.parametrize("seed", range(6))
def test_columns_are_as_a_plain_reading_finds_them(seed):
    excerpt = jumble(seed).excerpt
    found = survey(excerpt)
    for x, z in product(range(12), repeat=2):
        states = [excerpt.palette[number] for number in excerpt.grid[x, :, z]]
        column = [ROLE.get(state, GROUND) for state in states]
        ground = max((y for y in range(32) if column[y] == GROUND), default=-1)
        soaked = [y for y in range(32) if column[y] in (WATER, LAVA) or "logged=true" in states[y]]
        surface = max([ground, *soaked])
        top = max((y for y in range(32) if column[y] != AIR), default=-1)
        heights = found.ground[x, z], found.surface[x, z], found.top[x, z]
        assert heights == (ground - 20, surface - 20, top - 20)
        assert found.molten[x, z] == (surface > ground and column[surface] == LAVA)
        assert found.wet[x, z] == (surface > ground and column[surface] != LAVA)
        crust = column[max(ground - 3, 0) : max(ground, 0)]
        assert found.hollow[x, z] == bool(set(crust) - {GROUND, BUILT})
        assert found.built[x, z] or BUILT not in crust + column[ground + 1 :]
        assert found.wooded[x, z] or FOLIAGE not in column[ground + 1 :]


class Pieces:
    """A source that numbers its blocks afresh, and drops empty layers, at each reading."""

    def __init__(self, excerpt):
        self.excerpt, self.largest, self.area = excerpt, 0, survey(excerpt).area

    def read(self, area):
        whole, (width, depth) = self.excerpt, area.size
        x, z = area.x0 - self.area.x0, area.z0 - self.area.z0
        grid, part = (
            whole.grid[x : x + width, :, z : z + depth],
            np.s_[x : x + width, z : z + depth],
        )
        self.largest = max(self.largest, width, depth)
        used = np.unique([0, *grid.ravel()])
        return whole._replace(
            origin=(area.x0, whole.origin[1], area.z0),
            grid=np.searchsorted(used, grid[:, : grid.nonzero()[1].max(initial=-1) + 1]),
            palette=tuple(whole.palette[number] for number in used),
            biomes=whole.biomes[part],
            present=whole.present[part],
        )


def test_tiles_leave_no_seams(monkeypatch):
    monkeypatch.setattr(surveying, "_TILE", 8)
    plot = Plot(origin=(-7, -20, 3), biome="")
    plot.hut(3, 2, "sandstone", "sandstone")
    plot.tree(23, 21)
    plot[3, 10, 4], plot[25:, 8:10], plot.present[7:15, 21:29] = "oak_door", "water", False
    source = Pieces(plot.excerpt)
    for tiled, whole in zip(survey_of(source), survey(plot.excerpt), strict=True):
        assert np.array_equal(tiled, whole)
    assert source.largest == 8


def test_a_part_of_a_survey():
    whole = survey(jumble(0).excerpt)
    part = whole.within(Area(-5, 4, 0, 6))
    assert part.area.size == part.hollow.shape == (6, 3)
    assert np.array_equal(part.top, whole.top[2:8, 1:4])
    with pytest.raises(ValueError, match="not within"):
        whole.within(Area(-8, 4, 0, 6))


@pytest.mark.parametrize(
    ("top", "walls", "roof", "sign"),
    [
        ("sand", "sandstone", "sandstone", "oak_door"),
        ("red_sand", "terracotta", "terracotta", "red_bed"),
        ("grass_block", "dirt", "grass_block", "torch"),
        ("snow_block", "snow_block", "snow_block", "white_carpet"),
        ("grass_block", "oak_log", "oak_log", "air"),
        ("grass_block", "oak_leaves[persistent=true]", "air", "air"),
    ],
)
def test_huts_of_natural_blocks_are_built_all_over(top, walls, roof, sign):
    plot = Plot(top=top)
    plot.hut(10, 20, walls, roof)
    plot[11, 10, 21] = sign
    built = survey(plot.excerpt).built
    assert built[10:17, 20:27].all() and built.sum() == 49


def test_a_stepped_temple_and_a_portal_are_built_all_over():
    plot = Plot(top="sand")
    for step in range(10):
        plot[2 + step : 23 - step, 10 + step, 2 + step : 23 - step] = "sandstone"
    plot[12, 19, 12] = "cut_sandstone"
    plot[30:34, 10:15, 30], plot[30, 9, 31] = "obsidian", "netherrack"
    built = survey(plot.excerpt).built
    assert built[2:23, 2:23].all() and built[30:34, 30].all() and built.sum() == 21 * 21 + 5


def test_nature_and_deep_mines_are_not_built():
    plot = Plot()
    plot.tree(5, 5)
    plot[15:20, 10, 5], plot[13, 10, 5] = "birch_log[axis=x]", "birch_log"
    plot[5:8, 10, 20:23], plot[6, 11, 20:23], plot[5:8, 11, 21] = ["mossy_cobblestone"] * 3
    for y in range(7, 20):
        mesa = np.hypot(*(np.indices((40, 40)) - 26)) < 12 - y / 4
        for x, z in np.argwhere(mesa):
            plot[x, y, z] = "terracotta"
    plot[22:31, 2:5, 26], plot[22:31, 5, 26], plot[22:31, 2, 26] = "cave_air", "oak_planks", "rail"
    plot[32:36, 6:9, 3:7], plot[33, 7, 4] = "amethyst_block", "amethyst_cluster"
    found = survey(plot.excerpt)
    assert not found.built.any()
    assert found.wooded.sum() == 25 + 6


@pytest.mark.parametrize(
    ("place", "signs", "most"),
    [
        (("coast_rivers_1.20.1", 80, -208, 175, -161), ("_planks", "_path", "farmland"), 1100),
        (("desert_badlands_1.20.1", -192, -160, -113, -97), ("cut_sandstone", "_door"), 1500),
        (("island_1.14.4", 96, -208, 143, -161), ("stone_bricks",), 500),
    ],
)
def test_real_villages_and_ruins_are_built(place, signs, most):
    excerpt = real(*place)
    found = survey(excerpt)
    cells = [(x, z) for x, y, z in blocks_of(excerpt, *signs) if y + excerpt.origin[1] > 30]
    assert len(cells) > 100 and all(found.built[cell] for cell in cells)
    assert found.built.sum() < most


def test_climates():
    assert climate_of("desert")[:2] == (2000, 0)
    assert climate_of("snowy_taiga")[:2] == (-500, 400)
    assert climate_of("deep_frozen_ocean").sea and not climate_of("beach").sea
    assert climate_of("frozen_river").river and not climate_of("frozen_river").sea
    assert climate_of("other:snowy_fir_forest").temperature < 150
    assert climate_of("other:dice_fields") == climate_of("") == climate_of("plains")


@pytest.mark.parametrize(
    ("top", "biome", "trees", "expected"),
    [
        ("grass_block", "plains", ["birch", "oak", "birch"], ("birch", "stone")),
        ("grass_block", "taiga", [], ("spruce", "stone")),
        ("sand", "", [], ("acacia", "sandstone")),
        ("red_sand", "", ["dark_oak"], ("dark_oak", "red_sandstone")),
        ("deepslate", "", [], ("spruce", "deepslate")),
    ],
)
def test_local_materials(top, biome, trees, expected):
    plot = Plot(top=top, biome=biome, origin=(9, -64, 9))
    for number, wood in enumerate(trees):
        plot.tree(5 + 6 * number, 5, wood)
    plot.hut(20, 20, "jungle_log", "oak_planks", side=4)
    assert materials(plot.excerpt, survey(plot.excerpt)) == expected


def test_biomes_are_guessed_only_where_none_is_named():
    plot = Plot(130, biome="")
    plot[30:38, 9], plot[:30, 8:10], plot[30:, 8:10, 60:68] = "sand", "water", "water"
    plot[90:, 9, :30], plot[90:, 10, 100:] = "sand", "snow"
    for x, z in product(range(55, 76, 5), range(90, 120, 5)):
        plot.tree(x, z, "spruce")
    found = survey(plot.excerpt)
    expected = {(5, 5): "ocean", (33, 20): "beach", (100, 63): "river", (110, 10): "desert"}
    expected |= {(110, 120): "snowy_plains", (66, 101): "taiga", (65, 20): "plains"}
    assert {at: found.biome_names[found.biome[at]] for at in expected} == expected
    half = np.indices((130, 130))[0] // 65
    biome, names = with_guesses(half, ("meadow", ""), columns_of(plot.excerpt), found.present)
    assert [names[biome[x, 10]] for x in (5, 110)] == ["meadow", "desert"]
