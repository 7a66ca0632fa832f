"""What a block needs of its neighbours, so that the game neither drops it nor lets it spill."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from levelc.algorithms.grid import Vec
from levelc.minecraft.catalogue import completed, entry_of, form_of
from levelc.minecraft.neighbour_states import is_full
from levelc.minecraft.rotation import COMPASS, STEPS, clockwise
from levelc.model.block import Block

Test: TypeAlias = Callable[[Block], bool]
Need: TypeAlias = list[tuple[Vec, Test]]  # Met if any of these neighbours passes its test.

_UP, _DOWN = STEPS["up"], STEPS["down"]
_OPPOSITE = {"up": "down", "down": "up", **{side: clockwise(side, 2) for side in COMPASS}}
_WATER = ("water", "bubble_column", "seagrass", "tall_seagrass", "kelp", "kelp_plant")
_DIRT = (
    *("dirt", "coarse_dirt", "rooted_dirt", "grass_block", "podzol", "mycelium", "mud"),
    *("moss_block", "pale_moss_block", "muddy_mangrove_roots"),
)
_SAND = ("sand", "red_sand", "suspicious_sand")
_GRAVEL = ("gravel", "suspicious_gravel")
_EARTH = (*_DIRT, "farmland")
_SOILS = {
    **dict.fromkeys(("wheat", "carrots", "potatoes", "beetroots"), ("farmland",)),
    **dict.fromkeys(
        ("crimson_fungus", "warped_fungus", "crimson_roots", "warped_roots", "nether_sprouts"),
        (*_EARTH, "crimson_nylium", "warped_nylium", "soul_soil"),
    ),
    **dict.fromkeys(("bamboo", "bamboo_sapling"), (*_DIRT, *_SAND, *_GRAVEL, "bamboo")),
    **dict.fromkeys(
        ("azalea", "flowering_azalea", "mangrove_propagule", "small_dripleaf"), (*_EARTH, "clay")
    ),
    **dict.fromkeys(
        ("big_dripleaf", "big_dripleaf_stem"),
        (*_EARTH, "clay", "big_dripleaf", "big_dripleaf_stem"),
    ),
    "nether_wart": ("soul_sand",),
    "wither_rose": (*_EARTH, "netherrack", "soul_sand", "soul_soil"),
    "cactus": (*_SAND, "cactus"),
    "cactus_flower": ("cactus", "farmland"),
    "sugar_cane": (*_DIRT, *_SAND, "sugar_cane"),
    **dict.fromkeys(("pink_petals", "wildflowers"), _EARTH),
}
_HANGING = ("weeping_vines", "cave_vines", "pale_hanging_moss", "hanging_roots", "spore_blossom")
_ON_ANY_FLOOR = ("seagrass", "tall_seagrass", "kelp", "twisting_vines")
# Forms that the game doesn't count as solid: they hold no sign, and most give way to water.
_FLIMSY = (
    *("none", "liquid", "flame", "loose", "web", "plant", "flower", "tall_plant", "film"),
    *("torch", "button", "carpet", "layers", "rail", "pot", "candle", "ladder"),
)
# What a falling block crushes, besides air, fire and liquid.
_CRUSHED = ("short_grass", "grass", "tall_grass", "fern", "large_fern", "dead_bush", "vine", "snow")


def is_matter(block: Block) -> bool:
    """Whether other blocks can be joined to the ground through it."""
    return form_of(block) not in ("none", "liquid")


def is_afloat(block: Block) -> bool:
    return block.id in ("lily_pad", "frogspawn")


def fluid_in(block: Block) -> str:
    if block.id in _WATER or completed(block).get("waterlogged") == "true":
        return "water"
    return "lava" if block.id == "lava" else ""


def _covers(face: str, block: Block) -> bool:
    state = completed(block)
    if form_of(block) == "trapdoor" and state.get("open") != "true":
        return face == ("up" if state.get("half") == "top" else "down")
    if block.id == "snow":
        return face == "down" or state.get("layers") == "8"
    if block.id in ("scaffolding", "azalea", "flowering_azalea"):
        return face == "up"
    if block.id == "composter":
        return face != "up"
    return face == "down" if form_of(block) == "sunken" else is_full(block, face)


def _is_sturdy(face: str, block: Block) -> bool:
    return _covers(face, block) and not block.id.endswith("_leaves")


def _has_middle(face: str, block: Block) -> bool:
    """Whether the middle of its top or bottom can take a torch or a lantern."""
    form, state = form_of(block), completed(block)
    if form == "rod":
        return state.get("axis") == "y" or state.get("facing") in ("up", "down")
    if form in ("fence", "wall", "pane", "anvil") or block.id in ("decorated_pot", "grindstone"):
        return True
    if face == "up":
        return form == "gate" or _is_sturdy(face, block)
    stands = form in ("chest", "half", "lectern", "campfire") or block.id == "hopper"
    return stands or _is_sturdy(face, block)


def _is_solid(block: Block) -> bool:
    if form_of(block) == "plate":
        return block.id.endswith("pressure_plate")
    is_slight = block.id.endswith(("end_rod", "_skull", "_head", "azalea", "cocoa", "sea_pickle"))
    return form_of(block) not in _FLIMSY and not is_slight


def _among(*ids: str) -> Test:
    return lambda block: block.id in ids


def _towards(side: str, test: Callable[[str, Block], bool] = _is_sturdy) -> Need:
    return [(STEPS[side], partial(test, _OPPOSITE[side]))]


def _takes_snow(block: Block) -> bool:
    is_shunned = block.id in ("ice", "packed_ice", "barrier")
    return not is_shunned and (_covers("up", block) or block.id == "honey_block")


def _of_plant(block: Block, behind: str) -> list[Need] | None:
    id, form, state = block.id, form_of(block), completed(block)
    stem = id.removesuffix("_plant")
    same = _among(stem, f"{stem}_plant")
    if stem in _HANGING or (id == "mangrove_propagule" and state.get("hanging") == "true"):
        return [[*_towards("up", _covers), *_towards("up", _has_middle), (_UP, same)]]
    if stem in _ON_ANY_FLOOR:
        return [[*_towards("down"), (_DOWN, same)]]
    if form == "plant" and "_coral" in id:
        return [_towards(behind if "_wall_" in id else "down")]
    if id in ("brown_mushroom", "red_mushroom"):
        return [[(_DOWN, lambda other: form_of(other) == "cube")]]
    if id == "cocoa":
        return [
            [(STEPS[_OPPOSITE[behind]], lambda b: b.id.endswith(("jungle_log", "jungle_wood")))]
        ]
    if id == "dead_bush" or id.endswith("dry_grass"):
        return [[(_DOWN, lambda b: b.id in (*_EARTH, *_SAND) or b.id.endswith("terracotta"))]]
    if id not in _SOILS and form not in ("plant", "flower", "tall_plant"):
        return None
    is_crop = id.endswith(("melon_stem", "pumpkin_stem", "_crop"))
    soils = _SOILS.get(id, ("farmland",) if is_crop else _EARTH)
    needs: list[Need] = [[(_DOWN, _among(*soils))]]
    around = [STEPS[side] for side in COMPASS]
    if id == "cactus":
        needs += [[(step, lambda other: not _is_solid(other))] for step in around]
    if id == "sugar_cane":
        banks: Need = [((x, -1, z), lambda other: fluid_in(other) == "water") for x, _, z in around]
        needs.append([(_DOWN, same), *banks])
    return needs


def needs_to_stay(block: Block) -> list[Need]:
    id, form, state = block.id, form_of(block), completed(block)
    behind = _OPPOSITE.get(state.get("facing"), "south")
    if state.get("half") == "upper":  # Finishing leaves none without its lower half.
        return []
    if (needs := _of_plant(block, behind)) is not None:
        return needs
    if is_afloat(block):
        return [[(_DOWN, lambda b: fluid_in(b) == "water" or b.id in ("ice", "frosted_ice"))]]
    if form == "film":
        sides = [side for side in _OPPOSITE if state.get(side) == "true"]
        hangs: Need = [(_UP, _among("vine"))] if id == "vine" else []
        return [[*hangs, *(way for side in sides for way in _towards(side, _covers))]]
    if form == "ladder" or id.endswith(("wall_torch", "tripwire_hook", "shelf_mushroom")):
        return [_towards(behind)]
    if form == "button":
        return [_towards({"floor": "down", "ceiling": "up"}.get(state.get("face"), behind))]
    if id == "bell":
        side = {"floor": "down", "ceiling": "up"}.get(state.get("attachment"), _OPPOSITE[behind])
        return [_towards(side, _has_middle if side == "up" else _is_sturdy)]
    if state.get("hanging") == "true" or (form == "hanging_sign" and "_wall_" not in id):
        return [_towards("up", _has_middle)]
    if form in ("torch", "lantern", "candle") or id.endswith("pressure_plate"):
        return [_towards("down", _has_middle)]
    if form in ("wall_sign", "wall_banner"):
        return [[(STEPS[behind], _is_solid)]]
    if form in ("sign", "banner") or id.endswith("cake"):
        return [[(_DOWN, _is_solid)]]
    if form in ("door", "rail", "plate"):
        return [_towards("down")]
    if form == "carpet":
        return [[(_DOWN, lambda other: not other.id.endswith("air") or ":" in other.id)]]
    if id == "snow":
        return [[(_DOWN, _takes_snow)]]
    if id in (*_SAND, *_GRAVEL, "dragon_egg") or form == "anvil" or id.endswith("concrete_powder"):
        return [
            [(_DOWN, lambda b: is_matter(b) and form_of(b) != "flame" and b.id not in _CRUSHED)]
        ]
    return []


def _stops_flow(block: Block) -> bool:
    """Flowing water doesn't enter a block that can be waterlogged: only a source does."""
    if fluid_in(block) or "waterlogged" in entry_of(block.id).properties:
        return True
    return _is_solid(block) or block.id.endswith(("sugar_cane", "_portal", "structure_void"))


def _is_hole(block: Block) -> bool:
    return form_of(block) == "liquid" or not _stops_flow(block)


def needs_to_keep_in(block: Block) -> list[Need]:
    """For a block with water or lava in it."""
    if not (fluid := fluid_in(block)):
        return []
    level = block.get("level", "0") if form_of(block) == "liquid" else "0"
    is_spent = level in (("7",) if fluid == "water" else ("6", "7"))
    # What is already flowing goes down if it can, and then doesn't spread.
    drains: Need = [] if level == "0" else [(_DOWN, _is_hole)]
    return [
        [(STEPS[side], _stops_flow), *(() if side == "down" else drains)]
        for side in ("down", *(() if is_spent else COMPASS))
        if not _covers(side, block)
    ]
