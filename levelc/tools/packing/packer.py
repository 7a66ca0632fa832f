"""Making a pack: build each seed, put the levels in order, and write them all or none."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from levelc.base import files, limits, write_guard
from levelc.base.budget import Budget
from levelc.base.codes import BUNDLED
from levelc.base.errors import InputError, LevelcError, suggest_or_list
from levelc.export.formats import Output, tileset_for
from levelc.export.formats.shared_atlas import SharedAtlas
from levelc.model.level import Json, Level
from levelc.runtime import level_jobs
from levelc.runtime.arguments import DEFAULT_BUDGET, Name, Parameters, typed
from levelc.runtime.workers import Job, run, run_all
from levelc.tools.analysis.measures import ON_REQUEST
from levelc.tools.packing import pack_jobs
from levelc.tools.packing.pack_files import Entry, PackFiles

FORMATS = ("tmj", "tmx", "ldtk")


class PackedLevel(NamedTuple):
    """A measure is None if it has no meaning for the level."""

    seed: int | str
    path: Path
    level: Level
    measures: dict[str, float | None]


class Pack(NamedTuple):
    """`levels` are in the pack's order. `failed` has the seeds that it lacks, and why."""

    index_file: Path
    levels: list[PackedLevel]
    failed: dict[int | str, LevelcError]
    warnings: list[str]


def pack(
    grammar: Name,
    seeds: Iterable[int | str],
    folder: Name,
    params: Parameters | None = None,
    *,
    format: str = "tmj",
    order_by: str | None = None,
    descending: bool = False,
    tileset: Name | None = None,
    jobs: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
    on_seed: Callable[[int | str, LevelcError | None], None] = lambda seed, error: None,
) -> Pack:
    """Write a level for each seed into a folder, with one tileset image and an index.

    `format` is tmj, tmx or ldtk. A parameter such as "10%..90%" is ramped from the first seed to
    the last. `order_by` names a measure to sort by. A seed that fails is left out, and if all
    of them do, the first one's error is raised.
    """
    name, asked, format = os.fspath(grammar), _listed(seeds), format.lower()
    if format not in FORMATS:
        raise InputError(f"a pack can't be `{format}`", hints=suggest_or_list(format, FORMATS))
    if descending and not order_by:
        raise InputError("`descending` needs a measure to order by")
    with files.recording():
        art = tileset_for([format], tileset)
        files.note_inputs(*(art.files if art else ()))
        schedule = run(Job.of(pack_jobs.schedule_of, name, typed(params)), budget)
        for end in (1, 0) if schedule.ramps else (0,):  # A fault in either would stop many seeds.
            snapshot = run(Job.of(level_jobs.snapshot, name, schedule.at(end, 2)), budget)
        target = PackFiles(
            Path(folder), Path(snapshot.root.removeprefix(BUNDLED)).stem, format, art
        )
        packed_before = target.check(asked)
        shared = SharedAtlas(run(Job.of(pack_jobs.looks_of, name, schedule), budget), art)
        also, digests = [order_by] if order_by else [], snapshot.digests
        work = (
            Job.of(pack_jobs.build, name, str(seed), schedule.at(index, len(asked)), also)
            for index, seed in enumerate(asked)
        )
        entries, failed = list[Entry](), dict[int | str, LevelcError]()
        with closing(run_all(work, budget, jobs)) as results:
            for seed, result in zip(asked, results, strict=True):
                if isinstance(result, LevelcError):
                    failed[seed] = result
                else:
                    _check_build(result, order_by, digests)
                    entries.append(Entry(seed, *result, shared.atlas_of(result.level)))
                on_seed(seed, failed.get(seed))
        if not entries:
            raise failed[asked[0]]
        warnings = list(dict.fromkeys(_warnings(entries, shared, order_by, format)))
        if dropped := [seed for seed in packed_before if seed not in map(str, asked)]:
            warnings.append(
                f"warning: these seeds are no longer in the index: {', '.join(dropped)}"
            )
        entries = _ordered(entries, order_by, descending)
        about: dict[str, Json] = {"given": dict(schedule.given), "order_by": order_by}
        about |= {"descending": descending, "failed": list(failed)}
        write_guard.write(target.contents(entries, about))
    levels = [
        PackedLevel(e.seed, target.map_of(e.seed), e.level, dict(e.measures)) for e in entries
    ]
    return Pack(target.index_file, levels, failed, warnings)


def _listed(seeds: Iterable[int | str]) -> list[int | str]:
    listed = list(islice(seeds, limits.PACK_SEEDS + 1))
    if not 0 < len(listed) <= limits.PACK_SEEDS:
        hint = "for more, make several packs: their tiles have the same ids"
        raise InputError(f"a pack has 1 to {limits.PACK_SEEDS} seeds", hints=[hint] * bool(listed))
    # Some file systems ignore case.
    [(seed, times)] = Counter(str(seed).casefold() for seed in listed).most_common(1)
    if times > 1:
        raise InputError(f"the seed {seed} is listed twice")
    return listed


def _check_build(built: pack_jobs.Measured, order_by: str | None, digests: dict[str, str]) -> None:
    level, measures = built
    assert level.recipe
    if any(digests.get(name, now) != now for name, now in level.recipe["sources"].items()):
        raise InputError("the grammar was edited while it was packed", hints=["run it again"])
    if order_by and order_by not in measures:
        hints = suggest_or_list(order_by, [*measures, *ON_REQUEST])
        raise InputError(f"unknown measure `{order_by}`", hints=hints)


def _ordered(entries: list[Entry], measure: str | None, descending: bool) -> list[Entry]:
    """Ties stay in the order of their seeds, and levels without the measure come last."""

    def rank(entry: Entry) -> tuple[bool, float]:
        value = entry.measures.get(measure or "")
        return value is None, (value or 0) * (-1 if descending else 1)

    return sorted(entries, key=rank)


def _warnings(
    entries: Sequence[Entry], shared: SharedAtlas, order_by: str | None, format: str
) -> Iterator[str]:
    for entry in entries:
        yield from entry.level.warnings
        if note := Output(format).note(entry.level):
            yield f"warning: {note}"
    if redrawn := [str(e.seed) for e in entries if not shared.has_look_of(e.level)]:
        yield (
            "warning: the grammar has more looks than the tileset holds, so these seeds are drawn "
            f"in the nearest one: {', '.join(redrawn)}"
        )
    if order_by and (last := [str(e.seed) for e in entries if e.measures[order_by] is None]):
        yield f"warning: these seeds have no `{order_by}`, and come last: {', '.join(last)}"
