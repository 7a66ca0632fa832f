"""Telling what kind of map a file is, and opening it."""

from __future__ import annotations

import os
import re
from pathlib import Path

from levelc.base.errors import InputError, Source
from levelc.sources.maps import other_files
from levelc.sources.maps.documents import DocumentCache, Reader, blaming, read_anywhere
from levelc.sources.maps.grids import read_grid
from levelc.sources.maps.map_file import MapFile

_EDITORS = (".tmx", ".tmj", ".xml", ".json", ".ldtk", ".ldtkl", ".tsx", ".tsj", ".tx", ".tj")
_FROM_EDITOR = re.compile(
    r'"(tilewidth|jsonVersion|layerInstances|ogmoVersion)"\s*:|"type"\s*:\s*"(world|template)"'
)
# JSON or XML, under whatever name. A row of a text map may well start with { or <.
_STRUCTURED = re.compile(r'\s*(\{\s*"[\w@]{2,}"\s*:|<\?xml\s|<(map|tileset)\s+\w+=)')


def split_name(name: str | os.PathLike[str]) -> tuple[Path, str | None]:
    """The file, and what follows the # in `project.ldtk#Level`."""
    found = re.fullmatch(r"(.*\.(?:ldtk|json))#([^#.\\]*)", os.fspath(name), re.IGNORECASE)
    return (Path(found[1]), found[2]) if found else (Path(name), None)


def has_editors_suffix(path: Path) -> bool:
    return path.suffix.lower() in _EDITORS


def is_from_editor(source: Source) -> bool:
    """Whether a .json is Tiled's or LDtk's, and not a saved level."""
    if re.search(r'"format"\s*:\s*"levelc', source.text):
        return False
    return bool(_FROM_EDITOR.search(source.text))


def open_map(
    name: str | os.PathLike[str], read: Reader = read_anywhere, blanks: bool = False
) -> MapFile:
    """Every file comes through `read`. With `blanks`, those round a text map's rows are cells."""
    path, choice = split_name(name)
    try:
        source = read(path)
    except InputError as error:
        if "UTF-8" in error.diagnostic.message:
            other_files.refuse_binary(path)
        raise
    other_files.refuse_text(source.name, source.text)
    cache = DocumentCache(lambda other: source if other == path else read(other))
    if not has_editors_suffix(path) and not _STRUCTURED.match(source.text):
        return read_grid(cache.open_text(path), blanks)
    from levelc.sources.maps.ldtk import read_ldtk
    from levelc.sources.maps.tiled import TiledReader, is_tiled_map
    from levelc.sources.maps.tiled_world import is_world, read_world

    document = cache.open(path)
    data, called = document.data, document.source.name
    with blaming(called):
        if "layerInstances" in data or "levels" in data or path.suffix.lower() == ".ldtk":
            opened = read_ldtk(document, cache, choice)
        elif choice is not None:
            raise InputError(f"only an LDtk project has levels to choose with #, and not {called}")
        elif is_tiled_map(data):
            opened = TiledReader(document, cache).read()
        elif is_world(data):
            opened = read_world(document, cache)
        else:
            raise other_files.not_a_map(document)
    opened.choice = choice
    return opened
