"""What a map draws of its devices: the paths that they follow, and the widths of platforms."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from levelc.model.devices import ACTS_AS, LINK, PATH, PLATFORM, ROLES
from levelc.model.level import Json, Kind
from levelc.model.properties import Reference
from levelc.sources.maps.entity_cells import feet_of
from levelc.sources.maps.map_file import MapFile, MapMarker, Thing, lookup
from levelc.sources.maps.shapes import HAIR, Point
from levelc.sources.maps.tmx import parse_number

LOOPS, WIDTH = "loops", "width"
MOVERS = tuple(role for role in ROLES if role != LINK)
# An export has these if its drawing doesn't tell what the grammar wrote, as with `path = "floor"`.
# The first counts for as long as the drawing is still the second.
AS_WRITTEN, AS_DRAWN = "as_written", "as_drawn"
HITBOX_NAMES = {WIDTH: "hitbox_width", "height": "hitbox_height"}  # pytmx refuses the plain ones.
_NEAR = 0.25


def role_of(kind: Kind, own: Mapping[str, Json]) -> Json:
    return own.get(ACTS_AS, kind.properties.get(ACTS_AS))


def rounded(cells: float) -> float:
    return parse_number(f"{cells:.3f}")


def own_of_drawn(kind: Kind, drawn: Mapping[str, Json]) -> dict[str, Json]:
    """Without what only repeats its kind's, or what is so by default."""
    usual, own = {PATH: [], LOOPS: False, WIDTH: 1, **kind.properties}, dict(drawn)
    if len(points := drawn.get(PATH, ())) == 1 and usual[PATH] != points:
        own[PATH] = points[0]
    return {name: value for name, value in own.items() if value != usual.get(name)}


def _steps(offsets: Sequence[Point]) -> list[list[int]]:
    """Whole cells, with y up. Halves round away from 0, so that mirror images stay alike."""
    return [[int(n + math.copysign(0.5, n)) for n in (x, -y)] for x, y in offsets]


def _box(mark: MapMarker) -> tuple[float, float, float, float]:
    xs, ys = zip(*mark.outline, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def _along(line: MapMarker) -> dict[str, Json]:
    (x, y), *rest = line.outline
    steps = _steps([(to_x - x, to_y - y) for to_x, to_y in rest])
    return {PATH: steps, LOOPS: line.closed}


def _shift_onto(mark: MapMarker, start: Point) -> Point:
    """None is needed if a line starts at its centre, a corner, or the middle of a side."""
    left, top, right, bottom = _box(mark)
    x, y = (left + right) / 2, (top + bottom) / 2
    if len(mark.outline) == 1:
        is_on = math.dist((x, y), start) <= 0.5 + _NEAR
    else:
        anchors = ((left, x, right), (top, y, bottom))
        is_on = all(
            min(abs(n - at) for n in each) <= _NEAR for each, at in zip(anchors, start, strict=True)
        )
    return (0, 0) if is_on else (start[0] - x, start[1] - y)


class _Paths:
    """`lines` are the objects that turned out to be paths."""

    def __init__(self, opened: MapFile, meaning_of: Callable[[Thing], object]) -> None:
        self.opened, self.meaning_of = opened, meaning_of
        marks = [part for part in opened.parts if isinstance(part, MapMarker)]
        self.keyed = {mark.key: mark for mark in marks if mark.key is not None}
        self.named = {(mark.room, mark.name): mark for mark in marks if mark.is_line and mark.name}
        self.lines: set[MapMarker] = set()
        self.notes: list[str] = []

    def _target(self, mark: MapMarker, value: Json) -> MapMarker | None:
        if isinstance(value, Reference):
            found = self.keyed.get(value.key)
        else:
            found = self.named.get((mark.room, value)) if isinstance(value, str) else None
        return None if found is mark else found

    def _source(self, mark: MapMarker, moves: bool) -> str | None:
        """The property that gives its path: `path`, or for a device any that leads to a line."""
        if name := lookup(PATH, {name: name for name in mark.properties}):
            return name
        for name, value in mark.properties.items() if moves else ():
            if mark.points.get(name) or ((line := self._target(mark, value)) and line.is_line):
                return name
        return None

    def drawn(self, mark: MapMarker) -> MapMarker:
        if not isinstance(kind := self.meaning_of(mark.thing), Kind):
            return mark
        role, own, drawn = role_of(kind, mark.properties), dict(mark.properties), dict[str, Json]()
        moves, name = role in MOVERS, self._source(mark, role in MOVERS) or ""
        target = self._target(mark, own.get(name))
        if moves and mark.is_line and not target:
            drawn, mark = _along(mark), replace(mark, outline=mark.outline[:1])
            own.pop(name, None)
        elif name in mark.points and (moves or mark.points[name]):
            drawn[PATH] = _steps(mark.points[name])
            del own[name]
        elif target and target.is_line:
            drawn, shift = _along(target), _shift_onto(mark, target.outline[0])
            if moves and math.hypot(*shift) >= 1:
                where = self.opened.place_of(mark)
                self.notes.append(f"the `{kind.name}` {where} was put at the start of its path")
            if moves:
                mark = replace(
                    mark, outline=[(x + shift[0], y + shift[1]) for x, y in mark.outline]
                )
            self.lines.add(target)
            del own[name]
        elif moves and isinstance(own.get(name), Reference):  # To where it goes, or to nothing.
            (x, y), (to_x, to_y) = (feet_of(each, True) for each in (mark, target or mark))
            drawn = {PATH: _steps([(to_x - x, to_y - y)] * bool(target)), LOOPS: False}
            if target and not isinstance(self.meaning_of(target.thing), Kind):
                self.lines.add(target)
            del own[name]
        if role == PLATFORM and (mark.is_line or len(mark.outline) > 1):
            left, top, right, _ = _box(mark)
            drawn |= {WIDTH: rounded(right - left)} if right > left else {}
            # Its top is the top of its cell. A line may be drawn along that, or through the cell.
            row = math.floor(top + (0.5 - HAIR if len(mark.outline) > 1 else HAIR))
            mark = replace(mark, outline=[((left + right) / 2, row + 1)])
        return replace(mark, properties=own, drawn=drawn)


def with_paths(opened: MapFile, meaning_of: Callable[[Thing], object]) -> MapFile:
    """Each entity gains what is `drawn` of it, and the lines that are paths are taken out."""
    paths = _Paths(opened, meaning_of)
    parts = {p: paths.drawn(p) if isinstance(p, MapMarker) else p for p in opened.parts}
    kept = [part for old, part in parts.items() if old not in paths.lines]
    return replace(opened, parts=kept, notes=[*opened.notes, *paths.notes])
