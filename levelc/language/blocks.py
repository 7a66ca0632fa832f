"""Minecraft blocks as values. A block is a tile whose name is its state."""

from __future__ import annotations

import re

from levelc.base.errors import InputError, suggest_or_list
from levelc.language import values as v
from levelc.language.values import Value
from levelc.minecraft import catalogue
from levelc.minecraft.books import paginated
from levelc.model.block import Block, parse
from levelc.model.selection import Op, Selection

_STACK = re.compile(r"\s*(?:([0-9]{1,2})\s+)?([a-z0-9_:./-]+)\s*")
_BOOKS = ("written_book", "writable_book")
SLOTS = 27


def as_value(block: Block, version: str) -> Selection:
    return Selection(Op.TILE, (str(catalogue.checked(block, version)),))


def as_block(value: Value) -> Block:
    return parse(v.name_of(Op.TILE, value))


def of_family(family: str, shape: str, version: str) -> Selection:
    """`"oak".stairs` is oak_stairs, and `.block` is the full block that they are cut from."""
    known = catalogue.block_ids(version)
    whole = [f"{family}_planks", f"{family}s", family, f"{family}_block"]
    name = (
        next(filter(known.__contains__, whole), family) if shape == "block" else f"{family}_{shape}"
    )
    # Poplars have leaves of three colours, and no plain ones.
    return as_value(parse("orange_poplar_leaves" if name == "poplar_leaves" else name), version)


def member(owner: Value, name: str, version: str) -> Selection:
    """`oak_stairs.top` sets the property that has that value, and `lantern.hanging` a flag."""
    if isinstance(owner, str):
        return of_family(owner, name, version)
    block = as_block(owner)
    properties = catalogue.properties_of(block.id)
    having = [key for key, values in properties.items() if name in values]
    if not having and "true" in properties.get(name, ()):
        return as_value(block.having(**{name: "true"}), version)
    if len(having) != 1:
        flags = [key for key, values in properties.items() if "true" in values]
        words = [w for values in properties.values() for w in values if w not in ("true", "false")]
        spelt = f'write it out: block("{block.id}[{having[0]}={name}]")' if having else ""
        hints = [spelt] if spelt else suggest_or_list(name, [*words, *flags])
        raise InputError(f"`{block.id}` has no one state called `{name}`", hints=hints)
    return as_value(block.having(**{having[0]: name}), version)


def _item(value: Value) -> dict[str, object]:
    if isinstance(value, dict):
        return value
    if not (found := _STACK.fullmatch(v.text(value))) or not 1 <= int(found[1] or 1) <= 64:
        raise v.mismatch('an item, or up to 64 of them, such as "3 bread"', value)
    return {"id": found[2], "count": int(found[1] or 1)}


def holding(container: Value, *items: Value) -> Selection:
    block, stacks = as_block(container), [_item(item) for part in items for item in v.items(part)]
    if block.id == "lectern":
        if len(stacks) != 1 or str(stacks[0]["id"]).rpartition(":")[2] not in _BOOKS:
            raise InputError("a lectern holds one book, and nothing else")
        block = block.having(has_book="true")
    elif "container" not in catalogue.tile_of(block).traits:
        raise v.mismatch("a chest, a barrel or a lectern", container)
    if len(stacks) > SLOTS:
        raise InputError(f"a container holds {SLOTS} stacks, not {len(stacks)}")
    return Selection(Op.TILE, (str(block.holding(items=stacks)),))


def saying(sign: Value, *lines: Value) -> Selection:
    if not (block := as_block(sign)).id.endswith("_sign"):
        raise v.mismatch("a sign", sign)
    return Selection(Op.TILE, (str(block.holding(lines=list(map(v.show, lines)))),))


def tinted(block: Value, colour: Value) -> Selection:
    """Only pictures show it: the game colours blocks by their biome."""
    return Selection(Op.TILE, (str(as_block(block).holding(tint=v.colour(colour)[:7])),))


def socket(name: Value, target: Value | None = None) -> Selection:
    """A jigsaw block. It joins those of its target's name, which is its own unless given."""
    held = {"name": v.text(name), "target": v.text(name if target is None else target)}
    return Selection(Op.TILE, (str(Block("jigsaw").holding(**held)),))


def book(title: Value, author: Value, *pages: Value) -> dict[str, object]:
    if len(v.text(title)) > 32:
        raise v.mismatch("a title of up to 32 characters", title)
    texts = [v.show(page) for part in pages for page in v.items(part)]
    paginated(v.text(title), texts)  # Too long a book is refused here, where it has a line.
    written = {"title": title, "author": v.text(author), "pages": texts}
    return {"id": "written_book", "count": 1, **written}
