"""Roofs with a `pitch`, a `flare` or a `gablet`."""

import random

import numpy as np
import pytest
from conftest import build
from scipy.ndimage import label

from levelc import InputError


def roofed(form, size=(11, 9), more=""):
    text = f"""use minecraft
        Main -> box bottom middle ({size[0]}, 20, {size[1]}) {{
            box bottom (100%, 3, 100%) {{ stone  inset x z 1 air }}
            shift(0, 3, 0) roof {form} {{ stone  inset x z 1 air }}
        }}
        {more}"""
    level = build(text, (size[0] + 8, 40, size[1] + 8))
    return np.array([tile.name for tile in level.setting.tiles])[level.grid]


def heights(blocks):
    """Of each column's top, where a bottom slab is half a block."""
    filled = blocks != "air"
    top = blocks.shape[1] - filled[:, ::-1].argmax(axis=1)
    names = np.take_along_axis(blocks, top[:, None] - 1, axis=1)[:, 0]
    is_slab = np.vectorize(lambda name: "slab" in name and "top" not in name)(names)
    return (top - is_slab / 2) * filled.any(axis=1)


def test_each_row_rises_by_its_pitch_and_the_last_goes_on():
    tops = heights(roofed('hip ("oak", pitch = (0.5, 0.5, 1, 2))', (13, 11)))
    assert np.diff(tops[10, 3:10]).tolist() == [0.5, 0.5, 1, 2, 2, 2]


def test_a_hip_flares_at_its_corners_and_a_gable_bows_in_the_middle():
    tops = heights(roofed('hip ("oak", overhang = 2, pitch = 0.5, flare = 1)'))
    assert tops[2, 2] == tops[-3, -3] == tops[9, 2] + 1
    tops = heights(roofed('gable ("oak", flare = -2)'))
    assert tops[9, 8] == tops[3, 8] + 2 and len(set(tops[3:16, 3])) == 1


def test_a_gablet_ends_the_hip():
    hipped, ended = (
        heights(roofed(f'hip ("oak", pitch = 1{more})')) for more in ("", ", gablet = 2")
    )
    assert hipped[5, 8] == hipped[4, 8] + 1 and ended[5, 8] == ended[9, 8] > hipped[5, 8]


@pytest.mark.parametrize("seed", range(12))
def test_no_air_gets_under_any_roof(seed):
    dice = random.Random(seed)
    pitch = ", ".join(str(dice.randint(0, 5) / 2) for _ in range(3))
    form = f'{dice.choice(["hip", "gable"])} ("oak", pitch = ({pitch}), overhang = {dice.randint(0, 2)}, flare = {dice.randint(-4, 4) / 2})'
    blocks = roofed(form, (dice.randint(5, 12), dice.randint(5, 12)), "require supported")
    pockets, _ = label(blocks == "air")
    assert pockets[len(blocks) // 2, 1, blocks.shape[2] // 2] not in (0, pockets[0, 0, 0])


@pytest.mark.parametrize(
    ("form", "words"),
    [
        ('cone ("oak", flare = 1)', "for a `gable` or a `hip`"),
        ('hip ("oak", pitch = 0.3)', "in halves"),
    ],
)
def test_a_curve_that_cant_be_built_is_refused(form, words):
    with pytest.raises(InputError, match=words):
        roofed(form)
