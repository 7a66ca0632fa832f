"""Packs are judged by Tiled, pytmx and LDtk's schema, and against levels built one at a time."""

import json
import textwrap
from dataclasses import replace
from pathlib import Path

import jsonschema
import numpy as np
import pytest
import pytmx
from conftest import run, write
from judges import importers
from PIL import Image
from support.map_editors import bare_picture, data_folder, make_tileset, names, rasterizer_error

import levelc
from levelc import InputError
from levelc.base.dice import Dice
from levelc.compile import compiler
from levelc.export.formats.shared_atlas import SharedAtlas
from levelc.tools.packing.ramps import Schedule

# Its theme, size, regions and a tile's property all vary, and it fails when it is tall.
THEMED = """
    use platformer
    param tall = 2 in 1..7
    param drift = 1.5 in 0..9
    param title = "none"
    let rock = pick("#804020", "#208040", "#204080")
    look { sky = ("#406080", "#406080"), shadow = "#00000040" }
    tile surface { color = rock, drift = drift, title = title }
    tile wall { behind, color = "#303030" }
    tile moss { color = "#00ff0080", round = 4 }
    measure walls = count(surface)
    level Main size (random(10..13), 9)
    Main -> box bottom (100%, 1) surface  box top (100%, 8) Room
    Room -> box top (100%, 3) wall  box top (2, 1) moss
            box bottom left (1, 1) spawn  box bottom right (1, 1) goal
            box bottom (random(1..3), tall) Hill
    Hill -> surface | region hill surface
    require reachable(goal)
    """


def index_of(folder):
    return json.loads(Path(folder, "index.json").read_text("utf-8"))


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.fixture
def themed():
    return write("themed.lg", THEMED)


def test_a_map_and_the_image_are_the_same_whatever_else_is_asked_for(themed):
    one = levelc.pack(themed, [5], "one")
    many = levelc.pack(themed, range(9, 0, -1), "many", jobs=2)
    levelc.pack(themed, [5000, "five"], "far", {"tall": 1})
    assert len({p.level.setting.tiles[1].look["color"] for p in many.levels}) == 3
    assert not (one.warnings or many.warnings)
    assert contents("one")["themed-5.tmj"] == contents("many")["themed-5.tmj"]
    assert len({contents(folder)["themed.tiles.png"] for folder in ("one", "many", "far")}) == 1


@pytest.mark.parametrize("format", ["tmj", "tmx"])
def test_maps_read_back_and_tiled_draws_what_a_single_build_shows(themed, format):
    made = levelc.pack(themed, range(1, 5), "out", {"drift": "1.0..2.5"}, format=format)
    world, right = json.loads(Path("out/themed.world").read_text("utf-8")), -1
    listed = zip(made.levels, index_of("out")["levels"], world["maps"], strict=True)
    for (packed, entry, place), drift in zip(listed, (1, 1.5, 2, 2.5), strict=True):
        alone = levelc.build(themed, packed.seed, {"drift": drift})
        assert levelc.from_code(entry["code"], themed).fingerprint == alone.fingerprint
        back = levelc.check(packed.path)
        assert back.report.ok and back.fingerprint == entry["fingerprint"] == alone.fingerprint
        assert entry["measures"]["walls"] == (np.array(names(alone)) == "surface").sum()
        assert entry["file"] == place["fileName"] == packed.path.name
        assert place["x"] > right and place["width"] == 16 * alone.size[0]
        right = place["x"] + place["width"]
        if format == "tmx":
            game = pytmx.TiledMap(str(packed.path))
            terrain = game.layers.index(game.get_layer_by_name("terrain"))
            assert game.get_tile_properties(0, 8, terrain)["drift"] == drift
    # The shadow's offset widens Tiled's picture.
    wanted = np.array(bare_picture(alone))
    rasterizer_error(packed.path, 0)
    drawn = np.array(Image.open("raster.png").convert("RGB"), int)
    assert abs(drawn[: len(wanted), : wanted.shape[1]] - wanted).max() <= 2


