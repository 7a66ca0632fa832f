"""A unit of solving smaller than the level: some steps, with their surroundings frozen."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from levelc.algorithms.grid import AXES, NO_WRAP, Vec, coordinates, in_box, position, vec
from levelc.algorithms.logic import TRUE
from levelc.base import files, limits
from levelc.base.errors import SHOW_MISS, InputError
from levelc.expand.call import Call, operation
from levelc.expand.canvas import Canvas
from levelc.expand.canvas.checkpoint import Checkpoint, checkpoint
from levelc.expand.derivation import Node
from levelc.expand.expander import DraftFailed
from levelc.language.loader import find_header
from levelc.language.program import RequireLine
from levelc.language.requirements import build_requirement
from levelc.language.tree import Declaration, claimed
from levelc.model.level import Region
from levelc.model.report import Verdict, Violation
from levelc.model.selection import GROUND, Op, Selection
from levelc.model.terrain import Overlay, Terrain
from levelc.query.world import World
from levelc.solve.engine import Violated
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
        requirement, _ = build_requirement(line, header, program.names, known, program.outlines)
        if not all(selection.is_plain for selection in requirement.selections):
            hint = "name the cells with a `region`, or use a `require` line"
            raise InputError("`settle` can't read fields or teams", claim.span, [hint])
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
        entity._replace(cell=inside, there=still_open(entity.there))
        for cell, stack in canvas.entities.stacks.items()
        if start <= cell <= end
        for inside in in_box(np.array([cell]), canvas.size, low, size).tolist()
        for entity in stack
    ]
    return World(terrain, [entity for entity in entities if entity.there], regions)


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
    truth = [canvas.choices.is_drafted(c) for c in range(2 * len(canvas.choices.logic.nodes))]
    drafted, solver = world.settled(truth), RequirementSolver(require_lines, GROUND)
    misses = [
        _verdict(line, faults, vec(low), world.size)
        for instance, line in enumerate(require_lines)
        if line in settled.blamed and (faults := solver.examine(drafted, instance).violations)
    ]
    if call.expander.program.keeps_misses and "otherwise" not in call.given and misses:
        call.expander.misses += misses
        return truth
    for _, at, message, *_ in (miss.violations[0] for miss in misses):
        where = f"{vec(np.add(at, canvas.land.origin if canvas.land else 0))} " if at else ""
        note = f"in the last try, with every choice as drafted, {where}{message}"
        return settled._replace(note=note)
    return settled


def _verdict(line: RequireLine, faults: Sequence[Violated], corner: Vec, size: Vec) -> Verdict:
    """With places in the whole level."""

    def violation(reason: str, cell: int | None) -> Violation:
        at = None if cell is None else vec(np.add(corner, position(cell, size)))
        return Violation(reason, at, line.header.says.get(reason, reason), (at,) if at else ())

    violations = tuple(violation(fault.reason, fault.where) for fault in faults)
    return Verdict(f"settle({line.requirement.text})", False, violations)


def _own_rules(call: Call, nodes: Sequence[Node]) -> list[str]:
    """The user's rules among some nodes and those under them, outermost first."""
    rules, every = call.expander.program.grammar.rules, (n for top in nodes for n in top.walk())
    return [n.rule for n in every if not files.is_bundled_source(rules[n.rule][0].span.source)]


@operation(
    "settle(count(spike) <= 2) { Traps }",
    ("*requirements", "otherwise?"),
    braces="body",
)
def settle(call: Call) -> None:
    call.require_decided()
    outer, call.expander.is_settling = call.expander.is_settling, True
    try:
        _settle(call)
    finally:
        call.expander.is_settling = outer


def _settle(call: Call) -> None:
    canvas, expander, reason = call.canvas, call.expander, ""
    for attempt in range(1, limits.UNIT_DRAFTS + 1):
        waiting, derived = len(expander.waiting), call.frame.node.progress()
        missed, before = len(expander.misses), len(call.frame.node.children)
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
        ran = _own_rules(call, call.frame.node.children[before:])
        mark.undo()
        del expander.misses[missed:]
        call.frame.node.forget(derived)
        reason = (
            " and ".join(f"`{line.span.text}`" for line in outcome.blamed if line.span) or reason
        )
        hints = [outcome.note, SHOW_MISS] if outcome.note else []
    if "otherwise" not in call.given:
        if ran and files.is_bundled_source(call.step.span.source):
            hints.insert(0, f"it was running your rule `{ran[0]}`")
        raise DraftFailed(
            f"nothing tried here met {reason or 'the requirements'}", call.step.span, hints
        )
    call.apply("otherwise", call.scope)
