"""Placing a level's changes in the running game that it was built on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby, islice
from typing import Any, NamedTuple

import numpy as np

from levelc.errors import InputError, printable
from levelc.land.edits import Edits, canonical
from levelc.land.gdmc import Game, Unanswered
from levelc.level.grid import Vec, vec
from levelc.level.model import Level
from levelc.level.site import Area
from levelc.minecraft import nbt
from levelc.minecraft.block import Block
from levelc.minecraft.catalogue import entry_of, tile_of
from levelc.minecraft.items import bare

BATCH = 2048
# Even with no block updates, a block that falls or flows starts to as soon as it is placed.
_SOLID, _CLEARED, _FALLING, _ATTACHED, _WET, _MOB = range(6)
_FALLS = ("sand", "gravel", "_concrete_powder", "anvil", "scaffolding", "dragon_egg", "dripstone")
# What comes and goes by itself in a running game.
_PASSING_FORMS = ("none", "liquid", "plant", "tall_plant", "film", "layers", "flame")
_PASSING = ("dirt", "grass_block", "ice", "bamboo", "cactus")
_TWIN = "Entity with this UUID already exists"
_SHOWN = 8


class Piece(NamedTuple):
    """A block or a mob, in world coordinates. `why` is the game's reason for refusing it."""

    at: Vec
    id: str
    is_mob: bool = False
    why: str = ""


class Placement(NamedTuple):
    """What became of each piece. The game never said whether it placed those that are `unknown`."""

    placed: list[Piece]
    refused: list[Piece]
    unknown: list[Piece]
    unsent: list[Piece]

    def account(self) -> list[str]:
        lines = [f"placed {_counted(self.placed)}"]
        if self.refused:
            lines.append(f"the game refused {_counted(self.refused)}")
            lines += [f"{p.id} at {p.at}: {p.why}" for p in self.refused[:_SHOWN]]
            rest = Counter(piece.id for piece in self.refused[_SHOWN:])
            lines += [f"and {count:,} more of {id}" for id, count in rest.most_common(_SHOWN)]
        for pieces, fate in ((self.unknown, "may have been placed"), (self.unsent, "never sent")):
            if pieces:
                low, high = (vec(end([p.at for p in pieces], axis=0)) for end in (np.min, np.max))
                lines.append(f"{fate}: {_counted(pieces)}, from {low} to {high}")
        return lines


def _counted(pieces: list[Piece]) -> str:
    mobs = sum(piece.is_mob for piece in pieces)
    counts = {"block": len(pieces) - mobs, "mob": mobs}
    return " and ".join(f"{count:,} {word}{'s' * (count != 1)}" for word, count in counts.items())


def _phase(block: Block) -> int:
    block = block._replace(id=bare(block.id))
    form = entry_of(block.id).form
    if form == "liquid" or block.get("waterlogged") == "true":
        return _WET
    if block.id.endswith(_FALLS):
        return _FALLING
    if form == "none":
        return _CLEARED
    return _SOLID if "solid" in tile_of(block).traits else _ATTACHED


def _check_unchanged(game: Game, edits: Edits) -> None:
    """A cell may hold what it held, what is to be placed, or what the weather has put there."""
    if not len(edits.at):
        return
    (x0, _, z0), (x1, _, z1) = edits.at.min(axis=0).tolist(), edits.at.max(axis=0).tolist()
    now, level = game.read(Area(x0, z0, x1, z1)), edits.level
    for x, y, z in edits.differences(now).tolist():
        cell = vec(np.subtract((x, y, z), level.origin))
        if level.grid[cell] != edits.base[cell] and y - now.origin[1] < now.grid.shape[1]:
            found = canonical(now.palette[now.grid[x - x0, y - now.origin[1], z - z0]]).id
            expected = (edits.before(int(grid[cell])).id for grid in (edits.base, level.grid))
            if found not in (*expected, *_PASSING) and entry_of(found).form not in _PASSING_FORMS:
                raise InputError(
                    f"{found} has appeared at {(x, y, z)} since the level was built, so nothing "
                    "was placed",
                    hints=["build again"],
                )


