"""Finding the symmetry that a level comes nearest to having, and the cells that spoil it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array, squared_distances, vec
from levelc.algorithms.isometry import UNTURNED, Axes, Isometry
from levelc.base.errors import InputError, suggest_or_list
from levelc.model.selection import SPAWNS
from levelc.query import symmetry
from levelc.query.world import World


def _is_turn(axes: Axes, is_quarter: bool) -> bool:
    return axes != UNTURNED and not Isometry(axes).reflects and (axes[0][0] != 0) == is_quarter


# The orientations that each name allows.
NAMED: dict[str, Callable[[Axes], bool]] = {
    "any": lambda axes: True,
    "ring": lambda axes: axes == UNTURNED,
    "mirror": lambda axes: Isometry(axes).reflects,
    "half_turn": lambda axes: _is_turn(axes, is_quarter=False),
    "quarter_turn": lambda axes: _is_turn(axes, is_quarter=True),
}
BETWEEN_SIDES = ("any", "ring")  # These must take every side to every other.


class _Attempt(NamedTuple):
    isometry: Isometry
    faults: int


def odd_cells(world: World, name: str) -> list[int] | None:
    """Empty if the level has the named symmetry, and None if no level of its shape could."""
    if name not in NAMED:
        hints = suggest_or_list(name, NAMED)
        raise InputError(f'there is no symmetry called "{name}"', hints=hints)
    allowed = list(filter(NAMED[name], symmetry.orientations(world)))
    if not allowed or (name == "ring" and not any(world.wrap)):
        return None
    contents = symmetry.Contents(world, world.entities)

    def unmatched(isometry: Isometry) -> Array:
        return contents.unmatched(isometry.axes, symmetry.permutation(world, isometry))

    worth_trying = dict.fromkeys(_worth_trying(world, contents, allowed, name))
    attempts = [
        _Attempt(isometry, len(unmatched(isometry)))
        for isometry in worth_trying
        if not (name == "mirror" and _glides(world, isometry))
    ]
    attempts.sort(key=lambda attempt: attempt.faults)
    if name in BETWEEN_SIDES:
        nearest, left_out = _joining_sides(world, attempts)
        if left_out:
            return left_out
    else:
        nearest = _powers(attempts[0].isometry, 3 if name == "quarter_turn" else 1)
    # Of three copies or more, the one that differs is outvoted. Of two, neither is.
    votes = np.zeros(world.terrain.cells.size, int)
    for isometry in nearest:
        votes[unmatched(isometry)] += 1
    enough = max(1, min(votes.max(), len(nearest) // 2 + 1))
    found: list[int] = np.flatnonzero(votes >= enough).tolist()
    return found


def _glides(world: World, isometry: Isometry) -> bool:
    """Whether a reflection also slides along its mirror, round a wrap."""
    along = [isometry.offset[a] if isometry.axes[a] == (a, 1) else 0 for a in range(3)]
    return bool(np.mod([along, isometry.after(isometry).offset], world.size).any())


def _powers(isometry: Isometry, count: int) -> list[Isometry]:
    found = [isometry]
    while len(found) < count:
        found.append(isometry.after(found[-1]))
    return found


def _worth_trying(
    world: World, contents: symmetry.Contents, allowed: list[Axes], name: str
) -> Iterator[Isometry]:
    """Every exact symmetry is among these, and the usual ones are if a spawn is out of place."""
    spawns, held = world.cells(SPAWNS), contents.turned(UNTURNED)
    for axes in allowed:
        yield symmetry.centred(world, axes)
        for anchor in spawns[:2] or [contents.rarest]:
            targets = spawns or np.flatnonzero(held == contents.turned(axes)[anchor]).tolist()
            yield from symmetry.isometries_taking(world, axes, anchor, targets)
    sides = len(set(world.teams))
    for axis, length in enumerate(world.size if name in BETWEEN_SIDES else ()):
        if world.wrap[axis] and sides and not length % sides:
            for step in range(0, length, length // sides):
                yield Isometry(offset=vec(step * (a == axis) for a in range(3)))


def _joining_sides(world: World, attempts: list[_Attempt]) -> tuple[list[Isometry], list[int]]:
    """The best attempts, down to those that it takes to join all sides, and any spawns left out."""
    spawns, teams = np.array(world.cells(SPAWNS), np.intp), world.teams
    groups, taken, worst = {team: frozenset([team]) for team in teams}, list[Isometry](), 0
    for isometry, faults in attempts if teams else ():
        if len(groups[0]) == len(groups) and faults > worst:
            break
        landed = isometry.cells(spawns, world.size, world.wrap)
        partners = squared_distances(landed, spawns, world.size, world.wrap).argmin(axis=1).tolist()
        moves = {(team, teams[partner]) for team, partner in zip(teams, partners, strict=True)}
        keeps_teams = len(set(partners)) == len(teams) and len(moves) == len(groups)
        if keeps_teams and any(start != end for start, end in moves):
            taken.append(isometry)
            worst = faults
            for start, end in moves:
                joined = groups[start] | groups[end]
                groups |= dict.fromkeys(joined, joined)
    largest = max(groups.values(), key=len, default=frozenset())
    # With no group larger than the rest, none is the right one.
    right = largest if sum(len(g) == len(largest) for g in set(groups.values())) == 1 else ()
    return taken, [int(at) for at, team in zip(spawns, teams, strict=True) if team not in right]
