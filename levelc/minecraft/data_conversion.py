"""Carrying the data of an entity or a block entity from one version of the game to another."""

from __future__ import annotations

from contextlib import suppress

from nbtlib import Compound, List, String

from levelc.minecraft import nbt
from levelc.minecraft.items import since
from levelc.minecraft.nbt import Tag
from levelc.minecraft.states import read_state, state_tag
from levelc.minecraft.table import VERSIONS

_FIRST_ALIKE = "1.21.11"
# Of falling blocks, minecarts, endermen, arrows, block displays and TNT, and moving pistons.
_STATE_KEYS = (
    *("BlockState", "DisplayState", "carriedBlockState", "inBlockState", "block_state"),
    "blockState",
)
_SHERD_KEYS = ("sherds", "minecraft:pot_decorations")
_POT_SIDES = ("back", "left", "right", "front")
_USERS_OWN = ("data", "minecraft:custom_data")


def is_convertible(own: object, version: str) -> bool:
    """Whether `converted` knows how data differs between two versions."""
    if own == version:
        return True
    return all(str(each) in VERSIONS and since(_FIRST_ALIKE, str(each)) for each in (own, version))


def _state(state: Tag, version: str) -> Tag:
    is_old = isinstance(state, dict) and "Name" in state
    if is_old != since("26.3", version):
        return state
    return state_tag(read_state(state, VERSIONS["1.18" if is_old else "26.3"]), VERSIONS[version])


def _sherds(sherds: Tag, version: str) -> Tag:
    if isinstance(sherds, list) and since("26.3", version):
        return Compound(zip(_POT_SIDES, (Compound(id=id) for id in sherds), strict=False))
    if isinstance(sherds, dict) and not since("26.3", version):
        items = (sherds.get(side, "minecraft:brick") for side in _POT_SIDES)
        return List[String]([item if isinstance(item, str) else item["id"] for item in items])
    return sherds


def _convert(tag: Tag, version: str) -> None:
    if isinstance(tag, list):
        for part in tag:
            _convert(part, version)
    elif isinstance(tag, dict):
        for key, part in tag.items():
            # A mod may use these keys for something else, which stays as it is.
            with suppress(ValueError, KeyError, TypeError, AttributeError):
                if key in _STATE_KEYS:
                    tag[key] = _state(part, version)
                elif key in _SHERD_KEYS:
                    tag[key] = _sherds(part, version)
                elif key not in _USERS_OWN:
                    _convert(part, version)


def converted(text: str, own: object, version: str) -> Tag:
    """Data that was kept by `nbt.to_text` for the version `own`."""
    data = nbt.from_text(text)
    # A snapshot of 26.3 counts as 26.2, and may have either form.
    if own != version or version == "26.2":
        _convert(data, version)
    return data
