"""Independent judges of a level's JSON, written from the docs. They import nothing from levelc."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from copy import copy
from itertools import product
from typing import Any

TILE = 36_000
Cell = tuple[int, int]
HEADINGS = {"eastward": (1, 0), "westward": (-1, 0), "northward": (0, 1), "southward": (0, -1)}


class Map:
    """A flat level, as docs/reference/formats.md describes it. `use` changes its state."""

    def __init__(self, data: dict[str, Any]) -> None:
        self.data = data
        self.width, self.height, _ = data["size"]
        self.wrap, self.top_down = data["wrap"], data["movement"]["kind"] == "walker"
        self.tiles = {(x, y): data["grid"][0][-1 - y][x] for x, y in self.cells()}
        effects = {kind["name"]: kind.get("effect") for kind in data["kinds"]}
        self.things = {tuple(e["at"][:2]): effects[e["kind"]] for e in data["entities"]}
        self.most = {state["name"]: state["most"] for state in data.get("states", ())}
        self.enter({state["name"]: state["start"] for state in data.get("states", ())}, frozenset())

    def enter(self, state: dict[str, int], used: frozenset[Cell]) -> None:
        def now(record: dict[str, Any], key: str) -> Any:
            cases = (c for c in record.get("when", ()) if c["state"].items() <= state.items())
            return next(cases, record)[key]

        self.state, self.used = state, used
        self.constants = defaultdict(int, now(self.data["movement"], "constants"))
        self._traits = [set(now(tile, "traits")) for tile in self.data["tiles"]]

    def cost(self, at: Cell) -> dict[str, list[str]] | None:
        return self.data["tiles"][self.tiles[at]].get("effect") if at in self.tiles else None

    def use(self, at: Cell) -> bool:
        """Open the door or use the entity in a cell. False if it can't be."""
        effect, cells = self.cost(at) or self.things.get(at), [at]
        for x, y in cells if self.cost(at) else ():
            around = {self.wrapped(x + dx, y + dy) for dx, dy in HEADINGS.values()}
            cells += [c for c in around - {*cells} if self.tiles.get(c) == self.tiles[at]]
        if not effect or at in self.used:
            return False
        state = dict(self.state)
        for name in effect.get("costs", ()):
            state[name] -= 1
        if min(state.values()) < 0:
            return False
        for name in effect.get("gives", ()):
            state[name] = min(state[name] + 1, self.most[name])
        for name in effect.get("toggles", ()):
            state[name] = 1 - state[name]
        self.enter(state, self.used.union(cells if effect.keys() - {"toggles"} else ()))
        return True

    def wrapped(self, x: int, y: int) -> Cell:
        return x % self.width if "x" in self.wrap else x, y % self.height if "y" in self.wrap else y

    def traits(self, x: int, y: int) -> set[str]:
        x, y = at = self.wrapped(x, y)
        if at in self.tiles:
            return set() if at in self.used and self.cost(at) else self._traits[self.tiles[at]]
        if self.top_down:
            return {"solid"}
        c, found = self.constants, set()
        if y < 0:
            found.add("solid" if c["bottom_edge"] else "deadly")
        if y >= self.height and c["top_edge"]:
            found.add("solid" if c["top_edge"] == 1 else "deadly")
        if not 0 <= x < self.width:
            found.add("deadly" if c["side_edges"] else "solid")
        return found

    def wall(self, x: int, y: int) -> bool:
        return "solid" in self.traits(x, y) and "deadly" not in self.traits(x, y)

    def clear(self, x: int, y: int) -> bool:
        return not self.traits(x, y) & {"solid", "deadly"}

    def ladder(self, x: int, y: int) -> bool:
        return self.clear(x, y) and "climbable" in self.traits(x, y)

    def water(self, x: int, y: int) -> bool:
        return self.constants["swim"] > 0 and self.clear(x, y) and "liquid" in self.traits(x, y)

    def platform(self, x: int, y: int) -> bool:
        one_way = self.clear(x, y) and "one_way" in self.traits(x, y)
        return one_way or (self.ladder(x, y) and not self.ladder(x, y + 1))

    def is_place(self, x: int, y: int) -> bool:
        if self.top_down:
            return self.clear(x, y)
        fits = all(self.clear(x, y + row) for row in range(-(-self.constants["height"] // TILE)))
        floor = self.wall(x, y - 1) or self.platform(x, y - 1)
        return fits and (floor or self.ladder(x, y) or self.water(x, y))

    def may_walk(self, x: int, y: int, dx: int, dy: int) -> bool:
        traits = self.traits(x, y) | self.traits(x + dx, y + dy)
        against = any(HEADINGS[trait] != (dx, dy) for trait in traits & HEADINGS.keys())
        return self.clear(x, y) and self.clear(x + dx, y + dy) and not against

    def cells(self) -> Iterator[Cell]:
        return ((x, y) for x in range(self.width) for y in range(self.height))


class Walker:
    """The top-down simulator of docs/reference/movement.md, for inputs that go from cell to cell."""

    def __init__(self, level: Map, x: int, y: int) -> None:
        self.level, self.at, self.gone, self.vx, self.vy = level, (x, y), 0, 0, 0
        self.x, self.y = x * TILE + TILE // 2, y * TILE

    def frame(self, stick: int, keys: str) -> bool:
        dx, dy = (stick > 0) - (stick < 0), ("U" in keys) - ("D" in keys)
        (x, y), self.gone = self.at, min(TILE, self.gone + self.level.constants["speed"])
        self.x, self.y = x * TILE + TILE // 2 + dx * self.gone, y * TILE + dy * self.gone
        if self.gone == TILE:
            self.at, self.gone = (x + dx, y + dy), 0
        return abs(dx + dy) == 1 and self.level.may_walk(x, y, dx, dy)

    def cells(self) -> set[Cell]:
        return {self.at}


class Runner:
    """The frame simulator of docs/reference/movement.md."""

    def __init__(self, level: Map, x: int, y: int) -> None:
        self.level = level
        self.x, self.y, self.vx, self.vy = x * TILE + TILE // 2, y * TILE, 0, 0
        self.stood, self.grace = True, level.constants["coyote"]
        self.air_jumps, self.dashed, self.dash_left, self.dash_side = 0, False, 0, 0

    def columns(self) -> range:
        half = self.level.constants["half_width"]
        return range((self.x - half) // TILE, (self.x + half - 1) // TILE + 1)

    def rows(self) -> range:
        return range(self.y // TILE, (self.y + self.level.constants["height"] - 1) // TILE + 1)

    def cells(self) -> set[Cell]:
        return {(column, row) for column in self.columns() for row in self.rows()}

    def floors(self, line: int, keys: str, climbing: bool = False) -> list[int]:
        level, found = self.level, []
        for x in self.columns():
            plank = level.platform(x, line - 1) and not (level.constants["drop"] and "D" in keys)
            soft = plank or ("G" in keys and level.ladder(x, line)) or level.water(x, line)
            if level.wall(x, line - 1) or (soft and not climbing):
                found.append(x)
        return found

    def stands_on(self, trait: str, keys: str) -> bool:
        level, row = self.level, self.y // TILE
        floors = self.floors(row, keys) if self.stood and self.y % TILE == 0 else []
        hard = [x for x in floors if level.wall(x, row - 1) or level.platform(x, row - 1)]
        such = [x for x in hard if trait in level.traits(x, row - 1) and not level.water(x, row)]
        return bool(floors) and such == floors

    def velocity(self, stick: int, keys: str) -> bool:
        """Sets vx and vy, when there is no dash or wall jump. True if climbing."""
        level, c = self.level, self.level.constants
        column, row, under = self.x // TILE, self.y // TILE, (self.y - 1) // TILE
        wet = all(level.water(x, row) for x in self.columns())
        deep = wet and all(level.water(x, row + 1) for x in self.columns())
        climbing, grounded = True, self.stood
        if "U" in keys and (deep or level.ladder(column, row)):
            pace = c["climb" if level.ladder(column, row) else "swim"]
            self.vy = min(pace, (row + 1) * TILE - self.y)
        elif "D" in keys and (level.ladder(column, under) or level.water(column, under)):
            pace = c["climb" if level.ladder(column, under) else "swim"]
            self.vy = max(-pace, under * TILE - self.y)
        elif c["spring"] and self.stands_on("bouncy", keys):
            self.vy, climbing, grounded = c["spring"], False, False
        else:
            climbing, on_floor = False, self.y % TILE == 0 and self.floors(row, keys)
            if "J" in keys and not deep and (on_floor or (not self.stood and self.grace >= 0)):
                self.vy, grounded = c["launch"], False
            elif "A" in keys and self.air_jumps < c["air_jumps"]:
                self.vy, self.air_jumps, grounded = c["launch"], self.air_jumps + 1, False
            else:
                self.vy = max(self.vy - c["gravity"], -c["fall"])
            self.vy = min(self.vy, c["cut"]) if "R" in keys and c["cut"] else self.vy
            self.vy = min(self.vy, c["swim"]) if deep else self.vy
        push = c["acceleration"]
        if grounded and wet:
            stick = min(max(stick, -c["swim"]), c["swim"])
        elif grounded and c["ice"] and self.stands_on("slippery", keys):
            push = c["ice"]
        self.vx = min(max(stick, self.vx - push), self.vx + push)
        return climbing

    def frame(self, stick: int, keys: str) -> bool:
        """One frame. False if the runner dies."""
        level, c, side = self.level, self.level.constants, (stick > 0) - (stick < 0)
        if "X" in keys and c["dash"] and side and not self.dashed:
            self.dashed, self.dash_left, self.dash_side = True, c["dash_frames"], side
        behind = self.x - c["half_width"] - 1 if side > 0 else self.x + c["half_width"]
        leans = side and any(level.wall(behind // TILE, row) for row in self.rows())
        dashing, climbing = self.dash_left > 0, False
        if dashing:
            self.vx, self.vy, self.dash_left = self.dash_side * c["dash"], 0, self.dash_left - 1
        elif "W" in keys and c["wall_jump"] and leans:
            self.vx, self.vy = side * c["speed"], c["launch"]
        else:
            climbing = self.velocity(stick, keys)

        self.x += self.vx
        for column in self.columns():
            if self.vx and any(level.wall(column, row) for row in self.rows()):
                edge = column * TILE - c["half_width"], (column + 1) * TILE + c["half_width"]
                self.x, self.vx = edge[self.vx < 0], 0

        line, self.stood = self.y // TILE, climbing
        self.grace = -1 if self.vy > 0 else self.grace - 1
        self.y += self.vy
        head = self.rows()[-1]
        if self.vy > 0 and any(level.wall(column, head) for column in self.columns()):
            self.y, self.vy = head * TILE - c["height"], 0
        elif self.vy <= 0 and self.y <= line * TILE and self.floors(line, keys, climbing):
            self.y, self.stood = line * TILE, True
        if self.stood:
            self.vy, self.grace, self.air_jumps, self.dashed = 0, c["coyote"], 0, self.dash_left > 0
        if dashing and not self.dash_left:
            self.vx = min(max(self.vx, -c["speed"]), c["speed"])
        return all(level.clear(*cell) for cell in self.cells())


def replays(level: Map, route: dict[str, Any]) -> bool:
    """Whether the inputs take the stated time and arrive alive: at rest, or touching an item."""
    before = level.state, level.used
    try:
        return _arrives(level, route)
    finally:
        level.enter(*before)


def _arrives(level: Map, route: dict[str, Any]) -> bool:
    body = (Walker if level.top_down else Runner)(level, *route["start"][:2])
    frames = [(stick, keys) for count, stick, keys in route["inputs"] for _ in range(count)]
    uses, touched = list(route.get("uses", ())), set()
    for count, frame in enumerate([*frames, None]):
        touched |= {level.wrapped(*cell) for cell in body.cells()} if uses else set()
        while uses and uses[0][0] == count:
            x, y, _ = uses.pop(0)[1]
            feet = body.x // TILE, body.y // TILE
            beside = {level.wrapped(feet[0] + dx, feet[1] + dy) for dx, dy in HEADINGS.values()}
            near = beside if level.cost((x, y)) else touched
            if body.vx or body.vy or (x, y) not in near or not level.use((x, y)):
                return False
        if frame and not body.frame(*frame):
            return False
    end = tuple(route["end"][:2])
    if uses or len(frames) != route["frames"]:
        return False
    if level.is_place(*end):
        at_rest = (body.x % TILE, body.y % TILE, body.vx, body.vy) == (TILE // 2, 0, 0, 0)
        return at_rest and level.wrapped(body.x // TILE, body.y // TILE) == end
    return end in {level.wrapped(*cell) for cell in body.cells()}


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


def found_by_play(level: Map, start: Cell, hold: int = 4) -> set[Cell]:
    """The places that a runner stands in, trying every sequence of keys held `hold` frames each."""
    speed, first = level.constants["speed"], Runner(level, *start)
    seen, pending, places = set(), [first], {start}
    while pending:
        body = pending.pop()
        for stick, jump in product((-speed, 0, speed), ("", "J") if body.stood else ("",)):
            other = copy(body)
            if all(other.frame(stick, jump * (not frame)) for frame in range(hold)):
                key = (
                    other.x * 8 // TILE,
                    other.y * 8 // TILE,
                    other.vx * 2 // speed,
                    other.vy // 2000,
                )
                if key not in seen:
                    seen.add(key)
                    pending.append(other)
                    at = other.x // TILE, other.y // TILE
                    places |= {at} if other.stood and level.is_place(*at) else set()
    return {(x, y) for x, y in places if y < level.height}


def every_situation(saved: dict[str, Any]) -> tuple[Any, set[Any], set[Any]]:
    """A walker's first (cell, state, used), all that it gets to, and those that lead to a goal."""
    level = Map(saved)
    at = {e["kind"]: tuple(e["at"][:2]) for e in saved["entities"]}
    first = (at["spawn"], tuple(level.state.items()), level.used)
    onward, pending = {}, [first]
    while pending:
        if (node := pending.pop()) in onward:
            continue
        (x, y), state, used = node
        found = []
        for dx, dy in [(0, 0), *HEADINGS.values()]:
            level.enter(dict(state), used)
            near = (x + dx, y + dy)
            if (dx or dy) and level.may_walk(x, y, dx, dy):
                found.append((near, state, used))
            if bool(dx or dy) == bool(level.cost(near)) and level.clear(x, y) and level.use(near):
                found.append(((x, y), tuple(level.state.items()), level.used))
        onward[node] = found
        pending += found
    before = defaultdict(list)
    for node, others in onward.items():
        for other in others:
            before[other].append(node)
    winning, pending = set(), [node for node in onward if node[0] == at["goal"]]
    while pending:
        if (node := pending.pop()) not in winning:
            winning.add(node)
            pending += before[node]
    return first, set(onward), winning
