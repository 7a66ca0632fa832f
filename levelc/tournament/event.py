"""What an organiser does: make a pool outright, or commit, draw, veto and reveal."""

from __future__ import annotations

import os
import re
import secrets
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from levelc.base import json_text, limits, write_guard
from levelc.base.errors import InputError, suggest_or_list
from levelc.base.snapshot import Snapshot
from levelc.language import values as v
from levelc.model.level import Level
from levelc.runtime import level_jobs
from levelc.runtime.arguments import Name, Parameters, typed
from levelc.runtime.workers import Job, run
from levelc.tournament import records
from levelc.tournament.composition import USUAL_EFFORT, Effort, check_vetoes, compose
from levelc.tournament.derivation import commitment, is_plain, tidy
from levelc.tournament.records import Record

INPUTS = ("format", "plan", "commitment", "contributions", "beacon_value", "vetoes", "seed", "salt")
_ASK_VERIFY = ("`levelc pool verify` says where",)


def _band(name: str, text: str) -> list[int]:
    number = r"\s*([0-9]+(?:\.[0-9]+)?[%s]?)\s*"
    if not (match := re.fullmatch(rf"{number}\.\.{number}", text.lower())):
        raise InputError(
            f"the band for `{name}` is not a range", hints=["for example: --band density=30%..36%"]
        )
    low, high = (v.thousandths(v.parse_number(end)) for end in match.groups())
    if low > high or match[1].endswith("%") != match[2].endswith("%"):
        raise InputError(f"the band `{text}` is empty, or has a % on only one end")
    return [low, high]


def _line(text: object, what: str) -> str:
    line = unicodedata.normalize("NFC", str(text)).strip()
    if not line.isprintable():
        raise InputError(f"{what} must be one line of text")
    return line


def _plan(
    grammar: Name,
    count: int,
    params: Parameters | None,
    bands: Mapping[str, str] | None,
    reserve: int,
    effort: Effort,
) -> tuple[Snapshot, Record]:
    if count < 1 or reserve < 0 or count + reserve > limits.POOL_MAPS:
        raise InputError(f"a pool has from 1 to {limits.POOL_MAPS} maps, its reserve included")
    snapshot = run(Job.of(level_jobs.snapshot, os.fspath(grammar), typed(params)), effort.budget)
    return snapshot, {
        "version": snapshot.version,
        "grammar": snapshot.root,
        "files": snapshot.digests,
        "parameters": dict(snapshot.given),
        "count": count,
        "reserve": reserve,
        "bands": {name: _band(name, text) for name, text in (bands or {}).items()},
        "contributors": [],
        "beacon": "",
    }


def _inputs(plan: Record, **given: object) -> Record:
    defaults: tuple[object, ...] = (records.POOL, plan, None, {}, "", [], None, None)
    return dict(zip(INPUTS, defaults, strict=True)) | given


def _write_new(
    folder: Path, snapshot: Snapshot, inputs: Record, seed: str, salt: str, effort: Effort
) -> Record:
    """The folder appears whole or not at all."""
    write_guard.check_new_folder(folder)
    manifest, contents = compose(snapshot, inputs, seed, salt, effort)
    with write_guard.new_folder(folder) as hidden:
        _write(hidden, manifest, contents)
    return manifest


def _write(folder: Path, manifest: Record, contents: Mapping[str, bytes]) -> None:
    """The manifest goes last, so that an interrupted veto can simply be run again."""
    named = (*contents.items(), (records.MANIFEST, json_text.encode(manifest)))
    write_guard.write(((folder / name, data) for name, data in named), folder / records.MANIFEST)


def make(
    grammar: Name,
    folder: Name,
    count: int = 9,
    seed: int | str = 1,
    params: Parameters | None = None,
    *,
    bands: Mapping[str, str] | None = None,
    reserve: int = 3,
    effort: Effort = USUAL_EFFORT,
) -> Record:
    """Make a pool whose seed is public from the start. Returns its manifest."""
    snapshot, plan = _plan(grammar, count, params, bands, reserve, effort)
    seed = _line(seed, "a seed")
    return _write_new(Path(folder), snapshot, _inputs(plan, seed=seed, salt=""), seed, "", effort)


def commit(
    grammar: Name,
    secret: Name,
    public: Name,
    count: int = 9,
    seed: int | str | None = None,
    params: Parameters | None = None,
    *,
    bands: Mapping[str, str] | None = None,
    reserve: int = 3,
    contributors: Sequence[str] = (),
    beacon: str = "",
    effort: Effort = USUAL_EFFORT,
) -> str:
    """Write the secret to keep and the file to publish. Returns the commitment."""
    for path in (secret, public):
        if os.path.lexists(path) or Path(secret).resolve() == Path(public).resolve():
            raise InputError(f"{path} would be overwritten", hints=["name two new files"])
    snapshot, plan = _plan(grammar, count, params, bands, reserve, effort)
    names = [_line(name, "a contributor's name") for name in contributors]
    if len(set(map(tidy, names))) < len(names) or any(not name or "=" in name for name in names):
        raise InputError("contributors need different names, without `=`")
    plan |= {"contributors": names, "beacon": _line(beacon, "the beacon")}
    # A commitment can't be taken back, so first rehearse it, with a seed that is thrown away.
    rehearsal = _inputs(plan, contributions=dict.fromkeys(names, ""))
    compose(snapshot, rehearsal, secrets.token_hex(), "", effort)

    seed = secrets.token_hex(16) if seed is None else _line(seed, "a seed")
    salt = secrets.token_hex(32)
    promise = commitment(plan, seed, salt)
    kept = {
        "format": records.SECRET,
        "seed": seed,
        "salt": salt,
        "plan": plan,
        "texts": snapshot.texts,
    }
    write_guard.write([(secret, json_text.encode(kept))], private=True)
    try:
        published = {"format": records.COMMITMENT, "commitment": promise, "plan": plan}
        write_guard.write([(public, json_text.encode(published))])
    except InputError:
        Path(secret).unlink()  # Nothing was committed to, and it would block another try.
        raise
    return promise


