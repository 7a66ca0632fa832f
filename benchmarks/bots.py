"""Kinds of bot that have no say in which maps pass. They are only for measuring."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from levelc.algorithms.grid import Array
from levelc.query.bots import FAR, Bots, Target, Turn, nearest


def _powers(turn: Turn) -> Array:
    return np.array([turn.power(np.array(player)) for player in range(len(turn.rivals.goal))])


def _weighing(greed: int) -> Callable[[Turn], Array]:
    """Goes for whatever is nearest, but counts opponents as `greed` times as far."""
    return lambda turn: np.where(
        turn.item.time < np.minimum(greed * turn.rival.time, FAR), turn.item.goal, turn.rival.goal
    )


def _bully(turn: Turn) -> Array:
    """Chases the nearest opponent that is weaker than itself. While there is none, it collects."""
    weaker = _powers(turn) < turn.power(turn.bot)
    prey = nearest(Target(turn.rivals.goal, np.where(weaker, turn.rivals.time, FAR)))
    otherwise = np.where(turn.item.time < FAR, turn.item.goal, turn.rival.goal)
    return np.where(prey.time < FAR, prey.goal, otherwise)


def _racer(turn: Turn) -> Array:
    """Goes only for power-ups that it expects to reach before any opponent. Then it attacks."""
    theirs = turn.times[turn.items.goal[:, None], turn.rivals.goal]
    soonest = np.where(turn.rivals.time < FAR, theirs, FAR).min(axis=1)
    safe = nearest(
        Target(turn.items.goal, np.where(turn.items.time < soonest, turn.items.time, FAR))
    )
    return np.where(safe.time < FAR, safe.goal, turn.rival.goal)


def _slayer(turn: Turn) -> Array:
    """Collects while nobody is stronger than itself, and otherwise attacks the strongest."""
    powers = np.where(turn.rivals.time < FAR, _powers(turn), 0)
    most = powers.max(axis=0)
    leader = nearest(Target(turn.rivals.goal, np.where(powers == most, turn.rivals.time, FAR)))
    collects = (most <= turn.power(turn.bot)) & (turn.item.time < FAR)
    return np.where(collects, turn.item.goal, leader.goal)


HELD_OUT = (
    Bots("rash", _weighing(1), (20, 40), misjudgement=60, reach=30),
    Bots("greedy", _weighing(4), (6, 12), misjudgement=15, reach=12),
    Bots("bullies", _bully),
    Bots("racers", _racer),
    Bots("slayers", _slayer),
)
