"""Layouts of drawn blocks, judged by reading the finished map."""

import random
from itertools import combinations, product

import pytest
from conftest import as_saved, build
from support import map_editors

from levelc.base.errors import InputError, Unsatisfied
from levelc.export.formats.text_file import lines_of

STEPS = ((1, 0), (-1, 0), (0, 1), (0, -1))


def block(name, rows, words=""):
    return f"block {name} {words}\n" + "".join(f"  | {row} |\n" for row in rows.split())


CROSS = block("Cross", "##.## #...# ..... #...# ##.##")
TUBE = block("Tube", "##### #...# ..... #...# #####")


def cells(record):
    return {(x + dx, y) for x, y, _, n in record["cells"] for dx in range(n)}


def chars(level):
    return {(x, y): c for y, row in enumerate(lines_of(level)[::-1]) for x, c in enumerate(row)}


def flooded(opened):
    found = [min(opened)]
    for x, y in found:
        found += [c for dx, dy in STEPS if (c := (x + dx, y + dy)) in opened and c not in found]
    return set(found)


def judged(level, drawings):
    """Each room is a drawing with some openings shut, and opens on others only by a connection."""
    saved, found = as_saved(level), chars(level)
    opened = {cell for cell, char in found.items() if char != "#"}
    rooms = [cells(region) for region in saved["regions"]]
    assert not any(a & b for a, b in combinations(rooms, 2))
    assert flooded(opened) == opened <= set().union(*rooms)
    crossings, doors = {}, set()
    for (a, first), (b, second) in combinations(enumerate(rooms), 2):
        for (x, y), (dx, dy) in product(first & opened, STEPS):
            if (x + dx, y + dy) in second & opened:
                crossings.setdefault((a, b), set()).update({(x, y), (x + dx, y + dy)})
                doors |= crossings[a, b]
    assert crossings == {(c["first"], c["second"]): cells(c) for c in saved["connections"]}
    for room in rooms:
        (left, low), (right, high) = min(room), max(room)
        border = {(x, y) for x, y in room if x in (left, right) or y in (low, high)}
        assert border & opened <= doors
        shown = (room - border) | (border & doors)
        assert any(
            (len(rows[0]), len(rows)) == (right - left + 1, high - low + 1)
            and all(rows[high - y][x - left] == found[x, y] for x, y in shown)
            for rows in drawings
        )
    return rooms, crossings


def random_room(rng):
    """Hollow, with a gap of its own width on each side of each slot, and a ladder to tell it by."""
    width, height = 6 * rng.randint(1, 2), 5 * rng.randint(1, 2)
    rows = [["#"] * width] + [["#", *"." * (width - 2), "#"] for _ in range(height - 2)]
    rows.append(["#"] * width)
    for x, y in product(range(0, width, 6), (0, -1)):
        for at in range(x + rng.randint(1, 2), x + rng.randint(3, 5)):
            rows[y][at] = "."
    for y, x in product(range(0, height, 5), (0, -1)):
        for at in range(y + rng.randint(1, 2), y + rng.randint(3, 4)):
            rows[at][x] = "."
    rows[rng.randrange(1, height - 1)][rng.randrange(1, width - 1)] = "H"
    return ["".join(row) for row in rows]


@pytest.mark.parametrize("seed", range(24))
def test_random_blocks_meet_by_their_exits(seed):
    rng = random.Random(seed)
    drawings = [random_room(rng) for _ in range(5)]
    loops, spare, turn = (rng.random() < 0.5 for _ in range(3))
    text = "".join(block(f"B{n}", " ".join(rows), "flip x") for n, rows in enumerate(drawings))
    text += f"""let all = (B0, B1, B2, B3, B4)
Main -> surface  {"flip x" * turn} layout(6, 5, loops = {str(loops).lower()}) {{
  room(all)  times 2 room(all)  branch {{ times 2 room(all) }}  room(all)  {"room spare (all)" * spare} }}
"""
    flips = [[row[::-1] for row in rows] for rows in drawings]
    rooms, crossings = judged(build(text, (37, 27), seed), drawings + flips)
    assert {(0, 1), (1, 2), (2, 3), (3, 4), (2, 5)} <= crossings.keys()
    assert len(rooms) > 6 if spare else len(rooms) == 6
    assert loops or len(crossings) == len(rooms) - 1


RING = "Main -> layout(5, 5{}) {{ room(Cross)  times 3 room(Cross) }}\n" + CROSS


def test_exits_that_happen_to_meet_are_a_loop_unless_a_requirement_forbids_it():
    text = RING.format(", loops = ladder, via = platform")
    level = build(text, (10, 10))
    assert len(level.connections) == 4
    assert sorted(c for c in chars(level).values() if c in "H=") == [*"======HH"]
    level = build(text + "require count(ladder) == 0", (10, 10))
    assert len(level.connections) == 3 and [*chars(level).values()].count("#") == 4 * 14 + 2


