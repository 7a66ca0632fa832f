"""Heights in pictures and in files."""

import io
import json
import struct
from dataclasses import replace

import jsonschema
import numpy as np
import pytest
from conftest import as_saved, build, run, write
from PIL import Image
from rich.console import Console
from support.blocks import NODE, from_node

from levelc.apps.cli.terminal import show_map
from levelc.base.errors import InputError
from levelc.compile import compiler, level_reader, region_rebuild
from levelc.export.formats import Output
from levelc.export.pictures.daylight import Sun, sunlit
from levelc.export.pictures.picture import picture
from levelc.movement.graph import Graph
from levelc.sources import level_json
from levelc.tools.analysis.study import study
from levelc.tools.repair.map_repair import repair_file

SEA = 'use top_down\ntrait liquid\ntile sea { liquid, char = "~", color = "#2060ff" }\n'
RAMP = "Main -> elevate(x / 4 + 2 * y - 3)"
DEEP = "Main -> where(y <= x + 2 * z) surface"


def pixels(level, *overlays, **options):
    return np.asarray(picture(level, overlays, **options)).astype(int)


def saved(level):
    return write("level.json", Output("json").encode(level).decode())


@pytest.mark.parametrize("size", [(1, 1), (40, 1), (3, 50), (200, 90)])
def test_a_picture_is_about_a_thousand_pixels_across(size):
    level = build(RAMP, size)
    assert 900 < max(picture(level).size) < 1100
    assert picture(level, scale=2).size == (2 * size[0], 2 * size[1])
    assert picture(level, scale=1, view="ne").width >= 16
    with pytest.raises(InputError, match="at most"):
        picture(level, scale=10_000)


@pytest.mark.parametrize("bearing", range(0, 360, 45))
def test_a_shadow_falls_away_from_the_sun_and_is_as_long_as_it_should_be(bearing):
    heights = np.zeros((61, 61), np.float32)
    heights[27:34, 27:34] = 16
    lit = sunlit(heights, Sun.at(bearing, 45))
    east, south = np.sin(np.radians(bearing)), -np.cos(np.radians(bearing))
    near, far, sunny = (lit[round(30 - n * south), round(30 - n * east)] for n in (12, 28, -12))
    assert (near, far, sunny) == (0, 1, 1)


def test_the_look_sets_the_colours_and_the_sun():
    level = build('look { relief = ("#ff0000", "#0000ff") }\nMain -> elevate(y / 9)', (8, 8))
    north, south = pixels(level, scale=1)[[0, -1], 4]
    assert north[2] > 200 > 20 > north[0] and south[0] > 200 > 20 > south[2]
    ridge = 'look {{ relief = "#808080", sun = ({}, 30) }}\nMain -> elevate(0 - abs(x - 10))'
    for bearing, sign in ((270, 1), (90, -1)):
        row = pixels(build(ridge.format(bearing), (21, 5)), scale=1)[2, :, 1]
        assert sign * (row[5] - row[15]) > 40


@pytest.mark.parametrize("look", ["sun = 4", "sun = (0, 0)", "heights = 5..5", "relief = 3"])
def test_a_bad_look_is_refused(look):
    with pytest.raises(InputError, match="expected"):
        build(f"look {{ {look} }}\n{RAMP}")


def test_water_darkens_with_depth_whatever_its_height():
    level = build(SEA + "Main -> elevate(100 + x / 4) where(x < 30) sea", (40, 4))
    blues = pixels(level, scale=1)[2, :30].sum(axis=1)
    assert (np.diff(blues) >= 0).all() and blues[-1] > blues[0] + 100


