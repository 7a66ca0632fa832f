"""Entities that are part of the physics: platforms, hazards, refills, links and plates."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

from levelc.algorithms.grid import Vec, position
from levelc.base.errors import InputError, suggest_or_list
from levelc.model.level import Json, Setting
from levelc.model.mechanics import LONGEST
from levelc.model.selection import GOAL, POWERUP, SPAWN
from levelc.model.state import Effect
from levelc.model.units import FPS, TILE

ACTS_AS, PATH, TO = "acts_as", "path", "to"
PLATFORM, HAZARD, ENEMY, REFILL, LINK = ROLES = "platform", "hazard", "enemy", "refill", "link"
MACHINES = PLATFORM, HAZARD, ENEMY
PLATE = "plate"  # Not written by users. It is any entity that `sets` or `clears`.
FLOOR = "floor"  # The path along the floor that an entity stands on.
PROPERTIES = (ACTS_AS, PATH, TO, "speed", "pause", "phase", "loops", "range", "width", "height")
_MOST_POINTS, _FURTHEST = 64, 2048


class Device(NamedTuple):
    """A box whose bottom's middle is at each (frame, x, y) of `keyframes`. The last is the first.

    At the start of play it is `offset` frames along.
    """

    role: str
    cell: int
    keyframes: tuple[Vec, ...]
    half_width: int = TILE // 2
    height: int = TILE
    offset: int = 0
    hurts: bool = False  # It does only that, and doesn't kill.
    target: int = -1  # The cell that a link leads to.
    effect: Effect | None = None

    @property
    def period(self) -> int:
        return self.keyframes[-1][0] or 1

    def at(self, clock: int) -> tuple[int, int]:
        """After so many frames. Rounding toward the last keyframe keeps mirror images alike."""
        frame, keys = (clock + self.offset) % self.period, self.keyframes
        if len(keys) == 1:
            return keys[0][1:]
        index = bisect_right(keys, frame, key=lambda key: key[0])
        (start, x, y), (end, to_x, to_y) = keys[index - 1 : index + 1]

        def gone(way: int) -> int:
            return abs(way) * (frame - start) // (end - start) * (1 if way > 0 else -1)

        return x + gone(to_x - x), y + gone(to_y - y)

    @property
    def points(self) -> list[tuple[int, int]]:
        """The cells at which it turns or pauses, in the order of its first visits."""
        return list(dict.fromkeys((x // TILE, y // TILE) for _, x, y in self.keyframes))


def _number(given: Mapping[str, Json], name: str, usual: str, least: str, most: int) -> Fraction:
    value = given.get(name, float(usual))
    if type(value) not in (int, float) or not float(least) <= value <= most:
        raise InputError(f"`{name}` must be a number from {least} to {most}, and not {value!r}")
    return Fraction(round(value * 1000), 1000)


def steps_of(path: object) -> list[tuple[int, int]]:
    """The points of a `path`, as offsets in cells. One point needs no list round it."""
    is_list = isinstance(path, list | tuple)
    points: Any = [path] if is_list and path and type(path[0]) is int else path  # type: ignore[index]
    if not (
        is_list
        and len(points) <= _MOST_POINTS
        and all(isinstance(point, list | tuple) and len(point) == 2 for point in points)
        and all(type(n) is int and abs(n) <= _FURTHEST for point in points for n in point)
    ):
        hint = f'for example (6, 0), or ((0, 4), (6, 4)), or "{FLOOR}"'
        message = f"a `path` is up to {_MOST_POINTS} points, each two whole numbers of cells"
        raise InputError(message, hints=[hint])
    return [(dx, dy) for dx, dy in points]


def _tour(
    given: Mapping[str, Json], has_floor: Callable[[int], bool], is_on_right: bool
) -> list[tuple[int, int]]:
    """The offsets that it visits in one period, from (0, 0) and back to it.

    On a floor it sets off for the further end, or else for the middle of the level.
    """
    if given.get(PATH) == FLOOR:
        most = int(_number(given, "range", "4", "0", _FURTHEST))
        left, right = (
            side * next((n for n in range(most) if not has_floor(side * (n + 1))), most)
            for side in (-1, 1)
        )
        ends = sorted((left, right)[:: 1 if is_on_right else -1], key=abs, reverse=True)
        points = [(0, 0), *((end, 0) for end in ends), (0, 0)]
    else:
        points = [(0, 0), *steps_of(given.get(PATH, ()))]
        points += [(0, 0)] if given.get("loops") is True else points[-2::-1]
    return [points[0], *(after for before, after in pairwise(points) if after != before)]


def _keyframes(
    given: Mapping[str, Json], at: Vec, tour: Sequence[tuple[int, int]]
) -> Iterator[Vec]:
    speed, frame = _number(given, "speed", "3", "0.1", 15), 0
    if (pause := int(exact := _number(given, "pause", "0", "0", LONGEST))) != exact:
        raise InputError("`pause` is a whole number of frames", hints=["for seconds, write 0.5s"])

    def key(point: tuple[int, int]) -> Vec:
        return frame, (at[0] + point[0]) * TILE + TILE // 2, (at[1] + point[1]) * TILE

    yield key(tour[0])
    for before, after in pairwise(tour):
        if pause:
            frame += pause
            yield key(before)
        length = math.isqrt(sum((a - b) ** 2 for a, b in zip(after, before, strict=True)) * TILE**2)
        frame += round(length * FPS / (speed * TILE))
        yield key(after)


def device_of(
    setting: Setting,
    size: Vec,
    kind: str,
    cell: int,
    given: Mapping[str, Json],
    has_floor: Callable[[int], bool] = lambda _: False,
) -> Device | None:
    """`given` has all its properties. `has_floor` tells if it could walk so far to the right."""
    at, effect = position(cell, size), setting.kind_named[kind].effect
    still = ((0, at[0] * TILE + TILE // 2, at[1] * TILE),)
    role = given.get(ACTS_AS) or (PLATE if effect and effect.is_automatic else None)
    if role is None:
        return None
    if ACTS_AS in given and role not in ROLES:
        raise InputError(f"nothing `acts_as` {role!r}", hints=suggest_or_list(str(role), ROLES))
    if setting.movement.among_blocks or size[2] > 1:
        raise InputError(f"a {role} works only in a level that is 1 deep, for a runner or a walker")
    changed = {*effect.sets, *effect.clears} if effect else set()
    if any(not changed.isdisjoint(values) for values, _ in setting.movement.when):
        raise InputError("a pressure plate can't change the movement", hints=["use `gives`"])
    if role in (LINK, PLATE):
        return Device(role, cell, still, effect=effect)
    if setting.top_down:
        raise InputError(f"only a runner meets a {role}", hints=["a walker can use a link"])
    if effect:
        raise InputError(f"a {role} can't also change the state")
    for family in {SPAWN, GOAL, POWERUP}.intersection(setting.kind_named[kind].family):
        if role in MACHINES or PATH in given:
            raise InputError(f"a {family} stays in its cell, so it can't act as a moving {role}")
    keyframes = tuple(_keyframes(given, at, _tour(given, has_floor, 2 * at[0] >= size[0])))
    if keyframes[-1][0] > 2 * LONGEST:
        raise InputError("its path takes more than 2 minutes", hints=["raise its `speed`"])
    usual = "1" if role == PLATFORM else "0.8"
    half_width = int(_number(given, "width", usual, "0.1", 32) * TILE / 2)
    height = TILE if role == PLATFORM else int(_number(given, "height", usual, "0.1", 32) * TILE)
    offset = int(_number(given, "phase", "0", "0", 1) * keyframes[-1][0])
    return Device(role, cell, keyframes, half_width, height, offset, given.get("hurts") is True)


def device_to_json(device: Device, size: Vec) -> dict[str, Json]:
    record = {"acts_as": device.role, "at": position(device.cell, size)}
    if device.role == LINK:
        return record | {TO: position(device.target, size)}
    names = ("keyframes", "offset", "half_width", "height", "hurts")
    return record | {name: getattr(device, name) for name in names if device.role != PLATE}
