"""The samples for evolution keep what they were bred for when they are finished."""

import numpy as np
import pytest

import levelc
from levelc.tools.evolution.genomes import Genome
from levelc.tools.evolution.trials import TrialRequest, trial

# How much worse each score may get, as an amount and a share of the bred score.
LOSSES = {
    "sculpt": (0, 0.2),
    "fitted": (0, 0.05),
    "tuned": (0.1, 0),
    "formula": (0, 0.2),
    "patchwork": (0, 0.25),
}


def built(name, genome, measures=()):
    return trial(TrialRequest(name, tuple(measures), wants_level=True), genome)


def bred_heights(level):
    """Averaged back to 64 by 64."""
    times = level.size[0] // 64
    return level.heights.reshape(64, times, 64, times).mean(axis=(1, 3)) / times


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("name", LOSSES)
def test_a_finished_terrain_keeps_its_score_and_its_shape(name, seed):
    best = levelc.evolve(name, seed, {"upscale": 1}, generations=4, population=6, jobs=1).best
    genome, ((goal, bred),) = Genome.from_json(best.recipe), best.scores.items()
    before, after = (
        built(name, g, [goal, "access"]) for g in (genome, genome.finished(["upscale"]))
    )
    loss = (bred - after.scores[goal]) * (-1 if goal in ("error", "miss") else 1)
    amount, share = LOSSES[name]
    assert loss <= amount + share * abs(bred)
    if name == "formula":  # Gullies lengthen its edges, which could hide a loss of access.
        assert after.scores["access"] >= 0.8 * before.scores["access"]
    assert after.level.size[:2] == (320, 320)
    likeness = np.corrcoef(before.level.heights.ravel(), bred_heights(after.level).ravel())[0, 1]
    assert likeness > 0.85


@pytest.mark.parametrize("seed", "123")
def test_finishing_peaks_changes_its_heights_and_no_route(seed):
    goals = ("route_length", "fairness", "edge_density")
    before, after = (built("peaks", Genome(seed, {"finish": f}), goals) for f in ("false", "true"))
    assert after.scores == before.scores and after.level.entities == before.level.entities
    assert (after.level.heights != before.level.heights).mean() > 0.9
