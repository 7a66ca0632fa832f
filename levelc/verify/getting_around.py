"""Checks of where players can go."""

from __future__ import annotations

import math
from collections.abc import Iterator

from levelc.level.grid import position
from levelc.level.selection import CLIMBABLE, DEADLY, ONE_WAY, SOLID
from levelc.verify.survey import Arguments, Finding, Survey, backwards, spread


def _judged(survey: Survey, given: Arguments, joined: set[int]) -> set[int]:
    return joined & survey.moves.keys() & set(survey.cells(given["places"]))


def reachable(survey: Survey, given: Arguments) -> Iterator[Finding]:
    starts = survey.starts(given["from"])
    yield from (
        ("no_footing", cell) for cell in survey.cells(given["from"]) if not survey.landing(cell)
    )
    joined = spread(starts, survey.open_cells)
    judged = _judged(survey, given, joined)
    for start in starts:
        reached = spread([start], survey.moves)
        yield from (("unreachable", cell) for cell in judged - reached)
        for item in survey.cells(given["items"]):
            if not any(place in reached for place, _ in survey.approaches(item)):
                yield "out_of_reach", item
    if starts and given["no_cavities"]:
        yield from (("sealed", cell) for cell in survey.open_cells.keys() - joined)


def no_dead_ends(survey: Survey, given: Arguments) -> Iterator[Finding]:
    starts = survey.starts(given["from"])
    exits = [place for goal in survey.cells(given["goals"]) for place, _ in survey.approaches(goal)]
    reverse = backwards(survey.moves)
    safe = spread(starts, reverse)
    for start in starts:
        safe -= spread([start], survey.moves) - spread([start], reverse)
    safe |= spread(exits, reverse)
    joined = spread(starts, survey.open_cells)
    yield from (("trapped", cell) for cell in _judged(survey, given, joined) - safe)
    world = survey.world
    for cell in joined if world.wrap[1] else ():
        x, y, z = position(cell, world.size)
        if y == 0:
            column = [
                world.setting.tiles[tile].traits for tile in world.terrain.cells[x, :, z].tolist()
            ]
            ladders = {CLIMBABLE in traits for traits in column}  # A ladder's top stops a fall.
            if len(ladders) == 1 and all(
                traits.isdisjoint((SOLID, DEADLY, ONE_WAY)) for traits in column
            ):
                yield "endless_fall", cell


def widest_jump(survey: Survey, given: Arguments) -> Iterator[Finding]:
    starts = survey.starts(given["from"])

    def there_and_back(widest: float) -> tuple[set[int], set[int]]:
        moves = survey.moves_up_to(widest)
        return spread(starts, moves), spread(starts, backwards(moves))

    there, back = there_and_back(math.inf)

    def missed(widest: int) -> set[int]:
        narrow_there, narrow_back = there_and_back(widest)
        return (there - narrow_there) | (there & back - narrow_back)

    if "high" in given:
        yield from (("too_wide", cell) for cell in missed(given["high"]))
    if starts and given.get("low", 0) > 0 and not missed(given["low"] - 1):
        yield "too_easy", None
