"""The side-view runner: a designer's figures as integers, and one frame of its physics.

docs/movement.md states the same rules for people who write their own simulator.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, Protocol

from levelc.errors import InputError

TILE = 36_000
FPS = 60

JUMP, GRIP, UP, DOWN = "J", "G", "U", "D"

# Name: default, least, most. Lengths are in tiles and times in seconds.
SETTINGS = {
    "jump": ("3.3", "0", "12"),
    "rise": ("0.35", "0.1", "1.5"),
    "speed": ("8", "1", "30"),
    "acceleration": ("120", "5", "2000"),
    "fall": ("20", "2", "55"),
    "climb": ("5", "1", "30"),
    "width": ("0.6", "0.1", "1"),
    "height": ("0.8", "0.1", "4"),
    "margin": ("0.2", "0", "0.5"),
}


class Physics(NamedTuple):
    """In units (TILE to a tile) and frames."""

    gravity: int
    launch: int
    fall: int
    speed: int
    acceleration: int
    climb: int
    half_width: int
    height: int
    margin: int

    @classmethod
    def from_settings(cls, given: Mapping[str, Fraction]) -> Physics:
        rising = round(given["rise"] * FPS)
        # A runner who can't jump still falls, as fast as one who jumps a tile.
        gravity = int(2 * (given["jump"] or 1) * TILE / (rising * (rising + 1)))
        physics = cls(
            gravity=gravity,
            launch=gravity * rising if given["jump"] else 0,
            fall=int(given["fall"] * TILE / FPS),
            speed=int(given["speed"] * TILE / FPS),
            acceleration=int(given["acceleration"] * TILE / FPS**2),
            climb=int(given["climb"] * TILE / FPS),
            half_width=int(given["width"] * TILE / 2),
            height=int(given["height"] * TILE),
            margin=int(given["margin"] * TILE),
        )
        physics.validate()
        return physics

    def validate(self) -> None:
        if self.launch >= TILE:
            raise InputError("this jump moves more than a tile a frame", hints=["lengthen `rise`"])
        if self.gravity < 4:
            raise InputError("this jump is too low for its `rise`", hints=["shorten `rise`"])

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
