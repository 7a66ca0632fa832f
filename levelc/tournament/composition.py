"""Working out a pool's manifest and files. Making, vetoing and verifying all come here."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import count
from typing import NamedTuple

from levelc.base.budget import Budget
from levelc.base.errors import InputError, LevelcError, Unsatisfied
from levelc.base.snapshot import Snapshot, digest, stored_at
from levelc.export.pictures.contact_sheet import Entry, contact_sheet
from levelc.runtime.arguments import DEFAULT_BUDGET
from levelc.runtime.workers import run_seeds, unless_failed
from levelc.tools.analysis.measures import Figure
from levelc.tools.analysis.study import Study, study_seed
from levelc.tournament import records
from levelc.tournament.assessment import assess_seed
from levelc.tournament.choice import CHOICE, choose
from levelc.tournament.derivation import candidate_seed, pool_key
from levelc.tournament.records import Record
from levelc.tournament.report import report


class Effort(NamedTuple):
    """How the work is done, none of which can change a map. `progress` gets (done, total)."""

    jobs: int | None = None
    budget: Budget = DEFAULT_BUDGET
    progress: Callable[[int, int], None] = lambda done, total: None


USUAL_EFFORT = Effort()


def compose(
    snapshot: Snapshot, inputs: Record, seed: str, salt: str, effort: Effort
) -> tuple[Record, dict[str, bytes]]:
    """`inputs` are the manifest's first keys. Returns all of it, and the other files by path."""
    plan = inputs["plan"]
    key = pool_key(plan, seed, salt, inputs["contributions"], inputs["beacon_value"])
    expected = CHOICE * (plan["count"] + plan["reserve"])
    shares: dict[str, bool] = {}

    def attempts() -> Generator[Study | LevelcError, None, None]:
        # The first run is often enough. To stop within one costs the workers that are busy.
        for numbers in (range(1, expected + 1), count(expected + 1)):
            seeds = (candidate_seed(key, n) for n in numbers)
            yield from run_seeds(study_seed, snapshot, seeds, effort.budget, effort.jobs)

    def studies(results: Iterator[Study | LevelcError]) -> Iterator[Study | None]:
        for done, result in enumerate(results, start=1):
            effort.progress(done, max(done, expected))
            # A budget that runs out depends on the machine, so it must not skip a candidate.
            if isinstance(result, LevelcError) and not isinstance(result, Unsatisfied):
                raise result
            if isinstance(result, Study):
                shares.update({name: f.is_share for name, f in result.measures.items() if f})
            yield result if isinstance(result, Study) else None

    with closing(attempts()) as results:
        chosen = choose(studies(results), plan["count"], plan["reserve"], plan["bands"])

    vetoes = inputs["vetoes"]
    candidates = chosen.order[: plan["count"] + len(vetoes)]
    seeds = (candidate_seed(key, n) for n in candidates)
    assessed = list(run_seeds(assess_seed, snapshot, seeds, effort.budget, effort.jobs))
    contents = {str(stored_at(name)): data for name, data in snapshot.contents.items()}
    maps, previews = list[Record](), dict[int, bytes]()
    for number, result in enumerate(map(unless_failed, assessed), start=1):
        place = {
            "number": number,
            "candidate": candidates[number - 1],
            "vetoed": number in vetoes,
            "replaces": vetoes[number - plan["count"] - 1] if number > plan["count"] else None,
        }
        maps.append(place | result.entry)
        contents[records.level_path(number)] = result.level
        contents[records.preview_path(number)] = previews[number] = result.preview
    sheet = contact_sheet(sheet_entries(maps, previews))
    manifest = inputs | {
        "bands": {
            name: "..".join(str(Figure(end, shares[name])) for end in band)
            for name, band in chosen.bands.items()
        },
        "candidates": chosen.tried,
        "unlikeness": chosen.unlikeness,
        "contact_sheet": digest(sheet),
        "maps": maps,
    }
    return manifest, contents | {
        records.SHEET: sheet,
        records.REPORT: report(manifest, previews).encode(),
    }


def sheet_entries(maps: Sequence[Record], previews: Mapping[int, bytes]) -> list[Entry]:
    return [(m["number"], m["words"], previews[m["number"]]) for m in maps if not m["vetoed"]]


def check_vetoes(plan: Record, vetoes: Sequence[int]) -> None:
    if len(vetoes) > plan["reserve"]:
        raise InputError(f"the reserve of {plan['reserve']} is used up")
    for index, number in enumerate(vetoes):
        if not 1 <= number <= plan["count"] + index or number in vetoes[:index]:
            raise InputError(f"map {number} is not in the pool")
