"""The maps that a grammar reads with `from`: a level to finish, and blocks."""

from __future__ import annotations

from collections.abc import Sequence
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

    def open(self, name: str, asker: Expr) -> MapFile:
        from levelc.maps.opening import names_a_blank, open_map

        def read(path: Path) -> Source:
            real, shown = confined(path, asker.span, root)
            source = files.read_source(real, shown, limits.LEVEL_FILE_BYTES)
            self.sources += [source] * (source not in self.sources)
            return source

        root, here = self._grammar.source, asker.span.source.path
        assert here
        try:
            confined(name, asker.span, root)
            if (path := here.parent / name) not in self._opened:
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
            return interpret(self.open(name, asker), setting, imports)
        except InputError as error:
            error.locate(asker.span)
            raise
