"""Judges of what a build did to the blocks. What was already amiss in the source is let be."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import product

import numpy as np

from judges.town_reading import AIR, UNDER_WATER, Cell, State, Town, cells_of, grown

Columns = tuple[int, int, int, int]  # x0, z0, x1, z1 in the world, all included.
UP, DOWN = (0, 1, 0), (0, -1, 0)
SIDES = {"north": (0, 0, -1), "south": (0, 0, 1), "west": (-1, 0, 0), "east": (1, 0, 0)}
FACES = [UP, DOWN, *SIDES.values()]
# Stepped roofs and the game's own acacias hold together by their edges.
FACES_AND_EDGES = [step for step in product((-1, 0, 1), repeat=3) if 0 < np.abs(step).sum() < 3]
LEAF_REACH, WATER_REACH, WIDEST_FIELD = 6, 4, 20

SOIL = re.compile(r"grass_block|(coarse_|rooted_)?dirt|podzol|mycelium|moss_block|mud|farmland")
DRY_SOIL = re.compile(SOIL.pattern + r"|(red_|suspicious_)?sand|(\w+_)?terracotta")
CROP = re.compile(r"wheat|carrots|potatoes|beetroots|(attached_)?(melon|pumpkin)_stem")
PLANT = re.compile(
    r"(?!potted_)((short_|tall_)?grass|(large_)?fern|\w+_(sapling|tulip)|dandelion|poppy|allium"
    r"|blue_orchid|azure_bluet|oxeye_daisy|cornflower|lily_of_the_valley|sunflower|lilac|peony"
    r"|rose_bush|sweet_berry_bush|pink_petals|(flowering_)?azalea)"
)
FALLS = re.compile(r"(red_)?sand|gravel|\w+_concrete_powder|(\w+_)?anvil")
MAN_MADE = re.compile(
    r"\w+_(planks|stairs|slab|door|trapdoor|fence|gate|wall|bed|wool|carpet|pane|sign|bricks)"
    r"|(cut|smooth|chiseled|stripped|potted)_(?!basalt)\w+|\w+_glazed_terracotta|(wall_)?torch"
    r"|cobblestone|dirt_path|farmland|hay_block|glass|lantern|ladder|chest|bell|composter"
)


def flooded(seeds: np.ndarray, through: np.ndarray, steps: Sequence[Cell], most: int) -> np.ndarray:
    left = np.pad(through & ~seeds, 1)
    offsets = np.array(steps) @ np.array(left.strides)
    flat, front = left.ravel(), np.flatnonzero(np.pad(seeds & grown(through & ~seeds, 1), 1))
    while most and len(front):
        near = (front[:, None] + offsets).ravel()
        front, most = np.unique(near[flat[near]]), most - 1
        flat[front] = False
    return seeds | (through & ~left[1:-1, 1:-1, 1:-1])


def _newly(town: Town, amiss: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    return amiss(town.after) & ~(amiss(town.before) & (town.before == town.after))


def _pieces(town: Town, mask: np.ndarray, what: str) -> Iterator[str]:
    """One fault for each group of cells that touch."""
    left = set(cells_of(mask))
    while left:
        left.remove((piece := [min(left)])[0])
        for cell in piece:
            touching = left.intersection(_moved(cell, step) for step in FACES_AND_EDGES)
            left -= touching
            piece += touching
        yield town.fault(piece[0], f"{what}, {len(piece)} in all")


def _moved(cell: Cell, step: Cell, times: int = 1) -> Cell:
    return cell[0] + times * step[0], cell[1] + times * step[1], cell[2] + times * step[2]


def floating(town: Town) -> Iterator[str]:
    is_thing = town.having(lambda state: state.name not in (*AIR, "water", "lava", "light"))
    floats = town.having(lambda state: state.name in ("lily_pad", "ice"))

    def adrift(grid: np.ndarray) -> np.ndarray:
        things = is_thing[grid]
        void = np.cumsum(things.any((0, 2)))[:, None] == 0  # Under a world with no bedrock.
        ground = things & np.logical_and.accumulate(things | void, axis=1) | floats[grid]
        return things & ~flooded(ground, things, FACES_AND_EDGES, -1)

    yield from _pieces(town, _newly(town, adrift), "cut off from the ground")


def decaying(town: Town) -> Iterator[str]:
    logs = town.having(lambda state: state.name.endswith(("_log", "_wood")))
    leaves = town.having(lambda state: state.name.endswith("_leaves"))
    mortal = town.having(lambda state: state.has("persistent", "false"))
    marked = town.having(lambda state: state.has("distance", "7"))

    def doomed(grid: np.ndarray) -> np.ndarray:
        return mortal[grid] & (marked[grid] | ~flooded(logs[grid], leaves[grid], FACES, LEAF_REACH))

    yield from _pieces(town, _newly(town, doomed), "will decay")


def _covers(state: State, face: Cell, points: Sequence[float] = (0.03, 0.3, 0.7, 0.97)) -> bool:
    """Whether a block's shape fills one of its faces, or the given points of it."""
    samples = [points if not along else [0.999 if along > 0 else 0.001] for along in face]
    return all(
        any(all(box[n] <= point[n] <= box[n + 3] for n in range(3)) for box in state.boxes)
        for point in product(*samples)
    )


