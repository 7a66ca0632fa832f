"""Seeded small side-view levels, with every kind of tile, under every setting of the runner."""

from __future__ import annotations

import random
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from levelc import InputError
from levelc.compile.compiler import open_grammar
from levelc.language.program import Program
from levelc.model.level import Entity, Level, Setting

STATE = """\
state keys = 0 in 0..2
state up
state boots
entity key   { char = "K", gives = keys }
entity lever { char = "L", toggles = up }
entity shop  { char = "B", costs = keys, gives = boots }
tile lock  { char = "D", solid, costs = keys }
tile bars  { char = "Z", solid = not up }
tile blade { char = "!", deadly = up }
"""
# For each setting, the chance that it is given, and the values to choose from or a range.
Figures = dict[str, tuple[float, list[float] | tuple[float, float]]]
ABILITIES: Figures = {
    "hop": (0.3, (0.1, 2)),
    "coyote": (0.3, (0, 0.2)),
    "air_jumps": (0.25, [1, 1, 1, 2, 3]),
    "margin": (0.4, (0, 0.5)),
    "run_up": (0.2, [0, 1, 3, 6]),
}
ANY_FIGURES: Figures = {
    "jump": (0.5, (0.5, 5)),
    "rise": (0.5, (0.1, 0.6)),
    "speed": (0.5, (3, 16)),
    "acceleration": (0.5, (20, 600)),
    "fall": (0.4, (5, 40)),
    "climb": (0.4, (2, 12)),
    "width": (0.5, (0.1, 1)),
    "height": (0.5, (0.3, 2.2)),
    "dash": (0.25, (0.5, 4)),
    "dash_time": (0.5, (0.05, 0.4)),
    "spring": (0.5, (1, 8)),
    "ice": (0.5, (5, 80)),
    "swim": (0.5, (1, 10)),
}
# The ends of each setting's range, which are tried now and then.
LIMITS = {
    **{"jump": (0, 12), "rise": (0.1, 1.5), "speed": (1, 30), "acceleration": (5, 2000)},
    **{"fall": (2, 55), "climb": (1, 30), "width": (0.1, 1), "height": (0.1, 4)},
    **{"margin": (0, 0.5), "hop": (0.1, 12), "coyote": (0, 0.5), "dash": (0.1, 10)},
    **{"dash_time": (0.05, 1), "spring": (1, 20), "ice": (5, 2000), "swim": (1, 30)},
}
# These keep x and y on multiples of 1,200 units, until a hop, a spring or a dash throws them off.
COARSE_FIGURES: Figures = {
    "speed": (1, [6, 8, 10, 12]),
    "acceleration": (1, [120, 240, 360, 1200]),
    "fall": (0.5, [10, 14, 30]),
    "climb": (1, [4, 6, 10]),
    "width": (0.5, [0.2, 0.4, 0.8, 1]),
    "height": (0.5, [0.5, 1, 1.2, 1.8, 2]),
    "dash": (0.25, [1.2, 2, 2.4, 4]),
    "spring": (1, [1.5, 3.5, 4, 5.1]),
    "ice": (1, [120]),
    "swim": (0.5, [2, 6]),
}
COARSE_JUMPS = [(1.2, 8), (1.5, 9), (2.2, 11), (2.6, 12), (3.5, 14), (4, 15)]  # With their frames.


class Sample(NamedTuple):
    """`levelc check MAP --as GRAMMAR` reads the two texts as the same level."""

    level: Level
    grammar: str
    drawn: str


def random_level(seed: int, coarse: bool = False, state: bool = False) -> Level:
    return random_sample(seed, coarse, state).level


