"""A data pack, whose function `place` puts a level into a game that has no mods.

It keeps the level's chunks loaded, waits until they all are, and then takes one step in each tick.
Its state is on the scoreboard, which the game saves along with its schedule.
"""

from __future__ import annotations

import io
import json
import re
import zipfile
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

from levelc.base.errors import InputError
from levelc.export.formats import Output
from levelc.export.formats.datapack_parts import Part, Parts, has_own_place
from levelc.minecraft.catalogue import DEFAULT_VERSION
from levelc.minecraft.items import since
from levelc.model.level import Level

# The format of data packs from each release on. 1.19 brought `place template`.
PACK_FORMATS = {
    **{"1.19": 10, "1.19.4": 12, "1.20": 15, "1.20.2": 18, "1.20.3": 26, "1.20.5": 41},
    **{"1.21": 48, "1.21.2": 57, "1.21.4": 61, "1.21.5": 71, "1.21.6": 80, "1.21.7": 81},
    **{"1.21.9": 88, "1.21.11": 94, "26.1": 101, "26.2": 107, "26.3": 121},
}
WORK_IN_A_TICK = 100_000  # See `Part.work`. It keeps a tick far below the limit of 65,536 commands.
_LOADS_IN_A_TICK = 8  # `forceload` stops the game until it has loaded or generated the chunk.
_IDLE, _DONE = -1, -2  # Values of #step.


def _name_of(level: Level, output: Output) -> str:
    """The namespace, which is the file's name in the letters that the game allows."""
    name = Path(output.path).stem if output.path else str((level.recipe or {}).get("grammar", ""))
    return re.sub(r"[^a-z0-9_]+", "_", name.lower()).strip("_") or "level"


def instructions(level: Level, output: Output) -> str:
    where = "on its own land" if has_own_place(level) else "beside you"
    version, name = level.setting.minecraft or DEFAULT_VERSION, _name_of(level, output)
    return (
        f"for Minecraft {version}; put it in a world's datapacks folder, and run /reload and "
        f"/function {name}:place to place it {where}"
    )


def _description(name: str, version: str) -> bytes:
    number = max(number for first, number in PACK_FORMATS.items() if since(first, version))
    keys = ("min_format", "max_format") if since("1.21.9", version) else ("pack_format",)
    pack = {"description": f"/function {name}:place", **dict.fromkeys(keys, number)}
    return json.dumps({"pack": pack}, indent=2).encode()


