"""Walking, seen from above: from the middle of one cell to the middle of the next."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from itertools import product

import numpy as np

from levelc.algorithms.arrays import neighbour
from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import Array, Vec
from levelc.model.selection import HEADINGS
from levelc.model.terrain import Terrain
from levelc.movement.move import CLEAR, CROSSED, FOOT, InputScript, Move, MoveSet, Need, Trail
from levelc.movement.mover import FLAG, MovementSetting, Mover, MovingBody, per_frame
from levelc.movement.physics import DOWN, ENTER, TILE, UP
from levelc.movement.scenery import Scenery
from levelc.movement.tile_layers import TileLayers

_SETTINGS = {"speed": MovementSetting("5", "1", "30"), "diagonal": FLAG}


class Walker(Mover):
    settings = _SETTINGS

    def constants(self, given: Mapping[str, Fraction], traits: Collection[str]) -> dict[str, int]:
        diagonal = {"diagonal": 1} if given["diagonal"] else {}
        return {"speed": per_frame(given["speed"])} | diagonal

    def moves(self, constants: Mapping[str, int], height: int) -> MoveSet:
        return _repertoire(constants["speed"], "diagonal" in constants)

    def rows(self, constants: Mapping[str, int]) -> int:
        return 1

    def body(
        self, constants: Mapping[str, int], scenery: Scenery, column: int, row: int
    ) -> MovingBody:
        x, y = column * TILE + TILE // 2, row * TILE
        return WalkerBody(constants["speed"], x, y, "diagonal" in constants)

    def footing(self, tiles: TileLayers, layers: dict[int, Array]) -> tuple[Array, Array, Array]:
        clear, headed = layers[CLEAR], [tiles.having(trait) for trait in HEADINGS]
        layers[FOOT] = tiles.both(clear, *(cells ^ 1 for cells in headed))
        for need, own in zip(CROSSED, headed, strict=True):
            layers[need] = tiles.both(clear, *(c ^ 1 for c in headed if c is not own))
        return np.ones_like(clear), np.ones_like(clear), clear


def _along_each_axis(speed: int, dx: int, dy: int) -> int:
    return math.isqrt(speed**2 // 2) if dx and dy else speed


def _step(speed: int, dx: int, dy: int, needs: tuple[Need, ...]) -> Move:
    along = _along_each_axis(speed, dx, dy)
    frames = -(-TILE // along)
    script = InputScript(
        (dx * speed,) * frames, ((UP if dy > 0 else DOWN, 0, frames),) if dy else ()
    )
    # Only the ends count as touched, so the trail may skip what lies between.
    trail = Trail([0] * (frames - 1) + [dx * TILE], (), 0, frames - 1)
    return Move(dx, dy, frames, 0, needs, script, trail, needs[0][0] == FOOT, speed=along)


@lru_cache(maxsize=32)
def _repertoire(speed: int, diagonal: bool) -> MoveSet:
    moves = [
        _step(speed, dx, dy, ((need, 0, 0), (need, dx, dy)))
        for crossed, (dx, dy) in zip(CROSSED, HEADINGS.values(), strict=True)
        for need in (FOOT, crossed)
    ]
    moves += [
        _step(speed, dx, dy, tuple((FOOT, x, y) for x in (0, dx) for y in (0, dy)))
        for dx, dy in product((1, -1) if diagonal else (), repeat=2)
    ]
    return MoveSet(moves, (1, 1), mirrored=False)


def paced_frames(terrain: Terrain, moves: MoveSet, cells: Array, move: Array) -> Array:
    """For moves from some cells: each goes at the pace of the slowest cell that it crosses."""
    paces = [tile.pace or ONE for tile in terrain.setting.tiles] + [ONE] * len(terrain.overlays)
    own, frames = np.array(paces, np.int32)[terrain.cells], np.zeros(len(move), np.int32)
    for number, step in enumerate(map(moves.__getitem__, range(len(moves)))):
        slowest = own
        offsets: tuple[Vec, ...] = ((step.dx, 0, 0), (0, step.dy, 0))
        for offset in offsets:
            slowest = np.minimum(slowest, neighbour(slowest, offset, terrain.setting.wrap, ONE))
        made = np.flatnonzero(move == number)
        paces_there = slowest.ravel()[cells[made]]
        frames[made] = -(-TILE // (step.speed * paces_there // ONE)) if step.speed else step.frames
    return frames


@dataclass(slots=True)
class WalkerBody:
    """At rest in a cell, `x` is its middle and `y` its southern edge, as for the runner."""

    speed: int
    x: int
    y: int
    diagonal: bool = False
    dead: bool = False

    def columns(self) -> range:
        return range((self.x - TILE // 2) // TILE, (self.x + TILE // 2 - 1) // TILE + 1)

    def rows(self) -> range:
        return range(self.y // TILE, (self.y + TILE - 1) // TILE + 1)

    def step(self, world: Scenery, stick: int, keys: str) -> None:
        dx = (stick > 0) - (stick < 0)
        dy = 0 if dx and not self.diagonal else (UP in keys) - (DOWN in keys)
        across, up = (self.x - TILE // 2) % TILE, self.y % TILE
        if ENTER in keys and not (across or up):
            if (to := world.link(self.x // TILE, self.y // TILE)) and not world.wall(*to):
                self.x, self.y = to[0] * TILE + TILE // 2, to[1] * TILE
            return
        gone = across * dx % TILE if dx else up * dy % TILE
        if (across, up) != (gone * dx % TILE, gone * dy % TILE):
            return  # It is between two cells that don't lie this way.
        ahead = replace(self, x=self.x + dx, y=self.y + dy)
        against = [trait for trait, heading in HEADINGS.items() if heading != (dx, dy)]
        cells = [(c, r) for body in (self, ahead) for c in body.columns() for r in body.rows()]
        if not any(world.wall(*at) or any(world.has(*at, t) for t in against) for at in cells):
            speed = _along_each_axis(self.speed, dx, dy) * min(world.pace(*at) for at in cells)
            by = min(speed // ONE, TILE - gone)
            self.x, self.y = self.x + dx * by, self.y + dy * by
