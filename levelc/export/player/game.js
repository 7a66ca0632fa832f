// The rules of play. What touching a thing does comes from its kind, its effect and its properties.

const RESPAWN_SECONDS = 8;
const DEAD_FRAMES = 30;
const TIP_FRAMES = { passing: 45, lasting: 6 * FPS };
const SNAP = 3; // How many cells from a click a place may be.

const needsAsking = (effect) => Boolean(effect?.costs || effect?.toggles);

class Player {
  constructor(level, number, joined) {
    Object.assign(this, { number, joined });
    this.world = new Surroundings(level);
    this.spawn = level.spawns.at(number ? -1 : 0);
    this.player = number ? Math.max(1, level.spawns.length - 1) : 0; // Whose colour it wears.
    this.used = new Set(); // The cells of the pickups that are used up.
    Object.assign(this, { score: 0, deaths: 0, finished: null, using: false, tip: null });
    this.respawn();
  }

  respawn() {
    this.body = this.world.bodyIn(this.spawn);
    this.hands = this.world.topDown ? new WalkerHands() : new RunnerHands();
    this.dead = 0;
  }

  keyFor = (action) => (TOUCH.matches && !this.number ? TOUCH_NAMES : KEY_NAMES[this.number])[action];

  // A passing tip is repeated for as long as it applies, and waits until a lasting one has been read.
  tell(text, frame, kind = "passing") {
    const waits = kind === "passing" && this.tip?.kind === "lasting" && this.tip.until - frame > TIP_FRAMES.lasting / 2;
    if (text && !waits) this.tip = { text, kind, until: frame + TIP_FRAMES[kind] };
  }

  touched() {
    return this.body.cells().map((at) => this.world.cell(...at));
  }

  move(buttons, frame) {
    if (this.dead) return --this.dead || this.respawn();
    this.openDoors(buttons, frame);
    this.body.step(...this.hands.inputs(this.body, buttons));
    if (this.body.isDead()) [this.dead, this.deaths] = [DEAD_FRAMES, this.deaths + 1];
  }

  // A door takes a key, so it opens only for someone who asks, or who walks into it.
  openDoors({ left, right, up, down, use }, frame) {
    const { body, world } = this;
    const beside = ([dx, dy], by) => world.bodyAt(body.x + dx * by, body.y + dy * by).cells();
    const pushed = [[right - left, 0], [0, world.topDown ? up - down : 0]];
    const near = use && !this.using
      ? Object.values(HEADINGS).flatMap((heading) => beside(heading, TILE))
      : pushed.flatMap((heading) => beside(heading, 1));
    const cells = near.map((at) => world.cell(...at));
    if (cells.some((cell) => world.open(cell))) return;
    for (const cell of cells) this.tell(barrierTip(world, cell), frame);
  }
}

class Game {
  constructor(level) {
    this.level = level;
    this.hasSecond = level.spawns.length > 1 && !TOUCH.matches;
    this.restart();
  }

  restart() {
    const { level } = this;
    const kinds = new Map(level.kinds.map((kind) => [kind.name, kind]));
    const things = level.entities.filter(({ cell }) => !level.spawns.includes(cell));
    const thing = ({ kind, cell, properties }) => [cell, { ...kinds.get(kind), properties, back: 0 }];
    this.things = new Map(things.map(thing));
    this.reaches = new Map(); // For each cell, those of the things that are touched there.
    for (const [cell, { properties }] of this.things) {
      const room = level.allows_tall ? level.size[1] - (cell % level.size[1]) : 1;
      const tall = Math.max(1, Math.min(room, Math.floor(Number(properties.tall)) || 1));
      for (const part of span(cell, cell + tall - 1)) this.reaches.set(part, [...(this.reaches.get(part) ?? []), cell]);
    }
    this.players = [new Player(level, 0, true), new Player(level, 1, this.hasSecond)];
    Object.assign(this, { frame: 0, started: null, ghosts: [], target: null, watching: false });
  }

  get playing() {
    return this.players.filter((player) => player.joined);
  }

  // Those who have reached a goal, the winner first.
  get finishers() {
    return this.playing.filter(({ finished }) => finished !== null).sort((a, b) => a.finished - b.finished);
  }

  // The second player joins, or leaves. The first plays on.
  seat(hasSecond) {
    if (hasSecond !== this.hasSecond) this.players[1] = new Player(this.level, 1, hasSecond);
    this.hasSecond = hasSecond;
  }

  // Those that do something for a player now.
  actions({ world }) {
    const uses = [...this.things.values()].some(({ effect }) => needsAsking(effect)) || this.level.doors.length;
    const works = { move: true, jump: !world.topDown, dash: world.constants.dash, use: uses };
    return Object.keys(works).filter((action) => works[action]);
  }

  step(buttons) {
    this.frame += 1;
    for (const player of this.playing) {
      if (Object.values(buttons[player.number]).some(Boolean)) {
        this.watching = false;
        this.started ??= this.frame;
      }
    }
    const taken = this.playing.flatMap((player) => {
      player.move(buttons[player.number], this.frame);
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
    const cells = player.dead ? [] : player.touched().flatMap((cell) => this.reaches.get(cell) ?? []);
    return [...new Set(cells)].flatMap((cell) => {
      const thing = this.things.get(cell);
      if (player.used.has(cell) || thing.back > this.frame) return [];
      const { effect, family, properties } = thing;
      if (family.includes("goal")) player.finished ??= this.frame - (this.started ?? 0) + 1;
      if (effect) {
        const { world, keyFor } = player;
        const before = world.values;
        if (!((asks || !needsAsking(effect)) && world.use(effect))) {
          player.tell(useTip(world, thing, keyFor), this.frame);
          return [];
        }
        if (effect.gives || effect.costs) player.used.add(cell);
        player.tell(gainTip(thing.name, world.given(before), world, keyFor), this.frame, "lasting");
      }
      if (properties.collect === true) player.used.add(cell);
      if (properties.saves === true && player.spawn !== cell) {
        player.spawn = cell;
        player.tell("You will restart here", this.frame + FPS);
      }
      if (!family.includes("powerup")) return [];
      player.score += 1;
      return effect || player.used.has(cell) ? [] : [thing];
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
