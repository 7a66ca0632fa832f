"""Facts for comparing the sides' starts by other things than time. `INPUTS` lists them."""

from __future__ import annotations

import numpy as np

from levelc.model.selection import Selection
from levelc.movement.travel import NO_CELL
from levelc.query import vantage
from levelc.query.asymmetry import BETWEEN_SIDES, odd_cells
from levelc.solve.request import Request


def exposures(request: Request, spawns: Selection) -> None:
    cells = request.world.cells(spawns)
    request.give("exposure", np.array(cells), vantage.exposures(request.world, cells))


def altitudes(request: Request, spawns: Selection) -> None:
    cells = request.world.cells(spawns)
    if (found := vantage.altitudes(request.world, cells)) is not None:
        request.give("altitude", np.array(cells), found)


def footless(request: Request, spawns: Selection) -> None:
    cells = request.world.cells(spawns)
    request.give("footless", np.array(cells)[np.equal(request.world.grounded(cells), NO_CELL)])


def asymmetry(request: Request, players: Selection) -> None:
    """Symmetries concern every spawn. The selection only makes these facts one line's own."""
    name, sides = str(request.arguments.get("by", "any")), len(set(request.world.teams))
    if name in BETWEEN_SIDES and sides < 2:
        request.fact("too_few_sides", sides)
    elif (cells := odd_cells(request.world, name)) is None:
        request.fact("unsuited", name)
    else:
        request.give("odd_one", np.array(cells))
