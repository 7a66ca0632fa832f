"""`connected`, `enclosed`, `supported` and `watertight`, and the means of judging large levels."""

import random
import textwrap
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from conftest import build, check, faults
from movement.test_walking import awkward_world, faults_of, states
from numpy import s_
from support.blocks import block_at, level_of

from levelc.algorithms.grid import position
from levelc.algorithms.logic import Logic
from levelc.base.errors import InputError
from levelc.compile import compiler
from levelc.minecraft.neighbour_states import finished
from levelc.model.level import Region, Requirement
from levelc.model.selection import EVERYWHERE, GROUND, NOWHERE, Op, Selection
from levelc.model.site import Base
from levelc.model.terrain import Overlay, Terrain
from levelc.movement import travel
from levelc.movement.graph import Graph
from levelc.movement.zones import usable
from levelc.query.members import Members
from levelc.query.world import World
from levelc.verify import findings


def judged(level, name, **arguments):
    """The faults found by the solver, which the verifier has confirmed. An index is a region."""
    regions, numbers = [], np.arange(level.grid.size).reshape(level.size)
    for key, value in arguments.items():
        if not isinstance(value, Selection | int):
            regions.append(Region(key, numbers[value].ravel(), None, {}))
            arguments[key] = Selection(Op.REGION, (key,))
    level = replace(
        level, regions=tuple(regions), requirements=(Requirement(name, arguments, name),)
    )
    level = compiler.check(level)
    return {(v.reason, v.at) for v in level.report.requirements[name].violations}, level


def reasons(level, name, **arguments):
    return {reason for reason, _ in judged(level, name, **arguments)[0]}


def searched(level):
    return {(r, position(c, level.size)) for r, c in findings(level, World.of(level))[0]}


def edges_of(graph, kept=slice(None)):
    ends = graph.cells[graph.source[kept]].tolist(), graph.cells[graph.target[kept]].tolist()
    return set(zip(*ends, strict=True))


@pytest.mark.parametrize("seed", range(20))
def test_listed_cells_are_those_that_the_definitions_give(seed):
    dice, size, logic = random.Random(seed), (4, 3, 4), Logic()
    level = level_of(size, (s_[:, 0], "stone"), (s_[1, 1], "stone"))
    wrap = (seed % 2 == 0, False, False)
    atoms = [logic.choice() for _ in range(3)]
    regions = [
        (Region(dice.choice("ab"), np.array(sorted(dice.sample(range(48), 5))), None, {}), guard)
        for guard in dice.choices([0, 1, *atoms, atoms[0] ^ 1], k=6)
    ]
    world = World(Terrain(replace(level.setting, wrap=wrap), level.grid, (), logic), (), regions)
    every = list(product(*map(range, size)))

    def tree(depth):
        op = dice.choice(("and", "or", "not", "shift", "near")) if depth else ""
        if not op:
            return dice.choice(
                [*(Selection(Op.REGION, (n,)) for n in "aabb"), Selection(Op.TRAIT, ("solid",))]
            )
        rest = {"not": (), "shift": (1, -1, 0), "near": (1500,)}
        return Selection(op, (tree(depth - 1), *rest.get(op, (tree(dice.randrange(depth)),))))

    def meant(selection, truth):
        op, args = selection
        if op == "region":
            return {every[c] for r, g in regions if r.name == args[0] and truth[g] for c in r.cells}
        if op == "trait":
            return {at for at in every if level.grid[at]}
        first = meant(args[0], truth)
        if op in ("and", "or"):
            return (set.intersection if op == "and" else set.union)(first, meant(args[1], truth))
        if op == "not":
            return set(every) - first
        ball = [s for s in product((-1, 0, 1), repeat=3) if np.dot(s, s) <= 2]
        moved = product(first, [args[1:]] if op == "shift" else ball)
        ends = ((x + i, y + j, z + k) for (x, y, z), (i, j, k) in moved)
        return {(x % 4 if wrap[0] else x, y, z) for x, y, z in ends} & set(every)

    for selection in (tree(dice.randint(1, 3)) for _ in range(6)):
        pointwise, (cells, conditions) = world.at(selection, range(48)), world.members(selection)
        truth = logic.outcome(dice.sample(atoms, dice.randint(0, 3)))
        wanted = meant(selection, truth)
        assert {at for at, c in zip(every, pointwise, strict=True) if truth[c]} == wanted
        assert [every[n] for n, c in zip(cells, conditions, strict=True) if truth[c]] == sorted(
            wanted
        )


