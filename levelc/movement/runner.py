"""A runner, seen from the side: its settings, its footing and its whole repertoire of moves."""

from __future__ import annotations

import math
import zlib
from collections.abc import Collection, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache

import numpy as np

from levelc.algorithms.grid import Array
from levelc.base import disk_cache
from levelc.base.errors import InputError
from levelc.model.edges import EDGE_CHOICES
from levelc.model.selection import BOUNCY, CLIMBABLE, LIQUID, ONE_WAY, SLIPPERY
from levelc.movement.dynamic_body import at_rest
from levelc.movement.leaps import leaps
from levelc.movement.move import (
    CLEAR,
    DEEP,
    DROP,
    DRY,
    FOOT,
    LADDER,
    SHALLOW,
    SPRING,
    STAND,
    THIN,
    WALL,
    WATER,
    InputScript,
    Move,
    MoveSet,
    Need,
    Trail,
)
from levelc.movement.mover import FLAG, MovementSetting, Mover, per_frame
from levelc.movement.paths import DEPTH, Run, arc_of, careful, run_of
from levelc.movement.physics import CROUCH, DOWN, FPS, GRIP, TILE, UP, Body, Physics
from levelc.movement.scenery import Scenery
from levelc.movement.scrambles import grabs, squeezes
from levelc.movement.tile_layers import TileLayers, beneath, overhead

LONGEST_WALK, LONGEST_CRAWL = 8, 24
DEEPEST_FALL = 128
_CODE = disk_cache.code_stamps("base", "algorithms", "model", "movement")
_FIRST_KEPT, _FILES_KEPT = 4, 16  # The repertoires that a process keeps on disk, and all there are.
_SETTINGS = {
    "jump": MovementSetting("3.3", "0", "12"),
    "rise": MovementSetting("0.35", "0.1", "1.5", "seconds"),
    "speed": MovementSetting("8", "1", "30"),
    "acceleration": MovementSetting("120", "5", "2000"),
    "fall": MovementSetting("20", "2", "55"),
    "climb": MovementSetting("5", "1", "30"),
    "width": MovementSetting("0.6", "0.1", "1"),
    "height": MovementSetting("0.8", "0.1", "4"),
    "margin": MovementSetting("0.2", "0", "0.5"),
    "run_up": MovementSetting("12", "0", "12"),
    "hop": MovementSetting("12", "0.1", "12"),
    "coyote": MovementSetting("0", "0", "0.5", "seconds"),
    "air_jumps": MovementSetting("0", "0", "3", "count"),
    "wall_jump": FLAG,
    "dash": MovementSetting("0", "0", "10"),
    "dash_time": MovementSetting("0.2", "0.05", "1", "seconds"),
    "aimed_dash": FLAG,
    "wall_slide": MovementSetting("0", "0", "30"),
    "ledge_grab": FLAG,
    "crouch": MovementSetting("0", "0", "4"),
    "endures": FLAG,
    "drop": FLAG,
    "spring": MovementSetting("6.3", "1", "20"),
    "ice": MovementSetting("15", "5", "2000"),
    "swim": MovementSetting("4", "1", "30"),
    **{
        name: MovementSetting("0", "0", str(len(words) - 1), words=words)
        for name, words in EDGE_CHOICES.items()
    },
}


