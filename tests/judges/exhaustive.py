"""An exhaustive search of the runner's physics on a level's JSON. It imports nothing from levelc.

exhaustive.c steps the body and searches. This file compiles it, and keeps track of state, as
docs/guides/progress.md describes it. Between any two frames the player may use an entity whose cell the
hitbox overlaps, or open a door if it overlaps a cell beside it. That takes no time, and is refused
if the body would then overlap a wall or a deadly cell.
"""

from __future__ import annotations

import ctypes
import hashlib
import os
import platform
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from ctypes import POINTER, byref, c_int32, c_int64, c_uint32, c_uint64, c_void_p
from functools import cache
from itertools import groupby
from math import gcd
from pathlib import Path
from typing import Any, NamedTuple

TILE = 36_000
Cell = tuple[int, int]
Json = dict[str, Any]

available = os.name == "posix" and shutil.which("cc") is not None

# Read now, since each test has a cache of its own.
_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "levelc-judges"

# These are in the order of exhaustive.c.
_TRAITS = ("solid", "deadly", "climbable", "one_way", "liquid", "bouncy", "slippery")
_KEYS = "JGUDRAWX"
_STOPS = ("exhausted", "until", "most_frames", "most_states")
_CONSTANTS = (
    *("gravity", "launch", "speed", "fall", "climb", "swim", "acceleration", "ice", "half_width"),
    *("height", "cut", "spring", "coyote", "dash_frames", "dash", "air_jumps", "wall_jump", "drop"),
)
_USE = 0x8000
_UseCallback = ctypes.CFUNCTYPE(c_int32, c_int32, c_int32)


class _Search(ctypes.Structure):
    _fields_ = (
        *((name, c_int32) for name in ("width", "height", "wrap_x", "wrap_y", "longest_coyote")),
        *((name, c_int32) for name in ("x_step", "merge_x", "merge_y", "merge_vx", "sky")),
        *((name, c_int32) for name in ("every_key", "keep_routes", "most_frames", "stick_count")),
        ("until_size", c_int32),
        ("most_states", c_int64),
        *((name, POINTER(c_int32)) for name in ("sticks", "until")),
        *((name, POINTER(c_uint64)) for name in ("entities", "doors")),
        ("use", _UseCallback),
        *((name, POINTER(c_int32)) for name in ("touched", "stood")),
        *((name, POINTER(c_uint32)) for name in ("touched_by", "stood_by", "links")),
        ("states", c_int64),
        *((name, c_int32) for name in ("frames", "stopped")),
        ("work", c_void_p),
    )


class Route(NamedTuple):
    """It has the fields of a route in docs/reference/movement.md, so `levelc.replay` can play it."""

    start: tuple[int, int, int]
    end: tuple[int, int, int]
    frames: int
    inputs: tuple[tuple[int, int, str], ...]
    uses: tuple[tuple[int, tuple[int, int, int]], ...] = ()


class Holding(NamedTuple):
    """The states' values, and the numbers of the things that are used up."""

    state: tuple[tuple[str, int], ...]
    used: frozenset[int]


class Result(NamedTuple):
    touched: dict[Cell, int]  # The first frame that ends with the hitbox in each cell.
    stood: dict[Cell, int]  # The first that ends standing, with y mod T = 0 and the middle in it.
    complete: bool  # No input gets to any other cell, however long it plays.
    frames: (
        int  # Every cell that can be got to within so many frames is listed, with its best time.
    )
    states: int
    stopped: str  # "exhausted", or the argument that ended the search.
    routes: dict[Cell, Route]  # For `touched`, if routes were asked for.
    routes_to_stand: dict[Cell, Route]  # For `stood`.
    stood_with: dict[Holding, set[Cell]]


