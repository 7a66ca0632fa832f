import random
import textwrap
from functools import cache

import pytest
from conftest import build, rows, write

from levelc import InputError, LevelcError
from levelc.base import files
from levelc.compile import compiler, pipeline
from levelc.export.formats.text_file import lines_of


def value_of(expression, declarations="", **params):
    level = build(
        f"{declarations}\nentity probe {{ value = {expression} }}\nMain -> nothing", **params
    )
    return level.setting.kind_named["probe"].properties["value"]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("1 + 2 * 3 - -4", 11),
        ("7 / 2", 3.5),
        ("1 / 3", 0.333333),
        ("0.1 + 0.2 == 0.3", True),
        ("-7 mod 3", 2),
        ("1.5s", 90),
        ("50% * size.x", 7),
        ("not 1 > 2 and 2 in 1..3 or 1 / 0 > 0", True),
        ("3 not in (1, 2)", True),
        ('if 1 > 2 then "a" else "b" + 25% + true', "b25%true"),
        (
            "(floor(-0.5), ceil(0.5), round(2.5), abs(-2), min(3, 1, 2), sqrt(2))",
            [-1, 1, 3, 2, 1, 1.414213],
        ),
        ('mix("#000000", "#FF8000")', "#7f4000"),
        ("(2..5).high", 5),
    ],
)
def test_expressions(expression, expected):
    assert value_of(expression) == expected


@pytest.mark.parametrize(
    ("declared", "typed", "expected"),
    [
        ("2 in 1..8", " 4 ", 4),
        ("2 in -8..8", "-4", -4),
        ("2.0", ".25", 0.25),
        ("25%", "30%", 0.3),
        ("25%", "0.3", 0.3),
        ("true", "No", False),
        ("cave in (cave, castle)", "CASTLE", "castle"),
        ("2 in (2, 4)", "4", 4),
        ('"a"', "two words", "two words"),
    ],
)
def test_parameters(declared, typed, expected):
    assert value_of("p", f"param p = {declared}", p=typed) == expected


@pytest.mark.parametrize(
    ("declared", "typed", "message"),
    [
        ("2 in 1..8", "9", "must be in 1..8"),
        ("2", "2.5", "takes a whole number"),
        ("2.5", "2,5", "with a point"),
        ("25%", "30", "did you mean `30%`"),
        ("true", "maybe", "true or false"),
        ("cave in (cave, castle)", "cavee", "did you mean `cave`"),
    ],
)
def test_bad_parameters(declared, typed, message):
    with pytest.raises(InputError, match=message):
        value_of("p", f"param p = {declared}", p=typed)


def test_a_value_is_rolled_once_for_a_subtree():
    grammar = """
        Main -> repeat y 1 { let stone = pick(surface, border, spike)  repeat x 1 Cell }
        Cell -> stone
    """
    drawn = rows(grammar, (6, 20))
    assert set(drawn) == {"######", "XXXXXX", "^^^^^^"}


def test_arguments_are_not_inherited():
    assert rows("let n = 1\nMain -> A(3)\nA(n) -> B\nB -> box left (n, 1) surface", (4, 1)) == [
        "#..."
    ]


def test_guards_recursion_and_rules_as_values():
    grammar = """
        Main -> Stairs(Tread)
        Stairs(with_rule) if size.y == 1 -> spike
        Stairs(with_rule) -> split y { 1: with_rule, ~1: split x { 1: air, ~1: Stairs(with_rule) } }
        Tread(stone = surface) -> stone
    """
    assert rows(grammar, (4, 3)) == ["..^^", ".###", "####"]


def test_weights():
    drawn = rows("Main -> repeat x 1 { surface weight 3 | spike | border weight 0 }", (2000, 1))[0]
    assert 1400 < drawn.count("#") < 1600 and "X" not in drawn


@pytest.mark.parametrize("seed", range(25))
def test_pieces_always_fill_their_scope(seed):
    dice = random.Random(seed)
    width, low = dice.randint(12, 60), dice.randint(2, 4)
    for step in (
        f"repeat x ~{low} Piece",
        f"repeat x {low}..{low + 2} Piece",
        "split x { 3: Piece, ~1: Piece, 20%: Piece, ~2.5: Piece }",
    ):
        level = build(f"Main -> {step}\nPiece -> region piece", (width, 1), seed)
        assert [cell for region in level.regions for cell in region.cells] == list(range(width))
        if ".." in step:
            assert all(low <= len(region.cells) <= low + 2 for region in level.regions)


