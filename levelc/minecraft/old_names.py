"""The names of Minecraft 1.11.2, on which mcg's mod runs, to and from today's.

The mod sets no variants, so an old name stands for its first variant alone: `wool` is white.
"""

from __future__ import annotations

import re
from functools import cache

from levelc.base.errors import InputError, suggest
from levelc.minecraft.catalogue import entry_of, is_known, light_of
from levelc.model.block import Block, parse

_DYES = (
    "white orange magenta light_blue yellow lime pink gray cyan purple blue brown green red black"
)
_WOODS = "spruce birch jungle acacia dark_oak"
_UNCHANGED = """
air stone dirt cobblestone bedrock water lava sand gravel gold_ore iron_ore coal_ore sponge glass
lapis_ore lapis_block dispenser sandstone detector_rail sticky_piston piston piston_head
brown_mushroom red_mushroom gold_block iron_block tnt bookshelf mossy_cobblestone obsidian torch
fire oak_stairs chest redstone_wire diamond_ore diamond_block crafting_table wheat farmland furnace
ladder rail lever stone_pressure_plate iron_door redstone_ore redstone_torch stone_button ice cactus
clay jukebox netherrack soul_sand glowstone cake brown_mushroom_block red_mushroom_block iron_bars
glass_pane pumpkin_stem melon_stem vine brick_stairs stone_brick_stairs mycelium nether_brick_fence
nether_brick_stairs nether_wart enchanting_table brewing_stand cauldron end_portal end_portal_frame
end_stone dragon_egg redstone_lamp cocoa sandstone_stairs emerald_ore ender_chest tripwire_hook
tripwire emerald_block command_block beacon cobblestone_wall flower_pot carrots potatoes anvil
trapped_chest light_weighted_pressure_plate heavy_weighted_pressure_plate daylight_detector
redstone_block hopper quartz_block quartz_stairs activator_rail dropper barrier iron_trapdoor
prismarine sea_lantern hay_block coal_block packed_ice red_sandstone red_sandstone_stairs end_rod
chorus_plant chorus_flower purpur_block purpur_pillar purpur_stairs purpur_slab beetroots
end_gateway repeating_command_block chain_command_block frosted_ice nether_wart_block bone_block
structure_void observer structure_block
"""
# Where several old names became one block, the first is the one that is written.
_RENAMED = """
grass:grass_block planks:oak_planks sapling:oak_sapling log:oak_log log2:acacia_log
leaves:oak_leaves[persistent=true] leaves2:acacia_leaves[persistent=true] noteblock:note_block
bed:red_bed golden_rail:powered_rail web:cobweb tallgrass:short_grass deadbush:dead_bush
wool:white_wool yellow_flower:dandelion red_flower:poppy stone_slab:smooth_stone_slab
brick_block:bricks mob_spawner:spawner standing_sign:oak_sign wooden_door:oak_door
stone_stairs:cobblestone_stairs wall_sign:oak_wall_sign wooden_pressure_plate:oak_pressure_plate
snow_layer:snow snow:snow_block reeds:sugar_cane fence:oak_fence pumpkin:carved_pumpkin
portal:nether_portal lit_pumpkin:jack_o_lantern unpowered_repeater:repeater
stained_glass:white_stained_glass trapdoor:oak_trapdoor monster_egg:infested_stone
stonebrick:stone_bricks melon_block:melon fence_gate:oak_fence_gate waterlily:lily_pad
nether_brick:nether_bricks wooden_slab:oak_slab wooden_button:oak_button skull:skeleton_skull
unpowered_comparator:comparator quartz_ore:nether_quartz_ore stained_hardened_clay:white_terracotta
stained_glass_pane:white_stained_glass_pane slime:slime_block carpet:white_carpet
hardened_clay:terracotta standing_banner:white_banner wall_banner:white_wall_banner
stone_slab2:red_sandstone_slab end_bricks:end_stone_bricks grass_path:dirt_path magma:magma_block
red_nether_brick:red_nether_bricks silver_shulker_box:light_gray_shulker_box
piston_extension:moving_piston double_plant:sunflower flowing_water:water flowing_lava:lava
double_stone_slab:smooth_stone_slab[type=double] double_wooden_slab:oak_slab[type=double]
double_stone_slab2:red_sandstone_slab[type=double] purpur_double_slab:purpur_slab[type=double]
lit_furnace:furnace[lit=true] lit_redstone_ore:redstone_ore[lit=true]
unlit_redstone_torch:redstone_torch[lit=false] lit_redstone_lamp:redstone_lamp[lit=true]
powered_repeater:repeater[powered=true] powered_comparator:comparator[powered=true]
daylight_detector_inverted:daylight_detector[inverted=true]
"""
_SAME = [
    *_UNCHANGED.split(),
    *(f"{dye}_shulker_box" for dye in _DYES.split()),
    *(f"{w}_{part}" for w in _WOODS.split() for part in ("stairs", "fence", "fence_gate", "door")),
]
MODERN = {name: name for name in _SAME} | dict(pair.split(":") for pair in _RENAMED.split())
_OLD = {parse(new).id: old for old, new in reversed(MODERN.items())}

