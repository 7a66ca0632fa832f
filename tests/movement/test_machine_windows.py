"""Input windows among machines, where each move is played and mistimed in place."""

import pytest
from conftest import check
from support.courses import course, demand, stepping_stones

import levelc


@pytest.mark.parametrize("floor", ["########.....CCCC####", "####>>>>.....########"])
def test_a_late_jump_among_machines_is_not_saved_by_coyote_time(floor):
    level = check(course(floor), "use machines\nmovement runner(coyote = 0.1)", routes=True)

    def arrives(frame):
        inputs = ((frame, 4800, ""), (1, 4800, "J"), (90, 4800, ""))
        *_, last = levelc.replay(level, level.routes[0]._replace(inputs=inputs))
        return last[0] > 14 * 36_000 and last[1] > 0

    assert abs(levelc.difficulty(level)[0].window - sum(map(arrives, range(20, 90)))) <= 1


@pytest.mark.parametrize("frames", [9, 18])
def test_a_jump_from_a_crumbling_tile_must_come_before_it_goes(frames):
    shaft = "\n".join(f"#{char}#" for char in "#..G=..c.S#")
    lines = f'tile cloud {{ one_way, crumbles = {frames}, returns = 2s, char = "c" }}'
    assert frames - 2 <= demand(shaft, lines).window <= frames


LASER = 'use machines\ntile laser {{ deadly, blinks = {}, char = "l" }}\n'


@pytest.mark.parametrize(
    ("rows", "lines", "most"),
    [
        # Each figure is the most frames in a row that trying every frame finds, by fixed inputs.
        (
            "^^^^^^^^^^^^^^^^ . . S..............G ####CCCC..CCCC##",
            "use machines\nmovement runner(hop = 1.5)",
            3,
        ),
        ("S.... ##C## " + "##.## " * 7 + "##l## ....G #####", LASER.format("(60, 15, 60)"), 11),
        ("############ S..llllll..G ############", LASER.format("(1s, 1s)"), 12),
    ],
)
def test_no_input_among_machines_goes_untimed(rows, lines, most):
    width = max(map(len, rows.split()))
    assert (
        0 < demand("\n".join(row.ljust(width, ".") for row in rows.split()), lines).window <= most
    )


def test_what_follows_a_refill_counts_against_the_start():
    rows = ["." * 12 + "l" + "." * 7] * 6 + ["S...........l......G", "####...........#####"]
    rows[3] = rows[3][:9] + "R" + rows[3][10:]
    lines = LASER.format("(60, 7)") + "movement runner(dash = 4)"
    assert 0 < demand("\n".join(rows), lines).window <= 7


def test_saws_narrow_a_landing_on_a_belt_as_they_do_on_a_floor():
    belt, floor = (
        demand(course(f"####{tile * 12}####", "S.....***.***", 4), "use machines").window
        for tile in ">#"
    )
    assert abs(belt - floor) <= 1


@pytest.mark.parametrize(
    ("drawn", "runner", "most"),
    [
        (course("#####" + "^" * 13 + "######", "S...........R", 8), "air_jumps = 1", 4),
        ("#" * 26 + "\n" + course("########^^^^^^" + "#" * 12, "S........R", 0), "dash = 4", 5),
    ],
)
def test_a_move_after_a_refill_is_timed(drawn, runner, most):
    assert 0 < demand(drawn, f"use machines\nmovement runner({runner})").window <= most


def test_a_mistimed_hop_must_still_touch_its_target():
    rows = ["." * 11 + "G" + "." * 13, *["." * 25] * 6, "S" + "." * 24, "##????.......???????#####"]
    lines = "use machines\nmovement runner(air_jumps = 1, jump = 3.15)"
    crumbling, plain = (demand("\n".join(rows).replace("?", tile), lines).window for tile in "C#")
    assert 0 < crumbling <= plain


def test_a_stop_between_two_hazards_that_take_turns_is_timed():
    lasers = """
        use machines
        tile first { deadly, blinks = (3s, 2s), char = "a" }
        tile second { deadly, blinks = (3s, 2s, 2.5s), char = "b" }
    """
    # The safe strip is exactly 3 frames long at a run, so up to 4 frames end within it.
    assert 0 < demand("#############\nS....a.b....G\n#############", lasers).window <= 4


def test_the_most_forgiving_way_through_a_refill_counts_and_no_dash_starts_within_another():
    rows = ["." * 26] * 5 + ["." * 13 + "R" + "." * 12, "." * 26, "S" + "." * 24 + "G"]
    rows += ["#" * 7 + "." * 12 + "#" * 7] + ["." * 26] * 3
    lines = "use machines\nmovement runner(coyote = 0.1, dash = 4)"
    level = check("\n".join(rows), lines, routes=True)

    def arrives(first, second):
        """After a jump from the edge, with so many frames before each dash."""
        presses = (47, ""), (1, "J"), (first, ""), (1, "X"), (second, ""), (1, "X"), (70, "")
        route = level.routes[0]._replace(inputs=tuple((n, 4800, keys) for n, keys in presses))
        return any(x > 19 * 36_000 and y == 4 * 36_000 for x, y in levelc.replay(level, route))

    widest = max(sum(arrives(first, n) for n in range(1, 40)) for first in range(8, 42))
    assert widest - 2 <= levelc.difficulty(level)[0].window <= widest