def test_four_quarter_turns_and_two_flips_change_nothing():
    shape = "cut top left (2, 1) { frame(surface) put top (spawn) }".replace(
        "put top", "put top right"
    )
    plain = rows(f"Main -> {shape}")
    assert rows(f"Main -> rotate 90 rotate 270 flip x flip x {shape}") == plain
    assert rows(f"Main -> rotate 180 {shape}") == [row[::-1] for row in plain[::-1]]


def test_nested_mirrors():
    assert rows(
        "Main -> mirror x mirror y box left bottom (2, 1) { surface put left (spawn) }", (5, 3)
    ) == ["S#.#S", ".....", "S#.#S"]


def test_writes_cross_a_wrap_and_are_clipped_without_one():
    step = "Main -> box right (2, 1) shift(1, 0) surface"
    assert rows(step, (4, 1)) == ["...#"] and rows(f"wrap x\n{step}", (4, 1)) == ["#..#"]


@pytest.mark.parametrize("seed", range(10))
def test_scatter_overwrites_nothing_and_leaves_no_room(seed):
    drawn = rows(
        "Main -> times 6 box(1, 1) spike  scatter(Rock)\nblock Rock\n  | . # # . |", (16, 6), seed
    )
    before = rows("Main -> times 6 box(1, 1) spike", (16, 6), seed)
    assert [row.replace("#", ".") for row in drawn] == before
    for row in drawn:
        assert "...." not in f".{row}." and "###" not in row and "^#" not in row and "#^" not in row


def test_rewriting_runs_until_nothing_matches():
    fall = "pattern Fall\n  | # | -> | . |\n  | . | -> | # |"
    for how in ("", "all"):
        assert rows(f"Main -> box top (100%, 2) surface  rewrite {how} (Fall)\n{fall}", (2, 5)) == [
            "..",
            "..",
            "..",
            "##",
            "##",
        ]


def test_an_undecided_cell_matches_only_the_wildcard():
    grammar = """
        Main -> box left (1, 1) {} surface  rewrite(Spread)
        pattern Spread
          | {} . | -> | {} ^ |
    """
    assert rows(grammar.format("", "#", "#"), (2, 1)) == ["#^"]
    assert rows(grammar.format("optional", "#", "#"), (2, 1)) == ["#."]
    assert rows(grammar.format("optional", "?", "?"), (2, 1)) == ["#^"]


def test_a_later_stage_reads_what_the_solver_decided():
    grammar = """
        Main -> split x { 1: optional surface, 1: optional spike }
                optional { box right (1, 1) border  later after box right (1, 1) ladder }
                later after where(air and x < 2) platform
        require count(solid) == 0
        stage after
    """
    assert rows(grammar, (4, 1)) == ["=^.."]


def test_regions_nest_mirror_and_drop():
    level = build(
        """
        Main -> optional region gone surface
                mirror x { box left (2, 1) region base(rank = 1) box left (1, 1) region bed {}
                           box right (2, 1) region middle }
        require count(solid) == 0
        """,
        (9, 1),
    )
    assert [(r.name, r.cells.tolist(), r.parent, r.attributes) for r in level.regions] == [
        ("base", [0, 1], None, {"rank": 1}),
        ("base", [7, 8], None, {"rank": 1}),
        ("bed", [0], 0, {}),
        ("bed", [8], 1, {}),
        ("middle", [3, 4, 5], None, {}),
    ]


@pytest.mark.parametrize("seed", range(8))
def test_placing_obeys_its_line(seed):
    level = build(
        """
        Main -> frame(border) box bottom right (9, 1) region east
        place 3 spawn apart 4 mirrored
        place 2 powerup on ground in east not in near(spawn, 1)
        place 1 goal on above(powerup)
        """,
        (21, 5),
        seed,
    )
    at = {
        kind: sorted(e.at for e in level.entities if e.kind == kind)
        for kind in ("spawn", "powerup", "goal")
    }
    left, middle, right = (x for x, _, _ in at["spawn"])
    assert middle == 10 and left + right == 20 and middle - left >= 4
    assert len(at["powerup"]) == 2 and all(
        x >= 11 and abs(x - right) > 1 and y == 1 for x, y, _ in at["powerup"]
    )
    assert at["goal"][0] in [(x, 2, 0) for x, _, _ in at["powerup"]]