def _is_held(at: Callable[[Cell], State], cell: Cell) -> bool:
    """Whether the game would leave a block in place, once it is told to look."""
    state = at(cell)
    name, facing = state.name, SIDES.get(state.properties.get("facing", ""), UP)
    below, above, behind = (at(_moved(cell, step, -1)) for step in (UP, DOWN, facing))

    def bears(holder: State, face: Cell, *points: Sequence[float]) -> bool:
        return not holder.name.endswith("_leaves") and _covers(holder, face, *points)

    if state.has("half", "upper"):
        return below.name == name and below.has("half", "lower")
    if state.has("half", "lower") and not (above.name == name and above.has("half", "upper")):
        return False
    if name.endswith("_bed"):
        other = behind if state.has("part", "head") else at(_moved(cell, facing))
        return other.name == name and other.properties["part"] != state.properties["part"]
    if name.endswith("_door") or name in ("seagrass", "tall_seagrass", "rail"):
        return bears(below, UP)
    if name.endswith(("wall_torch", "ladder", "tripwire_hook")) or state.has("face", "wall"):
        return bears(behind, facing) or name == "grindstone"
    if name.endswith(("_wall_sign", "_wall_banner", "cocoa")):
        return bool((at(_moved(cell, facing)) if name == "cocoa" else behind).boxes)
    if name.endswith("_hanging_sign") or state.has("hanging") or state.has("attachment", "ceiling"):
        return bears(above, DOWN, [0.5]) or "_wall_" in name or above.name.endswith("hanging_sign")
    if name.endswith(("torch", "candle", "_pressure_plate")) or name in ("lantern", "soul_lantern"):
        return bears(below, UP, [0.5])
    if name.endswith(("_sign", "_banner")) or FALLS.fullmatch(name):
        return bool(below.boxes)
    if name.endswith("_carpet"):
        return below.name not in AIR
    if name == "snow":
        return _covers(below, UP) and below.name not in ("ice", "packed_ice")
    if name in ("vine", "glow_lichen"):
        faces = [
            step for side, step in (SIDES | {"up": UP, "down": DOWN}).items() if state.has(side)
        ]
        return (name == "vine" and above.name == name) or any(
            _covers(at(_moved(cell, step)), _moved((0, 0, 0), step, -1)) for step in faces
        )
    if name == "lily_pad":
        return below.wet or below.name == "ice"
    if name in ("kelp", "kelp_plant"):
        return below.name == "kelp_plant" or bears(below, UP)
    if name == "cactus" and any(at(_moved(cell, step)).boxes for step in SIDES.values()):
        return False
    if name == "sugar_cane" and below.name != name:
        banks = (at(_moved(_moved(cell, DOWN), step)) for step in SIDES.values())
        return bool(DRY_SOIL.fullmatch(below.name)) and any(bank.wet for bank in banks)
    if name in ("cactus", "bamboo", "dead_bush"):
        return below.name in (name, "gravel") or bool(DRY_SOIL.fullmatch(below.name))
    if CROP.fullmatch(name):
        return below.name == "farmland"
    return not PLANT.fullmatch(name) or bool(SOIL.fullmatch(below.name))


def _near_changes(town: Town, mask: np.ndarray) -> list[Cell]:
    near = grown(town.before != town.after, 1) & mask
    return [_moved(cell, (1, 1, 1)) for cell in cells_of(near[1:-1, 1:-1, 1:-1])]