def search(
    level: Json,
    start: Sequence[int],
    until: Iterable[Iterable[Sequence[int]]] | None = None,
    most_frames: int | None = None,
    most_states: int = 20_000_000,
    never_use: Iterable[Sequence[int]] = (),
    sticks: Sequence[int] = (),
    merge: tuple[int, int, int] | None = None,
    routes: bool = False,
    every_key: bool = False,
    holding: Holding | None = None,
) -> Result:
    """Tries every input on every frame, from rest in the middle of `start`.

    `holding` is what the player starts with, if not what the level gives.
    `until` has groups of cells, and stops it after the frame by which one of each is touched.
    `never_use` has cells of entities and doors. `sticks` are tried besides 0 and full speed, with
    the signs given. `every_key` tries all 256 sets of keys, and not only those that can matter.

    `merge` is the size of a bucket in x, y and vx. Only the first state in each is followed, and
    none far above the level. What is found is then real, but may not be all, or the quickest.
    """
    if (merge and min(merge) < 1) or len(sticks) > 100 or not 0 < most_states < 2**32:
        raise ValueError("merge, sticks or most_states is out of range")
    with _opened(level, start, never_use, holding) as (job, worlds):
        size, cases = job.width * job.height, worlds.every_constants
        groups = [n for group in until or () for n in (*map(worlds.index, group), -1)]
        job.until, job.until_size = _array(c_int32, groups), len(groups)
        job.sticks, job.stick_count = _array(c_int32, sticks), len(sticks)
        job.most_frames, job.most_states = -1 if most_frames is None else most_frames, most_states
        job.every_key, job.keep_routes = every_key, routes
        # Any step gives the same results. The one between the x that occur packs them best.
        job.x_step = gcd(TILE, *(c.get(n, 0) for c in cases for n in ("speed", "acceleration")))
        if merge:
            job.merge_x, job.merge_y, job.merge_vx = merge
            job.sky = min((job.height + 2) * TILE + max(map(_highest_leap, cases)), 2**30)
        job.touched, job.stood = _array(c_int32, [-1] * size), _array(c_int32, [-1] * size)
        job.touched_by, job.stood_by = (c_uint32 * size)(), (c_uint32 * size)()
        _library().run(byref(job), start[0], start[1])
        if job.stopped >= len(_STOPS):
            raise worlds.error or MemoryError("the search ran out of memory")

        def frames_of(found: Any) -> dict[Cell, int]:
            return {worlds.cells[n]: frame for n, frame in enumerate(found[:size]) if frame >= 0}

        def routes_to(cells: Iterable[Cell], last: Any) -> dict[Cell, Route]:
            ends = cells if routes else ()
            return {at: _route(job, worlds, start, at, last[worlds.index(at)]) for at in ends}

        touched, stood, stopped = frames_of(job.touched), frames_of(job.stood), _STOPS[job.stopped]
        return Result(
            touched,
            stood,
            stopped == "exhausted" and not merge,
            0 if merge else job.frames,
            job.states,
            stopped,
            routes_to(touched, job.touched_by),
            routes_to(stood, job.stood_by),
            {
                Holding(tuple(state.items()), used): {
                    at for at in stood if _library().has_stood(byref(job), n, worlds.index(at))
                }
                for n, (state, used) in enumerate(worlds.known)
            },
        )


def play(level: Json, route: Any, holding: Holding | None = None) -> list[tuple[int, int]]:
    """The (x, y) after each frame of a route, wrapped. It ends early at a death or a refused use.

    It trusts that what the route uses is within reach.
    """
    with _opened(level, route.start, (), holding) as (job, worlds):
        steps = [
            (stick, sum(1 << _KEYS.index(key) for key in set(keys)))
            for count, stick, keys in route.inputs
            for _ in range(count)
        ]
        for frame, at in reversed(route.uses):
            thing = next(n for n, t in enumerate(worlds.things) if tuple(at[:2]) in t.cells)
            steps.insert(frame, (0, _USE + thing))
        pairs = _array(c_int32, [number for step in steps for number in step])
        played = _library().play(byref(job), route.start[0], route.start[1], pairs, len(steps))
        return [(pairs[2 * n], pairs[2 * n + 1]) for n in range(played) if steps[n][1] < _USE]


