"""`ok` means that something was judged."""

import json
import random

import pytest
from conftest import as_saved, build, check, run, write

import levelc
from levelc import InputError, Unsatisfied
from levelc.base import files
from levelc.compile import compiler

ROOM = """
    state keys = 0 in 0..1
    entity key { gives = keys }
    tile lock { solid, costs = keys }
    """
HALL = """
    entity ghost
    Main -> frame(border) { box middle top (2, 1) region ledge surface }
    place 2 spawn on ground and y == 1 apart 4
    """
NO_PLACE = "`ledge` holds no place to stand"


@pytest.mark.parametrize(
    ("line", "missing"),
    [
        ("reachable(places = ledge)", NO_PLACE),
        ("reachable(items = ghost)", "there is no `ghost`"),
        ("reachable(from = ghost)", "there is no `ghost`"),
        ("no_dead_ends(places = ledge)", NO_PLACE),
        ("no_dead_ends(from = ledge)", "`ledge` has nowhere safe to stand"),
        ("winnable", "there is no `goal`"),
        ("winnable(goals = spawn, places = ledge)", NO_PLACE),
        ("connected(ledge)", NO_PLACE),
        ("connected(ground, items = ghost)", "there is no `ghost`"),
        ("widest_jump(ghost) <= 3", "there is no `ghost`"),
        ("no_bypass", "there is no gate"),
        ("only_after(spawn, ghost)", "there is no `ghost`"),
        ("fair", "there is no `powerup`"),
        ("fair(ground and y > 9)", "`target` selects no cell"),
        ("risk_reward(spawn, ghost)", "there is no `ghost`"),
        ("time(spawn, goal) >= 1s", "there is no `goal`"),
        ("time(spawn, goal) <= 9s", "there is no `goal`"),
        ("spacing(spawn, goal) <= 5", "there is no `goal`"),
        ("visible(spawn, goal) >= 1", "there is no `goal`"),
        ("routes(spawn, goal) >= 2", "there is no `goal`"),
        ("spacing(spawn, goal) >= 5", "there is no `goal`"),
        ("no_sight(spawn, goal)", "there is no `goal`"),
        ("visible(spawn, goal) == 0", "there is no `goal`"),
        ("share(solid, among = ghost) < 50%", "there is no `ghost`"),
        ("count(spike, among = ghost) == 0", "there is no `ghost`"),
    ],
)
def test_a_line_with_nothing_to_judge_fails_unless_it_asks_not_to(line, missing, monkeypatch):
    monkeypatch.setattr("levelc.base.limits.DRAFTS", 2)
    with pytest.raises(Unsatisfied, match=f"has nothing to judge: {missing}") as caught:
        build(f"{HALL}require {line}".replace("\n    ", "\n"))
    assert caught.value.diagnostic.spans[0].text == f"require {line}"
    claim, space, bounds = line.rpartition(")") if ")" in line else (f"{line}(", ")", "")
    allowed = f"{claim}, allow_empty = true){bounds}".replace("(, ", "(")
    for lenient in f"require {allowed}", f"prefer {line}":
        level = build(f"{HALL}{lenient}\nrequire count(spawn) == 2".replace("\n    ", "\n"))
        verdict = next(iter(as_saved(level)["report"]["requirements"].values()))
        assert space and level.report.ok and verdict["missing"].startswith(missing)
        assert (verdict["ok"], verdict["judged"], verdict["skipped"]) == (False, False, True)
        assert as_saved(compiler.check(level)) == as_saved(level)


@pytest.mark.parametrize(
    "line",
    [
        "reachable(places = nowhere, items = nowhere)",
        "reachable(from = ground and x == 1)",
        "no_dead_ends",
        "count(goal) == 0",
        "share(spike) < 10%",
        "scarce_hazards",
    ],
)
def test_some_things_may_be_absent(line):
    (verdict,) = build(f"Main -> frame(border)\nrequire {line}").report.requirements.values()
    assert verdict.ok