@pytest.mark.parametrize("grammar", ["factory", "dungeon"])
def test_the_sheet_has_every_piece_that_any_arrangement_needs(grammar):
    level = compiler.build(grammar, "1", {})
    shared, count = SharedAtlas([level.setting], None), len(level.setting.tiles)
    before = shared.sheet.png()
    for seed in range(12):
        # A few tiles at a time, so that they join in every way.
        dice = Dice(bytes([seed]))
        palette = dice.many_below(count, 4) if seed else np.arange(count)
        grid = palette[dice.many_below(len(palette), 30 * 30)].reshape(30, 30, 1)
        atlas = shared.atlas_of(replace(level, grid=grid.astype(np.uint16), entities=()))
        shown = [atlas.shows[n].name for n in atlas.cells["terrain"].ravel().tolist() if n]
        tiles = [level.setting.tiles[n] for n in grid[:, ::-1, 0].T.ravel().tolist()]
        assert shown == [tile.name for tile in tiles if not tile.is_scenery]
    assert shared.sheet.png() == before


def test_engines_block_the_same_cells_as_in_a_single_export():
    [packed] = levelc.pack("king", [2], "out").levels
    levelc.save(packed.level, "alone.tmj")
    assert importers.godot(packed.path) == importers.godot("alone.tmj")
    assert importers.phaser(packed.path) == importers.phaser("alone.tmj") != set()


def test_one_ldtk_project_holds_every_level(themed):
    made = levelc.pack(themed, range(1, 7), "out", {"drift": "1..6"}, format="ldtk")
    assert set(contents("out")) == {"themed.ldtk", "themed.tiles.png", "index.json"}
    assert len({len(packed.level.regions) for packed in made.levels}) == 2
    project = json.loads(Path("out/themed.ldtk").read_text("utf-8"))
    layers = [layer for level in project["levels"] for layer in level["layerInstances"]]
    things = [*project["levels"], *layers, *(e for x in layers for e in x["entityInstances"])]
    assert len({thing["iid"] for thing in things}) == len(things)
    assert [x["layerDefUid"] for x in layers] == [x["uid"] for x in project["defs"]["layers"]] * 6
    assert "drift" not in str(project["defs"]["tilesets"])
    for drift, (packed, entry) in enumerate(
        zip(made.levels, index_of("out")["levels"], strict=True)
    ):
        back = levelc.check(f"out/{entry['file']}#{entry['level']}")
        assert back.report.ok and back.fingerprint == packed.level.fingerprint
        assert back.tile(0, 0).properties["drift"] == drift + 1
    # Godot's importer keeps a user's collision shapes under these two uids.
    levelc.pack(themed, [2], "fewer", format="ldtk")
    both = (project["defs"], json.loads(Path("fewer/themed.ldtk").read_text("utf-8"))["defs"])
    kept = [[*d["tilesets"], *(x for x in d["layers"] if x["type"] == "IntGrid")] for d in both]
    assert [x["uid"] for x in kept[0]] == [x["uid"] for x in kept[1]]
    assert kept[0][1] == kept[1][1]
    schema = json.loads((data_folder() / "ldtk/schema_1.5.3.json").read_text("utf-8"))
    jsonschema.Draft7Validator(schema).validate(project)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("10%..90%", "10% 36.7% 63.3% 90%"),
        (" 8 .. 2 ", "8 6 4 2"),
        ("100..102", "100 101 101 102"),
        ("-1.0..1", "-1 -0.333 0.333 1"),
        ("0.1s..0.4S", "0.1s 0.2s 0.3s 0.4s"),
        ("-1..0", "-1 -1 0 0"),
        ("3..9", "3"),
    ],
)
def test_ramps(text, values):
    schedule, count = Schedule.of({"a": text}, ()), len(values.split())
    assert [schedule.at(n, count)["a"] for n in range(count)] == values.split()


def test_the_order_follows_a_measure_and_a_seed_that_fails_is_left_out(themed):
    given = ("-D", "tall=1..4", "-D", "title=1..4", "--order-by", "walls", "--descending")
    result = run("pack", themed, "--seeds", "1..4", "-o", "out", *given)
    assert result.returncode == 1 and "seed 4:" in result.stderr and "3 of 4" in result.stdout
    index = index_of("out")
    walls = [entry["measures"]["walls"] for entry in index["levels"]]
    assert index["failed"] == [4] and walls == sorted(walls, reverse=True) and len({*walls}) > 1
    for entry in index["levels"]:
        assert entry["parameters"]["tall"] == entry["seed"]
        assert entry["parameters"]["title"] == "1..4"


