"""The landmarks, open lots and street fixtures of a town, each built alone."""

import random

import numpy as np
import pytest
from conftest import build

LANDMARKS = ("Lighthouse", "ClockTower", "Keep", "WatchTree", "Windmill", "Shrine")
OPEN_LOTS = ("Field", "Pen", "Orchard", "Green", "Graveyard", "Ruin", "Market")
LOT_SIZES = ((9, 9), (9, 11), (11, 11), (11, 13), (13, 11), (13, 15), (15, 13), (15, 15))
SIZES = {
    **dict.fromkeys(LANDMARKS, ((11, 40, 11), (13, 40, 15), (17, 40, 21))),
    **dict.fromkeys(OPEN_LOTS, tuple((x, 24, z) for x, z in LOT_SIZES)),
    "Square": tuple((x, 24, z) for x in range(11, 20, 2) for z in range(11, 20, 2)),
    "Pier": tuple((3, 10, z) for z in range(6, 15)),
    "PierBoat": ((5, 14, 11),),
    "Lamp": ((1, 6, 1),),
    "Signpost": ((1, 4, 1),),
    "TowerOnWall": ((7, 16, 7),),
    "StreetTree": ((5, 10, 5),),
    "StreetClutter": ((3, 4, 2),),
    "Cairn": ((3, 7, 3),),
}
SEASONS = ("spring", "summer", "autumn", "winter")
PLACES = (
    ("temperate", "oak", "stone"),
    ("arid", "acacia", "sandstone"),
    ("cold", "spruce", "deepslate"),
    ("tropical", "jungle", "stone"),
    ("temperate", "birch", "deepslate"),
    ("arid", "dark_oak", "red_sandstone"),
)
GROUNDS = {"Pier": "2: stone, 3: water", "PierBoat": "1: stone, 2: water"}
MARGIN = 2
WALKABLE = (
    "reachable(places = indoors or yard, from = doorstep, items = bed or container,"
    " no_cavities = false{})",
    "no_dead_ends(places = indoors or yard, from = doorstep, only_reached = true{})",
    "lit(ground in room{})",
)
# These may have no room, bed or chest.
OUTDOORS = ("Shrine", *OPEN_LOTS, "Square")


class Lot:
    """A rule built on level ground. Cells count from the corner of its scope."""

    def __init__(self, rule, size, seed=1, place=PLACES[0], season="summer", era=1, more=""):
        self.size, (width, height, depth) = size, size
        lines = ["supported", "watertight(not water)" if rule in GROUNDS else "watertight"]
        if rule in (*LANDMARKS, *OUTDOORS):
            lines += [line.format(", allow_empty = true" * (rule in OUTDOORS)) for line in WALKABLE]
        text = f"""
            use minecraft
            use town_landmarks
            use town_yards
            use town_fixtures
            let climate = "{place[0]}"
            let timber = "{place[1]}"
            let rock = "{place[2]}"
            let era = {era}
            Main -> Styled(Trial)
            Trial -> split y {{ {GROUNDS.get(rule, "1: stone, 1: style.turf")}, ~1: nothing }}
                shift({MARGIN}, 1, {MARGIN}) box front left bottom {size} region plot {{
                    shift(0, 1, 0) box front bottom middle (1, 1, 1) region doorstep nothing
                    shift(0, 1, 0) box bottom (100%, 1, 100%) region level_ground nothing
                    {rule}
                }}
            {more}
            """
        text += "\n            ".join(f"require {line}" for line in lines)
        room = (width + 2 * MARGIN, height + 3, depth + 2 * MARGIN)
        self.level = build(text, room, seed, season=season, version="1.18.2")
        tiles = self.level.setting.tiles
        self.whole = np.array([tile.name for tile in tiles])[self.level.grid]
        self.box = np.s_[MARGIN:-MARGIN, 1:-2, MARGIN:-MARGIN]
        self.names = self.whole[self.box]

    def named(self, part):
        return np.char.find(self.names, part) >= 0

    def having(self, trait):
        tiles = self.level.setting.tiles
        return np.array([trait in tile.traits for tile in tiles])[self.level.grid][self.box]

    def region(self, name):
        cells = np.concatenate([r.cells for r in self.level.regions if r.name == name])
        return np.transpose(np.unravel_index(cells, self.level.size)) - (MARGIN, 1, MARGIN)

    def strays(self):
        """What stands above the ground outside the scope."""
        outside = (self.whole != "air") & (self.whole != "water")
        outside[self.box] = outside[:, :2] = False
        return (np.argwhere(outside) - (MARGIN, 1, MARGIN)).tolist()


def sample(rule, count, seed=0):
    """Builds that go through the sizes, places, seasons and eras, each from a random start."""
    dice = random.Random(f"{rule} {seed}")
    lists = [dice.sample(x, len(x)) for x in (SIZES[rule], PLACES, SEASONS, (0, 1, 2))]
    for n in range(count):
        size, place, season, era = (values[n % len(values)] for values in lists)
        yield Lot(rule, size, dice.randrange(1000), place, season, era)


def check(rule, lot):
    overhang = [[0, 4, -1], [0, 5, -1]] if rule == "Lamp" else []
    assert all(at in overhang for at in lot.strays())
    if rule not in ("Signpost", "StreetTree", "StreetClutter"):
        assert any("glows" in lot.level.setting.tiles[n].traits for n in np.unique(lot.level.grid))
    if rule in (*LANDMARKS, "Graveyard", "Ruin", "Signpost", "Cairn"):
        assert lot.named("Anchor").any()
    if rule in LANDMARKS:
        assert lot.region("indoors")[:, 1].max() >= 21
        assert (lot.names[:, 30:] != "air").any()
    if rule in CHECKS:
        CHECKS[rule](lot)


