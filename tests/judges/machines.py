"""The second simulator's devices and tile mechanics, written from docs/reference/simulator.md alone."""

from __future__ import annotations

from copy import copy
from functools import lru_cache
from itertools import pairwise, product
from typing import Any, Self

from judges.side_view import TILE, Cell, Map, Runner

Device = dict[str, Any]
WHOLE_CELL = (0, 0, TILE, TILE)


def has_machines(level: Map) -> bool:
    tiles = level.data["tiles"]
    return bool(level.devices or any(t.get("mechanics") or "hurts" in t["traits"] for t in tiles))


def position(device: Device, frame: int) -> tuple[int, int]:
    """Where a device is after a frame."""
    keyframes = device["keyframes"]
    time = (frame + device["offset"]) % (keyframes[-1][0] or 1)
    for (start, *first), (end, *second) in pairwise(keyframes):
        if start <= time < end:
            ways = [b - a for a, b in zip(first, second, strict=True)]
            gone = [abs(way) * (time - start) // (end - start) for way in ways]
            x, y = (a + (g if w > 0 else -g) for a, g, w in zip(first, gone, ways, strict=True))
            return x, y
    return keyframes[0][1], keyframes[0][2]


@lru_cache(maxsize=64)
def _swept(keyframes: tuple[tuple[int, ...], ...], half: int, height: int) -> set[Cell]:
    """The cells that a device or the feet of its rider are ever in."""
    device = {"keyframes": keyframes, "offset": 0}
    return {
        cell
        for x, y in {position(device, frame) for frame in range(keyframes[-1][0] + 1)}
        for cell in product(
            range((x - half) // TILE, (x + half - 1) // TILE + 1),
            range(y // TILE, (y + height) // TILE + 1),
        )
    }


class MachineRunner(Runner):
    """It changes its `level` as tiles come and go, so give it a copy."""

    def __init__(self, level: Map, x: int, y: int) -> None:
        self.level, self.clock = level, 0
        self.vanished: dict[Cell, tuple[int, float]] = {}  # When each goes, and when it is back.
        self.boxes = [device for device in level.devices if "keyframes" in device]
        self.update_tiles()
        super().__init__(level, x, y)

    def __copy__(self) -> Self:
        other = object.__new__(type(self))
        other.__dict__ = self.__dict__ | {"level": copy(self.level)}
        return other

    def rest(self, x: int, y: int) -> None:
        super().rest(x, y)
        self.riding, self.on_slope = None, bool(self.level.slope(x, y - 1))
        self.y = self.surface(x, y - 1) if self.on_slope else self.y
        self.vx = self.resting_speed()

    def resting_speed(self) -> int:
        whole, speed = copy(self), self.level.constants["speed"]
        whole.level.gone = frozenset()
        return min(max(-whole.wind() - whole.belt(""), -speed), speed)

    def place(self) -> Cell:
        return self.x // TILE, -(-self.y // TILE) if self.on_slope else self.y // TILE

    def is_still(self) -> bool:
        return not self.vy and self.vx == self.resting_speed()

    def rests_in(self, cell: Cell) -> bool:
        other = copy(self)
        other.rest(*self.place())
        same = (self.x, self.y, self.vx, self.vy) == (other.x, other.y, other.vx, 0)
        return same and self.level.wrapped(*self.place()) == cell

    def can_wait_in(self, x: int, y: int) -> bool:
        """Whether it is a place that nothing disturbs, so that a route there must end at rest."""
        (other := copy(self)).level.gone = frozenset()
        other.rest(x, y)
        level, cells = other.level, other.cells() | {(x, y), (x, y + 1)}
        swept = {
            level.wrapped(*cell)
            for d in self.boxes
            for cell in _swept(tuple(map(tuple, d["keyframes"])), d["half_width"], d["height"])
            if d["acts_as"] != "refill"
        }
        is_disturbed = any(
            level.wrapped(*at) in swept
            or "hurts" in level.traits(*at)
            or level.mechanics(*at).keys() & {"blinks", "crumbles"}
            for at in cells | {(x, y - 1)}
        )
        holds_still = not other.vx + other.wind() + other.belt("")
        is_place = level.is_place(x, y) and (x, y) in other.cells()
        return is_place and holds_still and not is_disturbed

    def update_tiles(self) -> None:
        now, blinking = self.clock, self.level.blinking.items()
        self.vanished = {at: span for at, span in self.vanished.items() if now < span[1]}
        off = {
            at for at, (there, gone, start) in blinking if (now + start) % (there + gone) >= there
        }
        self.level.gone = frozenset(off | {at for at, (m, _) in self.vanished.items() if m <= now})

    def vanish(self, x: int, y: int, frame: int) -> None:
        back = frame + (self.level.mechanics(x, y).get("returns") or float("inf"))
        self.vanished = {self.level.wrapped(x, y): (frame, back)} | self.vanished
        self.update_tiles()

    def surface(self, x: int, y: int) -> int:
        (left, right), half = self.level.slope(x, y), self.level.constants["half_width"]
        reach = self.x + half - x * TILE if left < right else (x + 1) * TILE - (self.x - half)
        return y * TILE + min(left, right) + abs(right - left) * min(reach, TILE) // TILE

    def highest(self) -> int:
        """The highest surface or top of a wall in the body's cells, or else its own height."""
        level, cells = self.level, self.cells()
        tops = [(y + 1) * TILE for x, y in cells if level.wall(x, y)]
        return max(self.y, self.y, *tops, *(self.surface(*at) for at in cells if level.slope(*at)))

    def in_wall(self) -> bool:
        return any(self.level.wall(*cell) for cell in self.cells())

    def push(self, x: int, y: int, of_floor: bool) -> int:
        push = self.level.mechanics(x, y).get("push", 0)
        return push and push * (bool(self.level.traits(x, y) & {"solid", "one_way"}) == of_floor)

    def wind(self) -> int:
        first, *_, last = [self.push(x, self.y // TILE, False) for x in self.middle()] * 2
        return first if first == last else 0

    def underfoot(self, keys: str) -> list[Cell]:
        """The cells beneath the columns with a floor, if it stands there and isn't dashing."""
        row, over = divmod(self.y, TILE)
        stands = self.stood and not over and not self.dash_left
        return [(x, row - 1) for x in self.floors(row, keys)] if stands else []

    def belt(self, keys: str) -> int:
        pushes = {self.push(*at, True) for at in self.underfoot(keys)}
        return pushes.pop() if len(pushes) == 1 and not self.riding else 0

    def nearest(self, device: Device) -> tuple[int, int]:
        level, (x, y) = self.level, position(device, self.clock)
        wide, high = level.width * TILE, level.height * TILE
        x += (self.x - x + wide // 2) // wide * wide if "x" in level.wrap else 0
        y += (self.y - y + high // 2) // high * high if "y" in level.wrap else 0
        return x, y

    def motion(self, device: Device) -> tuple[int, int]:
        (x, y), (old_x, old_y) = position(device, self.clock), position(device, self.clock - 1)
        return x - old_x, y - old_y

    def top_in_line(self, device: Device) -> int | None:
        """Its top, if the body overlaps it from side to side."""
        x, y = self.nearest(device)
        reach = device["half_width"] + self.level.constants["half_width"]
        return y + device["height"] if abs(x - self.x) < reach else None

    def overlaps(self, left: int, bottom: int, right: int, top: int) -> bool:
        half = self.level.constants["half_width"]
        across = left < self.x + half and self.x - half < right
        return across and bottom < self.y + self.height and self.y < top

    def can_jump(self, keys: str) -> bool:
        return bool(self.riding) or self.on_slope or super().can_jump(keys)

    def frame(self, stick: int, keys: str) -> bool:
        self.clock += 1
        keys = self.pressed(keys)
        self.update_tiles()
        if self.in_wall():
            return False
        if "E" in keys and self.enter_link():
            return self.touch()
        if "K" in keys and stick and self.stood and self.y % TILE == 0:
            x, y = (
                max(self.middle()) + 1 if stick > 0 else min(self.middle()) - 1,
                self.y // TILE - 1,
            )
            if self.level.mechanics(x, y).get("digs") and not self.level.wall(x, y + 1):
                self.vanish(x, y, self.clock)
        drift = self.wind() + (self.motion(self.riding)[0] if self.riding else self.belt(keys))
        self.crouch(keys)
        dashing, climbing = self.steer(stick, keys)
        by = min(max(self.vx + drift, 1 - TILE), TILE - 1)
        own = self.vx
        self.move_sideways(by)
        if own and by and (own > 0) != (by > 0):
            self.vx = own
        if not self.move_vertically(keys, abs(by), dashing, climbing):
            return False
        if all(self.level.mechanics(*at).get("crumbles") for at in self.underfoot(keys)):
            for at in self.underfoot(keys):
                self.vanish(*at, self.clock + self.level.mechanics(*at)["crumbles"])
        return self.touch()

    def enter_link(self) -> bool:
        x, y = self.x // TILE, self.y // TILE
        link = self.level.links.get(self.level.wrapped(x, y + bool(self.level.slope(x, y))))
        if not link or not self.stood or self.dash_left or self.x % TILE == 0:
            return False
        there = copy(self)
        there.rest(*link["to"][:2])
        if there.in_wall():
            return False
        self.rest(*link["to"][:2])
        return True

    def move_sideways(self, by: int) -> None:
        x, y, cells = self.x, self.y, self.cells()
        self.x += by
        if not any(self.level.slope(*at) for at in cells | self.cells()):
            self.x = x
            self.slide(by)
            return
        self.y = self.highest()
        if self.y - y > abs(by) or self.highest() > self.y:
            self.x, self.y, self.vx = x, y, 0

    def move_vertically(self, keys: str, across: int, dashing: bool, climbing: bool) -> bool:
        """Step 7, but for crumbling. False if it dies."""
        level, c, start, old_head = self.level, self.level.constants, self.y, self.rows()[-1]
        sinking = self.vy <= 0 and not climbing and not dashing
        rode, was_on_slope, self.riding, self.on_slope = self.riding, self.on_slope, None, False
        roles = {"platform", "enemy"} if not climbing else set()
        roles -= {"platform"} if c["drop"] and "D" in keys else set()
        if rode and sinking and "platform" in roles and (top := self.top_in_line(rode)) is not None:
            self.vy = min(self.vy, top - start)
        rising, head = self.vy > 0, (start + self.vy + self.height - 1) // TILE
        landed = self.rise_or_fall(keys, climbing)
        if rising:
            if head > old_head and any(level.slope(x, head) for x in self.columns()):
                self.y, self.vy = head * TILE - self.height, 0
            for x in self.middle():
                if not self.vy and level.mechanics(x, head).get("breaks"):
                    self.vanish(x, head, self.clock + 1)
        else:
            sticks = not landed and self.stood and sinking
            reach, row = min(self.y, start - across) if sticks else self.y, start // TILE
            near = product(self.columns(), (row - 1, row))
            surfaces = [self.surface(*at) for at in near if level.slope(*at)]
            best = max((height for height in surfaces if reach <= height <= start), default=None)
            if best is not None:
                self.y, landed, self.on_slope = best, True, True
            passed = reach <= row * TILE < start and (best is None or best < row * TILE)
            if (was_on_slope or self.on_slope) and passed and self.floors(row, keys, climbing):
                self.y, landed, self.on_slope = row * TILE, True, False
        met, best_rank = None, ()
        for device in self.boxes:
            top = self.top_in_line(device) if device["acts_as"] in roles else None
            if top is not None and start >= top - self.motion(device)[1] and self.y <= top:
                away = self.nearest(device)[0] - self.x
                rank = top, device["acts_as"] == "enemy", device is rode, -abs(away)
                rank += away * self.vx, self.motion(device)[0] * self.vx
                if rank > best_rank:
                    self.y, met, best_rank = top, device, rank
        if met and self.highest() > self.y:
            return False
        self.settle(landed or climbing or bool(met), dashing)
        if met and met["acts_as"] == "enemy":
            self.stood, self.grace, self.on_slope = False, -1, False
            self.vy = 0 if dashing and not self.dash_left else c["launch"]
        elif met:
            self.riding, self.on_slope = met, False
        return True

    def touch(self) -> bool:
        """Step 8. False if it dies."""
        for x, y in self.cells():
            if harms := self.level.traits(x, y) & {"deadly", "hurts"}:
                left, bottom, right, top = self.level.mechanics(x, y).get("hitbox", WHOLE_CELL)
                x, y = x * TILE, y * TILE
                if self.overlaps(x + left, y + bottom, x + right, y + top):
                    self.hurt = True
                    if "deadly" in harms:
                        return False
        for device in self.boxes:
            (x, y), half = self.nearest(device), device["half_width"]
            if device["acts_as"] == "platform":
                continue
            if not self.overlaps(x - half, y, x + half, y + device["height"]):
                continue
            if device["acts_as"] == "refill":
                self.dashed, self.air_jumps = False, 0
            elif device["hurts"]:
                self.hurt = True
            else:
                return False
        return True
