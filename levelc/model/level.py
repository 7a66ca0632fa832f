"""What a level is. Every format and picture is a function of this model."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from levelc.algorithms.grid import Array, Vec, Wrap, looked_up, tiles_used, vec
from levelc.base import codes
from levelc.base.errors import InputError
from levelc.base.words import spoken
from levelc.model.block import parse
from levelc.model.geometry import Geometry
from levelc.model.mechanics import PLAIN, Mechanics
from levelc.model.properties import NO_PROPERTIES, TEAM, Properties
from levelc.model.report import Report
from levelc.model.selection import AIR, CONNECTIVES, ENTITIES, SPAWN, Op, Selection
from levelc.model.site import Base
from levelc.model.state import Effect, State, Values, in_force

if TYPE_CHECKING:
    from levelc.model.history import History

Json: TypeAlias = Any
Argument: TypeAlias = Selection | int | bool | str

ART_SIDE = 16  # Pixels to a tile, in art.
PLAYER_INK = "*"


class Tile(NamedTuple):
    """`traits` are those at the start, and `when` has the states in which they differ.

    A tile with an `effect` is a door: once that is paid, it has no traits.
    """

    name: str
    traits: frozenset[str]
    char: str
    look: Mapping[str, Json]
    when: tuple[tuple[Values, frozenset[str]], ...] = ()
    effect: Effect | None = None
    pace: int | None = None  # Thousandths of a walker's speed, if it is slower here.
    properties: Mapping[str, Json] = NO_PROPERTIES  # For the game.
    mechanics: Mechanics = PLAIN

    @property
    def changes(self) -> bool:
        return bool(self.when or self.effect)

    @property
    def is_scenery(self) -> bool:
        return not self.traits and not self.changes and not self.mechanics.push

    def may_have(self, trait: str) -> bool:
        """In any state."""
        return trait in self.traits or any(trait in traits for _, traits in self.when)

    def traits_in(self, values: Values) -> frozenset[str]:
        return in_force(self.traits, self.when, values)


class Kind(NamedTuple):
    """A kind of entity. `family` is its own name, then the kinds that it is a sort of."""

    name: str
    family: tuple[str, ...]
    char: str
    properties: Mapping[str, Json]
    look: Mapping[str, Json]
    effect: Effect | None = None


class Entity(NamedTuple):
    """`properties` are its own, and take the place of any of its kind's with the same names."""

    kind: str
    at: Vec
    properties: Properties = NO_PROPERTIES


class Region(NamedTuple):
    """Named cells. `parent` indexes the enclosing region in `Level.regions`."""

    name: str
    cells: Array
    parent: int | None
    attributes: Mapping[str, Json]


class Connection(NamedTuple):
    """A door or corridor between two of `Level.regions`. If `one_way`, it leads to `second`."""

    first: int
    second: int
    cells: Array
    one_way: bool = False


class Requirement(NamedTuple):
    """A `require` or `prefer` line, with its arguments worked out.

    `program` is the text of a user's own .lp file, and None for a bundled one.
    """

    name: str
    arguments: Mapping[str, Argument]
    text: str
    soft: bool = False
    program: str | None = None
    allow_empty: bool = False  # With nothing to judge, it is skipped and doesn't fail.
    negated: bool = False
    movement: Movement | None = None  # If it isn't the level's own.

    @property
    def selections(self) -> list[Selection]:
        return [argument for argument in self.arguments.values() if isinstance(argument, Selection)]

    @property
    def reads_heights(self) -> bool:
        return any(part.op == Op.ELEVATION for cells in self.selections for part in cells.walk())


class MovementKind(NamedTuple):
    """What any code may ask about a kind of movement. Its rules are in movement/kinds.py."""

    top_down: bool = False  # It is seen from above, so nothing falls, and tiles may slow it.
    side_view: bool = False  # It jumps and falls in x and y, by the physics of each frame.
    among_blocks: bool = False  # It steps from block to block, by their shapes in Minecraft.


MOVEMENT_KINDS = {
    "runner": MovementKind(side_view=True),
    "walker": MovementKind(top_down=True),
    "player": MovementKind(among_blocks=True),
}


class Movement(NamedTuple):
    """A kind of movement, and its constants in the simulator's integer units."""

    kind: str
    constants: Mapping[str, int]
    when: tuple[tuple[Values, Mapping[str, int]], ...] = ()

    @property
    def side_view(self) -> bool:
        return MOVEMENT_KINDS[self.kind].side_view

    @property
    def among_blocks(self) -> bool:
        return MOVEMENT_KINDS[self.kind].among_blocks

    @property
    def is_on_grid(self) -> bool:
        """Whether the listed moves are all that a player can do, so that no expert beats them."""
        every = (self.constants, *(constants for _, constants in self.when))
        return MOVEMENT_KINDS[self.kind].top_down or all("on_grid" in each for each in every)

    def constants_in(self, values: Values) -> Mapping[str, int]:
        return in_force(self.constants, self.when, values)


