"""A level to play in a browser, as one file. Like a picture, it doesn't give away its seed."""

from __future__ import annotations

import base64
import hashlib
import html
import json
from pathlib import Path
from string import Template

from levelc.algorithms.grid import cell_at
from levelc.base.errors import InputError
from levelc.export import player
from levelc.export.formats import Output
from levelc.export.player.art import art_of
from levelc.export.player.routes import race_routes, route_trees
from levelc.model.devices import device_to_json
from levelc.model.level import Json, Level
from levelc.query.world import World
from levelc.sources.rules_json import rules_to_json

_FOLDER = Path(player.__file__).parent
_SCRIPTS = (
    *("physics", "dynamics", "ghosts", "controls", "tips", "game"),
    *("screen", "animation", "hud", "main"),
)
_ABOUT_WAYS = ("reachable", "winnable", "no_dead_ends")


def obstacle(level: Level) -> str | None:
    """Why a level can't be played, if it can't."""
    if level.geometry.is_deep or level.heights is not None:
        return "the player takes levels that are 1 deep and have no heights"
    return None if level.spawns else "this level has no spawn, so there is nobody to play"


def _allows_tall(level: Level) -> bool:
    """Proofs take an entity for one cell, so a taller one could break any but those of a way."""
    only_ways = all(line.name in _ABOUT_WAYS and not line.negated for line in level.requirements)
    return only_ways and not level.setting.states


def _data(level: Level) -> dict[str, Json]:
    world, rules = World.of(level), rules_to_json(level)
    for record in (*rules["tiles"], *rules["kinds"]):
        del record["look"]
    return {
        **{key: rules.get(key, []) for key in ("wrap", "movement", "states", "tiles", "kinds")},
        "size": level.size[:2],
        "air": level.setting.air,
        "grid": level.grid.ravel().tolist(),
        "doors": [door.cells for door in world.terrain.doors],
        "devices": [device_to_json(device, level.size) for device in world.terrain.devices],
        "entities": [
            {
                "kind": e.kind,
                "cell": cell_at(e.at, level.size),
                "properties": level.properties_of(e),
            }
            for e in level.entities
        ],
        "spawns": [cell_at(at, level.size) for at in level.spawns],
        "allows_tall": _allows_tall(level),
        "art": art_of(level),
        "routes": route_trees(world),
        "races": race_routes(world, level.requirements),
    }


def _read(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def encode(level: Level, output: Output) -> bytes:
    if message := obstacle(level):
        raise InputError(message)
    script, style = "\n".join(_read(f"{name}.js") for name in _SCRIPTS), _read("player.css")
    page = Template(_read("player.html")).substitute(
        title=html.escape(f"{(level.recipe or {}).get('grammar', 'level')}: {level.words}"),
        # With no `<`, no name can end the element that holds it.
        level=json.dumps(_data(level), separators=(",", ":")).replace("<", "\\u003c"),
        script=script,
        script_digest=_digest(script),
        style=style,
        style_digest=_digest(style),
    )
    return page.encode()
