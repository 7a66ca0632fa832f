"""Which grammars a service answers for."""

from __future__ import annotations

import os
import unicodedata
from pathlib import Path
from typing import NamedTuple

from levelc.base.errors import InputError, suggest_or_list


def _folded(name: str) -> str:
    """File systems differ on letter case and accents, and a game must run on all of them."""
    return unicodedata.normalize("NFC", name).casefold()


class Served(NamedTuple):
    """One `grammar`, or else every grammar in a `folder`. Jobs run in that folder."""

    grammar: str | None = None
    folder: str | None = None

    @classmethod
    def at(cls, source: str) -> Served:
        if not os.path.isdir(source):
            from levelc.language.loader import find_grammar

            find_grammar(source)  # Faults inside it are for each request to report.
            return cls(grammar=source)
        served = cls(folder=os.path.abspath(source))
        if not served.files():
            hints = ["start one with: levelc new arena FOLDER/mine.lg"]
            raise InputError(f"there is no .lg file in the folder {source}", hints=hints)
        return served

    def files(self) -> dict[str, str]:
        """What to open for each name. A folder is listed afresh, so new files are found."""
        if self.grammar is not None:
            return {Path(self.grammar).stem: self.grammar}
        assert self.folder
        try:
            paths = sorted(Path(self.folder).iterdir())
        except OSError as error:
            raise InputError(f"can't read the folder of grammars: {error.strerror}") from None
        return {
            path.stem: path.name
            for path in paths
            if path.suffix.lower() == ".lg" and not path.name.startswith(".") and path.is_file()
        }

    def file_for(self, name: str | None) -> str:
        """A request's name is only ever looked up, and never used as a path."""
        if name is None and self.grammar is not None:
            return self.grammar
        known = self.files()
        if name is None:
            hints = [f"choose from: {', '.join(known)}"]
            raise InputError("the request needs a `grammar`", hints=hints)
        folded = {_folded(stem): file for stem, file in known.items()}
        if file := known.get(name) or folded.get(_folded(name).removesuffix(".lg")):
            return file
        hints = [*suggest_or_list(name, known)]
        raise InputError(f"no grammar called `{name[:100]}` is served", hints=hints)
