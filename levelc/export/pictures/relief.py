"""The picture of a flat level with heights: a shaded map, from above or from a corner."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from PIL import Image, ImageDraw, ImageFont

from levelc.algorithms.colours import rgba
from levelc.export.pictures.ground import GroundColours
from levelc.export.pictures.picture import sprite_of
from levelc.export.pictures.pixels import PLAIN, Projection, check_size, team_colour
from levelc.model.entities import team_at
from levelc.model.level import ART_SIDE, Level
from levelc.model.surface import surface_of

_ACROSS = 1024
_SHADED = 384  # A small level is shaded at about this size, and then enlarged.
_DARK = "#14101e"
_FEW = 200  # More entities of one kind than this are scenery, and are drawn small.
_SCALE_HINT = "with heights, the scale is the number of pixels to a cell"


def relief(level: Level, overlays: Sequence[str], scale: int | None, view: str) -> Image.Image:
    """`scale` is the pixels to a cell."""
    width, height, _ = level.size
    longest = max(width, height)
    side = max(1, (_ACROSS + longest // 2) // longest) if scale is None else scale
    check_size(side, width * height * side**2, _SCALE_HINT)
    step = 2 if scale is None and longest > 3 * _ACROSS // 2 else 1
    heights, tiles = (part[::step, ::step] for part in surface_of(level))
    ground = GroundColours(level.setting, tiles, heights, step)
    image = ground.lit(min(side, -(-_SHADED // longest) if longest <= 64 else 4), view)
    size = tiles.shape[1] * side, tiles.shape[0] * side
    image = image.resize(size, Image.Resampling.BILINEAR)
    if overlays:
        from levelc.export.pictures.relief_overlays import ReliefPainter

        painter = ReliefPainter(image, level)
        painter.paint(overlays)
    oblique = None
    if view != "top":
        from levelc.export.pictures.oblique import Oblique

        oblique = Oblique(ground.surface, view, max(16, sum(size) * 5 // 8))
        check_size(side, oblique.width * oblique.height, _SCALE_HINT)
        image = oblique.draped(image)

    def place(x: float, y: float) -> tuple[int, int]:
        if oblique:
            return oblique.place(x / step, (height - y) / step)
        return int(x * size[0] / width), int((height - y) * size[1] / height)

    _draw_entities(image, level, place, side)
    if overlays:
        painter.draw_labels_on(image, place)
    return image


def _disc(size: int, colour: str, text: str = "") -> Image.Image:
    fine = 4 * size
    disc = Image.new("RGBA", (fine, fine), rgba(_DARK, 0))
    draw, rim = ImageDraw.Draw(disc), fine // 14
    draw.ellipse((0, 0, fine - 1, fine - 1), _DARK)
    draw.ellipse((rim, rim, fine - 1 - rim, fine - 1 - rim), rgba(colour, 255), "white", rim)
    if text:
        font = ImageFont.load_default(fine * 0.56)
        draw.text((fine / 2, fine / 2), text, _DARK, font, "mm", stroke_width=fine // 60)
    return disc.reduce(4)


def _draw_entities(image: Image.Image, level: Level, place: Projection, side: int) -> None:
    setting, readable = level.setting, max(5, max(image.size) // 56)
    players = {at: number for number, at in enumerate(level.spawns)}
    teams = team_at(level)

    @cache
    def marker(name: str, team: int) -> Image.Image:
        kind = setting.kind_named[name]
        colour = team_colour(setting, team - 1) if team else kind.look.get("color", PLAIN)
        is_scenery = sum(entity.kind == name for entity in level.entities) > _FEW
        size = max(side, readable // 3 if is_scenery else readable)
        if "art" not in kind.look:
            return _disc(size, colour)
        size = size if is_scenery else size * 3 // 2
        how = Image.Resampling.NEAREST if size >= ART_SIDE else Image.Resampling.BOX
        return sprite_of(kind, colour).resize((size, size), how)

    # Players come last, so that nothing covers them.
    for name, at, _ in sorted(level.entities, key=lambda e: (e.at in players, -e.at[1])):
        x, y = place(at[0] + 0.5, at[1] + 0.5)
        if at in players:
            colour = team_colour(setting, teams[at] - 1)
            art = _disc(max(side, 2 * readable), colour, str(players[at] + 1))
            half = art.width // 2  # A badge at the edge is still whole.
            x, y = max(half, min(x, image.width - half)), max(half, min(y, image.height - half))
        else:
            art = marker(name, teams.get(at, 0))
        image.paste(art, (x - art.width // 2, y - art.height // 2), art)
