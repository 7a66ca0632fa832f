"""Checkpoints, judged against canvases that never did the work, or never had a choice."""

import random
from functools import partial

import numpy as np
import pytest
from conftest import build

from levelc.algorithms.logic import TRUE
from levelc.expand.canvas import Canvas
from levelc.expand.canvas.checkpoint import checkpoint
from levelc.model.selection import POWERUPS, SPAWNS
from levelc.query.world import World
from levelc.solve.choice import OPTIONAL

CELLS = 12


@pytest.fixture
def start():
    return World.of(build("Main -> box bottom (4, 1) surface  put top (goal)", (4, 3)))


def scribble(canvas, seed, takes=None, depth=2):
    """Random work. Its choices are left open, unless `takes` says which way they all go."""
    dice = random.Random(seed)
    for _ in range(3):
        cells = np.array(sorted(dice.sample(range(CELLS), 3)))
        canvas.write(cells, dice.randrange(len(canvas.setting.tiles)), ())
        canvas.put(dice.choice([SPAWNS, POWERUPS]), cells[:1], ())
        canvas.regions.add(f"r{dice.random()}", [cells], (), {})
        options = [partial(scribble, canvas, dice.random(), takes, depth - 1) for _ in "ab"]
        if depth and takes is None:
            canvas.leave_open(OPTIONAL, 0, "", None, options)
        elif depth:
            options[takes]()


def contents(canvas):
    regions = [region.name for region, there in canvas.regions.all if there]
    tiles = canvas.tiles.codes.tolist(), canvas.tiles.drafted(slice(None)).tolist()
    return tiles, sorted(canvas.entities.placed()), regions, canvas.choices.open


@pytest.mark.parametrize("takes", [0, 1])
def test_deciding_is_as_if_there_had_been_no_choice(start, takes):
    for seed in range(10):
        canvas, plain = Canvas(start), Canvas(start)
        with checkpoint(canvas) as mark:
            scribble(canvas, seed)
        atoms = {atom for choice in mark.new_choices for atom in choice.atoms}
        mark.decide(canvas.choices.logic.outcome(set() if takes else atoms))
        scribble(plain, seed, takes)
        assert contents(canvas) == contents(plain)


def test_undoing_leaves_no_trace_even_of_an_option_that_failed(start):
    def fail():
        scribble(canvas, 2)
        raise LookupError

    canvas, plain = Canvas(start), Canvas(start)
    with checkpoint(canvas) as mark, pytest.raises(LookupError):
        canvas.leave_open(OPTIONAL, 0, "", None, [partial(scribble, canvas, 1), fail])
    mark.undo()
    assert canvas.choices.guard == TRUE
    assert contents(canvas) == contents(plain)
    assert canvas.tiles.seen.tolist() == plain.tiles.seen.tolist()
