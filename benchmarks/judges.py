"""Independent judges of a level's JSON, written from the docs. They import nothing from levelc."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

TILE = 36_000
Cell = tuple[int, int]


class Map:
    """A flat level, as docs/formats.md describes it."""

    def __init__(self, data: dict[str, Any]) -> None:
        self.width, self.height, _ = data["size"]
        self.wrap = data["wrap"]
        self.constants = data["movement"]["constants"]
        traits = [set(tile["traits"]) for tile in data["tiles"]]
        self.rows = [[traits[number] for number in row] for row in reversed(data["grid"][0])]

    def traits(self, x: int, y: int) -> set[str]:
        x = x % self.width if "x" in self.wrap else x
        y = y % self.height if "y" in self.wrap else y
        if y < 0:
            return {"deadly"}
        if not 0 <= x < self.width:
            return {"solid"}
        return self.rows[y][x] if y < self.height else set()

    def wall(self, x: int, y: int) -> bool:
        return "solid" in self.traits(x, y) and "deadly" not in self.traits(x, y)

    def clear(self, x: int, y: int) -> bool:
        return not self.traits(x, y) & {"solid", "deadly"}

    def ladder(self, x: int, y: int) -> bool:
        return self.clear(x, y) and "climbable" in self.traits(x, y)

    def platform(self, x: int, y: int) -> bool:
        one_way = self.clear(x, y) and "one_way" in self.traits(x, y)
        return one_way or (self.ladder(x, y) and not self.ladder(x, y + 1))

    def cells(self) -> Iterator[Cell]:
        return ((x, y) for x in range(self.width) for y in range(self.height))


class Runner:
    """The frame simulator of docs/movement.md."""

    def __init__(self, level: Map, x: int, y: int) -> None:
        self.level, self.c = level, level.constants
        self.x, self.y, self.vx, self.vy = x * TILE + TILE // 2, y * TILE, 0, 0

    def columns(self) -> range:
        half = self.c["half_width"]
        return range((self.x - half) // TILE, (self.x + half - 1) // TILE + 1)

    def rows(self) -> range:
        return range(self.y // TILE, (self.y + self.c["height"] - 1) // TILE + 1)

    def floor_at(self, line: int, grip: bool, climbing: bool) -> bool:
        for column in self.columns():
            soft = self.level.platform(column, line - 1) or (
                grip and self.level.ladder(column, line)
            )
            if self.level.wall(column, line - 1) or (soft and not climbing):
                return True
        return False

    def frame(self, stick: int, keys: str) -> bool:
        """One frame. False if the runner dies."""
        c, level = self.c, self.level
        self.vx = min(max(stick, self.vx - c["acceleration"]), self.vx + c["acceleration"])
        up = "U" in keys and level.ladder(self.x // TILE, self.y // TILE)
        down = not up and "D" in keys and level.ladder(self.x // TILE, (self.y - 1) // TILE)
        if up:
            self.vy = min(c["climb"], (self.y // TILE + 1) * TILE - self.y)
        elif down:
            self.vy = max(-c["climb"], (self.y - 1) // TILE * TILE - self.y)
        elif (
            "J" in keys and self.y % TILE == 0 and self.floor_at(self.y // TILE, "G" in keys, False)
        ):
            self.vy = c["launch"]
        else:
            self.vy = max(self.vy - c["gravity"], -c["fall"])

        self.x += self.vx
        for column in self.columns():
            if self.vx and any(level.wall(column, row) for row in self.rows()):
                edge = column * TILE - c["half_width"], (column + 1) * TILE + c["half_width"]
                self.x, self.vx = edge[self.vx < 0], 0

        line = self.y // TILE
        self.y += self.vy
        head = self.rows()[-1]
        if self.vy > 0 and any(level.wall(column, head) for column in self.columns()):
            self.y, self.vy = head * TILE - c["height"], 0
        elif (
            self.vy <= 0 and self.y <= line * TILE and self.floor_at(line, "G" in keys, up or down)
        ):
            self.y, self.vy = line * TILE, 0
        if up or down:
            self.vy = 0
        return all(level.clear(column, row) for column in self.columns() for row in self.rows())


def replays(level: Map, route: dict[str, Any]) -> bool:
    """Whether the inputs take the stated time and arrive alive: at rest, or touching an item."""
    runner = Runner(level, *route["start"][:2])
    frames = [(stick, keys) for count, stick, keys in route["inputs"] for _ in range(count)]
    if len(frames) != route["frames"] or not all(runner.frame(*frame) for frame in frames):
        return False
    x, y, _ = route["end"]
    across, up = (
        level.width if "x" in level.wrap else 1 << 40,
        level.height if "y" in level.wrap else 1 << 40,
    )
    fits = all(level.clear(x, y + row) for row in range(-(-level.constants["height"] // TILE)))
    if fits and (level.wall(x, y - 1) or level.platform(x, y - 1) or level.ladder(x, y)):
        state = (runner.x % (across * TILE), runner.y % (up * TILE), runner.vx, runner.vy)
        return state == (x * TILE + TILE // 2, y * TILE, 0, 0)
    return x in {c % across for c in runner.columns()} and y in {r % up for r in runner.rows()}


def solid_cells(level: Map) -> set[Cell]:
    return {cell for cell in level.cells() if level.wall(*cell)}


def ledges(level: Map) -> int:
    """Runs of cells to stand in."""

    def stand(x: int, y: int) -> bool:
        return x >= 0 and level.clear(x, y) and (level.wall(x, y - 1) or level.platform(x, y - 1))

    return sum(stand(x, y) and not stand(x - 1, y) for x, y in level.cells())


def free_masses(level: Map) -> int:
    """Bodies of solid cells that touch neither the edge nor each other, even at a corner."""
    left, count = solid_cells(level), 0
    while left:
        mass = [left.pop()]
        for x, y in mass:
            around = {(x + dx, y + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)} & left
            left -= around
            mass += around
        count += all(0 < x < level.width - 1 and 0 < y < level.height - 1 for x, y in mass)
    return count


def largest_void(level: Map) -> int:
    """The area of the largest rectangle with no solid cell."""
    largest = 0
    for bottom in range(level.height):
        empty = [True] * level.width
        for top in range(bottom, level.height):
            empty = [was and not level.wall(x, top) for x, was in enumerate(empty)]
            runs = "".join(".#"[not cell] for cell in empty).split("#")
            largest = max(largest, max(map(len, runs)) * (top - bottom + 1))
    return largest
