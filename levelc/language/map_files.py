"""The maps that a grammar reads with `from`: a level to finish, and blocks."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from levelc import files, limits
from levelc.errors import InputError, Source
from levelc.language.loader import Grammar, confined
from levelc.language.tree import Expr

if TYPE_CHECKING:
    from levelc.language.imports import Import
    from levelc.level.model import Setting
    from levelc.maps.interpreting import Drawing
    from levelc.maps.model import MapFile


class MapFiles:
    """`sources` has every file that was read, for the recipe."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self.sources: list[Source] = []
        self._opened: dict[Path, MapFile] = {}

    def _path(self, name: str, asker: Expr) -> Path:
        confined(name, asker.span, self._grammar.source)
        assert asker.span.source.path
        return asker.span.source.path.parent / name

    def _read(self, path: Path, asker: Expr, binary: bool = False) -> Source:
        real, shown = confined(path, asker.span, self._grammar.source)
        source = files.read_source(real, shown, limits.LEVEL_FILE_BYTES, binary)
        self.sources += [source] * (source not in self.sources)
        return source

    def _prefab(self, name: str, asker: Expr, setting: Setting) -> Drawing:
        from levelc.maps.interpreting import Drawing
        from levelc.minecraft.prefabs import adopted, read_prefab

        if not setting.minecraft:
            raise InputError(f"{name} is for Minecraft", hints=["add the line `use minecraft`"])
        source = self._read(self._path(name, asker), asker, binary=True)
        level, drawn = read_prefab(files.as_bytes(name, source.text), source.name)
        return Drawing(adopted(level, setting), drawn)

    def open(self, name: str, asker: Expr) -> MapFile:
        from levelc.maps.opening import names_a_blank, open_map

        try:
            if files.is_prefab(name):
                hint = f'stamp it: block Prefab from "{name}"'
                raise InputError("a level can't start from a schematic", hints=[hint])
            if (path := self._path(name, asker)) not in self._opened:
                read = partial(self._read, asker=asker)
                self._opened[path] = open_map(path, read, names_a_blank(self._grammar.imports))
        except InputError as error:
            error.locate(asker.span)
            raise
        return self._opened[path]

    def drawing(
        self, name: str, asker: Expr, setting: Setting, imports: Sequence[Import]
    ) -> Drawing:
        from levelc.maps.interpreting import interpret

        try:
            if files.is_prefab(name):
                return self._prefab(name, asker, setting)
            return interpret(self.open(name, asker), setting, imports)
        except InputError as error:
            error.locate(asker.span)
            raise
