"""Judges a strategy map from its saved JSON and the manual alone. It shares no code with levelc."""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterator
from typing import Any

Cell = tuple[int, int]
UNITS = 36_000
AROUND = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]
STEEPEST_STEP, LEAST_DROP = 1.2, 1.2  # In cells, between neighbours.
BASE_ROOM = 4  # All ground this near to a base is level.


class Battlefield:
    """A level with a walker, and no wrap, state or one-way tiles."""

    def __init__(self, data: dict[str, Any]) -> None:
        self.data, (self.width, self.height, _) = data, data["size"]
        cells = [(x, y) for x in range(self.width) for y in range(self.height)]
        self.tiles = {(x, y): data["tiles"][data["grid"][0][-1 - y][x]] for x, y in cells}
        self.paces = {
            at: tile.get("pace", 1000)
            for at, tile in self.tiles.items()
            if not {"solid", "deadly"} & set(tile["traits"])
        }
        self.steps = {at: list(self._steps(*at)) for at in self.paces}
        self.bases = {tuple(e["at"][:2]): e["team"] for e in data["entities"] if "team" in e}
        self.times = {base: self.times_from(base) for base in self.bases}

    def _steps(self, x: int, y: int) -> Iterator[tuple[Cell, int]]:
        constants, paces = self.data["movement"]["constants"], self.paces
        for dx, dy in AROUND:
            crossed = (x, y), (x + dx, y), (x, y + dy), (x + dx, y + dy)
            slowest, speed = min(paces.get(at, 0) for at in crossed), constants["speed"]
            if dx and dy:
                speed = int(speed / math.sqrt(2)) * constants.get("diagonal", 0)
            if speed and slowest:
                yield crossed[3], math.ceil(UNITS / (speed * slowest // 1000))

    def times_from(self, start: Cell) -> dict[Cell, int]:
        times, queue = dict[Cell, int](), [(0, start)]
        while queue:
            time, at = heapq.heappop(queue)
            if at not in times:
                times[at] = time
                for onward, frames in self.steps[at]:
                    if onward not in times:
                        heapq.heappush(queue, (time + frames, onward))
        return times

    def elevation(self, at: Cell) -> float:
        return float(self.data["heights"][-1 - at[1]][at[0]] / 1000)

    def resources(self) -> dict[str, list[Cell]]:
        found: dict[str, list[Cell]] = {}
        for entity in self.data["entities"]:
            if "team" not in entity:
                found.setdefault(entity["kind"], []).append(tuple(entity["at"][:2]))
        return found

    def side_times(self, targets: list[Cell] | None) -> list[list[int]]:
        """For each side, its players' sorted times to the nearest target, or else opponent."""
        sides: dict[int, list[int]] = {}
        for base, team in self.bases.items():
            wanted = targets or [other for other, its in self.bases.items() if its != team]
            sides.setdefault(team, []).append(min(self.times[base][at] for at in wanted))
        return [sorted(times) for times in sides.values()]

    def worst_gap(self, targets: list[Cell] | None) -> float:
        """How much later the slowest is than the quickest, as a share. Three frames are nothing."""
        ranks = zip(*self.side_times(targets), strict=True)
        return max((max(r) - min(r)) / min(r) if max(r) - min(r) > 3 else 0 for r in ranks)

    def owned(self, targets: list[Cell]) -> list[int]:
        """How many of them each side is first to, with no other side in a tie."""
        counts = [0] * len(set(self.bases.values()))
        for at in targets:
            times = [side[0] for side in self.side_times([at])]
            first, second = sorted(times)[:2]
            counts[times.index(first)] += second - first > max(3, first * 0.05)
        return counts

    def ways_down(self, base: Cell) -> int:
        """How many separate openings lead off the level ground that a base stands on."""
        home, rim = {base}, set[Cell]()
        for at in (pending := [base]):
            for onward, _ in self.steps[at]:
                if self.elevation(onward) != self.elevation(base):
                    rim.add(onward)
                elif onward not in home:
                    home.add(onward)
                    pending.append(onward)
        openings = 0
        while rim:
            openings += 1
            for x, y in (piece := [rim.pop()]):
                piece += (near := rim & {(x + dx, y + dy) for dx, dy in AROUND})
                rim -= near
        return openings

    def symmetry(self) -> tuple[float, float]:
        """The most open ground that a mirror or turn takes to its own tier, and cliff to cliff."""
        tiers = {at: round(self.elevation(at) / 4) for at in self.paces}
        cliffs = {at: 0 for at, tile in self.tiles.items() if tile["name"] == "cliff"}
        return self._likeness(tiers), self._likeness(cliffs)

    def _likeness(self, kind: dict[Cell, int]) -> float:
        shares = []
        for swap in (False, True) if self.width == self.height else (False,):
            for flip_x, flip_y in ((0, 0), (0, 1), (1, 0), (1, 1))[not swap :]:
                same = 0
                for (x, y), own in kind.items():
                    u, v = self.width - 1 - x if flip_x else x, self.height - 1 - y if flip_y else y
                    same += own == kind.get((v, u) if swap else (u, v))
                shares.append(same / len(kind))
        return max(shares)

    def faults(self) -> set[str]:
        resources = self.resources()
        entities = {*self.bases, *(at for cells in resources.values() for at in cells)}
        if any(times.keys() != self.paces.keys() | entities for times in self.times.values()):
            return {"cut off"}
        found = {"unfair opponents"} if self.worst_gap(None) > 0.1 else set()
        for kind, cells in resources.items():
            if self.worst_gap(cells) > 0.05 or len(set(self.owned(cells))) > 1:
                found.add(f"unfair {kind}")
        if any(self.owned(resources["gold"])):
            found.add("uncontested gold")
        for base in self.bases:
            room = [at for at in self.tiles if math.dist(at, base) <= BASE_ROOM]
            if any(
                at not in self.paces or self.elevation(at) != self.elevation(base) for at in room
            ):
                found.add("cramped base")
            if self.ways_down(base) not in (1, 2):
                found.add("open base")
        return found | set(self._height_faults())

    def _height_faults(self) -> Iterator[str]:
        for (x, y), tile in self.tiles.items():
            own = self.elevation((x, y))
            rises = [abs(self.elevation(at) - own) for at, _ in self.steps.get((x, y), ())]
            if max(rises, default=0) > STEEPEST_STEP + 0.001:
                yield "steep step"
            if tile["name"] == "ramp" and max(rises, default=0) < 0.2:
                yield "flat ramp"
            if tile["name"] == "cliff":
                near = {(x + dx, y + dy) for dx, dy in AROUND} & self.tiles.keys()
                heights = [own, *map(self.elevation, near)]
                if max(heights) - min(heights) < LEAST_DROP:
                    yield "flat cliff"
