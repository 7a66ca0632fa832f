import numpy as np
import pytest
from conftest import build
from numpy.lib.stride_tricks import sliding_window_view
from support.terrain import SIDES, blocks_of, distances, floating, moved, trunks

from levelc.land.climate import climate_of, materials
from levelc.land.survey import survey
from levelc.land.trees import find_trees
from levelc.sources.worlds.source import Excerpt

SCENERIES = {
    "valley": ("river", "oak birch spruce", "stone"),
    "coast": ("ocean", "oak birch", "stone"),
    "hills": ("river", "oak birch spruce", "stone"),
    "forest": ("forest", "oak birch", "stone"),
    "plains": ("plains", "oak birch", "stone"),
    "desert": ("desert", "acacia", "sandstone"),
    "tundra": ("frozen_river", "spruce", "stone"),
}


def countryside(size, seed, scenery):
    level = build(
        "use minecraft\nuse countryside\nMain -> Countryside", size, seed, scenery=scenery
    )
    assert level.setting.air == 0
    palette, plan = tuple(tile.name for tile in level.setting.tiles), size[::2]
    return Excerpt((0, 0, 0), level.grid, palette, np.zeros(plan, int), ("",), np.ones(plan, bool))


def check_countryside(size, seed, scenery):
    excerpt = countryside(size, seed, scenery)
    found, (biome, woods, stone) = survey(excerpt), SCENERIES[scenery]
    assert not (found.built.any() or found.hollow.any())
    assert found.ground.min() >= 0 and found.ground.max() < size[1] - 10
    assert biome in found.biome_names
    assert (scenery == "coast") == any(climate_of(name).sea for name in found.biome_names)
    wood, rock = materials(excerpt, found)
    assert wood in woods.split() and rock == stone

    # The water is level, nothing dry lies below it, and it runs from one side to another.
    (level,) = set(found.surface[found.wet].tolist())
    assert found.ground[~found.wet].min() >= level
    wet = {(x, 0, z) for x, z in np.argwhere(found.wet).tolist()}
    assert any(
        at[axis] == size[axis] - 1
        for axis in (0, 2)
        for at in distances([at for at in wet if at[axis] == 0], wet, SIDES)
    )

    plots = sliding_window_view(np.where(found.wet, -9, found.ground), (9, 9))[::3, ::3]
    assert ((np.ptp(plots, axis=(2, 3)) <= 2) & (plots.min(axis=(2, 3)) > 0)).mean() > 0.15

    leaves, logs = blocks_of(excerpt, "_leaves"), blocks_of(excerpt, "_log")
    reach = distances(logs, leaves, SIDES)
    assert all(reach[at] <= int(block.get("distance")) < 7 for at, block in leaves.items())
    assert not floating(excerpt)
    trees = find_trees(excerpt.grid, excerpt.palette, found, excerpt.origin)
    species, feet = trunks(trees, excerpt)
    assert trees.whole.all() and {at[::2] for at in logs} == set(feet)
    for at in blocks_of(excerpt, "cactus"):
        beside = [moved(at, step) for step in SIDES if not step[1]]
        assert not any(excerpt.grid[cell] for cell in beside)
    return found, species


@pytest.mark.parametrize(("seed", "scenery"), list(enumerate(SCENERIES)))
def test_small_countryside(seed, scenery):
    check_countryside((96, 48, 112), seed, scenery)


def test_a_valley_has_hills_woods_and_clearings():
    found, species = check_countryside((256, 48, 256), 1, "valley")
    assert np.ptp(found.ground) > 20 and 0.05 < found.wooded.mean() < 0.4
    assert set(species) == {"oak", "birch", "spruce"}
