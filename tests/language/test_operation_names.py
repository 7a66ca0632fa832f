"""A user's own name wins over an operation, and every operation is known to the editor."""

import json
import pkgutil
import re
from importlib import import_module
from pathlib import Path

import pytest
from conftest import UPDATE, rows, write

from levelc.expand import operations
from levelc.expand.expander import Operation
from levelc.expand.operations import OPERATIONS, SIGNATURES
from levelc.language.loader import find_grammar, load
from levelc.language.tree import all_steps

SYNTAX = Path(__file__).parents[2] / "editors/vscode/levelc.tmLanguage.json"
# In each, STEP is where the name is in reach. `Hut` takes no arguments.
HOLDING_A_STEP = [
    "tile NAME\nMain -> STEP",
    "entity NAME\nMain -> STEP",
    "let NAME = air\nMain -> STEP",
    "let NAME = pick(Hut, spawn)\nMain -> STEP",
    "param NAME = air in (air, Hut)\nMain -> STEP",
    "Main -> let NAME = if chance(50%) then 2 * air + air else Hut  STEP",
    "Outer -> let NAME = Hut  Other(Main)\nOther(next) -> next\nMain -> STEP",
    "Main(NAME = Hut) -> STEP",
    "Outer(given = air) -> let rule = Main  rule(given)\nMain(NAME) -> STEP",
]
HOLDING_NONE = [
    "trait NAME\nMain -> STEP",
    "state NAME\nMain -> STEP",
    "stage NAME\nMain -> STEP",
    "Other -> region NAME\nMain -> STEP",
    "param NAME = 3\nMain -> STEP",
    "let NAME = count(air) + size.x\nMain -> STEP",
    "Outer -> Main(pick(1, 2))\nMain(NAME) -> STEP",
    "Other(NAME = air) -> Main\nMain -> STEP",
    "Other -> let NAME = air  Hut\nMain -> STEP",
    "Main -> { STEP }  let NAME = air  Hut",
]


def readings(template, name, steps):
    """How each use of a name among the steps of `Main` is read."""
    text = template.replace("NAME", name).replace("STEP", steps) + "\nHut -> air"
    (rule,) = load(find_grammar(write("own.lg", text)), SIGNATURES).rules["Main"]
    return [s.kind for s in all_steps(rule.body) if s.name == name and s.kind != "let"]


@pytest.mark.parametrize("name", OPERATIONS)
def test_a_name_that_holds_a_step_wins(name):
    for template in HOLDING_A_STEP:
        assert readings(template, name, f"{name} Hut {name}") == ["name", "name"], template


@pytest.mark.parametrize("name", OPERATIONS)
def test_the_operation_stays_where_the_name_could_not_be_meant(name):
    example = SIGNATURES[name].example
    for template in HOLDING_NONE:
        assert readings(template, name, example) == ["operation"], template
    for template in HOLDING_A_STEP:
        is_tile = template.startswith(("tile", "entity"))
        is_bare = example == name or (is_tile and example.startswith(f"{name} {{"))
        assert readings(template, name, example) == ["name" if is_bare else "operation"], template


@pytest.mark.parametrize("name", OPERATIONS)
def test_a_name_may_be_a_lone_argument(name):
    assert rows(f"let {name} = 1\nMain -> inset {name} border", (3, 3)) == ["...", ".X.", "..."]


def test_a_name_that_holds_a_rule_takes_its_arguments():
    text = "let box = Wall\nWall(a, b) -> box left (a, b) border\nMain -> box(2, 1)"
    assert rows(text, (3, 1)) == ["XX."]


def test_a_name_may_hold_a_block_of_the_game():
    template = 'game "1.21"\nlet NAME = VALUE\nMain -> STEP'
    for value in ("glass", "oak_log.x", '"oak".slab', 'block("snow[layers=3]")'):
        assert readings(template.replace("VALUE", value), "dome", "dome Hut") == ["name"]
    assert readings(template.replace("VALUE", "size.x"), "dome", "dome Hut") == ["operation"]


def test_a_rule_that_nothing_calls_may_run_its_argument():
    assert readings("Main(NAME) -> STEP", "ring", "ring") == ["name"]


def test_a_library_keeps_the_operation():
    write("round.lg", "Round -> oval border")
    text = "use round\nlet oval = spike\nMain -> oval Round"
    assert rows(text, (5, 3)) == ["^XXX^", "XXXXX", "^XXX^"]


def test_no_two_operations_have_one_name():
    modules = pkgutil.iter_modules(operations.__path__, f"{operations.__name__}.")
    values = [value for module in modules for value in vars(import_module(module.name)).values()]
    assert len({id(value) for value in values if isinstance(value, Operation)}) == len(OPERATIONS)


def test_the_editor_lists_every_operation():
    text, wanted = SYNTAX.read_text("utf-8"), "|".join(sorted(OPERATIONS))
    (rule,) = (p for p in json.loads(text)["patterns"] if ".operation." in p.get("name", ""))
    listed = re.search(r"\(\?:(.*)\)", rule["match"])[1]
    if UPDATE:
        SYNTAX.write_text(text.replace(listed, wanted), "utf-8", newline="\n")
    else:
        assert listed == wanted, "run this test with LEVELC_UPDATE=1"
