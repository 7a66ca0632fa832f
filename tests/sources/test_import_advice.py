"""The lines that are suggested for a map load it as a person would read it."""

import gzip
import json
import random
from pathlib import Path

import pytest
from conftest import write
from support.map_editors import layer, ldtk, ldtk_level, load, objects, shown, tmx

from levelc import InputError
from levelc.compile import compiler, level_reader
from levelc.export.formats.text_file import lines_of
from levelc.sources.maps.advice import NeedsLines


def advised(name):
    """The map under the suggested grammar, and whether that is for a view from above."""
    with pytest.raises(NeedsLines) as caught:
        load(name)
    library = str(caught.value).split("start with `")[1].split("`")[0]
    level = level_reader.read(name, write("g.lg", "\n".join([library, *caught.value.lines])), {})
    return " ".join(lines_of(level)), level.setting.top_down


def point(kind, column, row, more=""):
    return (
        f'<object type="{kind}" x="{16 * column + 8}" y="{16 * row + 15}" {more}><point/></object>'
    )


def tileset(*tiles):
    listed = "".join(f'<tile id="{n}">{tile}</tile>' for n, tile in enumerate(tiles, start=5))
    return f'<tileset firstgid="1" name="t" tilewidth="16" tileheight="16">{listed}</tileset>'


def true(*names):
    listed = "".join(f'<property name="{name}" type="bool" value="true"/>' for name in names)
    return f"<properties>{listed}</properties>"


BOX = '<object x="0" y="16" width="48" height="16"/>'
PLANK = f'<object type="platform" x="0" y="0" width="16" height="4">{true("platform")}</object>'
SHAPE = '<objectgroup><object width="16" height="16"/></objectgroup>'


@pytest.mark.parametrize(
    ("layers", "tiles", "read", "top_down"),
    [
        ([objects(BOX, PLANK, name="collision")], (), "=.. ###", False),
        ([layer("Ground", "..a aaa"), layer("Collision", "... bb.")], (), "... ##.", False),
        ([layer("Ground", "... a.a"), layer("Water", "... .b.")], (), "... #.#", False),
        ([layer("Background", "aaa aaa"), layer("Foreground", "... bb.")], (), "... ##.", False),
        ([layer("Main", "aaa abb")], (), "... .##", False),
        (
            [layer("Main", "... aab")],
            (true("collides"), true("collides", "isSpike")),
            "... ##^",
            False,
        ),
        (
            [layer("Decor", "a.. ..."), layer("Main", "..b aaa")],
            (true("collides"),),
            "... ###",
            False,
        ),
        ([layer("Main", "b.. aaa")], (SHAPE,), "... ###", False),
        ([layer("Floor", "aaa aaa"), layer("Walls", "b.b ..b")], (), "#.# ..#", True),
        ([layer("Floor", ".a. aa."), layer("Walls", "b.b ..b")], (), "#.# ..#", True),
        ([layer("Ground", "aaa aba")], ("", SHAPE), "... .#.", True),
        ([layer("Grass", "aa. a.."), objects(point("Player", 0, 0))], (), "S.. ...", True),
    ],
)
def test_layers(layers, tiles, read, top_down):
    assert advised(tmx("a.tmx", (3, 2), *layers, tileset=tileset(*tiles))) == (read, top_down)


@pytest.mark.parametrize(
    ("values", "read", "top_down"),
    [(("walls", "water"), "..S. #..#", False), (("walls", "floor"), "..S. #..#", True)],
)
def test_water_and_floors_in_an_int_grid(values, read, top_down):
    rows = "2222 1221" if top_down else "0000 1221"
    project = json.loads(
        Path(ldtk("a.ldtk", ldtk_level("A", 0, 0, rows, [("Hero", 2, 0)]))).read_text()
    )
    for value, name in zip(project["defs"]["layers"][1]["intGridValues"], values, strict=False):
        value["identifier"] = name
    assert advised(write("a.ldtk", json.dumps(project))) == (read, top_down)


def test_a_text_map_from_above():
    rows = "XXXXXX\nX@.w.X\nX....X\nX...GX\nX....X\nX....X\nXXXXXX"
    assert advised(write("a.txt", rows)) == (
        "###### #S.#.# #....# #...G# #....# #....# ######",
        True,
    )


def test_a_line_for_the_players_displaces_the_name():
    cast = objects(point("spawn", 0, 0), point("Player", 2, 0), point("goal", 3, 0))
    name = tmx("a.tmx", (4, 2), layer("L", ".... ####"), cast)
    line = 'import spawn(type = "Player")'
    assert shown(name, f"{line}\nimport nothing") == advised(name)[0] == "..SG ####"
    with pytest.raises(NeedsLines) as caught:
        load(name, line)
    assert caught.value.lines == ('import nothing(layer = "Things", type = "spawn")',)
    # A line that finds nothing in this map leaves the name alone.
    assert shown(write("b.txt", "S.\n##"), line) == "S. ##"
    assert advised(write("c.txt", "@.S\n###"))[0] == "S.# ###"


