"""Reading and placing through a stand-in on the loopback that answers as GDMC-HTTP documents."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import nbtlib
import pytest
from conftest import run, write
from nbtlib import Compound, List
from saves import as_bytes, built_on, chunk_tags, meadow, names_in
from test_written_saves import LECTERN, ON_LAND

import levelc
from levelc.cli.main import main
from levelc.errors import InputError
from levelc.land import gdmc, placing
from levelc.land.opening import open_source
from levelc.level.site import Area, Site
from levelc.minecraft.block import parse


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        game, url = self.server, urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        game.asked.append((self.command, url.path))
        route = game.odd.get(url.path) or getattr(game, self.command + url.path.replace("/", "_"))
        status, reply = route(dict(parse_qsl(url.query)), body)
        data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        fault = game.faults.pop(0) if game.faults and self.command == "PUT" else ""
        if fault != "drop":
            self.send_response(status)
            self.send_header("Content-Length", len(data))
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(data[: 5 if fault == "cut" else None])

    do_GET = do_PUT = do_OPTIONS = answer

    def log_message(self, *_):
        pass


class Game(HTTPServer):
    """Each of `faults` befalls the reply to one PUT, after that has been carried out."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address, self.land = f"127.0.0.1:{self.server_port}", meadow(size=(80, 32, 32))
        self.chunks = chunk_tags(self.land, "1.21.11")
        self.blocks, self.mobs, self.batches = {}, {}, []
        self.asked, self.faults, self.odd, self.unknown = [], [], {}, ()

    def OPTIONS_(self, query, body):
        return 200, {
            "minecraftVersion": "1.21.11",
            "DataVersion": 4671,
            "interfaceVersion": "1.8.3",
        }

    def GET_buildarea(self, query, body):
        return 200, {"xFrom": -10, "yFrom": 0, "zFrom": -8, "xTo": 9, "yTo": 255, "zTo": 9}

    def GET_chunks(self, query, body):
        x, z, dx, dz = (int(query[key]) for key in ("x", "z", "dx", "dz"))
        found = [self.chunks[x + across, z + down] for down in range(dz) for across in range(dx)]
        return 200, as_bytes(Compound(Chunks=List[Compound](found)))

    def PUT_blocks(self, query, body):
        assert query["doBlockUpdates"] == "false"
        self.batches.append(body)
        replies = []
        for block in body:
            at = block["x"], block["y"], block["z"]
            if block["id"] in self.unknown:
                replies.append({"status": 0, "message": f"Unknown block type '{block['id']}'"})
            else:
                replies.append({"status": int(self.blocks.get(at) != block)})
                self.blocks[at] = block
        return 200, replies

    def PUT_entities(self, query, body):
        replies = []
        for mob in body:
            uuid = str(nbtlib.parse_nbt(mob["data"])["UUID"])
            if mob["id"] in self.unknown:
                replies.append({"status": 0, "message": "Entity could not be spawned"})
            elif uuid in self.mobs:
                replies.append({"status": 0, "message": "Entity with this UUID already exists"})
            else:
                replies.append({"status": 1, "message": uuid})
                self.mobs[uuid] = mob
        return 200, replies


@pytest.fixture
def game(monkeypatch):
    monkeypatch.setattr(gdmc, "PAUSES", (0, 0))
    monkeypatch.setattr(placing, "BATCH", 4)
    with Game() as server:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.shutdown()


def wall(game, *more):
    placed = [((x, 64, 0), "bricks") for x in range(-5, 5)]
    mobs = [((-3, 64, 2), {"id": "villager", "name": 'A "b" \\'})]
    return built_on(Site(gdmc=game.address), *placed, *more, mobs=mobs)


def test_reading(game, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://{game.address}")  # A proxy is sent whole URLs.
    monkeypatch.setattr(Handler, "log_request", lambda self, *_: paths.append(self.path))
    paths = []
    source = open_source(Site(gdmc=f"http://{game.address}/"))
    assert (source.area, source.version) == ((-10, -8, 9, 9), "1.21.11")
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
        ("/", (200, {"minecraftVersion": "1.16.5"}), "from 1.18 on"),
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
    assert game.batches[4][0]["y"] == 65 and game.asked[-1] == ("PUT", "/entities")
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
    monkeypatch.setattr(placing, "_send", interrupt)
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
    land = game.land._replace(palette=(*game.land.palette, "snow[layers=1]", "bricks", "chest"))
    land.grid[16:18, 16, 16] = 3, 4
    game.chunks = chunk_tags(land, "1.21.11")
    levelc.place(level)
    land.grid[18, 16, 16], game.blocks = 5, {}
    game.chunks = chunk_tags(land, "1.21.11")
    with pytest.raises(InputError, match=r"chest has appeared at \(2, 64, 0\)"):
        levelc.place(level)
    assert not game.blocks


def test_the_command(game):
    levelc.build(write("hut.lg", ON_LAND), gdmc=game.address)
    assert not game.blocks
    done = run("build", "hut.lg", "--gdmc", game.address, "--area=0,0,9,9")
    assert "placed 1 block and 0 mobs" in done.stdout, done.stderr
    assert [at[::2] for at in game.blocks] == [(3, 0)]
