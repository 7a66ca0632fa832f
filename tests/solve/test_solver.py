"""The solver's answer is the first valid assignment, as brute force finds it."""

import itertools
import random

import pytest
from conftest import build, rows

from levelc import Unsatisfied
from levelc.algorithms.grid import squared_distances
from levelc.algorithms.logic import Logic
from levelc.compile import pipeline
from levelc.model.entities import Placed
from levelc.solve import engine, placement, tiles
from levelc.solve.engine import Problem, solve
from levelc.solve.requirement_solver import Failure
from levelc.verify import CHECKS
from levelc.verify.level_facts import LevelFacts


@pytest.fixture(params=["in order", "one by one"])
def strategy(request, monkeypatch):
    if request.param == "one by one":
        monkeypatch.setattr(engine, "_LEVELS", 0)


@pytest.mark.usefixtures("strategy")
def test_random_programs():
    outcomes = set()
    for seed in range(300):
        dice, logic = random.Random(seed), Logic()
        wishes = [logic.choice() for _ in range(dice.randint(1, 8))]
        dice.shuffle(wishes)
        rules = engine.Rules("violated(I,bad,N) :- bad(I,N).")
        problem = Problem(logic, wishes, [0], [1, 2], programs=[rules])
        conditions = list(wishes)
        for _ in range(8):
            parts = [
                dice.choice(conditions) ^ dice.getrandbits(1) for _ in range(dice.randint(2, 3))
            ]
            conditions.append(logic.all(parts))
        bad = [(dice.randrange(3), dice.choice(conditions)) for _ in range(dice.randint(1, 10))]
        for number, (instance, condition) in enumerate(bad):
            problem.fact(f"bad({instance},{number})", condition)
        total = dice.randint(0, len(wishes)) if dice.random() < 0.4 else None
        if total is not None:
            problem.totals.append((total, [(wish, 1) for wish in wishes]))

        valid = []
        for refused in itertools.product((False, True), repeat=len(wishes)):
            chosen = frozenset(w for w, no in zip(wishes, refused, strict=True) if not no)
            truth = logic.outcome(chosen)
            broken = [[n for n, (i, c) in enumerate(bad) if i == k and truth[c]] for k in range(3)]
            if not broken[0] and total in (None, len(chosen)):
                valid.append((bool(broken[1]), bool(broken[2]), refused, chosen, broken))
        answer = solve(problem)
        outcomes.add((bool(valid), bool(answer.violations)))
        if not valid:
            assert answer.chosen is None
            continue
        *_, chosen, broken = min(valid)
        assert answer.chosen == chosen
        assert [[v.where for v in answer.violations.get(i, [])] for i in range(3)] == broken
    assert len(outcomes) == 3


def test_a_hard_order_falls_back_to_the_same_answer(monkeypatch):
    """Seven pigeons fit six holes only if the first wish is refused."""

    def problem():
        logic = Logic()
        narrow, *seats = wishes = [logic.choice() for _ in range(1 + 7 * 7)]
        found = Problem(logic, wishes)
        found.totals = [(1, [(s, 1) for s in seats[7 * p : 7 * p + 7]]) for p in range(7)]
        found.forbidden = [
            pair for h in range(7) for pair in itertools.combinations(seats[h::7], 2)
        ]
        found.forbidden += [(narrow, seat) for seat in seats[6::7]]
        return found

    expected = frozenset(problem().wishes[1::8])
    for conflicts in (5, 10**6):
        monkeypatch.setattr(engine, "CONFLICTS_IN_ORDER", conflicts)
        assert solve(problem()).chosen == expected


def passes(judge, instances, world):
    facts = LevelFacts(world, generated=True)
    requirements = (judge.require_lines[instance].requirement for instance in instances)
    return not any(any(CHECKS[r.name](facts, r.arguments)) for r in requirements)


DRAFTS = """
    movement runner({movement})
    wrap {wrap}
    Main -> split y {{ 1: Floor, ~1: times 4 Thing  times 2 spare box(2, 1) platform }}
    Floor -> surface  optional box(2, 1) spike
    Thing -> optional box(1..4, 1..4) surface weight 3
           | box(1, 4) either {{ surface | ladder | put(powerup) }}
           | optional box(3, 3) {{ frame(surface)  optional put(goal) }}
    require reachable
    require no_dead_ends
    require widest_jump <= 1
    require share(solid) >= 16%
"""


@pytest.mark.parametrize("seed", range(16))
def test_tiles_are_the_first_that_the_verifier_accepts(seed, monkeypatch):
    compared = []

    def settle(judge, world, choices, instances, results, *more):
        result = tiles.settle_tiles(judge, world, choices, instances, results, *more)
        ordered = sorted(choices, key=lambda choice: (choice.kind == "spare", choice.rank))
        atoms = [atom for choice in ordered for atom in choice.atoms]
        if len(atoms) <= 9 and len(compared) < 2:
            options = itertools.product((True, False), repeat=len(atoms))
            truths = (world.logic.outcome(set(itertools.compress(atoms, o))) for o in options)
            first = next((t for t in truths if passes(judge, instances, world.settled(t))), None)
            compared.append(first)
            if first is None:
                assert isinstance(result, Failure)
            else:
                assert [result.truth[atom] for atom in atoms] == [first[atom] for atom in atoms]
        return result

    monkeypatch.setattr(pipeline, "settle_tiles", settle)
    movement, wrap = (
        ("", "jump = 2.2", "height = 1.8")[seed % 3],
        ("none", "x", "x, y", "none")[seed % 4],
    )
    for offset in (0, 100, 200):
        build(DRAFTS.format(movement=movement, wrap=wrap), (10, 8), seed + offset)
    assert compared


