"""Noise, peaks, slopes and subdivision, against plain sums in floats and their own properties."""

import hashlib
import itertools
import math

import numpy as np
import pytest
from conftest import build
from PIL import Image

from levelc.algorithms import gradient_noise, noise
from levelc.algorithms.terrain.subdivision import diamond_square
from levelc.base.dice import Dice
from levelc.base.errors import InputError

SOURCES = {"noise": 2, "simplex": 2, "noise3": 3, "simplex3": 3}


def heights(field, size=(48, 40), before=""):
    return build(f"{before}\nMain -> elevate({field})", size).heights / 1000


def sampled(name, places, size=16, *style):
    sizes = [size] * (len(places) - 1)
    return getattr(noise, name)(*(along * 1000 for along in places), "key", *sizes, *style)


PINNED = {
    "noise(16, 4)": "fcc176c826ce",
    "noise(16, 4, roughness = 70%, ridges = 60%)": "411a9a7341e5",
    "simplex(16, 4, ridges = true)": "55f165646cef",
    "noise(16, 3, tall = 16)": "59d91f925e92",
    "simplex(16, 3, tall = 16)": "55ca94535a44",
    "warp(simplex(16), 9 * noise(20), 9 * noise(20))": "748ea6a9765f",
    'peak(1, (12, 5), turn = 33) + peak(1, 9, (10, 10), shape = "cone") + peak(1, 9, (30, 10), shape = "bump")': "34e441727059",
    "slope(noise(16))": "18f97b6eefea",
    "fractal(20)": "f3873049c982",
    "lsystem(((0, 1, 1, 0), (1, 1, 0, 1)), (0.8, -0.3))": "7ad82b45ae5e",
    'image("a.png")': "93191d51a20e",
    'painted("a.png", "#808080")': "2e3da3753a39",
    "crumble(20 * noise(16, 3), 0.5)": "d8dd4cc1669f",
    "erode(5 + 20 * noise(24, 3), size = 16)": "62bb6eb12c46",
    "flow(5 + 20 * noise(16, 3)) / 100": "a96948230641",
    "filled(9 + 9 * noise(9, 3))": "e1586a32dff9",
    "drained(9 + 9 * noise(9, 3))": "c6b40e5fe1a9",
    "rivers(9 + 9 * noise(16, 3))": "f6bacbd52703",
}


