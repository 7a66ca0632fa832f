"""Players' buildings of natural blocks are found and spared, and nature isn't taken for them."""

import random

import numpy as np
import pytest
from conftest import write
from support.huts import DESIGNS, EARTH, LOGS, ROOMS, Builder, scattered
from support.saves import meadow, names_in, write_save
from support.terrain import Plot, real

import levelc
from levelc.land import built_shapes
from levelc.land.land import Land
from levelc.land.survey import survey
from levelc.model.site import Site
from levelc.sources.worlds.opener import open_source

FOREST = ("coast_rivers_1.20.1", 16, -48, 175, 175)  # With jungle, dark oaks and huge mushrooms.
BADLANDS = ("desert_badlands_1.20.1", -128, -96, -1, 223)  # With a ravine and caves.
MOUNTAINS = ("forest_mountain_1.16", 192, -176, 415, -1)
RAZE = """use minecraft
level Main size (96, 24, 96) on Flat
Flat -> split y { 6: stone, ~1: air }
Main -> fell  where(land.y in 59..90) glass
"""


def at_risk(builder):
    protected = Land.of(survey(builder.excerpt)).protected
    return [
        sorted(c for c in cells if cells[c] and not protected[c[::2]]) for cells in builder.made
    ]


@pytest.mark.parametrize("name", DESIGNS)
def test_each_design_is_protected_whatever_it_is_made_of(name):
    builder = Builder(Plot(104).excerpt)
    for number, id in enumerate((*LOGS[:2], *EARTH, "ice", "pumpkin")):
        assert builder.build(DESIGNS[name], 3 + number % 4 * 25, 3 + number // 4 * 25, id)
    assert not any(at_risk(builder))


@pytest.mark.parametrize("size", ROOMS)
def test_rooms_dug_in_a_hill_are_protected(size):
    plot = Plot(top="stone")
    for x in range(40):
        plot[x, 10 : 14 + x // 4] = "stone"
    builder = Builder(plot.excerpt)
    assert builder.dig(size, 12, 12, cover=5)
    built = survey(builder.excerpt).built
    assert all(built[cell[::2]] for cell in builder.made[0]) and built.sum() < 300


def test_a_cave_is_protected_once_it_is_furnished():
    plot = Plot()
    plot[:, 10:20] = "stone"
    for x, y, z in np.argwhere(np.linalg.norm(np.indices((9, 9, 9)) - 4, axis=0) < 4.4):
        plot[x + 10, y + 7, z + 10] = "air"
    assert not survey(plot.excerpt).built.any()
    plot[14, 7, 14] = "crafting_table"
    assert survey(plot.excerpt).built[13:16, 13:16].all()


@pytest.mark.parametrize("wood", ["oak", "spruce"])
@pytest.mark.parametrize("name", ["hut", "shelter", "footings", "low wall", "footbridge", "post"])
def test_logs_against_a_tree_are_not_part_of_it(name, wood):
    plot = Plot()
    plot.tree(9, 10, tall=6)
    plot.tree(30, 30)
    builder = Builder(plot.excerpt)
    assert builder.build(DESIGNS[name], 10, 10, f"{wood}_log")
    built = survey(builder.excerpt).built
    assert all(built[cell[::2]] for cell in builder.made[0]) and not built[26:, 26:].any()


def test_bridges_that_lie_level_with_their_banks():
    plot = Plot()
    plot[16:23, 3:10], plot[16:23, 3:8] = "air", "water"
    plot[16:23, 9, 5], plot[16:23, 9, 15], plot[16:23, 9, 25:28] = (
        "oak_log[axis=x]",
        "dirt",
        "stone",
    )
    assert survey(plot.excerpt).built[16:23, [5, 15, 25, 26, 27]].all()


def test_walls_of_mixed_blocks_that_follow_a_slope():
    dice, plot, cells = random.Random(1), Plot(), []
    for x in range(40):
        plot[x, 10 : 10 + x // 2] = "dirt"
    for (x, y, z), is_block in DESIGNS["roofless hut"].items():
        if is_block:
            cells.append((x + 10, 15 + x // 2 + y, z + 10))
            plot[cells[-1]] = dice.choice(["dirt", "oak_log", "birch_log", "snow_block"])
    built = survey(plot.excerpt).built
    assert all(built[cell[::2]] for cell in cells)


def test_a_frozen_pond_is_no_room():
    plot = Plot()
    plot[10:20, 5:9, 10:20], plot[10:20, 9, 10:20] = "water", "ice"
    assert not survey(plot.excerpt).built.any()


def test_only_a_log_in_line_with_its_stump_has_fallen():
    plot = Plot()
    plot[5, 10, 5:12], plot[5, 10, 14] = "oak_log[axis=z]", "oak_log[axis=y]"
    plot[15, 10, 15] = "birch_log[axis=y]"
    plot[30, 10, 5:12] = "oak_log[axis=z]"
    assert np.argwhere(survey(plot.excerpt).built).tolist() == [[30, z] for z in range(5, 12)]


@pytest.mark.parametrize(
    ("log", "leaves"), [("oak", "azalea"), ("jungle", "oak"), ("poplar", "red_poplar")]
)
def test_trees_whose_leaves_have_another_name(log, leaves):
    plot = Plot()
    plot.tree(10, 10, leaves)
    plot[10, 10:15, 10] = f"{log}_log[axis=y]"
    assert not survey(plot.excerpt).built.any()


def test_nobody_has_built_on_generated_land():
    plot = Plot()
    plot[5:15, 10:16, 5:15] = "stone"
    assert survey(plot.excerpt).built.any() and not survey(plot.excerpt, False).built.any()


def test_a_large_area_is_searched_without_seams(monkeypatch):
    excerpt = scattered(Plot(110).excerpt, 1).excerpt
    whole = survey(excerpt).built
    monkeypatch.setattr(built_shapes, "_PART", 45)
    assert whole.sum() > 200 and np.array_equal(survey(excerpt).built, whole)


@pytest.mark.parametrize("place", [FOREST, BADLANDS, MOUNTAINS])
def test_real_land_is_natural_and_huts_on_it_are_not(place):
    land, dice = real(*place), random.Random(1)
    assert (survey(land).built & ~survey(land, False).built).mean() < 0.003
    assert survey(land).built.mean() < 0.01
    # A lone post on a slope, or one that reaches a tree's leaves, can't be told from nature.
    builder, designs = Builder(land), [d for n, d in DESIGNS.items() if n not in ("post", "pillar")]
    for x, z in np.ndindex(*(side // 24 for side in land.present.shape)):
        builder.build(dice.choice(designs), 24 * x + 4, 24 * z + 4, dice.choice(LOGS + EARTH))
    assert len(builder.made) > 20 and not any(at_risk(builder))


def test_a_written_save_has_every_block_of_its_huts():
    builder = scattered(meadow((0, 48, 0), (96, 32, 96)), 2, 20)
    world = write_save("source", builder.excerpt, "1.20.1")
    levelc.save(levelc.build(write("raze.lg", RAZE), 1, world=world), "copy", "world")
    sources = [open_source(Site(name)) for name in ("source", "copy")]
    before, after = (names_in(source.read(source.area), 48, 96) for source in sources)
    cells = tuple(np.transpose([cell for made in builder.made for cell in made]))
    assert len(builder.made) > 12 and (after[:, 15] == "glass").mean() > 0.5
    assert (before[cells] == after[cells]).all()
