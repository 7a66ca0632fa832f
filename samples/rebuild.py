"""Rebuild the gallery: python samples/rebuild.py

evolution.png and studio.png come from the benchmarks of those names, with --picture.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import levelc
from levelc import tournament

HERE = Path(__file__).parent
PICTURES = {
    "arena": ("arena", 7, {}, ()),
    "cavern": ("cavern", 7, {}, ()),
    "starter": ("starter", 7, {}, ()),
    "dungeon": ("dungeon", 7, {}, ()),
    "vania": ("vania", 7, {}, ()),
    "mines": ("mines", 7, {}, ()),
    "scroller": ("scroller", 7, {"width": 130}, ()),
    "factory": ("factory", 7, {}, ()),
    "precision": ("precision", 5, {}, ()),
    "house": ("house", 8, {}, ()),
    "keep": ("keep", 1, {}, ()),
    "rooms": ("dungeon", 2, {"rooms": 20}, ("rooms",)),
    "overlays": ("arena", 7, {"players": 4, "height": 24}, ("territory", "routes", "repairs")),
}

# By grammar: the seed, parameters and options for the build, then the width of the picture.
LARGE = {
    "settlement": (32, {"scenery": "coast"}, {}, 1800),
    "island": (1, {}, {}, 600),
    "skirmish": (1, {"players": 4}, {}, 600),
    "world": (9, {}, {"area": (0, 0, 255, 255)}, 800),
}

GALLERIES = ("tower", "king", "brawl", "flags")


def draw_gallery(grammar: str, name: str) -> None:
    """Seeds 1 to 12, in rows of three."""
    pictures = [levelc.render(levelc.build(grammar, seed), scale=1) for seed in range(1, 13)]
    for picture in pictures:
        picture.thumbnail((640, 640), Image.Resampling.LANCZOS)
    width, height = (max(picture.size[axis] for picture in pictures) + 8 for axis in (0, 1))
    sheet = Image.new("RGB", (3 * width - 8, 4 * height - 8), "white")
    for index, picture in enumerate(pictures):
        sheet.paste(picture, (index % 3 * width, index // 3 * height))
    sheet.quantize(dither=Image.Dither.NONE).save(HERE / f"{name}.png", optimize=True)


def draw_cultures() -> None:
    """The middle of a town of each culture, and of a hamlet, all on the same land."""
    towns = [{"culture": name} for name in ("english", "japanese", "moorish", "norse", "tuscan")]
    sheet = Image.new("RGB", (1800, 1500), "white")
    for index, params in enumerate([*towns, {"scale": "hamlet"}]):
        level = levelc.build("settlement", 1, params)
        square = next(region for region in level.regions if region.name == "square")
        x, _, z = map(int, np.unravel_index(square.cells[0], level.size))
        picture = levelc.render(level, crop=(x - 50, z - 50, x + 66, z + 66)).convert("RGB")
        picture.thumbnail((896, 496), Image.Resampling.LANCZOS)
        sheet.paste(picture, (index % 2 * 900, index // 2 * 500))
    sheet.quantize(dither=Image.Dither.NONE).save(HERE / "cultures.png", optimize=True)


def draw_ruins() -> None:
    """Three of the maps in ruins/, and three levels of the grammar that the guide learns."""
    guide = (HERE.parent / "docs" / "guides" / "learning.md").read_text("utf-8")
    maps = sorted((HERE / "ruins").glob("*.tmx"))
    with tempfile.TemporaryDirectory() as scratch:
        lender = Path(scratch, "game.lg")
        lender.write_text(guide.split("```text game.lg\n")[1].split("```")[0], "utf-8")
        (grammar, _, art), _ = levelc.learn(maps, Path(scratch, "style.lg"), lender)
        levels = [levelc.load(path, lender) for path in maps[:3]]
        levels += [levelc.build(grammar, seed) for seed in (1, 2, 3)]
        pictures = [levelc.render(level, scale=1, tileset=art) for level in levels]
    width, height = (side + 8 for side in pictures[0].size)
    sheet = Image.new("RGB", (2 * width - 8, 3 * height - 8), "white")
    for index, picture in enumerate(pictures):
        sheet.paste(picture, (index // 3 * width, index % 3 * height))
    sheet.save(HERE / "ruins.png", optimize=True)


if __name__ == "__main__":
    draw_ruins()
    draw_cultures()
    for name in GALLERIES:
        draw_gallery(name, name)
    for name in ("mines", "dungeon", "vania"):
        draw_gallery(name, f"{name}-gallery")
    draw_gallery("arena", "arenas")
    for name, (grammar, seed, params, overlays) in PICTURES.items():
        level = levelc.build(grammar, seed, params)
        scale = 2 if level.size[2] > 1 else 1 if level.size[0] > 64 else None
        levelc.save(level, HERE / f"{name}.png", overlays=overlays, scale=scale)
    for name, (seed, params, options, width) in LARGE.items():
        picture = levelc.render(levelc.build(name, seed, params, **options)).convert("RGB")
        picture.thumbnail((width, width), Image.Resampling.LANCZOS)
        if width > 600:  # A palette makes it a third of the size, but would dull small markers.
            picture = picture.quantize(dither=Image.Dither.NONE)
        picture.save(HERE / f"{name}.png", optimize=True)
    levelc.save(levelc.build("arena", 2, history=True), HERE / "steps.gif")
    with tempfile.TemporaryDirectory() as scratch:
        tournament.make("arena", Path(scratch, "pool"), 9, "cup", {"players": 4, "height": 24})
        shutil.copy(Path(scratch, "pool", "contact-sheet.png"), HERE)
    survey = ["range", "arena", "--seeds", "1..1000", "-o", str(HERE / "range.png")]
    subprocess.run([sys.executable, "-m", "levelc", *survey], check=True, stdout=subprocess.DEVNULL)
