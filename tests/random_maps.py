"""Seeded random text maps, from open rooms to mazes."""

import random

MOVEMENTS = [
    "",
    "height = 1.8",
    "jump = 2.2, speed = 6, acceleration = 40",
    "jump = 4.5, rise = 0.5, speed = 11.5, width = 0.9, margin = 0.1",
    "jump = 1.2, rise = 0.2, width = 0.3, height = 1, margin = 0, fall = 50, acceleration = 900",
]


def random_map(seed, entities="SSPPG"):
    dice = random.Random(seed)
    width, height = dice.randint(5, 16), dice.randint(5, 11)
    cells = [["."] * width for _ in range(height)]
    if dice.random() < 0.8:
        cells[-1] = ["#"] * width
    for _ in range(dice.randint(2, width * height // 5)):
        char, length = dice.choice("######=^H"), dice.randint(1, 4)
        x, y, upright = (
            dice.randrange(width),
            dice.randrange(height),
            char == "H" or dice.random() < 0.2,
        )
        for step in range(1 if char == "^" else length):
            cells[(y + step * upright) % height][(x + step * (not upright)) % width] = char
    free = [(x, y) for y in range(height) for x in range(width) if cells[y][x] == "."]
    dice.shuffle(free)
    # Mostly on a floor, and now and then in mid-air.
    free.sort(
        key=lambda at: cells[(at[1] + 1) % height][at[0]] not in "#=" and dice.random() < 0.95
    )
    for char, (x, y) in zip(entities, free, strict=False):
        cells[y][x] = char
    return "\n".join(map("".join, cells))


def random_setting(seed):
    dice = random.Random(-seed)
    wrap = dice.choice(["none", "none", "x", "y", "x, y"])
    return f"movement runner({dice.choice(MOVEMENTS)})\nwrap {wrap}\n"
