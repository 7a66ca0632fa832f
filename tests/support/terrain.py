"""Small pieces of terrain to survey, and slow, plain judges of them."""

import os
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from levelc.land.roles import species_of
from levelc.model.block import parse
from levelc.model.site import Area, Site
from levelc.sources.worlds.opener import open_source
from levelc.sources.worlds.source import Excerpt

SIDES = [step for step in product((-1, 0, 1), repeat=3) if sum(map(abs, step)) == 1]
AROUND = [step for step in product((-1, 0, 1), repeat=3) if any(step)]
FACES = {"north": (0, 0, -1), "south": (0, 0, 1), "west": (-1, 0, 0), "east": (1, 0, 0)}
FACES |= {"up": (0, 1, 0)}


class Plot:
    """Flat ground, with its top at y = 9. Blocks are set by name: plot[2:5, 10, 3] = "stone"."""

    def __init__(self, side=40, top="grass_block", origin=(0, 0, 0), biome="plains"):
        self.grid, self.palette = np.zeros((side, 32, side), np.uint16), ["air"]
        self.origin, self.biome = origin, biome
        self.present = np.ones((side, side), bool)
        self[:, :7], self[:, 7:10] = "stone", top

    def __setitem__(self, cells, state):
        if state not in self.palette:
            self.palette.append(state)
        self.grid[cells] = self.palette.index(state)

    def add(self, cell, state):
        if all(0 <= at < most for at, most in zip(cell, self.grid.shape, strict=True)):
            self[cell] = self.palette[self.grid[cell]] if self.grid[cell] else state

    def tree(self, x, z, wood="oak", tall=5):
        self[x, 10 : 10 + tall, z] = f"{wood}_log[axis=y]"
        for dx, dy, dz in product(range(-2, 3), range(-2, 2), range(-2, 3)):
            if dy < 0 or abs(dx) + abs(dz) < 2:
                self.add((x + dx, 9 + tall + dy, z + dz), f"{wood}_leaves[persistent=false]")

    def hut(self, x, z, walls, roof, side=7):
        self[x : x + side, 10:13, z : z + side] = walls
        self[x + 1 : x + side - 1, 10:13, z + 1 : z + side - 1] = "air"
        self[x : x + side, 13, z : z + side] = roof

    @property
    def excerpt(self):
        grid = self.grid * self.present[:, None]
        biomes = np.zeros(self.present.shape, np.uint8)
        return Excerpt(self.origin, grid, tuple(self.palette), biomes, (self.biome,), self.present)


@cache
def real(world, *corners):
    folder = Path(os.environ.get("LEVELC_TEST_DATA", "missing")) / "worlds" / world
    if not folder.is_dir():
        pytest.skip("needs LEVELC_TEST_DATA")
    return open_source(Site(str(folder), Area(*corners))).read(Area(*corners))


def blocks_of(excerpt, *endings):
    """The blocks whose names end in any of some ways, by position."""
    blocks = [parse(state) for state in excerpt.palette]
    wanted = np.array([block.id.endswith(endings) for block in blocks])[excerpt.grid]
    return {tuple(cell): blocks[excerpt.grid[*cell]] for cell in np.argwhere(wanted).tolist()}


def moved(cell, step):
    return cell[0] + step[0], cell[1] + step[1], cell[2] + step[2]


def distances(starts, through, steps, most=1000):
    found, front = dict.fromkeys(starts, 0), list(starts)
    for cell in front:
        for step in steps if found[cell] < most else ():
            if (other := moved(cell, step)) in through and other not in found:
                found[other] = found[cell] + 1
                front.append(other)
    return found


def decaying(excerpt):
    """The leaves that are more than six steps from a log, as the game counts."""
    leaves = blocks_of(excerpt, "_leaves")
    return leaves.keys() - distances(blocks_of(excerpt, "_log"), leaves, SIDES, 6).keys()


def floating(excerpt):
    """Wood that isn't joined to the ground, and whatever has lost the block that holds it."""
    wood = blocks_of(excerpt, "_log", "_leaves", "mushroom_block", "_stem", "_roots", "bee_nest")
    held = blocks_of(excerpt, "vine", "snow", "cocoa", "hanging_moss")
    filled = np.pad(excerpt.grid > 0, 1)

    def firm(cell):
        return filled[moved(cell, (1, 1, 1))] and cell not in held

    bases = [at for at in wood if firm(under := moved(at, (0, -1, 0))) and under not in wood]
    bases = [at for at in bases if not wood[at].id.endswith("_leaves")]
    loose = wood.keys() - distances(bases, wood, AROUND).keys()
    for cell, block in sorted(held.items(), key=lambda pair: -pair[0][1]):
        ways = {"snow": [(0, -1, 0)], "cocoa": [FACES.get(block.get("facing"))]}.get(block.id)
        over = moved(cell, (0, 1, 0))
        trails = not ways and over in held and over not in loose
        ways = ways or [FACES[f] for f in FACES if block.get(f) == "true"] or [(0, 1, 0)]
        if not trails and not any(firm(moved(cell, way)) for way in ways):
            loose.add(cell)
    return loose


def trunks(trees, excerpt):
    """The species of each tree, and its x and z, going by the first of its cells."""
    firsts = trees.cells[np.unique(trees.owner, return_index=True)[1]]
    x, _, z = np.unravel_index(firsts, excerpt.grid.shape)
    species = tuple(species_of(excerpt.palette[n]) for n in excerpt.grid.flat[firsts])
    return species, list(zip(x.tolist(), z.tolist(), strict=True))
