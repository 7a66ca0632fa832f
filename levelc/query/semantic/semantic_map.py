"""The semantic map of a level, and the questions that it answers."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from numbers import Real

import numpy as np

from levelc.algorithms.grid import Array, Vec, cell_at
from levelc.base.errors import InputError, suggest_or_list
from levelc.model.level import Level
from levelc.query.semantic import survey
from levelc.query.semantic.ids import Ids
from levelc.query.semantic.parts import Bounds, Link, MapObject, Place, RegionChange, moved
from levelc.query.semantic.sight import EYE_HEIGHT, Eye, SightMap

_FARTHEST = 1e9  # Far past the edge of any world, and well short of overflow.


def _number(value: object, name: str, least: float = -_FARTHEST, most: float = _FARTHEST) -> float:
    if not isinstance(value, Real) or not least <= value <= most:  # type: ignore[operator]
        span = f" from {least:g} to {most:g}" if least > -_FARTHEST else ""
        raise InputError(f"{name} should be a number{span}, not {value!r:.60}")
    return float(value)


class SemanticMap:
    """`regions`, `connections`, `objects`, `entities` and `spawns` each map ids to parts.

    No two parts share an id.
    """

    def __init__(self, level: Level) -> None:
        self.level = level
        self.bounds = Bounds(level.origin, moved(moved(level.origin, level.size), (-1, -1, -1)))
        self._size, self._flat = level.size, level.geometry.is_flat
        ids = Ids()
        places = survey.places_of(level, ids)
        self.regions = {place.id: place for place in places}
        self._numbered = {place.number: place for place in places}
        self._links = survey.links_of(level, self._numbered, ids)
        self.connections = {link.id: link for link, _ in self._links}
        self.objects, self.entities, self.spawns = (
            {thing.id: self._housed(thing) for thing in things}
            for things in survey.things_of(level, ids)
        )

    def __repr__(self) -> str:
        names = ("regions", "connections", "objects", "entities")
        return f"<SemanticMap: {', '.join(f'{len(getattr(self, n))} {n}' for n in names)}>"

    @property
    def things(self) -> list[MapObject]:
        return [*self.objects.values(), *self.entities.values(), *self.spawns.values()]

    @cached_property
    def innermost(self) -> Array:
        """For each cell of the grid, the `number` of its innermost region, or -1."""
        owners, regions = np.full(self.level.grid.size, -1, np.int32), self.level.regions
        for place in sorted(
            self.regions.values(), key=lambda p: (p.depth, -len(regions[p.number].cells))
        ):
            owners[regions[place.number].cells] = place.number
        return owners.reshape(self._size)

    def children_first(self) -> list[Place]:
        """Every region, straight after all that it contains."""
        waiting, found = [place for place in self.regions.values() if not place.parent], []
        while waiting:
            found.append(place := waiting.pop())
            waiting += map(self.regions.__getitem__, place.children)
        return found[::-1]

    def region_at(self, position: Sequence[float]) -> Place | None:
        """The innermost region at a position: the most deeply nested, and of those the smallest."""
        cell = self._cell(position)
        return self._numbered.get(int(self.innermost[cell])) if cell else None

    def connection_at(self, position: Sequence[float]) -> Link | None:
        cell = self._cell(position)
        return self._link_in.get(cell_at(cell, self._size)) if cell else None

    def changes(
        self, trace: Iterable[Sequence[float]], types: Collection[str] | None = None
    ) -> list[RegionChange]:
        """Each time that a position is in another region than the one before it.

        With `types`, only regions of those types count, and positions in none are passed over.
        """
        if not isinstance(trace, Iterable):
            raise InputError(f"a trace is a sequence of positions, not {trace!r:.60}")
        wanted = None if types is None else self._known_types(types)
        found: list[RegionChange] = []
        started, last = False, None
        for step, position in enumerate(trace):
            place = self.region_at(position)
            if wanted is not None:
                while place and place.type not in wanted:
                    place = self.regions.get(place.parent or "")
                if not place:
                    continue
            if started and place is not last:
                found.append(RegionChange(step, last, place))
            started, last = True, place
        return found

    def visible(
        self,
        position: Sequence[float],
        yaw: float,
        pitch: float,
        fov: float = 70,
        reach: float = 64,
        aspect: float = 16 / 9,
        eye_height: float | None = None,
    ) -> list[MapObject]:
        """The objects and entities seen by a player with feet at `position`, nearest first.

        Angles are Minecraft's, in degrees: yaw 0 is south and 90 west, pitch 90 is straight
        down, and `fov` is from the top of the screen to the bottom.
        """
        eye = np.array(self._local(position))
        if eye_height is None:
            eye_height = 0 if self._flat else EYE_HEIGHT
        eye[1] += _number(eye_height, "`eye_height`")
        camera = Eye(
            eye,
            _number(yaw, "`yaw`"),
            _number(pitch, "`pitch`", -90, 90),
            _number(fov, "`fov`", 1, 179),
            _number(aspect, "`aspect`", 0.01, 100),
            _number(reach, "`reach`", 0, math.inf),
        )
        return self._scene.seen_by(camera)

    @cached_property
    def _scene(self) -> SightMap:
        return SightMap(self.level, [*self.objects.values(), *self.entities.values()])

    @cached_property
    def _link_in(self) -> dict[int, Link]:
        return {cell: link for link, cells in reversed(self._links) for cell in cells.tolist()}

    @cached_property
    def _types(self) -> set[str]:
        return {place.type for place in self.regions.values()}

    def _known_types(self, types: Collection[str]) -> set[str]:
        wanted = {types} if isinstance(types, str) else set(types)
        for name in sorted(map(str, wanted - self._types)):
            hints = suggest_or_list(name, sorted(self._types))
            raise InputError(f"no region is of the type `{name}`", hints=hints)
        return wanted

    def _housed(self, thing: MapObject) -> MapObject:
        place = self.region_at(thing.position)
        return thing._replace(region=place.id if place else None)

    def _local(self, position: Sequence[float]) -> list[float]:
        """A position in the world, counted from the grid's corner instead."""
        given = list(position) if isinstance(position, Iterable) else []
        if len(given) not in ((2, 3) if self._flat else (3,)):
            form = "(x, y)" if self._flat else "(x, y, z)"
            raise InputError(f"a position is {form}, not {position!r:.60}")
        pairs = zip(given, self.level.origin, strict=False)
        return [*(_number(value, "a coordinate") - start for value, start in pairs), 0.5][:3]

    def _cell(self, position: Sequence[float]) -> Vec | None:
        x, y, z = map(math.floor, self._local(position))
        width, height, depth = self._size
        return (x, y, z) if 0 <= x < width and 0 <= y < height and 0 <= z < depth else None


def semantic_map(level: Level) -> SemanticMap:
    """A level's named regions, connections, objects and entities. Make it once, and keep it."""
    if not isinstance(level, Level):
        raise InputError(
            f"a semantic map is made from a level, not from {level!r:.60}",
            hints=["make one with levelc.build, or open one with levelc.load"],
        )
    return SemanticMap(level)
