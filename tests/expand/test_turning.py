"""Slopes, belts, thin spikes and paths turn with their scope."""

import random

import pytest
from conftest import build

from levelc.base.errors import InputError
from levelc.export.formats.text_file import lines_of
from levelc.query.world import devices_in

MIRRORED = str.maketrans("/\\1234<>(){}", "\\/4321><)(}{")
DIRECTED = "/\\1234<>(){}AV"


def built(text, size=(6, 1), seed=1):
    return build("use machines\n" + text, size, seed)


def rows(text, size=(6, 1), seed=1):
    return lines_of(built(text, size, seed))


def mirrored(row):
    return row[::-1].translate(MIRRORED)


def names(level):
    return [level.tile(x, 0).name for x in range(level.size[0])]


@pytest.mark.parametrize("seed", range(4))
def test_a_flip_and_a_mirror_give_the_mirror_image(seed):
    row = "".join(random.Random(seed).sample(DIRECTED, len(DIRECTED)))
    block, size = f"\nblock Row\n  |{row}|", (2 * len(row), 1)
    assert rows("Main -> split x { ~1: Row, ~1: flip x Row }" + block, size) == [
        row + mirrored(row)
    ]
    assert rows("Main -> mirror x Row" + block, size) == [row + mirrored(row)]
    assert rows("Main -> flip x mirror x Row" + block, size) == [row + mirrored(row)]
    assert rows("Main -> flip x flip x repeat x 14 Row" + block, size) == [row + row]


def test_spikes_turn_every_way_and_blends_turn_too():
    steps = (
        "rotate 90 thorns_up",
        "rotate 180 thorns_up",
        "rotate 270 thorns_up",
        "flip y thorns_up",
    )
    parts = ", ".join(f"1: {step}" for step in steps)
    assert rows(f"Main -> split x {{ {parts} }}", (4, 1)) == ["{V}V"]
    assert set(rows("Main -> flip x fill(ramp_up + belt_left)", (30, 1))[0]) == set("\\>")


@pytest.mark.parametrize("step", ["stamp(Row)", "scatter(Row)", "wang(Row)"])
def test_a_blocks_variants_turn_their_tiles(step):
    text = f"Main -> {step}\nblock Row flip x\n  |/#>|"
    assert {rows(text, (3, 1), seed)[0] for seed in range(10)} == {"/#>", "<#\\"}


def test_a_block_whose_only_lopsided_part_is_a_direction_has_variants():
    text = "Main -> repeat x 1 Dot\nblock Dot turn\n  |A|"
    assert set(rows(text, (40, 1))[0]) == set("AV{}")


def test_a_pattern_reads_and_writes_in_its_own_frame():
    text = "Main -> Row {}\nblock Row\n  |/..\\..|\npattern Go {}\n  |/.| -> |/>|"
    assert rows(text.format("rewrite(Go)", "")) == ["/>.\\.."]
    assert rows(text.format("flip x rewrite(Go)", "")) == ["/.<\\.."]
    assert rows(text.format("rewrite(Go)", "flip x")) == ["/><\\.."]


ICE = 'tile {} {{ solid, slope = {}, color = "{}" }}\n'


@pytest.mark.parametrize("colours", [("#0000ff", "#ff0000"), ("#0000ff", "#0000ff")])
def test_materials_keep_to_themselves_in_any_order(colours):
    ice, mud = colours
    tiles = [
        ("ice_a", (0, 1), ice),
        ("mud_b", (1, 0), mud),
        ("mud_a", (0, 1), mud),
        ("ice_b", (1, 0), ice),
    ]
    text = "".join(ICE.format(*tile) for tile in tiles)
    level = built(text + "Main -> mirror x split x { 1: ice_a, 1: mud_a, 1: ramp_up }")
    assert names(level) == ["ice_a", "mud_a", "ramp_up", "ramp_down", "mud_b", "ice_b"]


@pytest.mark.parametrize(
    "text", ["flip x ice", "mirror x ice", 'Row\nblock Row flip x with "i" = ice\n  |i|']
)
def test_a_material_with_no_twin_is_an_error(text):
    with pytest.raises(InputError, match="`ice` has a direction") as error:
        built(ICE.format("ice", (0, 1), "#0000ff") + f"Main -> {text}")
    assert "`slope` reversed" in error.value.diagnostic.hints[0]


def test_one_way_tiles_keep_their_compass_points_in_a_flip():
    text = "use top_down\nMain -> split x { 1: flip x slope_east, 1: rotate 90 slope_east }"
    assert lines_of(build(text, (2, 1))) == [">>"]


@pytest.mark.parametrize(
    "text",
    [
        "Main -> mirror x box left (3, 1) put lift(path = (2, 3))",
        "Main -> mirror x box left (3, 1) put(crane)",
        "Main -> One flip x One\nOne -> box bottom left (3, 1) put saw(path = ((1, 1), (2, 0)))",
        "Main -> One flip x One\nOne -> box bottom left (3, 1) put(crane)",
        "Main -> nothing\nplace 2 crane mirrored on y == 0",
        "Main -> nothing\nplace 2 saw(path = (-1, 2)) mirrored on y == 0",
    ],
)
def test_mirrored_devices_are_mirror_images_on_every_frame(text):
    level = built("entity crane is lift { path = (3, 1) }\n" + text, (12, 6))
    left, right = devices_in(level)
    assert left.period > 1
    for frame in range(left.period):
        (x, y), other = left.at(frame), right.at(frame)
        assert other == (12 * 36_000 - x, y)


def test_a_path_turns_with_a_rotation_and_a_blocks_variant():
    (lift,) = built("Main -> rotate 90 put lift(path = (4, 1))", (6, 6)).entities
    assert lift.properties["path"] == [-1, 4]
    text = 'Main -> repeat x 1 Dot\nblock Dot flip x with "s" = saw(path = (1, 0))\n  |s|'
    assert {saw.properties["path"][0] for saw in built(text, (12, 1)).entities} == {-1, 1}


def test_a_path_that_is_only_data_for_the_game_is_left_alone():
    (bat,) = built("entity bat { }\nMain -> flip x put bat(path = (4, 1))").entities
    assert bat.properties["path"] == [4, 1]


def test_a_ramp_fills_its_scope():
    assert rows("Main -> Ramp", (3, 2)) == ["./#", "/##"]
    assert rows("Main -> flip x Ramp", (5, 2)) == ["#34..", "###34"]
