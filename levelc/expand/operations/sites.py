"""Operations that choose the best box of land by a score."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from levelc.algorithms.arrays import HEADINGS, bounds, box_highest, box_sums
from levelc.algorithms.grid import Array, Vec, vec
from levelc.expand.call import Call, operation
from levelc.expand.ground import LandView, turned
from levelc.expand.scope import Scope
from levelc.land.land import UNPAVED
from levelc.land.road_heights import FLAT, RoadSurface

_SIZE = ("width", "height", "depth")


class _Boxes(NamedTuple):
    """Figures for each box of one shape, indexed by its lowest corner."""

    fits: Array
    score: Array
    mean: Array
    lowest: Array
    highest: Array
    waterline: Array


class _Pick(NamedTuple):
    """The greatest is the best."""

    score: int
    roll: int
    heading: int  # From the front to the back.
    corner: Vec
    setback: int = 0


class _SiteSearch:
    """Looks only in `window`, a pair of slices, from whose corner it counts."""

    def __init__(self, call: Call, size: Vec) -> None:
        call.require_decided()
        self.call, self.size, self.ground = call, size, LandView(call)
        self.land = self.ground.land
        self.rise = call.get("rise", call.amount, 3)
        self._known: dict[tuple[int, int], _Boxes | None] = {}

    def look_in(self, columns: Array, margin: int) -> bool:
        """Returns whether there is anywhere to look."""
        if not min(self.size) or not columns.any():
            return False
        self.window = window = bounds(columns, margin)
        self.corner = np.array([window[0].start, window[1].start])
        wanted = self.ground.columns("on", self.land.open, window)
        self.on: Array = self.ground.own[window] & wanted & ~self.land.protected[window]
        return bool(self.on.any())

    def narrow(self) -> None:
        """Look only where a box may lie."""
        part = bounds(self.on)
        x, z = (slice(n + s.start, n + s.stop) for n, s in zip(self.corner, part, strict=True))
        self.window, self.on, self.corner = (x, z), self.on[part], np.array([x.start, z.start])

    @cached_property
    def _scores(self) -> Array:
        return self.ground.values("score", window=self.window)

    def shape(self, heading: int) -> tuple[int, int]:
        return self.size[::2] if HEADINGS[heading][1] else self.size[::-2]

    def boxes(self, shape: tuple[int, int]) -> _Boxes | None:
        if shape not in self._known:
            self._known[shape] = self._boxes(shape)
        return self._known[shape]

    def _boxes(self, shape: tuple[int, int]) -> _Boxes | None:
        window, land = self.window, self.land
        level, gap = (
            land.level[window],
            min(self.call.get("gap", self.call.amount, 1), max(land.level.shape)),
        )
        if min(np.subtract(level.shape, shape)) < 0:
            return None
        others = np.pad(land.taken, gap)[tuple(slice(s.start, s.stop + 2 * gap) for s in window)]
        crowded = box_highest(others, shape[0] + 2 * gap, shape[1] + 2 * gap)
        if not (fits := ~(box_highest(~self.on, *shape) | crowded)).any():
            return None
        area, level = shape[0] * shape[1], level.astype(np.int16)
        return _Boxes(
            fits=fits,
            score=box_sums(self._scores, *shape),
            mean=(box_sums(level, *shape) + area // 2) // area,
            lowest=-box_highest(-level, *shape),
            highest=box_highest(level, *shape),
            waterline=box_highest(
                np.minimum(land.waterline[window].astype(np.int16), level), *shape
            ),
        )

    def suits(self, boxes: _Boxes, at: tuple[Array, ...], floor: Array) -> Array:
        near = (boxes.highest[at] - floor <= self.rise) & (floor - boxes.lowest[at] <= self.rise)
        room = floor + self.size[1] <= self.call.canvas.size[1]
        return np.asarray(near & room & (floor >= boxes.waterline[at]))

    def best(
        self, boxes: _Boxes, heading: int, at: tuple[Array, ...], floor: Array
    ) -> tuple[_Pick, int]:
        """The best of some boxes, and which of them it is. The dice break ties."""
        scores = boxes.score[at]
        tied = np.flatnonzero(scores == scores.max())
        index = int(tied[self.call.dice.below(len(tied))])
        x, z = self.corner + [along[index] for along in at]
        return _Pick(
            int(scores[index]), self.call.dice.bits(), heading, vec((x, floor[index], z))
        ), index

    def run(self, pick: _Pick) -> None:
        (width, depth), (x, _, z) = self.shape(pick.heading), pick.corner
        scope = Scope(pick.corner, (width, self.size[1], depth))
        self.call.run(turned(scope, pick.heading, axis=2))
        taken = self.ground.land.taken.copy()
        taken[x : x + width, z : z + depth] = True
        self.call.canvas.land = self.ground.land.changed(taken=taken)


def _anywhere(call: Call) -> None:
    search, picks = _SiteSearch(call, call.size()), []
    if not search.look_in(search.ground.own, 0):
        return
    search.narrow()
    away = search.ground.away_from("toward", search.window)
    for heading in (1,) if away is None else range(4):
        if not (boxes := search.boxes(shape := search.shape(heading))):
            continue
        at = np.nonzero(boxes.fits)
        floor = np.maximum(boxes.mean[at], boxes.waterline[at])
        good = search.suits(boxes, at, floor)
        if away is not None:
            good &= away[at[0] + shape[0] // 2, at[1] + shape[1] // 2] == heading
        if good.any():
            picks.append(search.best(boxes, heading, (at[0][good], at[1][good]), floor[good])[0])
    if picks:
        search.run(max(picks))


def _facing(search: _SiteSearch, street: Array, heading: int, setback: int) -> _Pick | None:
    """The best lot whose front is straight ahead of a column of the street, and as near as fits."""
    if not (boxes := search.boxes(shape := search.shape(heading))):
        return None
    step, on = np.array(HEADINGS[heading]), search.on
    starts = np.argwhere(street[search.window])
    tops = search.land.tops[search.window][tuple(starts.T)]
    # From the middle of the front to the box's lowest corner.
    offset = np.where(step == 0, -(np.array(shape) // 2), (np.array(shape) - 1) * (step < 0) * -1)
    found = []
    for gap in range(setback + 1):
        corners = starts + (gap + 1) * step + offset
        inside = ((corners >= 0) & (corners < boxes.fits.shape)).all(axis=1)
        starts, tops, corners = starts[inside], tops[inside], corners[inside]
        at = tuple(corners.T)
        # The path changes by half a block a step. It never steps down into the lot, where
        # eaves might leave no room to come back up.
        floor = boxes.mean[at].clip((tops - gap + 1) // 2 - 1, (tops + gap + 1) // 2 - 1)
        good = boxes.fits[at] & search.suits(boxes, at, floor)
        found.append(np.column_stack([corners, floor, np.full(len(floor), gap)])[good])
        onward = ~good & on[tuple((starts + (gap + 1) * step).T)]
        starts, tops = starts[onward], tops[onward]
    x, z, floor, gaps = np.concatenate(found).T
    if not len(x):
        return None
    pick, index = search.best(boxes, heading, (x, z), floor)
    return pick._replace(setback=int(gaps[index]))


def _approach(search: _SiteSearch, pick: _Pick) -> RoadSurface:
    step, shape = np.array(HEADINGS[pick.heading]), np.array(search.shape(pick.heading))
    front = np.array(pick.corner[::2]) + np.where(step == 0, shape // 2, (shape - 1) * (step < 0))
    tops = np.full(search.land.wet.shape, UNPAVED)
    street, floor = (
        search.land.tops[tuple(front - (pick.setback + 1) * step)],
        2 * pick.corner[1] + 2,
    )
    for back in range(1, pick.setback + 1):
        left = pick.setback + 1 - back
        tops[tuple(front - back * step)] = min(max(floor, street - left), street + left)
    return RoadSurface(tops, np.full(tops.shape, FLAT))


def _on_street(call: Call) -> None:
    search = _SiteSearch(call, size := call.size())
    land, setback = (
        search.land,
        min(call.get("setback", call.amount, 3), max(search.land.wet.shape)),
    )
    street = search.ground.columns("street", land.paved) & (land.tops != UNPAVED) & ~land.wet
    if not search.look_in(street, max(size[::2]) + setback + 1):
        return
    picks = [pick for heading in range(4) if (pick := _facing(search, street, heading, setback))]
    if picks:
        search.ground.pave(_approach(search, max(picks)))
        search.run(max(picks))


@operation(
    "site(9, 12, 9, score = -land.slope) { Tower }",
    (*_SIZE, "score?", "on?", "toward?", "rise?", "gap?", "via?", "street?", "setback?"),
    braces="body",
    binds=("shape",),
    idle="this never found a place on the land",
)
def site(call: Call) -> None:
    if "via" in call.given:
        call.refuse(("toward",), "a site with `via` faces its street")
        _on_street(call)
    else:
        call.refuse(("street", "setback"), "give `via`, the paving of the path from the street")
        _anywhere(call)
