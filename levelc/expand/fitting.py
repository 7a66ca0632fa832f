"""Fitting a tree of drawn rooms together on a grid of slots, so that their exits meet."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from levelc.base.dice import Dice
from levelc.expand.embedding import RESTARTS, STEPS_PER_ROOM, RoomNode, Slot, placing_order
from levelc.expand.exits import Cell, Exit, Placement, Template, beyond, doorways
from levelc.expand.passages import Heading

# Like all sampling, these numbers are part of what a seed means.
BLOCKS_AT_ONCE, PLACES_PER_BLOCK, TRIES_PER_ROOM = 3, 2, 5


class Fitted(NamedTuple):
    place: Placement
    parent: int | None = None
    doorway: Exit | None = None  # As the parent sees it.


class _Option(NamedTuple):
    fitted: Fitted
    bits: int
    score: int
    makes_loop: bool


def by_weight(templates: Sequence[Template], dice: Dice, used: Counter[str]) -> Iterator[str]:
    """The names of their blocks, in a random order. Each use of a block makes it less likely."""
    drawings = {template.drawing.name: template.drawing.weight for template in templates}
    weights = [max(1, weight >> 2 * used[name]) for name, weight in drawings.items()]
    while any(weights):
        weights[index := dice.weighted(weights)] = 0
        yield [*drawings][index]


class Fitter:
    """A set of slots is the bits of an integer, in rows with a spare bit between them."""

    def __init__(self, slots: Sequence[Slot], slot: Cell, wide: int, dice: Dice) -> None:
        self._slot, self._wide, self._dice, self._slots = slot, wide, dice, slots
        self._columns, self._rows = (1 + max(along) for along in zip(*slots, strict=True))
        self._stride: int = self._columns + 1
        self._all = self._free = sum(1 << y * self._stride + x for x, y in slots)
        self.rooms: dict[int, Fitted] = {}
        self.stuck = Counter[int]()  # How often each room found no place.

    def fit(self, tree: Sequence[RoomNode], templates: Sequence[Sequence[Template]]) -> bool:
        """Depth first. A room that finds no place sends the search back to its parent."""
        order, _ = placing_order(tree)
        # Under each room, the slots that it and its descendants need at the least.
        needs = [min(self._area(template) for template in own) for own in templates]
        for room, (parent, _) in reversed([*enumerate(tree)][1:]):
            needs[parent or 0] += needs[room]
        if needs[0] > len(self._slots):
            self.stuck[len(tree) - 1] += 1
            return False
        children = Counter(parent for parent, _ in tree)
        usable = [
            [t for t in own if len(t.exits) >= children[room] + bool(room)] or own
            for room, own in enumerate(templates)
        ]
        for _ in range(RESTARTS):
            self._keep(0)
            untried = [self._firsts(usable[0], tree[0].headings)]
            for _ in range(STEPS_PER_ROOM * len(tree)):
                room = order[len(untried) - 1]
                self._keep(len(untried) - 1)
                if fitted := next(untried[-1], None):
                    self._put(room, fitted)
                    if len(untried) == len(order):
                        return True
                    parent, headings = tree[room := order[len(untried)]]
                    options = self._options([parent or 0], usable[room], headings, needs[room])
                    untried.append(islice(options, TRIES_PER_ROOM))
                    continue
                self.stuck[room] += 1
                if not room:
                    break
                del untried[order.index(tree[room].parent or 0) + 1 :]
        return False

    def add_spare(self, templates: Sequence[Template], headings: Sequence[Heading]) -> bool:
        """Join one more room to any other, if there is a place for it."""
        if fitted := next(self._options([*self.rooms], templates, headings, 0), None):
            self._put(len(self.rooms), fitted)
        return fitted is not None

    def _put(self, room: int, fitted: Fitted) -> None:
        self.rooms[room] = fitted
        self._free ^= self._bits(fitted.place)

    def _keep(self, count: int) -> None:
        while len(self.rooms) > count:
            self._free ^= self._bits(self.rooms.popitem()[1].place)

    def _area(self, template: Template) -> int:
        return template.size[0] * template.size[1] // (self._slot[0] * self._slot[1])

    def _bits(self, place: Placement) -> int:
        """Its slots, or all bits if it leaves the grid."""
        x, y = place.at[0] // self._slot[0], place.at[1] // self._slot[1]
        width, height = (n // s for n, s in zip(place.template.size, self._slot, strict=True))
        if min(x, y) < 0 or x + width > self._columns or y + height > self._rows:
            return -1
        column = ((1 << height * self._stride) - 1) // ((1 << self._stride) - 1)
        return column * ((1 << width) - 1) << y * self._stride + x

    def _grown(self, bits: int) -> int:
        return bits | bits << 1 | bits >> 1 | bits << self._stride | bits >> self._stride

    def _has_room(self, bits: int, wanted: int) -> bool:
        while bits.bit_count() < wanted:
            if bits == (bits := self._grown(bits) & self._free):
                return False
        return True

    def _blocks(self, templates: Sequence[Template]) -> Iterator[list[Template]]:
        used = Counter(room.place.template.drawing.name for room in self.rooms.values())
        for name in by_weight(templates, self._dice, used):
            yield [template for template in templates if template.drawing.name == name]

    def _firsts(self, templates: Sequence[Template], edges: Sequence[Heading]) -> Iterator[Fitted]:
        for variants in self._blocks(templates):
            template = variants[self._dice.below(len(variants))]
            for index in self._dice.order(len(self._slots)).tolist():
                x, y = self._slots[index]
                place = Placement(template, (x * self._slot[0], y * self._slot[1]))
                if not self._bits(place) & ~self._all and (
                    len(edges) == 4 or any(self._is_at_edge(place, edge) for edge in edges)
                ):
                    yield Fitted(place)
                    return

    def _is_at_edge(self, place: Placement, edge: Heading) -> bool:
        (axis, sign), (x, y) = edge, place.at
        step = sign * self._slot[axis]
        further = place._replace(at=(x, y + step) if axis else (x + step, y))
        return bool(self._bits(further) & ~self._all)

    def _options(
        self,
        parents: Sequence[int],
        templates: Sequence[Template],
        headings: Sequence[Heading],
        needs: int,
    ) -> Iterator[Fitted]:
        """The best first. Of a few blocks at a time, those that make a loop come first."""
        free, rooms = self._free, [(r.place, self._bits(r.place)) for r in self.rooms.values()]
        places = {parent: self.rooms[parent].place for parent in parents}

        def best(variants: Sequence[Template]) -> Iterator[_Option]:
            found = [
                self._scored(Fitted(place, parent, doorway), bits, rooms)
                for parent, before in places.items()
                for way in before.template.exits
                if way[0] in headings
                for template in variants
                for place, doorway in beyond(before, way, template, self._slot, self._wide)
                if not (bits := self._bits(place)) & ~free
            ]
            found.sort(key=lambda option: -option.score)
            return islice((o for o in found if self._has_room(o.bits, needs)), PLACES_PER_BLOCK)

        blocks = self._blocks(templates)
        while few := [*islice(blocks, BLOCKS_AT_ONCE)]:
            options = [option for variants in few for option in best(variants)]
            yield from (o.fitted for o in sorted(options, key=lambda o: not o.makes_loop))

    def _scored(self, fitted: Fitted, bits: int, rooms: Sequence[tuple[Placement, int]]) -> _Option:
        """Rooms huddle, which leaves space for the rest."""
        around = self._grown(bits)
        beside = [other for other, taken in rooms if taken & around]
        met = sum(any(doorways(other, fitted.place, self._wide)) for other in beside)
        return _Option(fitted, bits, len(beside) + 3 * met + self._dice.below(5), met > 1)
