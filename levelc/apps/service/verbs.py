"""The documented API, as jobs for a worker."""

from __future__ import annotations

import io
import json
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from levelc.apps.service.downloads import OFFERED, File, file_of, offered
from levelc.apps.service.map_messages import MapUpdate, update_of
from levelc.apps.service.request_body import read
from levelc.apps.service.served import Served
from levelc.base.budget import study_deadline
from levelc.base.dice import Dice
from levelc.base.errors import InputError, Source
from levelc.base.version import VERSION
from levelc.compile import compiler, level_reader, region_rebuild
from levelc.expand.operations import SIGNATURES
from levelc.export.formats import json_file
from levelc.language.loader import find_grammar, load
from levelc.language.names import Names
from levelc.language.parameters import spelling
from levelc.model.level import Json, Level
from levelc.model.site_options import site_of
from levelc.sources import level_json
from levelc.tools.evolution.parameters import varied_parameter


class _Outcome(NamedTuple):
    """The reply, and what the message bus would be told."""

    file: File
    level: Level
    change: Json = None


def answer(verb: str, served: Served, body: bytes, has_bus: bool) -> tuple[File, MapUpdate | None]:
    asked = read(body, verb)
    if verb == "grammars":
        names = [name for name, file in served.files().items() if not _is_library(file)]
        return _as_file({"version": VERSION, "grammars": names}), None
    grammar = served.file_for(asked.get("grammar"))
    if verb == "grammar":
        return _as_file(describe(grammar, asked["parameters"])), None
    publish = asked.get("publish", has_bus and verb != "check")
    if publish and not has_bus:
        raise InputError("there is no message bus to publish on", hints=["serve with --mqtt"])
    done = {"build": _build, "check": _check, "rebuild": _rebuild}[verb](grammar, asked)
    return done.file, update_of(done.level, done.change) if publish else None


def _is_library(file: str) -> bool:
    """A file that can't be read is taken for a grammar, so that asking for it shows why."""
    with suppress(InputError):
        return "level" not in load(find_grammar(file), SIGNATURES).single
    return False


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


def _build(grammar: str, asked: Json) -> _Outcome:
    deadline = study_deadline()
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
    return _Outcome(file_of(level, format), level)


def _check(grammar: str, asked: Json) -> _Outcome:
    """Text is only ever a grid of characters, which unlike an editor's map names no other file."""
    if isinstance(sent := asked["level"], str):
        text = io.TextIOWrapper(io.BytesIO(sent.encode()), "utf-8-sig").read()
        source = Source("the map", unicodedata.normalize("NFC", text))
        level = level_reader.read_map(
            "map.txt", grammar, asked["parameters"], lambda _: source
        ).level
    else:
        level = level_reader.lend(_saved(sent), grammar, asked["parameters"])
    return _Outcome(_as_file(compiler.check(level).report.to_json()), level)


def _rebuild(grammar: str, asked: Json) -> _Outcome:
    arguments = asked["region"], asked["rule"], asked["seed"], grammar, asked["parameters"]
    level, changes = region_rebuild.rebuild(before := _saved(asked["level"]), *arguments)
    cells = [change._asdict() for change in changes]
    cause = {"previous": before.fingerprint, "region": asked["region"], "rule": asked["rule"]}
    reply = _as_file({"level": json_file.to_json(level), "changes": cells})
    return _Outcome(reply, level, {**cause, "cells": cells})
