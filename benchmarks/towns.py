"""The figures for settlements, from saves that the command writes. It needs tests/node.

python -m benchmarks.towns seeds [--site coast] [--seed 1] [-D kind=fort] [--keep FOLDER]
python -m benchmarks.towns inhabited [--site coast] [--seed 1] [-D kind=fort] [--keep FOLDER]
python -m benchmarks.towns city [--seed 1] | large | sea

The real worlds are in $LEVELC_TEST_DATA/worlds. Those from before 1.18, and generated terrain,
can't be written as `world`, so their blocks are first copied into a 1.20.1 save.
"""

from __future__ import annotations

import contextlib
import io
import json
import os
import random
import shutil
import sys
import tempfile
import time
import zlib
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import click
import nbtlib
import numpy as np
import psutil
from judges.town_blocks import Columns
from judges.town_judges import digests, faults_of, file_faults, opened
from judges.town_life import census
from judges.town_occupants import PUT_THERE, SIZES, SWIMMERS, demolished, harmed
from judges.town_reading import NODE
from judges.town_walks import Walks, new_doors, replayed
from support import herds, huts, saves

import levelc
from benchmarks.run import heading, report_misses, row, target
from levelc.land.survey import survey
from levelc.minecraft.catalogue import in_version
from levelc.model.block import parse
from levelc.model.site import Area, Site
from levelc.sources.worlds.opener import open_source
from levelc.sources.worlds.source import Excerpt

VERSION = "1.20.1"
# The world, the area, and the fewest buildings. Only the coast is 256 blocks both ways.
SITES: dict[str, tuple[str, Columns, int]] = {
    "coast": ("coast_rivers_1.20.1", (-64, -208, 191, 47), 25),
    "desert": ("desert_badlands_1.20.1", (-240, -208, -1, 47), 25),
    "forest": ("forest_mountain_1.16", (48, -176, 303, -1), 25),
    "island": ("island_1.14.4", (64, -208, 431, -1), 3),
    "generated": ("", (0, 0, 255, 255), 25),
}
REPLAYS, FAULTS_SHOWN = 6, 8
COLUMNS = ("Site", "Seed", "Landmark", "Buildings", "Uses", "Doors connected", "Replayed")
COLUMNS += ("Villagers", "Beds", "Job blocks", "Signs", "Faults", "Time", "CPU", "Memory")
keep_option = click.option(
    "--keep",
    type=click.Path(path_type=Path),
    help="Keep the saves in this folder. A town that is there already is only judged.",
)


@click.group(result_callback=report_misses)
def main() -> None:
    """Measure settlements against their targets."""
    if not shutil.which("node") or not (NODE / "node_modules").is_dir():
        raise click.ClickException("run `npm install` in tests/node")


@contextlib.contextmanager
def workplace(keep: Path | None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        (keep or Path(folder)).mkdir(parents=True, exist_ok=True)
        yield keep or Path(folder)


def real_world(name: str) -> Path:
    if not (path := Path(os.environ.get("LEVELC_TEST_DATA", ""), "worlds", name)).is_dir():
        raise click.ClickException(f"LEVELC_TEST_DATA has no worlds/{name}")
    return path


def generated(seed: int, folder: Path, side: int = 256) -> Excerpt:
    """Countryside's valley, with the biomes that a build would take it to have."""
    (grammar := folder / "terrain.lg").write_text(
        f"use countryside\nlevel Land size ({side}, 44, {side})\nLand -> Countryside\n"
    )
    level = levelc.build(grammar, seed, {"version": VERSION})
    palette = tuple(str(in_version(parse(tile.name), VERSION)) for tile in level.setting.tiles)
    plan = level.size[::2]
    grid = np.pad(level.grid, ((0, 0), (55 + 64, 0), (0, 0)), "edge")
    land = Excerpt((0, -64, 0), grid, palette, np.zeros(plan, int), ("",), np.ones(plan, bool))
    found = survey(land)
    return land._replace(biomes=found.biome, biome_names=found.biome_names)


def source_of(site: str, seed: int, folder: Path) -> Path:
    world, area, _ = SITES[site]
    if world.endswith(VERSION):
        return real_world(world)
    if not (save := folder / (world or f"terrain_{seed}")).exists():
        if world:
            land = open_source(Site(str(real_world(world)))).read(Area(*area))
        else:
            land = generated(seed, folder)
        saves.write_save(save, land, VERSION)
    return save


def measured(
    source: Path, area: Columns, seed: int, copy: Path, given: tuple[str, ...] = ()
) -> dict[str, Any]:
    """Runs the command. Memory is that of all its processes together, sampled 20 times a second."""
    command = [sys.executable, "-m", "levelc", "build", "settlement", "--seed", str(seed)]
    command += [f"-D{setting}" for setting in given]
    command += ["--world", str(source), "--area=" + ",".join(map(str, area))]
    command += ["--format", "world", "-o", str(copy), "-o", f"{copy}.json"]
    was, peak, cpu, start = digests(source), 0, {}, time.perf_counter()
    with tempfile.TemporaryFile() as log:
        process = psutil.Popen(command, stdout=log, stderr=log)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                tree = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in tree))
                cpu |= {member.pid: sum(member.cpu_times()[:2]) for member in tree}
            time.sleep(0.05)
        seconds = time.perf_counter() - start
        log.seek(0)
        said = log.read().decode(errors="replace").strip()
    figures = {"seconds": seconds, "cpu": sum(cpu.values()), "megabytes": peak / 2**20}
    return {"status": process.returncode, "said": said, "digests": was, **figures}


