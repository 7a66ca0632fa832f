"""Pictures and files of levels that lie on land."""

import json
from dataclasses import replace

import numpy as np
import pytest
from conftest import as_saved
from numpy import s_
from support.blocks import level_of

import levelc
from levelc.base import json_text
from levelc.base.errors import InputError, Source
from levelc.export.formats import Output, json_file
from levelc.export.pictures.picture import picture
from levelc.model.level import Region
from levelc.model.site import Area, Base
from levelc.sources import level_json


def land(*more, depth=20, mobs=()):
    """Its surface is at y = 0 in the world."""
    ground = (s_[:, :depth], "stone"), (s_[:, depth - 1], "grass_block")
    shifted = (((x, y + depth, z), block) for (x, y, z), block in more)
    level = level_of((48, depth + 6, 48), *ground, *shifted, mobs=mobs)
    return replace(level, origin=(-100, -depth, 200))


def pixels(level, **options):
    return np.asarray(picture(level, **options)).astype(int)


def test_depths_and_ores_dont_show():
    near = Area(-58, 242, -40, 260)
    ores = land(((47, -10, s_[:]), "gold_ore"), depth=40)
    assert np.array_equal(pixels(land(), crop=near), pixels(ores, crop=near))


def test_a_crop_is_in_the_worlds_coordinates():
    level = land(((s_[10:12], 0, s_[30:32]), "red_wool"))

    def red(crop):
        image = pixels(level, crop=crop, view="top")
        return (image[..., 0] > 2 * image[..., 1]).mean()

    assert red(Area(-90, 230, -89, 231)) > 0.2 and not red(Area(-88, 230, -87, 231))
    with pytest.raises(InputError, match="covers -100,200,-53,247"):
        picture(level, crop=Area(0, 0, 9, 9))


def test_deep_water_is_darker():
    def middle(depth):
        level = land(*(((s_[:], -y, s_[:]), "water") for y in range(1, depth + 1)))
        level = replace(level, base=Base(None, level.grid))
        image = pixels(level, crop=Area(-90, 210, -88, 212), view="top")
        return image[len(image) // 2, len(image) // 2].sum()

    assert middle(10) < middle(1) - 30


def test_animals_and_boats_are_not_people():
    ids = ("villager", "zombie", "cow", "chicken", "oak_boat")
    levels = (level_of((3, 3, 3), (s_[:, 0], "stone"), mobs=[((1, 1, 1), {"id": i})]) for i in ids)
    person, zombie, *others = (picture(level).tobytes() for level in levels)
    assert person == zombie and len({person, *others}) == 4


def test_wide_levels_are_spelt_and_read_as_narrow_ones_are():
    level = land(((s_[3:9], 1, 4), "mod:brick"))
    cells = np.flatnonzero(np.random.RandomState(1).rand(level.grid.size) < 0.02)
    level = replace(level, regions=(Region("dust", cells, None, {}),))
    text = Output("json").encode(level).decode()
    assert text == json_text.dumps(json_file.to_json(level)) + "\n"
    assert level_json.decode(Source("a.json", text)).fingerprint == level.fingerprint


@pytest.mark.parametrize("run", [[0, 0, 0, 0], [0, 0, 0], [0, 0, "0", 1], [1, 0, 0, 10**30], 7])
def test_a_bad_run_of_cells_is_refused(run):
    saved = as_saved(level_of((2, 2, 2), regions=[Region("a", np.arange(2), None, {})]))
    saved["regions"][0]["cells"].append(run)
    with pytest.raises(InputError, match="damaged"):
        level_json.decode(Source("a.json", json.dumps(saved)))


def test_mcg_has_only_what_was_built(tmp_path):
    ore = ((5, -3, 5), "amethyst_cluster")
    level = land(ore, ((1, 0, 1), "oak_planks"), mobs=[((3, 20, 3), {"id": "oak_boat"})])
    levelc.save(replace(level, base=Base(None, land(ore).grid)), tmp_path / "town", "mcg")
    written = json.loads((tmp_path / "town" / "low_level_map.json").read_text(encoding="utf-8"))
    assert written["blocks"] == [{"material": "planks", "x": "-99", "y": "0", "z": "201"}]
