"""Small obstacle courses, and what they demand of a player."""

import random

from conftest import check

from levelc.query.demands import demands
from levelc.query.world import World


def course(floor, things="S", sky=6):
    """A floor with the spawn at its left and the goal at its right."""
    return ("." * len(floor) + "\n") * sky + things.ljust(len(floor) - 1, ".") + f"G\n{floor}"


def demand(drawn, lines=""):
    (found,) = demands(World.of(check(drawn, lines)))
    return found


def stepping_stones(seed):
    """One or two floors of `?` over spikes, with a few obstacles overhead."""
    dice, width, height = random.Random(seed), 22, 10
    x, y = 3, dice.randint(1, 3)
    cells = {(at, 0): "^" for at in range(width)} | {(at, y): "#" for at in range(x)}
    cells[0, y + 1] = "S"
    for _ in range(dice.randint(1, 2)):
        first, y = x + dice.randint(1, 4), max(1, min(5, y + dice.randint(-2, 2)))
        x = first + dice.choice([1, 1, 2, 3])
        cells |= {(at, y): "?" for at in range(first, x)}
    cells |= {(at, y): "#" for at in range(x + dice.randint(1, 3), width)}
    cells[width - 1, y + 1] = "G"
    for _ in range(dice.randint(0, 4)):
        cells.setdefault((dice.randint(3, x), dice.randint(2, height - 1)), dice.choice("^^#"))
    rows = ("".join(cells.get((x, y), ".") for x in range(width)) for y in range(height))
    return "\n".join(reversed([*rows]))
