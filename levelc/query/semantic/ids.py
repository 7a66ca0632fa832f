"""Ids that Graphviz, PDDL and ASP all accept without quotes, whatever text they come from."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

LONGEST = 60
# Keywords, the predicates that levelc writes, and the one id that mcgviz doesn't draw.
_RESERVED = """
node edge graph digraph subgraph strict
and or not imply exists forall when either object number define domain problem oneof
assign increase decrease maximize minimize
region connection entity spawn item part category level levelc type
contains connected joins at move blank_box
"""
RESERVED = frozenset(_RESERVED.split())


def _plain(text: str) -> str:
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return "_".join(re.findall(r"[a-z0-9]+", "".join(letters).casefold()))[:LONGEST].rstrip("_")


def word(text: str, stand_in: str) -> str:
    """Text as an identifier. `stand_in` leads it if it wouldn't start with a letter."""
    plain = _plain(text)
    return plain if plain[:1].isalpha() else f"{stand_in}_{plain}".rstrip("_")


class Ids:
    """Hands out ids, each of them once."""

    def __init__(self) -> None:
        self._taken = set(RESERVED)
        self._last_number: Counter[str] = Counter()

    def numbered(self, stem: str) -> str:
        while True:
            self._last_number[stem] += 1
            if (name := f"{stem}_{self._last_number[stem]}") not in self._taken:
                self._taken.add(name)
                return name

    def labelled(self, types: Sequence[str], labels: Sequence[str]) -> list[str]:
        """A label is an id as it stands, unless it is shared. The rest are numbered in order."""
        stems = [word(label, type_) for type_, label in zip(types, labels, strict=True)]
        uses = Counter(stem for stem, label in zip(stems, labels, strict=True) if _plain(label))
        bare = {stem for stem, count in uses.items() if count == 1} - self._taken
        self._taken |= bare
        return [
            stem if stem in bare and _plain(label) else self.numbered(stem)
            for stem, label in zip(stems, labels, strict=True)
        ]
