"""Which of the entities of a level or a draft are devices, and where their links lead."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from levelc.algorithms.grid import Array, cell_at, position, squared_distances
from levelc.algorithms.logic import FALSE, TRUE
from levelc.base import limits
from levelc.base.errors import InputError, suggest_or_list
from levelc.model.devices import ACTS_AS, LINK, MACHINES, PATH, REFILL, TO, Device, device_of
from levelc.model.entities import Placed
from levelc.model.level import Json, Setting
from levelc.model.properties import Link
from levelc.model.selection import DEADLY, ONE_WAY, SOLID, Op, Selection
from levelc.model.terrain import Terrain


def is_machine(setting: Setting, entity: Placed) -> bool:
    """Whether it is a device that nobody sets out to reach, or that doesn't stay in its cell."""
    given = {**setting.kind_named[entity.kind].properties, **entity.properties}
    return given.get(ACTS_AS) in MACHINES or (given.get(ACTS_AS) == REFILL and PATH in given)


def _has_floor(terrain: Terrain, cell: int, dx: int) -> bool:
    (x, y, z), width = position(cell, terrain.size), terrain.size[0]
    if not (y and (terrain.setting.wrap[0] or 0 <= x + dx < width)):
        return False
    at, under = ((x + dx) % width, y, z), ((x + dx) % width, y - 1, z)
    solid, deadly, one_way = map(terrain.having, (SOLID, DEADLY, ONE_WAY))
    is_level = terrain.with_mechanics(lambda mechanics: bool(mechanics.slope))[under] == FALSE
    is_free = solid[at] == deadly[at] == deadly[under] == FALSE
    return bool(is_level and is_free and TRUE in (solid[under], one_way[under]))


def _target(
    terrain: Terrain, cell: int, to: object, others: Array, at: Callable[[Selection, Array], Array]
) -> int:
    """-1 if it leads nowhere."""
    if isinstance(to, Link):
        return cell_at(to.at, terrain.size)
    if isinstance(to, str):
        if to not in (kinds := terrain.setting.kind_named):
            raise InputError(f"`{to}` is no kind of entity", hints=suggest_or_list(to, kinds))
        to = Selection(Op.ENTITY, (to,))
    if to is not None and not isinstance(to, Selection):
        raise InputError(f"`{TO}` must be an entity, or the name of a kind, and not {to!r}")
    others = others[others != cell]
    if to is None or not len(others := others[at(to, others) == TRUE]):
        return -1
    away = squared_distances(np.array([cell]), others, terrain.size, terrain.setting.wrap)[0]
    return int(others[away.argmin()])


def devices_among(
    terrain: Terrain, entities: Sequence[Placed], at: Callable[[Selection, Array], Array]
) -> tuple[Device, ...]:
    """Those that the solver has yet to choose are left out. `at` tests cells for a selection."""
    setting = terrain.setting
    acting = [e for e in entities if e.kind in setting.device_kinds or ACTS_AS in e.properties]
    if not (acting := sorted((e for e in acting if e.there == TRUE), key=lambda e: e.cell)):
        return ()
    if len(acting) > limits.DEVICES:
        raise InputError(f"more than {limits.DEVICES:,} entities have `{ACTS_AS}`")
    others = np.array(sorted(entity.cell for entity in entities), np.intp)

    def found(entity: Placed, given: Mapping[str, Json]) -> Iterator[Device]:
        has_floor = partial(_has_floor, terrain, entity.cell)
        device = device_of(setting, terrain.size, entity.kind, entity.cell, given, has_floor)
        if device and device.role != LINK:
            yield device
        elif device and (target := _target(terrain, entity.cell, given.get(TO), others, at)) >= 0:
            yield device._replace(target=target)

    devices = list[Device]()
    for entity in acting:
        try:
            given = {**setting.kind_named[entity.kind].properties, **entity.properties}
            devices += found(entity, given)
        except InputError as error:
            x, y, _ = position(entity.cell, terrain.size)
            message = f"the `{entity.kind}` at ({x}, {y}): {error.diagnostic.message}"
            raise InputError(message, hints=error.diagnostic.hints) from None
    return tuple(devices)
