"""A map that levelc exported as .tmj, and the runner of movement.md. It needs no levelc.

Positions are in the map's integer units, with y pointing up.
"""

import json
from pathlib import Path

TILE_BITS = (1 << 28) - 1  # The rest of a gid is its flips.


def properties(record):
    return {entry["name"]: entry["value"] for entry in record.get("properties", ())}


class World:
    def __init__(self, path):
        self.folder = Path(path).parent
        self.data = data = json.loads(Path(path).read_text(encoding="utf-8"))
        self.width, self.height = data["width"], data["height"]
        self.settings = properties(data)
        self.unit = self.settings["units_per_tile"]
        self.tiles = {
            tileset["firstgid"] + tile["id"]: tile
            for tileset in data["tilesets"]
            for tile in tileset.get("tiles", ())
        }
        self.traits = {}
        for layer in data["layers"]:
            for index, gid in enumerate(layer.get("data", ())):
                cell = index % self.width, self.height - 1 - index // self.width
                stated = properties(self.tiles.get(gid & TILE_BITS, {}))
                self.traits.setdefault(cell, set()).update(k for k in stated if stated[k] is True)
        self.entities = next(x["objects"] for x in data["layers"] if x["name"] == "entities")

    def feet_of(self, entity):
        side = self.data["tilewidth"]
        x, y = entity["x"], self.height * side - entity["y"]
        return round(x * self.unit / side), round(y * self.unit / side)

    def at(self, column, row):
        def edge(name, *choices):
            return choices[self.settings.get(f"movement_{name}", 0)]

        if not self.settings["wrap_y"] and row < 0:
            return edge("bottom_edge", {"deadly"}, {"solid"})
        if not self.settings["wrap_x"] and not 0 <= column < self.width:
            return edge("side_edges", {"solid"}, {"deadly"})
        if not self.settings["wrap_y"] and row >= self.height:
            return edge("top_edge", set(), {"solid"}, {"deadly"})
        traits = self.traits[column % self.width, row % self.height]
        return traits & {"deadly"} or traits & {"solid"} or traits

    def wall(self, column, row):
        return "solid" in self.at(column, row)

    def ladder(self, column, row):
        return "climbable" in self.at(column, row)

    def platform(self, column, row):
        top_rung = self.ladder(column, row) and not self.ladder(column, row + 1)
        return top_rung or "one_way" in self.at(column, row)


class Runner:
    """`x` is the middle of the body, and `y` its feet."""

    def __init__(self, world, x, y):
        self.world, self.x, self.y, self.vx, self.vy = world, x, y, 0, 0
        self.half_width, self.height = self.constant("half_width"), self.constant("height")
        self.jump_held = False

    def constant(self, name):
        return self.world.settings[f"movement_{name}"]

    def columns(self):
        unit = self.world.unit
        return range((self.x - self.half_width) // unit, (self.x + self.half_width - 1) // unit + 1)

    def rows(self):
        return range(self.y // self.world.unit, (self.y + self.height - 1) // self.world.unit + 1)

    def cells(self):
        return [(column, row) for column in self.columns() for row in self.rows()]

    def is_dead(self):
        return any("deadly" in self.world.at(*cell) for cell in self.cells())

    def has_floor(self, row, grip, climbing=False):
        world = self.world
        return any(
            world.wall(x, row - 1)
            or (not climbing and (world.platform(x, row - 1) or (grip and world.ladder(x, row))))
            for x in self.columns()
        )

    def step(self, stick, keys):
        """One frame. `stick` is the wanted speed, and `keys` has J, G, U or D."""
        world, unit, push = self.world, self.world.unit, self.constant("acceleration")
        self.vx += max(-push, min(push, stick - self.vx))
        column, row, grip, climbing = self.x // unit, self.y // unit, "G" in keys, True
        jumps, self.jump_held = "J" in keys and not self.jump_held, "J" in keys
        if "U" in keys and world.ladder(column, row):
            self.vy = min(self.constant("climb"), unit - self.y % unit)
        elif "D" in keys and world.ladder(column, (self.y - 1) // unit):
            self.vy = -min(self.constant("climb"), (self.y - 1) % unit + 1)
        elif jumps and self.y % unit == 0 and self.has_floor(row, grip):
            self.vy, climbing = self.constant("launch"), False
        else:
            self.vy = max(self.vy - self.constant("gravity"), -self.constant("fall"))
            climbing = False

        self.x += self.vx
        ahead = self.columns()[-1 if self.vx > 0 else 0]
        if self.vx and any(world.wall(ahead, y) for y in self.rows()):
            self.x = ahead * unit + (-self.half_width if self.vx > 0 else unit + self.half_width)
            self.vx = 0

        self.y += self.vy
        if self.vy > 0:
            top = self.rows()[-1]
            if any(world.wall(x, top) for x in self.columns()):
                self.y, self.vy = top * unit - self.height, 0
        elif self.y <= row * unit and self.has_floor(row, grip, climbing):
            self.y, self.vy = row * unit, 0
        if climbing:
            self.vy = 0

        self.x %= world.width * unit
        if world.settings["wrap_y"]:
            self.y %= world.height * unit
