"""Looking at a level that the page has built, in a worker."""

from __future__ import annotations

import pickle
from functools import lru_cache
from pathlib import Path

import numpy as np

from levelc.algorithms.grid import is_inside, vec
from levelc.apps.service.downloads import File, file_of
from levelc.apps.studio import explanations
from levelc.base import budget, limits
from levelc.export.pictures.picture import as_png
from levelc.export.pictures.viewers import Viewer, viewer_for
from levelc.model.history import Moment
from levelc.model.level import Json, Level

PIXELS = limits.PICTURE_PIXELS // 5


@lru_cache(maxsize=1)
def _loaded(path: Path) -> Level:
    with path.open("rb") as saved:
        level: Level = pickle.load(saved)
    return level


def level_at(path: Path) -> Level:
    if (level := _loaded(path)).base:
        budget.start_on_land()
    return level


@lru_cache(maxsize=1)
def _viewer(path: Path, view: str | None) -> Viewer:
    return viewer_for(level_at(path), view, PIXELS)


@lru_cache(maxsize=1)
def _moment(path: Path, step: int | None) -> Moment:
    level = level_at(path)
    assert level.history
    if step is None:
        return Moment(level, None, np.arange(0))
    return next(level.history.moments([min(int(step), len(level.history.steps))]))


def picture(path: Path, look: Json) -> bytes:
    level, shown = level_at(path), _moment(path, look.get("step")).level
    overlays = look.get("overlays", ()) if shown is level else ()
    return as_png(_viewer(path, look.get("view")).picture(shown, overlays, look.get("height")))


def step(path: Path, look: Json) -> Json:
    level, (_, record, cells) = level_at(path), _moment(path, look.get("step"))
    viewer = _viewer(path, look.get("view"))
    if record is None:
        return None
    return explanations.account(record, level, viewer) | {"outline": viewer.around(cells)}


def why(path: Path, look: Json) -> Json:
    """Of the cell `at` some position, or else of the one at a `point` of the picture."""
    level, viewer = level_at(path), _viewer(path, look.get("view"))
    shown, height = _moment(path, look.get("step")).level, look.get("height")
    point = look.get("point", (0.5, 0.5))
    at = vec(look["at"]) if "at" in look else viewer.cell_at(shown, height, *point)
    if at is None or not is_inside(at, level.size):
        return None
    return explanations.why(level, at, viewer)


def file(path: Path, format: str) -> File:
    return file_of(level_at(path), format)
