"""Writes reference/names.md from the tables that the language server shows. `make docs` runs it."""

import re
from itertools import groupby
from pathlib import Path

from levelc.tools import reference

DOCS = Path(__file__).parent
INDEX = DOCS / "reference" / "names.md"
PARTS = {
    "Keywords": reference.KEYWORD,
    "Operations": reference.OPERATION,
    "Functions": reference.FUNCTION,
    "Requirements": reference.REQUIREMENT,
    "Built-in names": reference.NAME,
}
OPENING = """# Index of names

<!-- Made by docs/make_index.py from levelc/tools/reference.toml. Edit that, and not this page. -->

This page lists every name that the language knows, with what it is for.
[Your editor](../guides/editor.md) shows the same text when you point at a name.

In a signature, `?` follows what you may leave out, and `a|b` is a choice of words. A requirement
that ends with `in low..high` is a measure, and takes any bounds.
"""


def link(entry: reference.Entry) -> str:
    """To the section that has the name as a heading, if its page has one."""
    headings = re.findall(r"(?m)^##+ ([a-z_, ]+)$", (DOCS / entry.page).read_text("utf-8"))
    own = [heading for heading in headings if entry.name in heading.split(", ")]
    return f"../{entry.page}" + (f"#{own[0].replace(', ', '-')}" if own else "")


def described(entry: reference.Entry) -> str:
    signature = entry.signature.partition("\n")[0]
    lines = [
        f"- [**{entry.name}**]({link(entry)})" + f": `{signature}`" * (signature != entry.name)
    ]
    lines.append(entry.about)
    lines += [f"For example: `{entry.example}`"] if entry.example else []
    return "<br>\n  ".join(lines)


def page() -> str:
    parts = [OPENING]
    for title, kind in PARTS.items():
        parts.append(f"## {title}\n")
        for topic, entries in groupby(reference.entries(kind).values(), lambda entry: entry.topic):
            parts += [f"### {topic}\n"] * (topic != title)
            parts.append("".join(f"{described(entry)}\n" for entry in entries))
    return "\n".join(parts)


if __name__ == "__main__":
    INDEX.write_text(page(), encoding="utf-8", newline="\n")
