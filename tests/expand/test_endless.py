"""Any part of an endless level equals the same cells of any other, or the grammar is refused."""

import io
import random

import numpy as np
import pytest
from conftest import as_saved, run, write

import levelc
from levelc.base.errors import InputError
from levelc.compile import compiler, from_code
from levelc.export.formats import Output
from levelc.model.site import Area, Site
from levelc.tools.evolution.from_recipe import reproduce

TILES = """
use top_down
tile rock { solid, char = "R" }
tile moss { char = "m" }
tile leaf { char = "l" }
entity bee { char = "b" }
let hills = 5 + 4 * noise(9, 2)
let damp = noise(7) > 0
"""
DEEP, FLAT = "level Main size (12, 10, 12) endless\n", "level Main size (12, 12) endless\n"


def part(grammar, *corners, seed="1"):
    return compiler.build(grammar, seed, {}, site=Site(area=Area(*corners)) if corners else None)


def names(level):
    return np.array([tile.name for tile in level.setting.tiles], object)[level.grid]


def assert_matches(piece, whole):
    low = np.subtract(piece.origin, whole.origin)
    box = tuple(slice(start, start + n) for start, n in zip(low, piece.size, strict=True))
    assert (names(piece) == names(whole)[box]).all()
    moved = [(kind, tuple(np.subtract(at, low)), own) for kind, at, own in whole.entities]
    inside = [e for e in moved if all(0 <= a < n for a, n in zip(e[1], piece.size, strict=True))]
    assert inside == list(piece.entities)
    masks = [
        np.isin(np.arange(whole.grid.size), r.cells).reshape(whole.size) for r in whole.regions
    ]
    cells = [np.flatnonzero(mask[box]).tolist() for mask in masks if mask[box].any()]
    assert cells == [region.cells.tolist() for region in piece.regions]
    if whole.heights is not None:
        assert (piece.heights == whole.heights[box[0], box[1 if whole.size[2] == 1 else 2]]).all()


def random_steps(dice, is_flat, depth=0):
    pick = dice.choice

    def field():
        plain = ["hills", "hills", "elevation", "6 * simplex(5) + 4", "x mod 7", "5 * slope(hills)"]
        plain += ["warp(hills, 3 * noise(6), 2)", "slope(slope(hills))", "4 * damp + 3"]
        return pick(plain * 6 + ["warp(solid, 1, 0)", "distance(damp)", "slope(solid)"])

    def cells():
        plain = ["damp", "speckle(50%)", f"{field()} > 4", "solid", "air", "not moss"]
        plain += ["beside(damp)", "beside(speckle(20%))", "noise(6, tall = 6) > 0", "damp or rock"]
        plain += [] if is_flat else [f"y < {field()}", "above(solid)", "under(moss)"]
        return pick(plain * 6 + ["beside(solid)", "near(rock, 2)", "ground", "above(rock)"])

    def inner():
        return "{ " + random_steps(dice, is_flat, depth + 1) + " }"

    def sow():
        size = f"{dice.randint(2, 9)}, {dice.randint(1, 19)}, {dice.randint(1, 6)}"
        size += "" if is_flat else f", {dice.randint(1, 6)}, at = {field()}"
        more = pick(["", ", over = air", ", on = speckle(50%)", ", variants = 3", ", on = damp"])
        body = ["oval leaf", "where(damp) leaf", "box(1, 1, 1) bee", "region nest { moss | leaf }"]
        body += ["where(noise(4) > 0) rock  where(beside(rock) and air) leaf"]
        body += ["if mean(elevation + hills) > 5 { leaf } else { fill(rock + moss) }"]
        return f"sow({size}{more}) {{ {pick(body)} }}"

    leaves = [lambda: pick(["rock", "moss", "fill(rock + air)", "rest(leaf)"])] * 4 + [sow] * 2
    steps = [lambda: f"where({cells()}) {inner()}"] * 6 + [lambda: f"elevate({field()})"]
    steps += [lambda: f"{{ {inner()} | {inner()} }}"]
    if not is_flat:
        steps += [lambda: f"shift(0, {dice.randint(-2, 2)}, 0) {inner()}"] * 2
        steps += [lambda: f"split y {{ ~1: {inner()}, ~2: flip y {inner()} }}"]
    options = leaves + steps * (depth < 2)
    return "  ".join(pick(options)() for _ in range(1 if depth == 2 else dice.randint(1, 3)))


