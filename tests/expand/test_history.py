"""A level's history, the pictures that can be pointed at, and the animation."""

import io
import random
import textwrap
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from conftest import run, with_tiles, write
from PIL import Image, ImageSequence

import levelc
from levelc.algorithms.grid import cell_at
from levelc.apps.studio.explanations import broken_without, why
from levelc.compile import compiler
from levelc.export.formats import Output
from levelc.export.formats.text_file import lines_of
from levelc.export.pictures.viewers import viewer_for
from levelc.model.history import ENTITY, TILE
from levelc.model.site_options import site_of


def logged(text, size=(8, 2), seed=1):
    text = with_tiles(f"level Main size {size}\n{textwrap.dedent(text)}")
    return compiler.build(write("test.lg", text), str(seed), {}, history=True)


def asked(level, *at):
    return why(level, (*at, 0)[:3], viewer_for(level))


def brief(answer):
    return [
        (w["value"], w["fate"], w["solver"] and w["solver"]["outcome"]) for w in answer["writes"]
    ]


def blocks(level):
    """Without their states, as fences and panes are joined only after the last rule."""
    return np.array(
        [tile.name.partition("[")[0].partition("{")[0] for tile in level.setting.tiles]
    )[level.grid]


def check_history(level):
    history = level.history
    (last,) = history.moments([len(history.steps)])
    halved = blocks(last.level) != blocks(level)
    assert {*blocks(last.level)[halved]} <= {"tall_grass"} and {*blocks(level)[halved]} <= {"air"}
    for at in np.argwhere(halved)[:1].tolist():
        assert asked(level, *at)["writes"][0]["fate"] == "halved"
    assert last.level.entities == level.entities
    if level.geometry.is_flat:
        assert np.array_equal(last.level.heights, level.heights)
    # Without the solver's own steps: the last write that stands is what is there.
    names, start = blocks(level).ravel(), blocks(history.start).ravel()
    kinds = {cell_at(at, level.size): kind for kind, at, _ in level.entities}
    for cell in [*random.Random(1).choices(range(level.grid.size), k=40), *list(kinds)[:10]]:
        found = {s.layer: value for d, s, value in reversed([*history.at(cell)]) if d.stands}
        tile = history.start.setting.tiles[found[TILE]].name if TILE in found else start[cell]
        assert tile.startswith(names[cell]) or halved.flat[cell]
        assert found.get(ENTITY) == kinds.get(cell)


@pytest.mark.parametrize(
    "grammar",
    ["arena", "cavern", "king", "scroller", "dungeon", "mines", "house", "rescue", "patchwork"],
)
def test_the_steps_add_up_to_the_level_and_keeping_them_changes_nothing(grammar):
    level = compiler.build(grammar, "2", {}, history=True)
    check_history(level)
    plain = compiler.build(grammar, "2", {})
    assert plain.history is None and plain.recipe == level.recipe


def test_so_they_do_for_a_part_of_an_endless_level():
    site = site_of(None, (-9, 5, 22, 36), None)
    level = compiler.build("world", "9", {}, site=site, history=True)
    check_history(level)
    assert level.fingerprint == compiler.build("world", "9", {}, site=site).fingerprint
    assert max(len(record.cause.chain()) for record in level.history.steps) >= 3


def test_and_on_land():
    text = """
        use minecraft
        level Main size (24, 24, 9) on Slope
        Slope -> where(y <= 5 + floor(x / 2)) dirt
        Main -> site(3, 1, 3, score = x) { grade  stone }
                route(from = x == 0 and z == 4, to = x == 12 and z == 6, via = "cobblestone")
    """
    level = compiler.build(write("land.lg", text), "1", {}, history=True)
    check_history(level)
    assert {record.span.text[:5] for record in level.history.steps} == {"grade", "stone", "route"}
    assert (asked(level, 0, 0, 0)["ground"], asked(level, 0, 0, 0)["writes"]) == ("land", [])


@pytest.mark.parametrize("seed", range(25))
def test_and_for_random_nests_of_open_choices(seed):
    dice = random.Random(seed)

    def steps(depth, is_inner=False):
        if not depth:
            return dice.choice(["surface", "spike", "ladder", "air", "put(powerup)", "put(goal)"])
        kind = dice.choice(["optional", "spare", "either", "mirror x", "settle"][: 5 - is_inner])
        parts = [steps(depth - 1, True) for _ in range(2)]
        kind = kind.replace("settle", "settle(count(spike) < 5, otherwise = air)")
        return (
            f"box(50%..100%, 1..2) {kind} {{ {(' | ' if kind == 'either' else ' ').join(parts)} }}"
        )

    wishes = "prefer count(ladder) > 2\nprefer count(solid) < 3\nprefer count(powerup) == 1"
    check_history(logged(f"Main -> {' '.join(steps(3) for _ in range(3))}\n{wishes}", (12, 2)))


def test_the_chain_has_each_rule_with_its_line_and_values():
    level = logged("""
        Main -> mirror x repeat x 2 Bay(index)
        Bay(n) -> let high = n + 1
                  box bottom (100%, high) stamp(Post)
        block Post
          | H |
    """)
    (found,) = asked(level, 5, 0)["writes"] or asked(level, 4, 0)["writes"]
    assert [
        (link["rule"], link["values"], link["line"]["place"], link["line"]["parts"][1])
        for link in found["chain"]
    ] == [
        ("Main", {}, "test.lg:4", "Bay(index)"),
        ("Bay", {"n": "1", "high": "2"}, "test.lg:6", "stamp(Post)"),
        ("Post", {}, "test.lg:7", "Post"),
    ]
    assert (found["value"], found["mirrored"], found["solver"], found["step"]) == (
        "ladder",
        True,
        None,
        2,
    )
    assert not (asked(level, 2, 0)["writes"] or asked(level, 3, 0)["writes"])[0]["mirrored"]


