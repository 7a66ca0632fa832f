"""Checks of who gets where first."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, partial
from typing import TypeAlias

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.graphs import NEVER
from levelc.query.matches import KIND_LEEWAY, edges_for_requirement
from levelc.query.prizes import maybe_no_tighter, prize_times
from levelc.query.races import Races, ties_until
from levelc.query.symmetry import sides_are_twins
from levelc.verify.level_facts import Arguments, Finding, LevelFacts

Clock: TypeAlias = Callable[[int, int], float]  # The frames from one cell to another.


def _latest_tie(time: float, within: int, frames: int) -> float:
    return time if math.isinf(time) else time + max(frames, time * within // ONE)


def _behind(
    sides: list[list[int]], paces: Mapping[int, float], times: Mapping[int, float], *tolerance: int
) -> Iterator[int]:
    """The players of each side whose nth time is too far behind any side's nth pace."""
    ranked = [sorted(paces[player] for player in side) for side in sides]
    for side in sides:
        own = sorted(times[player] for player in side)
        pairs = (pair for other in ranked for pair in zip(own, other, strict=False))
        if any(mine > _latest_tie(theirs, *tolerance) for mine, theirs in pairs):
            yield from side


def _owner(
    sides: list[list[int]], target: int, own: Clock, others: Clock, *tolerance: int
) -> set[int]:
    """The numbers of the sides that get to a target before any other ties."""
    return {
        number
        for number, side in enumerate(sides)
        if (time := min(own(p, target) for p in side)) < math.inf
        and all(
            others(q, target) > _latest_tie(time, *tolerance)
            for s in sides
            if s is not side
            for q in s
        )
    }


def _races(
    facts: LevelFacts,
    given: Arguments,
    sides: list[list[int]],
    pace: Clock,
    time: Clock,
    are_twins: bool,
    extra: int = -1,
) -> Iterator[Finding]:
    """With an `extra` tolerance, these are the looser rules of careful play."""
    players, frames = facts.spawns, given["frames"] * (4 if extra >= 0 else 1)
    within, opponents = (given[key] + max(0, extra) for key in ("within", "opponents"))
    rivals = {p: [q for q in players if q not in side] for side in sides for p in side}
    kinds = {
        k: [cell for cell, _ in found] for k, found in facts.world.by_kind(given["target"]).items()
    }
    races = [
        ("opponent", rivals, opponents),
        ("hazard", dict.fromkeys(players, facts.cells(given["_hazards"])), within),
    ]
    races += [("nearest", dict.fromkeys(players, cells), within) for cells in kinds.values()]
    for reason, targets, tolerance in races:
        paces, times = (
            {p: min((clock(p, cell) for cell in targets[p]), default=math.inf) for p in players}
            for clock in (pace, time)
        )
        if not are_twins:
            yield from ((reason, p) for p in _behind(sides, paces, times, tolerance, frames))
        if reason == "opponent" and extra < 0:
            yield from (("too_close", p) for p in players if paces[p] < given["head_start"])
    if are_twins:
        return
    for cells in (cells for kind, cells in kinds.items() if kind != "cells" and len(sides) > 1):
        owners = [_owner(sides, cell, pace, time, within, frames) for cell in cells]
        if pace is not time:
            sure = [_owner(sides, cell, time, pace, within, frames) for cell in cells]
            unsure = map(set.difference, owners, sure)
            yield from (("first", p) for numbers in unsure for n in numbers for p in sides[n])
            continue
        owned = [sum(number in each for each in owners) for number in range(len(sides))]
        most = min(owned) if extra < 0 else len(cells) // len(sides)
        yield from (
            ("first", p) for side, n in zip(sides, owned, strict=True) if n > most for p in side
        )


def _are_twins(facts: LevelFacts, given: Arguments) -> bool:
    is_searched = not facts.world.setting.movement.is_on_grid
    return is_searched and sides_are_twins(facts.world, given["target"])


