"""Every way of working out a selection, against a reading of the manual made cell by cell."""

import json
import math
import operator
import random
from fractions import Fraction
from functools import cache
from itertools import product

import numpy as np
import pytest
from conftest import as_saved, build, rows, write

from levelc import InputError
from levelc.base.dice import Dice
from levelc.compile import compiler, level_reader
from levelc.expand.canvas import Canvas
from levelc.expand.probe import Probe
from levelc.model.geometry import Geometry
from levelc.model.selection import GROUND, Op, Selection
from levelc.model.site import Area, Site
from levelc.query.world import World
from levelc.query.world_fields import shared
from levelc.query.world_points import Window, WorldPoints, rolls

SUMS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
SUMS |= {"mod": operator.mod, "min": min, "max": max}
TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
TESTS |= {"==": operator.eq, "!=": operator.ne}


def node(op, *args):
    return Selection(Op(op), args)


class Manual:
    """`has` answers for tiles, regions, entities and ground. `bounded` axes have edges."""

    def __init__(self, size, wrap, has, roll, plan_axes, bounded=(True, True, True)):
        self.size, self.wrap, self.has, self.roll = size, wrap, has, roll
        self.plan_axes, self.bounded = plan_axes, bounded
        self.cells = list(product(*map(range, size)))
        self.holds, self.selected = cache(self._holds), cache(self._selected)
        self.largest_piece = cache(self._largest_piece)

    def _selected(self, selection):
        return [cell for cell in self.cells if self.holds(selection, cell)]

    def moved(self, cell, offset):
        """None if that leaves the level."""
        axes = zip(cell, offset, self.size, self.wrap, strict=True)
        there = tuple((a + by) % n if wraps else a + by for a, by, n, wraps in axes)
        axes = zip(there, self.size, self.bounded, strict=True)
        return there if all(0 <= a < n for a, n, has_edges in axes if has_edges) else None

    def squared_distance(self, one, other):
        axes = zip(one, other, self.size, self.wrap, strict=True)
        gaps = ((abs(a - b), n, wraps) for a, b, n, wraps in axes)
        return sum((min(gap, n - gap) if wraps else gap) ** 2 for gap, n, wraps in gaps)

    def _largest_piece(self, selection):
        left, pieces = list(self.selected(selection)), [[]]
        while left:
            pieces.append(piece := [left.pop(0)])
            for cell in piece:
                piece += (beside := [c for c in left if self.squared_distance(c, cell) == 1])
                left = [c for c in left if c not in beside]
        return max(pieces, key=len)

    def value(self, tree, cell, scale):
        op, args = tree
        if op == "number":
            return Fraction(args[0], 1000)
        if op == "axis":
            return Fraction((cell[args[0]] - args[1]) * args[2])
        if op == "flag":
            return Fraction(int(self.holds(args[0], cell)))
        exact = SUMS[op](*(self.value(part, cell, scale) for part in args))
        return Fraction(math.floor(exact * scale), scale)

    def _holds(self, selection, cell):
        op, args = selection
        if op in TESTS:
            scale = 10**6 if any(part.op == "flag" for part in selection.walk()) else 10**3
            return TESTS[op](*(self.value(part, cell, scale) for part in args))
        match op:
            case "everywhere" | "nowhere":
                return op == "everywhere"
            case "and" | "or":
                return (all if op == "and" else any)(self.holds(part, cell) for part in args)
            case "not":
                return not self.holds(args[0], cell)
            case "shift":
                source = self.moved(cell, [-by for by in args[1:]])
                return source is not None and self.holds(args[0], source)
            case "under":
                x, y, z = cell
                return any(self.holds(args[0], (x, up, z)) for up in range(y + 1, self.size[1]))
            case "near":
                squares = (self.squared_distance(cell, c) for c in self.selected(args[0]))
                return any(square * 1000**2 <= args[1] ** 2 for square in squares)
            case "strays":
                return self.holds(args[0], cell) and cell not in self.largest_piece(args[0])
            case "chance":
                return self.roll(Dice(args[0].encode()), cell) < args[1]
            case "zone":
                u, v = (cell[axis] for axis in self.plan_axes)
                return args[0] <= u <= args[2] and args[1] <= v <= args[3]
        return self.has(selection, cell)


def numbered_roll(size):
    return lambda dice, cell: dice.many_below(1000, math.prod(size)).reshape(size)[cell]


class FromAbove(Manual):
    """Of a deep level. What is about cells selects each column that has any of it."""

    def __init__(self, whole):
        size = (whole.size[0], 1, whole.size[2])
        super().__init__(size, whole.wrap, None, numbered_roll(size), (0, 2))
        self.whole = whole

    def _holds(self, selection, cell):
        if selection.op in ("and", "or", "not", "near", "strays", "chance", "zone", *TESTS):
            return super()._holds(selection, cell)
        column = ((cell[0], y, cell[2]) for y in range(self.whole.size[1]))
        return any(self.whole.holds(selection, each) for each in column)