class Runner(Mover):
    settings = _SETTINGS

    def constants(self, given: Mapping[str, Fraction], traits: Collection[str]) -> dict[str, int]:
        physics = _physics(given, traits)
        if physics.launch >= TILE:
            raise InputError("this jump moves more than a tile a frame", hints=["lengthen `rise`"])
        if physics.gravity < 4:
            raise InputError("this jump is too low for its `rise`", hints=["shorten `rise`"])
        if physics.spring >= TILE:
            raise InputError("this spring moves more than a tile a frame", hints=["lower `spring`"])
        if physics.dash >= TILE:
            raise InputError(
                "this dash moves more than a tile a frame", hints=["lengthen `dash_time`"]
            )
        if physics.crouch and not TILE // 10 <= physics.crouch < physics.height:
            raise InputError("`crouch` must be at least 0.1, and less than `height`")
        constants = physics._asdict().items()
        return {key: n for key, n in constants if n or key not in Physics._field_defaults}

    def moves(self, constants: Mapping[str, int], height: int) -> MoveSet:
        return _repertoire(Physics(**constants), max(DEPTH, min(DEEPEST_FALL, height)))

    def rows(self, constants: Mapping[str, int]) -> int:
        return Physics(**constants).rows

    def body(self, constants: Mapping[str, int], scenery: Scenery, column: int, row: int) -> Body:
        return at_rest(Physics(**constants), scenery, column, row)

    def frames_to_fall(self, constants: Mapping[str, int], rows: int) -> int:
        return len(arc_of(Physics(**constants), {}, depth=rows).heights) - 1

    def footing(self, tiles: TileLayers, layers: dict[int, Array]) -> tuple[Array, Array, Array]:
        having, both, either = tiles.having, tiles.both, tiles.either
        # With every mechanic that the body has in any state.
        physics = Physics(**{key: n for each in tiles.terrain.movements for key, n in each.items()})
        clear, wall = layers[CLEAR], layers[WALL]
        ladder = layers[LADDER] = both(having(CLIMBABLE), clear)
        one_way = both(having(ONE_WAY), clear)
        platform = either(one_way, both(ladder, overhead(ladder) ^ 1))
        floor = beneath(either(wall, platform))
        layers[DROP] = both(clear, beneath(platform) ^ 1)
        rests = layers[FOOT] = either(floor, ladder)
        thin = beneath(both(one_way, ladder ^ 1)) if physics.drop else np.zeros_like(clear)
        if physics.has_special_floors:
            ice = having(SLIPPERY) * bool(physics.ice)
            spring = having(BOUNCY) * bool(physics.spring)
            water = both(having(LIQUID) * bool(physics.swim), clear)
            layers[WATER] = both(water, ladder ^ 1)  # On a ladder, it climbs instead.
            layers[DEEP] = both(water, overhead(water))
            layers[SHALLOW] = both(clear, layers[DEEP] ^ 1)
            layers[DROP] = both(layers[DROP], water ^ 1)
            spring = layers[SPRING] = both(floor, beneath(spring), water ^ 1)
            rests = either(rests, water)
            layers[STAND] = both(rests, spring ^ 1)
            layers[DRY] = both(layers[STAND], water ^ 1)
            layers[FOOT] = both(layers[DRY], both(floor, beneath(ice)) ^ 1)
            thin = both(thin, layers[DRY], beneath(water) ^ 1)
            floor = both(floor, spring ^ 1)
        if physics.drop:
            layers[THIN] = thin
        return rests, floor, both(clear, *(overhead(clear, row) for row in range(1, physics.rows)))


def _physics(given: Mapping[str, Fraction], traits: Collection[str]) -> Physics:
    rising = round(given["rise"] * FPS)
    # A runner who can't jump still falls, as fast as one who jumps a tile.
    gravity = int(2 * (given["jump"] or 1) * TILE / (rising * (rising + 1)))

    def launch_for(height: Fraction) -> int:
        frames = 1
        while gravity * frames * (frames + 1) < 2 * height * TILE and frames < TILE:
            frames += 1
        return math.ceil(height * TILE / frames + Fraction(gravity * (frames - 1), 2))

    speed, acceleration = per_frame(given["speed"]), int(given["acceleration"] * TILE / FPS**2)
    # The first tile of any jump is run on the ground, so only a longer way to top speed counts.
    to_top_speed = math.ceil(Fraction(speed**2, 2 * acceleration * TILE) - Fraction(3, 5))
    dash_frames = round(given["dash_time"] * FPS) if given["dash"] else 0
    return Physics(
        gravity=gravity,
        launch=gravity * rising if given["jump"] else 0,
        fall=per_frame(given["fall"]),
        speed=speed,
        acceleration=acceleration,
        climb=per_frame(given["climb"]),
        half_width=int(given["width"] * TILE / 2),
        height=int(given["height"] * TILE),
        margin=int(given["margin"] * TILE),
        run_up=min(int(given["run_up"]), max(0, to_top_speed)),
        cut=launch_for(given["hop"]) if given["hop"] < given["jump"] else 0,
        coyote=round(given["coyote"] * FPS),
        air_jumps=int(given["air_jumps"]),
        wall_jump=int(given["wall_jump"]),
        dash=int(given["dash"] * TILE / dash_frames) if dash_frames else 0,
        dash_frames=dash_frames,
        drop=int(given["drop"]),
        aimed_dash=int(given["aimed_dash"]) if dash_frames else 0,
        wall_slide=per_frame(given["wall_slide"]),
        ledge_grab=int(given["ledge_grab"]),
        crouch=int(given["crouch"] * TILE),
        endures=int(given["endures"]),
        spring=launch_for(given["spring"]) if BOUNCY in traits else 0,
        ice=min(acceleration, int(given["ice"] * TILE / FPS**2)) if SLIPPERY in traits else 0,
        swim=min(speed, per_frame(given["swim"])) if LIQUID in traits else 0,
        **{name: int(given[name]) for name in EDGE_CHOICES},
    )


