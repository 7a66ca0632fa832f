"""The land under a level as it now lies, and what grammars can read of it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from levelc.algorithms.arrays import HEADINGS, grown, moved
from levelc.algorithms.grid import Array, Vec
from levelc.model.site import Area

if TYPE_CHECKING:
    from levelc.land.survey import Survey
    from levelc.land.trees import Trees

UNPAVED = -1
NEIGHBOURHOOD = 2  # Columns round anything built that are left alone too.
# The fields that each costly property is worked out from, among those that operations change.
_READS = {
    **dict.fromkeys(("surface", "waterline", "slope"), frozenset({"ground", "wet"})),
    **dict.fromkeys(("spared", "fixed"), frozenset({"standing", "protected"})),
    "level": frozenset({"ground", "wet", "paving"}),
    "wooded": frozenset({"standing"}),
}


@dataclass(frozen=True, eq=False)
class Land:
    """Arrays are indexed [x, z], and heights are the level's y. Operations replace it whole.

    While a level's place is being chosen, there is a survey but no `grid` or `trees`.
    """

    survey: Survey
    origin: Vec
    ground: Array
    wet: Array
    protected: Array  # Nothing is written here.
    paving: Array  # The top of a road in half blocks, or UNPAVED.
    graded: Array
    taken: Array  # By a site or a lot.
    grid: Array | None = None
    trees: Trees | None = None
    tree_columns: Array | None = None  # The column of each of the trees' cells.
    kinds: Array | None = None  # What each tile of `grid` is to a survey.
    standing: Array | None = None  # For each tree.
    whole: Area | None = None  # The area that this is a part of.
    wood: str = ""
    stone: str = ""

    @classmethod
    def of(cls, survey: Survey, bottom: int = 0) -> Land:
        nowhere = np.zeros_like(survey.present)
        return cls(
            survey=survey,
            origin=(survey.area.x0, bottom, survey.area.z0),
            ground=survey.ground.astype(np.int32) - bottom,
            wet=survey.wet,
            protected=grown(survey.built, NEIGHBOURHOOD) | ~survey.present,
            paving=np.full(nowhere.shape, UNPAVED, np.int32),
            graded=nowhere,
            taken=nowhere,
        )

    def changed(self, **arrays: Array) -> Land:
        """A copy with other arrays, which keeps what has been worked out from the rest."""
        land = replace(self, **arrays)  # type: ignore[arg-type]
        known = (name for name in _READS if name in vars(self) and _READS[name].isdisjoint(arrays))
        vars(land).update({name: vars(self)[name] for name in known})
        return land

    @cached_property
    def layers(self) -> dict[str, Array]:
        """Those that grammars have read, by name."""
        return {}

    @cached_property
    def paved(self) -> Array:
        return np.asarray(self.paving != UNPAVED)

    @cached_property
    def surface(self) -> Array:
        """The top block of water or lava, and elsewhere of the ground."""
        liquid = self.wet | self.survey.molten
        return np.where(liquid, self.survey.surface - self.origin[1], self.ground)

    @cached_property
    def level(self) -> Array:
        """The same, but a road's own block where there is one."""
        return np.where(self.paved, (self.paving - 1) // 2, self.surface)

    @cached_property
    def waterline(self) -> Array:
        """The top of the highest water in or beside each column, or 0."""
        water = np.where(self.wet, self.surface, 0)
        return np.asarray(np.max([water, *(moved(water, *h) for h in HEADINGS)], axis=0))

    @cached_property
    def tops(self) -> Array:
        """The heights, in half blocks, that new paving must meet. Elsewhere it is UNPAVED."""
        return np.where(self.graded & ~self.paved, 2 * self.ground + 2, self.paving)

    def under(self, trees: Array) -> Array:
        """The columns that hold any part of the marked trees."""
        assert self.trees and self.tree_columns is not None
        found = np.zeros(self.wet.shape, dtype=bool)
        found.flat[self.tree_columns[trees[self.trees.owner]]] = True
        return found

    def trees_among(self, marked: Array) -> Array:
        """The trees that own any of the marked cells of trees."""
        assert self.trees
        return np.bincount(self.trees.owner[marked], minlength=len(self.trees.whole)) > 0

    @cached_property
    def spared(self) -> Array:
        """The trees that can't be felled whole, as they reach where nothing may change."""
        assert self.trees and self.standing is not None
        reaching = self.trees_among(self.protected.ravel()[self.tree_columns])
        return np.asarray(self.standing & (reaching | ~self.trees.whole))

    @cached_property
    def fixed(self) -> Array:
        """The columns whose ground must stay as it is."""
        fixed = self.protected | grown(self.survey.molten, NEIGHBOURHOOD)
        return np.asarray(fixed if self.trees is None else fixed | self.under(self.spared))

    @cached_property
    def wooded(self) -> Array:
        return self.survey.wooded if self.standing is None else self.under(self.standing)

    @cached_property
    def slope(self) -> Array:
        """The largest step to a column beside."""
        steps = [abs(moved(self.surface, *heading, None) - self.surface) for heading in HEADINGS]
        return np.asarray(np.max(steps, axis=0) * self.survey.present)

    @cached_property
    def open(self) -> Array:
        return np.asarray(~(self.fixed | self.wet | self.taken | self.paved | self.graded))
