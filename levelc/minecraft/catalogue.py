"""What the game's blocks are: their states in each version, and their meaning to a player."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from levelc.base.errors import InputError, suggest, suggest_or_list
from levelc.minecraft.rotation import Axes, turned_properties
from levelc.minecraft.table import NEWEST, OLDEST, VERSIONS, BlockInfo, entries
from levelc.model.block import Block
from levelc.model.level import Tile

DEFAULT_VERSION = "1.21.11"
# An old name, with its new one and the version that changed it. Either is accepted in any version.
_RENAMED = {"grass": ("short_grass", "1.20.3"), "chain": ("iron_chain", "1.21.9")}
_UNKNOWN = BlockInfo("cube", "9aa0b4", "9aa0b4", "panel", {})

_AWKWARD = "solid tall see_through"
_TRAITS_OF_FORMS = {
    **dict.fromkeys(("cube", "stairs", "slab", "sunken"), "solid"),
    **dict.fromkeys(("clear", "unseen", "trapdoor"), "solid see_through"),
    **dict.fromkeys(("bed", "chest", "half", "campfire"), "solid low see_through"),
    **dict.fromkeys(("fence", "wall", "pane", "lantern", "pot", "post", "rod", "small"), _AWKWARD),
    **dict.fromkeys(("bulky", "tub", "anvil", "lectern", "candle", "shelf"), _AWKWARD),
}
_TOPS = {  # By block or by form, where it isn't 16.
    **{"sunken": 15, "chest": 14, "soul_sand": 14, "mud": 14, "bed": 9, "half": 8, "campfire": 7},
    **{"end_portal_frame": 13, "enchanting_table": 12, "stonecutter": 9, "daylight_detector": 6},
    **{"repeater": 2, "comparator": 2, "lily_pad": 2},
}
_CHARS_OF_FORMS = {
    **{"none": ".", "stairs": "/", "slab": "_", "fence": "|", "wall": "|", "pane": "|"},
    **{"door": "+", "gate": "+", "ladder": "H", "bed": "b", "chest": "c", "liquid": "~"},
    **{"torch": "*", "lantern": "*", "clear": "o"},
}


def data_version(version: str) -> int:
    if version not in VERSIONS:
        raise InputError(
            f"`{version}` is not a version of Minecraft that levelc knows",
            hints=[f"choose one from {OLDEST} to {NEWEST}"],
        )
    return VERSIONS[version]


def _newest_name(id: str) -> str:
    return _RENAMED[id][0] if id in _RENAMED else id


def is_known(id: str) -> bool:
    return _newest_name(id) in entries()


def entry_of(id: str) -> BlockInfo:
    """A block that isn't in the table is taken for a plain cube."""
    return entries().get(_newest_name(id), _UNKNOWN)


def form_of(block: Block) -> str:
    return entry_of(block.id).form


def name_in(id: str, version: str) -> str:
    for old, (new, since) in _RENAMED.items():
        if id in (old, new):
            return new if data_version(version) >= VERSIONS[since] else old
    return id


@cache
def block_ids(version: str) -> Collection[str]:
    """The blocks of a version, as that version spells them."""
    number = data_version(version)
    return frozenset(
        name_in(id, version) for id, entry in entries().items() if VERSIONS[entry.since] <= number
    )


def properties_of(id: str) -> Mapping[str, Sequence[str]]:
    """Each property's values in the newest version, the default first."""
    return {key: tuple(found.values) for key, found in entry_of(id).properties.items()}


def checked(block: Block, version: str) -> Block:
    """The block as it was given, if the version has it."""
    number = data_version(version)
    if ":" in block.id:
        return block
    if not is_known(block.id):
        hints = suggest(block.id, block_ids(version))
        raise InputError(f"there is no block called `{block.id}`", hints=hints)

    def require(what: str, since: str) -> None:
        if VERSIONS[since] > number:
            raise InputError(f"{what} came in Minecraft {since}, and this level is for {version}")

    entry = entry_of(block.id)
    require(f"`{block.id}`", entry.since)
    for key, value in block.properties:
        if not (found := entry.properties.get(key)):
            hints = suggest_or_list(key, entry.properties) or ("it has no properties",)
            raise InputError(f"`{block.id}` has no property `{key}`", hints=hints)
        if value not in found.values:
            hints = suggest_or_list(value, found.values)
            raise InputError(f"`{value}` is not a value of `{key}` for `{block.id}`", hints=hints)
        require(f"`{key}` for `{block.id}`", found.since)
        require(f"`{key}={value}` for `{block.id}`", found.values[value])
    return block


@lru_cache(maxsize=16384)
def completed(block: Block) -> Block:
    """With the default of each property that is left out, which is the same in every version."""
    defaults = {key: found.default for key, found in entry_of(block.id).properties.items()}
    return block.having(**defaults | dict(block.properties))


def with_game_defaults(block: Block, version: str) -> Block:
    """As that version of the game completes it. Its signs and banners turned about in 26.1."""
    defaults = {
        key: found.default_in(version)
        for key, found in entry_of(block.id).properties.items()
        if VERSIONS[found.since] <= data_version(version)
    }
    return block.having(**defaults | dict(block.properties))


