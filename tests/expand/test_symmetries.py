"""`copies`, `turns` and matching sets, judged by turning and rolling the text of a level."""

import numpy as np
import pytest
from conftest import build, rows

from levelc import InputError
from levelc.compile import compiler
from levelc.export.formats.text_file import lines_of

LEFT_TURN = str.maketrans(">A<V", "A<V>")
CLUTTER = """
use top_down
block Hook turn
  | . . . ? |
  | . # > . |
  | ? A . . |
Clutter -> where(speckle(12%)) slope_east  where(speckle(12%)) slope_south
           scatter open (Hook)  spot(2, 1) optional lava  put(goal)
"""


def grid(lines):
    return np.array([list(line) for line in lines])


def turned(lines, quarters=1):
    for _ in range(quarters):
        lines = ["".join(row).translate(LEFT_TURN) for row in np.rot90(grid(lines))]
    return lines


def without_middle(lines):
    cells = grid(lines)
    if len(lines) % 2 and len(lines[0]) % 2:
        cells[len(lines) // 2, len(lines[0]) // 2] = "?"
    return ["".join(row) for row in cells]


@pytest.mark.parametrize(
    ("count", "size"), [(4, (12, 12)), (4, (13, 13)), (2, (12, 9)), (2, (13, 10)), (2, (11, 11))]
)
@pytest.mark.parametrize("outer", ["", "flip y", "rotate 90", "oval"])
def test_turns_turn_tiles_choices_and_entities(count, size, outer):
    text = f"Main -> {outer} turns {count} Clutter\nplace 8 powerup apart 2 turned {count}"
    lines = without_middle(rows(CLUTTER + text, size, seed=sum(size)))
    assert lines == turned(lines, 4 // count)
    assert "".join(lines).count("P") == 8 and set("><AV") <= set("".join(lines))


@pytest.mark.parametrize("count", [2, 3, 5, 8])
def test_copies_repeat_round_a_wrap(count):
    text = f"wrap x\nMain -> copies {count} Clutter\nplace {2 * count} powerup copied {count}"
    lines = rows(CLUTTER + text, (5 * count, 9))
    assert all(line == line[:5] * count for line in lines)
    assert "".join(lines).count("P") == 2 * count


def test_a_block_may_reach_into_the_next_slice():
    text = "wrap x\nblock Bar\n  | . # # # . |\nMain -> copies 3 scatter(Bar)"
    found = {rows(text, (12, 1), seed)[0] for seed in range(20)}
    assert found == {slice_ * 3 for slice_ in ("###.", "##.#", "#.##", ".###")}


def test_the_solver_keeps_or_drops_every_copy():
    text = "wrap y\nMain -> copies 3 repeat x 1 optional surface\nrequire count(surface) <= 8"
    lines = rows(text, (4, 3))
    assert lines == lines[:1] * 3 and lines[0].count("#") == 2


def test_a_mirror_with_turns_makes_sets_of_eight():
    text = """use top_down
        Main -> turns 4 add right (100%, 100%) mirror x where(speckle(10%)) wall
        place 8 spawn mirrored turned 4
        require symmetric"""
    lines = rows(text, (12, 12))
    assert lines == turned(lines) == [line[::-1] for line in lines]
    assert "".join(lines).count("S") == 8


def test_a_mirror_reflects_a_slope():
    assert rows("use top_down\nMain -> mirror x slope_east", (4, 1)) == [">><<"]


def test_families_of_directed_tiles_stay_apart():
    belts = 'tile belt_east { eastward, char = "e" }\ntile belt_west { westward, char = "w" }\n'
    text = "use top_down\n" + belts + "Main -> turns 2 split x { 1: belt_east, 1: slope_east }"
    assert rows(text, (4, 1)) == ["e><w"]


def test_the_odd_one_goes_in_the_middle_however_many_cells_there_are():
    level = build("use top_down\nMain -> nothing\nplace 5 spawn turned 4", (61, 61))
    assert (30, 30, 0) in level.spawns and lines_of(level) == turned(lines_of(level))


def test_blocks_turn_about_the_upright_axis():
    text = """use minecraft
        Main -> turns 4 box left bottom front (2, 1, 1) fill(block("oak_stairs[facing=north]"))
        require symmetric("quarter_turn")"""
    level = build(text, (5, 2, 5))
    names = {level.tile(x, 0, z).name for x in (0, 4) for z in (0, 4)}
    assert len(names) == 4 and level.report.ok


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Main -> copies 2 surface", "this level has none"),
        ("wrap x if false\nMain -> copies 2 surface", "this level has none"),
        ("wrap x\nMain -> copies 4 surface", "make the level 16 cells"),
        ("wrap x\nMain -> inset 1 copies 2 surface", "all round the wrap"),
        ("wrap x\nMain -> copies 0 surface", "from 1 to 256"),
        ("Main -> turns 2 surface", "things fall"),
        ("use top_down\nMain -> turns 3 wall", "not 3"),
        ("use top_down\nMain -> turns 4 wall", "need a square"),
        ("use top_down\ntile belt { eastward, pace = 50% }\nMain -> turns 2 belt", "turn into"),
        ("wrap x\nMain -> nothing\nplace 3 spawn copied 2", "matching sets of 2"),
        ("wrap x\nMain -> nothing\nplace 4 spawn copied 2 turned 2", "not both"),
        ("Main -> nothing\nplace 2 spawn copied", "needs a number"),
        ("Main -> nothing\nplace 2 spawn mirorred", "did you mean `mirrored`"),
    ],
)
def test_mistakes(text, message):
    with pytest.raises(InputError, match=message):
        build(text)


def test_the_new_words_may_still_be_names():
    text = "let turned = surface\nlet copies = 2\nMain -> let n = copies  turned"
    assert rows(text, (2, 1)) == ["##"]


@pytest.mark.parametrize(("players", "width", "columns"), [(2, 32, 32), (4, 50, 52), (7, 32, 84)])
def test_a_ring_arena_has_a_slice_for_each_player(players, width, columns):
    given = {"symmetry": "ring", "players": str(players), "width": str(width)}
    level = compiler.build("arena", "1", given)
    assert level.size[0] == columns and level.setting.wrap[0] and len(level.spawns) == players
    assert all(line == line[: columns // players] * players for line in lines_of(level))