def _surely_first(
    facts: LevelFacts, given: Arguments, sides: list[list[int]], soonest: Clock, quickest: Clock
) -> Iterator[int]:
    """The players of each side that is sure of more items of a kind than another may get."""
    tolerance = given["within"], given["frames"]
    for kind, found in facts.world.by_kind(given["target"]).items():
        sure, maybe = (
            Counter(n for cell, _ in found for n in _owner(sides, cell, *clocks, *tolerance))
            for clocks in ((quickest, soonest), (soonest, quickest))
        )
        fewest = min(maybe[number] for number in range(len(sides)))
        for number, side in enumerate(sides if kind != "cells" else ()):
            yield from side * (sure[number] > fewest)


def fair(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    world, players = facts.world, facts.spawns
    teams: dict[int, list[int]] = {}
    for spawn, team in zip(players, world.teams, strict=True):
        teams.setdefault(team, []).append(spawn)
    if not (sides := list(teams.values())):
        return
    yield from facts.uneven()
    yield from facts.footless()
    for side in sides if given["hidden"] else ():
        rivals = [q for q in players if q not in side]
        yield from (("in_sight", p) for p in side if world.sight([p], rivals).any())

    search, tie = Races(world), ties_until(given)
    known = [search.deciding(players, given[k], tie) for k in ("target", "_players", "_hazards")]

    def clock(field: int) -> Clock:
        times = {pair: each[field] for found in known for pair, each in found.items()}
        return lambda *pair: time if (time := times.get(pair, NEVER)) < NEVER else math.inf

    soonest, quickest, careful = clock(0), clock(1), cache(facts.time)
    are_twins = _are_twins(facts, given)
    races = partial(_races, facts, given, sides, are_twins=are_twins)
    if faults := set(races(quickest, quickest)):
        sure = {*races(quickest, soonest)} - {("first", p) for p in players}
        sure |= {("first", p) for p in _surely_first(facts, given, sides, soonest, quickest)}
        yield from faults & sure or {("unproved", p) for _, p in faults}
        return
    yield from (("unproved", p) for _, p in races(soonest, quickest))
    loose = () if are_twins else races(careful, careful, extra=given["careful"])
    yield from (("careful", p) for _, p in loose)


def risk_reward(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    def effort(cell: int) -> float:
        return min((facts.time(p, cell) for p in facts.cells(given["from"])), default=math.inf)

    lesser = [e for e in map(effort, facts.cells(given["rest"])) if not math.isinf(e)]
    sources, best, rest = (facts.cells(given[name]) for name in ("from", "best", "rest"))
    early, slowest = prize_times(facts.world, sources, best, rest, given["by"])
    forgiving = (
        maybe_no_tighter(facts.world, sources, best, rest, given["by"])
        if given.get("harder")
        else []
    )

    def is_within(time: float, others: Iterable[float]) -> bool:
        return any(time * ONE <= other * (ONE + given["by"]) for other in others)

    for cell in facts.cells(given["best"]):
        if math.isinf(effort(cell)) and facts.cells(given["from"]):
            yield "out_of_reach", cell
        soonest, quickest = early.get(cell, (math.inf, math.inf))
        shown = (time for time in slowest.values() if time < NEVER)
        if is_within(effort(cell), lesser) or is_within(quickest, shown):
            yield "too_easy", cell
        elif is_within(soonest, slowest.values()) or cell in forgiving:
            yield "unproved", cell

    def window(cell: int) -> int:
        difficulty, end = (
            facts.world.ways.difficulty(facts.world.entities),
            facts.world.grounded([cell]),
        )
        routes = (difficulty.easiest(p, end) for p in facts.cells(given["from"]) if p != cell)
        return max((route.window for route in routes if route), default=0)

    for cell in facts.cells(given["best"]) if given.get("harder") else ():
        others = filter(None, map(window, facts.cells(given["rest"])))
        if any(window(cell) * (ONE + given["by"]) >= other * ONE for other in others):
            yield "no_tighter", cell


def even_odds(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    for spawn, edges in edges_for_requirement(facts.world, given["sides"]).items():
        for edge, leeway in ((edges.overall, 1), *((edge, KIND_LEEWAY) for edge in edges.by_kind)):
            if abs(edge) > leeway * given["within"]:
                yield "favoured" if edge > 0 else "handicapped", spawn
