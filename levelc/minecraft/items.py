"""Text and items, in the form that each version of the game has for them."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from nbtlib import Byte, Compound, Int, List, String

from levelc.base.errors import InputError
from levelc.minecraft.books import paginated
from levelc.minecraft.catalogue import name_in
from levelc.minecraft.nbt import Tag, compounds
from levelc.minecraft.table import VERSIONS

_BOOK = "minecraft:written_book_content"
_MOST_IN_STACK, _MOST_IN_TITLE = 99, 32


def since(first: str, version: str) -> bool:
    return VERSIONS[version] >= VERSIONS[first]


def namespaced(id: str) -> str:
    return id if ":" in id else f"minecraft:{id}"


def bare(id: object) -> str:
    return str(id).removeprefix("minecraft:")


def text_tag(text: object, version: str) -> Tag:
    """Always literal: nothing that a user writes becomes a command or a link."""
    if since("1.21.5", version):
        return String(str(text))
    return String(json.dumps({"text": str(text)}, ensure_ascii=False))


def plain_text(tag: Any, version: str) -> str:
    """The words of a text component, without its styles."""

    def words(part: Any) -> str:
        if isinstance(part, dict):
            own = part.get("text", part.get("", part.get("translate", "")))
            return words(own) + words(part.get("extra", []))
        return "".join(map(words, part)) if isinstance(part, list) else str(part)

    if isinstance(tag, str) and not since("1.21.5", version):
        try:
            parsed = json.loads(tag)
        except ValueError:
            return str(tag)
        return words(parsed) if isinstance(parsed, str | list | dict) else str(tag)
    return words(tag)


def item_tag(item: Mapping[str, Any], version: str) -> Tag:
    id, count = namespaced(name_in(bare(item["id"]), version)), item.get("count", 1)
    if type(count) is not int or not 1 <= count <= _MOST_IN_STACK:
        raise InputError(f"a stack of `{bare(id)}` has from 1 to {_MOST_IN_STACK}, not {count}")
    has_components = since("1.20.5", version)
    tag = Compound(
        id=String(id), **{"count": Int(count)} if has_components else {"Count": Byte(count)}
    )
    if id != "minecraft:written_book":
        return tag
    title, author = String(str(item.get("title", ""))), String(str(item.get("author", "")))
    if len(title.encode("utf-16-le", "replace")) > 2 * _MOST_IN_TITLE:
        raise InputError(f"the title `{title}` is past the game's {_MOST_IN_TITLE} characters")
    pages = [text_tag(page, version) for page in paginated(title, item.get("pages", ()))]
    if has_components:
        book = Compound(
            title=Compound(raw=title),
            author=author,
            pages=compounds([{"raw": page} for page in pages]),
            resolved=Byte(1),
        )
        tag["components"] = Compound({_BOOK: book})
    else:
        tag["tag"] = Compound(
            title=title, author=author, pages=List[String](pages), resolved=Byte(1)
        )
    return tag


def read_item(tag: Tag, version: str) -> dict[str, Any]:
    def raw(part: Any) -> Any:
        return part.get("raw", part) if isinstance(part, dict) else part

    item = {"id": bare(tag["id"]), "count": int(tag.get("count", tag.get("Count", 1)))}
    if item["id"] == "written_book":
        book = tag.get("components", {}).get(_BOOK) or tag.get("tag", {})
        item |= {
            "title": str(raw(book.get("title", ""))),
            "author": str(book.get("author", "")),
            "pages": [plain_text(raw(page), version) for page in book.get("pages", ())],
        }
    return item