def _chunks_under(parts: Sequence[Part], is_aligned: bool) -> list[tuple[int, int]]:
    """A column in each. `place` wants one block of margin, and the player may stand anywhere."""
    chunks = set[tuple[int, int]]()
    for low, high, *_ in parts:
        spans = (range((low[a] - 1) // 16, (high[a] + 1) // 16 + 2 - is_aligned) for a in (0, 2))
        chunks.update((16 * x, 16 * z) for x, z in product(*spans))
    return sorted(chunks if is_aligned else chunks | {(0, 0)}, key=lambda at: (at != (0, 0), at))


def _in_ticks(parts: Sequence[Part]) -> Iterator[list[Part]]:
    tick, work = list[Part](), 0
    for part in parts:
        if tick and work + part.work > WORK_IN_A_TICK:
            yield tick
            tick, work = [], 0
        tick.append(part)
        work += part.work
    if tick:
        yield tick


class _Pack:
    def __init__(self, name: str, level: Level) -> None:
        self._name, self._parts = name, Parts(level)
        self._version, self._is_fixed = self._parts.version, self._parts.is_fixed
        # Another level in a pack of the same name starts afresh.
        self._id = f"{name}.{level.fingerprint[:8]}"
        self._anchor = f"@e[type=minecraft:marker,tag={self._id},limit=1]"
        self._plural = "" if since("1.21", self._version) else "s"
        self._templates = 0
        self.files = {"pack.mcmeta": _description(name, self._version)}

    def _function(self, name: str, *lines: str) -> str:
        """Adds it, and gives the command that calls it."""
        path = f"data/{self._name}/function{self._plural}/{name}.mcfunction"
        self.files[path] = "".join(f"{line}\n" for line in lines).encode(errors="replace")
        return f"function {self._name}:{name}"

    def _at(self, *numbers: int) -> str:
        return " ".join(f"{'' if self._is_fixed else '~'}{number}" for number in numbers)

    def _set(self, score: str, value: int, how: str = "set") -> str:
        return f"scoreboard players {how} #{score} {self._id} {value}"

    def _when(self, score: str, values: object, command: str, word: str = "if") -> str:
        return f"execute {word} score #{score} {self._id} matches {values} run {command}"

    def _say(self, text: str) -> str:
        return f'tellraw @a "{self._name}: {text}"'

    def _there(self, command: str) -> str:
        """A scheduled function runs at the world's spawn, wherever `place` was called."""
        where = "in minecraft:overworld" if self._is_fixed else f"at {self._anchor}"
        return f"execute {where} run {command}"

    def _commands(self, parts: Sequence[Part]) -> Iterator[str]:
        strict = " strict" * since("1.21.5", self._version)
        for low, high, _, template, block in parts:
            if template:
                self._templates += 1
                path = f"data/{self._name}/structure{self._plural}/{self._templates}.nbt"
                self.files[path] = template
                place = f"place template {self._name}:{self._templates} {self._at(*low)}"
                place += strict and f" none none 1.0 0{strict}"
                yield self._set("ok", 0)
                yield f"execute store success score #ok {self._id} run {place}"
                yield self._when("ok", 0, self._set("failed", 1))
            elif low == high:
                yield f"setblock {self._at(*low)} {block}{strict}"
            else:
                yield f"fill {self._at(*low, *high)} {block}{strict}"

    def _loading(self, chunks: Sequence[tuple[int, int]]) -> Iterator[list[str]]:
        """`forceload` fails on a chunk that somebody has forced already, which then stays so."""
        adds = [
            f"execute store success score #chunk{n} {self._id} run forceload add {self._at(*at)}"
            for n, at in enumerate(chunks)
        ]
        for start in range(0, len(adds), _LOADS_IN_A_TICK):
            yield adds[start : start + _LOADS_IN_A_TICK]
        # Before `if loaded`, any test of a block fails in a chunk that isn't loaded.
        is_new = since("1.19.4", self._version)
        test = "if loaded {}" if is_new else "unless block {} minecraft:structure_void"
        count = self._set("loaded", 1, "add")
        yield [
            self._set("loaded", 0),
            *(f"execute {test.format(self._at(x, 0, z))} run {count}" for x, z in chunks),
            self._when("loaded", len(chunks), self._set("step", 1, "remove"), "unless"),
        ]

    def _placing(self, passes: Sequence[list[Part]], mobs: list[Part]) -> Iterator[list[str]]:
        for parts in passes:
            yield from (list(self._commands(tick)) for tick in _in_ticks(parts))
        for number, tick in enumerate(_in_ticks(mobs)):
            lines = list(self._commands(tick))
            if self._is_fixed:  # However often it is placed, there is one of each mob.
                call = self._function(f"steps/mobs{number}", *lines, self._set(f"mobs{number}", 1))
                lines = [self._when(f"mobs{number}", 1, call, "unless")]
            yield lines

    def _release(self, chunks: Sequence[tuple[int, int]]) -> str:
        lines = [] if self._is_fixed else [f"kill {self._anchor}"]
        for n, at in enumerate(chunks):
            lines.append(self._when(f"chunk{n}", 1, f"forceload remove {self._at(*at)}"))
            lines.append(self._set(f"chunk{n}", 0))
        return self._function("steps/release", *lines)

    def _clock(self, steps: Sequence[list[str]]) -> str:
        calls = [self._function(f"steps/{n}", *lines) for n, lines in enumerate(steps)]
        step = self._function(
            "steps/next",
            f"scoreboard players operation #now {self._id} = #step {self._id}",
            self._set("step", 1, "add"),
            *(self._when("now", n, call) for n, call in enumerate(calls)),
        )
        again = self._when("step", "0..", f"schedule function {self._name}:steps/tick 1t")
        self._function("steps/tick", self._there(step), again)
        # The first step is taken at once, as it keeps the marker's own chunk loaded.
        return f"{step}\n{again}"

    def write(self) -> None:
        passes, mobs = list(self._parts.blocks()), list(self._parts.mobs())
        chunks = _chunks_under([*(p for parts in passes for p in parts), *mobs], self._is_fixed)
        release = self._release(chunks)
        finish = [
            release,
            self._set("step", _DONE if self._is_fixed else _IDLE),
            self._when("failed", 0, self._say("placed")),
            self._when("failed", 1, self._say("some parts could not be placed")),
        ]
        run = self._clock([*self._loading(chunks), *self._placing(passes, mobs), finish])
        marker = f'summon minecraft:marker ~ ~ ~ {{Tags:["{self._id}"]}}'
        start = self._function(
            "steps/start",
            *([] if self._is_fixed else [marker]),
            self._set("step", 0),
            self._set("failed", 0),
            self._say("placing..."),
            run,
        )
        where = "in minecraft:overworld" if self._is_fixed else "align xyz positioned ~1 ~ ~1"
        scores, reset = f"scoreboard objectives add {self._id} dummy", f"{self._name}:reset"
        self._function(
            "place",
            scores,
            self._when("step", f"{_DONE}..", self._set("step", _IDLE), "unless"),
            self._when("step", "0..", self._say(f"still placing; /function {reset} stops that")),
            self._when("step", _DONE, self._say(f"placed already; /function {reset} forgets that")),
            self._when("step", _IDLE, f"execute {where} run {start}"),
        )
        self._function(
            "reset",
            scores,
            f"schedule clear {self._name}:steps/tick",
            self._there(release),
            self._set("step", _IDLE),
        )


def encode(level: Level, output: Output) -> bytes:
    oldest = next(iter(PACK_FORMATS))
    if not since(oldest, version := level.setting.minecraft or DEFAULT_VERSION):
        hint = "upgrade the save" if has_own_place(level) else f"give -D version={oldest} or later"
        raise InputError(
            f"a data pack needs Minecraft {oldest} or later, and this level is for {version}",
            hints=[f"{hint}, or write the level as .schem or .litematic"],
        )
    pack, file = _Pack(_name_of(level, output), level), io.BytesIO()
    pack.write()
    with zipfile.ZipFile(file, "w") as archive:
        for path, data in pack.files.items():
            entry = zipfile.ZipInfo(path)  # With no date or system, so the bytes never vary.
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            is_packed = path.endswith(".nbt")
            archive.writestr(entry, data, zipfile.ZIP_STORED if is_packed else zipfile.ZIP_DEFLATED)
    return file.getvalue()