@pytest.mark.parametrize(
    ("view", "side"), [("se", "right"), ("sw", "far"), ("nw", "left"), ("ne", "near")]
)
def test_from_a_corner_tiles_and_badges_are_where_they_should_be(view, side):
    text = """use top_down
        look { players = "#0000ff" }
        tile mark { char = "m", color = "#ff0000" }
        Main -> elevate(0) box top right (9, 9) { mark  box middle (1, 1) put(spawn) }"""
    shown = pixels(build(text, (30, 30)), view=view, scale=12)
    red, blue = (
        np.argwhere((shown[..., band] > 180) & (shown.sum(axis=2) < 280)).mean(axis=0)
        for band in (0, 2)
    )
    down, across = red / shown.shape[:2]
    where = {"left": across < 0.3, "right": across > 0.7, "far": down < 0.3, "near": down > 0.65}
    assert [name for name, holds in where.items() if holds] == [side]
    assert abs(red - blue).max() < 3


def test_overlays_lie_on_their_cells():
    text = "use top_down\nMain -> elevate(0) box bottom right (10, 5) region yard put middle (spawn) box top left (1, 1) put(powerup)"
    level = build(text, (40, 20))
    plain = pixels(level, scale=10)
    changed = (pixels(level, "regions", scale=10) != plain).any(axis=2)
    assert changed[152:, 302:318].all() and not changed[:130].any() and not changed[:, :295].any()
    assert (pixels(level, "territory", scale=10) != plain).any(axis=2).mean() > 0.95
    rows, columns = np.nonzero((pixels(level, "routes", scale=10) != plain).any(axis=2))
    assert max(rows.min(), columns.min()) < 15 and rows.max() > 160 and columns.max() > 330


@pytest.mark.parametrize("size", [(5, 4), (50, 4), (5, 3, 4), (400, 400)])
def test_json_keeps_heights(size):
    level = build("Main -> elevate(9 * noise(4))", size)
    back = compiler.check(level_reader.read(saved(level), None, {}))
    assert back.fingerprint == level.fingerprint != replace(level, heights=None).fingerprint


def test_json_has_the_north_row_first_and_fits_its_schema():
    data = as_saved(build(f"look {{ sun = (-45, 20), heights = -9..9 }}\n{RAMP}", (2, 2)))
    assert data["heights"] == [[-1000, -750], [-3000, -2750]]
    jsonschema.validate(data, json.loads(level_json.SCHEMA.read_text("utf-8")))
    for bad in (None, [[1, 2]], [[1], [2]], *([[1, 2], [3, n]] for n in (0.5, True, "4", 2**31))):
        with pytest.raises(InputError, match="damaged: heights"):
            level_reader.read(write("bad.json", json.dumps(data | {"heights": bad})), None, {})


def test_a_large_level_that_no_rule_came_to_elevate_reads_back():
    level = build("Main -> if false { elevate(1) }", (400, 400))
    assert level_reader.read(saved(level), None, {}).fingerprint == level.fingerprint


def test_rebuilding_changes_heights_only_in_the_region():
    text = "Main -> elevate(y) box left (3, 100%) region west nothing\nRaise -> add right (9, 1) elevate(elevation + 5)"
    level = build(text, (8, 4))
    after = region_rebuild.rebuild(level, "west_1", "Raise", "1", "test.lg", {}).level
    assert (after.heights - level.heights).tolist() == [[5000] * 4] * 3 + [[0] * 4] * 5


def test_repairing_keeps_heights():
    level = build(
        f"use top_down\n{RAMP} box middle (1, 100%) wall put left (spawn) put right (goal)", (7, 3)
    )
    lender = write("lender.lg", "use top_down\nrequire reachable")
    repaired = repair_file(saved(level), lender, {}, ["out.json"], [])
    assert repaired.after.report.decisions
    assert json.loads(repaired.outputs[0][1])["heights"] == as_saved(level)["heights"]


def test_terrain_is_measured_without_a_movement_graph(monkeypatch):
    monkeypatch.setattr(Graph, "__init__", None)
    name = write(
        "a.lg", f"use top_down\nlevel Main size (9, 9)\n{RAMP}\nmeasure top = highest(elevation)"
    )
    assert study(compiler.build_in_full(name, "1", {})).measures["top"].value == 15


