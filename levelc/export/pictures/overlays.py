"""What can be drawn over a picture: routes, territory, regions, rooms, repairs and violations."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import cycle, pairwise

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from levelc.algorithms.colours import rgba
from levelc.algorithms.grid import Array, Vec, coordinates, vec
from levelc.compile import report_builder
from levelc.export.pictures.pixels import team_colour
from levelc.model.devices import ENEMY, HAZARD, PLATFORM
from levelc.model.level import Level, Route
from levelc.model.selection import GOALS, SPAWNS
from levelc.movement.physics import TILE
from levelc.query.races import Races, is_race
from levelc.query.replay import replay
from levelc.query.world import World

_FAULT, _WISH, _CONTESTED = "#ff3050", "#ffb020", "#ffffff"
_LABELS_APART = 14
_REPAIRS = {"added": "#50ff80", "dropped": _FAULT, "swapped": _WISH}
_REGIONS = ("#ffd75e", "#6ee7ff", "#ff8ad8", "#a5ff7a", "#ffa05e", "#b49cff")


def _toward(start: tuple[int, int], end: tuple[int, int], by: int) -> tuple[float, float]:
    share = by / max(by, math.dist(start, end))
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share


class OverlayPainter:
    def __init__(self, image: Image.Image, level: Level) -> None:
        self.level, self.image = level, image
        self.draw = ImageDraw.Draw(image, "RGBA")
        self.side = image.width // level.size[0]
        self.zoom: float = self.side  # Pixels to a cell.
        self.stroke = max(1, self.side // 16)
        self._labels: list[tuple[str, int, int, str]] = []
        names = dict.fromkeys(region.name for region in level.regions)
        self._region_colours = dict(zip(names, cycle(_REGIONS)))

    def paint(self, overlays: Sequence[str]) -> None:
        """All but their labels."""
        for name in dict.fromkeys(overlays):
            getattr(self, name)()

    @cached_property
    def world(self) -> World:
        return World.of(self.level)

    def _pixel(self, x: float, y: float) -> tuple[int, int]:
        return int(x * self.zoom), int((self.level.size[1] - y) * self.zoom)

    def _box(self, at: Vec) -> tuple[int, int, int, int]:
        left, top = self._pixel(at[0], at[1] + 1)
        return left, top, left + self.side - 1, top + self.side - 1

    def _outline(
        self, cells: Collection[Vec], colour: str, fill: int, label: str, once: bool = False
    ) -> None:
        """With `once`, the label is left out if the same one stands nearby."""
        for x, y, z in cells:
            left, top, right, bottom = box = self._box((x, y, z))
            self.draw.rectangle(box, rgba(colour, fill))
            edges = {
                (x - 1, y, z): (left, top, left + self.stroke - 1, bottom),
                (x + 1, y, z): (right - self.stroke + 1, top, right, bottom),
                (x, y + 1, z): (left, top, right, top + self.stroke - 1),
                (x, y - 1, z): (left, bottom - self.stroke + 1, right, bottom),
            }
            for other, edge in edges.items():
                if other not in cells:
                    self.draw.rectangle(edge, rgba(colour, 255))
        if cells:
            left, top, _, _ = self._box(min(cells, key=lambda at: (-at[1], at[0])))
            self._label(label, left, top, colour, once)

    def _label(self, label: str, left: int, top: int, colour: str, once: bool) -> None:
        top -= self.side // 2
        nearby = _LABELS_APART * self.side * once
        if not any(
            t == label and abs(x - left) + abs(y - top) < nearby for t, x, y, _ in self._labels
        ):
            self._labels.append((label, left, top, colour))

    def draw_labels(self) -> None:
        """Last, so that nothing covers them, and moved aside where they would cover each other."""
        font = ImageFont.load_default(max(9, self.side * 3 // 8))
        taken: list[tuple[int, int, int, int]] = []
        for text, left, top, colour in self._labels:
            width, height = int(self.draw.textlength(text, font)) + 6, max(12, self.side // 2)
            left, top = max(0, min(left, self.image.width - width)), max(0, top)
            step = -height if top > 4 * height else height
            while any(
                left < x1 and x0 < left + width and top < y1 and y0 < top + height
                for x0, y0, x1, y1 in taken
            ):
                top += step
            taken.append((left, top, left + width, top + height))
            self.draw.rectangle((left, top, left + width - 1, top + height - 1), rgba(colour, 255))
            self.draw.text((left + 3, top), text, "#14101e", font)

    def routes(self) -> None:
        """Each player's quickest way to the nearest item of each kind, and to an opponent."""
        world, spawns, teams = self.world, self.world.cells(SPAWNS), self.world.teams
        items: dict[str, list[int]] = {}
        no_items = {d.cell for d in world.terrain.devices if d.role in (PLATFORM, HAZARD, ENEMY)}
        for kind, cell, *_ in world.entities:
            if cell not in spawns and cell not in no_items:
                items.setdefault(kind, []).append(cell)
        for spawn, team in zip(spawns, teams, strict=True):
            rivals = [other for other, theirs in zip(spawns, teams, strict=True) if theirs != team]
            for targets in filter(None, (rivals, *items.values())):
                if route := self._route(spawn, targets):
                    path, colour = list(replay(self.level, route)), team_colour(world.setting, team)
                    # It stops at the first touch, short of the middle.
                    path.append((route.end[0] * TILE + TILE // 2, route.end[1] * TILE))
                    self._trace(path, colour, dotted=targets is rivals)

    def _route(self, spawn: int, targets: list[int]) -> Route | None:
        """To the nearest target, in the time that the report gives."""
        world = self.world
        if is_race(world):
            return Races(world).route_to_nearest(spawn, targets)
        nearest = world.grounded(targets)[int(world.times([spawn], targets).argmin())]
        return world.travel.route(spawn, nearest)

    def _trace(self, path: list[tuple[int, int]], colour: str, dotted: bool) -> None:
        width, height = self.image.size
        points = [
            (x * self.side // TILE % width, (height - (y + TILE // 3) * self.side // TILE) % height)
            for x, y in path
        ]
        for index, (start, end) in enumerate(pairwise(points)):
            # Round a wrap, or through a link.
            jumps = max(abs(start[0] - end[0]), abs(start[1] - end[1])) > 2 * self.side
            if not jumps and not (dotted and index % 3):
                self.draw.line((start, end), rgba(colour, 255), self.stroke + (not dotted))

    def territory(self) -> None:
        """Each place to stand, in the colour of whoever gets there first, or white for a tie."""
        if not self.level.spawns:
            return
        level, places = self.level, self.world.ways.graph.cells
        first, reached = report_builder.first_teams(self.world, level.requirements, places.tolist())
        for team in np.unique(first[reached]).tolist():
            colour = _CONTESTED if team < 0 else team_colour(level.setting, team)
            self._claim(coordinates(places[reached & (first == team)], level.size), colour)

    def _claim(self, places: Array, colour: str) -> None:
        for at in places.tolist():
            left, top, right, bottom = self._box(at)
            self.draw.rectangle((left, top, right, bottom), rgba(colour, 70))
            self.draw.rectangle((left, bottom - 2 * self.stroke, right, bottom), rgba(colour, 255))

    def regions(self) -> None:
        for region in self.level.regions:
            cells = set(map(vec, coordinates(region.cells, self.level.size).tolist()))
            self._outline(cells, self._region_colours[region.name], 28, region.name)

    def rooms(self) -> None:
        """The graph of regions and connections, with an arrow for each that is one-way."""
        level, side = self.level, self.side
        self.draw.rectangle((0, 0, *self.image.size), rgba("#14101e", 110))

        def middle(cells: Array) -> tuple[int, int]:
            at = coordinates(cells, level.size)
            x, y, _ = ((at.min(axis=0) + at.max(axis=0) + 1) / 2).tolist()
            return self._pixel(x, y)

        for connection in level.connections:
            start, end = (middle(level.regions[region].cells) for region in connection[:2])
            gates, door = level.gates(connection), middle(connection.cells)
            colour = _WISH if gates else _REGIONS[1] if connection.one_way else _CONTESTED
            points = _toward(start, door, side), door, _toward(end, door, side)
            self.draw.line(points, rgba(colour, 255), 3 * self.stroke, "curve")
            if connection.one_way:
                turn = round(math.degrees(math.atan2(door[1] - end[1], end[0] - door[0]))) - 90
                self.draw.regular_polygon((*door, side), 3, turn, rgba(colour, 255))
            if gates:
                self._labels.append((", ".join(gates), door[0] + side // 2, door[1], colour))
        # The kinds of entity that the way through depends on.
        kinds = level.setting.acting_kinds | level.setting.kinds_mentioned(SPAWNS, GOALS)
        for number in sorted({end for c in level.connections for end in c[:2]}):
            name, cells, _, _ = level.regions[number]
            (x, y), colour = middle(cells), self._region_colours[name]
            circle = x - side, y - side, x + side, y + side
            self.draw.ellipse(circle, None, colour, 2 * self.stroke)
            held = [kind for kind, at, *_ in self.world.entities if kind in kinds and at in cells]
            label = f"{name}: {', '.join(held)}" if held else name
            self._labels.append((label, x + side, y - 3 * side // 2, colour))

    def repairs(self) -> None:
        for outcome, what, cells, _ in self.level.report.decisions:
            if outcome == "moved":
                ends = [self._pixel(x + 0.5, y + 0.5) for x, y, _ in cells]
                self.draw.line(ends, rgba(_WISH, 200), self.stroke)
                self._outline(cells[1:], _WISH, 40, f"moved {what}")
            elif outcome in _REPAIRS:
                self._outline(set(cells), _REPAIRS[outcome], 40, f"{outcome} {what}")

    def violations(self) -> None:
        for name, verdict in self.level.report.requirements.items():
            colour = _WISH if verdict.soft else _FAULT
            for violation in verdict.violations:
                label = f"{name}: {violation.reason.replace('_', ' ')}"
                self._outline(set(violation.cells), colour, 90, label, once=True)
                if violation.at is None:
                    self._labels.append((f"{verdict.text}: {violation.message}", 0, 0, colour))