@pytest.mark.parametrize("seed", range(8))
def test_the_solver_swaps_blocks_and_a_loop_goes_with_its_exits(seed):
    bends = ["##.## #...# #.H.. #...# #####", "##.## #...# ..H.. #...# #####"]
    spiked = "##.## #...# ..... #.^.# ##.##"
    text = "Main -> layout(5, 5, choices = 9) { times 4 room((Spiked, Bend, Tee)) }\n"
    text += block("Spiked", spiked, "weight 50") + "require count(spike) == 0\n"
    text += block("Bend", bends[0], "turn") + block("Tee", bends[1], "turn")
    drawings = [rows.split() for rows in bends]
    for _ in range(3):
        drawings += [[*map("".join, zip(*rows[::-1], strict=True))] for rows in drawings[-2:]]
    level = build(text, (10, 10), seed)
    judged(level, drawings)
    assert level.report.attempts == 1


def test_words_place_rooms_and_steps_run_in_them():
    text = """Main -> surface layout(5, 5) {
      room top (Cross) { region start put middle (spawn) }
      room bottom (Cross) { region hall(depth = index) nothing }
      room left (Cross, via = Gate, cap = border) { inset 1 put right top (goal) } }
Gate -> box right (1, 1) ladder
"""
    level = build(text + CROSS, (10, 10))
    assert lines_of(level) == [
        "##########",
        "######...#",
        "######.S.#",
        "######...#",
        "#######.##",
        "##X####.##",
        "#G..##...#",
        "X...H....#",
        "#...##...#",
        "##X#######",
    ]
    assert [(r.name, r.attributes) for r in level.regions] == [
        ("start", {}),
        ("hall", {"depth": 1}),
        ("room", {}),
    ]


def test_a_tile_marks_the_exits_and_other_openings_stay():
    text = "Main -> layout(5, 5, exits = ladder, cap = Plug) { room(Open)  room(Open) }\n"
    text += "Plug -> border\n" + block("Open", "#...# ..... H...H ..... #####")
    assert lines_of(build(text, (10, 5)))[:3] == ["#...##...#", "..........", "X...HH...X"]


def test_exits_can_be_left_uncapped():
    text = "Main -> layout(5, 5, cap = false) { room(Tube)  room(Tube) }\n" + TUBE
    assert lines_of(build(text, (10, 5)))[2] == "." * 10


def test_rooms_from_tiled_and_ldtk_meet():
    """In both editors, an empty cell is undrawn."""
    rows = "##### #...# ..... #...# #####"
    map_editors.tmx("a.tmx", (5, 5), map_editors.layer("Walls", rows))
    digits = rows.replace("#", "1").replace(".", "0")
    map_editors.ldtk("b.ldtk", map_editors.ldtk_level("B", 0, 0, digits))
    text = """import surface(layer = "Walls")
block A from "a.tmx"
block B from "b.ldtk"
Main -> surface  layout(5, 5) { room(A)  room(B) }
"""
    level = build(text, (10, 5))
    judged(level, [rows.split()])
    assert lines_of(level)[2] == "#........#"


def test_a_rule_as_the_first_argument_is_still_the_passage():
    text = "Main -> surface  layout(4, 5) { room Cell  room(Door) Cell  room(platform) Cell }\n"
    found = chars(build(text + "Door -> ladder\nCell -> inset 1 region cell air"))
    assert sorted(c for c in found.values() if c in "H=") == [*"==HH"]


@pytest.mark.parametrize(
    ("steps", "error"),
    [
        ("layout(5, 5) { room(Tube)  room top (Cross) }", "no exit of this room's blocks can meet"),
        ("layout(5, 5) { room(Tube)  room(High) }", "no exit of this room's blocks can meet"),
        ("layout(5, 5, wide = 2) { room(Tube)  room(Tube) }", "room before, by 2 cells"),
        ("layout(5, 5) { room(Tube)  room spare (High) }", "can meet"),
        ("layout(4, 5) { room(Tube) }", "`Tube` is 5x5, which isn't a whole number of slots"),
        ("layout(0, 5) { room(Tube) }", "at least 1 cell"),
        ("layout(5, 5) { room(Tube)  room region cell air }", "every room .* or none"),
        ("layout(5, 5) { room spare (Tube) }", "joined to no other"),
        ("layout(5, 5) { room region a air  room spare air }", "needs blocks"),
        ("layout(5, 5, cap = border) { room region a air }", "`cap` has no effect"),
        ("layout(5, 5) { room(3) }", "a block"),
        ("layout(5, 5) { room((Tube, surface)) }", "a block"),
        ("layout(5, 5, exits = spawn) { room(Tube) }", "a tile or a trait"),
        ("layout(5, 5, choices = 0) { room(Tube) }", "from 1 to 100"),
        ("layout(5, 5, cap = 3) { room(Tube) }", "a rule, a block, a tile"),
        ("layout(5, 5) { room(Bare) }", "no solid tile on its border"),
        ("layout(5, 5) { room(Never) }", "weight of 0"),
    ],
)
def test_errors(steps, error):
    text = f"Main -> {steps}\n{CROSS}{TUBE}" + block("High", "##### ..... #...# #...# #####")
    text += block("Bare", "..... " * 5) + block("Never", "##### " * 5, "weight 0")
    with pytest.raises(InputError, match=error):
        build(text, (15, 15))


@pytest.mark.parametrize("size", [(10, 10), (4, 4)])
def test_rooms_that_do_not_fit_fail_the_draft(size):
    with pytest.raises(Unsatisfied, match="3 rooms couldn't be fitted"):
        build("Main -> layout(5, 5) { times 3 room(Tube) }\n" + TUBE, size)
