"""Changes go back into a map's own format, and nothing else in it changes."""

import json
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from conftest import write
from support.map_editors import (
    TILESET,
    data_folder,
    layer,
    ldtk,
    ldtk_level,
    lender,
    load,
    names,
    objects,
    shown,
    tiled,
    tmx,
    xml_data,
)

import levelc
from levelc import InputError
from levelc.base import files, write_guard
from levelc.compile import compiler, level_reader
from levelc.sources.maps.documents import records
from levelc.sources.maps.editor import Editor


def opened(name, lines=""):
    level, *rest = level_reader.read_map(str(name), lender(lines), {})
    return level, Editor(*rest)


def edited(level, tiles, moves):
    grid = level.grid.copy()
    for at, name in tiles.items():
        grid[at] = level.setting.tile_numbers[name]
    entities = [e._replace(at=(*moves.get(e.at[:2], e.at[:2]), 0)) for e in level.entities]
    return replace(level, grid=grid, entities=tuple(entities))


def rewrite(name, target, tiles, moves=None, lines=""):
    level, editor = opened(name, lines)
    written = editor.rewrite(edited(level, tiles, moves or {}), target)
    write_guard.write(written.items())
    return list(written)


def test_text_keeps_its_characters_and_line_endings():
    Path("a.txt").write_bytes("\ufeff  -E-@\r\n  wwww\r\n\r\n".encode())
    lines = 'import nothing(char = "E")\nimport air(char = "-")\nimport surface(char = "w")\nimport spawn(char = "@")'
    rewrite(
        "a.txt",
        "b.txt",
        {(0, 0): "air", (2, 1): "ladder", (3, 1): "surface"},
        {(3, 1): (0, 1)},
        lines,
    )
    assert Path("b.txt").read_bytes() == "\ufeff  @EHw\r\n  -www\r\n\r\n".encode()


def test_csv_and_trimmed_rows():
    lines = "import air(value = 0)\nimport surface(value = 12)\nimport ladder(value = 7)"
    rewrite(
        write("a.csv", "0; 0; 0\n12; 12; 12"),
        "b.csv",
        {(0, 1): "surface", (2, 1): "ladder"},
        {},
        lines,
    )
    assert Path("b.csv").read_text() == "12; 0; 7\n12; 12; 12"
    rewrite(write("a.txt", "S\n####\n"), "b.txt", {(2, 1): "surface"}, {}, 'import air(char = " ")')
    assert Path("b.txt").read_text() == "S #\n####\n"


def tiled_map(name, rows, x, encoding, source="things.tsx"):
    write("things.tsx", f"<tileset {TILESET}")
    tmx(
        name,
        (4, 3),
        "<!-- caf\u00e9 -->",
        layer("Back", "aaaa aaaa aaaa", encoding),
        layer("Main", rows, encoding),
        objects(f"<object id='1' name='a>b' type='spawn' x=\"{x}\" y='32'><point/></object>"),
        tileset=f'<tileset firstgid="1" source="{source}"/>',
    )
    Path(name).write_bytes(Path(name).read_bytes().replace(b"\n", b"\r\n"))
    return name


CHANGES = {(3, 1): "surface", (0, 0): "air", (1, 2): "ladder"}, {(0, 1): (1, 1), (2, 2): (3, 2)}
BACK = 'import nothing(layer = "Back")'


@pytest.mark.parametrize("encoding", ["csv", "", "zlib", "zstd"])
def test_tmx_changes_by_just_those_bytes(encoding):
    rewrite(tiled_map("a.tmx", "..P. .... ###%", 8, encoding), "out/b.tmx", *CHANGES, BACK)
    expected = tiled_map("c.tmx", ".H.P ...% .##%", 24, encoding, "../things.tsx")
    assert Path("out/b.tmx").read_bytes() == Path(expected).read_bytes()