def test_a_look_that_the_image_lacks_is_drawn_in_another_with_a_warning():
    shade = 'mix("#000000", "#ffffff", random(0..100) * 1%)'
    write("any.lg", THEMED.replace('pick("#804020", "#208040", "#204080")', shade))
    near, far = levelc.pack("any.lg", [1], "near"), levelc.pack("any.lg", range(200, 204), "far")
    assert not near.warnings and "drawn in the nearest" in far.warnings[0]
    assert contents("near")["any.tiles.png"] == contents("far")["any.tiles.png"]
    assert levelc.load(far.levels[0].path).fingerprint == far.levels[0].level.fingerprint


def test_a_users_tiles_keep_their_ids_and_their_meanings():
    lines = """
        tile surface { terrain = "3" }
        tile secret { terrain = "3", deadly }
        Hill -> secret | surface
        """
    write("themed.lg", THEMED)
    write("own.lg", "use themed\n" + textwrap.dedent(lines))
    made = levelc.pack("own.lg", range(1, 7), "out", format="tmx", tileset=make_tileset())
    seen = {}
    for packed in made.levels:
        game, tiles = pytmx.TiledMap(str(packed.path)), np.array(names(packed.level))
        for _, _, gid in game.get_layer_by_name("terrain").iter_data():
            if gid:
                properties = game.get_tile_properties_by_gid(gid)
                seen.setdefault(game.tiledgidmap[gid], set()).add(properties["solid"])
        assert (tiles == "surface").any()
    assert seen.pop(4) == {True} and list(seen.values()) == [{False}]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--seeds 1..100000000000", "1 to 400 seeds"),
        ("--seeds 1..3,2", "seed 2 is listed twice"),
        ("--format png", "can't be `png`"),
        ("--order-by wals", "did you mean `walls`"),
        ("--descending", "needs a measure"),
        ("-D tall=1..9", "must be in 1..7"),
        ("-D tall=1%..3", "is not a ramp"),
        ("-D tal=1..3", "did you mean `tall`"),
        ("-o themed.lg", "is a file"),
        ("-o site", "is not the index of a pack"),
    ],
)
def test_bad_input_writes_nothing(themed, arguments, message):
    write("site/index.json", "[1]")
    result = run("pack", themed, "--seeds", "1..2", "-o", "out", *arguments.split())
    assert result.returncode == 2 and message in result.stderr
    assert not Path("out").exists() and contents("site") == {"index.json": b"[1]"}


def test_deep_levels_are_refused():
    with pytest.raises(InputError, match="a pack holds flat levels"):
        levelc.pack("house", [1], "out")


def test_an_image_that_older_maps_need_is_not_replaced(themed):
    levelc.pack(themed, [1, 2], "out")
    levelc.pack(themed, [3], "out")
    before = contents("out")
    write(themed, THEMED.replace("#804020", "#ffffff"))
    with pytest.raises(InputError, match="is the image of"):
        levelc.pack(themed, [3], "out")
    assert contents("out") == before
    levelc.pack(themed, [1, 2, 3], "out")
    assert contents("out")["themed.tiles.png"] != before["themed.tiles.png"]


def test_a_percentage_ramps_smoothly_from_0_to_1_and_seeds_that_leave_the_index_are_named():
    grammar = write("share.lg", THEMED.replace("drift = 1.5 in 0..9", "drift = 30% in 0%..100%"))
    made = levelc.pack(grammar, range(1, 4), "levels", {"drift": "0..1"}, jobs=1)
    shares = [level["parameters"]["drift"] for level in index_of("levels")["levels"]]
    assert shares == ["0%", "50%", "100%"]
    assert not [warning for warning in made.warnings if "index" in warning]
    again = levelc.pack(grammar, [2], "levels", jobs=1)
    assert "warning: these seeds are no longer in the index: 1, 3" in again.warnings


@pytest.mark.parametrize("format", ["tmj", "ldtk"])
def test_a_whole_pack_is_checked(format):
    levelc.pack(write("themed.lg", THEMED), (1, 2), "out", format=format)
    assert run("check", "out").stdout.strip() == "2 of 2 levels pass"
    write("weak.lg", "use themed\nrequire count(goal) == 2\n")
    failed = run("check", "out/index.json", "--as", "weak.lg")
    assert (
        failed.returncode == 1 and failed.stdout.count("FAILS") == 2 and "0 of 2" in failed.stdout
    )
    assert run("check", "out", "-o", "all.png").returncode == 2
    next(Path("out").glob(f"*.{format}")).unlink()
    missing = run("check", "out")
    assert missing.returncode == 2 and "doesn't exist" in missing.stderr
