"""Verifying a pool: as much as its version and its secrets allow, and saying what was not."""

from __future__ import annotations

import base64
import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image

from levelc.base import files, json_text, limits
from levelc.base.errors import InputError, Unsatisfied
from levelc.base.snapshot import Snapshot, canonical, digest, stored_at
from levelc.base.version import VERSION
from levelc.export.pictures.contact_sheet import contact_sheet, same_but_for_captions
from levelc.runtime import level_jobs
from levelc.runtime.arguments import Name
from levelc.runtime.workers import Job, run, run_seeds, unless_failed
from levelc.sources import level_json
from levelc.tournament import records
from levelc.tournament.assessment import assess_seed
from levelc.tournament.composition import USUAL_EFFORT, Effort, check_vetoes, compose, sheet_entries
from levelc.tournament.derivation import candidate_seed, commitment, is_plain, pool_key, tidy
from levelc.tournament.event import INPUTS
from levelc.tournament.records import Record
from levelc.tournament.report import report


@dataclass
class Audit:
    """`altered` has the numbers of the maps at fault, and `problems` says all that is wrong."""

    manifest: Record
    problems: list[str] = field(default_factory=list)
    altered: list[int] = field(default_factory=list)
    checked: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.problems

    def blame(self, number: int, problem: str) -> None:
        """Only a map's first problem is told, as the others follow from it."""
        if number not in self.altered:
            self.altered.append(number)
            self.problems.append(f"map {number} ({records.level_path(number)}): {problem}")


def verify(
    folder: Name,
    published: str | None = None,
    contributions: Mapping[str, str] | None = None,
    beacon_value: str | None = None,
    *,
    effort: Effort = USUAL_EFFORT,
) -> Audit:
    """The arguments are the commitment (or its file) and the values, as the auditor saw them."""
    folder = Path(folder).parent if Path(folder).name == records.MANIFEST else Path(folder)
    audit = Audit(manifest := records.read(folder / records.MANIFEST, records.POOL))
    plan = manifest["plan"]
    try:
        check_vetoes(plan, manifest["vetoes"])
        numbers = list(range(1, plan["count"] + len(manifest["vetoes"]) + 1))
        if [entry["number"] for entry in manifest["maps"]] != numbers:
            raise InputError(f"it should list maps 1 to {len(numbers)}")
        if list(manifest["contributions"]) != plan["contributors"]:
            raise InputError("its contributions aren't those of the plan's contributors")
    except InputError as error:
        audit.problems.append(f"the manifest was altered: {error.diagnostic.message}")
        return audit

    _check_commitment(audit, published)
    _check_public_values(audit, contributions or {}, beacon_value)
    is_ours = plan["version"] == VERSION
    for entry in manifest["maps"]:
        _check_stored(audit, folder, entry, effort, judge=is_ours)
    audit.checked.append(
        "the stored levels, against their fingerprints" + " and requirements" * is_ours
    )
    snapshot = _check_files(audit, folder)
    if not is_ours:
        _check_old_report(audit, folder)
        audit.unchecked += [
            f"the requirements and the report's figures, as levelc {plan['version']} judged them: "
            "`levelc check` gives today's verdict on a map",
            f"the derivation: that needs levelc {plan['version']}, and this is {VERSION}",
        ]
    elif snapshot:
        _check_derivation(audit, folder, snapshot, effort)
    return audit


def _check_commitment(audit: Audit, published: str | None) -> None:
    manifest = audit.manifest
    plan, promise, seed = manifest["plan"], manifest["commitment"], manifest["seed"]
    if published is not None:
        if re.fullmatch(r"[0-9a-fA-F]{64}", published.strip()):
            earlier = {"commitment": published.strip().lower(), "plan": plan}
        elif re.fullmatch(r"[0-9a-fA-F]+", published.strip()) and not Path(published).exists():
            raise InputError("a commitment has 64 hexadecimal digits, and this is cut short")
        else:
            earlier = records.read(Path(published), records.COMMITMENT)
        if (earlier["commitment"], earlier["plan"]) != (promise, plan):
            audit.problems.append("this is not the pool that was committed to")
        elif seed is None:
            audit.unchecked.append("that the commitment fits the seed")
    elif promise:
        audit.unchecked.append(f"that {promise} was published before the event: give --commitment")
    if seed is None:
        audit.unchecked.append("how the maps were chosen: the seed is not revealed yet")
        return
    salt = manifest["salt"] or ""
    if promise and commitment(plan, seed, salt) != promise:
        audit.problems.append("the seed, salt and plan don't give the commitment")
    elif promise:
        audit.checked.append("the commitment, against the seed and the plan")
    key = pool_key(plan, seed, salt, manifest["contributions"], manifest["beacon_value"])
    for entry in manifest["maps"]:
        if entry["seed"] != candidate_seed(key, entry["candidate"]):
            audit.blame(entry["number"], "its seed doesn't follow from the pool's")


