"""Rebuild the gallery: python samples/rebuild.py"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import levelc
from levelc import tournament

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
    with tempfile.TemporaryDirectory() as scratch:
        tournament.make("arena", Path(scratch, "pool"), 9, "cup", {"players": 4, "height": 24})
        shutil.copy(Path(scratch, "pool", "contact-sheet.png"), HERE)
    survey = ["range", "arena", "--seeds", "1..1000", "-o", str(HERE / "range.png")]
    subprocess.run([sys.executable, "-m", "levelc", *survey], check=True, stdout=subprocess.DEVNULL)
