"""Entities, to and from the game's tags."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from nbtlib import Byte, Compound, Double, Float, Int, IntArray, List, String

from levelc.algorithms.grid import Vec, vec
from levelc.base.errors import InputError, suggest_or_list
from levelc.minecraft import nbt
from levelc.minecraft.catalogue import DEFAULT_VERSION, block_ids
from levelc.minecraft.data_conversion import converted, is_convertible
from levelc.minecraft.items import bare, item_tag, namespaced, plain_text, since, text_tag
from levelc.minecraft.nbt import Tag
from levelc.model.level import Kind, Level

_HANDS, _ARMOUR = ("mainhand", "offhand"), ("feet", "legs", "chest", "head")
_WORN = {
    "feet": ("_boots",),
    "legs": ("_leggings",),
    "chest": ("_chestplate", "elytra"),
    "head": ("_helmet", "_head", "_skull", "carved_pumpkin"),
    "offhand": ("shield", "totem_of_undying"),
}
_BOAT = re.compile(r"(?:(?!chest_)([a-z_]+?)_)?(chest_)?(?:boat|raft)")
_CHILDHOOD = 24_000  # Ticks.
_DRESSES = ("desert", "jungle", "plains", "savanna", "snow", "swamp", "taiga")
_PROFESSIONS: tuple[str, ...] = (
    "none",
    "nitwit",
    "armorer",
    "butcher",
    "cartographer",
    "cleric",
    "farmer",
    "fisherman",
)
_PROFESSIONS += (
    "fletcher",
    "leatherworker",
    "librarian",
    "mason",
    "shepherd",
    "toolsmith",
    "weaponsmith",
)
_MIDDLE = (0.5, 0.0, 0.5)
# These say where an entity was, or which one, and would be wrong in a copy.
_PLACE_BOUND = ("Pos", "UUID", "UUIDMost", "UUIDLeast", "id", "Id")
_TO_THE_LEFT = ((1, 0), (0, 1), (-1, 0), (0, -1))  # Of a painting, by its `facing`.


class Mob(NamedTuple):
    id: str
    cell: Vec
    position: Tag
    data: Tag


def _slots(name: str, equipment: Any) -> dict[str, str]:
    slots: dict[str, str] = {}
    for item in map(str, equipment if isinstance(equipment, list | tuple) else [equipment]):
        fitting = [slot for slot, ends in _WORN.items() if item.endswith(ends)]
        slot = next((slot for slot in (*fitting, *_HANDS) if slot not in slots), None)
        if slot is None:
            raise InputError(f"`{name}` has no hand or slot left for `{item}`")
        slots[slot] = item
    return slots


def _villager(name: str, properties: Mapping[str, Any]) -> dict[str, Tag]:
    job, dress = properties.get("profession", "none"), properties.get("dress", "plains")
    for key, value, known in (("profession", job, _PROFESSIONS), ("dress", dress, _DRESSES)):
        if value not in known:
            raise InputError(
                f"`{name}` can't have the {key} `{value}`", hints=suggest_or_list(value, known)
            )
    who = Compound(level=Int(1), profession=String(namespaced(job)), type=String(namespaced(dress)))
    # With no experience, it would give up its profession before it found a job block.
    return {"VillagerData": who, "Xp": Int(job not in ("none", "nitwit"))}


def _data(name: str, properties: Mapping[str, Any], version: str) -> Tag:
    if is_convertible(properties.get("nbt_for"), version):
        return converted(properties["nbt"], properties["nbt_for"], version)
    # Without this, a monster vanishes when no player is near.
    data = Compound(PersistenceRequired=Byte(1), Rotation=List[Float]([0, 0]))
    if "name" in properties:
        data["CustomName"] = text_tag(properties["name"], version)
    if properties.get("baby"):
        data["Age"] = Int(-_CHILDHOOD)
    if "profession" in properties or "dress" in properties:
        data.update(_villager(name, properties))
    slots = _slots(name, properties.get("equipment", []))
    items = {slot: item_tag({"id": item}, version) for slot, item in slots.items()}
    if items and since("1.21.5", version):
        data["equipment"] = Compound(items)
    elif items:
        for key, order in (("HandItems", _HANDS), ("ArmorItems", _ARMOUR)):
            data[key] = nbt.compounds([items.get(slot, {}) for slot in order])
    return data


def _identified(id: str, data: Tag, version: str) -> str:
    """Until 1.21.2 all boats had one id, and their wood was in `Type`."""
    if not (boat := _BOAT.fullmatch(bare(id))):
        return namespaced(id)
    wood, chest = boat[1] or str(data.get("Type", "oak")), boat[2] or ""
    if f"{wood}_planks" not in block_ids(version) or (chest and not since("1.19", version)):
        raise InputError(f"Minecraft {version} has no `{bare(id)}`")
    if since("1.21.2", version):
        return f"minecraft:{wood}_{chest}{'raft' if wood == 'bamboo' else 'boat'}"
    data["Type"] = String(wood)
    return f"minecraft:{chest}boat"


def _hang(data: Tag, cell: Vec) -> None:
    """A frame or a painting also records its block, and WorldEdit goes by that."""
    if "block_pos" in data:
        data["block_pos"] = IntArray(cell)
    if "TileX" in data:
        data.update({f"Tile{axis}": Int(a) for axis, a in zip("XYZ", cell, strict=True)})


def _hanging_block(id: str, data: Tag, position: Tag) -> Vec:
    """The middle of a painting with an even side lies half a block up, or to its left."""
    x, y, z = position
    if bare(id) == "painting":
        across, along = _TO_THE_LEFT[int(data.get("facing", data.get("Facing", 0))) % 4]
        x, y, z = x - across / 4, y - 1 / 4, z - along / 4
    return vec(map(math.floor, (x, y, z)))


def mobs_of(level: Level, version: str, origin: Vec = (0, 0, 0)) -> Iterator[Mob]:
    """With the level's corner at `origin`. Markers, and objects that are blocks, are left out."""
    for entity in level.entities:
        (name, cell, _), own = entity, level.properties_of(entity)
        at = vec(a + b for a, b in zip(cell, origin, strict=True))
        if "id" not in own or "block" in own:
            continue
        try:
            for properties in (own, *own.get("with", ())):
                offset = properties.get("offset", _MIDDLE)
                position = List[Double]([a + b for a, b in zip(at, offset, strict=True)])
                id, data = str(properties["id"]), _data(name, properties, version)
                _hang(data, _hanging_block(id, data, position))
                yield Mob(_identified(id, data, version), at, position, data)
        except (ValueError, TypeError, KeyError, AttributeError):
            raise InputError(f"the properties of `{name}` make no sense") from None


