"""Every building of a town keeps the contract of a lot, in each climate and era."""

import re
from collections import Counter
from itertools import product

import numpy as np
import pytest
from conftest import build

from levelc import InputError
from levelc.base import files, limits

SMALL, MEDIUM = [(9, 9), (9, 11)], [(11, 11), (11, 13), (13, 11)]
LARGE = [(13, 15), (15, 13), (15, 15)]
CLIMATES = ("temperate", "cold", "arid", "tropical")
SEASONS = ("winter", "spring", "summer", "autumn")
ROCKS = ("stone", "deepslate", "sandstone", "red_sandstone")
SIDES = ("north", "south", "east", "west")
OLD_WOODS = ("oak", "spruce", "birch", "jungle", "acacia", "dark_oak")
TRADES = {
    **{"weaver": "loom", "mason": "stonecutter", "tanner": "water_cauldron"},
    **{"fletcher": "fletching_table", "mapmaker": "cartography_table"},
}
# The lots that each rule takes, its fewest and most beds, and its job block.
BUILDINGS = {
    "Cottage": (SMALL + MEDIUM, 2, 2, None),
    "Townhouse": (SMALL + MEDIUM, 2, 4, None),
    "Farmhouse": (MEDIUM + LARGE, 2, 4, "composter"),
    "Manor": (LARGE, 4, 4, None),
    "Inn": (MEDIUM + LARGE, 3, 6, "brewing_stand"),
    "Smithy": (SMALL + MEDIUM, 0, 0, "smithing_table"),
    "Chapel": (MEDIUM + LARGE, 0, 0, "brewing_stand"),
    "Bakery": (SMALL + MEDIUM, 2, 2, "smoker"),
    "Library": (MEDIUM + LARGE, 0, 0, "lectern"),
    "Storehouse": (SMALL + MEDIUM + LARGE, 0, 0, "barrel"),
    "Mill": (MEDIUM, 0, 0, "composter"),
    "Fishery": (SMALL + MEDIUM, 0, 0, "barrel"),
    "Sawmill": (MEDIUM + LARGE, 0, 0, "stonecutter"),
    "Barracks": (MEDIUM + LARGE, 3, 4, "smithing_table"),
    "Workshop": (SMALL + MEDIUM, 0, 2, "loom"),
}

# There is no ground round the lot, so no route can leave it, and water at its edge would spill.
LOT = """
use minecraft
use town_houses
{more}
Main -> {lets}  Styled(Trial)
Trial -> shift(1, 0, 1) box front left bottom ({width}, 25, {depth}) region plot {{
    box bottom (100%, 1, 100%) dirt
    box top (100%, 24, 100%) {{
        box bottom (100%, 1, 100%) style.turf
        shift(0, 1, 0) box front bottom middle (1, 1, 1) region doorstep nothing
        {rule}
    }}
}}
require reachable(places = indoors, from = doorstep, items = door or bed or container or {job},
                  no_cavities = false)
require no_dead_ends(places = indoors, from = doorstep, only_reached = true)
require lit(ground in room)
require supported(plot)
require watertight(plot)
require count(not air and not plot) == 0
"""


@pytest.fixture(autouse=True)
def first_draft_only(monkeypatch):
    monkeypatch.setattr(limits, "DRAFTS", 1)


def built(rule, lot, job=None, season="summer", version="1.18.2", more="", **lets):
    said = "  ".join(f"let {name} = {value!r}" for name, value in lets.items()).replace("'", '"')
    text = LOT.format(rule=rule, width=lot[0], depth=lot[1], job=job or "bed", lets=said, more=more)
    return build(text, (lot[0] + 2, 28, lot[1] + 2), season=season, version=version)


def census(level):
    """How many cells hold each state."""
    counts = np.bincount(level.grid.ravel()).tolist()
    return {tile.name: n for tile, n in zip(level.setting.tiles, counts, strict=False) if n}


def count(level, pattern):
    return sum(n for name, n in census(level).items() if re.match(pattern, name))


