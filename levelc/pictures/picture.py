"""The side-view picture of a level."""

from __future__ import annotations

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageChops, ImageDraw

from levelc import limits
from levelc.errors import InputError, suggest_or_list
from levelc.formats import OVERLAYS
from levelc.level.model import ART_SIDE, Level
from levelc.movement.physics import TILE
from levelc.pictures.pixels import PLAIN, drawn, rgba, team_colour
from levelc.pictures.tiles import tile_layers

_SHADOW_OFFSET = 3
_GLOW = 28
# Digits, 3 pixels by 5, a row to each octal digit.
_DIGITS = ("75557", "26227", "71747", "71317", "55711", "74717", "74757", "71222", "75757", "75717")


def picture(level: Level, overlays: Sequence[str] = (), scale: int | None = None) -> Image.Image:
    level.require_flat("a picture")
    for name in overlays:
        if name not in OVERLAYS:
            raise InputError(f"unknown overlay `{name}`", hints=suggest_or_list(name, OVERLAYS))
    pixels = level.grid.size * ART_SIDE**2
    scale = (2 if 4 * pixels <= limits.PICTURE_PIXELS else 1) if scale is None else scale
    if scale < 1 or pixels * scale**2 > limits.PICTURE_PIXELS:
        raise InputError(
            f"a picture has a scale of 1 or more, and at most {limits.PICTURE_PIXELS:,} pixels"
        )

    scenery, tiles = tile_layers(level)
    image = _sky(level.setting.look.get("sky", ["#000000"]), tiles.size)
    image.alpha_composite(scenery)
    if "shadow" in level.setting.look:
        *colour, strength = rgba(level.setting.look["shadow"])
        cast = ImageChops.offset(tiles.getchannel("A"), _SHADOW_OFFSET)
        for wraps, edge in zip(
            level.setting.wrap,
            ((_SHADOW_OFFSET, cast.height), (cast.width, _SHADOW_OFFSET)),
            strict=False,
        ):
            if not wraps:
                cast.paste(0, (0, 0, *edge))
        image.paste((*colour, 255), mask=cast.point(lambda alpha: alpha * strength // 255))
    image.alpha_composite(tiles)
    _draw_entities(image, level)
    image = image.convert("RGB").resize(
        (image.width * scale, image.height * scale), Image.Resampling.NEAREST
    )
    if overlays:
        from levelc.pictures.overlays import draw_overlays

        draw_overlays(image, level, overlays)
    return image


def _sky(colours: list[str], size: tuple[int, int]) -> Image.Image:
    """A gradient from top to bottom, in bands."""
    stops = np.array([rgba(colour, 255) for colour in (*colours, colours[-1])])
    stop, part = np.divmod(np.arange(size[1]) // 8 * 8 * (len(colours) - 1), size[1])
    column = (stops[stop] * (size[1] - part[:, None]) + stops[stop + 1] * part[:, None]) // size[1]
    return Image.fromarray(column[:, None].astype(np.uint8)).resize(size, Image.Resampling.NEAREST)


def _draw_entities(image: Image.Image, level: Level) -> None:
    setting = level.setting
    players = {at: number for number, at in enumerate(level.spawns)}
    offsets = 2 * np.indices((_GLOW, _GLOW)) + 1 - _GLOW
    glow = Image.fromarray(
        np.clip(110 - 110 * (offsets**2).sum(axis=0) // _GLOW**2, 0, 255).astype(np.uint8)
        // 22
        * (14 * setting.look.get("glow", 100) // 100)
    )
    draw = ImageDraw.Draw(image)
    for kind, at in level.entities:
        look = setting.kind_named[kind].look
        colour = look.get("color", PLAIN)
        if at in players:
            colour = team_colour(setting, setting.team_of(players[at], len(players)))
        left, top = at[0] * ART_SIDE, (level.size[1] - 1 - at[1]) * ART_SIDE
        margin = (_GLOW - ART_SIDE) // 2
        image.paste(rgba(colour, 255), (left - margin, top - margin), glow)
        if "art" in look:
            art = look["art"][0]
            sprite = Image.fromarray(drawn(art, colour).astype(np.uint8))
            if at in players and 2 * at[0] >= level.size[0]:  # Players face the middle.
                sprite = sprite.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
            if at in players:  # A runner two tiles tall is drawn so.
                top -= (
                    taller := (setting.movement.constants.get("height", 1) - 1) // TILE * ART_SIDE
                )
                sprite = sprite.resize((ART_SIDE, ART_SIDE + taller), Image.Resampling.NEAREST)
            image.paste(sprite, (left, top), sprite)
        else:
            diamond = [(8, 3), (13, 9), (8, 15), (3, 9)]
            draw.polygon([(left + x, top + y) for x, y in diamond], rgba(colour, 255), "white")
        if at in players and len(players) > 1:
            _draw_number(draw, players[at] + 1, left + ART_SIDE // 2, max(1, top - 8), colour)


def _draw_number(
    draw: ImageDraw.ImageDraw, number: int, centre: int, top: int, colour: str
) -> None:
    left = centre - 2 * len(str(number))
    draw.rectangle((left - 1, top - 1, left + 4 * len(str(number)) - 1, top + 5), rgba(colour, 255))
    for index, digit in enumerate(str(number)):
        for y, row in enumerate(_DIGITS[int(digit)]):
            draw.point(
                [(left + 4 * index + x, top + y) for x in range(3) if int(row) >> (2 - x) & 1],
                "#14101e",
            )


def as_png(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=4)
    return buffer.getvalue()
