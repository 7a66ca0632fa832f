"""Opening saved levels and hand-made maps, and lending them a grammar."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from levelc import files
from levelc.codes import BUNDLED
from levelc.compiler import open_grammar
from levelc.errors import InputError
from levelc.formats import json_file, text_file
from levelc.language.program import Program
from levelc.level.model import Level
from levelc.limits import LEVEL_FILE_BYTES

DEFAULT_LENDER = "handmade"


def read(path: str, lender: str | None, given: Mapping[str, str]) -> Level:
    """A saved level or a text map. A lender replaces its setting and its requirements."""
    if (suffix := Path(path).suffix.lower()) in (".lg", ".lp", ".png"):
        hint = (
            f"to make a level from it: levelc build {path}"
            if suffix == ".lg"
            else "give a .json level or a text map"
        )
        raise InputError(f"{path} is not a level", hints=[hint])
    source = files.read_source(Path(path), most=LEVEL_FILE_BYTES)
    if suffix == ".json":
        return lend(json_file.decode(source), lender, given)
    rows = text_file.rows_of(source)
    size = (len(rows[0].text), len(rows), 1)
    program = Program(open_grammar(lender or DEFAULT_LENDER), given, "1", size)
    requirements = tuple(demand.requirement for demand in program.demands)
    return replace(text_file.decode(rows, program.setting), requirements=requirements)


def lend(level: Level, lender: str | None, given: Mapping[str, str]) -> Level:
    recipe = level.recipe or {}
    for name in files.bundled_names() if lender is None and given else ():
        if name == recipe.get("grammar") and f"{BUNDLED}{name}.lg" in recipe["sources"]:
            lender = str(files.GRAMMARS / f"{name}.lg")
    if lender is None:
        if given:
            raise InputError(
                "-D sets a grammar's parameters, and a saved level has its own",
                hints=["add --as GRAMMAR"],
            )
        return level
    # The level's own parameters and seed carry over, where the lender is the grammar that made it.
    lint = open_grammar(lender)
    same = recipe.get("grammar") == lint.grammar.name
    declared = {declaration.name for declaration in lint.grammar.declared("param")} & lint.mentioned
    own = (
        {k: str(value) for k, value in recipe["parameters"].items() if k in declared}
        if same
        else {}
    )
    program = Program(lint, own | dict(given), str(recipe["seed"]) if same else "1", level.size)
    return level.in_setting(
        program.setting, tuple(demand.requirement for demand in program.demands)
    )
