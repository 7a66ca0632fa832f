"""The `%!` lines of an .lp file."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from levelc.algorithms.fixed_point import ONE
from levelc.base.errors import InputError, Source, suggest_or_list
from levelc.language import values as v
from levelc.language.parse_cache import parse_requirement_head
from levelc.language.signature import bind
from levelc.language.tree import Declaration, Expr
from levelc.model.level import Requirement
from levelc.model.report import NEGATION_FAULTS, OTHER_TEAM, OTHER_TEAM_FAULT
from levelc.model.selection import Selection

ALLOW_EMPTY = "allow_empty"  # An argument that every line takes.
ALL_EMPTY = "_all_empty"  # Why a file that names nothing that it `judges` may be skipped.
SCALES = {"whole": 1, "thousandths": ONE, "share": ONE}
BLOCKS = "blocks"  # They are kept as text, which query/likeness.py describes.
TYPES = {"cells": v.stored, "flag": v.truth, "text": v.text, BLOCKS: v.text}
_ENTRY = re.compile(
    r"[^\S\n]*%!(\s*(requirement|measure|uses|says|skips|judges|proves|early|brings|heuristic)\b(?!\s*:))?"
)

FAIRNESS, TRAVEL_TIME, DISTANCE = "fairness", "travel_time", "distance"
EQUAL_EXPOSURE, EQUAL_HEIGHT = "equal_exposure", "equal_height"
OUT_OF_SIGHT, ODDS = "out_of_sight", "odds"
PIECE_COUNT, ROUTE_COUNT, SYMMETRY = "piece_count", "route_count", "symmetry"
UNLIKENESS = "unlikeness"
WAY_THERE, WAY_OUT, WAY_TO_GOAL = "way_there", "way_out", "way_to_goal"
# What each heuristic takes, by type. One with a ? may be left out.
_JUDGED_PLACES = {"places?": "cells", "only_reached?": "flag"}
HEURISTICS = {
    FAIRNESS: {
        "target": "cells",
        "within": "share",
        "frames": "whole",
        "opponents?": "share",
        "head_start?": "whole",
        "hidden?": "flag",
        "hazards?": "cells",
        "careful?": "share",
    },
    TRAVEL_TIME: {"from": "cells", "to": "cells"},
    DISTANCE: {"from": "cells", "to": "cells"},
    OUT_OF_SIGHT: {"from": "cells", "to": "cells"},
    EQUAL_EXPOSURE: {"within": "share"},
    EQUAL_HEIGHT: {"within": "whole"},
    ODDS: {"prizes": "cells", "within": "share", "sides": "whole"},
    PIECE_COUNT: {"of": "cells"},
    ROUTE_COUNT: {"from": "cells", "to": "cells"},
    SYMMETRY: {"by": "text"},
    UNLIKENESS: {"samples": BLOCKS, "columns": "whole", "share": "share", "among": "cells"},
    WAY_THERE: {"from": "cells", "items?": "cells", **_JUDGED_PLACES},
    WAY_OUT: {"from": "cells", "goals?": "cells", **_JUDGED_PLACES},
    WAY_TO_GOAL: {"from": "cells", "goals": "cells", **_JUDGED_PLACES},
}
# These read a measure's bounds too.
_BOUNDED = {
    TRAVEL_TIME: "whole",
    DISTANCE: "thousandths",
    PIECE_COUNT: "whole",
    ROUTE_COUNT: "whole",
}


class Heuristic(NamedTuple):
    """The help that a file asks for, with the values that one `require` line gives to it."""

    name: str
    arguments: Mapping[str, Any]
    soft: bool

    @property
    def selections(self) -> list[Selection]:
        return [value for value in self.arguments.values() if isinstance(value, Selection)]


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
    proves: frozenset[str]  # The reasons that hold against all inputs, though it reads the moves.
    early: bool
    brings: tuple[Declaration, ...]
    heuristic: str  # Empty if it asks for none.
    passed: dict[str, str]  # For each argument of the heuristic, the file's own name for it.

    @property
    def compares_teams(self) -> bool:
        return any(use.value in ("teams", "odds", "asymmetry") for use in self.uses)

    def heuristic_for(self, requirement: Requirement) -> Heuristic:
        given = requirement.arguments
        arguments = {name: given[own] for name, own in self.passed.items() if own in given}
        return Heuristic(self.heuristic, arguments, requirement.soft)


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

    def of_kind(*kinds: str) -> list[Declaration]:
        return [entry for entry in entries if entry.kind in kinds]

    def listed(kind: str) -> tuple[Expr, ...]:
        return tuple(expr for entry in of_kind(kind) for expr in entry.fields["list"].parts)

    heads = of_kind("requirement", "measure")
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

    cells = [key for key, parameter in head.fields.items() if parameter.value == "cells"]
    for expr in (*listed("judges"), *(part for used in listed("uses") for part in used.parts)):
        if expr.kind != "name" or expr.value not in cells:
            hints = suggest_or_list(expr.span.text, cells)
            raise InputError("expected the name of a `cells` argument", expr.span, hints)
    says = {entry.name: entry.words[0] for entry in of_kind("says", "skips")}
    says[ALL_EMPTY] = "all of its selections are empty"
    says |= {**NEGATION_FAULTS, OTHER_TEAM: OTHER_TEAM_FAULT}
    proves = frozenset(reason for entry in of_kind("proves") for reason in entry.words)
    skips = frozenset(entry.name for entry in of_kind("skips")) | {ALL_EMPTY}
    judges = tuple(expr.value for expr in listed("judges"))
    early, brings = bool(of_kind("early")), tuple(of_kind("brings"))
    calls = [entry.fields["call"] for entry in of_kind("heuristic")]
    if len(calls) > 1:
        hint = "to ask for another, put its rules in a second file, and `brings` that"
        raise InputError("a file can have only one `heuristic`", calls[1].span, [hint])
    heuristic = (calls[0].value, _passed(calls[0], head.fields, unit)) if calls else ("", {})
    uses = listed("uses")
    return Header(
        source,
        name,
        head.fields,
        unit,
        uses,
        says,
        skips,
        judges,
        proves,
        early,
        brings,
        *heuristic,
    )


def _passed(call: Expr, parameters: Mapping[str, Expr], unit: str) -> dict[str, str]:
    """For each argument that a `heuristic` line gives, the name of the file's own."""
    if call.kind not in ("name", "call") or call.value not in HEURISTICS:
        name = call.value if call.kind == "call" else call.span.text
        raise InputError(
            f"unknown heuristic `{name}`", call.span, suggest_or_list(name, HEURISTICS)
        )
    if (wanted := _BOUNDED.get(call.value)) and unit != wanted:
        hint = f"declare the file as `measure name(...): {wanted}`"
        raise InputError(f"`{call.value}` needs bounds of type `{wanted}`", call.span, [hint])
    types = {name.rstrip("?"): kind for name, kind in HEURISTICS[call.value].items()}
    given = bind(call.value, list(HEURISTICS[call.value]), call, call.span)
    for name, expr in given.items():
        suitable = [own for own, parameter in parameters.items() if parameter.value == types[name]]
        if expr.kind != "name" or expr.value not in suitable:
            message = f"`{name}` needs the name of one of this file's `{types[name]}` arguments"
            hints = suggest_or_list(expr.span.text, suitable) if suitable else ()
            if expr.kind != "name" or not hints:
                hints = (
                    f"for a fixed value, declare `_{name}: {types[name]} = ...` and pass that",
                )
            raise InputError(message, expr.span, hints)
    bounds = {"low": "low", "high": "high"} if wanted else {}
    return {name: expr.value for name, expr in given.items()} | bounds
