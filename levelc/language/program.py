"""A program: a grammar with its parameters set, ready to expand and solve."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from levelc.algorithms.grid import Vec
from levelc.algorithms.logic import TRUE
from levelc.base import files, limits
from levelc.base.dice import Dice
from levelc.base.errors import InputError, Span
from levelc.language import values as v
from levelc.language.checked_grammar import CheckedGrammar
from levelc.language.drawings import Drawing, build_drawing, outline_of
from levelc.language.endless_checks import check_grammar
from levelc.language.entity_properties import given_properties
from levelc.language.imports import build_imports
from levelc.language.loader import find_header
from levelc.language.lp_header import Header
from levelc.language.names import Names
from levelc.language.place_sets import check_whole_sets, matching_sets, place_copying
from levelc.language.requirements import build_requirement
from levelc.language.reuse import reused
from levelc.language.setting import build_setting
from levelc.language.team_lines import for_each_team
from levelc.language.tree import Declaration, Expr, claimed, located
from levelc.language.values import Value
from levelc.model.copying import Copying
from levelc.model.directions import turned_entity
from levelc.model.entities import Placed
from levelc.model.geometry import Geometry
from levelc.model.level import Requirement
from levelc.model.properties import NO_PROPERTIES, Properties
from levelc.model.selection import GROUND, NOWHERE, SPAWN, Selection

if TYPE_CHECKING:
    from levelc.land.plot import Plot
    from levelc.sources.maps.interpreter import DrawnMap


class PlaceLine(NamedTuple):
    """A `place` line. `apart` is in thousandths of a tile. A repair's has no span."""

    span: Span | None
    stage: int
    kind: str
    number: int
    on: Selection
    apart: int
    copying: Copying = ()  # What takes each entity to the others of its set.
    properties: Properties = NO_PROPERTIES
    turned: tuple[Properties, ...] = ()  # Those of each copy, if its path turns.
    geometry: Geometry | None = None

    def entity(self, cell: int, there: int = TRUE) -> Placed:
        """The leftmost of a set is the original."""
        if self.turned and (space := self.geometry):
            first = matching_sets(np.array([cell]), self.copying, space)[0][:, 0]
            for copy, properties in zip(self.copying, self.turned, strict=True):
                if first[0] != cell == copy.cells(first, space.size, space.wrap)[0]:
                    return Placed(self.kind, cell, there, properties)
        return Placed(self.kind, cell, there, self.properties)

    @property
    def set_size(self) -> int:
        """A set is smaller only on a mirror's line, or at the middle of a turn."""
        return 1 + len(self.copying)


class RequireLine(NamedTuple):
    """A `require` or `prefer` line. One that a saved level holds has no span."""

    span: Span | None
    stage: int
    requirement: Requirement
    header: Header

    def excuses(self, reason: str) -> bool:
        """Whether it may go unjudged for a reason without failing."""
        return reason in self.header.skips or self.requirement.arguments.get(reason) == NOWHERE


