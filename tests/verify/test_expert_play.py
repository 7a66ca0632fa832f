"""A level is at least so hard only if it is for an expert too, who can beat the listed moves."""

from itertools import pairwise

import pytest
from conftest import as_saved, build, check, faults
from judges import exhaustive
from judges.side_view import TILE, Map, Runner
from support.random_levels import random_level

from levelc import verify
from levelc.algorithms.grid import cell_at
from levelc.movement.search import flights, quickest
from levelc.query.world import World

judged = pytest.mark.skipif(not exhaustive.available, reason="the judge needs a C compiler")
CROWN = 'entity crown is powerup { char = "C" }\n'


def sky(*rows, height=6):
    return ("." * len(rows[0]) + "\n") * height + "\n".join(rows)


def reasons(drawn, lines):
    """Of the .lp files, once the verifier has given the same."""
    level = check(drawn, lines)
    found = {reason for each in verify.findings(level, World.of(level)) for reason, _ in each}
    assert found == {reason for _, reason in faults(level)}
    return found


def footholds(saved, route):
    """On each frame of a route that ends standing, the places that the judge's body overlaps."""
    level = Map(saved)
    body = Runner(level, *route.start[:2])
    yield {route.start[:2]}
    inputs = [(stick, keys) for count, stick, keys in route.inputs for _ in range(count)]
    for (stick, keys), (_, then) in pairwise([*inputs, (0, "")]):
        assert body.frame(stick, keys)
        row, above = divmod(body.y, TILE)
        if body.stood or ("J" in then and not above and body.floors(row, then)):
            cells = {level.wrapped(x, row) for x in body.columns()}
            yield {at for at in cells if at in level.tiles and level.is_place(*at)}


def widest_hop(saved, route):
    hops = pairwise(footholds(saved, route))
    return max(min(abs(a[0] - b[0]) - 1 for a in left for b in landed) for left, landed in hops)


def test_a_gap_that_must_be_jumped_proves_a_lower_bound():
    drawn = sky("S.........P", "###^^^^^###")
    assert not reasons(drawn, "require widest_jump >= 5")
    assert reasons(drawn, "require widest_jump >= 6") == {"too_easy"}


def test_one_corridor_proves_an_upper_bound():
    drawn = sky("S...............P", "###^^^^###^^^^###")
    assert not reasons(drawn, "require routes(spawn, powerup) == 1")
    assert not reasons(sky("S...P", "#####"), "require routes(spawn, powerup) <= 1")
    assert reasons(drawn, "require routes(spawn, powerup) <= 0") == {"too_many"}


@judged
def test_a_stepping_stone_that_only_an_expert_can_use_spoils_a_lower_bound():
    drawn = sky(
        "...^.......", *["." * 11] * 2, "....#......", "S.........P", "###^^^^^###", height=1
    )
    assert reasons(drawn, "require widest_jump >= 5") == {"unproved"}
    saved, stone = as_saved(check(drawn, "require widest_jump <= 5")), (4, 3)
    for start, end in pairwise([(2, 1), stone, (8, 1), stone, (2, 1)]):
        played = exhaustive.search(saved, start, None, 90, merge=(1200, 1, 2400), routes=True)
        assert widest_hop(saved, played.routes_to_stand[end]) < 5


@judged
def test_a_ledge_that_only_an_expert_can_skip_spoils_an_upper_bound():
    drawn = sky("S..........P", "###^^^#^^###")
    assert reasons(drawn, "require routes(spawn, powerup) == 1") == {"unproved"}
    saved = as_saved(check(drawn.replace("^#^", "^^^"), "require count(spawn) == 1"))
    assert (11, 1) in exhaustive.search(saved, (0, 1), until=[[(11, 1)]]).touched


def test_a_player_who_starts_in_mid_air_can_steer_past_a_wide_jump():
    cliff = ["###......."] * 4 + ["###^^^^..P", "#" * 10]
    drawn = sky("..S.......", *["." * 10] * 3, "....#.....", *["." * 10] * 4, "..s.......", *cliff)
    line = "require widest_jump >= 4"
    assert not reasons(drawn.replace("S", ".").replace("s", "S"), line)
    assert reasons(drawn.replace("s", "."), line) == {"unproved"}


def test_to_go_through_a_link_is_no_jump():
    """This one lets the player out in mid-air, to steer to a block that careful play misses."""
    lines = """
        entity pipe { char = "p", acts_as = "link", to = "outlet" }
        entity outlet { char = "o" }
        require widest_jump >= 4
    """
    cliff = ["##########......."] * 4 + ["##########^^^^..P", "#" * 17]
    top = [".........o.......", *["." * 17] * 3, "...........#....."]
    rows = [*top, *["." * 17] * 4, "pS...............", *cliff]
    drawn = "\n".join(f"{row[:2]}#{row[3:]}" for row in rows)
    assert reasons(drawn, lines) == {"unproved"}
    assert not reasons(drawn.replace("#.....\n.", "......\n.", 1), lines)


