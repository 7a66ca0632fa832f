"""What must be true of a learnt level: its `place` and `require` lines."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from statistics import median_low

import numpy as np

from levelc.algorithms.arrays import largest_box, pieces
from levelc.compile import compiler
from levelc.language.program import Program
from levelc.model.level import Level, Requirement
from levelc.model.selection import DEADLY, GROUND, POWERUP, SOLID, SPAWN, Op
from levelc.query.world import World
from levelc.tools.learning.samples import Sample
from levelc.tools.learning.structures import Design

# With no lender, of each group the first line that all the samples meet is required.
USUAL = (
    ("reachable", "reachable(only_reached = true)"),
    ("no_dead_ends", "no_dead_ends(only_reached = true)"),
    ("winnable", "winnable(only_reached = true)", "winnable(places = nowhere)"),
    ("fair(powerup)",),
)


def fails(level: Level, requirement: Requirement) -> bool:
    return not compiler.check(replace(level, requirements=(requirement,), recipe=None)).report.ok


def _spots(sample: Sample, kind: str) -> list[tuple[int, int]]:
    return [entity.at[:2] for entity in sample.level.entities if entity.kind == kind]


def _zone(samples: Sequence[Sample], kind: str) -> Iterator[str]:
    """Along each axis, the end that they keep to in every sample."""
    for axis, (name, size) in enumerate((("x", "width"), ("y", "height"))):
        shares = [100 * at[axis] // s.size[axis] for s in samples for at in _spots(s, kind)]
        if max(shares) < 34:
            yield f"{name} < {size} * {max(shares) + 15}%"
        elif min(shares) > 60:
            yield f"{name} > {size} * {min(shares) - 15}%"


def _place_line(samples: Sequence[Sample], kind: str, mirrored: str) -> str:
    spots = [_spots(sample, kind) for sample in samples]
    counts, setting = sorted(map(len, spots)), samples[0].level.setting
    if setting.is_a(kind, SPAWN) or setting.is_a(kind, "goal") or not counts[-1] - counts[0]:
        counts = [median_low(filter(None, counts))]
    line = f"place {counts[0]}" + f"..{counts[-1]}" * (len(counts) > 1) + f" {kind}"
    grounds = [World.of(sample.level).select(GROUND)[..., 0] != 0 for sample in samples]
    stands = [ground[at] for ground, own in zip(grounds, spots, strict=True) for at in own]
    is_grounded = 2 * sum(stands) >= len(stands) or setting.is_a(kind, SPAWN)
    floor = "ground" if is_grounded else "near(ground, 2) not in ground and air"
    tests = [floor, *_zone(samples, kind)]
    lowest = [min(np.nonzero(ground)[1], default=0) for ground in grounds]
    raised = [y > low for own, low in zip(spots, lowest, strict=True) for _, y in own]
    if (
        not setting.top_down
        and 3 * sum(raised) >= 2 * len(raised)
        and not any("y " in t for t in tests)
    ):
        tests.append(f"y > {min(lowest)}")
    if any(sample.level.setting.having(DEADLY)[sample.level.grid].any() for sample in samples):
        tests += ["not near(deadly, 1.5)"] * setting.is_a(kind, SPAWN)
    line += " on " + " and ".join(tests)
    squares = [
        (a - c) ** 2 + (b - d) ** 2 for own in spots for (a, b), (c, d) in combinations(own, 2)
    ]
    if (apart := math.isqrt(min(squares, default=0)) * 3 // 4) > 1:
        line += f" apart {apart}"
    if (
        mirrored != "false"
        and len(counts) == 1
        and not counts[0] % 2
        and "x <" not in line
        and "x >" not in line
    ):
        line += f" mirrored if {mirrored}"
    return line


def place_lines(samples: Sequence[Sample], design: Design, lender: Program) -> Iterator[str]:
    """The lender's lines are all replaced, as they may mention regions that only it makes."""
    present = {entity.kind for sample in samples for entity in sample.level.entities}
    placed = sorted(design.placed, key=lambda kind: not lender.setting.is_a(kind, SPAWN))
    yield from (_place_line(samples, kind, design.mirrored) for kind in placed)
    lent = {line.name: line for _, line in lender.grammar.lines if line.kind == "place"}
    for kind, line in ((kind, line) for kind, line in lent.items() if kind not in placed):
        yield f"place {0 if kind in present else line.fields['count'].span.text} {kind}"
    spawns, goals = (
        [[e.at[:2] for e in s.level.entities if lender.setting.is_a(e.kind, kind)] for s in samples]
        for kind in (SPAWN, "goal")
    )
    if SPAWN in placed and all(spawns) and all(goals):
        pairs = [(a, b) for own, far in zip(spawns, goals, strict=True) for a in own for b in far]
        least = math.isqrt(min((a - c) ** 2 + (b - d) ** 2 for (a, b), (c, d) in pairs))
        yield f"require spacing(spawn, goal) >= {least * 3 // 4}"