@pytest.mark.parametrize("encoding", ["xml", "gzip"])
def test_tiled_opens_what_was_changed(encoding):
    tiled(
        "tiled", "--export-map", "json", tiled_map("a.tmx", "..P. .H.. ###%", 8, encoding), "a.json"
    )
    lines = f"{BACK}\nimport ladder(tile = 1)"
    for name in ("a.tmx", "a.json"):
        rewrite(name, f"out/{name}", *CHANGES, lines)
        tiled("tiled", "--export-map", "tmx", f"out/{name}", "again.tmx")
        assert shown("again.tmx", lines) == ".H.P .S.# .###"
    before, after = (Path(name).read_text().splitlines() for name in ("a.json", "out/a.json"))
    assert sum(a != b for a, b in zip(before, after, strict=True)) == 3


def test_what_levelc_does_not_know_stays_and_paths_still_lead_to_their_files():
    def text(rows, folder):
        return f"""<properties><property name="a" type="list"><item type="file" value="{folder}a.wav"/>
        </property><property name="b" type="class"><properties>
        <property name="c" type="file" value="{folder}c.wav"/></properties></property></properties>
        <later on="1"/>{layer("L", rows, more='mode="multiply"')}
        {objects('<object type="spike" x="0" y="0" width="16" height="16"><capsule/></object>')}"""

    tileset = '<tileset firstgid="1" name="t"><tile id="0" type="surface"/></tileset>'
    rewrite(
        tmx("a.tmx", (2, 2), text(".. #.", ""), tileset=tileset), "out/a.tmx", {(1, 0): "surface"}
    )
    expected = tmx("b.tmx", (2, 2), text(".. ##", "../"), tileset=tileset)
    assert Path("out/a.tmx").read_bytes() == Path(expected).read_bytes()


def test_the_art_follows_a_layer_of_collisions():
    def drawn(name, art, walls):
        layers = layer("Sky", "bbbb bbbb"), layer("Art", art), layer("Walls", walls)
        return Path(tmx(name, (4, 2), *layers)).read_bytes()

    drawn("a.tmx", ".... aab.", ".... ###.")
    lines = 'import nothing(layer = ("Sky", "Art"))'
    rewrite("a.tmx", "b.tmx", {(0, 0): "air", (3, 0): "surface"}, {}, lines)
    assert Path("b.tmx").read_bytes() == drawn("c.tmx", ".... .abb", ".... .###")


def test_an_item_on_top_of_the_map_can_stay_or_come_down():
    item = objects('<object type="powerup" x="24" y="0"><point/></object>')
    name = tmx("a.tmx", (2, 2), layer("L", ".# .#"), item)
    assert not opened(name)[1].tiles["air"][:, 2].any()
    rewrite(name, "b.tmx", {(0, 0): "surface"})
    rewrite(name, "c.tmx", {}, {(1, 2): (0, 0)})
    assert (shown("b.tmx"), shown("c.tmx")) == (".P .# ##", ".# P#")


def test_what_a_file_can_express():
    attributes, data = xml_data("P... ####", "csv")
    chunk = f'<layer name="L"><data{attributes}><chunk x="0" y="14" width="4" height="2">{data}</chunk></data></layer>'
    shape = objects('<object type="spike" x="48" y="224" width="16" height="16"/>')
    level, editor = opened(tmx("a.tmx", (4, 2), chunk, shape, more='infinite="1"'))
    assert editor.tiles.keys() == {"air", "surface", "ladder", "platform"}
    assert editor.tiles["ladder"][:5, :3, 0].T.tolist() == [
        [1, 1, 1, 1, 0],
        [0, 1, 1, 0, 0],
        [0] * 5,
    ]
    assert np.argwhere(~editor.tiles["air"]).tolist() == [[3, 1, 0]]
    for tiles in ({(1, 1): "spike"}, {(3, 1): "air"}, {(9, 9): "surface"}):
        with pytest.raises(InputError, match="no way to hold"):
            editor.rewrite(edited(level, tiles, {}), "b.tmx")
    with pytest.raises(InputError, match="is an input"), files.recording():
        rewrite("a.tmx", "a.tmx", {})
    with pytest.raises(InputError, match=r"keep the extension \.tmx"):
        editor.rewrite(level, "b.txt")