LOTS = """
    use minecraft
    level Main size (50, 1, 1)
    Main -> repeat x 10 box left (1, 1, 1) either {
        region home nothing | region well nothing | region smithy nothing | region chapel nothing
    }
    """


def uses(lines, seed):
    level = build(textwrap.dedent(LOTS) + lines, seed=seed)
    return {int(region.cells[0]): region.name for region in level.regions}, level


@pytest.mark.parametrize("seed", range(4))
def test_spacing_steers_open_regions_without_looking_at_the_level(seed, monkeypatch):
    monkeypatch.setattr(World, "_evaluate", None)
    monkeypatch.setattr(Members, "dense", None)
    lines = "require count(home) == 2\nrequire count(well) == 1\nrequire count(smithy) == 1\n"
    lines += "require spacing(home, well) <= 10\nprefer spacing(smithy, chapel) >= 30\n"
    found, level = uses(lines + "require share(home, among = home or well) >= 20%", seed)
    assert [found[x] for x in (10, 20, 30)] == ["home", "well", "home"] and not faults(level)


def test_spacing_with_an_empty_side():
    lines = "require count(well) == 0\nrequire count(home) == 1\n"
    lines += "prefer spacing(home, well) >= 9\nprefer spacing(home, well) <= 9\n"
    level = uses(lines + "require spacing(well, home, allow_empty = true) <= 9", 1)[1]
    _, _, *spacings = level.report.requirements.values()
    assert [(v.missing, v.skipped) for v in spacings] == [("there is no `well`", True)] * 3


@pytest.mark.parametrize("seed", range(12))
def test_packed_blocks_give_the_moves_that_open_ones_do(seed, monkeypatch):
    parts = [awkward_world(seed), awkward_world(seed + 100)]
    placed = [
        ((x, y, z + 5 * n), part.tile(x, y, z).name)
        for n, part in enumerate(parts)
        for x, y, z in np.argwhere(part.grid).tolist()
    ]
    level = level_of((5, 9, 10), *placed)
    setting = replace(level.setting, wrap=(seed % 3 == 0, False, seed % 4 == 0))
    packed = Graph(Terrain(setting, level.grid))
    plain = Graph(Terrain(setting, level.grid, [Overlay(0, 1, 0)]))
    assert packed.footing.is_packed and not plain.footing.is_packed
    assert edges_of(packed) == edges_of(plain) and (packed.area == plain.area).all()
    pairs = list(product(packed.cells[::9].tolist(), packed.cells.tolist()))
    one_by_one, in_waves = travel.Travel(plain), travel.Travel(packed)
    routes = [one_by_one.route(*pair) for pair in pairs]
    monkeypatch.setattr(travel, "_ONE_BY_ONE_UP_TO", 0)
    assert [in_waves.route(*pair) for pair in pairs] == routes


def uneven_road(seed):
    dice, placed = random.Random(seed), [(s_[:, 0], "stone")]
    stairs = states("stone_stairs", facing=("north", "south", "east", "west"))
    tops = [
        *stairs,
        "stone_slab",
        "stone_slab",
        "dirt_path",
        "red_carpet",
        "air",
        "mud",
        "snow[layers=3]",
    ]
    for x, z in product(range(5), repeat=2):
        y = dice.choice((1, 1, 2, 2, 3))
        placed += [(s_[x, :y, z], "stone"), ((x, y, z), dice.choice(tops))]
        placed += [((x, y + 3, z), dice.choice(("stone", "oak_slab[type=top]")))] * (
            dice.random() < 0.2
        )
    return finished(level_of((5, 7, 5), *placed))


def test_walks_without_jumps_are_made_without_the_jump_key():
    def paths(level, pairs):
        return level, [[position(cell, level.size) for cell in pair] for pair in sorted(pairs)]

    walks, jumps = [], []
    for level in (*map(uneven_road, range(12)), *map(awkward_world, range(12))):
        graph = World.of(level).ways.graph
        walked = edges_of(graph, usable(graph, False)[1])
        walks.append(paths(level, walked))
        jumps.append(paths(level, {(a, b) for a, b in edges_of(graph) - walked if a != b}))
    assert sum(to[1] > at[1] for _, paths in walks for at, to in paths) > 25
    assert faults_of(walks, jumps=False) == [[]] * len(walks)
    level, left_out = jumps[0]
    assert len(faults_of([(level, left_out[:3])], jumps=False)[0]) == 3


