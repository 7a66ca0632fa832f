import csv
import json
import statistics
from pathlib import Path

import pytest
from conftest import build, check, run, write
from judges import side_view
from PIL import Image

import levelc
from levelc import InputError, Unsatisfied
from levelc.compile import compiler
from levelc.export.formats.json_file import to_json
from levelc.query.matches import Matches, simulate
from levelc.query.world import World
from levelc.tools.analysis.study import study


def played(row, lines="", seed="1", matches=2400):
    world = World.of(check(f"{'.' * len(row)}\n{row}\n{'#' * len(row)}", lines))
    return simulate(world, seed, matches)


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("S..................S", 1 / 2),
        ("S.P..............P.S", 1 / 2),
        ("S.P................S", 2 / 3),
        ("S.P.P.P....................................S", 4 / 5),  # Hunters take two in passing.
    ],
)
def test_wins_follow_the_power_ups_as_the_rules_say(row, expected):
    result = played(row)
    (share, low, high), _ = result.shares
    assert sum(result.wins) == result.played == 2400 and high - low < 0.05
    assert abs(share - expected) < 0.03


def test_a_player_who_sits_out_the_first_fight_wins_half():
    shares = [share for share, _, _ in played("S......S" + "." * 60 + "S").shares]
    assert shares == pytest.approx([0.25, 0.25, 0.5], abs=0.03)


def test_teams_win_together():
    result = played("S.S.P..............S.S", "teams 2")
    assert result.sides == 2 and result.wins[0] == result.wins[1] > result.wins[2] == result.wins[3]


def test_the_interval_covers_the_true_share_as_often_as_it_claims():
    row = "S..P....S..P..S..P....S"
    world = World.of(check(f"{'.' * len(row)}\n{row}\n{'#' * len(row)}", ""))
    truth = simulate(world, "truth", 40_000).shares[0].share
    firsts = [simulate(world, str(seed), 120).shares[0] for seed in range(40)]
    assert sum(low <= truth <= high for _, low, high in firsts) >= 36
    assert abs(statistics.mean(share for share, _, _ in firsts) - truth) < 0.015
    assert Matches(100, 2, (81, 19), 0).shares[0] == pytest.approx((0.81, 0.7222, 0.8749), abs=1e-4)


def test_matches_are_seeded():
    row = "S.P....S...P.S"
    assert played(row) == played(row) != played(row, seed="2")


def test_players_who_never_meet_draw():
    drawn = "...#...\n" * 6 + "S..#..S\n#######"
    result = simulate(World.of(check(drawn, "")), "1", 12)
    assert (result.draws, result.wins, result.imbalance) == (12, (0, 0), 0)
    with pytest.raises(InputError, match="two sides"):
        played("S...")


def test_fair_refuses_equal_times_with_unequal_odds():
    # Both are 2 tiles from a power-up and first to 2, but the right one's second is a detour.
    grammar = """
        Main -> box bottom (100%, 1) surface  box top (100%, 1) stamp(Row)
        block Row
          | {} |
        require fair({})
    """
    row = "S.PP" + "." * 12 + "P.S" + "." * 24 + "P"
    assert build(grammar.format(row, "simulated = false"), (len(row), 2)).report.ok
    with pytest.raises(Unsatisfied, match="even_odds"):
        build(grammar.format(row, ""), (len(row), 2))


@pytest.mark.parametrize("seed", range(1, 5))
def test_four_player_arenas_are_even_in_fresh_matches(seed):
    assert (
        levelc.simulate(
            levelc.build("arena", seed, {"players": 4, "height": 24}), "fresh", 9600
        ).imbalance
        <= 50
    )


def measures(text, size):
    build(text, size)
    return {
        name: figure and figure.value
        for name, figure in study(compiler.build_in_full("test.lg", "1", {})).measures.items()
    }


def test_measures_of_a_known_room():
    grammar = """
        measure half = share(x < 5)
        measure twice = 2 * count(spike)
        Main -> frame(border) stamp(Room)
        block Room
          | . . . . . . . . |
          | . . # # # . . . |
          | . . . . . . . . |
          | S . . . . . ^ P |
    """
    found = measures(grammar, (10, 6))
    assert found.pop("openness") == pytest.approx(0.6, abs=0.1) and found.pop("route_length") > 52
    assert found == {
        "density": 0.516,  # 31 of 60.
        "verticality": 0.21,  # 42 of 100 pairs differ by 3 of 6 rows.
        "loops": 1,
        "ledges": 3,
        "symmetry": 0.5,
        "hazards": 0.09,
        "fairness": None,
        "half": 0.5,
        "twice": 2,
    }


def test_range_agrees_with_the_levels_themselves():
    result = run(
        "range",
        "arena",
        "--seeds",
        "1..6",
        "-x",
        "loops",
        "-y",
        "symmetry",
        "-o",
        "r.png",
        "-o",
        "r.csv",
        "-o",
        "r.json",
    )
    assert result.returncode == 0 and "ms per level" in result.stdout
    survey = json.loads(Path("r.json").read_text("utf-8"))
    with open("r.csv", newline="", encoding="utf-8") as file:
        assert [
            {key: float(value) for key, value in row.items()} for row in csv.DictReader(file)
        ] == survey["levels"]
    levels = [compiler.build("arena", str(seed), {}) for seed in range(1, 7)]
    for row, level in zip(survey["levels"], levels, strict=True):
        judged = side_view.Map(to_json(level))
        assert row["density"] == pytest.approx(len(side_view.solid_cells(judged)) / 576, abs=0.001)
        assert (row["ledges"], row["symmetry"]) == (side_view.ledges(judged), 1)
    assert survey["drafts"] == sum(level.report.attempts for level in levels)
    with Image.open("r.png") as image:
        assert image.width > 1000


def test_range_counts_rules_and_finds_the_costly_line():
    grammar = """
        use platformer
        level M size (4, 4)
        M -> times 2 Often  Coin | Never weight 0
        Often -> nothing
        Never -> nothing
        Coin -> surface | spike
        require count(spike) == 0
        require count(ladder) == 0
    """
    survey = levelc.expressive_range(write("g.lg", grammar), ["=1+1", *range(19)])
    assert dict(survey.uses) == {"M": 20, "Often": 40, "Never": 0, "Coin": 20}
    assert dict(survey.failures) == {"count(spike) == 0": survey.drafts - 20} and survey.drafts > 25
    assert survey.to_csv().splitlines()[1].startswith("'=1+1,")
    with pytest.raises(InputError, match="did you mean `loops`"):
        levelc.expressive_range("g.lg", range(100_000), needs=["loop"])
