"""Heightmaps and sketches as fields."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from conftest import build, run, write
from PIL import Image, ImageDraw

from levelc.algorithms.terrain.resize import stretched
from levelc.base import limits
from levelc.base.dice import Dice
from levelc.base.errors import InputError
from levelc.compile import compiler

RAMP = np.arange(48).reshape(6, 8)


def heights(field, size=(8, 6), **params):
    lines = "".join(f'param {name} = ""\n' for name in params)
    return build(f"{lines}Main -> elevate({field})", size, **params).heights / 1000


def save(name, rows, kind=np.uint8, **options):
    Image.fromarray(np.asarray(rows).astype(kind)).save(name, **options)


@pytest.mark.parametrize(
    ("name", "kind", "step"),
    [
        ("a.png", np.uint8, 5),
        ("a.png", np.uint16, 1001),
        ("A.TIF", np.uint16, 1),
        ("a.bmp", np.uint8, 1),
    ],
)
def test_a_heightmap_has_north_at_the_top(name, kind, step):
    save(name, 7 + step * RAMP, kind)
    assert np.array_equal(heights(f'47 * image("{name}")').T[::-1], RAMP)
    assert np.array_equal(heights(f'47 * image("{name}")', (8, 3, 6)).T, RAMP)
    own = heights(f'image("{name}", black = 0, white = 1)', (8, 3, 6))
    assert np.array_equal(own.T, 7 + step * RAMP)


def test_a_part_keeps_the_range_of_the_whole():
    save("a.png", RAMP)
    for part in ("(4, 3, 4, 3)", "(50%, 50%, 50%, 50%)"):
        assert np.array_equal(heights(f'47 * image("a.png", {part})', (4, 1, 3)).T, RAMP[3:, 4:])


def test_plain_clear_and_turned_images():
    save("white.png", np.full((2, 2), 255))
    assert (heights('image("white.png")') == 1).all()
    save("clear.png", [[(200, 0), (50, 255), (100, 255)]])
    assert heights('image("clear.png")', (3, 1)).ravel().tolist() == [0, 0, 1]
    (exif := Image.Exif())[0x0112] = 6  # Viewers turn it a quarter clockwise.
    save("turned.png", np.rot90(RAMP), exif=exif)
    assert np.array_equal(heights('47 * image("turned.png")').T[::-1], RAMP)


def test_stretching_agrees_with_pillow():
    rough = Dice(b"").many_below(10**6, 60 * 48).reshape(60, 48)
    smooth = (10**6 * np.sin(np.add.outer(np.arange(20) / 9, np.arange(16) / 14))).astype(int)
    for values, shape, how, within in (
        (rough, (20, 12), Image.Resampling.BOX, 2),
        (smooth, (70, 41), Image.Resampling.BICUBIC, 4000),
    ):
        expected = np.asarray(Image.fromarray(values.astype(np.float32)).resize(shape[::-1], how))
        assert abs(stretched(values, shape) - expected)[5:-5, 5:-5].max() < within
    assert stretched(rough, (37, 11)).mean() == pytest.approx(rough.mean(), abs=1)
    edge = stretched(np.array([[0], [0], [900], [900]]), (40, 1))
    assert (edge.min(), edge.max()) == (0, 900)


@pytest.mark.parametrize("name", ["s.png", "s.jpg"])
@pytest.mark.parametrize("side", [80, 160])
def test_zones_of_a_soft_sketch(name, side):
    """Grey and purple are also the colours of the edges between the others."""
    colours = ["#ffffff", "#000000", "#808080", "#ff0000", "#0000ff", "#800080"]
    zones = Image.new("P", (640, 640))
    zones.putpalette(bytes.fromhex("".join(colours).replace("#", "")))
    draw = ImageDraw.Draw(zones)
    draw.ellipse((30, 30, 300, 250), 1)
    draw.ellipse((400, 40, 600, 240), 2)
    draw.ellipse((30, 330, 300, 600), 3)
    draw.polygon([(200, 400), (420, 300), (400, 620)], 4)
    draw.ellipse((470, 400, 620, 560), 5)
    zones.convert("RGB").resize((160, 160), Image.Resampling.LANCZOS).save(name, quality=70)
    truth = np.asarray(zones.resize((side, side), Image.Resampling.NEAREST))
    for number, colour in enumerate(colours):
        found = heights(f'painted("{name}", "{colour}")', (side, 1, side)).T > 0
        wanted = truth == number
        assert (found & wanted).sum() / (found | wanted).sum() > 0.9
        squares = np.lib.stride_tricks.sliding_window_view(np.pad(wanted, 2, "edge"), (5, 5))
        assert not (found & ~squares.any(axis=(2, 3))).any()
        assert found[squares.all(axis=(2, 3))].all()


def test_a_zone_selects_cells_and_can_be_blurred():
    save("s.png", [[(250, 10, 20, 255)] * 4 + [(255, 0, 0, 0)] * 4])
    level = build('Main -> where(painted("s.png", "#ff0000")) surface', (8, 1))
    assert (level.grid.ravel() != level.setting.air).tolist() == [True] * 4 + [False] * 4
    blurred = heights('3 * around(painted("s.png", "#ff0000"), 1)', (8, 1))
    assert blurred.ravel().tolist() == [3, 3, 3, 2, 1, 0, 0, 0]
    assert not heights('painted("s.png", "#ff0000", within = 2%)').any()


def test_the_recipe_has_every_image_that_a_seed_may_pick():
    os.makedirs("parts")
    for name in ("a.png", "b.png", "given.png", "parts/own.png", "c2.png"):
        save(name, RAMP)
    write("parts/hills.lg", 'let hills = image("own.png")')
    text = """
        use "parts/hills"
        param file = "missing.png"
        param number = 2
        Main -> Raise(pick("a.png", "b.png"))  Raise(file)  Raise("c" + number + ".png")
        Raise(name) -> elevate(hills + image(name))
    """
    level = build(text, file="given.png")
    images = {name for name in level.recipe["sources"] if name.endswith(".png")}
    assert images == {"a.png", "b.png", "given.png", "parts/own.png", "c2.png"}
    save("given.png", RAMP[::-1])
    assert build(text, file="given.png").recipe["sources"] != level.recipe["sources"]


def test_a_snapshot_carries_an_image():
    save("a.png", RAMP * 1000, np.uint16)
    text = 'level Main size (8, 6)\nparam file = ""\nmeasure top = highest(elevation)\n'
    write("g.lg", text + "Main -> elevate(image(file, black = 0, white = 1000))")
    result = run(
        "range", "g.lg", "-D", "file=a.png", "--seeds", "1..2", "--jobs", 1, "-o", "r.json"
    )
    assert result.returncode == 0, result.stderr
    levels = json.loads(Path("r.json").read_text("utf-8"))["levels"]
    assert [level["top"] for level in levels] == [47, 47]


@pytest.mark.parametrize(
    ("field", "message"),
    [
        ('image("../a.png")', "outside the grammar's folder"),
        ('image("none.png")', "none.png doesn't exist"),
        ('image("bad.png")', "damaged, or is not an image"),
        ('image("test.lg")', "not the name of an image"),
        ('image("large.png")', "past the limit of 100 pixels"),
        ('image(pick("a", "a") + ".png")', "must be known before a build"),
        ('image("a.png", (4, 0, 5, 1))', "not a part of this image of 8 by 6"),
        ('image("a.png", black = 47)', "two different values"),
        ('painted("a.png", "red")', "a colour such as"),
    ],
)
def test_bad_images(field, message, monkeypatch):
    monkeypatch.setattr(limits, "IMAGE_PIXELS", 100)
    os.makedirs("own")
    for name in ("a.png", "own/a.png"):
        save(name, RAMP)
    save("own/large.png", np.zeros((11, 10)))
    Path("own/bad.png").write_bytes(Path("a.png").read_bytes()[:50])
    grammar = write("own/test.lg", f"level Main size (8, 6)\nMain -> elevate({field})")
    with pytest.raises(InputError, match=message):
        compiler.build(grammar, "1", {})
