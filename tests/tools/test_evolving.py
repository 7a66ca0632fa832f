"""Overrides on dice, the search, breeding by hand, and recipes."""

import itertools
import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from conftest import run, write
from PIL import Image

import levelc
from levelc import InputError
from levelc.base.dice import Dice
from levelc.compile import compiler, region_rebuild
from levelc.expand.dice_overrides import DiceOverrider
from levelc.model.overrides import NO_OVERRIDES
from levelc.tools.evolution import selection, trials
from levelc.tools.evolution.from_recipe import reproduce
from levelc.tools.evolution.genomes import Genome, Tree
from levelc.tools.evolution.likeness import likeness, read_target
from levelc.tools.evolution.locks import contents_of
from levelc.tools.evolution.variation import OPERATORS, Mating

SAVED = Path(__file__).parents[1] / "saved" / "recipe-1"
STRIPS = """
    param lift = 0 in 0..2.5
    param unvaried = 1 in 1..9
    stage decor
    tile moss
    level Main size (8, 2)
    Main -> repeat x 2 { region strip { Strip } }
    Strip -> elevate(random(0..1000) / 100 + lift * unvaried) later decor { Moss }
    Moss -> where(speckle(50%)) moss
    measure error = mean(abs(elevation - floor(x / 2) * 3))
    minimize error
    vary lift
"""


@pytest.fixture
def strips():
    return write("strips.lg", STRIPS)


def tried(grammar, genome):
    trial = trials.trial(trials.TrialRequest(grammar, wants_level=True), genome)
    return Tree(trial.genome, trial.genes), trial.level


def bred(operator, parent, mate, number):
    return OPERATORS[operator](Mating(parent, mate, [], Dice(bytes([number]))))


def strip(level, number):
    return level.heights[2 * number :][:2].tolist(), level.grid[2 * number :][:2].tolist()


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


@pytest.mark.parametrize("grammar", ["starter", "house"])
def test_children_meet_the_requirements_and_come_back_from_their_recipes(grammar):
    tree, level = tried(grammar, Genome("2", {}))
    assert level.fingerprint == compiler.build(grammar, "2", {}).fingerprint
    for number in range(20):
        try:
            _, child = tried(grammar, bred("derive again", tree, tree, number))
        except levelc.Unsatisfied:
            continue
        if child.fingerprint != level.fingerprint:
            break
    assert child.fingerprint != level.fingerprint and child.code is None
    assert child.requirements and compiler.check(child).report.ok
    levelc.save(child, "child.json")
    assert reproduce("child.json", None, False, ()).fingerprint == child.fingerprint


def test_a_nudge_moves_one_number_a_little(strips):
    tree, level = tried(strips, Genome("1", {}))
    for number in range(8):
        _, child = tried(strips, bred("small nudge", tree, tree, number))
        moved = np.abs(child.heights - level.heights)[::2, 0]
        assert np.count_nonzero(moved) == 1 and moved.max() <= 10_000 / 32
        assert np.array_equal(child.grid, level.grid)


def test_choosing_again_keeps_the_dice_below():
    text = "level Main size (1, 1)\nMain -> { Part elevate(elevation + 1000) | Part }\nPart -> elevate(random(0..999))"
    tree, level = tried(grammar := write("two.lg", text), Genome("1", {}))
    _, child = tried(grammar, bred("choose again", tree, tree, 0))
    assert abs(int(child.heights[0, 0] - level.heights[0, 0])) == 1_000_000


