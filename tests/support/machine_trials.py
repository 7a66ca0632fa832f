"""Comparing levelc with the second simulator's random play, on one random level with machines."""

from __future__ import annotations

import json
import random
from collections import Counter
from collections.abc import Iterator

from judges import random_play, side_view
from judges.machines import MachineRunner
from judges.random_play import Inputs

import levelc
from levelc.algorithms.graphs import NEVER
from levelc.algorithms.grid import cell_at
from levelc.export.formats import Output
from levelc.model.level import Route
from levelc.movement.search.flood import flooded
from levelc.movement.search.rulings import PAUSES
from levelc.movement.search.space import Space
from levelc.query.world import World
from support.random_machines import random_machine

TILE = 36_000
CHECKS = "trails", "steps", "bounds", "routes"  # The methods of a trial.


class Trial:
    """Each check yields its faults in words, and adds what it compared to `counts`."""

    def __init__(self, seed: int, frames: int = 1500) -> None:
        self.seed, self.level, self.counts = seed, random_machine(seed), Counter(maps=1)
        self.map = side_view.Map(json.loads(Output("json").encode(self.level)))
        self.world, (self.start,) = World.of(self.level), self.level.spawns
        self.source = self.cell(self.start[:2])
        self.found = random_play.explore(self.map, self.start[:2], frames, seed)

    def cell(self, at: tuple[int, int]) -> int:
        return cell_at((*at, 0), self.level.size)

    def bodies(self, inputs: Inputs) -> Iterator[MachineRunner]:
        return random_play.bodies(self.map, self.start[:2], inputs)

    def trails(self, plays: int = 8) -> Iterator[str]:
        """Both simulators must agree on every frame, and the body must never sink into a tile."""
        for inputs in self.found.plays[-plays:]:
            theirs = list(levelc.replay(self.level, Route(self.start, self.start, 0, inputs)))
            ours = [(body.x, body.y, body.highest()) for body in self.bodies(inputs)]
            self.counts["frames compared"] += len(ours)
            if theirs != [(x, y) for x, y, _ in ours]:
                yield f"the trails differ for {inputs}"
            if any(y < top for _, y, top in ours):
                yield f"it sinks into a tile with {inputs}"

    def steps(self, plays: int = 4) -> Iterator[str]:
        """The search must have a step for each frame. That is far stricter than its results."""
        timed = self.seed // 2 % 2 == 1
        space = Space(self.world.terrain, 0, 4 if timed else 2, timed, self.world.things)
        for inputs in self.found.plays[-plays:]:
            nodes, bits = {space.at_rest(self.source)[0]}, 0
            for body in self.bodies(inputs):
                before, bits = bits, space.ruler.at(body.x)
                if before:
                    self.counts["frames followed"] += 1
                    nodes = {
                        target
                        for node in nodes
                        for where, move, targets in space.exits_of(node)
                        for target, after in targets
                        if _holds(space, target, body) and move(before & where) & after & bits
                    }
                if not nodes:
                    yield f"the search lacks frame {body.clock} of {inputs}"
                    break

    def bounds(self, soonest_up_to: int = 40) -> Iterator[str]:
        """Nothing that was touched or stood in may be ruled out, or be said to take longer."""
        sweep, (touched, stood, *_) = self.world.rulings.bound(self.source), self.found
        flood = flooded(sweep.space, [self.source])
        yield from (f"{at} is walled off" for at in touched if not flood[self.cell(at)])
        level = [at for at in stood if not self.map.slope(at[0], at[1] - 1)]
        for stage in range(len(PAUSES) + 1):  # It only grows, so it can stop once it has them all.
            sweep.size_after(stage)
            ruled_out = [at for at in touched if not sweep.touches(self.cell(at))]
            ruled_out += [at for at in level if not sweep.standing([self.cell(at)])]
            if not ruled_out:
                break
        self.counts["cells"] += len(touched) + len(level)
        self.counts["beyond the sweep's effort"] += len(ruled_out) * (not sweep.is_complete)
        yield from (f"{at} is ruled out" for at in ruled_out if sweep.is_complete)
        timed = self.world.quickest.sweep(self.source)
        for at, (frame, inputs) in touched.items():
            self.counts["times"] += frame <= soonest_up_to
            if frame <= soonest_up_to and timed.soonest(self.cell(at), frame) > frame:
                yield f"{at} is touched too soon by {inputs}"

    def routes(self, sources: int = 3) -> Iterator[str]:
        """Each must replay in the time given. Those from other places meet machines at other times."""
        world, size = self.world, self.level.size
        places = world.ways.graph.cells.tolist()
        things = [cell_at(entity.at, size) for entity in self.level.entities]
        targets, reached = list(dict.fromkeys(places + things)), set()
        others = random.Random(self.seed).sample(places, min(sources - 1, len(places)))
        for source in dict.fromkeys([self.source, *others]):
            times = world.travel.times([source], targets)[0].tolist()
            for target, time in zip(targets, times, strict=True):
                if (route := world.travel.route(source, target)) is None:
                    yield from [f"no route from {source} to {target} has its time"] * (time < NEVER)
                    continue
                self.counts["routes"] += 1
                reached |= {target} if source == self.source else set()
                if route.frames > time:
                    yield f"it is slower than {time} frames: {route}"
                elif not side_view.replays(self.map, route._asdict()):
                    yield f"it doesn't replay: {route}"
                elif source == self.source and target in places and not self._can_stay(route):
                    yield f"nobody can wait at the end: {route}"
        rested = {self.cell(at) for at in self.found.rested}.intersection(places)
        self.missed = rested - reached
        self.counts["places rested in"] += len(rested)
        self.counts["of those, without a route"] += len(self.missed)

    def _can_stay(self, route: Route, frames: int = 60) -> bool:
        *_, body = self.bodies(route.inputs)
        still, body.hurt = (body.x, body.y), False
        for _ in range(0 if route.uses or body.stands_on("bouncy", "G") else frames):
            body.level.press_plates(body.cells())
            if not body.frame(body.vx, "G") or (body.x, body.y) != still:
                return False
        return bool(self.map.constants["endures"]) or not body.hurt


def _holds(space: Space, node: int, body: MachineRunner) -> bool:
    holdings, row, phase = space.nodes[node]
    return (
        phase.vy == body.vy
        and row == space.row_of(body.y)
        and phase.low <= body.y % TILE <= phase.high
        and (not phase.aloft, phase.air_jumps, phase.dashed, phase.dashing)
        == (body.stood, body.air_jumps, body.dashed, body.dash_left)
        and dict(holdings.values) == body.level.state
    )
