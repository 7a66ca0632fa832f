"""Independent judges of a level's JSON, written from the docs. They import nothing from levelc."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from copy import copy
from itertools import product
from math import isqrt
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
        self.kinds = {tuple(e["at"][:2]): e["kind"] for e in data["entities"]}
        self.most = {state["name"]: state["most"] for state in data.get("states", ())}
        self.gone: frozenset[Cell] = frozenset()  # Tiles that have blinked off or vanished.
        self._mechanics = {
            at: data["tiles"][tile]["mechanics"]
            for at, tile in self.tiles.items()
            if data["tiles"][tile].get("mechanics")
        }
        self.devices = data.get("devices", [])
        self.links, self.plates = (
            {tuple(d["at"][:2]): d for d in self.devices if d["acts_as"] == role}
            for role in ("link", "plate")
        )
        self.blinking = {at: m["blinks"] for at, m in self._mechanics.items() if "blinks" in m}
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
        for x, y in cells if self.cost(at) and not self.mechanics(*at).get("single") else ():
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
        state |= dict.fromkeys(effect.get("clears", ()), 0) | dict.fromkeys(
            effect.get("sets", ()), 1
        )
        for name in effect.get("toggles", ()):
            state[name] = 1 - state[name]
        self.enter(state, self.used.union(cells if effect.keys() & {"gives", "costs"} else ()))
        return True

    def press_plates(self, cells: set[Cell]) -> None:
        under = {self.wrapped(*cell) for cell in cells} & self.plates.keys() if self.plates else ()
        for at in sorted(under, key=self.kinds.get):
            self.use(at)

    def mechanics(self, x: int, y: int) -> dict[str, Any]:
        at = self.wrapped(x, y)
        return {} if at in self.gone else self._mechanics.get(at, {})

    def wrapped(self, x: int, y: int) -> Cell:
        return x % self.width if "x" in self.wrap else x, y % self.height if "y" in self.wrap else y

    def traits(self, x: int, y: int) -> set[str]:
        x, y = at = self.wrapped(x, y)
        if at in self.tiles:
            is_empty = at in self.gone or (at in self.used and self.cost(at))
            return set() if is_empty else self._traits[self.tiles[at]]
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
        traits = self.traits(x, y)
        return "solid" in traits and "deadly" not in traits and not self.slope(x, y)

    def slope(self, x: int, y: int) -> list[int] | None:
        return self.mechanics(x, y).get("slope") if self._mechanics else None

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
        floor = self.wall(x, y - 1) or self.platform(x, y - 1) or bool(self.slope(x, y - 1))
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
        self.x, self.y, self.hurt = x * TILE + TILE // 2, y * TILE, False

    def frame(self, stick: int, keys: str) -> bool:
        link = self.level.links.get(self.level.wrapped(*self.at))
        if "E" in keys and link and not self.gone:
            self.at = x, y = tuple(link["to"][:2])
            self.x, self.y = x * TILE + TILE // 2, y * TILE
            return self.level.clear(x, y)
        dx, dy = (stick > 0) - (stick < 0), ("U" in keys) - ("D" in keys)
        (x, y), self.gone = self.at, min(TILE, self.gone + self.level.constants["speed"])
        self.x, self.y = x * TILE + TILE // 2 + dx * self.gone, y * TILE + dy * self.gone
        if self.gone == TILE:
            self.at, self.gone = (x + dx, y + dy), 0
        self.hurt |= "hurts" in self.level.traits(*self.at)
        return abs(dx + dy) == 1 and self.level.may_walk(x, y, dx, dy)

    def cells(self) -> set[Cell]:
        return {self.at}

    def place(self) -> Cell:
        return self.at

    def is_still(self) -> bool:
        return True

    def rests_in(self, cell: Cell) -> bool:
        return not self.gone and self.level.wrapped(*self.at) == cell

    def can_wait_in(self, x: int, y: int) -> bool:
        return self.level.is_place(x, y)


class Runner:
    """The frame simulator of docs/reference/simulator.md. `machines.py` has the rest of that page."""

    def __init__(self, level: Map, x: int, y: int) -> None:
        self.level, self.hurt, self.held = level, False, ""
        self.rest(x, y)

    def pressed(self, keys: str) -> str:
        """Without a `J` that is only held on from the frame before."""
        before, self.held = self.held, keys
        return keys.replace("J", "") if "J" in before else keys

    def rest(self, x: int, y: int) -> None:
        self.x, self.y, self.vx, self.vy = x * TILE + TILE // 2, y * TILE, 0, 0
        self.stood, self.grace, self.crouched = True, self.level.constants["coyote"], False
        self.air_jumps, self.dashed, self.dash_left, self.dash_way = 0, False, 0, (0, 0)

    def place(self) -> Cell:
        return self.x // TILE, self.y // TILE

    def is_still(self) -> bool:
        return not (self.vx or self.vy)

    def rests_in(self, cell: Cell) -> bool:
        centred = (self.x % TILE, self.y % TILE) == (TILE // 2, 0)
        return centred and self.is_still() and self.level.wrapped(*self.place()) == cell

    def can_wait_in(self, x: int, y: int) -> bool:
        return self.level.is_place(x, y)

    @property
    def height(self) -> int:
        return self.level.constants["crouch" if self.crouched else "height"]

    def columns(self) -> range:
        half = self.level.constants["half_width"]
        return range((self.x - half) // TILE, (self.x + half - 1) // TILE + 1)

    def middle(self) -> list[int]:
        column = self.x // TILE
        return [column] if self.x % TILE else [column - 1, column]

    def rows(self) -> range:
        return range(self.y // TILE, (self.y + self.height - 1) // TILE + 1)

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

    def column_beside(self, side: int) -> int | None:
        """The column whose edge the body's side lies exactly on."""
        edge = self.x + side * self.level.constants["half_width"]
        return edge // TILE - (side < 0) if side and edge % TILE == 0 else None

    def touches_wall(self, side: int) -> bool:
        column = self.column_beside(side)
        return column is not None and any(self.level.wall(column, row) for row in self.rows())

    def has_ledge(self, side: int, row: int) -> bool:
        level, column = self.level, self.column_beside(side)
        if column is None or not level.constants["ledge_grab"]:
            return False
        return level.wall(column, row - 1) and not level.wall(column, row)

    def can_jump(self, keys: str) -> bool:
        row, over = divmod(self.y + self.height, TILE)
        hangs = "L" in keys and self.stood and not over
        return bool(
            (self.y % TILE == 0 and self.floors(self.y // TILE, keys))
            or (not self.stood and self.grace >= 0)
            or (hangs and (self.has_ledge(-1, row) or self.has_ledge(1, row)))
        )

    def velocity(self, stick: int, keys: str) -> bool:
        """Sets vx and vy, when there is no dash or wall jump. True if climbing."""
        level, c = self.level, self.level.constants
        row, under, middle = self.y // TILE, (self.y - 1) // TILE, self.middle()
        ladder, ladder_under = (all(level.ladder(x, y) for x in middle) for y in (row, under))
        wet = all(level.water(x, row) for x in self.columns())
        deep = wet and all(level.water(x, row + 1) for x in self.columns())
        climbing, launched, side = True, False, (stick > 0) - (stick < 0)
        if "U" in keys and (deep or ladder):
            pace = c["climb" if ladder else "swim"]
            self.vy = min(pace, (row + 1) * TILE - self.y)
        elif "D" in keys and all(level.ladder(x, under) or level.water(x, under) for x in middle):
            pace = c["climb" if ladder_under else "swim"]
            self.vy = max(-pace, under * TILE - self.y)
        elif c["spring"] and self.stands_on("bouncy", keys):
            self.vy, climbing, launched = c["spring"], False, True
        else:
            climbing = False
            if "J" in keys and not deep and self.can_jump(keys):
                self.vy, launched = c["launch"], True
            elif "A" in keys and self.air_jumps < c["air_jumps"]:
                self.vy, self.air_jumps, launched = c["launch"], self.air_jumps + 1, True
            else:
                self.vy = max(self.vy - c["gravity"], -c["fall"])
            self.vy = min(self.vy, c["cut"]) if "R" in keys and c["cut"] else self.vy
            self.vy = min(self.vy, c["swim"]) if deep else self.vy
        push, grounded = c["acceleration"], self.stood and not launched
        if grounded and wet:
            stick = min(max(stick, -c["swim"]), c["swim"])
        elif grounded and c["ice"] and self.stands_on("slippery", keys):
            push = c["ice"]
        self.vx = min(max(stick, self.vx - push), self.vx + push)
        if "L" in keys and not climbing and not launched and self.touches_wall(side):
            self.vy = max(self.vy, -c["wall_slide"]) if c["wall_slide"] else self.vy
            row, over = divmod(self.y + self.height, TILE)
            if self.has_ledge(side, row) and over + self.vy <= 0:
                self.vy, climbing = -over, True
        return climbing

    def crouch(self, keys: str) -> None:
        level, was = self.level, self.crouched
        self.crouched = bool(level.constants["crouch"]) and "C" in keys
        if was and not self.crouched:
            first = (self.y + level.constants["crouch"] - 1) // TILE + 1
            added = product(self.columns(), range(first, self.rows().stop))
            self.crouched = any(level.wall(*at) or level.slope(*at) for at in added)

    def steer(self, stick: int, keys: str) -> tuple[bool, bool]:
        """Steps 1 and 2. Whether it is dashing, and whether it is climbing."""
        c, side = self.level.constants, (stick > 0) - (stick < 0)
        way = side, (("U" in keys) - ("D" in keys)) * c["aimed_dash"]
        if "X" in keys and c["dash"] and any(way) and not self.dashed and not self.dash_left:
            self.dashed, self.dash_left, self.dash_way = True, c["dash_frames"], way
        if self.dash_left:
            part = isqrt(c["dash"] ** 2 // 2) if all(self.dash_way) else c["dash"]
            self.vx, self.vy = (part * sign for sign in self.dash_way)
            self.dash_left -= 1
            return True, False
        if "W" in keys and c["wall_jump"] and self.touches_wall(-side):
            self.vx, self.vy = side * c["speed"], c["launch"]
            return False, False
        return False, self.velocity(stick, keys)

    def slide(self, by: int) -> None:
        """Step 3."""
        self.x, half = self.x + by, self.level.constants["half_width"]
        for column in self.columns():
            if by and any(self.level.wall(column, row) for row in self.rows()):
                self.x, self.vx = (column * TILE - half, (column + 1) * TILE + half)[by < 0], 0

    def rise_or_fall(self, keys: str, climbing: bool) -> bool:
        """Step 4. True if it lands."""
        line = self.y // TILE
        self.grace = -1 if self.vy > 0 else self.grace - 1
        self.y += self.vy
        head = self.rows()[-1]
        if self.vy > 0 and any(self.level.wall(column, head) for column in self.columns()):
            self.y, self.vy = head * TILE - self.height, 0
        elif self.vy <= 0 and self.y <= line * TILE and self.floors(line, keys, climbing):
            self.y = line * TILE
            return True
        return False

    def settle(self, stood: bool, dashing: bool) -> None:
        """Step 5."""
        c, self.stood = self.level.constants, stood
        if stood:
            self.vy, self.grace, self.air_jumps = 0, c["coyote"], 0
            self.dashed = self.dashed and self.dash_left > 0
        if dashing and not self.dash_left:
            self.vx, self.vy = min(max(self.vx, -c["speed"]), c["speed"]), 0

    def frame(self, stick: int, keys: str) -> bool:
        """One frame. False if the runner dies."""
        self.crouch(keys := self.pressed(keys))
        dashing, climbing = self.steer(stick, keys)
        self.slide(self.vx)
        self.settle(self.rise_or_fall(keys, climbing) or climbing, dashing)
        return all(self.level.clear(*cell) for cell in self.cells())


def body_in(level: Map, x: int, y: int) -> Walker | Runner:
    """A player at rest in a cell, with a state of their own."""
    from judges.machines import MachineRunner, has_machines  # It builds on this module.

    kind = Walker if level.top_down else MachineRunner if has_machines(level) else Runner
    return kind(copy(level), x, y)


def replays(level: Map, route: dict[str, Any]) -> bool:
    """Whether the inputs take the stated time and arrive alive: at rest, or touching an item.

    Only a player who `endures` may be hurt on the way.
    """
    body = body_in(level, *route["start"][:2])
    frames = [(stick, keys) for count, stick, keys in route["inputs"] for _ in range(count)]
    level, uses, touched = body.level, list(route.get("uses", ())), set()
    for count, frame in enumerate([*frames, None]):
        level.press_plates(body.cells())
        touched |= {level.wrapped(*cell) for cell in body.cells()} if uses else set()
        while uses and uses[0][0] == count:
            x, y, _ = uses.pop(0)[1]
            column, row = body.place()
            beside = {level.wrapped(column + dx, row + dy) for dx, dy in HEADINGS.values()}
            near = beside if level.cost((x, y)) else touched
            if not body.is_still() or (x, y) not in near or not level.use((x, y)):
                return False
        if frame and not body.frame(*frame):
            return False
    end = tuple(route["end"][:2])
    if uses or len(frames) != route["frames"] or (body.hurt and not level.constants["endures"]):
        return False
    if body.can_wait_in(*end):
        return body.rests_in(end)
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
