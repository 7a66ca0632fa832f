"""Operations that grow a graph of rooms and lay it out, and that join regions."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial

import numpy as np

from levelc.algorithms.grid import AXES
from levelc.base import limits
from levelc.base.errors import InputError
from levelc.expand.call import SIDES, Call, operation
from levelc.expand.drawn_rooms import Room, lay_out_blocks
from levelc.expand.embedding import RoomNode, Slot, embed
from levelc.expand.expander import DraftFailed
from levelc.expand.operations.choices import described, leave_open
from levelc.expand.operations.structure import region_names
from levelc.expand.operations.writes import AIR_TILE
from levelc.expand.passages import HEADINGS, Heading, Passage, Passages, floor_of
from levelc.language import values as v
from levelc.language.drawings import Drawing
from levelc.language.values import Named, Value
from levelc.solve.choice import OPTIONAL, SPARE

_WAYS: dict[str, tuple[Heading, ...]] = {
    **{side: ((axis, 2 * end - 1),) for axis in (0, 1) for end, side in enumerate(SIDES[axis])},
    **{AXES[axis]: ((axis, 1), (axis, -1)) for axis in (0, 1)},
}
USUAL_REACH = 6
_FOR_BLOCKS = ("exits", "cap", "loops", "choices")
_NEEDS_BLOCKS = "it is for rooms that are given blocks, as in `room(caves)`"


@dataclass
class _RoomGraph:
    via: Value
    guard: int
    rooms: list[Room] = field(default_factory=list)
    spares: list[Room] = field(default_factory=list)
    last: int | None = None


def _room_graph(call: Call) -> _RoomGraph:
    graph = call.expander.room_graph
    if not isinstance(graph, _RoomGraph):
        hint = "for example: layout(12, 10) { room Start  room Hall }"
        raise InputError(f"`{call.step.name}` belongs among the steps of a `layout`", hints=[hint])
    if graph.guard != call.canvas.choices.guard:
        raise InputError("the solver can choose what is in a room, but not which rooms there are")
    return graph


def _is_drawn(value: Value) -> bool:
    return v.is_list(value) or (isinstance(value, Named) and value.kind == "block")


def _passage_size(call: Call) -> tuple[int, int]:
    """Its width and, among blocks, its height."""
    if call.scope.copying:
        raise InputError(f"`{call.step.name}` works outside any `mirror`, `copies` or `turns`")
    size = call.get("wide", call.amount, 1), call.get("tall", call.amount, 2)
    if min(size) < 1:
        raise InputError("a passage is at least 1 wide and 1 tall")
    return size


def _record(call: Call, passage: Passage) -> None:
    cells = call.canvas.cells_of(passage.scope)
    call.canvas.regions.connect(cells, passage.scope.axes[0], passage[:2])


@operation(
    "room(via = Lock) { Hall }",
    ("blocks?", "via?", "cap?", "loops?"),
    (tuple(_WAYS), (SPARE,)),
    braces="body",
    idle="",
    draws="blocks",
)
def room(call: Call) -> None:
    graph = _room_graph(call)
    if len(graph.rooms) >= limits.ROOMS:
        raise InputError(f"a layout can't have more than {limits.ROOMS} rooms")
    if graph.last is None and (graph.rooms or SPARE in call.words):
        raise InputError(
            "this room is joined to no other", hints=["put a `room` before the `branch`"]
        )
    node = RoomNode(graph.last, next((_WAYS[w] for w in call.words if w in _WAYS), HEADINGS))
    depth = 0 if graph.last is None else graph.rooms[graph.last].depth + 1
    given, via, blocks = call.value("blocks"), call.value("via", graph.via), list[Drawing]()
    if given is not None and call.step.body and "via" not in call.given and not _is_drawn(given):
        via = given  # A rule or a tile may come first, with no name.
    elif given is not None:
        blocks = call.need("blocks", lambda _: call.drawings(given, "block"))
    if not blocks:
        call.refuse(_FOR_BLOCKS, _NEEDS_BLOCKS)
        if SPARE in call.words:
            raise InputError("a `spare` room needs blocks", hints=["as in `room spare (caves)`"])
    if graph.rooms and bool(blocks) != bool(graph.rooms[0].blocks):
        raise InputError("either every room of a layout is given blocks, or none is")
    if SPARE in call.words:
        graph.spares.append(Room(call, node, via, depth, blocks))
    else:
        graph.last = len(graph.rooms)
        graph.rooms.append(Room(call, node, via, depth, blocks))


@operation("branch { room Vault }", braces="body")
def branch(call: Call) -> None:
    graph = _room_graph(call)
    fork = graph.last
    call.run(call.scope)
    graph.last = fork


@operation(
    "layout(12, 6, via = Door) { times 3 room Hall }",
    ("width", "height", "via?", "wide?", "tall?", *(f"{name}?" for name in _FOR_BLOCKS)),
    braces="body",
)
def layout(call: Call) -> None:
    size, expander = _passage_size(call), call.expander
    _, deep = call.canvas.room_geometry.plan_axes
    graph = _RoomGraph(call.value("via"), call.canvas.choices.guard)
    outer, expander.room_graph = expander.room_graph, graph
    call.run(call.scope)
    expander.room_graph = None
    if not (rooms := graph.rooms):
        raise InputError("nothing in this layout makes a `room`")
    width = call.need("width", partial(call.length, axis=0))
    height = call.need("height", partial(call.length, axis=deep))
    if rooms[0].blocks:
        if not min(width, height):
            raise InputError("a slot is at least 1 cell each way")
        lay_out_blocks(call, rooms, graph.spares, (width, height))
        expander.room_graph = outer
        return
    call.refuse(_FOR_BLOCKS, _NEEDS_BLOCKS)
    columns, rows = call.scope.size[0] // max(1, width), call.scope.size[deep] // max(1, height)
    slots = None
    if min(width, height) and len(rooms) <= columns * rows:
        slots = embed([room.node for room in rooms], columns, rows, call.dice)
    if slots is None:
        message = f"{len(rooms)} rooms couldn't be laid out in {columns} by {rows} slots"
        hint = "leave a third of the slots spare, and give no room more than three others"
        raise DraftFailed(message, call.step.span, [hint])
    # The slots in use go in the middle of the scope.
    xs, ys = zip(*slots, strict=True)
    left = (call.scope.size[0] - width * (min(xs) + max(xs) + 1)) // 2
    near = (call.scope.size[deep] - height * (min(ys) + max(ys) + 1)) // 2
    headings, regions = list[Heading](), list[int]()
    for room, (x, y) in zip(rooms, slots, strict=True):
        before = slots[room.node.parent] if room.node.parent is not None else (x - 1, y)
        axis, sign = _heading(before, (x, y))
        scope = call.scope.slab(0, left + x * width, width).slab(deep, near + y * height, height)
        world_axis, world_sign = call.scope.axes[axis * deep]
        headings.append((min(world_axis, 1), world_sign * sign))
        regions.append(len(call.canvas.regions.all))
        names = {"index": room.depth, "parts": 1 + max(other.depth for other in rooms)}
        room.call.run(scope.flipped(0) if (axis, sign) == (0, -1) else scope, names=names)
        made = call.canvas.regions.all[regions[-1] :]
        if not made or made[0][1] != graph.guard:
            hint = "for example: room inset 1 region hall air"
            raise InputError(
                "a room must name the `region` that passages lead to", room.call.step.span, [hint]
            )
    passages = Passages(call.canvas, call.scope, regions, *size)
    for room, region, heading in list(zip(rooms, regions, headings, strict=True))[1:]:
        first, span = regions[room.node.parent or 0], room.call.step.span
        passage = passages.find(first, region, [heading], 2 * (width + height), room.call.dice)
        if passage is None:
            hint = "leave a cell of wall between rooms, and open cells along their sides"
            raise DraftFailed("no passage leads to this room from the one before", span, [hint])
        _record(call, passage)
        via = AIR_TILE if room.via is None else room.via
        expander.apply(via, room.call.frame._replace(scope=passage.scope), span)
    expander.room_graph = outer


def _heading(start: Slot, end: Slot) -> Heading:
    return (0, end[0] - start[0]) if start[1] == end[1] else (1, end[1] - start[1])


def _regions(call: Call, value: Value) -> list[int]:
    """Those of the selected names that lie in the scope."""
    names = region_names(value)
    inside = np.zeros(call.canvas.tiles.codes.size, dtype=bool)
    inside[call.canvas.cells_of(call.scope)] = True
    return [
        number
        for number, (region, there) in enumerate(call.canvas.regions.all)
        if there and region.name in names and inside[region.cells].all()
    ]


@operation(
    "connect(hall, reach = 6) { air }",
    ("from", "to?", "reach?", "wide?", "times?", "tall?"),
    ((OPTIONAL,),),
    braces="body",
    idle="this found no two unjoined regions within reach, with open cells facing",
)
def connect(call: Call) -> None:
    sources = call.need("from", partial(_regions, call))
    targets = call.get("to", partial(_regions, call), sources)
    reach, left = call.get("reach", call.amount, USUAL_REACH), call.get("times", call.amount, -1)
    rooms = sorted({*sources, *targets})
    if len(rooms) > limits.ROOMS:
        raise InputError(f"`connect` can't join more than {limits.ROOMS} regions")
    # Passages must also keep clear of rooms that were joined before, whatever they are called.
    joined = {frozenset(connection[:2]) for connection, *_ in call.canvas.regions.connections}
    floors = {
        r: floor_of(call.canvas, r) for r in sorted(frozenset(rooms).union(*joined)) if r >= 0
    }
    for floor in sorted({floors[r] for r in rooms}):
        others = [r for r in floors if floors[r] == floor]
        passages = Passages(call.canvas, call.scope, others, *_passage_size(call))
        here = [r for r in rooms if floors[r] == floor]
        low, high = (np.array([f(passages.at[r], axis=0) for r in here]) for f in (np.min, np.max))
        gaps = np.maximum(0, np.maximum(low[:, None] - high, low - high[:, None])).sum(axis=2)
        pairs = []
        for a, b in np.array(here)[np.argwhere(np.triu(gaps <= reach + 1, 1))].tolist():
            ends = [(p, q) for p, q in ((a, b), (b, a)) if p in sources and q in targets]
            pairs += ends[:1] * (frozenset((a, b)) not in joined)
        for index in call.dice.order(len(pairs)).tolist():
            first, second = pairs[index]
            if left and (passage := passages.find(first, second, HEADINGS, reach, call.dice)):
                left -= 1
                kind = OPTIONAL if call.words else SPARE
                leave_open(call, kind, described(call), partial(_dig, call, passage))


def _dig(call: Call, passage: Passage) -> None:
    choices, regions = call.canvas.choices, call.canvas.regions.all
    outer = choices.guard
    # A passage goes with the rooms at its ends, if the solver may drop those.
    choices.guard = choices.logic.all((outer, *(regions[end][1] for end in passage[:2])))
    _record(call, passage)
    call.run(passage.scope)
    choices.guard = outer
