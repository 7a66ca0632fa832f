"""What is kept from one seed to the next is what would have been worked out afresh."""

import pytest
from conftest import with_tiles, write

from levelc.compile import compiler
from levelc.language import program

MAIN = "level Main size (8, 5)\nMain -> box bottom (100%, 1) brick\n"
DRAWN = 'block Bit with "B" = {}\n  | B |\n'


def programs(lines, seeds=range(1, 13), **given):
    name = write("test.lg", with_tiles(MAIN + lines))
    return [compiler.program_of(name, str(seed), given) for seed in seeds]


def contents(made):
    return repr([(p.setting.tiles, p.setting.wrap, p.drawings.get("Bit")) for p in made])


@pytest.mark.parametrize(
    "lines",
    [
        'let hue = pick("#ff0000", "#0000ff")\ntile brick { solid, color = hue }',
        'tile brick { solid, color = pick("#ff0000", "#0000ff") }',
        "let worth = pick(1, true, 100%)\ntile brick { solid, reward = worth }",
        "let worth = (coins = random(1..3), gems = 1)\ntile brick { solid, reward = worth.coins }",
        "let loops = chance(50%)\nwrap x if loops\ntile brick { solid }",
        "tile brick { solid }\nlet stuff = pick(brick, air)\n" + DRAWN.format("stuff"),
        "tile brick { solid }\n" + DRAWN.format("pick(brick, air)"),
    ],
)
def test_each_seed_gets_its_own_setting_and_drawings(lines, monkeypatch):
    kept = programs(lines)
    assert len({contents([each]) for each in kept}) > 1
    monkeypatch.setattr(program, "reused", lambda names, _, make: make(names))
    assert contents(kept) == contents(programs(lines))


def test_seeds_that_read_the_same_values_share_them():
    lines = 'let hue = pick("#ff0000", "#0000ff")\ntile brick { solid, color = hue }\n'
    made = programs(lines + DRAWN.format("brick"))
    assert len({id(p.setting) for p in made}) == len({id(p.drawings) for p in made}) == 2


def test_a_parameter_or_an_edit_is_noticed():
    lines = "param worth = 1 in 1..9\ntile brick { solid, reward = worth }"
    made = [
        *programs(lines, [1]),
        *programs(lines, [1], worth="2"),
        *programs(lines.replace("= worth", "= worth + 2"), [1]),
    ]
    rewards = [p.setting.tiles[p.setting.tile_numbers["brick"]].properties["reward"] for p in made]
    assert rewards == [1, 2, 3]