class Learnt(NamedTuple):
    """A move found in one level, for one cell and one movement. Every check finds them anew."""

    move: Any  # A `LocalMove`.
    constants: Mapping[str, int]


MINECRAFT_MOVEMENT = Movement("player", {"speed": 2590, "safe_drop": 3})


@dataclass(frozen=True, eq=False)
class Setting:
    """What a grammar lends to any map: tiles, kinds of entity, movement and look."""

    tiles: tuple[Tile, ...]
    kinds: tuple[Kind, ...]
    movement: Movement
    wrap: Wrap = (False, False, False)
    teams: int = 0
    look: Mapping[str, Json] = field(default_factory=dict)
    states: tuple[State, ...] = ()
    minecraft: str = ""  # The game's version, if tiles are named for its block states.
    learnt: tuple[Learnt, ...] = ()

    @cached_property
    def tile_numbers(self) -> dict[str, int]:
        return {tile.name: number for number, tile in enumerate(self.tiles)}

    @cached_property
    def kind_named(self) -> dict[str, Kind]:
        return {kind.name: kind for kind in self.kinds}

    @cached_property
    def legend(self) -> dict[str, Selection]:
        """What each character stands for. Where several share one, the first declared."""
        meanings = {kind.char: Selection(Op.ENTITY, (kind.name,)) for kind in reversed(self.kinds)}
        return meanings | {
            tile.char: Selection(Op.TILE, (tile.name,)) for tile in reversed(self.tiles)
        }

    @property
    def top_down(self) -> bool:
        return MOVEMENT_KINDS[self.movement.kind].top_down

    @property
    def air(self) -> int:
        return self.tile_numbers[AIR]

    @cached_property
    def acting_kinds(self) -> set[str]:
        """The kinds of entity that change the state, or are part of the physics."""
        return {kind.name for kind in self.kinds if kind.effect} | self.device_kinds

    @cached_property
    def device_kinds(self) -> set[str]:
        """See model/devices.py."""
        return {
            kind.name
            for kind in self.kinds
            if "acts_as" in kind.properties or (kind.effect and kind.effect.is_automatic)
        }

    def geometry(self, size: Vec) -> Geometry:
        return Geometry.of(size, self.minecraft, self.wrap)

    def is_a(self, kind: str, ancestor: str) -> bool:
        return ancestor in self.kind_named[kind].family

    def kinds_mentioned(self, *selections: Selection) -> set[str]:
        """The kinds of entity whose places the selections depend on."""
        named = {name for selection in selections for name in selection.named(Op.ENTITY)}
        if any(TEAM in part.properties for s in selections for part in s.walk()):
            named.add(SPAWN)  # Teams follow from where the spawns are.
        if any(part.op == Op.BRINK for s in selections for part in s.walk()):
            named |= self.device_kinds
        every = any(ENTITIES in selection.walk() for selection in selections)
        return {kind.name for kind in self.kinds if every or not named.isdisjoint(kind.family)}

    def having(self, trait: str) -> Array:
        """For each tile number, whether the tile has the trait."""
        if trait not in self._having:
            self._having[trait] = np.array([trait in tile.traits for tile in self.tiles])
        return self._having[trait].copy()

    @cached_property
    def _having(self) -> dict[str, Array]:
        return {}

    @cached_property
    def _states_of(self) -> dict[str, list[int]]:
        """The numbers of the tiles of each block."""
        found: dict[str, list[int]] = {}
        for number, tile in enumerate(self.tiles):
            found.setdefault(tile.name.partition("[")[0].partition("{")[0], []).append(number)
        return found

    def tiles_selected(self, selection: Selection) -> Array | None:
        """The same for a selection, or None if it depends on more than each cell's own tile."""
        op, args = selection
        if op in CONNECTIVES:
            parts = [tiles for tiles in map(self.tiles_selected, args) if tiles is not None]
            return CONNECTIVES[op](*parts) if len(parts) == len(args) else None
        match op:
            case Op.TILE:
                return self._tiles_named(args[0])
            case Op.TRAIT:
                return self.having(args[0])
            case Op.BLEND:
                return np.asarray(np.any([self._tiles_named(t.args[0]) for t in args[1::2]], 0))
            case Op.EVERYWHERE | Op.NOWHERE:
                return np.full(len(self.tiles), op == Op.EVERYWHERE)
        return None

    def _tiles_named(self, name: str) -> Array:
        if not self.minecraft:
            return np.array([tile.name == name for tile in self.tiles])
        wanted, found = parse(name), np.zeros(len(self.tiles), bool)
        for number in self._states_of.get(wanted.id, ()):
            found[number] = parse(self.tiles[number].name).is_like(wanted)
        return found

    def team_of(self, player: int, players: int) -> int:
        """Players count from 0, left to right. With no teams, each is a team of one."""
        return player * self.teams // players if 0 < self.teams < players else player