def corridor(*tops):
    """A row of columns, each given as its height and its top block."""
    placed = [(s_[x, :y], "stone") for x, (y, _) in enumerate(tops)]
    return level_of((len(tops), 9, 1), *placed, *(((x, y, 0), b) for x, (y, b) in enumerate(tops)))


@pytest.mark.parametrize(
    ("middle", "last", "walking", "jumping"),
    [
        ((1, "stone_slab"), (1, "stone"), set(), set()),
        ((1, "stone_stairs[facing=east]"), (2, "stone_stairs[facing=east]"), set(), set()),
        ((1, "stone_stairs[facing=north]"), (1, "stone"), {"unreachable"}, set()),
        ((0, "dirt_path"), (1, "stone_slab"), set(), set()),
        ((0, "mud"), (1, "stone_slab"), {"unreachable"}, set()),
        ((1, "stone_slab"), (2, "red_carpet"), set(), set()),
        ((1, "stone_slab"), (0, "stone"), set(), set()),
        ((1, "stone_stairs[facing=east]"), (0, "stone"), {"no_way_back"}, set()),
        ((1, "ladder[facing=west]"), (1, "stone"), {"unreachable"}, set()),
        ((1, "oak_fence"), (0, "stone"), {"unreachable"}, {"unreachable"}),
    ],
)
def test_connected_by_real_heights(middle, last, walking, jumping):
    level, given = corridor((0, "stone"), middle, last), {"from": s_[0, 1:], "items": NOWHERE}
    assert reasons(level, "connected", places=GROUND, jumps=False, **given) == walking
    assert reasons(level, "connected", places=GROUND, jumps=True, **given) == jumping


@pytest.mark.parametrize("seed", range(16))
def test_connected_agrees_with_a_closure_of_the_moves(seed):
    level, jumps = (awkward_world if seed % 2 else uneven_road)(seed), seed % 4 < 2
    graph = World.of(level).ways.graph
    stands, edges = usable(graph, jumps)
    leads = np.eye(len(stands), dtype=bool)
    leads[graph.source[edges], graph.target[edges]] = True
    for via in range(len(leads)):
        leads |= leads[:, via, None] & leads[via]
    home, given = stands.argmax(), {"places": NOWHERE, "from": EVERYWHERE, "jumps": jumps}
    found, checked = judged(level, "connected", items=s_[:, 1:4], **given)
    assert found == searched(checked)
    for place in np.flatnonzero(stands).tolist():
        if 1 <= (at := position(int(graph.cells[place]), level.size))[1] < 4:
            assert (("out_of_reach", at) in found) != leads[home, place]
            assert (("no_way_back", at) in found) == (leads[home, place] and not leads[place, home])


def test_connected_in_a_grammar():
    text = """
        use minecraft
        level Main size (7, 6, 3)
        Main -> box bottom (100%, 1, 100%) stone  box right bottom (2, 2, 100%) stone
                box left bottom (1, 3, 1) region square nothing
                shift(0, 2, 0) box right bottom (1, 1, 1) chest
                box middle bottom (3, 1, 1) shift(0, 1, 0) box right (1, 1, 1) STEP
        prefer connected(ground and y <= 2, from = square, items = chest, jumps = false)
        """
    assert not faults(build(text.replace("STEP", "stone_slab")))
    wanted = {("connected", "unreachable"), ("connected", "out_of_reach")}
    assert faults(build(text.replace("STEP", "stone"))) == wanted
    with pytest.raises(InputError, match="is for a level of blocks"):
        build("Main -> frame(border)\nplace 1 spawn\nrequire connected(ground, jumps = false)")
    for name in ("enclosed(ground)", "supported", "watertight"):
        with pytest.raises(InputError, match="blocks"):
            build(f"Main -> frame(border)\nrequire {name}")


def fort(*more, wall="stone", height=2):
    ground = (
        (s_[:, :3], "stone"),
        (s_[6:15, 3 : 3 + height, 6:15], wall),
        (s_[7:14, 3:, 7:14], "air"),
    )
    return level_of((21, 12, 21), *ground, *more)


