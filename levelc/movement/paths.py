"""The two halves of a leap: a horizontal run and a vertical arc."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from levelc.movement.physics import AIR_JUMP, DASH, JUMP, KICK, RELEASE, TILE, Physics

DEPTH = 8  # Below this many rows, only plain falls from an edge are followed.


class Run(NamedTuple):
    sticks: list[int]
    steps: list[int]  # How far the body moves on each frame.
    last_leg: int = 0  # The frame on which it starts for its final column.

    @property
    def column(self) -> int:
        return sum(self.steps) // TILE

    def later(self, frames: int) -> Run:
        wait = [0] * frames
        return Run(wait + self.sticks, wait + self.steps, self.last_leg + frames)

    def then(self, other: Run) -> Run:
        last_leg = len(self.sticks) + other.last_leg
        return Run(self.sticks + other.sticks, self.steps + other.steps, last_leg)

    def frames_within(self, distance: int) -> int:
        for frame, step in enumerate(self.steps):
            if (distance := distance - step) < 0:
                return frame
        return len(self.steps)


class Arc(NamedTuple):
    heights: list[int]  # After each frame in the air, starting with 0.
    presses: Mapping[int, str]  # Keys, by frame in the air.
    ceiling: int = 0  # The row that the head strikes, if any,
    strike: int = 0  # and on which frame.

    @property
    def rises(self) -> bool:
        """Whether it leaves the floor upward, rather than by falling."""
        return self.heights[1] > 0

    @property
    def apex(self) -> int:
        return self.heights.index(max(self.heights))

    def back_at(self, height: int) -> int:
        """The last frame on which it is this high."""
        return max(frame for frame, y in enumerate(self.heights) if y >= height)


def arc_of(
    physics: Physics,
    presses: Mapping[int, str],
    ceiling: int = 0,
    depth: int = DEPTH,
    sprung: bool = False,
    dash_rise: int = 0,
) -> Arc:
    heights, strike, dashing = [0], 0, 0
    velocity = physics.spring + physics.gravity if sprung else 0
    while heights[-1] > -depth * TILE:
        keys = presses.get(len(heights) - 1, "")
        velocity = max(velocity - physics.gravity, -physics.fall)
        if JUMP in keys or AIR_JUMP in keys or KICK in keys:
            velocity = physics.launch
        if RELEASE in keys:
            velocity = min(velocity, physics.cut)
        if (dashing := physics.dash_frames if DASH in keys else dashing - 1) > 0:
            velocity = 0
        height = heights[-1] + (dash_rise if dashing > 0 else velocity)
        if ceiling and height + physics.height > ceiling * TILE:
            height, velocity, strike = ceiling * TILE - physics.height, 0, len(heights)
        heights.append(height)
    return Arc(heights, presses, ceiling, strike)


def run_of(physics: Physics, distance: int, velocity: int = 0) -> Run:
    """The quickest run that stops exactly `distance` to the right, turning back if it must."""
    push, braking = physics.acceleration, list[int]()
    while velocity and (
        velocity * distance <= 0 or sum(range(abs(velocity) - push, 0, -push)) > abs(distance)
    ):
        velocity -= max(-push, min(push, velocity))
        distance -= velocity
        braking.append(velocity)
    sign = -1 if distance < 0 else 1
    sticks, steps = _approach(physics, abs(distance), abs(velocity))
    return Run([0] * len(braking) + [sign * s for s in sticks], braking + [sign * s for s in steps])


def careful(physics: Physics, distance: int, speed: int, velocity: int = 0) -> Run:
    """A run that is the same on ice as off it, as the stick asks for no more than ice gives."""
    gentle = physics._replace(speed=speed, acceleration=physics.ice or physics.acceleration)
    steps = run_of(gentle, distance, velocity).steps
    return Run(steps, steps)


def _approach(physics: Physics, distance: int, velocity: int) -> tuple[list[int], list[int]]:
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
