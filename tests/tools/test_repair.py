"""Repairs, against brute force, and grammars that read maps."""

import json
from pathlib import Path

import pytest
from conftest import build, check, rows, run, write
from support.random_maps import KEYS, random_map

import levelc
from levelc.base.errors import InputError, Unsatisfied
from levelc.compile import compiler, level_reader
from levelc.export.formats.text_file import lines_of
from levelc.model.terrain import Terrain
from levelc.query.world import World
from levelc.tools.repair import search, tile_repairs
from levelc.tools.repair.task import AllowedChanges

AROUND = "require reachable\nrequire no_dead_ends"


def repaired(drawn, lines=AROUND):
    level = check(drawn, lines)
    after = search.repair(level, AllowedChanges.of_everything(level))
    assert after.report.ok and check("\n".join(lines_of(after)), lines).report.ok
    changed = int((after.grid != level.grid).sum()) + len({*after.entities} - {*level.entities})
    assert changed == len(after.report.decisions)
    return after


def outcomes(drawn, lines=AROUND):
    return sorted((d.outcome, d.what) for d in repaired(drawn, lines).report.decisions)


def test_a_sound_map_is_left_alone():
    assert outcomes("....\nS..P\n####") == []


def test_a_ledge_is_added_for_each_jump_that_is_missing():
    for height, steps in ((5, 1), (8, 2), (11, 3)):
        drawn = "........\n" * 2 + ".....###\n" * height + "S....###\n########"
        assert outcomes(drawn) == [("added", "surface")] * steps


def test_a_gap_is_bridged_and_the_goal_stays():
    drawn = "." * 14 + "\nS............G\n###^^^^^^^^###"
    assert outcomes(drawn, "require winnable") in ([("added", "surface")], [("dropped", "spike")])


def test_a_start_that_is_plain_cells_is_not_buried():
    drawn = ("." * 14 + "\n") * 2 + "###^^^^^^^^###"
    after = repaired(
        drawn, "require winnable(from = ground and x == 1, goals = ground and x == 13)"
    )
    assert (
        after.report.requirements["winnable"].judged and after.report.decisions[0].cells[0][0] > 1
    )


def test_a_power_up_is_moved():
    after = repaired(".........\nS.P.....S\n#########", "require fair(powerup)")
    assert [d.cells for d in after.report.decisions] == [((2, 1, 0), (4, 1, 0))]


def test_a_spawn_is_moved_if_no_power_up_can_mend_it():
    drawn = "." * 24 + "\nSS" + "." * 22 + "\n" + "#" * 24
    assert outcomes(drawn, "require fair(nowhere)") == [("moved", "spawn")]
    with pytest.raises(Unsatisfied, match="nothing to judge: there is no `powerup`"):
        repaired(drawn, "require fair")


def test_from_above_a_wall_is_dug_through_and_a_key_is_moved():
    assert outcomes(
        "#######\n#S.#..#\n#..#..#\n#######",
        "use top_down\nrequire reachable(no_cavities = true)",
    ) == [("dropped", "wall")]
    assert outcomes("S..DKG", f"use top_down\n{KEYS}require winnable") == [("moved", "key")]


def test_a_users_own_requirement_steers_a_repair():
    write(
        "roofed.lp",
        """
        %! requirement roofed(what: cells = spawn)
        %! uses grid, tiles
        covered(C) :- above(D,C), above(E,D), has(E,solid).
        violated(I,bare,C) :- what(I,C), not covered(C).
        """,
    )
    after = repaired(".....\n.....\n.....\n..S..\n#####", "require roofed")
    assert [d.cells for d in after.report.decisions] == [((2, 3, 0),)]


def test_what_cannot_be_repaired_says_so():
    with pytest.raises(Unsatisfied, match="found no repair of up to 12 changes for `count"):
        repaired("....\nS...\n####", "require count(powerup) == 2")


def one_cell_mends(level):
    task = search.RepairTask(level, AllowedChanges.of_everything(level))
    for cell, tile in tile_repairs.nearby(task, task.world, []):
        grid = level.grid.copy()
        grid.flat[cell] = tile
        world = World(Terrain(level.setting, grid), task.world.entities, task.world.regions)
        if not task.faults(world, task.instances):
            return True
    return False


def test_the_fewest_changes_against_trying_every_cell():
    lengths = []
    for seed in range(40):
        drawn = random_map(seed, "S", "######=", (11, 9))
        level = check(drawn, "movement runner(jump = 2.3)\n" + AROUND)
        if not level.report.ok:
            after = repaired(drawn, "movement runner(jump = 2.3)\n" + AROUND)
            tiles_only = all(d.outcome != "moved" for d in after.report.decisions)
            lengths.append(len(after.report.decisions))
            if tiles_only or lengths[-1] > 1:
                assert (lengths[-1] == 1) == one_cell_mends(level), seed
        if len(lengths) == 5:
            break
    assert 1 in lengths and max(lengths) > 1


HIGH = "........\n.....P..\n" + ".....###\n" * 4 + "S....###\n########\n"


