"""A platformer in floats and pixels, with y down, whose true figures are known to the tests."""

import random
from dataclasses import dataclass

# As (seconds, keys). `ledge` lowers the floor by two tiles, `cliff` by thirty, and `spring`,
# `dash`, `respawn`, `ceiling`, `wall` and `up` do as they say.
RUNS = [(1.5, "right"), (1, ""), (1.5, "left"), (1.8, "right")]
JUMP = [(1.5, "jump"), (0.2, "")]
STEERING = [
    (0.04, "right jump"),
    (1.5, "jump"),
    (1, ""),
    (0.04, "jump"),
    (1.5, "left jump"),
    (1, ""),
]
TAP = [(0.001, "jump"), (1.3, "")]
PRESSES = [(0.6, "jump"), (0.04, ""), (0.7, "jump cliff"), (0.04, ""), (0.05, "jump"), (4, "")]
LATE = [(0.05, "ledge"), (1.5, "jump"), (0.2, ""), (0.2, "cliff"), (0.6, "jump"), (0.04, ""), (0.1, "jump"), (4, "")]  # fmt: skip
LEAST = [(0.3, ""), *JUMP, *RUNS, *STEERING]
DRILL = [*LEAST, *TAP, *PRESSES, *LATE]


@dataclass
class Game:
    fps: float = 60
    tile: int = 16
    gravity: float = 900
    heavier: float = 1  # On the way down.
    launch: float = 330
    fall: float = 400
    speed: float = 120
    acceleration: float = 1000
    braking: float = 1000
    air_control: float = 1
    air_braking: float = 1
    released: float = 0  # The most upward speed once the key is up, or 0 for no limit.
    coyote: float = 0
    air_jumps: int = 0
    climb: float = 60
    jitter: float = 0  # The share by which the length of a frame varies.

    def play(self, script):
        """Rows of (time, keys, x, y). y is the feet's."""
        dice, t, x, vx, vy, aloft, used, was_held = random.Random(1), 0, 1000, 0, 0, 0, 0, False
        y = floor = 10 * self.tile
        rows = [(t, [], x, y)]
        for seconds, words in script:
            keys = words.split()
            floor += self.tile * (2 * ("ledge" in keys) + 30 * ("cliff" in keys))
            x += 40 * self.tile * ("respawn" in keys)
            vy = -1.5 * self.launch if "spring" in keys else vy
            for _ in range(max(1, round(seconds * self.fps))):
                dt = (1 + dice.uniform(-self.jitter, self.jitter)) / self.fps
                stick, in_air = ("right" in keys) - ("left" in keys), y < floor
                push = self.acceleration if stick else self.braking
                push *= dt * ((self.air_control if stick else self.air_braking) if in_air else 1)
                vx += max(-push, min(push, stick * self.speed - vx))
                vx = 0 if "wall" in keys else 3 * self.speed if "dash" in keys else vx
                vy = min(self.fall, vy + self.gravity * dt * (self.heavier if vy >= 0 else 1))
                if "jump" in keys and not was_held:
                    if aloft <= self.coyote + 1e-9:
                        vy, aloft = -self.launch, 99
                    elif used < self.air_jumps:
                        vy, used = -self.launch, used + 1
                was_held = "jump" in keys
                if self.released and not was_held:
                    vy = max(vy, -self.released)
                vy = -self.climb if "up" in keys else vy
                t, x, y, aloft = t + dt, x + vx * dt, y + vy * dt, aloft + dt
                if "ceiling" in keys and y < (lowest := floor - 2.125 * self.tile):
                    y, vy = lowest, 0
                if y >= floor:
                    y, vy, aloft, used = floor, 0, 0, 0
                rows.append((t, keys, x, y))
        return rows

    def csv(self, script=DRILL, digits=3, keys_first=False):
        """With `keys_first`, a row has the keys that will move the player on from it."""
        rows = self.play(script)
        held = [keys for _, keys, _, _ in rows][keys_first:] + [[]] * keys_first
        lines = ["frame,time,left,right,jump,up,x,y"]
        for frame, ((t, _, x, y), keys) in enumerate(zip(rows, held, strict=True)):
            flags = ",".join(str(int(key in keys)) for key in ("left", "right", "jump", "up"))
            lines.append(f"{frame},{t:.5f},{flags},{x:.{digits}f},{y:.{digits}f}")
        return "\n".join(lines) + "\n"

    def reach(self, rows):
        """The widest running leap, in tiles, that ends this many rows up. None if it can't."""
        trail = self.play([(2, "right"), (6, "right jump cliff")])
        _, _, x0, y0 = trail[round(2 * self.fps)]
        return reach([((x - x0) / self.tile, (y0 - y) / self.tile) for *_, x, y in trail], rows)


def reach(trail, rows):
    """Where a path of (x, height) last comes down through a height."""
    for (x1, y1), (x0, y0) in zip(trail[::-1], trail[-2::-1], strict=False):
        if y0 >= rows > y1:
            return x0 + (x1 - x0) * (y0 - rows) / (y0 - y1)
    return None


def aimless(dice, moves=40):
    """Keys pressed at random, as a person plays."""
    sides, jumps = ("left", "right", ""), (" jump", "", "")
    return [
        (dice.uniform(0.05, 0.7), dice.choice(sides) + dice.choice(jumps)) for _ in range(moves)
    ]


def random_game(dice):
    tile, rise, jump = dice.choice([16, 32, 64]), dice.uniform(0.25, 0.55), dice.uniform(2, 6)
    speed, launch = dice.uniform(5, 12) * tile, 2 * jump * tile / rise
    return Game(
        fps=dice.choice([30, 50, 60, 120, 144]),
        tile=tile,
        gravity=launch / rise,
        heavier=dice.choice([1, 1, 1.6]),
        launch=launch,
        fall=launch * dice.uniform(0.9, 1.1),
        speed=speed,
        acceleration=speed / dice.choice([0.001, 0.06, 0.15, 0.25]),
        braking=speed / dice.choice([0.001, 0.06, 0.15]),
        air_control=dice.choice([1, 0.7]),
        released=dice.choice([0, 0.4 * launch]),
        coyote=dice.choice([0, 0.1]),
        air_jumps=dice.choice([0, 0, 1]),
    )
