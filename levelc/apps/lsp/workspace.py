"""The files that are open in the editor, and the grammars beside them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from levelc.apps.lsp.analysis import Analysis
from levelc.apps.lsp.text import Lines
from levelc.base import files
from levelc.base.errors import InputError, Source

_MOST_NEIGHBOURS = 500


class Workspace:
    """A document goes by its URI. It has no path if it has never been saved."""

    def __init__(self) -> None:
        self.lines: dict[str, Lines] = {}
        self._paths: dict[str, Path | None] = {}
        self._analyses: dict[str, Analysis] = {}

    def set(self, uri: str, path: Path | None, typed: str) -> None:
        self.lines[uri], self._paths[uri] = Lines(typed), path and path.resolve()
        self.forget()

    def close(self, uri: str) -> None:
        self.lines.pop(uri, None)
        self._paths.pop(uri, None)
        self.forget()

    def forget(self) -> None:
        """Any file may use one that has changed."""
        self._analyses.clear()

    def uri_of(self, source: Source) -> str | None:
        names = ((uri, path or uri) for uri, path in self._paths.items())
        return next((uri for uri, name in names if name == (source.path or source.name)), None)

    def lines_of(self, source: Source) -> Lines:
        """As the editor has them, or would have on opening the file."""
        if uri := self.uri_of(source):
            return self.lines[uri]
        with suppress(OSError, UnicodeError):
            return Lines(source.path.read_text(encoding="utf-8-sig") if source.path else "")
        return Lines(source.text)

    def users_of(self, uri: str) -> list[str]:
        """The other open documents that may read this one."""
        path = self._paths[uri]
        return [u for u in self.lines if u != uri and path and path.stem in self.lines[u].text]

    def analysis(self, uri: str) -> Analysis:
        if uri not in self._analyses:
            path = self._paths[uri]
            self._analyses[uri] = self._analysed(
                Source(path.name if path else uri, self.lines[uri].text, path)
            )
        return self._analyses[uri]

    def _analysed(self, source: Source) -> Analysis:
        unsaved = {
            path: self.lines[uri].text
            for uri, path in self._paths.items()
            if path and path != source.path and path.suffix == ".lg"
        }
        return Analysis(source, unsaved)

    def neighbours(self, uri: str, root: Path | None, name: str) -> Iterator[Analysis]:
        """The other grammars with a name in them, in the file's folder or above it in `root`."""
        if not (path := self._paths[uri]):
            return
        above = [folder for folder in path.parents[1:] if root and folder.is_relative_to(root)]
        found = (file for folder in (path.parent, *above) for file in sorted(folder.glob("*.lg")))
        for file in islice(found, _MOST_NEIGHBOURS):
            with suppress(InputError):
                source = files.read_source(file, file.name)
                source = source._replace(text=self.lines_of(source).text)
                if source.path != path and name in source.text:
                    yield self._analysed(source)
