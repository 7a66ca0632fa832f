"""The symmetries of the game that a decided level holds.

A symmetry takes each tile to one that a body can't tell from it, each entity to one of its kind,
and each team to a team. Scenery, art and regions play no part.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence

import numpy as np

from levelc.algorithms.grid import Array, position, squared_distances, tiles_used, vec
from levelc.algorithms.isometry import UNTURNED, Axes, Isometry, quarter_turns, reflection
from levelc.minecraft.handling import handling
from levelc.minecraft.neighbour_states import block_of
from levelc.model.devices import Device
from levelc.model.directions import behaviour
from levelc.model.entities import Placed, teams_of
from levelc.model.selection import NOWHERE, SPAWN, SPAWNS, Selection
from levelc.query.world import World


def symmetries(world: World, entities: Sequence[Placed] | None = None) -> list[Array]:
    """All of them, the identity first. Each holds, for every cell, the cell that it goes to.

    If `entities` are given, only those need match. Devices always must, as they are physics.
    """
    counted = tuple(sorted(world.entities if entities is None else entities))
    if (key := (world.terrain.digest, counted, *world.teams)) not in (
        known := world.ways.symmetries
    ):
        known[key] = _symmetries(world, Contents(world, counted))
    return known[key]


def _symmetries(world: World, contents: Contents) -> list[Array]:
    def candidates(axes: Axes) -> Iterable[Isometry]:
        if not any(world.wrap):
            return [centred(world, axes)]
        anchor = contents.rarest  # It must go to a cell like it, which leaves few to try.
        alike = np.flatnonzero(contents.turned(UNTURNED) == contents.turned(axes)[anchor])
        return isometries_taking(world, axes, anchor, alike.tolist())

    found = []
    for axes in orientations(world):
        for isometry in candidates(axes):
            cells = permutation(world, isometry)
            if not len(contents.unmatched(axes, cells)) and contents.keeps_teams(cells):
                found.append(cells)
    return found


def twins(world: World) -> list[list[int]]:
    """The spawns' cells, in groups that symmetries take to each other. Both are in rising order."""
    return _orbits(spawns, symmetries(world)) if (spawns := world.cells(SPAWNS)) else []


def _orbits(spawns: list[int], found: list[Array]) -> list[list[int]]:
    groups = {frozenset(int(cells[spawn]) for cells in found) for spawn in spawns}
    return sorted(map(sorted, groups))


def sides_are_twins(world: World, targets: Selection = NOWHERE) -> bool:
    """Whether symmetries take every side to every other, and keep each kind of target as it is."""
    team_at, found = dict(zip(world.cells(SPAWNS), world.teams, strict=True)), symmetries(world)
    kinds = [[cell for cell, _ in members] for members in world.by_kind(targets).values()]
    return all({*cells[kind].tolist()} == {*kind} for cells in found for kind in kinds) and all(
        {team_at[spawn] for spawn in group} == set(world.teams)
        for group in _orbits(list(team_at), found)
    )


def orientations(world: World) -> list[Axes]:
    """The turns and reflections that suit the level's shape, and don't change which way is down."""
    if world.setting.movement.side_view:
        return [UNTURNED, reflection(0)]
    first, second = (0, 1) if world.setting.top_down else (0, 2)
    is_square = (world.size[first], world.wrap[first]) == (world.size[second], world.wrap[second])
    turns = [quarter_turns(first, second, count) for count in range(0, 4, 1 if is_square else 2)]
    return turns + [Isometry(turn).turning(reflection(0)) for turn in turns]


def centred(world: World, axes: Axes) -> Isometry:
    """The turn or reflection about the middle of the level."""
    return Isometry.within(axes, (0, 0, 0), vec(length - 1 for length in world.size))


def _in_range(world: World, isometry: Isometry) -> Isometry:
    """Two that differ by whole trips round a wrap come out equal."""
    return isometry._replace(offset=vec(np.mod(isometry.offset, world.size)))


def isometries_taking(
    world: World, axes: Axes, cell: int, targets: list[int]
) -> Iterator[Isometry]:
    """Those that take a cell to one of the targets, and the level onto itself."""
    fixed, start = centred(world, axes).offset, position(cell, world.size)
    for target in targets:
        isometry = Isometry.taking(axes, start, position(target, world.size))
        if all(world.wrap[a] or isometry.offset[a] == fixed[a] for a in range(3)):
            yield _in_range(world, isometry)


