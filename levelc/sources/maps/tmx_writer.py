"""Records as Tiled's XML or JSON, whichever of the two they were read from."""

from __future__ import annotations

import json
import re
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from levelc.base.errors import InputError
from levelc.sources.maps import tmx
from levelc.sources.maps.tmx import Record

_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_XML_NAME = re.compile(r"(\{[^}]*\})?[^\W\d][\w.-]*")
_ITEM_TAGS = {key: tag for tag, key in tmx.LISTS.items()}
_FLATTENED = ("image", *tmx.WRAPPED, *tmx.FLAGS, *tmx.OUTLINES)  # These have no record.
_BOOKKEEPING = (tmx.ELEMENT, tmx.MOVED, tmx.UNKNOWN)


def to_json(data: Any, key: str = "") -> Any:
    """`key` is what the data goes by in its owner."""
    if isinstance(data, list):
        return [to_json(x, key) for x in data] if data and isinstance(data[0], dict) else data
    if not isinstance(data, dict):
        return data
    found = {k: v for k, v in data.items() if k not in _BOOKKEEPING}
    if tmx.ELEMENT in data:  # XML leaves out defaults that readers of JSON expect.
        if key in ("properties", "value"):
            found = {"type": "string"} | found | {"value": tmx.json_value(data)}
            found.pop("properties", None)
        elif key == "objectgroup":
            found = {"type": key, "name": "", "opacity": 1, "visible": True, "objects": []} | found
        elif key == "objects":
            zeros = dict.fromkeys(("x", "y", "width", "height", "rotation"), 0)
            found = found if "template" in found else {"name": "", "visible": True} | zeros | found
    if tmx.UNKNOWN in data:
        for tag, value in _as_json(ElementTree.fromstring(data[tmx.UNKNOWN])).items():
            if tag in _FLATTENED and isinstance(value, dict):  # As `width` is in `imagewidth`.
                found |= {tag + name: part for name, part in value.items()}
            else:
                found.setdefault(tag, value)
    is_class = key == "value" and tmx.ELEMENT not in data
    return {k: to_json(v, "value" if is_class else k) for k, v in found.items()}


def _as_json(element: Element) -> Any:
    """Unknown XML, in the manner of what Tiled does with the rest."""
    found: Record = dict(element.attrib)
    for tag in dict.fromkeys(child.tag for child in element):
        parts = [_as_json(child) for child in element if child.tag == tag]
        found[tag] = parts if parts[1:] else parts[0]
    if element.text and element.text.strip():
        found["text"] = element.text
    return found or True


def to_xml(document: Record) -> bytes:
    root = Element("map")
    _fill(root, {key: value for key, value in document.items() if key != "type"})
    ElementTree.indent(root, " ")
    text = ElementTree.tostring(root, "unicode")
    if found := _NOT_XML.search(text):
        raise _refusal(f"the character U+{ord(found[0]):04X}")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()


def _refusal(what: str) -> InputError:
    return InputError(f"XML can't hold {what}", hints=["write it as .tmj"])


def _fill(element: Element, record: Record) -> None:
    if "image" in record:
        image = {name: str(record[key]) for name, key in tmx.IMAGE.items() if key in record}
        SubElement(element, "image", image)
    for key, value in record.items():
        in_image = "image" in record and key in tmx.IMAGE.values()
        if not (in_image or key in _BOOKKEEPING or value in ([], None)):
            _put(element, key, value, record)
    if tmx.UNKNOWN in record:
        _merge(element, ElementTree.fromstring(record[tmx.UNKNOWN]))


def _put(element: Element, key: str, value: Any, record: Record) -> None:
    if not _XML_NAME.fullmatch(key):
        raise _refusal(f"the key `{key}`")
    if key == "layers" and element.tag == "map":
        for layer in value:
            tag = next(tag for tag, kind in tmx.LAYERS.items() if kind == layer["type"])
            _fill(SubElement(element, tag), layer)
    elif key in _ITEM_TAGS and isinstance(value, list):
        parent = SubElement(element, key) if key in tmx.WRAPPED else element
        for item in value:
            _fill(SubElement(parent, _ITEM_TAGS[key]), item)
    elif key in tmx.OUTLINES:
        SubElement(element, key, points=" ".join(f"{p['x']},{p['y']}" for p in value))
    elif key in tmx.FLAGS:
        element.extend([Element(key)] * bool(value))
    elif key == "data" and element.tag == "layer":
        width = record["width"]
        rows = (",".join(map(str, value[i : i + width])) for i in range(0, len(value), width))
        SubElement(element, key, encoding="csv").text = "\n" + ",\n".join(rows) + "\n"
    elif key == "value" and isinstance(value, dict):
        _fill(element, {"properties": [tmx.typed_property(*member) for member in value.items()]})
    elif key == "value" and isinstance(value, list):
        for item in tmx.items_of(value):
            _fill(SubElement(element, "item"), item)
    elif key == element.tag == "text":
        element.text = value
    elif isinstance(value, dict):
        _fill(SubElement(element, key), value)
    elif isinstance(value, list) and all(isinstance(item, dict) for item in value):
        for item in value:
            _fill(SubElement(element, key), item)
    elif isinstance(value, list):
        is_numbers = all(type(item) in (int, float) for item in value)
        element.set(key, ",".join(map(str, value)) if is_numbers else json.dumps(value))
    elif isinstance(value, bool):
        element.set(key, str(value).lower() if key == "value" else str(int(value)))
    elif key != "type" or element.tag not in tmx.LAYERS:
        element.set(key, str(value))


def _merge(element: Element, unknown: Element) -> None:
    for child in unknown:
        if child.tag in _FLATTENED and (known := element.find(child.tag)) is not None:
            known.attrib.update(child.attrib)
            known.extend(child)
        else:
            element.append(child)
