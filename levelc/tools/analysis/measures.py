"""Figures that describe a level's style. Each is a whole number of thousandths."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from levelc.algorithms.arrays import pieces
from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.graphs import NEVER
from levelc.algorithms.grid import Array, coordinates
from levelc.base.errors import InputError
from levelc.expand.canvas import Canvas
from levelc.expand.probe import Probe
from levelc.language import values as v
from levelc.language.builtins.story import CANVAS
from levelc.language.builtins.top_view import VIEW
from levelc.language.evaluate import Env
from levelc.language.names import Names
from levelc.language.tree import Expr
from levelc.model.level import Level
from levelc.model.selection import DEADLY, ENTITIES, GROUND, SOLID, SPAWNS, Selection
from levelc.query.demands import tightest_window
from levelc.query.extents import PLAN_MEASURES, Extent
from levelc.query.world import World

_VIEWPOINTS = 48


class Figure(NamedTuple):
    thousandths: int
    is_share: bool = False

    @property
    def value(self) -> float:
        return self.thousandths / ONE

    def __str__(self) -> str:
        exact = Fraction(self.thousandths, ONE)
        return v.show(v.Percent(exact) if self.is_share else exact)


class _Fine(Figure):
    """A figure that also knows its next three decimals, in which a search sees small gains."""

    millionths: int


def _fine(value: v.Number, is_share: bool) -> Figure:
    figure = _Fine(v.thousandths(value), is_share)
    figure.millionths = math.floor(value * v.PRECISION)
    return figure


def six_decimals(figure: Figure) -> float:
    return figure.millionths / v.PRECISION if isinstance(figure, _Fine) else figure.value


def _share(part: int, whole: int) -> Figure | None:
    return _fine(Fraction(int(part), int(whole)), True) if whole else None


def _solid(world: World) -> Array:
    solid: Array = world.terrain.having(SOLID) != 0
    return solid


def _verticality(level: Level, world: World) -> Figure | None:
    heights = np.sort(coordinates(world.cells(GROUND), world.size)[:, 1])
    count = len(heights)
    differences = int((heights * (2 * np.arange(count) - count + 1)).sum())
    return _share(2 * differences, count * count * world.size[1])


def _openness(level: Level, world: World) -> Figure | None:
    ground = world.cells(GROUND)
    cells = ground[:: max(1, -(-len(ground) // _VIEWPOINTS))]
    return _share(int(world.sight(cells, cells).sum()) - len(cells), len(cells) * (len(cells) - 1))


def _loops(level: Level, world: World) -> Figure:
    rim = np.ones(world.size, dtype=bool)
    rim[1:-1, 1:-1] = False
    return Figure(
        ONE * sum(not rim.flat[piece].any() for piece in pieces(_solid(world), world.wrap))
    )


def _symmetry(level: Level, world: World) -> Figure | None:
    inner = _solid(world)[1:-1, 1:-1]
    return _share((inner & inner[::-1]).sum(), (inner | inner[::-1]).sum())


def _hazards(level: Level, world: World) -> Figure | None:
    deadly = int(world.terrain.having(DEADLY).sum())
    return _share(deadly, deadly + len(world.cells(GROUND)))


def _route_length(level: Level, world: World) -> Figure | None:
    if not world.cells(SPAWNS):  # Terrain is spared its movement graph.
        return None
    times = world.times(world.cells(SPAWNS), world.cells(ENTITIES))
    times = times[(times > 0) & (times < NEVER)]
    return Figure(int(times.sum()) // len(times) * ONE) if len(times) else None


def _fairness(level: Level, world: World) -> Figure | None:
    ratios = []
    for race in ("nearest_powerup", "nearest_opponent"):
        best: dict[int, int] = {}
        for player in level.report.players:
            time = getattr(player, race) or NEVER
            best[player.team] = min(time, best.get(player.team, NEVER))
        if len(best) > 1 and min(best.values()) < NEVER:
            ratios.append(_share(min(best.values()), max(best.values())))
    return min(filter(None, ratios), default=None)


MEASURES: dict[str, Callable[[Level, World], Figure | None]] = {
    "density": lambda level, world: _share(_solid(world).sum(), level.grid.size),
    "verticality": _verticality,
    "openness": _openness,
    "loops": _loops,
    "ledges": lambda _, world: Figure(ONE * len(pieces(world.select(GROUND) != 0, world.wrap))),
    "symmetry": _symmetry,
    "hazards": _hazards,
    "route_length": _route_length,
    "fairness": _fairness,
}


def _input_window(level: Level, world: World) -> Figure | None:
    return None if (window := tightest_window(world)) is None else Figure(window * ONE)


# These take longer than a build, so they are worked out only when they are named.
ON_REQUEST = {"input_window": _input_window}
OF_GROUND = {name: measure for name, measure in PLAN_MEASURES.items() if measure.of_ground}


def _of_ground(world: World) -> dict[str, Figure | None]:
    """What a level seen from above has besides. A grammar's own measures may replace these."""
    ground = Extent.of(world, GROUND)
    return {
        name: Figure(int(measure.find(ground, **measure.options) * ONE), measure.unit == "share")
        for name, measure in OF_GROUND.items()
    }


class _Finished(NamedTuple):
    """Where a grammar's own measures are worked out: on the whole of the finished level."""

    names: Names
    canvas: Canvas

    def lookup(self, name: str) -> v.Value:
        if name == VIEW:
            return self.names.lookup(name)._replace(plan=Probe(self.canvas).plan)
        return self.canvas if name == CANVAS else self.names.lookup(name)

    def count_cells(self, cells: Selection, where: str = "inside") -> int:
        size = self.canvas.size
        found = Probe(self.canvas).holds(cells, np.ix_(*map(np.arange, size)))
        return int(np.broadcast_to(found, size).sum()) if where == "inside" else 0


def measure(
    level: Level,
    world: World,
    names: Names,
    only: Collection[str] | None = None,
    also: Collection[str] = (),
) -> dict[str, Figure | None]:
    """None stands for a figure that has no meaning here, such as fairness for one player."""
    own: Mapping[str, Expr] = names.grammar.keyed["measure"]
    wanted = {*MEASURES, *own} if only is None else only
    figures = {name: find(level, world) for name, find in MEASURES.items() if name in wanted}
    if world.setting.top_down if only is None else {*only} & {*OF_GROUND} - {*own}:
        figures |= _of_ground(world)
    named = {*also, *(only or ())} - {*own}
    figures |= {name: find(level, world) for name, find in ON_REQUEST.items() if name in named}
    canvas = Canvas(world)
    canvas.elevation = level.heights
    for name, expr in own.items():
        if name in (*MEASURES, "seed"):
            raise InputError(f"`{name}` is a built-in measure", expr.span, ["choose another name"])
        if name not in wanted:
            continue
        value = Env(_Finished(names, canvas), {}, names.env(name).dice).get(expr, v.number)
        figures[name] = _fine(value, isinstance(value, v.Percent))
    return figures
