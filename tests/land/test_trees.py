import random

import numpy as np
import pytest
from support.terrain import FACES, Plot, blocks_of, decaying, floating, moved, real, trunks

from levelc.land.survey import survey
from levelc.land.trees import find_trees

WOOD = ("_log", "_leaves", "mushroom_block", "mushroom_stem", "mangrove_roots", "cocoa", "bee_nest")


def trees_of(excerpt):
    return find_trees(excerpt.grid, excerpt.palette, survey(excerpt), excerpt.origin)


def thicket(seed):
    dice, plot = random.Random(seed), Plot(36, origin=(-50, 60, 7))
    for _ in range(30):
        wood = dice.choice(["oak", "birch", "dark_oak"])
        plot.tree(dice.randrange(36), dice.randrange(36), wood, dice.randrange(4, 12))
    for cell, block in blocks_of(plot.excerpt, "_leaves", "_log").items():
        face = dice.choice(["north", "south", "east", "west"])
        beside, roll = moved(cell, [-step for step in FACES[face]]), dice.random()
        if block.id.endswith("_log"):
            plot.add(beside, f"cocoa[facing={face}]" if roll < 0.1 else "air")
        elif roll < 0.2:
            plot.add(moved(cell, (0, 1, 0)), "snow")
        elif roll < 0.25:
            plot.add(moved(cell, (0, -1, 0)), "pale_hanging_moss")
        elif roll < 0.35:
            for drop in range(3):
                plot.add(moved(beside, (0, -drop, 0)), f"vine[{face}=true]")
    return plot.excerpt


def check_felling(excerpt, margin, seed):
    """Trees are found in a window, and the damage is judged beyond it too."""
    inner = np.s_[margin:-margin, :, margin:-margin]
    window = excerpt._replace(grid=excerpt.grid[inner])
    origin = moved(excerpt.origin, (margin, 0, margin))
    trees = find_trees(window.grid, excerpt.palette, survey(excerpt), origin)
    cells = np.transpose(np.unravel_index(trees.cells, window.grid.shape))
    owned = set(map(tuple, cells.tolist()))
    unmined = {cell for cell in blocks_of(window, *WOOD) if cell[1] + origin[1] > 50}
    assert len(owned) == len(cells) and owned >= unmined
    assert (np.diff(trees.owner) >= 0).all() and trees.whole.sum() >= 8
    dice, before = random.Random(seed), (floating(excerpt), decaying(excerpt))
    for share in (0.5, 1):
        felled = trees.whole & [dice.random() < share for _ in trees.whole]
        after = excerpt._replace(grid=excerpt.grid.copy())
        after.grid[inner][*cells[felled[trees.owner]].T] = 0
        assert floating(after) <= before[0] and decaying(after) <= before[1]


@pytest.mark.parametrize("seed", range(5))
def test_felling_leaves_nothing_to_float_or_decay(seed):
    check_felling(thicket(seed), 2, seed)


@pytest.mark.parametrize(
    "place",
    [
        ("coast_rivers_1.20.1", 16, -48, 63, -1),  # Jungle
        ("coast_rivers_1.20.1", 64, 128, 111, 175),  # Dark oaks and mushrooms
        ("coast_rivers_1.20.1", -208, -176, -129, -81),  # Acacias
        ("forest_mountain_1.16", 336, -128, 415, -65),  # Snow
    ],
)
def test_felling_real_trees(place):
    check_felling(real(*place), 4, 1)


def test_the_judges_notice_half_a_tree():
    plot = Plot()
    plot.tree(5, 5)
    plot[5, 16, 5] = "snow"
    assert not floating(plot.excerpt) and not decaying(plot.excerpt)
    plot[5, 10:16, 5] = "air"
    assert len(floating(plot.excerpt)) - 1 == len(decaying(plot.excerpt)) == 56


def test_shared_foliage_goes_to_the_nearest_trunk():
    plot = Plot()
    plot.tree(10, 10, "dark_oak")
    plot.tree(13, 10, "birch")
    trees = trees_of(plot.excerpt)
    assert trunks(trees, plot.excerpt) == (("dark_oak", "birch"), [(10, 10), (13, 10)])
    x, _, _ = np.unravel_index(trees.cells, plot.grid.shape)
    assert np.array_equal(trees.owner, x > 11)


def test_trees_of_other_shapes():
    plot = Plot()
    plot[4:7, 14, 4:7], plot[3, 11:14, 4:7] = "red_mushroom_block", "red_mushroom_block"
    plot[5, 10:14, 5] = "mushroom_stem"
    plot.tree(15, 15, "mangrove", 8)
    plot[14:17, 10:12, 15] = "mangrove_roots"
    plot[14, 12, 15], plot[13, 14, 13] = "moss_carpet", "mangrove_propagule[hanging=true]"
    plot.tree(25, 25)
    plot[28, 13, 25], plot[29, 13, 25], plot[25, 11, 26] = "oak_log", "oak_leaves", "cocoa"
    trees = trees_of(plot.excerpt)
    assert trunks(trees, plot.excerpt)[0] == ("mushroom", "mangrove", "oak") and trees.whole.all()
    assert len(trees.cells) == np.count_nonzero(plot.grid[:, 10:])


def test_what_may_not_be_felled():
    plot = Plot()
    for x in (1, 8, 15, 22):
        plot.tree(x, 5)
    plot.present[8, 8] = False
    plot[14, 15, 4:6] = "oak_planks"
    plot[30, 15, 30] = "oak_leaves"
    assert trees_of(plot.excerpt).whole.tolist() == [False, False, False, True, False]
    plot[23, 11, 5] = "bee_nest"  # The bees in it would be lost.
    assert not trees_of(plot.excerpt).whole.any()


def test_logs_in_buildings_are_not_trees():
    plot = Plot()
    plot.hut(3, 3, "oak_log", "oak_log")
    plot.hut(20, 20, "spruce_log", "oak_planks")
    plot.tree(17, 23, "birch")
    trees = trees_of(plot.excerpt)
    species, _ = trunks(trees, plot.excerpt)
    assert [s for s, whole in zip(species, trees.whole, strict=True) if whole] == ["birch"]
    assert all("birch" in plot.palette[number] for number in plot.grid.flat[trees.cells])