def test_a_graft_carries_pins_and_later_stages_from_another_seed_and_place():
    text = STRIPS.replace("where(speckle(50%)) moss", "elevate(elevation + random(0..999) * 100)")
    grammar, source = write("graft.lg", text), "layout/Main.1/Strip.4"
    pinned = NO_OVERRIDES._replace(pins={(f"{source}/elevate.1", 0): 999_999})
    (tree, level), (donor, theirs) = (tried(grammar, Genome(s, {}, pinned)) for s in "12")
    _, child = tried(grammar, tree.grafted(tree.genome, "layout/Main.1/Strip.1", donor, source))
    assert strip(child, 0) == strip(theirs, 3) != strip(level, 0)
    assert child.heights[0, 0] % 100_000 == 10_000
    assert all(strip(child, n) == strip(level, n) for n in (1, 2, 3))


def test_unused_overrides_are_dropped_and_the_draft_is_kept():
    text = "use platformer\nlevel Main size (4, 4)\nMain -> solid_ | nothing weight 5\nrequire count(solid) > 0"
    grammar = write("rare.lg", text.replace("solid_", "surface"))
    idle = NO_OVERRIDES._replace(dice={"layout/Gone.1": bytes(16)}, pins={("name.no", 0): 5})
    for seed in "1234":
        built = compiler.build_in_full(
            grammar, seed, {}, overrider=(overrider := DiceOverrider(idle))
        )
        assert overrider.used() == ({"layout": built.pipeline.drafts - 1}, {}, {})
        again = compiler.build_in_full(grammar, seed, {}, overrider=DiceOverrider(overrider.used()))
        assert again.pipeline.drafts == 1


