"""Reading maps that were made in other tools."""

import base64
import json
import random
import re
import zlib
from pathlib import Path

import pytest
import pytmx
from conftest import write
from support.map_editors import (
    TILESET,
    data_folder,
    layer,
    ldtk,
    ldtk_level,
    lender,
    load,
    objects,
    shown,
    tiled,
    tmx,
    xml_data,
)

import levelc
from levelc import InputError
from levelc.base import files
from levelc.compile import compiler, level_reader
from levelc.sources.maps.advice import NeedsLines
from levelc.sources.maps.documents import records
from levelc.sources.maps.interpreter import interpret
from levelc.sources.maps.opener import open_map

ROWS = "..P. .H=. #%##"
READ = "..P. .H=. ####"


def pasted(name, lines=""):
    """The level, and the suggested lines that loaded it."""
    with pytest.raises(NeedsLines) as caught:
        load(name, lines)
    suggested = "\n".join(re.findall(r"(?m)^ +(import .*)$", str(caught.value)))
    return load(name, f"{lines}\n{suggested}"), suggested


@pytest.mark.parametrize("encoding", ["csv", "xml", "", "zlib", "gzip", "zstd"])
def test_every_encoding(encoding):
    assert shown(tmx("a.tmx", (4, 3), layer("Main", ROWS, encoding))) == READ
    Path("b.TMX").write_bytes(b"\xef\xbb\xbf" + Path("a.tmx").read_bytes().replace(b"\n", b"\r\n"))
    assert shown("b.TMX") == READ


def test_tileds_own_json_reads_as_its_xml_does():
    write("sets/things.tsx", f"<tileset {TILESET}".replace("class=", "type="))
    write(
        "sets/gem.tx",
        '<template><tileset firstgid="1" source="things.tsx"/><object gid="3" width="16" height="16"/></template>',
    )
    (attributes, first), (_, second) = (
        xml_data(rows, "zlib") for rows in ("..H. ####", "=... #...")
    )
    tmx(
        "a.tmx",
        (9, 9),
        f"""<group name="G" offsetx="16"><layer name="Main" offsety="16"><data{attributes}>
        <chunk x="-9" y="-3" width="4" height="2">{first}</chunk>
        <chunk x="-1" y="-3" width="4" height="2">{second}</chunk></data></layer></group>""",
        objects('<object id="1" template="sets/gem.tx" x="-128" y="-16"/>'),
        more='infinite="1"',
        tileset='<tileset firstgid="1" source="sets/things.tsx"/>',
    )
    tiled("tiled", "--export-map", "json", "a.tmx", "a.json")
    for name in ("a.tmx", "a.json"):
        rows = [row for row in shown(name).split() if row.strip(".")]
        assert [row[rows[0].index("P") :].rstrip(".") for row in rows] == ["P.H.....=", "####....#"]
    assert {path.name for path in open_map("a.tmx").files} == {
        "a.tmx",
        "things.tsx",
        "gem.tx",
        "gone.png",
    }


@pytest.mark.parametrize(
    ("lines", "read"),
    [
        ('import surface(layer = "de\u0301cor")\nimport nothing', "###."),
        ('import spike(layer = "D\u00c9COR")\nimport ladder(layer = "Back")', "^^^H"),
        ('import spike(layer = "D\u00e9cor", tile = 6)\nimport ladder(tileset = "Things")', "HH^H"),
        ("import spike(tile = 5..6)\nimport ladder(tile = (6, 7))", "^^H^"),
        ('import solid(tile = 5..6)\nimport deadly(property = "kind = LAVA")', "^^^#"),
        ('import air(layer = "D\u00e9cor")\nimport ladder(layer = "Back")', "HHHH"),
        ('import nothing(layer = "Group")\nimport platform(layer = "Back")', "===="),
    ],
)
def test_which_line_wins(lines, read):
    lava = '<properties><property name="kind" value="lava"/></properties>'
    group = f'<group name="Group">{lava}{layer("D&#233;cor", "aab.")}</group>'
    assert shown(tmx("a.tmx", (4, 1), layer("Back", "aaaa"), group), lines) == read


def test_traits_add_up_to_a_new_tile():
    level = load(tmx("a.tmx", (2, 1), layer("L", "ab")), "import solid\nimport deadly")
    assert level.tile(0, 0).traits == {"solid", "deadly"}


def test_names_that_differ_only_in_case_are_told_apart():
    tmx("a.tmx", (2, 1), layer("rock", "a."), layer("Rock", ".a"))
    assert shown("a.tmx", 'import surface(layer = "rock")\nimport spike(layer = "Rock")') == "#^"