class Program:
    def __init__(
        self,
        checked: CheckedGrammar,
        given: Mapping[str, str],
        seed: str,
        lent_size: Vec | None = None,
        plot: Plot | None = None,
        for_terrain: bool = False,
        dice: Dice | None = None,
    ) -> None:
        """`for_terrain` gives the program that makes the land, which has none of the lines."""
        self.grammar = grammar = checked.grammar
        self.seed, self.dice = seed, dice or Dice(seed.encode())
        if plot and plot.site:  # Or one seed would bring the same names to every world.
            self.dice = self.dice.fork(*plot.land.origin)
        self.names = names = Names(checked, given, self.dice, lent_size, plot)
        self.size = names.size
        self.keeps_misses = False  # If true, a `settle` that fails leaves its last try as it is.
        if names.is_endless:
            check_grammar(checked, names.geometry)
        self.setting = reused(names, names.version, build_setting)
        self.plot, self.land = plot, None
        if plot:
            self.setting, self.land = plot.adopted_by(self.setting)
        self.geometry = self.setting.geometry(self.size)
        self._first = "on" if for_terrain else "rule"
        self.imports = build_imports(names)
        drawn = (*grammar.declared("block"), *grammar.declared("pattern"))
        start = grammar.single["level"].fields.get("from") if "level" in grammar.single else None
        self.drawn_map = None  # The map that the level is `from`.
        if start and lent_size is None:
            self.drawn_map = self._read(start, "size")
        elif start and start.span.source.path:  # A lender doesn't read it, but still needs it.
            files.note_inputs(start.span.source.path.parent / names.env("size").get(start, v.text))
        copied = {d.name: self._read(d.fields["from"], d.name) for d in drawn if "from" in d.fields}

        def drawings(names: Names) -> Mapping[str, Drawing]:
            return {
                d.name: build_drawing(d, names, self.setting, copied.get(d.name)) for d in drawn
            }

        is_alone = plot or self.drawn_map or copied  # Its setting is then its own.
        self.drawings = drawings(names) if is_alone else reused(names, self.setting, drawings)
        self.sources = [*grammar.sources, *names.maps.sources]  # Every file that was read.
        self.place_lines: list[PlaceLine] = []
        self.require_lines: list[RequireLine] = []
        for claim in checked.claims:
            self._header(claim)
        for stage_name, line in () if for_terrain else grammar.lines:
            stage = grammar.stages.index(stage_name)
            if line.kind != "place":
                self._add_require_line(line, stage)
            elif lent_size is None:
                self._add_place_line(line, stage)
        self.place_lines.sort(key=lambda line: line.stage)

    @property
    def first_rule(self) -> Expr:
        return self.grammar.single["level"].fields[self._first]

    def outlines(self, blocks: Value) -> str:
        found = []
        for block in v.items(blocks):
            if not (isinstance(block, v.Named) and block.kind == "block"):
                raise v.mismatch("a block, or a list of blocks", block)
            found.append(outline_of(self.drawings[block.name], self.setting))
        return " ".join(found)

    def _header(self, claim: Expr) -> Header:
        header = find_header(claimed(claim), self.grammar.source)
        self.sources += [header.source] * (header.source not in self.sources)
        return header

    def _read(self, name: Expr, purpose: str) -> DrawnMap:
        """A map may bring plain tiles of its own, which join the setting."""
        text = self.names.env(purpose).get(name, v.text)
        drawn_map = self.names.maps.drawing(text, name, self.setting, self.imports)
        # A prefab's blocks join it only as they are written, once they are turned.
        tiles = (self.setting if files.is_prefab(text) else drawn_map.level.setting).tiles
        self.setting = replace(drawn_map.level.setting, tiles=tiles)
        return drawn_map

    def _add_require_line(
        self, line: Declaration, stage: int, known: Mapping[str, Value] | None = None
    ) -> None:
        """`known` holds the arguments of the requirement that brings this one, if any does."""
        header = self._header(line.fields["claim"])
        if condition := line.fields.get("if"):
            env = self.names.env(condition.span.text, values=known)
            if not env.get(condition, v.truth):
                return
        requirement, values = build_requirement(
            line, header, self.names, known or {}, self.outlines
        )
        if known is None:
            with located(line.span):
                each = for_each_team(requirement, header, self.setting)
            self.require_lines += [RequireLine(line.span, stage, one, header) for one in each]
            for brought in () if requirement.negated else header.brings:
                self.names.checked.check_line(brought, values)
                self._add_require_line(
                    brought._replace(kind=line.kind, span=line.span), stage, values
                )
        elif all(other.requirement.name != header.name for other in self.require_lines):
            # It may have nothing to judge if the line that brings it may.
            last = self.require_lines[-1].requirement
            requirement = requirement._replace(
                text=header.name, allow_empty=last.allow_empty, movement=last.movement
            )
            self.require_lines.append(RequireLine(line.span, stage, requirement, header))

    def _add_place_line(self, line: Declaration, stage: int) -> None:
        fields, env = line.fields, self.names.env(line.span.text)
        entity = env.get(fields["kind"], v.entity)
        kind = entity.args[0]
        if self.setting.minecraft and "block" in self.setting.kind_named[kind].properties:
            hint = f"offer it with `optional put({kind})`, and write `require count({kind}) == ...`"
            raise InputError(
                f"`{kind}` is a block, and `place` can't change those", line.span, [hint]
            )
        number = env.get(fields["count"], lambda count: _how_many(count, env.dice))
        on = env.get(fields["on"], v.stored) if "on" in fields else GROUND
        apart = env.get(fields["apart"], v.thousandths) if "apart" in fields else 0
        copying = place_copying(fields, env, self.setting, self.geometry)
        if self.drawn_map and all(other.kind != kind for other in self.place_lines):
            # Those that are drawn count toward the number.
            drawn = sum(entity.kind == kind for entity in self.drawn_map.level.entities)
            if drawn > number and self.setting.is_a(kind, SPAWN):
                raise InputError(f"the map has {drawn} of these drawn already", line.span)
            number = max(0, number - drawn)
            copying = () if drawn % (1 + len(copying)) else copying
        with located(line.span):
            check_whole_sets(number, copying, self.geometry)
            properties = given_properties(self.setting, entity)
        copies = [turned_entity(self.setting, entity, copy.axes) for copy in copying]
        turned = tuple(given_properties(self.setting, copy) for copy in copies)
        if number:
            placed = PlaceLine(
                line.span, stage, kind, number, on, max(0, apart), copying, properties
            )
            if any(copy != entity for copy in copies):
                placed = placed._replace(turned=turned, geometry=self.geometry)
            self.place_lines.append(placed)
        spawns = sum(p.number for p in self.place_lines if self.setting.is_a(p.kind, SPAWN))
        if spawns > limits.PLAYERS:
            raise InputError(f"a level can't have more than {limits.PLAYERS} spawns", line.span)


def _how_many(value: Value, dice: Dice) -> int:
    if not 0 <= (number := v.whole(v.roll(value, dice))) <= limits.PLACED:
        raise v.mismatch(f"a number from 0 to {limits.PLACED}", value)
    return number
