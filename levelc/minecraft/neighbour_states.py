"""The states that the game gives to blocks by their neighbours. A pasted file gets no updates."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from levelc.algorithms.grid import Array, Vec, cell_at, looked_up, vec
from levelc.base.errors import InputError
from levelc.minecraft.catalogue import completed, entry_of, form_of, is_known, tile_of
from levelc.minecraft.kept_contents import keeps_contents, showing_contents
from levelc.minecraft.rotation import COMPASS, STEPS, clockwise
from levelc.model.block import Block, parse
from levelc.model.level import Level, Setting, Tile

_AIR = Block("air")
_AROUND = [STEPS[side] for side in COMPASS]
_UP = STEPS["up"]
_INNER = (slice(1, -1),) * 3
_SHAPED = ("door", "bed", "tall_plant", "chest", "stairs", "gate", "fence", "pane", "wall")
# Full cubes that fences, panes and walls don't join.
_SHUNNED = ("_leaves", "shulker_box", "pumpkin", "jack_o_lantern", "melon", "barrier")
# What a wall raises its post for.
_ON_POSTS = ("torch", "sign", "banner", "lantern", "pot", "fence", "rod", "post", "candle", "small")


def partner(block: Block) -> tuple[Vec, Block] | None:
    """The offset and the state of the second half, for a block that is the first of two."""
    form, state = form_of(block), completed(block)
    if form in ("door", "tall_plant") and state.get("half") == "lower":
        return _UP, block.having(half="upper")
    if form == "bed" and state.get("part") == "foot" and state.get("facing") in COMPASS:
        return STEPS[state.get("facing")], block.having(part="head")
    return None


def block_of(tile: Tile) -> Block | None:
    """None for a tile that a grammar declared itself."""
    try:
        block = parse(tile.name)
    except InputError:
        return None
    return block if ":" in block.id or is_known(block.id) else None


def _facing(block: Block) -> str:
    """Sideways, whatever a damaged file says."""
    return facing if (facing := completed(block).get("facing")) in COMPASS else "north"


def is_full(block: Block, face: str) -> bool:
    """Whether the block covers the whole of that side of its cell."""
    form, state = form_of(block), completed(block)
    if form == "stairs":
        if face not in COMPASS:
            return (state.get("half") == "top") == (face == "up")
        shape, back = state.get("shape"), _facing(block)
        if shape.startswith("inner"):
            return face in (back, clockwise(back, 1 if shape == "inner_right" else -1))
        return shape == "straight" and face == back
    if form == "slab":
        return state.get("type") in ("double", {"up": "top", "down": "bottom"}.get(face))
    if form == "trapdoor" and state.get("open") == "true":
        return face == clockwise(_facing(block), 2)
    if form == "door":
        quarters = 2 if state.get("open") != "true" else 1 if state.get("hinge") == "right" else -1
        return face == clockwise(_facing(block), quarters)
    return form in ("cube", "clear", "unseen")


def _joins(block: Block, other: Block, side: str) -> bool:
    form, other_form = form_of(block), form_of(other)
    if other_form == "gate":
        return form != "pane" and _facing(other) not in (side, clockwise(side, 2))
    if form == other_form == "fence":
        return (block.id == "nether_brick_fence") == (other.id == "nether_brick_fence")
    if form != "fence" and other_form in ("pane", "wall"):
        return True
    return is_full(other, clockwise(side, 2)) and not other.id.endswith(_SHUNNED)


def _flag(value: bool) -> str:
    return "true" if value else "false"


def _whole(block: Block, above: Block, below: Block, *around: Block) -> Block:
    state = completed(block)
    if form_of(block) == "bed":
        key, facing = "part", _facing(block)
        towards = facing if state.get(key) == "foot" else clockwise(facing, 2)
        other = completed(around[COMPASS.index(towards)])
        if other.get("facing") != facing:
            return _AIR
    else:
        key = "half"
        other = completed(above if state.get(key) == "lower" else below)
    return block if other.id == block.id and other.get(key) != state.get(key) else _AIR


def _cornered(block: Block, *around: Block) -> Block:
    facing, half = _facing(block), completed(block).get("half")

    def stair_facing(quarters: int) -> str | None:
        other = around[COMPASS.index(clockwise(facing, quarters))]
        is_alike = form_of(other) == "stairs" and completed(other).get("half") == half
        return _facing(other) if is_alike else None

    # A corner isn't made where it would break a straight run.
    for kind, looking, run in (("outer", 0, -1), ("inner", 2, 1)):
        for hand, turn in (("left", -1), ("right", 1)):
            meets = stair_facing(looking) == clockwise(facing, turn)
            if meets and stair_facing(run * turn) != facing:
                return block.having(shape=f"{kind}_{hand}")
    return block.having(shape="straight") if block.get("shape") else block


def _joined(block: Block, *around: Block) -> Block:
    sides = zip(COMPASS, around, strict=True)
    return block.having(**{side: _flag(_joins(block, other, side)) for side, other in sides})


def _walled(block: Block, above: Block, *around: Block) -> Block:
    over, is_covered = completed(above), is_full(above, "down")
    heights = {}
    for side, other in zip(COMPASS, around, strict=True):
        continues = form_of(above) in ("wall", "pane") and over.get(side) not in ("none", "false")
        height = "tall" if is_covered or continues else "low"
        heights[side] = height if _joins(block, other, side) else "none"
    north, east, south, west = heights.values()
    is_straight = (north == "none") == (south == "none") and (east == "none") == (west == "none")
    if (form_of(above) == "wall" and over.get("up") == "true") or not is_straight:
        has_post = True
    elif north == south == "tall" or east == west == "tall":
        has_post = False
    else:
        has_post = north == east == "none" or is_covered or form_of(above) in _ON_POSTS
    return block.having(up=_flag(has_post), **heights)


def _in_wall(block: Block, *around: Block) -> Block:
    ends = (around[COMPASS.index(clockwise(_facing(block), turn))] for turn in (-1, 1))
    return block.having(in_wall="true") if any(form_of(end) == "wall" for end in ends) else block


class Finisher:
    """Each rule runs once for each distinct neighbourhood, however many cells have it."""

    def __init__(self, setting: Setting, grid: Array, base: Array | None = None) -> None:
        """Cells that are still as in `base` are left alone."""
        self.tiles = list(setting.tiles)
        self.numbers = dict(setting.tile_numbers)
        self.blocks = [
            block_of(tile) or (Block("stone") if "solid" in tile.traits else _AIR)
            for tile in self.tiles
        ]
        shaped = looked_up(np.array([form_of(block) in _SHAPED for block in self.blocks]), grid)
        self.grid = np.full(np.add(grid.shape, 2), self.number(_AIR), np.uint16)
        self.grid[_INNER] = grid
        x, y, z = np.unravel_index(np.flatnonzero(shaped), grid.shape)
        cells = np.ravel_multi_index((x + 1, y + 1, z + 1), self.grid.shape)
        self._open = cells if base is None else cells[grid[x, y, z] != base[x, y, z]]
        self.cells = self.grid.reshape(-1)

    def number(self, block: Block) -> int:
        if (name := str(block)) not in self.numbers:
            self.numbers[name] = len(self.tiles)
            self.tiles.append(tile_of(block))
            self.blocks.append(block)
        return self.numbers[name]

    def stride(self, step: Vec) -> int:
        return cell_at(step, vec(self.grid.shape))

    def of_form(self, *forms: str) -> Array:
        wanted = np.array([form_of(block) in forms for block in self.blocks])
        cells: Array = self._open[wanted[self.cells[self._open]]]
        return cells

    def change(self, cell: int, block: Block) -> None:
        if block != self.blocks[self.cells[cell]]:
            self.cells[cell] = self.number(block)

    def apply(self, cells: Array, rule: Callable[..., Block], steps: Sequence[Vec]) -> None:
        if not len(cells):
            return
        offsets = np.array([0, *map(self.stride, steps)])
        seen, which = np.unique(self.cells[cells[:, None] + offsets], axis=0, return_inverse=True)
        numbers = []
        for row in seen.tolist():
            block = rule(*(self.blocks[number] for number in row))
            numbers.append(row[0] if block == self.blocks[row[0]] else self.number(block))
        self.cells[cells] = np.array(numbers)[which.ravel()]

    def pair(self, form: str, key: str, respected: tuple[str, ...]) -> None:
        """Two alike, side by side, become the left and the right of one."""
        free = {}
        for cell in self.of_form(form).tolist():
            block = self.blocks[self.cells[cell]]
            if block.get(key) not in respected and key in entry_of(block.id).properties:
                free[cell] = block
        rights = {cell: self.stride(STEPS[clockwise(_facing(b))]) for cell, b in free.items()}
        # From the left, so that a row of four is two pairs.
        for cell in sorted(free, key=lambda cell: cell * rights[cell]):
            block, other = free.get(cell), free.get(beside := cell + rights[cell])
            if not block or not other or _pairing(block) != _pairing(other):
                continue
            if (block.get(key), other.get(key)) != ("right", "left"):
                self.change(cell, free.pop(cell).having(**{key: "left"}))
                self.change(beside, free.pop(beside).having(**{key: "right"}))

    def show_contents(self, base: Array) -> None:
        """A lectern that only turns keeps its book, and must still say that it has one."""
        grid = self.grid[_INNER]
        shows = np.array([showing_contents(block, _AIR) != _AIR for block in self.blocks])
        for at in map(vec, np.argwhere(looked_up(shows, base)) if shows.any() else ()):
            old, new = self.blocks[base[at]], self.blocks[grid[at]]
            if keeps_contents(old, new) and (shown := showing_contents(old, new)) != new:
                grid[at] = self.number(shown)

    def finish(self) -> Array:
        self.apply(
            self.of_form("door", "bed", "tall_plant"), _whole, [_UP, STEPS["down"], *_AROUND]
        )
        self.pair("door", "hinge", ())  # A mirrored scope gives both doors the same hinge.
        self.pair("chest", "type", ("single", "left", "right"))
        self.apply(self.of_form("chest"), _unpaired, _AROUND)
        self.apply(self.of_form("stairs"), _cornered, _AROUND)
        self.apply(self.of_form("gate"), _in_wall, _AROUND)
        self.apply(self.of_form("fence", "pane"), _joined, _AROUND)
        walls = self.of_form("wall")
        heights = np.unravel_index(walls, self.grid.shape)[1]
        for y in sorted(set(heights.tolist()), reverse=True):  # A wall follows the one above it.
            self.apply(walls[heights == y], _walled, [_UP, *_AROUND])
        return np.ascontiguousarray(self.grid[_INNER])


def _pairing(block: Block) -> tuple[str, str, str]:
    return block.id, _facing(block), completed(block).get("half")


def _unpaired(block: Block, *around: Block) -> Block:
    """Half a double chest becomes a single one."""
    if (hand := block.get("type")) not in ("left", "right"):
        return block
    other = around[COMPASS.index(clockwise(_facing(block), 1 if hand == "left" else -1))]
    fits = _pairing(other) == _pairing(block) and {hand, other.get("type")} == {"left", "right"}
    return block if fits else block.having(type="single")


def finished(level: Level) -> Level:
    """With blocks joined to their neighbours, and with no half of a door, a bed or a plant.

    Blocks that were there before the build stay as they are, and tiles keep their numbers.
    """
    work = Finisher(level.setting, level.grid, level.base.grid if level.base else None)
    if level.base:
        work.show_contents(level.base.grid)
    grid = work.finish()
    return replace(level, setting=replace(level.setting, tiles=tuple(work.tiles)), grid=grid)
