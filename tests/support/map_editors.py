"""Makes files as Tiled and LDtk do, and runs Tiled itself."""

import base64
import gzip
import json
import os
import shutil
import struct
import subprocess
import zlib
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import zstandard
from conftest import write
from PIL import Image

import levelc
from levelc.compile import level_reader
from levelc.export.formats.text_file import lines_of

PACKERS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstandard.compress}
TILES = """<tile id="0" type="surface"/><tile id="1" class="Ladder"/><tile id="2" type="powerup"/>
  <tile id="3"><properties><property name="One Way" type="bool" value="true"/></properties></tile>
  <tile id="4" type="surface"/>"""
TILESET = f'name="things" tilewidth="16" tileheight="16" tilecount="8" columns="8"><image source="art/gone.png" width="128" height="16"/>{TILES}</tileset>'
GIDS = {".": 0, "#": 1, "H": 2, "P": 3, "=": 4, "%": 5 | 1 << 31, "a": 6, "b": 7}


def data_folder():
    if "LEVELC_TEST_DATA" not in os.environ:
        pytest.skip("LEVELC_TEST_DATA doesn't name a folder of other people's maps")
    return Path(os.environ["LEVELC_TEST_DATA"])


def tiled(program, *arguments):
    if not shutil.which(program):
        pytest.skip("Tiled isn't installed")
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen", "XDG_CONFIG_HOME": os.getcwd()}
    subprocess.run([program, *arguments], check=True, capture_output=True, env=environment)


def rasterizer_error(path, picture):
    """The most that any pixel of Tiled's own picture differs by."""
    hidden = [x for name in ("entities", "regions", "connections") for x in ("--hide-layer", name)]
    tiled("tmxrasterizer", "--no-smoothing", *hidden, path, "raster.png")
    with Image.open("raster.png") as image:
        return abs(np.array(image.convert("RGB"), int) - np.array(picture)).max()


def bare_picture(level):
    return levelc.render(replace(level, entities=()), scale=1)


def load(name, lines=None):
    return level_reader.read(str(name), None if lines is None else lender(lines), {})


def lender(lines):
    return write("lender.lg", f"use platformer\n{lines}\n")


def shown(name, lines=None):
    return " ".join(lines_of(load(name, lines)))


def names(level):
    return np.array([tile.name for tile in level.setting.tiles])[level.grid].tolist()


def xml_data(rows, encoding):
    gids = [GIDS[char] for char in "".join(rows.split())]
    if encoding == "xml":
        return "", "".join(f'<tile gid="{gid}"/>' if gid else "<tile/>" for gid in gids)
    if encoding == "csv":
        lines = (",".join(str(GIDS[char]) for char in row) for row in rows.split())
        return ' encoding="csv"', "\n" + ",\n".join(lines) + "\n"
    packed = base64.b64encode(PACKERS[encoding](struct.pack(f"<{len(gids)}I", *gids))).decode()
    return ' encoding="base64"' + f' compression="{encoding}"' * bool(encoding), f"\n {packed}\n"


def layer(name, rows, encoding="csv", more=""):
    attributes, data = xml_data(rows, encoding)
    size = f'width="{len(rows.split()[0])}" height="{len(rows.split())}"'
    return f'<layer name="{name}" {size} {more}><data{attributes}>{data}</data></layer>\n'


def objects(*members, name="Things"):
    return f'<objectgroup name="{name}">{"".join(members)}</objectgroup>\n'


def tmx(name, size, *layers, more="", tileset=f'<tileset firstgid="1" {TILESET}'):
    head = f'<map version="1.8" orientation="orthogonal" width="{size[0]}" height="{size[1]}" tilewidth="16" tileheight="16" {more}>'
    body = "".join(layers)
    return write(name, f'<?xml version="1.0" encoding="UTF-8"?>\n{head}\n{tileset}\n{body}</map>\n')


