"""The forms of `route`, `site` and `borders`, and what each refuses."""

import pytest
from conftest import build, rows

from levelc import InputError

LAND = """
    use minecraft
    level Main size (24, 12, 9) on Flat
    Flat -> where(y <= 5) dirt
    """


def test_without_paving_a_route_goes_round_walls_to_the_nearest_end():
    text = """
        use top_down
        Main -> box middle bottom (1, 3) wall  box right bottom (1, 1) region end nothing
                box right top (1, 1) shift(-3, -3) region end nothing
                box left bottom (1, 1) route(to = end) floor
        """
    found = rows(text, (9, 4))
    assert found[0].count(",") >= 3 and found[3][0] == found[3][5] == ","
    assert found[3][8] == "." and [row[4] for row in found[1:]] == ["#"] * 3


def test_its_width_is_kept_off_walls():
    text = "use top_down\nMain -> box top (100%, 1) wall  route(from = x == 0 and y == 2, to = x == 4 and y == 2, wide = 3) floor"
    assert rows(text, (5, 4)) == ["#####", ",,,,,", ",,,,,", "....."]


def test_with_paving_between_joins_every_place():
    steps = """Main -> route(between = x mod 11 == 0 and z == x / 3 - x / 3 mod 1, via = "cobblestone", wide = 1)
    require pieces(cobblestone) == 1
    require count(cobblestone and x == 11) > 0
    """
    level = build(LAND + steps, None)
    paved = {x for x in range(24) for z in range(9) if level.tile(x, 5, z).name == "cobblestone"}
    assert paved >= set(range(1, 22))


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("route(between = dirt, to = dirt)", "`to` has no effect here"),
        ('route(via = "cobblestone")', "needs its `to`"),
        ("route(to = dirt, span = 3)", "`span` has no effect here"),
        ("site(3, 3, 3, setback = 2) stone", "`setback` has no effect here"),
        ('site(3, 3, 3, via = "cobblestone", toward = dirt) stone', "`toward` has no effect here"),
        ("region a nothing  borders(a, long = 2) stone", "borders across"),
        ('lot(3, 3, 3, via = "cobblestone") stone', "`lot` is now written `site"),
        ("where(noise3(4) > 0) stone", "`noise3` is now written `noise"),
        ('elevate(peak(shape = "cube"))', "no peak has the shape"),
    ],
)
def test_an_argument_of_another_form_is_refused(step, message):
    with pytest.raises(InputError, match=message):
        build(f"{LAND}Main -> {step}", None)


def test_on_land_a_route_without_paving_runs_in_the_surface():
    level = build(LAND + "Main -> route(between = z == 4 and x mod 20 == 0) gravel", None)
    assert [level.tile(10, y, 4).name for y in (4, 5, 6)] == ["dirt", "gravel", "air"]