def test_evolution_beats_random_search():
    text = STRIPS.replace("(8, 2)", "(16, 1)").replace("floor(x / 2) * 3", "floor(x / 2)")
    strips = write("strips.lg", text.replace("later decor { Moss }", ""))
    found, baseline = (
        levelc.evolve(strips, generations=20, population=8, at_random=at_random, jobs=1)
        for at_random in (False, True)
    )
    assert found.log[-1].evaluations == baseline.log[-1].evaluations == 160
    assert found.best.scores["error"] < baseline.best.scores["error"] * 0.7
    level = levelc.from_recipe(found.best.recipe)
    error = np.abs(level.heights / 1000 - np.arange(16)[:, None] // 2).mean()
    assert error == pytest.approx(found.best.scores["error"], abs=1e-6)
    assert level.recipe["parameters"]["unvaried"] == 1


def test_the_front_is_that_of_brute_force():
    text = """
        param a = 0 in 0..4
        param b = 0 in 0..4
        level Main size (1, 1)
        Main -> nothing
        measure gain = 2 * a + b mod 3
        measure cost = a * a + abs(b - 3)
        maximize gain
        minimize cost
        vary a, b
    """
    points = {(2 * a + b % 3, a * a + abs(b - 3)) for a, b in itertools.product(range(5), repeat=2)}
    front = {p for p in points if not any(q != p and q[0] >= p[0] and q[1] <= p[1] for q in points)}
    found = levelc.evolve(write("two.lg", text), generations=12, population=8, jobs=1)
    assert [tuple(r.scores.values()) for r in found.results] == sorted(front, reverse=True)


def test_several_objectives_say_what_to_install(strips, monkeypatch):
    monkeypatch.setattr(selection, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"\.\[evolve\]"):
        levelc.evolve(strips, maximize="density,error")


def test_a_run_is_the_same_for_any_jobs_and_across_an_interruption(strips):
    def interrupt(done, total):
        if done == 18:
            raise KeyboardInterrupt

    small = {"population": 4, "generations": 7}
    levelc.evolve(strips, folder="whole", jobs=2, **small)
    levelc.evolve(strips, folder="parts", jobs=1, population=4, generations=2)
    with pytest.raises(KeyboardInterrupt):
        levelc.evolve(strips, folder="parts", jobs=1, on_progress=interrupt, **small)
    levelc.evolve(strips, folder="parts", jobs=1, **small)
    whole, parts = contents("whole"), contents("parts")
    assert json.loads(whole.pop("run.json"))["state"] == json.loads(parts.pop("run.json"))["state"]
    assert whole == parts and {"1.recipe.json", "1.png", "sheet.png", "log.csv"} <= set(whole)

    with pytest.raises(InputError, match="differs in its seed"):
        levelc.evolve(strips, 2, folder="whole", **small)
    with pytest.raises(InputError, match="doesn't hold a run"):
        levelc.evolve(strips, folder=".")
    write("whole/sheet.png", "mine")
    with pytest.raises(InputError, match="not as this run wrote it"):
        levelc.evolve(strips, folder="whole", jobs=1, **small)
    assert Path("whole/sheet.png").read_text() == "mine"


def test_locks_hold_in_every_child_even_where_neighbours_reach_in():
    blurred = "Strip } } elevate(around(elevation, 1))"
    grammar = write("blur.lg", STRIPS.replace("Strip } }", blurred).replace("(8, 2)", "(16, 2)"))
    first = levelc.breed(grammar, "hand", population=2, jobs=1)
    assert first.results[0].regions == tuple(f"strip_{n}" for n in range(1, 9))
    second = levelc.breed(grammar, "hand", [2, 1], "strip_2", population=4, jobs=1)
    parent, *children = (reproduce(f"hand/{n}.recipe.json", None, False, ()) for n in range(2, 7))
    assert [result.number for result in second.results] == [3, 4, 5, 6]
    assert all(strip(child, 1) == strip(parent, 1) for child in children)
    assert len({level.fingerprint for level in (parent, *children)}) == 5


def test_likeness_by_heights_images_and_tiles():
    grammar = write(
        "slope.lg",
        'tile rock { char = "#" }\nlevel Main size (4, 4)\nMain -> elevate(y) where(x < 1) rock',
    )
    level = compiler.build(grammar, "1", {})
    northward = np.repeat([[200], [150], [100], [50]], 8, axis=1).astype(np.uint8)
    Image.fromarray(northward).save("north.png")
    Image.fromarray(northward[::-1]).save("south.png")
    targets = (level, "north.png", "south.png", write("map.txt", "##..\n" * 4))
    scores = [likeness(level, read_target(target, grammar, True)) for target in targets]
    assert scores == pytest.approx([1, 1, 0.6, 0.75], abs=1e-5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"maximize": "eror"}, "did you mean `error`"),
        ({"maximize": "fairness"}, "has no meaning"),
        ({"vary": "lfit"}, "no parameter called `lfit`"),
        ({"score": "mine.py:absent"}, "no function called"),
        ({"score": "mine.py:broken"}, "ZeroDivisionError at mine.py:1"),
        ({"score": lambda level: "good"}, "return a number"),
        ({"population": 1}, "from 2 to 100"),
    ],
)
def test_bad_options(strips, options, message):
    write("mine.py", "def broken(level): return 1 / 0")
    with pytest.raises(InputError, match=message):
        levelc.evolve(strips, **{"generations": 1, "population": 2, "jobs": 1} | options)


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("grammar/strips.lg", "level", "// A comment.\nlevel", None),
        ("grammar/strips.lg", "/ 100", "/ 90", "strips.lg has changed"),
        ("1.recipe.json", '"strips.lg"', '"other.lg"', "other.lg, which isn't here"),
        ("1.recipe.json", '"draft": 0', '"draft": 1', "has been edited|install levelc"),
        ("1.recipe.json", '"roll"', '"rol"', "is damaged"),
        ("1.recipe.json", "recipe/1", "recipe/2", "newer levelc"),
    ],
)
def test_a_saved_recipe_builds_or_says_why_not(file, old, new, message):
    path = Path(shutil.copytree(SAVED, "moved"), file)
    path.write_text(path.read_text().replace(old, new))
    if message:
        with pytest.raises(InputError, match=message):
            reproduce("moved/1.recipe.json", None, False, ())
    else:
        level = reproduce("moved/1.recipe.json", None, False, ())
        assert level.fingerprint in (SAVED / "1.recipe.json").read_text()


