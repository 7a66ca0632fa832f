"""Tiled's XML, read into the shape of Tiled's JSON, which is all that other modules see.

Nothing is dropped on the way, so `tmx_writer` can write a record out again in either syntax.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from levelc.model.properties import Reference

Record = dict[str, Any]

# For rewriting: a record's element, by its number in the document, and each element that
# holds one of its keys instead, with the attribute (None for the element's content).
ELEMENT, MOVED = "@element", "@moved"
# The XML of whatever an element holds that has no key, such as a later version's additions.
UNKNOWN = "@unknown"

LAYERS = {"layer": "tilelayer"} | {tag: tag for tag in ("objectgroup", "imagelayer", "group")}
LISTS = {
    "property": "properties",
    "tileset": "tilesets",
    "tile": "tiles",
    "frame": "animation",
    "wangset": "wangsets",
    "wangcolor": "colors",
    "wangtile": "wangtiles",
    "object": "objects",
}
WRAPPED = ("properties", "animation", "wangsets")
_SINGLE = ("tileoffset", "grid", "transformations", "editorsettings", "objectgroup", "text")
FLAGS, OUTLINES = ("point", "ellipse", "capsule"), ("polygon", "polyline")
IMAGE = {
    "source": "image",
    "width": "imagewidth",
    "height": "imageheight",
    "trans": "transparentcolor",
}
_NUMBERS = re.compile(
    r"(offset|parallax)?[xy]|(tile|image)?(width|height)|(first|tile)?g?id|tile(count)?|columns"
    r"|margin|spacing|rotation|probability|duration|opacity|pixelsize"
)
_BOOLEANS = re.compile(
    r"infinite|visible|locked|[hvd]flip|rotate|preferuntransformed"
    r"|wrap|bold|italic|underline|strikeout|kerning"
)


def typed_property(name: str, value: Any) -> Record:
    return {"name": name, **typed_item(value)}


def typed_item(value: Any) -> Record:
    kinds = {bool: "bool", int: "int", float: "float", dict: "class", list: "list"}
    return {"type": kinds.get(type(value), "string"), "value": value}


def items_of(values: list[Any]) -> list[Record]:
    """A list's items. Tiled's oldest JSON leaves their types out."""
    return [x if isinstance(x, dict) and "type" in x else typed_item(x) for x in values]


def json_value(entry: Record) -> Any:
    """Of a property. From XML a class keeps its members as properties, as those have types."""
    if "value" not in entry and entry.get("type") == "class":
        return {member["name"]: json_value(member) for member in entry.get("properties", ())}
    return entry["value"]


def properties_of(record: Record) -> Record:
    """By name, as plain values. A class's members are there too, as `class.member`."""

    def plain(value: Any) -> Any:
        return [plain(json_value(x)) for x in items_of(value)] if isinstance(value, list) else value

    def spread(values: Record, prefix: str = "") -> Record:
        found = {f"{prefix}{name}": plain(value) for name, value in values.items()}
        for name, members in values.items():
            if isinstance(members, dict):
                found |= spread(members, f"{prefix}{name}.")
        return found

    given = record.get("properties") or []
    return spread(given if isinstance(given, dict) else {p["name"]: json_value(p) for p in given})


def own_properties_of(placed: Record, merged: Record) -> Record:
    """Of an object, which is `merged` with its template. A class is one value, with its members."""
    values, listed = properties_of(merged), placed.get("properties")
    classes = tuple(f"{name}." for name, value in values.items() if isinstance(value, dict))
    links = [p["name"] for p in listed if p.get("type") == "object"] if type(listed) is list else []
    return {
        name: Reference(value if value and isinstance(value, int | str) else None)
        if name in links
        else value
        for name, value in values.items()
        if not name.startswith(classes)
    }


def parse_number(text: str) -> int | float:
    return int(number) if (number := float(text)).is_integer() else number


