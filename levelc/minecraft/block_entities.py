"""A block's contents, to and from the game's block entities.

Contents that were read from a file keep its whole tag as `nbt`, with the version as `nbt_for`.
That is written back for any version that it can be converted to, so nothing unknown is lost.
"""

from __future__ import annotations

from typing import Any

from nbtlib import Byte, Compound, List, String

from levelc.base.errors import InputError
from levelc.minecraft import nbt
from levelc.minecraft.data_conversion import converted, is_convertible
from levelc.minecraft.items import (
    bare,
    item_tag,
    namespaced,
    plain_text,
    read_item,
    since,
    text_tag,
)
from levelc.minecraft.nbt import Tag
from levelc.model.block import Block

_LINES = 4
_JIGSAW = ("name", "target", "pool", "final_state", "joint")
_SLOTS = {
    **dict.fromkeys(("chest", "trapped_chest", "barrel", "shulker_box"), 27),
    **dict.fromkeys(("dispenser", "dropper", "crafter"), 9),
    **dict.fromkeys(("furnace", "smoker", "blast_furnace", "shelf"), 3),
    **{"hopper": 5, "brewing_stand": 5, "chiseled_bookshelf": 6, "campfire": 4, "lectern": 1},
}
# By the ends of blocks' names. The game draws some of these only if they have a block entity.
_FAMILIES = {
    **{end: end for end in ("hanging_sign", "sign", "bed", "banner", "shulker_box", "campfire")},
    **{"shelf": "shelf", "copper_chest": "chest", "skull": "skull", "head": "skull"},
}
_OTHERS = (
    "ender_chest",
    "bell",
    "enchanting_table",
    "decorated_pot",
    "conduit",
    "beacon",
    "jigsaw",
    "potent_sulfur",
)


def _type_of(id: str) -> str | None:
    if id in _SLOTS or id in _OTHERS:
        return None if id == "shelf" else id
    if ":" in id or id in ("piston_head", "straw_bed"):
        return None
    return next((kind for end, kind in _FAMILIES.items() if id.endswith(f"_{end}")), None)


def _sign(lines: list[Any], version: str) -> dict[str, Tag]:
    if len(lines) > _LINES:
        raise InputError(f"a sign has {_LINES} lines, and `{lines[0]}` starts one of {len(lines)}")

    def texts(given: list[Any]) -> list[Tag]:
        return [text_tag(line, version) for line in [*given, *[""] * _LINES][:_LINES]]

    if not since("1.20", version):
        return {f"Text{number}": text for number, text in enumerate(texts(lines), start=1)}
    return {
        side: Compound(
            messages=List[String](texts(given)), color=String("black"), has_glowing_text=Byte(0)
        )
        for side, given in (("front_text", lines), ("back_text", []))
    }


def _stock(block: Block, kind: str, items: list[Any], version: str) -> dict[str, Tag]:
    if len(items) > (slots := _SLOTS.get(kind, 0)):
        raise InputError(f"`{block.id}` has room for {slots} stacks of items, not {len(items)}")
    tags = [item_tag(item, version) for item in items]
    if kind == "lectern":
        return {"Book": tags[0]} if tags else {}
    for number, (item, tag) in enumerate(zip(items, tags, strict=True)):
        tag["Slot"] = Byte(item.get("slot", number))
    return {"Items": nbt.compounds(tags)} if slots else {}


def block_entity(block: Block, version: str) -> tuple[str, Tag] | None:
    """Its type and its data, if the block has one."""
    try:
        held, kind = block.held, _type_of(block.id)
        if kind == "bed" and since("26.2", version):
            held, kind = {key: held[key] for key in held if key != "nbt"}, None
        if "nbt" in held and (is_convertible(held.get("nbt_for"), version) or not kind):
            data = converted(held["nbt"], held.get("nbt_for"), version)
            return str(data.pop("id")), data
        if held.get("lines") and kind not in ("sign", "hanging_sign"):
            raise InputError(f"`{block.id}` is not a sign, so it can't have lines")
        data = Compound(_stock(block, kind or "", held.get("items", []), version))
        if kind in ("sign", "hanging_sign"):
            data.update(_sign(held.get("lines", []), version))
        if kind == "jigsaw":
            data.update({key: String(held[key]) for key in _JIGSAW if key in held})
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError):
        raise InputError(f"the contents of `{str(block)[:200]}` make no sense") from None
    return (namespaced(kind), data) if kind else None


def with_contents(block: Block, id: str, data: Tag, version: str) -> Block:
    """The block with what a file's block entity holds."""
    held: dict[str, Any] = {}
    stacks = [*data.get("Items", ()), *([data["Book"]] if "Book" in data else [])]
    if items := [
        read_item(tag, version) | ({"slot": int(tag["Slot"])} if tag.get("Slot", n) != n else {})
        for n, tag in enumerate(stacks)
        if "id" in tag
    ]:
        held["items"] = items
    old_lines = [data.get(f"Text{number + 1}", "") for number in range(_LINES)]
    messages = data.get("front_text", {}).get("messages", old_lines)
    lines = [plain_text(message, version) for message in messages]
    while lines and not lines[-1]:
        lines.pop()
    if lines:
        held["lines"] = lines
    if block.id == "jigsaw":
        held |= {key: str(data[key]) for key in _JIGSAW if key in data}
    block = block.holding(**held) if held else block

    data = Compound({key: tag for key, tag in data.items() if key != "components" or tag})
    try:
        made = block_entity(block, version)
    except InputError:
        made = None  # Such as a mod's container, which only its own tag can describe.
    if not data or (made and bare(made[0]) == bare(id) and nbt.same(made[1], data)):
        return block
    whole = nbt.to_text({"id": String(namespaced(id)), **data})
    return block.holding(nbt=whole, nbt_for=version)


def carried(block: Block, id: str, data: Tag, own: str, version: str) -> tuple[str, Tag] | None:
    """A block entity of the version `own`, for another. None if a part of it would be lost."""
    has_components = since("1.20.5", own)
    is_other_sign = "sign" in id and since("1.20", own) != since("1.20", version)
    if own == version or not (has_components or since("1.20.5", version) or is_other_sign):
        return id, data
    block = with_contents(block, id, data, own)
    # A game without components has no WorldEdit that can skip the cell, so there a part is better.
    if "nbt" in block.held and has_components and not is_convertible(own, version):
        return None
    return block_entity(block, version) or (id, data)
