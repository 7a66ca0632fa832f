"""Which blocks each of a chunk's heightmaps counts."""

from __future__ import annotations

from functools import lru_cache

from levelc.minecraft.catalogue import entry_of, is_known
from levelc.model.block import parse

HEIGHTMAPS = ("WORLD_SURFACE", "OCEAN_FLOOR", "MOTION_BLOCKING", "MOTION_BLOCKING_NO_LEAVES")
# The game's own idea of what blocks motion, which isn't what stops a player: a sign does.
_OPEN_FORMS = frozenset(
    "none liquid plant tall_plant flower film flame web loose carpet layers torch ladder "  # noqa: SIM905
    "button rail pot candle".split()
)
_OPEN_ENDS = (
    *("redstone_wire", "repeater", "comparator", "frogspawn", "pink_petals", "leaf_litter"),
    *("wildflowers", "cocoa", "sea_pickle", "_skull", "_head", "heavy_core", "end_rod", "azalea"),
    *("big_dripleaf", "chorus_plant", "chorus_flower", "scaffolding", "shelf_mushroom"),
)
_BLOCKING = ("sculk_vein", "moving_piston", "piston_head")
_ALWAYS_WET = ("kelp", "kelp_plant", "seagrass", "tall_seagrass")


@lru_cache(maxsize=16384)
def counted_by(name: str) -> tuple[bool, ...] | None:
    """For each of HEIGHTMAPS. None for a block that only the game knows."""
    block = parse(name)
    if not is_known(block.id):
        return None
    form = entry_of(block.id).form
    is_open = form in _OPEN_FORMS or block.id.endswith(_OPEN_ENDS)
    blocks = (
        not is_open or block.id in _BLOCKING or (block.id.startswith("dead_") and "coral" in name)
    )
    is_wet = form == "liquid" or block.id in _ALWAYS_WET or block.get("waterlogged") == "true"
    is_air, is_leaves = block.id in ("air", "cave_air", "void_air"), block.id.endswith("_leaves")
    return not is_air, blocks, blocks or is_wet, (blocks or is_wet) and not is_leaves