def cases():
    """Four of each building: one in each climate, with the other settings taken in turn."""
    for turn, (rule, climate) in enumerate(product(BUILDINGS, CLIMATES)):
        lots, skew = BUILDINGS[rule][0], turn + turn // 4
        style = {"climate": climate, "era": turn % 3, "rock": ROCKS[turn // 3 % 4]}
        style |= {"timber": OLD_WOODS[skew % 6], "season": SEASONS[skew % 4]}
        yield pytest.param(rule, lots[skew % len(lots)], style, id=f"{rule}-{climate}")


@pytest.mark.parametrize(("rule", "lot", "style"), list(cases()))
def test_a_building_is_sound_furnished_and_signed(rule, lot, style):
    check_building(rule, lot, **style)


def check_building(rule, lot, **settings):
    _, fewest, most, job = BUILDINGS[rule]
    step = 'Workshop("weaver")' if rule == "Workshop" else rule
    level = built(step, lot, job, title="Old", subtitle="Bell", **settings)
    assert fewest <= count(level, r"\w+_bed\[") / 2 <= most
    assert job is None or count(level, rf"{job}\b")
    assert count(level, r"\w+_wall_sign\[.*Old.*Bell") == 1
    assert count(level, r"\w+_door\[") >= 2
    villagers = sum(kind == "villager" for kind, _, _ in level.entities)
    beds = int(level.setting.having("bed")[level.grid].sum()) // 2
    assert min(1, beds) <= villagers <= beds
    return level


def restyled(changes):
    return f"Restyle(next) -> let style = style({changes})  next"


@pytest.mark.parametrize(("rule", "lot", "style"), list(cases())[::3])
def test_a_restyle_has_the_last_word(rule, lot, style):
    more = restyled('wall = pink_concrete, roof = "purpur", terrace = purpur_block')
    level = check_building(rule, lot, more=more, **style)
    assert count(level, "pink_concrete") and count(level, "purpur") >= 5  # Snow hides some.


def test_a_restyle_changes_timbers_and_floors_and_may_depend_on_the_era():
    more = """Restyle(next) if era == 1 ->
                  let style = style(post = crimson_stem, wood = "warped", floor = lime_wool)  next
              Restyle(next) -> next"""
    old, new = (check_building("Townhouse", (9, 9), more=more, era=era) for era in (0, 1))
    for block in ("crimson_stem", "warped_stairs", "lime_wool"):
        assert count(new, block) and not count(old, block)


@pytest.mark.parametrize(
    ("form", "climate", "rule", "lot"),
    [
        ("hip", "cold", "Cottage", (11, 11)),
        ("hip", "temperate", "Manor", (15, 15)),
        ("flat", "temperate", "Farmhouse", (11, 11)),
        ("flat", "tropical", "Cottage", (9, 9)),
        ("gable", "arid", "Inn", (13, 15)),
    ],
)
def test_any_roof_form_suits_any_climate(form, climate, rule, lot):
    more = restyled(f'roof_form = "{form}", roof = "purpur", terrace = lime_wool')
    level = check_building(rule, lot, more=more, climate=climate)
    assert bool(count(level, "lime_wool")) == (form == "flat")
    facings = {side for side in SIDES if count(level, rf"purpur_stairs\[facing={side}") >= 4}
    assert form != "hip" or facings == set(SIDES)
    assert form != "gable" or len(facings) >= 2


@pytest.mark.parametrize(
    ("rule", "more", "words"),
    [
        ('House(usual_plan(hearth = "banana"))', "", "`hearth` can't be `banana`"),
        ("House(usual_plan(hearth = false))", "", "`hearth` can't be `false`"),
        ('House(usual_plan(roof = "banana"))', "", "`roof` can't be `banana`"),
        ('House(usual_plan(twin = "yes"))', "", "`twin` can't be `yes`"),
        ('Mill("front")', "", "`stream` can't be `front`"),
        ('Workshop("brewer")', "", "`trade` can't be `brewer`"),
        ("Cottage", 'let climate = "mild"', "`climate` can't be `mild`"),
        ("Cottage", 'let rock = "tuff"', "`rock` can't be `tuff`"),
        ("Cottage", restyled('roof_form = "dome"'), "`roof_form` can't be `dome`"),
        ("Smithy", restyled('dye = "mauve"'), "`dye` can't be `mauve`"),
        ("Cottage", restyled("roof = bricks"), "`roof` must be the name of a family"),
        ("Cottage", restyled('roof = "banana"'), "banana"),
    ],
)
def test_an_unknown_word_is_refused(rule, more, words):
    with pytest.raises(InputError, match=words):
        built(rule, (11, 11), more=more)


@pytest.mark.parametrize(
    ("rule", "lot", "climate"), [("Manor", (15, 15), "temperate"), ("Cottage", (9, 9), "tropical")]
)
def test_walls_and_roofs_can_be_drawn_by_rules_of_ones_own(rule, lot, climate):
    more = f"""{restyled('roof_form = "hip"')}
        Walls -> fill(if storey == 0 then lime_wool else pink_wool)  edges style.post
        Roof -> shift(0, 1, 0) roof hip (magenta_wool) air"""
    level = check_building(rule, lot, more=more, climate=climate, era=2)
    assert count(level, "lime_wool") >= 30 and count(level, "magenta_wool") >= 30
    assert bool(count(level, "pink_wool")) == (rule == "Manor")


PORCHED = "House(usual_plan(porch_chance = 100%))"
ANNEXES = [
    (PORCHED, (11, 13), "porch"),
    ("Library", (13, 13), "porch"),
    ("House(usual_plan(wide = 9, deep = 5, wing = 4))", (11, 11), "wing"),
    ("Farmhouse", (15, 15), "shed"),
    ("Sawmill", (11, 11), "shed"),
]


@pytest.mark.parametrize(("rule", "lot", "part"), ANNEXES)
def test_porches_wings_and_sheds_follow_the_roof_form_and_the_roof_rule(rule, lot, part):
    hipped = restyled('roof_form = "hip", trim = "purpur"')
    verges = r"purpur_stairs\[.*half=top"  # Only a gable has them.
    assert count(built(rule, lot, more=hipped.replace("hip", "gable")), verges)
    assert not count(built(rule, lot, more=hipped), verges)
    own = f"""{hipped}
        Roof -> shift(0, 1, 0) roof hip (if house_part == "{part}" then lime_wool else stone) air"""
    level = built(rule, lot, more=own)
    assert count(level, "lime_wool") >= 10 and not count(level, verges)


@pytest.mark.parametrize(("rule", "era"), [("Bakery", 1), ("Cottage", 0), ("Smithy", 2)])
def test_chimneys_and_ovens_follow_the_style(rule, era):
    more = restyled('chimney = lime_wool, wall = calcite, roof = "spruce"')
    level = built(rule, (13, 11), more=more, era=era)
    assert count(level, "lime_wool") >= 4 and not count(level, "brick")


def test_a_garden_tree_is_a_yard_tree_cut_to_fit_the_lot():
    more = """YardTree -> box top (5, 3, 5) pink_wool  box middle (1, 9, 1) lime_wool
              SideGarden -> box left back bottom (3, 5, 3) GardenTree"""
    level = built("House(usual_plan(porch_chance = 0%))", (11, 11), more=more)
    assert count(level, "lime_wool") == 9 and count(level, "pink_wool") >= 20


@pytest.mark.parametrize("trade", [trade for trade in TRADES if trade != "weaver"])
def test_a_workshop_has_the_job_block_of_its_trade(trade):
    level = built(f'Workshop("{trade}")', (9, 9), TRADES[trade])
    assert [job for job in TRADES.values() if count(level, job)] == [TRADES[trade]]


@pytest.mark.parametrize(
    ("stream", "axis", "rows"), [("left", 0, {2, 3}), ("right", 0, {9, 10}), ("back", 2, {9, 10})]
)
def test_a_mill_has_its_race_on_the_side_of_the_stream(stream, axis, rows):
    level = built(f'Mill("{stream}")', (11, 11))
    water = [n for n, tile in enumerate(level.setting.tiles) if re.match(r"water\b", tile.name)]
    found = set(np.nonzero(np.isin(level.grid, water))[axis].tolist())
    assert found and found <= rows


@pytest.mark.parametrize("timber", ["mangrove", "cherry", "pale_oak"])
def test_newer_woods_are_used_where_the_game_has_them(timber):
    level = built("Cottage", (11, 11), version="1.21.11", timber=timber, climate="cold", era=0)
    assert count(level, f"stripped_{timber}_log")


def test_no_two_town_libraries_declare_one_rule():
    """The later would silently replace the earlier."""
    declared = re.compile(r"^(?:block )?([A-Z]\w*)", re.MULTILINE)
    paths = [*files.LIBRARIES.glob("town_*.lg"), *files.LIBRARIES.glob("culture_*.lg")]
    paths += files.LIBRARIES.parent.glob("settlement.lg")
    names = Counter(
        name for path in paths for name in set(declared.findall(path.read_text(encoding="utf-8")))
    )
    assert names["Cottage"] == 1
    assert [name for name, times in names.items() if times > 1] == []


@pytest.mark.parametrize("rule", ["Brewery", "Hut"])
def test_the_guides_own_buildings_are_sound_in_the_smallest_lot(rule):
    guide = (files.GRAMMARS.parent / "docs/guides/settlement.md").read_text("utf-8")
    rules = re.findall(r"(?m)^(?:Walls|Roof|Brewery|Hut) +->.*", guide)
    level = built(rule, (9, 9), more="\n".join(rules), title="Old", subtitle="Bell")
    assert len(rules) == 4 and count(level, r"\w+_wall_sign\[.*Old.*Bell") == 1
    assert rule == "Hut" or count(level, "spruce_stairs") >= 20