def judged(
    site: str,
    source: Path,
    area: Columns,
    seed: int,
    folder: Path,
    limits: tuple[int, int, int],
    given: tuple[str, ...] = (),
) -> str:
    """Prints a town's row, and gives its landmark. The limits are buildings, seconds and MB."""
    name, copy = f"{site}, seed {seed}", folder / "_".join([site, str(seed), *given])
    record = Path(f"{copy}_run.json")
    if not copy.exists():
        record.write_text(json.dumps(measured(source, area, seed, copy, given)))
    run = json.loads(record.read_text())
    if run["status"]:
        print(f"{name}: {run['said']}", file=sys.stderr)
        target(False, f"{name}: builds")
        return ""
    town = opened(source, copy, Path(f"{copy}.json"))
    faults = faults_of(walks := Walks(town), area)
    tried, stumbles = replayed(walks, REPLAYS)
    faults |= {"replay": stumbles, "files": file_faults(source, run["digests"], copy, area)}
    uses = [building.attributes["use"] for building in town.named("building")]
    marked = {cell for landmark in town.named("landmark") for cell in landmark.cells}
    named = (b.attributes["name"] for b in town.named("building") if marked & b.cells)
    kind, doors = next(named, "").rpartition(" ")[2], len(new_doors(town))
    row(
        site,
        seed,
        kind or "no landmark",
        len(uses),
        len(set(uses)),
        f"{doors - len(faults.get('doors', []))} of {doors}",
        f"{tried - len(stumbles)} of {tried}",
        *census(town).values(),
        ", ".join(f"{judge} {len(found)}" for judge, found in faults.items() if found) or "none",
        f"{run['seconds']:.0f} s",
        f"{run['cpu']:.0f} s",
        f"{run['megabytes']:.0f} MB",
    )
    for judge, found in faults.items():
        for fault in found[:: len(found) // FAULTS_SHOWN + 1]:
            print(f"{name}: {judge}: {fault}", file=sys.stderr)
        target(not found, f"{name}: {judge}")
    target("kind=fort" not in given or bool(town.named("bailey")), f"{name}: a wall")
    target(doors > 0 and tried > 0, f"{name}: doors to walk to")
    target(len(uses) >= limits[0], f"{name}: {limits[0]} buildings")
    target(run["seconds"] <= limits[1], f"{name}: {limits[1]} s")
    target(run["megabytes"] < limits[2], f"{name}: {limits[2]} MB")
    return kind


@main.command()
@click.option("--site", "sites", multiple=True, default=list(SITES), type=click.Choice(list(SITES)))
@click.option("--seed", "numbers", multiple=True, default=(1, 2, 3))
@click.option("-D", "given", multiple=True, metavar="NAME=VALUE")
@keep_option
def seeds(
    sites: tuple[str, ...], numbers: tuple[int, ...], given: tuple[str, ...], keep: Path | None
) -> None:
    """Is each town sound when its save is read back? "About 20 s" is taken as at most 25."""
    heading(*COLUMNS)
    kinds = set()
    with workplace(keep) as folder:
        for site, seed in product(sites, numbers):
            _, area, fewest = SITES[site]
            source = source_of(site, seed, folder)
            kinds.add(judged(site, source, area, seed, folder, (fewest, 25, 1024), given))
    if not given:
        target(len(kinds - {""}) >= min(3, len(sites)), "different landmarks on different worlds")


def herd_on(builder: huts.Builder, seed: int) -> list[Any]:
    """600 animals in open places, and two of each thing that players put down."""
    dice, (west, bottom, north), found = random.Random(seed), builder.before.origin, []
    ids = [state.partition("[")[0] for state in builder.palette]
    is_clear = np.isin(ids, ("air", "grass", "short_grass", "tall_grass", "snow", "water"))
    placed = [*PUT_THERE] * 2
    for _ in range(600):
        x, z = (dice.randrange(2, side - 2) for side in builder.ground.shape)
        y, is_dry = int(builder.ground[x, z]) + 1, builder.dry[x, z]
        if is_clear[builder.grid[x - 1 : x + 2, y : y + 3, z - 1 : z + 2]].all():
            kinds = [id for id in SIZES if (id in SWIMMERS) != is_dry]
            id = placed.pop() if placed and is_dry else dice.choice(kinds)
            y += bottom - (not is_dry) + 3 * (id == "bee")
            found.append(herds.entity(id, west + x + dice.random(), y, north + z + dice.random()))
    return found


@main.command()
@click.option(
    "--site", "sites", multiple=True, default=list(SITES)[:3], type=click.Choice([*SITES][:4])
)
@click.option("--seed", "numbers", multiple=True, default=(1,))
@click.option("-D", "given", multiple=True, metavar="NAME=VALUE")
@keep_option
def inhabited(
    sites: tuple[str, ...], numbers: tuple[int, ...], given: tuple[str, ...], keep: Path | None
) -> None:
    """Does a town spare the huts of natural blocks and the entities added to a real world?"""
    heading(
        "Site", "Seed", "Buildings", "Huts", "Their cells", "Lost", "Entities", "Moved", "Harmed"
    )
    with workplace(keep) as folder:
        for site, seed in product(sites, numbers):
            (world, area, _), name = SITES[site], f"{site}, seed {seed}"
            land = open_source(Site(str(real_world(world)))).read(Area(*area))
            builder = huts.scattered(land, seed, 40)
            source, copy = (folder / f"{site}_{seed}_{end}" for end in ("huts", "town"))
            if not source.exists():
                saves.write_save(source, builder.excerpt, VERSION)
                herds.write_entities(source, herd_on(builder, seed), VERSION)
            if not copy.exists() and (run := measured(source, area, seed, copy, given))["status"]:
                print(f"{name}: {run['said']}", file=sys.stderr)
                target(False, f"{name}: builds")
                continue
            town = opened(source, copy, Path(f"{copy}.json"))
            cells = [np.add(cell, land.origin) for made in builder.made for cell in made]
            lost, hurt = list(demolished(town, cells)), list(harmed(town))
            moved = sum(mob not in town.mobs for mob in town.old_mobs)
            row(
                site,
                seed,
                len(town.named("building")),
                len(builder.made),
                len(cells),
                len(lost),
                len(town.old_mobs),
                moved,
                len(hurt),
            )
            for fault in (*lost[:FAULTS_SHOWN], *hurt[:FAULTS_SHOWN]):
                print(f"{name}: {fault}", file=sys.stderr)
            target(not lost and not hurt, f"{name}: nothing lost or harmed")


@main.command()
@keep_option
def large(keep: Path | None) -> None:
    """A town in an area of 1000 by 1000, made by repeating the coast's chunks."""
    world = real_world(SITES["coast"][0])
    with workplace(keep) as folder:
        if not (save := folder / "repeated").exists():
            stored, chunks = saves.stored_chunks(world / "region"), {}
            for x, z in product(range(25), repeat=2):
                tag = nbtlib.File.parse(io.BytesIO(zlib.decompress(stored[x - 13, z - 13][1:])))
                # These hold positions, which would be wrong.
                for key in ("block_entities", "block_ticks", "fluid_ticks"):
                    tag[key] = nbtlib.List([])
                tag["structures"] = nbtlib.Compound()
                for across, down in product(range(x, 63, 25), range(z, 63, 25)):
                    tag.update(xPos=nbtlib.Int(across), zPos=nbtlib.Int(down))
                    chunks[across, down] = saves.as_bytes(tag)
            saves.write_regions(save / "region", chunks)
            shutil.copyfile(world / "level.dat", save / "level.dat")
        heading(*COLUMNS)
        judged("1000x1000", save, (0, 0, 999, 999), 1, folder, (25, 300, 2048))


@main.command()
@click.option("--seed", "numbers", multiple=True, default=(1, 2, 3))
@click.option("-D", "given", multiple=True, metavar="NAME=VALUE")
@keep_option
def city(numbers: tuple[int, ...], given: tuple[str, ...], keep: Path | None) -> None:
    """A city on generated land of 512 by 512."""
    heading(*COLUMNS)
    with workplace(keep) as folder:
        for seed in numbers:
            if not (save := folder / f"plain_{seed}").exists():
                saves.write_save(save, generated(seed, folder, 512), VERSION)
            judged(
                "city",
                save,
                (0, 0, 511, 511),
                seed,
                folder,
                (200, 120, 2048),
                ("scale=city", *given),
            )


@main.command()
def sea() -> None:
    """What is said of an area of open sea?"""
    with workplace(None) as folder:
        run = measured(real_world(SITES["coast"][0]), (-208, 96, -129, 191), 1, folder / "sea")
        print(f"Status {run['status']}, after {run['seconds']:.1f} s:\n{run['said']}")
        is_clear = "open water" in run["said"] and "Traceback" not in run["said"]
        target(bool(run["status"]) and is_clear and not any(folder.iterdir()), "open sea")


if __name__ == "__main__":
    main()
