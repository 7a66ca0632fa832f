"""One tileset image for all of a grammar's levels.

It is painted from the grammar's looks, with every piece that each tile could ever need, and no
level adds to it. That is why a tile's id can't depend on which levels are made.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from levelc.algorithms.grid import Array
from levelc.base.errors import InputError
from levelc.export.formats.atlas import Atlas, Sheet, Shown, kind_sprite, numbered, require_flat
from levelc.export.pictures.autotiling import terrains_for
from levelc.export.pictures.layers import (
    SHADOW,
    SHADOW_OFFSET,
    silhouettes,
    sky_steps,
    uncombined_layers,
)
from levelc.export.pictures.terrains import Sprites
from levelc.export.pictures.tiles import pieces_of
from levelc.model.level import ART_SIDE, Json, Level, Setting
from levelc.sources.maps.documents import blaming

if TYPE_CHECKING:
    from levelc.sources.maps.tileset import Tileset

_WIDTH = 2048  # Fixed, so that a sprite keeps its place in pixels too.


def appearance(setting: Setting) -> dict[str | None, Json]:
    """All that decides a setting's sprites, by the name of the tile or kind. None is the sky."""
    return {
        None: setting.look,
        **{
            t.name: (t.look, t.traits, t.is_scenery, t.mechanics.slope, t.mechanics.faces)
            for t in setting.tiles
        },
        **{kind.name: kind.look for kind in setting.kinds},
    }


class SharedAtlas:
    """`settings` are the grammar's different looks. A later one moves no earlier sprite."""

    def __init__(self, settings: Sequence[Setting], tileset: Tileset | None) -> None:
        self._settings, self._tileset = settings, tileset
        self.sheet = Sheet(tileset, _WIDTH // (tileset.side if tileset else ART_SIDE))
        self._firsts: list[dict[str, int]] = [{} for _ in settings]  # Of each tile and kind.
        for setting, firsts in zip(settings, self._firsts, strict=True):
            for sprite, shows in self._sprites(setting):
                number = self.sheet.add(sprite, shows)
                if shows:
                    firsts.setdefault(shows.name, number)

    def _sprites(self, setting: Setting) -> Iterator[tuple[Array, Shown]]:
        yield from ((kind_sprite(kind, setting), kind) for kind in setting.kinds)
        theirs = {}
        if tileset := self._tileset:
            with blaming(tileset.name):
                cut = Sprites(tileset).cut
                for number, terrain in terrains_for(setting, tileset).items():
                    theirs[number] = [cut(piece.gid) for piece in terrain.pieces]
        casters = []
        for number, tile in enumerate(setting.tiles):
            if number in theirs:
                yield from ((sprite, tile) for sprite in theirs[number])
            elif not (tileset and tile.is_scenery):
                pieces = list(pieces_of(tile, setting))
                casters += [] if tile.is_scenery else pieces
                yield from ((sprite, tile) for sprite in pieces)
        yield from ((sprite, None) for sprite in sky_steps(setting))
        if "shadow" in setting.look and not tileset:
            shapes = {sprite[..., 3].tobytes(): sprite for sprite in casters}
            yield from ((silhouettes(sprite, setting), None) for sprite in shapes.values())

    def _nearest(self, setting: Setting) -> int:
        wanted = appearance(setting)
        differences = [
            sum(known.get(name) != value for name, value in wanted.items())
            for known in map(appearance, self._settings)
        ]
        return differences.index(min(differences))

    def has_look_of(self, level: Level) -> bool:
        return appearance(level.setting) in map(appearance, self._settings)

    def atlas_of(self, level: Level) -> Atlas:
        """A level whose look is not on the sheet is drawn in the nearest one that is."""
        require_flat(level)
        index = self._nearest(level.setting)
        setting = _with_looks(level.setting, self._settings[index])
        layers = uncombined_layers(replace(level, setting=setting), self._tileset)
        cells = {name: numbered(layer, self._find) for name, layer in layers.items()}
        kinds = {kind.name: self._find(kind_sprite(kind, setting), kind) for kind in setting.kinds}
        # The sheet has one tile for each name, but a conveyor's speed, say, is the level's own.
        own: dict[str, Shown] = {**{t.name: t for t in setting.tiles}, **setting.kind_named}
        # To describe every piece would make each map ten times as large.
        used = (number for layer in cells.values() for number in np.unique(layer).tolist())
        shows = {
            number: (shown := self.sheet.shows[number]) and own.get(shown.name)
            for number in sorted({*self._firsts[index].values(), *used} - {0})
        }
        offsets = {SHADOW: SHADOW_OFFSET} if SHADOW in layers else {}
        return Atlas(self.sheet, layers, cells, kinds, shows, offsets, self._settings)

    def _find(self, sprite: Array, shows: Shown) -> int:
        if (number := self.sheet.find(sprite, shows)) is None:
            raise InputError(
                f"the pack's tileset has no art for `{shows and shows.name}` as this level has it",
                hints=["declare each shape of it as a tile of its own, the same for every seed"],
            )
        return number


def _with_looks(setting: Setting, source: Setting) -> Setting:
    looks = {t.name: t.look for t in source.tiles} | {k.name: k.look for k in source.kinds}
    return replace(
        setting,
        look=source.look,
        tiles=tuple(tile._replace(look=looks.get(tile.name, tile.look)) for tile in setting.tiles),
        kinds=tuple(kind._replace(look=looks.get(kind.name, kind.look)) for kind in setting.kinds),
    )
