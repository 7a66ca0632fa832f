"""Copies of saves with a level in them, and the books and boats that go with that."""

import json
import os
import random
import shutil
from dataclasses import replace
from pathlib import Path

import nbtlib
import pytest
from conftest import build, run, write
from judges.worldedit import paste
from nbtlib import Byte, Compound, Int, IntArray, List, String
from PIL import Image
from support.blocks import from_node, level_of
from support.saves import (
    GRASS,
    built_on,
    chunk_in,
    files_in,
    meadow,
    names_in,
    numbers_in,
    real,
    stored_chunks,
    write_regions,
    write_save,
)

import levelc
from levelc.base import budget, limits
from levelc.base.errors import BudgetError, InputError
from levelc.export.formats import Output
from levelc.export.worlds import save_writer
from levelc.export.worlds.chunk_editor import heights_of
from levelc.minecraft.books import paginated
from levelc.minecraft.catalogue import in_version
from levelc.minecraft.heightmaps import HEIGHTMAPS
from levelc.minecraft.neighbour_states import finished
from levelc.model.block import parse
from levelc.model.site import Area, Site
from levelc.sources.worlds import chunks
from levelc.sources.worlds.opener import open_source

BOOK = {"id": "written_book", "title": "Annals", "author": "Ada", "pages": ['One\n"two"', "Three"]}
LECTERN = parse("lectern").holding(items=[BOOK])
CHRONICLE = 'Annals\nby Ada\n\nOne\n"two"\n\nThree\n'
PIECES = ("air", "stone", "oak_log[axis=x]", *(f"oak_sign[rotation={n}]" for n in range(16)))
ON_LAND = """
    use minecraft
    level Main size (32, 8, 32) on Flat
    Flat -> split y { 6: stone, ~1: air }
    Main -> split x { 3: nothing, 1: split z { 1: split y { ~1: nothing, 1: Top }, ~1: nothing }, ~1: nothing }
    Top -> fill(holding(lectern, book("Annals", "Ada", "Founded.")))
"""


def at(x, y, z, **more):
    return Compound(x=Int(x), y=Int(y), z=Int(z), **more)


def test_prismarine_reads_what_was_built():
    asked, wanted, dice = [], [], random.Random(1)
    for version in ("1.18.2", "1.20.4", "1.21.4"):
        land = meadow(scattered=("dirt", "andesite"))
        site = Site(write_save(version, land, version), Area(-9, -7, 12, 10))
        cells = [
            (dice.randint(-9, 12), dice.randint(56, 90), dice.randint(-7, 10)) for _ in range(900)
        ]
        placed = {cell: dice.choice(PIECES) for cell in cells[:600]}
        levelc.save(built_on(site, *placed.items()), f"new {version}", "world")
        names = names_in(land, 48, 96)
        for (x, y, z), name in placed.items():
            names[x + 16, y - 48, z + 16] = str(in_version(parse(name), version))
        copy = open_source(Site(f"new {version}"))
        assert copy.version == version and (names_in(copy.read(copy.area), 48, 96) == names).all()
        asked.append({"regions": f"new {version}/region", "version": version, "cells": cells})
        wanted.append(
            [[names[x + 16, y - 48, z + 16], "desert" if x < 0 else "plains"] for x, y, z in cells]
        )
    Path("asked.json").write_text(json.dumps(asked))
    assert from_node("anvil.js", "asked.json") == wanted


@pytest.mark.parametrize(("version", "compression"), [("1.20.6", 4), ("26.1", 130)])
def test_all_else_stays_as_it_was(version, compression):
    land = meadow(scattered=("create:shaft[axis=x]", "block_of_the_future[age=1]", "cave_air"))
    write_save("save", land, version, compression)
    write("save/data/raids.dat", "raids")
    before, regions = files_in("save"), next(Path("save").rglob("region")).relative_to("save")
    level = built_on(
        Site("save"), ((1, 64, 1), "block_of_the_future[age=1]"), ((2, 60, 2), "glass")
    )
    os.mkdir("empty")
    levelc.save(level, "empty", "world")
    levelc.save(level, "deep/er", "world")
    after = files_in("empty")
    assert files_in("save") == before and files_in("deep/er") == after
    differing = {Path(name).name for name in before | after if before.get(name) != after.get(name)}
    assert differing == {"session.lock", "r.0.0.mca", *["c.0.0.mcc"] * (compression > 128)}
    copy, names = open_source(Site("empty")), names_in(land, 48, 80)
    names[17, 16, 17], names[18, 12, 18] = "block_of_the_future[age=1]", "glass"
    assert (names_in(copy.read(copy.area), 48, 80) == names).all()
    # Only the game knows whether that block stops motion, so it is left to make those.
    assert list(chunk_in("empty" / regions, (0, 0))["Heightmaps"]) == ["WORLD_SURFACE"]


