"""Reading and placing in a running game, through a stand-in for GDMC-HTTP."""

import threading
from copy import deepcopy

import nbtlib
import pytest
from conftest import run, write
from export.test_written_saves import LECTERN, ON_LAND
from nbtlib import Compound, List
from support.gdmc_mod import Game, Handler
from support.saves import as_bytes, built_on, names_in

import levelc
from levelc.apps.cli.main import main
from levelc.base.errors import InputError
from levelc.export.worlds import game_writer
from levelc.model.block import parse
from levelc.model.site import Area, Site
from levelc.sources.worlds import gdmc
from levelc.sources.worlds.opener import open_source


@pytest.fixture
def game(monkeypatch):
    monkeypatch.setattr(gdmc, "PAUSES", (0, 0))
    monkeypatch.setattr(game_writer, "BATCH", 4)
    with Game() as server:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.shutdown()


def wall(game, *more):
    placed = [((x, 64, 0), "bricks") for x in range(-5, 5)]
    mobs = [((-3, 64, 2), {"id": "villager", "name": 'A "b" \\'})]
    return built_on(Site(gdmc=game.address), *placed, *more, mobs=mobs)


@pytest.mark.parametrize("version", ["1.21.11", "26.3"])
def test_reading(game, monkeypatch, version):
    game.version = version
    monkeypatch.setenv("http_proxy", f"http://{game.address}")  # A proxy is sent whole URLs.
    monkeypatch.setattr(Handler, "log_request", lambda self, *_: paths.append(self.path))
    paths = []
    source = open_source(Site(gdmc=f"http://{game.address}/"))
    assert (source.area, source.version) == ((-10, -8, 9, 9), version)
    found = source.read(Area(-15, -16, 63, 14))
    assert (names_in(found, 48, 80) == names_in(game.land, 48, 80)[1:, :, :-1]).all()
    assert found.present.all() and {path[0] for path in paths} == {"/"}


@pytest.mark.parametrize(
    ("path", "reply", "message"),
    [
        ("/buildarea", (404, {"status": 404, "message": "No build area"}), "/buildarea set"),
        ("/buildarea", (200, {"xFrom": 0, "zFrom": 0, "xTo": 5000, "zTo": 9}), "limit of 2,048"),
        ("/buildarea", (200, [1]), "isn't GDMC-HTTP's"),
        ("/", (200, b"<html>"), "isn't GDMC-HTTP's"),
        ("/", (200, {"minecraftVersion": "1.16.5"}), "from 1.18 to"),
        ("/", (200, {"minecraftVersion": "26.4", "DataVersion": 5200}), r"26\.4, .* to 26\.3"),
        ("/", (200, {"minecraftVersion": "24w14a", "DataVersion": 3827}), "needs a release"),
        ("/", (307, b""), "doesn't follow"),
        ("/chunks", (500, {"status": 500, "message": "Out of cheese"}), "500: Out of cheese"),
        ("/chunks", (200, b"\x0a\0\0\0"), "isn't GDMC-HTTP's"),
    ],
)
def test_odd_replies(game, path, reply, message):
    game.odd[path] = lambda *_: reply
    with pytest.raises(InputError, match=message):
        wall(game)
    assert game.asked[-1][1] == path


def test_addresses():
    for address in ("", "https://a", "a:port", "a:99999", "http://a/blocks", "me@a", "a b", "[::1"):
        with pytest.raises(InputError, match="not the address"):
            gdmc.Server(address)
    with Game() as closed:
        pass
    with pytest.raises(InputError, match="can't reach GDMC-HTTP"):
        open_source(Site(gdmc=closed.address))