@pytest.mark.parametrize(
    ("level", "is_safe"),
    [
        (fort(), True),
        (fort(height=1), False),
        (fort(wall="oak_fence", height=1), True),
        (fort(((6, 4, 9), "red_carpet"), wall="oak_fence", height=1), False),
        (fort(((6, 4, 9), "lantern"), wall="oak_fence", height=1), True),
        (fort(((5, 3, 9), "oak_slab"), wall="oak_fence", height=1), False),
        (fort(((5, 3, 9), "oak_slab")), True),
        (fort(((5, 3, 9), "stone")), False),
        (fort(((5, 3, 5), "stone")), False),
        (fort(((4, 3, 9), "stone")), True),
        (fort(((6, 3, 9), "air")), False),
        (fort((s_[6, 3:5, 6], "air")), True),
        (fort(((6, 3, 9), "oak_door")), False),
        (fort((s_[6, 3:5, 10], "air")), True),  # The gate.
        (fort((s_[5, 3:7, 9], "ladder[facing=west]"), height=4), False),
        (fort((s_[7, 3:7, 9], "ladder[facing=east]"), height=4), True),
        (fort((s_[4:9, 2, 9], "water")), False),
        (fort((s_[4:9, 2, 9], "water"), ((6, 2, 9), "iron_bars[waterlogged=true]")), True),
        (fort((s_[1:3, :9, 9], "stone"), (s_[1:9, 9, 9], "oak_leaves")), False),
        (fort((s_[4:9, 9, 9], "oak_leaves")), True),
    ],
)
def test_enclosed(level, is_safe):
    found = reasons(level, "enclosed", inside=s_[7:14, 3, 7:14], gates=s_[6, 3:5, 10], wall=4)
    assert found == (set() if is_safe else {"breached"})


def test_no_way_in_for_a_player_is_missed_for_a_monster():
    """A monster can do all that a player can, so what a player gets into isn't enclosed."""
    entered = 0
    for level in (*map(awkward_world, range(25)), *map(uneven_road, range(5))):
        graph = World.of(level).ways.graph
        steps = {(position(a, level.size), position(b, level.size)) for a, b in edges_of(graph)}
        ends = {b for a, b in steps if (a[0] % 4 == 0 or a[2] % 4 == 0) and b[0] % 4 and b[2] % 4}
        found, _ = judged(level, "enclosed", inside=s_[1:4, :, 1:4], gates=NOWHERE, wall=0)
        assert {(x, z) for x, _, z in ends} <= {(x, z) for _, (x, _, z) in found}
        entered += len(ends)
    assert entered > 100


@pytest.mark.parametrize("seed", range(12))
def test_what_floats_is_what_a_plain_flood_misses(seed):
    size = (9, 7, 8)
    filled = np.random.RandomState(seed).rand(*size) < 0.1 + seed % 3 / 20
    left = set(map(tuple, np.argwhere(filled).tolist()))

    def flood(pending):
        left.difference_update(pending)
        for at in pending:
            near = {b for b in left if max(abs(d := np.subtract(at, b))) == 1 and 0 in d}
            left.difference_update(near)
            pending += near

    flood([(x, y, z) for x, y, z in left if not y or x in (0, 8) or z in (0, 7)])
    found, level = judged(level_of(size, (filled, "stone")), "supported", what=EVERYWHERE)
    assert searched(level) == {("floating", at) for at in left}
    firsts = set()
    while left:
        firsts.add(("floating", min(left)))
        flood([min(left)])
    assert found == firsts


