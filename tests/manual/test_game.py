"""The pygame sample, played with no screen."""

import random
from pathlib import Path

import pytest
from conftest import write
from support.map_editors import load

import levelc
from levelc.compile import compiler
from levelc.model.level import Route

pygame = pytest.importorskip("pygame")


@pytest.fixture
def start(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "samples" / "game")
    import game

    def start(level):
        levelc.save(level, "out/level.tmj")
        return game.Game("out/level.tmj")

    pygame.display.init()
    pygame.font.init()
    yield start
    pygame.quit()


def hold(game, frames, *keys):
    for kind, count in ((pygame.KEYDOWN, frames), (pygame.KEYUP, 1)):
        for key in keys:
            pygame.event.post(pygame.event.Event(kind, key=key))
        assert all(game.update() for _ in range(count))


def test_two_people_play(start):
    game = start(load(write("map.txt", "P......P\nH.....==\nHS.^...S\n########"), "wrap x"))
    red, blue = game.players
    hold(game, 7, pygame.K_a)
    hold(game, 2, pygame.K_RETURN)
    hold(game, 60, pygame.K_w)
    assert [(p.score, p.body.y) for p in game.players] == [(1, 108_000), (1, 108_000)]
    hold(game, 40, pygame.K_s)
    hold(game, 22, pygame.K_d)
    assert (red.score, red.body.y, red.body.x // 36_000) == (0, 36_000, 1)
    hold(game, 8, pygame.K_RIGHT)
    assert blue.body.x < 36_000
    game.draw()
    assert game.screen.get_at((8, 8)) == pygame.Color(red.colour)
    pygame.event.post(pygame.event.Event(pygame.QUIT))
    assert not game.update()


def test_its_physics_are_levelcs(start):
    level = compiler.build("tower", "1", {}, routes=True)
    game, dice, speed = start(level), random.Random(1), level.setting.movement.constants["speed"]
    mashing = [
        [
            (dice.randint(1, 20), dice.choice((-speed, 0, speed)), dice.choice(["", *"JJGUD"]))
            for _ in range(30)
        ]
        for _ in range(10)
    ]
    runner, (width, height, _) = type(game.players[0].body), level.size
    for route in [*level.routes, *(Route(level.spawns[0], None, 0, inputs) for inputs in mashing)]:
        (x, y), *path = levelc.replay(level, route)
        body = runner(game.world, x, y)
        frames = [(stick, keys) for count, stick, keys in route.inputs for _ in range(count)]
        for frame, (x, y) in zip(frames, path, strict=False):
            body.step(*frame)
            assert (body.x - x) % (36_000 * width) == (body.y - y) % (36_000 * height) == 0
        if len(path) < len(frames):
            body.step(*frames[len(path)])
        assert body.is_dead() == (len(path) < len(frames))