@pytest.mark.parametrize(
    "line", ["fair", "even_odds", "spacing(spawn) >= 5", "no_sight(spawn)", "lit(nowhere)"]
)
def test_a_line_that_does_not_apply_is_skipped(line):
    level = build(f"Main -> frame(border)\nplace 1 spawn\nrequire {line}\nrequire reachable")
    *skipped, _ = level.report.requirements.values()
    assert level.report.ok and all(v.skipped and not v.ok for v in skipped)


@pytest.mark.parametrize(
    ("row", "line", "missing"),
    [
        ("#S....#", "reachable(places = nowhere)", "there is no place or item"),
        ("#S....#", "no_dead_ends(places = nowhere)", "there is no place to get out of"),
        ("#S#..S#", "fair(nowhere)", "no side can get to a target or an opponent"),
        ("#Sk#.G#", "only_after(goal, key)", "no known way leads to any of"),
    ],
)
def test_a_line_whose_parts_are_all_idle_has_nothing_to_judge(row, line, missing):
    lines = f'state on\nentity key {{ gives = on, char = "k" }}\nrequire {line}'
    level = check(f"#######\n{row}\n#######", lines if "k" in row else f"require {line}")
    (verdict,) = level.report.requirements.values()
    assert verdict.fails and verdict.missing.startswith(missing)


def test_the_solver_does_not_meet_a_line_by_deleting_its_subject():
    text = """
        Main -> frame(border) split x { 2: put(spawn), 1: optional surface, ~1: optional put(goal) }
        require winnable(places = nowhere)
        """
    for seed in range(6):
        level = build(text, seed=seed)
        assert level.report.attempts == 1 and level.report.requirements["winnable"].ok


def test_a_later_stage_may_bring_the_subject():
    text = (
        "Main -> frame(border) later decor put(goal)\nplace 1 spawn\nrequire winnable\nstage decor"
    )
    assert build(text).report.requirements["winnable"].ok


def test_the_error_tells_of_the_step_that_should_have_brought_it():
    with pytest.raises(Unsatisfied, match=r"(?s)no `goal`.*test.lg:3:\d+, this left no cells"):
        build("Main -> frame(border) inset 9 put(goal)\nplace 1 spawn\nrequire winnable")


def test_a_wall_with_no_inside_proves_nothing():
    fort = """
        use minecraft
        level Main size (17, 8, 17)
        Main -> box bottom (17, 1, 17) stone  box bottom middle (7, 4, 7) Fort
        Fort -> cobblestone  shift(0, 1, 0) inset x z 1 region yard YARD
        require enclosed(yard, wall = 2)
        """
    assert build(fort.replace("YARD", "air")).report.ok
    with pytest.raises(Unsatisfied, match="`yard` holds no place to stand"):
        build(fort.replace("YARD", "stone"))


@pytest.mark.parametrize(
    ("drawn", "options", "status", "said"),
    [
        ("X....X\nX.P.GX", "", 1, "there is no `spawn`"),
        ("X....X\nX.S..X", "", 0, "there is only one side"),
        ("X....X\nX.S..X", "--as win.lg", 1, "there is no `goal`"),
        ("X....X\nX.S..X", "--as platformer", 1, "no `require` lines"),
        ("X....X\nX.S..X", "--as alone.lg", 1, "nothing was judged"),
    ],
)
def test_check_passes_only_what_it_judged(drawn, options, status, said):
    write("win.lg", "use platformer\nrequire reachable\nrequire winnable")
    write("alone.lg", "use platformer\nrequire fair")
    command = "check", write("map.txt", f"XXXXXX\n{drawn}\nXXXXXX\n"), *options.split()
    shown, report = run(*command), run(*command, "--json")
    assert shown.returncode == report.returncode == status and said in shown.stdout + shown.stderr
    assert json.loads(report.stdout)["ok"] is (status == 0)
    assert "ok      fair" not in shown.stdout and "ok      winnable" not in shown.stdout


def test_repair_does_not_pass_what_it_could_not_judge():
    write("map.txt", "XXXXXX\nX.P.GX\nXXXXXX\n")
    with pytest.raises(Unsatisfied, match="there is no `spawn`"):
        levelc.repair("map.txt")


