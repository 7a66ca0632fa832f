"""A running game as a source of terrain, through the GDMC-HTTP mod."""

from __future__ import annotations

import http.client
import json
import re
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import product
from typing import Any
from urllib.parse import urlsplit

from levelc.algorithms.grid import Vec
from levelc.base.errors import Diagnostic, InputError
from levelc.minecraft import nbt
from levelc.minecraft.nbt import Tag
from levelc.minecraft.old_versions import release_of, unknown_version
from levelc.minecraft.table import NEWEST, OLDEST, VERSIONS
from levelc.model.areas import within_limit
from levelc.model.site import Area
from levelc.model.site_options import area_from
from levelc.sources.worlds import chunks
from levelc.sources.worlds.chunks import DAMAGE
from levelc.sources.worlds.region_files import Place
from levelc.sources.worlds.skipped_chunks import Reason, Skipped
from levelc.sources.worlds.source import Excerpt

PAUSES = (0.5, 2.0, 5.0)  # Seconds before each further try.
_PORT = 9000
_CONNECT_SECONDS, _REPLY_SECONDS = 10, 120  # The game may have to generate the chunks first.
_MOST_REPLY_BYTES = 64_000_000
_CHUNKS_ACROSS = 4  # In one request.


class Unanswered(InputError):
    """The request may or may not have been carried out."""


class Server:
    """http.client follows no redirect and uses no proxy, so only this address is contacted."""

    def __init__(self, address: str) -> None:
        try:
            url = urlsplit(address.strip() if "://" in address else f"http://{address.strip()}")
            self._host, self._port = url.hostname or "", _PORT if url.port is None else url.port
            extras = url.path.strip("/") or url.query or url.fragment or "@" in url.netloc
            if url.scheme != "http" or not self._host.encode("idna") or extras:
                raise ValueError
            http.client.HTTPConnection(self._host, self._port)  # It checks, and doesn't connect.
        except (ValueError, http.client.InvalidURL):
            raise InputError(
                f"`{address}` is not the address of a game", hints=["for example: localhost:9000"]
            ) from None
        self.name, self._has_answered = url.netloc, False

    def _exchange(self, method: str, path: str, body: object) -> tuple[int, bytes]:
        """Everything that levelc asks is safe to ask again."""
        data = None if body is None else json.dumps(body).encode()
        headers = {"Content-Type": "application/json", "Accept-Encoding": "identity"}
        pauses, was_sent = list(PAUSES), False
        while True:
            link = http.client.HTTPConnection(self._host, self._port, timeout=_CONNECT_SECONDS)
            try:
                with closing(link):
                    link.connect()
                    link.sock.settimeout(_REPLY_SECONDS)
                    was_sent = True
                    link.request(method, path, data, headers)
                    reply = link.getresponse()
                    if len(content := reply.read(_MOST_REPLY_BYTES)) == _MOST_REPLY_BYTES:
                        raise self.nonsense(path)
                    if reply.length:
                        raise ConnectionError("the reply was cut short")
                    self._has_answered = True
                    return reply.status, content
            except (OSError, http.client.HTTPException) as error:
                why = getattr(error, "strerror", None) or str(error)[:80] or "no reply"
                if not self._has_answered:
                    raise InputError(
                        f"can't reach GDMC-HTTP at {self.name}: {why}",
                        hints=["open a world in Minecraft with that mod; it listens on port 9000"],
                    ) from None
                if not pauses:
                    kind = Unanswered if was_sent else InputError
                    raise kind(f"lost the connection to {self.name}: {why}") from None
            time.sleep(pauses.pop(0))

    def ask(self, method: str, path: str, body: object = None, missing: str = "") -> bytes:
        """`missing` is what a 404 means."""
        status, content = self._exchange(method, path, body)
        if status == 404 and missing:
            hints = ["give --area=X0,Z0,X1,Z1, or use /buildarea set in the game"]
            raise InputError(missing, hints=hints)
        if status != 200:
            try:
                why = f": {json.loads(content)['message']}"[:200]
            except DAMAGE:
                why = ", a redirect, which levelc doesn't follow" * (300 <= status < 400)
            asked = f"{method} {path.partition('?')[0]}"
            raise Unanswered(f"{self.name} answered {asked} with status {status}{why}")
        return content

    def ask_json(self, method: str, path: str, body: object = None, missing: str = "") -> Any:
        with self.blamed_for(path):
            return json.loads(self.ask(method, path, body, missing))

    @contextmanager
    def blamed_for(self, path: str) -> Iterator[None]:
        """While its reply is read, which may not have the expected shape."""
        try:
            yield
        except DAMAGE:
            raise self.nonsense(path) from None

    def nonsense(self, path: str) -> Unanswered:
        return Unanswered(f"the reply of {self.name} to {path.partition('?')[0]} isn't GDMC-HTTP's")


