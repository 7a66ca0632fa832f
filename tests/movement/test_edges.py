"""A level's edges must play exactly as a frame of the same tiles drawn round it would."""

from contextlib import suppress
from dataclasses import replace
from itertools import product

import pytest
from conftest import as_saved, check
from judges import exhaustive
from support.map_editors import load
from support.random_maps import random_map

import levelc
from levelc.algorithms.grid import cell_at, position
from levelc.model.report import IMPOSSIBLE
from levelc.movement.physics import TILE
from levelc.movement.search.rulings import Rulings
from levelc.query.world import World

EDGES = list(product(["deadly", "wall"], ["open", "wall", "deadly"], ["wall", "deadly"]))
RUNNERS = ["jump = 3.3", "wall_jump = true, jump = 2.3", "height = 1.6, air_jumps = 1", "dash = 3"]
CHARS = {"wall": "#", "deadly": "^", "open": "."}
SKY = 9  # Rows above the level that a runner might jump into.


def spelt(edges):
    names = "bottom_edge", "top_edge", "side_edges"
    return ", ".join(f'{name} = "{word}"' for name, word in zip(names, edges, strict=True))


def framed(drawn, bottom, top, sides):
    """Side walls are left to the default, as a wall jump could climb any that were drawn."""
    rows, side = drawn.split("\n"), "^" * (sides == "deadly")
    over, under = (CHARS[edge] * len(rows[0]) for edge in (top, bottom))
    return "\n".join(side + row + side for row in [*[over] * SKY, *rows, under])


def twins(seed):
    edges, settings = EDGES[seed % len(EDGES)], RUNNERS[seed // 3 % len(RUNNERS)]
    drawn = random_map(seed, "SP", most=(9, 8)).rpartition("\n")[0]  # Without its usual floor.
    drawn = drawn if "S" in drawn else "S" + drawn[1:]
    level = check(drawn, f"movement runner({settings}, {spelt(edges)})\nrequire reachable")
    twin = check(framed(drawn, *edges), f"movement runner({settings})\nrequire reachable")
    return level, twin, int(edges[2] == "deadly")


def careful_moves(level, height, dx=0, dy=0):
    """The listed moves, between places in the rows of a level that is `height` high."""
    listed_only = replace(level, setting=replace(level.setting, learnt=()))
    graph = World.of(listed_only).ways.graph
    at = [(x - dx, y - dy) for x, y, _ in (position(int(c), level.size) for c in graph.cells)]
    found = zip(graph.source, graph.target, graph.frames.tolist(), strict=True)
    return {
        (at[source], at[target], frames)
        for source, target, frames in found
        if max(at[source][1], at[target][1]) < height
    }


@pytest.mark.skipif(not exhaustive.available, reason="the judge needs a C compiler")
@pytest.mark.parametrize("seed", range(2 * len(EDGES)))
def test_edges_play_as_a_drawn_frame_does(seed):
    level, twin, dx = twins(seed)
    assert careful_moves(level, level.size[1]) == careful_moves(twin, level.size[1], dx, 1)

    saved, (start,) = as_saved(twin), level.spawns
    touched, merge = set(), (4500, 4500, 4000)
    with suppress(ValueError):  # A tall runner may not fit at its spawn, and then touches nothing.
        found = exhaustive.search(saved, twin.spawns[0][:2], None, None, 60_000, (), (), merge)
        touched = {(x - dx, y - 1) for x, y in found.touched}
    rulings, source = Rulings(World.of(level).terrain, []), cell_at(start, level.size)
    for x, y in list(product(*map(range, level.size[:2])))[seed % 3 :: 3]:
        ruling = rulings.of([source], [cell_at((x, y, 0), level.size)])
        assert ruling.verdict != IMPOSSIBLE or (x, y) not in touched
        if route := ruling.route:
            path = [(u + dx * TILE, v + TILE) for u, v in levelc.replay(level, route)]
            assert path[1:] == exhaustive.play(saved, route._replace(start=twin.spawns[0]))


def verdict(drawn, settings):
    level = check(drawn, f"movement runner({settings})\nrequire reachable")
    rulings = {v.ruling for v in level.report.requirements["reachable"].violations}
    return rulings.pop() if rulings else "ok"


def test_the_bottom_row_can_be_stood_in():
    assert verdict("....P\nS.###", 'bottom_edge = "wall"') == "ok"
    assert verdict("....P\nS.###", "") != "ok"


@pytest.mark.parametrize(
    ("top", "wanted"), [("open", "ok"), ("wall", IMPOSSIBLE), ("deadly", IMPOSSIBLE)]
)
def test_only_an_open_top_lets_a_runner_over_a_wall(top, wanted):
    assert verdict("..#..\nS.#.P\n#####", f'top_edge = "{top}"') == wanted


@pytest.mark.parametrize(("sides", "wanted"), [("wall", "ok"), ("deadly", IMPOSSIBLE)])
def test_a_deadly_side_gives_no_wall_jump(sides, wanted):
    shaft = ".P\n.=\n" + "..\n" * 6 + ".S\n##"
    assert verdict(shaft, f'wall_jump = true, side_edges = "{sides}"') == wanted


@pytest.mark.parametrize("suffix", ["json", "tmx", "ldtk"])
def test_edges_come_back_from_a_file(suffix):
    level = check("S..P", f"movement runner({spelt(EDGES[-1])})\nrequire reachable")
    levelc.save(level, f"a.{suffix}")
    assert load(f"a.{suffix}").setting.movement == level.setting.movement
