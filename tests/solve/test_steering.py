"""Bounds that change tiles, and tilings that leave their choices to the solver.

The judges here read only the text of the finished map.
"""

import random
from itertools import product

import pytest
from conftest import build, rows

from levelc import InputError, Unsatisfied

MAZE = """
    use top_down
    Main -> repeat x 1 repeat y 1 either { air | wall }
            box bottom left (1, 1) { air spawn }  box top right (1, 1) { air goal }
    """
PIPES = """
    use top_down
    block Straight turn
      | # . # |
      | # . # |
      | # . # |
    block Bend turn weight 2
      | # . # |
      | # . . |
      | # # # |
    block Fork turn
      | # . # |
      | . . . |
      | # # # |
    block Stop turn
      | # . # |
      | # . # |
      | # # # |
    """
ROOMS = [
    "############",
    "#...#......#",
    "#...#......#",
    "#..........#",
    "#...#......#",
    "##.####.####",
    "#.....#....#",
    "#.....#....#",
    "#.....#....#",
    "############",
]
SAMPLE = "use top_down\nblock Rooms turn flip x\n" + "".join(f"  | {row} |\n" for row in ROOMS)


def cells_of(drawn, chars):
    return {(x, y) for y, row in enumerate(drawn) for x, char in enumerate(row) if char in chars}


def steps_from(start, cells):
    steps, queue = {start: 0}, [start]
    for x, y in queue:
        for near in {(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)} & cells - steps.keys():
            steps[near] = steps[x, y] + 1
            queue.append(near)
    return steps


def piece_count(cells):
    return len({min(steps_from(cell, cells)) for cell in cells})


def way_length(drawn):
    (start,), (end,) = cells_of(drawn, "S"), cells_of(drawn, "G")
    return steps_from(start, cells_of(drawn, ".SG")).get(end)


def squares(drawn, side=3):
    spots = product(range(len(drawn) - side + 1), range(len(drawn[0]) - side + 1))
    return {tuple(row[x : x + side] for row in drawn[y : y + side]) for y, x in spots}


def sample_squares():
    found, drawn = set(), ROOMS
    for _ in range(4):
        drawn = ["".join(row) for row in zip(*drawn[::-1], strict=True)]
        found |= squares(drawn) | squares([row[::-1] for row in drawn])
    return found


def test_a_maze_is_steered_to_a_long_way():
    lines = MAZE + "require reachable\n    require time(spawn, goal) >= 12 * 50"
    drawn = rows(lines, (14, 14))
    assert way_length(drawn) >= 50 and piece_count(cells_of(drawn, ".SG")) == 1
    assert drawn == rows(lines, (14, 14)) != rows(lines, (14, 14), seed=2)


def test_every_length_that_brute_force_finds_is_met_and_no_other():
    lengths = set()
    for walls in product(".#", repeat=13):
        cells = "".join(walls)
        lengths.add(way_length([cells[:4] + "G", cells[4:9], "S" + cells[9:]]))
    assert lengths == {None, 6, 8, 10}
    for steps in (6, 8, 10):
        line = f"require time(spawn, goal) in {12 * steps - 12}..{12 * steps + 6}"
        assert way_length(rows(MAZE + line, (5, 3))) == steps
    with pytest.raises(Unsatisfied):
        build(MAZE + "require time(spawn, goal) >= 12 * 12", (5, 3))


@pytest.mark.parametrize("count", [1, 2, 30])
def test_the_number_of_pieces_is_steered(count):
    for seed in range(2):
        drawn = rows(MAZE + f"require pieces(wall) == {count}", (10, 10), seed)
        assert piece_count(cells_of(drawn, "#")) == count


def test_symmetry_is_steered():
    lines = 'Main -> repeat x 1 repeat y 1 either { air | surface }\nrequire symmetric("mirror")'
    drawn = rows(lines, (12, 8))
    assert all(row == row[::-1] for row in drawn) and 20 < "".join(drawn).count("#") < 76


