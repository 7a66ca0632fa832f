"""Joining blocks socket to socket. A socket is a jigsaw block, as in the game's own structures."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array, Vec, vec
from levelc.base import limits
from levelc.base.errors import InputError
from levelc.expand.call import Call, operation
from levelc.expand.operations.writes import draw
from levelc.expand.scope import Scope
from levelc.language.blocks import as_value
from levelc.language.drawings import Drawing, Mark, Shape
from levelc.minecraft.rotation import STEPS
from levelc.model.block import parse
from levelc.model.selection import Op

USUAL_PIECES = 12


class _Socket(NamedTuple):
    at: Vec
    beyond: Vec  # The cell that it faces.
    name: str
    target: str


class _SocketedBlock(NamedTuple):
    drawing: Drawing
    shape: Shape  # With each socket as it ends up.
    sockets: list[_Socket]

    @property
    def size(self) -> Vec:
        return self.shape.width, self.shape.height, self.shape.depth


def _facing(mark: Mark, shape: Shape, drawing: Drawing, orientation: str) -> Vec:
    if orientation:
        return STEPS[orientation.partition("_")[0]]
    ends = {"west": mark.x == 0, "east": mark.x == shape.width - 1}
    ends |= {"north": mark.z == 0, "south": mark.z == shape.depth - 1}
    if sum(ends.values()) != 1:
        message = f"a socket of `{drawing.name}` isn't in one side, so it needs a direction"
        raise InputError(message, drawing.span, ["for example: jigsaw.east_up"])
    return STEPS[max(ends, key=ends.__getitem__)]


def _piece(drawing: Drawing, version: str) -> _SocketedBlock:
    shape, marks, sockets = drawing.shapes[0], [], []
    for mark in shape.marks:
        name = mark.write.args[0] if mark.write and mark.write.op == Op.TILE else ""
        if not name.startswith("jigsaw"):
            marks.append(mark)
            continue
        block, at = parse(name), (mark.x, mark.y, mark.z)
        beyond = vec(np.add(at, _facing(mark, shape, drawing, block.get("orientation"))))
        sockets.append(_Socket(at, beyond, *(block.held.get(k, "") for k in ("name", "target"))))
        final = parse(block.held.get("final_state") or "air")
        if final.id != "structure_void":
            marks.append(mark._replace(write=as_value(final, version)))
    if not (sockets and shape.depth):
        hint = 'draw a `plan` with a key for one, such as "+" = jigsaw'
        raise InputError(f"`{drawing.name}` has no socket to join it by", drawing.span, [hint])
    return _SocketedBlock(drawing, shape._replace(marks=tuple(marks)), sockets)


def _meetings(call: Call, piece: _SocketedBlock, open_: _Socket) -> Iterator[tuple[Scope, _Socket]]:
    """The ways to lay a piece so that one of its sockets faces an open one."""
    turned = Scope((0, 0, 0), (1, 1, 1), call.scope.axes, None, call.scope.copying)
    for _ in range(4):
        turned = turned.turned(0, 2)._replace(origin=(0, 0, 0))
        for socket in piece.sockets:
            origin = vec(np.subtract(open_.beyond, turned.world(socket.at)))
            scope = turned._replace(origin=origin, size=piece.size)
            names_agree = not (open_.target and socket.name) or open_.target == socket.name
            if names_agree and scope.world(socket.beyond) == open_.at:
                yield scope, socket


def _fitting(
    call: Call, pieces: list[_SocketedBlock], open_: _Socket, room: Array
) -> tuple[_SocketedBlock, Scope, _Socket] | None:
    weights = [piece.drawing.weight for piece in pieces]
    while any(weights):
        call.expander.spend()
        weights[index := call.dice.weighted(weights)] = 0
        ways = _meetings(call, pieces[index], open_)
        if fits := [way for way in ways if room[call.canvas.numbers(way[0])].all()]:
            return pieces[index], *fits[call.dice.below(len(fits))]
    return None


@operation(
    "join(Shaft, Tunnel, Bend, times = 12, cap = stone) { region gallery }",
    ("*blocks", "times?", "cap?"),
    braces="body",
    idle="",
)
def join(call: Call) -> None:
    """The first block goes in the middle, and the others grow from it, breadth first."""
    canvas = call.canvas
    if not (version := canvas.setting.minecraft):
        raise InputError("sockets are for Minecraft", hints=["add the line `use minecraft`"])
    drawings = call.need("blocks", lambda value: call.drawings(value, "block"))
    first, *others = (_piece(drawing, version) for drawing in drawings)
    if (most := call.get("times", call.amount, USUAL_PIECES)) > limits.ROOMS:
        raise InputError(f"`join` can't lay more than {limits.ROOMS} pieces")
    room = np.zeros(canvas.tiles.codes.size + 1, dtype=bool)
    room[canvas.cells_of(call.scope)] = True
    start = call.scope.box(call.aligned(first.size, ("middle",)), first.size)
    call.expander.note_fit(
        first.drawing, fits := bool(room[canvas.numbers(start)].all()), call.scope
    )
    laid, waiting, unjoined = list[Scope](), deque[tuple[Scope, _Socket]](), []

    def lay(piece: _SocketedBlock, scope: Scope, used: _Socket | None) -> None:
        room[canvas.numbers(scope)] = False
        call.note_use(piece.drawing)
        draw(call, piece.shape, scope)
        laid.append(scope)
        waiting.extend((scope, socket) for socket in piece.sockets if socket != used)

    if fits and most:
        lay(first, start, None)
    while waiting:
        scope, socket = waiting.popleft()
        open_ = socket._replace(at=scope.world(socket.at), beyond=scope.world(socket.beyond))
        if len(laid) < most and (found := _fitting(call, others or [first], open_, room)):
            lay(*found)
            ends = (scope.box(socket.at, (1, 1, 1)), scope.box(socket.beyond, (1, 1, 1)))
            canvas.note_passage(np.concatenate([canvas.cells_of(end) for end in ends]), scope)
        else:
            unjoined.append(_facing_in(scope, socket))
    if len(laid) == 1 < most:
        call.idle = (
            f"this joined nothing to `{first.drawing.name}`: {_obstacle(call, first, others)}"
        )
    call.run_each(laid)
    if (cap := call.value("cap")) is not None:
        for scope in unjoined:
            call.expander.apply(cap, call.frame._replace(scope=scope), call.step.span)


def _obstacle(call: Call, first: _SocketedBlock, others: list[_SocketedBlock]) -> str:
    """Why no piece could be laid against the first."""
    start, pieces = call.scope.box((0, 0, 0), first.size), others or [first]
    opened = [s._replace(at=start.world(s.at), beyond=start.world(s.beyond)) for s in first.sockets]

    def meets(sockets: list[_Socket]) -> bool:
        return any(next(_meetings(call, piece, s), None) for piece in pieces for s in sockets)

    if meets(opened):
        return "the scope has no room for another block"
    if meets([socket._replace(target="") for socket in opened]):
        targets = ", ".join(sorted({f'"{socket.target}"' for socket in opened}))
        return f"no socket is named {targets}"
    return "no socket can be turned to face one of its own"


def _facing_in(scope: Scope, socket: _Socket) -> Scope:
    """The socket's cell, turned as a face is: with z leading into its piece."""
    cell = scope.box(socket.at, (1, 1, 1))
    for _ in range(4):
        if (cell := cell.turned(0, 2)).world((0, 0, -1)) == scope.world(socket.beyond):
            break
    return cell
