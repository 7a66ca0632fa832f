"""`levelc calibrate`, on recordings of games whose true figures are known."""

import random
import re
from collections import defaultdict
from pathlib import Path

import pytest
from conftest import as_saved, build, run, write
from judges import safe_sides
from support.toy_game import DRILL, JUMP, LEAST, RUNS, TAP, Game, aimless, random_game, reach

import levelc
from levelc.model.level import Route
from levelc.tools.calibration.calibrator import calibrate, movement_line

OPTIONS = "--tile", 16, "--hitbox", "10x14"


def fit(game, script=DRILL, **form):
    path = Path(write("game.csv", game.csv(script, **form)))
    return calibrate(path, game.tile, (game.tile * 0.625, game.tile * 0.875))


def command(text, *options):
    Path("game.csv").write_bytes(text.encode())
    return run("calibrate", "game.csv", *OPTIONS, *options)


def constants_of(settings):
    """By way of the printed line, as a user's grammar would get them."""
    level = build(f"{movement_line(settings)}\nMain -> nothing")
    return defaultdict(int, as_saved(level)["movement"]["constants"])


def assert_on_each_side(game, found, within=0.07):
    for settings, weaker in ((found.can, True), (found.cant, False)):
        constants = constants_of(settings)
        assert safe_sides.faults(game, settings, constants, weaker) == []
        assert reach(safe_sides.leap(constants), 0) == pytest.approx(game.reach(0), rel=within)


@pytest.mark.parametrize("seed", range(5))
def test_the_lines_lie_on_either_side_of_a_random_game(seed):
    dice = random.Random(seed)
    game = random_game(dice)
    found = fit(game, DRILL + aimless(dice, 10), digits=seed % 2 * 3, keys_first=seed > 2)
    assert_on_each_side(game, found, 0.1 if game.heavier == 1 else 0.2)


def test_it_gives_back_the_line_of_levelcs_own_runner():
    line = "movement runner(jump = 4.3, rise = 0.4s, speed = 9, acceleration = 60)"
    level = build(f"{line}\nMain -> box bottom (100%, 1) surface", (60, 9))
    right, pause = 5400, (30, 0, "")
    inputs = [pause, (60, right, ""), pause, (60, -right, ""), (60, right, ""), (1, right, "J")]
    inputs += [(60, 0, "j"), pause, (1, 0, "J"), (3, 0, "j"), (50, right, "j"), pause]
    places = levelc.replay(level, Route((2, 1, 0), (2, 1, 0), 0, tuple(inputs)))
    keys = [(0, ""), *((stick, held) for frames, stick, held in inputs for _ in range(frames))]
    rows = [
        f"{stick / right},{bool(held)},{x / 36_000},{y / 36_000}"
        for (stick, held), (x, y) in zip(keys, places, strict=True)
    ]
    path = Path(write("own.csv", "\n".join(["stick,jump,x,y", *rows])))
    found = calibrate(path, 1, (0.6, 0.8), 60, y_up=True)
    assert found.differences == []
    for name, true in {"jump": 4.3, "rise": 0.4, "speed": 9, "acceleration": 60}.items():
        assert true * 0.95 <= found.can[name] <= true + 1e-9
        assert true - 1e-9 <= found.cant[name] <= true * 1.05


def test_abilities_are_found():
    game = Game(released=130, coyote=0.1, air_jumps=1, gravity=800, launch=340)
    late_and_again = [(0.05, "cliff"), (0.5, "jump"), (0.05, ""), (3, "jump")]
    found = fit(game, [*DRILL, (1, "up"), (2, ""), *late_and_again])
    assert_on_each_side(game, found)
    assert found.differences == found.unseen == []
    assert found.can["air_jumps"] == found.cant["air_jumps"] == 1
    assert found.can["coyote"] == pytest.approx(0.05)
    assert found.can["hop"] == pytest.approx(found.cant["hop"], abs=0.02)
    assert 3.7 < found.can["climb"] <= 60 / 16 <= found.cant["climb"] < 3.8


def test_what_was_not_tried_is_taken_at_its_worst_for_each_line():
    game = Game(released=130, coyote=0.1, air_jumps=2)
    found = fit(game, LEAST)
    assert_on_each_side(game, found)
    assert not {"hop", "coyote", "air_jumps"} & found.can.keys()
    assert [float(found.cant[name]) for name in ("hop", "coyote", "air_jumps")] == [0.1, 0.5, 3]
    assert len(found.unseen) == 4


def test_walls_ceilings_and_respawns_change_nothing():
    extra = [(1, "jump ceiling"), (0.3, ""), (0.15, "jump ceiling"), (1, "ceiling")]
    extra += [(1, "right"), (0.5, "right wall"), (0.5, ""), (0.5, "respawn")]
    plain, found = fit(Game(), LEAST), fit(Game(), LEAST + extra)
    assert (found.can, found.cant, found.differences) == (plain.can, plain.cant, [])
    assert len(found.cuts) == 1


def test_frames_of_uneven_length_are_read_from_their_times():
    game = Game(jitter=0.2)
    found = fit(game, [*LEAST, *TAP])
    assert 7.4 < found.can["speed"] <= 7.5 <= found.cant["speed"] < 7.6
    assert found.can["jump"] == pytest.approx(fit(Game(), LEAST).can["jump"], rel=0.02)


