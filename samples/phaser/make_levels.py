"""Builds the gym and some courses into levels/, with each course's route for the bot.

python make_levels.py [COUNT]
"""

import json
import sys
from pathlib import Path

import levelc

HERE = Path(__file__).parent
UNITS, PIXELS = 36_000, 16  # In a tile: levelc's units, and the exported map's pixels.


def save_course(level, path):
    """Saves the map, and where the proved route to the goal is on each frame."""
    goal = next(entity.at for entity in level.entities if entity.kind == "goal")
    route = next(route for route in level.routes if route.end == goal)
    keys = ["", *(held for frames, _, held in route.inputs for _ in range(frames))]
    frames = [
        {"x": x * PIXELS / UNITS, "height": y * PIXELS / UNITS, "keys": held}
        for (x, y), held in zip(levelc.replay(level, route), keys, strict=True)
    ]
    levelc.save(level, path.with_suffix(".tmj"))
    path.with_suffix(".route.json").write_text(json.dumps(frames), "utf-8")


if __name__ == "__main__":
    levelc.save(levelc.build(HERE / "gym.lg", seed=1), HERE / "levels" / "gym.tmj")
    for seed in range(1, int(sys.argv[1] if sys.argv[1:] else 3) + 1):
        course = levelc.build(HERE / "course.lg", seed=seed, routes=True)
        save_course(course, HERE / "levels" / str(seed))
