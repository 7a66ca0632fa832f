"""Checks of who gets where first."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping

from levelc.algorithms.fixed_point import ONE
from levelc.query.matches import KIND_LEEWAY, edges_for_requirement
from levelc.verify.level_facts import Arguments, Finding, LevelFacts


def _latest_tie(time: float, within: int, frames: int) -> float:
    return time if math.isinf(time) else time + max(frames, time * within // ONE)


def _behind(
    sides: list[list[int]], times: Mapping[int, float], within: int, frames: int
) -> Iterator[int]:
    """The players of each side whose nth quickest is too far behind another side's."""
    ranked = [sorted(times[player] for player in side) for side in sides]
    for side, own in zip(sides, ranked, strict=True):
        pairs = (pair for other in ranked for pair in zip(own, other, strict=False))
        if any(mine > _latest_tie(theirs, within, frames) for mine, theirs in pairs):
            yield from side


def fair(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    players, within, frames = facts.spawns, given["within"], given["frames"]
    teams: dict[int, list[int]] = {}
    for spawn, team in zip(players, facts.world.teams, strict=True):
        teams.setdefault(team, []).append(spawn)
    sides = list(teams.values())
    rivals = {p: [q for q in players if q not in side] for side in sides for p in side}

    yield from (("uneven", p) for side in sides if len(side) > min(map(len, sides)) for p in side)
    meets = {p: facts.nearest(p, rivals[p]) for p in players}
    yield from (("opponent", p) for p in _behind(sides, meets, given["opponents"], frames))
    yield from (("too_close", p) for p in players if meets[p] < given["head_start"])
    brink = facts.cells(given["_brink"])
    to_hazard = {p: facts.nearest(p, brink) for p in players}
    yield from (("hazard", p) for p in _behind(sides, to_hazard, within, frames))
    if given["hidden"]:
        yield from (("in_sight", p) for p in players if facts.world.sight([p], rivals[p]).any())

    for kind, members in facts.world.by_kind(given["target"]).items():
        targets = [cell for cell, _ in members]
        nearest = {p: facts.nearest(p, targets) for p in players}
        yield from (("nearest", p) for p in _behind(sides, nearest, within, frames))
        owned = [0] * len(sides)
        for target in targets if kind != "cells" else ():
            times = [min(facts.time(p, target) for p in side) for side in sides]
            if len(times) > 1 and sorted(times)[1] > _latest_tie(min(times), within, frames):
                owned[times.index(min(times))] += 1
        yield from (
            ("first", p)
            for side, n in zip(sides, owned, strict=True)
            if n > min(owned)
            for p in side
        )


def risk_reward(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    def effort(cell: int) -> float:
        return min((facts.time(p, cell) for p in facts.cells(given["from"])), default=math.inf)

    lesser = [e for e in map(effort, facts.cells(given["rest"])) if not math.isinf(e)]
    for cell in facts.cells(given["best"]):
        if math.isinf(effort(cell)) and facts.cells(given["from"]):
            yield "out_of_reach", cell
        if any(effort(cell) * ONE <= other * (ONE + given["by"]) for other in lesser):
            yield "too_easy", cell


def even_odds(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    for spawn, edges in edges_for_requirement(facts.world, given["sides"]).items():
        for edge, leeway in ((edges.overall, 1), *((edge, KIND_LEEWAY) for edge in edges.by_kind)):
            if abs(edge) > leeway * given["within"]:
                yield "favoured" if edge > 0 else "handicapped", spawn
