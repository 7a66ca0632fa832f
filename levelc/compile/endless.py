"""Building parts of an endless level."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from levelc.base import codes, files
from levelc.base.errors import InputError
from levelc.compile.recipe import recipe_of
from levelc.expand.dice_overrides import DiceOverrider
from levelc.expand.endless.painter import AreaPainter
from levelc.expand.endless.script import Script
from levelc.language.program import Program
from levelc.model.geometry import checked_size
from levelc.model.level import Level
from levelc.model.report import Report
from levelc.model.site import Area


class Endless:
    def __init__(
        self,
        program: Program,
        given: Mapping[str, str],
        overrider: DiceOverrider | None,
        history: bool,
    ) -> None:
        self.program, self.given, self._overrider = program, dict(given), overrider
        self.script = Script(program, history)
        self._painter = AreaPainter(self.script)
        self._files = self._on_disk()

    def _on_disk(self) -> object:
        """The grammar's files, and the names of any beside it that could hide a library."""
        paths = [source.path for source in self.program.sources if source.path]
        files.note_inputs(*paths)
        with suppress(OSError):
            own = self.program.grammar.source.path
            beside = sorted(n for n in os.listdir(own and own.parent) if n.endswith(".lg"))
            return [path.read_bytes() for path in paths], beside
        return object()

    @property
    def is_current(self) -> bool:
        return self._files == self._on_disk()

    def part(self, area: Area | None) -> Level:
        """With no area, as much as the `level` line says, from the world's origin."""
        program, geometry = self.program, self.program.geometry
        usual = Area(0, 0, *(side - 1 for side in geometry.plan_size))
        width, depth = (area := area or usual).size
        try:
            size = (width, depth, 1) if geometry.is_flat else (width, program.size[1], depth)
            checked_size(size, program.names.checked.elevates or geometry.is_deep)
        except InputError as error:
            hint = "build it in several parts, which will match"
            raise InputError(error.diagnostic.message, hints=[hint]) from None
        level = self._painter.paint(area)
        overrides = self._overrider.used().to_json() if self._overrider else []
        recipe = recipe_of(program, self.given, level, overrides)
        recipe["area"] = list(area)
        if "code" in recipe and area != usual:
            code = codes.decode(recipe["code"])
            parameters = {**code.parameters, codes.AREA: str(area)}
            recipe["code"] = codes.encode(code._replace(parameters=parameters))
        warnings = program.names.warnings
        return replace(level, recipe=recipe, report=Report({}, attempts=1), warnings=warnings)
