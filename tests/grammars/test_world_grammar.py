"""The bundled `world`."""

import random

import numpy as np
import pytest
from conftest import write
from expand.test_endless import assert_matches, names, part

from levelc.compile import compiler
from levelc.minecraft.block_export import Export
from levelc.model.site import Area, Site

SEED = "6"


def having(level, *words):
    found = [any(word in tile.name for word in words) for tile in level.setting.tiles]
    return np.array(found)[level.grid]


@pytest.mark.parametrize(("x", "z"), [(-32, -32), (29_999_008, -29_999_008)])
def test_chunks_match_in_any_order(x, z):
    whole = part("world", x, z, x + 63, z + 47, seed=SEED)
    corners = [(x + i, z + j) for i in range(0, 64, 16) for j in range(0, 48, 16)]
    random.Random(1).shuffle(corners)
    for index, (u, v) in enumerate(corners):
        if not index % 6:  # Start afresh, with no feature remembered.
            compiler.build_in_full("world", SEED, {}, site=Site(area=Area(u, v, u, v)))
        assert_matches(part("world", u, v, u + 15, v + 15, seed=SEED), whole)
    leaves = having(whole, "_leaves")
    assert (leaves[15] & leaves[16]).any() and (leaves[..., 15] & leaves[..., 16]).any()


@pytest.mark.parametrize("scale", ["50%", "100%"])
def test_no_desert_lies_near_snow(scale):
    rule = "Map -> where(desert) sand  where(snowy) snow_block"
    write("map.lg", f"use world\nlevel Map size (640, 1, 640) endless\n{rule}")
    level = compiler.build("map.lg", "1", {"scale": scale})
    desert, snow = (having(level, word)[:, 0] for word in ("sand", "snow"))
    assert min(desert.mean(), snow.mean()) > 0.01
    for axis in (0, 1) * 5:
        snow = snow.swapaxes(0, axis)
        snow[1:] |= snow[:-1].copy()
        snow[:-1] |= snow[1:].copy()
        snow = snow.swapaxes(0, axis)
    assert not (desert & snow).any()


def test_it_has_caves_colours_and_no_leaks():
    level = part("world", seed=SEED)
    water, air, rock = having(level, "water"), names(level) == "air", having(level, "stone")
    assert water.any() and not (water[:, 1:] & air[:, :-1]).any()
    for wet, dry in ((water, air), (air, water)):
        assert not (wet[1:] & dry[:-1]).any() and not (wet[..., 1:] & dry[..., :-1]).any()
    assert (air[:, :30] & rock[:, 1:31]).sum() > 1000
    used = {level.setting.tiles[number].name for number in np.unique(level.grid)}
    assert having(level, "chest").any()
    assert sum(name.startswith("grass_block{") for name in used) > 4
    assert sum(block.id == "minecraft:grass_block" for block in Export(level).palette) <= 2


def test_mountains_overhang_without_any_caves():
    level = compiler.build("world", "2", {"caves": "false"}, site=Site(area=Area(32, 32, 95, 95)))
    assert (having(level, "stone")[:, 1:] & (level.grid == level.setting.air)[:, :-1]).sum() > 20