def _check_public_values(
    audit: Audit, contributions: Mapping[str, str], beacon_value: str | None
) -> None:
    manifest = audit.manifest
    seen: dict[str, str | None] = {
        f"from {tidy(name)}": value for name, value in contributions.items()
    }
    used = {f"from {tidy(name)}": value for name, value in manifest["contributions"].items()}
    if manifest["plan"]["beacon"] or manifest["beacon_value"] or beacon_value:
        seen["of the beacon"], used["of the beacon"] = beacon_value, manifest["beacon_value"]
    if not manifest["plan"]["beacon"]:
        audit.unchecked.append("that the organiser didn't try many seeds: this pool has no beacon")
    audit.problems += [f"no value {whose} was mixed in" for whose in seen if whose not in used]
    for whose, value in used.items():
        published = seen.get(whose)
        uncommitted = whose == "of the beacon" and not manifest["plan"]["beacon"]
        if (
            not is_plain(value)
            or uncommitted
            or (published is not None and tidy(published) != value)
        ):
            audit.problems.append(f"the value {whose} that was mixed in is {value!a}")
        elif published is None:
            audit.unchecked.append(f"that the value {whose} really was {value!a}")
        else:
            audit.checked.append(f"the value {whose}")
    if vetoes := manifest["vetoes"]:
        audit.unchecked.append(
            f"that these maps really were vetoed, in this order: {', '.join(map(str, vetoes))}"
        )


def _check_stored(audit: Audit, folder: Path, entry: Record, effort: Effort, judge: bool) -> None:
    """Another version's requirements may mean something else, so its own verdicts stand."""
    number, path = entry["number"], folder / records.level_path(entry["number"])
    try:
        level = run(Job.of(level_jobs.read, str(path), None, {}, check=judge), effort.budget).level
        stored = json_text.parse(
            files.read_source(path, most=limits.LEVEL_FILE_BYTES), level_json.FORMAT
        )
    except InputError as error:
        audit.blame(number, error.diagnostic.message)
        return
    if level.fingerprint != entry["fingerprint"]:
        audit.blame(number, "its tiles, entities or regions were altered")
    if digest(canonical(stored)) != entry["digest"]:
        audit.blame(number, "its file was altered")
    for verdict in level.report.requirements.values():
        if verdict.violations and not verdict.soft:
            audit.blame(number, f"it fails `{verdict.text}`")


def _check_old_report(audit: Audit, folder: Path) -> None:
    """We can't write another version's report again, but it must show these very maps."""
    if not (text := _bytes(folder / records.REPORT)):
        audit.problems.append(f"{records.REPORT} is missing")
        return
    for entry in (entry for entry in audit.manifest["maps"] if not entry["vetoed"]):
        path = records.preview_path(entry["number"])
        if any(entry[key].encode(errors="replace") not in text for key in ("fingerprint", "code")):
            audit.blame(entry["number"], f"it is not the map that {records.REPORT} describes")
        elif b'base64,%b"' % base64.b64encode(_bytes(folder / path)) not in text:
            audit.blame(entry["number"], f"its preview, {path}, is not the one in {records.REPORT}")
    audit.checked.append(f"the maps' fingerprints, codes and previews, against {records.REPORT}")


