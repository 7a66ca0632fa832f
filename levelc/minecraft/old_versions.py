"""Which release a file is from, and blocks and biomes from 1.13 to 1.17 as 1.18 spells them."""

from __future__ import annotations

from levelc.minecraft.rotation import COMPASS
from levelc.minecraft.table import NEWEST, OLDEST, VERSIONS
from levelc.model.block import Block

# Each old name, with its successor and the DataVersion that changed it.
_FORMER = {
    "grass_path": ("dirt_path", 2681),
    "sign": ("oak_sign", 1901),
    "wall_sign": ("oak_wall_sign", 1901),
    "stone_slab": ("smooth_stone_slab", 1901),
}
_ORIENTATIONS = {"up": "up_north", "down": "down_south"}
# The hills and plateaus of a biome were merged into it.
_BIOME_NUMBERS = """
    ocean 0  plains 1  desert 2,17,130  windswept_hills 3,20  forest 4,18  taiga 5,19,133
    swamp 6,134  river 7  nether_wastes 8  the_end 9  frozen_ocean 10  frozen_river 11
    snowy_plains 12,13  mushroom_fields 14,15  beach 16  jungle 21,22,149  sparse_jungle 23,151
    deep_ocean 24  stony_shore 25  snowy_beach 26  birch_forest 27,28  dark_forest 29,157
    snowy_taiga 30,31,158  old_growth_pine_taiga 32,33  windswept_forest 34  savanna 35
    savanna_plateau 36  badlands 37,39,167  wooded_badlands 38,166  small_end_islands 40
    end_midlands 41  end_highlands 42  end_barrens 43  warm_ocean 44,47  lukewarm_ocean 45
    cold_ocean 46  deep_lukewarm_ocean 48  deep_cold_ocean 49  deep_frozen_ocean 50  the_void 127
    sunflower_plains 129  windswept_gravelly_hills 131,162  flower_forest 132  ice_spikes 140
    old_growth_birch_forest 155,156  old_growth_spruce_taiga 160,161  windswept_savanna 163,164
    eroded_badlands 165  bamboo_jungle 168,169  soul_sand_valley 170  crimson_forest 171
    warped_forest 172  basalt_deltas 173  dripstone_caves 174  lush_caves 175
""".split()  # noqa: SIM905
BIOMES = {
    int(number): name
    for name, numbers in zip(_BIOME_NUMBERS[::2], _BIOME_NUMBERS[1::2], strict=True)
    for number in numbers.split(",")
}


def release_of(data_version: int) -> str:
    """The newest known release that is no later, or else the oldest."""
    older = [version for version, number in VERSIONS.items() if number <= data_version]
    return older[-1] if older else OLDEST


def is_later(data_version: int) -> bool:
    """Than every release that levelc knows."""
    return data_version > VERSIONS[NEWEST]


def unknown_version(data_version: int) -> str:
    """A name for it, or nothing if it is a release that levelc can write."""
    if data_version in VERSIONS.values():
        return ""
    if data_version < VERSIONS[OLDEST]:
        return f"before Minecraft {OLDEST}"
    if is_later(data_version):
        return f"a Minecraft later than {NEWEST} (DataVersion {data_version})"
    return f"a snapshot after Minecraft {release_of(data_version)} (DataVersion {data_version})"


def upgraded(block: Block, data_version: int) -> Block:
    if ":" in block.id:
        return block
    successor, changed = _FORMER.get(block.id, (block.id, 0))
    if data_version < changed:
        block = block._replace(id=successor)
    if block.id == "cauldron" and (level := block.get("level")):
        block = Block("cauldron") if level == "0" else block._replace(id="water_cauldron")
    if block.id.endswith("_wall") and block.get("north") in ("true", "false"):
        heights = {"true": "low", "false": "none"}
        block = block.having(**{side: heights.get(block.get(side), "none") for side in COMPASS})
    if block.id == "jigsaw" and (facing := block.get("facing")):
        block = Block("jigsaw").having(orientation=_ORIENTATIONS.get(facing, f"{facing}_up"))
    return block
