"""Building a level for the page, in a worker."""

from __future__ import annotations

import pickle
import time
from pathlib import Path

from PIL import Image

from levelc.base.budget import study_deadline
from levelc.base.errors import SHOW_MISS, Unsatisfied
from levelc.compile import compiler
from levelc.compile.nearest_miss import NoLayout, nearest_miss
from levelc.export.formats.html_file import obstacle
from levelc.export.pictures.cutaway import height_shown, indoor_storey
from levelc.export.pictures.picture import as_data_url
from levelc.export.pictures.viewers import viewer_for
from levelc.model.level import Json, Level
from levelc.tools.evolution import records
from levelc.tools.evolution.genomes import Genome

_THUMBNAIL = (1280, 640)
_MOST_VIOLATIONS = 20


def genome_of(asked: Json) -> Genome:
    for override in asked["overrides"]:
        records.checked(override, "override", "the address")
    return Genome.from_json(asked)


def _unpinned(genome: Genome) -> Genome:
    return genome._replace(overrides=genome.overrides._replace(drafts={}))


def _built(grammar: str, genome: Genome, deadline: float | None) -> Level:
    """A bred level is tied to one draft. If an edit has spoilt that, the others get their turn."""
    is_pinned = bool(genome.overrides.drafts)
    until = time.monotonic() if is_pinned else deadline
    try:
        arguments = genome.seed, genome.given, False, until, None, genome.overrider()
        return compiler.build_in_full(grammar, *arguments, history=True).level
    except Unsatisfied as error:
        if not is_pinned:
            message, spans, hints, trace, _ = error.diagnostic
            lines = compiler.open_grammar(grammar).grammar.lines
            if SHOW_MISS in hints or any(line.span in spans for _, line in lines):
                raise
            raise NoLayout(message, spans, hints, trace) from None
    return _built(grammar, _unpinned(genome), deadline)


def _missed(grammar: str, genome: Genome, blamed: Json, deadline: float | None) -> Level:
    seed, overrider = compiler.canonical_seed(genome.seed), _unpinned(genome).overrider()
    program = compiler.program_of(grammar, seed, genome.given, None, overrider)
    return nearest_miss(program, [(line["file"], line["line"]) for line in blamed], deadline)


def _overlays(level: Level) -> list[str]:
    """Those that would show something."""
    moves = bool(level.spawns) and level.geometry.is_flat
    shows = {
        "routes": moves,
        "territory": moves,
        "regions": level.regions,
        "rooms": level.connections and level.geometry.is_flat,
        "repairs": any(d.outcome not in ("kept", "unused") for d in level.report.decisions),
        "violations": any(v.violations for v in level.report.requirements.values()),
    }
    return [name for name, something in shows.items() if something]


def make(grammar: str, asked: Json, path: Path) -> Json:
    """Puts the level, or with `blamed` its nearest miss, in a file. Returns what the page shows."""
    deadline = study_deadline()
    genome, blamed = genome_of(asked), asked.get("blamed")
    level = (
        _missed(grammar, genome, blamed, deadline) if blamed else _built(grammar, genome, deadline)
    )
    assert level.history
    steps, viewer = len(level.history.steps), viewer_for(level, pixels=500_000)
    storey = indoor_storey(level) if viewer.heights else None
    cut = height_shown(level, storey) if storey else None
    thumbnail = viewer.picture(level, (), cut)
    thumbnail.thumbnail(_THUMBNAIL, Image.Resampling.BOX)
    with path.open("wb") as file:
        pickle.dump(level, file)
    return {
        "thumbnail": as_data_url(thumbnail),
        "size": level.geometry.shown(level.size),
        "words": level.words,
        "code": level.code,
        "warnings": level.warnings,
        "drafts": level.report.attempts,
        "requirements": [
            {
                **verdict.to_json(),
                "fails": verdict.fails,
                "count": len(verdict.violations),
                "violations": [(v.message, v.at) for v in verdict.violations[:_MOST_VIOLATIONS]],
            }
            for verdict in level.report.requirements.values()
        ],
        "players": [player._asdict() for player in level.report.players],
        "steps": steps,
        "heights": [viewer.heights[0], viewer.heights[-1]] if viewer.heights else None,
        "cut": cut,
        "bottom": level.origin[1],
        "overlays": _overlays(level),
        "unplayable": obstacle(level),
        "overrides": (level.recipe or asked)["overrides"],
    }
