"""The operations on land, on random hills with water, trees and caves."""

import heapq
from itertools import product

import numpy as np
import pytest
from conftest import build

from levelc.algorithms.grid import coordinates
from levelc.base.errors import InputError
from levelc.export.formats import Output
from levelc.land.roads import RoadCosts, cheapest

HILLS = """use minecraft
level Main size (48, 26, 48) on Hills
let hills = floor(8 + relief * noise(20, 2))
let relief = 9
Hills -> box bottom (100%, 7, 100%) water
         where(y < hills) stone
         where(y == hills) { grass_block  where(y > 6 and speckle(20%)) shift(0, 1, 0) poppy }
         where(y == hills - 2 and y > 7 and noise(5) > 0.4) air
         where(y == hills + 1 and y > 7 and x mod 8 == 4 and z mod 8 == 4) each(everywhere) Tree
Tree -> add top (1, 3, 1) { box top (1, 2, 1) outset 1 where(air) oak_leaves  oak_log }
let everything = x > 0 and x < 47 and z > 0 and z < 47 and y > 0
"""
SOUND = "\nrequire supported(everything)\nrequire watertight(everything)\n"
SIDES = ((1, 0), (-1, 0), (0, 1), (0, -1))


def on_hills(text, seed=1):
    return build(HILLS + text, seed=seed)


def named(level, name):
    return [coordinates(r.cells, level.size) for r in level.regions if r.name == name]


def halves(level, x, y, z, dx=0, dz=0):
    """The height at which a block is stepped on, when going that way."""
    name = level.tile(x, y, z).name
    facing = {(1, 0): "east", (-1, 0): "west", (0, 1): "south", (0, -1): "north"}.get((dx, dz))
    return 2 * y + 2 - ("slab" in name or ("stairs" in name and f"facing={facing}" in name))


def strolled(level, surface, start):
    """The columns that half steps lead to, by the blocks' names alone."""
    seen, pending = {start}, [start]
    while pending:
        x, z = here = pending.pop()
        for dx, dz in SIDES:
            if (there := (x + dx, z + dz)) in surface and there not in seen:
                rise = halves(level, there[0], surface[there], there[1], dx, dz)
                if rise - halves(level, x, surface[here], z) <= 1:
                    seen.add(there)
                    pending.append(there)
    return seen


@pytest.mark.parametrize("seed", range(1, 9))
def test_a_network_of_routes_and_lots_is_walked_without_jumping(seed):
    level = on_hills(
        """Main -> site(5, 4, 5, score = around(land.open, 9)) { grade  drape region way nothing }
            times 4 site(1, 1, 1, score = distance(way))
                route(to = way, via = "cobblestone", climb = pick(0, 12)) region way nothing
            times 5 site(5, 5, 6, via = "cobblestone", street = way) {
                grade(with = bricks)  region plot box bottom (100%, 1, 100%) region way nothing
            }
            drape(land.paved) region way nothing"""
        + SOUND,
        seed,
    )
    surface = {(x, z): y for cells in named(level, "way") for x, y, z in cells.tolist()}
    assert len(surface) > 150 and len(named(level, "plot")) >= 3
    for start in (min(surface), max(surface), next(iter(surface))):
        assert strolled(level, surface, start) == surface.keys()
    for (x, z), y in surface.items():
        assert [level.tile(x, y + up, z).name for up in (1, 2, 3)] == ["air"] * 3
    lots = [{(x, z) for x, _, z in cells.tolist()} for cells in named(level, "plot")]
    assert all(len(lot) == 30 for lot in lots) and len(set().union(*lots)) == 30 * len(lots)


