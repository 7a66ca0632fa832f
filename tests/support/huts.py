"""What players make of natural blocks, and a way to build it on any terrain."""

import random
from itertools import product

import numpy as np

LOGS = ("oak_log", "spruce_log", "birch_log", "jungle_log", "dark_oak_log")
EARTH = (
    "dirt",
    "grass_block",
    "stone",
    "sand",
    "sandstone",
    "terracotta",
    "snow_block",
    "andesite",
)
GROWING = ("air", "grass", "fern", "snow", "vine", "bush", "poppy", "dandelion")
WOODY = ("_log", "_leaves", "mushroom_block", "mushroom_stem", "cocoa", "bee_nest", "bamboo")


def box(width, height, depth):
    return product(range(width), range(height), range(depth))


def hut(width, depth, height, roof="flat", door=True, windows=False, thick=1):
    """Each design says of its cells whether they are blocks or space. y = 0 is above the floor."""
    cells = {
        (x, y, z): min(x, z, width - 1 - x, depth - 1 - z) < thick
        for x, y, z in box(width, height, depth)
    }
    for x, z in product(range(width), range(depth)) if roof else ():
        rise = min(x, width - 1 - x) if roof == "gable" else 0
        cells |= {(x, height + y, z): y == rise or z in (0, depth - 1) for y in range(rise + 1)}
    for _, y, z in box(door, 2, thick):
        cells[width // 2, y, z] = False
    for z in range(2, depth - 2, 2) if windows else ():
        cells[0, 1, z] = cells[width - 1, 1, z] = False
    return cells


def rounded(radius, dome):
    cells = {}
    for x, y, z in box(2 * radius + 1, radius + 1 if dome else 4, 2 * radius + 1):
        far = np.hypot(np.hypot(x - radius, z - radius), y * dome)
        if far < radius + 0.5:
            cells[x, y, z] = far > radius - 0.7 or (y == 3 and not dome)
    return cells | {(radius, y, 0): False for y in range(2)}


def solid(width, height, depth):
    return dict.fromkeys(box(width, height, depth), True)


def raised(width, depth, posts):
    """A deck three blocks up."""
    cells = {(x, 3, z): True for x, _, z in box(width, 1, depth)}
    return cells | {(x, y, z): True for x, z in posts for y in range(3)}


def pyramid(side):
    cells = box(side, side, side)
    return {(x, y, z): True for x, y, z in cells if y <= min(x, z, side - 1 - x, side - 1 - z)}


DESIGNS = {
    "hut": hut(5, 5, 3),
    "shut hut": hut(7, 6, 3, door=False),
    "shelter": hut(3, 3, 2),
    "low hut": hut(4, 4, 2),
    "cabin": hut(7, 9, 3, "gable", windows=True),
    "hall": hut(15, 13, 4, windows=True),
    "thick hut": hut(9, 9, 3, thick=2),
    "roofless hut": hut(6, 6, 3, None),
    "yard": hut(13, 11, 2, None),
    "footings": hut(7, 7, 1, None, door=False),
    "round hut": rounded(4, False),
    "igloo": rounded(4, True),
    "wall": solid(12, 3, 1),
    "low wall": solid(1, 2, 9),
    "thick wall": solid(2, 3, 12),
    "pillar": solid(1, 4, 1),
    "post": solid(1, 2, 1),
    "tower": solid(4, 7, 4),
    "pyramid": pyramid(11),
    "pavilion": raised(6, 6, list(product((0, 5), repeat=2))),
    "bridge": raised(14, 3, list(product((0, 13), range(3)))),
    "footbridge": raised(1, 12, [(0, 0), (0, 11)]),
}
ROOMS = ((2, 2, 3), (3, 2, 3), (4, 2, 6), (5, 3, 5), (9, 4, 7), (13, 3, 13))


class Builder:
    """Changes a copy of an excerpt. `made` has the cells of each thing, with the space in it."""

    def __init__(self, excerpt):
        self.before, self.palette = excerpt, list(excerpt.palette)
        self.grid = np.pad(excerpt.grid, ((0, 0), (0, 16), (0, 0)))
        ids = [state.partition("[")[0] for state in self.palette]
        self.woody = np.array([id.endswith(WOODY) for id in ids])
        earth = ~self.woody & [not id.endswith(GROWING) for id in ids]
        self.ground = self.grid.shape[1] - 1 - earth[self.grid][:, ::-1].argmax(axis=1)
        tops = np.take_along_axis(self.grid, self.ground[:, None], 1)[:, 0]
        liquid = np.isin(ids, ("water", "lava", "ice", "kelp", "lily_pad"))
        self.earth = np.pad(earth & ~liquid, (0, 64), constant_values=True)
        self.dry, self.made = excerpt.present & ~liquid[tops], []

    def put(self, cell, id):
        state = f"{id}[axis=y]" if id.endswith("_log") else id
        state = {"grass_block": "grass_block[snowy=false]"}.get(id, state)
        if state not in self.palette:
            self.palette.append(state)
        self.grid[cell] = self.palette.index(state)

    def build(self, design, x, z, id, rise=3):
        """On the highest ground under it, with footings. Trees stay, except in its own cells."""
        width, _, depth = np.max(list(design), axis=0) + 1
        under = np.s_[x : x + width, z : z + depth]
        if not self.dry[under].all() or np.ptp(self.ground[under]) > rise:
            return False
        floor, cells = int(self.ground[under].max()) + 1, {}
        for (dx, y, dz), is_block in design.items():
            cells[x + dx, floor + y, z + dz] = is_block
            for low in range(self.ground[x + dx, z + dz] + 1, floor) if y == 0 else ():
                cells[x + dx, low, z + dz] = True
        return self._make(cells, id)

    def dig(self, size, x, z, cover):
        """A room with at least so much ground over it, and a tunnel that leads west from it."""
        under = np.s_[x : x + size[0], z : z + size[2]]
        if not self.dry[under].all() or np.ptp(self.ground[under]) > 4:
            return False
        floor = int(self.ground[under].min()) - cover - size[1] + 1
        cells = {(x + dx, floor + y, z + dz): False for dx, y, dz in box(*size)}
        shell = self.grid[x - 1 : x + size[0] + 1, floor - 1 : floor + size[1] + 1]
        if not self.earth[shell[:, :, z - 1 : z + size[2] + 1]].all():
            return False  # It would open into a cave.
        for dx, y, _ in box(4, 2, 1):
            if self.ground[x - 1 - dx, z + 1] > floor + 1:
                cells[x - 1 - dx, floor + y, z + 1] = False
        return self._make(cells, "air")

    def _make(self, cells, id):
        for cell, is_block in cells.items():
            self.put(cell, id if is_block else "air")
        self.made.append(cells)
        return True

    @property
    def excerpt(self):
        return self.before._replace(grid=self.grid, palette=tuple(self.palette))


def scattered(excerpt, seed, spacing=26):
    """A builder who has put up something at each point of a grid where the land allows."""
    dice, builder, (width, depth) = random.Random(seed), Builder(excerpt), excerpt.present.shape
    for x, z in product(range(8, width - 20, spacing), range(8, depth - 20, spacing)):
        x, z = x + dice.randrange(5), z + dice.randrange(5)
        if dice.random() < 0.15:
            builder.dig(dice.choice(ROOMS), x, z, dice.randrange(1, 6))
        else:
            builder.build(dice.choice(list(DESIGNS.values())), x, z, dice.choice(LOGS + EARTH))
    return builder
