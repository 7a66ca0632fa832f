"""Seeded small side-view levels with things that move, link, break and slope."""

from __future__ import annotations

import random
from dataclasses import replace

import numpy as np

from levelc import InputError, replay
from levelc.model.level import Entity, Level, Route, Setting
from levelc.model.properties import Link, Properties
from levelc.movement.graph import Graph
from levelc.query.world import World
from support.random_levels import random_movement, setting_of

# What each mechanic draws. In capitals or signs are tiles, and in small letters entities.
DRAWN = {
    **{"slopes": "", "belts": "<>", "wind": "{}", "hitboxes": "YV", "hurts": "Qq"},
    **{"blinks": "FMNU", "crumbles": "CA", "breaks": "B", "digs": "O"},
    **{"platforms": "l", "hazards": "z", "enemies": "e", "refills": "r", "links": "d"},
    **{"plates": "pZ", "aimed_dash": "", "wall_slide": "", "ledge_grab": "", "crouch": ""},
}
MECHANICS = tuple(DRAWN)
SLOPES = """\
tile up { solid, slope = (0, 1), char = "/" }
tile down { solid, slope = (1, 0), char = "7" }
tile up_low { solid, slope = (0, 0.5), char = "1" }
tile up_high { solid, slope = (0.5, 1), char = "2" }
tile down_high { solid, slope = (1, 0.5), char = "3" }
tile down_low { solid, slope = (0.5, 0), char = "4" }
"""
# The columns of a ramp that rises one tile to the right, and of its mirror image.
RAMPS = (("/", "7"), ("12", "34"))
Rows = list[list[str]]


def mechanics_in(seed: int) -> list[str]:
    """Seeds take the mechanics in turn. Every other round adds some more."""
    rounds, first = divmod(seed, len(MECHANICS))
    dice = random.Random(-seed)
    more = dice.sample([*MECHANICS, "slopes", "platforms"], dice.randint(2, 6) * (rounds % 2))
    return list(dict.fromkeys([MECHANICS[first], *more]))


def random_machine(seed: int) -> Level:
    """From 9x7 to 13x9, with one spawn. A third of the runners keep the default figures."""
    dice, mechanics = random.Random(seed), mechanics_in(seed)
    wrap = dice.choice(["none"] * 7 + ["x", "x", "y", "x, y"])
    while True:
        figures = "" if seed % 3 == 0 else random_movement(dice, seed % 3 == 1)
        try:
            setting = setting_of(_grammar(dice, mechanics, wrap, figures))
            break
        except InputError as error:
            if not any(why in str(error) for why in ("a tile a frame", "too low for", "`crouch`")):
                raise
    while True:
        level = _furnished(dice, setting, mechanics, _tiles(dice, mechanics, wrap))
        if level and _starts_alive(level):
            return with_provable_plates(level)


def with_provable_plates(level: Level) -> Level:
    """Without those that lie where levelc refuses them."""
    while "plate" in level.setting.kind_named:
        try:
            Graph(World.of(level).terrain, played=())
            break
        except InputError as error:
            kept = (e for e in level.entities if f"plate at {e.at[:2]}" not in str(error))
            if len(entities := tuple(kept)) == len(level.entities):
                raise
            level = replace(level, entities=entities)
    return level


def _starts_alive(level: Level) -> bool:
    (start,) = level.spawns
    return len([*replay(level, Route(start, start, 5, ((5, 0, ""),)))]) > 5


