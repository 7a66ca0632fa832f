// A small platformer. Arcade Physics moves the player, and nothing here reads levelc's figures.
// Open index.html?level=1 to play levels/1.tmj, and add &bot to watch the bot play it.
import { routeFollower } from "./bot.js";

// In pixels and seconds.
const GRAVITY = 1000, JUMP = 310, RELEASED_JUMP = 120, FALL = 330;
const SPEED = 110, ACCELERATION = 900, DRAG = 1200;
const COYOTE_STEPS = 5, WIDTH = 10, HEIGHT = 14;

const say = (text) => (document.getElementById("status").textContent = text);

class Play extends Phaser.Scene {
  // A `pilot` is given the player's body on each step, and returns the keys to hold.
  init({ level, bot, pilot }) {
    Object.assign(this, { level, bot, pilot, outcome: null, steps: 0, aloft: 0, jumpHeld: false });
    this.rows = ["frame,left,right,jump,x,y"];
  }

  preload() {
    this.load.tilemapTiledJSON(this.level, `levels/${this.level}.tmj`);
    this.load.image(this.level, `levels/${this.level}.tiles.png`);
    if (this.bot) this.load.json(this.level, `levels/${this.level}.route.json`);
  }

  create() {
    if (!this.cache.tilemap.exists(this.level)) return say("No such level. Run make_levels.py.");
    const map = this.make.tilemap({ key: this.level });
    const tiles = map.addTilesetImage("levelc", this.level);
    const layers = map.getTileLayerNames().map((name) => map.createLayer(name, tiles));
    this.terrain = layers.find(({ layer }) => layer.name === "terrain");
    this.terrain.forEachTile((tile) => {
      const { solid, deadly, one_way } = tile.properties;
      if (solid && !deadly) tile.setCollision(true, true, true, true, false);
      else if (one_way && !deadly) tile.setCollision(false, false, true, false, false);
    });
    this.findFaces();

    const entity = (type) => map.findObject("entities", (each) => each.type === type);
    const spawn = entity("spawn"), goal = entity("goal");
    const player = this.add.rectangle(spawn.x, spawn.y - HEIGHT / 2, WIDTH, HEIGHT, 0xff5d73);
    this.body = this.physics.add.existing(player).body;
    this.body.setMaxVelocity(SPEED, FALL).setDragX(DRAG).setCollideWorldBounds(true);
    this.physics.world.setBounds(0, 0, map.widthInPixels, map.heightInPixels, true, true, false, false);
    // Left to itself, Phaser lifts a player whose feet are inside a one-way platform onto it.
    const stops = (_, tile) => tile.collideDown || this.body.prev.y + HEIGHT <= tile.pixelY + 0.01;
    this.physics.add.collider(player, this.terrain, null, stops);
    if (goal) {
      const flag = this.add.rectangle(goal.x, goal.y - 8, 6, 16, 0xffd75e);
      this.physics.add.overlap(player, this.physics.add.existing(flag, true), () => this.end("won"));
    }
    this.cameras.main.setBounds(0, 0, map.widthInPixels, map.heightInPixels).startFollow(player);

    const { left, right, space } = this.input.keyboard.createCursorKeys();
    if (this.bot) this.pilot = routeFollower(this.cache.json.get(this.level));
    this.pilot ??= () => ({ left: left.isDown, right: right.isDown, jump: space.isDown });
    // Once for each step of the physics, however often the screen is drawn.
    this.physics.world.on("worldstep", () => this.afterStep());
    say(`Level ${this.level}`);
    this.game.events.emit("playing", this);
  }

  // Phaser drops the faces between any two colliding tiles, so a wall beside or beneath a
  // one-way platform could be walked through. Only another wall should hide a face.
  findFaces() {
    const isWall = (x, y) => this.terrain.getTileAt(x, y)?.collideDown;
    this.terrain.forEachTile((tile) => {
      const { x, y } = tile;
      tile.faceTop = tile.collideUp && !isWall(x, y - 1);
      tile.faceBottom = tile.collideDown && !isWall(x, y + 1);
      tile.faceLeft = tile.collideLeft && !isWall(x - 1, y);
      tile.faceRight = tile.collideRight && !isWall(x + 1, y);
    });
  }

  afterStep() {
    const { body } = this;
    const touched = this.terrain.getTilesWithinWorldXY(body.x, body.y, WIDTH, HEIGHT);
    if (touched.some((tile) => tile.properties.deadly) || body.y > this.terrain.height) this.end("died");
    if (this.outcome) return;

    const { left, right, jump } = this.pilot(body);
    this.rows.push([this.steps++, +left, +right, +jump, body.x.toFixed(2), body.y.toFixed(2)].join());

    body.setAccelerationX((right - left) * ACCELERATION);
    this.aloft = body.blocked.down ? 0 : this.aloft + 1;
    if (jump && !this.jumpHeld && this.aloft <= COYOTE_STEPS) {
      body.setVelocityY(-JUMP);
      this.aloft = Infinity;
    }
    if (!jump) body.setVelocityY(Math.max(body.velocity.y, -RELEASED_JUMP));
    this.jumpHeld = jump;
  }

  end(outcome) {
    this.outcome ??= outcome;
    this.physics.pause();
    say(`You ${this.outcome}. Reload the page to play again.`);
  }

  recording() {
    return this.rows.join("\n") + "\n";
  }
}

const query = new URLSearchParams(location.search);
window.game = new Phaser.Game({
  type: Phaser.CANVAS,
  parent: "game",
  width: 480,
  height: 320,
  zoom: 2,
  pixelArt: true,
  audio: { noAudio: true },
  physics: { default: "arcade", arcade: { gravity: { y: GRAVITY } } },
});
game.scene.add("play", Play, true, { level: query.get("level") ?? "gym", bot: query.has("bot") });

document.getElementById("save").onclick = ({ target }) => {
  const href = URL.createObjectURL(new Blob([game.scene.getScene("play").recording()]));
  Object.assign(document.createElement("a"), { href, download: "recording.csv" }).click();
  target.blur(); // Or Space would press the button again.
};
