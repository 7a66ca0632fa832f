"""Building the very level that a recipe stands for, or saying why that can't be done."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from levelc.base import files, json_text, limits
from levelc.base.codes import BUNDLED
from levelc.base.errors import InputError, Unsatisfied
from levelc.base.snapshot import digest, stored_at
from levelc.base.version import VERSION
from levelc.compile import compiler
from levelc.compile.recipe import stored
from levelc.compile.region_rebuild import rebuild
from levelc.export.formats import Output, need_history
from levelc.model.level import Level
from levelc.model.site import Site
from levelc.model.site_options import site_of
from levelc.sources import level_json
from levelc.tools.evolution import records
from levelc.tools.evolution.genomes import Genome


def reproduce(
    given: str | Mapping[str, Any],
    grammar: str | None,
    routes: bool,
    outputs: Sequence[Output],
    part: Site | None = None,
) -> Level:
    """`given` is a recipe, or the name of a file that holds one or a saved level.

    `part` asks for another part of the same endless level.
    """
    name = given if isinstance(given, str) else "the recipe"
    recipe, parameters = _read(given, name)
    grammar = grammar or _find(recipe, Path(given).parent if isinstance(given, str) else Path())
    build = partial(_build, recipe, grammar, parameters, routes, need_history(outputs))
    try:
        level = build(site_of(None, recipe.get("area"), None))
    except (InputError, Unsatisfied) as error:
        raise _change(recipe, grammar) or error from None
    if level.fingerprint != recipe["fingerprint"]:
        edited = InputError(f"{name} has been edited: it doesn't give the level that it names")
        raise _change(recipe, grammar) or edited
    if part and any("region" in entry for entry in recipe["overrides"]):
        raise InputError(f"{name} has a rebuilt region, which other parts wouldn't match")
    return build(part) if part else level


def _read(given: str | Mapping[str, Any], name: str) -> tuple[records.Record, dict[str, Any]]:
    """The recipe, and if it is a level's, the values of all the parameters."""
    data, parameters = given, {}
    if isinstance(data, str):
        source = files.read_source(Path(data), most=limits.LEVEL_FILE_BYTES)
        if f'"{level_json.FORMAT}"' not in source.text:
            data = json_text.parse(source, records.RECIPE)
        else:
            level = level_json.decode(source)
            data, parameters = _of_level(level, name), (level.recipe or {})["parameters"]
    recipe = records.checked(data, records.RECIPE, name)
    if recipe["grammar"] not in recipe["sources"]:
        raise InputError(f"{name} is damaged: its grammar is not among its sources")
    for file in recipe["sources"]:
        stored_at(file)
    return recipe, parameters


def _of_level(level: Level, name: str) -> records.Record:
    if level.recipe is None:
        raise InputError(f"{name} is a hand-made map, so it has no recipe to build from")
    if "land" in level.recipe:
        hint = "build its grammar with --world, --area and its seed"
        raise InputError(
            f"{name} was built on a world, which its recipe doesn't hold", hints=[hint]
        )
    stem, sources = level.recipe["grammar"], level.recipe["sources"]
    named = [file for file in sources if PurePosixPath(file.removeprefix(BUNDLED)).stem == stem]
    root = min(named, key=lambda f: (_is_bundled(f), not f.endswith(".lg"), len(f)), default="")
    changes = {"format": records.RECIPE, "grammar": root, "fingerprint": level.fingerprint}
    return {**level.recipe, **changes, "parameters": {}}


def _is_bundled(file: str) -> bool:
    return file.startswith(BUNDLED)


def _path_of(file: str, grammar: str) -> Path:
    if not _is_bundled(file):
        return Path(grammar).parent / file
    bundled = {BUNDLED + path.name: path for path in files.bundled_files()}
    return bundled.get(file, files.GRAMMARS / file.removeprefix(BUNDLED))


def _find(recipe: records.Record, beside: Path) -> str:
    root = recipe["grammar"]
    if _is_bundled(root):
        return str(_path_of(root, ""))
    paths = [beside / stored_at(root), beside / root, Path(root)]
    if not (found := [str(path.absolute()) for path in paths if path.is_file()]):
        hints = ["keep the run's `grammar` folder beside the recipe, or name it with --grammar"]
        raise InputError(f"this recipe is for {root}, which isn't here", hints=hints)
    return next((path for path in found if not _changed_file(recipe, path)), found[0])


def _changed_file(recipe: records.Record, grammar: str) -> tuple[str, str] | None:
    for file, wanted in sorted(recipe["sources"].items(), key=lambda s: _is_bundled(s[0])):
        is_root = file == recipe["grammar"] and not _is_bundled(file)
        path = Path(grammar) if is_root else _path_of(file, grammar)
        if not path.is_file():
            return file, "is missing"
        text = files.read_source(path, None, limits.LEVEL_FILE_BYTES, files.is_binary(file)).text
        if digest(files.as_bytes(file, text)) != wanted:
            return file, "has changed"
    return None


def _change(recipe: records.Record, grammar: str) -> InputError | None:
    """What stands in the way, if anything is other than it was."""
    changed, install = _changed_file(recipe, grammar), [f"install levelc {recipe['version']}"]
    if changed and not _is_bundled(changed[0]):
        message = f"{changed[0]} {changed[1]}, so this recipe doesn't give its level"
        hints = [
            "a saved level needs no grammar: `levelc render` draws and converts it",
            "for a recipe, its run's `grammar` folder has the files as they were",
        ]
        return InputError(message, hints=hints)
    if recipe["version"] != VERSION:
        message = f"this recipe is from levelc {recipe['version']}, and {VERSION} can't build it"
        return InputError(message, hints=install)
    if changed:
        message = f"the bundled {changed[0].removeprefix(BUNDLED)} {changed[1]}"
        return InputError(message, hints=install)
    return None


def _build(
    recipe: records.Record,
    grammar: str,
    values: Mapping[str, Any],
    routes: bool,
    history: bool,
    site: Site | None,
) -> Level:
    genome = Genome.from_json(recipe)
    seed, given = compiler.canonical_seed(genome.seed), dict(genome.given)
    # A level lists every parameter. Those that were set are the ones that differ, in order.
    for _ in values:
        found = compiler.parameters_of(grammar, seed, given, genome.overrider())
        differing = [n for n in found if n not in given and values.get(n, "") != stored(found[n])]
        if not (name := next((name for name in differing if name in values), None)):
            break
        value = values[name]
        given[name] = f"{value:.6f}".rstrip("0") if isinstance(value, float) else str(value)
    now = time.monotonic()
    level = compiler.build_in_full(
        grammar, seed, given, routes, now, site, genome.overrider(), history
    ).level
    for entry in (entry for entry in recipe["overrides"] if "region" in entry):
        rebuilt = rebuild(level, entry["region"], entry["rule"], entry["seed"], grammar, {})
        level = replace(rebuilt.level, warnings=level.warnings)
    return level