def test_a_saved_level_builds_again_with_its_parameters_and_rebuilt_regions(strips):
    level = levelc.build(strips, 3, {"lift": 1.25, "unvaried": 2})
    changed = levelc.rebuild(level, "strip_2", "Moss", 5, grammar=strips).level
    for number, saved in enumerate((level, changed)):
        levelc.save(saved, name := f"{number}.json")
        again = levelc.from_recipe(name)
        assert (again.fingerprint, again.recipe) == (saved.fingerprint, saved.recipe)


def test_a_rebuilt_region_sees_the_evolved_names():
    text = "let n = random(0..999)\nlevel Main size (2, 1)\nMain -> region whole(n = n) nothing\nAgain -> region inner(n = n) nothing"
    pinned = NO_OVERRIDES._replace(pins={("name.n", 0): 999_999})
    _, level = tried(grammar := write("names.lg", text), Genome("1", {}, pinned))
    again = region_rebuild.rebuild(level, "whole_1", "Again", "1", grammar, {}).level
    assert [region.attributes["n"] for region in again.regions] == [999, 999]


NOOKS = """
    param wide = 6 in 6..7
    param fixed = 1 in 1..1
    tile rock { solid }
    level Main size (wide, fixed)
    Main -> split x { 2: Maybe, 2: region nook { elevate(random(0..999)) }, ~1: rock }
    Maybe -> elevate(random(0..999)) { region nook nothing | nothing }
    measure swell = 150%
"""


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"aim": {"density": 60}}, "is a share, such as 33.3%, so its aim needs a % sign"),
        ({"aim": {"swell": "60"}}, "needs a % sign"),
        ({"aim": {"density": "160%"}}, "can't be over 100%"),
        ({"aim": {"density": "-5%"}}, "never less than 0"),
        ({"aim": {"loops": "200%"}}, "whole number"),
        ({"aim": {"loops": 2.5}}, "whole number"),
        ({"maximize": "density", "vary": "fixed"}, "can only be 1"),
    ],
)
def test_what_a_search_could_never_meet_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        levelc.evolve(write("nooks.lg", NOOKS), folder="out", jobs=1, **options)
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--aim", "density=60"], "needs a % sign"),
        (["--like", ""], "--like was given nothing"),
        (["--pick", "1", "--lock", ","], "--lock was given nothing"),
    ],
)
def test_an_option_that_can_have_no_effect_is_refused(options, message):
    done = run("evolve", write("nooks.lg", NOOKS), "-o", "out", "--jobs", "1", *options)
    assert done.returncode == 2 and message in done.stderr and not Path("out").exists()


def test_an_aim_may_be_a_fraction_or_pass_100_percent_for_a_ratio():
    for aim in ({"density": 0.6}, {"density": "100%"}, {"swell": "140%"}):
        found = levelc.evolve(
            write("nooks.lg", NOOKS), aim=aim, generations=1, population=2, jobs=1
        )
        assert found.best.scores.keys() == aim.keys()


def test_a_lock_named_again_must_mean_the_same_cells():
    def breed(pick=(), lock=(), population=6):
        return levelc.breed(grammar, "hand", pick, lock, population=population, jobs=1)

    def having(sheet, count):
        return [result.number for result in sheet.results if len(result.regions) == count]

    grammar = write("nooks.lg", NOOKS)
    first, second, *_ = having(breed(), 1)
    sheet = breed([first], "nook_1", 12)
    assert sheet.locked == (f"nook_1 of level {first}, from (2, 0) to (3, 0)",)
    assert breed(having(sheet, 1)[:1], "nook_1", 2).locked[0].endswith("(2, 0) to (3, 0)")
    renumbered = having(sheet, 2)[0]
    with pytest.raises(
        InputError, match=rf"(?s)not the part that was locked.*--lock {first}:nook_1"
    ):
        breed([renumbered], "nook_1")
    assert breed([renumbered], f"{renumbered}:nook_1", 2).locked[0].endswith("(0, 0) to (1, 0)")
    with pytest.raises(InputError, match=r"clash: they keep different things at \(2, 0\)"):
        breed([first], ["nook_1", f"{second}:nook_1"])


