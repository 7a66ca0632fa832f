"""Whether the sides of a saved level tie under the quickest play. It imports nothing from levelc."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from judges import exhaustive

Cell = tuple[int, int]
NEVER = 10**6
_LADDER_MERGE = (1, 1500, 1)  # Grabbing a ladder in mid-air gives too many heights to keep apart.


def ties(first: int, second: int, share: int = 5) -> bool:
    return second <= first + max(3, first * share // 100)


def has_ladders(level: dict[str, Any]) -> bool:
    used = {number for layer in level["grid"] for row in layer for number in row}
    return any("climbable" in level["tiles"][number]["traits"] for number in used)


def first_touches(level: dict[str, Any], most_frames: int | None) -> dict[Cell, dict[Cell, int]]:
    merge = _LADDER_MERGE if has_ladders(level) else None
    spawns = [tuple(e["at"][:2]) for e in level["entities"] if "player" in e]
    return {s: exhaustive.search(level, s, None, most_frames, merge=merge).touched for s in spawns}


def faults(level: dict[str, Any]) -> Iterator[str]:
    """Under the default arguments of `fair`, for players who start on the ground."""
    items: dict[str, list[Cell]] = {}
    for entity in level["entities"]:
        if "player" not in entity:
            items.setdefault(entity["kind"], []).append(tuple(entity["at"][:2]))
    teams: dict[int, list[Cell]] = {}
    for entity in (entity for entity in level["entities"] if "player" in entity):
        teams.setdefault(entity["team"], []).append(tuple(entity["at"][:2]))
    sides = list(teams.values())
    rivals = {
        s: [r for other in sides if other is not side for r in other]
        for side in sides
        for s in side
    }
    every = [cell for cells in items.values() for cell in cells]
    for most_frames in (110, 200, None):  # Only as far as it takes to settle every race.
        times = first_touches(level, most_frames)

        def nearest(spawn: Cell, cells: list[Cell], times: Any = times) -> int:
            return min(times[spawn].get(cell, NEVER) for cell in cells if cell != spawn)

        deciding = [nearest(s, cells) for s in times for cells in (rivals[s], *items.values())]
        deciding += [min(nearest(s, [cell]) for s in times) * 21 // 20 + 3 for cell in every]
        if most_frames is None or max(deciding) <= most_frames:
            break
    opponents = [sorted(nearest(spawn, rivals[spawn]) for spawn in side) for side in sides]
    if not all(ties(min(rank), max(rank), 10) for rank in zip(*opponents, strict=True)):
        yield f"tie: nearest opponent {opponents}"
    if min(map(min, opponents)) < _head_start(level):
        yield f"tie: head start {opponents}"
    for kind, cells in items.items():
        to_kind = [sorted(nearest(spawn, cells) for spawn in side) for side in sides]
        if not all(ties(min(rank), max(rank)) for rank in zip(*to_kind, strict=True)):
            yield f"tie: nearest {kind} {to_kind}"
        owned = [0] * len(sides)
        for cell in cells:
            arrivals = [(min(nearest(s, [cell]) for s in side), n) for n, side in enumerate(sides)]
            (first, owner), (second, _) = sorted(arrivals)[:2]
            owned[owner] += not ties(first, second)
        if len(set(owned)) > 1:
            yield f"tie: first to {kind} {owned}"
    for player in level["report"]["players"]:
        true, reported = nearest(tuple(player["spawn"][:2]), every), player["nearest_powerup"]
        if abs(reported - true) > max(2, true // 50):
            yield f"report: {reported} frames, and in truth {true}"


def _head_start(level: dict[str, Any]) -> int:
    return next(r["arguments"]["head_start"] for r in level["requirements"] if r["name"] == "fair")