@pytest.mark.parametrize("runner", ["", "coyote = 0.1", "hop = 1.5", "dash = 3", "air_jumps = 1"])
def test_floors_are_no_more_forgiving_if_they_crumble(runner):
    """The moves between plain floors come from the list, and are played by another body."""
    lines = 'tile slow { solid, crumbles = 2s, returns = 1s, char = "c" }'
    lines += f"\nmovement runner({runner})"
    pairs = [
        [demand(stepping_stones(f"{runner}{n}").replace("?", tile), lines).window for tile in "#c"]
        for n in range(4)
    ]
    both = [pair for pair in pairs if all(pair)]
    assert both and all(crumbling <= plain + 1 for plain, crumbling in both)


def test_a_refill_eases_a_gap_that_can_just_be_crossed_without_it():
    rows = ["." * 20] * 3 + ["." * 9 + "?" + "." * 10] + ["." * 20] * 2 + ["S" + "." * 18 + "G"]
    drawn = "\n".join([*rows, "####" + "^" * 11 + "#####"])
    lines = "use machines\nmovement runner(coyote = 0.1, dash = 4, aimed_dash = true)"
    bare, eased = (demand(drawn.replace("?", thing), lines).window for thing in ".R")
    assert 0 < bare < 10 < eased


@pytest.mark.parametrize(
    ("things", "floor"), [("S.....G...", "..."), ("S............G", "....###")]
)
def test_a_refill_that_gives_nothing_does_not_ease_the_stop_below_it(things, floor):
    sky = "." * len(things)
    drawn = "\n".join([sky[:6] + "?" + sky[7:], sky, sky, things, "####..#" + floor])
    bare, refilled = (demand(drawn.replace("?", thing), "use machines").window for thing in ".R")
    assert refilled == bare < 15


def test_a_fall_through_a_crumbling_floor_needs_a_stop_wholly_over_the_hole():
    """The hole is 3 frames wider than the body, at a run."""
    shaft = "S.... ##C## " + "##.## " * 9 + "##l## ....G #####"
    assert 3 <= demand("\n".join(shaft.split()), LASER.format("(60, 15, 60)")).window <= 4


def test_steering_round_an_overhang_is_timed_beside_a_machine_too():
    rows = ["..?..", ".....", ".....", "..G..", "..##.", ".S^..", "####."]
    bare, beside = (demand("\n".join(rows).replace("?", c), "use machines").window for c in ".R")
    assert beside == bare < 30


@pytest.mark.parametrize(
    ("rows", "first", "more", "most"),
    [
        # Each figure is the widest that trying every frame finds.
        ("S.a.b.G #######", "solid", "", 4),
        ("S.a.b.G #######", "hurts", "", 4),
        ("S.awwb.G ########", "deadly", "push = -7", 13),
        ("S.a..b.G ###w####", "deadly", "solid, crumbles = 0.5s, returns = 9s", 11),
        ("S...a..b.G #w########", "deadly", "solid, crumbles = 0.5s, returns = 9s", 12),
    ],
)
def test_getting_to_stand_between_any_two_dangers_is_timed(rows, first, more, most):
    lines = f"""
        use machines
        tile first {{ {first}, blinks = (8s, 2s), char = "a" }}
        tile second {{ deadly, blinks = (8s, 2s, 5s), char = "b" }}
        tile third {{ {more or "solid"}, char = "w" }}
    """
    drawn = "\n".join(["#" * len(rows.split()[0]), *rows.split()])
    assert 0 < demand(drawn, lines).window <= most


@pytest.mark.parametrize(
    "rows",
    [
        pytest.param("###G## ###=## ##^.^# S.ll^# ######", id="after a walk"),
        pytest.param(".......# " * 4 + "S...lll# ##..===# ####^.^# #####G## ########", id="a jump"),
    ],
)
def test_a_hurried_stop_at_a_narrow_shaft_is_timed(rows):
    """The shaft is 3 frames wider than the body, at a run."""
    lines = LASER.format("(1s, 2s)") + "movement runner(drop = true)"
    assert 3 <= demand("\n".join(rows.split()), lines).window <= 4


@pytest.mark.parametrize(
    ("rows", "lines", "most"),
    [
        # Each figure is the widest that trying every frame finds.
        ("###G### ###=### ##^.^## ##^.^## S...... ##..... ##..... ##^T^^^", "use elements", 8),
        ("###.### ##^G^## S.....^ #>>>>>#", "movement runner(margin = 0)", 10),
        (
            "####### ###..G# ###.### ##^.^## ##^.^## S.....# ##.L..# ##^^^^#",
            "entity lift { width = 3, path = (0, 5), speed = 5, pause = 18 }",
            4,
        ),
    ],
    ids=["a spring", "a belt", "a lift"],
)
def test_lining_up_is_timed_where_nobody_can_take_their_time(rows, lines, most):
    assert 0 < demand("\n".join(rows.split()), f"use machines\n{lines}").window <= most


@pytest.mark.parametrize(
    ("rows", "most"),
    [
        ("####### Si#G.o^ #####>#", 12),
        ("####### ...#... ...#... S.D#D.G #TT####", 1),
        ("####### S.D^D.G #>>####", 12),
    ],
    ids=["onto a belt", "from a spring", "from a belt"],
)
def test_a_link_is_timed_where_nobody_can_stand(rows, most):
    lines = """
        use machines
        use elements
        entity way_in { acts_as = "link", to = "way_out", char = "i" }
        entity way_out { char = "o" }
    """
    assert 0 < demand("\n".join(rows.split()), lines).window <= most
    assert demand("\n".join(rows.replace(">", "#").replace("T", "#").split()), lines).window == 30
