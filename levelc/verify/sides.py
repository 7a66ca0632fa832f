"""Checks that the sides' starts are alike: in exposure, in height, or exactly."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import permutations, product

import numpy as np

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import Array, position
from levelc.algorithms.isometry import UNTURNED, Axes
from levelc.algorithms.line_of_sight import sight_the_short_way
from levelc.model.entities import teams_of
from levelc.model.selection import GROUND
from levelc.query.symmetry import Contents
from levelc.verify.level_facts import Arguments, Finding, LevelFacts, spread


def _ahead(facts: LevelFacts, score: Callable[[int], int], within: int) -> Iterator[int]:
    """The players who score too far above the one of the same rank on another side."""
    sides: dict[int, list[tuple[int, int]]] = {}
    for spawn, team in zip(facts.spawns, facts.world.teams, strict=True):
        landing = facts.landing(spawn)
        sides.setdefault(team, []).append((score(landing[0] if landing else spawn), spawn))
    for own, other in permutations(map(sorted, sides.values()), 2):
        pairs = zip(own, other, strict=False)
        yield from (spawn for (mine, spawn), (theirs, _) in pairs if mine > theirs + within)


def even_exposure(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    world, ground = facts.world, np.array(facts.cells(GROUND), np.intp)

    def exposure(cell: int) -> int:
        seen = sight_the_short_way(world.opaque, world.wrap, np.array([cell]), ground)
        return int(seen.sum()) * ONE // max(1, len(ground))

    yield from facts.footless()
    yield from facts.uneven()
    yield from (("exposed", spawn) for spawn in _ahead(facts, exposure, given["within"]))


def even_height(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    world = facts.world
    yield from facts.footless()
    if not (world.setting.top_down or world.wrap[1]):
        yield from facts.uneven()
        higher = _ahead(facts, lambda cell: position(cell, world.size)[1], given["within"])
        yield from (("higher", spawn) for spawn in higher)


def symmetric(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    """It says whether the symmetry holds, and leaves the pointing to the .lp file."""
    world, by = facts.world, given["by"]
    team_at = dict(zip(facts.spawns, world.teams, strict=True))
    sides = set(team_at.values())
    if by in ("any", "ring") and len(sides) < 2:
        return
    views = [view for view in _views(facts) if by in ("any", view[0])]
    if not views or (by == "ring" and not any(world.wrap)):
        yield "impossible", None
        return
    exact = (
        cells
        for _, axes, view in views
        for cells in _matching_rolls(facts, axes, view, by == "mirror")
        if _keeps_owners(facts, cells)
    )
    if by in ("any", "ring"):
        moves = [{(team, team_at[cells[at]]) for at, team in team_at.items()} for cells in exact]
        links = {move for found in moves if len(found) == len(sides) for move in found}
        holds = spread([0], lambda team: (end for start, end in links if start == team)) == sides
    else:
        holds = next(exact, None) is not None
    if not holds:
        yield "unmatched", None


def _views(facts: LevelFacts) -> Iterator[tuple[str, Axes, Array]]:
    """The cells' numbers, flipped and transposed in each way that the level allows."""
    world = facts.world
    numbers = np.arange(world.terrain.cells.size).reshape(world.size)
    other = 1 if world.setting.top_down else 2
    for swap, x_sign, other_sign in product((False, True), (1, -1), (1, -1)):
        is_square = (world.size[0], world.wrap[0]) == (world.size[other], world.wrap[other])
        if (world.setting.movement.side_view and (swap or other_sign < 0)) or swap > is_square:
            continue
        flipped = [axis for axis, sign in ((0, x_sign), (other, other_sign)) if sign < 0]
        view, axes = np.flip(numbers, tuple(flipped)), list(UNTURNED)
        axes[0], axes[other] = (other * swap, x_sign), (other * (not swap), other_sign)
        names = ("mirror", "quarter_turn", "mirror") if swap else ("ring", "mirror", "half_turn")
        yield names[len(flipped)], tuple(axes), view.swapaxes(0, other) if swap else view


def _matching_rolls(facts: LevelFacts, axes: Axes, view: Array, is_mirror: bool) -> Iterator[Array]:
    """Each way to roll a view round the wraps so that it looks as the level does.

    A mirror image isn't slid along its mirror.
    """
    world, contents = facts.world, Contents(facts.world, facts.world.entities)
    turned, plain = contents.turned(axes)[view], contents.turned(UNTURNED).reshape(world.size)
    steps = (range(n if wraps else 1) for n, wraps in zip(world.size, world.wrap, strict=True))
    probe = position(facts.spawns[0] if facts.spawns else 0, world.size)
    for shift in product(*steps):
        at = tuple(np.subtract(probe, shift) % world.size)
        if turned[at] == plain[probe] and np.array_equal(np.roll(turned, shift, (0, 1, 2)), plain):
            cells = np.roll(view, shift, (0, 1, 2)).ravel()
            slides = any(by and axes[axis] == (axis, 1) for axis, by in enumerate(shift))
            if not is_mirror or (not slides and (cells[cells] == np.arange(len(cells))).all()):
                yield cells


def _keeps_owners(facts: LevelFacts, cells: Array) -> bool:
    """Whether what a team owns goes to the team that its players go to."""
    world = facts.world
    teams = teams_of(world.setting, world.size, world.entities)
    owners = {(e.kind, e.cell): team for e, team in zip(world.entities, teams, strict=True) if team}
    side = {spawn: team + 1 for spawn, team in zip(facts.spawns, world.teams, strict=True)}
    onto = {(team, side.get(cells[spawn])) for spawn, team in side.items()}
    return all(
        (team, owners.get((kind, cells[cell]))) in onto
        for (kind, cell), team in owners.items()
        if team in side.values()
    )
