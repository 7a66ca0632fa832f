"""Users' .lp files, and what keeps a stranger's grammar harmless."""

import os
import sys

import pytest
from conftest import build, check, faults, rows, run, write

import levelc
from levelc.compile import compiler, level_reader

HIGH = """
    %! requirement high(what: cells, least: whole = 2)
    %! uses grid
    %! says too_low "is too low"
    ok(I,C) :- what(I,C), position(C,_,Y,_), least(I,L), Y >= L.
    violated(I,too_low,C) :- what(I,C), not ok(I,C).
"""


def test_one_file_builds_checks_and_points():
    write("high.lp", HIGH)
    level = build("Main -> nothing\nplace 14 powerup on air\nrequire high(powerup, least = 4)")
    assert {entity.at[1] for entity in level.entities} == {4}
    (violation,) = (
        check("P.\n..\n.P", "require high(powerup)").report.requirements["high"].violations
    )
    assert violation[:3] == ("too_low", (1, 0, 0), "powerup is too low")


def test_a_saved_level_carries_its_constraint():
    write("high.lp", HIGH)
    levelc.save(build("Main -> put top (powerup)\nrequire high(powerup)"), "level.json")
    os.remove("high.lp")
    assert levelc.check("level.json").report.requirements["high"].ok


def test_files_keep_their_predicates_to_themselves():
    write("high.lp", HIGH)
    write(
        "other.lp",
        "%! requirement other\n%! uses grid\n#const n = 5.\nok(0,C) :- cell(C), C <= n.\n:- not ok(0,0).",
    )
    assert faults(check("..\n.P", "require high(powerup)\nrequire other")) == {("high", "too_low")}


def test_a_plain_integrity_constraint_steers_and_reports_its_line():
    write("calm.lp", "%! requirement calm\n%! uses tiles\n:- has(_,deadly).")
    assert rows("Main -> optional spike\nrequire calm", (2, 1)) == [".."]
    assert faults(check("^.", "require calm")) == {("calm", "line_3")}


def test_choice_rules_look_for_a_witness():
    write(
        "coloured.lp",
        """
        %! requirement coloured(what: cells, colours: whole)
        %! uses grid
        1 { paint(I,C,1..N) } 1 :- what(I,C), colours(I,N).
        violated(I,clash,C) :- paint(I,C,K), paint(I,D,K), beside(C,D).
        """,
    )
    assert check("###", "require coloured(solid, 2)").report.ok
    assert not check("###", "require coloured(solid, 1)").report.ok
    assert not check("###", "require coloured(solid, 0)").report.ok


def test_the_documented_facts():
    write(
        "facts.lp",
        """
        %! requirement facts(label: text = "a \\\\ b", lit: flag = true)
        %! uses grid, tiles, entities, regions, moves, ledges, on_ledge, teams
        seen :- extent(4,2,1), position(C,0,1,0), entity(C,spawn), team(C,1), region(C,home),
                above(C,D), tile(D,surface), has(D,solid), beside(C,E), place(E), move(C,E),
                on_ledge(E,C), ledge(C), label(_,_), lit(_,true).
        :- not seen.
        """,
    )
    assert build(
        "Main -> split y { 1: surface, 1: region home put left (spawn) }\nrequire facts", (4, 2)
    ).report.ok


def test_words_in_comments_and_text_are_harmless():
    write(
        "talk.lp",
        '%! requirement talk\n% #script\n%* #include "x". *%\nviolated(I,"#script @",none) :- talk(I).',
    )
    assert faults(check("#", "require talk")) == {("talk", "#script @")}


@pytest.mark.parametrize(
    "target", ['"../secret"', '"{root}/secret"', '"inner/../../secret"', "link"]
)
def test_nothing_outside_the_folder_is_read(target, tmp_path):
    write("secret.lg", "the secret text")
    write("shared/g.lg", f"use {target.format(root=tmp_path.as_posix())}")
    if target == "link":
        if sys.platform == "win32":
            pytest.skip("making links needs a privilege on Windows")
        os.symlink("../secret.lg", "shared/link.lg")
    with pytest.raises(levelc.InputError, match="outside the grammar's folder") as caught:
        compiler.build("shared/g.lg", "1", {})
    assert "secret text" not in str(caught.value)


def test_python_files_beside_a_grammar_are_not_imported():
    for name in ("numpy", "lark", "clingo", "levelc"):
        write(f"{name}.py", "open('ran', 'w').close()")
    assert run("build", write("g.lg", "use starter")).returncode == 0
    assert not os.path.exists("ran")


def test_control_codes_never_reach_the_terminal():
    result = run("build", write("g.lg", 'let a = "\x1b[2J" oops'))
    assert result.returncode == 2 and "\x1b" not in result.stderr


@pytest.mark.parametrize(
    ("rules", "budget", "message"),
    [
        ("n(1..2000000000).", levelc.Budget(megabytes=200), "memory limit of 200 MB"),
        (
            "m(1..3000). n(A) :- m(A), m(B), m(C), A*B*C < 0.",
            levelc.Budget(seconds=1.5),
            "time limit of 1.5 s",
        ),
    ],
)
def test_a_file_that_explodes_is_stopped_and_work_goes_on(rules, budget, message):
    write("boom.lp", f"%! requirement boom\n{rules}\n:- n(0).")
    with pytest.raises(levelc.BudgetError, match=message):
        levelc.build(write("g.lg", "use starter\nrequire boom"), budget=budget)
    assert levelc.build("starter").report.ok


def test_a_preference_with_no_solution_is_only_dropped():
    write(
        "one.lp",
        "%! requirement one(what: cells)\n1 { some(I,C) : what(I,C) } 1 :- one(I).\n:- some(_,0).",
    )
    assert faults(build("Main -> optional surface\nprefer one(goal)")) == {("one", "no_solution")}


def test_a_saved_level_cannot_name_a_file_to_read(tmp_path):
    secret = str(tmp_path / write("secret.txt", "the secret text"))
    level = build("Main -> nothing")
    level.recipe.update(grammar=secret, sources={f"levelc:{secret}.lg": ""})
    with pytest.raises(levelc.InputError, match="add --as GRAMMAR"):
        level_reader.lend(level, None, {"jump": "4"})


def test_a_batch_goes_on_past_a_seed_that_explodes():
    write("boom.lp", "%! requirement boom(size: whole)\nn(1..N*1000) :- size(_,N).\n:- n(0).")
    write("g.lg", "level M size (1, 1)\nM -> air\nrequire boom(pick(0, 2000000))")
    outcomes = levelc.build_many("g.lg", range(4), jobs=1, budget=levelc.Budget(megabytes=150))
    assert {type(outcome.error) for outcome in outcomes} == {type(None), levelc.BudgetError}
