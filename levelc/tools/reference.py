"""The signature, purpose and example of every name in the language, for editors and the manual."""

from __future__ import annotations

import tomllib
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from levelc.base import files
from levelc.expand.operations import SIGNATURES
from levelc.language.builtins.functions import FUNCTIONS
from levelc.language.lp_header import Header, read_header

OPERATION, FUNCTION, REQUIREMENT = "operations", "functions", "requirements"
KEYWORD, NAME = "keywords", "names"
_LONGEST = 24  # Of a default that is shown.
_BRACES = {
    "body": " { steps }",
    "optional": " { steps }?",
    "cases": " { size: steps, ... }",
    "alternatives": " { steps | ... }",
}


class Entry(NamedTuple):
    """In a signature, `?` follows what may be left out."""

    name: str
    signature: str
    about: str
    example: str = ""
    topic: str = ""
    page: str = ""

    @property
    def markdown(self) -> str:
        example = f"\n\nFor example:\n\n```levelc\n{self.example}\n```" if self.example else ""
        return f"```levelc\n{self.signature}\n```\n\n{self.about}{example}".rstrip()


@cache
def entries(kind: str) -> dict[str, Entry]:
    """Of one of the five kinds above, by name, in the manual's order."""
    topics = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))[kind]
    return {
        name: _entry(kind, name, text)._replace(topic=topic, page=members["page"])
        for topic, members in topics.items()
        for name, text in members.items()
        if name != "page"
    }


def _entry(kind: str, name: str, text: Any) -> Entry:
    if kind == OPERATION:
        return Entry(name, _operation(name), text, SIGNATURES[name].example)
    if kind == FUNCTION:
        function = FUNCTIONS[name]
        takes, about = (_listed(function.parameters), text) if function.parameters else text
        return Entry(name, f"{name}({takes})", about, function.example)
    if kind == REQUIREMENT:
        header = read_header(files.read_source(files.CONSTRAINTS / f"{name}.lp", f"{name}.lp"))
        return of_requirement(header)._replace(example=text)
    return Entry(name, *text) if kind == KEYWORD else Entry(name, name, text)


def _listed(parameters: Iterable[str]) -> str:
    return ", ".join(
        "name = value, ..." if p == "**" else f"{p[1:]}..." if p[0] == "*" else p
        for p in parameters
    )


def _operation(name: str) -> str:
    signature = SIGNATURES[name]
    parts = [name, *(["name"] if signature.names else ())]
    for index, group in enumerate(signature.words):
        parts.append("|".join(group) + "?" * (index > 0 or not signature.needs_word))
    arguments = f"({_listed(signature.parameters)})" if signature.parameters else ""
    gap = " " if arguments and signature.words else ""
    return " ".join(parts) + gap + arguments + _BRACES.get(signature.braces, "")


def of_requirement(header: Header) -> Entry:
    """A user's own too. Its text is the comment that opens the file, up to an empty line."""

    def arguments() -> Iterator[str]:
        for name, parameter in header.parameters.items():
            if name[0] != "_":
                usual = (e.span.text for e in parameter.parts)
                yield name + "".join(
                    "?" if len(text) > _LONGEST else f" = {text}" for text in usual
                )

    lines = (line.strip() for line in header.source.text.lstrip().split("\n"))
    opening = takewhile(lambda line: line[:1] == "%" and line[1:2] not in ("", "!"), lines)
    signature = f"{header.name}({', '.join(arguments())})" + " in low..high" * bool(header.unit)
    return Entry(header.name, signature, " ".join(line[1:].strip() for line in opening))
