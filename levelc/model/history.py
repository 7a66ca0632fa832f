"""How a level came to be: each write, with the rules and the open choices that led to it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from levelc.algorithms.grid import Array, Vec, cell_at, position
from levelc.base.errors import Span
from levelc.model.entities import relinked
from levelc.model.level import Entity, Level
from levelc.model.report import Report

TILE, ENTITY, HEIGHT = "tile", "entity", "height"
RULE, PLACE = "rule", "place"


@dataclass(eq=False, slots=True)
class RuleCall:
    """One use of a rule. `span` is where it was called, and `values` what it was given or set."""

    rule: str
    span: Span
    values: dict[str, str]
    box: tuple[Vec, Vec] | None
    parent: RuleCall | None

    def chain(self) -> list[RuleCall]:
        """Outermost first."""
        causes = [self]
        while parent := causes[-1].parent:
            causes.append(parent)
        return causes[::-1]


@dataclass(eq=False, slots=True)
class Option:
    """One side of an open choice. All its sides have the same `choice`."""

    choice: object
    kind: str
    span: Span
    is_best: bool
    taken: bool = False


class LayerWrite(NamedTuple):
    """`value` is tiles' numbers, heights, or an entity's kind, which is "" to take one away.

    `originals` has those of the cells that are not mirrored copies, or is None if none is one.
    """

    layer: str
    cells: Array
    value: Any
    originals: Array | None = None


@dataclass(eq=False, slots=True)
class WriteRecord:
    """What one step did. `kind` is RULE, PLACE, or what the solver did to `subject`.

    It is `drafted` if it stands while every choice that is still open takes its best option.
    """

    kind: str
    stage: str
    span: Span
    cause: RuleCall | None = None
    options: tuple[Option, ...] = ()
    strokes: list[LayerWrite] = field(default_factory=list)
    subject: str = ""
    drafted: bool = True
    drawing: tuple[str, Span] | None = None  # The block or pattern that it wrote.

    @property
    def stands(self) -> bool:
        return all(option.taken for option in self.options)


class _Replay:
    """A level that deeds are done to."""

    def __init__(self, start: Level) -> None:
        self.start, self.grid = start, start.grid.astype(np.uint16).ravel()
        self.entities = {cell_at(at, start.size): kind for kind, at, _ in start.entities}
        self.heights = None if start.heights is None else start.heights.copy().ravel()

    def do(self, record: WriteRecord) -> Array:
        """Returns the cells that it changes."""
        changed = [np.arange(0)]
        for layer, cells, value, _ in record.strokes:
            if layer == ENTITY:
                new = [cell for cell in cells.tolist() if self.entities.get(cell, "") != value]
                self.entities |= dict.fromkeys(new, value)
                changed.append(np.array(new, np.intp))
            elif (target := self.grid if layer == TILE else self.heights) is not None:
                changed.append(cells[target[cells] != value])
                target[cells] = value
        return np.concatenate(changed)

    def level(self, finished: Sequence[Entity]) -> Level:
        """Properties aren't recorded, so an entity that lasts has those that it ends with."""
        size, lasting = self.start.size, {(entity.kind, entity.at): entity for entity in finished}
        placed = [(kind, position(cell, size)) for cell, kind in sorted(self.entities.items())]
        entities = [lasting.get(each) or Entity(*each) for each in placed if each[0]]
        return replace(
            self.start,
            grid=self.grid.reshape(size).copy(),
            entities=relinked(entities, {}),
            heights=None if self.heights is None else self.heights.reshape(size[:2]).copy(),
        )


class Moment(NamedTuple):
    """The level after a step, the step, and the cells that it changed."""

    level: Level
    record: WriteRecord | None
    cells: Array


class History:
    """`start` is the level before any rule ran. `ground` says what was there: a map, or land."""

    def __init__(
        self,
        start: Level,
        records: Sequence[WriteRecord],
        finished: Sequence[Entity],
        ground: str = "",
    ) -> None:
        heights = np.zeros(start.size[:2], np.int32)
        is_relief = start.heights is not None and start.geometry.is_flat
        self.start = replace(
            start,
            regions=(),
            connections=(),
            report=Report({}),
            routes=None,
            heights=heights if is_relief else None,
        )
        self.records, self.ground, self._finished = records, ground, finished

    @cached_property
    def steps(self) -> list[WriteRecord]:
        """The deeds that can be seen. An open choice shows its best side until it is settled."""
        draft = _Replay(self.start)
        return [record for record in self.records if record.drafted and len(draft.do(record))]

    def moments(self, numbers: Iterable[int]) -> Iterator[Moment]:
        """After so many steps, for numbers that rise."""
        draft, done, cells = _Replay(self.start), 0, np.arange(0)
        for number in numbers:
            for record in self.steps[done:number]:
                cells = draft.do(record)
            done = number
            yield Moment(
                draft.level(self._finished), self.steps[number - 1] if number else None, cells
            )

    def after(self, records: Iterable[WriteRecord]) -> Level:
        draft = _Replay(self.start)
        for record in records:
            draft.do(record)
        return draft.level(self._finished)

    def envelope(self) -> Level:
        """With something in each cell that ever held anything, for a frame that fits each step."""
        draft, air = _Replay(self.start), self.start.setting.air
        for record in self.steps:
            for layer, cells, value, _ in record.strokes:
                if layer == TILE:
                    draft.grid[cells] = np.where(value == air, draft.grid[cells], value)
                elif layer == ENTITY and value:
                    draft.entities |= dict.fromkeys(cells.tolist(), value)
        return draft.level(self._finished)

    def at(self, cell: int) -> Iterator[tuple[WriteRecord, LayerWrite, Any]]:
        """Last first: what each rule or `place` line wrote in a cell, even if that didn't stand."""
        for record in reversed(self.records):
            layers = set()
            for stroke in reversed(record.strokes) if record.kind in (RULE, PLACE) else ():
                if stroke.layer not in layers and (hits := stroke.cells == cell).any():
                    layers.add(stroke.layer)
                    values = np.broadcast_to(stroke.value, hits.shape)
                    yield record, stroke, values[hits][-1].item()