def permutation(world: World, isometry: Isometry) -> Array:
    return isometry.cells(np.arange(world.terrain.cells.size), world.size, world.wrap)


def _course(world: World, device: Device, axes: Axes) -> Hashable:
    """All that a device does, from where it starts, once it is turned."""
    turn, (_, x, y) = Isometry(axes).point, device.keyframes[0]
    keyframes = tuple((frame, *turn((kx - x, ky - y, 0))) for frame, kx, ky in device.keyframes)
    ends = (position(cell, world.size) for cell in (device.cell, device.target))
    way = turn(vec(b - a for a, b in zip(*ends, strict=True)))
    leads = vec(np.where(world.wrap, np.mod(way, world.size), way)) if device.target >= 0 else None
    return device._replace(cell=0, keyframes=(), target=0), keyframes, leads


class Contents:
    """A number for each cell, which is the same for cells that play the same."""

    def __init__(self, world: World, entities: Sequence[Placed]) -> None:
        self._world = world
        self._numbers: dict[Hashable, int] = {}
        self._turned: dict[Axes, Array] = {}
        self._used = tiles_used(world.terrain.cells, len(world.setting.tiles))
        self._kinds: dict[int, list[Hashable]] = {}
        present = sorted(entity for entity in entities if entity.there)
        # A pool tries other line-ups, so a spawn's team is the world's to say.
        side_at = dict(zip(world.cells(SPAWNS), world.teams, strict=True))
        homes = [
            (e.cell, side_at[e.cell] + 1) for e in present if world.setting.is_a(e.kind, SPAWN)
        ]
        teams = teams_of(world.setting, world.size, present)
        self._sides, self._owners = dict(homes), dict[tuple[str, int], int]()
        for (kind, cell, *_), team in zip(present, teams, strict=True):
            self._kinds.setdefault(cell, []).append(kind)
            if team and not world.setting.is_a(kind, SPAWN):
                self._owners[kind, cell] = team
                # Teams trade places, so what must match is how it lies to its own team's spawns.
                own = np.array([home for home, theirs in homes if theirs == team], np.intp)
                away = squared_distances(np.array([cell]), own, world.size, world.wrap)
                self._kinds[cell].append(tuple(sorted(away.ravel().tolist())))

    def turned(self, axes: Axes) -> Array:
        """Each cell stays where it is, but what it holds is turned."""
        if axes not in self._turned:
            setting = self._world.setting
            table = np.zeros(len(setting.tiles), np.int32)
            for number in self._used:
                tile = setting.tiles[number]
                block = block_of(tile) if setting.minecraft else None
                table[number] = self._number(
                    (behaviour(tile, axes), block and handling(block, axes))
                )
            self._turned[axes] = cells = table[self._world.terrain.cells].ravel()
            for cell, kinds in self._kinds.items():
                cells[cell] = self._number((int(cells[cell]), *kinds))
            for device in self._world.terrain.devices:
                course = _course(self._world, device, axes)
                cells[device.cell] = self._number((int(cells[device.cell]), course))
        return self._turned[axes]

    @property
    def rarest(self) -> int:
        """A cell that as few others as possible are like."""
        numbers, counts = np.unique(self.turned(UNTURNED), return_counts=True)
        return int(np.argmax(self.turned(UNTURNED) == numbers[counts.argmin()]))

    def unmatched(self, axes: Axes, cells: Array) -> Array:
        """The cells that differ from where a permutation takes them."""
        differs = self.turned(axes) != self.turned(UNTURNED)[cells]
        onto = {(team, self._sides.get(cells[spawn])) for spawn, team in self._sides.items()}
        for (kind, cell), team in self._owners.items():
            # Where no player of its team has a copy, that is the fault.
            if any(own == team and other for own, other in onto):
                differs[cell] |= (team, self._owners.get((kind, cells[cell]))) not in onto
        return np.flatnonzero(differs)

    def keeps_teams(self, cells: Array) -> bool:
        """Whether the spawns of each team land on no more than one team."""
        sides = self._sides
        moves = {(team, sides[to]) for at, team in sides.items() if (to := cells[at]) in sides}
        return len(moves) == len({team for team, _ in moves})

    def _number(self, content: Hashable) -> int:
        return self._numbers.setdefault(content, len(self._numbers))