def test_the_number_of_routes_is_steered():
    lines = """
        Main -> box bottom left (2, 1) surface  box bottom right (2, 1) surface
                inset x 3 repeat x 2 repeat y 2 spare box bottom (2, 1) platform
                box left (1, 100%) shift(0, 1) put(spawn)  box right (1, 100%) shift(0, 1) put(goal)
        require routes(spawn, goal) >= """
    one, three = ("".join(rows(lines + count, (18, 6))).count("==") for count in "13")
    assert 0 < one < three


def test_wang_meets_a_bound_on_a_count():
    lines = """
        block Trap edges()
          | ^ |
          | # |
        block Flat edges()
          | . |
          | # |
        Main -> wang(Trap, Flat)
        require count(spike) in 1..2
        """
    made = [rows(lines, (24, 2), seed)[0] for seed in range(6)]
    assert {row.count("^") for row in made} <= {1, 2} and len(set(made)) > 1


@pytest.mark.parametrize("seed", range(3))
def test_wang_joins_its_corridors_and_its_edges_still_match(seed):
    lines = PIPES + "Main -> wang(Straight, Bend, Fork, Stop)\n    require reachable"
    drawn = rows(lines, (18, 12), seed)
    assert piece_count(cells_of(drawn, ".")) == 1
    assert all(drawn[y - 1] == drawn[y] for y in range(3, 12, 3))
    assert all(row[x - 1] == row[x] for row in drawn for x in range(3, 18, 3))


@pytest.mark.parametrize("seed", range(3))
def test_overlapping_uses_only_the_samples_squares_and_obeys_a_requirement(seed):
    lines = SAMPLE + "Main -> wang overlapping (Rooms)\n"
    free, joined = (rows(lines + more, (22, 16), seed) for more in ("", "require reachable"))
    assert squares(free) <= sample_squares() >= squares(joined)
    assert piece_count(cells_of(joined, ".")) == 1 < len(squares(joined))
    assert set(joined[0] + joined[-1] + "".join(row[0] + row[-1] for row in joined)) == {"#"}


def test_overlapping_carries_on_from_drawn_cells(tmp_path):
    sketch = ["?" * 16] * 12
    sketch[5] = "????###.####????"
    (tmp_path / "start.txt").write_text("\n".join(sketch))
    drawn = rows(SAMPLE + 'level Main from "start.txt"\nMain -> wang overlapping (Rooms)', None)
    assert drawn[5][4:12] == "###.####" and squares(drawn) <= sample_squares()


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("wang overlapping (Rooms, size = 9)", "from 2 to 6"),
        ("wang overlapping (Rooms, colors = 2)", "takes blocks"),
        ("wang overlapping (Tiny)\nblock Tiny\n  | # . |", "at least 3 by 3"),
    ],
)
def test_overlapping_refuses(step, message):
    with pytest.raises(InputError, match=message):
        build(f"{SAMPLE}Main -> {step}")


def test_mend_runs_only_near_a_fault():
    lines = """
        Main -> box bottom (100%, 1) surface  box right bottom (2, tall) surface
                mend { where(y == 3 and air) platform }
        place 1 spawn on ground and x == 0
        require reachable
        param tall = 2
        """
    assert "=" not in "".join(rows(lines, (30, 8)))
    mended = rows(lines, (30, 8), tall=6)[~3]
    assert "=" in mended and "=" not in mended[:20]


def test_steering_never_passes_a_level_that_misses():
    dice = random.Random(1)
    for seed in range(8):
        steps, count = dice.randrange(10, 20), dice.randrange(3, 6)
        lines = f"require time(spawn, goal) >= {12 * steps}\n    require pieces(wall) <= {count}"
        drawn = rows(MAZE + lines, (7, 7), seed)
        assert way_length(drawn) >= steps and piece_count(cells_of(drawn, "#")) <= count
