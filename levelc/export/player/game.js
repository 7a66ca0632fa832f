// The rules of play. What touching a thing does comes from its kind, its effect and its properties.

const RESPAWN_SECONDS = 8;
const DEAD_FRAMES = 30;
const HURT_FRAMES = 45; // For which a player flashes, and isn't counted as hurt again.
const TIP_FRAMES = { passing: 45, lasting: 6 * FPS };
const SNAP = 3; // How many cells from a click a place may be.

const countUp = (counts, name) => counts.set(name, (counts.get(name) ?? 0) + 1);
const needsAsking = (effect) => Boolean(effect?.costs || effect?.toggles);

class Player {
  constructor(level, number, joined) {
    Object.assign(this, { number, joined });
    this.world = new Surroundings(level);
    this.spawn = level.spawns.at(number ? -1 : 0);
    this.player = number ? Math.max(1, level.spawns.length - 1) : 0; // Whose colour it wears.
    this.used = new Set(); // The cells of the pickups that are used up.
    this.collected = new Map(); // How many of each kind.
    Object.assign(this, { score: 0, deaths: 0, hurts: 0, finished: null, using: false, tip: null, hasDug: false });
    this.heading = [0, 1]; // The last way that a walker was steered.
    this.respawn();
    this.tell(openingTip(this.world, this.keyFor), 0, "lasting");
  }

  respawn() {
    this.world.gone.clear();
    this.body = this.world.bodyIn(this.spawn);
    this.hands = this.world.topDown ? new WalkerHands() : new RunnerHands();
    [this.dead, this.smarting] = [0, 0];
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
    const { body } = this;
    this.world.clock += 1;
    if (this.dead) return --this.dead || this.respawn();
    this.openDoors(buttons, frame);
    const [stick, keys] = this.hands.inputs(body, buttons);
    if (!body.dead) body.step(stick, keys);
    this.hasDug ||= keys.includes("K");
    if (this.smarting) this.smarting -= 1;
    if (body.dead) [this.dead, this.deaths] = [DEAD_FRAMES, this.deaths + 1];
    else if (body.hurt && !this.smarting) [this.smarting, this.hurts] = [HURT_FRAMES, this.hurts + 1];
    this.tell(placeTip(this, Math.sign(stick)), frame);
  }

  // A door takes a key, so it opens only for someone who asks, or who walks into it. Walking on
  // through cells that open singly would spend everything, so those must be faced and asked for.
  openDoors({ left, right, up, down, use }, frame) {
    const { body, world } = this;
    const distance = ([column]) => Math.abs((column + 0.5) * TILE - body.x);
    const beside = ([dx, dy], by) =>
      body.cells(dx * by, dy * by).sort((a, b) => distance(a) - distance(b)).map((at) => world.cell(...at));
    const isSingle = (cell) => world.mechanicsAt(cell).single;
    const held = [[right - left, 0], [0, up - down]].filter((heading) => heading.some(Boolean));
    this.heading = held.at(-1) ?? (world.topDown ? this.heading : [body.facing, 0]);
    const asks = use && !this.using;
    const headings = asks ? Object.values(HEADINGS) : held.filter(([, dy]) => world.topDown || !dy);
    const whole = headings.flatMap((heading) => beside(heading, asks ? TILE : 1)).filter((cell) => !isSingle(cell));
    const single = beside(this.heading, asks ? TILE : held.length && 1).filter(isSingle);
    if ([...whole, ...(asks ? single : [])].some((cell) => world.open(cell))) return;
    for (const cell of [...single, ...whole]) this.tell(barrierTip(world, cell, this.keyFor), frame);
  }
}

class Game {
  constructor(level) {
    this.level = level;
    this.hasSecond = level.spawns.length > 1 && !TOUCH.matches;
    this.restart();
    const [things, { world }] = [[...this.things.values()], this.players[0]];
    this.scores = things.some(({ family, properties }) => family.includes("powerup") && properties.collect !== true);
    this.toCollect = new Map(); // How many of each kind.
    for (const { name, properties } of things) if (properties.collect === true) countUp(this.toCollect, name);
    this.hasUses = things.some(({ effect }) => needsAsking(effect)) || level.doors.length > 0;
    this.isTimed = world.hasVanishing || world.movers.some(({ keyframes }) => keyframes.length > 1);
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

  // Ghosts have a clock of their own. Where time matters, they and the players take turns to be seen.
  get shown() {
    const { isTimed, watching } = this;
    return { ghosts: isTimed && !watching ? [] : this.ghosts, players: isTimed && watching ? [] : this.playing };
  }

  // Those who have reached a goal, the winner first.
  get finishers() {
    return this.playing.filter(({ finished }) => finished !== null).sort((a, b) => a.finished - b.finished);
  }

  // The second player joins, or leaves. The first plays on.
  seat(hasSecond) {
    if (hasSecond !== this.hasSecond) this.players[1] = new Player(this.level, 1, hasSecond);
    this.players[1].world.clock = this.players[0].world.clock;
    this.hasSecond = hasSecond;
  }

  // Those that do something for a player now.
  actions({ world }) {
    const { dash, crouch } = world.constants;
    const use = this.hasUses || world.links.size;
    const works = { move: true, jump: !world.topDown, dash, crouch, use, dig: world.mechanicsInUse.some(({ digs }) => digs) };
    return Object.keys(works).filter((action) => works[action]);
  }

  step(buttons) {
    this.frame += 1;
    for (const player of this.playing) {
      if (Object.values(buttons[player.number]).some(Boolean)) {
        if (this.watching && this.isTimed) for (const ghost of this.ghosts) ghost.finish();
        this.watching = false;
        this.started ??= this.frame;
      }
    }
    for (const ghost of this.ghosts) ghost.step();
    if (this.watching && this.isTimed) {
      this.started &&= this.started + 1; // The players are paused, and so is their time.
      return;
    }
    const taken = this.playing.flatMap((player) => {
      player.move(buttons[player.number], this.frame);
      return this.touch(player, buttons[player.number].use);
    });
    // Afterwards, so that two who get there in one frame both score.
    for (const thing of taken) {
      thing.back = this.frame + FPS * (Number(thing.properties.respawn) || RESPAWN_SECONDS);
    }
  }

  // Returns the power-ups that the player takes from everyone.
  touch(player, using) {
    const asks = using && !player.using;
    player.using = using;
    const cells = player.dead ? [] : player.touched().flatMap((cell) => this.reaches.get(cell) ?? []);
    const kindIn = (cell) => this.things.get(cell).name;
    return [...new Set(cells)].sort((a, b) => byName(kindIn(a), kindIn(b))).flatMap((cell) => {
      const thing = this.things.get(cell);
      if (player.used.has(cell) || thing.back > this.frame) return [];
      if (player.world.plates.has(cell) && !player.body.canPress()) return [];
      const { effect, family, properties } = thing;
      if (family.includes("goal")) player.finished ??= this.frame - (this.started ?? 0) + 1;
      if (effect) {
        const { world, keyFor } = player;
        const before = world.values;
        if (!((asks || !needsAsking(effect)) && player.body.undergo(() => world.use(effect)))) {
          player.tell(useTip(world, thing, keyFor), this.frame);
          return [];
        }
        if (effect.gives || effect.costs) player.used.add(cell);
        player.tell(gainTip(thing.name, world.given(before), world, keyFor), this.frame, "lasting");
      }
      if (properties.collect === true) {
        player.used.add(cell);
        countUp(player.collected, thing.name);
      }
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
