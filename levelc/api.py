"""The Python API. Grammars and requirements are only ever opened in a worker, under a budget."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from levelc.base import files, limits, write_guard
from levelc.base.budget import Budget
from levelc.base.errors import BudgetError, InputError, LevelcError, suggest_or_list
from levelc.export.formats import Output, check_options, format_for, tileset_for
from levelc.export.worlds import land_files
from levelc.model.changes import Rebuilt
from levelc.model.site_options import Chunk, Corners, absolute, corners, site_of
from levelc.runtime import level_jobs
from levelc.runtime.arguments import DEFAULT_BUDGET, Name, Parameters, typed
from levelc.runtime.workers import Job, run, run_all, unless_failed
from levelc.tools import tool_jobs

if TYPE_CHECKING:
    from PIL.Image import Image

    from levelc.export.worlds.game_writer import Placement
    from levelc.model.level import Level
    from levelc.query.demands import Demand
    from levelc.query.matches import Matches


class Outcome(NamedTuple):
    """One seed of a batch: a level, or else the error that stopped it."""

    seed: int | str
    level: Level | None
    error: LevelcError | None


class Parameter(NamedTuple):
    name: str
    default: str
    allowed: str
    comment: str


class GrammarInfo(NamedTuple):
    name: str
    summary: str
    parameters: tuple[Parameter, ...]


def _optional(path: Name | None) -> str | None:
    return None if path is None else os.fspath(path)


def _level_or_path(level: Level | Name) -> Level | str:
    return os.fspath(level) if isinstance(level, str | os.PathLike) else level


def build(
    grammar: Name,
    seed: int | str = 1,
    params: Parameters | None = None,
    *,
    routes: bool = False,
    budget: Budget = DEFAULT_BUDGET,
    world: Name | None = None,
    area: Corners | None = None,
    gdmc: str | None = None,
    chunk: Chunk | None = None,
    history: bool = False,
) -> Level:
    """Compile a grammar, given by path or bundled name, into a verified level.

    A level on land is built in `area` of `world`, which is a save, a heightmap or a schematic,
    or of the running game at `gdmc`. Neither is changed: see `save` and `place`.
    Of an endless level, `area` or `chunk` is the part to build.
    With `history`, the level keeps the steps that made it, and can be saved as a .gif.
    """
    site = site_of(absolute(world), area, gdmc, chunk)
    job = Job.of(
        level_jobs.build, os.fspath(grammar), str(seed), typed(params), routes, (), site, history
    )
    return run(job, budget).level


def place(level: Level) -> Placement:
    """Put what a level changes into the running game that it was built on.

    Raises PlacementError, which says what became of each block and mob, unless all are placed.
    """
    from levelc.export.worlds import game_writer

    return game_writer.place(level)


def from_code(
    code: str, grammar: Name | None = None, *, routes: bool = False, budget: Budget = DEFAULT_BUDGET
) -> Level:
    """Rebuild the level that a seed code stands for, or refuse. `grammar` locates its file."""
    return run(Job.of(level_jobs.from_code, code, _optional(grammar), routes, ()), budget).level


def from_recipe(
    recipe: Name | Mapping[str, Any],
    grammar: Name | None = None,
    *,
    routes: bool = False,
    budget: Budget = DEFAULT_BUDGET,
    area: Corners | None = None,
) -> Level:
    """Rebuild the level of a recipe, a recipe's file or a saved level, or refuse.

    `grammar` locates the grammar's file, if that is not beside the recipe or in this folder.
    Of an endless level, `area` is another part to build.
    """
    source = dict(recipe) if isinstance(recipe, Mapping) else os.fspath(recipe)
    part = site_of(None, area, None)
    job = Job.of(tool_jobs.from_recipe, source, _optional(grammar), routes, (), part)
    return run(job, budget).level


def simulate(
    level: Level, seed: int | str = 1, matches: int = 2400, *, budget: Budget = DEFAULT_BUDGET
) -> Matches:
    """Play matches between several kinds of bot, and count each spawn's wins."""
    if not 1 <= matches <= limits.MATCHES:
        raise InputError(f"the number of matches must be from 1 to {limits.MATCHES:,}")
    return run(Job.of(level_jobs.simulate, level, str(seed), matches), budget)


def difficulty(
    level: Level, to: str | None = None, *, budget: Budget = DEFAULT_BUDGET
) -> list[Demand]:
    """The tightest input window on the easiest route from each spawn to each entity of a kind."""
    return run(Job.of(level_jobs.difficulty, level, to), budget)


