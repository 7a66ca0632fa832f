"""Reading back the setting and requirements that an export keeps in its properties."""

from __future__ import annotations

import json
from collections.abc import Mapping

from levelc.base import json_text
from levelc.model.level import Json, Requirement, Setting
from levelc.sources import level_json
from levelc.sources.maps.map_file import LEVELC
from levelc.sources.maps.tmx import parse_number
from levelc.sources.rules_json import rules_from_json

MOVEMENT_PREFIX = "movement_"  # pytmx refuses a property called `height`.
_RULES = ("wrap", "teams", "movement", "tiles", "kinds", "look", "requirements")


def rules_in(properties: Mapping[str, Json]) -> tuple[Setting, tuple[Requirement, ...]]:
    """A game reads the plain properties, so an edit to one counts. Raises ValueError."""
    rules = json.loads(properties[LEVELC], parse_float=parse_number)
    schema = json.loads(level_json.SCHEMA.read_text(encoding="utf-8"))
    schema["required"] = list(_RULES)
    json_text.validate(rules, schema)
    constants = rules["movement"]["constants"]
    edited = {
        k: parse_number(properties[MOVEMENT_PREFIX + k])
        for k in constants
        if MOVEMENT_PREFIX + k in properties
    }
    if not edited.items() <= constants.items():
        constants |= edited
        json_text.validate(rules, schema)
    rules["wrap"] = [
        axis for axis in "xyz" if properties.get(f"wrap_{axis}", axis in rules["wrap"])
    ]
    return rules_from_json(rules)
