"""The files of a changed map, at a new place."""

from __future__ import annotations

from pathlib import Path

from levelc.base import files
from levelc.base.errors import InputError
from levelc.sources.maps import ldtk, tiled
from levelc.sources.maps.documents import Document, DocumentCache, beside, read_anywhere, rebase
from levelc.sources.maps.map_file import MapFile
from levelc.sources.maps.text_patches import patched


def _bytes(document: Document) -> bytes:
    original = DocumentCache(lambda _: document.source)
    old = (original.open_text if document.syntax == "text" else original.open)(document.path)
    path = document.source.path or document.path
    if read_anywhere(path).text != document.source.text:
        raise InputError(f"{document.source.name} has changed since it was read")
    return patched(path.read_bytes(), document.syntax, old.data, document.data)


def files_of(changed: MapFile, target: Path) -> dict[Path, bytes]:
    """The main file comes first. This uses `changed` up."""
    main = changed.documents[0]
    written = {target: main}
    if "levels" in main.data:
        # LDtk looks for level files in a folder named after the project, and needs them all.
        cache = DocumentCache(read_anywhere)
        cache.documents = {document.path: document for document in changed.documents}
        for level in ldtk.level_files(main.data):
            document = cache.follow(main, level["externalRelPath"])
            level["externalRelPath"] = f"{target.stem}/{document.path.name}"
            written[beside(target, level["externalRelPath"])] = document
        for document in written.values():
            rebase(ldtk.references(document.data), main.path, target)
    elif "layerInstances" in main.data:
        # Its paths start from its project's folder, which is the one above its own.
        rebase(ldtk.references(main.data), *map(ldtk.project_path_of, (main.path, target)))
    elif not changed.is_text:
        rebase(tiled.references(main.data), main.path, target)
    files.note_inputs(*changed.files)
    return {path: _bytes(document) for path, document in written.items()}