def test_random_grammars_are_refused_or_exact():
    dice, exact, refused = random.Random(7), 0, 0
    for _ in range(50):
        is_flat = dice.random() < 0.3
        rule = f"Main -> where(hills > 5) rock  {random_steps(dice, is_flat)}"
        write("t.lg", TILES + (FLAT if is_flat else DEEP) + rule)
        x, z = (dice.choice([-9, 29_999_000, -29_999_000, 4090]) for _ in "xz")
        try:
            whole = part("t.lg", x, z, x + 15, z + 15)
        except InputError as error:
            assert error.diagnostic.spans and error.diagnostic.hints, rule
            refused += 1
            continue
        exact += len(np.unique(whole.grid)) > 1
        for _ in range(3):
            (x0, x1), (z0, z1) = (sorted(dice.choices(range(16), k=2)) for _ in "xz")
            assert_matches(part("t.lg", x + x0, z + z0, x + x1, z + z1), whole)
    assert exact > 20 and refused > 5


def test_it_means_what_an_ordinary_level_does():
    rules = """
    Main -> elevate(hills)  where(damp) elevate(elevation / 3 + 2)
            where(y < elevation) { rock  shift(0, 2, 0) where(above(air)) moss }
            where(air and under(moss) and x mod 3 == 0) leaf
            split y { 2: where(holes > 0) air, ~1: flip y where(y == 1 and z > x) moss }
            box top (100%, 2, 100%) where(warp(hills, 2.5, z / 4) + peak(3) > 6) rest(leaf)
    """
    text = TILES + "let holes = noise(4, tall = 4)\n" + DEEP + rules.lstrip()
    endless, usual = part(write("a.lg", text)), part(write("b.lg", text.replace(" endless", "")))
    assert endless.fingerprint == usual.fingerprint and len(np.unique(usual.grid)) == 4


