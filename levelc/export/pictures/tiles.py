"""Edge-aware tiles: each is painted from its look, and from which neighbours it joins."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cache
from itertools import product

import numpy as np

from levelc.algorithms.arrays import neighbour
from levelc.algorithms.colours import rgba
from levelc.algorithms.grid import Array
from levelc.base.dice import Dice
from levelc.export.pictures.pixels import PLAIN, Layer, blank, drawn, over
from levelc.language.tile_mechanics import QUARTERS
from levelc.model.level import ART_SIDE, Json, Level, Setting, Tile
from levelc.model.selection import AIR, DEADLY, ONE_WAY, SOLID
from levelc.model.units import TILE
from levelc.sources.maps.shapes import as_rows

_AROUND = [(0, 1), (0, -1), (-1, 0), (1, 0), (-1, 1), (1, 1), (-1, -1), (1, -1)]
_TOP, _BOTTOM, _LEFT, _RIGHT, _TOP_CORNERS = 1, 2, 4, 8, 16 + 32
_UNDER_HAZARD = 256  # Such a top is no floor, so it gets no top art.
_TURNED = 512  # Times the quarter turns, anticlockwise, of art that clings or faces a way.
_SLOPED = 4 * _TURNED  # Times one more than the number of the slope that is in or on the cell.
_VARIANTS = 12
_EDGE_LOOKS = {"round", "inner", "outline", "side", "top", "bottom"}
# The 47 ways to be exposed that look different: a corner shows only between two covered sides.
_CORNER_SIDES = {16: _TOP | _LEFT, 32: _TOP | _RIGHT, 64: _BOTTOM | _LEFT, 128: _BOTTOM | _RIGHT}
_EDGES = sorted(
    (n for n in range(256) if not any(n & c and n & sides for c, sides in _CORNER_SIDES.items())),
    key=lambda exposed: exposed & 15,
)
_FARTHEST_BEHIND = 3
_PLANK = {"inks": {"=": PLAIN}, "rows": ["=" * ART_SIDE] * 4 + ["." * ART_SIDE] * (ART_SIDE - 4)}
_ROW, _COLUMN = np.indices((ART_SIDE, ART_SIDE))
_DITHER = np.array([[0, 2], [3, 1]])[_ROW % 2, _COLUMN % 2]


def tile_layers(level: Level, apart: bool = False) -> tuple[Layer, ...]:
    """The tiles that are only scenery, and those that matter to play.

    With `apart`, what carries on behind other tiles comes first, in a layer of its own. Every
    sprite is then one of `pieces_of` its tile.
    """
    setting, grid = level.setting, level.grid.astype(np.int64)
    looks = [look_of(tile) for tile in setting.tiles]
    # A wall runs on into another, but not into a crate that has no colour to fill its cell.
    solid = setting.having(SOLID) & ["color" in look for look in looks]
    behind = np.array([t.is_scenery and bool(t.look.get("behind")) for t in setting.tiles])
    plain = np.array([tile.is_scenery for tile in setting.tiles])
    heights = np.array([tile.mechanics.slope or (TILE, TILE) for tile in setting.tiles])
    sloped = heights.min(axis=1) < TILE
    exposed = np.zeros(grid.shape, np.int64)
    for bit, (dx, dy) in enumerate(_AROUND):
        other = neighbour(grid, (dx, dy, 0), setting.wrap, -1)
        blends = plain[grid] & (other != setting.air) & ~behind[other]
        joins = (other < 0) | (other == grid) | solid[other] | blends
        if (dx or dy < 0) and sloped.any():
            # A slope covers only so much of a side, and has only so much of its own to cover.
            theirs = (heights[other, int(dx < 0)] if dx else heights.min(axis=1)[other]) * joins
            own = heights[grid, int(dx > 0)] if dy == 0 else 1 if dy > 0 else TILE
            joins = (other < 0) | (theirs >= own) | (plain[grid] & joins)
        exposed |= ~joins << bit
    above = neighbour(grid, (0, 1, 0), setting.wrap, setting.air)
    bears = sloped[above] & solid[grid] & (exposed & _TOP == 0)
    slope = np.select([sloped[grid], bears], [grid + 1, above + 1])
    exposed &= ~((slope > 0) * (_TOP | _TOP_CORNERS))
    exposed |= setting.having(DEADLY)[above] * _UNDER_HAZARD
    edged = np.array([bool(look.keys() - {"art"}) for look in looks])
    varied = np.array(
        [any(isinstance(v, list) and len(v) > 1 for v in look.values()) for look in looks]
    )
    variant = Dice(b"variants").many_below(_VARIANTS, grid.size).reshape(grid.shape)
    case = exposed * edged[grid] + _quarter_turns(level) * _TURNED + slope * _SLOPED
    cases = _SLOPED * (len(setting.tiles) + 1)
    own = (grid * cases + case) * _VARIANTS + variant * varied[grid]
    under = _continued(level, behind[grid])
    back = np.where(under < 0, -1, under * cases * _VARIANTS + variant * varied[under])
    painter = _Painter()

    @cache
    def painted(key: int) -> Array:
        tile, case = divmod(key // _VARIANTS, cases)
        slope, (turns, edges) = case // _SLOPED, divmod(case % _SLOPED, _TURNED)
        # The surface's art is thick enough to reach into the cell beneath.
        surface = tuple(heights[slope - 1] + TILE * (slope - 1 != tile)) if slope else ()
        if key < 0:
            return blank()
        return painter.paint(looks[tile], edges, key % _VARIANTS, turns, surface)

    def layer(top: Array, beneath: Array) -> Layer:
        pairs = zip(as_rows(top).ravel().tolist(), as_rows(beneath).ravel().tolist(), strict=True)
        numbers = {(-1, -1): 0}
        cells = np.array([numbers.setdefault(pair, len(numbers)) for pair in pairs])
        sprites = [painted(a) if b < 0 else over(painted(b), painted(a)) for a, b in numbers]
        shown = ((a if a >= 0 else b) // (_VARIANTS * cases) for a, b in numbers)
        tiles = [setting.tiles[number] if number >= 0 else None for number in shown]
        return Layer(np.array(sprites, np.uint8), cells.reshape(-1, len(grid)), tiles)

    scenery, nothing = plain[grid], np.full(grid.shape, -1)
    front, terrain = np.where(scenery, own, -1), layer(np.where(scenery, -1, own), nothing)
    if apart:
        return layer(back, nothing), layer(front, nothing), terrain
    return layer(front, back), terrain


def pieces_of(tile: Tile, setting: Setting) -> Iterator[Array]:
    """Every sprite that the tile can have in any level, some twice. A lone tile's is first."""
    look, painter, mechanics = look_of(tile), _Painter(), tile.mechanics
    variants = min(_VARIANTS, math.lcm(*(len(v) for v in look.values() if isinstance(v, list))))
    turns = {0, QUARTERS[mechanics.faces]} if mechanics.faces else {0}
    turns |= {1, 2, 3} if look.get("clings") else set()
    edges = _EDGES[::-1] if look.keys() & _EDGE_LOOKS else [0]
    covered = [exposed for exposed in edges if not exposed & (_TOP | _TOP_CORNERS)]
    cases: list[tuple[int, tuple[int, ...]]] = [(exposed, ()) for exposed in edges]
    cases += [(e | _UNDER_HAZARD, ()) for e in edges if e & _TOP and "top" in look]
    if mechanics.slope and min(mechanics.slope) < TILE:
        # What carries on behind other tiles has no shape.
        cases = [(e, tuple(mechanics.slope)) for e in covered] + [(0, ())] * tile.is_scenery
    elif SOLID in tile.traits and "color" in look:
        slopes = dict.fromkeys(other.mechanics.slope for other in setting.tiles)
        borne = [(s[0] + TILE, s[1] + TILE) for s in slopes if s and min(s) < TILE]
        cases += product(covered, borne)
    for (exposed, surface), turn, variant in product(cases, sorted(turns), range(variants)):
        yield painter.paint(look, exposed, variant, turn, surface).astype(np.uint8)


