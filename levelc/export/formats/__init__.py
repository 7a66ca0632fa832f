"""File formats. Each is a function from a level to bytes, imported when it is first used."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from levelc.base.errors import InputError, suggest_or_list
from levelc.base.files import MCG_FILES
from levelc.base.write_guard import ATLAS

if TYPE_CHECKING:
    from levelc.model.level import Level
    from levelc.model.site import Area
    from levelc.sources.maps.tileset import Tileset

FORMATS = {
    "json": "json_file",
    "txt": "text_file",
    "png": "png_file",
    "gif": "gif_file",
    "html": "html_file",
    "heightmap": "heightmap_file",
    "raw": "heightmap_file",
    "glb": "mesh_file",
    "tmx": "tiled_file",
    "tmj": "tiled_file",
    "ldtk": "ldtk_file",
    "mario": "mario_file",
    "dot": "dot_file",
    "schem": "schematic_file",
    "schem3": "schematic_file",
    "nbt": "structure_file",
    "vox": "vox_file",
    "mcg": "mcg_file",
    "pddl": "facts_file",
    "asp": "facts_file",
    "blueprint": "blueprint_file",
    "graph": "hierarchy_file",
    "chronicle": "chronicle_file",
    "world": "",  # A copy of a save, which `levelc.export.worlds.save_writer` writes.
}
_EXTENSIONS = {"md": "chronicle", "r16": "raw", "htm": "html"}
_HEIGHTMAP_NAMES = (".height.png", ".heights.png", ".heightmap.png")
_WITH_HEIGHTS = ("json", "png", "gif", "heightmap", "raw", "glb")
_UNSAFE = re.compile(r'[\x00-\x1f/\\:*?"<>|%]|^[. ]|[. ]$')  # In a file's name, on some system.
WITH_IMAGE = ("tmx", "tmj", "ldtk")
VIEWS = ("se", "sw", "nw", "ne", "top")
OVERLAYS = ("routes", "territory", "regions", "rooms", "repairs", "violations")
_SHOWN_IN = {
    **dict.fromkeys(("overlay", "view", "storey"), ("png", "gif")),
    "scale": ("png", "blueprint"),
    "crop": ("png",),
    "tileset": ("png", *WITH_IMAGE),
}


class Output(NamedTuple):
    """A format, with the options of pictures. `scale` multiplies the pixels to a tile.

    `path` is where the result goes, or None for standard output. `folder` is what it is
    relative to, as a worker on a cluster runs somewhere else.
    """

    format: str
    overlays: tuple[str, ...] = ()
    scale: int | None = None
    tileset: Tileset | None = None
    path: str | None = None
    folder: str = ""
    view: str | None = None
    storey: int | None = None
    crop: Area | None = None

    @property
    def image_path(self) -> Path:
        if self.path is None:
            raise InputError(
                f"{self.format} needs an image beside it, so it can't go to standard output",
                hints=[f"name a file: -o level.{self.format}"],
            )
        return Path(self.path).parent / (Path(self.path).stem + ATLAS)

    @property
    def paths(self) -> list[str | None]:
        """Where each of `contents` goes."""
        if self.format == "world":
            return []
        if self.format == "mcg":
            if self.path is None:
                raise InputError(
                    "mcg is two files, so it can't go to standard output",
                    hints=["name a folder: --format mcg -o world"],
                )
            return [str(Path(self.path) / name) for name in MCG_FILES]
        return [self.path, str(self.image_path)] if self.format in WITH_IMAGE else [self.path]

    def for_seed(self, seed: object) -> Output:
        """Each seed has a name of its own, and none can lead out of its folder."""
        safe_seed = _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", str(seed))
        return self._replace(path=self.path and self.path.replace("{seed}", safe_seed))

    def contents(self, level: Level) -> list[bytes]:
        if self.format == "world":
            return []
        made = import_module(f"{__name__}.{FORMATS[self.format]}").encode(level, self)
        return list(made) if self.format in (*WITH_IMAGE, "mcg") else [made]

    def note(self, level: Level) -> str | None:
        """What whoever asked for the file needs to be told about it."""
        if self.format in ("heightmap", "raw"):
            from levelc.export.formats.heightmap_file import account

            order = "little-endian, " * (self.format == "raw")
            return f"16 bits, {order}{account(level)}"
        if level.heights is not None and level.size[2] == 1 and self.format not in _WITH_HEIGHTS:
            return f"{self.format} holds no heights; .json, .height.png, .r16 and .glb do"
        return None

    def encode(self, level: Level) -> bytes:
        """The main file alone."""
        return self.contents(level)[0]


def need_history(outputs: Iterable[Output]) -> bool:
    return any(output.format == "gif" for output in outputs)


def format_for(path: Path | None, name: str | None) -> str:
    """The format that is named, or else the one that the extension names."""
    if not name and path and path.name.lower().endswith(_HEIGHTMAP_NAMES):
        return "heightmap"
    chosen = (name or (path.suffix if path else "")).lower().lstrip(".")
    chosen = _EXTENSIONS.get(chosen, chosen)
    if chosen == "world" and not name:
        raise InputError("a save is a folder, with no extension", hints=["give --format world"])
    if chosen not in FORMATS:
        message = (
            f"unknown format `{chosen}`"
            if chosen
            else f"{path} has no extension to tell its format"
        )
        raise InputError(message, hints=suggest_or_list(chosen, FORMATS))
    return chosen


def names_a_format(path: Path) -> bool:
    return path.suffix.lower()[1:] in {*FORMATS, *_EXTENSIONS} - {"world"}


def check_options(formats: Collection[str], **options: object) -> None:
    """Refuse an option of pictures that none of these formats would show."""
    for name, value in options.items():
        if value and set(formats).isdisjoint(shown := _SHOWN_IN[name]):
            *others, last = shown
            wanted = f"{', '.join(others)} or {last}" if others else last
            message = f"`{name}` would change nothing: it goes with an output that is {wanted}"
            raise InputError(message)


def tileset_for(formats: Sequence[str], name: str | os.PathLike[str] | None) -> Tileset | None:
    """The named tileset, loaded, provided that one of these formats would show it."""
    if name is None:
        return None
    check_options(formats, tileset=name)
    from levelc.sources.maps.tileset import load_tileset

    return load_tileset(name)
