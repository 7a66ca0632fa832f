"""`require` and `prefer` lines: finding the .lp file, and working out its arguments."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Mapping
from contextlib import suppress

from levelc.base import files
from levelc.base.dice import Dice
from levelc.base.errors import InputError, Source
from levelc.language import values as v
from levelc.language.evaluate import CONSTANTS, Env
from levelc.language.lp_header import ALLOW_EMPTY, BLOCKS, SCALES, TYPES, Header, read_header
from levelc.language.movement_line import build_movement
from levelc.language.names import Names
from levelc.language.signature import bind
from levelc.language.states import States
from levelc.language.tree import Declaration, Expr, claimed, located
from levelc.language.values import Number, Range, Value
from levelc.model.level import Argument, Requirement
from levelc.model.selection import GOAL, GOALS, POWERUP, POWERUPS, SPAWN, SPAWNS, Selection


def _read_header(requirement: Requirement) -> Header:
    """From the text that a saved level holds, or else from the bundled file that it names."""
    name = f"{requirement.name}.lp"
    if requirement.program is not None:
        return read_header(Source(name, requirement.program))
    if name not in os.listdir(files.CONSTRAINTS):
        raise InputError(f"this version of levelc has no requirement called `{requirement.name}`")
    return read_header(files.read_source(files.CONSTRAINTS / name, name))


class _SavedLevel:
    """The names that a default can use once there is no grammar."""

    def lookup(self, name: str) -> Value:
        known = {**CONSTANTS, "generated": False, SPAWN: SPAWNS, GOAL: GOALS, POWERUP: POWERUPS}
        if name not in known:
            raise InputError(f"a saved level has no `{name}`")
        return known[name]

    def count_cells(self, cells: Selection, where: str = "inside") -> int:
        raise InputError("a saved level has no scope")


def completed(requirement: Requirement) -> Requirement:
    """A saved level's requirement, with the arguments that its file takes today.

    One that the file has gained since has its default, and a private argument that it lost is gone.
    """
    parameters = _read_header(requirement).parameters
    kept = {k: a for k, a in requirement.arguments.items() if k in parameters or k[0] != "_"}
    env = Env(_SavedLevel(), kept, Dice(b""))
    for name, parameter in parameters.items():
        if name not in kept and parameter.parts:
            with suppress(InputError):  # The argument is then missing, which `header_of` reports.
                kept[name] = _converted(env.evaluate(parameter.parts[0]), parameter.value)
    return requirement._replace(arguments=kept)


def header_of(requirement: Requirement) -> Header:
    """The header of a requirement that a saved level holds, checked against its arguments."""
    header = _read_header(requirement)
    types = {"cells": Selection, "flag": bool, "text": str, BLOCKS: str}
    wanted = {key: types.get(parameter.value, int) for key, parameter in header.parameters.items()}
    wanted |= {key: int for key in ("low", "high") if header.unit and key in requirement.arguments}
    if wanted != {key: type(value) for key, value in requirement.arguments.items()}:
        raise InputError(
            f"the level's `{requirement.name}` doesn't have the arguments that it takes"
        )
    return header


def given_arguments(claim: Expr, header: Header) -> dict[str, Expr]:
    """Checks that a measure has bounds, and that nothing else has."""
    subject = claimed(claim)
    parameters = [
        name + "?" * bool(p.parts) for name, p in header.parameters.items() if name[0] != "_"
    ]
    parameters += [f"{ALLOW_EMPTY}?"] * (ALLOW_EMPTY in subject.labels)
    given = bind(header.name, parameters, subject, subject.span)
    if header.unit and subject is claim:
        is_time = any(use.value == "times" for use in header.uses)
        example = "30%" if header.unit == "share" else "2s" if is_time else "2"
        hint = f"for example: require {claim.span.text} >= {example}"
        raise InputError(f"`{header.name}` is a measure, so it needs bounds", claim.span, [hint])
    if subject is not claim and not header.unit:
        raise InputError(f"`{header.name}` holds or fails, so it takes no bounds", claim.span)
    return given


def build_requirement(
    line: Declaration,
    header: Header,
    names: Names,
    known: Mapping[str, Value],
    outlines: Callable[[Value], str],
) -> tuple[Requirement, dict[str, Value]]:
    """Also returns the arguments' values. `known` has those of the line that brings this one.

    `outlines` turns blocks into text.
    """
    claim = line.fields["claim"]
    subject = claimed(claim)
    given = given_arguments(claim, header)
    env = names.env(claim.span.text, values=known)
    negated = "not" in line.words[1:]
    values: dict[str, Value] = {"negated": negated}
    arguments: dict[str, Argument] = {}
    for name, parameter in header.parameters.items():
        if name in given:
            expr, values[name] = given[name], env.evaluate(given[name])
        else:
            expr = parameter.parts[0]
            names.checked.check(expr, values)
            values[name] = names.env(claim.span.text, name, values=values).evaluate(expr)
        with located(expr.span):
            given_value = outlines(values[name]) if parameter.value == BLOCKS else values[name]
            arguments[name] = _converted(given_value, parameter.value)

    if subject is not claim:
        arguments |= _bounds(claim, header.unit, env)
    # An unchanged copy of a bundled file is saved by name, and gets its second opinion.
    original = files.CONSTRAINTS / f"{header.name}.lp"
    is_original = files.is_bundled_source(header.source) or (
        original.is_file() and files.read_source(original).text == header.source.text
    )
    program = None if is_original else header.source.text
    soft = line.kind == "prefer"
    allow_empty = ALLOW_EMPTY in given and env.get(given[ALLOW_EMPTY], v.truth)
    text, changes = line.words[0] if line.words else claim.span.text, line.fields.get("with")
    movement = changes and build_movement(names, States(names), changes)
    rest = soft, program, allow_empty, negated, movement
    return Requirement(header.name, arguments, text, *rest), values


def _converted(value: Value, kind: str) -> Argument:
    if kind in TYPES:
        converted: Argument = TYPES[kind](value)  # type: ignore[assignment]
        return converted
    if (v.number(value) * SCALES[kind]).denominator != 1:
        raise v.mismatch("a whole number" if kind == "whole" else "three decimals at most", value)
    return _small(int(_scaled(value, kind)))


def _scaled(value: Number, kind: str) -> Number:
    if kind == "share" and not 0 <= value <= 1:
        is_bare = 1 < value <= 100 and not isinstance(value, v.Percent)
        hints = [f"did you mean `{v.show(value)}%`?"] if is_bare else []
        raise v.mismatch("a share from 0% to 100%", value, hints)
    return value * SCALES[kind]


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
