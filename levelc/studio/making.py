"""Building a level for the page, in a worker."""

from __future__ import annotations

import pickle
import time
from dataclasses import replace
from pathlib import Path

from PIL import Image

from levelc import compiler
from levelc.errors import InputError, Unsatisfied
from levelc.evolution import records
from levelc.evolution.genomes import Genome
from levelc.finishing import assembled
from levelc.formats.html_file import obstacle
from levelc.generate import generate
from levelc.level.model import Json, Level
from levelc.pictures.picture import as_data_url
from levelc.pictures.viewers import viewer_for
from levelc.steering import Steering
from levelc.studio.downloads import suitable
from levelc.studio.service import STUDY_SECONDS

_THUMBNAIL = (1280, 640)
_MOST_VIOLATIONS = 20


def genome_of(asked: Json) -> Genome:
    for override in asked["overrides"]:
        records.checked(override, "override", "the address")
    return Genome.from_json(asked)


def _steering(genome: Genome) -> Steering | None:
    return Steering(genome.overrides) if any(genome.overrides) else None


def _unpinned(genome: Genome) -> Genome:
    return genome._replace(overrides=genome.overrides._replace(drafts={}))


def _built(grammar: str, genome: Genome) -> Level:
    """A bred level is tied to one draft. If an edit has spoilt that, the others get their turn."""
    is_pinned = bool(genome.overrides.drafts)
    deadline = time.monotonic() + (0 if is_pinned else STUDY_SECONDS)
    try:
        arguments = genome.seed, genome.given, False, deadline, None, _steering(genome)
        return compiler.build_in_full(grammar, *arguments, history=True).level
    except Unsatisfied:
        if not is_pinned:
            raise
    return _built(grammar, _unpinned(genome))


def _nearest_miss(grammar: str, genome: Genome) -> Level:
    """What comes of taking the lines to blame as `prefer`s. No recipe would give it."""
    seed = compiler.canonical_seed(genome.seed)
    program = compiler.program_of(grammar, seed, genome.given, None, _steering(_unpinned(genome)))
    if program.names.is_endless:
        raise InputError("an endless level has no requirements to miss")
    hard = tuple(demand.requirement for demand in program.demands)
    while True:
        try:
            outcome = generate(program, time.monotonic() + STUDY_SECONDS, logged=True)
            break
        except Unsatisfied as error:
            firm = [n for n, demand in enumerate(program.demands) if not demand.requirement.soft]
            if not (
                blamed := [n for n in firm if program.demands[n].span in error.diagnostic.spans]
            ):
                raise
            for number in blamed:
                soft = hard[number]._replace(soft=True)
                program.demands[number] = program.demands[number]._replace(requirement=soft)
    level = assembled(*outcome, routes=False)
    verdicts = {
        name: verdict._replace(soft=requirement.soft)
        for (name, verdict), requirement in zip(
            level.report.requirements.items(), hard, strict=True
        )
    }
    return replace(level, requirements=hard, report=level.report._replace(requirements=verdicts))


def _overlays(level: Level) -> list[str]:
    """Those that would show something."""
    moves = bool(level.spawns) and not level.is_deep
    shows = {
        "routes": moves,
        "territory": moves,
        "regions": level.regions,
        "rooms": level.connections and not level.is_deep,
        "repairs": any(d.outcome not in ("kept", "unused") for d in level.report.decisions),
        "violations": any(v.violations for v in level.report.requirements.values()),
    }
    return [name for name, something in shows.items() if something]


def make(grammar: str, asked: Json, path: Path) -> Json:
    """Puts the level in a file, and returns what the page shows of it."""
    genome = genome_of(asked)
    level = _nearest_miss(grammar, genome) if asked.get("relaxed") else _built(grammar, genome)
    assert level.history
    steps, viewer = len(level.history.steps), viewer_for(level, pixels=500_000)
    thumbnail = viewer.picture(level)
    thumbnail.thumbnail(_THUMBNAIL, Image.Resampling.BOX)
    with path.open("wb") as file:
        pickle.dump(level, file)
    return {
        "thumbnail": as_data_url(thumbnail),
        "size": level.size[: 3 if level.is_deep else 2],
        "words": level.words,
        "code": level.code,
        "warnings": level.warnings,
        "drafts": level.report.attempts,
        "requirements": [
            {
                **verdict._asdict(),
                "count": len(verdict.violations),
                "violations": [(v.message, v.at) for v in verdict.violations[:_MOST_VIOLATIONS]],
            }
            for verdict in level.report.requirements.values()
        ],
        "players": [player._asdict() for player in level.report.players],
        "steps": steps,
        "heights": [viewer.heights[0], viewer.heights[-1]] if viewer.heights else None,
        "bottom": level.origin[1],
        "overlays": _overlays(level),
        "unplayable": obstacle(level),
        "formats": suitable(level),
        "overrides": (level.recipe or asked)["overrides"],
    }