def switched_off(lender: Program) -> Iterator[str]:
    """The lender's lines about regions, which no rule makes any more."""
    lines = (line for line in lender.require_lines if line.span)
    spans = {x.span for x in lines if any(s.named(Op.REGION) for s in x.requirement.selections)}
    for _, line in lender.grammar.lines:
        if line.span in spans:
            yield f"{line.kind} {line.fields['claim'].span.text} if false"


def _widened(figures: Sequence[Fraction], slack: int) -> tuple[int, int]:
    return math.floor(min(figures) * (100 - slack) / 100), math.ceil(
        max(figures) * (100 + slack) / 100
    )


def bands(samples: Sequence[Sample], design: Design, is_room: bool, slack: int) -> Iterator[str]:
    """The range of each measure over the samples, widened by `slack` percent each way."""
    solid, deadly = (
        [s.level.setting.having(trait)[s.level.grid] for s in samples] for trait in (SOLID, DEADLY)
    )
    for trait, masks in ((SOLID, solid), (DEADLY, deadly)):
        parts = [mask[design.window] for mask in masks]
        shares = [Fraction(100 * int(part.sum()), part.size) for part in parts]
        low, high = _widened([max(each, median_low(shares) * 2 / 3) for each in shares], slack)
        measure = f"share({trait}{', ' * bool(design.inside)}{design.inside})"
        if high:
            yield f"require {measure} in {max(low, trait == SOLID)}%..{min(100, high)}%"
    for kind in sorted({e.kind for e in samples[0].level.entities} - {*design.placed}):
        densities = [
            Fraction(100 * len(_spots(sample, kind)), sample.size[0]) for sample in samples
        ]
        if samples[0].level.setting.is_a(kind, POWERUP) and min(densities) and not is_room:
            yield f"require count({kind}) >= max(1, {math.floor(min(densities) / 2)} * width / 100)"
    if is_room and design.blocks:  # Structures can be dropped or added to meet these.
        voids = [Fraction(100 * largest_box(~mask)[1], mask.size) for mask in solid]
        yield f"require largest_box(not solid) <= {min(100, _widened(voids, slack)[1])}%"
        counts = [Fraction(1000 * len(pieces(mask, (False,) * 3)), mask.size) for mask in solid]
        yield f"require pieces(solid) <= ceil({_widened(counts, slack)[1]} * width * height / 1000)"


def most_shared(samples: Sequence[Sample], design: Design) -> int:
    """In percent. Where walls are many, it is halfway from what is shared by chance to all."""
    masks = [sample.level.setting.having(SOLID)[sample.level.grid] for sample in samples]
    solid = max(masks, key=lambda mask: Fraction(int(mask.sum()), mask.size))
    walls, inner = int(solid.sum()), solid[1:-1, 1:-1]
    if design.blocks and (design.inside or 5 * walls <= 2 * solid.size):
        return 50
    by_chance = walls - int(inner.sum()) + int(inner.sum()) ** 2 // inner.size
    return 50 + 50 * by_chance // max(1, walls)
