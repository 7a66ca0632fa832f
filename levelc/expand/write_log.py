"""Noting who writes what, for a level's history. Only a build that asks for it keeps one."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from levelc.algorithms.grid import Array
from levelc.base.errors import Span
from levelc.expand.derivation import Node
from levelc.language import values as v
from levelc.language.parameters import spelling
from levelc.model.history import ENTITY, RULE, TILE, LayerWrite, Option, RuleCall, WriteRecord
from levelc.model.selection import Op, Selection
from levelc.solve.choice import Choice


class Author(NamedTuple):
    """A step, in one use of its rule."""

    node: Node
    span: Span
    drawing: tuple[str, Span] | None = None  # The block or pattern that it is writing.


class WriteLog:
    def __init__(self, stage: str) -> None:
        self.stage = stage
        self.entries: list[tuple[Node | None, WriteRecord]] = []
        self.options: tuple[Option, ...] = ()  # Those that the running step is inside.
        self._author: Author | None = None
        self._guards: dict[Option, int] = {}  # Of the options that are still open.
        self._current: WriteRecord | None = None

    @contextmanager
    def by(self, author: Author) -> Iterator[None]:
        outer, self._author, self._current = self._author, author, None
        try:
            yield
        finally:
            self._author, self._current = outer, None

    @contextmanager
    def inside(self, option: Option, guard: int) -> Iterator[None]:
        outer, self._guards[option] = self.options, guard
        self.options, self._current = (*outer, option), None
        try:
            yield
        finally:
            self.options, self._current = outer, None

    def draw(self, name: str, span: Span) -> None:
        if self._author:
            self._author, self._current = self._author._replace(drawing=(name, span)), None

    def note(self, layer: str, cells: Array, value: Any, originals: Array | None = None) -> None:
        if not (len(cells) and self._author):
            return
        if self._current is None:
            drafted = all(o.is_best or o not in self._guards for o in self.options)
            node, span, drawing = self._author
            self._current = WriteRecord(
                RULE, self.stage, span, options=self.options, drafted=drafted, drawing=drawing
            )
            self.entries.append((node, self._current))
        self._current.strokes.append(LayerWrite(layer, cells, value, originals))

    def mark(self) -> tuple[int, int]:
        self._current = None
        return len(self.entries), len(self._guards)

    def undo(self, mark: tuple[int, int]) -> None:
        del self.entries[mark[0] :]
        self._guards, self._current = dict(list(self._guards.items())[: mark[1]]), None

    def decide(
        self,
        mark: tuple[int, int],
        choices: Sequence[Choice],
        truth: Sequence[bool],
        tiles_at: Callable[[Array], Array],
        entities: Mapping[int, str],
    ) -> None:
        """Settle the options since a mark, and note where the solver departed from the draft."""
        for option in list(self._guards)[mark[1] :]:
            option.taken = truth[self._guards.pop(option)]
        self._current = None
        for choice in choices:
            if choice.atoms and truth[choice.within] and not truth[choice.atoms[0]]:
                cells = np.array(choice.cells, np.intp)
                kinds = np.array([entities.get(cell, "") for cell in choice.cells])
                strokes = [LayerWrite(TILE, cells, tiles_at(cells))]
                strokes += [
                    LayerWrite(ENTITY, cells[kinds == k], k) for k in sorted({*kinds.tolist()})
                ]
                outcome = choice.outcome(truth)
                record = WriteRecord(
                    outcome, self.stage, choice.span, None, (), strokes, choice.what
                )
                self.entries.append((None, record))

    def records(self) -> tuple[WriteRecord, ...]:
        """Each with its cause, which is plain data and can leave this process."""
        causes: dict[Node, RuleCall] = {}

        def cause_of(node: Node | None) -> RuleCall | None:
            if node is None or not node.rule:
                return None
            if node not in causes:
                box, parent = node.scope.bounds(), cause_of(node.parent)
                causes[node] = RuleCall(node.rule, node.span, _values(node), box, parent)
            return causes[node]

        for node, record in self.entries:
            record.cause = cause_of(node)
        return tuple(record for _, record in self.entries)


def _values(node: Node) -> dict[str, str]:
    """Its arguments and its `let`s, but for fields, and for those that a loop set many times."""
    lets: dict[str, list[v.Value]] = {}
    for name, value in node.decisions:
        lets.setdefault(name, []).append(value)
    named = {**node.arguments, **{name: once[0] for name, once in lets.items() if len(once) == 1}}
    return {name: spelling(value) for name, value in named.items() if _is_plain(value)}


def _is_plain(value: v.Value) -> bool:
    if isinstance(value, Selection):
        return value.op in (Op.TILE, Op.ENTITY)
    return isinstance(value, str | bool | v.Named) or v.is_number(value)