def test_block_entities_ticks_light_and_heights():
    land = meadow()._replace(palette=("air", "stone", GRASS, "chest[facing=north]"))
    land.grid[17:20, 16, 17] = 3

    def lived_in(tags):
        own = tags[0, 0]
        own["block_entities"] = List(
            [at(x, 64, 1, id=String("minecraft:chest"), Lock=String("k")) for x in (1, 2, 3)]
        )
        own["block_ticks"] = own["fluid_ticks"] = List([at(1, 64, 1), at(9, 63, 9)])
        own["starlight.light_version"] = Int(9)
        own["sections"] = List[Compound](own["sections"][:9])  # As other tools leave them.

    write_save("save", land, "1.20.1", change=lived_in)
    sections = {y: Compound(Valid=Byte(1), Records=List([])) for y in ("2", "4")}
    write_regions("save/poi", {(0, 0): Compound(Sections=Compound(sections)), (-1, 0): b"junk"})
    placed = {(1, 64, 1): "air", (2, 64, 1): "chest[facing=east]", (5, 64, 5): LECTERN}
    placed |= {
        (6, 100, 6): "oak_leaves",
        (7, 64, 7): "poppy",
        (8, 63, 8): "water",
        (-1, 64, 0): "bell",
    }
    levelc.save(built_on(Site("save"), *placed.items()), "new", "world")
    chunk = chunk_in("new/region", (0, 0))
    entities = {int(tag["x"]): tag for tag in chunk["block_entities"]}
    assert list(entities) == [2, 3, 5] and entities[2]["Lock"] == entities[3]["Lock"] == "k"
    assert entities[5]["id"] == "minecraft:lectern"
    assert json.loads(entities[5]["Book"]["tag"]["pages"][0]) == {"text": 'One\n"two"'}
    assert chunk["block_ticks"] == chunk["fluid_ticks"] == [at(9, 63, 9)]
    assert chunk["isLightOn"] == 0 and "starlight.light_version" not in chunk
    assert all(set(section) == {"Y", "block_states", "biomes"} for section in chunk["sections"])
    heights = [numbers_in(chunk["Heightmaps"][name], 9, 256) for name in HEIGHTMAPS]
    tops = {x: [found[17 * x] - 65 for found in heights] for x in (1, 6, 7, 8)}
    assert tops == {1: [63] * 4, 6: [100, 100, 100, 63], 7: [64, 63, 63, 63], 8: [63, 62, 63, 63]}
    poi = chunk_in("new/poi", (0, 0))["Sections"]
    assert (poi["2"]["Valid"], poi["4"]["Valid"]) == (1, 0)
    assert Path("new/chronicle.txt").read_text() == CHRONICLE


@pytest.mark.parametrize(
    ("version", "boat", "wood"),
    [("1.18.2", "minecraft:boat", "spruce"), ("1.21.2", "minecraft:spruce_boat", None)],
)
def test_mobs(version, boat, wood):
    write_save("save", meadow(), version)
    cow = Compound(id=String("minecraft:cow"), UUID=IntArray([1, 2, 3, 4]))
    number = chunk_in("save/region", (0, 0))["DataVersion"]
    write_regions("save/entities", {(0, 0): Compound(DataVersion=number, Entities=List([cow]))})
    mobs = [((3, 64, 4), {"id": "villager"}), ((5, 64, 4), {"id": "villager"})]
    level = built_on(Site("save"), mobs=[*mobs, ((-1, 64, -16), {"id": "spruce_boat"})])
    levelc.save(level, "new", "world")
    assert stored_chunks("new/region") == stored_chunks("save/region")
    old, first, second = chunk_in("new/entities", (0, 0))["Entities"]
    assert (old["id"], first["id"], first["Pos"]) == (
        cow["id"],
        "minecraft:villager",
        [3.5, 64, 4.5],
    )
    assert len(first["UUID"]) == 4 and list(first["UUID"]) != list(second["UUID"])
    fresh = chunk_in("new/entities", (-1, -1))
    assert list(fresh["Position"]) == [-1, -1] and fresh["DataVersion"] == number
    levelc.save(level, "boat.schem")
    for tag in (fresh["Entities"][0], nbtlib.load("boat.schem")["Entities"][2]):
        assert (tag.get("id", tag.get("Id")), tag.get("Type")) == (boat, wood)
    assert levelc.load("boat.schem").entities[0].kind == "spruce_boat"


