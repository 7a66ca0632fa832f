"""Facts, graphs and blueprints, each read back by something other than its writer."""

import io
import json
import re
import shutil
import subprocess
from pathlib import Path

import clingo
import numpy as np
import pytest
from conftest import write
from PIL import Image, ImageColor
from query.test_semantic import BOX, Site, awkward, house

import levelc
from levelc.compile import compiler
from levelc.export.formats import Output, blueprint_file, dot_file, facts_file
from levelc.export.pictures.symbols import COLOURS
from levelc.query.semantic.floor_plans import PlanMark, plans_of

MANUAL = Path(__file__).parents[2] / "docs/guides/semantic-map.md"


def answer(level, rules):
    control = clingo.Control(["--warn=none"])
    control.add("base", [], facts_file.encode(level, Output("asp")).decode() + rules)
    control.ground([("base", [])])
    with control.solve(yield_=True) as models:
        return list(next(iter(models)).symbols(shown=True))


def test_clingo_reasons_with_the_facts():
    rules = """
        reached(R) :- at(_, R).  reached(B) :- reached(A), connected(A, B).
        within(X, R) :- contains(R, X).  within(X, R) :- contains(R, Y), within(X, Y).
        #show.  #show stuck(R) : reached(R), not connected(R, _).
        #show bed_in(R) : type(B, bed), object(B), within(B, R).
        #show corner(L) : bounds(great_hall, L, _).
    """
    assert set(map(str, answer(house().level(), rules))) == {
        *("stuck(room_1)", "bed_in(bedroom_2)", "bed_in(storey_2)", "bed_in(house_1)"),
        "corner((102,64,-18))",
    }


def test_clingo_reads_any_label():
    labels = {atom.arguments[1].string for atom in answer(awkward(), "#show label/2.")}
    assert {"Café", "厨房", "not", 'a"b\\c )'} <= labels


@pytest.mark.parametrize(
    ("level", "goal", "moves"),
    [
        (house().level(), "bedroom_2", 2),
        (house().level(), "storey_1", None),
        (awkward(), "cafe_2", 1),
    ],
)
def test_a_planner_finds_the_way(level, goal, moves):
    planner = pytest.importorskip("pyperplan.planner")
    domain = re.search(r"```pddl.*?\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[1]
    problem = facts_file.encode(level, Output("pddl")).decode()
    problem = problem.replace("(:goal (and))", f"(:goal (and (at spawn_1 {goal})))")
    files = write("domain.pddl", domain), write("problem.pddl", problem)
    plan = planner.search_plan(*files, planner.SEARCHES["bfs"], None)
    assert (plan and len(plan)) == moves


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz isn't installed")
@pytest.mark.parametrize("level", [house().level(), awkward()])
def test_graphviz_reads_the_graph(level):
    text, world = dot_file.encode(level, Output("graph")), levelc.semantic_map(level)
    drawn = subprocess.run(["dot", "-Tjson0"], input=text, capture_output=True, check=True)
    graph = json.loads(drawn.stdout)
    names = [part["name"] for part in graph["objects"]]
    assert {(names[e["tail"]], names[e["head"]], e["dir"]) for e in graph["edges"]} == {
        (c.first, c.second, "forward" if c.one_way else "none") for c in world.connections.values()
    }
    for place in world.regions.values():
        if place.parent:
            cluster = graph["objects"][names.index(f"cluster_{place.parent}")]
            assert names.index(place.id) in cluster["nodes"]


def test_a_graph_needs_regions():
    with pytest.raises(levelc.InputError, match="no regions"):
        dot_file.encode(Site((2, 2, 2)).level(), Output("graph"))


def test_plans_mark_what_is_on_each_storey():
    lower, upper = plans_of(levelc.semantic_map(house().level()))
    assert (lower.title, upper.title) == ("Storey 1, y = 64", "Storey 2, y = 68")
    expected = {
        (1, 1): (PlanMark.WALL, PlanMark.WALL),
        (4, 1): (PlanMark.WINDOW, PlanMark.WINDOW),
        (7, 3): (PlanMark.DOOR, PlanMark.WALL),
        (7, 8): (PlanMark.WALL, PlanMark.DOOR),
        (2, 6): (PlanMark.STAIRS, PlanMark.STAIRS),
        (5, 9): (PlanMark.OBSTACLE, PlanMark.FLOOR),  # A chair.
        (0, 0): (PlanMark.FLOOR, PlanMark.NOTHING),
    }
    assert {at: (lower.marks[at], upper.marks[at]) for at in expected} == expected
    assert [thing.id for thing, *_ in upper.things] == ["bed_1"]


def test_without_storeys_the_rooms_give_the_plans():
    site = house()
    site.regions = [r._replace(name=r.name.replace("storey", "wing")) for r in site.regions]
    assert [plan.title[-2:] for plan in plans_of(levelc.semantic_map(site.level()))] == ["64", "68"]


def test_without_regions_the_floors_give_the_plans():
    site = house()
    site.regions, site.connections = [], []
    assert [plan.title[-2:] for plan in plans_of(levelc.semantic_map(site.level()))] == ["64", "68"]


def drawn(level, scale=None):
    png = blueprint_file.encode(level, Output("blueprint", scale=scale))
    return np.array(Image.open(io.BytesIO(png)))


def count(pixels, mark):
    return (pixels == ImageColor.getrgb(COLOURS[mark])).all(axis=-1).sum()


def test_a_blueprint_shows_walls_and_labels():
    site = house()
    small, large = (drawn(site.level(), scale) for scale in (1, 2))
    assert 3.8 < count(large, PlanMark.WALL) / count(small, PlanMark.WALL) < 4.2
    assert count(large, PlanMark.DOOR) and count(large, PlanMark.WINDOW)
    site.regions[3] = site.regions[3]._replace(attributes={"label": "Lobby"})
    columns = np.flatnonzero((drawn(site.level(), 2) != large).any(axis=(0, 2)))
    assert 0 < np.ptp(columns) < 5 * 24  # Within the hall.


def test_blueprints_of_odd_levels():
    solid = Site((3, 3, 3))
    solid.fill(BOX[:], "stone")
    solid.region("storey", BOX[:])
    for level in (awkward(), Site((1, 1, 1)).level(), solid.level()):
        assert len(np.unique(drawn(level))) > 2
    assert count(drawn(compiler.build("starter", "1", {})), PlanMark.WALL)


@pytest.mark.parametrize("scale", [0, 1000])
def test_a_blueprint_has_a_limit(scale):
    with pytest.raises(levelc.InputError, match="at most"):
        drawn(house().level(), scale)