# For blocks that 1.11.2 lacks, or has only as variants: by name first, then by form.
_BY_NAME = {
    r".*_planks|bamboo_mosaic": "planks",
    r".*_(log|wood|hyphae)|(stripped_)?(crimson|warped)_stem": "log",
    r".*_leaves|(flowering_)?azalea": "leaves",
    r".*_wool": "wool",
    r".*_stained_glass": "stained_glass",
    r".*_stained_glass_pane": "stained_glass_pane",
    r"tinted_glass": "obsidian",
    r"((infested|mossy|cracked|chiseled)_)+stone_bricks": "stonebrick",
    r".*(deepslate|tuff|blackstone)_(bricks|tiles)": "stonebrick",
    r"(cobbled|polished|chiseled)_(deepslate|tuff)|deepslate|tuff": "cobblestone",
    r"smooth_stone|polished_andesite|deepslate_.*_ore": "stone",
    r"(pale_)?moss_block": "grass",
    r"(cracked|chiseled)_nether_bricks": "nether_brick",
    r"(smooth|cut|chiseled)_sandstone": "sandstone",
    r"(smooth|cut|chiseled)_red_sandstone": "red_sandstone",
    r"(coarse|rooted)_dirt|podzol|mud": "dirt",
    r".*_concrete_powder|red_sand|suspicious_sand": "sand",
    r"barrel|.*copper_chest": "chest",
    r"shulker_box": "purple_shulker_box",
    r"smoker|blast_furnace": "furnace",
    r"(cartography|fletching|smithing)_table|loom|crafter|grindstone": "crafting_table",
    r"stonecutter": "stone_slab",
    r"chiseled_bookshelf|lectern|.*_shelf": "bookshelf",
    r"pumpkin": "pumpkin",
    r".*_(head|skull)": "skull",
    r".*candle_cake": "cake",
    r".*(chain|_bars)|bell": "iron_bars",
    r"redstone_wall_torch": "redstone_torch",
    r".*_spawner": "mob_spawner",
    r"bamboo|scaffolding|pointed_dripstone": "fence",
    r"decorated_pot|sea_pickle": "flower_pot",
    r"bubble_column|kelp.*|.*seagrass": "water",
    r"polished_blackstone_button": "stone_button",
    r"polished_blackstone_pressure_plate": "stone_pressure_plate",
    r"leaf_litter|wildflowers|frogspawn|cave_air|void_air|light": "air",
}
_BY_FORM = {
    **{"fence": "fence", "gate": "fence_gate", "wall": "cobblestone_wall", "pane": "glass_pane"},
    **{"door": "wooden_door", "button": "wooden_button", "plate": "wooden_pressure_plate"},
    **{"sign": "standing_sign", "wall_sign": "wall_sign", "hanging_sign": "wall_sign"},
    **{"banner": "standing_banner", "wall_banner": "wall_banner", "carpet": "carpet", "bed": "bed"},
    **{"plant": "tallgrass", "flower": "red_flower", "pot": "flower_pot", "film": "vine"},
    **{"torch": "torch", "candle": "torch", "lantern": "end_rod", "rod": "end_rod"},
    **{"flame": "fire", "campfire": "magma", "tub": "cauldron", "anvil": "anvil", "clear": "glass"},
}
# None of these falls, melts, glows or powers anything. Nor is any a block that marks mcg's victims.
_PLAIN_CUBES = """
stone cobblestone stonebrick dirt sandstone red_sandstone brick_block clay wool
nether_brick red_nether_brick hardened_clay stained_hardened_clay quartz_block coal_block obsidian
lapis_block emerald_block purpur_block end_bricks nether_wart_block hay_block packed_ice
"""