class _Thing(NamedTuple):
    cells: list[Cell]
    effect: dict[str, list[str]]
    is_door: bool


class _Worlds:
    """Numbers each combination of states and used things, as the search comes to it."""

    def __init__(self, level: Json, job: _Search) -> None:
        self.level, self.job = level, job
        self.cells = [(x, y) for y in range(job.height) for x in range(job.width)]
        self.tiles = {(x, y): level["grid"][0][-1 - y][x] for x, y in self.cells}
        movement = level["movement"]
        self.every_constants = [case["constants"] for case in (movement, *movement.get("when", ()))]
        self.most = {state["name"]: state["most"] for state in level.get("states", ())}
        effects = {kind["name"]: kind.get("effect") for kind in level["kinds"]}
        self.things = [
            _Thing([(entity["at"][0], entity["at"][1])], effect, False)
            for entity in level["entities"]
            if (effect := effects[entity["kind"]])
        ] + list(self._doors())
        self.known: list[tuple[dict[str, int], frozenset[int]]] = []
        self.constants: list[dict[str, int]] = []
        self.numbers: dict[Any, int] = {}
        self.error: BaseException | None = None

    def index(self, at: Sequence[int]) -> int:
        if (at[0], at[1]) not in self.tiles:
            raise ValueError(f"{at} is outside the level")
        return int(at[1] * self.job.width + at[0])

    def _doors(self) -> Iterator[_Thing]:
        job, tiles = self.job, self.level["tiles"]
        left = {at for at in self.cells if tiles[self.tiles[at]].get("effect")}
        while left:
            cells = [min(left)]
            left.remove(cells[0])
            for x, y in cells:
                for i, j in ((x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)):
                    at = i % job.width if job.wrap_x else i, j % job.height if job.wrap_y else j
                    if at in left and self.tiles[at] == self.tiles[x, y]:
                        left.remove(at)
                        cells.append(at)
            yield _Thing(cells, tiles[self.tiles[cells[0]]]["effect"], True)

    def number(self, state: dict[str, int], used: frozenset[int]) -> int:
        def now(record: Json, key: str) -> Any:
            cases = (c for c in record.get("when", ()) if c["state"].items() <= state.items())
            return next(cases, record)[key]

        if (key := (*state.values(), used)) not in self.numbers:
            bits = [
                sum(1 << n for n, trait in enumerate(_TRAITS) if trait in traits)
                for traits in (now(tile, "traits") for tile in self.level["tiles"])
            ]
            opened = {at for n in used if self.things[n].is_door for at in self.things[n].cells}
            traits = bytes(0 if at in opened else bits[self.tiles[at]] for at in self.cells)
            constants = now(self.level["movement"], "constants")
            values = _array(c_int32, [constants.get(name, 0) for name in _CONSTANTS])
            if _library().add_world(byref(self.job), values, traits) < 0:
                raise MemoryError("there are too many combinations of states and used things")
            self.numbers[key] = len(self.known)
            self.known.append((state, used))
            self.constants.append(constants)
        return self.numbers[key]

    def after(self, world: int, thing: int) -> int:
        """The world after using a thing, or -1 if it is used up or can't be paid for."""
        (before, used), effect = self.known[world], self.things[thing].effect
        state = dict(before)
        for name in effect.get("costs", ()):
            state[name] -= 1
        if thing in used or min(state.values()) < 0:
            return -1
        for name in effect.get("gives", ()):
            state[name] = min(state[name] + 1, self.most[name])
        for name in effect.get("toggles", ()):
            state[name] = 1 - state[name]
        return self.number(state, used | {thing} if effect.keys() - {"toggles"} else used)

    def after_or_fail(self, world: int, thing: int) -> int:
        try:
            return self.after(world, thing)
        except BaseException as error:  # It can't be raised through C.
            self.error = error
            return -2


