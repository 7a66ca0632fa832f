"""The files that make up a map, parsed, and the paths that lead from one to another."""

from __future__ import annotations

import json
import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias
from xml.etree import ElementTree

from levelc.base import files, limits
from levelc.base.errors import InputError, Source
from levelc.sources.maps import tmx
from levelc.sources.maps.tmx import Record

Reader: TypeAlias = Callable[[Path], Source]
_ELSEWHERE = re.compile(r"[\w+.-]*:[/\\]")  # A URL, or a path from a drive.


def read_anywhere(path: Path) -> Source:
    return files.read_source(path, most=limits.LEVEL_FILE_BYTES)


class Document(NamedTuple):
    """`syntax` is xml, json or text. The data of text is {"lines": [...]}."""

    path: Path
    source: Source
    syntax: str
    data: Record


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Editors' files have no schema to hold them to, so damage shows as they are used."""
    try:
        yield
    except KeyError as error:
        raise InputError(f"{name} is damaged: {str(error)[:80]} is missing") from None
    except (ValueError, ArithmeticError) as error:
        raise InputError(f"{name} is damaged: {str(error)[:200]}") from None
    except (TypeError, AttributeError, IndexError):
        raise InputError(f"{name} is damaged: a value in it is of the wrong kind") from None
    except RecursionError:
        raise InputError(f"{name} is nested too deeply") from None


def number(record: Record, key: str, default: float | None = None) -> float:
    value = record[key] if default is None else record.get(key, default)
    if type(value) not in (int, float) or not abs(value) < 2**32:
        raise ValueError(f"`{key}` can't be {value!r}")
    return float(value)


def whole(record: Record, key: str, default: int | None = None, least: int = 0) -> int:
    if (value := number(record, key, default)) < least or not value.is_integer():
        raise ValueError(f"`{key}` can't be {value:g}")
    return int(value)


def records(data: Any) -> Iterator[Record]:
    """Every object within some JSON."""
    if isinstance(data, dict):
        yield data
    for part in data.values() if isinstance(data, dict) else data:
        if isinstance(part, dict | list):
            yield from records(part)


def beside(path: Path, reference: str) -> Path:
    """Where a reference in the file at `path` leads."""
    # Files are read with their accents composed, and a name from macOS may have them apart.
    composed, apart = (
        Path(os.path.normpath(path.parent / spelling.replace("\\", "/")))
        for spelling in (reference, unicodedata.normalize("NFD", reference))
    )
    is_apart = composed != apart and not os.path.exists(composed) and os.path.exists(apart)
    return apart if is_apart else composed


def reference_to(target: Path, path: Path) -> str:
    """How the file at `path` should refer to `target`."""
    try:
        return Path(os.path.relpath(target, path.parent)).as_posix()
    except ValueError:  # On Windows, no relative path leads to another drive.
        return target.absolute().as_posix()


def rebase(places: Iterable[tuple[Any, Any]], old: Path, new: Path) -> None:
    """Change relative paths, each a container and a key, for a file that moves."""
    if os.path.abspath(old.parent) != os.path.abspath(new.parent):
        for holder, key in places:
            if not (Path(holder[key]).is_absolute() or _ELSEWHERE.match(holder[key])):
                holder[key] = reference_to(beside(old, holder[key]), new)


def _not_a_number(word: str) -> float:
    raise ValueError(f"it holds {word}, which is not a number")


def _parsed(path: Path, source: Source) -> Document:
    text = source.text.lstrip()
    skipped = source.text.count("\n", 0, len(source.text) - len(text))
    if not text:
        raise InputError(f"{source.name} is empty")
    try:
        if not text.startswith("<"):
            data = json.loads(text, parse_float=tmx.parse_number, parse_constant=_not_a_number)
            return Document(path, source, "json", {**data})
        if "<!ENTITY" in text:
            raise InputError(f"{source.name} declares XML entities, which Tiled never does")
        return Document(path, source, "xml", tmx.from_xml(ElementTree.fromstring(text)))
    except json.JSONDecodeError as error:
        message, line = f"this is not valid JSON: {error.msg}", error.lineno
    except ElementTree.ParseError as error:
        message, line = f"this is not valid XML: {error.msg.partition(':')[0]}", error.position[0]
    raise InputError(message, source.span_of_line(line + skipped))


class DocumentCache:
    """Reads each of a map's files once, and only through the given reader."""

    def __init__(self, read: Reader) -> None:
        self.read = read
        self.documents: dict[Path, Document] = {}

    def open(self, path: Path) -> Document:
        if path not in self.documents:
            source = self.read(path)
            with blaming(source.name):
                self.documents[path] = _parsed(path, source)
        return self.documents[path]

    def open_text(self, path: Path) -> Document:
        source = self.read(path)
        self.documents[path] = Document(path, source, "text", {"lines": source.text.split("\n")})
        return self.documents[path]

    def follow(self, document: Document, reference: str) -> Document:
        try:
            return self.open(beside(document.path, reference))
        except InputError as error:
            found = error.diagnostic
            hints = (*found.hints, f"{document.source.name} refers to it")
            raise InputError(found.message, found.spans, hints) from None


def key_of(value: object) -> int | str | None:
    """An object's id, or a reference to one. A damaged file may hold anything there."""
    return value if isinstance(value, int | str) else None
