"""A player who tries random inputs in the second simulator, and goes on from the least tried places."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Iterator
from copy import copy
from typing import NamedTuple

from judges.machines import MachineRunner
from judges.side_view import TILE, Cell, Map

Inputs = tuple[tuple[int, int, str], ...]


class Play(NamedTuple):
    body: MachineRunner
    inputs: Inputs


class Found(NamedTuple):
    """The first frame at which it touched or stood in each cell, with the inputs."""

    touched: dict[Cell, tuple[int, Inputs]]
    stood: dict[Cell, tuple[int, Inputs]]
    rested: set[Cell]  # Unhurt, it stood still there with the stick let go.
    plays: list[Inputs]  # Those that end in death too.


def bodies(level: Map, start: Cell, inputs: Inputs) -> Iterator[MachineRunner]:
    """The same body at the start and after each frame, until it dies."""
    yield (body := MachineRunner(copy(level), *start))
    for frames, stick, keys in inputs:
        for _ in range(frames):
            body.level.press_plates(body.cells())
            if not body.frame(stick, keys):
                return
            yield body


def _held(dice: random.Random, speed: int) -> tuple[int, int, str]:
    if dice.random() < 0.12:
        return dice.choice([3, 10, 25, 50]), 0, ""
    stick = dice.choice([-speed, speed] * 4 + [0, 0, dice.randint(-speed, speed)])
    chances = {"J": 0.4, "L": 0.5, "U": 0.25, "E": 0.25} | dict.fromkeys("RAWXGDCK", 0.15)
    keys = "".join(key for key, chance in chances.items() if dice.random() < chance)
    return dice.choice([1, 2, 4, 7, 12, 20]), stick, keys


def explore(level: Map, start: Cell, frames: int, seed: int = 0) -> Found:
    """It keeps the quickest play to each half cell, and a recent one, which has waited longer."""
    dice, found = random.Random(seed), Found({}, {}, set(), [])
    first = Play(MachineRunner(copy(level), *start), ())
    first.body.level.press_plates(first.body.cells())
    kept, tries = {(): first}, Counter[tuple]()
    while frames > 0:
        tries[key := min(dice.choices(list(kept), k=4), key=tries.__getitem__)] += 1
        body, inputs, alive = copy(kept[key].body), kept[key].inputs, True
        for count, stick, keys in (_held(dice, level.constants["speed"]) for _ in range(4)):
            before = inputs
            for n in range(1, count + 1):
                frames, inputs = frames - 1, (*before, (n, stick, keys))
                if not (alive := body.frame(stick, keys)):
                    break
                _record(found, body, inputs)
                body.level.press_plates(body.cells())
            if not alive:
                break
            x, y = body.x * 2 // TILE, body.y * 2 // TILE
            x, y = (n % (2 * size) for n, size in ((x, level.width), (y, 2 * level.height)))
            key = (x, y, body.stood, len(body.vanished), *body.level.state.values())
            if key not in kept or body.clock < kept[key].body.clock:
                kept[key] = Play(copy(body), inputs)
            elif body.stood and body.clock < 600:
                kept[*key, "recent"] = Play(copy(body), inputs)
        found.plays.append(inputs)
    return found


def _record(found: Found, body: MachineRunner, inputs: Inputs) -> None:
    level, place = body.level, body.level.wrapped(*body.place())
    stands = body.stood and not body.riding and (body.on_slope or not body.y % TILE)
    stands = stands and place in level.tiles and level.is_place(*place)
    for frames, cells in ((found.touched, body.cells()), (found.stood, [place] * stands)):
        for cell in (level.wrapped(*cell) for cell in cells):
            if cell in level.tiles and body.clock < frames.get(cell, (body.clock + 1,))[0]:
                frames[cell] = body.clock, inputs
    if (
        stands
        and not body.vx
        and not inputs[-1][1]
        and (level.constants["endures"] or not body.hurt)
    ):
        found.rested.add(place)
