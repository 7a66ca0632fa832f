"""Writing a few changes back into a map, in its own format and its own tiles."""

from __future__ import annotations

import math
import os
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

from levelc.algorithms.grid import Array
from levelc.base.errors import InputError, Source
from levelc.model.devices import PATH
from levelc.model.entities import sort_of
from levelc.model.level import Kind, Level, Setting, Tile
from levelc.model.properties import spelt
from levelc.model.selection import AIR
from levelc.sources.maps import shapes
from levelc.sources.maps.changed_files import files_of
from levelc.sources.maps.documents import Reader, blaming, read_anywhere
from levelc.sources.maps.entity_cells import Placed, cover, feet_of
from levelc.sources.maps.import_rule import Import
from levelc.sources.maps.interpreter import Interpretation, weight_of
from levelc.sources.maps.map_file import IS_NOTHING, LayerPart, MapFile, MapLayer, MapMarker
from levelc.sources.maps.meanings import Blank, Meaning
from levelc.sources.maps.opener import has_editors_suffix, open_map
from levelc.sources.maps.shapes import Cell
from levelc.sources.maps.tiled_world import is_world

_MOSTLY = 0.8  # A layer of art shows a tile if it covers this much of it, and as little of the air.


class Editor:
    """Takes what `interpret` takes. Masks have the shape of the level's grid."""

    def __init__(self, opened: MapFile, setting: Setting, imports: Sequence[Import]) -> None:
        if is_world(opened.documents[0].data):
            hint = (
                "repair its maps one at a time, or write the whole as another format, such as .tmx"
            )
            raise InputError(
                f"{opened.name} is several files, so it can't be changed", hints=[hint]
            )
        self._rules = (setting, imports)
        self._read = Interpretation(opened, *self._rules, may_grow=True)
        self._opened = self._read.opened
        self._added_rows = self._opened.shape[0] - opened.shape[0]
        self._layer_parts = [part for part in self._opened.parts if isinstance(part, LayerPart)]
        with blaming(opened.name):
            self._fixed, self._codes = self._find_fixed(), self._find_codes()

    @cached_property
    def tiles(self) -> dict[str, Array]:
        """The tiles that the file can express, each with the cells where it can be put."""
        found = {}
        for tile in self._read.setting.tiles:
            where = ~self._fixed
            if tile.name != AIR or any(part.layer.dense for part in self._layer_parts):
                where = where & self._room_for(tile.name)
            if where.any():
                found[tile.name] = shapes.as_grid(where)
        return found

    def places(self, kind: str) -> Array:
        """Where any entity of a kind can be moved to, while the tile there stays as it is."""
        void = self._opened.void
        where = np.ones(self._opened.shape, bool) if void is None else ~void
        where[: self._added_rows] = False
        own = [entity.part for entity in self._read.entities if entity.kind.name == kind]
        if any(isinstance(part, MapMarker) and part.drawn.get(PATH) for part in own):
            where[:] = False  # It would leave its path behind.
        for layer in {part.layer for part in own if isinstance(part, LayerPart)}:
            where &= self._free(layer, lambda m: isinstance(m, Tile) and m.name != AIR)
        return shapes.as_grid(where)

    def rewrite(self, edited: Level, target: str | os.PathLike[str]) -> dict[Path, bytes]:
        """The files to write, so that `target` reads as `edited`."""
        opened, target = self._opened, Path(target)
        path = opened.documents[0].path
        if edited.size != opened.size:
            raise InputError(f"{opened.name} can't be given another size")
        sources = {document.path: document.source for document in opened.documents}
        copy = Editor(self._open(path, lambda p: sources.get(p) or _unread(p)), *self._rules)
        with blaming(opened.name):
            copy._apply(edited)
            written = files_of(copy._opened, target)
        self._confirm(written, target, edited)
        return written

    def _open(self, path: Path, read: Reader) -> MapFile:
        choice = self._opened.choice
        return open_map(f"{path}#{choice}" if choice else path, read, self._opened.blanks)

    def _confirm(self, written: dict[Path, bytes], target: Path, edited: Level) -> None:
        pending = {os.path.abspath(path): data for path, data in written.items()}

        def read(path: Path) -> Source:
            if (data := pending.get(os.path.abspath(path))) is None:
                return read_anywhere(path)
            text = data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
            return Source(str(path), unicodedata.normalize("NFC", text))

        suffix = self._opened.documents[0].path.suffix
        hints = [f"keep the extension {suffix}"] * (target.suffix.lower() != suffix.lower())
        hints += ["keep a level file in its project's folder of levels"] * (suffix == ".ldtkl")
        if has_editors_suffix(self._opened.documents[0].path) and not has_editors_suffix(target):
            raise InputError(f"no editor would open {target}", hints=hints)
        try:
            again = Interpretation(self._open(target, read), *self._rules, may_grow=True)
            found = again.drawing().level
            # An added row goes again once nothing stands in it.
            gone = self._added_rows * (found.size != edited.size)
            same_tiles = np.array_equal(_names(found), _names(edited)[gone:])
            now, wanted = ({(e.at, sort_of(e)) for e in each.entities} for each in (found, edited))
            if same_tiles and now == wanted:
                return
        except InputError as error:
            hints.append(error.diagnostic.message)
        raise InputError(f"{target} wouldn't read back as the changed level", hints=hints)

    def _meaning(self, layer: MapLayer, code: int) -> Meaning:
        return self._read.meanings.of_code(layer, code)[0] if code else Blank.IGNORED

    def _holding(self, part: LayerPart, test: Callable[[Meaning], bool]) -> Array:
        codes = [code for code in part.things if test(self._meaning(part.layer, code))]
        return np.isin(part.codes, codes)

    def _free(self, layer: MapLayer, is_in_the_way: Callable[[Meaning], bool]) -> Array:
        free = np.zeros(self._opened.shape, bool)
        for part in self._layer_parts:
            if part.layer is layer and part.store:
                free[part.window] |= ~self._holding(part, is_in_the_way)
        return free

    def _room_for(self, name: str) -> Array:
        room = np.zeros(self._opened.shape, bool)
        for layer in {layer for layer, _ in self._codes.get(name, ())}:
            room |= self._free(layer, lambda meaning: isinstance(meaning, Kind))
        return room

    def _find_fixed(self) -> Array:
        """Cells that a shape or a layer of another grid decides, and those that decide the void."""
        opened = self._opened
        fixed = np.zeros(opened.shape, bool) if opened.void is None else opened.void.copy()
        fixed[:-1] |= fixed[1:].copy()
        fixed[: self._added_rows] = True
        for part in opened.parts:
            if isinstance(part, MapMarker):
                if isinstance(self._read.meanings.of(part.thing), Tile):
                    fixed[cover(part, opened.shape, self._read.setting.top_down)] = True
            elif not part.store:
                fixed[part.window] |= self._holding(part, lambda m: isinstance(m, Tile))
        return fixed

    def _words(self) -> Iterator[str]:
        """What a text map could hold, by the grammar. The map's own spellings come first."""
        for line in self._rules[1]:
            for test, options in line.tests.items():
                for option in options:
                    if isinstance(option, range):
                        yield from map(str, islice(option, 16))
                    else:
                        yield from option if test == "char" else [option]
        yield from self._read.setting.legend

    def _find_codes(self) -> dict[str, list[tuple[MapLayer, int]]]:
        """The codes that stand for each tile: those in use, commonest first, and then others."""
        used = Counter[tuple[MapLayer, int]]()
        for part in (part for part in self._layer_parts if part.store):
            used.update((part.layer, code) for code in part.codes[part.codes != 0].tolist())
        layers = dict.fromkeys(part.layer for part in reversed(self._layer_parts) if part.store)
        spare = [(layer, code) for layer in layers for code in layer.spare(list(self._words()))]
        found: dict[str, list[tuple[MapLayer, int]]] = {}
        for layer, code in [*dict(used.most_common()), *spare]:
            meaning = self._meaning(layer, code)
            if isinstance(meaning, Tile) or (layer.dense and meaning is Blank.IGNORED):
                name = meaning.name if isinstance(meaning, Tile) else AIR
                found.setdefault(name, []).append((layer, code))
        # An enemy that is left out mustn't be what air is written as, if there is real air.
        found.get(AIR, []).sort(
            key=lambda option: (
                self._meaning(*option) is Blank.IGNORED and used[option] < max(used.values())
            )
        )
        return found

    def _apply(self, edited: Level) -> None:
        before, after = _names(self._read.drawing().level), _names(edited)
        changed = before != after
        moves = list(self._moves(edited, changed))
        originals = {part: part.codes.copy() for part in self._layer_parts}
        lifted = []
        for entity, goal in moves:
            if isinstance(entity.part, MapMarker):
                x, y = feet_of(entity.part, self._read.setting.top_down)
                floor = goal[0] + (0.5 if self._read.setting.top_down else 1)
                entity.part.move(goal[1] - math.floor(x + shapes.HAIR), floor - y)
            else:
                lifted.append((entity.part.layer, entity.part.code_at(entity.home) or 0, goal))
                self._erase(entity.part, entity.home)
        for row, column in np.argwhere(changed).tolist():
            self._put(str(after[row, column]), (row, column), originals)
        self._redraw(before, after, originals)
        for layer, code, goal in lifted:
            if not (part := self._slot(layer, goal)):
                raise self._refusal("an entity", goal)
            part.write(goal, code)

    def _redraw(self, before: Array, after: Array, originals: dict[LayerPart, Array]) -> None:
        """Where collisions have a layer of their own, the art that shows them must change too."""
        for part, original in originals.items():
            things = part.things.values()
            is_art = all(self._read.meanings.of(thing) is Blank.IGNORED for thing in things)
            if not (part.store and is_art) or part.layer.dense:
                continue
            if any(IS_NOTHING[0] in thing.properties for thing in things):
                continue
            old, new, drawn = before[part.window], after[part.window], original != 0
            if not (old == AIR).any() or drawn[old == AIR].mean() > 1 - _MOSTLY:
                continue
            shown = {
                name for name in np.unique(old).tolist() if drawn[old == name].mean() >= _MOSTLY
            }
            for row, column in np.argwhere(old != new).tolist():
                cell = (row + part.top, column + part.left)
                if new[row, column] in shown:
                    like = drawn & (old == new[row, column])
                    part.write(cell, _nearest(original, like, (row, column))[1])
                elif old[row, column] in shown:
                    part.write(cell, 0)

    def _moves(self, edited: Level, changed: Array) -> Iterator[tuple[Placed, Cell]]:
        """Each entity that has gone is paired with the nearest like it that has come."""
        rows = self._opened.shape[0]

        def listed(level: Level) -> set[tuple[str, Cell, str]]:
            return {
                (kind, (rows - 1 - y, x), spelt(own.plain))
                for kind, (x, y, _), own in level.entities
            }

        present, wanted = listed(self._read.drawing().level), listed(edited)
        gone, come = sorted(present - wanted), sorted(wanted - present)
        if sorted(each[::2] for each in gone) != sorted(each[::2] for each in come):
            raise InputError(f"the entities of {self._opened.name} can only be moved")
        goals = {}
        for kind, at, own in gone:
            options = [(math.dist(at, new[1]), new[1]) for new in come if new[::2] == (kind, own)]
            goals[kind, at] = min(options)[1]
            come.remove((kind, goals[kind, at], own))
        stirred = [at for _, at, _ in gone] + [*goals.values(), *np.argwhere(changed).tolist()]
        for entity in self._read.entities:
            reach = math.dist(entity.home, entity.at) + 1
            if (key := (entity.kind.name, entity.at)) in goals:
                yield entity, goals[key]
            elif entity.home != entity.at and any(
                math.dist(entity.home, c) <= reach for c in stirred
            ):
                # It had stepped up or aside, and stays there even if the reason has gone.
                yield entity, entity.at

    def _refusal(self, what: str, cell: Cell) -> InputError:
        at = self._read.position(cell)[:2]
        return InputError(f"{self._opened.name} has no way to hold {what} at {at}")

    def _slot(self, layer: MapLayer, cell: Cell) -> LayerPart | None:
        """The part of a layer in which the cell can be written without losing an entity."""
        for part in self._layer_parts:
            code = part.code_at(cell) if part.layer is layer and part.store else None
            if code is not None and not isinstance(self._meaning(layer, code), Kind):
                return part
        return None

    def _erase(self, part: LayerPart, cell: Cell) -> None:
        if not part.store or (part.layer.dense and AIR not in self._codes):
            raise self._refusal("air", cell)
        part.write(cell, self._codes[AIR][0][1] if part.layer.dense else 0)

    def _put(self, name: str, cell: Cell, originals: dict[LayerPart, Array]) -> None:
        if self._fixed[cell] or name not in self._read.setting.tile_numbers:
            raise self._refusal(f"`{name}`", cell)
        tile = self._read.setting.tiles[self._read.setting.tile_numbers[name]]
        for part in self._layer_parts:
            old = self._meaning(part.layer, part.code_at(cell) or 0)
            # Scenery may stay behind a new wall.
            if isinstance(old, Tile) and old.name != AIR and weight_of(old) >= weight_of(tile):
                self._erase(part, cell)
        if name == AIR:
            return
        options = [(math.inf, *option) for option in self._codes.get(name, ())]
        for part, original in originals.items():
            like = np.isin(original, [n for _, x, n in options if x is part.layer])
            if like.any():
                distance, code = _nearest(original, like, (cell[0] - part.top, cell[1] - part.left))
                options.append((distance, part.layer, code))
        for _, layer, code in sorted(options, key=lambda option: option[0]):
            if slot := self._slot(layer, cell):
                slot.write(cell, code)
                return
        raise self._refusal(f"`{name}`", cell)


def _nearest(codes: Array, among: Array, cell: Cell) -> tuple[int, int]:
    """A distance and a code. One in the same row is likelier to have its grass on the same side."""
    cells = np.argwhere(among)
    distances = abs(cells - cell) @ (2, 1)
    return int(distances.min()), int(codes[tuple(cells[distances.argmin()])])


def _names(level: Level) -> Array:
    return shapes.as_rows(np.array([tile.name for tile in level.setting.tiles])[level.grid])


def _unread(path: Path) -> Source:
    raise InputError(f"{path} wasn't read the first time")
