"""mcg's two files as checked records, before they become a level."""

from __future__ import annotations

import json
from pathlib import Path
from typing import NamedTuple

from levelc.algorithms.grid import Vec, vec
from levelc.base import limits
from levelc.base.errors import InputError, Span
from levelc.base.files import MCG_FILES
from levelc.minecraft.catalogue import properties_of
from levelc.minecraft.old_names import MODERN_MOBS, SLOTS, modern_block
from levelc.model.block import Block
from levelc.model.level import Json
from levelc.model.selection import AIR
from levelc.query.semantic.parts import Bounds
from levelc.sources.maps.documents import blaming, read_anywhere

SEMANTIC, LOW_LEVEL = MCG_FILES
_KEYS = {SEMANTIC: "locations", LOW_LEVEL: "blocks"}
_STATES = ("facing", "open", "powered", "hinge")


class Location(NamedTuple):
    id: str
    bounds: Bounds
    children: list[str]


class McgConnection(NamedTuple):
    id: str
    type: str
    bounds: Bounds
    ends: list[str]


class Item(NamedTuple):
    """An object or an entity, with the properties of its kind."""

    type: str
    at: Vec
    properties: dict[str, Json]


class Documents:
    """As in the mod, a later block replaces an earlier one in its cell."""

    def __init__(self, path: Path) -> None:
        self.blocks: dict[Vec, Block] = {}
        self.locations: list[Location] = []
        self.passages: list[McgConnection] = []
        self.objects: list[Item] = []
        self.entities: list[Item] = []
        self.warnings: list[str] = []
        self._meanings: dict[tuple[Json, ...], Block | None] = {}
        found = _open_both(path)
        for role, read in ((LOW_LEVEL, self._read_low_level), (SEMANTIC, self._read_semantic)):
            if role in found:
                with blaming(found[role][0]):
                    read(found[role][1], len(found) == 1)
            else:
                lack = "its walls" if role == LOW_LEVEL else "its regions and objects"
                self.warnings.append(f"there is no {role} to go with {path}, so it lacks {lack}")

    def _read_low_level(self, data: Json, is_alone: bool) -> None:
        for record in _list(data, "blocks"):
            self._place(record, _position(record))
        self.entities = [_entity(e, _position(e)) for e in _list(data, "entities")]

    def _read_semantic(self, data: Json, is_alone: bool) -> None:
        for record in _list(data, "locations"):
            if "id" in record:
                children = list(map(_name, _list(record, "child_locations")))
                self.locations.append(Location(_name(record["id"]), _bounds(record), children))
            elif is_alone:  # A single block, which the other file has too.
                self._place(record, _bounds(record).low)
        for record in _list(data, "connections"):
            ends = list(map(_name, _list(record, "connected_locations")))
            names = (_name(record.get(key, "")) for key in ("id", "type"))
            self.passages.append(McgConnection(next(names), next(names), _bounds(record), ends))
        for record in _list(data, "objects"):
            at, block = _bounds(record).low, self._block(record["bounds"])
            if block and (is_alone or at not in self.blocks):
                self.blocks[at] = block
            # A block that came later may have replaced it.
            if (block := self.blocks.get(at)) and block.id != AIR:
                self.objects.append(Item(_name(record["type"]), at, {"block": block.id}))
        if is_alone:
            self.entities = [_entity(e, _bounds(e).low) for e in _list(data, "entities")]

    def _place(self, record: Json, at: Vec) -> None:
        if block := self._block(record):
            self.blocks[at] = block

    def _block(self, record: Json) -> Block | None:
        key = (record["material"], record.get("half"), *map(record.get, _STATES))
        if key not in self._meanings:
            if len(self._meanings) >= limits.TILE_KINDS:
                raise InputError(f"a level has at most {limits.TILE_KINDS:,} kinds of block")
            self._meanings[key] = _meaning(*key)
        return self._meanings[key]


def _meaning(material: Json, half: Json, *states: Json) -> Block | None:
    """None for what places nothing. Later versions of mcg write an upper half on top of a lower."""
    if material.lower() == "blank" or half == "upper":
        return None
    block = modern_block(material)
    if block.id == "torch" and states[0] in properties_of("wall_torch")["facing"]:
        block = Block("wall_torch")
    known = properties_of(block.id)
    for key, value in zip(_STATES, states, strict=True):
        if value is not None and key in known:
            if (text := str(value).lower()) not in known[key]:
                raise ValueError(f"`{key}` can't be {value!r} for `{material}`")
            block = block.having(**{key: text})
    return block


def _list(record: Json, key: str) -> list[Json]:
    if not isinstance(found := record.get(key, []), list):
        raise ValueError(f"`{key}` should be a list")
    return found


def _name(value: Json) -> str:
    if type(value) not in (str, int) or len(text := str(value)) > limits.TEXT:
        raise ValueError(f"{value!r:.60} is not a name")
    return text.encode(errors="replace").decode()  # JSON can spell half of a surrogate pair.


def _coordinate(value: Json) -> int:
    try:
        number = float(value)
    except ValueError:
        number = 0.5
    if type(value) is bool or not number.is_integer() or abs(number) > limits.NUMBER:
        raise ValueError(f"a coordinate can't be {value!r}")
    return int(number)


def _position(record: Json) -> Vec:
    return _coordinate(record["x"]), _coordinate(record["y"]), _coordinate(record["z"])


def _bounds(record: Json) -> Bounds:
    if not (corners := list(map(_position, record["bounds"]["coordinates"]))):
        raise ValueError("a `bounds` has no coordinates")
    axes = list(zip(*corners, strict=True))
    return Bounds(vec(map(min, axes)), vec(map(max, axes)))


def _entity(record: Json, at: Vec) -> Item:
    name = _name(record["mob_type"]).lower()
    name = MODERN_MOBS.get(name, name)
    worn = [item for slot in SLOTS if (item := _name(record.get(slot, "none")).lower()) != "none"]
    return Item(name, at, {"id": name} | ({"equipment": worn} if worn else {}))


def _open(path: Path) -> tuple[str, Json]:
    """Which of the two a file is, going by what it holds, and its data."""
    source = read_anywhere(path)
    with blaming(source.name):
        try:
            data = json.loads(source.text)
        except json.JSONDecodeError as error:
            span = Span(source, error.pos, error.pos + 1)
            raise InputError(f"this is not valid JSON: {error.msg}", span) from None
    for role, key in _KEYS.items():
        if isinstance(data, dict) and key in data:
            return role, data
    raise InputError(f"{path} is not one of mcg's files: it has no `locations` and no `blocks`")


def _open_both(path: Path) -> dict[str, tuple[str, Json]]:
    """The name and the data of each file. One under its usual name brings its twin."""
    if path.is_dir():
        paths = [path / name for name in _KEYS if (path / name).exists()]
        if not paths:
            hints = ["name one of the pack's maps"] * (path / "index.json").exists()
            message = f"{path} is not a file, and holds neither {SEMANTIC} nor {LOW_LEVEL}"
            raise InputError(message, hints=hints)
    else:
        twins = [path.with_name(n) for n in _KEYS if path.name in _KEYS and n != path.name]
        paths = [path, *filter(Path.exists, twins)]
    found: dict[str, tuple[str, Json]] = {}
    for file in paths:
        role, data = _open(file)
        if role in found:
            raise InputError(f"{found[role][0]} and {file} both hold `{_KEYS[role]}`")
        found[role] = str(file), data
    return found
