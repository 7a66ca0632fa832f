"""Which blocks a moving player can tell apart."""

from __future__ import annotations

from collections.abc import Hashable

from levelc.algorithms.isometry import Axes
from levelc.minecraft import catalogue
from levelc.model.block import Block

SLICK = {"ice", "packed_ice", "blue_ice", "frosted_ice", "slime_block"}
_UNLIKE_THEIR_FORM = {*SLICK, "soul_sand", "mud", "lily_pad", "iron_door", "iron_trapdoor"}
_WHOLE = {"cube", "clear", "unseen"}
# Within each of these forms, blocks differ only in what they are made of.
_FAMILIES = {"stairs", "slab", "fence", "wall", "pane", "door", "gate", "trapdoor", "bed", "carpet"}


def handling(block: Block, axes: Axes) -> Hashable:
    """Equal for two blocks with the same traits that play the same, once each is turned."""
    form, traits = catalogue.form_of(block), catalogue.tile_of(block).traits
    is_passed_through = form not in _FAMILIES and traits.isdisjoint(("solid", "climbable"))
    if block.id not in _UNLIKE_THEIR_FORM and (form in _WHOLE or is_passed_through):
        return block.id if form in ("loose", "web") or block.id == "bubble_column" else None
    kind = form if form in _FAMILIES and block.id not in _UNLIKE_THEIR_FORM else block.id
    return kind, *sorted(catalogue.turned(catalogue.completed(block), axes).properties)