def ldtk_level(name, x, y, rows, entities=()):
    """Digits are IntGrid values. Entities are (identifier, column, row)."""
    width, height = len(rows.split()[0]), len(rows.split())
    values = [int(char) for char in "".join(rows.split())]
    common = {"__gridSize": 8, "__cWid": width, "__cHei": height, "gridTiles": []}
    placed = [
        {
            **{"__identifier": kind, "iid": f"{name}-{n}", "px": [8 * column + 4, 8 * row + 8]},
            **{"__pivot": [0.5, 1], "__grid": [column, row], "width": 12, "height": 12},
            "fieldInstances": [],
        }
        for n, (kind, column, row) in enumerate(entities)
    ]
    art = [
        {"px": [n % width * 8, n // width * 8], "src": [0, 0], "f": 0, "t": 7, "d": [9, n]}
        for n, value in enumerate(values)
        if value == 1
    ]
    return {
        **{"identifier": name, "iid": name, "worldX": 8 * x, "worldY": 8 * y},
        **{"pxWid": 8 * width, "pxHei": 8 * height},
        "layerInstances": [
            common
            | {"__identifier": "Cast", "__type": "Entities", "layerDefUid": 1}
            | {"iid": f"{name}-cast", "entityInstances": placed},
            common
            | {"__identifier": "Walls", "__type": "IntGrid", "layerDefUid": 2}
            | {"intGridCsv": values, "autoLayerTiles": art},
        ],
    }


def ldtk(name, *levels, separate=False, layout="Free"):
    values = [{"value": n, "identifier": x} for n, x in enumerate(["Solid", "ladder", None], 1)]
    for level in levels if separate else ():
        path = f"{Path(name).stem}/{level['identifier']}.ldtkl"
        write(str(Path(name).parent / path), json.dumps(level, indent="\t"))
        level |= {"layerInstances": None, "externalRelPath": path}
    project = {
        **{"jsonVersion": "1.5.3", "worldLayout": layout, "levels": levels},
        "defs": {
            "layers": [{"uid": 1}, {"uid": 2, "intGridValues": values}],
            "tilesets": [{"uid": 3, "relPath": "art/gone.png"}],
        },
    }
    return write(name, json.dumps(project, indent="\t"))


AROUND = [(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)]
PATTERNS = list(product((0, 1), repeat=8))
SETS = {
    "mixed": [p for p in PATTERNS if all(p[c] <= p[c - 1] & p[(c + 1) % 8] for c in (1, 3, 5, 7))],
    "edge": [p for p in PATTERNS if not any(p[1::2])],
    "corner": [p for p in PATTERNS if not any(p[::2])],
}


def make_tileset(kind="mixed", patterns=None, more="", colour="Solid"):
    """Tiles of 12 pixels, each a 3x3 diagram of its Wang id. The last has a variant."""
    patterns = [p for p in patterns or SETS[kind] if any(p)]
    patterns.append(patterns[-1])
    sheet = Image.new("RGB", (14 * len(patterns), 14), "#ff00ff")
    for n, pattern in enumerate(patterns):
        for (dx, dy), filled in zip([*AROUND, (0, 0)], [*pattern, 1], strict=True):
            x, y = 14 * n + 5 + 4 * dx, 5 - 4 * dy
            if filled:
                sheet.paste((200, 100 * (n == len(patterns) - 1), 0), (x, y, x + 4, y + 4))
    Path("art").mkdir(exist_ok=True)
    sheet.save("art/set.png")
    tiles = "".join(
        f'<wangtile tileid="{n}" wangid="{",".join(map(str, p))}"/>' for n, p in enumerate(patterns)
    )
    return write(
        "art/set.tsx",
        f"""<tileset name="set" tilewidth="12" tileheight="12" margin="1" spacing="2">{more}
        <image source="set.png" trans="ff00ff"/><tile id="{len(patterns) - 1}" probability="0.25"/>
        <wangsets><wangset name="Land" type="{kind}" tile="-1">
        <wangcolor name="{colour}" color="#ff0000" tile="-1" probability="1"/>{tiles}
        </wangset></wangsets></tileset>""",
    )
