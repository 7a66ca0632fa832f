"""All that a pool says about one map: each spawn's figures, verdicts and simulated matches."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np

from levelc.algorithms.graphs import NEVER
from levelc.algorithms.grid import coordinates
from levelc.base import limits
from levelc.base.budget import study_deadline
from levelc.base.snapshot import canonical, digest
from levelc.compile.compiler import build_in_full
from levelc.export.formats import Output
from levelc.language.lp_header import FAIRNESS
from levelc.model.level import Json, Level
from levelc.model.selection import GROUND, POWERUPS, SPAWNS
from levelc.query.matches import simulate
from levelc.query.world import World
from levelc.solve.requirement_solver import RequirementSolver
from levelc.tools.analysis.measures import measure

_MOST_SPLITS = 200


class Assessed(NamedTuple):
    entry: dict[str, Json]  # For the manifest.
    level: bytes
    preview: bytes


def assess_seed(grammar: str, seed: str, given: Mapping[str, str]) -> Assessed:
    level, world, pipeline, _ = build_in_full(grammar, seed, given, deadline=study_deadline())
    saved = Output("json").encode(level)
    measures = measure(level, world, pipeline.program.names)
    verdicts = _verdicts(pipeline.solver, world)
    entry = {
        "seed": pipeline.program.seed,
        "code": level.code,
        "fingerprint": level.fingerprint,
        "words": level.words,
        "digest": digest(canonical(json.loads(saved))),
        "measures": {name: figure and str(figure) for name, figure in measures.items()},
        "powerups": coordinates(world.cells(POWERUPS), world.size).tolist(),
        "spawns": list(_spawns(level, world)),
        "verdicts": verdicts,
        "rotation": _rotation([player.team for player in level.report.players]),
        "matches": _matches(level, world),
    }
    return Assessed(entry, saved, Output("png").encode(level))


def _spawns(level: Level, world: World) -> Iterator[dict[str, Json]]:
    spawns, ground, graph = world.cells(SPAWNS), world.cells(GROUND), world.ways.graph
    off_centre = ((2 * coordinates(ground, world.size) + 1 - world.size) ** 2).sum(axis=1)
    centre = np.array(ground)[off_centre == off_centre.min(initial=1 << 40)].tolist()
    to_centre, to_powerups = world.times(spawns, centre), world.times(spawns, world.cells(POWERUPS))
    seen_from = world.sight(spawns, ground).sum(axis=1)

    def frames(time: int) -> int | None:
        return int(time) if time < NEVER else None

    for number, player in enumerate(level.report.players):
        ledge = graph.area[world.ways.travel.start(spawns[number])[0]]
        exits = {*graph.area[graph.target[graph.area[graph.source] == ledge]].tolist()} - {ledge}
        yield {
            "at": list(player.spawn),
            "team": player.team,
            "to_powerups": list(map(frames, to_powerups[number])),
            "to_centre": frames(to_centre[number].min(initial=NEVER)),
            "nearest_opponent": player.nearest_opponent,
            "height": player.spawn[1],
            "exposure": round(int(seen_from[number]) / max(1, len(ground)), 3),
            "exits": len(exits),
        }


def _verdicts(solver: RequirementSolver, world: World) -> dict[str, Json]:
    """Which line-ups meet the rules of the grammar's lines about fairness. Players count from 1."""
    spawns = world.cells(SPAWNS)
    lines = [i for i, line in enumerate(solver.require_lines) if line.header.heuristic == FAIRNESS]
    players = range(1, len(spawns) + 1)

    def is_fair(*sides: tuple[int, ...]) -> bool:
        """In a match between these sides, with every other spawn left empty."""
        teams = {spawns[player - 1]: team for team, side in enumerate(sides) for player in side}
        present = [e for e in world.entities if e[1] in teams or e[1] not in spawns]
        match = World(world.terrain, present, world.regions, world.ways)
        match.teams = [teams[cell] for cell in sorted(teams)]
        return bool(lines) and not any(solver.examine(match, i).violations for i in lines)

    has_teams = len(players) >= 4 and len(players) % 2 == 0
    halves = combinations(players, len(players) // 2) if has_teams else ()
    splits = [(half, tuple(p for p in players if p not in half)) for half in halves if 1 in half]
    return {
        "1v1": [list(pair) for pair in combinations(players, 2) if is_fair(pair[:1], pair[1:])],
        "teams": [list(map(list, split)) for split in splits[:_MOST_SPLITS] if is_fair(*split)],
        "free_for_all": len(players) > 1 and is_fair(*((player,) for player in players)),
    }


def _rotation(teams: list[int]) -> list[list[int]]:
    """For each game, each entrant's spawn. All get every spawn once, and teams stay together."""
    sides = max(teams)
    size = len(teams) // sides
    return [
        [
            (p // size + game) % sides * size + (p + game // sides) % size + 1
            for p in range(len(teams))
        ]
        for game in range(len(teams))
    ]


def _matches(level: Level, world: World) -> dict[str, Json] | None:
    if len(world.ways.graph.cells) > limits.MATCH_PLACES or level.report.players[-1].team < 2:
        return None
    # Not the dice that `even_odds` used, so this is a fresh sample.
    played = simulate(world, level.fingerprint)
    shares = [[round(figure, 3) for figure in share] for share in played.shares]
    return {"played": played.played, "draws": played.draws, "sides": played.sides, "shares": shares}