def test_placing_in_an_order_that_needs_no_updates(game):
    sign = parse("oak_sign").holding(lines=['"}, \\', "Caf\u00e9"])
    more = {(0, 63, 5): "water", (1, 66, 0): "sand", (1, 65, 0): "sand", (2, 65, 0): sign}
    more |= {(3, 63, 3): "air", (4, 70, 4): LECTERN}
    placement = levelc.place(wall(game, *more.items()))
    assert placement.account() == ["placed 16 blocks and 1 mob"] and len(game.blocks) == 16
    order = [[block["id"].removeprefix("minecraft:") for block in batch] for batch in game.batches]
    assert order[2:] == [
        ["bricks", "bricks", "lectern"],
        ["air"],
        ["sand"],
        ["sand"],
        ["oak_sign"],
        ["water"],
    ]
    assert game.batches[4][0]["y"] == 65 and game.asked[-2] == ("PUT", "/entities")
    assert game.blocks[4, 70, 4]["state"] == {
        "facing": "north",
        "has_book": "true",
        "powered": "false",
    }
    text = nbtlib.parse_nbt(game.blocks[2, 65, 0]["data"])["front_text"]["messages"]
    assert text == ['"}, \\', "Caf\u00e9", "", ""]
    (mob,) = game.mobs.values()
    assert [float(mob[axis]) for axis in "xyz"] == [-2.5, 64, 2.5]
    assert nbtlib.parse_nbt(mob["data"])["CustomName"] == 'A "b" \\'


def test_a_dropped_connection_is_tried_again_and_makes_no_twins(game):
    game.faults = ["", "drop", "cut", "", "", "drop"]
    assert len(levelc.place(wall(game)).placed) == 11
    assert (len(game.blocks), len(game.mobs), game.asked.count(("PUT", "/entities"))) == (10, 1, 2)


def test_a_connection_that_stays_down(game):
    level, game.faults = wall(game), ["", "drop", "drop", "drop"]
    with pytest.raises(levelc.PlacementError) as raised:
        levelc.place(level)
    assert str(raised.value).splitlines()[1:] == [
        "  placed 4 blocks and 0 mobs",
        "  may have been placed: 4 blocks and 0 mobs, from (-1, 64, 0) to (2, 64, 0)",
        "  never sent: 2 blocks and 1 mob, from (-3, 64, 0) to (4, 64, 2)",
    ]
    placed, _, unknown, _ = raised.value.placement
    assert [piece.at for piece in placed + unknown] == list(game.blocks)
    assert len(levelc.place(level).placed) == 11


def test_ctrl_c_says_how_far_it_got(game, monkeypatch, capsys):
    def interrupt(*_):
        raise KeyboardInterrupt

    write("hut.lg", ON_LAND)
    monkeypatch.setattr(game_writer, "_send", interrupt)
    monkeypatch.setattr("sys.argv", ["levelc", "build", "hut.lg", "--gdmc", game.address])
    with pytest.raises(SystemExit, match="130"):
        main()
    assert "may have been placed: 1 block and 0 mobs" in capsys.readouterr().err


def test_what_the_game_refuses_is_named_and_the_rest_is_placed(game):
    game.unknown = ("create:shaft", "minecraft:villager")
    with pytest.raises(levelc.PlacementError) as raised:
        levelc.place(wall(game, ((0, 60, 0), "create:shaft")))
    assert str(raised.value).splitlines()[1:] == [
        "  placed 10 blocks and 0 mobs",
        "  the game refused 1 block and 1 mob",
        "  create:shaft at (0, 60, 0): Unknown block type 'create:shaft'",
        "  villager at (-3, 64, 2): Entity could not be spawned",
    ]


def test_what_a_player_has_since_built_is_not_overwritten(game):
    level = wall(game)
    game.set_block((0, 64, 0), "snow[layers=1]")
    game.set_block((1, 64, 0), "bricks")
    levelc.place(level)
    game.set_block((2, 64, 0), "chest")
    game.blocks = {}
    with pytest.raises(InputError, match=r"chest has appeared at \(2, 64, 0\)"):
        levelc.place(level)
    assert not game.blocks


