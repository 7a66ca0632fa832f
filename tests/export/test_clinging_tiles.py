"""Spikes point away from what they are on, in pictures and in the editors' tilesets."""

import numpy as np
import pytest
from conftest import check
from support.map_editors import load

import levelc
from levelc.export.pictures.tiles import tile_layers

ROOM = """
########
#..^^..#
#......#
#^....^#
#......#
#S.^=..#
########
"""


def points(level, x, y):
    """A spike is wide at its base and thin at its tips."""
    layer = tile_layers(level)[1]
    drawn = layer.sprites[layer.cells[level.size[1] - 1 - y, x]][..., 3] > 0
    bases = {"up": drawn[-1], "down": drawn[0], "right": drawn[:, 0], "left": drawn[:, -1]}
    (way,) = (name for name, edge in bases.items() if np.all(edge))
    return way


def test_on_a_floor_a_ceiling_and_each_wall():
    level = check(ROOM, "")
    ways = [points(level, *at) for at in [(3, 1), (3, 5), (4, 5), (1, 3), (6, 3)]]
    assert ways == ["up", "down", "down", "right", "left"]
    assert points(check(ROOM, "tile spike { clings = false }"), 3, 5) == "up"


@pytest.mark.parametrize(
    "drawn", ["S###\n#^^#\n####", "S..#\n#^^#\n#^^#\n####", "S###\n#^^#\n#==#", "S###\n#^^#"]
)
def test_in_a_slot_a_pit_or_on_the_bottom_row_they_stay_upright(drawn):
    level = check(drawn, "")
    assert {points(level, x, level.size[1] - 2) for x in (1, 2)} == {"up"}


@pytest.mark.parametrize("suffix", ["tmx", "ldtk", "json"])
def test_they_are_still_spikes_when_an_export_is_read(suffix):
    levelc.save(level := check(ROOM, ""), f"room.{suffix}")
    back = load(f"room.{suffix}")
    assert back.fingerprint == level.fingerprint and back.tile(3, 5).name == "spike"
