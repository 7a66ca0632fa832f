"""The whole path, in an engine that isn't ours. benchmarks/phaser.py plays 100 levels."""

from pathlib import Path

from conftest import run, write
from support import phaser_game

from levelc.compile import compiler


def test_a_bot_finishes_levels_built_for_the_line_fitted_to_a_phaser_game():
    with phaser_game.opened() as page:
        page.keyboard.down("ArrowRight")
        page.wait_for_function("game.scene.getScene('play').body.x > 60")
        page.keyboard.up("ArrowRight")
        with page.expect_download() as saving:
            page.click("#save")
        assert ",0,1,0," in Path(saving.value.path()).read_text("utf-8")

        write("recording.csv", phaser_game.record(page))
        assert run(*phaser_game.CALIBRATE, "-o", "physics.lg").returncode == 0
        for name in ("recording.csv", "physics.lg"):  # The sample's own are up to date.
            assert Path(name).read_text("utf-8") == (phaser_game.SAMPLE / name).read_text("utf-8")
        for seed in "123":
            level = compiler.build("course.lg", seed, {}, True)
            assert phaser_game.bot_plays(page, level, seed)[0] == "won"

        # The game can be lost, on a level that was built for a stronger runner.
        write("physics.lg", "movement runner(jump = 4.3, speed = 9)")
        level = compiler.build("course.lg", "1", {}, True)
        assert phaser_game.bot_plays(page, level, "strong")[0] != "won"
