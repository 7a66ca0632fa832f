"""Travel times from many places at once, for large graphs with few exits from each place."""

from __future__ import annotations

import numpy as np

from levelc.algorithms.grid import Array, distinct

MOST_EXITS = 8
_PLACES_AT_ONCE = 1 << 20  # Over all the searches that run side by side.


class Sweep:
    """Edges are in the order of their sources, and each takes a frame or more."""

    def __init__(self, count: int, source: Array, target: Array, frames: Array, never: int) -> None:
        exits = np.bincount(source, minlength=count)
        slot = np.arange(len(source)) - (np.cumsum(exits) - exits)[source]
        # An exit that isn't there leads back to its own place, which is never sooner.
        self._hops = np.zeros((int(exits.max()), count), np.int32)
        self._frames = np.ones(self._hops.shape, np.int32)
        self._hops[slot, source], self._frames[slot, source] = target - source, frames
        self._count, self._least, self._never = count, int(frames.min()), never

    def times(self, starts: list[int]) -> Array:
        """A row for each start, with the time to each place."""
        most = max(1, _PLACES_AT_ONCE // self._count)
        return np.vstack([self._from(starts[i : i + most]) for i in range(0, len(starts), most)])

    def _from(self, starts: list[int]) -> Array:
        times = np.full(len(starts) * self._count, self._never, np.int32)
        waiting = np.arange(len(starts)) * self._count + starts
        times[waiting] = 0
        while len(waiting):
            # No edge could improve on a time within the quickest edge of the earliest.
            known = times.take(waiting)
            is_due = known < known.min() + self._least
            front, now, found = waiting[is_due], known[is_due], [waiting[~is_due]]
            places = front % self._count
            for hops, frames in zip(self._hops, self._frames, strict=True):
                ends, arriving = front + hops.take(places), now + frames.take(places)
                sooner = np.flatnonzero(arriving < (before := times.take(ends)))
                ends = ends.take(sooner)
                np.minimum.at(times, ends, arriving.take(sooner))
                found.append(ends[before.take(sooner) == self._never])
            waiting = np.concatenate([found[0], distinct(np.concatenate(found[1:]))])
        return times.reshape(len(starts), -1)
