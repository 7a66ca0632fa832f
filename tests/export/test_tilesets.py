"""Autotiling with a user's Tiled tileset."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import pytmx
from conftest import run, write
from PIL import Image
from support.map_editors import (
    AROUND,
    SETS,
    data_folder,
    load,
    make_tileset,
    names,
    rasterizer_error,
    tiled,
)

import levelc
from levelc import InputError
from levelc.export.pictures import picture

MAP = """
    ..........#.
    .####..#....
    .#####.#.##.
    .####..#..#.
    S....=H..^..
    XXXXXXXXXXXX
    """


def drawn(level, tileset):
    """For each cell, the pixel at each place round it and then its middle."""
    pixels = np.array(levelc.render(level, scale=1, tileset=tileset))[::-1]
    return np.stack([pixels[6 + 4 * dy :: 12, 6 + 4 * dx :: 12] for dx, dy in [*AROUND, (0, 0)]], 2)


@pytest.fixture
def level():
    return replace(load(write("map.txt", MAP)), entities=())


@pytest.mark.parametrize("kind", SETS)
def test_each_cell_gets_the_piece_that_fits(level, kind):
    filled = drawn(level, make_tileset(kind))[..., 0] == 200
    solid = np.pad(level.setting.having("solid")[level.grid[..., 0]], 1, constant_values=True)
    places = {"mixed": range(8), "edge": range(0, 8, 2), "corner": range(1, 8, 2)}[kind]
    for x, y in np.ndindex(12, 6):
        assert filled[y, x, 8] == solid[x + 1, y + 1]  # Not even a lone cell vanishes.
        joined = [
            solid[x + 1 + dx, y + 1 + dy] & solid[x + 1 + dx, y + 1] & solid[x + 1, y + 1 + dy]
            for dx, dy in (AROUND[place] for place in places)
        ]
        if solid[x + 1, y + 1] and any(joined):
            is_thin = kind == "corner" and (x, y) == (4, 3)  # No corner joins it to the spur.
            assert filled[y, x, places].tolist() == ([True] * 4 if is_thin else joined)


@pytest.mark.parametrize("kind", [*SETS, "nine"])
def test_cells_that_collide_as_one_are_drawn_as_one(kind):
    nine = [p for p in SETS["mixed"] if p.count(1) in (3, 5, 8) and sum(p[1::2]) in (1, 2, 4)]
    nine = [p for p in nine if p.count(1) == {1: 3, 2: 5, 4: 8}[sum(p[1::2])]]
    tileset = make_tileset(patterns=nine) if kind == "nine" else make_tileset(kind)
    for seed in range(6):
        rows = np.random.default_rng(seed).choice(list("#X."), (9, 14), p=(0.5, 0.15, 0.35))
        level = load(write("map.txt", "\n".join(map("".join, rows))))
        filled, solid = drawn(level, tileset)[..., 0] == 200, rows[::-1] != "."
        assert (filled[..., 8] == solid).all() and not filled[~solid].any()
        across = filled[:, :-1, [1, 2, 3]] & filled[:, 1:, [7, 6, 5]]
        upward = filled[:-1, :, [7, 0, 1]] & filled[1:, :, [5, 4, 3]]
        assert across.any(axis=2)[solid[:, :-1] & solid[:, 1:]].all()
        assert upward.any(axis=2)[solid[:-1] & solid[1:]].all()
        if kind == "corner":  # And a floor is at one height all along.
            floor = solid[:-1] & ~solid[1:]
            level_with = filled[:-1, :-1, 1] == filled[:-1, 1:, 7]
            assert level_with[floor[:, :-1] & floor[:, 1:]].all()


def test_turned_tiles_fill_the_gaps_in_a_set(level):
    whole = drawn(level, make_tileset())[..., 0]
    few = [p for p in SETS["mixed"] if p == max(p[n:] + p[:n] for n in (0, 2, 4, 6))]
    tileset = make_tileset(patterns=few, more='<transformations hflip="1" rotate="1"/>')
    assert len(few) == 15 and (drawn(level, tileset)[..., 0] == whole).all()
    levelc.save(level, "a.tmx", tileset=tileset)
    assert rasterizer_error("a.tmx", levelc.render(level, scale=1, tileset=tileset)) <= 2


def test_variants_follow_their_probabilities_and_the_level():
    one, other = (load(write("m.txt", ("#" * 40 + "\n") * 39 + x * 40)) for x in "#X")
    rare = [drawn(level, make_tileset())[:, :, 8, 1] == 100 for level in (one, one, other)]
    assert 0.17 < rare[0].mean() < 0.23
    assert (rare[0] == rare[1]).all() and (rare[0] != rare[2]).any()


@pytest.mark.parametrize("suffix", ["tmx", "tmj"])
def test_tiled_draws_what_we_draw_from_either_kind_of_tileset(level, suffix):
    tiled("tiled", "--export-tileset", "json", make_tileset(), "art/set.tsj")
    tileset = "art/set.tsj" if suffix == "tmx" else "art/set.tsx"
    levelc.save(level, f"out/a.{suffix}", tileset=tileset)
    assert rasterizer_error(f"out/a.{suffix}", levelc.render(level, scale=1, tileset=tileset)) <= 2
    folder = Path("out").absolute()  # Tiled 1.8 muddles relative arguments.
    tiled("tiled", "--export-map", "json", folder / f"a.{suffix}", folder / "b.json")
    embedded = json.loads(Path("out/b.json").read_text())["tilesets"][0]
    assert embedded["image"] == "../art/set.png" and len(embedded["wangsets"][0]["wangtiles"]) == 47


def test_art_shared_by_a_wall_and_a_secret_passage_keeps_both_meanings():
    lines = 'tile secret { char = "s", terrain = "SOLID" }'
    level = load(write("map.txt", "S.H.\n#sss\n#sss\n####"), lines)
    for suffix in ("tmx", "ldtk"):
        levelc.save(level, f"a.{suffix}", tileset=make_tileset())
        assert names(load(f"a.{suffix}")) == names(level)
    game = pytmx.TiledMap("a.tmx")
    assert [game.get_tile_properties(x, 2, n)["solid"] for x, n in ((0, 3), (2, 2))] == [1, 0]


def test_the_desert():
    tileset = data_folder() / "tiled/desert.tsx"
    lines = 'tile air { terrain = "desert" }\ntile surface { terrain = "Brick" }\ntile border { terrain = "Cobblestone" }'
    level = replace(load(write("map.txt", MAP), lines), entities=())
    levelc.save(level, "a.tmx", tileset=tileset)
    assert rasterizer_error("a.tmx", levelc.render(level, tileset=tileset)) <= 2
    assert names(load("a.tmx")) == names(level)


def test_overlays_fit_the_tileset(level):
    level = load("map.txt")
    plain, marked = (picture.picture(level, x, 1) for x in ((), ("territory",)))
    theirs = [levelc.render(level, x, 1, tileset=make_tileset()) for x in ((), ("territory",))]
    ours = (np.array(plain) != marked).any(axis=2)[8::16, 8::16]
    assert (
        ours.any() and (ours == (np.array(theirs[0]) != theirs[1]).any(axis=2)[6::12, 6::12]).all()
    )


def test_errors_show_the_way(level):
    with pytest.raises(InputError, match=r'it has: Moss(.|\n)*tile surface { terrain = "Moss" }'):
        levelc.render(level, tileset=make_tileset(colour="Moss"))
    with pytest.raises(InputError, match="did you mean `Moss`"):
        levelc.render(load("map.txt", 'tile surface { terrain = "mos" }'), tileset="art/set.tsx")
    with pytest.raises(InputError, match="is an input"):
        levelc.save(level, "art/set.png", tileset=make_tileset())
    make_tileset(colour="Moss")
    write("art/set.png", "not a picture")
    with pytest.raises(InputError, match="not an image"):
        levelc.render(load("map.txt", 'tile surface { terrain = "Moss" }'), tileset="art/set.tsx")


def test_a_batch_starts_again_when_the_art_changes():
    command = ("build", "starter", "--seeds", "1", "-o", "{seed}.png", "--tileset", make_tileset())
    assert run(*command).returncode == 0
    before = Path("1.png").read_bytes()
    Image.open("art/set.png").convert("L").save("art/set.png")
    assert "already" not in run(*command).stdout and Path("1.png").read_bytes() != before


def test_tiles_can_be_named_by_id_in_a_tileset_with_no_terrains(level):
    sheet = Image.new("RGB", (40, 8))
    for n in range(5):
        sheet.paste((50 * n, 0, 0), (8 * n, 0, 8 * n + 8, 8))
    sheet.save("bare.png")
    write(
        "bare.tsx",
        '<tileset name="b" tilewidth="8" tileheight="8"><image source="bare.png"/></tileset>',
    )
    named = load("map.txt", 'tile surface { terrain = "0, 2..3" }\ntile border { terrain = "4" }')
    levelc.save(named, "a.tmj", tileset="bare.tsx")
    [gids] = (
        x["data"] for x in json.loads(Path("a.tmj").read_text())["layers"] if x["name"] == "terrain"
    )
    pairs = list(zip("".join(MAP.split()), gids, strict=True))
    assert {gid - 1 for char, gid in pairs if char == "#"} == {0, 2, 3}
    assert {gid - 1 for char, gid in pairs if char == "X"} == {4}
    assert levelc.render(named, scale=1, tileset="bare.tsx").getpixel((4, 44)) == (200, 0, 0)
    with pytest.raises(InputError, match=r"no tile with the id 5(.|\n)*from 0 to 4"):
        levelc.render(
            load("map.txt", 'tile surface { terrain = "3..999999999" }'), tileset="bare.tsx"
        )
    with pytest.raises(InputError, match="to name its tiles by id"):
        levelc.render(level, tileset="bare.tsx")
