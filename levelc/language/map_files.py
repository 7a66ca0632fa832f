"""The files that a grammar reads: maps with `from`, and images."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from levelc.base import files, limits
from levelc.base.errors import InputError, Source, Span
from levelc.language import values as v
from levelc.language.loader import Grammar, confined
from levelc.language.tree import Expr, located

if TYPE_CHECKING:
    from levelc.algorithms.terrain.images import Pixels
    from levelc.language.checked_grammar import CheckedGrammar
    from levelc.model.level import Setting
    from levelc.sources.maps.import_rule import Import
    from levelc.sources.maps.interpreter import DrawnMap
    from levelc.sources.maps.map_file import MapFile

IMAGE_READERS = {"image", "painted", "quilt", "wang", "patch"}  # Functions and operations.
Mentions = Iterator[tuple[str, Span]]


def image_names(checked: CheckedGrammar, lookup: Callable[[str], v.Value]) -> Mentions:
    """Every image that any seed may ask for, so that a snapshot can be taken before a build."""
    grammar = checked.grammar

    def known(expr: Expr, depth: int = 0) -> str | None:
        """Text that is joined from literals, parameters, and names for those."""
        if expr.kind == "literal":
            return v.show(expr.value)
        if depth > 8:
            return None
        if expr.kind == "+":
            left, right = (known(part, depth + 1) for part in expr.parts)
            return None if left is None or right is None else (left + right)[: limits.TEXT]
        named = grammar.names.get(expr.value) if expr.kind == "name" else None
        if named and named.kind == "param":
            return v.show(lookup(named.name))
        return known(named.fields["value"], depth + 1) if named and named.kind == "let" else None

    if checked.called & IMAGE_READERS:
        found = [(known(expr), expr.span) for expr in checked.texts]
        found += [(v.show(lookup(line.name)), line.span) for line in grammar.declared("param")]
        yield from ((name, span) for name, span in found if name and files.is_image(name))


@lru_cache(maxsize=4)
def _decoded(name: str, text: str) -> Pixels:
    from levelc.algorithms.terrain.images import read_pixels

    data = io.BytesIO(files.as_bytes(name, text))
    return read_pixels(data, name, limits.IMAGE_PIXELS, upright=True)


class MapFiles:
    """`sources` has every file that was read, for the recipe."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._images: dict[str, Source | InputError] = {}
        self.sources: list[Source] = []
        self._opened: dict[Path, MapFile] = {}

    def _path(self, name: str, asker: Expr) -> Path:
        confined(name, asker.span, self._grammar.source)
        assert asker.span.source.path
        return asker.span.source.path.parent / name

    def _read(self, path: Path | str, asker: Span, binary: bool = False) -> Source:
        real, shown = confined(path, asker, self._grammar.source)
        source = files.read_source(real, shown, limits.LEVEL_FILE_BYTES, binary)
        self.sources += [source] * (source not in self.sources)
        return source

    def read_images(self, mentions: Mentions) -> None:
        """A name counts from the file that has it, or for a bundled one, from the grammar."""
        found = self._images
        for name, span in mentions:
            if span.source.path and files.is_bundled(span.source.path):
                span = span._replace(source=self._grammar.source)
            try:
                source = self._read(name, span, binary=True)
                if not files.is_image(source.name):
                    raise InputError(f"{name} is a link to a file that is not an image")
            except InputError as error:  # It matters only if the image is used.
                fault = error
                if (root := self._grammar.source.path) and files.is_bundled(root):
                    hint = f"put a grammar that says `use {root.stem}` beside the image"
                    fault = InputError("a bundled grammar can't read your files", hints=[hint])
                found.setdefault(name, fault)
                continue
            if isinstance(other := found.get(name), Source) and other.text != source.text:
                raise InputError(f"`{name}` is both {other.name} and {source.name}: rename one")
            found[name] = source

    def image(self, name: str) -> Pixels:
        if not files.is_image(name):
            hint = "its name should end in .png, .jpg, .tif, .bmp, .pgm or .ppm"
            raise InputError(f'"{name}" is not the name of an image', hints=[hint])
        if (source := self._images.get(name)) is None:
            hint = 'write it whole, as in pick("a.png", "b.png"), or make it a parameter'
            raise InputError(f"the name `{name}` must be known before a build", hints=[hint])
        if isinstance(source, InputError):
            raise source
        return _decoded(source.name, source.text)

    def _prefab(self, name: str, asker: Expr, setting: Setting) -> DrawnMap:
        from levelc.sources.maps.interpreter import DrawnMap
        from levelc.sources.prefabs import adopted, read_prefab

        if not setting.minecraft:
            raise InputError(f"{name} is for Minecraft", hints=["add the line `use minecraft`"])
        source = self._read(self._path(name, asker), asker.span, binary=True)
        level, drawn = read_prefab(files.as_bytes(name, source.text), source.name)
        return DrawnMap(adopted(level, setting), drawn)

    def open(self, name: str, asker: Expr) -> MapFile:
        from levelc.language.imports import names_a_blank
        from levelc.sources.maps.opener import open_map

        with located(asker.span):
            if files.is_prefab(name):
                hint = f'stamp it: block Prefab from "{name}"'
                raise InputError("a level can't start from a schematic", hints=[hint])
            if (path := self._path(name, asker)) not in self._opened:
                read = partial(self._read, asker=asker.span)
                self._opened[path] = open_map(path, read, names_a_blank(self._grammar.imports))
        return self._opened[path]

    def drawing(
        self, name: str, asker: Expr, setting: Setting, imports: Sequence[Import]
    ) -> DrawnMap:
        from levelc.sources.maps.interpreter import interpret

        with located(asker.span):
            if files.is_prefab(name):
                return self._prefab(name, asker, setting)
            return interpret(self.open(name, asker), setting, imports)
