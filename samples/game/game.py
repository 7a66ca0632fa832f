"""Two players, one keyboard, any side-view map that levelc exported:

    levelc build arena -o arena.tmj
    python game.py arena.tmj

Red has A, D, W and S, and jumps with space. Blue has the arrows, and jumps with enter.
An item scores a point and comes back later. A hazard costs one. Escape quits.
"""

import sys

import pygame
from world import TILE_BITS, Runner, World, properties

CONTROLS = (  # Left, right, up, down and jump.
    (pygame.K_a, pygame.K_d, pygame.K_w, pygame.K_s, pygame.K_SPACE),
    (pygame.K_LEFT, pygame.K_RIGHT, pygame.K_UP, pygame.K_DOWN, pygame.K_RETURN),
)
COLOURS = ("#ff5d73", "#4cc9ff")
ITEM_SECONDS = 8
WINDOW = (1280, 768)
FLIP_X, FLIP_Y, FLIP_DIAGONAL = 1 << 31, 1 << 30, 1 << 29


class Player:
    def __init__(self, world, spawn, controls, colour):
        self.world, self.spawn, self.controls, self.colour = world, spawn, controls, colour
        self.score = 0
        self.respawn()

    def respawn(self):
        self.body = Runner(self.world, *self.world.feet_of(self.spawn))
        self.gripping = False

    def update(self, held):
        left, right, up, down, jump = (key in held for key in self.controls)
        on_ladder = any(self.world.ladder(*cell) for cell in self.body.cells())
        self.gripping = on_ladder and (up or down or self.gripping)
        keys = "G" * self.gripping + ("J" if jump else "U" * up + "D" * down)
        self.body.step((right - left) * self.body.constant("speed"), keys)
        self.gripping &= not jump
        if self.body.is_dead():
            self.score -= 1
            self.respawn()


class Game:
    def __init__(self, path):
        self.world = world = World(path)
        spawns = [entity for entity in world.entities if "player" in properties(entity)]
        spawns.sort(key=lambda spawn: properties(spawn)["player"])
        if world.settings["movement"] != "runner" or not spawns:
            sys.exit("this game needs a side-view map with a spawn")
        starts = zip((spawns[0], spawns[-1]), CONTROLS, COLOURS, strict=True)
        self.players = [Player(world, *start) for start in starts]
        self.items = [dict(entity, back_at=0) for entity in world.entities if entity not in spawns]
        self.frame, self.held = 0, set()

        self.side = side = world.data["tilewidth"]
        self.zoom = max(1, 32 // side)
        size = (world.width * side, world.height * side)
        window = [min(n * self.zoom, most) for n, most in zip(size, WINDOW, strict=True)]
        self.screen = pygame.display.set_mode(window)
        self.font, self.images = pygame.font.Font(None, 36), {}
        self.sprites = {tile.get("type"): gid for gid, tile in world.tiles.items()}
        self.background = pygame.Surface(size)
        for layer in world.data["layers"]:
            for index, gid in enumerate(layer.get("data", ())):
                if gid:
                    row, column = divmod(index, world.width)
                    self.background.blit(self.tile_image(gid), (column * side, row * side))

    def tile_image(self, gid):
        tileset = [t for t in self.world.data["tilesets"] if t["firstgid"] <= gid & TILE_BITS][-1]
        owner = tileset if "image" in tileset else self.world.tiles[gid & TILE_BITS]
        if owner["image"] not in self.images:
            self.images[owner["image"]] = pygame.image.load(self.world.folder / owner["image"])
        image = self.images[owner["image"]]
        if owner is tileset:
            row, column = divmod((gid & TILE_BITS) - tileset["firstgid"], tileset["columns"])
            x, y = (tileset["margin"] + n * (self.side + tileset["spacing"]) for n in (column, row))
            image = image.subsurface(x, y, self.side, self.side)
        if gid & FLIP_DIAGONAL:
            image = pygame.transform.flip(pygame.transform.rotate(image, 90), False, True)
        return pygame.transform.flip(image, bool(gid & FLIP_X), bool(gid & FLIP_Y))

    def update(self):
        """One frame. Returns False when it is time to stop."""
        for event in pygame.event.get():
            if event.type == pygame.QUIT:
                return False
            if event.type == pygame.KEYDOWN:
                self.held.add(event.key)
            elif event.type == pygame.KEYUP:
                self.held.discard(event.key)
        world, self.frame = self.world, self.frame + 1
        for player in self.players:
            player.update(self.held)
        for item in (item for item in self.items if item["back_at"] <= self.frame):
            cell = tuple(n // world.unit for n in world.feet_of(item))
            for player in self.players:  # If both touch it at once, both score.
                if cell in [(x % world.width, y % world.height) for x, y in player.body.cells()]:
                    player.score += 1
                    item["back_at"] = (
                        self.frame + ITEM_SECONDS * world.settings["frames_per_second"]
                    )
        return pygame.K_ESCAPE not in self.held

    def draw(self):
        world, side = self.world, self.side
        width, height = self.background.get_size()
        feet = [
            (p.body.x * side // world.unit, height - p.body.y * side // world.unit)
            for p in self.players
        ]
        view = pygame.Rect(0, 0, *(n // self.zoom for n in self.screen.get_size()))
        view.center = [sum(pair) // 2 for pair in zip(*feet, strict=True)]
        view.clamp_ip(self.background.get_rect())
        scene = self.background.subsurface(view).copy()

        def stand(kind, x, y, colour=COLOURS[0]):
            corner = (x - side // 2 - view.x, y - side - view.y)
            sprite = self.tile_image(self.sprites[kind])
            pygame.PixelArray(sprite).replace(pygame.Color(COLOURS[0]), pygame.Color(colour))
            return scene.blit(sprite, corner)

        for item in self.items:
            if item["back_at"] <= self.frame:
                stand(item["type"], item["x"], item["y"])
        for player, (x, y) in zip(self.players, feet, strict=True):
            for shift in (-width, 0, width) if world.settings["wrap_x"] else (0,):
                if box := stand(player.spawn["type"], x + shift, y, player.colour):
                    scene.fill(player.colour, (box.x, box.y - side // 4, box.width, side // 8))
        pygame.transform.scale(scene, self.screen.get_size(), self.screen)
        for number, player in enumerate(self.players):
            text = self.font.render(f" {player.score} ", True, "black", player.colour)
            self.screen.blit(
                text, (8 + number * (self.screen.get_width() - text.get_width() - 16), 8)
            )
        pygame.display.flip()


def main(path):
    pygame.display.init()
    pygame.font.init()
    pygame.display.set_caption("levelc")
    game, clock = Game(path), pygame.time.Clock()
    while game.update():
        game.draw()
        clock.tick(game.world.settings["frames_per_second"])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
