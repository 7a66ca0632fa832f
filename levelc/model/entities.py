"""Questions about the entities of a level or a draft: their teams, and which fit a description."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from levelc.algorithms.grid import Vec, cell_at, squared_distances
from levelc.algorithms.logic import TRUE
from levelc.base.errors import InputError
from levelc.model.level import Entity, Kind, Level, Setting
from levelc.model.properties import NO_PROPERTIES, TEAM, Link, Properties, spelt
from levelc.model.selection import SPAWN


class Placed(NamedTuple):
    """An entity in a draft, with the condition that it is `there`."""

    kind: str
    cell: int
    there: int = TRUE
    properties: Properties = NO_PROPERTIES


def placed_in(level: Level) -> list[Placed]:
    return [Placed(e.kind, cell_at(e.at, level.size), TRUE, e.properties) for e in level.entities]


def sort_of(entity: Entity | Placed) -> tuple[str, Properties]:
    """Its kind and any team, which is all that the bundled requirements can tell apart."""
    return entity.kind, Properties((k, v) for k, v in entity.properties.items() if k == TEAM)


def own_properties(kind: Kind, given: Mapping[str, Any]) -> Properties:
    """Without those that only repeat the kind's."""
    usual = kind.properties
    return Properties(
        (key, value)
        for key, value in sorted(given.items())
        if key not in usual or spelt(value) != spelt(usual[key])
    )


def teams_of(setting: Setting, size: Vec, entities: Sequence[Placed]) -> list[int]:
    """Each entity's team, counting from 1, or 0 if it has none."""
    is_spawn = [setting.is_a(entity.kind, SPAWN) for entity in entities]
    spawns = sorted(e.cell for e, spawn in zip(entities, is_spawn, strict=True) if spawn)
    sides = np.array([setting.team_of(player, len(spawns)) + 1 for player in range(len(spawns))])

    def team(entity: Placed, is_player: bool) -> int:
        said = _stated_team(setting, entity)
        if not (is_player or said is True):
            return max(0, said) if type(said) is int else 0
        if not spawns:
            return 0
        away = squared_distances(np.array([entity.cell]), np.array(spawns), size, setting.wrap)[0]
        nearest = set(sides[away == away.min()].tolist())
        return nearest.pop() if len(nearest) == 1 else 0  # Halfway between two, it is neutral.

    return list(map(team, entities, is_spawn))


def mislabelled(setting: Setting, entities: Sequence[Placed], by_number: bool) -> list[int]:
    """The cells of spawns whose own `team`, which has no effect, groups or numbers them wrongly."""
    spawns = sorted((e for e in entities if setting.is_a(e.kind, SPAWN)), key=lambda e: e.cell)
    stated = [
        (spawn.cell, said, setting.team_of(player, len(spawns)))
        for player, spawn in enumerate(spawns)
        if type(said := _stated_team(setting, spawn)) is int and said > 0
    ]
    return [
        cell
        for cell, said, team in stated
        if (by_number and said != team + 1)
        or any((said == theirs) != (team == other) for _, theirs, other in stated)
    ]


def _stated_team(setting: Setting, entity: Placed) -> object:
    return entity.properties.get(TEAM, setting.kind_named[entity.kind].properties.get(TEAM))


def team_at(level: Level) -> dict[Vec, int]:
    """For each entity that has a team, its number from 1."""
    teams = teams_of(level.setting, level.size, placed_in(level))
    return {entity.at: team for entity, team in zip(level.entities, teams, strict=True) if team}


def matching(
    setting: Setting,
    size: Vec,
    entities: Sequence[Placed],
    kind: str | None = None,
    wanted: Properties = NO_PROPERTIES,
) -> list[Placed]:
    """Those of a kind, or of any, that have some properties."""
    kinds = {k.name for k in setting.kinds if kind is None or kind in k.family}
    if not wanted:
        return [entity for entity in entities if entity.kind in kinds]
    if TEAM in wanted and any(e.there > TRUE and setting.is_a(e.kind, SPAWN) for e in entities):
        hint = "use `place` for the spawns, or `put` outside any open choice"
        raise InputError("teams aren't known while a spawn is an open choice", hints=[hint])
    teams = teams_of(setting, size, entities) if TEAM in wanted else [0] * len(entities)

    def fits(entity: Placed, team: int) -> bool:
        has = {**setting.kind_named[entity.kind].properties, **entity.properties}
        if team:
            has[TEAM] = wanted[TEAM] is True or team
        return all(key in has and spelt(has[key]) == spelt(wanted[key]) for key in wanted)

    return [e for e, team in zip(entities, teams, strict=True) if e.kind in kinds and fits(e, team)]


def relinked(entities: Sequence[Entity], moves: Mapping[Vec, Vec]) -> tuple[Entity, ...]:
    """Links follow the entities that have moved, and are dropped if their target is gone."""
    present = {entity.at for entity in entities}

    def mended(properties: Properties) -> Properties:
        links = {name: moves.get(at, at) for name, at in properties.links.items()}
        kept = {name: Link(at) for name, at in links.items() if at in present}
        return Properties(sorted({**properties.plain, **kept}.items()))

    return tuple(
        e._replace(properties=mended(e.properties)) if e.properties else e for e in entities
    )