def unsupported(town: Town) -> Iterator[str]:
    def alone(state: State) -> bool:
        return _is_held(lambda cell: town.palette[0] if any(cell) else state, (0, 0, 0))

    def held(grid: np.ndarray, cell: Cell) -> bool:
        return _is_held(lambda near: town.palette[grid[near]], cell)

    for cell in _near_changes(town, ~town.having(alone)[town.after]):
        is_new = town.before[cell] != town.after[cell]
        if not held(town.after, cell) and (is_new or held(town.before, cell)):
            below = town.palette[town.after[_moved(cell, DOWN)]]
            yield town.fault(cell, f"nothing holds it, over {below}")


def flowing(town: Town) -> Iterator[str]:
    fluid = town.having(lambda state: state.wet or state.name == "lava")
    gives_way = ~fluid & town.having(
        lambda state: (
            state.name.endswith(("_carpet", "snow"))
            or not (state.boxes or state.name.endswith(("_sign", "_gate", "sugar_cane", "_banner")))
        )
    )
    for step in (DOWN, *SIDES.values()):
        leaks = fluid & town.having(
            lambda s, step=step: s.name in UNDER_WATER or not _covers(s, step)
        )
        was, now = (
            leaks[grid] & gives_way[np.roll(grid, np.negative(step), (0, 1, 2))]
            for grid in (town.before, town.after)
        )
        for cell in cells_of(now & ~was):
            into = town.palette[town.after[_moved(cell, step)]]
            yield town.fault(cell, f"flows by {step} into {into}")


def invalid(town: Town) -> Iterator[str]:
    for cell in town.written(lambda state: not state.valid):
        yield town.fault(cell, f"no such state in {town.version}")


def trespass(town: Town, area: Columns, keep_out: Sequence[Columns] = ()) -> Iterator[str]:
    """Changes outside the area, in those to keep out of, or to what people had built."""
    changed = town.before != town.after
    (west, _, north), (x, y, z) = town.origin, np.indices(changed.shape, sparse=True)

    def within(x0: int, z0: int, x1: int, z1: int) -> np.ndarray:
        return (x0 <= x + west) & (x + west <= x1) & (z0 <= z + north) & (z + north <= z1)

    yield from _pieces(town, changed & ~within(*area), "changed outside the area")
    for zone in keep_out:
        yield from _pieces(town, changed & within(*zone), "changed in an area to keep out of")
    built = town.having(lambda state: MAN_MADE.fullmatch(state.name))[town.before]
    for x0, y0, z0, x1, y1, z1 in town.houses:
        built |= within(x0, z0, x1, z1) & (y0 <= y + town.origin[1]) & (y + town.origin[1] <= y1)
    for cell in cells_of(changed & built):
        yield town.fault(cell, f"replaced {town.palette[town.before[cell]]}, which people built")
    for cell, tag in town.old_block_entities.items():
        is_replaced = 0 <= cell[1] < changed.shape[1] and changed[cell]
        if not is_replaced and town.block_entities.get(cell) != tag:
            yield f"{tag['x']},{tag['y']},{tag['z']} {tag['id']}: its contents changed"


def farmland(town: Town) -> Iterator[str]:
    """All of it is watered, and fields are fenced. A house's garden may be open."""
    wet = town.having(lambda state: state.wet)
    bars = town.having(lambda state: any(box[4] >= 1 for box in state.boxes))
    seen: set[Cell] = set()
    for cell in town.written(lambda state: state.name == "farmland"):
        x, y, z = cell
        across, down = (slice(max(0, at - WATER_REACH), at + WATER_REACH + 1) for at in (x, z))
        if not wet[town.after[across, y : y + 2, down]].any():
            yield town.fault(cell, f"no water within {WATER_REACH}")
        if (x, y + 1, z) in seen or any(cell in garden.cells for garden in town.named("building")):
            continue
        seen.add((field := [(x, y + 1, z)])[0])
        is_open = False
        for inside in field:
            for near in (_moved(inside, step) for step in SIDES.values()):
                is_off = not all(0 <= near[n] < town.after.shape[n] for n in (0, 2))
                if is_off or max(abs(near[0] - x), abs(near[2] - z)) > WIDEST_FIELD:
                    is_open = True
                elif near not in seen and not bars[town.after[near]]:
                    seen.add(near)
                    field.append(near)
        if is_open:
            yield town.fault(cell, "its field isn't fenced")
