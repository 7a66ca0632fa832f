"""The derivation: the tree of rules that made a level. A `WriteLog` has what each wrote."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import numpy as np

from levelc.base.dice import Dice
from levelc.base.errors import Span
from levelc.expand.scope import Scope
from levelc.language.values import Value

_LARGE_MASK = 20_000


class Node:
    """One use of a rule. Its dice don't depend on where it is in the file."""

    def __init__(
        self, rule: str, span: Span, scope: Scope, parent: Node | None, dice: Dice
    ) -> None:
        self.rule, self.span, self.parent, self.dice = rule, span, parent, dice
        # A road's mask is a few cells in a huge box, and nodes last as long as the build.
        mask = scope.mask
        is_sparse = mask is not None and mask.size > _LARGE_MASK and all(mask.strides)
        self._cells = np.flatnonzero(scope.included).astype(np.int32) if is_sparse else None
        self._scope = scope._replace(mask=None) if is_sparse else scope
        self.depth: int = parent.depth + 1 if parent else 0
        self.arguments: Mapping[str, Value] = {}
        self.children: list[Node] = []
        self.decisions: list[tuple[str, Value]] = []  # Of a `let` or a drawing.
        self._ordinals: dict[str, int] = {}

    @property
    def scope(self) -> Scope:
        if self._cells is None:
            return self._scope
        mask = np.zeros(self._scope.size, bool)
        mask.flat[self._cells] = True
        return self._scope.masked(mask)

    def child(self, rule: str, span: Span, scope: Scope) -> Node:
        self.children.append(Node(rule, span, scope, self, self.stream(rule, scope)))
        return self.children[-1]

    def stream(self, name: str, scope: Scope) -> Dice:
        """Dice for this node's next step of that name, whatever its other steps are."""
        ordinal = self._ordinals[name] = self._ordinals.get(name, 0) + 1
        return self.dice.step(name, ordinal, scope)

    def resumed(self, waiting: Dice, attempt: Dice) -> Node:
        """A node for steps that waited for a later stage, with dice for that stage's attempt."""
        dice = waiting.resumed(attempt, self.dice, self.rule)
        return Node(self.rule, self.span, self.scope, self.parent, dice)

    def progress(self) -> tuple[int, int]:
        return len(self.children), len(self.decisions)

    def forget(self, progress: tuple[int, int]) -> None:
        """Drop what was derived since then. Ordinals go on, so the next try has other dice."""
        del self.children[progress[0] :], self.decisions[progress[1] :]

    def chain(self) -> list[str]:
        """The rules that led here, outermost first."""
        rules, node = [self.rule], self
        while node.parent:
            rules.append((node := node.parent).rule)
        return rules[::-1]

    def walk(self) -> Iterator[Node]:
        yield self
        for child in self.children:
            yield from child.walk()
