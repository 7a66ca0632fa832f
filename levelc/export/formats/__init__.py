"""File formats. Each is a function from a level to bytes, imported when it is first used."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from levelc.base.errors import InputError, suggest_or_list
from levelc.base.files import MCG_FILES
from levelc.base.write_guard import ATLAS

if TYPE_CHECKING:
    from levelc.model.level import Level
    from levelc.model.site import Area
    from levelc.sources.maps.tileset import Tileset


class Format(NamedTuple):
    """All that the command line and the studio know of a format.

    `module` has its `encode`, and the first of its `endings` is the usual one.
    `options` are those of pictures that it shows.
    """

    name: str
    module: str
    endings: tuple[str, ...]
    group: str
    title: str
    media_type: str = "application/octet-stream"
    options: tuple[str, ...] = ()
    has_heights: bool = False
    has_atlas: bool = False  # An image of its tiles goes beside it.
    needs_history: bool = False
    is_slow: bool = False


_SHARING, _EDITORS, _TERRAIN = "To share", "Editors and engines", "Terrain"
_BLOCKS, _FACTS = "Blocks", "Regions and facts"
_LOOKS = ("overlay", "view", "storey")
_EXPORT: dict[str, Any] = {"options": ("tileset",), "has_atlas": True}
_HEIGHTMAPS = (".height.png", ".heights.png", ".heightmap.png")
# fmt: off
FORMATS = {format.name: format for format in (
    Format("png", "png_file", (".png",), _SHARING, "Picture", "image/png",
           (*_LOOKS, "scale", "crop", "tileset"), has_heights=True, is_slow=True),
    Format("html", "html_file", (".html", ".htm"), _SHARING, "Page to play", "text/html",
           is_slow=True),
    Format("json", "json_file", (".json",), _SHARING, "Whole level", "application/json",
           has_heights=True, is_slow=True),
    Format("txt", "text_file", (".txt",), _SHARING, "Text map", "text/plain"),
    Format("gif", "gif_file", (".gif",), _SHARING, "Animation of the steps", "image/gif",
           _LOOKS, has_heights=True, needs_history=True, is_slow=True),
    Format("tmx", "tiled_file", (".tmx",), _EDITORS, "Tiled", **_EXPORT),
    Format("tmj", "tiled_file", (".tmj",), _EDITORS, "Tiled, JSON", **_EXPORT),
    Format("ldtk", "ldtk_file", (".ldtk",), _EDITORS, "LDtk", **_EXPORT, is_slow=True),
    Format("mario", "mario_file", (".mario.txt",), _EDITORS, "Mario AI Framework", "text/plain"),
    Format("heightmap", "heightmap_file", _HEIGHTMAPS, _TERRAIN, "16-bit PNG", "image/png",
           has_heights=True),
    Format("raw", "heightmap_file", (".r16",), _TERRAIN, "16-bit RAW", has_heights=True),
    Format("glb", "mesh_file", (".glb",), _TERRAIN, "glTF mesh", has_heights=True),
    Format("schem", "schematic_file", (".schem",), _BLOCKS, "Schematic"),
    Format("schem3", "schematic_file", (".schem",), _BLOCKS, "Schematic, version 3"),
    Format("litematic", "litematic_file", (".litematic",), _BLOCKS, "Litematica"),
    Format("nbt", "structure_file", (".nbt",), _BLOCKS, "Structure"),
    Format("datapack", "datapack_file", (".zip",), _BLOCKS, "Data pack", "application/zip"),
    Format("vox", "vox_file", (".vox",), _BLOCKS, "MagicaVoxel"),
    Format("chronicle", "chronicle_file", (".md",), _BLOCKS, "Chronicle"),
    Format("world", "", ("",), _BLOCKS, "Copy of the save"),  # See `levelc.export.worlds`.
    Format("blueprint", "blueprint_file", (".blueprint.png",), _FACTS, "Labelled plan",
           "image/png", ("scale",), is_slow=True),
    Format("dot", "dot_file", (".dot",), _FACTS, "Graph of connections"),
    Format("graph", "dot_file", (".graph.dot",), _FACTS, "Graph of regions"),
    Format("mcg", "mcg_file", ("",), _FACTS, "Semantic map for mcg"),
    Format("pddl", "facts_file", (".pddl",), _FACTS, "Planning problem"),
    Format("asp", "facts_file", (".lp",), _FACTS, "Facts for clingo"),
)}
# fmt: on
# A format's own name is an extension for it too. A grammar's .lp files are never taken for facts.
_BY_EXTENSION = {
    ending[1:]: format.name
    for format in FORMATS.values()
    for ending in format.endings
    if ending.count(".") == 1 and ending[1:] not in (*FORMATS, "lp")
}
_UNSAFE = re.compile(r'[\x00-\x1f/\\:*?"<>|%]|^[. ]|[. ]$')  # In a file's name, on some system.
VIEWS = ("se", "sw", "nw", "ne", "top")
OVERLAYS = ("routes", "territory", "regions", "rooms", "repairs", "violations")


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
        return [self.path, str(self.image_path)] if FORMATS[self.format].has_atlas else [self.path]

    def for_seed(self, seed: object) -> Output:
        """Each seed has a name of its own, and none can lead out of its folder."""
        safe_seed = _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", str(seed))
        return self._replace(path=self.path and self.path.replace("{seed}", safe_seed))

    def contents(self, level: Level) -> list[bytes]:
        if self.format == "world":
            return []
        made = import_module(f"{__name__}.{FORMATS[self.format].module}").encode(level, self)
        return [made] if isinstance(made, bytes) else list(made)

    def note(self, level: Level) -> str | None:
        """What whoever asked for the file needs to be told about it."""
        if self.format in ("heightmap", "raw"):
            from levelc.export.formats.heightmap_file import account

            order = "little-endian, " * (self.format == "raw")
            return f"16 bits, {order}{account(level)}"
        if self.format == "datapack":
            from levelc.export.formats.datapack_file import instructions

            return instructions(level, self)
        if self.format == "litematic" and any(level.origin):
            return "in Litematica, set its origin to {} {} {}".format(*level.origin)
        is_relief = level.heights is not None and level.geometry.is_flat
        if is_relief and not FORMATS[self.format].has_heights:
            note = f"{self.format} holds no heights; .json, .height.png, .r16 and .glb do"
            lost = [line.text for line in level.requirements if line.reads_heights]
            is_map = lost and FORMATS[self.format].has_atlas
            return f"{note}. It leaves out `{'` and `'.join(lost)}`" if is_map else note
        return None

    def encode(self, level: Level) -> bytes:
        """The main file alone."""
        return self.contents(level)[0]


def need_history(outputs: Iterable[Output]) -> bool:
    return any(FORMATS[output.format].needs_history for output in outputs)


def format_for(path: Path | None, name: str | None) -> str:
    """The format that is named, or else the one that the extension names."""
    if not name and path and path.name.lower().endswith(_HEIGHTMAPS):
        return "heightmap"
    chosen = (name or (path.suffix if path else "")).lower().lstrip(".")
    chosen = _BY_EXTENSION.get(chosen, chosen)
    if chosen == "world" and not name:
        raise InputError("a save is a folder, with no extension", hints=["give --format world"])
    if chosen not in FORMATS:
        nameless = f"{path} has no extension to tell its format"
        message = f"unknown format `{chosen}`" if chosen else nameless
        raise InputError(message, hints=suggest_or_list(chosen, FORMATS))
    return chosen


def names_a_format(path: Path) -> bool:
    return path.suffix.lower()[1:] in {*FORMATS, *_BY_EXTENSION} - {"world"}


def check_options(formats: Collection[str], **options: object) -> None:
    """Refuse an option of pictures that none of these formats would show."""
    for name, value in options.items():
        shown = [format.name for format in FORMATS.values() if name in format.options]
        if value and set(formats).isdisjoint(shown):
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
