"""`require` and `prefer` lines: finding the .lp file, and working out its arguments."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from levelc import files
from levelc.errors import InputError, Source, Span, suggest, suggest_or_list
from levelc.language import values as v
from levelc.language.evaluate import Env
from levelc.language.functions import FUNCTIONS
from levelc.language.loader import claimed, find_file, known_files
from levelc.language.names import Names
from levelc.language.parser import parse_requirement_head
from levelc.language.signature import bind
from levelc.language.tree import Declaration, Expr
from levelc.language.values import Number, Range, Value
from levelc.level.model import Argument, Requirement
from levelc.level.selection import ONE, Selection

_SCALES = {"whole": 1, "thousandths": ONE, "share": ONE}
_TYPES = {"cells": v.stored, "flag": v.truth, "text": v.text}
_ENTRY = re.compile(
    r"[^\S\n]*%!(\s*(requirement|measure|uses|says|judges|early|brings)\b(?!\s*:))?"
)


class Header(NamedTuple):
    """What an .lp file declares in its `%!` lines."""

    source: Source
    name: str
    parameters: dict[str, Expr]
    unit: str  # The type of a measure's bounds. Empty for a plain requirement.
    uses: tuple[Expr, ...]
    says: dict[str, str]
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
        if parameter.value not in (*_SCALES, *_TYPES):
            hints = suggest_or_list(parameter.value, [*_TYPES, *_SCALES])
            raise InputError(f"unknown type `{parameter.value}`", parameter.span, hints)
    unit = head.words[0] if head.words else ""
    if (head.kind == "measure") != (unit in _SCALES):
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
    says = {entry.name: entry.words[0] for entry in entries if entry.kind == "says"}
    judges = tuple(expr.value for expr in listed("judges"))
    early = any(entry.kind == "early" for entry in entries)
    brings = tuple(entry for entry in entries if entry.kind == "brings")
    return Header(source, name, head.fields, unit, listed("uses"), says, judges, early, brings)


def completed(requirement: Requirement) -> Requirement:
    """A saved level's requirement, with `false` for the flags that its file has gained since."""
    path = files.CONSTRAINTS / f"{requirement.name}.lp"
    if requirement.program is not None or path not in files.CONSTRAINTS.iterdir():
        return requirement
    parameters = read_header(files.read_source(path, path.name)).parameters
    off = [name for name, p in parameters.items() if p.parts and p.parts[0].span.text == "false"]
    added = {name: requirement.arguments.get(name, False) for name in off}
    return requirement._replace(arguments={**requirement.arguments, **added})


def header_of(requirement: Requirement) -> Header:
    """The header of a requirement that a saved level holds, checked against its arguments."""
    name = f"{requirement.name}.lp"
    if requirement.program is not None:
        header = read_header(Source(name, requirement.program))
    elif name in (path.name for path in files.CONSTRAINTS.iterdir()):
        header = read_header(files.read_source(files.CONSTRAINTS / name, name))
    else:
        raise InputError(f"this version of levelc has no requirement called `{requirement.name}`")
    types = {"cells": Selection, "flag": bool, "text": str}
    wanted = {key: types.get(parameter.value, int) for key, parameter in header.parameters.items()}
    wanted |= {key: int for key in ("low", "high") if header.unit and key in requirement.arguments}
    if wanted != {key: type(value) for key, value in requirement.arguments.items()}:
        raise InputError(
            f"the level's `{requirement.name}` doesn't have the arguments that it takes"
        )
    return header


def find_header(subject: Expr, root: Source) -> Header:
    source = find_file(subject.value, ".lp", subject.span, root)
    if source is None:
        hints = suggest(subject.value, known_files(".lp", subject.span))
        hints = hints or (f"for one of your own, put `{subject.value}.lp` beside the grammar",)
        if subject.value in FUNCTIONS:
            hints = (f"`{subject.value}` is for rules and `measure` lines; here, `count` some cells",)
        raise InputError(f"unknown requirement `{subject.value}`", subject.span, hints)
    return read_header(source)


def build_requirement(
    line: Declaration, header: Header, names: Names, known: Mapping[str, Value]
) -> tuple[Requirement, dict[str, Value]]:
    """Also returns the arguments' values. `known` has those of the line that brings this one."""
    claim = line.fields["claim"]
    subject = claimed(claim)
    parameters = [
        name + "?" * bool(p.parts) for name, p in header.parameters.items() if name[0] != "_"
    ]
    given = bind(header.name, parameters, subject, subject.span)
    env = names.env(claim.span.text, values=known)
    values: dict[str, Value] = {}
    arguments: dict[str, Argument] = {}
    for name, parameter in header.parameters.items():
        if name in given:
            expr, values[name] = given[name], env.evaluate(given[name])
        else:
            expr = parameter.parts[0]
            names.lint.check(expr, values)
            values[name] = names.env(claim.span.text, name, values=values).evaluate(expr)
        arguments[name] = _converted(values[name], parameter.value, expr.span)

    if header.unit and subject is claim:
        example = "30%" if header.unit == "share" else "2s" if header.name == "time" else "2"
        hint = f"for example: require {claim.span.text} >= {example}"
        raise InputError(f"`{header.name}` is a measure, so it needs bounds", claim.span, [hint])
    if subject is not claim:
        if not header.unit:
            raise InputError(f"`{header.name}` holds or fails, so it takes no bounds", claim.span)
        arguments |= _bounds(claim, header.unit, env)
    # An unchanged copy of a bundled file counts as that file, so copying it moves no level.
    original = files.CONSTRAINTS / f"{header.name}.lp"
    is_original = original.is_file() and files.read_source(original).text == header.source.text
    program = None if is_original else header.source.text
    return Requirement(
        header.name, arguments, claim.span.text, line.kind == "prefer", program
    ), values


def _converted(value: Value, kind: str, span: Span) -> Argument:
    try:
        if kind in _TYPES:
            converted: Argument = _TYPES[kind](value)  # type: ignore[assignment]
            return converted
        if (v.number(value) * _SCALES[kind]).denominator != 1:
            raise v.mismatch(
                "a whole number" if kind == "whole" else "three decimals at most", value
            )
        return _small(int(_scaled(value, kind)))
    except InputError as error:
        error.locate(span)
        raise


def _scaled(value: Number, kind: str) -> Number:
    if kind == "share" and not 0 <= value <= 1:
        hints = [f"did you mean `{v.show(value)}%`?"] if 1 < value <= 100 else []
        raise v.mismatch("a share from 0% to 100%", value, hints)
    return value * _SCALES[kind]


def _small(number: int) -> int:
    # clingo's integers wrap silently, and requirements multiply these by counts and times.
    if abs(number) > 10**7:
        raise InputError("this number is too large for a requirement")
    return number


def _bounds(claim: Expr, unit: str, env: Env) -> dict[str, int]:
    def convert(value: Value) -> dict[str, int]:
        if claim.kind == "in" and not isinstance(value, Range):
            raise v.mismatch("a range such as 2..5", value)
        low, high = value if claim.kind == "in" else (v.number(value),) * 2
        if low > high:
            raise InputError(f"the range {v.show(value)} is empty")
        low, high = _scaled(low, unit), _scaled(high, unit)
        bounds = {
            "low": math.floor(low) + 1 if claim.kind == ">" else math.ceil(low),
            "high": math.ceil(high) - 1 if claim.kind == "<" else math.floor(high),
        }
        unbounded = {"<": "low", ">": "high"}.get(claim.kind[0])
        return {name: _small(bound) for name, bound in bounds.items() if name != unbounded}

    return env.get(claim.parts[1], convert)
