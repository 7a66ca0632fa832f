"""The values of a grammar's top-level names, for given parameters and a seed."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from levelc.algorithms.grid import AXES, Vec, Wrap, vec
from levelc.base import files, limits
from levelc.base.dice import Dice
from levelc.base.errors import InputError, suggest_or_list
from levelc.language import values as v
from levelc.language.builtins.functions import VERSION
from levelc.language.builtins.images import FILES
from levelc.language.builtins.story import CANVAS
from levelc.language.builtins.top_view import VIEW, View
from levelc.language.checked_grammar import ELEVATION, LAND, CheckedGrammar
from levelc.language.evaluate import CONSTANTS, Env
from levelc.language.idle_steps import IDLE, IdleSteps
from levelc.language.map_files import MapFiles, image_names
from levelc.language.parameters import parameter_value
from levelc.language.values import Named, Point, Value
from levelc.model.geometry import Geometry, checked_size
from levelc.model.selection import Field, Op, Selection
from levelc.query.top_view import TopView, needed
from levelc.query.world_fields import shared

if TYPE_CHECKING:
    from levelc.land.plot import Plot


class Names:
    """Each name is worked out once, when first needed, from a stream of its own.

    `lent_size` is the size of the map that the grammar is lent to, if it isn't generating one.
    """

    def __init__(
        self,
        checked: CheckedGrammar,
        given: Mapping[str, str],
        dice: Dice,
        lent_size: Vec | None = None,
        plot: Plot | None = None,
    ) -> None:
        self.land, self._plot = plot.land if plot else None, plot
        self.checked, self.grammar = checked, checked.grammar
        self._given, self._dice, self._lent_size = given, dice, lent_size
        self._values: dict[str, Value] = {**CONSTANTS, "generated": lent_size is None}
        line = self.grammar.single.get("level")
        self.is_endless = bool(line and "endless" in line.fields and lent_size is None)
        self.maps, self.idle = MapFiles(self.grammar), IdleSteps()
        self._values |= {FILES: self.maps, IDLE: self.idle, CANVAS: None, "at": Point(0, 0, 0)}
        self._pending: list[str] = []
        parameters = [declaration.name for declaration in self.grammar.declared("param")]
        source = self.grammar.source
        for name in given:
            if name not in parameters:
                message = f"{self.grammar.name} has no parameter called `{name}`"
                raise InputError(message, hints=suggest_or_list(name, parameters))
            if name not in checked.mentioned:
                hints = [f"pass it on, as in `movement runner({name} = {name})`"] * (
                    name == "jump" and not files.is_bundled_source(source)
                )
                raise InputError(
                    f"nothing in {self.grammar.name} reads `{name}`, so setting it has no effect",
                    hints=hints,
                )
        self.parameters = {name: self.lookup(name) for name in parameters}
        self.maps.read_images(image_names(checked, self.lookup))

    @property
    def warnings(self) -> tuple[str, ...]:
        of_land = self._plot.warnings if self._plot else ()
        return tuple(map(str, (*self.checked.warnings, *of_land, *self.idle.warnings)))

    def env(self, *purpose: object, values: Mapping[str, Value] | None = None) -> Env:
        return Env(self, values or {}, self._dice.fork("name", *purpose))

    def lookup(self, name: str) -> Value:
        if name not in self._values:
            if name in self._pending:
                circle = " -> ".join((*self._pending[self._pending.index(name) :], name))
                raise InputError(f"`{name}` depends on itself: {circle}")
            if len(self._pending) > limits.NESTING:
                raise InputError(f"names depend on each other more than {limits.NESTING} deep")
            self._pending.append(name)
            value = self._work_out(name)
            is_shared = self.is_endless and isinstance(value, Field | Selection)
            self._values[name] = shared(value, self.geometry) if is_shared else value
            self._pending.pop()
        return self._values[name]

    @property
    def wrap(self) -> Wrap:
        line = self.grammar.single.get("wrap")
        if line and "if" in line.fields and not self.env("wrap").get(line.fields["if"], v.truth):
            line = None
        x, y, z = (bool(line and axis in line.words) for axis in AXES)
        return x, y, z

    @property
    def geometry(self) -> Geometry:
        return Geometry.of(self.size, self.version, self.wrap)

    def is_land(self, name: str) -> bool:
        own = (self.grammar.names, self.checked.regions, self.checked.words)
        return name == LAND and not any(name in names for names in own)

    def count_cells(self, cells: Selection, where: str = "inside") -> int:
        raise InputError("cells can only be counted inside a rule, or by a `require` line")

    def _work_out(self, name: str) -> Value:
        if name in AXES:
            return Field(Selection(Op.AXIS, (AXES.index(name), 0, 1)))
        if name == VERSION:
            return self.version
        if name == VIEW:
            size = (len(self.land.ground), 1, self.land.ground.shape[1]) if self.land else self.size
            plan = TopView(Geometry.of(size, self.version, self.wrap), self.land)
            return View(plan, *np.ix_(*map(np.arange, plan.shape)))
        if name == "size":
            return Point(*self.size)
        if name in self.grammar.rules:
            return Named("rule", name)
        if name in self.checked.regions:
            return Selection(Op.REGION, (name,))
        if name in self.checked.words:
            return name
        if self.is_land(name):
            return needed(self.land)
        if name == ELEVATION and name not in self.grammar.names:
            return Field(Selection(Op.ELEVATION))
        if (declaration := self.grammar.names.get(name)) is None and name in self.checked.globals:
            from levelc.language.blocks import as_value
            from levelc.model.block import parse

            return as_value(parse(name), self.version)
        if declaration is None:
            hint = (
                f"`{name}` is seen only after the step that sets it, and in rules called from there"
            )
            raise InputError(f"`{name}` has no value here", hints=[hint])
        if declaration.kind == "param":
            return parameter_value(declaration, self._given.get(name), self.env(name))
        if declaration.kind == "state":
            hints = [
                "only a tile's traits and the `movement` line can read it",
                "`gives`, `costs`, `toggles`, `sets` and `clears` change it",
            ]
            raise InputError(f"`{name}` changes during play, so it has no value here", hints=hints)
        if declaration.kind == "let":
            return self.env(name).evaluate(declaration.fields["value"])
        if declaration.kind in ("tile", "trait", "entity"):
            return Selection(Op(declaration.kind), (name,))
        return Named(declaration.kind, name)

    @cached_property
    def version(self) -> str:
        """Minecraft's, or nothing if the grammar has no `game` line."""
        line = self.grammar.single.get("game")
        if line and self._plot and self._plot.version:
            return self._plot.version
        return self.env("game").get(line.fields["value"], _version) if line else ""

    @cached_property
    def size(self) -> Vec:
        if self._lent_size:
            return self._lent_size
        if self.land and self.land.grid is not None:
            return vec(self.land.grid.shape)
        if (level := self.grammar.single.get("level")) is None:
            hint = "add a line such as `level Arena size (32, 18)`, naming the rule to start from"
            raise InputError(f"{self.grammar.source.name} has no `level` line", hints=[hint])
        if name := level.fields.get("from"):
            return self.maps.open(self.env("size").get(name, v.text), name).size
        return self.env("size").get(
            level.fields["size"], partial(_level_size, self.checked.elevates)
        )


def _version(value: Value) -> str:
    from levelc.minecraft.table import VERSIONS

    if v.text(value) not in VERSIONS:
        first, *_, last = VERSIONS
        hint = f"choose a release from {first} to {last}"
        raise InputError(f"levelc doesn't know Minecraft {value}", hints=[hint])
    return v.text(value)


def _level_size(has_heights: bool, value: Value) -> Vec:
    if not v.is_list(value) or len(value) > 3:
        raise v.mismatch("a size such as (32, 18)", value)
    return checked_size(vec((*map(v.whole, value), 1)[:3]), has_heights)
