"""Operations heed what is round them: their own reflections, the other side, and drawn cells."""

import random
from itertools import combinations, product

import numpy as np
import pytest
from conftest import build, rows, write

from levelc.algorithms.quilting.edge_matching import Tiling
from levelc.base.dice import Dice

MAZE = """
level Main from "pin.txt"
block Straight turn
  | # . # |
  | # . # |
  | # . # |
block Bend turn
  | # . # |
  | # . . |
  | # # # |
"""
STRIPES = "block Stripes\n" + "  | # # . . # # . . # # . . # # . . |\n" * 12


def lumps(lines, wraps=False):
    """The cells of each connected piece of `#`."""
    width, height = len(lines[0]), len(lines)
    left = {(x, y) for y, line in enumerate(lines) for x, char in enumerate(line) if char == "#"}
    while left:
        lump = [left.pop()]
        for x, y in lump:
            near = {(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)}
            near = {(u % width, v % height) for u, v in near} if wraps else near
            lump += near & left
            left -= near
        yield lump


def rock(width, height, gap):
    clear = "  |" + " ." * (width + 2 * gap) + " |\n"
    middle = "  |" + " ." * gap + " #" * width + " ." * gap + " |\n"
    return "block Rock\n" + clear * gap + middle * height + clear * gap


@pytest.mark.parametrize("operation", ["spot", "scatter", "scatter open", "rewrite"])
def test_gaps_hold_across_every_mirror_and_wrap(operation):
    dice, laid = random.Random(operation), 0
    for seed in range(25):
        size = dice.randint(7, 18), dice.randint(7, 14)
        width, height, gap = dice.randint(1, 4), dice.randint(1, 3), dice.randint(1, 2)
        turns = dice.choice(["mirror x", "mirror y", "mirror x mirror y", "mirror x mirror x", ""])
        turns = dice.choice(["", "flip x ", "flip y "]) + turns
        wraps = dice.random() < 0.4
        step, drawing = f"{operation}(Rock)", rock(width, height, gap)
        if operation == "spot":
            step, drawing = f"times 12 spot({width}, {height}, gap = {gap}) surface", ""
        elif operation == "rewrite":
            after = drawing.splitlines()[1:]
            drawing = "pattern Rock\n" + "".join(f"{r.replace('#', '.')} ->{r}\n" for r in after)
        lines = rows(f"{'wrap x, y' * wraps}\nMain -> {turns} {step}\n{drawing}", size, seed)
        found = list(lumps(lines, wraps))
        laid += len(found)
        assert all(len(lump) == width * height for lump in found), "\n".join(lines)
        for first, second in combinations(found, 2):
            apart = np.abs(np.array(first)[:, None] - second)
            apart = np.minimum(apart, size - apart) if wraps else apart
            assert apart.max(axis=2).min() > gap, "\n".join(lines)
    assert laid > 40


@pytest.mark.parametrize("step", ["spot(4, 1, gap = 1) surface", "scatter(Rock)"])
def test_a_thing_keeps_its_gap_from_itself_round_a_wrap(step):
    text = f"wrap x\nMain -> {step}\n{rock(4, 1, 1)}"
    assert "#" not in "".join(rows(text, (4, 3)))
    assert "".join(rows(text, (5, 2))).count("#") == 4


@pytest.mark.parametrize("step", ["spot({}, 1, gap = 1) surface", "scatter(Rock)"])
def test_what_is_its_own_reflection_may_lie_across_the_mirror(step):
    for width, expected in ((4, ".####."), (3, ".###."), (4, "....."), (3, "......")):
        text = f"Main -> mirror x {step.format(width)}\n{rock(width, 1, 1)}"
        assert rows(text, (len(expected), 1)) == [expected]


def test_a_lopsided_block_never_lies_across_the_mirror():
    assert rows("Main -> mirror x scatter(Odd)\nblock Odd\n | # = |", (2, 1)) == [".."]


@pytest.mark.parametrize(
    "step", ["times 9 spot(2, 1, gap = 1) surface", "scatter(Rock)", "times 4 put(goal)"]
)
def test_a_copy_spares_what_is_on_the_other_side(step):
    before = "box right (4, 2) border  put top right (spawn)"
    for seed in range(1, 9):
        plain = rows(f"Main -> {before}", (12, 6), seed)
        lines = rows(f"Main -> {before}  mirror x {step}\n{rock(2, 1, 1)}", (12, 6), seed)
        assert lines != plain
        for y, x in product(range(6), range(12)):
            assert plain[y][x] in (".", lines[y][x])
            near = "".join(line[max(0, x - 1) : x + 2] for line in lines[max(0, y - 1) : y + 2])
            assert lines[y][x] != "#" or "X" not in near


def test_a_spot_buries_no_entity():
    for seed in range(1, 6):
        assert rows("Main -> put(spawn)  times 5 spot(1, 1) surface", (5, 1), seed) == ["##S##"]


def test_a_pattern_must_match_on_both_sides():
    text = "Main -> box left (2, 1) surface  box right (1, 1) surface  mirror x rewrite(Moss)\n"
    assert rows(text + "pattern Moss\n | # | -> | = |", (6, 1)) == ["=#...="]