@pytest.mark.parametrize("colour", [False, True])
def test_the_terminal_shows_terrain_small(colour):
    out = Console(
        file=io.StringIO(), force_terminal=colour, color_system="256", no_color=False, width=80
    )
    show_map(out, build(RAMP, (300, 151)))
    *rows, last = out.file.getvalue().splitlines()
    assert len(rows) == 16 and "heights from -3 to 371.75" in last
    assert rows[0].count("\u2580") == 60 if colour else (rows[0][-1], rows[-1][0]) == ("@", ".")


def test_heightmaps_give_the_heights_back():
    level = build("Main -> elevate(300 * noise(5))", (13, 7))
    result = run("build", "test.lg", "-o", "a.Height.png", "-o", "a.r16", "-o", "a.txt")
    with Image.open("a.Height.png") as image, open("a.r16", "rb") as raw:
        greys, low, high = (
            np.asarray(image),
            float(image.text["Lowest"]),
            float(image.text["Highest"]),
        )
        assert list(struct.unpack("<91H", raw.read())) == greys.ravel().tolist()
    assert (greys.min(), greys.max()) == (0, 65535)
    read = low + greys / 65535 * (high - low)
    assert abs(read - level.heights.T[::-1] / 1000).max() <= (high - low) / 65535 / 2 + 1e-9
    assert (
        f"little-endian, 13x7, north row first; 0 to 65535 are heights {low} to {high}"
        in result.stderr
    )
    assert "txt holds no heights" in result.stderr


def test_the_range_of_a_heightmap():
    def greys(text, size=(2, 1)):
        return np.frombuffer(Output("raw").encode(build(text, size)), "<u2").tolist()

    assert greys("Main -> elevate(7)") == [0, 0]
    assert greys("look { heights = 0..5 }\nMain -> elevate(1 + x)") == [13107, 26214]
    assert greys(DEEP, (2, 5, 2)) == [13107, 26214, 39321, 52428]
    with pytest.raises(InputError, match="past the look's"):
        greys("look { heights = 0..5 }\nMain -> elevate(9 * x)")
    with pytest.raises(InputError, match="no heights"):
        greys("Main -> surface")


def test_a_mesh_faces_up_and_has_north_at_low_z():
    trimesh = pytest.importorskip("trimesh")
    text = f'tile mark {{ char = "m", color = "#ff8000" }}\n{RAMP} box top left (1, 1) mark'
    data = Output("glb").encode(build(text, (6, 4)))
    (mesh,) = trimesh.load(io.BytesIO(data), "glb", process=False).geometry.values()
    x, y, z = mesh.vertices.T
    assert mesh.bounds[:, ::2].tolist() == [[0, -4], [6, 0]]
    inner = (x % 1 == 0.5) & (z % 1 == 0.5)
    assert inner.sum() == 24 and np.allclose(y[inner], ((x - 0.5) / 4 + 2 * (-z - 0.5) - 3)[inner])
    assert (mesh.face_normals[:, 1] > 0).all()
    assert np.isclose((mesh.area_faces * mesh.face_normals[:, 1]).sum(), 24)
    assert np.allclose(mesh.vertex_normals[inner], np.array([-0.25, 1, 2]) / 2.25)
    colours = mesh.visual.vertex_attributes["color"]
    assert colours[(x == 0.5) & (z == -3.5)].tolist() == [[255, 55, 0, 255]]


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("Main -> elevate(9 * noise(3))", (9, 1)),
        ("use minecraft\nMain -> where(y < x) grass_block", (4, 5, 3)),
    ],
)
def test_the_khronos_validator_accepts_a_mesh(text, size):
    if not (NODE / "node_modules" / "gltf-validator").is_dir():
        pytest.skip("run `npm install` in tests/node")
    with open("a.glb", "wb") as file:
        file.write(Output("glb").encode(build(text, size)))
    assert from_node("gltf.js", "a.glb")["messages"] == []
