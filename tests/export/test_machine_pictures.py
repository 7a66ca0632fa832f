"""Slopes, tiles that face a way, and devices, as pictures and tilesets show them."""

from pathlib import Path

import numpy as np
import pytest
from conftest import build, check

from levelc.export.pictures.autotiling import matches
from levelc.export.pictures.picture import picture
from levelc.export.pictures.tiles import tile_layers
from levelc.sources.maps.tileset import Tileset

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
RAMPS = ["ramp_up", "ramp_down", "ramp_up_low", "ramp_up_high", "ramp_down_high", "ramp_down_low"]
FLAT_COLOURS = 'use machines\nart Lawn with "q" = "#00ff00"\n' + f"  |{'q' * 16}|\n" * 3
FLAT_COLOURS += "".join(
    f'tile {name} {{ color = "#0000ff", outline = "#ff0000", top = Lawn, round = 0,'
    " art = false, inner = false, bottom = false }\n"
    for name in ("surface", *RAMPS)
)
BARE = 'use machines\nlook { sky = "#000000", glow = 0% }\n'


def terrain(level):
    """Pixels by [x, y], from the bottom left."""
    return np.array(tile_layers(level)[1].image())[::-1].swapaxes(0, 1)


def lit(text, size=(12, 8)):
    image = picture(build(BARE + text, size), scale=1)
    return np.array(image)[::-1].swapaxes(0, 1).astype(int)


def test_a_hill_is_one_shape_with_an_even_lawn_and_no_edges_inside():
    level = check("...........\nS./#\\......\n./###\\12#34\n###########", FLAT_COLOURS)
    corners = [1, 1, 2, 3, 3, 2, 1, 1.5, 2, 2, 1.5, 1]
    for x, column in enumerate(terrain(level)):
        top = int((column[:, 3] > 0).sum())
        assert abs(top - 16 * np.interp((x + 0.5) / 16, range(12), corners)) <= 0.5
        assert (column[top - 3 : top, :3] == GREEN).all() and (column[: top - 3, :3] == BLUE).all()


def test_a_wall_keeps_its_edge_where_a_slope_does_not_cover_it():
    pixels = terrain(check("S....\n.#/#.\n#####", FLAT_COLOURS))
    assert tuple(pixels[31, 24, :3]) == RED and tuple(pixels[48, 24, :3]) == BLUE


@pytest.mark.parametrize("char", "AV{}")
def test_thin_spikes_are_drawn_where_they_kill_whatever_they_touch(char):
    level = check(
        f"S..\n.{char}.\n###", "use machines\n".replace("\n", "\ntile thorns_down { clings }")
    )
    drawn = np.argwhere(terrain(level)[16:32, 16:32, 3])
    box = np.array(level.tile(1, 1).mechanics.hitbox) * 16 / 36_000
    assert np.abs([*drawn.min(axis=0), *drawn.max(axis=0) + 1] - box).max() < 1


@pytest.mark.parametrize("kind", ["lift", "bare"])
@pytest.mark.parametrize("width", [1, 2.5, 4])
def test_a_platform_is_drawn_where_it_can_be_stood_on(kind, width):
    text = f"""entity bare {{ acts_as = "platform" }}
Main -> box left bottom (1, 1) shift(5, 2) put {kind}(width = {width})"""
    drawn = np.argwhere(lit(text).any(axis=2))
    assert (drawn[:, 0].min(), drawn[:, 0].max() + 1) == (88 - 8 * width, 88 + 8 * width)
    assert drawn[:, 1].max() + 1 == 48


def test_a_track_is_dotted_along_the_path_and_the_body_is_where_play_starts():
    pixels = lit("Main -> box left bottom (1, 1) shift(1, 1) put saw(path = (8, 4), phase = 50%)")
    x, y = np.argwhere(pixels[:140].min(axis=2) > 100).T
    assert x.min() < 25 and np.abs(y - 22 - (x - 24) / 2).max() <= 3
    assert 15 < len(set(x)) < 40
    assert (pixels[144:160, 80:96].min(axis=2) > 100).sum() > 100


def test_a_platform_on_the_seam_of_a_wrap_shows_on_both_sides():
    drawn = lit("wrap x\nMain -> put left bottom (lift)").any(axis=(1, 2))
    assert drawn[:32].all() and drawn[-16:].all() and not drawn[32:-16].any()


def test_links_that_lead_to_each_other_have_the_same_mark():
    pixels = lit("Main -> repeat x 6 repeat x 2 if index < 2 { put(door) }")
    first, second, third, fourth = (pixels[16 * x : 16 * x + 16, 16:32] for x in (0, 2, 6, 8))
    assert first.any() and (first == second).all() and (third == fourth).all()
    assert (first != third).any()


def test_a_route_through_a_link_is_drawn_at_both_ends_and_not_between():
    level = check("S.D.#......#.D.G\n################", BARE + "require winnable")
    changed = (np.array(picture(level, ["routes"], 1)) != np.array(picture(level, (), 1))).any(
        axis=(0, 2)
    )
    assert changed[16:32].all() and changed[224:240].all() and not changed[64:192].any()


def test_a_slope_is_not_drawn_as_a_tilesets_plain_wall():
    level = check("S./#\n####", "use machines")
    tileset = Tileset("set", Path("set.tsj"), 16, {"tiles": [{"id": 0, "type": "solid"}]}, {})
    matched = {level.setting.tiles[number].name for number in matches(level, tileset)}
    assert "surface" in matched and matched.isdisjoint([*RAMPS, "belt_left", "crumbling"])