GEMS = '{Items:[{id:"minecraft:diamond",count:9,Slot:4b}],CustomName:"Mine"}'
FURNITURE = [  # What is there, what it holds, and what is built over it.
    ("chest[facing=north,type=single,waterlogged=false]", GEMS, "chest[facing=east]"),
    ("chest[facing=north,type=single,waterlogged=false]", GEMS, "chest"),
    ("furnace[facing=north,lit=true]", GEMS, "furnace"),
    (
        "lectern[facing=north,has_book=true,powered=false]",
        '{Book:{id:"a"}}',
        "lectern[facing=east]",
    ),
    ("oak_sign[rotation=1,waterlogged=false]", '{front_text:{messages:["a"]}}', "oak_sign"),
]


def refurnished(game, *more):
    for x, (old, data, _) in enumerate(FURNITURE):
        game.set_block((x, 64, 3), old, data)
    return wall(game, *(((x, 64, 3), row[2]) for x, row in enumerate(FURNITURE)), *more)


@pytest.mark.parametrize("version", ["1.21.11", "26.3"])
def test_a_block_whose_state_alone_changes_keeps_what_it_holds(game, version):
    game.version = version
    level = refurnished(game)
    game.held[0, 64, 3]["Items"][0]["count"] = nbtlib.Int(64)  # Since the level was built.
    before, game.faults = deepcopy(game.held), ["drop", ""] * 9
    assert len(levelc.place(level).placed) == 16
    assert game.held == before and not game.dropped
    assert [game.block_at((x, 64, 3)) for x in (0, 2, 3, 4)] == [
        "chest[facing=east,type=single,waterlogged=false]",
        "furnace[facing=north,lit=false]",
        "lectern[facing=east,has_book=true,powered=false]",
        "oak_sign[rotation=0,waterlogged=false]",
    ]


def test_another_block_or_other_contents_replace_it_and_spill_nothing(game):
    eggs = parse("chest").holding(items=[{"id": "egg"}])
    levelc.place(refurnished(game, ((0, 64, 3), "stone"), ((1, 64, 3), eggs)))
    assert (0, 64, 3) not in game.held and not game.dropped
    assert [stack["id"] for stack in game.held[1, 64, 3]["Items"]] == ["minecraft:egg"]


def test_placing_again_keeps_what_players_have_since_put_in_the_level_s_chests(game):
    eggs = parse("chest").holding(items=[{"id": "egg"}])
    levelc.place(level := wall(game, ((0, 64, 3), "chest"), ((2, 64, 3), eggs)))
    assert len(game.held[2, 64, 3]["Items"]) == 1
    game.held = {at: nbtlib.parse_nbt(GEMS) for at in game.held}
    levelc.place(level)
    assert list(game.held.values()) == [nbtlib.parse_nbt(GEMS)] * 2


def test_a_release_of_the_mod_that_always_empties_is_refused(game):
    game.release = "1.2.2-1.20.2"
    with pytest.raises(InputError, match=r"would empty the chest at \(0, 64, 3\)"):
        levelc.place(refurnished(game))
    assert not game.blocks and len(levelc.place(wall(game)).placed) == 11


def test_chunks_that_the_game_leaves_out_are_counted(game):
    game.land.present[16:32, 16:32] = False
    sent = [game.chunk(*place) for place in ((-1, -1), (-1, 0), (0, 0))]
    game.odd["/chunks"] = lambda *_: (200, as_bytes(Compound(Chunks=List[Compound](sent))))
    (warning,) = levelc.build(write("hut.lg", ON_LAND), gdmc=game.address).warnings
    assert "skipped 2 of 4 chunks" in warning and "1 chunk is not fully generated" in warning


def test_the_command(game):
    levelc.build(write("hut.lg", ON_LAND), gdmc=game.address)
    assert not game.blocks
    done = run("build", "hut.lg", "--gdmc", game.address, "--area=0,0,9,9")
    assert "placed 1 block and 0 mobs" in done.stdout, done.stderr
    assert [at[::2] for at in game.blocks] == [(3, 0)]
