"""Which levels of an LDtk project make up the map, and where the editor shows them."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from levelc.base.errors import InputError
from levelc.sources.maps.advice import NeedsLines
from levelc.sources.maps.documents import number, records, whole
from levelc.sources.maps.map_file import lookup
from levelc.sources.maps.rooms import Plot, touching_groups
from levelc.sources.maps.tmx import Record

Chosen = tuple[Record, Record]  # A world, and one of its levels.


def plots_of(chosen: Sequence[Chosen], side: int = 1) -> list[Plot]:
    """In a linear world, the order of the levels says nothing of where they are."""
    has_worlds = any(world is not chosen[0][0] for world, _ in chosen)
    return [
        Plot(
            f"{world.get('identifier')}/" * has_worlds + str(level.get("identifier", "")),
            (id(world), number(level, "worldDepth", 0))
            if world.get("worldLayout") in ("Free", "GridVania")
            else index,
            (number(level, "worldX", 0), number(level, "worldY", 0)),
            (whole(level, "pxWid"), whole(level, "pxHei")),
            (side, side),
        )
        for index, (world, level) in enumerate(chosen)
    ]


def _are_stages(chosen: Sequence[Chosen]) -> bool:
    """Whether they lie apart at one depth of one world, and none refers to another."""
    return (
        len({(id(world), level.get("worldDepth")) for world, level in chosen}) == 1
        and len(touching_groups(plots_of(chosen))) > 1
        and not any(
            record.get("levelIid", level.get("iid")) != level.get("iid")
            for _, level in chosen
            for record in records(level["layerInstances"])
            if "entityIid" in record
        )
    )


def chosen_levels(
    project: Record, name: str, choice: str | None, load: Callable[[Record], Record]
) -> list[Chosen]:
    """`choice` is a level, levels joined by +, a world, or a world, a / and levels."""
    worlds: list[Record] = project.get("worlds") or [project]
    named = {str(world.get("identifier", "")): world for world in worlds}

    def picked(world: Record, text: str | None) -> list[Record]:
        own = {str(level["identifier"]): level for level in world["levels"]}
        if not text:
            return list(own.values())
        found = [lookup(part, own) for part in text.split("+")]
        return [level for level in own.values() if all(found) and any(level is f for f in found)]

    listed = [(world, level) for world in worlds for level in picked(world, choice)]
    if choice and not listed:
        world_name, _, rest = choice.partition("/")
        listed = [(w, x) for w in worlds if w is lookup(world_name, named) for x in picked(w, rest)]
    if choice and len({id(world) for world, _ in listed}) != 1:
        fault = f"{'more than one' if listed else 'no'} level called `{choice}`"
    else:
        chosen = [(world, load(level)) for world, level in listed]
        if chosen and (choice or not _are_stages(chosen)):
            return chosen
        fault = "levels that neither touch nor refer to each other, so they aren't one map"
    options = [
        (f"{world['identifier']}/" if len(worlds) > 1 else "")
        + "+".join(world["levels"][n]["identifier"] for n in numbers)
        for world in worlds
        for group in touching_groups(plots_of([(world, level) for level in world["levels"]]))
        for numbers in [group, *([n] for n in group if len(group) > 1)]
    ]
    if not options:
        raise InputError(f"{name} has no levels")
    raise NeedsLines(
        f"{name} has {fault}",
        hints=["give one of these in its place, or join any levels' names with +:"],
        lines=[f'"{name}#{option}"' for option in options],
    )
