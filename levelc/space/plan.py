"""A level seen from above. A selection then picks columns, and a field has a value for each."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from levelc.dice import Dice
from levelc.errors import InputError
from levelc.level.grid import Array
from levelc.level.selection import COMPARISONS, ONE, Selection
from levelc.space.columns import distances, labels, local_mean
from levelc.space.fields import field_values

if TYPE_CHECKING:
    from levelc.land.land import Land

_NO_LAND = "this level isn't built on land"
_NO_LAND_HINT = "end its `level` line with `on Countryside`, and add `use countryside`"


@lru_cache(maxsize=16)
def _noise(corner: tuple[int, int], shape: tuple[int, int], key: str, *sizes: int) -> Array:
    from levelc.space.noise import noise

    x, z = (np.arange(start, start + n) for start, n in zip(corner, shape, strict=True))
    return noise(key.encode(), x[:, None], z[None], *sizes)


def needed(land: Land | None) -> Land:
    if land is None:
        raise InputError(_NO_LAND, hints=[_NO_LAND_HINT])
    return land


class Plan:
    """`footprint` gives the columns with any cell of a selection that is about what was built."""

    def __init__(
        self,
        shape: tuple[int, int],
        land: Land | None,
        footprint: Callable[[Selection], Array] | None = None,
    ) -> None:
        self.shape, self.land, self._footprint = shape, land, footprint
        self.corner = (land.origin[0], land.origin[2]) if land else (0, 0)

    def values(self, tree: Selection) -> Array:
        return np.broadcast_to(field_values(tree, self._leaf), self.shape)

    def _leaf(self, tree: Selection) -> Array:
        op, args = tree
        match op:
            case "axis":
                axis, origin, sign = args
                if axis == 1:
                    hint = "for the ground's, use `land.height`"
                    raise InputError("a column has no one `y`", hints=[hint])
                along: Array = (
                    (np.arange(self.shape[axis // 2], dtype=np.int64) - origin) * sign * ONE
                )
                return along[None] if axis else along[:, None]
            case "flag":
                return self.columns(args[0]) * np.int64(ONE)
            case "distance":
                return distances(self.columns(args[0])).astype(np.int64)
            case "around":
                return local_mean(self.values(args[0]), args[1])
            case "noise":
                return _noise(self.corner, self.shape, *args)
        return self._layer(args[0])

    def _layer(self, name: str) -> Array:
        from levelc.land.layers import LAYERS

        return LAYERS[name](needed(self.land))

    def columns(self, selection: Selection) -> Array:
        return np.broadcast_to(self._columns(*selection), self.shape)

    def _columns(self, op: str, args: tuple[Any, ...]) -> Array:
        select = self.columns
        match op:
            case "everywhere" | "nowhere":
                return np.array(op == "everywhere")
            case "and":
                return np.asarray(select(args[0]) & select(args[1]))
            case "or":
                return np.asarray(select(args[0]) | select(args[1]))
            case "not":
                return ~select(args[0])
            case "near":
                return np.asarray(distances(select(args[0])) <= args[1])
            case "land":
                return self._layer(args[0])
            case "biome":
                survey = needed(self.land).survey
                return np.asarray(
                    np.array([args[0] in n for n in survey.biome_names])[survey.biome]
                )
            case "zone":
                x, z = (
                    np.arange(n) + start for n, start in zip(self.shape, self.corner, strict=True)
                )
                return np.outer((x >= args[0]) & (x <= args[2]), (z >= args[1]) & (z <= args[3]))
            case "joined":
                pieces = labels(select(args[0]) | (seeds := select(args[1])))
                return np.isin(pieces, pieces[seeds])
            case "strays":
                pieces = labels(present := select(args[0]))
                largest = np.bincount(pieces[present], minlength=1).argmax()
                return np.asarray(present & (pieces != largest))
            case "chance":
                rolls = Dice(args[0].encode()).many_below(ONE, self.shape[0] * self.shape[1])
                return np.asarray(rolls.reshape(self.shape) < args[1])
        if op in COMPARISONS:
            return field_values(Selection(op, args), self._leaf)
        if self._footprint is None:
            raise InputError("outside a rule, only the land can be measured")
        return self._footprint(Selection(op, args))
