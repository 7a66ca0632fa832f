"""Cutting a level into the templates and commands with which a data pack places it.

Before 1.21.5 the game updates whatever it places, and drops a torch whose wall isn't there yet.
So all that stands by itself goes in first, then liquids, then the details, and last the mobs.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import groupby, product
from typing import NamedTuple

import numpy as np
from nbtlib import Double, List

from levelc.algorithms.grid import Array, Vec, vec
from levelc.base.errors import InputError
from levelc.export.formats.structure_file import structure
from levelc.export.worlds.site_entities import with_site_entities
from levelc.minecraft import nbt
from levelc.minecraft.block_export import VOID, Export
from levelc.minecraft.catalogue import form_of
from levelc.minecraft.items import bare, since
from levelc.minecraft.kept_contents import keeps_contents
from levelc.minecraft.mobs import Mob, mobs_of
from levelc.minecraft.nbt import Tag
from levelc.minecraft.support import fluid_in
from levelc.model.block import Block, parse
from levelc.model.level import Level
from levelc.sources.worlds.block_contents import block_contents
from levelc.sources.worlds.opener import is_save, located

_SIDE = 32  # Of a template, in columns, and of a `fill`, which may cover 32,768 blocks.
_SHELL, _LIQUID, _DETAIL, _NEVER = range(4)
_FREE_STANDING = (
    *("none", "cube", "clear", "unseen", "sunken", "slab", "stairs", "half", "fence", "gate"),
    *("pane", "wall", "rod", "trapdoor", "chest", "tub", "lectern", "anvil", "shelf", "campfire"),
)
_AIR = Block("minecraft:air")
_COMMAND_WORK = 10


class Part(NamedTuple):
    """One command's worth of the box from `low` to `high`: a template, or else one block all over.

    `work` estimates what it costs the game, in blocks of a template.
    """

    low: Vec
    high: Vec
    work: int
    template: bytes = b""
    block: str = ""


def has_own_place(level: Level) -> bool:
    """Whether it was built on land that a player can stand on."""
    site = level.base.site if level.base else None
    return bool(site and (site.gdmc or (site.world and is_save(located(site.world)[0]))))


def _pass_of(block: Block) -> int:
    if block.id == "structure_void":
        return _NEVER
    form = form_of(block)
    return _SHELL if form in _FREE_STANDING else _LIQUID if form == "liquid" else _DETAIL


def _is_ground(block: Block) -> bool:
    return block.id == "air" or (form_of(block) == "cube" and not block.properties)


def _near(wet: Array) -> Array:
    """The cells in, beside or beneath those marked, or the unknown land round the level."""
    wide = np.pad(wet, 1, constant_values=True)
    sides = wide[2:, 1:-1, 1:-1] | wide[:-2, 1:-1, 1:-1] | wide[1:-1, 1:-1, 2:]
    near: Array = wet | sides | wide[1:-1, 1:-1, :-2] | wide[1:-1, 2:, 1:-1]
    return near


class Parts:
    """Positions are those of the world if `is_fixed`, and else count from the level's corner."""

    def __init__(self, level: Level) -> None:
        self._level, self.is_fixed = level, has_own_place(level)
        self._origin = level.origin if self.is_fixed else (0, 0, 0)
        export = Export(level, None if self.is_fixed else block_contents)
        self.version, self._data_version = export.version, export.data_version
        self._palette = [*export.palette, *(b for b in (_AIR, VOID) if b not in export.palette)]
        self._air, self._void = self._palette.index(_AIR), self._palette.index(VOID)
        self._states = export.states
        self._contents = {at: (id, data) for at, id, data in export.block_entities()}
        self._ground = self._table(_is_ground)
        self._passes = self._table(_pass_of)[self._states]
        # A template lets in any water that touches such a block, and that spreads to the next.
        soaks = self._table(lambda block: block.get("waterlogged") == "false")[self._states] > 0
        wet = self._table(lambda block: bool(fluid_in(block)))[self._states] > 0
        self._is_clear = np.zeros(level.size, bool)
        kept = self._compare_with_land(wet) if self.is_fixed else []
        if not self.is_fixed:  # No `fill` clears a layer with a void, so it may hold anything.
            wet |= (self._states == self._void).any(axis=(0, 2), keepdims=True)
        # A bed's halves may lie in two templates, and the game would drop the first.
        is_bed = self._table(lambda block: form_of(block) == "bed")[self._states] > 0
        self._is_single = is_bed | (soaks & _near(wet))
        for at in kept:  # `setblock` would empty it, and so would clearing its cell.
            self._is_single[at], self._passes[at] = False, _SHELL
        self._furnished = defaultdict[tuple[int, int], list[Vec]](list)
        for at in self._contents:
            self._furnished[at[0] // _SIDE, at[2] // _SIDE].append(at)

    def _table(self, test: Callable[[Block], int]) -> Array:
        return np.array([test(b._replace(id=bare(b.id))) for b in self._palette], np.uint8)

    def _compare_with_land(self, wet: Array) -> list[Vec]:
        """Leaves out what doesn't change. Gives the blocks that must keep what they hold."""
        assert self._level.base
        base, grid, kept = self._level.base.grid, self._level.grid, []
        blocks = [parse(tile.name) for tile in self._level.setting.tiles]
        wet |= np.array([bool(fluid_in(block)) for block in blocks])[base]
        self._is_clear = base == self._level.setting.air
        self._passes[base == grid] = _NEVER
        for at in list(self._contents):
            if base[at] == grid[at]:
                del self._contents[at]
            elif keeps_contents(blocks[base[at]], blocks[grid[at]]):
                del self._contents[at]
                kept.append(at)
        return kept

    def _columns(self) -> Iterator[tuple[slice, slice, slice]]:
        width, height, depth = self._level.size
        for x, z in product(range(0, width, _SIDE), range(0, depth, _SIDE)):
            across, down = slice(x, min(x + _SIDE, width)), slice(z, min(z + _SIDE, depth))
            yield across, slice(0, height), down

    def _part(
        self, low: Array, high: Array, work: int, template: bytes = b"", block: str = ""
    ) -> Part:
        return Part(vec(low + self._origin), vec(high + self._origin), work, template, block)

    def _template(self, states: Array, corner: Array, contents: dict[Vec, Tag]) -> Iterator[Part]:
        if not len(cells := np.argwhere(states != self._void)):
            return
        low, high = cells.min(axis=0), cells.max(axis=0)
        cut = states[tuple(map(slice, low, high + 1))]
        used, numbers = np.unique(cut, return_inverse=True)
        held = [(vec(at - low), id, data) for at, (id, data) in contents.items()]
        palette = [self._palette[number] for number in used.tolist()]
        data = structure(numbers.reshape(cut.shape), palette, held, (), self._data_version)
        yield self._part(corner + low, corner + high, len(cells), template=data)

    def _single(self, at: Vec) -> Part:
        block, entity = self._palette[self._states[at]], self._contents.get(at)
        data = nbt.as_command(entity[1]) if entity and entity[1] else ""
        if {"\n", "\r"} & set(data) and not since("1.21.5", self.version):
            raise InputError(
                f"the {bare(block.id)} at {at} holds text with a line break, which a command "
                f"can't hold in Minecraft {self.version}",
                hints=["move it away from water and the level's edge, or write a .schem"],
            )
        text = str(block) + data.replace("\n", "\\n").replace("\r", "\\r")
        return self._part(np.array(at), np.array(at), _COMMAND_WORK, block=text)

    def _states_in(self, box: tuple[slice, ...], which: int) -> Array:
        """What a pass's template has there. The first clears the cells that are filled later."""
        passes = self._passes[box]
        states = np.where((passes == which) & ~self._is_single[box], self._states[box], self._void)
        if which == _SHELL:
            states[(states == self._void) & (passes != _NEVER) & ~self._is_clear[box]] = self._air
        return states

    def _layers(self, box: tuple[slice, ...]) -> list[int]:
        """The state to `fill` each layer with, so that no template lists the sky or the rock."""
        states, ground, found = self._states_in(box, _SHELL), self._ground, []
        for layer in states.transpose(1, 0, 2):
            counts = np.bincount(layer.ravel(), minlength=len(ground))
            best = int((counts * ground).argmax())
            fill = best if 2 * counts[best] * ground[best] > layer.size else self._air
            found.append(self._void if counts[self._void] else fill)
        return found

    def _fills(self, box: tuple[slice, ...], layers: list[int]) -> Iterator[Part]:
        across, _, down = box
        for (state, _), run in groupby(range(len(layers)), lambda y: (layers[y], y // _SIDE)):
            ys = list(run)
            low = np.array([across.start, ys[0], down.start])
            high = np.array([across.stop - 1, ys[-1], down.stop - 1])
            if state != self._void:
                work = _COMMAND_WORK + int((high - low + 1).prod()) // 4
                yield self._part(low, high, work, block=str(self._palette[state]))

    def _pass(self, box: tuple[slice, ...], which: int, layers: list[int]) -> Iterator[Part]:
        corner, states = np.array([side.start for side in box]), self._states_in(box, which)
        is_now, is_single = self._passes[box] == which, self._is_single[box]
        contents = {
            vec(at - corner): self._contents[at]
            for at in self._furnished[corner[0] // _SIDE, corner[2] // _SIDE]
            if self._passes[at] == which and not self._is_single[at]
        }
        if which == _SHELL and layers:
            is_filled = states == np.array(layers)[:, None]
            for at in contents:
                is_filled[at] = False
            states[is_filled] = self._void
        yield from self._template(states, corner, contents)
        singles = np.argwhere(is_now & is_single)
        for cell in singles[np.argsort(singles[:, 1], kind="stable")]:
            yield self._single(vec(cell + corner))

    def blocks(self) -> Iterator[list[Part]]:
        """Pass by pass."""
        boxes = list(self._columns())
        layers = [[] if self.is_fixed else self._layers(box) for box in boxes]
        pairs = list(zip(boxes, layers, strict=True))
        yield [part for box, own in pairs for part in self._fills(box, own)]
        for which in (_SHELL, _LIQUID, _DETAIL):
            yield [part for box, own in pairs for part in self._pass(box, which, own)]

    def mobs(self) -> Iterator[Part]:
        groups = defaultdict[tuple[int, int], list[Mob]](list)
        for mob in mobs_of(with_site_entities(self._level), self.version, self._origin):
            groups[mob.cell[0] // _SIDE, mob.cell[2] // _SIDE].append(mob)
        for group in groups.values():
            low, high = (end([mob.cell for mob in group], axis=0) for end in (np.min, np.max))
            mobs = [
                mob._replace(
                    cell=vec(mob.cell - low),
                    position=List[Double](np.subtract(mob.position, low).tolist()),
                )
                for mob in group
            ]
            nothing = np.zeros(high - low + 1, np.int32)
            data = structure(nothing, [VOID], (), mobs, self._data_version)
            yield Part(vec(low), vec(high), 100 * len(mobs), template=data)