class Game:
    def __init__(self, address: str, area: Area | None) -> None:
        self.server = Server(address)
        if area:
            within_limit(area)
        about = self.server.ask_json("OPTIONS", "/")
        if not isinstance(about, dict) or not isinstance(about.get("minecraftVersion"), str):
            raise self.server.nonsense("/")
        # Older releases of the mod give only the name.
        number = about.get("DataVersion", VERSIONS.get(about["minecraftVersion"]))
        if not isinstance(number, int) or unknown_version(number):
            raise InputError(
                f"the game is Minecraft {about['minecraftVersion'][:40]}, and levelc needs a "
                f"release from {OLDEST} to {NEWEST}"
            )
        self.version, self._skipped = release_of(number), Skipped()
        named = re.match(r"(\d{1,4})\.(\d{1,4})\.(\d{1,4})", str(about.get("interfaceVersion")))
        # Until then the mod emptied whatever it placed a block on, with any flags.
        self.can_keep_contents = not named or tuple(map(int, named.groups())) >= (1, 2, 3)
        self.area = area or within_limit(self._build_area(), "the game's build area")

    @property
    def warnings(self) -> tuple[Diagnostic, ...]:
        return self._skipped.warnings(f"the game at {self.server.name}", self.area)

    def _build_area(self) -> Area:
        box = self.server.ask_json("GET", "/buildarea", missing="the game has no build area")
        try:
            return area_from([box[key] for key in ("xFrom", "zFrom", "xTo", "zTo")])
        except (*DAMAGE, InputError):
            raise self.server.nonsense("/buildarea") from None

    def roots(self, area: Area) -> Iterator[tuple[Place, Tag]]:
        x0, z0, x1, z1 = (edge >> 4 for edge in area)
        for x, z in product(range(x0, x1 + 1, _CHUNKS_ACROSS), range(z0, z1 + 1, _CHUNKS_ACROSS)):
            dx, dz = min(_CHUNKS_ACROSS, x1 + 1 - x), min(_CHUNKS_ACROSS, z1 + 1 - z)
            data = self.server.ask("GET", f"/chunks?x={x}&z={z}&dx={dx}&dz={dz}")
            with self.server.blamed_for("/chunks"):
                roots = nbt.loads(data, "the game's reply")["Chunks"]
                sent = {(int(root["xPos"]), int(root["zPos"])): root for root in roots}
                for place in product(range(x, x + dx), range(z, z + dz)):
                    if place in sent and chunks.is_full(sent[place]):
                        yield place, sent[place]
                    else:
                        reason = Reason.UNFINISHED if place in sent else Reason.ABSENT
                        self._skipped.add(place, reason)

    def read(self, area: Area, block_entities: set[Vec] | None = None) -> Excerpt:
        """`block_entities`, if it is given, gains the position of each that is found."""

        def decoded() -> Iterator[tuple[Place, chunks.Chunk]]:
            for place, root in self.roots(area):
                if block_entities is not None:
                    block_entities.update(map(chunks.position_of, root.get("block_entities", ())))
                yield place, chunks.decoded(root)

        with self.server.blamed_for("/chunks"):
            return chunks.excerpt_of(area, decoded())
