"""The picture of a level."""

from __future__ import annotations

import base64
import io
from collections.abc import Sequence
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, ImageDraw

from levelc.algorithms.colours import rgba
from levelc.algorithms.grid import position
from levelc.base import limits
from levelc.base.errors import InputError, suggest_or_list
from levelc.export.formats import OVERLAYS, VIEWS
from levelc.export.pictures.devices import fitted, link_marks, tracks
from levelc.export.pictures.layers import layers_of
from levelc.export.pictures.pixels import PLAIN, badge, check_size, drawn, team_colour
from levelc.model.devices import LINK, PLATE
from levelc.model.entities import team_at
from levelc.model.level import ART_SIDE, Kind, Level
from levelc.model.site import Area
from levelc.movement.physics import TILE
from levelc.query.world import devices_in

if TYPE_CHECKING:
    from levelc.sources.maps.tileset import Tileset

_GLOW = 28


def picture(
    level: Level,
    overlays: Sequence[str] = (),
    scale: int | None = None,
    tileset: Tileset | None = None,
    view: str | None = None,
    storey: int | None = None,
    crop: Area | None = None,
) -> Image.Image:
    """`crop` has the columns to show, in the world's coordinates."""
    for name in overlays:
        if name not in OVERLAYS:
            raise InputError(f"unknown overlay `{name}`", hints=suggest_or_list(name, OVERLAYS))
    if view is not None and view not in VIEWS:
        raise InputError(f"unknown view `{view}`", hints=suggest_or_list(view, VIEWS))
    if level.geometry.is_deep:
        if tileset:
            raise InputError("a tileset draws levels that are 1 deep, and not blocks")
        from levelc.export.pictures.cutaway import indoor_storey
        from levelc.export.pictures.isometric import Shot

        if view is None and storey is None and crop is None:
            storey = indoor_storey(level)
        return Shot(level, view or VIEWS[0], scale, storey, crop).picture(level, overlays)
    if level.heights is not None and not tileset and storey is None and crop is None:
        from levelc.export.pictures.relief import relief

        return relief(level, overlays, scale, view or "top")
    if view is not None or storey is not None:
        raise InputError("a view or a storey goes with a level that is more than 1 deep")
    if crop is not None:
        raise InputError("a crop goes with a level that is more than 1 deep")
    side = tileset.side if tileset else ART_SIDE
    pixels = level.grid.size * side**2
    if scale is None:
        scale = 2 if side < 2 * ART_SIDE and 4 * pixels <= limits.PICTURE_PIXELS else 1
    check_size(scale, pixels * scale**2)

    sky, *others = layers_of(level, tileset).values()
    image = sky.image()
    for layer in others:
        image.alpha_composite(layer.image())
    _draw_entities(image, level)
    size = image.width * scale, image.height * scale
    image = image.convert("RGB").resize(size, Image.Resampling.NEAREST)
    if overlays:
        from levelc.export.pictures.overlays import OverlayPainter

        painter = OverlayPainter(image, level)
        painter.paint(overlays)
        painter.draw_labels()
    return image


def sprite_of(kind: Kind, colour: str | None = None) -> Image.Image:
    colour = colour or kind.look.get("color", PLAIN)
    if "art" in kind.look:
        return Image.fromarray(drawn(kind.look["art"][0], colour).astype(np.uint8))
    sprite = Image.new("RGBA", (ART_SIDE, ART_SIDE))
    ImageDraw.Draw(sprite).polygon([(8, 3), (13, 9), (8, 15), (3, 9)], rgba(colour, 255), "white")
    return sprite


def _draw_entities(image: Image.Image, level: Level) -> None:
    setting, side = level.setting, image.width // level.size[0]
    players = {at: number for number, at in enumerate(level.spawns)}
    teams = team_at(level)
    offsets = 2 * np.indices((_GLOW, _GLOW)) + 1 - _GLOW
    fading = np.clip(110 - 110 * (offsets**2).sum(axis=0) // _GLOW**2, 0, 255).astype(np.uint8)
    glow = Image.fromarray(fading // 22 * (14 * setting.look.get("glow", 100) // 100))

    def stamp(art: Image.Image, left: int, top: int, ink: str | None = None) -> None:
        """Positions are in the pixels of art, whatever the size of the picture's tiles."""
        x, y, width, height = (n * side // ART_SIDE for n in (left, top, *art.size))
        art = art.resize((max(1, width), max(1, height)), Image.Resampling.NEAREST)
        image.paste(rgba(ink, 255) if ink else art, (x, y), art)

    devices = devices_in(level)
    bodies = {position(d.cell, level.size): d for d in devices if d.role not in (LINK, PLATE)}
    width, height = (length * ART_SIDE for length in level.size[:2])
    wraps = [
        (-n, 0, n) if wraps else (0,)
        for n, wraps in zip((width, height), setting.wrap, strict=False)
    ]
    for piece in tracks(level, devices):
        stamp(*piece)
    for name, at, _ in level.entities:
        kind = setting.kind_named[name]
        colour = kind.look.get("color", PLAIN)
        if at in teams:
            colour = team_colour(setting, teams[at] - 1)
        left, top = at[0] * ART_SIDE, (level.size[1] - 1 - at[1]) * ART_SIDE
        if at in bodies:
            sprite = fitted(sprite_of(kind, colour), bodies[at], "art" in kind.look)
            x, y = (n * ART_SIDE // TILE for n in bodies[at].at(0))
            left, top = x - sprite.width // 2, height - y - sprite.height
            for dx, dy in product(*wraps):
                stamp(sprite, left + dx, top + dy)
            continue
        margin = (_GLOW - ART_SIDE) // 2
        stamp(glow, left - margin, top - margin, colour)
        sprite = sprite_of(kind, colour)
        if at in players and "art" in kind.look:
            if 2 * at[0] >= level.size[0]:  # Players face the middle.
                sprite = sprite.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
            # A runner two tiles tall is drawn so.
            top -= (taller := (setting.movement.constants.get("height", 1) - 1) // TILE * ART_SIDE)
            sprite = sprite.resize((ART_SIDE, ART_SIDE + taller), Image.Resampling.NEAREST)
        stamp(sprite, left, top)
        if at in players and len(players) > 1:
            label = badge(players[at] + 1, colour)
            stamp(label, left + (ART_SIDE - label.width) // 2, max(0, top - 9))
    for piece in link_marks(level, devices):
        stamp(*piece)


def as_png(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=4)
    return buffer.getvalue()


def as_data_url(image: Image.Image) -> str:
    return "data:image/png;base64," + base64.b64encode(as_png(image)).decode()
