"""A default import blocks what the proofs block, and a user's tileset comes through whole."""

import json
import unicodedata
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from conftest import write
from judges import importers
from PIL import Image
from support.map_editors import load, make_tileset, names, tiled

import levelc
from levelc import InputError
from levelc.model.level import Connection, Movement, Region

MAP = """
    S.==..H,s.P
    ..~~D.Hgb.G
    #I~~T^^####
    """
TILES = """
    use elements
    state keys = 0 in 0..1
    state lit = false
    tile door { solid, costs = keys, char = "D" }
    tile ghost { solid = lit, char = "g" }
    tile burner { solid, deadly, char = "b" }
    tile weed { char = ",", color = "#00ff00" }
    """
BLOCKS = {"#": "solid", "I": "solid", "T": "solid", "D": "solid", "=": "one_way"}
WANTED = {
    (x, y): BLOCKS[char]
    for y, row in enumerate(MAP.split())
    for x, char in enumerate(row)
    if char in BLOCKS
}


def sample(secret=""):
    level = load(
        write("map.txt", MAP), TILES.replace("    ", "") + f'tile secret {{ char = "s"{secret} }}'
    )
    cells = np.arange(level.grid.size).reshape(level.size)
    regions = (
        Region("a", cells[:4].ravel(), None, {}),
        Region("b", cells[5:].ravel()[1:], None, {}),
    )
    return replace(level, regions=regions, connections=(Connection(0, 1, cells[4].ravel(), True),))


def exported(level, **options):
    for suffix in ("tmx", "tmj"):
        levelc.save(level, f"out/a.{suffix}", **options)
    return importers.godot("out/a.tmj"), importers.unity("out/a.tmx")


def test_only_walls_and_platforms_block():
    assert exported(sample()) == ((WANTED, []),) * 2
    assert importers.phaser("out/a.tmj") == WANTED.keys()


def test_from_above_a_platform_is_no_wall():
    level = sample()
    setting = replace(level.setting, movement=Movement("walker", {"speed": 3000}))
    walls = {at: kind for at, kind in WANTED.items() if kind == "solid"}
    assert exported(replace(level, setting=setting)) == ((walls, []),) * 2


def shaped(*shapes):
    objects = "".join(f'<object id="{n}" {shape}</object>' for n, shape in enumerate(shapes, 1))
    return f"<objectgroup>{objects}</objectgroup>"


FULL, SLAB = 'x="0" y="0" width="12" height="12">', 'x="0" y="0" width="12" height="5">'
PILL = 'x="2" y="4" width="8" height="6"><capsule/>'


def tileset_of(tiles, more=""):
    Path("art").mkdir(exist_ok=True)
    Image.new("RGB", (96, 12), "olive").save("art/set.png")
    head = '<tileset name="set" tilewidth="12" tileheight="12" tilecount="8" columns="8"'
    image = '<image source="set.png" width="96" height="12" format="png"/>'
    return write("art/set.tsx", f'{head} future="yes">{image}{more}{tiles}</tileset>')


@pytest.mark.parametrize("shapes", [(), (FULL,), (SLAB,), (PILL, SLAB)])
def test_the_users_shapes_are_kept_but_never_in_the_way(shapes):
    classes = ("solid", "platform", "spike", "ladder", "water", "air")
    tiles = (f'<tile id="{n}" type="{x}">{shaped(*shapes)}</tile>' for n, x in enumerate(classes))
    level = sample(', terrain = "solid"')
    assert exported(level, tileset=tileset_of("".join(tiles))) == ((WANTED, []),) * 2
    for tileset in ElementTree.parse("out/a.tmx").findall("tileset")[:-1]:
        for tile in tileset.findall("tile"):
            heights = [shape.get("height") for shape in tile.iter("object")]
            assert heights[: len(shapes)] == [x.split('"')[7] for x in shapes]
    # Scenery that has no terrain is left out.
    assert str(names(load("out/a.tmx"))) == str(names(level)).replace("weed", "air")


def test_platforms_are_never_turned():
    tileset = make_tileset(
        more='<transformations hflip="1" vflip="1" rotate="1"/>', colour="platform"
    )
    assert exported(sample(), tileset=tileset) == ((WANTED, []),) * 2


RICH = """<tile id="5" type="solid" glow="3"><properties>
    <property name="loot" type="list"><item value="gem"/><item type="int" value="2"/>
     <item type="file" value="drop.wav"/><item type="list"><item type="bool" value="true"/></item>
     <item type="class" propertytype="Sound"><properties>
      <property name="clip" type="file" value="a.wav"/></properties></item></property>
    <property name="none" type="list"/>
    <property name="step" type="class" propertytype="Sound"><properties>
     <property name="clip" type="file" value="step.wav"/>
     <property name="image" value="plain text"/>
     <property name="tint" type="color" value="#ff102030"/>
     <property name="mode" propertytype="Mode" value="loop"/></properties></property>
    <property name="site" type="file" value="https://example.org/a"/>
    <property name="note">two
lines</property></properties>
    <objectgroup draworder="index" id="2">
     <object id="1" x="0" y="0" width="12" height="12"/>
     <object id="2" x="1" y="1" width="4" height="9" opacity="0.5"><capsule/></object>
     <object id="3" x="1" y="1" width="4" height="9"><star tips="5"/></object>
     <object id="4" x="1" y="1"><polygon points="0,0 1.5,2 3,0" smooth="1"/></object>
     <object id="5" x="1" y="1" width="9" height="9"><text wrap="1" color="#ff0000">a &amp; b</text></object>
    </objectgroup><light radius="2"><flicker/></light></tile><tile id="1" probability="0.5"/>"""