def build_many(
    grammar: Name,
    seeds: Iterable[int | str],
    params: Parameters | None = None,
    *,
    jobs: int | None = None,
    routes: bool = False,
    budget: Budget = DEFAULT_BUDGET,
    world: Name | None = None,
    area: Corners | None = None,
    gdmc: str | None = None,
) -> Iterator[Outcome]:
    """Build each seed, on all cores unless `jobs` says otherwise. Outcomes come in order."""
    site = site_of(absolute(world), area, gdmc)
    asked, answered = tee(seeds)
    work = (
        Job.of(level_jobs.build, os.fspath(grammar), str(seed), typed(params), routes, (), site)
        for seed in asked
    )
    for result, seed in zip(run_all(work, budget, jobs), answered, strict=True):
        yield (
            Outcome(seed, None, result)
            if isinstance(result, LevelcError)
            else Outcome(seed, result.level, None)
        )


def build_chunks(
    grammar: Name,
    chunks: Iterable[Chunk],
    seed: int | str = 1,
    params: Parameters | None = None,
    *,
    jobs: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
) -> Iterator[Level]:
    """Build chunks of an endless level, in order, on all cores unless `jobs` says otherwise."""
    arguments = (os.fspath(grammar), str(seed), typed(params), False, ())
    work = (
        Job.of(level_jobs.build, *arguments, site_of(None, None, None, chunk)) for chunk in chunks
    )
    with closing(run_all(work, budget, jobs)) as results:
        yield from (unless_failed(result).level for result in results)


def load(
    path: Name,
    grammar: Name | None = None,
    params: Parameters | None = None,
    *,
    budget: Budget = DEFAULT_BUDGET,
) -> Level:
    """Read a saved level or a map. A grammar lends its tiles, movement and requirements."""
    job = Job.of(level_jobs.read, _level_or_path(path), _optional(grammar), typed(params))
    return run(job, budget).level


def check(
    level: Level | Name,
    grammar: Name | None = None,
    params: Parameters | None = None,
    *,
    routes: bool = False,
    budget: Budget = DEFAULT_BUDGET,
) -> Level:
    """Judge a level or a file afresh. Returns the level, with the findings in its `report`."""
    source, lender = _level_or_path(level), _optional(grammar)
    return run(Job.of(level_jobs.read, source, lender, typed(params), True, routes), budget).level


def same_format(level: Name, output: Name) -> bool:
    """Whether an output has the extension of a level, which may end in an LDtk #Level."""
    suffix = (
        Path(level).suffix.partition("#")[0] or Path(os.fspath(level).rpartition("#")[0]).suffix
    )
    return os.fspath(output) != "-" and Path(output).suffix.lower() == suffix.lower()


def repair(
    path: Name,
    grammar: Name | None = None,
    params: Parameters | None = None,
    *,
    output: Name | None = None,
    budget: Budget = DEFAULT_BUDGET,
) -> Level:
    """A map with the fewest changes that meet its requirements, listed in `report.decisions`.

    An `output` with the same extension gets the file itself, with only those changes made.
    """
    target, lender = _optional(output), _optional(grammar)
    own = [target] if target and same_format(path, target) else []
    other = [Output(format_for(Path(target), None), path=target)] if target and not own else []
    with files.recording():
        job = Job.of(tool_jobs.repair, os.fspath(path), lender, typed(params), own, other)
        repaired = run(job, budget)
        write_guard.write((path, data) for path, data in repaired.outputs if path)
        return replace(repaired.after, inputs=files.recorded())


def learn(
    maps: Name | Sequence[Name],
    output: Name,
    grammar: Name | None = None,
    params: Parameters | None = None,
    *,
    replace: bool = False,
    budget: Budget = DEFAULT_BUDGET,
) -> tuple[list[Path], list[str]]:
    """Write a grammar that makes more levels like some maps. `grammar` is a lender, as in `check`.

    Returns the files written, the grammar first, and any warnings. Unless you pass `replace`,
    it overwrites no file that differs from what it would write.
    """
    names = [os.fspath(m) for m in ([maps] if isinstance(maps, str | os.PathLike) else maps)]
    job = Job.of(tool_jobs.learn, names, _optional(grammar), typed(params), os.fspath(output))
    try:
        written, notes, inputs = run(job, budget)
    except BudgetError as error:  # Its lines and hints would be about a file that isn't written.
        hints = ["it builds three levels as a trial: raise the limit, or lend fewer requirements"]
        raise BudgetError(error.diagnostic.message, hints=hints) from None
    for name, data in () if replace else written:
        if os.path.isfile(name) and Path(name).read_bytes() != data:
            hint = "name another file, or pass --replace to overwrite it"
            raise InputError(f"{name} already exists", hints=[hint])
    with files.recording(*inputs):
        write_guard.write(written)
    return [Path(name) for name, _ in written], notes