@pytest.mark.parametrize(
    ("block", "step", "holding", "failing"),
    [
        ("torch", -1, "stone oak_fence glass oak_slab[type=top]", "oak_slab oak_leaves dirt_path"),
        ("lantern[hanging=true]", 1, "oak_slab iron_chain oak_fence", "air oak_slab[type=top]"),
        ("ladder[facing=east]", 0, "stone oak_stairs[facing=east]", "oak_fence oak_stairs"),
        ("wall_torch[facing=east]", 0, "stone mod:brick", "air oak_leaves"),
        ("oak_wall_sign[facing=east]", 0, "oak_fence oak_leaves", "air red_carpet"),
        ("red_banner", -1, "oak_slab", "air"),
        ("wheat", -1, "farmland", "dirt"),
        ("poppy", -1, "grass_block farmland", "stone sand dirt_path"),
        ("dead_bush", -1, "red_sand white_terracotta", "stone"),
        ("red_carpet", -1, "oak_fence water", "air"),
        ("snow", -1, "oak_leaves oak_stairs[half=top]", "oak_stairs ice dirt_path"),
        ("sand", -1, "stone oak_slab", "air water"),
        ("anvil", -1, "oak_fence", "air"),
        ("lily_pad", -1, "water", "dirt"),
        ("sugar_cane", -1, "", "sand"),
    ],
)
def test_what_holds_what(block, step, holding, failing):
    at = (2, 2 + step, 2) if step else (1, 2, 2)
    for other in (*holding.split(), *failing.split()):
        level = level_of((5, 5, 5), (s_[:, :2], "stone"), ((2, 2, 2), block), (at, other))
        found = reasons(level, "supported", what=s_[2, 2, 2:3])
        assert ("unheld" in found) == (other in failing.split()), other


def test_a_door_needs_a_whole_floor():
    for floor, wanted in (("stone", set()), ("dirt_path", {("unheld", (1, 1, 1))})):
        door = ((1, 1, 1), "oak_door"), ((1, 2, 1), "oak_door[half=upper]")
        level = level_of((3, 4, 3), (s_[:, 0], floor), *door)
        assert judged(level, "supported", what=EVERYWHERE)[0] == wanted


@pytest.mark.parametrize(
    ("wet", "step", "other", "leaks"),
    [
        ("water", (0, 1, 0), "air", False),
        *(("water", (1, 0, 0), other, True) for other in ("air", "wheat", "torch", "red_carpet")),
        *(("water", (1, 0, 0), b, False) for b in ("oak_fence", "oak_sign", "farmland", "ladder")),
        ("lava", (0, -1, 0), "air", True),
        ("kelp", (0, 0, 1), "air", True),
        ("oak_slab[waterlogged=true]", (0, -1, 0), "air", False),
        ("oak_slab[type=top,waterlogged=true]", (0, -1, 0), "air", True),
        ("oak_stairs[facing=east,waterlogged=true]", (1, 0, 0), "air", False),
        ("oak_stairs[facing=east,waterlogged=true]", (-1, 0, 0), "air", True),
        ("water[level=7]", (1, 0, 0), "air", False),
        ("water[level=3]", (1, 0, 0), "air", True),
    ],
)
def test_watertight(wet, step, other, leaks):
    level = level_of((5, 5, 5), (s_[:], "stone"), ((2, 2, 2), wet), (tuple(np.add(step, 2)), other))
    assert judged(level, "watertight", what=EVERYWHERE)[0] == (
        {("leaking", (2, 2, 2))} if leaks else set()
    )


def test_the_sea_doesnt_leak_at_the_edge_but_does_into_a_hole():
    level = level_of((20, 4, 5), (s_[:, :3], "water"), ((17, 1, 2), "air"))
    found, level = judged(level, "watertight", what=EVERYWHERE)
    assert found == searched(level) and len(found) == 5


def test_finishing_leaves_alone_what_was_there_before():
    old = (s_[:2, 0, 0], "oak_fence"), ((4, 1, 0), "oak_door[half=upper]")
    level = level_of((6, 2, 1), *old, ((2, 0, 0), "oak_fence"), ((5, 0, 0), "oak_door"))
    done = finished(replace(level, base=Base(None, level_of(level.size, *old).grid)))
    assert block_at(done, 2, 0, 0).get("west") == "true" and block_at(done, 5, 0, 0).id == "air"
    assert (done.grid[:2] == level.grid[:2]).all() and done.grid[4, 1, 0] == level.grid[4, 1, 0]
    assert done.setting.tiles[: len(level.setting.tiles)] == level.setting.tiles


def test_connected_judges_a_runner_and_a_walker():
    lines = "prefer connected(ground, items = powerup)"
    assert not faults(check("X....X\nXS.#PX\nXXXXXX", lines))
    assert faults(check("XS.#PX\nXXXXXX".replace("X", "#"), f"use top_down\n{lines}")) == {
        ("connected", "unreachable"),
        ("connected", "out_of_reach"),
    }
