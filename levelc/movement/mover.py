"""What each kind of movement provides. The kinds are registered in movement/kinds.py."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from fractions import Fraction
from typing import NamedTuple, Protocol

from levelc.algorithms.grid import Array
from levelc.movement.move import MoveSet
from levelc.movement.physics import FPS, TILE
from levelc.movement.scenery import Scenery
from levelc.movement.tile_layers import TileLayers


class MovementSetting(NamedTuple):
    """An argument of the `movement` line. Lengths are in tiles, and times in seconds."""

    default: str
    least: str
    most: str
    unit: str = ""  # "flag", "count" and "seconds" are read in ways of their own.
    words: tuple[str, ...] = ()  # If it is one of these, its value is that word's place.


FLAG = MovementSetting("0", "0", "1", "flag")


class MovingBody(Protocol):
    x: int
    y: int
    dead: bool

    def columns(self) -> range: ...
    def rows(self) -> range: ...
    def step(self, world: Scenery, stick: int, keys: str) -> None: ...


class Mover(ABC):
    settings: Mapping[str, MovementSetting]
    avoids: tuple[str, ...] = ()  # Traits that keep the body out, besides solid and deadly.

    @abstractmethod
    def constants(self, given: Mapping[str, Fraction], traits: Collection[str]) -> dict[str, int]:
        """For the `settings` given. Mechanics that need a trait not among these are left out."""

    @abstractmethod
    def moves(self, constants: Mapping[str, int], height: int) -> MoveSet:
        """Those that it can make in a level of that height."""

    @abstractmethod
    def rows(self, constants: Mapping[str, int]) -> int:
        """How many cells tall the body is."""

    @abstractmethod
    def footing(self, tiles: TileLayers, layers: dict[int, Array]) -> tuple[Array, Array, Array]:
        """Adds a layer for each need of its moves to those of CLEAR and WALL.

        Returns where a body rests, where it does so on a floor, and where there is room for it.
        """

    @abstractmethod
    def body(
        self, constants: Mapping[str, int], scenery: Scenery, column: int, row: int
    ) -> MovingBody:
        """At rest in a cell, to replay a route frame by frame."""

    def frames_to_fall(self, constants: Mapping[str, int], rows: int) -> int:
        return 0


def per_frame(speed: Fraction) -> int:
    """From tiles a second."""
    return int(speed * TILE / FPS)