def _batches(edits: Edits, version: str) -> Iterator[list[tuple[Piece, dict[str, Any]]]]:
    """The game places a batch in any order, so none holds a block with one that it waits for."""
    requests, phases = dict[int, dict[str, Any]](), dict[int, int]()
    for tile in np.unique(edits.new).tolist():
        block, entity = edits.block(tile, version)
        data = {"data": nbt.as_command(entity[1])} if entity and entity[1] else {}
        state = {"state": dict(block.properties)} if block.properties else {}
        requests[tile], phases[tile] = {"id": block.id, **state, **data}, _phase(block)
    pieces = [
        ((phases[tile], y * (phases[tile] == _FALLING)), Piece((x, y, z), ""), requests[tile])
        for (x, y, z), tile in zip(edits.at.tolist(), edits.new.tolist(), strict=True)
    ]
    pieces.sort(key=lambda entry: (entry[0], entry[1].at[1]))
    for mob in edits.mobs(version):
        position = dict(zip("xyz", (f"{a:.4f}" for a in mob.position), strict=True))
        request = {"id": mob.id, **position, "data": nbt.as_command(mob.data)}
        pieces.append(((_MOB, 0), Piece(mob.cell, "", True), request))
    for _, group in groupby(pieces, lambda entry: entry[0]):
        while batch := list(islice(group, BATCH)):
            yield [(piece._replace(id=bare(ask["id"])), ask) for _, piece, ask in batch]


def _send(game: Game, batch: list[tuple[Piece, dict[str, Any]]]) -> list[Piece]:
    """Status 0 with no message means that the block was there already."""
    is_mob = batch[0][0].is_mob
    path = "/entities" if is_mob else "/blocks?doBlockUpdates=false&spawnDrops=false"
    body = [dict(zip("xyz", piece.at, strict=True)) | request for piece, request in batch]
    replies, answered = game.server.ask_json("PUT", path, body), []
    try:
        for (piece, _), reply in zip(batch, replies, strict=True):
            status, why = reply["status"], str(reply.get("message", ""))[:200]
            if is_mob:
                # The message of a success is the UUID, and a twin is this mob from an earlier try.
                why = "" if status == 1 or why == _TWIN else why or "no reason given"
            answered.append(piece._replace(why=why))
    except (ValueError, TypeError, KeyError, AttributeError):
        raise game.server.nonsense(path) from None
    return answered


def place(level: Level, report: Callable[[int, int], object] = max) -> Placement:
    """`report` is told how many pieces are done, of how many."""
    site = level.base.site if level.base else None
    if site is None or site.gdmc is None:
        raise InputError(
            "this level isn't built on a running game", hints=["build it with gdmc=ADDRESS"]
        )
    edits = Edits(level)
    game = Game(site.gdmc, site.area or Area(0, 0, 0, 0))  # The build area no longer matters.
    batches = list(_batches(edits, game.version))
    _check_unchanged(game, edits)
    placement, total = Placement([], [], [], []), sum(map(len, batches))
    for number, batch in enumerate(batches):
        try:
            for piece in _send(game, batch):
                (placement.refused if piece.why else placement.placed).append(piece)
        except (InputError, KeyboardInterrupt) as error:
            was_sent = isinstance(error, Unanswered | KeyboardInterrupt)
            placement.unknown.extend(piece for piece, _ in batch if was_sent)
            placement.unsent.extend(p for rest in batches[number + was_sent :] for p, _ in rest)
            if isinstance(error, InputError):
                raise PlacementError(error.diagnostic.message, placement) from None
            error.add_note("\n".join(placement.account()))
            raise
        report(len(placement.placed) + len(placement.refused), total)
    if placement.refused:
        raise PlacementError("not all of the level could be placed", placement)
    return placement


class PlacementError(InputError):
    """A level is only partly in the game. Placing the same level again is safe."""

    def __init__(self, message: str, placement: Placement) -> None:
        super().__init__(message)
        self.placement = placement

    def __str__(self) -> str:
        lines = (f"  {printable(line)}" for line in self.placement.account())
        return "\n".join([super().__str__(), *lines])