def _quarter_turns(level: Level) -> Array:
    """Art `faces` a way, or clings: to a floor, or failing that to a ceiling or a wall."""
    setting, grid = level.setting, level.grid.astype(np.int32)
    clings = np.array([bool(tile.look.get("clings")) for tile in setting.tiles])
    below, above, left, right = (
        neighbour(grid, (dx, dy, 0), setting.wrap, setting.air)
        for dx, dy in ((0, -1), (0, 1), (-1, 0), (1, 0))
    )
    solid = setting.having(SOLID)
    stands = (solid | setting.having(ONE_WAY))[below]
    stands[:, 0] |= not setting.wrap[1]
    # A row that reaches a wall, or a filled pit, isn't on that wall.
    on_left, on_right = (
        solid[wall] & ~solid[front] & (front != grid)
        for wall, front in ((left, right), (right, left))
    )
    turns = np.select([stands, solid[above], on_left, on_right], [0, 2, 3, 1]) * clings[grid]
    faces = [
        QUARTERS[tile.mechanics.faces] if tile.mechanics.faces else -1 for tile in setting.tiles
    ]
    return np.where((told := np.array(faces)[grid]) < 0, turns, told)


def _continued(level: Level, carries_on: Array) -> Array:
    """The floor or back wall that carries on behind each other tile, or -1."""
    setting, grid = level.setting, level.grid.astype(np.int64)
    under = np.where(carries_on, grid, -1)
    for _ in range(_FARTHEST_BEHIND if carries_on.any() else 0):
        others = [neighbour(under, (dx, dy, 0), setting.wrap, -1) for dx, dy in _AROUND[3::-1]]
        for other in others:
            under = np.where((under < 0) & (grid != setting.air), other, under)
    return np.where(carries_on, -1, under)


