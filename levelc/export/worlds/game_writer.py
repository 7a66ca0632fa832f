"""Placing a level's changes in the running game that it was built on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby, islice
from typing import Any, NamedTuple

import numpy as np

from levelc.algorithms.grid import Array, Vec, vec
from levelc.base.errors import InputError, printable
from levelc.export.worlds.edits import Edits, canonical
from levelc.export.worlds.entity_writer import move_in_game
from levelc.minecraft import nbt
from levelc.minecraft.catalogue import entry_of, tile_of
from levelc.minecraft.items import bare
from levelc.minecraft.kept_contents import is_same_block, keeps_contents, showing_contents
from levelc.model.block import Block
from levelc.model.level import Level
from levelc.model.site import Area
from levelc.sources.worlds.gdmc import Game, Unanswered
from levelc.sources.worlds.source import Excerpt

BATCH = 2048
BUILD_AGAIN = "build again"
# Even with no block updates, a block that falls or flows starts to as soon as it is placed.
_SOLID, _CLEARED, _FALLING, _ATTACHED, _WET, _MOB = range(6)
_FALLS = (
    *("sand", "gravel", "_concrete_powder", "anvil", "scaffolding", "dragon_egg", "dripstone"),
    "sulfur_spike",
)
_REPLACE = "/blocks?doBlockUpdates=false&spawnDrops=false"
# The same flags but the one against drops, which makes the mod empty the block that is there.
_CHANGE_STATE = "/blocks?doBlockUpdates=false&customFlags=0010010"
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


class _Batch(NamedTuple):
    path: str
    pieces: list[Piece]
    requests: list[dict[str, Any]]


def _block_at(now: Excerpt, at: Vec) -> Block:
    x, y, z = np.subtract(at, now.origin).tolist()
    return canonical(now.palette[now.grid[x, y, z]] if 0 <= y < now.grid.shape[1] else "air")


def _check_unchanged(now: Excerpt, edits: Edits) -> None:
    """A cell may hold what it held, what is to be placed, or what the weather has put there."""
    level = edits.level
    for x, y, z in edits.differences(now).tolist():
        cell = vec(np.subtract((x, y, z), level.origin))
        if level.grid[cell] != edits.base[cell]:
            found = _block_at(now, (x, y, z)).id
            expected = (edits.before(int(grid[cell])).id for grid in (edits.base, level.grid))
            if found not in (*expected, *_PASSING) and entry_of(found).form not in _PASSING_FORMS:
                raise InputError(
                    f"{found} has appeared at {(x, y, z)} since the level was built, so nothing "
                    "was placed",
                    hints=[BUILD_AGAIN],
                )


def _look_again(game: Game, edits: Edits) -> tuple[dict[Vec, Block], Array]:
    """Checks the game as it is now.

    Gives the blocks there that must keep their contents, and which changes are made already.
    """
    if not len(edits.at):
        return {}, np.zeros(0, bool)
    filled: set[Vec] = set()
    now = game.read(edits.changed_area, filled)
    _check_unchanged(now, edits)
    kept, is_made = {}, edits.made_in(now)
    changes = zip(map(tuple, edits.at.tolist()), edits.old, edits.new, is_made, strict=True)
    for at, old, new, _ in (change for change in changes if change[0] in filled and not change[3]):
        found, after = _block_at(now, at), edits.after(new)
        # One that wasn't there before is from an earlier try, and may have been used since.
        is_placed = is_same_block(found, after) and not is_same_block(edits.before(old), after)
        if is_placed or keeps_contents(found, after):
            if not game.can_keep_contents:
                raise InputError(
                    f"this release of GDMC-HTTP would empty the {found.id} at {at}, so nothing "
                    "was placed",
                    hints=["use release 1.2.3 of the mod or later, or paste the level as .schem"],
                )
            kept[at] = found
    return kept, is_made


def _batches(edits: Edits, version: str, kept: dict[Vec, Block], wanted: Array) -> Iterator[_Batch]:
    """The game places a batch in any order, so none holds a block with one that it waits for."""
    requests, phases = dict[int, dict[str, Any]](), dict[int, int]()
    for tile in np.unique(edits.new).tolist():
        block, entity = edits.block(tile, version)
        data = {"data": nbt.as_command(entity[1])} if entity and entity[1] else {}
        state = {"state": dict(block.properties)} if block.properties else {}
        requests[tile], phases[tile] = {"id": block.id, **state, **data}, _phase(block)
    pieces = []
    for (x, y, z), tile in zip(edits.at[wanted].tolist(), edits.new[wanted].tolist(), strict=True):
        path, request = _REPLACE, requests[tile]
        if (x, y, z) in kept:  # Any data would take the place of all that it holds.
            block = showing_contents(kept[x, y, z], edits.block(tile, version).block)
            path, request = _CHANGE_STATE, {"id": block.id, "state": dict(block.properties)}
        order = phases[tile], y * (phases[tile] == _FALLING), path
        pieces.append((order, Piece((x, y, z), bare(request["id"])), request))
    pieces.sort(key=lambda entry: (entry[0], entry[1].at[1]))
    for mob in edits.mobs(version):
        position = dict(zip("xyz", (f"{a:.4f}" for a in mob.position), strict=True))
        request = {"id": mob.id, **position, "data": nbt.as_command(mob.data)}
        pieces.append(((_MOB, 0, "/entities"), Piece(mob.cell, bare(mob.id), True), request))
    for (*_, path), group in groupby(pieces, lambda entry: entry[0]):
        while batch := list(islice(group, BATCH)):
            yield _Batch(path, [entry[1] for entry in batch], [entry[2] for entry in batch])


def _send(game: Game, batch: _Batch) -> list[Piece]:
    """Status 0 with no message means that the block was there already."""
    path, pieces, requests = batch
    body = [
        dict(zip("xyz", piece.at, strict=True)) | request
        for piece, request in zip(pieces, requests, strict=True)
    ]
    replies, answered = game.server.ask_json("PUT", path, body), []
    with game.server.blamed_for(path):
        for piece, reply in zip(pieces, replies, strict=True):
            status, why = reply["status"], str(reply.get("message", ""))[:200]
            if piece.is_mob:
                # The message of a success is the UUID, and a twin is this mob from an earlier try.
                why = "" if status == 1 or why == _TWIN else why or "no reason given"
            answered.append(piece._replace(why=why))
    return answered


def place(level: Level, report: Callable[[int, int], object] = max) -> Placement:
    """`report` is told how many pieces are done, of how many.

    Blocks that an earlier try placed count as placed, and aren't sent again.
    """
    site = level.base.site if level.base else None
    if site is None or site.gdmc is None:
        raise InputError(
            "this level isn't built on a running game", hints=["build it with gdmc=ADDRESS"]
        )
    edits = Edits(level)
    game = Game(site.gdmc, site.area or Area(0, 0, 0, 0))  # The build area no longer matters.
    kept, is_made = _look_again(game, edits)
    batches = list(_batches(edits, game.version, kept, ~is_made))
    move_in_game(game, edits)
    earlier = [
        Piece((x, y, z), bare(edits.block(tile, game.version).block.id))
        for (x, y, z), tile in zip(
            edits.at[is_made].tolist(), edits.new[is_made].tolist(), strict=True
        )
    ]
    total = len(earlier) + sum(len(batch.pieces) for batch in batches)
    placement = Placement(earlier, [], [], [])
    for number, batch in enumerate(batches):
        try:
            for piece in _send(game, batch):
                (placement.refused if piece.why else placement.placed).append(piece)
        except (InputError, KeyboardInterrupt) as error:
            was_sent = isinstance(error, Unanswered | KeyboardInterrupt)
            placement.unknown.extend(batch.pieces if was_sent else ())
            placement.unsent.extend(p for rest in batches[number + was_sent :] for p in rest.pieces)
            if isinstance(error, InputError):
                raise PlacementError(error.diagnostic.message, placement) from None
            error.add_note("\n".join(placement.account()))
            raise
        report(len(placement.placed) + len(placement.refused), total)
    try:
        move_in_game(game, edits, is_built=True)
    except InputError as error:
        raise PlacementError(error.diagnostic.message, placement) from None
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