def any_selection(dice, depth, leaves, axes, operators):
    def part(most=depth - 1):
        return any_selection(dice, most, leaves, axes, operators)

    def axis():
        return node("axis", dice.choice(axes), dice.randrange(4), dice.choice((-1, 1)))

    if not depth:
        number = node("number", dice.choice((333, 500, 1000, 2000, 3000)))
        field = node(dice.choice(list(SUMS)), axis(), number)
        other = dice.choice((axis(), node("number", 333), node("number", 2000)))
        comparison = node(dice.choice(list(TESTS)), field, other)
        return dice.choice([*leaves, node("everywhere"), node("nowhere"), comparison, comparison])
    match op := dice.choice(operators):
        case "and" | "or":
            return node(op, part(), part(dice.randrange(depth)))
        case "near":
            return node(op, part(), dice.choice((0, 1000, 1414, 1415, 2000, 2500, 5000, 300_000)))
        case "shift":
            by = dice.choice((-7, -2, -1, -1, 1, 1, 2))
            return node(op, part(), *dice.choice(((by, 0, 0), (0, by, 0))))
        case "flag":
            return node(">", node("+", node(op, part()), axis()), node("number", 1000))
    return node(op, part())


SOLID, SPECKLE, ZONE = node("trait", "solid"), node("chance", "key", 300), node("zone", 1, 0, 3, 2)
STORED_LEAVES = [SOLID, SPECKLE, GROUND, node("tile", "air"), node("region", "hall")]
STORED_LEAVES += [node("entity", "powerup"), node("entities")]
THIRD = node("==", node("/", node("axis", 0, 0, 1), node("number", 3000)), node("number", 333))
STORED_LEAVES += [THIRD]  # It holds only to three decimals.
STORED = ("and", "or", "not", "near", "shift", "under", "strays")
FLAT = ("", (9, 6), "surface", "(3, 4)")
DEEP = ("use minecraft\n", (6, 4, 5), "stone", "(2, 3, 2)")
LEVELS = [(*FLAT, wrap) for wrap in ("none", "x", "y", "x, y")]
LEVELS += [(*DEEP, wrap) for wrap in ("none", "x, z")]
LEVELS += [
    ("", (2, 3, 4), "surface", "(1, 2, 2)", "y, z"),
    ("use minecraft\n", (7, 5, 1), "stone", "(3, 3, 1)", "x"),
]


@pytest.fixture(params=LEVELS, ids=lambda case: f"{case[1]} wrap {case[-1]}")
def case(request):
    use, size, tile, box, wrap = request.param
    text = f"""{use}wrap {wrap}\nMain -> where(speckle(25%)) {tile}
        box left {box} region hall {{ box left top {(1,) * len(size)!s} put(powerup) }}"""
    level = build(text, size)
    ground = World.of(level).select(GROUND)  # The tests of movement judge this one.

    def has(selection, cell):
        match selection:
            case "trait", (name,):
                return name in level.tile(*cell).traits
            case "tile", (name,):
                return level.tile(*cell).name == name
            case "region", _:
                return np.ravel_multi_index(cell, level.size) in level.regions[0].cells
            case "ground", _:
                return bool(ground[cell])
        return cell in [entity.at for entity in level.entities]

    assert level.entities and len(level.regions) == 1
    geometry = level.geometry
    manual = Manual(level.size, geometry.wrap, has, numbered_roll(level.size), geometry.plan_axes)
    return level, manual, random.Random(str(request.param))


def wanted(manual, selection):
    return np.array([manual.holds(selection, cell) for cell in manual.cells])


def test_a_finished_level(case):
    level, manual, dice = case
    for _ in range(60):
        selection = any_selection(dice, dice.randrange(4), STORED_LEAVES, (0, 1, 2), STORED)
        expected = wanted(manual, selection)
        saved = Selection.from_json(json.loads(json.dumps(selection.to_json())))
        some = dice.sample(range(expected.size), 5)
        # Each in a world of its own, so that none finds what another worked out.
        assert (World.of(level).select(saved).ravel() == expected).all(), selection
        assert (World.of(level).at(selection, some) == expected[some]).all(), selection
        assert World.of(level).cells(selection) == np.flatnonzero(expected).tolist(), selection
        assert sum(World.of(level).tally(selection).values()) == expected.sum(), selection


def test_a_draft(case):
    level, manual, dice = case
    probe = Probe(Canvas(World.of(level)))
    for _ in range(60):
        leaves, operators = [*STORED_LEAVES, ZONE], (*STORED, "flag")
        selection = any_selection(dice, dice.randrange(4), leaves, (0, 1, 2), operators)
        expected = wanted(manual, selection)
        whole = probe.holds(selection, np.ix_(*map(np.arange, level.size)))
        assert (whole == expected.reshape(level.size)).all(), selection
        some = np.array(dice.sample(range(expected.size), dice.choice((1, 3))))
        found = probe.holds(selection, np.unravel_index(some, level.size))
        assert (found == expected[some]).all(), selection