def test_what_is_plain_needs_no_line():
    assert shown(tmx("a.tmx", (3, 1), layer("L", "=ab"))) == "=.."
    assert shown(tmx("a.tmx", (3, 1), layer("L", "#ab")), "import nothing") == "#.."
    level, lines = pasted("a.tmx")
    assert lines == 'import nothing(layer = "L", tileset = "things", tile = 5..6)'
    assert level.tile(0, 0).name == "surface"
    with pytest.raises(InputError, match="leave nothing"):
        load(tmx("a.tmx", (1, 1), layer("L", "a")), 'import solid(layer = "M")\nimport nothing')


@pytest.mark.parametrize(
    ("members", "read"),
    [
        ('<object type="solid" x="7" y="9" width="34" height="17"/>', "..... ###.. ..... #####"),
        (
            '<object type="solid" x="48" y="0" width="48" height="16" rotation="90"/>',
            "..#.. ..#.. ..#.. #####",
        ),
        (
            '<object type="spike" x="0" y="0"><polygon points="0,0 50,0 0,50"/></object>',
            "^^^.. ^^... ^.... #####",
        ),
        (
            '<object type="spike" x="4" y="4" width="40" height="40"><ellipse/></object>',
            ".^... ^^^.. .^... #####",
        ),
        ('<object type="one_way" x="16" y="16" width="32" height="3"/>', "..... .==.. ..... #####"),
        (
            '<object type="one_way" x="16" y="16"><polyline points="0,0 32,0"/></object>',
            "..... .==.. ..... #####",
        ),
        ('<object name="Spawn" x="16" y="20" width="16" height="31"/>', "..... ..... .S... #####"),
        (
            '<object gid="3" x="32" y="16" width="16" height="16"/><object x="0" y="0"><text>hi</text></object>',
            "..P.. ..... ..... #####",
        ),
        (
            "".join(
                f'<object type="{t}" x="40" y="48"><point/></object>'
                for t in ("powerup", "goal", "spawn")
            ),
            "..... ..... .PSG. #####",
        ),
    ],
)
def test_objects(members, read):
    floor = layer("L", "..... ..... ..... #####")
    found = shown(tmx("a.tmx", (5, 4), floor, objects(members)))
    assert found == read


def world(**options):
    return ldtk(
        "game.ldtk",
        ldtk_level("Hall", -2, 0, "0000 1021", [("Spawn", 0, 0)]),
        ldtk_level("Shaft", 2, 0, "00 00 13", [("Goal", 0, 1)]),
        **options,
    )


@pytest.mark.parametrize("separate", [False, True])
def test_touching_levels_are_stitched(separate):
    assert shown(world(separate=separate), "import spike(value = 3)") == "S..... #.H#G. #^^##^"
    assert shown("game.ldtk#hall") == "S... #.H#"
    if separate:
        assert shown("game/Hall.ldtkl") == "S... #.H#"


def test_separate_levels_and_worlds_are_listed():
    with pytest.raises(NeedsLines) as caught:
        load(world(layout="LinearHorizontal"))
    assert caught.value.lines == ('"game.ldtk#Hall"', '"game.ldtk#Shaft"')
    project = json.loads(Path(world()).read_text())
    worlds = [{**project, "identifier": name} for name in ("Day", "Night")]
    write("two.json", json.dumps(project | {"levels": [], "worlds": worlds}))
    with pytest.raises(NeedsLines) as caught:
        levelc.load("two.json#Hall")
    sizes = [load(line.strip('"'), "import nothing").size[0] for line in caught.value.lines]
    assert sizes == [6, 4, 2] * 2


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "0,0,7\n12,12,12\n"),
        ("a.txt", "0,0,7,\r\n12,12,12"),
        ("a.txt", " 0  0  7\n12 12 12"),
        ("a.csv", '\ufeffsep=;\n"";-1; 7.0\n"12";12;SURFACE\n\n'),
        ("a.tsv", "\t\t7\n12\t12\t#\n"),
    ],
)
def test_grids_of_values(name, text):
    Path(name).write_bytes(text.encode())
    lines = "import air(value = 0)\nimport spawn(value = 7)\nimport surface(value = 10..19)"
    assert shown(name, lines) == "..S ###"