def test_it_says_what_the_solver_did():
    level = logged(
        """
        Main -> split x { 1: optional surface, 1: spare spike, 1: spare surface,
                          1: { ladder  optional platform }, 1: spare later decor ladder, ~1: nothing }
        place 1 powerup on x == 7
        require count(spike) > 0
        require count(solid) == 0
        stage decor
        """,
        (8, 1),
    )
    assert [brief(asked(level, x, 0)) for x in (0, 1, 2, 3, 4, 7)] == [
        [("surface", "left out", "dropped")],
        [("spike", "here", "added")],
        [("surface", "left out", "unused")],
        [("platform", "here", "kept"), ("ladder", "covered", None)],
        [],
        [("powerup", "here", "placed")],
    ]
    reasons = [asked(level, x, 0)["writes"][0]["solver"]["reasons"] for x in range(3)]
    assert [[text for text, _, _ in found] for found in reasons] == [
        ["count(solid) == 0"],
        ["count(spike) > 0"],
        [],
    ]
    moments = level.history.moments(range(len(level.history.steps) + 1))
    assert [(record and record.kind, *lines_of(draft)) for draft, record, _ in moments] == [
        (None, "........"),
        ("rule", "#......."),
        ("rule", "#..H...."),
        ("rule", "#..=...."),
        ("dropped", "...=...."),
        ("added", ".^.=...."),
        ("place", ".^.=...P"),
    ]


@pytest.mark.parametrize("kind", ["powerup", "spawn"])
def test_each_entity_is_put_down_to_the_line_that_placed_it(kind):
    lines = f"place 2 {kind} on ground\nplace 2 {kind} on ground and x < 3"
    for seed in range(5):
        level = logged(f"Main -> frame(border)\n{lines}", (20, 6), seed)
        places = [
            asked(level, *at)["writes"][0]["chain"][0]["line"]["place"]
            for _, at, _ in level.entities
        ]
        assert places == ["test.lg:5"] * 2 + ["test.lg:4"] * 2


def test_each_change_to_an_arena_has_a_requirement_for_its_reason():
    reasons = []
    for seed in range(1, 10):
        level = compiler.build("arena", str(seed), {}, history=True)
        options = {
            o
            for record in level.history.records
            for o in record.options[:1]
            if o.taken != o.is_best
        }
        reasons += [broken_without(level, option) for option in options]
    assert len(reasons) > 5 and all(reasons)


def test_a_try_that_settle_undid_leaves_no_trace():
    level = logged("Main -> settle(count(spike) == 0, otherwise = ladder) spike")
    assert brief(asked(level, 0, 0)) == [("ladder", "here", None)]


@pytest.mark.parametrize("view", ["se", "sw", "nw", "ne", "top"])
def test_a_click_finds_the_block_whose_loss_changes_that_pixel(view):
    level = logged(
        """
        tile red { solid, color = "#ff0000" }
        tile blue { solid, color = "#0000ff" }
        Main -> times 40 box(1, 1, 1) red
        """,
        (5, 4, 6),
    )
    viewer, dice, hits = viewer_for(level, view, 60_000), random.Random(1), 0
    for height in (None, 2) * 12:
        u, v = dice.uniform(0.2, 0.8), dice.uniform(0.2, 0.8)
        at, grid = viewer.cell_at(level, height, u, v), level.grid.copy()
        if at:
            grid[at], hits = level.setting.tile_numbers["blue"], hits + 1
        image = viewer.picture(replace(level, grid=grid), (), height)
        red, green, blue = image.getpixel((int(u * image.width), int(v * image.height)))
        assert blue > 3 * max(red, green) if at else green > 150
    assert hits > 5


def test_the_animation_has_each_step_and_ends_with_the_level():
    level = logged("Main -> split x { 8: surface, 8: ladder, 12: spike }", (32, 4))
    with Image.open(io.BytesIO(Output("gif").encode(level))) as gif:
        frames = [np.asarray(frame.convert("RGB"), int) for frame in ImageSequence.Iterator(gif)]
    assert len(frames) == 5
    final = np.asarray(levelc.render(level), int)
    off = [abs(frame[: len(final)] - final).mean(axis=(0, 2)) for frame in frames]
    assert [[part.mean() < 2 for part in np.split(each, [256, 512])] for each in off] == [
        [False, False, False],
        [False, False, False],  # What a step has just written is marked.
        [True, False, False],
        [True, True, False],
        [True, True, True],
    ]


def test_an_animation_comes_from_a_build_of_any_kind():
    assert run("build", "two_rooms", "-o", "a.gif", "-o", "a.json").returncode == 0
    level = levelc.build("two_rooms", history=True)
    levelc.save(level, "b.gif")
    for source, name in (("a.json", "c.gif"), (level.code, "d.gif")):
        assert run("build", source, "-o", name).returncode == 0
    assert len({Path(f"{name}.gif").read_bytes() for name in "abcd"}) == 1
    result = run("render", "a.json", "-o", "e.gif")
    assert result.returncode == 2 and "levelc build LEVEL.json" in result.stderr
