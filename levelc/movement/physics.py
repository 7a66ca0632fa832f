"""The side-view runner: its constants, and one frame of its physics.

docs/reference/simulator.md states the same rules for people who write their own simulator.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, Protocol

from levelc.model.selection import BOUNCY, DEADLY, LIQUID, SLIPPERY
from levelc.model.units import FPS as FPS
from levelc.model.units import TILE as TILE

JUMP, GRIP, UP, DOWN = "J", "G", "U", "D"
RELEASE, AIR_JUMP, KICK, DASH = "R", "A", "W", "X"
CROUCH, CLING, ENTER, DIG = "C", "L", "E", "K"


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
    aimed_dash: int = 0
    wall_slide: int = 0
    ledge_grab: int = 0
    crouch: int = 0
    endures: int = 0  # It only says which moves are tried.
    bottom_edge: int = 0  # See model/edges.py. The body meets these through its surroundings.
    top_edge: int = 0
    side_edges: int = 0

    @property
    def margin_offsets(self) -> tuple[int, ...]:
        """Where bodies start so as to try the same inputs from the margin to either side."""
        error = min(self.margin, TILE // 2 - self.half_width)
        return (0, -error, error) if error else (0,)

    @property
    def rows(self) -> int:
        """How many cells tall the standing body is."""
        return -(-self.height // TILE)

    @property
    def brink(self) -> int:
        """How far from the middle of a ledge's last cell the body still safely stands."""
        return TILE // 2 + self.half_width - max(1, min(self.margin, self.half_width))

    def dash_velocity(self, side: int, up: int) -> tuple[int, int]:
        along = math.isqrt(self.dash**2 // 2) if side and up else self.dash
        return side * along, up * along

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
    dashing: int = 0  # The frames left.
    aim: tuple[int, int] = (0, 0)  # Of that dash: to which side, and whether up or down.
    crouched: bool = False
    jump_held: bool = False  # On the last frame. Each jump takes a press of its own.
    dead: bool = False  # By something that the cells that it overlaps don't show.

    def copied(self, physics: Physics) -> Body:
        """With the same motion, under what may be other constants."""
        return Body(
            physics, self.x, self.y, self.vx, self.vy, self.aloft, self.air_jumps, self.dashed,
            self.dashing, self.aim, self.crouched, self.jump_held,
        )  # fmt: skip

    @property
    def height(self) -> int:
        return self.physics.crouch if self.crouched else self.physics.height

    def columns(self) -> range:
        half = self.physics.half_width
        return range((self.x - half) // TILE, (self.x + half - 1) // TILE + 1)

    def middle(self) -> range:
        """The column of its middle. On a line that is both, so that mirror images play alike."""
        return range((self.x - 1) // TILE, self.x // TILE + 1)

    def rows(self) -> range:
        height = self.physics.crouch if self.crouched else self.physics.height
        return range(self.y // TILE, (self.y + height - 1) // TILE + 1)

    def beside(self) -> list[tuple[int, int]]:
        """The cells that its sides, feet and head touch."""
        half, height = self.physics.half_width, self.height
        sides = (self.x - half - 1) // TILE, (self.x + half) // TILE
        ends = (self.y - 1) // TILE, (self.y + height) // TILE
        return [*product(sides, self.rows()), *product(self.columns(), ends)]

    def surrounding(self) -> Iterator[tuple[int, int]]:
        """Those that it overlaps, or that lie next to one that it does."""
        columns, rows = self.columns(), self.rows()
        return product(
            range(columns.start - 1, columns.stop + 1), range(rows.start - 1, rows.stop + 1)
        )

    def step(self, world: Surroundings, stick: int, keys: str) -> None:
        physics, side = self.physics, (stick > 0) - (stick < 0)
        if physics.crouch:
            self.crouched = CROUCH in keys or (self.crouched and not self._can_stand_up(world))
        if DASH in keys and physics.dash and not (self.dashed or self.dashing):
            aim = side, ((UP in keys) - (DOWN in keys)) * physics.aimed_dash
            if any(aim):
                self.dashing, self.dashed, self.aim = physics.dash_frames, True, aim
        dash, climbing = self.dashing, False
        if dash:
            (self.vx, self.vy), self.dashing = physics.dash_velocity(*self.aim), dash - 1
        elif KICK in keys and physics.wall_jump and side and self._leans(world, -side):
            self.vx, self.vy = side * physics.speed, physics.launch
        else:
            climbing = (UP in keys or DOWN in keys) and self._climb(world, keys)
            launched = not climbing and self._jump_or_fall(world, keys)
            self._steer(world, stick, keys, standing=not (self.aloft or launched))
            if CLING in keys and side and not (climbing or launched):
                climbing = self._leans(world, side) and self._cling(world, side)
        if self.vy > 0 and not climbing:
            self.aloft += physics.coyote + 1
        self._move_sideways(world)
        self._move_vertically(world, keys, climbing)
        if dash and not self.dashing:
            self.vx = max(-physics.speed, min(physics.speed, self.vx))
            self.vy, self.aim = 0, (0, 0)
        self.jump_held = JUMP in keys

    def _can_stand_up(self, world: Surroundings) -> bool:
        rows = range(self.rows().stop, (self.y + self.physics.height - 1) // TILE + 1)
        return not any(self._is_ceiling(world, *at) for at in product(self.columns(), rows))

    def _is_ceiling(self, world: Surroundings, column: int, row: int) -> bool:
        return world.wall(column, row)

    def _cling(self, world: Surroundings, side: int) -> bool:
        """To the wall that it leans on. Whether it hangs from the top of it."""
        if self.physics.wall_slide:
            self.vy = max(self.vy, -self.physics.wall_slide)
        line, above = divmod(self.y + self.height, TILE)
        if hangs := self.vy <= -above and self._has_ledge(world, side, line):
            self.vy = -above
        return hangs

    def _has_ledge(self, world: Surroundings, side: int, line: int) -> bool:
        column, gap = divmod(self.x + side * self.physics.half_width, TILE)
        column -= side < 0
        is_top = world.wall(column, line - 1) and not world.wall(column, line)
        return bool(self.physics.ledge_grab) and not gap and is_top

    def _steer(self, world: Surroundings, stick: int, keys: str, standing: bool) -> None:
        physics, push = self.physics, self.physics.acceleration
        if standing and self._wet(world, 1):
            stick = max(-physics.swim, min(physics.swim, stick))
        elif standing and physics.ice and self._only_on(world, SLIPPERY, keys):
            push = physics.ice
        change = stick - self.vx
        self.vx += push if change > push else -push if change < -push else change

    def _climb(self, world: Surroundings, keys: str) -> bool:
        middle, feet, under = self.middle(), self.y // TILE, (self.y - 1) // TILE

        def on_ladder(row: int) -> bool:
            return all(world.ladder(column, row) for column in middle)

        def pace(row: int) -> int:
            return self.physics.climb if on_ladder(row) else self.physics.swim

        if UP in keys and (self._wet(world, 2) or on_ladder(feet)):
            self.vy = min(pace(feet), TILE - self.y % TILE)
            return True
        if DOWN in keys and all(
            world.ladder(c, under) or self._water(world, c, under) for c in middle
        ):
            self.vy = -min(pace(under), (self.y - 1) % TILE + 1)
            return True
        return False

    def _jump_or_fall(self, world: Surroundings, keys: str) -> bool:
        """Whether the body is launched."""
        physics, launched = self.physics, True
        submerged = physics.swim and self._wet(world, 2)
        if physics.spring and not self.aloft and self._only_on(world, BOUNCY, keys):
            self.vy = physics.spring
            return True
        if JUMP in keys and not (self.jump_held or submerged) and self._may_jump(world, keys):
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
        on_floor = self.y % TILE == 0 and bool(self.supports(world, self.y // TILE, keys))
        if on_floor or 0 < self.aloft <= self.physics.coyote:
            return True
        line, above = divmod(self.y + self.height, TILE)
        holds_on = CLING in keys and not (self.aloft or above)
        return holds_on and any(self._has_ledge(world, side, line) for side in (-1, 1))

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
        columns = [] if offset else self.supports(world, line, keys)
        return bool(columns) and all(
            world.has(column, line - 1, trait)
            and (world.wall(column, line - 1) or world.platform(column, line - 1))
            and not self._water(world, column, line)
            for column in columns
        )

    def supports(self, world: Surroundings, line: int, keys: str) -> list[int]:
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
            row = (self.y + (height := self.height) - 1) // TILE
            for column in self.columns():
                if world.wall(column, row):
                    self.y, self.vy = row * TILE - height, 0
        elif self.y <= line * TILE and (
            any(world.wall(column, line - 1) for column in self.columns())
            if climbing
            else self.supports(world, line, keys)
        ):
            self.y, stands = line * TILE, True
        self.aloft += 1
        if stands:
            self._stand()

    def _stand(self) -> None:
        self.vy = self.aloft = self.air_jumps = 0
        self.dashed = self.dashed and self.dashing > 0
