"""What a grammar replaces of its libraries, and what it only adds to."""

import pytest
from conftest import rows, write

from levelc import InputError
from levelc.compile import compiler

BASE = "use platformer\nlevel Main size (8, 4)\nentity damsel\nMain -> frame(border)\n"


@pytest.mark.parametrize(
    ("theirs", "ours", "kept"),
    [
        ("winnable", "winnable(from = damsel)", True),
        ("winnable(from = damsel)", "winnable", True),
        ("winnable", "winnable(from = damsel) if size.x > 99", True),
        ("winnable", "winnable(from = damsel) if false", True),
        ("reachable(items = goal)", "reachable(items = damsel)", True),
        ("count(spike, among = ground) < 3", "count(spike) < 9", True),
        ("time(spawn, goal) >= 2s", "time(spawn, goal) <= 5s", True),
        ("buildable(ground, 3) > 5%", "buildable(ground, 5) > 5%", True),
        ("time(spawn, goal) >= 2s", "time(spawn, goal) > 1s", False),
        ("time(spawn, goal) in 2s..3s", "time(to = goal, from = spawn) <= 5s", False),
        ("fair(powerup)", "fair(powerup, within = 2%)", False),
        ("fair(powerup)", "fair(within = 2%, allow_empty = true)", False),
        ("reachable", "reachable(only_reached = true, from = spawn)", False),
        ("no_sight(spawn, spawn)", "no_sight(spawn)", False),
        ("reachable(places = y<2)", "reachable(places = (y < 2), no_cavities = false)", False),
        ("reachable(places = y < 2)", "reachable if false", False),
        ("time(spawn, goal) >= 2s", "time(spawn, goal) < 1 if false", False),
    ],
)
def test_lines_that_judge_different_things_add_up(theirs, ours, kept):
    write("base.lg", f"{BASE}require {theirs}")
    program = compiler.program_of(write("mine.lg", f"use base\nrequire {ours}"), "1", {})
    texts = [d.requirement.text for d in program.require_lines if d.requirement.name != "even_odds"]
    assert texts == [theirs] * kept + [ours] * (" if " not in ours)


LIBRARY = """
    Decor  -> box top (1, 1) Helper  box bottom (1, 1) Stud
    Helper -> spike
    block Stud
      | H |
    Unused -> Spare
    Spare  -> spike
    """


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Main -> Decor\nHelper -> platform", ["=", ".", "H"]),
        ("Main -> Decor\nblock Stud\n  | # |", ["^", ".", "#"]),
        ("Main -> Spare Decor\nSpare -> platform", ["^", "=", "H"]),
        ("Main -> Helper Decor\noverride Helper -> platform", ["=", "=", "H"]),
        ("Main -> Helper Decor\n  override Helper if false -> air\nHelper -> border", [*"XXH"]),
        ("Main -> Decor stamp middle (Stud)\noverride block Stud\n  | # |", ["^", "#", "#"]),
        ("Main -> Decor\nHelper if size.y > 1 -> Helper\nHelper -> border", ["X", ".", "H"]),
        ("use scenery\nMain -> wall if false { Scenery }\noverride tile wall { solid }", [*"###"]),
        ("Main -> let override = platform  override  Decor", ["^", "=", "H"]),
    ],
)
def test_overrides_that_are_plainly_meant(text, expected):
    write("parts.lg", LIBRARY)
    assert rows(f"use parts\n{text}", size=(1, 3)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Main -> Helper Decor\nHelper -> platform", r"parts\.lg uses its own `Helper`"),
        ("Main -> Stud Decor\nStud -> platform", r"parts\.lg uses its own `Stud`"),
        ("use other\nMain -> Other Decor", r"(?s)uses its own `Helper`.*other\.lg:2.*parts\.lg:2"),
        ("use scenery\nMain -> wall Scenery\ntile wall { solid }", r"uses its own `wall`"),
        ("Main -> Decor\noverride Helpr -> air", r"(?s)no library has a `Helpr`.*`Helper`\?"),
    ],
)
def test_a_name_that_two_files_both_declare_and_use_is_refused(text, message):
    write("parts.lg", LIBRARY)
    write("other.lg", "Other -> Helper\nHelper -> platform")
    with pytest.raises(InputError, match=message):
        rows(f"use parts\n{text}", size=(1, 3))


@pytest.mark.parametrize("declaration", ["let safe = 2", "param safe = 2"])
def test_a_value_does_not_replace_a_bundled_librarys_internal_one_by_accident(declaration):
    def powerups(text):
        level = compiler.build(write("g.lg", f"use arena\n{text}"), "1", {})
        return sum(entity.kind == "powerup" for entity in level.entities)

    own_use = "\nrequire count(spawn) == safe"
    with pytest.raises(InputError, match=r"(?s)arena\.lg uses its own `safe`.*`override`"):
        powerups(declaration + own_use)
    declaration, own_use = declaration.replace("2", "4"), own_use.replace("==", "<")
    assert powerups(declaration) == powerups(f"override {declaration}{own_use}") == 6
    assert powerups("") == 4


def test_a_value_that_a_library_offers_can_be_replaced_and_used():
    text = 'use arena\nlet turf = "#e0f0ff"\ntile spike { color = turf }'
    assert not compiler.build(write("g.lg", text), "1", {}).warnings


@pytest.mark.parametrize("uses", ["use physics\nuse platformer", "use platformer\nuse physics"])
def test_a_bundled_library_leaves_the_users_physics_alone(uses):
    write("physics.lg", "movement runner(jump = 2.5)")
    body = "level Main size (8, 4)\nMain -> frame(border)\n"
    own = write("own.lg", f"use platformer\nmovement runner(jump = 2.5)\n{body}")
    programs = [compiler.program_of(g, "1", {}) for g in (own, write("mine.lg", f"{uses}\n{body}"))]
    assert programs[0].setting.movement == programs[1].setting.movement
