"""Drawing a level with a user's tileset. Art stays in its cell, so it agrees with collisions."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from levelc.algorithms.arrays import neighbour
from levelc.algorithms.grid import Array
from levelc.base.dice import Dice
from levelc.base.errors import InputError, suggest_or_list
from levelc.export.pictures.pixels import Layer, resized
from levelc.export.pictures.terrains import (
    Sprites,
    TerrainTile,
    TilesetTerrain,
    terrain_of_ids,
    terrains_of,
)
from levelc.model.level import Level, Setting, Tile
from levelc.model.mechanics import PLAIN
from levelc.model.selection import AIR, ONE_WAY, SOLID
from levelc.sources.maps.advice import NeedsLines, quoted
from levelc.sources.maps.documents import blaming
from levelc.sources.maps.map_file import GID_BITS, lookup
from levelc.sources.maps.shapes import as_rows
from levelc.sources.maps.tileset import Tileset

AROUND = ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1))
_ROLL = 1 << 30
_BY_ID = 'to name its tiles by id, write lines such as `tile surface { terrain = "12" }`'


def height_of(tile: Tile) -> int:
    """Where two tiles meet, the higher one draws the edge."""
    return (tile.name != AIR) + (not tile.is_scenery) + (SOLID in tile.traits)


def terrains_for(setting: Setting, tileset: Tileset) -> dict[int, TilesetTerrain]:
    """The terrain of each tile that has one, by the tile's number."""
    named = {terrain.name: terrain for terrain in reversed(terrains_of(tileset.data))}
    found = {}
    for number, tile in enumerate(setting.tiles):
        # A door, a spring or a slope that looked like any wall would mislead the player.
        is_special = tile.changes or tile.mechanics != PLAIN
        traits = [] if is_special else sorted(tile.traits - {SOLID} or tile.traits)
        wanted = [tile.look["terrain"]] if "terrain" in tile.look else [tile.name, *traits]
        if terrain := next(filter(None, (lookup(name, named) for name in wanted)), None):
            found[number] = terrain
        elif "terrain" in tile.look:
            if not (terrain := terrain_of_ids(wanted[0], tileset)):
                raise InputError(
                    f"{tileset.name} has no terrain called `{wanted[0]}`, "
                    f"which `{tile.name}` asks for",
                    hints=suggest_or_list(wanted[0], sorted(named)) if named else [_BY_ID],
                )
            found[number] = terrain
    # From above there is no sky to show through, so one floor stands in for those with no terrain.
    floors = (n for n in found if setting.tiles[n].look.get("behind"))
    if setting.top_down and (floor := next(floors, None)) is not None:
        found.setdefault(setting.air, found[floor])
    return found


def matches(level: Level, tileset: Tileset) -> dict[int, TilesetTerrain]:
    """The same for a level, which must show something of the tileset."""
    found, present = terrains_for(level.setting, tileset), set(level.grid.ravel().tolist())
    if not present.isdisjoint(found):
        return found
    if not (names := sorted({terrain.name for terrain in terrains_of(tileset.data)})):
        raise InputError(
            f"{tileset.name} has no terrain sets, and no tiles with a class",
            hints=["add some in Tiled 1.5 or later", _BY_ID],
        )
    tiles = [level.setting.tiles[number] for number in sorted(present)]
    walls = [tile for tile in tiles if SOLID in tile.traits and not tile.changes]
    raise NeedsLines(
        f"no tile of this level has a terrain in {tileset.name}",
        hints=[f"it has: {', '.join(names)}", "add lines like these to the grammar:"],
        lines=[f"tile {t.name} {{ terrain = {quoted(names[0])} }}" for t in walls or tiles],
    )


def autotiled(level: Level, tileset: Tileset, own_art: Layer) -> dict[str, Layer]:
    """Air's terrain lies behind every cell. Scenery that has no terrain is left out."""
    with blaming(tileset.name):
        painter = _Autotiler(level, tileset)
        tiles, grid = level.setting.tiles, level.grid
        scenery = np.array([tile.is_scenery for tile in tiles])[grid]
        air = level.setting.air
        layers = {
            "backdrop": painter.paint(np.full_like(grid, air), np.ones_like(scenery)),
            "scenery": painter.paint(grid, scenery & (grid != air)),
            "terrain": painter.paint(grid, ~scenery),
        }
    theirs = layers["terrain"]
    borrowed, cells = np.unique(np.where(theirs.cells, 0, own_art.cells), return_inverse=True)
    cells = cells.reshape(theirs.cells.shape) + len(theirs.sprites)
    layers["terrain"] = Layer(
        np.concatenate([theirs.sprites, resized(own_art.sprites[borrowed], tileset.side)]),
        np.where((theirs.cells == 0) & (own_art.cells > 0), cells, theirs.cells),
        [*theirs.tiles, *(own_art.tiles[sprite] for sprite in borrowed)],
        [*theirs.gids, *[0] * len(borrowed)],
    )
    return layers


