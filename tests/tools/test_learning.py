"""`levelc learn`. What it makes is judged from the text of the finished maps."""

import json
import random
import re
import shutil
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
import pytest
import pytmx
from conftest import lines_of, run, write
from PIL import Image

import levelc
from levelc import InputError, Unsatisfied
from levelc.compile import compiler
from levelc.tools.learning import learner

RUINS = Path(__file__).parents[2] / "samples" / "ruins"
GAME = """use platformer
import surface(layer = "Ground")
import platform(layer = "Ground", tile = 16)
import spike(layer = "Ground", tile = 17)
import ladder(layer = "Ground", tile = 18)
import spawn(type = "Player")
import goal(type = "Exit")
import powerup(type = "Gem")
require winnable
"""
SCROLLER = """
..................................................................
..................................................................
...........................P......................................
..........X...............===..............X......................
.........XX.....HH.................HH.....XX..........HH..........
.S......XXX.....HH.................HH....XXX..........HH.......G..
####################..#########..################^^###############
"""
ARENAS = [
    """
    XXXXXXXXXXXXXXXXXXXX
    X..................X
    X..................X
    X.....P......P.....X
    X....===....===....X
    X##..............##X
    X..................X
    X.......####.......X
    X.S......##......S.X
    X###............###X
    X..................X
    XXXXXXXXXXXXXXXXXXXX
    """,
    """
    XXXXXXXXXXXXXXXXXXXX
    X..................X
    X..................X
    X..................X
    X.P...===..===...P.X
    X###............###X
    X..................X
    X....###....###....X
    X..................X
    X........##........X
    X.S.....####.....S.X
    XXXXXXXXXXXXXXXXXXXX
    """,
]
MAZE = """
###############
#S..#.....#...#
###.#.###.#.#.#
#...#...#...#.#
#.#####.#####.#
#.....#.....#.#
#.###.#####.#.#
#...#.........#
###.#.#######.#
#...#.......#G#
###############
"""


def maps(*drawn):
    return [write(f"map{n}.txt", "\n".join(text.split())) for n, text in enumerate(drawn)]


def learn(names, lender=None, **given):
    """In this process. Returns the grammar's text and the warnings."""
    outputs, notes, _ = learner.learn([*map(str, names)], lender, given, "style.lg")
    for name, data in outputs:
        Path(name).write_bytes(data)
    return outputs[0][1].decode(), notes


def levels(count, **given):
    given = {name: str(value) for name, value in given.items()}
    made = [compiler.build("style.lg", str(seed), given) for seed in range(10, 10 + count)]
    assert all(level.report.ok and not level.warnings for level in made)
    assert len({level.fingerprint for level in made}) == count
    return made


def columns(drawn):
    return ["".join(column) for column in zip(*drawn, strict=True)]


def longest_copy(drawn, sample):
    own, theirs = columns(drawn), columns(sample.split())
    both = (SequenceMatcher(None, own, each, False) for each in (theirs, theirs[::-1]))
    return max(matcher.find_longest_match().size for matcher in both)


def test_a_scroller_keeps_its_structures_whole_and_its_ends():
    text, notes = learn(maps(SCROLLER))
    assert "require winnable" in text and "wang x" in text and not notes
    for level in levels(6, width=90):
        drawn = lines_of(level)
        assert len(drawn[0]) == 90 and longest_copy(drawn, SCROLLER) <= 20
        assert drawn[5].index("S") == 1 and drawn[5].index("G") == 87
        assert "".join(drawn).count("S") == "".join(drawn).count("G") == 1
        assert set(re.findall("H+", drawn[5])) <= {"HH"}
        steps = [[m.span() for m in re.finditer("X+", row)] for row in drawn[3:6]]
        assert [[end - start for start, end in row] for row in steps] == [
            [size] * len(steps[0]) for size in (1, 2, 3)
        ]


def test_learning_is_deterministic_whatever_the_line_endings():
    first = learn(maps(SCROLLER))
    Path("map0.txt").write_bytes(b"\xef\xbb\xbf" + "  \r\n".join(SCROLLER.split()).encode())
    assert learn(["map0.txt"]) == first


@pytest.mark.parametrize("size", [(20, 12), (31, 16)])
def test_arenas_keep_their_frame_their_symmetry_and_their_fairness(size):
    text, _ = learn(maps(*ARENAS))
    assert "require fair(powerup)" in text and "require reachable" in text
    for level in levels(3, width=size[0], height=size[1]):
        drawn = lines_of(level)
        assert all(row == row[::-1] and row[0] == "X" for row in drawn)
        assert set(drawn[0] + drawn[-1]) == {"X"}
        assert "".join(drawn).count("S") == "".join(drawn).count("P") == 2
        walls = {(x, y) for y, row in enumerate(drawn) for x, c in enumerate(row) if c == "#"}
        for sample in (arena.split() for arena in ARENAS if size == (20, 12)):
            assert 2 * sum(sample[y][x] == "#" for x, y in walls) <= len(walls)


def test_an_arena_of_platforms_alone_is_compared_by_its_columns():
    text, _ = learn(maps(ARENAS[0].replace("#", "=")))
    assert "columns = 10" in text and levels(1)[0].report.requirements["original"].ok


def test_a_maze_from_above_is_woven():
    text, _ = learn(maps(MAZE), "handmade_top_down")
    assert "wang overlapping" in text
    for level in levels(2):
        assert "winnable" in level.report.requirements and len(level.spawns) == 1


