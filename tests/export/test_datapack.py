"""Data packs, run in a model of the game, and parsed by mecha."""

import io
import json
import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest
from conftest import run
from export.test_block_files import BOOK, GUARD, every_block
from judges.pack_game import PackGame
from numpy import s_
from support.blocks import level_of
from support.saves import built_on, meadow, write_save

import levelc
from levelc.base.errors import InputError
from levelc.export.formats import Output, datapack_file
from levelc.minecraft.catalogue import in_version
from levelc.minecraft.table import NEWEST, VERSIONS
from levelc.model.block import parse
from levelc.model.site import Site

PLAYER, CORNER = (1000.7, 70.2, -2005.5), (1001, 70, -2005)
OLD_CHEST = "chest[facing=north,type=single,waterlogged=false]"
SIGN = parse("oak_sign").holding(lines=['"}, \\ @a', "Café 😀"])
MECHA = os.environ.get("LEVELC_MECHA") or shutil.which("mecha")


def pack_of(level):
    return Output("datapack", path="packs/My Town.zip").encode(level)


def names_of(level, grid):
    version, tiles = level.setting.minecraft, level.setting.tiles
    names = [str(in_version(parse(tile.name), version)._replace(contents="")) for tile in tiles]
    return np.array(names, object)[grid]


def game_with(level, land=lambda at: "stone" if at[1] < 72 else "air"):
    if level.base:
        names = names_of(level, level.base.grid)

        def land(at):
            cell = np.subtract(at, level.origin)
            return names[tuple(cell)] if ((cell >= 0) & (cell < level.size)).all() else "air"

    return PackGame(pack_of(level), land, level.setting.minecraft)


def placed(game):
    game.call("my_town:place", PLAYER)
    return game.run()


def wrong_cells(game, level, corner):
    (x0, y0, z0), names = corner, names_of(level, level.grid)
    return [
        (x, y, z, found, name)
        for (x, y, z), name in np.ndenumerate(names)
        if name != "structure_void" and (found := game.block((x0 + x, y0 + y, z0 + z))) != name
    ]


def hall(version="1.21.11"):
    """Its bed, its torch and its pool lie across the seams of the templates."""
    return level_of(
        (40, 5, 36),
        (s_[:, :2], "stone"),
        ((31, 2, 3), "red_bed[facing=east,part=foot]"),
        ((32, 2, 3), "red_bed[facing=east,part=head]"),
        ((32, 2, 6), "bricks"),
        ((31, 2, 6), "wall_torch[facing=west]"),
        (s_[30:34, 1, 10], "water"),
        (s_[28:30, 1, 10], "oak_slab"),
        ((31, 1, 11), SIGN),
        ((5, 2, 33), parse("chest").holding(items=[BOOK])),
        ((9, 1, 9), "structure_void"),
        version=version,
        mobs=[((35, 2, 34), GUARD), ((1, 2, 1), {"id": "cat"})],
    )


def on_a_save(version="1.20.1"):
    land = meadow(origin=(-48, 48, -16), size=(64, 32, 32))
    land = land._replace(palette=(*land.palette, "water[level=0]", OLD_CHEST))
    land.grid[8:12, 15, 4:8], land.grid[12, 16, 4], land.grid[20, 16, 20] = 3, 4, 4
    write_save(Path("save"), land, version)
    return built_on(
        Site("save"),
        *(((x, 63, -11), "oak_slab") for x in range(-38, -33)),
        ((-36, 64, -12), "chest[facing=east]"),
        ((10, 63, 10), "air"),
        ((10, 64, 12), SIGN),
        mobs=[((12, 64, 3), GUARD)],
        high=80,
    )


@pytest.mark.parametrize("version", ["1.19", "1.20.4", "1.21.1", "1.21.11", NEWEST])
def test_a_level_is_placed_beside_the_player(version, monkeypatch):
    monkeypatch.setattr(datapack_file, "WORK_IN_A_TICK", 500)
    game = placed(game_with(level := hall(version)))
    assert not wrong_cells(game, level, CORNER)
    inside = np.subtract(list(game.blocks), CORNER)
    assert (inside >= 0).all() and (inside < level.size).all() and [9, 1, 9] not in inside.tolist()
    assert sorted((at, mob["id"]) for at, mob in game.mobs) == [
        ((1002.5, 72, -2003.5), "minecraft:cat"),
        ((1036.5, 72, -1970.5), "minecraft:zombie"),
    ]
    assert game.held[1006, 72, -1972]["Items"][0]["id"] == "minecraft:written_book"
    assert "@a" in str(game.held[1032, 71, -1994])
    assert game.said == ["my_town: placing...", "my_town: placed"]
    assert not (game.forced or game.markers or game.scheduled)


def test_every_block_arrives_dry_under_the_sea():
    game = placed(game_with(level := every_block(), land=lambda at: "water[level=0]"))
    assert not wrong_cells(game, level, CORNER)


