"""Rebuild the gallery: python samples/rebuild.py"""

from pathlib import Path

import levelc

HERE = Path(__file__).parent
PICTURES = {
    "arena": ("arena", 7, {}, ()),
    "tower": ("tower", 7, {}, ()),
    "cavern": ("cavern", 7, {}, ()),
    "king": ("king", 7, {}, ()),
    "starter": ("starter", 7, {}, ()),
    "overlays": ("arena", 7, {"players": 4, "height": 24}, ("territory", "routes", "repairs")),
}

if __name__ == "__main__":
    for name, (grammar, seed, params, overlays) in PICTURES.items():
        levelc.save(levelc.build(grammar, seed, params), HERE / f"{name}.png", overlays=overlays)
