"""The semantic map as facts: a PDDL problem, or an answer set program."""

from __future__ import annotations

from collections.abc import Iterator

from levelc.export.formats import Output
from levelc.model.level import Level
from levelc.query.semantic.parts import Link, MapObject, Place
from levelc.query.semantic.semantic_map import SemanticMap

_PDDL_TYPES = {"object": "item"}  # In PDDL, everything is an `object`.


def _parts(world: SemanticMap) -> dict[str, list[Place | Link | MapObject]]:
    return {
        "region": [*world.regions.values()],
        "connection": [*world.connections.values()],
        "object": [*world.objects.values()],
        "entity": [*world.entities.values()],
        "spawn": [*world.spawns.values()],
    }


def _relations(world: SemanticMap) -> Iterator[tuple[str, ...]]:
    for place in world.regions.values():
        yield from (("contains", place.id, child) for child in place.children)
    for thing in (*world.objects.values(), *world.entities.values()):
        if thing.region:
            yield "contains", thing.region, thing.id
    ways = []
    for link in world.connections.values():
        ways.append((link.id, link.first, link.second))
        if not link.one_way:
            ways.append((link.id, link.second, link.first))
    yield from dict.fromkeys(("connected", *way[1:]) for way in ways)
    yield from dict.fromkeys(("joins", *way) for way in ways)
    yield from (("at", spawn.id, spawn.region) for spawn in world.spawns.values() if spawn.region)


def _quoted(text: str) -> str:
    text = "".join(c if c.isprintable() else " " for c in text)
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _asp(world: SemanticMap) -> Iterator[str]:
    yield "% The semantic map of a level, from levelc."
    for sort, parts in _parts(world).items():
        for part in parts:
            type_ = "not_" if part.type == "not" else part.type  # ASP's one keyword.
            yield f"{sort}({part.id}). type({part.id}, {type_})."
    for predicate, *arguments in _relations(world):
        yield f"{predicate}({', '.join(arguments)})."
    for place in world.regions.values():
        if place.label:
            yield f"label({place.id}, {_quoted(place.label)})."
    for parts in _parts(world).values():
        yield from (f"bounds({p.id}, {p.bounds.low}, {p.bounds.high})." for p in parts)


def _pddl(world: SemanticMap) -> Iterator[str]:
    sorts = _parts(world)
    # Types are objects too, so that one domain serves every level. No id has a hyphen.
    types = {part.id: f"{part.type}-type" for parts in sorts.values() for part in parts}
    yield "; The semantic map of a level, from levelc."
    yield "(define (problem level)"
    yield "  (:domain levelc)"
    yield "  (:objects"
    for sort, parts in sorts.items():
        yield from (f"    {part.id} - {_PDDL_TYPES.get(sort, sort)}" for part in parts)
    yield from (f"    {name} - category" for name in sorted(set(types.values())))
    yield "  )"
    yield "  (:init"
    yield from (f"    (has-type {part} {type_})" for part, type_ in types.items())
    yield from (f"    ({' '.join(fact)})" for fact in _relations(world))
    yield "  )"
    yield "  (:goal (and))"
    yield ")"


def encode(level: Level, output: Output) -> bytes:
    lines = (_pddl if output.format == "pddl" else _asp)(SemanticMap(level))
    return "".join(f"{line}\n" for line in lines).encode()
