"""Runs a data pack as the game would, with none of levelc's code.

It follows the game's rules for the few commands that it knows, and fails on any other. Chunks load
some ticks after they are forced, a template lets water into blocks as StructureTemplate does, and
without `strict` a bed's half or a hung block is dropped if what it needs isn't there.
"""

import gzip
import io
import math
import re
import zipfile
from collections import Counter
from functools import cache
from itertools import product

import nbtlib

STEPS = {"north": (0, 0, -1), "south": (0, 0, 1), "west": (-1, 0, 0), "east": (1, 0, 0)}
WATER = re.compile(r"^(water\[level=0|bubble_column|kelp|(tall_)?seagrass)|waterlogged=true")
HUNG = re.compile(r"^(ladder|\w*wall_(torch|sign|banner))\[")
TICKS_TO_LOAD, MOST_COMMANDS, MOST_FILLED, HEIGHTS = 3, 65_536, 32_768, range(-64, 320)


class Failure(Exception):
    """The command fails, and the function goes on."""


def plus(first, second, sign=1):
    return tuple(a + sign * b for a, b in zip(first, second, strict=True))


def spelt(entry):
    name, properties = ("Name", "Properties") if "Name" in entry else ("id", "properties")
    listed = ",".join(f"{key}={value}" for key, value in sorted(entry.get(properties, {}).items()))
    return entry[name].removeprefix("minecraft:") + f"[{listed}]" * bool(listed)


def facing(state):
    return STEPS[re.search(r"facing=(\w+)", state)[1]]


