"""The operations that cover a scope with more of a sample, or with blocks whose edges match."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array
from levelc.algorithms.quilting.edge_matching import GaveUp, Tiling
from levelc.algorithms.quilting.pinned_cells import UNDRAWN, Pins
from levelc.algorithms.quilting.quilts import Colours, Sample
from levelc.base import limits
from levelc.base.errors import InputError
from levelc.expand.block_row import edge_name, lay_row
from levelc.expand.call import Call, operation
from levelc.expand.expander import DraftFailed
from levelc.expand.open_tilings import offer, options_at_fault
from levelc.expand.overlapping import weave
from levelc.expand.swatches import Swatches
from levelc.language import values as v
from levelc.language.builtins import samples
from levelc.language.builtins.images import part_of, pixels
from levelc.language.drawings import Drawing, variants
from levelc.language.values import Value
from levelc.model.selection import Field

_OF_IMAGES = ("tiles", "part")
_SHARES = 840  # Divides evenly among a block's variants.
_UNMET = "these blocks couldn't be laid so as to match all that the level's map has drawn"
Cover = Callable[[Sample, samples.Surface], Array]


def _refuse(call: Call, names: tuple[str, ...], reason: str) -> None:
    for name in names:
        if name in call.given:
            raise InputError(f"`{name}` goes with {reason}", call.given[name].span)


def _cover(call: Call, sample: Value, cover: Cover) -> None:
    if isinstance(sample, Field):
        hint = f"for heights, use the function: elevate({call.step.name}(...))"
        raise v.mismatch("a block or the name of an image", sample, [hint])
    if isinstance(sample, str):
        is_flat = call.canvas.geometry.is_flat or call.scope.size[2] == 1
        image = part_of(pixels(call.env, sample).rgba, call.value("part"))
        if not image[..., 3].all():
            raise samples.see_through(sample)
        swatches = Swatches(call, has_depth=not is_flat)
        colours = Colours(image[:, :: -1 if is_flat else 1, :3])
        made = cover(colours, samples.Surface(swatches.shape, swatches.drawn_colours()))
        swatches.write(swatches.of_colours(made, call.value("tiles")))
        return
    _refuse(call, _OF_IMAGES, "an image")
    drawing, *others = call.drawings(sample, "block")
    if others:
        raise v.mismatch("one block as a sample", sample)
    call.note_use(drawing)
    swatches = Swatches(call, bool(drawing.shapes[0].depth))
    labels = swatches.of_shape(drawing.shapes[0], spawns=False)
    whole_rows = not swatches.has_depth and labels.shape[1] == swatches.shape[1]
    drawn = swatches.drawn_labels(labels.shape[2])
    swatches.write(cover(Sample(labels), samples.Surface(swatches.shape, drawn, whole_rows)))


@operation("quilt(Cave)", ("sample", "size?", "overlap?", "tiles?", "part?"))
def quilt(call: Call) -> None:
    size, overlap = call.value("size"), call.value("overlap")
    _cover(call, call.value("sample"), partial(samples.quilted, size, overlap, call.dice))


class _WangTile(NamedTuple):
    """`edges` are west, east, and then at the low and the high end of the other axis."""

    labels: Array
    edges: tuple[Hashable, ...]

    def moved(self, how: str) -> _WangTile:
        a, b, c, d = self.edges
        if how == "turn":
            return _WangTile(self.labels.swapaxes(0, 1), (c, d, a, b)).moved("x")
        axis = "xy".index(how)
        return _WangTile(np.flip(self.labels, axis), (a, b, d, c) if axis else (b, a, c, d))

    @property
    def borders(self) -> tuple[Hashable, ...]:
        cells = self.labels
        return tuple(side.tobytes() for side in (cells[0], cells[-1], cells[:, 0], cells[:, -1]))


def _edge_names(value: Value) -> tuple[str, ...]:
    return tuple(map(edge_name, value))


def _variants(call: Call, drawing: Drawing, swatches: Swatches) -> list[_WangTile]:
    """Made here, as labels turn with the cells."""
    program = call.expander.program
    declaration, edges = program.grammar.names[drawing.name], tuple[Hashable, ...]([None] * 4)
    if expr := declaration.fields.get("edges"):
        north, east, south, west = program.names.env(drawing.name).get(expr, _edge_names)
        edges = (west, east, north, south) if swatches.has_depth else (west, east, south, north)
    first = _WangTile(swatches.of_shape(drawing.shapes[0]), edges)

    def moved(tile: _WangTile, how: str) -> _WangTile:
        return tile._replace(labels=swatches.turned(tile.labels, how)).moved(how)

    tiles = variants(first, declaration.words, moved)
    tiles = tiles if expr else [tile._replace(edges=tile.borders) for tile in tiles]
    return list({(t.labels.shape, t.labels.tobytes(), t.edges): t for t in tiles}.values())


def _tile_set(
    call: Call, drawings: list[Drawing], swatches: Swatches
) -> list[tuple[_WangTile, int]]:
    found: list[tuple[_WangTile, int]] = []
    first, declared = drawings[0], call.expander.program.grammar.names
    for drawing in drawings:
        if ("edges" in declared[drawing.name].fields) != ("edges" in declared[first.name].fields):
            message = f"only one of `{first.name}` and `{drawing.name}` has `edges`"
            raise InputError(message, hints=["label the edges of all the blocks, or of none"])
        is_alike = bool(drawing.shapes[0].depth) == swatches.has_depth and len(drawing.sizes) == 1
        tiles = _variants(call, drawing, swatches) if is_alike else []
        found += [(tile, drawing.weight * _SHARES // len(tiles)) for tile in tiles]
        if not is_alike or any(t.labels.shape != found[0][0].labels.shape for t in tiles):
            hint = "all the blocks must be one size, and one that turns must be square"
            raise InputError(f"`{drawing.name}` is not the size of `{first.name}`", hints=[hint])
    return found


def _lay(call: Call, drawings: list[Drawing]) -> None:
    if not (drawings := [drawing for drawing in drawings if drawing.weight]):
        raise InputError("every block here has a weight of 0")
    swatches = Swatches(call, bool(drawings[0].shapes[0].depth))
    tiles, weights = zip(*_tile_set(call, drawings, swatches), strict=True)
    (across, down), (width, height, layers) = swatches.shape, tiles[0].labels.shape
    columns, rows = -(-across // width), -(-down // height)
    if columns * rows > limits.PATCHES:
        raise InputError(
            f"this takes {columns * rows:,} blocks, and the limit is {limits.PATCHES:,}"
        )

    def wraps(local: int, side: int) -> bool:
        goes_round, length = call.goes_round(local), call.scope.size[local]
        if goes_round and length % side:
            raise InputError(f"blocks of {side} can't meet round a wrap of {length}")
        return goes_round

    round_ = wraps(0, width), wraps(2 if swatches.has_depth else 1, height)
    edges, labels = [tile.edges for tile in tiles], np.array([tile.labels for tile in tiles])
    cut_off = ((0, 0), (0, columns * width - across), (0, rows * height - down), (0, 0))
    drawn = np.pad(swatches.drawn(layers, margin=1), cut_off, constant_values=UNDRAWN)
    by_borders = "edges" not in call.expander.program.grammar.names[drawings[0].name].fields
    pins = Pins(labels, drawn, swatches.suits(), by_borders)
    tiling = Tiling(edges, (columns, rows), round_, pins.wishes, pins.links)
    try:
        laid = tiling.laid(weights, call.dice)
    except GaveUp:
        hint = "add blocks for the pairs of edges that none has"
        raise DraftFailed(
            "no way was found to match these blocks' edges", call.step.span, [hint]
        ) from None
    if laid is None:
        message = f"these blocks can't cover {columns} by {rows} places with matching edges"
        raise InputError(message, hints=_unmatched(call, drawings, swatches, tiles))
    for drawing in drawings:
        call.note_use(drawing, alone=False)
    if not pins.are_met(laid):
        call.expander.idle.note(call.step.span, _UNMET, "matching")
    options: dict[int, list[int]] = {}
    if not swatches.has_depth and (at_fault := call.at_fault()) is not None:
        near = np.pad(at_fault.any(axis=2), cut_off[1:3]).reshape(columns, width, rows, height)
        options = options_at_fault(call, tiling, laid, np.asarray(near.any(axis=(1, 3))))
    sure = labels[laid]
    for place, offered in options.items():
        bare = np.vectorize(swatches.without_entities)(sure[place])
        sure[place] = np.where(labels[offered].all(axis=0), bare, 0)
    sure = sure.reshape(columns, rows, width, height, layers).swapaxes(1, 2)
    swatches.write(sure.reshape(columns * width, -1, layers)[:across, :down])

    def write(place: int, tile: int) -> None:
        swatches.write(labels[tile], (place // rows * width, place % rows * height))

    holds = {
        place: offer(
            call, place, laid[place], {t: weights[t] for t in tiles}, partial(write, place)
        )
        for place, tiles in options.items()
    }
    _require_matches(call, tiling, holds)


def _require_matches(call: Call, tiling: Tiling, holds: dict[int, dict[int, int]]) -> None:
    """`holds` has the condition that each open place has each tile."""
    choices = call.canvas.choices
    for place, own in holds.items():
        for side, other in (pair for pair in tiling.around[place] if pair[1] in holds):
            for tile, condition in own.items() if side % 2 else ():
                suits = tiling.matching(1 << tile, place, side, other)
                ways = (theirs for t, theirs in holds[other].items() if suits >> t & 1)
                choices.require(choices.logic.any((condition ^ 1, *ways)))


def _unmatched(
    call: Call, drawings: list[Drawing], swatches: Swatches, tiles: tuple[_WangTile, ...]
) -> list[str]:
    sides = ("west", "east", *(("south", "north")[:: -1 if swatches.has_depth else 1]))
    hints = [
        f"no block fits on the {name} side of `{drawing.name}`"
        for drawing in drawings
        for side, name in enumerate(sides)
        if _variants(call, drawing, swatches)[0].edges[side]
        not in {t.edges[side ^ 1] for t in tiles}
    ]
    return hints[:4] or ["add a block, or let one `turn` or `flip`"]


@operation(
    "wang(Straight, Bend, Lawn)",
    ("*blocks", "size?", "colors?", "tiles?", "part?", "from?", "to?"),
    (("overlapping", "x"),),
)
def wang(call: Call) -> None:
    given = v.items(call.value("blocks"))
    if "x" in call.words:
        call.refuse(("size", "colors", *_OF_IMAGES), "`wang x` takes blocks, `from` and `to`")
        ends = (call.get(end, edge_name, None) for end in ("from", "to"))
        lay_row(call, call.drawings(given, "block"), *ends)
        return
    _refuse(call, ("from", "to"), "`wang x`")
    if call.words:
        call.refuse(("colors", *_OF_IMAGES), "`wang overlapping` takes blocks, and a `size`")
        side = call.get("size", lambda n: v.whole_between(n, 2, 6, "a size from 2 to 6"), 3)
        weave(call, call.drawings(given, "block"), side)
        return
    size, colors = call.value("size"), call.value("colors", 3)
    if size is None and not isinstance(given[0], str | Field):
        _refuse(call, ("colors", *_OF_IMAGES), "tiles that are cut from a sample, to a `size`")
        _lay(call, call.drawings(given, "block"))
    else:
        cover = partial(samples.wang_tiled, size, colors, call.dice)
        _cover(call, given[0] if len(given) == 1 else given, cover)
