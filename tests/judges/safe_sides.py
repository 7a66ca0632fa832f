"""Whether fitted `movement` lines lie on either side of a toy game's true figures."""

import math

from support.toy_game import TAP, reach

from judges.side_view import TILE


def leap(constants):
    """A jump at top speed, by the rules of docs/reference/simulator.md."""
    trail, vy = [(0, 0)], constants["launch"]
    while trail[-1][1] > -30 * TILE:
        trail.append((trail[-1][0] + constants["speed"], trail[-1][1] + vy))
        vy = max(vy - constants["gravity"], -constants["fall"])
    return [(x / TILE, y / TILE) for x, y in trail]


def faults(game, settings, constants, weaker):
    """The respects in which a line is on the wrong side. `constants` are what levelc makes of it."""
    tile, trail = game.tile, leap(constants)
    heights = [y for *_, y in game.play(TAP)]
    rates = [game.acceleration, game.braking]
    rates += [game.acceleration * game.air_control, game.braking * game.air_braking]
    # A game that gets to top speed within one of its frames loses no ground at all.
    rates = [math.inf if rate >= game.speed * game.fps else rate / tile for rate in rates]
    # A frame longer than the model's loses less ground at one rate, and a shorter one loses more.
    lags = [lag(game.speed / tile, rate, game.fps) for rate in rates]
    own_lag = lag(game.speed / tile, float(settings["acceleration"]), 60)
    pairs = {
        "speed": (settings["speed"], game.speed / tile),
        "acceleration": (-own_lag, -(max(lags) if weaker else min(lags))),
        "fall": (-settings["fall"], -game.fall / tile),
        "coyote": (settings.get("coyote", 0), math.floor(game.coyote * game.fps) / game.fps),
        "air_jumps": (settings.get("air_jumps", 0), game.air_jumps),
        "hop": (
            -settings.get("hop", 99),
            (min(heights) - heights[0]) / tile if game.released else -99,
        ),
    }
    for rows in (-20, -8, -3, 0, 1, 2, 3, 4, 5):
        pairs[f"a leap to row {rows}"] = (reach(trail, rows) or 0, game.reach(rows) or 0)
    sign = 1 if weaker else -1
    return [(name, float(a), b) for name, (a, b) in pairs.items() if sign * (a - b) > 0.001]


def lag(speed, rate, fps):
    """How far a start from rest ends up behind an instant one."""
    return sum(max(0, speed - rate * frame / fps) for frame in range(1, 10 * int(fps))) / fps
