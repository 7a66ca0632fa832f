"""The grammars of benchmarks/real_levels.py allow what their games do, and no more."""

import sys
from pathlib import Path

import pytest
from conftest import write
from support.map_editors import layer, objects, tmx

from levelc.compile import compiler, level_reader

sys.path.append(str(Path(__file__).parents[2]))
from benchmarks.real_levels import GAMES, LENDERS


def is_playable(name, path):
    game = GAMES[name]
    marked = write(f"marked/{path}", game.marked(Path(path)))
    level = level_reader.read(marked, str(LENDERS / f"{game.lender}.lg"), {})
    return compiler.check(level).report.ok


@pytest.mark.parametrize(
    ("rows", "wanted"),
    [
        ("M-G B.B B.B", True),
        ("M.. B.G B.B", False),  # Nobody steers across a gap, even to a lower ledge.
        (".G. M-. B.B", False),  # Nor stands on top of a rope.
        ("M.. bbb .G.", True),
        ("M.. BBB .G.", False),
    ],
)
def test_lode_runner(rows, wanted):
    assert is_playable("lode_runner", write("a.txt", rows.replace(" ", "\n"))) == wanted


@pytest.mark.parametrize(("dungeon", "wanted"), [(1, False), (4, True)])
def test_zeldas_doors_and_stepladder(dungeon, wanted):
    wall, floor = ["W" * 22] * 2, ["WWFFFPFFFWWWWFFFFFFFWW"] * 5
    rows = [*wall, *floor, *["WDFFFPFFFDWWDFFFFFFFDW"] * 2, *floor, *wall]
    assert is_playable("zelda", write(f"tloz{dungeon}_1.txt", "\n".join(rows))) == wanted


@pytest.mark.parametrize(("gap", "wanted"), [(7, True), (10, False)])
def test_marios_running_jump(gap, wanted):
    floor = "X" * 14 + "-" * gap + "X" * 14
    rows = ["-" * len(floor)] * 6 + [floor]
    assert is_playable("mario_land", write("a.txt", "\n".join(rows))) == wanted


def test_hawkthornes_doors_and_platforms():
    def thing(kind, column, name="", **values):
        listed = "".join(f'<property name="{k}" value="{x}"/>' for k, x in values.items())
        at = f'x="{16 * column}" y="48" width="16" height="32"'
        return (
            f'<object type="{kind}" name="{name}" {at}><properties>{listed}</properties></object>'
        )

    rail = '<object name="rail" x="56" y="96"><polyline points="0,0 208,0"/></object>'
    cast = [thing("door", 0, "main"), thing("door", 19, level="next", to="main"), rail]
    ground = layer("collision", " ".join(["." * 20] * 5 + ["##" + "." * 16 + "##"]))
    tmx("a.tmx", (20, 6), ground, objects(*cast, thing("movingplatform", 9, line="rail")))
    assert is_playable("hawkthorne", "a.tmx")
