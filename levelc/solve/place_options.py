"""Where the entities of a `place` line could go."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy

import numpy as np

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import Array, coordinates, displacement, places_in, squared_distances
from levelc.base.dice import Dice
from levelc.language.place_sets import matching_sets
from levelc.language.program import PlaceLine
from levelc.model.level import Tile
from levelc.model.selection import ENTITIES, MOVEMENT_TRAITS, SOLID, Op
from levelc.query.world import World

MOST_OPTIONS = 256  # Or three for each entity, if that is more.
PACKINGS = 14


def _is_plain(tile: Tile) -> bool:
    """Whether a body moves through it as through air, in every state."""
    every = tile.traits.union(*(traits for _, traits in tile.when))
    return every.isdisjoint(MOVEMENT_TRAITS)


class PlaceOptions:
    """The options of one line, in the seed's order.

    An option is a row of `cells`: a cell and its copies. As many as its weight differ, and
    the rest repeat the first.
    """

    def __init__(self, line: PlaceLine, world: World, dice: Dice) -> None:
        self.line, self.world, self._dice = line, world, dice
        # Never inside a wall, and on a ladder, a door or the like only if the line names it.
        tiles, traits = line.on.named(Op.TILE), line.on.named(Op.TRAIT)
        fit = [
            SOLID not in t.traits and (_is_plain(t) or t.name in tiles or bool(t.traits & traits))
            for t in world.setting.tiles
        ]
        free = world.members(line.on).cells
        free = free[
            (world.at(ENTITIES, free) == 0) & (world.terrain.holding(np.array(fit), free) != 0)
        ]
        self.suitable = len(free)
        sets, weights = matching_sets(free, line.copying, world.geometry)
        usable = (sets[:, 0] == free) & (weights <= line.number)
        if line.copying:
            at = coordinates(sets, world.size)
            squares = (displacement(at[:, :1], at, world.size, world.wrap) ** 2).sum(axis=2)
            is_spaced = (squares == 0) | (squares * ONE**2 >= line.apart**2)
            usable &= ((places_in(free, sets) >= 0) & is_spaced).all(axis=1)
        sets, weights = sets[usable], weights[usable]
        # Each cell has its own rank, so that changing one doesn't reorder the others.
        order = np.argsort(dice.fork("rank").below_at(1 << 31, sets[:, 0]), kind="stable")
        most = max(MOST_OPTIONS, 3 * line.number)
        # The smaller sets are few, and a number that isn't of whole sets can't do without them.
        is_needed = (weights[order] < line.set_size) & (line.number % line.set_size > 0)
        order = order[(np.arange(len(order)) < most) | (is_needed & (is_needed.cumsum() <= most))]
        self.cells: Array = sets[order]
        self.weights: list[int] = weights[order].tolist()
        self.clashes: Array = np.zeros((len(order), len(order)), dtype=bool)
        if line.apart:
            for copies in self.cells.T:
                squares = squared_distances(self.cells[:, 0], copies, world.size, world.wrap)
                self.clashes |= squares * ONE**2 < line.apart**2
            np.fill_diagonal(self.clashes, False)

    def promote(self, cells: Sequence[int]) -> None:
        """Move the options with these cells to the front of the order."""
        order = np.argsort([cell not in cells for cell in self.cells[:, 0].tolist()], kind="stable")
        self.cells, self.clashes = self.cells[order], self.clashes[np.ix_(order, order)]
        self.weights = [self.weights[option] for option in order.tolist()]

    def first(self, count: int) -> PlaceOptions:
        """The same line with fewer options."""
        fewer = copy(self)
        fewer.cells, fewer.weights = self.cells[:count], self.weights[:count]
        fewer.clashes = self.clashes[:count, :count]
        return fewer

    def slots(self) -> list[Array]:
        """For each entity, or matching set of them, the cells that it may take."""
        found, wanted, weights = list[Array](), self.line.number, np.array(self.weights)
        for weight in sorted(set(self.weights), reverse=True):
            found += [self.cells[weights == weight, :weight]] * (wanted // weight)
            wanted %= weight
        return found + [self.cells[:0, :1]] * wanted

    def greedy(self, order: Array, blocked: Array) -> list[int] | None:
        """Take each option in turn that still can be. None if that leaves too few."""
        blocked, taken, wanted = blocked.copy(), [], self.line.number
        for option in order.tolist():
            if not blocked[option] and self.weights[option] <= wanted:
                taken.append(option)
                blocked |= self.clashes[option]
                if not (wanted := wanted - self.weights[option]):
                    return taken
        return None

    @property
    def shortage(self) -> str:
        kind, number = self.line.kind, self.line.number
        if not self.suitable:
            return f"no cell was left for `{kind}`: {self._obstacle()}"
        spaced = "" if self.suitable < number else ", as spaced and mirrored"
        return f"{self.suitable} cells were selected for `{kind}`: too few for {number}{spaced}"

    def _obstacle(self) -> str:
        """Why none of the selected cells suits."""
        world = self.world
        tops = "; the cells on top of tiles are `ground`" * (not world.setting.top_down)
        if not len(cells := world.members(self.line.on).cells):
            return "the line selects none" + tops * bool(self.line.on.named(Op.TILE))
        if not len(cells := cells[world.at(ENTITIES, cells) == 0]):
            return "all that the line selects hold entities"
        tile = world.setting.tiles[int(np.bincount(world.terrain.cells.take(cells)).argmax())]
        if SOLID not in tile.traits:
            return f"to place on `{tile.name}`, name it after `on`"
        return f"the line selects `{tile.name}`, which is solid{tops}"

    def can_be_packed(self) -> bool:
        """Proving that entities can't be packed can take for ever, so a few tries decide it."""
        count = len(self.cells)
        x, y, _ = coordinates(self.cells[:, 0], self.world.size).T
        orders = [np.arange(count), np.lexsort((y, x)), np.lexsort((x, y))]
        dice, unblocked = self._dice.fork("packing"), np.zeros(count, dtype=bool)
        return any(
            self.greedy(orders[tried] if tried < len(orders) else dice.order(count), unblocked)
            for tried in range(PACKINGS)
        )