def test_features_stand_one_to_a_square_and_read_the_world():
    rule = "Main -> sow(8, 3, 1, 3, at = hills, apart = 3) { where(damp) moss  put middle (bee) }"
    level = part(write("t.lg", TILES + DEEP + rule), -16, -16, 15, 15)
    bees = np.array([at for _, at, _ in level.entities])
    assert sorted(map(tuple, bees[:, ::2] // 8)) == [(i, j) for i in range(4) for j in range(4)]
    assert (bees[:, ::2] % 8).max() <= 5 and len(set(map(tuple, bees[:, ::2] % 8))) > 8
    rule = "Main -> elevate(hills)  where(damp) moss"
    fields = part(write("t.lg", TILES + DEEP + rule), -16, -16, 15, 15)
    for x, y, z in bees:
        assert y == fields.heights[x, z] // 1000
        assert level.tile(x, y, z).name == fields.tile(x, y, z).name


def test_blocks_are_finished_alike_on_both_sides_of_a_border():
    rule = """use minecraft
level Main size (16, 4, 16) endless
Main -> box bottom (100%, 1, 100%) tall_grass  where(y == 1 and x mod 2 == 0) stone
        sow(9, 9, 1, 1, at = 3) oak_fence"""
    whole = part(write("t.lg", rule), 0, 0, 19, 19)
    for x in range(8):
        assert_matches(part("t.lg", x, 0, x, 19), whole)
    assert any("east=true" in name and "west=true" in name for name in names(whole).flat)
    assert list(names(whole)[:2, 0, 0]) == ["air", "tall_grass"]


@pytest.mark.parametrize(
    ("rules", "blamed", "message"),
    [
        ("Main -> if false { each(solid) rock }", "each", "`each` needs the whole map"),
        ("Main -> let r = pick(A, A, B) r\nA -> rock\nB -> oval rock", "oval", "whole map"),
        ("let far = distance(damp)\nMain -> where(far > 2) rock", "distance", "whole map"),
        ("Main -> if count(solid) > 3 { rock }", "count", "whole map"),
        ("Main -> where(ground) rock", "ground", "whole map"),
        ("Main -> split x { ~1: rock }", "split", "no sides"),
        ("Main -> box bottom (4, 1, 100%) rock", "box", "no sides"),
        ("Main -> where(beside(solid)) rock", "beside", "other columns"),
        ("Main -> where(solid) sow(4, 1, 1) rock", "sow", "can read tiles"),
        ("Main -> sow(4, 1, 1, on = solid) rock", "solid", "other columns"),
        ("Main -> sow(4, 1, 1, at = y) rock", "y", "no one `y`"),
        ("Main -> sow(4, 1, 1) optional rock", "optional", "solver"),
        ("Main -> sow(4, 1, 1) sow(2, 1, 1) rock", "sow(2", "inside a `sow`"),
        ("Main -> sow(4, 1, 1, variants = 2) where(damp) rock", "damp", "varies across"),
        ("Main -> sow(0, 1, 1) rock", "0", "from 1 to"),
        ("Main -> rock\nrequire reachable", "require", "whole map"),
        ("Main -> rock\nplace 1 bee", "place", "whole map"),
        ("Main -> rock\nwrap x", "wrap", "no edges"),
    ],
)
def test_refusals_point_at_the_line(rules, blamed, message):
    with pytest.raises(InputError, match=message) as caught:
        part(write("t.lg", TILES + DEEP + rules))
    assert caught.value.diagnostic.spans[0].text.startswith(blamed)


def test_a_part_is_named_by_its_recipe_and_its_code():
    write("t.lg", TILES + FLAT + "Main -> where(damp) moss")
    level = part("t.lg", -40, 7, -21, 16)
    assert (level.origin, level.size) == ((-40, 7, 0), (20, 10, 1))
    assert as_saved(level)["recipe"]["area"] == [-40, 7, -21, 16]
    assert from_code.from_code(level.code, "t.lg", False).fingerprint == level.fingerprint
    levelc.save(level, "a.json")
    assert reproduce("a.json", None, False, ()).fingerprint == level.fingerprint
    assert_matches(level, reproduce("a.json", None, False, (), Site(area=Area(-50, 0, 0, 20))))
    write("t.lg", TILES + FLAT + "Main -> where(damp) leaf")
    assert "leaf" in names(part("t.lg", -40, 7, -21, 16))


def test_chunks_from_the_api_and_the_command_line():
    write("t.lg", TILES + DEEP + "Main -> where(y < hills) rock")
    whole = levelc.build("t.lg", 3, area=(-16, 0, 15, 15))
    chunks = list(levelc.build_chunks("t.lg", [(0, 0), (-1, 0)], 3, jobs=1))
    assert [chunk.origin for chunk in chunks] == [(0, 0, 0), (-16, 0, 0)]
    for chunk in chunks:
        assert_matches(chunk, whole)
    done = run("build", "t.lg", "--chunk=-1,0", "--seeds", "3..3", "--jobs", "1", "-o", "a.json")
    assert not done.returncode and levelc.load("a.json").fingerprint == chunks[1].fingerprint
    for grammar, where, message in [
        ("t.lg", {"chunk": "1"}, "not a chunk"),
        ("t.lg", {"chunk": (2_000_000, 0)}, "world's edge"),
        ("t.lg", {"area": (0, 0, 9999, 9999)}, "several parts"),
        ("t.lg", {"area": (0, 0, 1, 1), "chunk": (0, 0)}, "not both"),
        ("starter", {"area": (0, 0, 9, 9)}, "goes with --world"),
    ]:
        with pytest.raises(InputError, match=message):
            levelc.build(grammar, **where)


def test_parts_share_a_scale_and_their_meshes_leave_no_crack():
    trimesh = pytest.importorskip("trimesh")
    text = "level Main size (8, 8) endless\nMain -> elevate(9 * noise(6))\n"
    part = compiler.build(write("hills.lg", text), "1", {})
    with pytest.raises(InputError, match="the same scale"):
        Output("raw").encode(part)
    mesh = trimesh.load(io.BytesIO(Output("glb").encode(part)), "glb").to_geometry()
    rim = mesh.vertices[np.unique(mesh.outline().vertex_nodes)]
    assert rim[:, 1].max() < part.heights.min() / 1000 - 60