def random_sample(seed: int, coarse: bool = False, state: bool = False) -> Sample:
    """From 8x7 to 12x9, with one spawn, on a floor and with room for the body.

    `coarse` gives round figures, under which an exact search has far fewer states to visit.
    `state` adds keys, doors, a lever and an ability to buy.
    """
    dice = random.Random(seed)
    wrap = dice.choice(["none"] * 7 + ["x", "y", "x, y"])
    while True:
        line = random_movement(dice, coarse, state)
        grammar = f"use elements\n{STATE * state}wrap {wrap}\nmovement runner({line})\n"
        try:
            setting = setting_of(grammar)
            break
        except InputError as error:
            if not any(why in str(error) for why in ("than a tile a frame", "too low for its")):
                raise
    tall = -(-setting.movement.constants["height"] // 36_000)
    while not (rows := _furnished(dice, _tiles(dice, wrap, state), tall, state)):
        pass
    kinds = {kind.char: kind.name for kind in setting.kinds}
    numbers = {tile.char: number for number, tile in reversed(list(enumerate(setting.tiles)))}
    grid = np.array([[numbers.get(char, setting.air) for char in row] for row in rows], np.uint16)
    entities = sorted(
        Entity(kinds[char], (x, y, 0))
        for y, row in enumerate(rows)
        for x, char in enumerate(row)
        if char in kinds
    )
    level = Level(setting, np.ascontiguousarray(grid.T[:, :, None]), tuple(entities))
    return Sample(level, grammar, "".join("".join(row) + "\n" for row in reversed(rows)))


def random_movement(dice: random.Random, coarse: bool, state: bool = False) -> str:
    chosen: dict[str, object] = {}
    for name, (chance, values) in (ABILITIES | (COARSE_FIGURES if coarse else ANY_FIGURES)).items():
        if dice.random() >= chance:
            continue
        if isinstance(values, list):
            chosen[name] = dice.choice(values)
        elif dice.random() < 0.1:
            chosen[name] = dice.choice(LIMITS[name])
        else:
            chosen[name] = dice.randint(round(values[0] * 100), round(values[1] * 100)) / 100
    if coarse:
        chosen["jump"], frames = dice.choice(COARSE_JUMPS)
        chosen["rise"] = round(frames / 60, 3)
    chosen |= {name: "true" for name in ("wall_jump", "drop") if dice.random() < 0.3}
    if state:
        name, value = dice.choice(
            [
                ("air_jumps", "boots"),
                ("wall_jump", "boots"),
                ("dash", "if boots then 2 else 0"),
                ("speed", "if boots then 10 else 6"),
            ]
        )
        chosen[name] = value
    return ", ".join(f"{name} = {value}" for name, value in chosen.items())


def setting_of(grammar: str) -> Setting:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "random.lg")
        path.write_text(grammar, encoding="utf-8")
        return Program(open_grammar(str(path)), {}, "1", (8, 7, 1)).setting


def _tiles(dice: random.Random, wrap: str, state: bool) -> list[list[str]]:
    """Rows of characters, from the bottom."""
    width, height = dice.randint(8, 12), dice.randint(7, 9)
    rows = [["."] * width for _ in range(height)]
    chars = "####" + "".join(char for char in "^^=HTI~" if dice.random() < 0.5) + "DDZ!" * state
    if dice.random() < 0.8:
        rows[0] = ["#"] * width
    for _ in range(dice.randint(4, width * height // 6)):
        char, x, y = dice.choice(chars), dice.randrange(width), dice.randrange(height)
        long, wide = (
            dice.randint(1, 2 if char in "^T!" else 4),
            dice.randint(1, 3) if char == "~" else 1,
        )
        upright = char in "HDZ" or (char != "=" and dice.random() < 0.3)
        for j in range(long if upright else wide):
            for i in range(wide if upright else long):
                rows[(y + j) % height][(x + i) % width] = char
    if dice.random() < 0.6:
        if "y" not in wrap:
            rows[0], rows[-1] = [char.replace(".", "X") for char in rows[0]], ["X"] * width
        for row in rows if "x" not in wrap else ():
            row[0] = row[-1] = "X"
    return rows


def _furnished(
    dice: random.Random, rows: list[list[str]], tall: int, state: bool
) -> list[list[str]]:
    """The rows with their entities, or none if there is no room."""
    free = [(x, y) for y, row in enumerate(rows) for x, char in enumerate(row) if char == "."]
    dice.shuffle(free)
    starts = [
        (x, y)
        for x, y in free
        if 0 < y <= len(rows) - tall
        and rows[y - 1][x] in "#X=I"
        and all(rows[y + j][x] in ".=H~" for j in range(tall))
    ]
    if not starts:
        return []
    free.remove(starts[0])
    for char, (x, y) in zip("S" + "KKLB" * state, [starts[0], *free], strict=False):
        rows[y][x] = char
    return rows
