"""What the cells of a level offer to a body, and which moves it has there."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache, partial, reduce

import numpy as np

from levelc.algorithms.grid import Array, Vec, looked_up, neighbour, padded
from levelc.algorithms.logic import FALSE, MASK, TRUE
from levelc.minecraft.catalogue import BlockShape
from levelc.model.level import PLAYER, WALKER
from levelc.model.selection import (
    BOUNCY,
    CLIMBABLE,
    CROSSED_X,
    CROSSED_Z,
    DEADLY,
    HEADINGS,
    LIQUID,
    ONE_WAY,
    SLIPPERY,
    SOLID,
    TALL,
)
from levelc.model.terrain import Terrain
from levelc.movement import move as needs
from levelc.movement import player, runner, walker
from levelc.movement.move import ANYWHERE, NOWHERE, Move, MoveSet
from levelc.movement.paths import DEPTH
from levelc.movement.physics import Physics

DEEPEST_FALL = 128
_NO_WRAP = (False, False, False)


def physics_of(terrain: Terrain) -> Physics:
    return Physics(**terrain.setting.movement.constants)


def _able(terrain: Terrain) -> Physics:
    """With every mechanic that the body has in any state."""
    return Physics(**{key: n for constants in terrain.movements for key, n in constants.items()})


def moves_in(terrain: Terrain) -> MoveSet:
    def repertoire(constants: Mapping[str, int]) -> MoveSet:
        if terrain.setting.movement.kind == WALKER:
            return walker.repertoire(constants["speed"], "diagonal" in constants)
        if terrain.setting.movement.kind == PLAYER:
            return player.repertoire(constants["speed"], constants["safe_drop"])
        deepest = max(DEPTH, min(DEEPEST_FALL, terrain.size[1]))
        return runner.repertoire(Physics(**constants), deepest)

    moves = _united(tuple(map(repertoire, terrain.movements)))
    if not (learnt := terrain.setting.learnt):
        return moves
    more = MoveSet([*moves.listed, *(move for _, move in learnt)], moves.reach)
    usual = [ANYWHERE] * len(moves.listed)
    more.only_from = np.array(
        [*usual, *(cell for cell, _ in learnt), *usual, *[NOWHERE] * len(learnt)]
    )
    return more


@lru_cache(maxsize=8)
def _united(repertoires: tuple[MoveSet, ...]) -> MoveSet:
    """The moves of several movements, each marked with those that can make it."""
    if len(repertoires) == 1:
        return repertoires[0]
    found: dict[object, tuple[Move, int]] = {}
    for variant, moves in enumerate(repertoires):
        for move in moves.listed:
            timing = move.frames, move.speed, move.script
            key = (move.dx, move.dy, *timing, *move.needs, *move.trail.heights[:3])
            found[key] = move, found.get(key, (move, 0))[1] | 1 << variant
    listed, variants = zip(*found.values(), strict=True)
    return MoveSet(listed, min(r.reach for r in repertoires), repertoires[0].mirrored, variants)


def _beneath(cells: Array) -> Array:
    return neighbour(cells, (0, -1, 0), _NO_WRAP)


def _overhead(cells: Array, rows: int = 1) -> Array:
    return neighbour(cells, (0, rows, 0), _NO_WRAP)


def _is_ladder(facing: str, build: BlockShape) -> bool:
    return build.ladder == facing


def _is_hatch(facing: str, build: BlockShape) -> bool:
    return build.hatch == facing


def is_packed(terrain: Terrain) -> bool:
    """Decided blocks may be millions, so their layers hold eight cells to a byte, along z."""
    setting = terrain.setting
    return setting.movement.kind == PLAYER and not (terrain.overlays or setting.states)


class Footing:
    """Conditions for each kind of need, over the level and a margin round it.

    Beyond an edge that doesn't wrap, the sides are walls, the sky is open and the depths kill.
    From above, all that lies beyond is wall. `joins` holds for places that can be walked from.
    """

    def __init__(self, terrain: Terrain, before: Vec = (0, 0, 0), after: Vec = (0, 0, 0)) -> None:
        self._logic, wrap, top_down = terrain.logic, terrain.setting.wrap, terrain.setting.top_down
        is_player = terrain.setting.movement.kind == PLAYER
        rows = 1 if top_down else 2 if is_player else physics_of(terrain).rows
        self.before: Vec = (before[0], before[1] + 1, before[2])
        after = (after[0], after[1] + rows, after[2])
        self.inside = tuple(slice(b, b + n) for b, n in zip(self.before, terrain.size, strict=True))

        builds, build_of = (
            player.distinct_builds(terrain.setting) if is_player else ([], np.zeros(0, int))
        )

        setting = terrain.setting
        self.is_packed = is_packed(terrain)
        on = self._on = 255 if self.is_packed else TRUE
        if self.is_packed:
            tiles = np.asarray(terrain.cells, np.uint16)
            tiles = padded(tiles, self.before, after, wrap, len(setting.tiles))

        def holding(marked: Array) -> Array:
            if not self.is_packed:
                return padded(terrain.holding(marked), self.before, after, wrap, FALSE)
            if not marked.any():
                return np.zeros((*tiles.shape[:2], -(-tiles.shape[2] // 8)), MASK)
            return np.packbits(looked_up(np.append(marked, False), tiles), axis=2)

        def built(fits: Callable[[BlockShape], object]) -> Array:
            return holding(np.array([bool(fits(build)) for build in builds])[build_of])

        def having(trait: str) -> Array:
            if self.is_packed:
                cells = holding(setting.having(trait))
            else:
                outside = TRUE if top_down and trait == SOLID else FALSE
                cells = padded(terrain.having(trait), self.before, after, wrap, outside)
            if trait == SOLID and not wrap[0]:
                cells[: self.inside[0].start] = cells[self.inside[0].stop :] = on
            if trait == DEADLY and not wrap[1]:
                cells[:, : self.inside[1].start] = on
            return cells

        solid, deadly = having(SOLID), having(DEADLY)
        clear = self._all(solid ^ on, deadly ^ on, *([having(LIQUID) ^ on] if is_player else []))
        self._layers = {needs.CLEAR: clear, needs.WALL: self._all(solid, deadly ^ on)}
        if is_player:
            rests, floor, room = self._among_blocks(having, built)
        else:
            rests, floor = (
                self._from_above(having) if top_down else self._from_side(having, _able(terrain))
            )
            room = self._all(clear, *(_overhead(clear, row) for row in range(1, rows)))
        # Layers that nothing needs stay untouched zeros, which take no memory.
        kind = np.result_type(*self._layers.values())
        self.layers: Array = np.zeros((max(self._layers) + 1, *clear.shape), kind)
        for need, layer in self._layers.items():
            self.layers[need] = layer
        self._places, self._ground = self._all(room, rests), self._all(room, floor)
        self._falls = self._all(room, rests ^ on)
        self._joins = self._all(room, self._layers.get(needs.STAND, self._layers[needs.FOOT]))
        self._gates = [cell for piece in terrain.changing for cell in piece.cells]
        self._rows, self._wrap = rows, wrap
        self._layers.clear()

    def _unpacked(self, layer: Array) -> Array:
        """A layer's cells, without the margin."""
        whole = np.unpackbits(layer, axis=2) if self.is_packed else layer
        return np.array(whole[self.inside])

    @property
    def places(self) -> Array:
        return self._unpacked(self._places)

    @cached_property
    def ground(self) -> Array:
        return self._unpacked(self._ground)

    @cached_property
    def falls(self) -> Array:
        return self._unpacked(self._falls)

    @cached_property
    def open_below(self) -> Array:
        return self._unpacked(self.layers[needs.DROP])

    @property
    def joins(self) -> Array:
        joins = self._unpacked(self._joins)
        # A gate is a ledge of its own, or nothing would be seen to pass through it.
        gates = np.zeros(joins.shape, dtype=bool)
        gates.flat[self._gates] = True
        for row in range(self._rows if self._gates else 0):
            joins[neighbour(gates, (0, row, 0), self._wrap)] = FALSE
        return joins

    def _beside(self, layer: Array, dx: int, dz: int) -> Array:
        if not (self.is_packed and dz):
            return neighbour(layer, (dx, 0, dz), _NO_WRAP)
        carried = neighbour(layer, (0, 0, dz), _NO_WRAP)
        found: Array = layer << 1 | carried >> 7 if dz > 0 else layer >> 1 | carried << 7
        return found

    def _all(self, *conditions: Array) -> Array:
        return reduce(self._logic.both, conditions)

    def _from_above(self, having: Callable[[str], Array]) -> tuple[Array, Array]:
        """Fills in the layers. Returns where a body rests, and where it does so on a floor."""
        clear, headed = self._layers[needs.CLEAR], [having(trait) for trait in HEADINGS]
        self._layers[needs.FOOT] = self._all(clear, *(cells ^ 1 for cells in headed))
        for need, own in zip(needs.CROSSED, headed, strict=True):
            self._layers[need] = self._all(clear, *(c ^ 1 for c in headed if c is not own))
        return np.ones_like(clear), np.ones_like(clear)

    def _among_blocks(
        self,
        having: Callable[[str], Array],
        built: Callable[[Callable[[BlockShape], object]], Array],
    ) -> tuple[Array, Array, Array]:
        """The same, and where there is room for a body."""
        layers, both, either = self._layers, self._all, self._logic.either
        on = self._on
        wall, tall, carpet = layers[needs.WALL], having(TALL), built(lambda b: b.is_carpet)
        doors = [having(CROSSED_X), having(CROSSED_Z)]
        doorless = both(doors[0] ^ on, doors[1] ^ on)

        # A fence or a gate reaches into the cell above it.
        settled = _beneath(both(doorless, either(layers[needs.CLEAR], both(wall, tall ^ on))))
        # A jump may end a little way into the cell above those that it needs.
        cool = both(layers[needs.CLEAR], _overhead(built(lambda b: b.burns)) ^ on)
        # Feet may be in a carpet's cell, but nothing passes down through it.
        clear, carpet = both(cool, carpet ^ on), both(cool, carpet, settled)
        feet = layers[needs.CLEAR] = either(clear, carpet)
        ladder = layers[needs.LADDER] = both(having(CLIMBABLE), clear, settled)
        scorched = both(built(lambda b: b.top <= 3), _beneath(having(DEADLY)))
        block = both(wall, tall ^ on, scorched ^ on)
        bare = layers[needs.BARE] = both(_beneath(block), clear)
        floor = either(bare, carpet)

        def standing(fits: Callable[[BlockShape], bool]) -> Array:
            return both(bare, _beneath(built(fits)))

        whole = either(carpet, ladder)
        layers[needs.SUNK] = standing(lambda b: b.top <= 8)
        layers[needs.HALF] = either(carpet, standing(lambda b: b.top >= 8 and not b.is_wet))
        layers[needs.FULL] = either(whole, standing(lambda b: b.top >= 14))
        layers[needs.WHOLE] = either(whole, standing(lambda b: b.top == 16))

        lintel = both(wall, built(lambda b: b.underside >= 8))
        backing = both(wall, built(lambda b: b.top >= 14 and not b.underside))
        hatch = np.zeros_like(clear)
        for facing, (dx, dz) in player.FACINGS.items():
            rungs = built(partial(_is_ladder, facing))
            if rungs.any():
                # A ladder with nothing behind it bars that side, as a door does.
                loose = both(rungs, self._beside(backing, -dx, -dz) ^ on)
                doors[abs(dx)] = either(doors[abs(dx)], loose)
                flap = built(partial(_is_hatch, facing))
                hatch = either(hatch, both(flap, _beneath(both(rungs, ladder))))
        layers[needs.HATCH] = hatch
        for axis, barred in enumerate(doors[::-1]):
            layers[needs.ENTERED[axis]] = both(feet, barred ^ on)
            along = layers[needs.ALONG[axis]] = both(clear, barred ^ on)
            layers[needs.HEADROOM[axis]] = either(along, lintel)

        free = both(doors[0] ^ on, doors[1] ^ on)
        layers[needs.FOOT] = both(floor, free, _overhead(both(free, clear)))
        head = either(_overhead(clear), both(layers[needs.SUNK], _overhead(lintel)))
        return either(floor, ladder), floor, both(feet, head)

    def _from_side(self, having: Callable[[str], Array], physics: Physics) -> tuple[Array, Array]:
        layers, both, either = self._layers, self._all, self._logic.either
        clear, wall = layers[needs.CLEAR], layers[needs.WALL]
        ladder = layers[needs.LADDER] = both(having(CLIMBABLE), clear)
        one_way = both(having(ONE_WAY), clear)
        platform = either(one_way, both(ladder, _overhead(ladder) ^ 1))
        floor = _beneath(either(wall, platform))
        layers[needs.DROP] = both(clear, _beneath(platform) ^ 1)
        rests = layers[needs.FOOT] = either(floor, ladder)
        thin = _beneath(both(one_way, ladder ^ 1)) if physics.drop else np.zeros_like(clear)
        if physics.swim or physics.ice or physics.spring:
            water, ice, spring = (
                having(trait) * bool(constant)
                for trait, constant in (
                    (LIQUID, physics.swim),
                    (SLIPPERY, physics.ice),
                    (BOUNCY, physics.spring),
                )
            )
            water = both(water, clear)
            layers[needs.WATER] = both(water, ladder ^ 1)  # On a ladder, it climbs instead.
            layers[needs.DEEP] = both(water, _overhead(water))
            layers[needs.SHALLOW] = both(clear, layers[needs.DEEP] ^ 1)
            layers[needs.DROP] = both(layers[needs.DROP], water ^ 1)
            spring = layers[needs.SPRING] = both(floor, _beneath(spring), water ^ 1)
            rests = either(rests, water)
            layers[needs.STAND] = both(rests, spring ^ 1)
            layers[needs.DRY] = both(layers[needs.STAND], water ^ 1)
            layers[needs.FOOT] = both(layers[needs.DRY], both(floor, _beneath(ice)) ^ 1)
            thin = both(thin, layers[needs.DRY], _beneath(water) ^ 1)
            floor = both(floor, spring ^ 1)
        if physics.drop:
            layers[needs.THIN] = thin
        return rests, floor
