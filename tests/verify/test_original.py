"""`original`, against a count of every run and every overlap."""

import random

import pytest
from conftest import build, check, faults, rows

from levelc import InputError, load, save


def block(name, drawn):
    return f"block {name}\n" + "".join(f"  | {row} |\n" for row in drawn)


def noise(dice, width, height):
    return ["".join(dice.choices(".#=", (5, 4, 1), k=width)) for _ in range(height)]


def longest_run(drawn, sample):
    own, theirs = list(zip(*drawn, strict=True)), list(zip(*sample, strict=True))
    return max(
        length
        for other in (theirs, theirs[::-1])
        for a in range(len(own))
        for b in range(len(other))
        for length in range(min(len(own) - a, len(other) - b) + 1)
        if own[a : a + length] == other[b : b + length]
    )


def shared_walls(drawn, sample):
    both = (sample, [row[::-1] for row in sample])
    return max(
        sum(a == b == "#" for a, b in zip("".join(drawn), "".join(each), strict=True))
        for each in both
    )


def test_both_limits_are_exact():
    for seed in range(25):
        dice = random.Random(seed)
        drawn, sample = noise(dice, 12, 2), noise(dice, 12, 2)
        run = longest_run(drawn, sample)
        share = -(-shared_walls(drawn, sample) * 1000 // "".join(drawn).count("#")) / 10
        for columns, most, broken in (
            (run, share, set()),
            (run - 1, 100, {"columns"}),
            (0, share - 0.1, {"share"}),
        ):
            line = f"require original(Old, columns = {columns}, share = {most:.1f}%)"
            level = check("\n".join(drawn), block("Old", sample) + line)
            assert {reason for _, reason in faults(level)} == broken - {columns == 0 and "columns"}


def test_other_tiles_that_play_alike_are_still_a_copy():
    lines = block("Old", ["..#.", "####"]) + "require original(Old)"
    assert faults(check(".XP.\nXXXX", lines)) == {("original", "share")}


def test_the_solver_changes_tiles_to_be_original_and_a_saved_level_is_judged_again(tmp_path):
    sample = ["#" * 14] * 2 + ["#" * 7 + "." * 7] * 3
    lines = block("Old", sample) + "Main -> repeat x 1 repeat y 1 optional surface\n"
    lines += "require original(Old, share = 60%)"
    drawn = rows(lines)
    assert 0 < shared_walls(drawn, sample) <= "".join(drawn).count("#") * 0.6
    save(build(lines), tmp_path / "level.json")
    assert load(tmp_path / "level.json").requirements == build(lines).requirements


def test_it_is_never_ok_with_nothing_compared():
    def verdict(drawn, limits):
        lines = block("Old", drawn) + f"require original(Old, {limits})"
        return check("\n".join(drawn), lines).report.requirements["original"]

    assert verdict(["..#.", "####"], "columns = 0, share = 100%").skipped
    assert not verdict(["....", "===="], "columns = 0").judged


def test_samples_must_be_blocks():
    with pytest.raises(InputError, match="a block, or a list of blocks"):
        build("Main -> nothing\nrequire original(surface)")