@pytest.mark.parametrize("version", ["1.20.1", "1.21.11"])
def test_a_schematic_keeps_what_the_site_s_chests_hold(version):
    land = meadow()._replace(palette=("air", "stone", GRASS, "chest[facing=north]"))
    land.grid[17:19, 16, 17] = 3

    def stocked(tags):
        bread = List([Compound(id=String("minecraft:bread"), Count=Byte(7), Slot=Byte(4))])
        chests = [at(x, 64, 1, id=String("minecraft:chest"), Items=bread) for x in (1, 2)]
        tags[0, 0].update(DataVersion=Int(3465), block_entities=List(chests))

    level = built_on(Site(write_save("save", land, "1.20.1", change=stocked)), ((2, 64, 1), "air"))
    levelc.save(replace(level, setting=replace(level.setting, minecraft=version)), "a.schem")
    levelc.save(built_on(Site("a.schem"), high=80), "b.schem")
    for name in ("a.schem", "b.schem"):
        (chest,) = nbtlib.load(name)["BlockEntities"]
        (stack,), key = chest["Items"], "Count" if version == "1.20.1" else "count"
        assert list(chest["Pos"]) == [17, 16, 17] and (stack[key], stack["Slot"]) == (7, 4)


@pytest.mark.parametrize("version", ["1.21.11", "26.3"])
def test_a_block_whose_state_alone_changes_keeps_what_it_holds(version):
    before = ("chest[facing=north]", "lectern[has_book=true]", "oak_sign", "create:vault[axis=x]")
    after = ("chest[facing=east]", "lectern[facing=east]", "oak_sign[rotation=3]", "create:vault")
    land = meadow()._replace(palette=("air", "stone", GRASS, *before))
    land.grid[17:24, 16, 17] = 3, 4, 5, 6, 3, 3, 3

    def stocked(tags):
        held = [at(x, 64, 1, id=String("a:b"), Own=Int(x)) for x in range(1, 8)]
        tags[0, 0]["block_entities"] = List(held)

    chest, site = parse("chest"), Site(write_save("save", land, version, change=stocked))
    after += (chest.holding(tint="#ff0000"), chest.holding(items=[{"id": "egg"}]), "barrel")
    level = finished(built_on(site, *(((x, 64, 1), new) for x, new in enumerate(after, 1))))
    levelc.save(level, "new", "world")
    saved = chunk_in(next(Path("new").rglob("region")), (0, 0))["block_entities"]
    pasted = paste(Output("schem").encode(level))
    for found in (
        {tag["x"]: tag for tag in saved},
        {x: tag for (x, _, _), tag in pasted.block_entities.items()},
    ):
        assert [found[x].get("Own") for x in range(1, 8)] == [1, 2, 3, 4, 5, None, None]
        assert found[6]["Items"][0]["id"] == "minecraft:egg"
    lectern = "lectern[facing=east,has_book=true,powered=false]"
    assert pasted.blocks[2, 64, 1] == f"minecraft:{lectern}"
    assert open_source(Site("new")).read(Area(2, 1, 2, 1)).palette.count(lectern) == 1


def test_a_chunk_too_large_for_its_region_gets_a_file(monkeypatch):
    monkeypatch.setattr("levelc.sources.worlds.region_files._MOST_SECTORS", 0)
    levelc.save(built_on(Site(write_save("save", meadow())), ((1, 64, 1), "glass")), "new", "world")
    assert stored_chunks("new/region")[0, 0] == b"\x82" and os.path.exists("new/region/c.0.0.mcc")
    assert "glass" in open_source(Site("new")).read(Area(1, 1, 1, 1)).palette


def test_outputs_that_would_lose_something_are_refused():
    level = built_on(Site(write_save("worlds/save", meadow())), ((1, 64, 1), "glass"))
    write("taken/notes.txt", "mine")
    before = files_in(".")
    for target in ("worlds/save", "worlds/save/region/new", "taken/../worlds/save/x"):
        with pytest.raises(InputError, match="which is an input"):
            levelc.save(level, target, "world")
    for target in ("worlds", "taken", "taken/notes.txt", "."):
        with pytest.raises(InputError, match="already exists"):
            levelc.save(level, target, "world")
    with pytest.raises(InputError, match="can't write"):
        levelc.save(level, "taken/notes.txt/new", "world")
    with pytest.raises(InputError, match="which is an input"):
        levelc.save(level, "worlds/save/level.dat", "schem")
    with pytest.raises(InputError, match="isn't built on one"):
        levelc.save(replace(level, base=None), "new", "world")
    with pytest.raises(InputError, match="reaches only from y = -64 to 319"):
        levelc.save(built_on(level.base.site, ((1, 320, 1), "glass"), high=330), "new", "world")
    assert files_in(".") == before and sorted(os.listdir()) == ["taken", "worlds"]


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_links_never_lead_a_change_back_to_the_source():
    write_save("save", meadow())
    os.rename("save/region", "elsewhere")
    os.symlink("../elsewhere", "save/region")
    os.symlink("..", "save/up")
    os.symlink("save", "alias")
    before, level = files_in("elsewhere"), built_on(Site("save"), ((1, 64, 1), "glass"))
    for target in ("alias/new", "elsewhere/new"):
        with pytest.raises(InputError, match="which is an input"):
            levelc.save(level, target, "world")
    levelc.save(level, "new", "world")
    assert files_in("elsewhere") == before != files_in("new/region")
    assert sorted(os.listdir("new")) == ["level.dat", "region"]


