"""Seeded random text maps, from open rooms to mazes."""

import random

MOVEMENTS = [
    "",
    "height = 1.8",
    "jump = 2.2, speed = 6, acceleration = 40",
    "jump = 4.5, rise = 0.5, speed = 11.5, width = 0.9, margin = 0.1",
    "jump = 1.2, rise = 0.2, width = 0.3, height = 1, margin = 0, fall = 50, acceleration = 900",
]


def random_map(seed, entities="SSPPG", tiles="######=^H", most=(16, 11)):
    dice = random.Random(seed)
    width, height = dice.randint(5, most[0]), dice.randint(5, most[1])
    cells = [["."] * width for _ in range(height)]
    if dice.random() < 0.8:
        cells[-1] = ["#"] * width
    for _ in range(dice.randint(2, width * height // 5)):
        char, length = dice.choice(tiles), dice.randint(1, 4)
        x, y, upright = (
            dice.randrange(width),
            dice.randrange(height),
            char in "H~" or dice.random() < 0.2,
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


KEYS = """
state keys = 0 in 0..3
state up
entity key   { char = "K", gives = keys }
entity lever { char = "L", toggles = up }
tile lock { solid, costs = keys, char = "D" }
tile bars { solid = not up, char = "I" }
tile trap { solid = up, char = "J" }
"""


def random_rooms(seed, entities="SKKLG"):
    """From above: a small maze, with a door, a slope or nothing between each two cells."""
    dice = random.Random(seed)
    columns, rows = dice.randint(3, 4), dice.randint(2, 3)
    cells = [["#"] * (2 * columns - 1) for _ in range(2 * rows - 1)]
    things = list(entities.ljust(columns * rows, "."))
    dice.shuffle(things)
    for y, row in enumerate(cells):
        for x in range(len(row)):
            if not (x % 2 or y % 2):
                row[x] = things.pop()
            elif (x + y) % 2:
                row[x] = dice.choice("....##DDIJ^" + ("<>" if x % 2 else "AV"))
    return "\n".join(map("".join, cells))