def test_a_steep_route_has_stairs_and_a_bridge_is_straight():
    level = build("""use minecraft
level Main size (30, 24, 9) on Slope
Slope -> where(y <= 6 + min(9, max(0, x - 14))) dirt  where(x in 3..9 and y in 5..6) water
Main -> route(from = x == 0 and z == 1, to = x == 29, via = "oak", climb = 0)
            shift(0, 1, 0) region way nothing
require connected(way, from = way, jumps = false)""")
    (way,) = named(level, "way")
    assert sum("stairs[facing=east" in level.tile(x, y - 1, z).name for x, y, z in way) >= 9
    deck = [(x, y - 1, z) for x, y, z in way.tolist() if 3 <= x <= 9]
    assert len(deck) == 7 * 3 and len({z for _, _, z in deck}) == 3
    assert all(y > 6 and level.tile(x, 6, z).name == "water" for x, y, z in deck)


def plain_least_cost(cost, start, end):
    best, queue = {}, [(0, start)]
    while queue:
        spent, (x, z) = heapq.heappop(queue)
        if (x, z) not in best:
            best[x, z] = spent
            for dx, dz in SIDES:
                if 0 <= x + dx < len(cost) and 0 <= z + dz < len(cost):
                    heapq.heappush(queue, (spent + int(cost[x + dx, z + dz]), (x + dx, z + dz)))
    return best[end]


@pytest.mark.parametrize("seed", range(6))
def test_a_way_is_nearly_the_cheapest(seed):
    cost = np.kron(np.random.default_rng(seed).choice([1000, 9000], (6, 6)), np.ones((5, 5), int))
    nowhere, starts, ends = (np.zeros(cost.shape, bool) for _ in range(3))
    starts[0, 0] = ends[29, 29] = True
    way = cheapest(RoadCosts(cost, cost * 0, ~nowhere, nowhere, nowhere, 0, 0), starts, ends)
    assert (abs(np.diff(way, axis=0)).sum(axis=1) == 1).all()
    assert way[0].tolist() == [0, 0] and way[-1].tolist() == [29, 29]
    assert cost[tuple(way[1:].T)].sum() <= 1.25 * plain_least_cost(cost, (0, 0), (29, 29))


def test_roads_merge_where_paving_is_cheap():
    def paved(cost):
        text = f"""use minecraft
level Main size (40, 8, 16) on Flat
Flat -> box bottom (100%, 6, 100%) dirt
Main -> times 2 route(from = x == 0 and z == 3 + 8 * index, to = x == 39 and z in 3..11, wide = 1,
                      via = "oak", cost = {cost}) region way nothing"""
        return sum(map(len, named(build(text), "way")))

    assert paved("1") == 80
    assert paved("1 - 0.8 * land.paved") <= 40 + 16


@pytest.mark.parametrize("seed", range(1, 7))
def test_deep_cuts_and_fills_leave_nothing_loose_and_spare_what_is_protected(seed):
    level = on_hills(
        """Main -> over(zone("20,0,27,47")) protect
            times 12 box (7, 100%, 7) inset x z 1 shift(0, random(4..13), 0) box bottom (100%, 6, 100%)
                if mean(land.graded or not inland) == 0 { grade(blend = 3) }
            over(x in 15..30) box top (100%, 1, 100%) where(x == 22) stone
let inland = land.x in 5..42 and land.z in 5..42"""
        + SOUND,
        seed,
    )
    changed = level.grid != level.base.grid
    assert changed.sum() > 100 and not changed[20:28].any()


def test_the_ground_stays_under_a_stump():
    stump = "use minecraft\nlevel Main size (12, 20, 9) on Wood\n"
    stump += "Wood -> where(y <= 8) dirt  shift(4, 9, 3) box left front bottom (3, 5, 3) Oak\n"
    stump += "Oak -> box top (3, 2, 3) oak_leaves  box bottom middle (1, 4, 1) oak_log\n"
    stump += "Main -> fell  where(x == 5 and y == 9 and z == 4) oak_log\n"
    stump += "    shift(6, 6, 3) box left front bottom (3, 1, 3) grade\n"
    level = build(stump)
    assert [level.tile(5, y, 4).name[:4] for y in (8, 9)] == ["dirt", "oak_"]
    assert level.tile(5, 8, 3).name == "air"


