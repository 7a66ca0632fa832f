"""A block that is built over one of its own kind keeps what that one holds."""

from __future__ import annotations

from levelc.minecraft.catalogue import name_in
from levelc.minecraft.table import NEWEST
from levelc.model.block import Block

# The game reaches a book or a record only if the state says that it is there.
_SHOWING_CONTENTS = ("has_book", "has_record", "has_bottle_", "slot_")


def is_same_block(old: Block, new: Block) -> bool:
    """Whatever their states."""
    return name_in(old.id, NEWEST) == name_in(new.id, NEWEST)


def keeps_contents(old: Block, new: Block) -> bool:
    """Only the state changes, and the new block has no contents of its own."""
    return is_same_block(old, new) and new.held.keys() <= {"tint"}


def showing_contents(old: Block, new: Block) -> Block:
    """The new block, with those of the old one's properties that tell what it holds."""
    shown = {key: value for key, value in old.properties if key.startswith(_SHOWING_CONTENTS)}
    return new.having(**shown)
