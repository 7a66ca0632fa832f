"""levelc: a grammar and a seed in, a level with proved guarantees out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from levelc.api import (
        GrammarInfo,
        Outcome,
        build,
        build_chunks,
        build_many,
        check,
        describe,
        difficulty,
        from_code,
        from_recipe,
        grammars,
        learn,
        load,
        new,
        place,
        rebuild,
        render,
        repair,
        save,
        simulate,
    )
    from levelc.base.budget import Budget
    from levelc.base.errors import BudgetError, InputError, InternalError, LevelcError, Unsatisfied
    from levelc.base.version import VERSION as __version__
    from levelc.export.worlds.game_writer import Placement, PlacementError
    from levelc.model.changes import Rebuilt
    from levelc.model.level import Level
    from levelc.model.report import Report
    from levelc.query.replay import path_of, replay
    from levelc.query.semantic.semantic_map import SemanticMap, semantic_map
    from levelc.tools.analysis.expressive_range import expressive_range
    from levelc.tools.evolution.by_hand import breed
    from levelc.tools.evolution.runs import evolve
    from levelc.tools.packing.packer import Pack, PackedLevel, pack

__all__ = [
    "Budget",
    "BudgetError",
    "GrammarInfo",
    "InputError",
    "InternalError",
    "Level",
    "LevelcError",
    "Outcome",
    "Pack",
    "PackedLevel",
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
    "difficulty",
    "evolve",
    "expressive_range",
    "from_code",
    "from_recipe",
    "grammars",
    "learn",
    "load",
    "new",
    "pack",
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

# Nothing is imported until it is used, so that a command can start its worker at once.
_HOMES = {
    **dict.fromkeys(__all__, "api"),
    **dict.fromkeys(
        ("BudgetError", "InputError", "InternalError", "LevelcError", "Unsatisfied"), "base.errors"
    ),
    "Budget": "base.budget",
    "Rebuilt": "model.changes",
    "Level": "model.level",
    "Placement": "export.worlds.game_writer",
    "PlacementError": "export.worlds.game_writer",
    "Report": "model.report",
    "path_of": "query.replay",
    "replay": "query.replay",
    "expressive_range": "tools.analysis.expressive_range",
    "evolve": "tools.evolution.runs",
    "breed": "tools.evolution.by_hand",
    "pack": "tools.packing.packer",
    "Pack": "tools.packing.packer",
    "PackedLevel": "tools.packing.packer",
    "SemanticMap": "query.semantic.semantic_map",
    "semantic_map": "query.semantic.semantic_map",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name == "__version__":
            return import_module("levelc.base.version").VERSION
        if name not in _HOMES:
            raise AttributeError(f"module 'levelc' has no attribute '{name}'")
        return getattr(import_module(f"levelc.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