def test_from_above(case):
    level, manual, dice = case
    plan, geometry = Probe(Canvas(World.of(level))).plan, level.geometry
    manual = manual if geometry.is_flat else FromAbove(manual)
    for _ in range(60):
        leaves, operators = [*STORED_LEAVES, ZONE], (*STORED, "flag")
        selection = any_selection(dice, dice.randrange(4), leaves, geometry.plan_axes, operators)
        expected = wanted(manual, selection).reshape(plan.shape)
        assert (plan.columns(selection) == expected).all(), selection
        u, v = (np.array(dice.choices(range(n), k=3)) for n in plan.shape)
        assert ((plan.at(node("flag", selection), u, v) > 0) == expected[u, v]).all(), selection


class Rock:
    """Tiles that go on for ever."""

    height = 5

    def has(self, tiles, u, h, v):
        return (u * 7 + h * h * 3 + v * 5) % 4 == 0


@pytest.mark.parametrize("size", [(4, 4, 1), (4, Rock.height, 4)])
def test_in_a_chunk(size):
    geometry, dice = Geometry.of(size, False), random.Random(str(size))
    order = (0, 2, 1) if geometry.is_flat else (0, 1, 2)  # From x, y and z to u, h and v, and back.

    def has(selection, cell):
        return Rock().has(selection, *(cell[axis] for axis in order))

    def roll(dice, cell):
        return rolls(dice, 1000, *(np.array(cell[axis]) for axis in order))[0]

    def named(tree):
        """With some of its parts as a `let` would leave them."""
        if tree.op in TESTS:  # Named fields of the world would have six decimals here.
            return tree
        args = (named(arg) if isinstance(arg, Selection) else arg for arg in tree.args)
        tree = Selection(tree.op, tuple(args))
        return shared(tree, geometry) if dice.random() < 0.3 else tree

    bounded = tuple(axis == geometry.column_axis for axis in range(3))
    manual = Manual(size, geometry.wrap, has, roll, geometry.plan_axes, bounded)
    operators = ("and", "or", "not", "shift", "shift", "flag", *["under"] * geometry.is_deep)
    for _ in range(200):
        selection = any_selection(
            dice, dice.randrange(4), [SOLID, SPECKLE, ZONE], (0, 1, 2), operators
        )
        x0, z0 = dice.randint(-3, 1), dice.randint(-3, 1)
        at = np.ix_(np.arange(x0, x0 + 4), np.arange(size[order[1]]), np.arange(z0, z0 + 4))
        cells = list(product(*(line.ravel().tolist() for line in at)))
        expected = [manual.holds(selection, tuple(cell[a] for a in order)) for cell in cells]
        window = Window(Area(x0, z0, x0 + 3, z0 + 3), dice.randrange(3), geometry, Rock())
        for tree in (selection, named(selection)):
            found = np.broadcast_to(WorldPoints(window, *at).holds(tree), np.broadcast(*at).shape)
            assert found.ravel().tolist() == expected, selection


def test_nearness_crosses_a_wrap_when_seen_from_above():
    text = """use top_down
wrap x
let close = mean(near(x == 0, 2))
Main -> box left (1, 100%) lava
        where(distance(near(lava, 2)) == 0 and not lava) wall
        box middle (1, 1) if close != 5 / 12 { lava }"""
    assert rows(text, (12, 1)) == ["^##.......##"]


@pytest.mark.parametrize(
    ("cells", "plain", "wrapped"),
    [
        ("distance(x == 0) <= 2", "###.....", "###...##"),
        ("around(x, 1) > 2 and around(x, 1) < 5", "...##...", "#..##..#"),
        ("around(x, 5) == 3.5", "..####..", "########"),
        ("crest(x, 1) == 7", "......##", "#.....##"),
        ("joined(x != 3, x == 0)", "###.....", "###.####"),
    ],
)
def test_functions_of_the_plan_cross_a_wrap(cells, plain, wrapped):
    for wrap, expected in (("none", plain), ("y", plain), ("x", wrapped), ("x, y", wrapped)):
        text = f"use top_down\nwrap {wrap}\nMain -> where({cells}) wall"
        assert rows(text, (8, 2)) == [expected] * 2, wrap


def test_a_thin_feature_reads_its_world_from_above():
    text = """use top_down
level Main size (8, 4, 8) endless
let rise = z
Main -> sow(8, 1, 1, 1) if mean(rise) >= 8 { wall }"""
    level = compiler.build(write("own.lg", text), "1", {}, site=Site(area=Area(0, 0, 7, 15)))
    (wall,) = np.argwhere(level.grid == level.setting.tile_numbers["wall"])
    assert wall[2] >= 8


@pytest.mark.parametrize("data", [["sideways"], ["not", ["land", "wet"]]])
def test_a_saved_selection_has_only_what_a_level_can_work_out(data):
    saved = as_saved(build("Main -> surface\nrequire count(solid) > 0"))
    saved["requirements"][0]["arguments"]["of"] = data
    with pytest.raises(InputError, match="is damaged"):
        level_reader.read(write("level.json", json.dumps(saved)), None, {})
