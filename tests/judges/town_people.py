"""Judges of a town's villagers: who they are, what is written of them, and where they can walk."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from judges.town_life import books, chronicle, plain, signs
from judges.town_reading import Cell, Town, grown
from judges.town_walks import Walks

# From the game's points of interest.
JOB_OF = {
    **{"armorer": "blast_furnace", "butcher": "smoker", "cartographer": "cartography_table"},
    **{"cleric": "brewing_stand", "farmer": "composter", "fisherman": "barrel"},
    **{"fletcher": "fletching_table", "leatherworker": "cauldron", "librarian": "lectern"},
    **{"mason": "stonecutter", "shepherd": "loom", "toolsmith": "smithing_table"},
    "weaponsmith": "grindstone",
}
DRESSES = ("desert", "jungle", "plains", "savanna", "snow", "swamp", "taiga")
SEARCH = 48  # How far a villager looks for a job block.
SIDES = ((1, 0), (-1, 0), (0, 1), (0, -1))
OPEN_WATER = 2000  # Columns.


def _villagers(town: Town) -> Iterator[tuple[Cell, str, dict]]:
    for mob in town.new_mobs:
        if mob["id"] == "minecraft:villager":
            yield town.local(mob["Pos"]), plain(mob.get("CustomName", "")), mob


def people(town: Town) -> Iterator[str]:
    """Each villager agrees with the sign on their house, its diary, the graves and the chronicle."""
    texts, living = signs(town), list(_villagers(town))
    diaries = {
        at: text
        for at, tag in town.block_entities.items()
        for text in books(tag)
        if "this roof" in text
    }
    homes = {cell: number for number, home in enumerate(town.named("room")) for cell in home.cells}
    if not any(mob["id"] == "minecraft:iron_golem" for mob in town.new_mobs):
        yield "there is no golem"
    for cell, name, mob in living:
        who, dress = mob.get("VillagerData", {}), mob.get("VillagerData", {}).get("type", "")
        if len(name.split()) < 2 or dress.removeprefix("minecraft:") not in DRESSES:
            yield town.fault(cell, f"a villager has the name '{name}' and the dress '{dress}'")
        if (who.get("profession") == "minecraft:none") != (mob.get("Age", 0) < 0):
            yield town.fault(cell, f"{name} should have a profession if and only if grown up")
        house = next((b for b in town.named("building") if cell in b.cells), None)
        if cell not in homes or not house:
            yield town.fault(cell, f"{name} is in no room")
            continue
        if not any(
            text.split()[0] in name.split()
            for at, text in texts.items()
            if at in house.cells and text
        ):
            yield town.fault(cell, f"{name} isn't on the sign of this house")
        for text in (text for at, text in diaries.items() if at in house.cells):
            if not set(name.split()) & set(re.findall(r"\w+", text.split("this roof")[1])):
                yield town.fault(cell, f"the diary doesn't say that {name} lives here")
    year = int(
        re.findall(
            r"(\d{4})\. As this is written", book := chronicle(town) + " 0000. As this is written"
        )[0]
    )
    for at, text in texts.items():
        if (dates := re.search(r"(\d{4}) - (\d{4})$", text)) and not int(dates[1]) <= int(
            dates[2]
        ) <= year:
            yield town.fault(at, f"the dates on a grave make no sense: {text}")
    counted = Counter(mob.get("Age", 0) < 0 for _, _, mob in living)
    if f"{len(living)} people, of whom {counted[True]} " not in book:
        yield f"the chronicle doesn't count {len(living)} people and {counted[True]} children"


def commutes(town: Town) -> Iterator[str]:
    """Each villager can walk to a bed in their room, a job block of their trade, and a bell."""
    walks = Walks(town, villager=True)

    def is_by(cell: Cell, drops: tuple[int, ...] = (0, 1)) -> bool:
        x, y, z = cell
        return any(
            not walks.trouble((x + dx, y - drop, z + dz), True)
            for dx, dz in SIDES
            for drop in drops
        )

    if not any(
        is_by(bell, (0, 1, 2, 3)) for bell in town.written(lambda state: state.name == "bell")
    ):
        yield "no bell can be walked to"
    beds = {
        bed
        for bed in town.written(
            lambda state: state.name.endswith("_bed") and state.has("part", "foot")
        )
        if is_by(bed)
    }
    jobs = {
        job: [c for c in town.written(lambda s, job=job: s.name.endswith(job)) if is_by(c)]
        for job in JOB_OF.values()
    }
    sleepers = Counter[int]()
    for cell, name, mob in _villagers(town):
        if trouble := walks.trouble(cell, True):
            yield town.fault(cell, f"{name}: {trouble}")
        for number, room in enumerate(town.named("room")):
            sleepers[number] += cell in room.cells
            if cell in room.cells and sleepers[number] > len(beds & room.cells):
                yield town.fault(cell, f"{name} has no bed to walk to")
        job = JOB_OF.get(
            mob.get("VillagerData", {}).get("profession", "").removeprefix("minecraft:")
        )
        if job and not any(np.linalg.norm(np.subtract(cell, at)) <= SEARCH for at in jobs[job]):
            yield town.fault(cell, f"{name} has no {job} to walk to")


def boats(town: Town) -> Iterator[str]:
    """From each boat of blocks, water that nothing spans leads off the map or to open water."""
    wet = town.having(lambda state: state.wet or state.name == "ice")[town.after]
    hard = town.having(
        lambda state: (
            bool(state.boxes)
            and state.name not in ("ice", "lily_pad")
            and not state.name.endswith("_leaves")
        )
    )[town.after]
    for vessel in town.named("vessel"):
        x, y, z = np.array(list(vessel.cells)).T
        level = int(y.min()) + 1
        free = wet[:, level] & ~hard[:, level : level + 5].any(1)
        free[x, z] = True
        reached = np.zeros_like(free)
        reached[x, z] = True
        while (
            reached.sum() < OPEN_WATER and (wider := grown(reached, 1) & free).sum() > reached.sum()
        ):
            reached = wider
        if reached.sum() < OPEN_WATER and not (reached[[0, -1]].any() or reached[:, [0, -1]].any()):
            yield town.fault(min(vessel.cells), "this boat can't get out")