class _Autotiler:
    def __init__(self, level: Level, tileset: Tileset) -> None:
        self.level, self.side, self.sprites = level, tileset.side, Sprites(tileset)
        self.terrains = matches(level, tileset)
        self.heights = list(map(height_of, level.setting.tiles))
        self.upright = bool(tileset.data.get("transformations", {}).get("preferuntransformed"))
        dice = Dice(level.fingerprint.encode())
        self.rolls = dice.many_below(_ROLL, level.grid.size).reshape(level.grid.shape)

    def paint(self, grid: Array, shown: Array) -> Layer:
        numbers: dict[tuple[int, int], int] = {}
        cells, full = np.zeros(grid.shape, np.int32), np.zeros(grid.shape, bool)
        held = {tile: here for tile in self.terrains if (here := shown & (grid == tile)).any()}
        around = {tile: self._wanted(grid, tile)[here] for tile, here in held.items()}
        for tile, here in held.items():
            full[here] = self._too_thin(tile, around[tile])
        if not self.level.setting.top_down:
            full |= self._same_floor(grid, full)
        for tile, here in held.items():
            if _by_corners(self.terrains[tile]):
                around[tile][full[here]] = self.terrains[tile].colour
            wanted, which = np.unique(around[tile], axis=0, return_inverse=True)
            chosen, rolls = np.zeros(here.sum(), np.int32), self.rolls[here]
            for index, colours in enumerate(wanted.tolist()):
                pieces, these = self._best(tile, colours), which.ravel() == index
                sprites = [numbers.setdefault((tile, p.gid), len(numbers) + 1) for p in pieces]
                chosen[these] = np.array(sprites)[_drawn(pieces, rolls[these])]
            cells[here] = chosen
        blank = np.zeros((self.side, self.side, 4), np.uint8)
        return Layer(
            np.array([blank, *(self.sprites.cut(gid) for _, gid in numbers)]),
            as_rows(cells),
            [None, *(self.level.setting.tiles[tile] for tile, _ in numbers)],
            [0, *(gid for _, gid in numbers)],
        )

    def _colour_toward(self, tile: int, other: int) -> int:
        """The colour that a tile shows where it meets another: its own, if they join."""
        own, theirs = self.terrains[tile], self.terrains.get(other)
        colour = theirs.colour if theirs and theirs.wang_set == own.wang_set else 0
        step = self.heights[tile] - self.heights[other]
        blends = 0 < colour < own.colour and any(colour in piece.colours for piece in own.pieces)
        if step > 0:
            # Whatever is in a cell that isn't of this set, air's terrain shows behind it.
            air = self.level.setting.air
            return colour if colour or other == air else self._colour_toward(tile, air)
        return colour if step == 0 and blends else own.colour

    def _wanted(self, grid: Array, tile: int) -> Array:
        """For each cell, the colour at each place round it, if it held this tile."""
        own, setting = self.terrains[tile].colour, self.level.setting
        shows = np.array([self._colour_toward(tile, other) for other in range(len(setting.tiles))])
        around = [neighbour(shows[grid], (*step, 0), setting.wrap, own) for step in AROUND]
        for corner in range(1, 8, 2):
            for edge in (around[corner - 1], around[(corner + 1) % 8]):
                around[corner] = np.where(edge != own, edge, around[corner])
        return np.stack(around, axis=-1)

    def _filling(self, tile: int) -> list[int]:
        """The colours that a tile shows toward its equals, and so those that leave no gap."""
        equals = (n for n, height in enumerate(self.heights) if height == self.heights[tile])
        return sorted({self._colour_toward(tile, other) for other in equals})

    def _too_thin(self, tile: int, wanted: Array) -> Array:
        """A corner set joins two cells only by a corner that they share, and some share none."""
        if not _by_corners(self.terrains[tile]):
            return np.zeros(len(wanted), bool)
        filled = np.isin(wanted, self._filling(tile))
        sides, corners = filled[:, ::2], filled[:, 1::2]
        parted = sides & ~corners & ~np.roll(corners, 1, axis=1)
        lacks_corners = (wanted[:, 1::2] != self.terrains[tile].colour).all(axis=1)
        return np.asarray(parted.any(axis=1) | lacks_corners)

    def _same_floor(self, grid: Array, full: Array) -> Array:
        """The floors that have a full piece. Beside one, an inset edge would look like a hole."""
        solid = self.level.setting.having(SOLID)[grid]
        floor = solid & ~neighbour(solid, (0, 1, 0), self.level.setting.wrap, True)
        runs = np.cumsum(~floor, axis=0) * grid.shape[1] + np.arange(grid.shape[1])[:, None]
        found: Array = floor & np.isin(runs, runs[floor & full])
        return found

    def _best(self, tile: int, wanted: Sequence[int]) -> list[TerrainTile]:
        terrain, filling = self.terrains[tile], self._filling(tile)
        own = terrain.colour
        if all(wanted[place] != own for place in terrain.places):
            wanted = [own] * 8  # No piece is as thin as this, and it must not vanish.
        # A turned platform's collision shape turns with it, and Godot then makes it solid.
        is_platform = ONE_WAY in self.level.setting.tiles[tile].traits
        pieces = [piece for piece in terrain.pieces if piece.gid <= GID_BITS or not is_platform]

        def misfit(piece: TerrainTile) -> tuple[int, int, bool, bool]:
            wrong = [p for p in terrain.places if piece.colours[p] != wanted[p]]
            gaps = sum(wanted[p] in filling and piece.colours[p] not in filling for p in wrong)
            # Next worst is too little of the terrain, then a missing edge, then another colour.
            cost = sum(
                4 if wanted[p] == own else 2 if piece.colours[p] == own else 1 for p in wrong
            )
            return gaps, cost, piece.probability <= 0, self.upright and piece.gid > GID_BITS

        least = min(map(misfit, pieces))
        return [piece for piece in pieces if misfit(piece) == least]


def _by_corners(terrain: TilesetTerrain) -> bool:
    return bool(terrain.places) and 0 not in terrain.places


def _drawn(pieces: Sequence[TerrainTile], rolls: Array) -> Array:
    most = max(piece.probability for piece in pieces)
    weights = [max(1, round(2**16 * p.probability / most)) if most > 0 else 1 for p in pieces]
    return np.asarray(np.cumsum(weights).searchsorted(rolls * sum(weights) // _ROLL, "right"))