def _check_files(audit: Audit, folder: Path) -> Snapshot | None:
    """The pool's grammar, if it is intact."""
    if digest(_bytes(folder / records.SHEET)) != audit.manifest["contact_sheet"]:
        audit.problems.append(f"{records.SHEET} was altered")
    plan, numbers = audit.manifest["plan"], [entry["number"] for entry in audit.manifest["maps"]]
    listed = {
        folder / path(number)
        for number in numbers
        for path in (records.level_path, records.preview_path)
    }
    for path in sorted(set(folder.glob("maps/[!.]*")) - listed):
        if path.suffix.lower() in (".json", ".png", ".txt"):
            audit.problems.append(f"maps/{path.name} is no part of the pool")
    try:
        snapshot = records.stored_snapshot(folder, plan)
        changed = [name for name, found in snapshot.digests.items() if found != plan["files"][name]]
        audit.problems += [f"{stored_at(name)} was altered" for name in changed]
        if not changed and plan["version"] == VERSION:
            snapshot.check_installed()
    except InputError as error:
        audit.problems.append(error.diagnostic.message)
        return None
    audit.checked += [] if changed else ["the grammar's files"]
    return None if changed else snapshot


def _expected(
    manifest: Record, snapshot: Snapshot, effort: Effort
) -> Iterator[tuple[Record | None, bytes]]:
    """Before the reveal: each map's entry and preview, from the seed that the manifest gives it."""
    seeds = [entry["seed"] for entry in manifest["maps"]]
    results = list(run_seeds(assess_seed, snapshot, seeds, effort.budget, effort.jobs))
    for entry, result in zip(manifest["maps"], results, strict=True):
        if isinstance(result, InputError | Unsatisfied):
            yield None, b""
        else:
            assessed = unless_failed(result)
            yield entry | assessed.entry, assessed.preview


def _check_derivation(audit: Audit, folder: Path, snapshot: Snapshot, effort: Effort) -> None:
    manifest = audit.manifest
    if manifest["seed"] is None:
        expected = list(_expected(manifest, snapshot, effort))
        audit.checked.append("each map, rebuilt from its own seed")
    else:
        inputs = {key: manifest[key] for key in INPUTS}
        again, contents = compose(
            snapshot, inputs, manifest["seed"], manifest["salt"] or "", effort
        )
        expected = [
            (entry, contents[records.preview_path(entry["number"])]) for entry in again["maps"]
        ]
        summary = ("bands", "candidates", "unlikeness")
        audit.problems += [
            f"the manifest's `{key}` was altered" for key in summary if again[key] != manifest[key]
        ]
        audit.checked.append("the choice of maps and each map, derived again from the seed")

    previews = {}
    for entry, (rebuilt, preview) in zip(manifest["maps"], expected, strict=True):
        number = entry["number"]
        previews[number] = _bytes(folder / records.preview_path(number))
        if rebuilt is None or rebuilt["fingerprint"] != entry["fingerprint"]:
            audit.blame(number, "it is not the map that the derivation gives")
        elif rebuilt != entry:
            audit.blame(number, "its entry in the manifest was altered")
        elif _pixels(previews[number]) != _pixels(preview):
            audit.blame(number, f"its preview, {records.preview_path(number)}, was altered")
    if audit.ok:
        _check_summaries(audit, folder, previews)


def _check_summaries(audit: Audit, folder: Path, previews: Mapping[int, bytes]) -> None:
    expected = report(audit.manifest, previews).encode()
    if _bytes(folder / records.REPORT).split() != expected.split():
        audit.problems.append(f"{records.REPORT} was altered")
    stored = _bytes(folder / records.SHEET)
    entries = sheet_entries(audit.manifest["maps"], previews)
    if _pixels(stored) != _pixels(contact_sheet(entries)):
        # Another version of Pillow may letter the captions differently.
        if _pixels(stored) and same_but_for_captions(stored, entries):
            audit.unchecked.append(f"the captions of {records.SHEET}, which differ from ours")
        else:
            audit.problems.append(f"{records.SHEET} was altered")


def _bytes(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


def _pixels(png: bytes) -> tuple[tuple[int, int], bytes] | None:
    try:
        with Image.open(io.BytesIO(png), formats=["PNG"]) as image:
            return image.size, image.convert("RGB").tobytes()
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        return None
