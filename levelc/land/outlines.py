"""Paths as columns in order, each with the way that the path is heading there."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from levelc.algorithms.arrays import HEADINGS, moved
from levelc.algorithms.grid import Array


class Stop(NamedTuple):
    x: int
    z: int
    heading: int


def stops_on(way: Array) -> list[Stop]:
    """A slanting way heads along the axis that it mostly follows."""
    index = np.arange(len(way))
    runs = way[np.minimum(index + 2, len(way) - 1)] - way[np.maximum(index - 2, 0)]
    headings = (runs @ np.array(HEADINGS).T).argmax(axis=1)
    return [Stop(*stop) for stop in np.column_stack([way, headings]).tolist()]


def outlines(inside: Array, against: Array) -> list[list[Stop]]:
    """The runs of edge columns that border `against`, with the outside on their left.

    Each column shares a side with the next, so a fence along a run has no gaps.
    """
    edges = {
        Stop(x, z, heading)
        for heading in range(4)
        for x, z in np.argwhere(inside & ~moved(inside, *HEADINGS[heading - 1])).tolist()
    }
    present, wanted = np.pad(inside, 1), np.pad(against, 1, constant_values=against.all())
    runs: list[list[Stop]] = []
    for stop in sorted(edges):
        runs.append([])
        while stop in edges:
            edges.remove(stop)
            x, z, heading = stop
            (dx, dz), (left_x, left_z) = HEADINGS[heading], HEADINGS[heading - 1]
            if is_wanted := wanted[x + left_x + 1, z + left_z + 1]:
                runs[-1].append(stop)
            else:
                runs.append([])
            if not present[x + dx + 1, z + dz + 1]:
                stop = Stop(x, z, (heading + 1) % 4)
            elif present[x + dx + left_x + 1, z + dz + left_z + 1]:
                runs[-1] += [Stop(x + dx, z + dz, heading)] * bool(is_wanted)
                stop = Stop(x + dx + left_x, z + dz + left_z, (heading - 1) % 4)
            else:
                stop = Stop(x + dx, z + dz, heading)
    # A corner is met once for each of its edges, and counts once.
    return [list({stop[:2]: stop for stop in run}.values()) for run in runs if run]