def race(to_crown):
    """Careful play stops on each pillar on the way to the crown."""
    return sky(f"C{'.' * to_crown}S..........P", "##^^#^^#^^" + "#" * (to_crown + 3))


@judged
@pytest.mark.parametrize(("to_crown", "is_later"), [(11, False), (12, True)])
def test_the_best_prize_must_be_later_for_an_expert_too(to_crown, is_later):
    level = check(race(to_crown), CROWN + "require risk_reward(crown)")
    start, crown, lesser = (to_crown + 1, 1), (0, 1), (to_crown + 12, 1)
    cells = [cell_at((*at, 0), level.size) for at in (start, crown, lesser)]
    careful = World.of(level).times(cells[:1], cells[1:])[0]
    assert careful[0] > 1.1 * careful[1]
    times = exhaustive.search(as_saved(level), start, until=[[crown], [lesser]]).touched
    assert (times[crown] > 1.1 * times[lesser]) == is_later
    expected = set() if is_later else {"too_easy"}
    assert reasons(race(to_crown), CROWN + "require risk_reward(crown)") == expected


def test_times_that_the_search_cannot_pin_prove_nothing(monkeypatch):
    monkeypatch.setattr(quickest, "VISITS", 100)
    assert reasons(race(12), CROWN + "require risk_reward(crown)") == {"unproved"}


def test_a_lesser_prize_counts_if_only_an_expert_can_get_it():
    lines = CROWN + "require risk_reward(crown)"
    assert reasons(sky("C....SP...........P", "###########^^^^^^##"), lines) == {"too_easy"}
    assert not reasons(sky("C....SP............P", "##########^^^^^^^^##"), lines)


def test_the_solver_places_the_best_prize_where_an_expert_is_later():
    text = """
        entity crown is powerup { char = "C" }
        Main -> box bottom (100%, 1) surface
                where(y == 0 and x > 1 and x < 10 and x != 4 and x != 7) spike
                where(y == 1 and x == 13) spawn  where(y == 1 and x == 24) powerup
        place 1 crown on ground in (x < 2 or x > 20)
        require risk_reward(crown)
    """
    for seed in range(4):
        level = build(text, (26, 8), seed)
        assert next(e.at for e in level.entities if e.kind == "crown")[0] == 0


def test_a_build_meets_the_bounds_with_open_tiles_and_places():
    text = """
        Main -> box bottom (100%, 1) split x { 8: surface, 4: spike, ~1: surface }
                where(y == 1 and x == 0) spawn  where(y == 0 and x == 9) spare surface
        place 1 powerup on ground in (x > 0)
        require widest_jump >= 4
        require routes(spawn, powerup) == 1
    """
    for seed in range(3):
        assert build(text, (20, 8), seed).tile(9, 0, 0).name == "spike"


def test_a_search_that_gives_up_proves_nothing(monkeypatch):
    monkeypatch.setattr(flights, "VISITS", 500)
    drawn = sky("S.........P", "###^^^^^###")
    assert reasons(drawn, "require widest_jump >= 5") == {"unproved"}
    assert reasons(drawn, "require routes(spawn, powerup) <= 1") == {"unproved"}


def test_the_other_bounds_and_a_walker_need_no_search(monkeypatch):
    monkeypatch.setattr(flights, "_kept", None)
    lines = "require widest_jump <= 5\nrequire routes(spawn, powerup) >= 1"
    assert not reasons(sky("S.........P", "###^^^^^###"), lines)
    assert not reasons("S..P", "use top_down\nrequire routes(spawn, powerup) <= 1")


@judged
@pytest.mark.parametrize("seed", [2, 3, 4, 5, 6, 8, 9, 10])
def test_every_hop_of_a_real_route_is_among_the_flights(seed):
    level = random_level(seed, coarse=seed % 2 == 0)
    saved, graph = as_saved(level), World.of(level).ways.graph
    found = flights.Flights(graph, ())
    assert found.is_complete
    length = level.size[0] if level.setting.wrap[0] else 1000

    def ledge(at):
        return graph.ledge[graph.place_at[cell_at((*at, 0), level.size)]]

    played = exhaustive.search(
        saved, level.spawns[0][:2], most_states=100_000, merge=(4500, 4500, 4000), routes=True
    )
    for route in played.routes_to_stand.values():
        for left, landed in pairwise(footholds(saved, route)):
            for a, b in ((a, b) for a in left for b in landed if ledge(a) != ledge(b)):
                apart = min(abs(a[0] - b[0]), length - abs(a[0] - b[0]))
                assert found.widths[ledge(a)][ledge(b)] <= max(0, apart - 1), (a, b)


def test_a_wall_is_too_high_at_a_speed_whose_steps_do_not_fit_a_tile():
    drawn = "...P\n" + "...#\n" * 8 + "S..#\n####"
    assert not faults(check(drawn, "movement runner(speed = 7.7)\nrequire not reachable"))