class Route(NamedTuple):
    """Inputs that take a player from one cell to another: runs of (frames, stick, keys).

    `uses` has the cells of the entities used and doors opened, each after so many frames.
    """

    start: Vec
    end: Vec
    frames: int
    inputs: tuple[tuple[int, int, str], ...]
    uses: tuple[tuple[int, Vec], ...] = ()


@dataclass(frozen=True, eq=False)
class Level:
    """A finished level. `grid[x, y, z]` indexes `setting.tiles`.

    Positions count from the grid's corner, which lies at `origin` in the world.
    """

    setting: Setting
    grid: Array
    entities: tuple[Entity, ...] = ()
    regions: tuple[Region, ...] = ()
    requirements: tuple[Requirement, ...] = ()
    recipe: Mapping[str, Json] | None = None
    report: Report = field(default_factory=lambda: Report({}))
    routes: tuple[Route, ...] | None = None
    origin: Vec = (0, 0, 0)
    warnings: tuple[str, ...] = ()
    connections: tuple[Connection, ...] = ()
    heights: Array | None = None  # In thousandths: [x, y] if the level is flat, or else [x, z].
    base: Base | None = None  # Of a level just built on land. Files don't hold it.
    history: History | None = None  # If the build was asked to keep it. Nor do they hold this.
    inputs: frozenset[Path] = frozenset()  # The files that it came from, which `save` spares.

    @property
    def size(self) -> Vec:
        return vec(self.grid.shape)

    @cached_property
    def geometry(self) -> Geometry:
        return self.setting.geometry(self.size)

    @property
    def is_part(self) -> bool:
        """Whether it is cut from an endless level, and so has neighbours to match."""
        return "area" in (self.recipe or {})

    @property
    def spawns(self) -> list[Vec]:
        """The players' spawns, in the order of their numbers."""
        return sorted(e.at for e in self.entities if self.setting.is_a(e.kind, SPAWN))

    def in_setting(self, setting: Setting, requirements: tuple[Requirement, ...]) -> Level:
        """The same map under another grammar. Tiles and kinds that it doesn't know are kept."""
        tiles = tuple(tile for tile in self.setting.tiles if tile.name not in setting.tile_numbers)
        kinds = tuple(kind for kind in self.setting.kinds if kind.name not in setting.kind_named)
        named = {state.name for state in setting.states}
        states = tuple(state for state in self.setting.states if state.name not in named)
        setting = replace(
            setting,
            tiles=setting.tiles + tiles,
            kinds=setting.kinds + kinds,
            states=setting.states + states,
        )
        numbers = np.array(
            [setting.tile_numbers[tile.name] for tile in self.setting.tiles], np.uint16
        )
        return replace(
            self, setting=setting, grid=looked_up(numbers, self.grid), requirements=requirements
        )

    def require_flat(self, what: str) -> None:
        if self.size[2] != 1:
            raise InputError(
                f"{what} shows levels that are 1 deep, and this one is {self.size[2]}",
                hints=["write it as .json"],
            )

    def tile(self, x: int, y: int, z: int = 0) -> Tile:
        return self.setting.tiles[int(self.grid[x, y, z])]

    def properties_of(self, entity: Entity) -> Mapping[str, Json]:
        """Its kind's and its own together, without its links."""
        usual = self.setting.kind_named[entity.kind].properties
        return {**usual, **entity.properties.plain} if entity.properties else usual

    def gates(self, connection: Connection) -> list[str]:
        """The names of the tiles in a connection that change during play."""
        tiles = map(self.setting.tiles.__getitem__, self.grid.flat[connection.cells].tolist())
        return sorted({tile.name for tile in tiles if tile.changes})

    @property
    def words(self) -> str:
        """The start of the fingerprint, to read aloud."""
        return spoken(self.fingerprint)

    @property
    def code(self) -> str | None:
        """A code that rebuilds the level. None if it is hand-made, or has been edited."""
        code = (self.recipe or {}).get("code")
        return code if code and codes.is_for(code, self.fingerprint) else None

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the content alone: tiles by name, entities, regions and any heights."""
        names = [tile.name for tile in self.setting.tiles]
        used = sorted(names[number] for number in tiles_used(self.grid, len(names)))
        ranks = {name: index for index, name in reversed(list(enumerate(used)))}
        rank = np.array([ranks.get(name, 0) for name in names], "<u2")
        regions = sorted((region.name, region.cells.tolist()) for region in self.regions)
        entities = [entity if entity.properties else entity[:2] for entity in sorted(self.entities)]
        content = json.dumps([self.size, self.origin, used, entities, regions], sort_keys=True)
        digest = hashlib.sha256(content.encode())
        digest.update(np.ascontiguousarray(looked_up(rank, self.grid)).data)
        digest.update(b"" if self.heights is None else self.heights.astype("<i4").tobytes())
        return digest.hexdigest()
