"""Makes a bundle, moves it, and tries it with no Python on the path. It needs the `dev` extra.

python -m benchmarks.bundle [--starts 9] [--keep FOLDER | --made FOLDER]
"""

from __future__ import annotations

import base64
import json
import os
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import click
import httpx
import psutil
import pytest
from support.services import PIPES, Child, agent, broker, child
from support.studios import LEVELC, PATIENCE, started

from benchmarks.run import heading, report_misses, row, target
from levelc.apps.service.downloads import OFFERED
from levelc.base import files

PINS = Path(__file__).parents[1] / "tests" / "fingerprints.json"
PINNED = ["arena 7", "arena finál symmetry=none", "dungeon 2 rooms=16", "rescue 3", "factory 1"]
# These suit all formats but a town's chronicle. The island is large enough to need scipy.
SAMPLES: list[dict[str, Any]] = [
    {"grammar": "starter"},
    {"grammar": "two_rooms"},
    {"grammar": "peaks"},
    {"grammar": "scroller"},
]
LARGE = {"grammar": "island", "parameters": {"width": 1024, "height": 1024}, "format": "raw"}
NAMES = {case.split()[0] for case in PINNED} | {asked["grammar"] for asked in (*SAMPLES, LARGE)}
LEVELS = 50


def make(scratch: Path, home: Path) -> None:
    """The grammars are copied, to be a user's own. The copies are gone before the trial."""
    (own := scratch / "own").mkdir()
    for name in NAMES:
        shutil.copy(files.GRAMMARS / f"{name}.lg", own)
    subprocess.run([*LEVELC, "serve", own, "--bundle", scratch / "made"], check=True)
    shutil.rmtree(own)
    shutil.move(scratch / "made", home)


def bare(scratch: Path) -> dict[str, Any]:
    """A player's machine: an empty path, and a new home folder with no cache in it."""
    home = tempfile.mkdtemp(dir=scratch)
    system = {name: os.environ[name] for name in ("SYSTEMROOT", "TEMP") if name in os.environ}
    return {"cwd": home, "env": {**system, "PATH": home, "HOME": home, "USERPROFILE": home}}


def family(game: Child) -> list[psutil.Process]:
    return [process := psutil.Process(game.process.pid), *process.children()]


def cpu_time(game: Child) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in family(game))


def speed(program: Path, scratch: Path, starts: int) -> None:
    heading("A two-player arena", "Runs", "Median", "Slowest", "CPU time, mean")
    kept = bare(scratch)
    with child(program=[program], **kept) as game:
        game.result("build", grammar="arena")
        times, before = [], cpu_time(game)
        for seed in range(LEVELS):
            start = time.perf_counter()
            game.result("build", grammar="arena", seed=seed + 2)
            times.append(1000 * (time.perf_counter() - start))
        each = 1000 * (cpu_time(game) - before) / LEVELS
        memory = sum(process.memory_info().rss for process in family(game))
    for name, is_new in (("with no cache", True), ("on later starts", False)):
        walls, cpus = [], []
        for _ in range(starts):
            machine, start = bare(scratch) if is_new else kept, time.perf_counter()
            with child(program=[program], **machine) as game:
                game.result("build", grammar="arena", seed=7)
                walls.append(time.perf_counter() - start)
                cpus.append(cpu_time(game))
        figures = statistics.median(walls), max(walls), statistics.mean(cpus)
        row(f"Start to first level, {name}", starts, *(f"{figure:.2f} s" for figure in figures))
    figures = statistics.median(times), max(times), each
    row("Each later level", LEVELS, *(f"{figure:.0f} ms" for figure in figures))
    print(f"\nMemory, with one worker: {memory / 1e6:.0f} MB")


def comparable(reply: dict[str, Any]) -> object:
    """All of it but a report's timings."""
    result = reply.get("result", {})
    if "files" in result:
        return [(file["name"], base64.b64decode(file["base64"])) for file in result["files"]]
    return {**result, "report": None} if result else reply