@pytest.mark.parametrize(
    ("game", "extra", "words", "lines"),
    [
        (Game(heavier=2), [], "Gravity is 56.2 tiles/s^2 on the way up, and 11", "can cant"),
        (Game(air_control=0.3), [], "is 19 tiles/s^2 when starting in the air", "can cant"),
        (Game(air_braking=0), [], "keeps moving in the air", "cant"),
        (Game(), [(0.15, "right dash"), (1, "")], "faster than a run", "can"),
        (Game(), [(0.01, "spring"), (2, "")], "rises without a jump", "can"),
        (Game(), [(0.5, "jump"), (0.01, "spring"), (2, "")], "lifted in mid-air", "can"),
        (Game(air_jumps=1), [(0.5, "jump right wall"), (0.1, "right wall"), (2, "jump left")], "off a wall", "can"),
    ],
)  # fmt: skip
def test_it_says_what_the_model_lacks_and_withholds_a_line_that_is_unsafe(
    game, extra, words, lines
):
    found = fit(game, LEAST + extra)
    [difference] = [each for each in found.differences if words in each.text]
    assert not extra or 0 <= difference.frames[0] - len(game.play(LEAST)) < 45
    assert [name for name in ("can", "cant") if getattr(found, name)] == lines.split()
    if lines == "can cant":
        assert_on_each_side(game, found, 0.2)


def test_a_line_that_is_withheld_is_not_written():
    text = Game().csv([*LEAST, (0.15, "right dash"), (1, "")])
    result = command(text, "--for", "cant", "-o", "fit.lg")
    assert result.returncode == 1 and "no movement line is safe" in result.stderr
    assert not Path("fit.lg").exists()


def test_it_overwrites_only_its_own_file():
    text = Game().csv(LEAST)
    assert command(text, "-o", "fit.lg").returncode == 0
    assert command(text, "-o", "fit.lg", "--for", "cant").returncode == 0
    fitted = Path("fit.lg").read_text("utf-8")
    assert "a player can't" in fitted
    write("fit.lg", fitted + "require reachable\n")
    for name in ("fit.lg", "game.csv"):
        assert "won't be overwritten" in command(text, "-o", name).stderr


def in_words(text):
    rows = [row.split(",") for row in text.splitlines()[1:]]
    names = "Left", "Right", "Jump"
    keys = ("+".join(n for n, held in zip(names, r[2:], strict=False) if held == "1") for r in rows)
    lines = (f"{float(r[1]) * 1000:.2f},{k},{r[6]},{r[7]}" for r, k in zip(rows, keys, strict=True))
    return "\n".join(["Time (ms),Keys,X (px),Y (px)", *lines])


def test_a_recording_reads_the_same_however_it_is_saved():
    text = Game().csv(LEAST)
    forms = [
        "\ufeffMy run\r\n\r\n" + text.upper().replace("\n", " ,\r\n") + ",,,,\r\n",
        "sep=;\n" + text.replace(",", ";").replace(".", ","),
        re.sub(r",1(\d{3}\.\d+)", r',"1,\1"', text),
        re.sub(r"\t0(?=\t)", "\tFALSE", text.replace(",", "\t")),
        in_words(text),
    ]
    expected = command(text).stdout
    assert "movement runner" in expected
    assert [command(form).stdout for form in forms] == [expected] * len(forms)


def doubled(text):
    header, *rows = text.splitlines()
    return "\n".join(["_,_" + header[10:], *(row for row in rows for _ in range(2))])


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        (lambda text: "", (), "no columns called x and y"),
        (lambda text: text.split()[0], (), "has no frames"),
        (lambda text: "\n".join(text.split()[:2]), (), "doesn't show enough"),
        (lambda text: text.replace("jump", "space"), (), "no column called `jump`"),
        (lambda text: text.replace("time", "x"), (), "two columns give `x`"),
        (lambda text: text.replace("time", "note"), (), "--fps 60"),
        (lambda text: text.replace("160.000", "NaN", 1), (), "`y` is `nan`"),
        (lambda text: text.replace(".", ","), (), "more cells than the header"),
        (lambda text: "frame;keys;x;y\n1;;1,024;0", ("--fps", 60), "could mean two things"),
        (lambda text: "\n".join(text.split()[:1] + text.split()[:0:-1]), (), "don't go up"),
        (lambda text: in_words(text).replace("Jump", "Space"), (), "never has the word `jump`"),
        (doubled, ("--fps", 120), "more rows than steps"),
        (lambda text: Game().csv(RUNS), (), "jump with nothing overhead"),
        (lambda text: Game().csv([(0.3, ""), *JUMP, *RUNS]), (), "jump straight up"),
        (str, ("--y-up",), "leave out --y-up"),
        (str, ("--fps", 2), "2 rows a second"),
        (str, ("--tile", "nan"), "above 0"),
        (str, ("--hitbox", "20x14"), "width is 1.25 tiles"),
    ],
)
def test_bad_input_is_explained(change, options, words):
    result = command(change(Game().csv(LEAST)), *options)
    assert result.returncode == 2 and words in result.stderr
