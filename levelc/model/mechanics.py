"""What a tile does beyond its traits: its shape, its push, and how it comes and goes."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from levelc.algorithms.isometry import Axes, Isometry
from levelc.model.selection import BOUNCY, CLIMBABLE, DEADLY, HURTS, LIQUID, ONE_WAY, SOLID
from levelc.model.units import TILE

FACINGS = {"up": (0, 1), "down": (0, -1), "left": (-1, 0), "right": (1, 0)}
LONGEST = 3600  # Frames, for any one delay.


class Mechanics(NamedTuple):
    """In units and frames. Places in a cell count from its bottom left corner."""

    slope: tuple[int, ...] = ()  # The floor's height at the left and at the right.
    push: int = 0  # To the right, on each frame.
    faces: str = ""
    hitbox: tuple[int, ...] = ()  # Left, bottom, right and top.
    blinks: tuple[int, ...] = ()  # Frames there, frames gone, and how far into that it starts.
    crumbles: int = 0
    breaks: bool = False
    digs: bool = False
    returns: int = 0  # 0 for never.
    single: bool = False  # Each cell is a door of its own.

    @property
    def may_vanish(self) -> bool:
        return bool(self.blinks or self.crumbles or self.breaks or self.digs)

    @property
    def is_lost_for_good(self) -> bool:
        return bool(self.crumbles or self.breaks or self.digs) and not self.returns

    @property
    def upsets_moves(self) -> bool:
        """Whether a listed move can't be trusted in or on it."""
        return bool(self.slope or self.push or self.blinks or self.crumbles)

    @property
    def is_dynamic(self) -> bool:
        """Whether the plain frame of physics doesn't cover it."""
        return self.upsets_moves or self.may_vanish or bool(self.hitbox)

    @property
    def is_spared(self) -> bool:
        """Whether a body may be in a deadly cell of it, and live."""
        return bool(self.hitbox or self.blinks)

    @property
    def has_direction(self) -> bool:
        return bool(self.slope or self.push or self.faces or self.hitbox)

    def turned(self, axes: Axes) -> Mechanics:
        """A slope and a push can only change sides."""
        if not self.has_direction:
            return self
        point, side = Isometry(axes).point, -1 if axes[0] == (0, -1) else 1
        way = point((*FACINGS[self.faces], 0))[:2] if self.faces else None
        faces = next((name for name, other in FACINGS.items() if other == way), self.faces)
        half, box = TILE // 2, self.hitbox
        corners = [point((box[n] - half, box[n + 1] - half, 0)) for n in range(0, len(box), 2)]
        ends = (f(c[a] for c in corners) + half for f in (min, max) for a in (0, 1) if box)
        return self._replace(
            slope=self.slope[::side], push=self.push * side, faces=faces, hitbox=tuple(ends)
        )

    def fault(self, traits: Collection[str], changes: bool) -> str:
        """Why a tile with some traits, which may depend on state, can't have these."""
        is_floor = (SOLID in traits or ONE_WAY in traits) and DEADLY not in traits
        is_wall, by_touch = is_floor and SOLID in traits, self.crumbles or self.breaks or self.digs
        slope, box = self.slope or (0, TILE), self.hitbox or (0, 0, TILE, TILE)
        faults = {
            "a tile that depends on state can't also slope, push, vanish or have a `hitbox`": (
                changes and self.is_dynamic
            ),
            "a tile with `slope`, `breaks` or `digs` must be solid, and not deadly": (
                (self.slope or self.breaks or self.digs) and not is_wall
            ),
            "a slope's two heights must differ, and lie from 0 to 1": (
                len(set(slope)) != 2 or not 0 <= min(slope) < max(slope) <= TILE
            ),
            "a slope can't also push, vanish or be a spring": (
                self.slope and (self.push or self.may_vanish or BOUNCY in traits)
            ),
            "only a tile that is deadly or hurts has a `hitbox`": (
                self.hitbox and (SOLID in traits or {DEADLY, HURTS}.isdisjoint(traits))
            ),
            "a `hitbox` must have some size, and lie within the cell": (
                not (0 <= box[0] < box[2] <= TILE and 0 <= box[1] < box[3] <= TILE)
            ),
            "only a floor `crumbles`": self.crumbles and not is_floor,
            "a ladder, a spring or water can't push or vanish": (
                (self.may_vanish or self.push)
                and not {CLIMBABLE, BOUNCY, LIQUID}.isdisjoint(traits)
            ),
            "a tile that `blinks` can't also crumble, break or be dug": self.blinks and by_touch,
            "only a tile that `crumbles`, `breaks` or `digs` has `returns`": (
                self.returns and not by_touch
            ),
        }
        return next((message for message, applies in faults.items() if applies), "")


PLAIN = Mechanics()
