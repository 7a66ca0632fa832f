"""Pictures of deep levels."""

from dataclasses import replace

import numpy as np
import pytest
from numpy import s_
from support.blocks import level_of

import levelc
from levelc.base.errors import InputError
from levelc.export.formats import VIEWS
from levelc.export.pictures.cutaway import height_shown
from levelc.minecraft.catalogue import DEFAULT_VERSION, block_ids
from levelc.model.level import Region, Tile
from levelc.model.report import Report, Verdict, Violation

RED, BLUE = 0, 2


def drawn(level, scale=1, **options):
    return np.asarray(levelc.render(level, scale=scale, **options)).astype(int)


def showing(pixels, channel):
    """Where a primary colour is. The sky is too pale to count."""
    others = np.delete(pixels, channel, axis=2).max(axis=2)
    return pixels[..., channel] > 1.5 * others + 10


def house():
    return level_of(
        (9, 10, 9),
        (s_[:, :9, :], "stone"),
        (s_[1:8, 1:4, 1:8], "air"),
        (s_[1:8, 5:8, 1:8], "air"),
        ((2, 1, 2), "red_wool"),
        ((2, 5, 2), "blue_wool"),
    )


@pytest.mark.parametrize(
    ("view", "is_left", "is_higher"),
    [("se", False, False), ("sw", False, True), ("nw", True, True), ("ne", True, False)],
)
def test_each_corner_has_east_where_it_should(view, is_left, is_higher):
    pixels = drawn(
        level_of((5, 1, 2), ((0, 0, 0), "blue_wool"), ((4, 0, 0), "red_wool")), view=view
    )
    east, west = (np.argwhere(showing(pixels, colour)).mean(axis=0) for colour in (RED, BLUE))
    assert (east < west).tolist() == [is_higher, is_left]


def test_the_top_view_has_north_at_the_top_and_shows_the_highest_block():
    level = level_of((1, 2, 4), (s_[0, 0, :], "blue_wool"), ((0, 1, 0), "red_wool"))
    pixels = drawn(level, view="top")
    red, blue = (np.argwhere(showing(pixels, colour)) for colour in (RED, BLUE))
    assert len(red) == 16 * 16 and red[:, 0].max() < blue[:, 0].min()


def test_shapes_cover_what_they_should():
    def area(shape):
        level = level_of((1, 1, 2), ((0, 0, 0), shape))
        pixels = drawn(level, scale=2)
        return (pixels[..., RED] > pixels[..., BLUE]).sum()

    shapes = ("bricks", "brick_stairs", "brick_slab", "brick_wall", "oak_fence", "barrier")
    areas = list(map(area, shapes))
    assert areas == sorted(set(areas), reverse=True) and areas[-1] == 0


def test_glass_shows_what_is_behind_it_and_stone_does_not():
    def differs_inside(wall):
        first, second = (
            drawn(level_of((3, 3, 3), (s_[:], wall), ((1, 1, 1), core)))
            for core in ("red_wool", "blue_wool")
        )
        return (first != second).any()

    assert differs_inside("glass") and differs_inside("water") and not differs_inside("stone")


def test_a_tower_casts_a_shadow_to_the_right():
    level = level_of((15, 6, 15), (s_[:, 0, :], "red_concrete"), (s_[7, 1:, 7], "blue_concrete"))
    for view in VIEWS[:4]:
        pixels = drawn(level, view=view)
        ground = showing(pixels, RED)
        tops = ground & np.roll(ground, -12, axis=0)
        dark = tops & (pixels[..., RED] < 0.8 * np.median(pixels[tops][:, RED]))
        assert dark.sum() > 100 and np.argwhere(dark)[:, 1].mean() > pixels.shape[1] / 2 + 8


def test_a_cutaway_opens_one_storey():
    for storey, expected in ((None, [False, False]), (1, [True, False]), (2, [False, True])):
        pixels = drawn(house(), storey=storey, view="top")
        assert [showing(pixels, colour).any() for colour in (RED, BLUE)] == expected
    with pytest.raises(InputError, match="has 2 storeys"):
        drawn(house(), storey=3)


