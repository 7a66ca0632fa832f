"""The choices that a draft leaves to the solver, and the conditions that hang on them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from levelc.algorithms.logic import TRUE, Logic
from levelc.base import limits
from levelc.base.errors import InputError, Span
from levelc.solve.choice import Choice


class OpenChoices:
    """`guard` is the condition under which the running step's work is part of the level."""

    def __init__(self) -> None:
        self.logic = Logic()
        self.open: list[Choice] = []
        self.required: list[int] = []  # Conditions that the choices must meet.
        self.guard = TRUE
        self._best = {TRUE}  # Guards that hold if every choice takes its best option.
        self._truth: tuple[object, list[bool]] = (None, [])

    def add(self, kind: str, rank: int, what: str, span: Span, options: int) -> Choice:
        if len(self.open) >= limits.OPEN_CHOICES:
            raise InputError(f"more than {limits.OPEN_CHOICES:,} choices are left open", span)
        atoms = tuple(self.logic.choice() for _ in range(options - 1))
        self.open.append(Choice(kind, atoms, rank, self.guard, what, span, []))
        return self.open[-1]

    def require(self, condition: int) -> None:
        """As far as the running step's work is part of the level."""
        self.required.append(self.logic.any((self.guard ^ 1, condition)))

    def enter_options(self, choice: Choice) -> Iterator[int]:
        """Make each option's guard the current one in turn, best first."""
        remaining = choice.within
        for index, atom in enumerate((*choice.atoms, TRUE)):
            self.guard = self.logic.all((remaining, atom))
            remaining = self.logic.all((remaining, atom ^ 1))
            if not index and choice.within in self._best:
                self._best.add(self.guard)
            yield self.guard
        self.guard = choice.within

    @contextmanager
    def assuming(self, condition: int) -> Iterator[None]:
        """What is done meanwhile also hangs on a condition, which the best options must meet."""
        outer, self.guard = self.guard, self.logic.all((self.guard, condition))
        if outer in self._best:
            self._best.add(self.guard)
        yield
        self.guard = outer

    @property
    def is_in_best_option(self) -> bool:
        return self.guard in self._best

    def is_drafted(self, condition: int) -> bool:
        """Whether a condition holds as rules read the level: with every choice at its best."""
        if condition <= TRUE:
            return condition == TRUE
        if self._truth[0] != (key := (len(self.logic.nodes), self.guard)):
            wished = {atom for choice in self.open for atom in choice.atoms}
            # Inside an option, that option counts as taken.
            taken = self.logic.parts(self.guard)
            self._truth = key, self.logic.outcome(wished - {part ^ 1 for part in taken})
        return self._truth[1][condition]

    def rewind(self, count: int, logic: Logic) -> None:
        """Go back to a time outside any option, with so many choices and that logic."""
        del self.open[count:]
        self._best = {guard for guard in self._best if guard >> 1 < len(logic.nodes)}
        self.logic, self.guard, self._truth = logic, TRUE, (None, [])
