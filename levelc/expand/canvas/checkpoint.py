"""Going back on a draft, or making its latest choices before the rest are solved."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from levelc.algorithms.grid import Array
from levelc.algorithms.logic import TRUE
from levelc.expand.canvas import Canvas
from levelc.expand.canvas.tiles import Overwritten
from levelc.solve.choice import Choice


@contextmanager
def checkpoint(canvas: Canvas) -> Iterator[Checkpoint]:
    """Record what is done, so that it can then be decided or undone. Not for inside an option."""
    with canvas.tiles.recording() as writes:
        yield Checkpoint(canvas, writes)


class Checkpoint:
    """How far a canvas had got. `overlays` is how many its tiles had."""

    def __init__(self, canvas: Canvas, writes: list[Overwritten]) -> None:
        self._canvas, self._writes, self.overlays = canvas, writes, len(canvas.tiles.overlays)
        self._choices, self._logic = len(canvas.choices.open), canvas.choices.logic.copy()
        self._regions, self._connections = len(canvas.regions.all), len(canvas.regions.connections)
        self._entities = dict(canvas.entities.stacks)
        self._land, self._story, self._elevation = canvas.land, canvas.story, canvas.elevation
        self._logged = canvas.write_log.mark() if canvas.write_log else (0, 0)

    @property
    def new_choices(self) -> list[Choice]:
        return self._canvas.choices.open[self._choices :]

    def written(self) -> Array:
        return np.concatenate([np.arange(0), *(write.cells for write in self._writes)])

    def precedes(self, condition: int) -> bool:
        return condition >> 1 >= len(self._logic.nodes)

    def undo(self) -> None:
        canvas = self._canvas
        canvas.tiles.undo(self._writes, self.overlays)
        canvas.choices.rewind(self._choices, self._logic)
        canvas.regions.undo(self._regions, self._connections)
        canvas.entities.stacks = self._entities
        canvas.story, canvas.elevation = self._story, self._elevation
        canvas.lie_on(self._land)
        if canvas.write_log:
            canvas.write_log.undo(self._logged)

    def decide(self, truth: Sequence[bool]) -> None:
        """Make the new choices."""

        def resolve(condition: int) -> int:
            return int(truth[condition]) if self.precedes(condition) else condition

        canvas, choices = self._canvas, self.new_choices
        chosen = np.array([cell for choice in choices for cell in choice.cells], np.intp)
        canvas.tiles.decide(self.written(), chosen, self.overlays, truth)
        canvas.entities.decide(resolve)
        regions, connections = canvas.regions.all, canvas.regions.connections
        regions[self._regions :] = [(r, resolve(there)) for r, there in regions[self._regions :]]
        connections[self._connections :] = [
            c._replace(guard=TRUE) for c in connections[self._connections :] if truth[c.guard]
        ]
        canvas.choices.rewind(self._choices, self._logic)
        if canvas.write_log:
            placed = canvas.entities.placed()
            kinds = {
                cell: kind for kind, cell, there, _ in placed if canvas.choices.is_drafted(there)
            }
            canvas.write_log.decide(self._logged, choices, truth, canvas.tiles.drafted, kinds)