def test_furniture_leaves_room_to_stand_across_a_mirror():
    room = "use minecraft\nMain -> faces sides stone  inset x z 1 mirror z times 9 against(1, 1, 1) glass"
    for seed in range(1, 5):
        level = build(room, (5, 1, 5), seed)
        glass = [(x, z) for x in range(5) for z in range(5) if level.tile(x, 0, z).name == "glass"]
        assert glass
    # Three cells deep, a box of two would share the middle row with its copy.
    level = build(room.replace("(1, 1, 1)", "(2, 1, 1)"), (4, 1, 5))
    assert [level.tile(x, 0, 2).name for x in (1, 2)] == ["air", "air"]


def test_furniture_needs_a_wall_on_both_sides_of_a_mirror():
    text = "use minecraft\nMain -> box left (1, 1, 100%) stone  inset x 1 mirror x against(1, 1, 1) glass"
    level = build(text, (8, 1, 3))
    assert "glass" not in {level.tile(x, 0, z).name for x in range(8) for z in range(3)}


def pinned(lines, keep):
    drawn = (
        "".join(char if keep(x, y) else "?" for x, char in enumerate(line)) + "\n"
        for y, line in enumerate(lines)
    )
    write("pin.txt", "".join(drawn))


def assert_borders_meet(lines):
    cells = np.array([list(line) for line in lines])
    assert (cells[2:-1:3] == cells[3::3]).all(), "\n".join(lines)
    assert (cells[:, 2:-1:3] == cells[:, 3::3]).all(), "\n".join(lines)


@pytest.mark.parametrize("seed", range(1, 13))
def test_wang_completes_any_part_of_a_maze(seed):
    dice = random.Random(seed)
    write("pin.txt", ("?" * 15 + "\n") * 9)
    text = MAZE + "Main -> wang(Straight, Bend)"
    whole, side = rows(text, None, seed), dice.choice([1, 2, 3, 3, 4])
    kept = {(u, v) for u in range(15) for v in range(9) if dice.random() < 0.3}
    pinned(whole, lambda x, y: (x // side, y // side) in kept)
    assert_borders_meet(rows(text, None, seed + 100))
    assert build(text, None, seed + 100).warnings == ()


@pytest.mark.parametrize(
    ("where", "middle"), [("", ".S."), ("box top (100%, 3)", ".S."), ("mirror x", "XSX")]
)
def test_wang_meets_a_drawing_that_is_none_of_its_blocks(where, middle):
    write("pin.txt", "????????????\n" * 3 + f"??????X.X???\n??????{middle}???\n??????X.X???\n")
    for seed in range(1, 7):
        lines = rows(MAZE + f"Main -> {where} wang(Straight, Bend)", None, seed)
        assert lines[2][6:9] == "#.#"
        assert where or lines[4][5:10] == "..S.."


def test_wang_says_when_it_cannot_meet_what_is_drawn():
    write("pin.txt", "???...\n" * 3)
    (warning,) = build(MAZE + "Main -> wang(Straight, Bend)", None).warnings
    assert "match all that the level's map has drawn" in warning


def test_labelled_edges_carry_on_from_a_drawn_block():
    write("pin.txt", "??.=??????##??\n")
    text = """
        level Main from "pin.txt"
        block Left  edges(east = "bridge")
          | . = |
        block Right edges(west = "bridge")
          | = . |
        block Gap   edges()
          | . . |
        Main -> wang(Left, Right, Gap)
    """
    assert all(rows(text, None, seed)[0][2:6] == ".==." for seed in range(1, 9))


def test_wishes_are_all_met_if_they_can_be():
    dice, met = random.Random(1), 0
    for case in range(150):
        edges = [[dice.randrange(2) for _ in range(4)] for _ in range(4)]
        wishes = [(dice.randrange(4), dice.randrange(1, 16)) for _ in range(2)]
        sound = [
            (a, b, c, d)
            for a, b, c, d in product(range(4), repeat=4)
            if all(edges[p][1] == edges[q][0] for p, q in ((a, c), (b, d)))
            and all(edges[p][3] == edges[q][2] for p, q in ((a, b), (c, d)))
        ]
        best = [way for way in sound if all(tiles >> way[place] & 1 for place, tiles in wishes)]
        laid = Tiling(edges, (2, 2), (False, False), wishes).laid([1] * 4, Dice(bytes([case])))
        assert tuple(laid) in (best or sound) if sound else laid is None
        met += len(best) < len(sound) and bool(best)
    assert met > 20


@pytest.mark.parametrize("step", ["quilt(Stripes, 6)", "wang(Stripes, size = 6)"])
def test_a_sample_carries_on_from_what_is_drawn(step):
    for seed in range(1, 9):
        stripes = ("##.." * 5)[seed % 4 :][:14]
        pinned([stripes] * 14, lambda x, y: y < 4)
        lines = rows(f'level Main from "pin.txt"\n{STRIPES}Main -> {step}', None, seed)
        assert lines[4] == stripes, "\n".join(lines)
