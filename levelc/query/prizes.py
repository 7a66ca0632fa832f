"""Whether the best prizes take longest, and need the tightest timing, under any play."""

from __future__ import annotations

from collections.abc import Sequence

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.graphs import NEVER
from levelc.model.report import IMPOSSIBLE
from levelc.query.races import Arrival, Races
from levelc.query.world import World


def prize_times(
    world: World, sources: Sequence[int], best: Sequence[int], rest: Sequence[int], by: int
) -> tuple[dict[int, Arrival], dict[int, int]]:
    """The times to each of `best` that may come too soon, and that to the slowest of `rest`.

    The latter is a real route's, or NEVER if a way there can be neither found nor ruled out.
    Nothing is searched for where careful play settles the matter.
    """
    if not sources or world.setting.movement.is_on_grid:
        return {}, {}
    search, cells = Races(world), [*best, *rest]
    careful = dict(zip(cells, world.times(sources, cells).min(axis=0).tolist(), strict=True))

    def with_margin(time: int) -> int:
        return min(NEVER, time + time * by // ONE)

    def soonest(cell: int, up_to: int) -> list[tuple[int, int]]:
        return sorted((search.soonest(source, [cell], up_to)[0], source) for source in sources)

    def quickest(cell: int, enough: int = 0) -> int:
        time: int = careful[cell]
        for bound, source in soonest(cell, time):
            if max(bound, enough) < time:
                time = min(time, search.quickest(source, cell, enough))
        return time

    longest = max((careful[cell] for cell in rest if careful[cell] < NEVER), default=NEVER)
    if not (best := [cell for cell in best if with_margin(longest) < careful[cell] < NEVER]):
        return {}, {}
    lesser = [
        cell
        for cell in sorted(rest, key=lambda cell: -careful[cell])
        if careful[cell] < NEVER or world.rulings.of(sources, [cell]).verdict != IMPOSSIBLE
    ]
    horizon = with_margin(careful[lesser[0]])
    bounds = {cell: soonest(cell, min(horizon, careful[cell]))[0][0] for cell in best}
    # A lesser prize that is got by this frame beats them all.
    pace = (min(bounds.values()) * ONE - 1) // max(1, ONE + by)
    slowest: dict[int, int] = {}
    for cell in lesser if min(bounds.values()) < NEVER else ():
        if careful[cell] > pace and (time := quickest(cell, pace)) > pace:
            slowest, pace = {cell: time}, time
    early = [cell for cell in best if slowest and bounds[cell] <= with_margin(pace)]
    return {cell: Arrival(bounds[cell], quickest(cell)) for cell in early}, slowest


def maybe_no_tighter(
    world: World, sources: Sequence[int], best: Sequence[int], rest: Sequence[int], by: int
) -> list[int]:
    """Those of `best` that may need no tighter timing than `rest`, though none was measured to."""
    difficulty = world.ways.difficulty(world.entities)

    def window(cell: int) -> int:
        routes = (difficulty.easiest(s, world.grounded([cell])) for s in sources if s != cell)
        return max((route.window for route in routes if route), default=0)

    windows = {cell: window(cell) for cell in rest}
    unmeasured = [cell for cell, frames in windows.items() if not frames and cell not in sources]
    if world.rulings.of(sources, unmeasured).verdict != IMPOSSIBLE:
        return list(best)  # That one may need tighter timing than any.
    if not (lesser := min(filter(None, windows.values()), default=0)):
        return []
    widest = (lesser * ONE - 1) // max(1, ONE + by)
    return [
        cell
        for cell in best
        if window(cell) <= widest
        and not all(world.rulings.needs_late_jump(s, cell, widest) for s in sources)
    ]
