"""The index of names covers the language, its examples build, and the site builds."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import UPDATE, write
from PIL import Image

from levelc import LevelcError
from levelc.base import files
from levelc.compile import compiler
from levelc.expand.operations import OPERATIONS
from levelc.language.builtins.functions import FUNCTIONS, MANY
from levelc.language.evaluate import BUILT_IN_NAMES
from levelc.language.syntax_errors import KEYWORDS
from levelc.tools import reference
from levelc.tools.reference import entries

ROOT = Path(__file__).parents[2]
# What the examples name. Each is tried in these settings in turn, and must build in one.
FLAT = """use platformer
level Main size (24, 12)
wrap x
teams 2
tile grass
state keys = 0 in 0..1
entity key { gives = keys }
entity flag { team }
let hills = noise(8)
let person = (name = "", age = 0, wealth = 0)
block Ledge
  | . # # . |
block Pillar
  | # |
pattern Grow
  | # . | -> | # # |
Setting -> box bottom (100%, 1) surface  box left (2, 3) region door region hall region house(name = "a") region street nothing
           split x { 12: region province region camp nothing, 12: region province nothing }
"""
DEEP = """use minecraft
level Main size (24, 20, 24) on Flat
param pins = "inn 3,3"
Flat -> where(y <= 5) dirt
block Shaft plan with "#" = stone, "+" = jigsaw
  | # + # |
  | + . + |
  | # + # |
block Tunnel plan with "#" = stone, "+" = jigsaw
  | # + # |
  | # + # |
block Bend plan with "#" = stone, "+" = jigsaw
  | # + # |
  | # + # |
Setting -> over(x < 3 and z < 3) region square region garden region well region room region doorstep nothing
"""
ENDLESS = (
    "use minecraft\nlevel Main size (16, 16, 16) endless\nlet height = 3\nSetting -> nothing\n"
)
PLAYED = """use platformer
level Main size (13, 7)
state keys = 0 in 0..1
entity key { gives = keys }
tile door { solid, costs = keys }
Main -> frame(border) split x { 1: spawn, 1: key, 1: powerup, 5: nothing, 1: door, 1: nothing, 1: goal }
"""
DUEL = "use platformer\nlevel Main size (21, 7)\nMain -> frame(border) mirror x { box left (1, 1) nothing  put left bottom (spawn)  box right bottom (1, 2) surface  box middle bottom (1, 1) powerup }\n"
FORT = "use minecraft\nlevel Main size (17, 6, 17)\nMain -> split y { 1: stone, 4: box middle (5, 4, 5) { glowstone  inset 1 region yard air }, 1: nothing }\n"


def builds(*texts):
    errors = []
    for text in texts:
        declared = {"Cell"} | set(re.findall(r"(?m)^(?:block |pattern |art )?([A-Z]\w*)", text))
        named = set(re.findall(r"\b[A-Z][a-z]+", re.sub(r'"[^"]*"', "", text))) - declared
        form = (
            "block {}\n" + "  | # # # # # # |\n" * 6
            if re.search(r"(quilt|wang|original)\([A-Z]", text)
            else "{} -> Cell\n"
        )
        rules = (
            "".join(map(form.format, sorted(named - {"Scenery"})))
            + "Cell -> inset 1 region cell air"
        )
        try:
            return compiler.build(write("example.lg", f"{text}\n{rules}"), "1", {})
        except LevelcError as error:
            errors.append(str(error))
    pytest.fail("\n".join(errors))


@pytest.fixture
def images():
    for name in ("hills.png", "sketch.png"):
        Image.radial_gradient("L").save(name)


def test_every_name_has_an_entry():
    assert entries(reference.OPERATION).keys() == OPERATIONS.keys()
    assert entries(reference.FUNCTION).keys() == FUNCTIONS.keys()
    assert entries(reference.REQUIREMENT).keys() == {p.stem for p in files.CONSTRAINTS.glob("*.lp")}
    assert entries(reference.KEYWORD).keys() == {*KEYWORDS}
    assert entries(reference.NAME).keys() >= {*BUILT_IN_NAMES}


def test_a_functions_signature_has_as_many_arguments_as_it_takes():
    for name, function in ((n, f) for n, f in FUNCTIONS.items() if not f.parameters):
        listed = re.findall(r"[\w.]+\??", entries(reference.FUNCTION)[name].signature)[1:]
        assert sum(argument[-1] not in "?." for argument in listed) == function.least, name
        assert "..." in listed if function.most > 4 else len(listed) == function.most < MANY, name


@pytest.mark.parametrize("name", OPERATIONS)
def test_an_operations_example_builds(name, images):
    step = entries(reference.OPERATION)[name].example
    assert step.startswith(name)
    if name in ("room", "branch"):
        step = f"layout(6, 6) {{ room Cell  {step} }}"
    if name == "update":
        step = f"let owner = new(person)  {step}"
    ending = f"Main -> Setting  {step}\nstage decor"
    if name == "refuse":
        with pytest.raises(LevelcError, match="no dry land"):
            compiler.build(write("example.lg", FLAT + ending), "1", {})
        return
    above = (
        FLAT.replace("platformer", "top_down")
        .replace("surface", "wall")
        .replace("24, 12", "24, 24")
    )
    assert builds(
        FLAT + ending,
        DEEP + ending,
        above.replace("wrap x", "") + ending,
        ENDLESS + ending.replace("stage decor", ""),
    )


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_functions_example_builds(name, images):
    value = entries(reference.FUNCTION)[name].example
    assert value.startswith(f"{name}(")
    assert builds(
        *(f"{text}Main -> Setting  let value = {value}  nothing" for text in (FLAT, DEEP))
    )


@pytest.mark.parametrize("name", entries(reference.REQUIREMENT))
def test_a_requirements_example_holds_of_some_level(name):
    line = entries(reference.REQUIREMENT)[name].example
    texts = (DUEL, DUEL.replace("powerup", "goal"), PLAYED, FORT)
    if entries(reference.REQUIREMENT)[name].topic == "Minecraft":
        texts = (FORT,)
    assert builds(*(text + line for text in texts)).report.requirements[name].ok


@pytest.mark.parametrize("name", KEYWORDS)
def test_a_keywords_example_builds(name):
    line = entries(reference.KEYWORD)[name].signature
    write(
        "base.lg",
        "use scenery\nlevel Main size (24, 8)\nMain -> frame(border)\nparam width = 20\nmeasure planks = 1",
    )
    line = f"place 2 spawn\n{line}" if name == "prefer" else line
    assert builds(f"use base\n{line}")


def test_the_page_is_made_from_the_tables():
    maker = runpy.run_path(ROOT / "docs/make_index.py")
    if UPDATE:
        maker["INDEX"].write_text(maker["page"](), encoding="utf-8", newline="\n")
    assert maker["INDEX"].read_text("utf-8") == maker["page"](), "run `make docs`"


def test_the_site_builds_with_no_broken_link_and_can_be_searched():
    pytest.importorskip("sphinx")
    command = ["sphinx", "--quiet", "--fail-on-warning", ROOT / "docs", "site"]
    subprocess.run([sys.executable, "-m", *command], check=True)
    assert '"scatter"' in Path("site/searchindex.js").read_text("utf-8")
    assert Path("site/_images/arena.png").is_file()