@lru_cache(maxsize=32)
def _repertoire(physics: Physics, deepest: int) -> MoveSet:
    """A process that tries one physics after another would only wear out the cache on disk."""
    if _repertoire.cache_info().misses > _FIRST_KEPT:
        return _swept(physics, deepest)
    key = tuple(physics), deepest
    name = str(zlib.crc32(repr(key).encode()) % _FILES_KEPT)
    return disk_cache.kept("moves", name, (_CODE, key), lambda: _swept(physics, deepest).prepared())


def _swept(physics: Physics, deepest: int) -> MoveSet:
    moves = [*_walks(physics), *_climbs(physics), *squeezes(physics), *leaps(physics, deepest)]
    moves += [*grabs(physics), *_crawls(physics)]
    return MoveSet(moves, (max(1, physics.half_width - physics.margin), physics.height))


def _walks(physics: Physics) -> Iterator[Move]:
    for dx in range(1, LONGEST_WALK + 1):
        yield _walk(physics, run_of(physics, dx * TILE), FOOT)
        if physics.ice:
            yield _walk(physics, careful(physics, dx * TILE, physics.speed), DRY)
        if physics.swim:
            yield _walk(physics, careful(physics, dx * TILE, physics.swim), STAND)


def _walk(physics: Physics, run: Run, floor: int) -> Move:
    columns, frames = range(run.column + 1), len(run.sticks)
    needs = [(floor, x, 0) for x in columns]
    needs += [(CLEAR, x, row) for x in columns[1:] for row in range(physics.rows)]
    script = InputScript(tuple(run.sticks), ((GRIP, 0, frames),))
    return Move(run.column, 0, frames, 0, needs, script, Trail(run.steps), walked=True)


def _crawls(physics: Physics) -> Iterator[Move]:
    low = physics._replace(height=physics.crouch)
    for dx in range(2, LONGEST_CRAWL + 1) if 0 < low.rows < physics.rows else ():
        walk = _walk(low, run_of(physics, dx * TILE), FOOT)
        script = walk.script._replace(keys=(*walk.script.keys, (CROUCH, 0, walk.frames - 1)))
        yield walk._replace(script=script, walked=False)


def _climbs(physics: Physics) -> Iterator[Move]:
    def climb(pace: int, dy: int, *needs: Need) -> Move:
        heights = range(0, dy * TILE, dy * pace)
        script = InputScript((), ((UP if dy > 0 else DOWN, 0, len(heights)),))
        return Move(0, dy, len(heights), 0, needs, script, Trail((), heights, 0, len(heights) - 1))

    yield climb(physics.climb, 1, (LADDER, 0, 0), (CLEAR, 0, physics.rows))
    yield climb(physics.climb, -1, (LADDER, 0, -1))
    if physics.swim:
        yield climb(physics.swim, 1, (DEEP, 0, 0), (WATER, 0, 0), (CLEAR, 0, physics.rows))
        yield climb(physics.swim, -1, (WATER, 0, -1))
