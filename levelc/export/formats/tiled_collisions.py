"""Collision shapes and properties that make engines' importers block what the proofs block.

Godot's YATI, SuperTiled2Unity and Phaser's collision groups all take any shape for a wall,
unless a property of their own says otherwise. docs/guides/exporting.md has what each one makes.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from levelc.model.level import Json, Tile
from levelc.model.selection import DEADLY, ONE_WAY, SOLID
from levelc.sources.maps.entity_paths import rounded
from levelc.sources.maps.map_file import UNITY_TRIGGER
from levelc.sources.maps.shapes import Point
from levelc.sources.maps.tile_shapes import HITBOX, is_harmful, outline_of, unflipped
from levelc.sources.maps.tiled import GODOT_LAYER, is_physical
from levelc.sources.maps.tmx import FLAGS, OUTLINES, Record, properties_of, typed_property

_GODOT_SENSOR_BIT = "32"  # No body's mask has it unless the game asks.


def blocking(tile: Tile, top_down: bool) -> str | None:
    """`solid`, `one_way` or None, at the start of play. A hazard must be entered to do harm."""
    if DEADLY in tile.traits:
        return None
    if SOLID in tile.traits:
        return SOLID
    return ONE_WAY if ONE_WAY in tile.traits and not top_down else None


def with_defaults(record: Record, values: dict[str, Json]) -> Record:
    """Properties that the record already has stay as they are."""
    stated = _stated(record)
    added = [typed_property(k, value) for k, value in values.items() if k.lower() not in stated]
    return record | {"properties": [*record.get("properties", ()), *added]}


def _stated(record: Record) -> Record:
    return {name.lower(): value for name, value in properties_of(record).items()}


def _shapes(tile: Record) -> list[Record]:
    return list(tile.get("objectgroup", {}).get("objects", ()))


class Collisions:
    """For the tiles of one tileset. `tiles` are the records that its author wrote."""

    def __init__(self, side: int, top_down: bool, tiles: Iterable[Record] = ()) -> None:
        self._side, self._top_down = side, top_down
        used = (_stated(shape).get(GODOT_LAYER) for tile in tiles for shape in _shapes(tile))
        self._sensor_layer = 1 + max([0, *(layer for layer in used if type(layer) is int)])
        self._has_sensors = False

    def of_tile(self, record: Record, tile: Tile, flips: int = 0) -> Record:
        """The author's shapes are all kept, but as sensors where they would be in the way.

        A slope or a hitbox is drawn so that it comes out right after the `flips`.
        """
        kind, shapes = blocking(tile, self._top_down), _shapes(record)
        number = 1 + max([0, *(shape.get("id", 0) for shape in shapes)])
        outline = unflipped(outline_of(tile.mechanics), flips)
        if tile.mechanics.slope:
            shapes = [*(self._marked(s, None) for s in shapes), self._polygon(outline, number)]
        elif kind and not any(self._fits(shape, kind) for shape in shapes):
            depth = 1 if kind == SOLID else max(1, self._side // 4) / self._side
            shapes.append(self._box([(0, 0), (1, depth)], number))
        elif is_harmful(tile) and (shapes or tile.mechanics.hitbox):
            shapes.append(self._box(outline, number) | {"name": HITBOX})
        if not shapes:
            return record
        group = record.get("objectgroup") or {
            **{"type": "objectgroup", "name": "", "draworder": "index"},
            **{"x": 0, "y": 0, "opacity": 1, "visible": True},
        }
        return record | {
            "objectgroup": group | {"objects": [self._marked(s, kind) for s in shapes]}
        }

    def of_tileset(self, record: Record) -> Record:
        """Call it after the tiles."""
        layer = {f"collision_layer_{self._sensor_layer}": _GODOT_SENSOR_BIT}
        return with_defaults(record, layer) if self._has_sensors else record

    def _box(self, outline: Sequence[Point], number: int) -> Record:
        xs, ys = zip(*outline, strict=True)
        shares = {
            "x": min(xs),
            "y": min(ys),
            "width": max(xs) - min(xs),
            "height": max(ys) - min(ys),
        }
        pixels = {key: rounded(share * self._side) for key, share in shares.items()}
        return {"id": number, "name": "", "type": "", "rotation": 0, "visible": True, **pixels}

    def _polygon(self, outline: Sequence[Point], number: int) -> Record:
        points = [{"x": rounded(x * self._side), "y": rounded(y * self._side)} for x, y in outline]
        return self._box([(0, 0)], number) | {"polygon": points}

    def _fits(self, shape: Record, kind: str) -> bool:
        """Whether it is a plain rectangle that fills the cell, or for a platform spans its top."""
        stated = _stated(shape)
        unusual = (*FLAGS, *OUTLINES, "text", "template", "gid", "rotation", "x", "y")
        if any(shape.get(key) for key in unusual) or shape.get("width") != self._side:
            return False
        if stated.get(UNITY_TRIGGER.lower()) or not is_physical(stated):
            return False
        height = shape.get("height", 0)
        is_deep_enough = height == self._side if kind == SOLID else 0 < height <= self._side
        return bool(is_deep_enough and stated.get(ONE_WAY) in (None, kind == ONE_WAY))

    def _marked(self, shape: Record, kind: str | None) -> Record:
        if kind == SOLID:
            return shape
        if kind and self._fits(shape, kind):
            # Unity has no property for it, but puts a shape on the physics layer of its name.
            return with_defaults(shape, {ONE_WAY: True}) | {"name": shape.get("name") or ONE_WAY}
        values: dict[str, Json] = {UNITY_TRIGGER: True}
        if not _stated(shape).keys() & {"navigation_layer", "occlusion_layer", GODOT_LAYER}:
            values[GODOT_LAYER], self._has_sensors = self._sensor_layer, True
        return with_defaults(shape, values)