def test_a_tree_goes_whole_or_not_at_all():
    level = on_hills('Main -> over(zone("0,0,47,12")) protect  over(x mod 16 == 5) fell' + SOUND)
    before, after = (
        np.array([t.name.startswith("oak_") for t in level.setting.tiles])[grid]
        for grid in (level.base.grid, level.grid)
    )
    felled = 0
    for x, z in product(range(4, 48, 8), repeat=2):
        was, left = (trees[x - 1 : x + 2, :, z - 1 : z + 2].sum() for trees in (before, after))
        assert left == (0 if x % 16 == 4 and z > 13 else was)
        felled += was > left
    assert felled >= 3


def test_sites_are_the_best_in_turn():
    level = on_hills(
        "Main -> times 4 site(3, 1, 3, score = land.height, rise = 9, gap = 2) region top nothing"
    )
    names = np.array([tile.name for tile in level.setting.tiles])[level.grid]
    ground = (np.isin(names, ("grass_block", "stone")) * np.arange(level.size[1])[:, None]).max(
        axis=1
    )
    free = ~(names == "water").any(axis=1)
    for cells in named(level, "top"):
        boxes = [np.s_[x : x + 3, z : z + 3] for x, z in product(range(46), repeat=2)]
        x, _, z = cells.min(axis=0)
        assert ground[x : x + 3, z : z + 3].sum() == max(
            ground[b].sum() for b in boxes if free[b].all()
        )
        free[max(0, x - 2) : x + 5, max(0, z - 2) : z + 5] = False


def test_plots_end_at_cliffs():
    text = """use minecraft
level Main size (12, 16, 4) on Steps
Steps -> where(y <= 5 + (x > 2) + 2 * (x > 7)) stone
Main -> plots drape region field nothing"""
    assert [len(cells) for cells in named(build(text), "field")] == [32, 16]


@pytest.mark.parametrize(("how", "seed"), [*product(("halves", "yards"), range(1, 4))])
def test_blocks_are_parted_by_streets_that_join(how, seed):
    text = f"""use minecraft
Main -> cut right back (9, 1, 9) divide {how} (5, wide = 2, via = gravel) region block_of_land stone
require pieces(gravel) == 1"""
    level = build(text, (40, 1, 34), seed)
    blocks = named(level, "block_of_land")
    assert len(blocks) >= 5 and level.tile(39, 0, 33).name == "air"
    for first, second in product(range(len(blocks)), repeat=2):
        apart = abs(blocks[first][:, None] - blocks[second]).max(axis=2).min()
        assert first == second or apart > 2


def test_a_chronicle_is_told_in_order_with_true_names():
    level = on_hills(
        """Main -> over(x == 3 and z == 3) region farm(name = "Low Farm") nothing
            over(x == 40 and z == 40) { region farm(name = "High Farm") nothing  later end Book }
            tell("Second.", order = 2)  tell("Aside.", chapter = "notes")  tell("First.", order = 1)
Book -> seat(1, 1, 1) fill(holding(lectern, book("Annals", "Nobody",
    told() + " " + nearest(farm, "name") + " has Low Farm to its " + bearing(x == -37 and z == -37) + ".")))
stage end"""
    )
    text = Output("chronicle").encode(level).decode()
    assert (
        "First.\n\nSecond. High Farm has Low Farm to its north-west." in text
        and "Aside" not in text
    )


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ('route(to = x == 0, via = "oak", wide = 2)', "odd number"),
        ('route(to = x == 0, via = "oak", cost = x - 9)', "more than 0"),
        ("pave(stone)", "slopes need slabs and stairs"),
        ("where(land.hieght > 3) stone", "did you mean `height`"),
        ("shift(0, -3, 0) grade", "outside the level"),
        ('over(zone("-9,-9,-1,-1")) protect', "outside the area, which is 0,0,47,47"),
        ('pave("gravel")', "a rule that looks at `shape`"),
        ("spare fell", "inside an open choice"),
    ],
)
def test_mistakes(step, message):
    with pytest.raises(InputError, match=message):
        on_hills(f"Main -> {step}")
