"""All that is known of getting about in some terrain."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from hashlib import sha256

import numpy as np

from levelc.algorithms.grid import looked_up
from levelc.algorithms.logic import TRUE
from levelc.minecraft.catalogue import BlockShape
from levelc.model.gated_terrain import GatedTerrain
from levelc.model.selection import MOVEMENT_TRAITS
from levelc.model.terrain import Terrain
from levelc.movement.footing import Footing
from levelc.movement.graph import Graph, footing_for_moves
from levelc.movement.player import shapes_in
from levelc.movement.state_travel import StateTravel
from levelc.movement.tile_layers import is_packed
from levelc.movement.travel import Travel
from levelc.movement.uses import usables

Placed = tuple[str, int, int]  # An entity's kind, its cell, and the condition that it is there.


class Ways:
    """The movement graph of some terrain, worked out on first use and shared between worlds."""

    def __init__(self, terrain: Terrain) -> None:
        self.terrain = terrain
        self._state_travels: dict[tuple[Placed, ...], StateTravel] = {}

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

    def state_travel(self, entities: Sequence[Placed]) -> StateTravel:
        acting = tuple(sorted(e for e in entities if e[0] in self.terrain.setting.acting_kinds))
        if acting not in self._state_travels:
            graph = self.in_all_states
            self._state_travels[acting] = StateTravel(self.gated, graph, usables(graph, acting))
        return self._state_travels[acting]

    @cached_property
    def key(self) -> bytes:
        """Equal for two decided terrains through which a body moves alike."""
        setting = self.terrain.setting
        kinds: dict[object, int] = {(frozenset(), None, BlockShape()): 0}
        numbers = [
            kinds.setdefault(
                (tile.name if tile.changes else tile.traits & {*MOVEMENT_TRAITS}, tile.pace, shape),
                len(kinds),
            )
            for tile, shape in zip(setting.tiles, shapes_in(setting), strict=True)
        ]
        return sha256(looked_up(np.array(numbers, np.uint16), self.terrain.cells).data).digest()

    @cached_property
    def footing(self) -> Footing:
        if "graph" in vars(self):
            return self.graph.footing
        return footing_for_moves(self.terrain) if is_packed(self.terrain) else Footing(self.terrain)