@contextmanager
def _opened(
    level: Json, start: Sequence[int], never_use: Iterable[Sequence[int]], holding: Holding | None
) -> Iterator[tuple[_Search, _Worlds]]:
    width, height, depth = level["size"]
    if level["movement"]["kind"] != "runner" or depth != 1 or max(width, height) > 1800:
        raise ValueError("the judge takes a flat level with a runner, up to 1,800 cells each way")
    job = _Search(width, height, "x" in level["wrap"], "y" in level["wrap"])
    worlds, library = _Worlds(level, job), _library()
    if len(worlds.things) > 64:
        raise ValueError("the judge takes up to 64 doors and entities that change the state")
    banned = {(at[0], at[1]) for at in never_use}
    if strays := banned.difference(*(thing.cells for thing in worlds.things)):
        raise ValueError(f"there is nothing to use at {sorted(strays)}")
    job.entities, job.doors = (c_uint64 * len(worlds.cells))(), (c_uint64 * len(worlds.cells))()
    for number, thing in enumerate(worlds.things):
        for at in thing.cells if banned.isdisjoint(thing.cells) else ():
            (job.doors if thing.is_door else job.entities)[worlds.index(at)] |= 1 << number
    job.longest_coyote = max(constants.get("coyote", 0) for constants in worlds.every_constants)
    job.use = _UseCallback(worlds.after_or_fail)
    try:
        if not library.open_search(byref(job)):
            raise MemoryError("the search ran out of memory")
        state = {s["name"]: s["start"] for s in level.get("states", ())}
        worlds.number(*((dict(holding.state), holding.used) if holding else (state, frozenset())))
        if not library.fits(byref(job), *worlds.cells[worlds.index(start)]):
            raise ValueError(f"the body overlaps a wall or a deadly cell at {start}")
        yield job, worlds
    finally:
        library.close_search(byref(job))


def _route(job: _Search, worlds: _Worlds, start: Sequence[int], end: Cell, last: int) -> Route:
    codes = []
    while last:
        last, code = job.links[2 * last : 2 * last + 2]
        codes.append(code)
    frames: list[tuple[int, str]] = []
    world, uses = 0, []
    for code in reversed(codes):
        if code >= _USE:
            world = worlds.after(world, code - _USE)
            x, y = worlds.things[code - _USE].cells[0]
            uses.append((len(frames), (x, y, 0)))
            continue
        speed = worlds.constants[world]["speed"]
        stick = (-speed, 0, speed, *job.sticks[: job.stick_count])[code >> 8]
        keys = "".join(key for n, key in enumerate(_KEYS) if code >> n & 1)
        frames.append((max(-speed, min(stick, speed)), keys))
    inputs = tuple((len(list(run)), *held) for held, run in groupby(frames))
    return Route((start[0], start[1], 0), (*end, 0), len(frames), inputs, tuple(uses))


def _highest_leap(constants: dict[str, int]) -> int:
    launch, spring = constants.get("launch", 0), constants.get("spring", 0)
    squares = max(launch, spring) ** 2 + (constants.get("air_jumps", 0) + 1) * launch**2
    return squares // max(constants.get("gravity", 0), 1) // 2


def _array(kind: Any, values: Sequence[int]) -> Any:
    return (kind * len(values))(*values)


@cache
def _library() -> ctypes.CDLL:
    source = Path(__file__).with_suffix(".c")
    digest = hashlib.sha256(source.read_bytes()).hexdigest()[:16]
    built = _CACHE / f"exhaustive-{platform.system()}-{platform.machine()}-{digest}.so"
    if not built.exists():
        _CACHE.mkdir(parents=True, exist_ok=True)
        # Processes that start together each compile a copy, and the renaming is atomic.
        with tempfile.TemporaryDirectory(dir=_CACHE) as folder:
            fresh = Path(folder, built.name)
            subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-o", fresh, source], check=True)
            fresh.replace(built)
    return ctypes.CDLL(str(built))
