"""Entities for the saves that tests write."""

from collections import defaultdict
from itertools import count
from pathlib import Path

from nbtlib import Compound, Double, Float, Int, IntArray, List, String

from support.saves import DATA_VERSIONS, write_regions

_numbers = count(1)


def entity(id, x, y, z, **more):
    return Compound(
        id=String(id if ":" in id else f"minecraft:{id}"),
        Pos=List[Double]([x, y, z]),
        Motion=List[Double]([0, -0.08, 0]),
        UUID=IntArray([1, 2, 3, next(_numbers)]),
        **({} if ":" in id else {"Health": Float(7)}),
        **more,
    )


def by_chunk(entities):
    chunks = defaultdict(list)
    for tag in entities:
        chunks[int(tag["Pos"][0] // 16), int(tag["Pos"][2] // 16)].append(tag)
    return {place: List[Compound](tags) for place, tags in chunks.items()}


def write_entities(save, entities, version="1.20.1"):
    number = Int(DATA_VERSIONS[version])
    chunks = {
        place: Compound(DataVersion=number, Position=IntArray(place), Entities=tags)
        for place, tags in by_chunk(entities).items()
    }
    write_regions(Path(save, "entities"), chunks)
