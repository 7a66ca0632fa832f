"""Why is this here? A level's history, in the terms of its grammar's lines."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import Array, Vec, bounds_of, cell_at
from levelc.base.errors import LevelcError, Span
from levelc.compile import compiler, report_builder
from levelc.export.pictures.viewers import Viewer
from levelc.model.history import (
    ENTITY,
    HEIGHT,
    PLACE,
    RULE,
    TILE,
    History,
    LayerWrite,
    Option,
    WriteRecord,
)
from levelc.model.level import Json, Level
from levelc.model.report import Verdict
from levelc.model.selection import AIR
from levelc.query.world import World
from levelc.solve.choice import EITHER, OPTIONAL, SPARE
from levelc.tools.evolution.locks import is_strewn, region_ids

_MOST_CELLS = 50_000  # Past this, judging a level twice would hold up a click.
_MOST_EARLIER = 12
_CONTEXT = 200  # Characters of a line on each side of a step.
# By the kind of choice, whether this was its best side, and whether it was taken.
_SOLVER = {
    (SPARE, False, True): ("added", "The solver added this spare, to meet the requirements."),
    (SPARE, False, False): ("unused", "A spare that the solver didn't need."),
    (OPTIONAL, True, True): ("kept", "The solver was free to drop this, and kept it."),
    (OPTIONAL, True, False): ("dropped", "The solver dropped this, to meet the requirements."),
    (EITHER, True, True): ("kept", "The dice's first choice, which the solver kept."),
    (EITHER, True, False): ("dropped", "The solver swapped this out, to meet the requirements."),
    (EITHER, False, True): ("added", "The solver swapped this in, to meet the requirements."),
    (EITHER, False, False): ("unused", "An alternative that the solver didn't take."),
}


def _head(text: str) -> str:
    return text if len(text) <= _CONTEXT else f"{text[:_CONTEXT]}…"


def _line(span: Span) -> Json:
    """The line on which a span starts, cut into what is before it, in it and after it."""
    text, start = span.source.text, span.start - span.column + 1
    end = start + len(text[start:].partition("\n")[0])
    middle = min(span.end, end)
    parts = text[start : span.start].lstrip(), text[span.start : middle], text[middle:end].rstrip()
    return {
        "place": f"{Path(span.source.name).name}:{span.line}",
        "parts": [_head(parts[0][::-1])[::-1], _head(parts[1]), _head(parts[2])],
    }


def _telling(options: tuple[Option, ...]) -> Option | None:
    """The choice that kept a write out, or else that brought it in."""
    ranked = sorted(options, key=lambda option: (option.taken, option.taken and option.is_best))
    return next(iter(ranked), None)


def _stands_without(record: WriteRecord, choice: object) -> bool:
    """With that choice at its best, and so all the choices that are inside it."""
    is_inside = False
    for option in record.options:
        is_inside |= option.choice is choice
        if not (option.is_best if is_inside else option.taken):
            return False
    return True


def broken_without(level: Level, option: Option) -> list[Verdict]:
    """Why the solver departed from the draft: what would fail if that one choice were undone.

    Judged as the level stood when the choice was made. Empty if that shows no reason.
    """
    history = level.history
    if history is None or level.grid.size > _MOST_CELLS:
        return []
    stage = next(record.stage for record in history.records if option in record.options)
    last = max(n for n, d in enumerate(history.records) if d.kind == RULE and d.stage == stage)
    records = [record for record in history.records[: last + 1] if record.kind in (RULE, PLACE)]
    verdicts = []
    for choice in (None, option.choice):
        draft = history.after(record for record in records if _stands_without(record, choice))
        # With a recipe, a level that has no spawns yet is judged from all its ground.
        draft = replace(draft, regions=level.regions, recipe={})
        try:
            solver, world = compiler.solver_for(draft), World.of(draft)
            results = {i: solver.examine(world, i) for i in range(len(solver.require_lines))}
            verdicts.append(
                report_builder.verdicts(world, solver.require_lines, results, ruled=False).values()
            )
        except LevelcError:
            return []
    pairs = zip(*verdicts, strict=True)
    return [undone for made, undone in pairs if undone.violations and not made.violations]


def _solver(record: WriteRecord, level: Level) -> Json:
    if record.kind == PLACE:
        return {"outcome": "placed", "says": "The solver chose this place, under the requirements."}
    if record.kind != RULE:
        says = f"The solver {record.kind} {record.subject}, to meet the requirements."
        return {"outcome": "dropped" if record.kind == "dropped" else "added", "says": says}
    if not (option := _telling(record.options)):
        return None
    outcome, says = _SOLVER[option.kind, option.is_best, option.taken]
    broken = broken_without(level, option) if outcome in ("added", "dropped") else []
    reasons = [(v.text, v.violations[0].message, v.violations[0].at) for v in broken]
    return {"outcome": outcome, "says": says, "line": _line(option.span), "reasons": reasons}


def account(record: WriteRecord, level: Level, viewer: Viewer) -> dict[str, Json]:
    """The chain has each rule, with the step in it that leads on."""
    causes = record.cause.chain() if record.cause else []
    spans = [*(cause.span for cause in causes[1:]), record.span]
    whole = ((0, 0, 0), tuple(side - 1 for side in level.size))
    chain = [
        {
            "rule": cause.rule,
            "values": {name: _head(value) for name, value in cause.values.items()},
            "line": _line(span),
            "box": None if cause.box == whole else cause.box,
            "outline": viewer.box(*cause.box) if cause.box else None,
        }
        for cause, span in zip(causes, spans, strict=False)
    ]
    if record.drawing or not chain:
        name, span = record.drawing or ("", record.span)
        chain.append(
            {"rule": name, "values": {}, "line": _line(span), "box": None, "outline": None}
        )
    return {"stage": record.stage, "solver": _solver(record, level), "chain": chain}


def _spelt(layer: str, value: Any, history: History) -> str:
    if layer == HEIGHT:
        return f"height {value / ONE:g}"
    return history.start.setting.tiles[value].name if layer == TILE else str(value)


def _box(cells: Array, level: Level) -> tuple[Vec, Vec] | None:
    """None if it would reach across a wrap, and so hold all that lies between."""
    low, high = bounds_of(cells, level.size)
    ends = zip(level.setting.wrap, low, high, level.size, strict=True)
    return None if any(w and b - a == side - 1 for w, a, b, side in ends) else (low, high)


def _writes(
    level: Level,
    history: History,
    cell: int,
    strokes: Sequence[tuple[WriteRecord, LayerWrite, Any]],
    viewer: Viewer,
) -> Iterator[Json]:
    """Last first. Of each layer, the last that stands is what is there."""
    numbers = {record: number for number, record in enumerate(history.steps, 1)}
    settled, earlier = set[str](), 0
    for record, (layer, _, _, originals), value in strokes:
        fate = "left out" if not record.stands else "covered" if layer in settled else "here"
        # The one change that comes after the rules: half a door, bed or tall plant is removed.
        if fate == "here" and layer == TILE and value != level.grid.flat[cell] == level.setting.air:
            fate = "halved"
        settled |= {layer} if record.stands else set()
        if (earlier := earlier + (fate != "here")) > _MOST_EARLIER and fate != "here":
            continue
        tile = history.start.setting.tiles[value] if layer == TILE and fate == "here" else None
        # A lock on a box lets these change, so it would keep everything but the thing itself.
        is_loose = layer == ENTITY or (tile and is_strewn(tile, level) and tile.name != AIR)
        is_copy = originals is not None and cell not in originals
        own = [s.cells if s.originals is None else s.originals for s in record.strokes]
        cells = np.concatenate([stroke.cells for stroke in record.strokes])
        piece = np.setdiff1d(cells, np.concatenate(own)) if is_copy else np.concatenate(own)
        yield account(record, level, viewer) | {
            "layer": layer,
            "value": _spelt(layer, value, history),
            "fate": fate,
            "mirrored": is_copy,
            "step": numbers.get(record),
            "outline": viewer.around(piece),
            "box": None if is_loose else _box(piece, level),
        }


def why(level: Level, at: Vec, viewer: Viewer) -> Json:
    history, cell, tile = level.history, cell_at(at, level.size), level.tile(*at)
    assert history
    inside = {number for number, region in enumerate(level.regions) if cell in region.cells}
    ids = region_ids(level) if inside else {}
    strokes = list(history.at(cell))
    writes = list(_writes(level, history, cell, strokes, viewer))
    return {
        "at": at,
        "position": level.geometry.shown(np.add(at, level.origin).tolist()),
        "outline": viewer.box(at, at),
        "tile": tile.name,
        "traits": sorted(tile.traits),
        "entity": next((kind for kind, place, _ in level.entities if place == at), None),
        "ground": history.ground,
        "regions": [
            {"id": id, "outline": viewer.around(level.regions[number].cells)}
            for id, number in ids.items()
            if number in inside
        ],
        "writes": writes,
        "unlisted": len(strokes) - len(writes),
    }
