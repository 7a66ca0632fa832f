"""What a search is for: measures, likeness to a target, and the user's own function."""

from __future__ import annotations

import inspect
import math
import re
import runpy
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

from levelc.base import files
from levelc.base.errors import InputError, LevelcError, suggest_or_list
from levelc.base.snapshot import digest
from levelc.model.level import Level
from levelc.tools.analysis.measures import MEASURES, OF_GROUND

MAXIMIZE, MINIMIZE, AIM = "maximize", "minimize", "aim"
LIKENESS = "likeness"
ScoreFunction = Callable[[Level], Any]
_WHOLE_NUMBERS = ("loops", "ledges", "route_length")


class Percentage(float):
    """A target that was written with a % sign."""


def target_of(aim: float | str) -> float:
    """From a number, or from text such as "30%"."""
    if not isinstance(aim, str):
        if not math.isfinite(aim):
            raise InputError("a measure can only aim at a number")
        return float(aim)
    if not (match := re.fullmatch(r"\s*([-+]?[0-9]{0,20}\.?[0-9]{1,20})(%?)\s*", aim)):
        raise InputError(f"`{aim}` is not a number", hints=["for example: --aim density=30%"])
    return Percentage(f"{match[1]}e-2") if match[2] else float(match[1])


class Objective(NamedTuple):
    name: str
    way: str
    target: float = 0.0

    def cost(self, score: float) -> float:
        if self.way == AIM:
            return round(abs(score - self.target), 9)
        return -score if self.way == MAXIMIZE else score

    def __str__(self) -> str:
        return f"{self.way} {self.name}" + f"={self.target:g}" * (self.way == AIM)


def check_aim(aim: Objective, is_share: bool, score: float) -> None:
    """Refuse a target that the measure's unit rules out. `score` is one that a level had."""
    name, target = aim.name, aim.target
    is_built_in = name in MEASURES or (is_share and name in OF_GROUND)
    # A grammar's own percentage may be a ratio, which can pass 100%.
    if is_share and target > 1 and (is_built_in or not isinstance(target, Percentage)):
        example = f"{100 * score:.3g}%"
        if isinstance(target, Percentage) or target > 100:
            raise InputError(f"`{name}` is a share, such as {example}, so it can't be over 100%")
        raise InputError(
            f"`{name}` is a share, such as {example}, so its aim needs a % sign",
            hints=[f"write --aim {name}={target:g}%, or in Python {target / 100:g}"],
        )
    if is_built_in and target < 0:
        raise InputError(f"`{name}` is never less than 0")
    if name in _WHOLE_NUMBERS and (target % 1 or isinstance(target, Percentage)):
        raise InputError(f"`{name}` is a whole number, such as {score:g}, so its aim must be one")


def objectives_of(stated: Sequence[Objective], scores: Iterable[str]) -> list[Objective]:
    """Likeness and the user's scores are maximized."""
    ways = {objective.name: objective for objective in stated}
    return [ways.get(name, Objective(name, MAXIMIZE)) for name in scores]


class Scorer:
    """The user's function. It runs in their own process, and no grammar can name one."""

    def __init__(self, given: str | ScoreFunction) -> None:
        if callable(given):
            self._function, self.name = given, getattr(given, "__name__", "score")
            self.identity = self.name
            with suppress(OSError, TypeError):  # So that a run can't go on with other scores.
                self.identity += f" {digest(inspect.getsource(given))[:16]}"
            return
        file, _, self.name = given.rpartition(":")
        if not file.lower().endswith(".py"):
            hint = "for example: --score playtests.py:fun"
            raise InputError(f"`{given}` should be FILE.py:FUNCTION", hints=[hint])
        self.identity = f"{self.name} {digest(files.read_source(Path(file)).text)[:16]}"
        defined = _guarded(file, runpy.run_path, file)
        known = [name for name, value in defined.items() if callable(value)]
        if self.name not in known:
            hints = suggest_or_list(self.name, known)
            raise InputError(f"{file} has no function called `{self.name}`", hints=hints)
        self._function = defined[self.name]

    def __call__(self, level: Level) -> dict[str, float] | None:
        """None if the function turns the level down, by giving None or not-a-number."""
        result = _guarded(f"`{self.name}`", self._function, level)
        if result is None:
            return None
        result = result.tolist() if hasattr(result, "tolist") else result
        if isinstance(result, list | tuple):
            result = {f"score_{number}": part for number, part in enumerate(result, 1)}
        named = result if isinstance(result, Mapping) else {"score": result}
        if not named or not all(isinstance(part, Real) for part in named.values()):
            hint = "return a number, or a list or dict of numbers, where more is better"
            raise InputError(f"`{self.name}` gave {result!r:.60}", hints=[hint])
        scores = {str(name): float(named[name]) for name in sorted(named, key=str)}
        return scores if all(map(math.isfinite, scores.values())) else None


def _guarded(what: str, function: Callable[[Any], Any], argument: object) -> Any:
    try:
        return function(argument)
    except LevelcError:
        raise
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        where = f" at {Path(frame.filename).name}:{frame.lineno}"
        where *= not isinstance(error, SyntaxError)
        raise InputError(f"{what} raised {type(error).__name__}{where}: {error}") from error
