"""What an operation is given: its words, arguments, scope and dice."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np

from levelc.algorithms.grid import AXES, Array, Vec, vec
from levelc.algorithms.logic import TRUE
from levelc.base import limits
from levelc.base.errors import InputError
from levelc.expand.expander import Frame, Operation
from levelc.expand.scope import Scope
from levelc.language import values as v
from levelc.language.drawings import Drawing
from levelc.language.signature import Signature, bind
from levelc.language.tree import Body, Step
from levelc.language.values import Flexible, Named, Value
from levelc.model.selection import Selection

T = TypeVar("T")

# Words for the low and the high end of each axis.
SIDES = (("left", "right"), ("bottom", "top"), ("front", "back"))
ALIGNMENT = (*SIDES, ("middle", "corner"))
SIZE = ("width", "height", "depth?")


class Call:
    def __init__(self, frame: Frame, step: Step, signature: Signature) -> None:
        self.frame, self.step, self.scope, self.words = frame, step, frame.scope, step.words
        self.expander, self.signature = frame.expander, signature
        self.canvas = frame.expander.canvas
        self.env = frame.env(step.name)
        self.dice = self.env.dice
        self.idle = ""  # Why it did nothing, if the operation can tell better than its signature.
        self.has_run = False
        self.given = bind(step.name, signature.parameters, step.call, step.span)

    def get(self, name: str, convert: Callable[[Value], T], default: T) -> T:
        return self.env.get(self.given[name], convert) if name in self.given else default

    def need(self, name: str, convert: Callable[[Value], T]) -> T:
        return self.env.get(self.given[name], convert)

    def value(self, name: str, default: Value = None) -> Value:
        return self.get(name, lambda value: value, default)

    def refuse(self, names: Sequence[str], hint: str) -> None:
        """For arguments that this form of the operation has no use for."""
        for name in (name for name in names if name in self.given):
            raise InputError(f"`{name}` has no effect here", self.given[name].span, [hint])

    def run(
        self, scope: Scope, body: Body | None = None, names: Mapping[str, Value] | None = None
    ) -> None:
        """Run the operation's braces, or the given body, in a scope."""
        self.expander.spend()
        self.has_run = self.has_run or not scope.is_empty
        frame = self.frame.binding(names) if names else self.frame
        self.expander.run(
            self.step.body or () if body is None else body, frame._replace(scope=scope)
        )

    def run_each(self, scopes: Sequence[Scope]) -> None:
        for index, scope in enumerate(scopes):
            self.run(scope, names={"index": index, "parts": len(scopes)})

    def apply(self, name: str, scope: Scope) -> None:
        """Use an argument as a step, if it was given."""
        frame = self.frame._replace(scope=scope)
        self.get(name, lambda step: self.expander.apply(step, frame, self.step.span), None)

    @property
    def axis(self) -> int:
        return next(AXES.index(word) for word in self.words if word in AXES)

    @property
    def axes(self) -> list[int]:
        """The axes that the words name, or else all along which the level has any extent."""
        named = [AXES.index(word) for word in self.words if word in AXES]
        return named or [a for a in range(3) if self.canvas.size[self.scope.axes[a][0]] > 1]

    def amount(self, value: Value) -> int:
        """A whole number of 0 or more. A range is rolled."""
        number = v.whole(v.roll(value, self.dice))
        if number < 0:
            raise v.mismatch("0 or more", value)
        return number

    def length(self, value: Value, axis: int) -> int:
        """A number of cells. A range is rolled, and a percentage is of the scope."""
        value = v.roll(value, self.dice)
        if isinstance(value, Flexible):
            raise v.mismatch("a fixed size", value, ["`~` is for `split` and `repeat`"])
        cells = self.amount(v.of_side(value, self.scope.size[axis]))
        if cells > 4 * limits.LEVEL_SIDE:
            raise v.mismatch(f"a size of at most {4 * limits.LEVEL_SIDE:,}", value)
        return cells

    def size(self) -> Vec:
        """The width, height and depth arguments."""
        return vec(
            self.get(name.rstrip("?"), partial(self.length, axis=axis), self.scope.size[axis])
            for axis, name in enumerate(SIZE)
        )

    def aligned(self, size: Vec, default: tuple[str, ...] = ()) -> Vec:
        """Where a box goes, by the words. Along an axis with no word, it goes anywhere."""
        corner, words = [], self.words or default
        for (low, high), room, length in zip(SIDES, self.scope.size, size, strict=True):
            spare = room - length
            if low in words or high in words:
                corner.append(spare if high in words else 0)
            elif "middle" in words:
                corner.append(spare // 2)
            elif "corner" in words:
                corner.append(spare * self.dice.below(2))
            else:
                corner.append(min(0, spare) + self.dice.below(abs(spare) + 1))
        return vec(corner)

    def require_decided(self) -> None:
        """For an operation whose effect can't hang on a choice, or be copied."""
        if self.canvas.choices.guard != TRUE:
            hint = "put it off until the choice is made, with `later`"
            raise InputError(f"`{self.step.name}` can't be inside an open choice", hints=[hint])
        if self.scope.copying:
            raise InputError(f"`{self.step.name}` can't be inside a `mirror`, `copies` or `turns`")

    def at_fault(self) -> Array | None:
        """A mask over the scope's box, of where the last try at this draft failed, if one has.

        To ask for it is to ask for another try, should this one fail.
        """
        if self.expander.is_settling:
            return None
        self.expander.can_mend = True
        if self.expander.at_fault is None:
            return None
        marked = np.append(self.expander.at_fault, False)  # For the cells beyond the level.
        return np.asarray(np.any([marked[self.canvas.numbers(c)] for c in self.scope.copies()], 0))

    def goes_round(self, axis: int) -> bool:
        """Whether the scope meets itself across a wrap, along one of its own axes."""
        along, length = self.scope.axes[axis][0], self.scope.size[axis]
        return self.canvas.setting.wrap[along] and length == self.canvas.size[along]

    def footprint(self) -> Array:
        """Which columns of the plan the scope has."""
        inside = np.zeros(self.canvas.geometry.plan_size, bool)
        inside[self.frame.columns()] = True
        return inside

    def write_all(self, groups: Mapping[Selection, Array]) -> None:
        for value, cells in groups.items():
            self.frame.write(cells, value)

    def note_use(self, drawing: Drawing, alone: bool = True) -> None:
        """If `alone`, all that is written until the next use is this drawing's."""
        self.frame.node.decisions.append((drawing.name, drawing))
        if alone and self.canvas.write_log:
            self.canvas.write_log.draw(drawing.name, drawing.span)

    def drawings(self, value: Value, kind: str) -> list[Drawing]:
        found = []
        for item in v.items(value):
            if v.is_list(item):
                found += self.drawings(item, kind)
            elif isinstance(item, Named) and item.kind == kind:
                found.append(self.expander.program.drawings[item.name])
            else:
                raise v.mismatch(f"a {kind}", item)
        return found


def operation(*form: Any, **named: Any) -> Callable[[Callable[[Call], None]], Operation]:
    """Makes an operation of a function. The arguments are those of its `Signature`."""
    signature = Signature(*form, **named)

    def wrap(function: Callable[[Call], None]) -> Operation:
        def run(frame: Frame, step: Step) -> None:
            function(call := Call(frame, step, signature))
            why = call.idle
            if not (why or call.has_run) and signature.idle and step.body and step.body[0].steps:
                why = f"{signature.idle}, so its steps never ran"
            frame.expander.idle.note(step.span, why)

        return Operation(signature, run)

    return wrap
