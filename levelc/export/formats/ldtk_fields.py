"""The fields of LDtk's entities and levels, and the names and numbers that a project hands out."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import count
from typing import NamedTuple

from levelc.base.errors import InputError
from levelc.export.formats import ldtk_defaults as defaults
from levelc.export.formats import properties
from levelc.model.devices import TO
from levelc.model.level import Json
from levelc.sources.maps.tmx import Record

_TYPES = {bool: "Bool", int: "Int", float: "Float", str: "String", tuple: "String", list: "Point"}


class EntityRef(NamedTuple):
    """The iids of an entity, and of what holds it."""

    entity: str
    layer: str
    level: str
    world: str


class Definitions:
    """In values, a tuple is an array of texts, and a list an array of points."""

    def __init__(self, first_uid: int) -> None:
        self.uids = count(first_uid)
        self.identifiers: dict[str, str] = {}

    def identifier(self, name: str) -> str:
        """LDtk allows only ASCII letters, digits and _."""
        if name not in self.identifiers:
            letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
            found = re.sub(r"^(?=\d|$)|\W", "_", letters)
            while found in self.identifiers.values():
                found += "_"
            self.identifiers[name] = found
        return self.identifiers[name]

    def of_fields(self, owners: Sequence[Mapping[str, Json]]) -> dict[str, Record]:
        definitions = {}
        for name in dict.fromkeys(name for values in owners for name in values):
            seen = {type(values[name]) for values in owners if values.get(name) is not None}
            kinds = {_TYPES.get(kind, "EntityRef") for kind in seen} or {"EntityRef"}
            if "EntityRef" in kinds and len(kinds) > 1:
                message = f"LDtk can't hold `{name}`, as only some of its values refer to entities"
                raise InputError(message, hints=["use two names, or two kinds of entity"])
            mixed = "Float" if kinds == {"Int", "Float"} else "String"
            kind = mixed if len(kinds) > 1 else min(kinds)
            is_array = bool(seen & {tuple, list})
            definitions[name] = {
                **{"identifier": self.identifier(name), "uid": next(self.uids)},
                **{"__type": f"Array<{kind}>" if is_array else kind, "type": f"F_{kind}"},
                **{"isArray": is_array, **defaults.FIELD_DEFINITION},
            }
            if kind == "Point" or (name, kind) == (TO, "EntityRef"):
                shown = "PointPath" if is_array else "RefLinkBetweenCenters"
                definitions[name]["editorDisplayMode"] = shown
        return definitions


def field_instances(definitions: Mapping[str, Record], values: Mapping[str, Json]) -> list[Record]:
    found = []
    for name, definition in definitions.items():
        value = values.get(name)
        if isinstance(value, EntityRef):
            stored = [wrapped(definition, value.entity)]
            value = {f"{part}Iid": iid for part, iid in value._asdict().items()}
        elif definition["type"] == "F_Point":
            stored = [{"id": "V_String", "params": [f"{x},{y}"]} for x, y in value or ()]
            value = [{"cx": x, "cy": y} for x, y in value or ()]
        elif isinstance(value, tuple):
            stored = [wrapped(definition, item) for item in value]
        else:
            stored = [] if value is None else [wrapped(definition, value)]
            value = stored[0]["params"][0] if stored else None
        found.append(
            {
                **{"__identifier": definition["identifier"], "__type": definition["__type"]},
                **{"__value": value, "__tile": None, "defUid": definition["uid"]},
                "realEditorValues": stored,  # The editor reads these, and games `__value`.
            }
        )
    return found


def wrapped(definition: Record, value: Json) -> Record:
    kind = definition["type"].removeprefix("F_").replace("EntityRef", "String")
    as_text = kind == "String" and not isinstance(value, str)
    return {"id": f"V_{kind}", "params": [properties.compact(value) if as_text else value]}