def shows_rooms(level, **options):
    return showing(drawn(level, **options), RED).any()


def hall(*more, margin=0):
    """A closed room with a red floor, on a plot that is wider by a margin."""
    walls, inside = s_[margin : margin + 11], s_[margin + 1 : margin + 10]
    plot, shell = (s_[:, 0, :], "stone"), (s_[walls, :5, walls], "stone")
    room = (s_[inside, 1:4, inside], "air"), (s_[inside, 0, inside], "red_wool")
    return level_of((11 + 2 * margin, 11, 11 + 2 * margin), plot, shell, *room, *more)


def test_an_indoor_level_is_open_unless_a_view_is_asked_for():
    assert shows_rooms(hall()) and shows_rooms(hall((s_[0, 1:3, 4:7], "air")))
    assert not any(shows_rooms(hall(), view=view) for view in VIEWS)
    assert np.array_equal(drawn(house()), drawn(house(), storey=2))


def test_a_building_with_grounds_or_a_pitched_roof_stays_whole():
    gable = [(s_[n : 11 - n, 5 + n, :], "stone") for n in range(6)]
    assert not shows_rooms(hall(margin=1)) and not shows_rooms(hall(*gable))


@pytest.mark.parametrize(
    "name", ["rescue", "voxel_dungeon", "zombieworld", "two_rooms", "gridworld", "house", "keep"]
)
def test_bundled_interiors_are_open_and_buildings_are_not(name):
    level = levelc.build(name, 2)
    expected = {"view": "se"} if name in ("house", "keep") else {"storey": 1}
    assert np.array_equal(drawn(level), drawn(level, **expected))


def test_regions_named_storey_decide_the_cut():
    cells = np.arange(9 * 10 * 9).reshape(9, 10, 9)
    parts = (s_[:, 5:9], s_[:4, 1:3], s_[4:, 1:3])
    regions = tuple(Region("storey", cells[part].ravel(), None, {}) for part in parts)
    level = replace(house(), regions=regions)
    assert [height_shown(level, storey) for storey in (1, 2)] == [3, 8]  # Less the ceiling.
    assert (drawn(level, overlays=["regions"]) != drawn(level)).any()


def test_entities_and_violations_show():
    floor = (s_[:, 0, :], "stone")
    bare = level_of((3, 3, 3), floor)
    assert drawn(level_of((3, 3, 3), floor, mobs=[((1, 1, 1), {})])).shape > drawn(bare).shape
    fault = Verdict("require lit", False, (Violation("dark", (2, 5, 2), "dark", ()),))
    level = replace(house(), report=Report({"lit": fault}))
    assert showing(drawn(level, overlays=["violations"]), RED).any()


def test_a_grammars_own_tiles_are_cubes_of_their_colour():
    level = level_of((2, 2, 2), (s_[:], "stone"))
    tiles = (level.setting.tiles[0], Tile("Wall", frozenset({"solid"}), "#", {"color": "#ff0000"}))
    level = replace(level, setting=replace(level.setting, tiles=tiles, minecraft=""))
    assert showing(drawn(level), RED).sum() > 500


def test_every_block_can_be_drawn():
    ids, size = sorted(block_ids(DEFAULT_VERSION)), (35, 1, 35)
    level = level_of(size, *((np.unravel_index(n, size), id) for n, id in enumerate(ids)))
    assert len(np.unique(drawn(level) @ [1 << 16, 1 << 8, 1])) > len(ids)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"view": "south"}, "unknown view"),
        ({"scale": 0}, "scale of 1 or more"),
        ({"scale": 10**30}, "at most"),
        ({"storey": 0}, "no storey 0"),
        ({"overlays": ["territory"]}, "1 deep"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(InputError, match=message):
        drawn(house(), **options)


@pytest.mark.parametrize("view", VIEWS)
def test_an_empty_level_is_all_sky(view):
    pixels = drawn(level_of((2, 1, 2)), view=view, storey=1)
    assert (pixels == pixels[:, :1]).all()