def test_regions_with_no_save_round_them_are_copied_alone():
    os.remove(Path(write_save(".", meadow()), "level.dat"))
    levelc.save(built_on(Site("region"), ((1, 64, 1), "glass")), "new", "world")
    assert os.listdir("new") == ["region"] and len(stored_chunks("new/region")) == 4


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failure_leaves_nothing(error, monkeypatch):
    def fail(*_):
        raise error

    level = built_on(Site(write_save("save", meadow())), ((1, 64, 1), "glass"))
    monkeypatch.setattr(save_writer, "_write_mobs", fail)
    with pytest.raises(InputError if isinstance(error, OSError) else KeyboardInterrupt):
        levelc.save(level, "new", "world")
    assert os.listdir() == ["save"]


def test_a_source_that_has_changed_is_refused(monkeypatch):
    level = built_on(Site(write_save("save", land := meadow())), ((1, 64, 1), "glass"))
    copy = shutil.copyfile
    with monkeypatch.context() as patch, pytest.raises(InputError, match="while it was being"):
        patch.setattr(
            shutil, "copyfile", lambda *paths: (copy(*paths), write("save/log", "played"))
        )
        levelc.save(level, "new", "world")
    land.grid[18, 17, 18] = 1
    write_save("save", land)
    with pytest.raises(InputError, match="has changed near x 0, z 0"):
        levelc.save(level, "new", "world")
    assert os.listdir() == ["save"]


def test_a_real_save():
    site = Site(real("worlds/coast_rivers_1.20.1"), Area(128, -208, 191, -177))
    before = stored_chunks(Path(site.world, "region"))
    placed = [((x, y, -190), "bricks") for x in range(140, 150) for y in range(50, 100)]
    levelc.save(built_on(site, *placed), "new", "world")
    after = stored_chunks("new/region")
    assert {place for place in before | after if before[place] != after[place]} == {
        (8, -12),
        (9, -12),
    }
    old, new = (
        names_in(open_source(Site(w)).read(site.area), -64, 128) for w in (site.world, "new")
    )
    old[12:22, 114:164, 18] = "bricks"
    assert (old == new).all()
    for place in [(10, -12), (11, -13), (0, 0), (-8, 5), (5, 8), (-10, -10)]:
        root = chunk_in("new/region", place)
        games = [numbers_in(root["Heightmaps"][name], 9, 256) for name in HEIGHTMAPS]
        assert heights_of(chunks.decoded(root))[0].reshape(4, -1).tolist() == games


def test_the_command():
    write("hut.lg", ON_LAND)
    write_save("save", meadow(), "1.20.1")
    options = "--world", "save", "--area=9,9,-10,-8", "--format", "world"
    picture = "-o", "hut.png", "--crop=-4,-4,-3,-3"
    done = run("build", "hut.lg", *options, "-o", "new", "-o", "hut.md", *picture)
    assert done.returncode == 0, done.stderr
    assert Path("hut.md").read_text() == "Annals\nby Ada\n\nFounded.\n"
    assert Path("new/chronicle.txt").read_bytes() == Path("hut.md").read_bytes()
    (lectern,) = chunk_in("new/region", (-1, -1))["block_entities"]
    assert (lectern["x"], lectern["z"]) == (-7, -8)
    level = levelc.build("hut.lg", world=Path("save"), area=(-10, -8, 9, 9))
    cropped = levelc.render(level, crop=(-3, -3, -4, -4))
    assert Image.open("hut.png").size == cropped.size != levelc.render(level).size
    os.rename("new", "out2")
    done = run("build", "hut.lg", *options, "--seeds", "1..2", "--jobs", "1", "-o", "out{seed}")
    assert "seed 2: error: out2 already exists" in done.stderr and done.returncode == 2
    assert files_in("out1") == files_in("out2")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--format world -o new", "isn't built on one"),
        ("--world hills.png --format world -o new", "isn't built on one"),
        ("--world old --format world -o new", "before Minecraft 1.18"),
        ("--world later --format world -o new", "later than 26.3"),
        ("--world old --format world", "can't go to standard output"),
        ("--world old --area=0,0,9", "not an area"),
        ("--world old --gdmc x", "not both"),
        ("--world old --seeds 1..2 --cluster x", "can't read your world"),
        ("--gdmc x --seeds 1..2", "only one level"),
        ("--crop=0,0,9,9 -o a.json", "goes with an output that is png"),
    ],
)
def test_refusals_come_before_the_grammar_is_opened(options, message):
    from levelc.apps.cli.main import levelc as command

    write_save("old", meadow(size=(16, 16, 16)), "1.16.5")
    if "later" in options:
        write_save("later", meadow(), change=lambda tags: tags[0, 0].update(DataVersion=Int(5119)))
    Image.new("L", (4, 4)).save("hills.png")
    with pytest.raises(InputError, match=message):
        command.main(["build", "missing.lg", *options.split()], standalone_mode=False)


