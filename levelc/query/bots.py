"""The kinds of bot that play simulated matches. Each has its own way to choose where to go."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array

FRAME = 16  # Times are in sixteenths of a frame, so that ties are rare and favour nobody.
FAR = 1 << 24  # The time to what is gone or out of reach.


class Target(NamedTuple):
    """In each match, a goal, and how far the bot believes it to be."""

    goal: Array
    time: Array


class Turn(NamedTuple):
    """What the bot whose turn it is knows. Arrays have a column for each match.

    A goal is a place or a power-up, and is a row of `times`.
    """

    item: Target  # The nearest power-up.
    rival: Target  # The nearest opponent.
    items: Target  # A row for each power-up.
    rivals: Target  # A row for each player. Only opponents are nearer than FAR.
    bot: Array  # Its own row.
    power: Callable[[Array], Array]  # Given a row for each match, one plus that bot's power-ups.
    times: Array  # The true times, by goal and by the place to start from.


class Bots(NamedTuple):
    """A kind of bot. Times are in frames."""

    name: str
    strategy: Callable[[Turn], Array]  # Gives each match's goal.
    reaction: tuple[int, int] = (12, 24)  # The most hesitation, for the best bot and the worst.
    misjudgement: int = 30  # The most by which the time to a target is overestimated.
    reach: int = 20  # Bots this near each other fight.


def nearest(targets: Target) -> Target:
    matches = targets.time.shape[1]
    chosen = targets.time.argmin(axis=0) * matches + np.arange(matches)
    return Target(targets.goal.take(chosen), targets.time.take(chosen))


def _opportunist(turn: Turn) -> Array:
    """Goes for whatever is nearest, but counts opponents as twice as far."""
    return np.where(
        turn.item.time < np.minimum(2 * turn.rival.time, FAR), turn.item.goal, turn.rival.goal
    )


def _collector(turn: Turn) -> Array:
    """Looks for a fight only when no power-up is left."""
    return np.where(turn.item.time < FAR, turn.item.goal, turn.rival.goal)


def _hunter(turn: Turn) -> Array:
    """Arms itself with one power-up, and then chases the nearest opponent past all others."""
    unarmed = turn.power(turn.bot) == 1
    return np.where(unarmed & (turn.item.time < FAR), turn.item.goal, turn.rival.goal)


USUAL_BOTS = (
    Bots("opportunists", _opportunist),
    Bots("collectors", _collector, (8, 16), misjudgement=20, reach=15),
    Bots("hunters", _hunter, (16, 32), misjudgement=45, reach=25),
)
