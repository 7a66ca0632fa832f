"""Seams, quilts, Wang tiles and patches."""

import os
import random
import shutil
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pytest
from conftest import build, rows
from PIL import Image

from levelc.algorithms.quilting.cut_tiles import tiled
from levelc.algorithms.quilting.edge_matching import Tiling
from levelc.algorithms.quilting.quilts import Heights, Sample, quilt
from levelc.algorithms.quilting.seams import least_seam
from levelc.base.dice import Dice
from levelc.base.errors import InputError

PIPES = """
block Straight turn {}
  | # . # |
  | # . # |
  | # . # |
block Bend turn {}
  | # . # |
  | # . . |
  | # # # |
Main -> wang(Straight, Bend)
"""
SMALL = "block A\n | # . |\n | . . |\n"


def hills(side=60):
    u, v = np.indices((side, side))
    grey = 30000 + 9000 * np.sin(u / 5) * np.cos(v / 7) + 200 * u
    Image.fromarray(grey.astype(np.uint16)).save("hills.png")
    return (grey.astype(int) - int(grey.min())) / np.ptp(grey.astype(int))


def steps(heights):
    return np.concatenate([abs(np.diff(heights, axis=axis)).ravel() for axis in (0, 1)])


def test_a_seam_is_as_good_as_any_path():
    rng = random.Random(1)
    for _ in range(150):
        length, width = rng.randint(1, 5), rng.randint(1, 4)
        errors = [[rng.randrange(9) for _ in range(width)] for _ in range(length)]
        totals = {
            path: sum(row[column] for row, column in zip(errors, path, strict=True))
            for path in product(range(width), repeat=length)
            if all(abs(a - b) <= 1 for a, b in pairwise(path))
        }
        assert totals[tuple(least_seam(np.array(errors)))] == min(totals.values())