def in_version(block: Block, version: str) -> Block:
    """As a file for that version spells it: complete, under the name that it had then."""
    number, known = data_version(version), entry_of(block.id).properties
    given = dict(block.properties)
    kept = tuple(
        (key, value)
        for key, value in completed(block).properties
        if key in given or VERSIONS[known[key].since] <= number
    )
    return Block(name_in(block.id, version), kept, block.contents)


@lru_cache(maxsize=16384)
def turned(block: Block, axes: Axes) -> Block:
    """A block given in a scope's terms, in the world's. `axes` is that of the scope."""
    changed = turned_properties(block, completed(block), properties_of(block.id), axes)
    return block._replace(properties=tuple(sorted(changed.items())))


def light_of(block: Block) -> int:
    """The light that it gives, from 0 to 15."""
    light, state = entry_of(block.id).light, dict(completed(block).properties)

    def count(key: str) -> int:
        return int(state[key]) if state[key].isdecimal() else 0

    if block.id == "light":
        return count("level")
    if not light or "false" in (state.get("lit"), state.get("berries")):
        return 0
    if "candles" in state:
        return light * count("candles")
    if block.id == "sea_pickle":
        return 3 + 3 * count("pickles") if state["waterlogged"] == "true" else 0
    if block.id == "respawn_anchor":
        return light * count("charges") // 4
    return light


def _traits(block: Block) -> frozenset[str]:
    entry, state = entry_of(block.id), completed(block)
    form, is_open = entry.form, state.get("open") == "true"
    traits = {*_TRAITS_OF_FORMS.get(form, "").split(), *entry.traits}
    if form in ("door", "gate"):
        crossed = "crossed_x" if state.get("facing") in ("east", "west") else "crossed_z"
        traits |= {"solid", "tall"} if block.id == "iron_door" and not is_open else {crossed}
        traits |= {"door"} if form == "door" else set()
    elif form == "trapdoor" and is_open:
        traits.add("tall")  # It bars one side of its cell, so no route relies on that cell.
    elif form in ("slab", "trapdoor") and "bottom" in (state.get("type"), state.get("half")):
        traits.add("low")
    elif form == "layers" and state.get("layers") != "1":
        traits |= {"solid", "low", "see_through"}
    elif form == "campfire" and state.get("lit") == "false":
        traits.discard("deadly")
    if "solid" not in traits and state.get("waterlogged") == "true":
        traits.add("liquid")
    return frozenset(traits | ({"glows"} if light_of(block) else set()))


@lru_cache(maxsize=16384)
def tile_of(block: Block) -> Tile:
    entry, traits = entry_of(block.id), _traits(block)
    char = _CHARS_OF_FORMS.get(entry.form, "#" if "solid" in traits else ",")
    colour = (
        "#00000000" if entry.form in ("none", "unseen") else f"#{block.tint or entry.top_colour}"
    )
    look = {"color": colour, "light": light} if (light := light_of(block)) else {"color": colour}
    return Tile(str(block), traits, "!" if "deadly" in traits else char, look)


class BlockShape(NamedTuple):
    """What a block's traits leave unsaid of its shape. Heights are in sixteenths of a block."""

    top: int = 16  # Where a player stands on it, if it is solid and not tall.
    underside: int = 0
    is_carpet: bool = False
    is_wet: bool = False
    burns: bool = False  # At a touch, and from any side.
    ladder: str = ""  # The way that it faces, if it is a ladder.
    hatch: str = ""  # The same, if it is a trapdoor that opens by hand.
    ascent: str = ""  # The way that it is climbed in two half steps, if it is a stair.


def build_of(block: Block) -> BlockShape:
    form, state = entry_of(block.id).form, dict(completed(block).properties)
    build = BlockShape(_TOPS.get(block.id, _TOPS.get(form, 16)))
    if form == "slab" and state["type"] != "double":
        build = BlockShape(top=8) if state["type"] == "bottom" else BlockShape(underside=8)
    elif form == "trapdoor":
        if state["open"] == "false":
            build = BlockShape(top=3) if state["half"] == "bottom" else BlockShape(underside=13)
        build = build._replace(hatch="" if block.id == "iron_trapdoor" else state["facing"])
    elif block.id == "straw_bed":
        build = BlockShape(top=5 if state["part"] == "head" else 4)
    elif form == "layers":
        build = BlockShape(top=2 * int(state["layers"]) - 2)
    elif form == "carpet" and block.id != "lily_pad":
        build = BlockShape(is_carpet=state.get("bottom") != "false")
    elif form == "flame" or block.id == "lava":
        build = BlockShape(burns=True)
    elif form == "stairs" and state["half"] == "bottom" and "inner" not in state["shape"]:
        build = BlockShape(ascent=state["facing"])
    elif form == "ladder":
        build = BlockShape(ladder=state["facing"])
    if state.get("waterlogged") == "true":  # Its water fills the rest of the cell.
        return BlockShape(top=build.top, is_wet=True)
    return build