def test_in_random_maps_ok_means_that_there_was_a_start_and_a_goal():
    dice, seen = random.Random(5), set()
    for _ in range(40):
        row = [dice.choice(".SG#") for _ in range(5)]
        level = check(f"XXXXXXX\nX{''.join(row)}X\nXXXXXXX\n", "require winnable")
        verdict = level.report.requirements["winnable"]
        assert verdict.judged == ("S" in row and "G" in row)
        assert level.report.ok == verdict.ok and (verdict.judged or not verdict.ok)
        seen.add((verdict.judged, verdict.ok))
    assert len(seen) == 3


@pytest.mark.parametrize("pit", [3, 20])
def test_a_mario_level_starts_wherever_its_left_edge_has_ground(pit):
    rows = ["-" * 34] * 3 + ["--XX" + "-" * 30] * 2 + ["--XX" + "-" * pit + "X" * (30 - pit)]
    path = write("level.txt", "\n".join(rows))
    level = levelc.check(path, files.LIBRARIES / "mario_levels.lg", {"ends": "edges"})
    assert level.report.judged and level.report.ok == (pit == 3)


def test_a_way_that_fails_is_marked_where_it_ends():
    drawn = "........#...\n" * 6 + ".S......#.G.\n############\n"
    (fault,) = check(drawn, "require winnable").report.requirements["winnable"].violations
    assert fault.at == (7, 1, 0) and "the spawn at (1, 1)" in fault.message
    drawn = "XXXXXXXXXX\nXS.K.D.DGX\nXXXXXXXXXX\n"
    lines = ROOM.replace("{ gives", '{ char = "K", gives').replace("{ solid", '{ char = "D", solid')
    level = check(drawn, f"{lines}require winnable")
    assert [fault.at for fault in level.report.requirements["winnable"].violations] == [(6, 1, 0)]


def test_an_own_requirement_that_names_no_subject_is_skipped_if_all_are_empty():
    write("none.lp", "%! requirement none(what: cells)\nviolated(I,there,C) :- what(I,C).")
    (verdict,) = build("Main -> nothing\nrequire none(goal)").report.requirements.values()
    assert verdict.skipped and not verdict.ok


def test_an_own_requirement_can_say_that_it_judged_nothing():
    write(
        "tall.lp",
        """
        %! requirement tall(what: cells)
        %! uses grid
        %! says low "nothing is off the floor"
        %* A comment %* inside another *% is fine. *%
        high(I,C) :- what(I,C), position(C,_,Y,_), Y > 1.
        violated(I,too_high,C) :- high(I,C), position(C,_,Y,_), Y > 8.
        unjudged(I,low) :- tall(I), not high(I,_).
        """,
    )
    assert build("Main -> frame(border)\nrequire tall(border)").report.ok
    with pytest.raises(Unsatisfied, match="nothing to judge: nothing is off the floor"):
        build("Main -> frame(border) put(goal)\nrequire tall(goal)")


@pytest.mark.parametrize(
    ("body", "term"),
    [("X / Z >= 0", "X / Z"), ("N = X\\Z, N > 0", "X\\Z"), ("#sum { a,X : cell(X) } > 0", "a")],
)
def test_undefined_arithmetic_is_an_error(body, term):
    rule = f"violated(I,bad,C) :- mine(I), position(C,X,_,Z), {body}."
    write("mine.lp", f"%! requirement mine\n%! uses grid\n\n{rule}\n")
    with pytest.raises(InputError, match="is undefined") as caught:
        build("Main -> frame(border)\nrequire reachable\nrequire mine", size=(4, 3))
    (span,) = caught.value.diagnostic.spans
    assert (span.source.name, span.line, span.text) == ("mine.lp", 4, term)
    rule = rule.replace("position(C,X,_,Z)", "deep(C,X,Z)").replace("{ a,", "{ 1,")
    write(
        "mine.lp",
        f"%! requirement mine\n%! uses grid\n{rule}\ndeep(C,X,Z) :- position(C,X,_,Z), Z > 0.",
    )
    assert build("Main -> frame(border)\nrequire mine", size=(4, 3)).report.ok