def test_the_users_own_characters():
    Path("a.txt").write_text("  @\n\n x?S\n")
    lines = 'import air(char = " ")\nimport spawn(char = "@")\nimport solid(char = "XS?")'
    assert shown("a.txt", lines) == "..S. .... .###"
    with pytest.raises(InputError, match="in the line itself"):
        load(write("c.txt", " #\n# "), 'let gap = " "\nimport air(char = gap)')
    level, lines = pasted(write("b.txt", 'w @ w\nww"ww'))
    assert level.spawns == [(2, 1, 0)] and 'import air(char = " ")' in lines


def test_half_drawn_maps_come_through_the_given_reader():
    setting, asked = load(write("a.txt", "#")).setting, []
    drawing = interpret(open_map(write("b.txt", "?.S#")), setting, ())
    assert drawing.drawn.ravel().tolist() == [False, True, True, True]
    write("things.tsx", f"<tileset {TILESET}")
    tmx("a.tmx", (3, 1), layer("L", ".#b"), tileset='<tileset firstgid="1" source="things.tsx"/>')
    opened = open_map("a.tmx", lambda path: asked.append(path.name) or files.read_source(path))
    assert asked == ["a.tmx", "things.tsx"] and opened.size == (3, 1, 1)
    for line, drawn in (("import nothing", False), ("import air(tile = 6)", True)):
        imports = level_reader.read_map("a.tmx", lender(line), {}).imports
        assert interpret(opened, setting, imports).drawn.ravel().tolist() == [False, True, drawn]


BOMB = base64.b64encode(zlib.compress(bytes(10**7))).decode()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("orthogonal", "isometric", "only orthogonal"),
        ('width="4" height="3" tilew', 'width="4000" height="3" tilew', "past the limit"),
        (
            'encoding="csv">',
            f'encoding="base64" compression="zlib">{BOMB}</data><data encoding="csv">0',
            "4x3 tiles",
        ),
        ('"1" name', '"1" source="lost.tsx" name', r"lost.tsx doesn't exist(.|\n)*a.tmx refers"),
        ("0,0,3", "0,-5,3", "not a tile's number"),
        ("</map>", "", "not valid XML"),
        ("<map ", '<!DOCTYPE map [<!ENTITY a "b">]><map ', "XML entities"),
        ("</map>", objects('<object type="goal" x="900" y="0"/>') + "</map>", "outside the map"),
    ],
    ids=range(8),
)
def test_bad_tiled_maps(old, new, message):
    text = Path(tmx("a.tmx", (4, 3), layer("Main", ROWS))).read_text()
    with pytest.raises(InputError, match=message):
        load(write("a.tmx", text.replace(old, new)))


@pytest.mark.parametrize("suffix", ["tmj", "ldtk"])
def test_damage_gets_a_message(suffix):
    setting, dice, refused = (level := load(write("a.txt", "S.\n##"))).setting, random.Random(1), 0
    levelc.save(level, f"a.{suffix}")
    whole = json.loads(Path(f"a.{suffix}").read_text("utf-8"))
    whole.pop("properties", None) or whole["levels"][0].pop("fieldInstances")
    for _ in range(200):
        data = json.loads(json.dumps(whole))
        for record in dice.sample([r for r in records(data) if r], 4):
            record[dice.choice(list(record))] = dice.choice([None, -1, 1e30, "x", [], {}, [[]]])
        try:
            interpret(open_map(write(f"b.{suffix}", json.dumps(data))), setting, ())
        except InputError:
            refused += 1
    assert refused > 20


@pytest.mark.parametrize(
    "name",
    [
        *(f"tiled/{name}.json" for name in ("map2_level_1", "map_with_ladders")),
        "ldtk/Typical_2D_platformer_example.ldtk",
        *(f"ldtk/SeparateLevelFiles.ldtk#World_Level_{n}" for n in range(3)),
        *(f"ldtk/SeparateLevelFiles/World_Level_{n}.ldtkl" for n in range(3)),
        *(f"arenas/{name}.txt" for name in ("castle2", "green", "jumpbump")),
        *(f"scrollers/mario-{name}.txt" for name in ("1-1", "1-3", "4-2")),
    ],
)
def test_other_peoples_maps_load_with_the_suggested_lines(name):
    level, _ = pasted(data_folder() / name, "require share(solid) in 3%..90%")
    assert compiler.check(level).report.ok


def test_pytmx_agrees_about_the_desert():
    path = data_folder() / "tiled/desert.tmx"
    level, theirs = load(path, "import air\nimport surface(tile = 8..20)"), pytmx.TiledMap(path)
    for x, row, gid in theirs.layers[0].iter_data():
        assert bool(level.tile(x, 39 - row).traits) == (9 <= theirs.tiledgidmap[gid] <= 21)
