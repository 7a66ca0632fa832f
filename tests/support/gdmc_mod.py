"""A stand-in on the loopback for a game with GDMC-HTTP, which acts as the mod's source does."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import nbtlib
import numpy as np
from nbtlib import Compound, Int, List, String

from support.saves import DATA_VERSIONS, as_bytes, chunk_tag, meadow

TELL_CLIENTS, UPDATE_NEIGHBOURS, KEEP_SHAPES, NO_DROPS = 2, 1, 16, 32
# The blocks here that have a block entity, each with the key that the game can clear.
CLEARABLE = {"chest": "Items", "furnace": "Items", "lectern": "Book", "oak_sign": None}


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

    do_GET = do_PUT = do_PATCH = do_OPTIONS = answer

    def log_message(self, *_):
        pass


def flags_of(query):
    if "customFlags" in query:
        return int(query["customFlags"], 2)
    updates = query.get("doBlockUpdates", "true") == "true"
    drops = updates and query.get("spawnDrops") == "true"
    return TELL_CLIENTS | (UPDATE_NEIGHBOURS if updates else KEEP_SHAPES) | NO_DROPS * (not drops)


class Game(HTTPServer):
    """Each of `faults` befalls the reply to one PUT, after that has been carried out.

    `blocks` has the last request for each position, and `held` each block entity's data.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address, self.land = f"127.0.0.1:{self.server_port}", meadow(size=(80, 32, 32))
        self.version, self.release = "1.21.11", "1.8.3"
        self.blocks, self.held, self.mobs, self.batches, self.dropped = {}, {}, {}, [], []
        self.asked, self.faults, self.odd, self.unknown = [], [], {}, ()

    def block_at(self, at):
        return self.land.palette[self.land.grid[tuple(np.subtract(at, self.land.origin))]]

    def set_block(self, at, name, data=None):
        """As the game does it: a block entity outlives a change of state."""
        id, before = name.partition("[")[0], self.block_at(at)
        if id != before.partition("[")[0]:
            self.dropped += self.held.pop(at, {}).get("Items", ())
            if id in CLEARABLE:
                self.held[at] = Compound()
        if name not in self.land.palette:
            self.land = self.land._replace(palette=(*self.land.palette, name))
        self.land.grid[tuple(np.subtract(at, self.land.origin))] = self.land.palette.index(name)
        if data and at in self.held:
            given = nbtlib.parse_nbt(data)
            # Unless it has all of that already, it is loaded afresh, and forgets the rest.
            if any(self.held[at].get(key) != tag for key, tag in given.items()):
                self.held[at] = given
                return True
        return name != before

    def OPTIONS_(self, query, body):
        return 200, {
            "minecraftVersion": self.version,
            "DataVersion": DATA_VERSIONS[self.version],
            "interfaceVersion": self.release,
        }

    def GET_buildarea(self, query, body):
        return 200, {"xFrom": -10, "yFrom": 0, "zFrom": -8, "xTo": 9, "yTo": 255, "zTo": 9}

    def chunk(self, x, z):
        tag = chunk_tag(self.land, x, z, self.version)
        tag["block_entities"] = List[Compound](
            Compound(data, id=String(self.block_at(at).partition("[")[0]))
            | {axis: Int(a) for axis, a in zip("xyz", at, strict=True)}
            for at, data in self.held.items()
            if (at[0] >> 4, at[2] >> 4) == (x, z)
        )
        return tag

    def GET_chunks(self, query, body):
        x, z, dx, dz = (int(query[key]) for key in ("x", "z", "dx", "dz"))
        found = [self.chunk(x + across, z + down) for down in range(dz) for across in range(dx)]
        return 200, as_bytes(Compound(Chunks=List[Compound](found)))

    def GET_entities(self, query, body):
        return 200, []

    def PUT_blocks(self, query, body):
        flags, replies = flags_of(query), []
        assert flags & ~NO_DROPS == TELL_CLIENTS | KEEP_SHAPES  # Updates aren't modelled.
        self.batches.append(body)
        for block in body:
            at = block["x"], block["y"], block["z"]
            if block["id"] in self.unknown:
                replies.append({"status": 0, "message": f"Unknown block type '{block['id']}'"})
                continue
            # It clears first, even if the same block is to follow. Early releases always did.
            if at in self.held and (flags & NO_DROPS or self.release < "1.2.3"):
                self.held[at].pop(CLEARABLE[self.block_at(at).partition("[")[0]], None)
            states = ",".join(map("=".join, sorted(block.get("state", {}).items())))
            name = block["id"].removeprefix("minecraft:") + f"[{states}]" * bool(states)
            replies.append({"status": int(self.set_block(at, name, block.get("data")))})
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
