"""A requirement gets help because its header asks, and help never decides a verdict."""

import json
import random
import re
from pathlib import Path

import clingo
import pytest
from conftest import as_saved, build, check, write

import levelc
from levelc import tournament
from levelc.base import files, limits
from levelc.base.errors import Source
from levelc.compile import compiler, report_builder
from levelc.language.lp_header import HEURISTICS, read_header
from levelc.query.world import World
from levelc.solve import engine, requirement_solver
from levelc.solve.heuristics import ESTIMATES, TIE_BREAKERS
from levelc.solve.sandbox import is_stratified
from levelc.solve.tile_estimates import TILE_ESTIMATES
from levelc.tools.repair import search
from levelc.tools.repair.estimates import TILE_HEURISTICS
from levelc.tools.repair.task import AllowedChanges
from levelc.tournament.assessment import assess_seed

NOBODY_LOW = "violated(I,low,S) :- my_fair(I), team(S,_), position(S,_,1,_).\n%! uses grid\n"


def bundled(name):
    return files.read_source(files.CONSTRAINTS / f"{name}.lp").text


def copy(name, edit=lambda text: text):
    """Write my_NAME.lp, in which each argument has another name too."""
    text = bundled(name)
    for own in read_header(Source(f"{name}.lp", text)).parameters:
        # Not where it is a label in a call, a part of a message, or a reason of the same name.
        text = re.sub(rf"(?<![`\w]){own}\b(?! = )(?!\(I,\w+,\w+,)", f"{own}_2", text)
    text = re.sub(rf"(?<!\w){name}\((?=I\)|\s|\w+_2:)", f"my_{name}(", text)
    write(f"my_{name}.lp", edit(text))


def with_copies(lines):
    """The same lines of grammar, with renamed copies of the files that have a heuristic."""

    def renamed(match):
        if "%! heuristic" not in bundled(match[2]):
            return match[0]
        copy(match[2])
        return f"{match[1]}my_{match[2]}" + re.sub(r"(\w+) = ", r"\1_2 = ", match[3])

    return re.sub(r"^((?:require|prefer) +)(\w+)(.*)", renamed, lines, flags=re.MULTILINE)


def copied_grammar(name):
    text = files.read_source(files.GRAMMARS / f"{name}.lg").text
    assert with_copies(text) != text
    return write("copied.lg", with_copies(text))


@pytest.fixture
def counted(monkeypatch):
    """Calls a function, and gives its result and the number of times that it ran the solver."""
    calls = []

    def solve(problem):
        calls.append(problem)
        return engine.solve(problem)

    monkeypatch.setattr(requirement_solver, "solve", solve)

    def run(function, *arguments):
        calls.clear()
        return function(*arguments), len(calls)

    return run


def test_every_heuristic_has_one_implementation():
    searching = TILE_ESTIMATES.keys() - {"travel_time"}  # That one guides placing too.
    assert sorted([*ESTIMATES, *TIE_BREAKERS, *TILE_HEURISTICS, *searching]) == sorted(HEURISTICS)


@pytest.mark.parametrize(
    ("grammar", "given"),
    [("arena", {"symmetry": "none"}), ("arena", {"players": "3"}), ("tower", {})],
)
def test_renamed_copies_build_the_same_level_with_the_same_work(grammar, given, counted):
    original, calls = counted(compiler.build, grammar, "2", given)
    level, own_calls = counted(compiler.build, copied_grammar(grammar), "2", given)
    assert level.report.requirements["my_fair"].ok
    assert (level.fingerprint, own_calls) == (original.fingerprint, calls)
    assert level.report.players == original.report.players


@pytest.mark.parametrize(
    "line", ["require spacing(spawn) >= 11", "require time(spawn, goal) <= 30"]
)
def test_so_do_renamed_measures_and_it_is_the_heuristic_that_helps(line, counted):
    start = "Main -> box bottom (100%, 1) surface\nplace 1 goal\nstage cast\nplace 4 spawn\n"
    original, calls = counted(build, start + line, (40, 3))
    level, own_calls = counted(build, start + with_copies(line), (40, 3))
    assert (level.fingerprint, own_calls) == (original.fingerprint, calls)
    (path,) = Path().glob("my_*.lp")
    path.write_text(path.read_text("utf-8").replace("%! heuristic", "%"), "utf-8")
    lines = start + line.replace("require ", "prefer my_")
    assert counted(build, lines, (40, 3))[1] > calls


@pytest.mark.parametrize("lines", ["require reachable\nrequire no_dead_ends", "require winnable"])
def test_renamed_copies_get_the_same_repair(lines, counted):
    drawn = "............\n..........G.\n" + ".........###\n" * 8 + "S........###\n############"

    def repair(lines):
        level = check(drawn, lines)
        return search.repair(level, AllowedChanges.of_everything(level)).report.decisions

    expected = counted(repair, lines)
    assert len(expected[0]) > 1 and counted(repair, with_copies(lines)) == expected


def test_a_renamed_copy_makes_the_same_pool():
    (entry,) = tournament.make(copied_grammar("starter"), "pool", 1, "5", reserve=0)["maps"]
    original = assess_seed("starter", str(entry["seed"]), {}).entry
    assert entry["fingerprint"] == original["fingerprint"]
    assert entry["verdicts"] == original["verdicts"] and entry["verdicts"]["free_for_all"]


