"""Files that are no map that levelc reads: what each one is, and what to do with it."""

from __future__ import annotations

import re
from pathlib import Path

from levelc.base.errors import InputError
from levelc.sources.maps.documents import Document

_TO_TILED = "draw or export the level as a Tiled map, an LDtk project, CSV or text"
_TO_SCHEM = "load it in the game, and save it with WorldEdit as .schem or a structure block as .nbt"
_OUTPUT = "give the level's .json, or its Tiled or LDtk map"
_TO_TMX = "give the .tmx that it came from"
_UNPACK = "unpack it, and give the map inside"
_SAVE = "to build on a Java save, give its folder: levelc build GRAMMAR --world FOLDER"

# By extension, once the file has turned out not to be text.
_BINARY = (
    ("mcstructure", "a structure from Minecraft's Bedrock edition", "convert it to .schem or .nbt"),
    ("mcworld", "a world from Minecraft's Bedrock edition", "convert it to a Java save"),
    ("mca mcr", "a region of a Minecraft save", _SAVE),
    ("schematic", "a schematic in MCEdit's old format", _TO_SCHEM),
    ("xlsx xls ods numbers", "a spreadsheet", "save the sheet as CSV"),
    ("docx doc odt pdf", "a document", "save the map as plain text"),
    (
        "png jpg jpeg gif bmp webp tif tiff pgm ppm ase aseprite psd",
        "a picture",
        f"{_TO_TILED}; a grammar can also read a .png with `painted`",
    ),
    ("vox glb fbx blend", "a 3D model", _OUTPUT),
    ("r16 raw", "a heightmap", "build on it: levelc build GRAMMAR --world FILE"),
    ("scn res", "a Godot scene or resource", _TO_TILED),
    ("zip 7z rar gz tar tgz zst", "an archive", _UNPACK),
)
# By how the text starts. No grid of characters starts like these.
_TEXT = (
    (r"\[gd_(scene|resource) ", "a Godot scene or resource", _TO_TILED),
    (r"%YAML [\d.]+\s+%TAG !u!", "a Unity scene or asset", _TO_TILED),
    (r"return \{\s+version = ", "Tiled's export for Lua", _TO_TMX),
    (r"\(function\(name, ?data\)", "Tiled's export for JavaScript", _TO_TMX),
    (r"(?i)<!doctype html|<html", "a web page", _OUTPUT),
    (r"<svg |<\?xml[^>]*>\s*<svg ", "a picture", _TO_TILED),
    (r"digraph[\w\s\"]*\{", "a graph for Graphviz", _OUTPUT),
    (r"\{\\rtf", "a document", "save the map as plain text"),
    (r"version https://git-lfs", "a pointer to a file in Git LFS", "fetch the file: git lfs pull"),
)


def _refusal(name: str, what: str, *hints: str) -> InputError:
    return InputError(f"{name} is {what}, and not a map that levelc reads", hints=hints)


def refuse_binary(path: Path) -> None:
    """For a file that isn't text. It returns if the name says nothing."""
    if path.name.lower() == "level.dat":
        raise _refusal(str(path), "part of a Minecraft save", _SAVE)
    for suffixes, what, hint in _BINARY:
        if path.suffix.lower()[1:] in suffixes.split():
            raise _refusal(str(path), what, hint)


def refuse_text(name: str, text: str) -> None:
    start = text[:1000].lstrip()
    for pattern, what, hint in _TEXT:
        if re.match(pattern, start):
            raise _refusal(name, what, hint)


def not_a_map(document: Document) -> InputError:
    """For XML or JSON."""
    data, name = document.data, document.source.name
    if "ogmoVersion" in data:
        return _refusal(name, "from Ogmo Editor", _TO_TILED)
    for key, what, hint in (
        ("tilewidth", "a tileset", "give a map that uses it, or draw with it by --tileset"),
        ("object", "a Tiled template", "give a map that uses it"),
        ("folders", "a Tiled project", "give one of its maps"),
    ):
        if key in data:
            return _refusal(name, what, hint)
    if str(data.get("format")).startswith("levelc"):
        return _refusal(name, "a record that levelc wrote", "if it is a level, name it .json")
    return InputError(f"{name} is not a Tiled or LDtk map", hints=[_TO_TILED])
