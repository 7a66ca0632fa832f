"""The kinds of movement. `MOVEMENT_KINDS`, in the model, has the plain properties of each."""

from __future__ import annotations

from levelc.model.level import Setting
from levelc.movement.mover import Mover
from levelc.movement.player import MinecraftPlayer
from levelc.movement.runner import Runner
from levelc.movement.walker import Walker

MOVERS: dict[str, Mover] = {"runner": Runner(), "walker": Walker(), "player": MinecraftPlayer()}


def mover_of(setting: Setting) -> Mover:
    return MOVERS[setting.movement.kind]
