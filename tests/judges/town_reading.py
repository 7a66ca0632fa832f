"""A save before and after a build, as other people's libraries read it. It needs tests/node."""

from __future__ import annotations

import json
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

NODE = Path(__file__).parents[2] / "tests" / "node"
AIR = ("air", "cave_air", "void_air")
UNDER_WATER = ("water", "bubble_column", "kelp", "kelp_plant", "seagrass", "tall_seagrass")
REGIONS = ("building", "parcel", "street", "square", "bailey", "gateway")
REGIONS += ("room", "landmark", "plaza", "vessel")
Cell = tuple[int, int, int]


class State(NamedTuple):
    """`boxes` is the collision shape. `valid` and `boxes` are minecraft-data's."""

    name: str
    properties: dict[str, str]
    valid: bool
    boxes: list[list[float]]

    def __str__(self) -> str:
        listed = ",".join(f"{key}={value}" for key, value in sorted(self.properties.items()))
        return self.name + (f"[{listed}]" if listed else "")

    def has(self, key: str, value: str = "true") -> bool:
        return self.properties.get(key) == value

    @property
    def wet(self) -> bool:
        return self.name in UNDER_WATER or self.has("waterlogged")


class Region(NamedTuple):
    name: str
    attributes: dict[str, Any]
    cells: set[Cell]


@dataclass
class Town:
    """Cells index the grids, and `origin` is where they start in the world.

    Only `regions` and `start` are levelc's word: they say where to look, and the save says what
    is there. `houses` holds the corners of the village houses that the source has on record.
    """

    version: str
    origin: Cell
    palette: list[State]
    before: np.ndarray
    after: np.ndarray
    old_block_entities: dict[Cell, dict[str, Any]]
    block_entities: dict[Cell, dict[str, Any]]
    old_mobs: list[dict[str, Any]]
    mobs: list[dict[str, Any]]
    houses: list[list[int]]
    regions: list[Region]
    start: Cell

    @property
    def new_mobs(self) -> list[dict[str, Any]]:
        old = [mob.get("UUID") for mob in self.old_mobs]
        return [mob for mob in self.mobs if mob.get("UUID") not in old]

    def having(self, test: Callable[[State], object]) -> np.ndarray:
        return np.array([bool(test(state)) for state in self.palette])

    def written(self, test: Callable[[State], object]) -> list[Cell]:
        return cells_of(self.having(test)[self.after] & (self.before != self.after))

    def named(self, name: str) -> list[Region]:
        return [region for region in self.regions if region.name == name]

    def local(self, position: Any) -> Cell:
        return tuple(int(at // 1) - low for at, low in zip(position, self.origin, strict=True))

    def fault(self, cell: Cell, what: str) -> str:
        x, y, z = (at + low for at, low in zip(cell, self.origin, strict=True))
        uses = [
            region.attributes["use"]
            for region in self.regions
            if "use" in region.attributes and cell in region.cells
        ]
        return f"{x},{y},{z} {self.palette[self.after[cell]]}: {what}" + "".join(
            f" (in {use})" for use in uses
        )


def cells_of(mask: np.ndarray) -> list[Cell]:
    return list(map(tuple, np.argwhere(mask).tolist()))


def grown(mask: np.ndarray, by: int) -> np.ndarray:
    """With all that is within `by` along every axis."""
    mask = mask.copy()
    for axis in list(range(mask.ndim)) * by:
        view = mask.swapaxes(0, axis)
        view[1:] |= view[:-1].copy()
        view[:-1] |= view[1:].copy()
    return mask


def run_node(script: str, job: object, folder: str) -> Any:
    (path := Path(folder, "job.json")).write_text(json.dumps(job), encoding="utf-8")
    return json.loads(subprocess.check_output(["node", str(NODE / script), str(path)]))


def read_town(
    source: Path, copy: Path, chunks: list[tuple[int, int]], level: dict[str, Any]
) -> Town:
    """`chunks` are those that differ, and `level` is the build's .json."""
    corners = [*(np.min(chunks, 0) - 1).tolist(), *(np.max(chunks, 0) + 1).tolist()]
    with tempfile.TemporaryDirectory() as folder:
        saves = [
            str(shutil.copytree(save, Path(folder, name), copy_function=shutil.copyfile))
            for name, save in (("before", source), ("after", copy))
        ]
        out = str(Path(folder, "grids"))
        job = {"version": level["minecraft"], "saves": saves, "chunks": corners, "out": out}
        read = run_node("town.js", job, folder)
        before, after = np.fromfile(out, np.uint16).reshape(2, *read["size"])
    west, bottom, north = origin = tuple(read["origin"])
    dx, dy, dz = np.subtract(level["origin"], origin).tolist()

    def cells(runs: list[list[int]]) -> Iterator[Cell]:
        for x, y, z, length in runs:
            yield from ((x + dx + step, y + dy, z + dz) for step in range(length))

    old, new = (
        {(tag["x"] - west, tag["y"] - bottom, tag["z"] - north): tag for tag in tags}
        for tags in read["blockEntities"]
    )
    starts = (r["cells"][0][:3] for r in level["regions"] if r["name"] == "meeting_point")
    x, y, z = next(starts, (0, 0, 0))
    return Town(
        level["minecraft"],
        origin,
        [State(**state) for state in read["palette"]],
        before,
        after,
        old,
        new,
        *read["mobs"],
        read["houses"],
        [
            Region(region["name"], region.get("attributes", {}), set(cells(region["cells"])))
            for region in level["regions"]
            if region["name"] in REGIONS
        ],
        (x + dx, y + dy, z + dz),
    )