def verdict(what: str, met: bool, shown: object = None) -> None:
    row(what, shown or ("yes" if met else "no"))
    target(met, what)


def sameness(program: Path, scratch: Path) -> None:
    pins, limit = json.loads(PINS.read_text("utf-8")), "--time-limit=300"
    with (
        child(limit, program=[program], **bare(scratch)) as game,
        child(program.with_name("grammars"), limit) as installed,
    ):
        same = 0
        for case in PINNED:
            name, seed, *given = case.split()
            parameters = dict(pair.split("=") for pair in given)
            level = game.result("build", grammar=name, seed=seed, parameters=parameters)
            same += level["fingerprint"] == pins[case]
        verdict("Pinned fingerprints", same == len(PINNED), f"{same} of {len(PINNED)}")
        written = []
        for format in OFFERED:
            for asked in SAMPLES:
                if "result" in (wanted := installed.ask("build", **asked, format=format)):
                    found = game.ask("build", **asked, format=format)
                    written.append(comparable(found) == comparable(wanted))
                    target(written[-1], f"{format}: {found.get('error', 'it differs')}")
                    break
            else:
                row(f"The format {format}", "not tried, as no sample suits it")
        shown = f"{sum(written)} of {len(written)}"
        verdict("Formats the same as from an installed levelc", all(written), shown)
        large = game.result("build", **LARGE) == installed.result("build", **LARGE)
        verdict("A 1024x1024 island is the same", large)
        if hasattr(psutil.Process, "memory_maps"):  # macOS doesn't tell.
            mapped = {Path(m.path) for process in family(game) for m in process.memory_maps()}
            foreign = [str(p) for p in mapped if not p.is_relative_to(program.parent)]
            borrowed = [path for path in foreign if re.search("python|site-packages", path, re.I)]
            verdict("Files of Python loaded from outside", not borrowed, borrowed or "none")


def networks(program: Path, scratch: Path) -> None:
    with started([program, "--port=0"], **PIPES, **bare(scratch)) as process:
        address = re.findall(r"http://\S+/", process.stdout.readline())[0]
        with httpx.Client(base_url=address, timeout=PATIENCE, trust_env=False) as client:
            reply = client.post("/api/build", json={"grammar": "starter"})
        verdict("Builds over HTTP", reply.is_success)
    try:
        with (
            broker(scratch) as running,
            child("--mqtt", running.address, program=[program], **bare(scratch)) as game,
            agent(running) as other,
        ):
            other.next("map")
            game.result("build", grammar="two_rooms")
            name, room = [*other.next("map")["regions"].items()][-1]
            other.send({"player": 1, "position": room["bounds"]["low"]})
            verdict("Publishes a move over MQTT", other.next("moves")["entered"] == name)
    except pytest.skip.Exception as reason:
        row("MQTT", f"not tried: {reason}")


@click.command()
@click.option("--starts", default=9)
@click.option("--keep", type=click.Path(path_type=Path), help="Leave the bundle in this folder.")
@click.option("--made", type=click.Path(path_type=Path), help="Try a bundle that --keep left.")
def main(starts: int, keep: Path | None, made: Path | None) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        scratch = Path(folder)
        home = (made or keep or scratch / "My Gamé").resolve()
        if not made:
            if home.exists():
                raise click.ClickException(f"{home} already exists")
            make(scratch, home)
        program = home / ("levelc-serve" + ".exe" * (os.name == "nt"))
        speed(program, scratch, starts)
        heading("The bundle", "Result")
        size = sum(path.lstat().st_size for path in home.rglob("*") if not path.is_dir())
        packed = Path(shutil.make_archive(str(scratch / "packed"), "gztar", home)).stat().st_size
        row("Size", f"{size / 1e6:.0f} MB, or {packed / 1e6:.0f} MB as a .tar.gz")
        sameness(program, scratch)
        networks(program, scratch)
    report_misses(None)


if __name__ == "__main__":
    main()
