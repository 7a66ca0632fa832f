"""What bots do, how twins are pooled, and how placements are chosen by their matches."""

import itertools
import random

import pytest
from conftest import build, check, write

from levelc.base.dice import Dice
from levelc.compile import compiler
from levelc.language.lp_header import ODDS, Heuristic
from levelc.model.entities import Placed
from levelc.model.selection import GROUND, POWERUPS, SPAWNS
from levelc.query import matches
from levelc.query.bots import FAR, FRAME
from levelc.query.match_tables import MatchTables
from levelc.query.matches import Matches, simulate
from levelc.query.world import World
from levelc.solve.local_search import Proposal
from levelc.solve.odds_search import most_even

LEDGES = """\
..................
.....P......#.....
..........###..P..
...####...........
S.......P....P...S
########..########
########..########
##################"""


def corridor(row):
    return f"{'.' * len(row)}\n{row}\n{'#' * len(row)}"


def world_of(row, lines=""):
    return World.of(check(corridor(row), lines))


def by_kind(played):
    return {name: kind.shares[0].share for name, kind in played.kinds}


def test_following_the_tables_touches_an_item_as_soon_as_the_graph_allows():
    world = World.of(check(LEDGES, ""))
    travel, items, dice = world.ways.travel, world.cells(POWERUPS), random.Random(1)
    tables = MatchTables(travel)
    goals, touches = tables.with_items(items)
    firsts = (goals.counts.cumsum() - goals.counts.ravel()).reshape(goals.counts.shape)
    sooner = 0
    for (number, item), start in itertools.product(enumerate(items), range(tables.places)):
        goal, place, time = tables.places + number, start, 0
        while True:
            move = goals.moves[firsts[goal, place] + dice.randrange(goals.counts[goal, place])]
            if time + touches[number, move] == goals.times[goal, start]:
                break
            place, time = tables.target[move], time + tables.frames[move]
            assert time < goals.times[goal, start] < FAR
        quickest = FRAME * travel.times([travel.graph.cells[start]], [item])[0, 0]
        is_on_the_ground = travel.graph.place_at[item] >= 0
        assert goals.times[goal, start] <= quickest
        assert is_on_the_ground or goals.times[goal, start] == quickest
        sooner += goals.times[goal, start] < quickest
    assert sooner  # A body touches an item on the ground before it comes to rest there.


def test_kinds_of_bot_differ_in_what_they_go_for():
    # The second power-up is far behind the left player, and the right one is too far to matter.
    shares = by_kind(simulate(world_of("P.........S.P" + "." * 50 + "S")))
    assert shares == pytest.approx(
        {"opportunists": 3 / 4, "collectors": 3 / 4, "hunters": 2 / 3}, abs=0.01
    )
    shares = by_kind(simulate(world_of("P" + "." * 40 + "S.P..........S")))
    assert shares["collectors"] > shares["opportunists"] + 0.03


def test_twins_share_their_wins():
    played = simulate(world_of("S..P....S..P..P..S....P..S"))
    assert played.twin_groups == [[0, 3], [1, 2]] and played.wins[0] != played.wins[3]
    assert played.shares[0] == played.shares[3] != played.shares[1] == played.shares[2]
    assert played.shares[0].share == pytest.approx((played.wins[0] + played.wins[3]) / 4800)
    assert all(kind.edges[0] == kind.edges[3] for _, kind in played.kinds)
    assert not simulate(world_of("S..P....S..P..P..S...P...S")).twin_groups


def test_the_bots_favour_neither_left_nor_right():
    played = simulate(world_of("S..P....S..P..P..S....P..S"), matches=24_000)
    assert played.wins == pytest.approx(played.wins[::-1], abs=0.01 * played.played)


def test_twin_teams_are_pooled_whole():
    played = simulate(world_of("S.S.P......P.S.S", "teams 2"))
    assert set(played.shares) == {(0.5, 0.5, 0.5)} and played.twin_groups == [[0, 1, 2, 3]]


def test_sides_that_are_all_twins_need_no_matches(monkeypatch):
    monkeypatch.delattr(matches, "simulate")
    grammar = """
        Main -> box bottom (100%, 1) surface
                repeat x 9 { where(x == 0 and y == 1) spawn  where(x == 2 and y == 1) powerup }
        wrap x
        require even_odds(0%, sides = 4)
    """

    write("ring.lg", "use platformer\nlevel Main size (63, 3)\n" + grammar)
    level = compiler.build("ring.lg", "1", {})
    verdict = level.report.requirements["even_odds"]
    assert len(level.spawns) == 7 and verdict.ok and verdict.judged


def test_one_kind_of_bot_can_make_a_map_uneven():
    def result(*wins):
        kinds = tuple(("", Matches(1000, 2, (won, 1000 - won), 0)) for won in wins)
        return Matches(3000, 2, (sum(wins), 3000 - sum(wins)), 0, (), kinds)

    assert result(600, 450, 450).is_within(35) and not result(620, 440, 440).is_within(35)


@pytest.mark.parametrize("seed", range(6))
def test_the_requirement_and_the_results_of_simulate_agree(seed):
    dice, row = random.Random(seed), list("SSSPPP" + "." * 30)
    dice.shuffle(row)
    played = simulate(world_of("".join(row)))
    least = next(band for band in range(1000) if played.is_within(band))
    for band in (least - 1, least):
        level = check(corridor("".join(row)), f"require even_odds({band / 10}%)")
        assert level.report.ok == (band == least)


def test_matches_that_never_end_prove_nothing():
    level = check("...#....\n" * 6 + "S..#...S\n########", "require even_odds")
    assert not level.report.requirements["even_odds"].judged


def test_heats_find_a_proposal_about_as_even_as_the_best_of_all():
    world = world_of("S..........S....................")
    free = [cell for cell in world.cells(GROUND) if cell not in world.cells(SPAWNS)]
    proposals = [Proposal([Placed("powerup", cell)], frozenset()) for cell in free]

    def unevenness(proposal):
        played = simulate(world.with_entities(proposal.placed), "other", 300)
        return max(kind.imbalance for _, kind in played.kinds)

    odds = Heuristic(ODDS, {"within": 35}, soft=True)
    found = sorted(map(unevenness, proposals))
    assert unevenness(most_even(world, proposals, odds, Dice(b""))) <= found[0] + 40 < found[10]
    assert most_even(world, proposals[:2], odds._replace(soft=False), Dice(b"")) is None


def test_items_are_placed_to_even_out_the_spawns():
    # The middle player is in every first fight, so a power-up each would leave it behind.
    grammar = """
        Main -> box bottom (100%, 1) surface  repeat x 20 where(x == 10 and y == 1) spawn
        place 3 powerup
        require even_odds(6%)
    """
    level = build(grammar, (60, 3))
    assert simulate(World.of(level), "fresh").imbalance <= 75
    assert simulate(world_of("..........S.P......." * 3)).imbalance > 75
