"""Judges of a town's people, its signs and its chronicle, as they are in the save."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from math import dist
from typing import Any

from judges.town_reading import Cell, Town, cells_of

JOB_BLOCKS = re.compile(
    r"barrel|blast_furnace|brewing_stand|(cartography|fletching|smithing)_table|(\w+_)?cauldron"
    r"|composter|grindstone|lectern|loom|smoker|stonecutter"
)
FEW = 4  # How many blocks a coordinate may be from its thing.
SPOT = re.compile(r"\((-?\d+), (-?\d+)\)|at (-?\d+), (-?\d+),")
# How an entry names a building or a parcel. The groups together are the words on its sign.
LOTS = (
    r"^The walls of (.+?) still stand",
    r"^.+? opened (.+?), \d+ paces",
    r"^The (.+) was raised",
    r"^(.+) (?:began to turn|opened its door|was lit on|was set up on|was planted on)",
    r"^The (.+) family gave the town a (library)",
    r"^Work began on (?:the )?(.+?), \d+ paces",
    r"^All hands built the (.+?), ",
)
# How an entry names a street.
STREET = re.compile(
    r"(?: on (?!a bridge|a viaduct)([A-Z][\w' ]+?)(?: \(|[.,]| had the worst)"
    r"|^([A-Z][\w' ]+?) was (?:trodden out|opened|cut|carried over))"
)


def plain(text: Any) -> str:
    """Text is JSON in a string until 1.21.5."""
    if isinstance(text, dict):
        return plain(text["raw"]) if "raw" in text else text.get("text", "")
    try:
        inner = json.loads(text)
    except ValueError:
        return text
    return inner.get("text", "") if isinstance(inner, dict) else str(inner)


def _new_tags(town: Town, ending: str) -> Iterator[tuple[Cell, dict[str, Any]]]:
    for cell in town.written(lambda state: state.name.endswith(ending)):
        yield cell, town.block_entities.get(cell, {})


def signs(town: Town) -> dict[Cell, str]:
    return {
        cell: " ".join(" ".join(map(plain, tag.get("front_text", {}).get("messages", []))).split())
        for cell, tag in _new_tags(town, "_sign")
    }


def books(tag: dict[str, Any]) -> Iterator[str]:
    """The text of each book in a lectern or a chest."""
    for item in [*tag.get("Items", ()), *([tag["Book"]] if "Book" in tag else ())]:
        content = item.get("tag") or item.get("components", {}).get(
            "minecraft:written_book_content"
        )
        if content and "pages" in content:
            yield " ".join(" ".join(map(plain, content["pages"])).split())


def chronicle(town: Town) -> str:
    """The text of the longest book on a lectern."""
    lecterns = _new_tags(town, "lectern")
    held = (tag for cell, tag in lecterns if town.palette[town.after[cell]].has("has_book"))
    return max((text for tag in held for text in books(tag)), key=len, default="")


def census(town: Town) -> dict[str, int]:
    return {
        "villagers": sum(mob["id"] == "minecraft:villager" for mob in town.new_mobs),
        "beds": len(town.written(lambda state: state.has("part", "head"))),
        "job blocks": len(town.written(lambda state: JOB_BLOCKS.fullmatch(state.name))),
        "signs": len(signs(town)),
    }


def life(town: Town) -> Iterator[str]:
    counts = census(town)
    yield from (f"there are no {what}" for what, count in counts.items() if not count)
    if counts["beds"] < counts["villagers"]:
        yield f"{counts['villagers']} villagers have {counts['beds']} beds"
    yield from (town.fault(cell, "is blank") for cell, text in signs(town).items() if not text)
    for mob in town.new_mobs:
        x, y, z = cell = town.local(mob["Pos"])
        below, feet, head = (town.palette[n] for n in town.after[x, y - 1 : y + 2, z])
        if mob["id"].endswith("minecart"):
            if not feet.name.endswith("rail"):
                yield town.fault(cell, "a minecart is off the rails")
        elif mob["id"].endswith("boat"):
            if not (below.wet or feet.wet or below.boxes):
                yield town.fault(cell, "a boat is in the air")
        elif any(box[4] > 0.6 for box in feet.boxes) or ("villager" in mob["id"] and head.boxes):
            yield town.fault(cell, f"{mob['id']} is inside a block, with {head} above")
        elif not (below.boxes or feet.boxes):
            yield town.fault(cell, f"{mob['id']} has nothing to stand on")


def _things(town: Town, entry: str, texts: dict[Cell, str]) -> tuple[str, list[Cell]]:
    """What an entry's coordinates are of, and the cells of all that could be it."""
    if "first fire" in entry:
        return "the square", [cell for square in town.named("square") for cell in square.cells]
    if re.search("on a bridge|^A pier", entry):
        wet = town.having(lambda state: state.wet or state.name == "ice")[town.before].any(1)
        decks = town.having(lambda state: state.name.endswith(("_planks", "_slab", "_bricks")))[
            town.after
        ]
        return "a deck over water", cells_of(decks & (town.before != town.after) & wet[:, None])
    if "first field" in entry:
        return "a field", town.written(lambda state: state.name == "farmland")
    if "laid out the" in entry:
        return "a square", [cell for square in town.named("plaza") for cell in square.cells]
    if found := re.search(r"^A memorial to (.+?) was set up", entry):
        name = found[1]
        return f"a sign '{name}'", [cell for cell, text in texts.items() if name in text]
    for pattern in LOTS:
        if found := re.search(pattern, entry):
            name = " ".join(found.groups()).lower()
            posts = [cell for cell, text in texts.items() if name in text.lower()]
            lots = town.named("building") + town.named("parcel")
            signed = [lot for lot in lots if lot.cells.intersection(posts)]
            return f"a lot with the sign '{name}'", [cell for lot in signed for cell in lot.cells]
    return "anything that this judge knows of", []


def story(town: Town) -> Iterator[str]:
    if not (book := chronicle(town)):
        yield "no lectern holds a chronicle"
    texts = signs(town)
    entries = re.split(r"(?:^|(?<=\.) )\d{4}\. ", book)
    told = (entry.split(" its roof came down")[0] for entry in entries)
    names = {"".join(name) for entry in told for name in STREET.findall(entry)}
    names.update(re.findall(r"As this is written, (.+?) has", book))
    for name in sorted(names):
        if not any(name in text for text in texts.values()):
            yield f"no sign says '{name}'"
    for entry in entries:
        if spot := SPOT.search(entry):
            x, z = (int(number) for number in spot.groups() if number)
            x, _, z = town.local((x, 0, z))
            what, cells = _things(town, entry, texts)
            gap = min((dist((x, z), cell[::2]) for cell in cells), default=None)
            if gap is None:
                yield f"the town lacks {what}: {entry.strip()}"
            elif gap > FEW:
                yield f"{gap:.0f} blocks from {what}: {entry.strip()}"
    said = re.search(r"has (\d+) buildings", book)
    if said and int(said[1]) != len(town.named("building")):
        yield f"there are {len(town.named('building'))} buildings, not {said[1]}"
