"""Tiled's XML, to and from the shape of Tiled's JSON, which is all that other modules see."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from levelc.errors import InputError

Record = dict[str, Any]

# For rewriting: a record's element, by its number in the document, and each element that
# holds one of its keys instead, with the attribute (None for the element's content).
ELEMENT, MOVED = "@element", "@moved"

_LAYERS = {"layer": "tilelayer"} | {tag: tag for tag in ("objectgroup", "imagelayer", "group")}
_LISTS = {
    "property": "properties",
    "tileset": "tilesets",
    "tile": "tiles",
    "frame": "animation",
    "wangset": "wangsets",
    "wangcolor": "colors",
    "wangtile": "wangtiles",
    "object": "objects",
}
_WRAPPED = ("properties", "animation", "wangsets")
_SINGLE = ("tileoffset", "grid", "transformations", "objectgroup")
_FLAGS, _OUTLINES = ("point", "ellipse"), ("polygon", "polyline")
_IMAGE = {
    "source": "image",
    "width": "imagewidth",
    "height": "imageheight",
    "trans": "transparentcolor",
}
_NUMBERS = re.compile(
    r"(offset)?[xy]|(tile|image)?(width|height)|(first|tile)?g?id|tile(count)?|columns|margin"
    r"|spacing|rotation|probability|duration|opacity"
)
_BOOLEANS = ("infinite", "visible", "hflip", "vflip", "rotate", "preferuntransformed")
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def typed_property(name: str, value: Any) -> Record:
    kinds = {bool: "bool", int: "int", float: "float", dict: "class"}
    return {"name": name, "type": kinds.get(type(value), "string"), "value": value}


def parse_number(text: str) -> int | float:
    return int(number) if (number := float(text)).is_integer() else number


def _typed(key: str, text: str) -> Any:
    if key == "wangid" and "," in text:
        return list(map(int, text.split(",")))
    if key in _BOOLEANS:
        return text in ("1", "true")
    return parse_number(text) if _NUMBERS.fullmatch(key) else text


def from_xml(root: Element) -> Record:
    numbers = {element: number for number, element in enumerate(root.iter())}
    return _record(root, numbers) | {"type": root.tag}


def _record(element: Element, numbers: Mapping[Element, int]) -> Record:
    record: Record = {key: _typed(key, text) for key, text in element.items()}
    record |= {ELEMENT: numbers[element], MOVED: {}}
    for child in (c for part in element for c in (part if part.tag in _WRAPPED else [part])):
        tag = child.tag
        if element.tag == "template" or (
            tag in _SINGLE and (tag not in _LAYERS or element.tag == "tile")
        ):
            record[tag] = _record(child, numbers)
        elif tag in _LAYERS:
            record.setdefault("layers", []).append(_record(child, numbers) | {"type": _LAYERS[tag]})
        elif tag in _LISTS:
            record.setdefault(_LISTS[tag], []).append(_record(child, numbers))
        elif tag in (*_FLAGS, "text"):
            record[tag] = True
        elif tag in _OUTLINES:
            points = (point.split(",") for point in child.attrib["points"].split())
            record[tag] = [{"x": parse_number(x), "y": parse_number(y)} for x, y in points]
        elif tag == "image":
            record |= {_IMAGE[k]: _typed(_IMAGE[k], v) for k, v in child.items() if k in _IMAGE}
            record[MOVED]["image"] = (numbers[child], "source")
        elif tag == "data":
            record |= child.attrib
            if chunks := child.findall("chunk"):
                record["chunks"] = [
                    {key: _typed(key, text) for key, text in chunk.items()}
                    | _data(chunk, "encoding" in record, numbers)
                    for chunk in chunks
                ]
            else:
                record |= _data(child, "encoding" in record, numbers)
    if element.tag == "property":
        record["value"] = _property_value(record, element.text or "")
    return record


def _data(element: Element, encoded: bool, numbers: Mapping[Element, int]) -> Record:
    data = (element.text or "") if encoded else [int(tile.get("gid", 0)) for tile in element]
    return {"data": data, MOVED: {"data": (numbers[element], None)}}


def _property_value(record: Record, content: str) -> Any:
    kind, text = record.get("type"), record.get("value", content)
    if kind == "class":
        return {member["name"]: member["value"] for member in record.pop("properties", ())}
    if kind in ("int", "float", "object"):
        return parse_number(text or "0")
    return text.lower() in ("true", "1") if kind == "bool" else text


def to_xml(document: Record) -> bytes:
    root = Element("map")
    _fill(root, {key: value for key, value in document.items() if key != "type"})
    ElementTree.indent(root, " ")
    text = ElementTree.tostring(root, "unicode")
    if found := _NOT_XML.search(text):
        raise InputError(
            f"XML can't hold the character U+{ord(found[0]):04X}", hints=["write it as .tmj"]
        )
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()


def _fill(element: Element, record: Record) -> None:
    item_tags = {key: tag for tag, key in _LISTS.items()}
    if "image" in record:
        image = {name: str(record[key]) for name, key in _IMAGE.items() if key in record}
        SubElement(element, "image", image)
    for key, value in record.items():
        if key in _IMAGE.values() or value == []:
            continue
        if key == "layers":
            for layer in value:
                tag = next(tag for tag, kind in _LAYERS.items() if kind == layer["type"])
                _fill(SubElement(element, tag), layer)
        elif key in item_tags:
            parent = SubElement(element, key) if key in _WRAPPED else element
            for item in value:
                _fill(SubElement(parent, item_tags[key]), item)
        elif key in _SINGLE:
            _fill(SubElement(element, key), value)
        elif key in _OUTLINES:
            SubElement(element, key, points=" ".join(f"{p['x']},{p['y']}" for p in value))
        elif key in _FLAGS:
            element.extend([Element(key)] * bool(value))
        elif key == "data":
            width = record["width"]
            rows = (",".join(map(str, value[i : i + width])) for i in range(0, len(value), width))
            SubElement(element, key, encoding="csv").text = "\n" + ",\n".join(rows) + "\n"
        elif key == "value" and isinstance(value, dict):
            _fill(element, {"properties": [typed_property(*member) for member in value.items()]})
        elif isinstance(value, bool):
            element.set(key, str(value).lower() if key == "value" else str(int(value)))
        elif key != "type" or element.tag not in _LAYERS:
            element.set(key, ",".join(map(str, value)) if key == "wangid" else str(value))