def _typed(key: str, text: str) -> Any:
    if key == "wangid" and "," in text:
        return list(map(int, text.split(",")))
    if _BOOLEANS.fullmatch(key):
        return text in ("1", "true")
    return parse_number(text) if _NUMBERS.fullmatch(key) else text


def from_xml(root: Element) -> Record:
    numbers = {element: number for number, element in enumerate(root.iter())}
    return _record(root, numbers) | {"type": root.tag}


def _record(element: Element, numbers: Mapping[Element, int]) -> Record:
    record: Record = {key: _typed(key, text) for key, text in element.items()}
    record |= {ELEMENT: numbers[element], MOVED: {}}
    if element.get("type") == "list" and element.tag in ("property", "item"):
        record["value"] = []
    unknown = Element(element.tag)
    for child in element:
        if (rest := _take(record, element.tag, child, numbers)) is not None:
            unknown.append(rest)
    if len(unknown):
        record[UNKNOWN] = ElementTree.tostring(unknown, "unicode")
    if element.tag == "text":
        record["text"] = element.text or ""
    elif element.tag in ("property", "item") and record.get("type") not in ("class", "list"):
        record["value"] = _scalar(record.get("type"), record.get("value") or element.text or "")
    return record


def _take(
    record: Record, owner: str, child: Element, numbers: Mapping[Element, int]
) -> Element | None:
    """Put a child into its owner's record, and return whatever is left of it."""
    tag, rest = child.tag, Element(child.tag, child.attrib)
    rest.extend(child)
    if tag in WRAPPED:
        left = (_take(record, owner, part, numbers) for part in child)
        rest[:] = [part for part in left if part is not None]
    elif tag in FLAGS:
        record[tag] = True
    elif tag in OUTLINES:
        points = (point.split(",") for point in rest.attrib.pop("points").split())
        record[tag] = [{"x": parse_number(x), "y": parse_number(y)} for x, y in points]
    elif tag == "image":
        known = (name for name in IMAGE if name in child.attrib)
        record |= {IMAGE[name]: _typed(IMAGE[name], rest.attrib.pop(name)) for name in known}
        record[MOVED]["image"] = (numbers[child], "source")
    else:
        return None if _nest(record, owner, child, numbers) else child
    return rest if len(rest) or rest.attrib else None


def _nest(record: Record, owner: str, child: Element, numbers: Mapping[Element, int]) -> bool:
    """The same for a child that is taken whole, or not at all."""
    tag = child.tag
    if owner == "template" or (tag in _SINGLE and (tag not in LAYERS or owner == "tile")):
        record[tag] = _record(child, numbers)
    elif tag in LAYERS:
        record.setdefault("layers", []).append(_record(child, numbers) | {"type": LAYERS[tag]})
    elif tag in LISTS:
        record.setdefault(LISTS[tag], []).append(_record(child, numbers))
    elif tag == "item" and record.get("type") == "list":
        record["value"].append({"type": "string"} | _record(child, numbers))
    elif tag == "data" and owner == "layer":
        record |= child.attrib
        if chunks := child.findall("chunk"):
            record["chunks"] = [
                {key: _typed(key, text) for key, text in chunk.items()}
                | _data(chunk, "encoding" in record, numbers)
                for chunk in chunks
            ]
        else:
            record |= _data(child, "encoding" in record, numbers)
    else:
        return False
    return True


def _data(element: Element, encoded: bool, numbers: Mapping[Element, int]) -> Record:
    data = (element.text or "") if encoded else [int(tile.get("gid", 0)) for tile in element]
    return {"data": data, MOVED: {"data": (numbers[element], None)}}


def _scalar(kind: str | None, text: str) -> Any:
    if kind in ("int", "object") and re.fullmatch(r"-?[0-9]{1,20}", text):
        return int(text)
    if kind in ("int", "float", "object"):
        return parse_number(text or "0")
    return text.lower() in ("true", "1") if kind == "bool" else text
