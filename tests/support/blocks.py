"""Minecraft levels built by hand, and the outside judges of them."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from levelc.minecraft.catalogue import DEFAULT_VERSION, tile_of
from levelc.model.block import Block, parse
from levelc.model.level import Entity, Kind, Level, Movement, Setting

NODE = Path(__file__).parents[1] / "node"
HAS_NODE = (NODE / "node_modules").is_dir() and bool(shutil.which("node"))
needs_node = pytest.mark.skipif(not HAS_NODE, reason="run `npm install` in tests/node")


def level_of(size, *placed, version=DEFAULT_VERSION, mobs=(), regions=()):
    """Each of `placed` is (index, block), and each of `mobs` is (position, properties)."""
    numbers, grid = {Block("air"): 0}, np.zeros(size, np.uint16)
    for index, block in placed:
        block = parse(block) if isinstance(block, str) else block
        grid[index] = numbers.setdefault(block, len(numbers))
    kinds = tuple(
        Kind(f"mob{n}", (f"mob{n}",), "m", properties, {"color": "#30a0c0"})
        for n, (_, properties) in enumerate(mobs)
    )
    movement = Movement("player", {"speed": 2590, "safe_drop": 3})
    setting = Setting(tuple(map(tile_of, numbers)), kinds, movement, minecraft=version)
    entities = tuple(Entity(kind.name, at) for kind, (at, _) in zip(kinds, mobs, strict=True))
    return Level(setting, grid, entities, tuple(regions))


def block_at(level, *at):
    return parse(level.tile(*at).name)


def from_node(script, *arguments):
    if not HAS_NODE:
        pytest.skip("run `npm install` in tests/node")
    return json.loads(subprocess.check_output(["node", str(NODE / script), *arguments]))


def real_schematics():
    folder = Path(os.environ.get("LEVELC_TEST_DATA", "")) / "schematics"
    if not folder.is_dir():
        pytest.skip("LEVELC_TEST_DATA has no schematics")
    return folder