class PackGame:
    """`land(at)` gives a block as it was, and `blocks` has those that were set."""

    def __init__(self, data, land, version):
        self.zip, self.land = zipfile.ZipFile(io.BytesIO(data)), land
        self.version = tuple(map(int, version.split(".")))
        self.blocks, self.held, self.mobs, self.markers, self.said = {}, {}, [], {}, []
        self.scores, self.objectives, self.forced, self.scheduled = {}, set(), {}, set()
        self.now, self.commands, self.work = 0, Counter(), Counter()
        self.file = cache(self._file)

    def _file(self, kind, id, ending):
        assert re.fullmatch(r"[a-z0-9_.-]+:[a-z0-9_./-]+", id)
        namespace, path = id.split(":")
        return self.zip.read(
            f"data/{namespace}/{kind}{'s' * (self.version < (1, 21))}/{path}.{ending}"
        )

    def block(self, at):
        return self.blocks.get(at) or self.land(at)

    def is_loaded(self, at):
        return self.forced.get((at[0] >> 4, at[-1] >> 4), math.inf) <= self.now

    def set(self, at, state, data=None):
        if at[1] in HEIGHTS:
            if data is not None or state.partition("[")[0] != self.block(at).partition("[")[0]:
                self.held.pop(at, None)
            if data is not None:
                self.held[at] = data
            self.blocks[at] = state
            self.work[self.now] += 1

    def update(self, at):
        state = self.block(at)
        if HUNG.match(state) and self.block(plus(at, facing(state), -1)) == "air":
            self.set(at, "air")
        if "_bed[" in state:
            other = plus(at, facing(state), 1 if "part=foot" in state else -1)
            if "_bed[" not in self.block(other):
                self.set(at, "air")

    def template(self, id, corner, is_strict):
        root = nbtlib.File.parse(io.BytesIO(gzip.decompress(self.file("structure", id, "nbt"))))
        far = plus(corner, map(int, root["size"]))
        chunks = product(*(range(corner[a] >> 4, (far[a] >> 4) + 1) for a in (0, 2)))
        if corner[1] not in HEIGHTS or not all(self.is_loaded((16 * x, 16 * z)) for x, z in chunks):
            raise Failure
        palette, placed, dry, sources = list(map(spelt, root["palette"])), [], set(), set()
        for record in root["blocks"]:
            at, state = plus(corner, map(int, record["pos"])), palette[record["state"]]
            if WATER.search(state):
                sources.add(at)
            elif "waterlogged=false" in state and WATER.search(self.block(at)):
                state = state.replace("waterlogged=false", "waterlogged=true")
            elif "waterlogged=false" in state:
                dry.add(at)
            self.set(at, state, record.get("nbt"))
            placed.append(at)
        while soaked := {
            at
            for at, step in product(dry, [(0, 1, 0), *STEPS.values()])
            if (side := plus(at, step)) not in sources and WATER.search(self.block(side))
        }:
            dry -= soaked
            for at in soaked:
                self.set(at, self.block(at).replace("waterlogged=false", "waterlogged=true"))
        for at in () if is_strict else placed:
            self.update(at)
        for record in root["entities"]:
            self.mobs.append((plus(corner, map(float, record["pos"])), record["nbt"]))

    def position(self, words, here):
        here = here if len(words) == 3 else here[::2]
        return tuple(
            a + int(word[1:] or 0) if word[0] == "~" else int(word)
            for word, a in zip(words, here, strict=True)
        )

    def cell(self, words, here):
        return tuple(map(math.floor, self.position(words, here)))

    def loaded_cell(self, words, here):
        if not self.is_loaded(at := self.cell(words, here)) or at[1] not in HEIGHTS:
            raise Failure
        return at

    def written(self, words):
        """A block's state and data, with no `strict`."""
        if words[-1] == "strict":
            assert self.version >= (1, 21, 5)
            words = words[:-1]
        state, brace, data = " ".join(words).removeprefix("minecraft:").partition("{")
        return state, nbtlib.parse_nbt(brace + data) if brace else None

    def marker(self, selector):
        return re.fullmatch(r"@e\[type=minecraft:marker,tag=([\w.]+),limit=1\]", selector)[1]

    def execute(self, words, here):
        match words:
            case ["run", *rest]:
                return self.command(rest, here)
            case ["in", "minecraft:overworld", *rest]:
                pass
            case ["align", "xyz", *rest]:
                here = tuple(map(math.floor, here))
            case ["positioned", x, y, z, *rest]:
                here = self.position((x, y, z), here)
            case ["at", selector, *rest]:
                here = self.markers.get(self.marker(selector))
                if not here or not self.is_loaded(here):
                    raise Failure
            case ["if" | "unless" as word, "score", name, objective, "matches", bounds, *rest]:
                assert objective in self.objectives
                low, dots, high = bounds.partition("..")
                score, high = self.scores.get((name, objective)), high if dots else low
                fits = score is not None and int(low) <= score <= int(high or 2**31)
                if fits != (word == "if"):
                    raise Failure
            case ["if", "loaded", x, y, z, *rest] if self.version >= (1, 19, 4):
                if not self.is_loaded(self.cell((x, y, z), here)):
                    raise Failure
            case ["unless", "block", x, y, z, id, *rest]:
                if f"minecraft:{self.block(self.loaded_cell((x, y, z), here))}" == id:
                    raise Failure
            case ["store", "success", "score", name, objective, *rest]:
                self.scores[name, objective] = 0
                self.execute(rest, here)
                self.scores[name, objective] = 1
                return None
            case _:
                raise AssertionError(words)
        return self.execute(rest, here)

    def command(self, words, here):
        match words:
            case ["execute", *rest]:
                self.execute(rest, here)
            case ["function", id]:
                self.call(id, here)
            case ["schedule", "function", id, "1t"]:
                self.scheduled.add(id)
            case ["schedule", "clear", id]:
                self.scheduled.discard(id)
            case ["scoreboard", "objectives", "add", objective, "dummy"]:
                self.objectives.add(objective)
            case ["scoreboard", "players", "operation", name, objective, "=", other, its]:
                self.scores[name, objective] = self.scores[other, its]
            case ["scoreboard", "players", how, name, objective, value]:
                assert objective in self.objectives
                was, value = self.scores.get((name, objective), 0), int(value)
                results = {"set": value, "add": was + value, "remove": was - value}
                self.scores[name, objective] = results[how]
            case ["forceload", "add" | "remove" as how, x, z]:
                chunk = tuple(a >> 4 for a in self.cell((x, z), here))
                if (chunk in self.forced) == (how == "add"):
                    raise Failure
                if self.forced.pop(chunk, None) is None:
                    self.forced[chunk] = self.now + TICKS_TO_LOAD
            case ["place", "template", id, x, y, z, *rest]:
                assert " ".join(rest) in (
                    "",
                    "none none 1.0 0 strict" * (self.version >= (1, 21, 5)),
                )
                self.template(id, self.cell((x, y, z), here), bool(rest))
            case ["setblock", x, y, z, *rest]:
                self.held.pop(at := self.loaded_cell((x, y, z), here), None)
                self.set(at, *self.written(rest))
            case ["fill", *rest]:
                low, high = self.loaded_cell(rest[:3], here), self.loaded_cell(rest[3:6], here)
                cells = list(product(*(range(a, b + 1) for a, b in zip(low, high, strict=True))))
                assert len(cells) <= MOST_FILLED
                state, _ = self.written(rest[6:])
                for at in cells:
                    if self.block(at) != state:
                        self.set(at, state)
            case ["summon", "minecraft:marker", "~", "~", "~", data]:
                self.markers[nbtlib.parse_nbt(data)["Tags"][0]] = here
            case ["kill", selector]:
                del self.markers[self.marker(selector)]
            case ["tellraw", "@a", *rest]:
                self.said.append(" ".join(rest).strip('"'))
            case _:
                raise AssertionError(words)

    def call(self, id, here=(0, 0, 0)):
        for line in re.split("[\r\n]", self.file("function", id, "mcfunction").decode())[:-1]:
            self.commands[self.now] += 1
            assert self.commands[self.now] <= MOST_COMMANDS
            try:
                self.command(line.split(" "), here)
            except Failure:
                continue

    def run(self, ticks=5000):
        """Until nothing is scheduled, or for so many ticks."""
        for _ in range(ticks):
            due, self.scheduled = self.scheduled, set()
            self.now += bool(due)
            for id in due:
                self.call(id)
        return self
