// The rules of play: power-ups score, goals win, and each player has a state of their own.

const RESPAWN_SECONDS = 8;
const DEAD_FRAMES = 30;
const SNAP = 3; // How many cells from a click a place may be.

class Player {
  constructor(level, number) {
    this.number = number;
    this.world = new Surroundings(level);
    this.spawn = level.spawns.at(number ? -1 : 0);
    this.player = number ? Math.max(1, level.spawns.length - 1) : 0; // Whose colour it wears.
    this.joined = number < level.spawns.length;
    this.used = new Set(); // The cells of the pickups that are used up.
    Object.assign(this, { score: 0, deaths: 0, finished: null, using: false });
    this.respawn();
  }

  respawn() {
    this.body = this.world.bodyIn(this.spawn);
    this.hands = this.world.topDown ? new WalkerHands() : new RunnerHands();
    this.dead = 0;
  }

  touched() {
    return this.body.cells().map((at) => this.world.cell(...at));
  }

  move(buttons) {
    if (this.dead) return --this.dead || this.respawn();
    this.openDoors(buttons);
    this.body.step(...this.hands.inputs(this.body, buttons));
    if (this.body.isDead()) [this.dead, this.deaths] = [DEAD_FRAMES, this.deaths + 1];
  }

  // A door takes a key, so it opens only for someone who asks, or who walks into it.
  openDoors({ left, right, up, down, use }) {
    const { body, world } = this;
    const beside = ([dx, dy], by) => world.bodyAt(body.x + dx * by, body.y + dy * by).cells();
    const pushed = [[right - left, 0], [0, world.topDown ? up - down : 0]];
    const near = use && !this.using
      ? Object.values(HEADINGS).flatMap((heading) => beside(heading, TILE))
      : pushed.flatMap((heading) => beside(heading, 1));
    near.some((at) => world.open(world.cell(...at)));
  }
}

class Game {
  constructor(level) {
    this.level = level;
    this.restart();
  }

  restart() {
    const { level } = this;
    const kinds = new Map(level.kinds.map((kind) => [kind.name, kind]));
    const things = level.entities.filter(({ cell }) => !level.spawns.includes(cell));
    const thing = ({ kind, cell, properties }) => [cell, { ...kinds.get(kind), properties, back: 0 }];
    this.things = new Map(things.map(thing));
    this.players = [0, 1].map((number) => new Player(level, number));
    Object.assign(this, { frame: 0, started: null, ghosts: [], target: null, watching: false });
  }

  get playing() {
    return this.players.filter((player) => player.joined);
  }

  step(buttons) {
    this.frame += 1;
    for (const player of this.players) {
      if (Object.values(buttons[player.number]).some(Boolean)) {
        [player.joined, this.watching] = [true, false];
        this.started ??= this.frame;
      }
    }
    const taken = this.playing.flatMap((player) => {
      player.move(buttons[player.number]);
      return this.touch(player, buttons[player.number].use);
    });
    // Afterwards, so that two who get there in one frame both score.
    for (const thing of taken) {
      thing.back = this.frame + FPS * (Number(thing.properties.respawn) || RESPAWN_SECONDS);
    }
    for (const ghost of this.ghosts) if (!ghost.done) ghost.step();
  }

  // Returns the power-ups that the player takes from everyone.
  touch(player, using) {
    const asks = using && !player.using;
    player.using = using;
    return [...new Set(player.dead ? [] : player.touched())].flatMap((cell) => {
      const thing = this.things.get(cell);
      if (!thing || player.used.has(cell) || thing.back > this.frame) return [];
      const { effect, family } = thing;
      if (family.includes("goal")) player.finished ??= this.frame - (this.started ?? 0) + 1;
      if (effect) {
        const isGift = !effect.costs && !effect.toggles;
        if (!((isGift || asks) && player.world.use(effect))) return [];
        if (effect.gives || effect.costs) player.used.add(cell);
      }
      if (!family.includes("powerup")) return [];
      player.score += 1;
      return effect ? [] : [thing];
    });
  }

  // Send a ghost from each spawn to the place nearest to a point, which is in cells.
  haunt(x, y) {
    const { level } = this;
    const { world } = this.players[0];
    const distance = ([column, row]) => Math.hypot(column + 0.5 - x, row + 0.5 - y);
    const around = (middle) => span(Math.floor(middle) - SNAP, Math.floor(middle) + SNAP);
    const [cell] = around(x)
      .flatMap((column) => around(y).map((row) => [column, row]))
      .sort((a, b) => distance(a) - distance(b))
      .map((at) => world.cell(...at))
      .filter((number) => level.routes.ends.some((ends) => number in ends));
    this.target = cell ?? -1;
    this.ghosts = level.spawns.flatMap((_, player) => {
      const quickest = level.races[player][this.target];
      const route = quickest ?? routeTo(level, player, this.target);
      return route ? [Object.assign(new Ghost(level, route, player), { isQuickest: !!quickest })] : [];
    });
    this.watching = this.ghosts.length > 0;
  }
}
