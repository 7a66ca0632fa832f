"""Where the entities of a `place` line could go."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import Array, coordinates, squared_distances
from levelc.base.dice import Dice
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

    An option is a row of `cells`: a cell and its mirror image, or else one cell twice.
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
        self.suitable, twins = len(free), free
        width, count = world.size[0], world.terrain.cells.size
        if line.mirrored:
            span = width - 1 - 2 * (free // (count // width))
            twins = free + span * (count // width)
            span = np.minimum(span, width - span) if world.wrap[0] else span
            paired = np.isin(twins, free) & (free <= twins)
            paired &= (span == 0) | (span * ONE >= line.apart)
            free, twins = free[paired], twins[paired]
        # Each cell has its own rank, so that changing one doesn't reorder the others.
        rank = dice.fork("rank").below_at(1 << 31, free)
        order = np.argsort(rank, kind="stable")[: max(MOST_OPTIONS, 3 * line.number)]
        self.cells: Array = np.column_stack([free, twins])[order]
        self.weights: list[int] = (1 + (self.cells[:, 0] != self.cells[:, 1])).tolist()
        self.clashes: Array = np.zeros((len(order), len(order)), dtype=bool)
        if line.apart:
            for side in range(1 + line.mirrored):
                squares = squared_distances(
                    self.cells[:, 0], self.cells[:, side], world.size, world.wrap
                )
                self.clashes |= squares * ONE**2 < line.apart**2
            np.fill_diagonal(self.clashes, False)

    def promote(self, cells: Sequence[int]) -> None:
        """Move the options with these cells to the front of the order."""
        order = np.argsort([cell not in cells for cell in self.cells[:, 0].tolist()], kind="stable")
        self.cells, self.clashes = self.cells[order], self.clashes[np.ix_(order, order)]
        self.weights = [self.weights[option] for option in order.tolist()]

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