def test_any_mixture_of_usual_names_loads_with_one_round_of_lines():
    words = [
        "Ground",
        "Walls",
        "collision",
        "Water",
        "bg",
        "Coins",
        "Lava",
        "Tile Layer 1",
        "Floor",
    ]
    kinds = ["spawn", "Player", "start", "goal", "Exit", "enemy", "", "Location", "coin", "spike"]
    for seed in range(60):
        dice = random.Random(seed)
        layers = [
            layer(
                name,
                " ".join("".join(dice.choices("...ab#", k=6)) for _ in range(2)) + " ......" * 2,
            )
            for name in dice.sample(words, 3)
        ]
        cast = [point(dice.choice(kinds), n, 3, f'name="{dice.choice(kinds)}"') for n in range(5)]
        read, _ = advised(tmx("a.tmx", (6, 4), *layers, objects(*cast)))
        assert len(read.split()) == 4


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.mcstructure", b"\n\0\0\0", r"Bedrock(.|\n)*\.schem"),
        ("a.xlsx", b"PK\3\4\0", "spreadsheet(.|\n)*CSV"),
        ("level.dat", gzip.compress(b"\n"), "Minecraft save"),
        ("a.jpg", b"\xff\xd8\xff", "a picture"),
        ("a.tscn", b"[gd_scene format=3]\n", "Godot"),
        ("a.lua", b'return {\n  version = "1.5",', r"Lua(.|\n)*\.tmx"),
        ("a.json", b'{"ogmoVersion": "3.4.0", "layers": []}', "Ogmo"),
        ("a.tx", b"<template><object/></template>", "template"),
        ("a.tiled-project", b'{\n "folders": ["."]}', "Tiled project"),
        ("a.tmx", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("a.txt", "S.\n##".encode("utf-16"), "UTF-8"),
    ],
    ids=range(11),
)
def test_other_kinds_of_file_are_named(name, content, message):
    Path(name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        load(name)


def test_content_counts_for_more_than_a_name():
    assert shown(tmx("a.tmx.bak", (2, 1), layer("L", "#."))) == "#."
    assert shown(write("a.world", "S.\n##")) == "S. ##"


@pytest.mark.parametrize("y", [-10, 0, 5])
def test_an_item_on_top_of_the_map_stays_there(y):
    cast = objects(point("spawn", 0, 1), f'<object type="powerup" x="56" y="{y}"><point/></object>')
    name = tmx("a.tmx", (4, 3), layer("L", "...# ...# ####"), cast)
    assert shown(name) == "...P ...# S..# ####"
    assert compiler.check(load(name)).report.ok
    assert not compiler.check(level_reader.read(name, "handmade", {"jump": "1.3"})).report.ok
    with pytest.raises(InputError, match=r"stands on top of a\.tmx, at column 3"):
        load(name, "wrap y")


@pytest.mark.parametrize(
    ("name", "text", "read"),
    [
        ("a.csv", "0,S\n#,#\n,\n,\n", ".S ##"),
        ("a.csv", ',\n,S\n#,#\n"",""\n', ".. .S ##"),
        ("a.csv", ",,,,\n,0,S,,\n\n,1.2E+01,#,,\n,,,,", ".S ##"),
        ("a.tsv", "\tS\n\t\n#\t#\n\t\n", ".S .. ##"),
        ("a.csv", "0,S\n#,#\n-1,-1\n", ".S ## .."),
    ],
)
def test_empty_rows_and_columns(name, text, read):
    Path(name).write_text(text)
    assert shown(name, "import air(value = 0)\nimport surface(value = 12)") == read


def test_an_empty_row_among_full_ones_is_refused():
    with pytest.raises(InputError, match="row 2 is empty"):
        load(write("a.csv", "0,S\n,\n#,#"))


def test_capsules_and_lists_are_read():
    tags = '<properties><property name="tags" type="list"><item value="a"/><item value="hot"/></property></properties>'
    pill = f'<object x="0" y="0" width="112" height="64">{tags}<capsule/></object>'
    read = shown(tmx("a.tmx", (7, 4), objects(pill)), 'import spike(property = "tags=hot")')
    assert read == ".^^^^^. ^^^^^^^ ^^^^^^^ .^^^^^."


def test_a_letter_that_is_used_once_is_not_taken_for_a_wall():
    assert advised(write("map.txt", "#######\n#S.K.G#\n#######"))[0] == "####### #S...G# #######"


def test_swapped_letters_in_an_import_line_are_a_slip():
    name = tmx("a.tmx", (3, 2), objects(BOX + point("Exit", 1, 0)))
    with pytest.raises(InputError, match='did you mean "Exit"'):
        load(name, 'import goal(type = "Exti")\nimport nothing')