_MOBS = """
elder_guardian wither_skeleton stray husk zombie_villager skeleton_horse zombie_horse vex creeper
skeleton spider giant zombie slime ghast enderman cave_spider silverfish blaze ender_dragon bat
witch endermite guardian shulker donkey mule pig sheep cow chicken squid wolf horse rabbit
polar_bear llama villager
"""
# The mod spells these as Malmo does.
MODERN_MOBS = {name: name for name in _MOBS.split()} | {
    **{"evocation_illager": "evoker", "vindication_illager": "vindicator", "ozelot": "ocelot"},
    **{"pig_zombie": "zombified_piglin", "lava_slime": "magma_cube", "wither_boss": "wither"},
    **{"mushroom_cow": "mooshroom", "snow_man": "snow_golem", "villager_golem": "iron_golem"},
}
_OLD_MOBS = {new: old for old, new in MODERN_MOBS.items()} | {
    **{"drowned": "zombie", "bogged": "skeleton", "cat": "ozelot", "fox": "wolf", "goat": "sheep"},
    **{"piglin": "pig_zombie", "piglin_brute": "pig_zombie", "pillager": "vindication_illager"},
    **{"wandering_trader": "villager", "trader_llama": "llama", "glow_squid": "squid"},
}
SLOTS = ("helmet", "chestplate", "leggings", "boots", "weapon")
_OLD_ITEMS = {
    **{"crossbow": "bow", "trident": "iron_sword", "mace": "iron_axe"},
    **{"turtle_helmet": "iron_helmet", "carved_pumpkin": "pumpkin"},
}


def _nearest_in_colour(block: Block, names: list[str]) -> str:
    own = bytes.fromhex(entry_of(block.id).colour)

    def difference(name: str) -> int:
        other = bytes.fromhex(entry_of(parse(MODERN[name]).id).colour)
        return sum((a - b) ** 2 for a, b in zip(own, other, strict=False))

    return min(names, key=difference)


def _is_wooden(block: Block) -> bool:
    return is_known(f"{block.id.rpartition('_')[0]}_planks")


@cache
def old_material(block: Block) -> str | None:
    """The nearest block of 1.11.2, or None if nothing is near. Only doors have "door" in theirs."""
    if not is_known(block.id):
        return None
    form, is_upper = entry_of(block.id).form, block.get("half") == "upper"
    if form == "door" and is_upper:  # The mod adds it.
        return "air"
    if form == "trapdoor":  # The mod would take it for a door.
        shut = "wooden_slab" if _is_wooden(block) else "stone_slab"
        return "air" if block.get("open") == "true" else shut
    if form == "tall_plant":  # The mod can't place an upper half.
        is_grass = block.id.endswith(("grass", "fern"))
        return "air" if is_upper else "tallgrass" if is_grass else "red_flower"
    if form == "slab":
        name = "wooden_slab" if _is_wooden(block) else _OLD.get(block.id, "stone_slab")
        doubled = "purpur_double_slab" if name == "purpur_slab" else f"double_{name}"
        return doubled if block.get("type") == "double" else name
    if block.id in _OLD:
        return _OLD[block.id]
    for pattern, name in _BY_NAME.items():
        if re.fullmatch(pattern, block.id):
            return name
    if form == "stairs":
        stairs = [name for name in MODERN if name.endswith("_stairs")]
        alike = [name for name in stairs if _is_wooden(Block(name)) == _is_wooden(block)]
        return _nearest_in_colour(block, alike)
    if form in ("cube", "sunken"):
        glows = light_of(block) > 10
        return "glowstone" if glows else _nearest_in_colour(block, _PLAIN_CUBES.split())
    return _BY_FORM.get(form)


def modern_block(material: str) -> Block:
    """Today's names are let through, as people edit these files."""
    name = material.lower().removeprefix("minecraft:")
    block = parse(MODERN.get(name, name))
    if ":" not in block.id and not is_known(block.id):
        raise InputError(f"there is no block called `{name[:80]}`", hints=suggest(name, MODERN))
    return block


def old_mob(game_id: str) -> str | None:
    return _OLD_MOBS.get(game_id.removeprefix("minecraft:"))


def old_equipment(items: tuple[str, ...]) -> dict[str, str]:
    """The first item for each of mcg's slots."""
    worn: dict[str, str] = {}
    for item in (item.removeprefix("minecraft:") for item in items):
        name = _OLD_ITEMS.get(item, item).replace("netherite_", "diamond_")
        name = name.replace("copper_", "iron_")
        last = name.rpartition("_")[2]
        slot = last if last in SLOTS else "helmet" if name == "pumpkin" else "weapon"
        worn.setdefault(slot, name)
    return dict.fromkeys(SLOTS, "none") | worn
