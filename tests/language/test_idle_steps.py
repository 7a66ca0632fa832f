"""A step, a declaration or an option that does nothing says so, and why."""

import pytest
from conftest import build, run, write
from PIL import Image

import levelc
from levelc import InputError
from levelc.compile import compiler, level_reader

BLOCKS = "use minecraft\nlevel Main size (%d, 3, 3)\n"
PIECES = """
    block First plan with "+" = socket("end", %s)
      | # # # |
      | # # + |
      | # # # |
    block Next plan with "+" = socket("pipe")
      | # # # |
      | + # # |
      | # # # |
    legend "#" = stone
    Main -> join(First, Next) nothing
    """.replace("\n    ", "\n")
FLAT = """
    use minecraft
    level Main size (32, 20, 32) on Flat
    Flat -> where(y < 8) stone  where(y == 8) grass_block
    """.replace("\n    ", "\n")
ROAD = 'Main -> route(from = x == 8 and z == 8, to = x == 20 and z == 8, via = "stone") nothing'
MOSS = "pattern Moss\n  | H | -> | # |\npattern Rot\n  | . | -> | = |\n"


def warnings(text, **options):
    return [warning.partition("\n")[0] for warning in build(text, **options).warnings]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (MOSS + "Main -> rewrite(Moss, Rot)", "the pattern `Moss` never matched"),
        (MOSS + "Main -> rewrite all (Moss, Rot)", "the pattern `Moss` never matched"),
        ("Main -> inset 4 surface", "this left no cells, so its steps never ran"),
        ("Main -> surface spot(2, 2) air", "in cells that no step has written"),
        ("Main -> surface rest(spike)", "this found no free cells"),
        ("Main -> grow(2, least = 9) air", "no room for a square of `least`"),
        ("Main -> surface box(2, 2) region a air  connect(a) air", "no two unjoined regions"),
        ("Main -> shift(0, 99) put(goal)", "put no `goal`, as its scope lies outside"),
        ("Main -> box left (3, 5) region a air  box left (4, 1) passage air", "touches one region"),
        ("Main -> box(1, 1) passage air", "this passage joins nothing: it touches no region"),
        ("Main -> box(2, 1) Wide\nblock Wide\n | # # # |", "it is 3x1, and the scope is 2x1"),
        (BLOCKS % 12 + PIECES % '"duct"', 'no socket is named "duct"'),
        (BLOCKS % 5 + PIECES % '"pipe"', "the scope has no room for another block"),
        (
            FLAT + 'Main -> box(1, 1, 1) route(to = x > 99, via = "stone") nothing',
            "this route laid nothing: `to` selects no column",
        ),
        (
            FLAT + ROAD + ROAD.removeprefix("Main ->"),
            "this route laid nothing: its ends touch",
        ),
        (FLAT + "Main -> site(40, 3, 3) stone", "never found a place on the land"),
        ("Main -> nothing\nparam jmup = 2", "the param `jmup` is never used"),
        ("Main -> nothing\nlet spare_room = 2", "the value `spare_room` is never used"),
        ('Main -> nothing\ntile spikee { color = "#ffffff" }', "the tile `spikee` is never used"),
    ],
)
def test_what_does_nothing_says_why(text, expected):
    (warning,) = warnings(text)
    assert expected in warning


@pytest.mark.parametrize(
    "text",
    [
        MOSS + "Main -> box left (1, 1) ladder rewrite(Moss, Rot, times = 1)",
        "Main -> repeat x 4..9 inset x 2 surface  Step\nStep -> inset 1 Step",
        "Main -> where(spike) air  each(spike) air  times 0 air",
        "Main -> split x { 3: region a air, 1: passage air, 3: region b air }",
        BLOCKS % 12 + PIECES % '"pipe"',
        'Main -> nothing\nlet turf = "#ffffff"\nparam jump = 2\ntile spike { color = "#ffffff" }',
        'Main -> nothing\ntile spikes { char = "V" }\nentity coin',
    ],
)
def test_what_works_anywhere_or_is_a_test_gets_no_warning(text):
    assert warnings(text) == []


def test_a_misspelt_override_names_what_was_meant():
    level = compiler.build(
        write("g.lg", 'use starter\nparam jmup = 4\nlet turff = "#ffffff"'), "1", {}
    )
    assert [warning.rpartition("mean ")[2] for warning in level.warnings] == ["`jump`?", "`turf`?"]
    lender = write("lender.lg", "use handmade\nparam jmup = 4\nlet other = 1")
    (warning,) = level_reader.read(write("map.txt", "S\n#"), lender, {}).warnings
    assert "did you mean `jump`?" in warning


def test_a_colour_that_is_not_in_the_sketch():
    Image.new("RGB", (14, 5), "#b00000").save("sketch.png")
    (warning,) = warnings('Main -> where(painted("sketch.png", "#ff0000")) surface')
    assert warning.endswith("painted #ff0000: its nearest colour is #b00000, which is 31% off")
    assert warnings('Main -> where(painted("sketch.png", "#ff0000", within = 31%)) surface') == []


def test_a_schematic_that_is_too_large_for_its_lot_is_an_error():
    levelc.save(build(BLOCKS % 9 + "Main -> stone"), "barn.schem")
    town = FLAT + 'block Barn from "barn.schem"\nMain -> site(WIDE, 4, 5) region barn Barn'
    with pytest.raises(InputError, match="`Barn` doesn't fit: it is 9x3x3, and the scope is 7x4x5"):
        build(town.replace("WIDE", "7"))
    assert warnings(town.replace("WIDE", "9")) == []


@pytest.mark.parametrize(
    "options",
    ["--overlay routes", "--scale 2 -o a.txt", "--view se -o a.json", "--scale 2 -o a.gif"],
)
def test_an_option_of_pictures_needs_a_picture(options):
    result = run("build", "starter", *options.split())
    assert result.returncode == 2 and "would change nothing" in result.stderr


def test_the_same_holds_in_python():
    with pytest.raises(InputError, match="`overlay` would change nothing"):
        levelc.save(build("Main -> nothing"), "a.txt", overlays=["routes"])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Main -> surface\nplace 1 goal on solid", "the cells on top of tiles are `ground`"),
        ("Main -> ladder\nplace 1 goal on everywhere", "to place on `ladder`, name it"),
        ("use top_down\nMain -> wall\nplace 1 goal on wall", "`wall`, which is solid$"),
        ("use top_down\nMain -> wall\nplace 1 goal", "the line selects none"),
    ],
)
def test_a_place_line_with_no_cell_says_what_was_in_the_way(text, said):
    with pytest.raises(levelc.Unsatisfied, match=f"(?m){said}"):
        build(text)


def test_a_trait_that_does_not_change_movement_stops_nothing_being_placed():
    assert len(build("use strategy\nMain -> plain\nplace 2 base apart 6").spawns) == 2


def test_the_time_limit_blames_only_an_lp_file_that_the_user_wrote():
    write(
        "slow.lp", "%! requirement slow\nviolated(I,N,none) :- slow(I), N = 1..2000000000, N*N = 3."
    )
    levelc.build("starter")  # So that a worker is ready.
    with pytest.raises(levelc.BudgetError, match=r"a rule in slow\.lp"):
        levelc.build(write("g.lg", "use starter\nrequire slow"), budget=levelc.Budget(seconds=2))
    with pytest.raises(levelc.BudgetError) as caught:
        levelc.build("arena", budget=levelc.Budget(seconds=0.01))
    assert ".lp" not in str(caught.value) and "--time-limit" in str(caught.value)
