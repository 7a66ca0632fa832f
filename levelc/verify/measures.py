"""Checks of counts, distances and sight lines."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import coordinates, looked_up
from levelc.model.selection import SEE_THROUGH, SOLID
from levelc.movement.search.flights import most_separate_routes
from levelc.query.races import Races
from levelc.verify.level_facts import Arguments, Finding, LevelFacts, joined_groups, out_of_bounds


def _part_and_whole(facts: LevelFacts, given: Arguments, part: str, whole: str) -> tuple[int, int]:
    world, among = facts.world, given[whole]
    if given[part].is_sparse or among.is_sparse:
        few, other = (among, given[part]) if among.is_sparse else (given[part], among)
        both = world.at(other, world.members(few).cells)
    else:
        both = world.select(given[part]) & world.select(among)
    return int(np.count_nonzero(both)), sum(world.tally(among).values())


def _others(facts: LevelFacts, given: Arguments) -> Iterator[tuple[int, list[int]]]:
    targets = facts.cells(given["to"])
    for cell in facts.cells(given["from"]) if targets else ():
        yield cell, [target for target in targets if target != cell]


def count(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    part, _ = _part_and_whole(facts, given, "of", "among")
    yield from out_of_bounds(part, given, None, "too_few", "too_many")


def share(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    part, whole = _part_and_whole(facts, given, "of", "among")
    if whole:
        yield from out_of_bounds(Fraction(part * ONE, whole), given, None, "too_few", "too_many")


def pieces(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    count = sum(1 for _ in joined_groups(facts.adjacent(facts.cells(given["of"]))))
    yield from out_of_bounds(count, given, None, "too_few", "too_many")


def largest_box(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    present, largest = facts.world.select(given["of"]), 0
    for layer in present.transpose(2, 1, 0).tolist():
        heights = [0] * len(present)
        for row in layer:
            heights = [(height + 1) * cell for height, cell in zip(heights, row, strict=True)]
            rising: list[tuple[int, int]] = []
            for x, height in enumerate([*heights, 0]):
                start = x
                while rising and rising[-1][1] >= height:
                    start, tall = rising.pop()
                    largest = max(largest, tall * (x - start))
                rising.append((start, height))
    yield from out_of_bounds(
        Fraction(largest * ONE, present.size), given, None, "too_small", "too_large"
    )


def scarce_hazards(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    part, whole = _part_and_whole(facts, given, "hazard", "floor")
    if part * ONE > whole * given["most"]:
        yield "too_many", None
    hazards = set(facts.cells(given["hazard"]))
    count = facts.world.terrain.cells.size
    stride = count // facts.world.size[0]
    for cell in hazards:
        length, at = 0, cell
        while at in hazards and length <= given["run"]:
            length, at = length + 1, (at - stride) % count if facts.world.wrap[0] else at - stride
        if length > given["run"]:
            yield "too_long", cell


def spacing(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    cells, targets = facts.cells(given["from"]), facts.cells(given["to"])
    if not targets:
        return
    for cell, squares in zip(cells, facts.squares_apart(targets, cells), strict=True):
        others = squares[squares > 0]
        nearest = math.isqrt(int(others.min()) * ONE**2) if len(others) else math.inf
        yield from out_of_bounds(nearest, given, cell, "too_near", "too_far")


def time(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    search = Races(facts.world)
    for cell, others in _others(facts, given):
        nearest = facts.nearest(cell, others)
        low, high = given.get("low", 0), given.get("high", math.inf)
        soonest = search.soonest_touch(cell, others, low - 1) if low else []
        early = [other for other, frames in zip(others, soonest, strict=False) if frames < low]
        is_early = nearest < low or any(search.quickest(cell, other) < low for other in early)
        if others and math.isinf(nearest) and not is_early:
            yield "no_route", cell
        if is_early:
            yield "too_soon", cell
        elif early:
            yield "unproved", cell
        if nearest > high:
            is_sure = min(search.soonest(cell, others, high), default=math.inf) > high
            yield "too_late" if is_sure else "hurried", cell


def routes(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    graph, sources = facts.world.ways.graph, facts.cells(given["from"])
    has_experts = not facts.world.setting.movement.is_on_grid
    for cell, others in _others(facts, given):
        for other, grounded in zip(others, facts.world.grounded(others), strict=True):
            ways = facts.world.ways.travel.separate_routes(cell, grounded)
            yield from out_of_bounds(ways, given, other, "too_few", "too_many")
            is_open_question = has_experts and grounded >= 0 and ways <= given.get("high", -1)
            if (
                is_open_question
                and most_separate_routes(graph, sources, cell, grounded) > given["high"]
            ):
                yield "unproved", other


def visible(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    for cell, others in _others(facts, given):
        seen = int(facts.world.sight([cell], others).sum())
        yield from out_of_bounds(seen, given, cell, "too_few", "too_many")


def no_sight(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    for cell, others in _others(facts, given):
        if facts.world.sight([cell], others).any():
            yield "in_sight", cell


def lit(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    """A flood from the brightest sources down, which marks each cell that has light enough."""
    world, tiles = facts.world, facts.world.setting.tiles
    passes = np.array([SOLID not in tile.traits or SEE_THROUGH in tile.traits for tile in tiles])
    strengths = np.array([tile.look.get("light", 0) for tile in tiles], np.uint8)
    # In the margin, 2 keeps the flood in. Within, 1 is a cell that light passes through.
    state = np.pad(looked_up(passes.astype(np.uint8), world.terrain.cells), 1, constant_values=2)
    shines = np.pad(looked_up(strengths, world.terrain.cells), 1).reshape(-1)
    sources, flat = np.flatnonzero(shines != 0), state.reshape(-1)
    edge = sources[:0]
    for level in range(int(strengths.max()), max(0, given["least"] - 1), -1):
        found = [sources[shines[sources] == level]]
        for step in (*state.strides, *(-stride for stride in state.strides)):
            before = flat.take(near := edge + step)
            found.append(near[before == 1])
            flat[near] = 2
        flat[found[0]], edge = 2, np.concatenate(found)
    cells = world.members(given["floors"]).cells
    reached = state[tuple(coordinates(cells, world.size).T + 1)] == 2
    yield from (("dark", cell) for cell in cells[~reached].tolist() if given["least"] > 0)
