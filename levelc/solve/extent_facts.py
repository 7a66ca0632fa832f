"""Facts about how playable the selected columns are. docs/constraints.md lists them."""

from __future__ import annotations

import math
from fractions import Fraction

from levelc.algorithms.fixed_point import ONE
from levelc.model.selection import Selection
from levelc.query.extents import Extent
from levelc.solve.request import Request


def _extent(request: Request, cells: Selection) -> Extent:
    return Extent.of(request.world.select(cells) != 0, request.world.setting)


def _rounded(share: Fraction) -> str:
    """Both ways, as multiplying out would overflow clingo's integers on a large level."""
    return f"{math.floor(share * ONE)},{math.ceil(share * ONE)}"


def expanse(request: Request, cells: Selection) -> None:
    side = request.arguments.get("side", 1)
    share = _extent(request, cells).buildable(side if isinstance(side, int) else 1)
    request.problem.fact(f"{request.opening('expanse')}{_rounded(share)})")


def rim(request: Request, cells: Selection) -> None:
    extent = _extent(request, cells)
    request.problem.fact(
        f"{request.opening('rim')}{extent.edge_length()},{_rounded(extent.edge_density())})"
    )
