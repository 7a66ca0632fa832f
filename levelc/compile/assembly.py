"""From the last stage's world to a level."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from levelc.algorithms.grid import Array, beside, position, squared_distances
from levelc.base import limits
from levelc.base.errors import InputError
from levelc.compile import report_builder
from levelc.compile.pipeline import Pipeline, Progress
from levelc.expand.canvas.regions import DraftConnection
from levelc.language.idle_steps import IdleSteps
from levelc.language.team_lines import as_seen_by, is_relative
from levelc.model.entities import Placed, own_properties, relinked, teams_of
from levelc.model.history import History
from levelc.model.level import Connection, Entity, Level, Region, Requirement
from levelc.model.properties import NO_PROPERTIES, TEAM, Link
from levelc.model.report import Report
from levelc.model.selection import HEADINGS, SPAWN, Selection
from levelc.model.site import Base
from levelc.query.world import World


def _renumbered(world: World) -> dict[int | None, int]:
    kept = [index for index, (_, there) in enumerate(world.regions) if there]
    return {old: new for new, old in enumerate(kept)}


def _kept_regions(world: World) -> tuple[Region, ...]:
    numbers = _renumbered(world)
    return tuple(r._replace(parent=numbers.get(r.parent)) for r, there in world.regions if there)


def _connections(
    drafts: Sequence[DraftConnection], world: World, idle: IdleSteps
) -> Iterator[Connection]:
    """Their tiles say which are one-way. One that was drawn joins the two regions that it meets."""
    numbers, innermost = _renumbered(world), np.full(world.terrain.cells.size, -1)
    parents = {region.parent for region, there in world.regions if there}
    for number, (region, there) in enumerate(world.regions):
        if there and number not in parents:
            innermost[region.cells] = number
    for (first, second, cells, one_way), (axis, sign), _, span in drafts:
        if first < 0:
            around = (
                near for cell in cells.tolist() for near, _ in beside(cell, world.size, world.wrap)
            )
            met = Counter(number for near in around if (number := int(innermost[near])) >= 0)
            if span:
                why = f"this passage joins nothing: it touches {'one' if met else 'no'} region"
                idle.note(span, why if len(met) < 2 else "", "joining")
            if len(met) < 2:
                continue
            first, second = sorted(number for number, _ in met.most_common(2))
        ways = [
            heading[axis] * sign
            for trait, heading in (HEADINGS.items() if world.setting.top_down else ())
            if world.terrain.having(trait).flat[cells].any()
        ]
        ends = (second, first) if -1 in ways else (first, second)
        yield Connection(numbers[ends[0]], numbers[ends[1]], cells, one_way or any(ways))


def finished_entities(world: World) -> tuple[Entity, ...]:
    """Each has its team by number, and a link to the nearest of whatever it refers to."""
    placed = sorted(world.entities, key=lambda entity: entity.cell)
    setting, size = world.setting, world.size

    def link(entity: Placed, team: int, name: str, wanted: Selection) -> Link:
        at = world.geometry.shown(position(entity.cell, size))
        if is_relative(wanted):
            if not team or setting.teams < 2:
                message = f"the `{entity.kind}` at {at} has no team, so its `{name}` can't use one"
                raise InputError(message, hints=["it needs `team`, and the grammar a `teams` line"])
            wanted = wanted.rewritten(as_seen_by(team, setting))
        others = np.array([e.cell for e in placed if e is not entity], np.intp)
        if not len(others := others[world.at(wanted, others) != 0]):
            hint = "no other entity fits; to be sure of one, write `require count(...) > 0`"
            message = f"the `{entity.kind}` at {at} has no entity for its `{name}` to refer to"
            raise InputError(message, hints=[hint])
        away = squared_distances(np.array([entity.cell]), others, size, world.wrap)[0]
        return Link(position(int(others[away.argmin()]), size))

    def finished(entity: Placed, team: int) -> Entity:
        kind, given = setting.kind_named[entity.kind], dict(entity.properties)
        given |= {n: link(entity, team, n, s) for n, s in given.items() if isinstance(s, Selection)}
        given |= {TEAM: team} if team and SPAWN not in kind.family else {}
        own = own_properties(kind, given) if given else NO_PROPERTIES
        return Entity(entity.kind, position(entity.cell, size), own)

    return relinked(list(map(finished, placed, teams_of(setting, size, placed))), {})


def _without_land(requirement: Requirement, world: World) -> Requirement:
    if not world.relief.land:
        return requirement
    arguments = {
        name: world.points.without_land(value) if isinstance(value, Selection) else value
        for name, value in requirement.arguments.items()
    }
    return requirement._replace(arguments=arguments)


def _heights(world: World, progress: Progress) -> Array | None:
    """A flat level may be this large only as terrain, even if no rule came to `elevate` it."""
    (width, height), is_flat = world.geometry.plan_size, world.geometry.is_flat
    if progress.elevation is None and is_flat and width * height > limits.LEVEL_CELLS:
        return np.zeros((width, height), np.int32)
    return progress.elevation


def _history(pipeline: Pipeline, progress: Progress, level: Level) -> History:
    start, program = pipeline.start(), pipeline.program
    drawn = tuple(Entity(kind, position(cell, level.size)) for kind, cell, _, _ in start.entities)
    ground = "land" if program.land else "map" if program.drawn_map else ""
    before = replace(level, grid=start.terrain.cells, entities=drawn)
    return History(before, progress.records, level.entities, ground)


def assembled(pipeline: Pipeline, progress: Progress, routes: bool) -> Level:
    world, require_lines = progress.world, pipeline.solver.require_lines
    requirements = tuple(_without_land(line.requirement, world) for line in require_lines)
    level = Level(
        setting=world.setting,
        grid=world.terrain.cells.astype("uint16"),
        entities=finished_entities(world),
        regions=_kept_regions(world),
        connections=tuple(_connections(progress.connections, world, pipeline.program.names.idle)),
        requirements=requirements,
        report=Report(
            report_builder.verdicts(world, require_lines, progress.results),
            tuple(report_builder.players(world, requirements)),
            progress.decisions,
            pipeline.drafts,
        ),
        heights=_heights(world, progress),
        routes=report_builder.routes(world) if routes else None,
    )
    if (land := pipeline.program.land) and (plot := pipeline.program.plot):
        assert land.grid is not None
        level = replace(level, origin=land.origin, base=Base(plot.site, land.grid))
    if pipeline.logged:
        level = replace(level, history=_history(pipeline, progress, level))
    if not level.setting.minecraft:
        return level
    from levelc.minecraft.neighbour_states import finished

    return finished(level)