@pytest.mark.parametrize("seed", range(10))
def test_items_are_the_first_that_the_verifier_accepts(seed, monkeypatch):
    place, compared = placement._place_items, []

    def compare(judge, world, items, instances, results, hopeless, _):
        result = place(judge, world, items, instances, results, hopeless, is_vetted=False)
        for sites in items if len(compared) < 2 else ():
            first = None
            for cells in itertools.combinations(sites.cells[:, 0].tolist(), 3):
                squares = squared_distances(cells, cells, world.size, world.wrap)
                trial = world.with_entities([Placed("powerup", cell) for cell in cells])
                if sorted(squares.flat)[3] >= 4 and passes(judge, instances, trial):
                    first = sorted(trial.entities)
                    break
            compared.append(first)
            assert first == (None if isinstance(result, Failure) else sorted(result.world.entities))
        return result

    monkeypatch.setattr(placement, "_place_items", compare)
    build(
        f"""
        teams {2 * (seed % 2)}
        Main -> frame(border) times 2 spot(2..3, 1, gap = 1) surface
        place {2 + 2 * (seed % 2)} spawn
        place 3 powerup apart 2
        require fair(within = 15%, opponents = 40%, head_start = 20, simulated = false)
        require time(powerup, spawn) >= 18
        """,
        (17, 6),
        seed,
    )
    assert compared


def test_the_solver_adds_before_it_drops():
    level = build(
        """
        Main -> frame(border) { optional box right top (3, 3) box bottom (3, 1) surface
                                spare box right bottom (6, 3) box left top (2, 1) platform }
        require reachable
        """,
        (12, 9),
    )
    assert [decision.outcome for decision in level.report.decisions] == ["kept", "added"]
    assert level.report.attempts == 1


def test_a_mirrored_copy_shares_its_choice():
    assert rows(
        "Main -> mirror x box left (2, 1) spare surface\nrequire count(solid) > 0", (6, 1)
    ) == ["##..##"]


def test_earlier_preferences_win_and_the_rest_are_reported():
    level = build(
        """
        Main -> either { surface | spike | ladder }
        prefer count(spike) > 0
        prefer count(surface) > 0
        prefer count(ladder) == 0
        """
    )
    assert level.tile(0, 0).name == "spike" and level.report.ok
    assert [verdict.ok for verdict in level.report.requirements.values()] == [True, False, True]


def test_a_conflict_names_just_the_lines_at_fault():
    with pytest.raises(Unsatisfied) as caught:
        build(
            """
            Main -> frame(border) repeat x 2 optional box bottom (2, 1) surface
            place 2 spawn
            require reachable
            require count(surface) >= 8
            require count(spike) == 0
            require share(surface) <= 5%
            """
        )
    assert [span.text for span in caught.value.diagnostic.spans] == [
        "require count(surface) >= 8",
        "require share(surface) <= 5%",
    ]


def test_requirements_stay_in_force_through_later_stages():
    grammar = """
        Main -> frame(border) later walls box middle (1, 100%) {step}
        place 2 spawn apart 9
        require reachable
        require time(spawn, spawn) < 3s
        stage walls
    """
    assert "#" not in "".join(rows(grammar.format(step="optional surface")))
    with pytest.raises(Unsatisfied):
        build(grammar.format(step="surface"))


def test_a_later_stage_neither_buries_nor_undermines_what_was_placed():
    grammar = "Main -> box bottom (100%, 1) surface  later then repeat x 1 {}\nplace 1 powerup\nstage then"
    for step, expected in (
        ("optional surface", ["#", "P", "#"]),
        ("optional air", [".", "P", "#"]),
    ):
        drawn = rows(grammar.format(f"repeat y 1 {step}"), (1, 3))
        assert drawn == expected
    with pytest.raises(Unsatisfied):
        build(grammar.format("surface"))


def test_a_spawn_in_mid_air_may_hang_on_a_choice():
    grammar = "Main -> frame(border) optional box top left (1, 1) spawn\nrequire reachable"
    assert build(grammar, (6, 12)).spawns == [(1, 10, 0)]


@pytest.mark.parametrize("claim", ["pieces(powerup) == 2", "count(strays(powerup)) == 1"])
def test_measures_of_whole_shapes_wait_for_the_items(claim):
    level = build(
        f"Main -> frame(border)\nplace 2 powerup\nrequire count(powerup and x < 5) == 2\nrequire {claim}"
    )
    first, second = (entity.at[0] for entity in level.entities)
    assert first + 1 < second < 5


@pytest.mark.parametrize(
    "lines",
    [
        "Main -> frame(border) { box bottom left (3, 7) surface  box right bottom (7, 1) optional surface }\nprefer reachable",
        "Main -> frame(border) box bottom left (3, 7) surface\nplace 1 spawn on ground and y > 5\nprefer reachable(from = goal)",
    ],
)
def test_with_no_spawn_the_lowest_ground_stands_in(lines):
    *_, violation = build(lines, (12, 12)).report.requirements["reachable"].violations
    assert violation.cells == ((1, 8, 0), (2, 8, 0), (3, 8, 0))


def test_spacing_that_cannot_be_had_is_given_up_quickly():
    grammar = "Main -> nothing\nplace 12 powerup on air\n{} spacing(powerup) >= 9"
    assert not build(grammar.format("prefer"), (24, 14)).report.requirements["spacing"].ok
    with pytest.raises(Unsatisfied):
        build(grammar.format("require"), (24, 14))