def draw(
    secret: Name,
    folder: Name,
    contributions: Mapping[str, str] | None = None,
    beacon_value: str = "",
    *,
    effort: Effort = USUAL_EFFORT,
) -> Record:
    """Mix the public values in, and make a pool that can be published without the secret."""
    kept = records.read(Path(secret), records.SECRET)
    plan, given = kept["plan"], {tidy(name): value for name, value in (contributions or {}).items()}
    if len(given) < len(contributions or {}):
        raise InputError("a contributor is given twice")
    for name in given.keys() - set(map(tidy, plan["contributors"])):
        raise InputError(
            f"`{name}` was not committed to as a contributor",
            hints=suggest_or_list(name, plan["contributors"]),
        )
    for name in plan["contributors"]:
        if tidy(name) not in given:
            raise InputError(
                f"the contribution of `{name}` is missing", hints=[f"if none came, give `{name}=`"]
            )
    if bool(plan["beacon"]) != bool(tidy(beacon_value)):
        raise InputError(
            f"the public value is missing: {plan['beacon']}"
            if plan["beacon"]
            else "no public value was committed to"
        )
    for what, value in (*given.items(), ("the beacon", beacon_value)):
        if not is_plain(tidy(value)):
            raise InputError(f"the value from {what} is not plain ASCII: {value!a}")
    snapshot = Snapshot(plan["version"], plan["grammar"], kept["texts"], plan["parameters"])
    if snapshot.digests != plan["files"]:
        raise InputError(f"the grammar in {secret} is not the one that was committed to")
    inputs = _inputs(
        plan,
        commitment=commitment(plan, kept["seed"], kept["salt"]),
        contributions={name: tidy(given[tidy(name)]) for name in plan["contributors"]},
        beacon_value=tidy(beacon_value),
    )
    return _write_new(Path(folder), snapshot, inputs, kept["seed"], kept["salt"], effort)


def _secrets(manifest: Record, secret: Name | None) -> tuple[str, str]:
    if manifest["seed"] is not None:
        return manifest["seed"], manifest["salt"] or ""
    if secret is None:
        raise InputError("this pool's seed is still secret", hints=["add --secret FILE"])
    kept = records.read(Path(secret), records.SECRET)
    if commitment(manifest["plan"], kept["seed"], kept["salt"]) != manifest["commitment"]:
        raise InputError(f"{secret} is not the secret of this pool")
    return kept["seed"], kept["salt"]


def _intact_snapshot(folder: Path, plan: Record) -> Snapshot:
    snapshot = records.stored_snapshot(folder, plan)
    if snapshot.digests != plan["files"]:
        raise InputError(f"the grammar in {folder} was altered", hints=_ASK_VERIFY)
    return snapshot


def veto(
    folder: Name, number: int, secret: Name | None = None, *, effort: Effort = USUAL_EFFORT
) -> Record:
    """Replace a map with the next of the reserve. The vetoed map stays in the folder, marked."""
    manifest = records.read(Path(folder, records.MANIFEST), records.POOL)
    if secret and Path(secret).resolve().is_relative_to(Path(folder).resolve()):
        raise InputError(
            f"{secret} is inside the folder that you will publish", hints=["move it out"]
        )
    inputs = {key: manifest[key] for key in INPUTS} | {"vetoes": [*manifest["vetoes"], number]}
    check_vetoes(manifest["plan"], inputs["vetoes"])
    snapshot = _intact_snapshot(Path(folder), manifest["plan"])
    updated, contents = compose(snapshot, inputs, *_secrets(manifest, secret), effort)
    if any(
        old["fingerprint"] != new["fingerprint"]
        for old, new in zip(manifest["maps"], updated["maps"], strict=False)
    ):
        raise InputError(f"the manifest in {folder} was altered", hints=_ASK_VERIFY)
    newest = updated["maps"][-1]["number"]
    changed = (
        records.level_path(newest),
        records.preview_path(newest),
        records.SHEET,
        records.REPORT,
    )
    _write(Path(folder), updated, {path: contents[path] for path in changed})
    return updated


def reveal(folder: Name, secret: Name) -> Record:
    """Put the seed and the salt in the manifest, for anyone to verify."""
    manifest = records.read(Path(folder, records.MANIFEST), records.POOL)
    manifest["seed"], manifest["salt"] = _secrets(manifest, secret)
    _write(Path(folder), manifest, {})
    return manifest


def rebuild_map(
    folder: Name, number: int, *, routes: bool = False, effort: Effort = USUAL_EFFORT
) -> Level:
    """Build one match's map afresh, from its code and the pool's copy of the grammar."""
    manifest = records.read(Path(folder, records.MANIFEST), records.POOL)
    entry = next((entry for entry in manifest["maps"] if entry["number"] == number), None)
    if entry is None:
        raise InputError(f"there is no map {number}: this pool has 1 to {len(manifest['maps'])}")
    vetoed = (f"warning: map {number} was vetoed",) if entry["vetoed"] else ()
    with _intact_snapshot(Path(folder), manifest["plan"]).unpacked() as (scratch, name):
        job = Job.of(level_jobs.from_code, entry["code"], name, routes).in_folder(scratch)
        return replace(run(job, effort.budget).level, warnings=vetoed)
