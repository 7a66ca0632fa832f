"""Where in a world a level is built, and what stood there before."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from levelc.algorithms.grid import Array


class Area(NamedTuple):
    """A rectangle of columns in world coordinates, with both corners included."""

    x0: int
    z0: int
    x1: int
    z1: int

    @property
    def size(self) -> tuple[int, int]:
        return self.x1 - self.x0 + 1, self.z1 - self.z0 + 1

    @property
    def spoken(self) -> str:
        """A single column has one corner."""
        return f"{self.x0},{self.z0}" if self.size == (1, 1) else str(self)

    def __str__(self) -> str:
        return ",".join(map(str, self))


class Site(NamedTuple):
    """What the user named: a save, a heightmap or a schematic, or else a running game.

    With an area alone, it is a part of an endless level.
    """

    world: str | None = None
    area: Area | None = None
    gdmc: str | None = None

    @property
    def is_land(self) -> bool:
        return self.world is not None or self.gdmc is not None


class Base(NamedTuple):
    """The blocks before the build, numbered as the level's are. `site` is None if generated."""

    site: Site | None
    grid: Array