def test_locks_clash_just_when_no_level_could_keep_both():
    text = """
        tile rock { solid }
        tile moss
        level Main size (3, 1)
        Main -> split x { 2: region near_end { Cells }, 1: Cells }
        Cells -> repeat x 1 { rock | moss | nothing }
    """
    level = compiler.build(write("cells.lg", text), "1", {})
    tiles = [level.setting.tile_numbers[name] for name in ("rock", "moss", "air")]
    every = [
        replace(level, grid=np.array(row, np.uint16).reshape(3, 1, 1))
        for row in itertools.product(tiles, repeat=3)
    ]

    def kept(part, one):
        """In a box, moss and air are all one."""
        row = one.grid.ravel().tolist()
        return row[:2] if isinstance(part, str) else [tile == tiles[0] for tile in row[1:]]

    locks = list(itertools.product(("near_end_1", ((1, 0, 0), (2, 0, 0))), every[::2]))
    for pair in itertools.combinations(locks, 2):
        possible = any(all(kept(p, child) == kept(p, one) for p, one in pair) for child in every)
        first, second = (contents_of(*lock) for lock in pair)
        assert (first.clash_with(second) is None) == possible
        is_same = pair[0][0] == pair[1][0] and kept(*pair[0]) == kept(*pair[1])
        assert (first.mark == second.mark) == is_same


def test_a_run_goes_on_under_a_newer_levelc_if_its_levels_are_the_same(strips):
    small = {"folder": "run", "population": 2, "jobs": 1}
    levelc.evolve(strips, generations=1, **small)
    saved = json.loads(Path("run/run.json").read_text())
    saved["settings"]["version of levelc"] = "0.2.0"
    saved["settings"]["grammar"][1]["levelc:gone.lg"] = "0" * 64
    write("run/run.json", json.dumps(saved))
    assert len(levelc.evolve(strips, generations=2, **small).log) == 2
    with pytest.raises(InputError, match="differs in its grammar"):
        levelc.evolve(write(strips, STRIPS.replace("50%", "40%")), generations=3, **small)


@pytest.mark.parametrize("folder", [None, "run"])
def test_vary_with_holds_only_while_breeding(folder):
    grammar = write("quick.lg", STRIPS + "    vary with unvaried = 4\n")
    options = {"generations": 2, "population": 3, "jobs": 1}
    best = levelc.evolve(grammar, folder=folder, **options).best
    fixed = levelc.evolve(grammar, params={"unvaried": 4}, **options).best
    assert best.scores == fixed.scores and best.recipe["overrides"] == fixed.recipe["overrides"]
    values = [levelc.from_recipe(r.recipe).recipe["parameters"]["unvaried"] for r in (best, fixed)]
    assert values == [1, 4]


def test_vary_with_lets_a_lock_hold_under_a_finish():
    text = STRIPS.replace(
        "{ Strip } }", "{ Strip } }  if unvaried == 1 { elevate(elevation + mean(elevation)) }"
    )
    grammar = write("quick.lg", text + "    vary with unvaried = 4\n")
    levelc.breed(grammar, "bred", population=2, jobs=1)
    sheet = levelc.breed(grammar, "bred", [1], "strip_1", population=3, jobs=1)
    levels = [levelc.from_recipe(result.recipe) for result in sheet.results]
    assert [level.recipe["parameters"]["unvaried"] for level in levels] == [1, 1, 1]


def test_vary_with_needs_a_parameter():
    with pytest.raises(InputError, match="no parameter called `lfit`"):
        levelc.evolve(write("quick.lg", STRIPS + "    vary with lfit = 1\n"))