def check_fenced(lot):
    """Whatever jumps one block, and can't open a gate, stays inside."""
    solid, barrier = lot.having("solid"), lot.having("tall") | lot.named("fence_gate")
    assert lot.named("fence_gate").sum() == 1
    blocked = solid | barrier
    stands = np.zeros_like(solid)
    stands[:, 1:-1] = blocked[:, :-2] & ~blocked[:, 1:-1]
    # In half blocks. A fence is one and a half high.
    heights = 2 * np.indices(solid.shape)[1] + np.roll(barrier, 1, axis=1)
    seen = {tuple(at) for at in lot.region("yard").tolist() if stands[tuple(at)]}
    todo = sorted(seen)
    assert todo
    while todo:
        x, y, z = at = todo.pop()
        assert 0 < x < lot.size[0] - 1 and 1 < z < lot.size[2] - 1
        for u, w in ((x - 1, z), (x + 1, z), (x, z - 1), (x, z + 1)):
            for v in np.flatnonzero(stands[u, :, w]).tolist():
                is_open = heights[u, v, w] <= heights[at] + 2 and not blocked[u, v : y + 1, w].any()
                if is_open and (u, v, w) not in seen:
                    seen.add((u, v, w))
                    todo.append((u, v, w))


def check_field(lot):
    check_fenced(lot)
    water = np.argwhere((lot.names[:, 0] == "water") | lot.named("waterlogged=true")[:, 0])
    soil = np.argwhere(lot.named("farmland")[:, 0])
    assert len(soil) >= 12 and lot.named("composter").any()
    assert (abs(soil[:, None] - water).max(axis=2).min(axis=1) <= 4).all()
    assert not lot.having("solid")[:, 1][tuple(soil.T)].any()  # That would turn it to dirt.


def check_pen(lot):
    check_fenced(lot)
    inside = np.add(lot.region("yard"), (MARGIN, 1, MARGIN)).tolist()
    assert len(lot.level.entities) >= 2
    assert all(list(at) in inside for _, at, _ in lot.level.entities)


def check_square(lot):
    clear = lot.having("solid")[:, 0] & (lot.names[:, 1:4] == "air").all(axis=1)
    clear[2:-2, 2:-2] = True
    assert clear.all()
    assert lot.named("bell[").sum() == 1
    ((x, y, z),) = lot.region("lectern_spot")
    assert y == 1 and (lot.names[x, 1:3, z - 1 : z + 1] == "air").all()
    assert lot.having("solid")[x, 2:, z].any()


def check_tower(lot):
    assert lot.having("solid")[1:-1, :7].all() and lot.having("solid")[:, :7, 1:-1].all()


def check_pier(lot):
    assert lot.having("solid")[:, 4].all() and (lot.names[1, 5:7] == "air").all()
    assert lot.named("log")[0, 1:4, -1].all() and (lot.names[:, 0] == "stone").all()


def check_ruin(lot):
    assert not lot.having("door").any() and not lot.having("deadly").any()


CHECKS = {
    "Field": check_field,
    "Pen": check_pen,
    "Ruin": check_ruin,
    "Square": check_square,
    "TowerOnWall": check_tower,
    "Pier": check_pier,
}


@pytest.mark.parametrize("rule", SIZES)
def test_it_meets_its_requirements_and_stays_in_its_scope(rule):
    for lot in sample(rule, 2 if rule in LANDMARKS else 3):
        check(rule, lot)


def test_a_crop_grows_with_the_seasons():
    ages = {}
    for season in SEASONS:
        lot = Lot("Field", (9, 24, 9), season=season, more='let crop = "carrots"')
        ages[season] = [age for age in range(8) if lot.named(f"carrots[age={age}").any()]
    assert ages == {"spring": [1, 2], "summer": [6, 7], "autumn": [6, 7], "winter": []}


@pytest.mark.parametrize("size", [(11, 24, 11), (15, 24, 19), (19, 24, 19)])
def test_all_of_a_square_is_lit_and_its_lectern_can_be_reached(size):
    more = """require lit(ground in level_ground)
            require reachable(places = lectern_spot, from = doorstep, no_cavities = false)"""
    assert Lot("Square", size, more=more).level.report.ok


def test_a_square_takes_the_towns_paving():
    more = "let town_paving = usual_paving(square = (flags = pink_wool, inlay = lime_wool))"
    lot = Lot("Square", (15, 24, 15), more=more)
    assert lot.named("pink_wool").any() and lot.named("lime_wool").any()


def test_awnings_differ_unless_a_restyle_gives_them_a_dye():
    def cloths(more):
        names = Lot("Market", (15, 24, 15), more=more).names.ravel().tolist()
        return {name for name in names if name.endswith("_wool")} - {"white_wool"}

    assert len(cloths("")) > 1
    assert cloths('Restyle(next) -> let style = style(dye = "pink")  next') == {"pink_wool"}


@pytest.mark.parametrize("rule", ["Ruin", "ClockTower", "Windmill"])
def test_no_chimney_stays_brick(rule):
    more = """Restyle(next) -> let style = style(chimney = lime_wool, roof = "spruce")  next"""
    lot = Lot(rule, SIZES[rule][-1], more=more)
    assert lot.named("lime_wool").any() and not np.char.startswith(lot.names, "brick").any()