def test_overriding_a_library():
    write(
        "parts/base.lg",
        """
        use platformer
        param wide = 4 in 2..6
        level Main size (wide, 2)
        Main -> split y { 1: Floor, 1: air }
        Floor -> surface
        place 1 spawn
        require count(spike) == 0
        """,
    )
    top = 'use "parts/base"\nparam wide = 3\ntile spike { char = "!" }\nFloor -> spike\nplace 0 spawn\nrequire count(spike) > 0'
    level = compiler.build(write("top.lg", top), "1", {})
    assert lines_of(level) == ["...", "!!!"] and "deadly" in level.tile(0, 0).traits
    assert "parts/base.lg" in level.recipe["sources"]
    with pytest.raises(InputError, match=r"2\.\.6"):
        compiler.build("top.lg", "1", {"wide": "7"})


def test_a_file_beside_the_grammar_never_changes_a_bundled_one():
    before = compiler.build("starter", "1", {}).fingerprint
    write("platformer.lg", "nonsense")
    write("fair.lp", "nonsense")
    assert compiler.build("starter", "1", {}).fingerprint == before


def test_three_dimensions():
    level = build("Main -> frame(surface) split z { 1: spike, ~1: air }", (4, 4, 5))
    assert level.size == (4, 4, 5)
    assert [level.tile(1, 1, z).name for z in range(5)] == [
        "surface",
        "spike",
        "air",
        "air",
        "surface",
    ]


def test_the_derivation_is_kept():
    write("tree.lg", "level Main size (4, 1)\nMain -> repeat x 2 Bay(index)\nBay(n) -> air")
    _, progress = pipeline.generate(compiler.program_of("tree.lg", "1", {}))
    nodes = list(progress.derivation[0].walk())[1:]
    assert [(node.chain()[1:], node.arguments, node.scope.origin[0]) for node in nodes] == [
        (["Main"], {}, 0),
        (["Main", "Bay"], {"n": 0}, 0),
        (["Main", "Bay"], {"n": 1}, 2),
    ]


@cache
def bundled_king():
    return compiler.build("king", "2", {}).fingerprint


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("  ", "\t"),
        lambda text: text.replace("\n", " \t\n\n"),
        lambda text: text.replace(" = ", "\u00a0=\u00a0").rstrip(),
    ],
)
def test_files_as_people_save_them(resave):
    source = (files.GRAMMARS / "king.lg").read_text("utf-8")
    with open("king.lg", "wb") as file:
        file.write(resave(source).encode())
    assert compiler.build("king.lg", "2", {}).fingerprint == bundled_king()


def test_accents_in_names_however_they_are_encoded():
    grammar = "tile caf\u00e9 { solid }\nMain -> \u00c9tage\nE\u0301tage -> cafe\u0301\nrequire count(caf\u00e9) == 2"
    assert rows(grammar, (2, 1)) == ["##"]


def test_a_pasted_grammar_may_be_indented_throughout():
    source = (files.GRAMMARS / "starter.lg").read_text("utf-8")
    with open("pasted.lg", "w", encoding="utf-8") as file:
        file.write(textwrap.indent(source, "    "))
    assert (
        compiler.build("pasted.lg", "1", {}).fingerprint
        == compiler.build("starter", "1", {}).fingerprint
    )


@pytest.mark.parametrize("batch", range(4))
def test_mangled_grammars_get_messages_and_never_tracebacks(batch):
    from levelc.base.errors import InternalError

    source = (files.GRAMMARS / f"{('arena', 'tower', 'king', 'cavern')[batch]}.lg").read_text(
        "utf-8"
    )
    # Without its requirements a grammar can't send the solver on a long search.
    words = "\n".join(line for line in source.split("\n") if not line.startswith("require")).split(
        " "
    )
    dice, refused = random.Random(batch), 0
    for _ in range(80):
        mangled = list(words)
        mangled[dice.randrange(len(words))] = dice.choice(
            [*words, "", "0", "-1", "(", "x", '"a"', "1..0"]
        )
        try:
            compiler.build(write("mangled.lg", " ".join(mangled)), "1", {})
        except LevelcError as error:
            assert not isinstance(error, InternalError) and str(error).startswith("error: ")
            refused += 1
    assert refused > 20
