"""From what the user named to a source of terrain."""

from __future__ import annotations

import os
from pathlib import Path

from levelc.base.errors import InputError
from levelc.model.site import Site
from levelc.sources.worlds.anvil import Save
from levelc.sources.worlds.source import TerrainSource

_IMAGES = (".png", ".tif", ".tiff", ".pgm", ".bmp", ".jpg", ".jpeg")
_SCHEMATICS = (".schem", ".schematic", ".litematic", ".nbt")


def located(world: str) -> tuple[Path, str]:
    """The file or folder, and a heightmap's settings, which follow a #."""
    name, mark, settings = world.rpartition("#")
    if mark and name.lower().endswith(_IMAGES) and not os.path.exists(world):
        return Path(name), settings
    return Path(world), ""


def is_save(path: Path) -> bool:
    return os.path.isdir(path) or path.name == "level.dat" or path.suffix == ".mca"


def open_source(site: Site) -> TerrainSource:
    if site.gdmc is not None:
        from levelc.sources.worlds.gdmc import Game

        return Game(site.gdmc, site.area)
    if site.world is None:
        raise InputError("an area is a part of a world, and no world is given")
    path, settings = located(site.world)
    try:
        if not os.path.exists(path):
            raise InputError(f"{path} doesn't exist")
        if is_save(path):
            return Save(path, site.area)
        if path.suffix.lower() in _IMAGES and path.is_file():
            from levelc.sources.worlds.heightmap import Heightmap

            return Heightmap(path, settings, site.area)
        if path.suffix.lower() in _SCHEMATICS:
            from levelc.sources.worlds.schematic import Schematic

            return Schematic(path, site.area)
    except OSError as error:
        raise InputError(f"can't read {path}: {error.strerror}") from None
    raise InputError(
        f"{path} is not a save, a heightmap or a schematic",
        hints=[
            "unpack it, and name the folder that holds level.dat"
            if path.suffix.lower() in (".zip", ".gz", ".rar", ".7z")
            else "name a save's folder, or a .png, .tif, .schem, .litematic or .nbt file"
        ],
    )