def test_a_pattern_that_repeats_is_carried_on_without_a_fault():
    u, v = np.indices((20, 20))
    sample = (u % 3 * 4 + v % 4)[..., None]
    made = quilt(Sample(sample), (41, 33), (8, 8), 2, Dice(b"1"))[..., 0]
    assert made.shape == (41, 33)
    assert (np.diff(made // 4, axis=0) % 3 == 1).all() and (
        np.diff(made % 4, axis=1) % 4 == 1
    ).all()


@pytest.mark.parametrize("how", ["quilt", "wang"])
def test_heights_from_a_sample_have_no_steps_and_do_not_drift(how):
    sample = hills() * 50
    made = build(f'Main -> elevate(50 * {how}("hills.png"))', (170, 110)).heights / 1000
    assert steps(made).max() < 2 * steps(sample).max()
    assert 0.8 < steps(made).mean() / steps(sample).mean() < 1.2
    assert made.min() > -10 and made.max() < 60 and made.std() > 0.6 * sample.std()


@pytest.mark.parametrize("how", ["quilt", "wang"])
def test_real_terrain_keeps_its_slopes(how):
    path = Path(os.environ.get("LEVELC_TEST_DATA", ""), "heightmaps", "jacksboro_fault_16bit.png")
    if not path.is_file():
        pytest.skip("needs LEVELC_TEST_DATA")
    with Image.open(shutil.copy(path, "real.png")) as image:
        sample = np.asarray(image).astype(int)
    real = steps(sample / np.ptp(sample))
    made = steps(build(f'Main -> elevate(1000 * {how}("real.png"))', (400, 400)).heights / 1e6)
    assert 0.75 < made.mean() / real.mean() < 1.25 and made.max() < 1.5 * real.max()


def test_cut_tiles_are_few_and_have_no_period():
    sample = Heights(Dice(b"2").many_below(10**6, 900).reshape(30, 30, 1))
    whole = tiled(sample, (240, 240), 12, 2, Dice(b"1"))[..., 0]
    tiles = whole.reshape(20, 12, 20, 12).swapaxes(1, 2).reshape(400, -1)
    assert len(np.unique(tiles, axis=0)) == 16
    assert all((whole[shift:] != whole[:-shift]).any() for shift in range(1, 200))


def test_the_same_bits_come_out_everywhere():
    text = "let s = 9 * noise(9, 2)\nMain -> elevate(quilt(s) + wang(s, zoom = 1.5)) box middle (9, 9) patch(s)"
    assert build(text, (40, 30)).fingerprint[:16] == "16a85061f40c6dca"


def test_a_side_view_keeps_its_rows_and_loses_its_spawn():
    text = "block One\n | . . . . P . . . |\n | . S # . . . # . |\n | # # # # # # # # |\nMain -> quilt(One)"
    top, middle, bottom = rows(text, (90, 3))
    assert (set(top), set(middle), set(bottom)) == ({".", "P"}, {".", "#"}, {"#"})


def test_a_quilt_stays_in_its_scope():
    text = "block One\n | # # # |\n | # # # |\nMain -> where(x + y < 5) {}"
    assert rows(text.format("quilt(One)")) == rows(text.format("surface"))


def test_a_block_with_depth_is_quilted_in_whole_columns():
    text = "block One plan\n | # X # | = ^ = |\n | X # X | ^ = ^ |\n | # X # | = ^ = |\nMain -> quilt(One)"
    level = build(text, (9, 3, 7))
    columns = {
        "".join(level.tile(x, y, z).char for y in range(3)) for x in range(9) for z in range(7)
    }
    assert columns == {"#=.", "X^."}


@pytest.mark.parametrize("how", ["quilt", "wang"])
def test_an_image_becomes_the_tiles_of_nearest_colour(how):
    stripes = np.array([[(250, 9, 0)] * 18, [(0, 240, 9)] * 18, [(9, 0, 200)] * 18] * 6, np.uint8)
    Image.fromarray(stripes).save("a.png")
    tiles = "".join(
        f'tile {name} {{ char = "{name}", color = "#{colour}" }}\n'
        for name, colour in zip("rgb", ("ff0000", "00ff00", "0000ff"), strict=True)
    )
    made = rows(f'{tiles}Main -> {how}("a.png", size = 12, tiles = (r, g, b))', (30, 12))
    if how == "quilt":  # The corners of cut tiles come from anywhere, so stripes may break there.
        assert "".join(row[0] for row in made) in "rgb" * 5
    assert set("".join(made)) == set("rgb")


def test_a_tiling_is_found_exactly_when_there_is_one():
    rng, found = random.Random(2), 0
    for case in range(200):
        edges = [[rng.randrange(2) for _ in range(4)] for _ in range(3)]
        columns, lines = rng.choice([(1, 1), (1, 4), (2, 2), (3, 2)])
        wraps = rng.random() < 0.4, rng.random() < 0.4
        pairs = [
            (u * lines + v, (u + du) % columns * lines + (v + dv) % lines, 1 + 2 * dv)
            for u, v, (du, dv) in product(range(columns), range(lines), ((1, 0), (0, 1)))
            if wraps[dv] or (u + du < columns and v + dv < lines)
        ]
        sound = [
            list(laid)
            for laid in product(range(3), repeat=columns * lines)
            if all(edges[laid[a]][side] == edges[laid[b]][side - 1] for a, b, side in pairs)
        ]
        laid = Tiling(edges, (columns, lines), wraps).laid([1] * 3, Dice(bytes([case])))
        assert laid in sound if sound else laid is None
        found += bool(sound)
    assert 50 < found < 190


@pytest.mark.parametrize("labels", [("", ""), ("edges(north = 1, south = 1)", "edges(1, 1)")])
def test_blocks_meet_at_matching_edges_even_round_a_wrap(labels):
    made = np.array([list(row) for row in rows("wrap x\n" + PIPES.format(*labels), (30, 14))])
    assert (made[:, 2::3] == np.roll(made, -1, axis=1)[:, 2::3]).all()
    assert (made[1:-1:3] == made[2::3]).all()
    assert len(np.unique(made[2:].reshape(4, 3, 10, 3).swapaxes(1, 2).reshape(40, 9), axis=0)) == 6


def test_blocks_are_drawn_by_weight():
    text = "block A weight 3 edges()\n | # |\nblock B edges()\n | X |\nblock C weight 0 edges()\n | = |\nMain -> wang(A, B, C)"
    cells = "".join(rows(text, (40, 40)))
    assert 1140 < cells.count("#") < 1260 and "=" not in cells


def test_a_patch_is_its_piece_of_the_sample_and_fades_outside():
    sample = hills() * 10
    text = 'Main -> elevate(40) box middle (10, 8) patch("hills.png", 10, at = (100%, 0%), overlap = 5)'
    made = build(text, (30, 20)).heights.T[::-1] / 1000
    assert abs(made[6:14, 10:20] - sample[5:13, 45:55]).max() < 0.002
    assert (made[:, :5] == 40).all() and (np.diff(made[10, 4:11]) < 0).all()


def test_changing_one_patch_leaves_the_others():
    hills()
    text = 'Main -> repeat x (10) {{ if index == 2 {{ Piece({}) }} else {{ Piece(random(0%..100%)) }} }}\nPiece(u) -> patch("hills.png", 10, at = (u, 0))'
    first, second = (build(text.format(share), (50, 10)).heights for share in ("0%", "90%"))
    assert np.flatnonzero((first != second).any(axis=1)).tolist() == list(range(15, 30))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SMALL + "Main -> wang(A)", "can't cover 7 by 3"),
        (SMALL + "block B\n | # |\nMain -> wang(A, B)", "not the size"),
        (SMALL + "block B edges(1)\n | # |\nMain -> wang(A, B)", "only one of"),
        ("wrap y\n" + SMALL + "Main -> wang(A)", "round a wrap"),
        ("block A edges(up = 1)\n | # |\nMain -> wang(A)", "no argument called `up`"),
        (SMALL + "Main -> wang(A, colors = 2)", "goes with"),
        (SMALL + "Main -> wang(A, size = 6)", "too small"),
        (SMALL + "Main -> quilt(A, size = 3)", "a size from 2 to the sample's 2"),
        (SMALL + "Main -> quilt(A, overlap = 0)", "an overlap"),
        (SMALL + "Main -> elevate(quilt(A))", "a field or the name of an image"),
        ("Main -> quilt(noise(4))", "a block or the name of an image"),
        ('Main -> quilt("hills.png", tiles = spawn)', "a tile that has a `color`"),
        ('Main -> quilt("none.png")', "doesn't exist"),
        ('Main -> elevate(wang("hills.png", colors = 9))', "colors"),
        ('Main -> elevate(quilt("hills.png", zoom = 0))', "a zoom"),
        ('Main -> elevate(quilt("hills.png", zoom = 64))', "would have over"),
        (
            'level Main size (400, 400)\nMain -> elevate(quilt("hills.png", 2))',
            "the limit is 40,000",
        ),
        ('Main -> patch("hills.png", zoom = 0.1)', "need 180 by 90"),
        ('Main -> patch("hills.png", at = (2, 0))', "a share"),
        ('Main -> patch("hills.png", 99999999)', "can't be beyond"),
    ],
)
def test_bad_input(text, message):
    hills()
    with pytest.raises(InputError, match=message):
        build(text)


def test_a_grammar_may_have_its_own_use_for_the_names():
    text = (
        'tile patch { char = "p" }\ntile quilt { char = "q" }\nMain -> patch box left (1, 1) quilt'
    )
    assert rows(text, (2, 1)) == ["qp"]
