"""Opening saved levels and hand-made maps, and lending them a grammar."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from levelc.base import files
from levelc.base.codes import BUNDLED
from levelc.base.errors import InputError
from levelc.base.files import MCG_FILES
from levelc.compile.compiler import open_grammar
from levelc.expand.dice_overrides import DiceOverrider
from levelc.language.imports import names_a_blank
from levelc.language.program import Program
from levelc.model.level import Level, Setting
from levelc.model.overrides import Overrides
from levelc.sources import level_json
from levelc.sources.maps.documents import Reader, read_anywhere
from levelc.sources.maps.import_rule import Import
from levelc.sources.maps.interpreter import exported_rules, interpret
from levelc.sources.maps.map_file import MapFile
from levelc.sources.maps.opener import is_from_editor, open_map, split_name

DEFAULT_LENDER = "handmade"
BLOCK_FILES = (".schem", ".schem3", ".schematic", ".litematic", ".nbt")


class LoadedMap(NamedTuple):
    """A map under a grammar. `editor.Editor` takes the last three."""

    level: Level
    opened: MapFile
    setting: Setting
    imports: tuple[Import, ...]


def read(name: str, lender: str | None, given: Mapping[str, str]) -> Level:
    """A saved level or a map. A lender replaces its setting and its requirements."""
    path, _ = split_name(name)
    if (suffix := path.suffix.lower()) in (".lg", ".lp", ".png"):
        hint = (
            f"to make a level from it: levelc build {name}"
            if suffix == ".lg"
            else "give a .json level, a Tiled or LDtk map, or a text map"
        )
        raise InputError(f"{name} is not a level", hints=[hint])
    if path.is_dir() or path.name in MCG_FILES:
        from levelc.query.semantic.mcg_reader import read_mcg

        return lend(read_mcg(path), lender, given)
    if suffix in BLOCK_FILES:
        from levelc.sources.prefabs import read_file

        return lend(read_file(path), lender, given)
    if is_saved_level(name):
        return lend(level_json.decode(read_anywhere(path)), lender, given)
    return read_map(name, lender, given).level


def is_saved_level(name: str) -> bool:
    path, choice = split_name(name)
    is_json = path.suffix.lower() == ".json" and choice is None
    return is_json and not is_from_editor(read_anywhere(path))


def read_map(
    name: str, lender: str | None, given: Mapping[str, str], reader: Reader = read_anywhere
) -> LoadedMap:
    """With no lender, one of levelc's own exports has the rules that it was written with."""
    checked = open_grammar(lender or DEFAULT_LENDER)
    opened = open_map(name, reader, names_a_blank(checked.grammar.imports))
    files.note_inputs(*opened.files)  # Its images aren't read, but it needs them.
    imports: tuple[Import, ...] = ()
    if lender is None and (exported := exported_rules(opened)):
        setting, requirements = lend(exported, None, given).setting, exported.requirements
    else:
        program = Program(checked, given, "1", opened.size)
        setting, imports = program.setting, program.imports
        requirements = tuple(line.requirement for line in program.require_lines)
    level = interpret(opened, setting, imports, whole=True).level
    warnings = (*map(str, checked.warnings), *level.warnings)
    return LoadedMap(
        replace(level, requirements=requirements, warnings=warnings), opened, setting, imports
    )


def bundled_maker(level: Level) -> str | None:
    """The path of the bundled grammar that made a level, if one did."""
    recipe = level.recipe or {}
    name = recipe.get("grammar")
    made_it = name in files.bundled_names() and f"{BUNDLED}{name}.lg" in recipe["sources"]
    return str(files.GRAMMARS / f"{name}.lg") if made_it else None


def program_for(level: Level, lender: str, given: Mapping[str, str]) -> Program:
    """The level's own parameters and dice carry over, if the lender is the grammar that made it."""
    checked, recipe = open_grammar(lender), level.recipe or {}
    if recipe.get("grammar") != checked.grammar.name:
        return Program(checked, given, "1", level.size)
    declared = {line.name for line in checked.grammar.declared("param")} & checked.mentioned
    own = {name: str(value) for name, value in recipe["parameters"].items() if name in declared}
    seed, overrides = str(recipe["seed"]), Overrides.from_json(recipe["overrides"])
    dice = DiceOverrider(overrides).dice(seed) if any(overrides) else None
    return Program(checked, own | dict(given), seed, level.size, dice=dice)


def lend(level: Level, lender: str | None, given: Mapping[str, str]) -> Level:
    if lender is None and not given:
        return level
    if (lender := lender or bundled_maker(level)) is None:
        raise InputError(
            "-D sets a grammar's parameters, and a saved level has its own",
            hints=["add --as GRAMMAR"],
        )
    program = program_for(level, lender, given)
    lent = level.in_setting(program.setting, tuple(d.requirement for d in program.require_lines))
    return replace(lent, warnings=(*map(str, program.names.checked.warnings), *lent.warnings))