@pytest.mark.parametrize("field", PINNED)
def test_pinned_bits(field):
    Image.fromarray((np.outer(range(20), range(70)) // 6).astype(np.uint8)).save("a.png")
    found = build(f"Main -> elevate(1000 * ({field}))", (48, 40)).heights
    assert hashlib.sha256(found.astype("<i4").tobytes()).hexdigest()[:12] == PINNED[field]


def in_floats(name, point, size):
    """One octave as the textbooks have it, from the same gradients."""
    dice, count = Dice(b"key").fork(0), len(point)
    salt, one = dice.bits(), 4096 if name == "noise" else 16384
    size *= 1.6 if "simplex" in name else 1
    at = np.array([along / size + dice.below(one) / one for along in point])

    def gradient(corner):
        return gradient_noise._gradients(salt, [np.array([int(c)]) for c in corner]).ravel() / 4096

    total = 0
    if "noise" in name:
        for offset in itertools.product((0, 1), repeat=count):
            away = at - (corner := np.floor(at) + offset)
            t = 1 - abs(away)
            total += np.prod(6 * t**5 - 15 * t**4 + 10 * t**3) * (gradient(corner) @ away)
        return total * (math.sqrt(2) if count == 2 else 1.625)
    skew, unskew = (math.sqrt(count + 1) - 1) / count, (1 - 1 / math.sqrt(count + 1)) / count
    for offset in itertools.product((-1, 0, 1, 2), repeat=count):  # Any corner within reach.
        corner = np.floor(at + at.sum() * skew) + offset
        away = at - (corner - corner.sum() * unskew)
        if away @ away < 0.5:
            total += (0.5 - away @ away) ** 4 * (gradient(corner) @ away)
    return total * (75 if count == 2 else 93.75)


@pytest.mark.parametrize("name", SOURCES)
def test_noise_matches_floats(name):
    points = Dice(b"points").many_below(200, 40 * SOURCES[name]).reshape(-1, 40) - 100
    expected = np.clip([in_floats(name, point, 16) for point in points.T], -1, 1)
    assert abs(sampled(name, points) / 1e6 - expected).max() < 0.006


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize("start", [-9, 29_999_000])
def test_noise_is_the_same_however_it_is_asked_for(name, start):
    lines = [start + np.arange(n) for n in (21, 17, 12)[: SOURCES[name]]]
    grid, style = np.ix_(*lines), (9, 3, 600, 400)
    whole = sampled(name, grid, *style)
    assert whole.std() > 100_000
    assert np.array_equal(sampled(name, np.broadcast_arrays(*grid), *style), whole)
    assert np.array_equal(sampled(name, [along.T for along in grid], *style), whole.T)
    assert np.array_equal(sampled(name, [grid[0][15:4:-1], *grid[1:]], *style), whole[15:4:-1])
    assert sampled(name, [line[5] for line in lines], *style) == whole[(5,) * len(lines)]
    apart = [np.array([line[5], line[5] + 10**6]) for line in lines]
    assert sampled(name, apart, *style)[0] == whole[(5,) * len(lines)]


def band_strengths(field):
    """The amplitude in each octave of the spectrum, for waves of 32 to 16, 16 to 8 and 8 to 4."""
    window = np.hanning(len(field))
    power = abs(np.fft.fft2((field - field.mean()) * np.outer(window, window))) ** 2
    waves = np.hypot(*np.ix_(*[np.fft.fftfreq(len(field))] * 2))
    return np.sqrt([power[(waves >= 1 / n) & (waves < 2 / n)].sum() for n in (32, 16, 8)])


@pytest.mark.parametrize("name", [*SOURCES, "fractal"])
@pytest.mark.parametrize("roughness", [400, 700])
def test_roughness_is_the_strength_of_each_octave(name, roughness):
    if name == "fractal":
        field = diamond_square((256, 256), 64, roughness, Dice(b""))
    else:
        places = (*np.ix_(range(256), range(256)), np.array(3))[: SOURCES[name]]
        field = sampled(name, places, 64, 6, roughness)
    bands = band_strengths(field)
    assert bands[1:] / bands[:-1] == pytest.approx(roughness / 1000, abs=0.1)
    assert 0.2 < field.std() / 1e6 < 0.45 and abs(field).max() <= 10**6


def test_ridges_lie_where_plain_noise_is_zero():
    grid = np.ix_(range(64), range(64))
    plain, half, ridged = (sampled("noise", grid, 16, 1, 500, r) / 1e6 for r in (0, 500, 1000))
    assert abs(ridged - (2 * (1 - abs(plain)) ** 2 - 1)).max() < 0.001
    assert abs(half - (plain + ridged) / 2).max() < 0.001


def test_solid_noise_can_be_flattened():
    level = build("Main -> where(noise(24, tall = 4) > 0) surface", (32, 32, 32))
    x, y, z = (np.diff(level.grid != level.setting.air, axis=n).sum() for n in range(3))
    assert y > 3 * max(x, z) > 0


@pytest.mark.parametrize("field", ["noise(9, 2)", "simplex(9, tall = 9)", "peak()", "fractal(9)"])
def test_warping_reads_a_field_further_on(field):
    before = f"let f = 50 * {field}"
    plain, moved = heights("f", before=before), heights("warp(f, 3, -2)", before=before)
    assert np.array_equal(moved[:-3, 2:], plain[3:, :-2])
    twice = heights("warp(warp(f, 1, -2), 2 * (y < 20), 0)", before=before)
    assert np.array_equal(twice[:, :20], moved[:, :20])
    assert np.array_equal(twice[:-1, 20:], plain[1:, 18:-2])


def test_warping_goes_between_cells():
    assert np.array_equal(heights("warp(bake(8 * x), 0.25, 0)")[:3, 0], [2, 10, 18])


@pytest.mark.parametrize("turn", [0, 30, 135, -100.5])
@pytest.mark.parametrize("size", [(48, 40), (48, 2, 40)])
def test_peaks_match_floats(turn, size):
    east, north = np.ix_(np.arange(48) - 20.5, (np.arange(40) - 12) * (1 if len(size) == 2 else -1))
    cosine, sine = math.cos(math.radians(turn)), math.sin(math.radians(turn))
    far = np.hypot((east * cosine + north * sine) / 14, (north * cosine - east * sine) / 6)
    shapes = {
        "bell": np.exp(-(far**2) / 2),
        "cone": np.maximum(1 - far, 0),
        "bump": np.maximum(1 - far**2, 0) ** 2,
    }
    for name, shape in shapes.items():
        found = heights(f'peak(-90, (14, 6), (20.5, 12), {turn}, "{name}")', size)
        assert abs(found + 90 * shape).max() < 0.002
        assert name == "bell" or not found[far > 1.001].any()


def test_a_peak_is_placed_in_its_scope():
    def top(steps):
        found = build(f"Main -> split x {{ 10: nothing, 21: {steps} }}", (31, 11)).heights
        return np.argwhere(found == 5000).tolist()

    assert top("elevate(peak(5))") == [[20, 5]]
    assert top('elevate(peak(5, at = (25%, 100%), shape = "cone"))') == [[15, 10]]
    assert top('flip x elevate(peak(5, 3, at = (2, 1), shape = "bump"))') == [[28, 1]]


def test_slope_is_the_rise_per_cell():
    assert (heights("slope(3 * x - 4 * y)") == 5).all()
    assert not heights("slope(7)").any()
    before = "let f = 30 * noise(12)"
    expected = np.hypot(*np.gradient(heights("f", before=before)))
    assert abs(heights("slope(f)", before=before) - expected).max() < 0.003


def test_subdivision_leaves_no_creases():
    """They would show as more curvature along the lines of the first squares."""
    field = diamond_square((513, 513), 32, 300, Dice(b""))
    bend = abs(np.diff(field, 2, axis=0))[:496].reshape(31, 16, -1).mean(axis=(0, 2))
    assert bend.max() < 1.5 * bend.min()


@pytest.mark.parametrize("size", [(1, 1), (2, 37), (50, 3)])
def test_any_size_of_level(size):
    for field in PINNED:
        assert "png" in field or heights(field, size).shape == size


@pytest.mark.parametrize("size", [(8, 8), (8, 1, 8)])
def test_an_l_system_matches_rewriting_by_hand(size):
    rules, rises = ((0, 1, 2, 2), (1, 0, 0, 2), (2, 1, 0, 1)), (8, -3, 1.5)
    rows, expected = [[0]], np.zeros((1, 1))
    for step in range(3):
        rows = [[s for old in row for s in rules[old][n : n + 2]] for row in rows for n in (0, 2)]
        old, new = np.arange(2**step), (np.arange(len(rows)) - 0.5) / 2
        for _ in range(2):
            expected = np.array([np.interp(new, old, line) for line in expected]).T
        expected += np.array(rises)[rows] * 0.6**step
    found = heights(f"lsystem({rules}, {rises}, roughness = 60%)", size).T
    assert abs((found[::-1] if len(size) == 2 else found) - expected).max() < 0.001


@pytest.mark.parametrize(
    ("field", "message"),
    [
        ("simplex(1)", "a size from 2"),
        ("noise(9, 13)", "1 to 12 octaves"),
        ("noise(9, roughness = 2)", "a share from 0% to 100%"),
        ("noise(9, wide = 2)", "no argument called `wide`"),
        ("peak(1, (3, 0))", "a distance above 0"),
        ("peak(at = 3)", "a place such as"),
        ("lsystem((0, 0, 0), 1)", "a rule of four symbols"),
        ("lsystem((0, 0, 0, 1), 1)", "a symbol from 0 to 0"),
        ("lsystem((0, 0, 0, 0), (1, 2))", "a rule and a rise"),
        ("lsystem((0, 0, 0, 0), 1, 40)", "steps from 1 to 11"),
        ("erode(x, slope = -1)", "a slope from 0"),
        ("crumble(x, steps = 100000)", "steps from 0 to 1,000"),
        ("rivers(x, 0)", "an area from 1"),
    ],
)
def test_bad_arguments(field, message):
    with pytest.raises(InputError, match=message):
        heights(field)
