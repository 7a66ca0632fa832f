"""Block states as tags, in the form that each version of the game has for them.

Until 26.3 a state is {Name, Properties}. From then on it is {id, properties}, and in most places a
block in its default state is its name alone.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from nbtlib import Compound, List, String

from levelc.base.errors import InputError
from levelc.minecraft.catalogue import with_game_defaults
from levelc.minecraft.items import namespaced
from levelc.minecraft.nbt import Tag, unwrapped
from levelc.minecraft.old_versions import release_of, upgraded
from levelc.minecraft.table import VERSIONS
from levelc.model.block import Block, parse

RENAMED_KEYS = 5006  # The DataVersion that brought the new form, in a snapshot of 26.3.


def parts_of(state: Tag) -> tuple[str, tuple[tuple[str, str], ...]]:
    """The name and the properties, as they are stored, from a state of any form."""
    if isinstance(state := unwrapped(state), str):
        return state, ()
    name, properties = ("Name", "Properties") if "Name" in state else ("id", "properties")
    return state[name], tuple(state.get(properties, {}).items())


@lru_cache(maxsize=16384)
def read_text(text: str, data_version: int) -> Block:
    """The block that a file of that version means. Raises ValueError."""
    try:
        block = upgraded(parse(text)._replace(contents=""), data_version)
    except InputError:
        raise ValueError(f"`{text}` is not a block") from None
    # Before that, what is left out means the same to the game as to a grammar.
    if data_version >= VERSIONS["26.1"]:
        return with_game_defaults(block, release_of(data_version))
    return block


def read_state(state: Tag, data_version: int) -> Block:
    return read_text(str(Block(*parts_of(state))), data_version)


def state_tag(block: Block, data_version: int) -> Tag:
    """Never a name alone, which the game would take for air in a structure."""
    name, key = ("id", "properties") if data_version >= RENAMED_KEYS else ("Name", "Properties")
    tag = Compound({name: String(namespaced(block.id))})
    if block.properties:
        tag[key] = Compound({key: String(value) for key, value in block.properties})
    return tag


def chunk_palette(states: Sequence[Tag], data_version: int) -> Tag:
    """A list holds one type, so names among compounds are wrapped, as the game wraps them."""
    if data_version < RENAMED_KEYS:
        return List[Compound](states)
    entries = [state if parts_of(state)[1] else String(parts_of(state)[0]) for state in states]
    if all(isinstance(entry, str) for entry in entries):
        return List[String](entries)
    return List[Compound]([Compound({"": e}) if isinstance(e, str) else e for e in entries])