def rebuild(
    level: Level | Name,
    region: str,
    rule: str,
    seed: int | str = 1,
    *,
    grammar: Name | None = None,
    params: Parameters | None = None,
    budget: Budget = DEFAULT_BUDGET,
) -> Rebuilt:
    """Run a rule in one region, named by its id in the semantic map. The requirements stay true.

    Returns the new level and the changed cells. `grammar` has the rule, unless a bundled one does.
    """
    source, lender = _level_or_path(level), _optional(grammar)
    job = Job.of(level_jobs.rebuild, source, region, rule, str(seed), lender, typed(params))
    (rebuilt, _), changes = run(job, budget)
    return Rebuilt(rebuilt, changes)


def render(
    level: Level,
    overlays: Sequence[str] = (),
    scale: int | None = None,
    *,
    tileset: Name | None = None,
    view: str | None = None,
    storey: int | None = None,
    crop: Corners | None = None,
) -> Image:
    """The level's picture, at 16 pixels to a tile, or a Tiled tileset's own, times `scale`.

    A deep level has a `view`, of se, sw, nw, ne or top, and is cut away above `storey`.
    With neither, an indoor level has its roof off. `crop` is the part to show.
    """
    from levelc.export.pictures.picture import picture

    art = tileset_for(["png"], tileset)
    return picture(level, overlays, scale, art, view, storey, corners(crop))


def save(
    level: Level,
    path: Name,
    format: str | None = None,
    overlays: Sequence[str] = (),
    scale: int | None = None,
    *,
    tileset: Name | None = None,
    view: str | None = None,
    storey: int | None = None,
    crop: Corners | None = None,
) -> None:
    """Write a level atomically, in the format that the extension names.

    Tiled and LDtk files get their image, NAME.tiles.png, beside them. For mcg, `path` is a folder,
    and for world it is a new folder for a copy of the save that the level was built on.
    """
    chosen, site = format_for(Path(path), format), level.base and level.base.site
    check_options([chosen], overlay=overlays, scale=scale, view=view, storey=storey, crop=crop)
    if chosen == "world":
        from levelc.export.worlds.save_writer import write_world

        return write_world(level, Path(path))
    art = tileset_for([chosen], tileset)
    output = Output(
        chosen,
        tuple(overlays),
        scale,
        art,
        os.fspath(path),
        view=view,
        storey=storey,
        crop=corners(crop),
    )
    # A saved level loses nothing by being saved over itself, as a map or a grammar's image would.
    inputs = (file for file in level.inputs if not (chosen == "json" and _is_level_file(file)))
    with files.recording(*inputs, *(art.files if art else ()), *land_files(site)):
        write_guard.write(zip(filter(None, output.paths), output.contents(level), strict=True))


def _is_level_file(path: Path) -> bool:
    return write_guard.format_of(path) == "levelc/"


def describe(grammar: Name) -> GrammarInfo:
    name, summary, parameters = run(Job.of(level_jobs.describe, os.fspath(grammar)), DEFAULT_BUDGET)
    return GrammarInfo(name, summary, tuple(Parameter(*parameter) for parameter in parameters))


def grammars() -> list[GrammarInfo]:
    """The bundled grammars."""
    return [describe(files.GRAMMARS / f"{name}.lg") for name in files.bundled_names()]


def new(name: str, path: Name | None = None) -> Path:
    """Copy a bundled grammar, library or requirement, to edit. Never overwrites a file."""
    original = next(
        (file for file in files.bundled_files() if name.lower() in (file.stem, file.name)), None
    )
    if original is None:
        hints = suggest_or_list(Path(name).stem, files.bundled_names())
        raise InputError(
            f"there is no bundled grammar called `{name}`",
            hints=[*hints, "for example: levelc new arena mine.lg"],
        )
    target = Path(path or original.name)
    if target.is_dir():
        target /= original.name
    elif not target.suffix:
        target = target.with_suffix(original.suffix)
    if os.path.lexists(target):
        raise InputError(
            f"{target} already exists",
            hints=[f"name another file: levelc new {name} other{original.suffix}"],
        )
    if original.suffix == ".lp" and target.stem != original.stem:
        raise InputError(
            f"a requirement's file is named after it, so this must be {original.name}",
            hints=["to rename it, change the name in the file as well"],
        )
    write_guard.write([(target, original.read_bytes())])
    return target
