"""The documented API, as jobs for a worker."""

from __future__ import annotations

import io
import json
import unicodedata
from collections.abc import Mapping
from contextlib import suppress

from levelc.apps.studio.downloads import OFFERED, File, file_of, offered
from levelc.apps.studio.request_body import read
from levelc.base.budget import study_deadline
from levelc.base.dice import Dice
from levelc.base.errors import InputError, Source
from levelc.base.version import VERSION
from levelc.compile import compiler, level_reader, region_rebuild
from levelc.export.formats import json_file
from levelc.language.names import Names
from levelc.language.parameters import spelling
from levelc.model.level import Json, Level
from levelc.model.site_options import site_of
from levelc.sources import level_json
from levelc.tools.evolution.parameters import varied_parameter


def describe(grammar: str, given: Mapping[str, str]) -> Json:
    """Defaults and ranges may depend on the parameters that are given, if those can be used."""
    checked = compiler.open_grammar(grammar)
    title, summary, listed = compiler.describe(checked)
    names = Names(checked, {}, Dice(b"1"))
    with suppress(InputError):
        names = Names(checked, given, Dice(b"1")) if given else names

    def parameter(name: str, default: str, comment: str) -> Json:
        default = default if name in given else spelling(names.parameters[name])
        found = {"name": name, "default": default, "comment": comment}
        try:
            param = varied_parameter(name, None, names)
        except InputError:
            return found
        if param.menu:
            return found | {"options": param.menu}
        high = param.low + (param.sides - 1) * param.step
        figures = {"low": param.low, "high": high, "step": param.step}
        return found | {k: float(f) for k, f in figures.items()} | {"percent": param.is_percent}

    return {
        "name": title,
        "summary": summary,
        "version": VERSION,
        "parameters": [parameter(name, default, comment) for name, default, _, comment in listed],
        "formats": OFFERED,
    }


def _as_file(data: Json) -> File:
    return File("", "application/json", json.dumps(data).encode())


def _saved(data: Json) -> Level:
    return level_json.decode(Source("the level", json.dumps(data)))


def build(grammar: str, body: bytes) -> File:
    deadline = study_deadline()
    asked = read(body, "build")
    format = offered(asked.get("format", "json"))
    site = site_of(None, [*map(int, asked["area"])] if "area" in asked else None, None)
    level = compiler.build(
        grammar,
        asked["seed"],
        asked["parameters"],
        asked.get("routes", False),
        deadline,
        site,
        history=format == "gif",
    )
    return file_of(level, format)


def check(grammar: str, body: bytes) -> File:
    """Text is only ever a grid of characters, which unlike an editor's map names no other file."""
    asked = read(body, "check")
    if isinstance(sent := asked["level"], str):
        text = io.TextIOWrapper(io.BytesIO(sent.encode()), "utf-8-sig").read()
        source = Source("the map", unicodedata.normalize("NFC", text))
        level = level_reader.read_map(
            "map.txt", grammar, asked["parameters"], lambda _: source
        ).level
    else:
        level = level_reader.lend(_saved(sent), grammar, asked["parameters"])
    return _as_file(compiler.check(level).report.to_json())


def rebuild(grammar: str, body: bytes) -> File:
    asked = read(body, "rebuild")
    arguments = asked["region"], asked["rule"], asked["seed"], grammar, asked["parameters"]
    level, changes = region_rebuild.rebuild(_saved(asked["level"]), *arguments)
    return _as_file({"level": json_file.to_json(level), "changes": [c._asdict() for c in changes]})
