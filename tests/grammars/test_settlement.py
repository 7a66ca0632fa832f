"""Small towns, built by the command into a save, and judged as the benchmark judges them."""

import re
from itertools import chain

import numpy as np
from conftest import run, write
from judges.town_judges import digests, faults_of, file_faults, opened
from judges.town_life import signs
from judges.town_people import commutes, people
from judges.town_walks import Walks, new_doors, walls
from support.blocks import needs_node
from support.saves import meadow, write_save

AREA, KEEP_OUT, HUT, PIN = (0, 0, 95, 95), (40, 8, 55, 23), (70, 70, 74, 74), (36, 68)
DOOR = "oak_door[facing=south,half={},hinge=left,open=false,powered=false]"
SMALL = "use settlement\nparam lots = 8\nlevel Settlement size ({0}, 40, {0}) on Countryside\n"


def riverside():
    """Plains that rise to the east, with a river in the west and a hut. It is wider than AREA."""
    land = meadow((0, 48, 0), (112, 32, 96))
    palette = (*land.palette, "water[level=0]", "oak_planks", *map(DOOR.format, ("lower", "upper")))
    air, water, planks, lower, upper = 0, 3, 4, 5, 6
    grid = land.grid
    for x in (64, 80):
        grid[x:, 1:] = grid[x:, :-1].copy()
    grid[8:16, 12:15], grid[8:16, 15] = water, air
    grid[70:75, 17:21, 70:75], grid[71:74, 17:20, 71:74] = planks, air
    grid[72, 17:19, 70] = lower, upper
    land.biomes[8:16] = 0
    return land._replace(palette=palette, biome_names=("river", "plains"))


def built(folder, land, *options, side=96):
    """The command's result, and the source's digests from before it."""
    (folder / "small.lg").write_text(SMALL.format(side))
    source = write_save(folder / "source", land, "1.20.1")
    was = digests(folder / "source")
    command = ["build", str(folder / "small.lg"), "--seed", "1", "--world", source, *options]
    command += ["--format", "world", "-o", str(folder / "copy"), "-o", str(folder / "town.json")]
    return run(*command), was


def listed(numbers):
    return ",".join(map(str, numbers))


@needs_node
def test_a_small_town_is_sound_when_its_save_is_read_back(tmp_path):
    options = ["-D", f"pins=chapel {listed(PIN)}", "-D", f"keep_out={listed(KEEP_OUT)}"]
    options += ["-Dculture=english"]
    result, was = built(tmp_path, riverside(), f"--area={listed(AREA)}", *options)
    assert result.returncode == 0, result.stderr
    source, copy = tmp_path / "source", tmp_path / "copy"
    town = opened(source, copy, tmp_path / "town.json")
    assert file_faults(source, was, copy, AREA) == []
    assert len(new_doors(town)) >= len(town.named("building")) >= 5 and town.named("street")
    pin = town.local((PIN[0], 66, PIN[1]))
    [pinned] = [building for building in town.named("building") if pin in building.cells]
    assert any(text.startswith("Chapel") for at, text in signs(town).items() if at in pinned.cells)
    faults = list(chain(*faults_of(Walks(town), AREA, [KEEP_OUT, HUT]).values()))
    assert faults == []

    # The judges of people do find what is amiss.
    stray = next(mob for mob in town.new_mobs if "VillagerData" in mob)
    stray["CustomName"] = "Nobody Known"
    assert any("isn't on the sign" in fault for fault in people(town))
    town.after[town.having(lambda state: state.name.endswith("_door"))[town.after]] = [
        state.name for state in town.palette
    ].index("stone")
    assert any("no way there" in fault for fault in commutes(town))


@needs_node
def test_a_fort_in_long_grass_is_sound_and_has_no_way_in_but_its_gates(tmp_path):
    land = meadow((0, 48, 0), (128, 32, 128))
    land.grid[:, 16] = len(land.palette)
    land = land._replace(palette=(*land.palette, "grass"))
    result, _ = built(tmp_path, land, "-Dkind=fort", side=128)
    assert result.returncode == 0, result.stderr
    town = opened(tmp_path / "source", tmp_path / "copy", tmp_path / "town.json")
    assert faults_of(Walks(town), (0, 0, 127, 127)) == {}
    town.regions = [region for region in town.regions if region.name != "gateway"]
    assert list(walls(town))


OWN = """let own_weight = 20
OwnUse -> box bottom middle (1, 1, 1) region hut nothing
          later building Built(Hut, "hut", "The", "Hut")
require count(hut) == 1
"""


def test_a_building_that_marks_no_room_is_refused():
    hut = "Hut -> box bottom middle (5, 5, 5) Shell(stone, stone, stone)"
    result = run("build", write("own.lg", SMALL.format(96) + OWN + hut))
    assert result.returncode == 2 and "`Hut` marks no room in The Hut" in result.stderr
    assert "`Room`" in result.stderr and "`Open`" in result.stderr


def test_the_chronicle_tells_only_of_what_was_built():
    changes = """let families = ("Mori", "Ono")
let town_paving = usual_paving(bridge = (surface = stone_bricks, steps = "stone_brick"))
Monument -> Built(Keep, "keep", "The", "Keep")
Cairn -> nothing
Hut -> box bottom back middle (7, 5, 7) { style.wall  inset 1 Room("hut")  FrontDoor }
"""
    grammar = write("own.lg", SMALL.format(96) + OWN + changes)
    result = run("build", grammar, "-Dkind=crossing", "-Dculture=english", "--format", "chronicle")
    assert result.returncode == 0, result.stderr
    book = " ".join(result.stdout.split())
    assert (
        re.search(r"^(\w+) by the town clerk \1 is \D+ \d{4}\. \w+ (Mori|Ono)\b", book)
        and "The Hut was set up" in book
    )
    assert re.search(r"built the Keep, [^.]*\. A stair leads", book) and "on a bridge," in book
    assert not re.search("clock|bridge of|memorial", book)


def test_open_sea_gets_a_clear_message(tmp_path):
    sea = meadow((0, 48, 0), (48, 16, 48), ground=62)
    sea.grid[:, 4:15] = 2
    sea = sea._replace(palette=("air", "stone", "water[level=0]"), biome_names=("ocean",))
    result, _ = built(tmp_path, sea._replace(biomes=np.zeros_like(sea.biomes)))
    assert result.returncode == 2 and "open water, with no land" in result.stderr
    assert not (tmp_path / "copy").exists()
