"""Rebuilding a level from its seed code: that very level, or a refusal."""

from __future__ import annotations

import time
from contextlib import suppress
from pathlib import Path

from levelc.base import codes, files
from levelc.base.errors import InputError, Unsatisfied
from levelc.base.version import VERSION
from levelc.compile import compiler
from levelc.compile.recipe import rules_digest
from levelc.model.level import Level
from levelc.model.site_options import site_of


def from_code(text: str, grammar: str | None, routes: bool, history: bool = False) -> Level:
    code = codes.decode(text)
    grammar = grammar or _find(code)
    names = [
        declaration.name for declaration in compiler.open_grammar(grammar).grammar.declared("param")
    ]
    named = dict(enumerate(names)) | {k: n for n, k in codes.parameter_keys(names, True).items()}
    given = {named[key]: value for key, value in code.parameters.items() if key in named}
    if code.rules and not code.parameters.keys() <= {*named, codes.AREA}:
        hint = "if a parameter has been renamed, give it its old name back"
        raise InputError(f"this code sets a parameter that {grammar} doesn't have", hints=[hint])
    site = site_of(None, code.parameters.get(codes.AREA), None)
    with suppress(InputError, Unsatisfied):
        level = compiler.build(grammar, code.seed, given, routes, time.monotonic(), site, history)
        assert level.recipe
        # A bundled grammar is known by the version alone, so a faithful copy of one serves too.
        # The codes of 0.3.0 have a digest of the files in place of the rules.
        known = b"", rules_digest(level), codes.own_files_digest(level.recipe["sources"])
        if code.rules in known and codes.is_for(text, level.fingerprint):
            return level

    install = f"install levelc {code.version}"
    if not files.is_bundled(Path(grammar)):
        hints = ["ask for the grammar as it was, with the files that it uses"]
        message = (
            f"{grammar} is not this code's grammar, or an edit has changed its level or its physics"
        )
        raise InputError(message, hints=hints + [install] * (code.version != VERSION))
    if code.version != VERSION:
        message = f"this code is from levelc {code.version}, and {VERSION} would give another map"
        raise InputError(message, hints=[install])
    raise InputError(
        "this would give another map: the bundled files differ from the code's",
        hints=[f"re{install}"],
    )


def _find(code: codes.Code) -> str:
    for path in sorted((Path() if code.rules else files.GRAMMARS).glob("*.lg")):
        if codes.slug(path.stem) == code.name:
            return str(path)
    hint = "name its file with --grammar" if code.rules else f"install levelc {code.version}"
    raise InputError(
        f"this code is for a grammar called `{code.name}`, which isn't here", hints=[hint]
    )
