"""The `%!` lines of an .lp file."""

from __future__ import annotations

import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from levelc.algorithms.fixed_point import ONE
from levelc.base.errors import InputError, Source, suggest_or_list
from levelc.language import values as v
from levelc.language.parser import parse_requirement_head
from levelc.language.tree import Declaration, Expr

ALLOW_EMPTY = "allow_empty"  # An argument that every line takes.
ALL_EMPTY = "_all_empty"  # Why a file that names nothing that it `judges` may be skipped.
SCALES = {"whole": 1, "thousandths": ONE, "share": ONE}
TYPES = {"cells": v.stored, "flag": v.truth, "text": v.text}
_ENTRY = re.compile(
    r"[^\S\n]*%!(\s*(requirement|measure|uses|says|skips|judges|early|brings)\b(?!\s*:))?"
)


class Header(NamedTuple):
    """What an .lp file declares in its `%!` lines."""

    source: Source
    name: str
    parameters: dict[str, Expr]
    unit: str  # The type of a measure's bounds. Empty for a plain requirement.
    uses: tuple[Expr, ...]
    says: dict[str, str]
    skips: frozenset[str]  # The reasons for being unjudged that fail no level.
    judges: tuple[str, ...]
    early: bool
    brings: tuple[Declaration, ...]


@lru_cache(maxsize=128)
def read_header(source: Source) -> Header:
    lines = []
    for line in source.text.split("\n"):
        if match := _ENTRY.match(line):
            start = line.index("%!")
            lines.append(" " * start + (" ;" if match[1] else "  ") + line[start + 2 :])
        else:
            lines.append(" " * len(line))
    entries = parse_requirement_head(source, "\n".join(lines))
    name = Path(source.name).stem
    heads = [entry for entry in entries if entry.kind in ("requirement", "measure")]
    if len(heads) != 1 or heads[0].name != name:
        at = heads[-1].span if heads else source.span_of_line(1)
        hint = f"start it with a line such as: %! requirement {name}(target: cells)"
        raise InputError(f"{source.name} must declare `{name}`, once", at, [hint])
    head = heads[0]
    for key, parameter in head.fields.items():
        if key[0] == "_" and not parameter.parts:
            raise InputError("an argument that starts with _ needs a default", parameter.span)
        if parameter.value not in (*SCALES, *TYPES):
            hints = suggest_or_list(parameter.value, [*TYPES, *SCALES])
            raise InputError(f"unknown type `{parameter.value}`", parameter.span, hints)
    unit = head.words[0] if head.words else ""
    if (head.kind == "measure") != (unit in SCALES):
        raise InputError("a measure, and only that, ends with a type, such as `: whole`", head.span)

    def listed(kind: str) -> tuple[Expr, ...]:
        lists = [
            found for entry in entries if entry.kind == kind for found in entry.fields.values()
        ]
        return tuple(part for found in lists for part in found.parts)

    cells = [key for key, parameter in head.fields.items() if parameter.value == "cells"]
    for expr in (*listed("judges"), *(part for used in listed("uses") for part in used.parts)):
        if expr.kind != "name" or expr.value not in cells:
            hints = suggest_or_list(expr.span.text, cells)
            raise InputError("expected the name of a `cells` argument", expr.span, hints)
    says = {entry.name: entry.words[0] for entry in entries if entry.kind in ("says", "skips")}
    skips = frozenset(entry.name for entry in entries if entry.kind == "skips")
    says[ALL_EMPTY], skips = "all of its selections are empty", skips | {ALL_EMPTY}
    judges = tuple(expr.value for expr in listed("judges"))
    early = any(entry.kind == "early" for entry in entries)
    brings = tuple(entry for entry in entries if entry.kind == "brings")
    uses = listed("uses")
    return Header(source, name, head.fields, unit, uses, says, skips, judges, early, brings)
