"""A unit of solving smaller than the level: some steps, with their surroundings frozen."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from levelc.algorithms.grid import AXES, NO_WRAP, Vec, coordinates, in_box, position, vec
from levelc.algorithms.logic import TRUE
from levelc.base import limits
from levelc.expand.call import Call, operation
from levelc.expand.canvas import Canvas
from levelc.expand.canvas.checkpoint import Checkpoint, checkpoint
from levelc.expand.expander import DraftFailed
from levelc.language.loader import find_header
from levelc.language.program import RequireLine
from levelc.language.requirements import build_requirement
from levelc.language.tree import Declaration, claimed
from levelc.model.level import Region
from levelc.model.selection import GROUND, Op, Selection
from levelc.model.terrain import Overlay, Terrain
from levelc.query.world import World
from levelc.solve.requirement_solver import Failure, RequirementSolver
from levelc.solve.tiles import settle_tiles

_MARGIN = 1


def _moved(selection: Selection, corner: Vec) -> Selection:
    """As it reads in a box whose corner is there."""
    op, args = selection
    if op == Op.AXIS:
        return Selection(op, (args[0], args[1] - corner[args[0]], args[2]))
    return Selection(op, tuple(_moved(a, corner) if isinstance(a, Selection) else a for a in args))


def _require_lines(call: Call, corner: Vec) -> list[RequireLine]:
    program, found = call.expander.program, []
    known = {**call.frame.names, **{name: call.frame.lookup(name) for name in (*AXES, "size")}}
    for claim in call.given["requirements"].parts:
        header = find_header(claimed(claim), program.grammar.source)
        line = Declaration("require", "", claim.span, {"claim": claim})
        requirement, _ = build_requirement(line, header, program.names, known)
        arguments = {
            name: _moved(value, corner) if isinstance(value, Selection) else value
            for name, value in requirement.arguments.items()
        }
        found.append(RequireLine(claim.span, 0, requirement._replace(arguments=arguments), header))
    return found


def _cropped(canvas: Canvas, mark: Checkpoint, low: Vec, size: Vec) -> World:
    """A box of the draft, with only the tiles in it, and only the choices since the mark open."""
    box = np.ravel_multi_index(np.ix_(*map(np.arange, low, np.add(low, size))), canvas.size)
    codes, cells = np.unique(canvas.tiles.codes[box], return_inverse=True)
    first = canvas.tiles.free + mark.overlays
    overlays = canvas.tiles.overlays[mark.overlays :]
    wanted = {*codes.tolist(), *(c for o in overlays for c in (o.under, o.tile))}
    frozen = {code: canvas.tiles.drafted_code(code) for code in wanted if code < first}
    tiles = sorted({canvas.setting.air, *frozen.values()})
    numbers = {code: tiles.index(tile) for code, tile in frozen.items()}
    numbers |= {first + n: len(tiles) + n for n in range(len(overlays))}
    used = tuple(canvas.setting.tiles[tile] for tile in tiles)
    terrain = Terrain(
        replace(canvas.setting, tiles=used, wrap=NO_WRAP),
        np.array([numbers[code] for code in codes.tolist()], np.int32)[cells].reshape(size),
        [Overlay(numbers[o.under], o.guard, numbers[o.tile]) for o in overlays],
        canvas.choices.logic,
    )
    start, end = int(box.flat[0]), int(box.flat[-1])

    def still_open(condition: int) -> int:
        return condition if mark.precedes(condition) else int(canvas.choices.is_drafted(condition))

    regions = [
        (Region(region.name, inside, None, {}), still_open(there))
        for region, there in canvas.regions.all
        if len(region.cells) and region.cells[0] <= end and region.cells[-1] >= start
        if len(inside := in_box(region.cells, canvas.size, low, size))
    ]
    entities = [
        (kind, inside, still_open(there))
        for cell, stack in canvas.entities.stacks.items()
        if start <= cell <= end
        for inside in in_box(np.array([cell]), canvas.size, low, size).tolist()
        for kind, there in stack
    ]
    return World(terrain, [entity for entity in entities if entity[2]], regions)


def _outcome(call: Call, mark: Checkpoint, is_last: bool) -> Sequence[bool] | Failure:
    canvas = call.canvas
    touched = coordinates(mark.written(), canvas.size)
    corners = np.concatenate([touched, np.array(call.scope.bounds())])
    low = (corners.min(axis=0) - _MARGIN).clip(0, np.subtract(canvas.size, 1))
    high = (corners.max(axis=0) + _MARGIN + 1).clip(low + 1, canvas.size)
    require_lines = _require_lines(call, vec(low))
    world = _cropped(canvas, mark, vec(low), vec(high - low))
    choices, instances = mark.new_choices, range(len(require_lines))
    settled = settle_tiles(RequirementSolver(require_lines, GROUND), world, choices, instances, {})
    if not isinstance(settled, Failure):
        return settled.truth
    if not is_last:
        return settled
    drafted = world.settled(
        [canvas.choices.is_drafted(c) for c in range(2 * len(canvas.choices.logic.nodes))]
    )
    solver = RequirementSolver(require_lines, GROUND)
    for instance, line in enumerate(require_lines):
        if line in settled.blamed and (faults := solver.examine(drafted, instance).violations):
            reason, cell, *_ = faults[0]
            origin = low + (canvas.land.origin if canvas.land else 0)
            at = "" if cell is None else f" at {vec(origin + position(cell, world.size))}"
            note = f"in the last try, before any choice was changed{at}"
            return settled._replace(note=f"{note}: {line.header.says.get(reason, reason)}")
    return settled


@operation(
    "settle(reachable(room, from = doorstep)) { House }",
    ("*requirements", "otherwise?"),
    braces="body",
)
def settle(call: Call) -> None:
    call.require_decided()
    canvas, expander, reason = call.canvas, call.expander, ""
    for attempt in range(1, limits.UNIT_DRAFTS + 1):
        waiting, derived = len(expander.waiting), call.frame.node.progress()
        with checkpoint(canvas) as mark:
            try:
                call.run(call.scope)
                outcome = _outcome(call, mark, attempt == limits.UNIT_DRAFTS)
            except DraftFailed as misfit:
                outcome, reason = Failure([]), misfit.diagnostic.message
        later = expander.waiting[waiting:]
        del expander.waiting[waiting:]
        if not isinstance(outcome, Failure):
            expander.waiting += [w._replace(guard=TRUE) for w in later if outcome[w.guard]]
            expander.settled += [(choice, outcome) for choice in mark.new_choices]
            mark.decide(outcome)
            return
        mark.undo()
        call.frame.node.forget(derived)
        reason = (
            " and ".join(f"`{line.span.text}`" for line in outcome.blamed if line.span) or reason
        )
        hints = [outcome.note] if outcome.note else []
    if "otherwise" not in call.given:
        raise DraftFailed(
            f"nothing tried here met {reason or 'the requirements'}", call.step.span, hints
        )
    call.apply("otherwise", call.scope)