def look_of(tile: Tile) -> Json:
    if tile.name == AIR or "color" in tile.look or "art" in tile.look:
        return tile.look
    if tile.traits == {ONE_WAY}:
        return {"art": [_PLANK], **tile.look}
    usual = PLAIN if SOLID in tile.traits else PLAIN + "60"
    return {"color": "#d04648" if DEADLY in tile.traits else usual, **tile.look}


@cache
def _depths(exposed: int, radius: int) -> Array:
    """How far each pixel lies inside the exposed edges, in half pixels. Negative is outside."""
    near = (
        {-1: 2 * _COLUMN + 1, 1: 2 * (ART_SIDE - _COLUMN) - 1},
        {1: 2 * _ROW + 1, -1: 2 * (ART_SIDE - _ROW) - 1},
    )
    depth = np.full((ART_SIDE, ART_SIDE), 4 * ART_SIDE)
    for bit, (dx, dy) in enumerate(_AROUND):
        if exposed >> bit & 1:
            across, down = near[0].get(dx, 0), near[1].get(dy, 0)
            depth = np.minimum(depth, np.sqrt(across**2 + down**2).astype(int))
    for dx, side in ((-1, _LEFT), (1, _RIGHT)):
        for dy, end in ((1, _TOP), (-1, _BOTTOM)):
            if exposed & side and exposed & end:
                across, down = 2 * radius - near[0][dx], 2 * radius - near[1][dy]
                rounded = 2 * radius - np.sqrt(across**2 + down**2).astype(int) - 1
                depth = np.where((across > 0) & (down > 0), np.minimum(depth, rounded), depth)
    return depth


def _rows_below(surface: tuple[int, ...]) -> Array:
    """How many pixels lie between each and a floor with these heights. Negative is above it."""
    left, right = surface
    twice = (2 * ART_SIDE * left + (right - left) * (2 * _COLUMN + 1)) // TILE
    rows: Array = _ROW - ART_SIDE + (twice + 1) // 2
    return rows


class _Painter:
    def __init__(self) -> None:
        self._arts: dict[tuple[int, bool], Array] = {}

    def _art(self, look: Json, name: str, variant: int, at_top: bool = False) -> Array:
        art = look[name][variant % len(look[name])]
        if (id(art), at_top) not in self._arts:
            self._arts[id(art), at_top] = drawn(art, look.get("color", PLAIN), at_top)
        return self._arts[id(art), at_top]

    def paint(
        self, look: Json, exposed: int, variant: int, turns: int, surface: tuple[int, ...]
    ) -> Array:
        pixels, depth = blank(), _depths(exposed, 0 if surface else look.get("round", 0))
        if surface:
            depth = np.minimum(depth, 2 * _rows_below(surface) + 1)
        if "color" in look:
            pixels[:] = rgba(look["color"])
        if "art" in look:
            pixels = over(pixels, np.rot90(self._art(look, "art", variant), turns))
        if "inner" in look:
            shade = np.empty_like(pixels)
            shade[:] = rgba(look["inner"])
            shade[..., 3] = shade[..., 3] * np.clip((depth - 10 + 2 * _DITHER) // 8, 0, 3) // 3
            pixels = over(pixels, shade)
        if "outline" in look:
            pixels[depth < 2] = rgba(look["outline"])
        if "side" in look and exposed & (_LEFT | _RIGHT):
            # Side art is drawn like top art, and turned to face outward.
            left = self._art(look, "side", variant, at_top=True).transpose(1, 0, 2)
            pixels = over(pixels, left) if exposed & _LEFT else pixels
            pixels = over(pixels, left[:, ::-1]) if exposed & _RIGHT else pixels
        for name, edge in (("bottom", _BOTTOM), ("top", _TOP)):
            if name in look and exposed & edge and not (edge == _TOP and exposed & _UNDER_HAZARD):
                pixels = over(pixels, self._art(look, name, variant, at_top=edge == _TOP))
        if surface and "top" in look:
            rows, top = _rows_below(surface), self._art(look, "top", variant, at_top=True)
            pixels = over(pixels, top[rows % ART_SIDE, _COLUMN] * (rows < ART_SIDE)[..., None])
        pixels[depth < 0] = 0
        return pixels