def read_properties(id: str, data: Tag, offset: list[float], version: str) -> dict[str, Any]:
    """Like a block's contents, these keep the whole tag if it has more than levelc would write."""
    if bare(id) in ("boat", "chest_boat") and f"{data.get('Type')}_planks" in block_ids(version):
        id = _identified(id, data, DEFAULT_VERSION)
        data = {key: tag for key, tag in data.items() if key != "Type"}
    properties: dict[str, Any] = {"id": bare(id)}
    held = [data.get("equipment", {}).get(slot, {}) for slot in (*_HANDS, *_ARMOUR)]
    held += [*data.get("HandItems", ()), *data.get("ArmorItems", ())]
    if equipment := [bare(item["id"]) for item in held if "id" in item]:
        properties["equipment"] = equipment
    if "CustomName" in data:
        properties["name"] = plain_text(data["CustomName"], version)
    if tuple(offset) != _MIDDLE:
        properties["offset"] = offset
    rest = Compound({key: tag for key, tag in data.items() if key not in _PLACE_BOUND})
    _hang(rest, (0, 0, 0))
    if not nbt.same(rest, _data(id, properties, version)):
        properties |= {"nbt": nbt.to_text(rest), "nbt_for": version}
    return properties


def kind_of(name: str, properties: Mapping[str, Any]) -> Kind:
    return Kind(name, (name,), "e", properties, {"color": "#4fa35a"})
