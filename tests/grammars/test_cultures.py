"""Each culture's buildings, the history that places them, and buildings of a user's own."""

import re
from functools import cache
from itertools import product

import numpy as np
import pytest
from conftest import build

from levelc.base import limits

CULTURES = ("english", "japanese", "moorish", "norse", "tuscan")
LOT = """use minecraft
use town_hillside
use town_landmarks
use culture_{culture}
let customs = {culture}_customs
let era = {era}
Main -> box bottom (100%, 2, 100%) grass_block
        shift(0, 1, 0) box bottom middle ({wide}, {high}, {deep}) Styled(Trial)
Trial -> shift(0, 1, 0) box front bottom middle (1, 1, 1) region doorstep nothing  {rule}
Abode -> if customs.home == false {{ Cottage }} else {{ customs.home }}
Marks(number) -> each(customs.landmarks) if index == number {{ it.design }}
require reachable(places = indoors, from = doorstep, items = door or bed or container or job_site, no_cavities = false)
require lit(ground in room)
require supported
require watertight
require connected(doorstep, from = doorstep, items = job_site or villager, villager = true, allow_empty = true)
"""
WORK = """use minecraft
use town_wonders
use culture_{culture}
let customs = {culture}_customs
let work = (done = {done}, is_launched = false)
Main -> box bottom (100%, 2, 100%) grass_block
        shift(0, 1, 0) box bottom middle ({wide}, 36, {deep}) Styled(Trial)
Trial -> shift(0, 1, 0) box front bottom middle (1, 1, 1) region doorstep nothing  {rule}
require connected(doorstep, from = doorstep, items = chest, allow_empty = true)
require supported
"""
LOTS = [
    ("Abode", 9, 9),
    ("Abode", 13, 11),
    ("Chapel", 11, 13),
    ("GreatHall", 13, 17),
    ("BankHouse", 11, 13),
    ("StiltHouse", 9, 9),
]


def lot(culture, rule, wide, deep, era=1, high=24):
    level = build(LOT.format(**locals()), (wide + 6, 46, deep + 6), version="1.18.2")
    return np.array([tile.name for tile in level.setting.tiles])[level.grid]


@pytest.mark.parametrize("culture", CULTURES)
def test_a_cultures_buildings_are_sound_at_the_first_try(culture, monkeypatch):
    monkeypatch.setattr(limits, "DRAFTS", 1)
    for number, each in enumerate(LOTS):
        assert any("_door" in name for name in np.unique(lot(culture, *each, era=number % 3)))
    for number in range(2 * (culture != "english")):
        assert (lot(culture, f"Marks({number})", 17, 21, high=40) != "air")[:, 14].any()


@pytest.mark.parametrize("culture", ["japanese", "norse"])
def test_a_tiered_temple_can_be_climbed_in_a_lot_of_any_size(culture, monkeypatch):
    monkeypatch.setattr(limits, "DRAFTS", 1)
    for wide, deep in ((11, 11), (13, 11), (13, 15), (15, 15)):
        names = lot(culture, "Chapel", wide, deep)
        assert any(name.startswith("ladder") for name in np.unique(names[:, 7]))


@pytest.mark.parametrize("done", ["55%", "100%"])
def test_a_great_work_stands_whether_or_not_it_is_finished(done, monkeypatch):
    monkeypatch.setattr(limits, "DRAFTS", 1)
    works = [("Colossus", 15, 15), ("Arena", 25, 25), ("Barrow", 23, 23), ("Maze", 21, 23)]
    works += [("Ironworks", 17, 15), ("Dyeworks", 19, 21), ("Slipway", 13, 27)]
    for culture, (rule, wide, deep) in [*product(["norse"], works), ("japanese", works[0])]:
        grammar = WORK.format(culture=culture, done=done, rule=rule, wide=wide, deep=deep)
        level = build(grammar, (wide + 6, 46, deep + 6), version="1.18.2")
        assert (level.grid[:, 2:] != level.setting.air).sum() > 300


@pytest.mark.parametrize(("rule", "wide", "deep"), [("Abode", 13, 11), ("Chapel", 13, 15)])
def test_cultures_differ_in_shape_and_not_only_in_colour(rule, wide, deep):
    shapes = [lot(culture, rule, wide, deep)[:, 2:] != "air" for culture in CULTURES]
    for number, first in enumerate(shapes):
        for second in shapes[:number]:
            assert (first & second).sum() < 0.6 * (first | second).sum()


TOWN = """use minecraft
use settlement
param lots = 10
level Settlement size (112, 40, 112) on Countryside
block Hut plan with "#" = oak_planks, "D" = oak_door.west, "/" = oak_stairs.top.north
  | # # # # # # | # # # # # # | # # # # # # | / / / / / / |
  | # # # # # # | # . . . . D | # . . . . ? | # # # # # # |
  | # # # # # # | # . . . . # | # . . . . # | # # # # # # |
  | # # # # # # | # # # # # # | # # # # # # | # # # # # # |
let hut = own_building(design = Hut, door = "east", wide = 4, deep = 6, swap = Swap("oak", "warped"))
let own_buildings = (hut(purpose = "toll", title = "The", subtitle = "Tollbooth", story = "Few paid."),
                     hut(purpose = "shed", title = "Old", subtitle = "Shed", era = 0))
"""


@cache
def town(seed, **given):
    return build(TOWN, None, seed, scenery="plains", **given)


def chronicle(level):
    return max(
        (tile.name for tile in level.setting.tiles if tile.name.startswith("lectern")), key=len
    )


def test_a_building_of_ones_own_is_pinned_turned_restyled_and_told_of():
    level = town(1, pins="toll 20,30", culture="japanese")
    own = {
        r.attributes["use"]: r for r in level.regions if r.attributes.get("use") in ("toll", "shed")
    }
    x, _, z = np.unravel_index(own["toll"].cells, level.size)
    assert x.min() <= 20 <= x.max() and z.min() <= 30 <= z.max() and len(own) == 2
    for region in own.values():
        names = {level.setting.tiles[n].name for n in level.grid.flat[region.cells]}
        assert (
            any(re.match(r"warped_stairs\[.*half=top", name) for name in names)
            and "oak_planks" not in names
        )
        [front] = [r for r in level.regions if r.name == "doorstep" and r.cells[0] in region.cells]
        door = next(
            c for c in region.cells if "_door" in level.setting.tiles[level.grid.flat[c]].name
        )
        assert (
            np.abs(
                np.subtract(*(np.unravel_index(c, level.size) for c in (door, front.cells[0])))
            ).sum()
            <= 4
        )
    assert re.search(r"The Tollbooth was set up [^.]*\. Few paid\.", chronicle(level))


def test_towns_differ_in_plot_and_their_people_have_households():
    levels = [town(1, pins="toll 20,30", culture="japanese"), town(2, culture="norse")]
    plots = [re.findall(r"\d{4}\. The ([A-Z][\w ]+)\. ", chronicle(level)) for level in levels]
    assert plots[0] != plots[1] and any(plots)
    for level in levels:
        people = [
            level.properties_of(entity) for entity in level.entities if entity.kind == "villager"
        ]
        assert len(people) >= 8 and all(
            one["household"] in one["name"] and one["trade"] for one in people
        )
