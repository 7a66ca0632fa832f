"""A `layout` of drawn blocks: choosing their places, and drawing them with doorways and caps."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import chain, combinations, islice, product
from typing import NamedTuple

from levelc.algorithms.logic import TRUE
from levelc.base import limits
from levelc.base.errors import InputError
from levelc.expand.call import Call
from levelc.expand.embedding import RoomNode
from levelc.expand.exits import Cell, Exit, Placement, Template, beyond, doorways, reverse
from levelc.expand.expander import DraftFailed
from levelc.expand.fitting import Fitter, by_weight
from levelc.expand.operations.structure import add_region, region
from levelc.expand.operations.writes import draw
from levelc.expand.scope import OUTSIDE, Scope
from levelc.language import values as v
from levelc.language.drawings import Drawing, Mark
from levelc.language.values import Value
from levelc.model.selection import Selection
from levelc.solve.choice import EITHER, OPTIONAL

USUAL_CHOICES = 2
_REGION = ("operation", "region")
_SIDE_NAMES = {(0, -1): "left", (0, 1): "right", (1, -1): "bottom", (1, 1): "top"}


class Room(NamedTuple):
    call: Call
    node: RoomNode
    via: Value
    depth: int
    blocks: Sequence[Drawing] = ()


class _Doorway(NamedTuple):
    first: int
    second: int
    way: Exit  # As the first room sees it.


def lay_out_blocks(call: Call, rooms: Sequence[Room], spares: Sequence[Room], slot: Cell) -> None:
    if not call.canvas.room_geometry.is_flat:
        hint = "in three dimensions, `join` fits drawn pieces together"
        raise InputError("rooms can be blocks only in a flat level", hints=[hint])
    call.refuse(["tall"], "it is for passages that are dug, in three dimensions")
    _Layout(call, slot).build(list(rooms), spares)


class _Layout:
    def __init__(self, call: Call, slot: Cell) -> None:
        self._call, self._canvas, self._slot = call, call.canvas, slot
        self._wide = call.get("wide", call.amount, 1)
        self._marked = call.get("exits", self._tiles, None)
        self._read: dict[str, list[Template]] = {}
        self._rooms: list[Room] = []
        self._places: list[Placement] = []
        self._scope = call.scope
        self._given = cache(Call.value)  # An argument may be random, and is rolled only once.

    def _tiles(self, value: Value) -> Selection | None:
        if self._canvas.setting.tiles_selected(tiles := v.selection(value)) is None:
            raise v.mismatch("a tile or a trait", value)
        return tiles

    def build(self, rooms: list[Room], spares: Sequence[Room]) -> None:
        doors = self._place(rooms, spares)
        loops = self._loops(doors)
        regions, offered = [], []
        for number, room in enumerate(self._rooms):
            parts = 1 + max(other.depth for other in self._rooms)
            room.call.frame = room.call.frame.binding({"index": room.depth, "parts": parts})
            needed = [self._end(door, number) for door in doors if number in door[:2]]
            regions.append(len(self._canvas.regions.all))
            offered.append(self._offer(number, needed))
        for door in doors:
            self._open(door, regions, self._rooms[door.second].via)
        choices = self._canvas.choices
        for loop in loops:
            room = self._rooms[loop.second]
            both = choices.logic.all(self._keeps(loop, end, offered[end]) for end in loop[:2])
            options: list[Callable[[], None]] = [
                partial(self._open_loop, loop, regions),
                lambda: None,
            ]
            with choices.assuming(both):
                rank, span = room.call.dice.bits(), room.call.step.span
                self._canvas.leave_open(OPTIONAL, rank, "loop", span, options)

    # Finding the places

    def _templates(self, room: Room) -> list[Template]:
        for block in (block for block in room.blocks if block.name not in self._read):
            shapes = [
                shape
                for shape in block.shapes
                if not (shape.depth or shape.width % self._slot[0] or shape.height % self._slot[1])
            ]
            if not shapes:
                size = "{}x{}".format(*block.shapes[0][:2])
                message = "`{}` is {}, which isn't a whole number of slots of {}x{}"
                raise InputError(message.format(block.name, size, *self._slot), block.span)
            setting = self._canvas.setting
            self._read[block.name] = [Template(block, s, setting, self._marked) for s in shapes]
        found = [t for block in room.blocks if block.weight for t in self._read[block.name]]
        if not found:
            raise InputError("every block of this room has a weight of 0", room.call.step.span)
        return found

    def _check_meeting(self, room: Room, before: Sequence[Template]) -> None:
        own, headings = self._templates(room), room.node.headings
        ways = [(t, way) for t in before for way in t.exits if way[0] in headings]
        if any(
            any(beyond(Placement(first, (0, 0)), way, second, self._slot, self._wide))
            for (first, way), second in product(ways, own)
        ):
            return
        facing = [(axis, -sign) for axis, sign in headings]
        ways_in = [(t, way) for t in own for way in t.exits if way[0] in facing]
        hints = [
            f"the room before has {_listed(ways)}",
            f"this room has {_listed(ways_in)}",
            "cells count from 0, at a block's left or bottom; corners are never exits",
        ]
        shared = f", by {self._wide} cells" * (self._wide > 1)
        message = f"no exit of this room's blocks can meet one of the room before{shared}"
        raise InputError(message, room.call.step.span, hints)

    def _place(self, rooms: list[Room], spares: Sequence[Room]) -> list[_Doorway]:
        call, (width, height) = self._call, self._slot
        templates = [self._templates(room) for room in rooms]
        for room in rooms[1:]:
            self._check_meeting(room, templates[room.node.parent or 0])
        inside = call.scope.included & (self._canvas.numbers(call.scope) != OUTSIDE)
        columns, rows = call.scope.size[0] // width, call.scope.size[1] // height
        slots = [
            (x, y)
            for x, y in product(range(columns), range(rows))
            if inside[x * width : (x + 1) * width, y * height : (y + 1) * height].all()
        ]
        fitter = Fitter(slots, self._slot, self._wide, call.dice) if slots else None
        if not (fitter and fitter.fit([room.node for room in rooms], templates)):
            message = f"{len(rooms)} rooms couldn't be fitted into {columns} by {rows} slots"
            hint = "leave more slots spare, or add blocks that are smaller or have more exits"
            hint += f" at least {self._wide} cells wide" * (self._wide > 1)
            hardest = rooms[fitter.stuck.most_common(1)[0][0] if fitter else 0].call.step.span
            raise DraftFailed(message, hardest, [hint])
        for spare in spares:
            self._check_meeting(spare, [*dict.fromkeys(chain(*templates))])
            templates.append(own := self._templates(spare))
            while len(rooms) < limits.ROOMS and fitter.add_spare(own, spare.node.headings):
                depth = rooms[fitter.rooms[len(rooms)].parent or 0].depth + 1
                again = Call(spare.call.frame, spare.call.step, spare.call.signature)
                rooms.append(spare._replace(call=again, depth=depth))
        fitted = [fitter.rooms[number] for number in range(len(rooms))]
        self._rooms, self._places = rooms, [room.place for room in fitted]
        if inside.all():  # The slots in use go in the middle of the scope.
            ends = [
                min(p.at[a] for p in self._places)
                + max(p.at[a] + p.template.size[a] for p in self._places)
                for a in (0, 1)
            ]
            left, low = ((call.scope.size[a] - ends[a]) // 2 for a in (0, 1))
            self._scope = call.scope.box((left, low, 0), call.scope.size)
        return [_Doorway(p or 0, number, way) for number, (_, p, way) in enumerate(fitted) if way]

    def _setting(self, room: Room, name: str) -> Value:
        """A room's own argument, or else the layout's."""
        return self._given(room.call if name in room.call.given else self._call, name)

    def _loops(self, doors: Sequence[_Doorway]) -> list[_Doorway]:
        """One doorway for each two rooms whose exits happen to meet."""
        joined, found = {door[:2] for door in doors}, []
        allowed = [n for n, r in enumerate(self._rooms) if self._setting(r, "loops") is not False]
        for first, second in combinations(allowed, 2):
            ways = [*doorways(self._places[first], self._places[second], self._wide)]
            if ways and (first, second) not in joined:
                found.append(_Doorway(first, second, ways[self._call.dice.below(len(ways))]))
        return found

    def _end(self, door: _Doorway, number: int) -> Exit:
        """A doorway as one of its rooms sees it."""
        return self._places[number].own(reverse(door.way) if number == door.second else door.way)

    # Drawing

    def _box(self, at: Cell, size: Cell) -> Scope:
        return self._scope.box((*at, 0), (*size, self._scope.size[2]))

    def _across(self, place: Placement, way: Exit, length: int) -> Scope:
        """From a room's border outward, with x leading that way."""
        (axis, sign), along = way
        x, y = place.template.cells(way)[0]
        at = [place.at[0] + x, place.at[1] + y]
        at[axis] -= (length - 1) * (sign < 0)
        scope = self._box((at[0], at[1]), (len(along), length) if axis else (length, len(along)))
        scope = scope.turned(0, 1).flipped(1) if axis else scope
        return scope.flipped(0) if sign < 0 else scope

    def _offer(self, number: int, used: Sequence[Exit]) -> dict[Template, int]:
        """Leave the room's blocks to the solver. Returns the condition under which each is used.

        The first of the `used` exits leads to its parent.
        """
        room, (first, at) = self._rooms[number], self._places[number]
        call, scope = room.call, self._box(at, first.size)
        others = [
            t
            for t in self._templates(room)
            if t is not first and t.size == first.size and all(map(t.has, used))
        ]
        others = [others[index] for index in call.dice.order(len(others)).tolist()]
        names = by_weight(others, call.dice, Counter())
        ranked = [[t for t in others if t.drawing.name == name] for name in names]
        # One variant of each block comes before a second of any.
        turns = (own[i] for i in range(len(others)) for own in ranked if i < len(own))
        most = self._call.get("choices", self._choices, USUAL_CHOICES)
        # A `region` round all of a room's steps is the room's own, whichever block is taken.
        call.frame = call.frame._replace(scope=scope)
        body = call.step.body or ()
        if len(body) == 1 and [(s.kind, s.name) for s in body[0].steps] == [_REGION]:
            call = Call(call.frame, body[0].steps[0], region.signature)
            numbers = add_region(call)
        else:
            cells = [self._canvas.cells_of(scope)]
            numbers = self._canvas.regions.add("room", cells, call.frame.regions, {})
        call.frame = call.frame._replace(regions=numbers)
        # Each block is drawn as its differences from the first, which leaves the solver less to do.
        base, guards = self._tiles_of(room, first, used), dict[Template, int]()
        self._draw(room, first, base, [])

        def use(template: Template) -> None:
            guards[template] = self._canvas.choices.guard
            unused = self._unused(room, template, used)
            entities = [m for m in template.entities if m[:2] not in unused]
            tiles, taken = self._tiles_of(room, template, used), {m[:2] for m in entities}
            changes = {c: tile for c, tile in tiles.items() if tile != base[c] or c in taken}
            self._draw(room, template, changes, entities)
            if unused and (cap := self._setting(room, "cap")) is not None and not v.is_paint(cap):
                for way in template.pieces(unused):
                    self._apply(room, cap, self._across(Placement(template, at), way, 1))
            call.run(scope.flipped(0) if number and used[0][0] == (0, 1) else scope)

        options: list[Callable[[], None]] = [
            partial(use, template) for template in (first, *islice(turns, most - 1))
        ]
        if len(options) > 1:
            rank, span = room.call.dice.bits(), room.call.step.span
            self._canvas.leave_open(EITHER, rank, first.drawing.name, span, options)
            return guards
        use(first)
        return {first: TRUE}

    def _choices(self, value: Value) -> int:
        return v.whole_between(value, 1, 100, "a number of blocks from 1 to 100")

    def _unused(self, room: Room, template: Template, used: Sequence[Exit]) -> set[Cell]:
        """The openings to cap: all but the doorways of the tree. A loop opens its own again."""
        if self._setting(room, "cap") is False:
            return set()
        return template.openings.difference(*map(template.cells, used))

    def _tiles_of(
        self, room: Room, template: Template, used: Sequence[Exit]
    ) -> dict[Cell, Selection]:
        unused, cap = self._unused(room, template, used), self._setting(room, "cap")
        if unused and (cap := template.wall if cap is None else cap) is None:
            message = f"`{template.drawing.name}` has no solid tile on its border to cap exits with"
            hint = "give the `layout` a tile as `cap`, or `cap = false` to leave them open"
            raise InputError(message, template.drawing.span, [hint])
        return template.tiles | (dict.fromkeys(unused, v.paint(cap)) if v.is_paint(cap) else {})

    def _draw(
        self, room: Room, template: Template, tiles: dict[Cell, Selection], entities: list[Mark]
    ) -> None:
        marks = (*entities, *(Mark(x, y, None, tile) for (x, y), tile in tiles.items()))
        room.call.note_use(template.drawing)
        draw(room.call, template.shape._replace(marks=marks), room.call.frame.scope)

    def _apply(self, room: Room, step: Value, scope: Scope) -> None:
        frame = room.call.frame._replace(scope=scope, regions=self._call.frame.regions)
        self._call.expander.apply(step, frame, room.call.step.span)

    def _open(self, door: _Doorway, regions: Sequence[int], via: Value) -> None:
        scope = self._across(self._places[door.first], self._end(door, door.first), 2)
        ends = regions[door.first], regions[door.second]
        self._canvas.regions.connect(self._canvas.cells_of(scope), scope.axes[0], ends)
        if via is not None:
            self._apply(self._rooms[door.second], via, scope)

    def _keeps(self, loop: _Doorway, number: int, offered: dict[Template, int]) -> int:
        """The condition under which a room's block has its end of a loop, as the first one has."""
        first, way = self._places[number].template, self._end(loop, number)
        cells = first.cells(way)
        kept = [
            guard
            for template, guard in offered.items()
            if template.has(way)
            and all(template.tiles[cell] == first.tiles[cell] for cell in cells)
        ]
        return TRUE if len(kept) == len(offered) else self._canvas.choices.logic.any(kept)

    def _open_loop(self, loop: _Doorway, regions: Sequence[int]) -> None:
        for end in loop[:2]:
            template, at = self._places[end]
            numbers = self._canvas.numbers(self._box(at, template.size))
            for cell in template.cells(self._end(loop, end)):
                self._call.frame.write(numbers[cell], template.tiles[cell])
        room = self._rooms[loop.second]
        step = self._setting(room, "loops")
        self._open(loop, regions, self._given(self._call, "via") if step in (None, True) else step)


def _listed(ways: Sequence[tuple[Template, Exit]]) -> str:
    found = {
        f"{_SIDE_NAMES[heading]} {run[0]}" + f"..{run[-1]}" * (len(run) > 1): None
        for _, (heading, run) in ways
    }
    return (
        f"these exits: {', '.join(sorted(found)[:12])}"
        if found
        else "no exit that faces the right way"
    )
