"""A designer's figures for each kind of movement, and the simulator's constants for them."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from fractions import Fraction

from levelc.base.errors import InputError
from levelc.model.level import PLAYER, RUNNER, WALKER
from levelc.model.selection import BOUNCY, LIQUID, SLIPPERY
from levelc.movement.physics import FPS, TILE, Physics

# Name: default, least, most. Lengths are in tiles and times in seconds.
FIGURES = {
    RUNNER: {
        "jump": ("3.3", "0", "12"),
        "rise": ("0.35", "0.1", "1.5"),
        "speed": ("8", "1", "30"),
        "acceleration": ("120", "5", "2000"),
        "fall": ("20", "2", "55"),
        "climb": ("5", "1", "30"),
        "width": ("0.6", "0.1", "1"),
        "height": ("0.8", "0.1", "4"),
        "margin": ("0.2", "0", "0.5"),
        "run_up": ("12", "0", "12"),
        "hop": ("12", "0.1", "12"),
        "coyote": ("0", "0", "0.5"),
        "air_jumps": ("0", "0", "3"),
        "wall_jump": ("0", "0", "1"),
        "dash": ("0", "0", "10"),
        "dash_time": ("0.2", "0.05", "1"),
        "drop": ("0", "0", "1"),
        "spring": ("6.3", "1", "20"),
        "ice": ("15", "5", "2000"),
        "swim": ("4", "1", "30"),
    },
    WALKER: {"speed": ("5", "1", "30"), "diagonal": ("0", "0", "1")},
    PLAYER: {"speed": ("4.317", "1", "30"), "safe_drop": ("3", "1", "16")},
}
FLAGS = ("wall_jump", "drop", "diagonal")
SECONDS = ("rise", "coyote", "dash_time")


def constants_of(
    kind: str, given: Mapping[str, Fraction], traits: Collection[str]
) -> dict[str, int]:
    """`traits` are those that some tile may have. Constants of unused mechanics are left out."""
    if kind == WALKER:
        return {"speed": _per_frame(given["speed"])} | (
            {"diagonal": 1} if given["diagonal"] else {}
        )
    if kind == PLAYER:
        return {"speed": _per_frame(given["speed"]), "safe_drop": int(given["safe_drop"])}
    physics = _runner(given, traits)
    if physics.launch >= TILE:
        raise InputError("this jump moves more than a tile a frame", hints=["lengthen `rise`"])
    if physics.gravity < 4:
        raise InputError("this jump is too low for its `rise`", hints=["shorten `rise`"])
    if physics.spring >= TILE:
        raise InputError("this spring moves more than a tile a frame", hints=["lower `spring`"])
    if physics.dash >= TILE:
        raise InputError("this dash moves more than a tile a frame", hints=["lengthen `dash_time`"])
    constants = physics._asdict().items()
    return {key: n for key, n in constants if n or key not in Physics._field_defaults}


def _per_frame(speed: Fraction) -> int:
    return int(speed * TILE / FPS)


def _runner(given: Mapping[str, Fraction], traits: Collection[str]) -> Physics:
    rising = round(given["rise"] * FPS)
    # A runner who can't jump still falls, as fast as one who jumps a tile.
    gravity = int(2 * (given["jump"] or 1) * TILE / (rising * (rising + 1)))

    def launch_for(height: Fraction) -> int:
        frames = 1
        while gravity * frames * (frames + 1) < 2 * height * TILE and frames < TILE:
            frames += 1
        return math.ceil(height * TILE / frames + Fraction(gravity * (frames - 1), 2))

    speed, acceleration = _per_frame(given["speed"]), int(given["acceleration"] * TILE / FPS**2)
    # The first tile of any jump is run on the ground, so only a longer way to top speed counts.
    to_top_speed = math.ceil(Fraction(speed**2, 2 * acceleration * TILE) - Fraction(3, 5))
    dash_frames = round(given["dash_time"] * FPS) if given["dash"] else 0
    return Physics(
        gravity=gravity,
        launch=gravity * rising if given["jump"] else 0,
        fall=_per_frame(given["fall"]),
        speed=speed,
        acceleration=acceleration,
        climb=_per_frame(given["climb"]),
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
        spring=launch_for(given["spring"]) if BOUNCY in traits else 0,
        ice=min(acceleration, int(given["ice"] * TILE / FPS**2)) if SLIPPERY in traits else 0,
        swim=min(speed, _per_frame(given["swim"])) if LIQUID in traits else 0,
    )