def _grammar(dice: random.Random, mechanics: list[str], wrap: str, figures: str) -> str:
    def push() -> float:
        return dice.choice([1, 2, 3, 3, 4.7, 6, 9, 15])

    def frames() -> int:
        return dice.choice([1, 5, 12, 20, 30, 45, 60])

    def returns() -> str:
        return dice.choice(["", f", returns = {frames()}", f", returns = {2 * frames()}"])

    def blinks() -> str:
        return f"blinks = ({frames()}, {frames()}, {frames()})"

    chosen = dict(pair.split(" = ") for pair in figures.split(", ") if pair)
    if {"aimed_dash", "refills"} & {*mechanics}:
        chosen.setdefault("dash", dice.choice([2, 3, 4]))
    extras = {"aimed_dash": "true", "ledge_grab": "true", "wall_slide": dice.choice([0.5, 2, 4])}
    chosen |= {name: value for name, value in extras.items() if name in mechanics}
    if "crouch" in mechanics:
        chosen |= {
            "height": dice.choice([0.8, 1.4, 1.8, 2.2]),
            "crouch": dice.choice([0.5, 0.7, 1]),
        }
    edges = {"bottom_edge": '"wall"', "top_edge": '"wall"', "side_edges": '"deadly"'}
    chosen |= {name: value for name, value in edges.items() if dice.random() < 0.15}
    chosen |= {"endures": "true"} if dice.random() < 0.3 else {}
    faces = dice.choice(["up", "down", "left", "right"])
    low, high = sorted(dice.sample([0, 0.2, 0.25, 0.7, 0.9, 1], 2))
    lines = {
        "slopes": f"""
            {SLOPES}
            tile odd {{ solid, slope = {dice.choice([(low, high), (high, low)])}, char = "5" }}""",
        "belts": f"""
            tile belt_left {{ {dice.choice(["solid", "one_way"])}, push = -{push()}, char = "<" }}
            tile belt_right {{ solid, push = {push()}, char = ">" }}""",
        "wind": f"""
            tile wind_left {{ push = -{push()}, char = "{{" }}
            tile wind_right {{ push = {push()}, char = "}}" }}""",
        "hitboxes": f"""
            tile thorn {{ deadly, hitbox = {high}, faces = "{faces}", char = "Y" }}
            tile burr {{ deadly, hitbox = (0.3, {low}, 0.6, {high}), char = "V" }}""",
        "hurts": """
            trait hurts
            tile steam { hurts, char = "Q" }
            entity wasp { acts_as = "hazard", hurts, char = "q" }""",
        "blinks": f"""
            tile flash {{ solid, {blinks()}, char = "F" }}
            tile flicker {{ one_way, {blinks()}, char = "M" }}
            tile flame {{ deadly, {blinks()}, char = "N" }}
            tile gust {{ {dice.choice(["solid, ", ""])}push = {push()}, {blinks()}, char = "U" }}""",
        "crumbles": f"""
            tile crumb {{ solid, crumbles = {frames()}{returns()}, char = "C" }}
            tile wafer {{ one_way, crumbles = {frames()}{returns()}, char = "A" }}""",
        "breaks": f'tile brick {{ solid, breaks{returns()}, char = "B" }}',
        "digs": f'tile soil {{ solid, digs{returns()}, char = "O" }}',
        "platforms": 'entity lift { acts_as = "platform", char = "l" }',
        "hazards": 'entity saw { acts_as = "hazard", char = "z" }',
        "enemies": 'entity grub { acts_as = "enemy", char = "e" }',
        "refills": 'entity crystal { acts_as = "refill", char = "r" }',
        "links": 'entity pipe { acts_as = "link", char = "d" }',
        "plates": f"""
            state open
            entity plate {{ sets = open, char = "p" }}
            entity reset {{ clears = open, char = "o" }}
            tile bars {{ solid = {dice.choice(["not open", "not open", "open"])}, char = "Z" }}""",
    }
    movement = ", ".join(f"{name} = {value}" for name, value in chosen.items())
    declared = "\n".join(lines.get(name, "") for name in mechanics).replace(" " * 12, "")
    return f"use elements\n{declared}\nwrap {wrap}\nmovement runner({movement})\n"


def _tiles(dice: random.Random, mechanics: list[str], wrap: str) -> Rows:
    """Rows of characters, from the bottom."""
    width, height = dice.randint(9, 13), dice.randint(7, 9)
    rows = [["#" if not y and dice.random() < 0.9 else "."] * width for y in range(height)]
    new = [char for name in mechanics for char in DRAWN[name] if not char.islower()]
    old = ["#"] * 4 + [char for char in "^==HTI~" if dice.random() < 0.25]

    def stamp(char: str, x: int, y: int, wide: int = 1, high: int = 1) -> None:
        for j, i in np.ndindex(high, wide):
            rows[(y + j) % height][(x + i) % width] = char

    for char in dice.choices(old, k=dice.randint(2, 7)) + dice.sample(
        new * 4, min(6, len(new) * 4)
    ):
        x, y, long = dice.randrange(width), int(dice.random() ** 1.5 * height), dice.randint(1, 4)
        if char in "{}~":
            stamp(char, x, y, long, dice.randint(1, 4))
        elif char in "HZ" or (char in "#FBO" and dice.random() < 0.4):
            stamp(char, x, y, 1, long + (char == "#"))
        else:
            stamp(char, x, y, min(long, 2) if char in "^TYVN" else long)
    for _ in range(dice.randint(1, 3) * ("slopes" in mechanics)):
        x, y, filled = dice.randrange(width), dice.choice([1, 1, 1, 2, 3]), dice.random() < 0.7
        base = y
        for rising in dice.choices([True, False], k=dice.randint(1, 4)):
            y -= not rising and y > 1
            for char in dice.choice(RAMPS)[not rising] + dice.choice(["", "", "#", "5"]):
                stamp("#", x, base, 1, max(0, y - base) * filled)
                stamp(char, x, y)
                x += 1
            y += rising
    if dice.random() < 0.4 and "y" not in wrap:
        rows[-1] = ["X"] * width
    return rows