@pytest.mark.parametrize("version", ["1.20.1", "1.21.11"])
def test_on_a_save_only_what_changed_is_placed_and_where_it_belongs(version):
    game = game_with(level := on_a_save(version))
    game.held = {(-36, 64, -12): "turned", (-28, 64, 4): "left"}
    game.forced[0, 0] = 0
    assert not wrong_cells(placed(game), level, level.origin)
    changed = np.argwhere(level.grid != level.base.grid) + level.origin
    assert set(game.blocks) == set(map(tuple, changed.tolist()))
    assert (game.held[-36, 64, -12], game.held[-28, 64, 4]) == ("turned", "left")
    assert [at for at, _ in game.mobs] == [(12.5, 64, 3.5)] and list(game.forced) == [(0, 0)]


def test_a_town_is_placed_once_and_its_mobs_are_never_doubled():
    game = game_with(level := on_a_save())
    game.call("my_town:place")
    game.run(2).call("my_town:place")
    assert "still placing" in game.said[-1]
    game.call("my_town:reset")
    assert not (game.forced or game.scheduled or game.blocks)
    placed(game).blocks.clear()
    assert "placed already" in placed(game).said[-1] and not game.blocks
    game.call("my_town:reset")
    assert not wrong_cells(placed(game), level, level.origin) and len(game.mobs) == 1


def test_a_level_with_no_land_can_be_placed_again_and_says_if_it_does_not_fit():
    game = placed(game_with(hall()))
    game.call("my_town:place", (0, 319, 0))
    assert game.run().said[-1] == "my_town: some parts could not be placed" and not game.forced


def test_a_wide_level_is_spread_over_ticks():
    level = level_of((512, 2, 512), (s_[::2, 0, ::32], "bricks"), (s_[::50, 1, ::50], "glass"))
    game = game_with(level, land=lambda at: "air")
    game.call("my_town:place", PLAYER)
    assert not game.run(100).blocks and len(game.forced) < 1000
    assert len(game.run().blocks) == np.count_nonzero(level.grid) and game.said[-1].endswith(
        ": placed"
    )


def test_each_version_has_its_format():
    def described(version):
        archive = zipfile.ZipFile(io.BytesIO(pack_of(level_of((1, 1, 1), version=version))))
        return json.loads(archive.read("pack.mcmeta"))["pack"]

    old = {"1.19.3": 10, "1.19.4": 12, "1.20.1": 15, "1.20.6": 41, "1.21.3": 57, "1.21.8": 81}
    assert {version: described(version)["pack_format"] for version in old} == old
    assert described("1.21.10").items() >= {"min_format": 88, "max_format": 88}.items()
    assert "pack_format" not in described("26.1.2")
    # A new release has a new format, unless it is a patch.
    assert {v for v in VERSIONS if v.count(".") == 1} - {"1.18"} <= set(datapack_file.PACK_FORMATS)


def test_what_a_pack_cannot_do_is_refused():
    with pytest.raises(InputError, match=r"needs Minecraft 1\.19 or later(.|\n)*-D version"):
        pack_of(hall("1.18.2"))
    with pytest.raises(InputError, match="upgrade the save"):
        pack_of(on_a_save("1.18.2"))
    chest = parse("chest").holding(items=[BOOK | {"title": "a\nkill @a"}])
    with pytest.raises(InputError, match="line break"):
        pack_of(level_of((1, 1, 1), ((0, 0, 0), chest), version="1.20.1"))
    archive = zipfile.ZipFile(io.BytesIO(pack_of(level_of((1, 1, 1), ((0, 0, 0), chest)))))
    assert any(rb"a\nkill @a" in archive.read(name) for name in archive.namelist())


def test_the_command():
    done = run("build", "two_rooms", "-o", "Two rooms.zip")
    assert "/function two_rooms:place" in done.stderr
    levelc.save(levelc.build("two_rooms"), "again/Two rooms.zip")
    assert Path("again/Two rooms.zip").read_bytes() == Path("Two rooms.zip").read_bytes()


@pytest.mark.skipif(not MECHA, reason="install mecha apart from levelc, as with pipx")
@pytest.mark.parametrize("version", ["1.19.4", "1.21.11"])
def test_mecha_parses_every_command(version):
    for name, level in (("hall.zip", hall(version)), ("town.zip", on_a_save(version))):
        levelc.save(level, name)
    command = [MECHA, "-m", version.rpartition(".")[0], "-j", "stats.json", "-s"]
    done = subprocess.run([*command, "hall.zip", "town.zip"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    names = [*zipfile.ZipFile("hall.zip").namelist(), *zipfile.ZipFile("town.zip").namelist()]
    functions = sum(name.endswith(".mcfunction") for name in names)
    assert json.loads(Path("stats.json").read_text())["function_count"] == functions
