"""The side-view runner: its constants, and one frame of its physics.

docs/reference/movement.md states the same rules for people who write their own simulator.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, Protocol

from levelc.model.selection import BOUNCY, DEADLY, LIQUID, SLIPPERY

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
    bottom_edge: int = 0  # See model/edges.py. The body meets these through its surroundings.
    top_edge: int = 0
    side_edges: int = 0

    @property
    def rows(self) -> int:
        """How many cells tall the standing body is."""
        return -(-self.height // TILE)

    @property
    def brink(self) -> int:
        """How far from the middle of a ledge's last cell the body still safely stands."""
        return TILE // 2 + self.half_width - max(1, min(self.margin, self.half_width))

    @property
    def has_special_floors(self) -> bool:
        return bool(self.ice or self.swim or self.spring)


class Surroundings(Protocol):
    """What the body asks about cells."""

    def wall(self, column: int, row: int) -> bool: ...
    def platform(self, column: int, row: int) -> bool: ...
    def ladder(self, column: int, row: int) -> bool: ...
    def has(self, column: int, row: int, trait: str) -> bool: ...


@dataclass(slots=True)
class Body:
    """`x` is the middle of the hitbox, `y` its bottom. Cell (0, 0) spans 0..TILE both ways."""

    physics: Physics
    x: int = TILE // 2
    y: int = 0
    vx: int = 0
    vy: int = 0
    aloft: int = 0  # Frames since it last stood, or more than `coyote` once it has jumped.
    air_jumps: int = 0  # Used since then.
    dashed: bool = False
    dashing: int = 0  # The frames left, negative for a dash to the left.

    def copied(self, physics: Physics) -> Body:
        """With the same motion, under what may be other constants."""
        motion = self.vx, self.vy, self.aloft, self.air_jumps, self.dashed, self.dashing
        return Body(physics, self.x, self.y, *motion)

    def columns(self) -> range:
        half = self.physics.half_width
        return range((self.x - half) // TILE, (self.x + half - 1) // TILE + 1)

    def rows(self) -> range:
        return range(self.y // TILE, (self.y + self.physics.height - 1) // TILE + 1)

    def beside(self) -> list[tuple[int, int]]:
        """The cells that its sides, feet and head touch."""
        half, height = self.physics.half_width, self.physics.height
        sides = (self.x - half - 1) // TILE, (self.x + half) // TILE
        ends = (self.y - 1) // TILE, (self.y + height) // TILE
        return [*product(sides, self.rows()), *product(self.columns(), ends)]

    def step(self, world: Surroundings, stick: int, keys: str) -> None:
        physics, side = self.physics, (stick > 0) - (stick < 0)
        if DASH in keys and physics.dash and side and not self.dashed:
            self.dashing, self.dashed = side * physics.dash_frames, True
        dash = (self.dashing > 0) - (self.dashing < 0)
        climbing = False
        if dash:
            self.vx, self.vy, self.dashing = dash * physics.dash, 0, self.dashing - dash
        elif KICK in keys and physics.wall_jump and side and self._leans(world, -side):
            self.vx, self.vy = side * physics.speed, physics.launch
        else:
            climbing = (UP in keys or DOWN in keys) and self._climb(world, keys)
            launched = not climbing and self._jump_or_fall(world, keys)
            self._steer(world, stick, keys, standing=not (self.aloft or launched))
        if self.vy > 0 and not climbing:
            self.aloft += physics.coyote + 1
        self._move_sideways(world)
        self._move_vertically(world, keys, climbing)
        if dash and not self.dashing:
            self.vx = max(-physics.speed, min(physics.speed, self.vx))

    def _steer(self, world: Surroundings, stick: int, keys: str, standing: bool) -> None:
        physics, push = self.physics, self.physics.acceleration
        if standing and self._wet(world, 1):
            stick = max(-physics.swim, min(physics.swim, stick))
        elif standing and physics.ice and self._only_on(world, SLIPPERY, keys):
            push = physics.ice
        change = stick - self.vx
        self.vx += push if change > push else -push if change < -push else change

    def _climb(self, world: Surroundings, keys: str) -> bool:
        physics, column, row = self.physics, self.x // TILE, self.y // TILE
        if UP in keys and (self._wet(world, 2) or world.ladder(column, row)):
            pace = physics.climb if world.ladder(column, row) else physics.swim
            self.vy = min(pace, TILE - self.y % TILE)
            return True
        row = (self.y - 1) // TILE
        if DOWN in keys and (world.ladder(column, row) or self._water(world, column, row)):
            pace = physics.climb if world.ladder(column, row) else physics.swim
            self.vy = -min(pace, (self.y - 1) % TILE + 1)
            return True
        return False

    def _jump_or_fall(self, world: Surroundings, keys: str) -> bool:
        """Whether the body is launched."""
        physics, launched = self.physics, True
        submerged = physics.swim and self._wet(world, 2)
        if physics.spring and not self.aloft and self._only_on(world, BOUNCY, keys):
            self.vy = physics.spring
            return True
        if JUMP in keys and not submerged and self._may_jump(world, keys):
            self.vy = physics.launch
        elif AIR_JUMP in keys and self.air_jumps < physics.air_jumps:
            self.vy, self.air_jumps = physics.launch, self.air_jumps + 1
        else:
            self.vy, launched = max(self.vy - physics.gravity, -physics.fall), False
        if RELEASE in keys and physics.cut:
            self.vy = min(self.vy, physics.cut)
        if submerged:
            self.vy = min(self.vy, physics.swim)
        return launched

    def _may_jump(self, world: Surroundings, keys: str) -> bool:
        on_floor = self.y % TILE == 0 and bool(self._supports(world, self.y // TILE, keys))
        return on_floor or 0 < self.aloft <= self.physics.coyote

    def _leans(self, world: Surroundings, side: int) -> bool:
        column, gap = divmod(self.x + side * self.physics.half_width, TILE)
        return not gap and any(world.wall(column - (side < 0), row) for row in self.rows())

    def _water(self, world: Surroundings, column: int, row: int) -> bool:
        wet = self.physics.swim and world.has(column, row, LIQUID)
        return bool(wet) and not (world.wall(column, row) or world.has(column, row, DEADLY))

    def _wet(self, world: Surroundings, rows: int) -> bool:
        """Whether water fills this many rows from the feet up, in every column of the body."""
        if not self.physics.swim:
            return False
        feet = self.y // TILE
        for column in self.columns():
            for row in range(feet, feet + rows):
                if not self._water(world, column, row):
                    return False
        return True

    def _only_on(self, world: Surroundings, trait: str, keys: str) -> bool:
        line, offset = divmod(self.y, TILE)
        columns = [] if offset else self._supports(world, line, keys)
        return bool(columns) and all(
            world.has(column, line - 1, trait)
            and (world.wall(column, line - 1) or world.platform(column, line - 1))
            and not self._water(world, column, line)
            for column in columns
        )

    def _supports(self, world: Surroundings, line: int, keys: str) -> list[int]:
        """The body's columns that have a floor at a row."""
        dropping = DOWN in keys and self.physics.drop
        return [
            column
            for column in self.columns()
            if world.wall(column, line - 1)
            or (not dropping and world.platform(column, line - 1))
            or (GRIP in keys and world.ladder(column, line))
            or self._water(world, column, line)
        ]

    def _move_sideways(self, world: Surroundings) -> None:
        if self.vx:
            self.x += self.vx
            half = self.physics.half_width
            column = (self.x + half - 1 if self.vx > 0 else self.x - half) // TILE
            for row in self.rows():
                if world.wall(column, row):
                    self.x = column * TILE - half if self.vx > 0 else (column + 1) * TILE + half
                    self.vx = 0
                    return

    def _move_vertically(self, world: Surroundings, keys: str, climbing: bool) -> None:
        line, stands = self.y // TILE, climbing
        self.y += self.vy
        if self.vy > 0:
            row = (self.y + self.physics.height - 1) // TILE
            for column in self.columns():
                if world.wall(column, row):
                    self.y, self.vy = row * TILE - self.physics.height, 0
        elif self.y <= line * TILE and (
            any(world.wall(column, line - 1) for column in self.columns())
            if climbing
            else self._supports(world, line, keys)
        ):
            self.y, stands = line * TILE, True
        self.aloft += 1
        if stands:
            self.vy, self.aloft, self.air_jumps = 0, 0, 0
            self.dashed = bool(self.dashing)