def _properties(dice: random.Random, char: str) -> Properties:
    def point() -> tuple[int, int]:
        dx, dy = dice.randint(-5, 5), dice.randint(-2, 5)
        return dice.choice([(dx, 0), (0, dy), (dx, dy)])

    paths = [[point()], [point()], [point(), point()], "floor" if char == "e" else []]
    given = {
        "path": dice.choice(paths),
        "speed": dice.choice([2, 3, 3, 4.3, 6, 15]),
        "pause": dice.choice([0, 0, 10, 30]),
        "phase": dice.choice([0, 0.25, 0.6]),
        "loops": dice.random() < 0.3,
        "width": dice.choice([1, 2, 3] if char == "l" else [0.4, 0.8, 0.8, 1.5]),
    }
    if char == "e":
        given |= {"height": dice.choice([0.5, 0.8, 1.3]), "hurts": dice.random() < 0.2}
    return Properties(given if char in "lzeq" or (char == "r" and dice.random() < 0.2) else {})


def _furnished(
    dice: random.Random, setting: Setting, mechanics: list[str], rows: Rows
) -> Level | None:
    """None if there is no room for the spawn."""
    tall = -(-setting.movement.constants["height"] // 36_000)
    free = [(x, y) for y, row in enumerate(rows) for x, char in enumerate(row) if char in ".{}"]
    dice.shuffle(free)
    floors = [
        (x, y)
        for x, y in free
        if 0 < y <= len(rows) - tall
        and rows[y - 1][x] in "#X=I<>/712345BO"
        and all(rows[y + j][x] in ".{}" for j in range(tall))
    ]
    if len(floors) < 3:
        return None
    chars = [char for name in mechanics for char in DRAWN[name] if char.islower()]
    chars = [c for c in chars for _ in range(dice.randint(1, 2) + (c == "d"))]
    placed = {floors[0]: "S"}
    for char in chars + ["o"] * ("p" in chars and dice.random() < 0.5):
        grounded = dice.random() < (0.85 if char in "edpo" else 0.3)
        placed.setdefault(dice.choice(floors[1:] if grounded else free), char)
    pipes, own = [at for at, char in placed.items() if char == "d"], {}
    for (x, y), char in sorted(placed.items()):
        others = [Link((*other, 0)) for other in pipes if other != (x, y) and char == "d"]
        own[x, y] = Properties(to=dice.choice(others)) if others else _properties(dice, char)
        rows[y][x] = char
    return _level(setting, rows, own)


def _level(setting: Setting, rows: Rows, own: dict[tuple[int, int], Properties]) -> Level:
    kinds = {kind.char: kind.name for kind in setting.kinds}
    entities = sorted(
        Entity(kinds[char], (x, y, 0), own.get((x, y), Properties()))
        for y, row in enumerate(rows)
        for x, char in enumerate(row)
        if char in kinds
    )
    numbers = {tile.char: number for number, tile in reversed(list(enumerate(setting.tiles)))}
    grid = np.array([[numbers.get(char, setting.air) for char in row] for row in rows], np.uint16)
    return Level(setting, np.ascontiguousarray(grid.T[:, :, None]), tuple(entities))


def drawn_machine(lines: str, drawn: str) -> Level:
    """A level drawn by hand, top row first. The `lines` of its grammar can use the `SLOPES`."""
    rows = [list(row) for row in reversed(drawn.split())]
    return _level(setting_of(f"use elements\n{SLOPES}\n{lines}\n"), rows, {})


def drawing(level: Level) -> str:
    """For a failure's message."""
    rows = [[level.setting.tiles[tile].char for tile in row] for row in level.grid[:, :, 0].T]
    for kind, (x, y, _), _ in level.entities:
        rows[y][x] = level.setting.kind_named[kind].char
    return "\n".join("".join(row) for row in reversed(rows))