@pytest.mark.parametrize(
    ("world", "output"), [("old", "old/a.png"), ("hills.png#sea=3", "hills.png")]
)
def test_the_terrain_is_no_output(world, output):
    write_save("old", meadow(size=(16, 16, 16)), "1.16.5")
    Image.new("L", (4, 4)).save("hills.png")
    arguments = ["build", write("hut.lg", ON_LAND), "--world", world, "-o", output]
    before = files_in(".")
    done = run(*arguments)
    assert done.returncode == 2 and "is an input" in done.stderr and files_in(".") == before


def test_only_a_build_on_land_gets_the_larger_budget(monkeypatch):
    assert levelc.Budget(seconds=5).in_force(on_land=True) == (5, 2048)
    assert levelc.Budget().in_force(on_land=True) == (300, 2048)
    budget.start_on_land()
    grammar = write("hut.lg", ON_LAND)
    monkeypatch.setattr(limits, "LAND_MEGABYTES", 1)
    monkeypatch.setattr("levelc.runtime.workers._POLL", 0.001)
    assert levelc.build(grammar, budget=levelc.Budget(megabytes=900)).base
    assert levelc.build("starter").base is None
    with pytest.raises(BudgetError, match="memory limit of 1 MB"):
        levelc.build(grammar)


def test_long_pages_carry_on():
    # A line holds 19 of most letters, or 57 of the narrowest.
    assert list(map(len, paginated("", ["m" * 300, "i" * 800]))) == [266, 34, 798, 2]
    assert paginated("", ["\n".join("abcdefghijklmnop"), ""]) == [
        "\n".join("abcdefghijklmn"),
        "o\np",
        "",
    ]
    assert paginated("", ["mmmmmmmm " * 30]) == [("mmmmmmmm " * 28).strip(), "mmmmmmmm " * 2]
    dice = random.Random(1)
    words = ["m" * dice.randint(1, 12) for _ in range(900)]
    pages = paginated("", [" ".join(words)])
    assert " ".join(pages).split() == words
    for page in pages:
        lines, used = 1, -4
        for word in page.split():
            used += 4 + 6 * len(word)
            lines, used = (lines + 1, 6 * len(word)) if used > 114 else (lines, used)
        assert lines == 14 or (lines < 14 and page is pages[-1])
    with pytest.raises(InputError, match="100 pages"):
        paginated("Long", ["m" * 300] * 51)


def test_books_on_lecterns():
    text = "word " * 100
    level = build(
        f'use minecraft\nMain -> fill(holding(lectern, book("T", "A", ("{text}", "End"))))',
        (2, 1, 2),
    )
    levelc.save(level, "book.schem")
    file = nbtlib.load("book.schem")
    assert ["has_book=true" in state for state in file["Palette"]] == [True]
    pages = file["BlockEntities"][0]["Book"]["components"]["minecraft:written_book_content"][
        "pages"
    ]
    assert [len(page["raw"].split()) for page in pages] == [56, 44, 1]
    levelc.save(level, "book.md")
    assert Path("book.md").read_text() == f"T\nby A\n\n{text.strip()}\n\nEnd\n"
    with pytest.raises(InputError, match="one book"):
        build('use minecraft\nMain -> fill(holding(lectern, "bread"))', (2, 1, 2))
    with pytest.raises(InputError, match="no lectern in it holds"):
        levelc.save(level_of((2, 2, 2), ((0, 0, 0), parse("chest").holding(items=[BOOK]))), "a.md")
