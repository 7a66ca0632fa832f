"""All that is known of getting about in some terrain."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from hashlib import sha256
from typing import Any, TypeVar

import numpy as np

from levelc.algorithms.graphs import flood
from levelc.algorithms.grid import Array, looked_up
from levelc.algorithms.logic import TRUE
from levelc.minecraft.catalogue import BlockShape
from levelc.model.entities import Placed
from levelc.model.gated_terrain import GatedTerrain
from levelc.model.level import Movement
from levelc.model.mechanics import PLAIN
from levelc.model.selection import MOVEMENT_TRAITS
from levelc.model.terrain import Terrain
from levelc.movement.difficulty import Difficulty
from levelc.movement.footing import Footing
from levelc.movement.graph import Graph, footing_for_moves
from levelc.movement.player import shapes_in
from levelc.movement.search.quickest import QuickestPlay
from levelc.movement.search.rulings import Rulings
from levelc.movement.search.whereabouts import Whereabouts
from levelc.movement.situations import Situations
from levelc.movement.state_travel import StateTravel
from levelc.movement.tile_layers import is_packed
from levelc.movement.travel import Travel
from levelc.movement.uses import usables

T = TypeVar("T")


class Ways:
    """The movement graph of some terrain, worked out on first use and shared between worlds."""

    def __init__(self, terrain: Terrain) -> None:
        self.terrain = terrain
        self.symmetries: dict[object, list[Array]] = {}  # For query/symmetry.py to keep them in.
        self._others: dict[object, Ways] = {}
        self._searches: dict[object, Any] = {}
        # The physics knows nothing of prizes and starts, so all ways `among` others share these.
        self._quickest: dict[object, QuickestPlay] = {}
        self.careful: dict[object, int] = {}  # For callers to keep such times in.

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.terrain, self.footing if is_packed(self.terrain) else None)

    @cached_property
    def travel(self) -> Travel:
        return Travel(self.graph)

    @cached_property
    def gated(self) -> GatedTerrain:
        return GatedTerrain(self.terrain)

    @cached_property
    def in_all_states(self) -> Graph:
        """`graph` is that of the start of play. This one's moves may depend on the state."""
        return Graph(self.gated) if self.terrain.setting.states else self.graph

    def ever(self, conditions: Iterable[int]) -> int:
        """The condition that some conditions of that graph hold together in some state."""
        if self.terrain.setting.states:
            return self.gated.sometimes(conditions)
        return self.terrain.logic.all(conditions)

    @cached_property
    def places_in_any_state(self) -> list[int]:
        graph = self.in_all_states
        pairs = zip(graph.cells.tolist(), graph.exists.tolist(), strict=True)
        return [cell for cell, exists in pairs if exists == TRUE or self.ever((exists,))]

    def under(self, movement: Movement) -> Ways:
        """Through the same decided tiles, for a body that moves otherwise."""
        if (key := repr(movement)) not in self._others:
            setting = replace(self.terrain.setting, movement=movement)
            self._others[key] = Ways(self.terrain.under(setting))
        return self._others[key]

    def among(self, other: Terrain) -> Ways:
        """Through the same tiles, with the devices and prizes of other terrain."""
        terrain = self.terrain.with_devices(*(key := (other.devices, other.prizes, other.starts)))
        if terrain is not self.terrain and key not in self._others:
            self._others[key] = Ways(terrain)
            self._others[key]._quickest = self._quickest
        return self if terrain is self.terrain else self._others[key]

    def _acting(self, entities: Sequence[Placed]) -> tuple[Placed, ...]:
        return tuple(sorted(e for e in entities if e.kind in self.terrain.setting.acting_kinds))

    def _search(self, kind: Callable[..., T], entities: Sequence[Placed], *on: object) -> T:
        """One of each kind is kept for each layout of the entities that change the state."""
        if (kind, acting := self._acting(entities)) not in self._searches:
            self._searches[kind, acting] = kind(*on, usables(self.terrain, acting))
        search: T = self._searches[kind, acting]
        return search

    def quickest(self, entities: Sequence[Placed]) -> QuickestPlay:
        if (key := (self.terrain.devices, self._acting(entities))) not in self._quickest:
            self._quickest[key] = QuickestPlay(self.terrain, usables(self.terrain, key[1]))
        return self._quickest[key]

    def rulings(self, entities: Sequence[Placed]) -> Rulings:
        return self._search(Rulings, entities, self.terrain)

    def whereabouts(self, entities: Sequence[Placed]) -> Whereabouts:
        return self._search(Whereabouts, entities, self.terrain, self.rulings(entities))

    def difficulty(self, entities: Sequence[Placed]) -> Difficulty:
        return self._search(Difficulty, entities, self.gated, self.graph)

    def state_travel(self, entities: Sequence[Placed]) -> StateTravel:
        return self._search(StateTravel, entities, self.gated, self.in_all_states)

    def situations(self, entities: Sequence[Placed]) -> Situations:
        return self._search(Situations, entities, self.gated, self.in_all_states)

    def exits_by(self, edges: Array) -> list[set[int]]:
        """For each place of `in_all_states`, those that the edges in a mask lead to."""
        graph = self.in_all_states
        exits: list[set[int]] = [set() for _ in graph.cells]
        for source, target in np.column_stack([graph.source, graph.target])[edges].tolist():
            exits[source].add(target)
        return exits

    def round_gate(self, starts: Sequence[int], gate: Sequence[int]) -> set[int]:
        """The cells that moves which hold in every state lead to without touching a gate's."""
        graph = self.in_all_states
        clear = (graph.conditions(np.arange(len(graph.source))) == TRUE).all(axis=1)
        for cell in gate:
            clear[graph.entering(cell)] = False
        exits = self.exits_by(clear)
        firsts = {place for place in graph.place_at[list(starts)].tolist() if place >= 0}
        return {int(graph.cells[p]) for first in firsts for p in flood(first, exits.__getitem__)}

    @cached_property
    def key(self) -> bytes:
        """Equal for two decided terrains through which a body moves alike."""
        setting = self.terrain.setting
        kinds: dict[object, int] = {(frozenset(), None, BlockShape(), PLAIN): 0}
        numbers = [
            kinds.setdefault(
                (
                    tile.name if tile.changes else tile.traits & {*MOVEMENT_TRAITS},
                    *(tile.pace, shape, tile.mechanics),
                ),
                len(kinds),
            )
            for tile, shape in zip(setting.tiles, shapes_in(setting), strict=True)
        ]
        terrain = self.terrain
        digest = sha256(looked_up(np.array(numbers, np.uint16), terrain.cells).data)
        digest.update(repr((terrain.devices, terrain.prizes, terrain.starts)).encode())
        return digest.digest()

    @cached_property
    def footing(self) -> Footing:
        if "graph" in vars(self) and not self.terrain.has_dynamic_tiles:
            return self.graph.footing
        return footing_for_moves(self.terrain) if is_packed(self.terrain) else Footing(self.terrain)
