"""The picture of a deep level: from a corner or from above, in sunlight."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from levelc.algorithms.grid import Array, Vec, coordinates, vec
from levelc.base import limits
from levelc.base.errors import InputError
from levelc.export.pictures import cameras
from levelc.export.pictures.block_textures import texture_of
from levelc.export.pictures.cameras import DEPTH, Camera, Film, nearness_in, sprite_of, texels_in
from levelc.export.pictures.cutaway import cropped, height_shown
from levelc.export.pictures.landscape import is_landscape, slab_of
from levelc.export.pictures.pixels import BAD_SIZE
from levelc.export.pictures.scene import Scene
from levelc.model.level import ART_SIDE, Level
from levelc.model.site import Area

# Pixels across a block, each with the largest picture for which it is the default.
_WIDTHS = ((64, 800_000), (32, 3_000_000), (16, 8_000_000), (12, 6_000_000), (8, 8_000_000))
_LEAST_WIDTH = 4
_PIXELS_AT_ONCE = 1 << 18
_SKY = np.array([[176, 203, 228], [232, 238, 240]])
_SUNLIT, _SHADED = np.array([1.04, 1.02, 0.97]), np.array([0.73, 0.745, 0.8])
_BRIGHTNESS = np.array([0.88, 1.0, 0.88, 1.0])  # By the axis of a face.
# Dark materials are lifted, or their shapes would be lost in shade.
_LIFTED = np.array([value + value * (255 - value) ** 2 // 90_000 for value in range(256)])
_SHADOW = (22, 20, 38, 255)
_DEEP, _MURKY = (44, 92, 176), 20 * DEPTH
_GLOWING = 3  # In place of the axis of a face.
_MARKS = {"violations": "#ff2d55", "repairs": "#22c55e"}
_OUTLINES = ("#ffd23f", "#3bceac", "#ee4266", "#6c8cff", "#ff8c42", "#c77dff")


def _film(scene: Scene, view: str, scale: int | None, pixels: int) -> tuple[Film, int]:
    widths = [(width, min(most, pixels)) for width, most in _WIDTHS] if scale is None else []
    widths.append((_LEAST_WIDTH if scale is None else ART_SIDE * scale, limits.PICTURE_PIXELS))
    for width, most in widths:
        if 0 < width < most // max(1, width):
            film = Film(Camera.of(view, width), scene.outline, margin=width)
            if film.width * film.height <= most:
                return film, width
    raise InputError(BAD_SIZE)


class _Exposure:
    """The nearest opaque and clear texels at each pixel, and the colour and face of each texel."""

    def __init__(self, scene: Scene, film: Film, width: int) -> None:
        self.opaque, self.clear = film.blank(), film.blank()
        colours, faces, count = [np.zeros((1, 4), np.uint8)], [np.array([_GLOWING])], 1
        waters = [np.zeros(1, bool)]
        for group in scene.groups(film.camera.towards):
            sprite = sprite_of(group.shape, film.camera)
            buffer = self.clear if group.is_clear else self.opaque
            film.stamp(buffer, sprite, group.cells, group.bare, count)
            textures = np.array([texture_of(box.paint, width // 2) for box in group.model])
            colours.append(textures[(sprite.box, sprite.axis, *sprite.texel)])
            glows = np.array([box.paint.glows for box in group.model])
            faces.append(np.where(glows[sprite.box], _GLOWING, sprite.axis))
            waters.append(np.full(len(sprite.box), group.model[0].paint.texture == "water"))
            count += len(sprite.box)
        self.is_water = np.concatenate(waters)
        self.colours, self.faces = np.concatenate(colours), np.concatenate(faces).astype(np.uint8)


def _sunlight(scene: Scene, film: Film, sun: Camera, nearness: Array, faces: Array) -> Array:
    """255 where the sun reaches, and 0 elsewhere."""
    shadows = Film(sun, scene.outline, margin=2 * sun.right[0])
    buffer = shadows.blank()
    for group in scene.groups(sun.towards):
        if not group.is_clear:
            shadows.stamp(buffer, sprite_of(group.shape, sun), group.cells, group.bare)

    towards, highest = np.array(film.camera.towards), nearness_in(buffer)
    change = (np.array(sun)[:, :, None] * cameras.inverse_of(film.camera)).sum(axis=1)
    start = shadows.shift + (change * (np.array([0.5, 0.5, 0]) - film.shift)).sum(axis=1)
    # Looking from just off each face keeps it from shading itself.
    starts = start[:, None] + np.array(sun) * towards * (1.2 / sun.right[0])
    light = np.full(faces.shape, 255, np.uint8)
    for first in range(0, faces.size, _PIXELS_AT_ONCE):
        pixels = first + np.flatnonzero(faces.ravel()[first : first + _PIXELS_AT_ONCE] != _GLOWING)
        row, column = np.divmod(pixels.astype(np.int32), film.width)
        seen = [part.astype(np.float32) for part in (column, row, nearness.ravel()[pixels])]
        face = faces.ravel()[pixels]
        u, v, height = (
            sum(np.float32(factor) * part for factor, part in zip(factors, seen, strict=True))
            + offsets.astype(np.float32)[face]
            for factors, offsets in zip(change, starts, strict=True)
        )
        places = v.astype(np.intp) * shadows.width + u.astype(np.intp)
        is_lit = highest.take(places, mode="clip") <= height + 2
        light.ravel()[pixels] = (is_lit & (towards == sun.towards)[face]) * np.uint8(255)
    return light


def _contact(nearness: Array, width: int) -> Array:
    """From 0 to 255: how far each pixel lies behind those around it, as it does in a corner."""
    reaches = sorted({max(1, width * part // 32) for part in (1, 3, 6)})
    most, (rows, columns) = reaches[-1], nearness.shape
    near = nearness.astype(np.int16)  # Differences survive the wrapping.
    around, total = np.pad(near, most, mode="edge"), np.zeros(near.shape, np.int16)

    def rise(down: int, right: int) -> Array:
        found: Array = around[most + down :, most + right :][:rows, :columns] - near
        return found

    for reach in reaches:
        cap = 2 * DEPTH * reach // width
        for down, right in ((reach, 0), (0, reach)):
            # On a plane, opposite sides cancel. One unit is left for rounding.
            total += (rise(down, right) + rise(-down, -right) - 1).clip(0, cap) * (40 // cap or 1)
    return total.clip(0, 255).astype(np.uint8)


def _softened(values: Array, radius: float) -> Image.Image:
    return Image.fromarray(values).filter(ImageFilter.BoxBlur(radius))


def _develop(scene: Scene, film: Film, view: str, width: int, is_land: bool) -> Image.Image:
    exposure, sun = _Exposure(scene, film, width), Camera.sun(view, min(16, max(4, width // 2)))
    nearness, texels = nearness_in(exposure.opaque), texels_in(exposure.opaque)
    faces = exposure.faces[texels]
    brightness = _BRIGHTNESS[exposure.faces, None]
    lifted = _LIFTED[exposure.colours[:, :3]]

    def tinted(tint: Array, numbers: Array) -> Image.Image:
        table = exposure.colours.copy()
        factor = np.where(exposure.faces[:, None] == _GLOWING, 1.05, brightness * tint)
        table[:, :3] = (lifted * factor).clip(0, 255)
        return Image.fromarray(table.view(np.uint32)[:, 0][numbers][..., None].view(np.uint8))

    light = _softened(_sunlight(scene, film, sun, nearness, faces), width / 32)
    blocks = Image.composite(tinted(_SUNLIT, texels), tinted(_SHADED, texels), light)
    shade = _softened(_contact(nearness, width) // 2, width / 32)
    shade = Image.fromarray(np.asarray(shade) * (faces != _GLOWING))
    blocks.paste(_SHADOW, mask=shade)
    if view == "top":  # Nothing else tells a roof from the ground beside it.
        heights = nearness[texels > 0]
        low, high = (heights.min(), heights.max()) if len(heights) else (0, 0)
        depths = (high - nearness).clip(0) * 70 // max(high - low, 8 * DEPTH) * (texels > 0)
        blocks.paste(_SHADOW, mask=Image.fromarray(depths.astype(np.uint8)))

    down = np.arange(film.height)[:, None, None] / film.height
    sky = Image.fromarray((_SKY[0] + (_SKY[1] - _SKY[0]) * down).astype(np.uint8))
    image = sky.resize(blocks.size, Image.Resampling.NEAREST)
    image.paste(blocks, mask=blocks)
    if (shown := exposure.clear > exposure.opaque).any():
        glass = tinted(_SUNLIT, texels_in(exposure.clear) * shown)
        image.paste(glass, mask=glass)
        if is_land:  # The deeper the water, the less of its bed is seen.
            shown &= exposure.is_water[texels_in(exposure.clear)]
            depths = (nearness_in(exposure.clear) - nearness).clip(0, _MURKY) * shown
            image.paste(_DEEP, mask=Image.fromarray((depths * 215 // _MURKY).astype(np.uint8)))
    return image


def _overlay(
    image: Image.Image, film: Film, level: Level, name: str, height: int, corner: Vec
) -> None:
    """Drawn over everything, so that a fault indoors shows through the roof."""
    pen, radius = ImageDraw.Draw(image), max(3, max(map(abs, film.camera.right)) // 3)

    def spots(points: Array) -> list[tuple[float, float]]:
        return [(u, v) for u, v, _ in film.project(points - corner).tolist()]

    if name in _MARKS:
        verdicts = level.report.requirements.values()
        marked = (
            [(*v.cells, v.at) for verdict in verdicts for v in verdict.violations]
            if name == "violations"
            else [decision.cells for decision in level.report.decisions]
        )
        cells = sorted({at for part in marked for at in part if at and at[1] < height})
        for u, v in spots(np.array(cells).reshape(-1, 3) + 0.5):
            pen.ellipse((u - radius, v - radius, u + radius, v + radius), _MARKS[name], "white")
    elif name in ("regions", "rooms"):
        joined = {end for link in level.connections for end in (link.first, link.second)}
        for number, region in enumerate(level.regions):
            if len(region.cells) and (name == "regions" or number in joined):
                places = coordinates(region.cells, level.size)
                (x0, y, z0), (x1, _, z1) = places.min(axis=0), places.max(axis=0) + 1
                corners = spots(np.array([(x0, y, z0), (x1, y, z0), (x1, y, z1), (x0, y, z1)]))
                if y < height:
                    colour = _OUTLINES[number % len(_OUTLINES)]
                    pen.line([*corners, corners[0]], colour, 2)
    else:
        raise InputError(
            f"the overlay `{name}` is for levels that are 1 deep",
            hints=["choose from: regions, rooms, repairs, violations"],
        )


class Shot:
    """A frame that fits one level, in which any other that lies within it can be shown too.

    With no `scale`, `pixels` lowers the size that the picture aims for.
    """

    def __init__(
        self,
        level: Level,
        view: str,
        scale: int | None = None,
        storey: int | None = None,
        crop: Area | None = None,
        pixels: int = limits.PICTURE_PIXELS,
    ) -> None:
        part, (x, _, z) = cropped(level, crop)
        self._view, self._crop, self.height = view, crop, height_shown(part, storey)
        self._is_land = is_landscape(level)
        # The sides of a part of an endless level are a cut through it, and show its caves.
        self._is_slab = self._is_land and not level.is_part
        part, self.floor = self._slab(part, None)
        self._corner = (x, self.floor, z)
        self._latest = level, self.height, Scene(part, self.height - self.floor)
        self.film, self._width = _film(self._latest[2], view, scale, pixels)

    def _slab(self, part: Level, floor: int | None) -> tuple[Level, int]:
        return slab_of(part, self.height, self._crop is None, floor) if self._is_slab else (part, 0)

    def _scene(self, level: Level, height: int | None) -> tuple[int, Scene]:
        height = self.height if height is None else max(self.floor + 1, min(height, self.height))
        if self._latest[:2] != (level, height):
            part, _ = self._slab(cropped(level, self._crop)[0], self.floor)
            self._latest = level, height, Scene(part, height - self.floor)
        return self._latest[1:]

    def picture(
        self, level: Level, overlays: Sequence[str] = (), height: int | None = None
    ) -> Image.Image:
        """`height` is how many layers to show."""
        height, scene = self._scene(level, height)
        image = _develop(scene, self.film, self._view, self._width, self._is_land)
        for name in dict.fromkeys(overlays):
            _overlay(image, self.film, level, name, height, self._corner)
        return image

    def pixels_of(self, points: Array) -> Array:
        return self.film.project(points - self._corner)[:, :2]

    def cell_at(self, level: Level, height: int | None, column: int, row: int) -> Vec | None:
        """The nearest block or entity that is drawn at a pixel."""
        hits, camera = [], self.film.camera
        for group in self._scene(level, height)[1].groups(camera.towards):
            sprite, seen = sprite_of(group.shape, camera), self.film.project(group.cells)
            across, down = column - seen[:, 0], row - seen[:, 1]
            for index in np.flatnonzero(np.maximum(abs(across), abs(down)) <= 3 * self._width):
                own = (sprite.column == across[index]) & (sprite.row == down[index])
                for nearness in (sprite.nearness[own] + seen[index, 2]).tolist():
                    hits.append((nearness, vec(group.cells[index] + self._corner)))
        return max(hits)[1] if hits else None
