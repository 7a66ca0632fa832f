"""What a level was made from: its recipe, its seed code, and a snapshot of its grammar."""

from __future__ import annotations

import re
from collections.abc import Mapping
from hashlib import sha256

from levelc.algorithms.grid import tiles_used
from levelc.base import codes, files
from levelc.base.errors import Source
from levelc.base.snapshot import Snapshot
from levelc.base.version import VERSION
from levelc.language import values as v
from levelc.language.parameters import spelling
from levelc.language.program import Program
from levelc.model.level import Json, Level
from levelc.model.properties import spelt
from levelc.sources.rules_json import rules_to_json


def snapshot_of(program: Program, given: Mapping[str, str]) -> Snapshot:
    root = program.grammar.source.path

    def name(source: Source) -> str:
        """Never a path that tells where the grammar lay."""
        assert source.path and root
        if files.is_bundled(source.path):
            return codes.BUNDLED + source.path.name
        return source.path.relative_to(root.parent).as_posix()

    parameters = program.names.parameters
    return Snapshot(
        VERSION,
        name(program.grammar.source),
        {name(source): source.text for source in program.sources},
        {key: spelling(value) for key, value in parameters.items() if key in given},
    )


def rules_digest(level: Level) -> bytes:
    """Of all that changes play and isn't in the fingerprint: the physics, traits and properties."""
    rules, kinds = rules_to_json(level), {entity.kind for entity in level.entities}
    tiles = [rules["tiles"][number] for number in tiles_used(level.grid, len(rules["tiles"]))]
    used = [*tiles, *(kind for kind in rules["kinds"] if kind["name"] in kinds)]
    things = {thing["name"]: {**thing, "look": None, "char": None} for thing in used}
    states = sorted(level.setting.states)
    played = [things, states, *(rules[key] for key in ("wrap", "teams", "movement"))]
    return sha256(spelt(played).encode()).digest()[:4]


def recipe_of(
    program: Program, given: Mapping[str, str], level: Level, overrides: list[Json]
) -> dict[str, Json]:
    snapshot, parameters = snapshot_of(program, given), program.names.parameters
    is_own = bool(codes.own_files_digest(snapshot.digests))
    keys = codes.parameter_keys(list(parameters), is_own)
    code = codes.Code(
        name=program.grammar.name,
        version=VERSION,
        rules=rules_digest(level) if is_own else b"",
        fingerprint=bytes.fromhex(level.fingerprint[:8]),
        seed=program.seed,
        parameters={keys[key]: text for key, text in snapshot.given.items()},
    )
    small_number = re.fullmatch(r"-?[0-9]{1,15}", program.seed)
    origin: dict[str, Json] = {}
    # A code can't hold a user's world, and nothing may tell where that lay.
    if (plot := program.plot) and plot.site and plot.site.area:
        origin["land"] = {"area": list(plot.site.area), "digest": plot.digest}
    elif not overrides:
        origin["code"] = codes.encode(code)
    return {
        "version": VERSION,
        "grammar": program.grammar.name,
        "sources": snapshot.digests,
        "seed": int(program.seed) if small_number else program.seed,
        "parameters": {key: stored(value) for key, value in parameters.items()},
        "overrides": overrides,
        **origin,
    }


def stored(value: v.Value) -> Json:
    plain = isinstance(value, bool) or (v.is_number(value) and not isinstance(value, v.Percent))
    return v.to_json(value) if plain else spelling(value)