def test_ldtk_gets_level_files_of_its_own():
    levels = [
        ldtk_level("A", 0, 0, "000 111", [("Spawn", 0, 0), ("Powerup", 1, 0)]),
        ldtk_level("B", 3, 0, "000 111"),
        ldtk_level("Far", 50, 0, "0"),
    ]
    ldtk("game.ldtk", *levels, separate=True)
    before = {path: path.read_bytes() for path in Path().rglob("*.ldtk*")}
    written = rewrite(
        "game.ldtk#A+B", "out/fixed.ldtk", {(5, 1): "surface", (2, 0): "air"}, {(1, 1): (4, 1)}
    )
    assert written == [
        Path("out", x) for x in ("fixed.ldtk", *(f"fixed/{n}.ldtkl" for n in ("A", "B", "Far")))
    ]
    assert shown("out/fixed.ldtk#A+B") == "S...P# ##.###"
    assert before == {path: path.read_bytes() for path in before}
    assert '"../art/gone.png"' in written[0].read_text()
    cast, walls = json.loads(written[2].read_text())["layerInstances"]
    assert [(e["iid"], e["px"], e["__grid"]) for e in cast["entityInstances"]] == [
        ("A-1", [12, 8], [1, 0])
    ]
    assert walls["autoLayerTiles"][-1] == {
        "px": [16, 0],
        "src": [0, 0],
        "f": 0,
        "t": 7,
        "d": [9, 2],
    }
    with pytest.raises(InputError, match="is an input"), files.recording():
        rewrite("game.ldtk#A", "game.json", {})


def test_ldtk_tile_layers():
    level = ldtk_level("A", 0, 0, "000 110")
    walls = level["layerInstances"][1]
    walls |= {"__type": "Tiles", "gridTiles": walls["autoLayerTiles"], "autoLayerTiles": []}
    lines = "import surface(tile = 7)"
    rewrite(
        ldtk("a.ldtk", level),
        "b.ldtk",
        {(0, 0): "air", (1, 0): "air", (2, 1): "surface"},
        {},
        lines,
    )
    assert [r["px"] for r in records(json.loads(Path("b.ldtk").read_text())) if "t" in r] == [
        [16, 0]
    ]


def stir(name, lines, seed):
    """Make random changes that the editor allows, and read them back."""
    (level, editor), dice = opened(name, lines), random.Random(seed)
    taken, tiles, moves = {entity.at[:2] for entity in level.entities}, {}, {}

    def somewhere(mask):
        at = dice.choice(sorted({(x, y) for x, y, _ in np.argwhere(mask).tolist()} - taken))
        taken.add(at)
        return at

    for tile in dice.choices(sorted(editor.tiles), k=12):
        tiles[somewhere(editor.tiles[tile])] = tile
    for kind, at, _ in dice.sample(level.entities, min(3, len(level.entities))):
        moves[at[:2]] = somewhere(editor.places(kind) & (level.grid == level.setting.air))
    wanted, target = edited(level, tiles, moves), f"out/{seed}{Path(name).suffix}"
    write_guard.write(editor.rewrite(wanted, target).items())
    back = load(target, lines)
    assert names(back) == names(wanted) != names(level)
    assert sorted(back.entities) == sorted(wanted.entities)


@pytest.mark.parametrize("suffix", ["tmx", "tmj", "ldtk"])
def test_our_own_exports(suffix):
    levelc.save(compiler.build("starter", "1", {}), f"a.{suffix}")
    stir(f"a.{suffix}", "", 1)


TILED = 'import nothing\nimport surface(layer = "Platforms")\nimport ladder(layer = "Ladders")\nimport powerup(layer = "Coins")\nimport spike(layer = ("Player Death Zones", "Don\'t Touch"))'
REAL = {
    "tiled/map_with_ladders.json": TILED,
    "tiled/map2_level_1.json": TILED,
    "ldtk/Typical_2D_platformer_example.ldtk": 'import nothing\nimport surface(value = (1, 3))\nimport spawn(type = "Player")\nimport powerup(type = "Chest")',
    "scrollers/mario-4-2.txt": 'import air(char = "-E")\nimport surface(char = "<>?QS[]")\nimport powerup(char = "o")',
}


@pytest.mark.parametrize("name", REAL)
def test_other_peoples_maps(name):
    stir(data_folder() / name, REAL[name], 1)
