"""The side-view runner: its constants, and one frame of its physics.

docs/movement.md states the same rules for people who write their own simulator.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple, Protocol

TILE = 36_000
FPS = 60

JUMP, GRIP, UP, DOWN = "J", "G", "U", "D"
RELEASE, AIR_JUMP, KICK, DASH = "R", "A", "W", "X"


class Physics(NamedTuple):
    """In units (TILE to a tile) and frames. A mechanic that the runner lacks is 0."""

    gravity: int
    launch: int
    fall: int
    speed: int
    acceleration: int
    climb: int
    half_width: int
    height: int
    margin: int
    run_up: int = 0  # In tiles. It only says which moves are tried.
    cut: int = 0
    coyote: int = 0
    air_jumps: int = 0
    wall_jump: int = 0
    dash: int = 0
    dash_frames: int = 0
    drop: int = 0
    spring: int = 0
    ice: int = 0
    swim: int = 0

    @property
    def rows(self) -> int:
        """How many cells tall the standing body is."""
        return -(-self.height // TILE)


class Surroundings(Protocol):
    """What the body asks about cells."""

    def wall(self, column: int, row: int) -> bool: ...
    def platform(self, column: int, row: int) -> bool: ...
    def ladder(self, column: int, row: int) -> bool: ...


@dataclass(slots=True)
class Body:
    """`x` is the middle of the hitbox, `y` its bottom. Cell (0, 0) spans 0..TILE both ways."""

    physics: Physics
    x: int = TILE // 2
    y: int = 0
    vx: int = 0
    vy: int = 0

    def columns(self, narrower: int = 0) -> range:
        half = max(1, self.physics.half_width - narrower)
        return range((self.x - half) // TILE, (self.x + half - 1) // TILE + 1)

    def rows(self) -> range:
        return range(self.y // TILE, (self.y + self.physics.height - 1) // TILE + 1)

    def step(self, world: Surroundings, stick: int, keys: str) -> None:
        physics = self.physics
        self.vx += max(-physics.acceleration, min(physics.acceleration, stick - self.vx))
        column, climbing = self.x // TILE, True
        if UP in keys and world.ladder(column, self.y // TILE):
            self.vy = min(physics.climb, TILE - self.y % TILE)
        elif DOWN in keys and world.ladder(column, (self.y - 1) // TILE):
            self.vy = -min(physics.climb, (self.y - 1) % TILE + 1)
        else:
            climbing = False
            if JUMP in keys and self.y % TILE == 0 and self._floor(world, self.y // TILE, keys):
                self.vy = physics.launch
            else:
                self.vy = max(self.vy - physics.gravity, -physics.fall)
        self._move_sideways(world)
        self._move_vertically(world, keys, climbing)

    def _floor(self, world: Surroundings, line: int, keys: str, walls_only: bool = False) -> bool:
        return any(
            world.wall(column, line - 1)
            or (not walls_only and world.platform(column, line - 1))
            or (not walls_only and GRIP in keys and world.ladder(column, line))
            for column in self.columns()
        )

    def _move_sideways(self, world: Surroundings) -> None:
        if self.vx:
            self.x += self.vx
            half = self.physics.half_width
            column = self.columns()[-1 if self.vx > 0 else 0]
            if any(world.wall(column, row) for row in self.rows()):
                self.x = column * TILE - half if self.vx > 0 else (column + 1) * TILE + half
                self.vx = 0

    def _move_vertically(self, world: Surroundings, keys: str, climbing: bool) -> None:
        line = self.y // TILE
        self.y += self.vy
        if self.vy > 0:
            row = self.rows()[-1]
            if any(world.wall(column, row) for column in self.columns()):
                self.y, self.vy = row * TILE - self.physics.height, 0
        elif self.y <= line * TILE and self._floor(world, line, keys, walls_only=climbing):
            self.y, self.vy = line * TILE, 0
        if climbing:
            self.vy = 0


def approach(physics: Physics, distance: int, velocity: int = 0) -> tuple[list[int], list[int]]:
    """The sticks and velocities that stop the body exactly `distance` further right, soonest."""
    sticks, velocities = [], []
    push = physics.acceleration
    while distance or velocity:
        braking = 1
        while push * braking * (braking + 1) // 2 < distance:
            braking += 1
        fastest = min(physics.speed, velocity + push)
        wanted = min(fastest, (distance + push * braking * (braking - 1) // 2) // braking)
        wanted = max(wanted, velocity - push)
        full_stop = wanted == max(0, velocity - push)
        sticks.append(physics.speed if wanted == fastest else 0 if full_stop else wanted)
        velocities.append(wanted)
        distance, velocity = distance - wanted, wanted
    return sticks, velocities