MOVED = {name: f"../art/{name}" for name in ("set.png", "drop.wav", "a.wav", "step.wav")}


def facts(element, path=""):
    """Every attribute and text, with the elements that lead to it."""
    path += f"/{element.tag}[{element.get('id') or element.get('name')}]"
    yield path, None, None
    yield from ((path, key, value) for key, value in element.items())
    if (element.text or "").strip():
        yield path, "value" if element.tag == "property" else "text", element.text
    for index, child in enumerate(element):
        yield from facts(child, path + str(index) * (child.tag == "item"))


def embedded(level, tileset, suffix):
    levelc.save(level, f"out/a.{suffix}", tileset=tileset)
    if suffix == "tmx":
        return ElementTree.parse("out/a.tmx").find("tileset")
    return json.loads(Path("out/a.tmj").read_text("utf-8"))["tilesets"][0]


def test_xml_comes_through_whole():
    level, tileset = load(write("map.txt", "S.\n##")), tileset_of(RICH, "<later><on/></later>")
    found = embedded(level, tileset, "tmx")
    given = facts(ElementTree.parse(tileset).getroot())
    assert {(at, key, MOVED.get(value, value)) for at, key, value in given} <= set(facts(found))
    assert [tile.get("id") for tile in found.findall("tile")] == ["5", "1"]
    tiled(
        "tiled", "--export-map", "json", *(Path("out", x).absolute() for x in ("a.tmx", "b.json"))
    )


def test_xml_and_json_turn_into_each_other():
    level = load(write("map.txt", "S.\n##"))
    found = embedded(level, tileset_of(RICH), "tmj")
    tile = found["tiles"][0]
    values = {entry["name"]: entry["value"] for entry in tile["properties"]}
    assert values["loot"] == [
        {"type": "string", "value": "gem"},
        {"type": "int", "value": 2},
        {"type": "file", "value": "../art/drop.wav"},
        {"type": "list", "value": [{"type": "bool", "value": True}]},
        {"type": "class", "propertytype": "Sound", "value": {"clip": "../art/a.wav"}},
    ]
    assert values["none"] == [] and values["note"] == "two\nlines"
    assert values["step"]["clip"] == "../art/step.wav" and values["step"]["image"] == "plain text"
    _, pill, star, _, label = tile["objectgroup"]["objects"]
    assert pill["capsule"] is True and star["star"] == {"tips": "5"}
    assert label["text"] == {"wrap": True, "color": "#ff0000", "text": "a & b"}
    assert tile["light"] == {"radius": "2", "flicker": True} and "@" not in json.dumps(found)

    found["later"] = {"sizes": [1, 2], "parts": [{"a": "b"}]}
    again = write("out/set.tsj", json.dumps(found))
    assert embedded(level, again, "tmj") == found
    xml = embedded(level, again, "tmx")
    loot = xml.find("tile/properties/property[@name='loot']")
    assert [item.get("value") for item in loot.iter("item")] == [
        *("gem", "2", "../art/drop.wav", None, "true", None)
    ]
    assert xml.find(".//capsule") is not None and xml.findtext(".//text") == "a & b"
    assert xml.find("later").get("sizes") == "1,2" and xml.find("later/parts").get("a") == "b"
    levelc.save(level, "out/deeper/a.tmj", tileset=again)
    assert '"plain text"' in Path("out/deeper/a.tmj").read_text("utf-8")


def test_old_and_unusual_tilesets():
    level, name = load(write("map.txt", "S.\n##")), unicodedata.normalize("NFD", "\u00e9.png")
    Image.new("RGB", (12, 12), "olive").save(name)
    old = {
        **{"name": "levelc", "tilewidth": 12, "tileheight": 12},
        **{
            "tiles": {"3": {"type": "solid", "image": name}},
            "tileproperties": {"3": {"s": "a.wav"}},
        },
        "tilepropertytypes": {"3": {"s": "file"}},
    }
    found = embedded(level, write("old.json", json.dumps(old)), "tmx")
    assert found.find(".//property[@name='s']").get("value") == "../a.wav"
    assert Path("out", found.find("tile/image").get("source")).exists()
    assert len({x.get("name") for x in ElementTree.parse("out/a.tmx").findall("tileset")}) == 2
    assert importers.unity("out/a.tmx")[0] == {(0, 1): "solid", (1, 1): "solid"}
    inside = '<tileset tilewidth="1" tileheight="1"><image format="png"><data>AA</data></image></tileset>'
    with pytest.raises(InputError, match="image inside it"):
        levelc.save(level, "a.tmx", tileset=write("inside.tsx", inside))