@pytest.mark.parametrize("suffix", ["txt", "json", "tmx", "ldtk"])
def test_the_command_writes_the_same_format_and_spares_its_input(suffix):
    name = f"map.{suffix}"
    levelc.save(compiler.check(level_reader.read(write("drawn.txt", HIGH), None, {})), name)
    before = Path(name).read_bytes()
    assert "is an input" in run("repair", name, "-o", name).stderr
    result = run("repair", name, "-o", f"out/fixed.{suffix}", "-o", "both.png")
    assert result.returncode == 0 and "1 change\n" in result.stdout, result.stderr
    assert Path(name).read_bytes() == before and Path("both.png").stat().st_size
    assert compiler.check(level_reader.read(f"out/fixed.{suffix}", None, {})).report.ok


def test_the_api():
    level = levelc.repair(write("map.txt", HIGH), output="fixed.txt")
    assert Path("fixed.txt").read_text().split() == lines_of(level) != HIGH.split()


SKETCH = "????????\n??..????\n??#P??S?\n????????"


def test_what_is_drawn_is_kept_through_mirrors_choices_and_stages():
    write("sketch.txt", SKETCH)
    text = """
    level Main from "sketch.txt"
    tile mist { char = "m" }
    Main -> mirror x { optional spike  put top left (goal) }  later decor where(air) { mist }
    stage decor
    """
    assert rows(text) == ["G^^^^^^G", "^^mm^^^^", "^^#P^^S^", "^^^^^^^^"]
    assert rows(text.replace("{ mist }", "{ surface }"))[1] == "^^..^^^^"


def test_an_entity_goes_in_drawn_air_that_has_open_scenery():
    write("sketch.txt", "..\n##")
    text = """
    level Main from "sketch.txt"
    tile bush { char = "b" }
    Main -> later decor { either { bush | air }  put top left (powerup) }
    stage decor
    """
    assert rows(text)[0][0] == "P"


def test_a_misspelt_name_is_not_hidden_by_a_catch_all():
    write(
        "map.tmx",
        """<map orientation="orthogonal" width="2" height="2" tilewidth="8" tileheight="8">
        <objectgroup name="Cast"><object type="Player" x="4" y="8"/></objectgroup></map>""",
    )
    with pytest.raises(InputError, match='did you mean "Player"'):
        level_reader.read(
            "map.tmx", write("g.lg", 'import spawn(type = "Plaer")\nimport nothing'), {}
        )


def test_drawn_entities_count_and_rewriting_ends():
    write("sketch.txt", SKETCH)
    level = build("""
    level Main from "sketch.txt"
    pattern Fill
      | . | -> | = |
    Main -> box bottom (100%, 1) surface  box top (100%, 2) rewrite(Fill)
    place 2 spawn
    """)
    assert len(level.spawns) == 2 and lines_of(level)[1] == "==..===="


def test_a_block_from_a_tiled_map_is_in_the_recipe():
    layer = {"type": "tilelayer", "name": "Rock", "width": 2, "height": 2, "data": [1, 0, 1, 1]}
    tiled = {
        "type": "map",
        "orientation": "orthogonal",
        "width": 2,
        "height": 2,
        "tilewidth": 8,
        "tileheight": 8,
    }
    tiled |= {"layers": [layer], "tilesets": [{"firstgid": 1, "source": "set.tsj"}]}
    write("parts/step.tmj", json.dumps(tiled))
    write("parts/set.tsj", json.dumps({"name": "set", "tilewidth": 8, "tileheight": 8}))
    level = build(
        'import surface(layer = "Rock")\nblock Step from "parts/step.tmj"\nMain -> spike Step',
        (2, 2),
    )
    assert lines_of(level) == ["#^", "##"]
    assert {"parts/step.tmj", "parts/set.tsj"} <= level.recipe["sources"].keys()


def test_a_grammar_reads_no_map_outside_its_folder():
    write("secret.tsj", json.dumps({"name": "set", "tilewidth": 8, "tileheight": 8}))
    write("secret.txt", "##")
    tiled = {
        "type": "map",
        "orientation": "orthogonal",
        "width": 1,
        "height": 1,
        "tilewidth": 8,
        "tileheight": 8,
    }
    write(
        "own/a.tmj",
        json.dumps(
            tiled | {"layers": [], "tilesets": [{"firstgid": 1, "source": "../secret.tsj"}]}
        ),
    )
    for name in ("../secret.txt", "a.tmj", Path("secret.txt").resolve().as_posix()):
        write("own/g.lg", f'use platformer\nlevel Main from "{name}"\nMain -> nothing')
        with pytest.raises(InputError, match="outside the grammar's folder"):
            compiler.build("own/g.lg", "1", {})


def test_an_output_never_overwrites_a_map_that_the_grammar_read():
    write("sketch.txt", SKETCH)
    write("g.lg", 'use platformer\nlevel Main from "sketch.txt"\nMain -> surface')
    assert "is an input" in run("build", "g.lg", "-o", "sketch.txt").stderr
    assert Path("sketch.txt").read_text() == SKETCH
