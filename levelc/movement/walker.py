"""Walking, seen from above: from the middle of one cell to the middle of the next."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

from levelc.level.selection import HEADINGS
from levelc.movement.move import CROSSED, FOOT, Move, MoveSet, Script, Trail
from levelc.movement.physics import DOWN, TILE, UP, Surroundings


@lru_cache(maxsize=32)
def repertoire(speed: int) -> MoveSet:
    frames, moves = -(-TILE // speed), []
    for crossed, (dx, dy) in zip(CROSSED, HEADINGS.values(), strict=True):
        keys = ((UP if dy > 0 else DOWN, 0, frames),) if dy else ()
        script = Script((dx * speed,) * frames, keys)
        # Only the ends count as touched, so the trail may skip what lies between.
        trail = Trail([0] * (frames - 1) + [dx * TILE], (), 0, frames - 1)
        for need in (FOOT, crossed):
            needs = ((need, 0, 0), (need, dx, dy))
            moves.append(Move(dx, dy, frames, 0, needs, script, trail, walked=need == FOOT))
    return MoveSet(moves, (1, 1), mirrored=False)


@dataclass(slots=True)
class Walker:
    """At rest in a cell, `x` is its middle and `y` its southern edge, as for the runner."""

    speed: int
    x: int
    y: int

    def columns(self) -> range:
        return range((self.x - TILE // 2) // TILE, (self.x + TILE // 2 - 1) // TILE + 1)

    def rows(self) -> range:
        return range(self.y // TILE, (self.y + TILE - 1) // TILE + 1)

    def step(self, world: Surroundings, stick: int, keys: str) -> None:
        dx = (stick > 0) - (stick < 0)
        dy = 0 if dx else (UP in keys) - (DOWN in keys)
        across, up = (self.x - TILE // 2) % TILE, self.y % TILE
        if (dx and up) or (dy and across):
            return
        pace = min(self.speed, TILE - (across * dx + up * dy) % TILE)
        moved = Walker(self.speed, self.x + dx * pace, self.y + dy * pace)
        against = [trait for trait, heading in HEADINGS.items() if heading != (dx, dy)]
        cells = [(c, r) for body in (self, moved) for c in body.columns() for r in body.rows()]
        if not any(world.wall(*at) or any(world.has(*at, t) for t in against) for at in cells):
            self.x, self.y = moved.x, moved.y
