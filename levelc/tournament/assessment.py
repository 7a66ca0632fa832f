"""All that a pool says about one map: each spawn's figures, verdicts and simulated matches."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.graphs import NEVER
from levelc.algorithms.grid import coordinates
from levelc.base.budget import study_deadline
from levelc.base.snapshot import canonical, digest
from levelc.compile.compiler import build_in_full
from levelc.export.formats import Output
from levelc.model.level import Json, Level
from levelc.model.selection import GROUND, POWERUPS, SPAWNS
from levelc.query.matches import Matches
from levelc.query.races import Races, is_race
from levelc.query.world import World
from levelc.tools.analysis.measures import measure
from levelc.tournament.line_ups import LineUps


class Assessed(NamedTuple):
    entry: dict[str, Json]  # For the manifest.
    level: bytes
    preview: bytes


def assess_seed(grammar: str, seed: str, given: Mapping[str, str]) -> Assessed:
    level, world, pipeline, _ = build_in_full(grammar, seed, given, deadline=study_deadline())
    saved = Output("json").encode(level)
    measures = measure(level, world, pipeline.program.names)
    line_ups = LineUps(pipeline.solver, world)
    entry = {
        "seed": pipeline.program.seed,
        "code": level.code,
        "fingerprint": level.fingerprint,
        "words": level.words,
        "digest": digest(canonical(json.loads(saved))),
        "measures": {name: figure and str(figure) for name, figure in measures.items()},
        "powerups": coordinates(world.cells(POWERUPS), world.size).tolist(),
        "spawns": list(_spawns(level, world)),
        "verdict": line_ups.verdict(world),
        "verdicts": line_ups.fair_ones(),
        "rotation": _rotation([player.team for player in level.report.players]),
        "matches": _matches(line_ups.matches(world), line_ups.band),
    }
    return Assessed(entry, saved, Output("png").encode(level))


def _spawns(level: Level, world: World) -> Iterator[dict[str, Json]]:
    spawns, ground, graph = world.cells(SPAWNS), world.cells(GROUND), world.ways.graph
    off_centre = ((2 * coordinates(ground, world.size) + 1 - world.size) ** 2).sum(axis=1)
    centre = np.array(ground)[off_centre == off_centre.min(initial=1 << 40)].tolist()
    clock = Races(world).table if is_race(world) else world.times
    to_centre, to_powerups = clock(spawns, centre), clock(spawns, world.cells(POWERUPS))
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


def _matches(played: Matches | None, band: int) -> dict[str, Json] | None:
    def shown(figure: float) -> float:
        return round(float(f"{figure:.1%}"[:-1]) / 100, 3)  # Rounded as `levelc simulate` does.

    if played is None:
        return None
    return {
        "played": played.played,
        "draws": played.draws,
        "sides": played.sides,
        "band": band / ONE,
        "shares": [list(map(shown, share)) for share in played.shares],
        "kinds": {name: [shown(s.share) for s in kind.shares] for name, kind in played.kinds},
        "twins": [[spawn + 1 for spawn in group] for group in played.twin_groups],
    }
