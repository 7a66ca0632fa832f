"""Rebuilding a level from its seed code: that very level, or a refusal."""

from __future__ import annotations

import time
from contextlib import suppress
from pathlib import Path

from levelc.base import codes, files
from levelc.base.errors import InputError, Unsatisfied
from levelc.base.version import VERSION
from levelc.compile import compiler
from levelc.compile.recipe import snapshot_of
from levelc.model.level import Level
from levelc.model.site_options import site_of


def from_code(text: str, grammar: str | None, routes: bool, history: bool = False) -> Level:
    code = codes.decode(text)
    grammar = grammar or _find(code)
    names = [
        declaration.name for declaration in compiler.open_grammar(grammar).grammar.declared("param")
    ]
    given = {names[index]: value for index, value in code.parameters.items() if index < len(names)}
    own_files, site = None, site_of(None, code.parameters.get(codes.AREA), None)
    with suppress(InputError, Unsatisfied):
        program = compiler.program_of(grammar, code.seed, given)
        own_files = codes.own_files_digest(snapshot_of(program, given).digests)
        # A bundled grammar is known by the version alone, so a faithful copy of one serves too.
        if own_files == code.own_files or not code.own_files:
            level = compiler.build(
                grammar, code.seed, given, routes, time.monotonic(), site, history
            )
            if codes.is_for(text, level.fingerprint):
                return level

    install = f"install levelc {code.version}"
    if own_files != code.own_files and not files.is_bundled(Path(grammar)):
        hints = ["ask for the grammar as it was, with the files that it uses"]
        message = f"{grammar} is not this code's grammar, or it or a file that it uses has changed"
        raise InputError(message, hints=hints + [install] * (code.version != VERSION))
    if code.version != VERSION:
        message = f"this code is from levelc {code.version}, and {VERSION} would give another map"
        raise InputError(message, hints=[install])
    raise InputError(
        "this would give another map: the bundled files differ from the code's",
        hints=[f"re{install}"],
    )


def _find(code: codes.Code) -> str:
    for path in sorted((Path() if code.own_files else files.GRAMMARS).glob("*.lg")):
        if codes.slug(path.stem) == code.name:
            return str(path)
    hint = "name its file with --grammar" if code.own_files else f"install levelc {code.version}"
    raise InputError(
        f"this code is for a grammar called `{code.name}`, which isn't here", hints=[hint]
    )
