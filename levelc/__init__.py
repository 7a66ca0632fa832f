"""levelc: a grammar and a seed in, a level with proved guarantees out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from levelc.api import (
    GrammarInfo,
    Outcome,
    build,
    build_chunks,
    build_many,
    check,
    describe,
    from_code,
    from_recipe,
    grammars,
    load,
    new,
    place,
    rebuild,
    render,
    repair,
    save,
    simulate,
)
from levelc.changes import Rebuilt
from levelc.errors import BudgetError, InputError, InternalError, LevelcError, Unsatisfied
from levelc.version import VERSION as __version__
from levelc.workers import Budget

if TYPE_CHECKING:
    from levelc.analysis.expressive_range import expressive_range
    from levelc.evolution.by_hand import breed
    from levelc.evolution.runs import evolve
    from levelc.land.placing import Placement, PlacementError
    from levelc.level.model import Level
    from levelc.level.report import Report
    from levelc.movement.player import path_of
    from levelc.movement.replay import replay
    from levelc.semantic.queries import SemanticMap, semantic_map

__all__ = [
    "Budget",
    "BudgetError",
    "GrammarInfo",
    "InputError",
    "InternalError",
    "Level",
    "LevelcError",
    "Outcome",
    "Placement",
    "PlacementError",
    "Rebuilt",
    "Report",
    "SemanticMap",
    "Unsatisfied",
    "__version__",
    "breed",
    "build",
    "build_chunks",
    "build_many",
    "check",
    "describe",
    "evolve",
    "expressive_range",
    "from_code",
    "from_recipe",
    "grammars",
    "load",
    "new",
    "path_of",
    "place",
    "rebuild",
    "render",
    "repair",
    "replay",
    "save",
    "semantic_map",
    "simulate",
]

# These need numpy, which the command line shouldn't wait for before it starts its worker.
_LATE = {
    "Level": "level.model",
    "Placement": "land.placing",
    "PlacementError": "land.placing",
    "Report": "level.report",
    "path_of": "movement.player",
    "replay": "movement.replay",
    "expressive_range": "analysis.expressive_range",
    "evolve": "evolution.runs",
    "breed": "evolution.by_hand",
    "SemanticMap": "semantic.queries",
    "semantic_map": "semantic.queries",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _LATE:
            raise AttributeError(f"module 'levelc' has no attribute '{name}'")
        return getattr(import_module(f"levelc.{_LATE[name]}"), name)
