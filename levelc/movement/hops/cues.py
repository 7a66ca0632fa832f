"""At which times a played move can start."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from levelc.algorithms.grid import Array
from levelc.model.devices import PLATFORM, REFILL
from levelc.movement.dynamic_body import DynamicBody
from levelc.movement.hops.pilot import EARLY_OR_LATE
from levelc.movement.move import Cue
from levelc.movement.physics import TILE
from levelc.movement.scenery import Scenery, Track

LONGEST_CYCLE = 50_000  # Frames, after which all that a move meets must repeat.


def _misses(scenery: Scenery, track: Track, path: Sequence[DynamicBody]) -> Array:
    """For each time of starting, whether the path keeps well clear of a device."""
    physics, device, places = path[0].physics, track.device, np.array(track.places)
    feet, times = np.array([(body.x, body.y) for body in path]), np.arange(track.period)
    slack = physics.fall + physics.dash + TILE // 4  # For passing through it within a frame.
    below = slack if device.role == PLATFORM else slack + device.height + physics.height
    wide = device.half_width + physics.half_width + physics.margin
    is_hit = np.zeros(track.period, bool)
    columns = feet[:, 0] // TILE
    is_near = (track.columns[0] - 1 <= columns) & (columns <= track.columns[1] + 1)
    for frame in np.flatnonzero(is_near | bool(scenery.laps[0])).tolist():
        dx, dy = (
            (apart + lap // 2) % lap - lap // 2 if lap else apart
            for apart, lap in zip((places - feet[frame]).T, scenery.laps, strict=False)
        )
        meets = (abs(dx) < wide) & (dy + device.height >= 0) & (dy + device.height <= below)
        is_hit |= meets[(times + frame) % track.period]
    errors = range(-EARLY_OR_LATE, EARLY_OR_LATE + 1)
    return np.asarray(~np.any([np.roll(is_hit, by) for by in errors], axis=0))


def _allowed(scenery: Scenery, path: Sequence[DynamicBody]) -> Iterator[Array]:
    """For each thing that it comes near, a mask of that thing's period."""
    cells = {(body.x // TILE, body.y // TILE) for body in path}
    used = {track for body in path for track in (body.riding, body.met)}
    for track in {track for cell in cells for track in scenery.tracks_near(*cell)}:
        if track in used:
            yield np.zeros(track.period, bool)
        elif track.device.role != REFILL:
            yield _misses(scenery, track, path)
    if scenery.has_vanishing:
        around = {at for body in path for at in body.surrounding()}
        for period in {sum(scenery.mechanics(*at).blinks[:2]) for at in around} - {0}:
            yield np.zeros(period, bool)


def cue_of(scenery: Scenery, path: Sequence[DynamicBody]) -> Cue | None:
    """The time at which it was played is always among them. None if they are too rare."""
    masks = [mask for mask in _allowed(scenery, path) if not mask.all()]
    if (period := math.lcm(*map(len, masks))) > LONGEST_CYCLE:
        return None
    starts = np.ones(period, bool)
    for mask in masks:
        mask[path[0].clock % len(mask)] = True
        starts &= np.resize(mask, period)
    return Cue(period, tuple(np.flatnonzero(starts).tolist()), path[0].vx)