FLOOR = "Main -> box bottom (100%, 1) surface\n"
MATCH = "place 2 spawn\nplace 1 powerup\nrequire my_fair(simulated_2 = false)"


def test_a_stricter_rule_is_never_passed_by_its_heuristic(monkeypatch):
    monkeypatch.setattr(limits, "DRAFTS", 1)
    copy("fair", lambda text: text + NOBODY_LOW)
    with pytest.raises(levelc.Unsatisfied, match="`my_fair` fails at"):
        build(FLOOR + MATCH, (21, 3))
    verdict = build(FLOOR + MATCH.replace("require", "prefer"), (21, 3)).report.requirements
    assert "low" in {violation.reason for violation in verdict["my_fair"].violations}


def test_a_pool_judges_line_ups_by_the_edited_rule():
    spawns = "".join(f"where(x == {x} and y == 1) spawn\n  " for x in (0, 3, 29, 32))
    grammar = write(
        "g.lg",
        f"use platformer\nlevel Main size (33, 3)\n{FLOOR}  {spawns}"
        "where(x == 16 and y == 1) powerup\nprefer my_fair(simulated_2 = false)",
    )
    copy("fair")
    assert assess_seed(grammar, "1", {}).entry["verdicts"]["1v1"] == [[1, 4], [2, 3]]
    copy("fair", lambda text: text + NOBODY_LOW.replace("S,_,1,_", "S,0,_,_"))
    assert assess_seed(grammar, "1", {}).entry["verdicts"]["1v1"] == [[2, 3]]


def test_a_heuristic_that_asks_more_than_the_rules_is_pointed_out():
    copy("no_sight", lambda text: text.replace("sees(I,A,B),", "sees(I,A,B), A < 0,"))
    with pytest.raises(levelc.Unsatisfied, match="`%! heuristic` line may still ask for more"):
        build(FLOOR + "place 2 spawn\nrequire my_no_sight(spawn)", (5, 3))


def test_a_heuristic_needs_only_some_arguments():
    write(
        "even.lp",
        """
        %! requirement even(prize: cells, _all: cells = spawn, _none: share = 0, _slack: whole = 0)
        %! uses times(_all, prize)
        %! heuristic fairness(prize, _none, _slack)
        violated(I,late,S) :- prize(I,C), time(I,S,C,T), time(I,_,C,U), U < T.
        """,
    )
    level = build(FLOOR + "place 2 spawn\nplace 1 powerup\nrequire even(powerup)", (41, 3))
    assert level.report.ok and len({player.nearest_powerup for player in level.report.players}) == 1


def test_a_copy_sets_the_tolerance_of_a_tie():
    def first(lines):
        level = check("S..P.....S\n##########", lines)
        world = World.of(level)
        cells = [cell for kind, cell, *_ in world.entities if kind == "powerup"]
        return report_builder.first_teams(world, level.requirements, cells)[0].tolist()

    assert first(with_copies("require fair")) == [0]
    assert first(with_copies("require fair(frames = 100)")) == [-1]


def test_the_hint_for_a_level_with_state_names_the_copy():
    keys = 'state keys = 0 in 0..1\nentity key { char = "K", gives = keys }\n'
    copy("fair")
    with pytest.raises(levelc.InputError, match="add `simulated_2 = false` to `my_fair`"):
        build(keys + FLOOR + "place 2 spawn\nplace 1 powerup\nrequire my_fair", (21, 3))


def test_a_saved_level_with_an_edited_copy_from_0_3_0_still_checks():
    saved = Path(__file__).parents[1] / "saved"
    old = json.loads((saved / "event-0.3.0/secret.json").read_text("utf-8"))
    (texts,) = (part for part in old.values() if "% No side" in str(part))
    write("fair.lp", texts["levelc:fair.lp"].replace("0.75s", "0.25s"))
    level = build(FLOOR + MATCH.replace("my_fair(simulated_2", "fair(simulated"), (21, 3))
    assert "heuristic" not in level.requirements[0].program
    write("old/level.json", json.dumps(as_saved(level)))
    Path("fair.lp").unlink()
    assert compiler.check(levelc.load("old/level.json")).report.requirements["fair"].ok


def test_stratified_rules_have_an_answer():
    assert all(is_stratified(files.read_source(path)) for path in files.CONSTRAINTS.glob("*.lp"))
    dice, outcomes = random.Random(1), set()
    heads = ["{}", "{}", "{}", "{}", "{}", "-{}", "2 {{ {} }}", "not {}", "1 > 2"]
    bodies = ["{}", "not {}", "#count {{ 1 : {} }} = 0", "#false : {}", "{{ {} }} 0", "1 < 2"]
    for _ in range(400):
        parts = (dice.choice(forms).format(dice.choice("abc")) for forms in [heads, bodies] * 3)
        text = "{} :- {}.\n{} :- {}.\n{} :- {}.".format(*parts)
        control = clingo.Control(["--warn=none"])
        control.add("base", [], text)
        control.ground([("base", [])])
        outcome = is_stratified(Source("t.lp", text)), control.solve().satisfiable
        assert outcome != (True, False), text
        outcomes.add(outcome)
    assert len(outcomes) == 3
