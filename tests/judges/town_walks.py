"""Where a player can walk in a town, by a plain search over collision shapes.

The player's box moves half a block at a time, between the middles of columns and of their sides.
It steps, jumps up, drops and climbs ladders. It never swims, wades or leaps a gap. A villager is
taller, and can't climb or open a gate.
"""

from __future__ import annotations

import tempfile
from collections import defaultdict, deque
from collections.abc import Iterator
from functools import cache

import numpy as np

from judges.town_reading import Cell, Town, grown, run_node

HALF, HEIGHT, STEP, JUMP, DROP = 0.3, 1.8, 0.6, 1.25, 3
VILLAGER_HEIGHT = 1.95
STRAY = 4  # Walks keep this near to columns that the build changed.
APPROACH = 10  # Monsters start this far from the ground within a wall.
HARMFUL = ("lava", "fire", "cactus", "sweet_berry_bush", "powder_snow", "magma_block", "campfire")
Place = tuple[int, float, int]  # x and z are in half blocks, so odd in the middle of a column.


class Walks:
    def __init__(self, town: Town, villager: bool = False) -> None:
        self.town, self.height = town, VILLAGER_HEIGHT if villager else HEIGHT
        self.opened = ("_door",) if villager else ("_door", "_fence_gate")
        self.allowed = grown((town.before != town.after).any(1), STRAY)
        self.allowed[[0, -1]] = self.allowed[:, [0, -1]] = False
        self.column = cache(lambda x, z: town.after[x, :, z].tolist())
        self.spans = cache(self._spans)
        self.around = cache(self._around)
        self.footholds = cache(self._footholds)
        self.ladders = town.having(lambda state: state.name == "ladder" and not villager).tolist()
        self.hatches = town.having(
            lambda state: state.name.endswith("_trapdoor") and state.name != "iron_trapdoor"
        ).tolist()
        self.shunned = town.having(
            lambda state: state.name in HARMFUL or (state.wet and not state.boxes)
        ).tolist()
        self.moves = cache(lambda place: list(self._moves(place)))
        self.ways = cache(self._there_and_back)

    def _spans(self, number: int, x: float, z: float) -> list[tuple[float, float]]:
        """The bottom and top of a block's boxes that a body at x, z within it would meet."""
        state = self.town.palette[number]
        opens = state.name.endswith(self.opened) and state.name != "iron_door"
        return [
            (y0, y1)
            for x0, y0, z0, x1, y1, z1 in ([] if opens else state.boxes)
            if x0 < x + HALF and x1 > x - HALF and z0 < z + HALF and z1 > z - HALF
        ]

    def _climbs(self, column: list[int], y: int) -> bool:
        return self.ladders[column[y]] or (self.hatches[column[y]] and self.ladders[column[y - 1]])

    def _around(self, x: int, y: float, z: int) -> list[tuple[float, float]]:
        found = []
        for across, down in {((x - 1) // 2, (z - 1) // 2), (x // 2, z // 2)}:
            column = self.column(across, down)
            for level in range(max(0, int(y) - DROP - 2), min(len(column), int(y) + 5)):
                if column[level] and not self._climbs(column, level):
                    for low, high in self.spans(column[level], x / 2 - across, z / 2 - down):
                        found.append((level + low, level + high))
        return found

    def _footholds(self, x: int, y: float, z: int) -> list[float]:
        """The heights near y at which a body can rest, highest first."""
        spans, column = self.around(x, y, z), self.column(x // 2, z // 2)
        heights = {high for _, high in spans}
        for level in range(max(0, int(y) - 1), min(len(column), int(y) + 2)):
            if self._climbs(column, level):
                heights |= {level, level + 1}
        return [
            height
            for height in sorted(heights, reverse=True)
            if y - DROP <= height <= min(y + JUMP, len(column) - 3)
            and self._clear(spans, height, height)
            and not self.shunned[column[int(height)]]
            and not self.shunned[column[int(height - 0.01)]]
        ]

    def _moves(self, place: Place) -> Iterator[tuple[Place, bool]]:
        """Each place that is one move away, and whether it takes a jump or a climb."""
        x, y, z = place
        here = self.around(*place)
        if x % 2 and z % 2:
            column = self.column(x // 2, z // 2)
            if self._climbs(column, int(y)) or self._climbs(column, int(y) - 1):
                for height in self.footholds(*place):
                    if self._clear(here, min(y, height), max(y, height)):
                        yield (x, height, z), True
        for dx, dz in [(1, 0), (-1, 0)] * (z % 2) + [(0, 1), (0, -1)] * (x % 2):
            if self.allowed[(x + dx) // 2, (z + dz) // 2]:
                there = self.around(x + dx, y, z + dz)
                for height in self.footholds(x + dx, y, z + dz):
                    top = max(y, height)
                    if self._clear(here, y, top) and self._clear(there, height, top):
                        yield (x + dx, height, z + dz), height - y > STEP

    def standing(self, cell: Cell) -> list[Place]:
        """The places with the feet in a cell, or on a low block beneath it."""
        x, y, z = 2 * cell[0] + 1, cell[1], 2 * cell[2] + 1
        return [(x, height, z) for height in self.footholds(x, y, z) if abs(height - y) < 1]

    def _there_and_back(
        self, jumps: bool, drop: float = DROP
    ) -> tuple[dict[Place, Place | None], set[Place]]:
        """Where each place is reached from, and the places from which there is a way back."""
        starts = self.standing(self.town.start)
        came, entries, queue = dict.fromkeys(starts), defaultdict(list), deque(starts)
        while queue:
            for onward, is_jump in self.moves(place := queue.popleft()):
                if (jumps or not is_jump) and place[1] - onward[1] <= drop:
                    entries[onward].append(place)
                    if onward not in came:
                        came[onward] = place
                        queue.append(onward)
        back, queue = set(starts), deque(starts)
        while queue:
            fresh = set(entries[queue.pop()]) - back
            back |= fresh
            queue.extend(fresh)
        return came, back

    def trouble(self, cell: Cell, jumps: bool) -> str:
        (came, back), places = self.ways(jumps), self.standing(cell)
        if not places:
            return "there is no room to stand"
        if not any(place in came for place in places):
            return "there is no way there"
        return "" if back.intersection(places) else "there is no way back"

    def path_to(self, cell: Cell) -> list[Cell]:
        """The cells of the feet on a walk with no jumps or drops, if there is one."""
        came, path = self.ways(False, STEP)[0], []
        place = next((place for place in self.standing(cell) if place in came), None)
        while place:
            if place[0] % 2 and place[2] % 2:
                path.append((place[0] // 2, int(np.ceil(place[1] - 1 / 16)), place[2] // 2))
            place = came[place]
        return path[::-1]

    def _clear(self, spans: list[tuple[float, float]], low: float, high: float) -> bool:
        """Whether a body fits with its feet anywhere from low to high."""
        return not any(bottom < high + self.height and top > low for bottom, top in spans)


def new_doors(town: Town) -> list[Cell]:
    return town.written(lambda state: state.name.endswith("_door") and state.has("half", "lower"))


def doors(walks: Walks) -> Iterator[str]:
    for cell in new_doors(walks.town):
        if trouble := walks.trouble(cell, jumps=True):
            yield walks.town.fault(cell, trouble)


def streets(walks: Walks) -> Iterator[str]:
    town = walks.town
    for cell in sorted({cell for street in town.named("street") for cell in street.cells}):
        if trouble := walks.trouble(cell, jumps=False):
            floor = town.palette[town.after[cell[0], cell[1] - 1, cell[2]]]
            yield town.fault(cell, f"{trouble}, on {floor}")


def walls(town: Town) -> Iterator[str]:
    """With its gates barred, no walk or jump from outside gets into a walled town."""
    if not (inside := {cell for bailey in town.named("bailey") for cell in bailey.cells}):
        return
    walks, within = Walks(town), np.zeros(town.after.shape[::2], bool)
    across, heights, down = zip(*inside, strict=True)
    within[across, down] = True
    walks.allowed = grown(within, APPROACH)
    walks.allowed[[0, -1]] = walks.allowed[:, [0, -1]] = False
    for gateway in town.named("gateway"):
        for x, _, z in gateway.cells:
            walks.allowed[x, z] = False
    queue = [
        place
        for x, z in np.argwhere(walks.allowed & ~grown(within, APPROACH - 1)).tolist()
        for y in range(min(heights) - APPROACH, max(heights) + APPROACH)
        for place in walks.standing((x, y, z))
    ]
    seen = set(queue)
    for x, y, z in queue:
        if (cell := (x // 2, int(np.ceil(y)), z // 2)) in inside:
            yield town.fault(cell, "a monster can get in here")
            return
        fresh = {onward for onward, _ in walks.moves((x, y, z))} - seen
        seen |= fresh
        queue += fresh


def replayed(walks: Walks, count: int) -> tuple[int, list[str]]:
    """Walks to some doors in prismarine-physics, with no jump key. Gives how many, and faults."""
    town = walks.town
    paths = [path for path in map(walks.path_to, new_doors(town)) if path]
    if not (paths := paths[:: max(1, len(paths) // count)][:count]):
        return 0, []
    cells = np.concatenate(paths)
    low = np.maximum(cells.min(0) - 3, 0)
    grid = town.after[tuple(map(slice, low, cells.max(0) + 5))]
    world = {
        "version": town.version,
        "size": grid.shape,
        "blocks": [state[:2] if state.valid else ("stone", {}) for state in town.palette],
        "grid": grid.ravel().tolist(),
        "paths": [(path - low).tolist() for path in paths],
        "jumps": False,
    }
    with tempfile.TemporaryDirectory() as folder:
        [failures] = run_node("walk.js", [world], folder)
    return len(paths), [town.fault(tuple((low + f["to"]).tolist()), f["why"]) for f in failures]
