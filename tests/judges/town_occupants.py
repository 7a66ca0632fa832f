"""Judges of what was on a site before its town: players' buildings, and entities."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import product
from typing import Any

from judges.town_reading import Cell, Town

# The game's hitboxes, as width and height.
SIZES = {"cow": (0.9, 1.4), "chicken": (0.4, 0.7), "horse": (1.4, 1.6), "camel": (1.7, 2.375)}
SIZES |= {"villager": (0.6, 1.95), "iron_golem": (1.4, 2.7), "bee": (0.7, 0.6), "cod": (0.5, 0.3)}
SIZES |= {"squid": (0.8, 0.8), "pig": (0.9, 0.9), "wolf": (0.6, 0.85)}
PUT_THERE = {"armor_stand": (0.5, 1.975), "boat": (1.375, 0.5625), "minecart": (0.98, 0.7)}
PUT_THERE |= {"item_frame": (0.75, 0.75), "painting": (4, 2)}
SWIMMERS, ROAMING = ("cod", "squid"), 600  # More columns than any of a town's yards has.


def demolished(town: Town, cells: Iterable[Cell]) -> Iterator[str]:
    """Those of some world positions that have changed."""
    for cell in map(town.local, cells):
        if _is_inside(town, cell) and town.before[cell] != town.after[cell]:
            yield town.fault(cell, f"replaced a player's {town.palette[town.before[cell]]}")


def _is_inside(town: Town, cell: Cell) -> bool:
    return all(0 <= at < side for at, side in zip(cell, town.after.shape, strict=True))


class _World:
    """One of a town's grids, by the collision boxes of its blocks."""

    def __init__(self, town: Town, grid: Any) -> None:
        self.town, self.grid, self.levels = town, grid, cache(self._levels)

    def cells(self, low: Any, high: Any) -> list[Cell]:
        spans = (range(math.floor(a), math.ceil(b)) for a, b in zip(low, high, strict=True))
        return [cell for cell in product(*spans) if _is_inside(self.town, cell)]

    def collides(self, low: Any, high: Any) -> bool:
        return any(
            all(cell[n] + box[n] < high[n] and cell[n] + box[n + 3] > low[n] for n in range(3))
            for cell in self.cells((low[0], low[1] - 1, low[2]), high)
            for box in self.town.palette[self.grid[cell]].boxes
        )

    def fall(self, low: Any, high: Any) -> float:
        for steps in range(1, 160):
            under = low[0], low[1] - steps / 8, low[2]
            is_wet = any(self.town.palette[self.grid[c]].wet for c in self.cells(under, high))
            if is_wet or self.collides(under, (high[0], low[1], high[2])):
                break
        return (steps - 1) / 8

    def _levels(self, x: int, z: int) -> list[tuple[float, float]]:
        """The floor and ceiling of each gap in a column. Water bears an animal up."""
        gaps, floor = [], math.inf
        for y, state in enumerate(map(self.town.palette.__getitem__, self.grid[x, :, z])):
            if state.boxes or state.wet:
                boxes = state.boxes or [[0, 0, 0, 1, 0.9, 1]]
                gaps.append((floor, y + min(box[1] for box in boxes)))
                floor = y + max(box[4] for box in boxes)
        return [gap for gap in (*gaps, (floor, math.inf)) if gap[1] - gap[0] >= 1]

    def roaming(self, x: float, y: float, z: float, height: float) -> int:
        """How many places it can get to, up to ROAMING, by jumps of one block."""
        start = int(x), int(z)
        floor = max((gap for gap in self.levels(*start) if gap[0] <= y + 1), default=(y, y))
        pending, seen = [(*start, floor)], {(*start, floor)}
        for x, z, (floor, ceiling) in pending:
            for there in ((x + 1, z), (x - 1, z), (x, z + 1), (x, z - 1)):
                if len(seen) >= ROAMING or not _is_inside(self.town, (there[0], 0, there[1])):
                    return ROAMING
                for gap in self.levels(*there):
                    fits = min(ceiling, gap[1]) - max(floor, gap[0]) >= min(height, 2)
                    if fits and -3 <= gap[0] - floor <= 1.25 and (*there, gap) not in seen:
                        seen.add((*there, gap))
                        pending.append((*there, gap))
        return len(seen)


def _body(town: Town, mob: dict[str, Any], margin: float = -0.001) -> tuple[Any, Any]:
    width, height = (SIZES | PUT_THERE)[mob["id"].removeprefix("minecraft:")]
    x, y, z = (at - low for at, low in zip(mob["Pos"], town.origin, strict=True))
    half = width / 2 + margin
    return (x - half, y - margin, z - half), (x + half, y + height + margin, z + half)


def _harm(before: _World, after: _World, old: dict[str, Any], new: dict[str, Any]) -> str:
    town, id = after.town, old["id"].removeprefix("minecraft:")
    was, now = _body(town, old), _body(town, new)
    if any(new.get(key) != old[key] for key in old if key not in ("Pos", "Motion", "Passengers")):
        return "altered"
    if id in PUT_THERE or old.get("Sitting"):
        cells = after.cells(*_body(town, old, 0.5))
        is_kept = new == old and all(town.before[cell] == town.after[cell] for cell in cells)
        return "" if is_kept else "disturbed"
    if not _is_inside(town, cell := town.local(new["Pos"])):
        return ""
    if after.collides(*now) and not (new == old and before.collides(*was)):
        return "inside a block"
    if id in SWIMMERS:
        return "" if town.palette[town.after[cell]].wet else "out of water"
    if after.fall(*now) > before.fall(*was):
        return "dropped"
    had, has = (
        world.roaming(
            *((a + b) / 2 for a, b in zip(low, (high[0], low[1], high[2]), strict=True)),
            SIZES[id][1],
        )
        for world, (low, high) in ((before, was), (after, now))
    )
    return "shut in" if 2 * has < had else ""


def harmed(town: Town) -> Iterator[str]:
    """Of the entities that the source had. Their sizes must be listed here."""
    before, after = _World(town, town.before), _World(town, town.after)
    for old in town.old_mobs:
        found = [mob for mob in town.mobs if mob["UUID"] == old["UUID"]]
        harm = _harm(before, after, old, *found) if len(found) == 1 else f"{len(found)} are left"
        if harm:
            yield f"{','.join(str(math.floor(at)) for at in old['Pos'])} {old['id']}: {harm}"
