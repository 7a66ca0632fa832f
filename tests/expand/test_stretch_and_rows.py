"""Blocks that stretch, rows of blocks, and scattering along a side."""

import re

import pytest
from conftest import build, lines_of, rows

from levelc import InputError

ROW = """
    block Low  edges(west = "low", east = "low") stretch(column = 1, width = 1..3)
      | # |
    block Rise edges(west = "low", east = "high") flip x
      | . X |
      | X X |
    block Top  edges(west = "high", east = "high")
      | = = = |
      | . . . |
    Main -> wang x (Low, Rise, Top, from = "low", to = "low")
    """


def test_a_block_comes_in_each_size_of_its_ranges():
    lines = """
        Main -> stamp left bottom (Table)
        block Table stretch(column = 2, width = 2..4, row = 1, height = 2..3)
          | H = H |
          | # ^ # |
        """
    made = {"/".join(row.rstrip(".") for row in rows(lines, (5, 3), seed)) for seed in range(50)}
    tops, feet = ([f"{a}{b * n}{a}" for n in range(3)] for a, b in ("H=", "#^"))
    pairs = list(zip(tops, feet, strict=True))
    assert made == {f"{above}/{top}/{foot}" for top, foot in pairs for above in ("", top)}


@pytest.mark.parametrize(
    ("stretch", "message"),
    [
        ("column = 1", "give a column and a range"),
        ("column = 4, width = 3..5", "a column from 1 to 3"),
        ("column = 1, width = 5..6", "starts at 3"),
        ("column = 1, width = 3..900", "from 3 to 19"),
        ("colum = 1", "colum"),
    ],
)
def test_a_bad_stretch(stretch, message):
    with pytest.raises(InputError, match=message):
        build(f"Main -> Bar\nblock Bar stretch({stretch})\n  | # # # |")


@pytest.mark.parametrize("width", [1, 4, 7, 23, 60])
def test_a_row_fills_its_scope_and_its_labels_match(width):
    for seed in range(4):
        top, bottom = rows(ROW, (width, 2), seed)
        assert re.fullmatch(r"(#|XX(\.\.\.)*XX)+", bottom)
        assert re.fullmatch(r"(\.|\.X(===)*X\.)+", top)


def test_a_row_that_cannot_be_filled():
    with pytest.raises(InputError, match="exactly 5 cells"):
        build(ROW.replace("(Low, Rise", "(Rise"), (5, 2))
    with pytest.raises(InputError, match='no block can end with "lo"'):
        build(ROW.replace('to = "low"', 'to = "lo"'))


def test_only_the_part_of_a_row_that_is_at_fault_is_laid_again():
    free = rows(ROW, (60, 2))[0]
    x = free.index("=")
    level = build(ROW + f"require scarce_hazards(100%, 0, platform and x == {x})", (60, 2))
    mended = lines_of(level)[0]
    assert mended[x] != "=" and mended[x + 20 :] == free[x + 20 :] and not level.warnings


@pytest.mark.parametrize("side", ["left", "right", "top", "bottom"])
def test_scatter_keeps_to_a_side(side):
    block = "block Dot\n  | . . . |\n  | . # . |\n  | . . . |"
    drawn = rows(f"Main -> inset 1 scatter {side} (Dot)\n{block}", (9, 9))
    cells = [(x, y) for y, row in enumerate(drawn) for x, char in enumerate(row) if char == "#"]
    along = {cell[side in ("top", "bottom")] for cell in cells}
    assert len(cells) >= 3 and along == {1 if side in ("left", "top") else 7}