def test_a_lift_stays_with_its_pit():
    lender = write("game.lg", "use machines\nrequire winnable")
    ground = "box bottom (100%, 2) surface  box left bottom (9, 2) shift(12, 0) air"
    things = "put left bottom (spawn)  put right bottom (goal)"
    hills = (
        "box left bottom (3, 3) shift(28, 0) surface  box left bottom (1, 4) shift(38, 0) border"
    )
    lift = "box left bottom (1, 1) shift(13, 1) lift(path = (6, 0))"
    text = f"use game\nlevel Main size (52, 9)\nMain -> {ground}  {hills}  {lift}  shift(0, 2) {{ {things} }}"
    levelc.save(compiler.build(str(write("first.lg", text)), "1", {}), "first.json")
    assert "wang x" in learn(["first.json"], str(lender))[0]
    lifts = [(level, e) for level in levels(3) for e in level.entities if e.kind == "lift"]
    assert lifts and all(lift.properties == {"path": [6, 0]} for _, lift in lifts)
    for level, (_, (x, _, _), _) in lifts:
        assert lines_of(level)[-1][x - 2 : x + 9] == "#.........#"


def test_a_floor_tile_is_laid_last():
    room = "#########\n#,,,,,,,#\n#,#,,,#,#\n#,,,,,,,#\n#,,,^,,,#\n#,,,,,,,#\n#########"
    learn(maps(room), "top_down")
    assert all("." not in "".join(lines_of(level)) for level in levels(2, width=15, height=11))


def test_a_lenders_own_regions_and_places_do_not_stand_in_the_way():
    lender = """use platformer
        level Main size (9, 9)
        Main -> region hall frame(border)
        place 3 goal on ground in hall
        require count(hall) > 0
        require reachable(places = nowhere)"""
    learn(maps(*ARENAS), str(write("game.lg", re.sub(r"(?m)^ +", "", lender))))
    assert all("".join(lines_of(level)).count("G") == 3 for level in levels(2))


def test_new_levels_come_out_in_the_samples_art():
    shutil.copytree(RUINS, "art")
    write("game.lg", GAME)
    paths, notes = levelc.learn(sorted(Path("art").glob("*.tmx")), "style.lg", "game.lg")
    assert [path.name for path in paths] == ["style.lg", "style_samples.lg", "style.tsj"]
    assert not notes
    level = levelc.build("style.lg", 3)
    levelc.save(level, "new.tmx", tileset="style.tsj")
    read, drawn = pytmx.TiledMap("new.tmx"), lines_of(level)
    first = next(each.firstgid for each in read.tilesets if each.name == "ruins")
    right = wrong = 0
    for x, y, gid in read.get_layer_by_name("terrain").iter_data():
        if drawn[y][x] in "=^H":
            assert read.tiledgidmap[gid] - first == 16 + "=^H".index(drawn[y][x])
        elif drawn[y][x] == "#":  # In this tileset, the odd tiles have a top edge.
            has_top = (read.tiledgidmap[gid] - first) % 2 == (drawn[y - 1][x] != "#")
            right, wrong = right + has_top, wrong + (not has_top)
    assert wrong == 0 < right
    assert json.loads(Path("style.tsj").read_text())["image"] == "art/ruins.png"
    colours = np.asarray(levelc.render(level, tileset="style.tsj").convert("RGB")).reshape(-1, 3)
    assert (colours == Image.open("art/ruins.png").getpixel((1, 1))[:3]).all(axis=1).any()


def test_an_edited_grammar_and_the_inputs_are_never_overwritten():
    (name,) = maps(SCROLLER)
    assert (
        run("learn", name, "-o", "a.lg").returncode
        == 0
        == run("learn", name, "-o", "a.lg").returncode
    )
    Path("a.lg").write_text(edited := Path("a.lg").read_text() + "// mine\n")
    refused = run("learn", name, "-o", "a.lg")
    assert "--replace" in refused.stderr and Path("a.lg").read_text() == edited
    write("game.lg", "use platformer")
    assert run("learn", name, "--as", "game.lg", "-o", "game.lg", "--replace").returncode == 2
    assert Path("game.lg").read_text() == "use platformer"
    assert "would hide" in run("learn", name, "-o", "platformer.lg").stderr
    assert run("learn", name, "-o", "a.lg", "--replace").returncode == 0
    assert Path("a.lg").read_text() != edited


@pytest.mark.parametrize(
    ("drawn", "message"),
    [
        ((SCROLLER, ARENAS[0]), "map0.txt is a level that scrolls .* map1.txt is one room"),
        ((SCROLLER, "..........\n" * 3 + "S........G\n##########"), "map1.txt is one room"),
        (("S.\n##",), "at least 5x5"),
        ((".....\n" * 5,), "nothing to learn"),
    ],
)
def test_samples_that_will_not_do(drawn, message):
    with pytest.raises(InputError, match=message):
        learn(maps(*drawn))


def test_a_lender_that_no_level_can_meet_is_named():
    write("game.lg", "use platformer\nrequire count(ladder) > 0")
    with pytest.raises(Unsatisfied, match=r"no level met: require count\(ladder\) > 0"):
        learn(maps(ARENAS[0]), "game.lg")
    assert not Path("style.lg").exists()


def test_any_map_gives_a_grammar_that_builds_or_a_clear_error():
    learnt = 0
    for seed in range(12):
        dice = random.Random(seed)
        cells = np.full((dice.randrange(6, 12), dice.randrange(8, 44)), ".")
        cells[-1] = dice.choice("#.")
        for _ in range(cells.size // 25):
            y, x = dice.randrange(len(cells)), dice.randrange(cells.shape[1])
            cells[y : y + dice.randint(1, 2), x : x + dice.randint(1, 4)] = dice.choice("###=^HP")
        try:
            learn(maps("\n".join(map("".join, cells))))
        except Unsatisfied:
            continue
        learnt += compiler.build("style.lg", "1", {}).report.ok
    assert learnt >= 9
