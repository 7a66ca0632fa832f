// The frame rule of docs/reference/simulator.md, in integers. levelc's tests hold it to the compiler's own.

const TILE = 36000;
const FPS = 60;
const div = (a, b) => Math.floor(a / b);
const mod = (a, b) => a - b * div(a, b);
const limit = (value, most) => Math.max(-most, Math.min(most, value));
const span = (first, last) => Array.from({ length: last - first + 1 }, (_, i) => first + i);
const HEADINGS = { eastward: [1, 0], westward: [-1, 0], northward: [0, 1], southward: [0, -1] };
const EDGES = { bottom_edge: ["deadly", "solid"], top_edge: [null, "solid", "deadly"], side_edges: ["solid", "deadly"] };
const LACKING = {
  cut: 0, coyote: 0, air_jumps: 0, wall_jump: 0, dash: 0, drop: 0, swim: 0,
  aimed_dash: 0, wall_slide: 0, ledge_grab: 0, crouch: 0,
};
const byName = (a, b) => (a > b) - (a < b);
const PLAIN = {}; // The mechanics of most tiles.
const diagonally = (speed) => Math.floor(Math.sqrt(div(speed * speed, 2)));
const mayVanish = ({ blinks, crumbles, breaks, digs }) => Boolean(blinks || crumbles || breaks || digs);

// The level as it is for one player, who has values of the states, and has opened doors and removed tiles.
class Surroundings {
  constructor(level) {
    this.level = level;
    [this.width, this.height] = level.size;
    this.topDown = level.movement.kind === "walker";
    this.opened = new Set();
    this.clock = 0; // The frames since the start, counting the one under way.
    this.gone = new Map(); // For a cell, the first frame on which its tile is gone, and the first on which it is back.
    this.mechanicsInUse = [...new Set(level.grid)].map((number) => level.tiles[number].mechanics ?? PLAIN);
    this.hasVanishing = this.mechanicsInUse.some(mayVanish);
    this.movers = level.devices.filter(({ keyframes }) => keyframes);
    const acting = (role) => level.devices.filter(({ acts_as }) => acts_as === role);
    const byCell = (role) => new Map(acting(role).map((device) => [this.cell(...device.at), device]));
    [this.links, this.plates] = [byCell("link"), byCell("plate")];
    this.enter(new Map(level.states.map(({ name, start }) => [name, start])));
  }

  enter(values) {
    const holds = ({ state }) => Object.entries(state).every(([name, v]) => values.get(name) === v);
    const inForce = (record) => record.when?.find(holds) ?? record;
    this.values = values;
    this.constants = { ...LACKING, ...inForce(this.level.movement).constants };
    this.traitsOfTile = this.level.tiles.map((tile) => {
      const traits = new Set(inForce(tile).traits);
      if (traits.has("deadly")) traits.delete("solid");
      return traits;
    });
  }

  // The same level, as it would be with other values.
  given(values) {
    const other = Object.create(this);
    other.enter(values);
    return other;
  }

  withEveryTile() {
    return Object.assign(Object.create(this), { hasVanishing: false });
  }

  // Returns whether its cost could be paid.
  use({ gives = [], costs = [], toggles = [], sets = [], clears = [] }) {
    const after = new Map();
    for (const { name, most } of this.level.states) {
      const count = (names) => names.filter((other) => other === name).length;
      const left = this.values.get(name) - count(costs);
      if (left < 0) return false;
      const value = count(sets) ? 1 : count(clears) ? 0 : Math.min(most, left + count(gives));
      after.set(name, count(toggles) ? most - value : value);
    }
    this.enter(after);
    return true;
  }

  // Whether a plate with this effect would change nothing.
  isIdle({ sets = [], clears = [] }) {
    return sets.every((name) => this.values.get(name)) && !clears.some((name) => this.values.get(name));
  }

  // The cells of the shut door that a cell is part of.
  doorAt(cell) {
    return this.level.tiles[this.tileAt(cell)]?.effect && this.level.doors.find((door) => door.includes(cell));
  }

  // Returns whether there was a door in the cell, and it opened.
  open(cell) {
    const door = this.doorAt(cell);
    if (!door || !this.use(this.level.tiles[this.tileAt(cell)].effect)) return false;
    for (const part of door) this.opened.add(part);
    return true;
  }

  // The number of a cell, or -1 beyond an edge that doesn't wrap.
  cell(column, row) {
    const [x, y] = [mod(column, this.width), mod(row, this.height)];
    const within = (axis, same) => same || this.level.wrap.includes(axis);
    return within("x", x === column) && within("y", y === row) ? x * this.height + y : -1;
  }

  position(cell) {
    return [div(cell, this.height), cell % this.height];
  }

  tileAt(cell) {
    return this.opened.has(cell) ? this.level.air : this.level.grid[cell];
  }

  mechanicsAt(cell) {
    return this.level.tiles[this.tileAt(cell)]?.mechanics ?? PLAIN;
  }

  mechanics(column, row) {
    return this.mechanicsAt(this.cell(column, row));
  }

  isThere(cell) {
    if (!this.hasVanishing) return true;
    const { blinks } = this.mechanicsAt(cell);
    if (blinks) return (this.clock + blinks[2]) % (blinks[0] + blinks[1]) < blinks[0];
    const absence = this.gone.get(cell);
    return !(absence?.since <= this.clock && this.clock < absence.back);
  }

  vanish(column, row, delay) {
    const [cell, since] = [this.cell(column, row), this.clock + delay];
    if (this.gone.get(cell)?.back > this.clock) return;
    this.gone.set(cell, { since, back: since + (this.mechanicsAt(cell).returns ?? Infinity) });
  }

  isBelt(cell) {
    return ["solid", "one_way"].some((trait) => this.traitsOfTile[this.tileAt(cell)].has(trait));
  }

  // That of a belt, or else that of wind.
  push(column, row, ofBelt) {
    const cell = this.cell(column, row);
    const { push } = this.mechanicsAt(cell);
    return push && this.isThere(cell) && this.isBelt(cell) === ofBelt ? push : 0;
  }

  has(column, row, trait) {
    const cell = this.cell(column, row);
    if (cell >= 0) return this.traitsOfTile[this.tileAt(cell)].has(trait) && this.isThere(cell);
    if (this.topDown) return trait === "solid";
    const edge = (name) => EDGES[name][this.constants[name] ?? 0];
    const beside = this.cell(column, 0) < 0 && edge("side_edges");
    const beyond = this.cell(0, row) < 0 && edge(row < 0 ? "bottom_edge" : "top_edge");
    return trait === (beside === "deadly" || beyond === "deadly" ? "deadly" : beside || beyond);
  }

  wall(column, row) {
    return this.has(column, row, "solid") && !this.mechanics(column, row).slope;
  }

  clear(column, row, trait) {
    const has = (wanted) => this.has(column, row, wanted);
    return has(trait) && !has("solid") && !has("deadly");
  }

  link(column, row) {
    return this.links.get(this.cell(column, row));
  }

  ladder(column, row) {
    return this.clear(column, row, "climbable");
  }

  platform(column, row) {
    const isTop = this.ladder(column, row) && !this.ladder(column, row + 1);
    return isTop || this.clear(column, row, "one_way");
  }

  water(column, row) {
    return this.constants.swim > 0 && this.clear(column, row, "liquid");
  }

  pace(column, row) {
    return this.level.tiles[this.tileAt(this.cell(column, row))].pace ?? 1000;
  }

  // At rest.
  bodyIn(cell) {
    const [column, row] = this.position(cell);
    const [x, y] = [column * TILE + TILE / 2, row * TILE];
    return this.topDown ? new Walker(this, x, y) : new DynamicRunner(this, x, y).settle();
  }
}

// `x` is the middle of the body, and `y` its bottom.
class Body {
  dead = false;
  hurt = false; // On the last frame.
  entered = null; // The frame on which it last went through a link.

  constructor(world, x, y) {
    Object.assign(this, { world, x, y, facing: 2 * x < world.width * TILE ? 1 : -1 });
  }

  columns(x = this.x) {
    return span(div(x - this.halfWidth, TILE), div(x + this.halfWidth - 1, TILE));
  }

  // The column that its middle is in. On a line it is in both, so mirror images play alike.
  middle() {
    return span(div(this.x - 1, TILE), div(this.x, TILE));
  }

  rows(y = this.y) {
    return span(div(y, TILE), div(y + this.height - 1, TILE));
  }

  // Changes the state, and returns what `change` does. A wall that closes on the body kills it.
  undergo(change) {
    const free = this.cells().filter((at) => !this.world.wall(...at));
    const result = change();
    this.dead ||= free.some((at) => this.world.wall(...at));
    return result;
  }

  // A walker presses a plate only from the middle of its cell.
  canPress() {
    return !this.world.topDown || this.cells().length === 1;
  }

  // Those that it overlaps, or would if it were moved.
  cells(dx = 0, dy = 0) {
    return this.columns(this.x + dx).flatMap((column) => this.rows(this.y + dy).map((row) => [column, row]));
  }
}

class Runner extends Body {
  vx = 0;
  vy = 0;
  aloft = 0; // Frames since it last stood, or more than `coyote` once it has jumped.
  airJumps = 0;
  dashed = false;
  dashing = 0; // The frames left.
  aim = [0, 0]; // Of that dash: to which side, and whether up or down.
  crouched = false;
  jumpHeld = false; // On the last frame.
  halfWidth = this.world.constants.half_width;

  get height() {
    return this.world.constants[this.crouched ? "crouch" : "height"];
  }

  step(stick, keys) {
    const physics = this.world.constants;
    const side = Math.sign(stick);
    this.facing = side || this.facing;
    if (physics.crouch) this.crouched = keys.includes("C") || (this.crouched && !this.canStandUp());
    if (keys.includes("X") && this.mayDash()) {
      const aim = [side, (keys.includes("U") - keys.includes("D")) * physics.aimed_dash];
      if (aim.some(Boolean)) [this.dashing, this.dashed, this.aim] = [physics.dash_frames, true, aim];
    }
    const dashes = this.dashing > 0;
    let climbing = false;
    if (dashes) {
      const along = this.aim.every(Boolean) ? diagonally(physics.dash) : physics.dash;
      [this.vx, this.vy, this.dashing] = [this.aim[0] * along, this.aim[1] * along, this.dashing - 1];
    } else if (keys.includes("W") && physics.wall_jump && side && this.leans(-side)) {
      [this.vx, this.vy] = [side * physics.speed, physics.launch];
    } else {
      climbing = this.climb(keys);
      const launched = !climbing && this.jumpOrFall(keys);
      this.steer(stick, keys, !this.aloft && !launched);
      if (keys.includes("L") && side && !climbing && !launched) climbing = this.leans(side) && this.cling(side);
    }
    if (this.vy > 0 && !climbing) this.aloft += physics.coyote + 1;
    this.moveSideways();
    this.moveVertically(keys, climbing);
    if (dashes && !this.dashing) [this.vx, this.vy, this.aim] = [limit(this.vx, physics.speed), 0, [0, 0]];
    this.jumpHeld = keys.includes("J");
  }

  mayDash() {
    return this.world.constants.dash > 0 && !this.dashed && !this.dashing;
  }

  canStandUp() {
    const added = span(this.rows().at(-1) + 1, div(this.y + this.world.constants.height - 1, TILE));
    return !added.some((row) => this.columns().some((column) => this.isCeiling(column, row)));
  }

  isCeiling(column, row) {
    return this.world.wall(column, row);
  }

  // To the wall that it leans on. Returns whether it hangs from the top of it.
  cling(side) {
    const { wall_slide: slide } = this.world.constants;
    if (slide) this.vy = Math.max(this.vy, -slide);
    const above = mod(this.y + this.height, TILE);
    const hangs = this.vy <= -above && this.hasLedge(side);
    if (hangs) this.vy = -above;
    return hangs;
  }

  hasLedge(side) {
    const { world } = this;
    const [column, line] = [this.columnBeside(side), div(this.y + this.height, TILE)];
    return world.constants.ledge_grab > 0 && column !== null && world.wall(column, line - 1) && !world.wall(column, line);
  }

  // The column whose edge it lies exactly on, or null.
  columnBeside(side) {
    const edge = this.x + side * this.halfWidth;
    return mod(edge, TILE) ? null : div(edge, TILE) - (side < 0 ? 1 : 0);
  }

  steer(stick, keys, standing) {
    const { acceleration, swim, ice } = this.world.constants;
    const wading = standing && this.wet(1);
    const push = standing && !wading && ice && this.onlyOn("slippery", keys) ? ice : acceleration;
    this.vx += limit((wading ? limit(stick, swim) : stick) - this.vx, push);
  }

  climb(keys) {
    const { world } = this;
    const [middle, feet, under] = [this.middle(), div(this.y, TILE), div(this.y - 1, TILE)];
    const onLadder = (row) => middle.every((column) => world.ladder(column, row));
    const pace = (row) => (onLadder(row) ? world.constants.climb : world.constants.swim);
    if (keys.includes("U") && (this.wet(2) || onLadder(feet))) {
      this.vy = Math.min(pace(feet), TILE - mod(this.y, TILE));
    } else if (keys.includes("D") && middle.every((column) => world.ladder(column, under) || world.water(column, under))) {
      this.vy = -Math.min(pace(under), mod(this.y - 1, TILE) + 1);
    } else {
      return false;
    }
    return true;
  }

  // Returns whether the body is launched.
  jumpOrFall(keys) {
    const physics = this.world.constants;
    const submerged = this.wet(2);
    if (physics.spring && !this.aloft && this.onlyOn("bouncy", keys)) {
      this.vy = physics.spring;
      return true;
    }
    let launched = true;
    if (keys.includes("J") && !this.jumpHeld && !submerged && this.mayJump(keys)) {
      this.vy = physics.launch;
    } else if (keys.includes("A") && this.airJumps < physics.air_jumps) {
      [this.vy, this.airJumps] = [physics.launch, this.airJumps + 1];
    } else {
      [this.vy, launched] = [Math.max(this.vy - physics.gravity, -physics.fall), false];
    }
    if (keys.includes("R") && physics.cut) this.vy = Math.min(this.vy, physics.cut);
    if (submerged) this.vy = Math.min(this.vy, physics.swim);
    return launched;
  }

  mayJump(keys) {
    const onFloor = mod(this.y, TILE) === 0 && this.supports(div(this.y, TILE), keys).length > 0;
    if (onFloor || (this.aloft > 0 && this.aloft <= this.world.constants.coyote)) return true;
    const holdsOn = keys.includes("L") && !this.aloft && !mod(this.y + this.height, TILE);
    return holdsOn && [-1, 1].some((side) => this.hasLedge(side));
  }

  leans(side) {
    const column = this.columnBeside(side);
    return column !== null && this.rows().some((row) => this.world.wall(column, row));
  }

  // Whether water fills so many rows from the feet up, in every column of the body.
  wet(rows) {
    const feet = div(this.y, TILE);
    const filled = (column) => span(feet, feet + rows - 1).every((r) => this.world.water(column, r));
    return this.columns().every(filled);
  }

  onlyOn(trait, keys) {
    const { world } = this;
    const line = div(this.y, TILE);
    const columns = mod(this.y, TILE) ? [] : this.supports(line, keys);
    const isOn = (column) =>
      world.has(column, line - 1, trait) &&
      (world.wall(column, line - 1) || world.platform(column, line - 1)) &&
      !world.water(column, line);
    return columns.length > 0 && columns.every(isOn);
  }

  // The body's columns that have a floor at a row.
  supports(line, keys) {
    const { world } = this;
    const dropping = keys.includes("D") && world.constants.drop;
    return this.columns().filter(
      (column) =>
        world.wall(column, line - 1) ||
        (!dropping && world.platform(column, line - 1)) ||
        (keys.includes("G") && world.ladder(column, line)) ||
        world.water(column, line),
    );
  }

  moveSideways() {
    if (!this.vx) return;
    this.x += this.vx;
    const column = this.columns().at(this.vx > 0 ? -1 : 0);
    if (this.rows().some((row) => this.world.wall(column, row))) {
      this.x = this.vx > 0 ? column * TILE - this.halfWidth : (column + 1) * TILE + this.halfWidth;
      this.vx = 0;
    }
  }

  moveVertically(keys, climbing) {
    const line = div(this.y, TILE);
    const walled = (row) => this.columns().some((column) => this.world.wall(column, row));
    let stands = climbing;
    this.y += this.vy;
    if (this.vy > 0) {
      const row = this.rows().at(-1);
      if (walled(row)) [this.y, this.vy] = [row * TILE - this.height, 0];
    } else if (this.y <= line * TILE) {
      const floored = climbing ? walled(line - 1) : this.supports(line, keys).length > 0;
      if (floored) [this.y, stands] = [line * TILE, true];
    }
    this.aloft += 1;
    if (stands) this.stand();
  }

  stand() {
    [this.vy, this.aloft, this.airJumps, this.dashed] = [0, 0, 0, this.dashed && this.dashing > 0];
  }
}

class Walker extends Body {
  halfWidth = TILE / 2;
  height = TILE;

  isAtRest() {
    return mod(this.x - TILE / 2, TILE) === 0 && mod(this.y, TILE) === 0;
  }

  link() {
    return this.isAtRest() && this.world.link(div(this.x, TILE), div(this.y, TILE));
  }

  step(stick, keys) {
    if (keys.includes("E") && this.isAtRest()) this.enter();
    else this.walk(stick, keys);
    const meets = (trait) => this.cells().some((at) => this.world.has(...at, trait));
    [this.dead, this.hurt] = [meets("deadly"), meets("hurts")];
  }

  enter() {
    const { to } = this.link() ?? {};
    if (!to || this.world.wall(...to)) return;
    [this.x, this.y, this.entered] = [to[0] * TILE + TILE / 2, to[1] * TILE, this.world.clock];
  }

  walk(stick, keys) {
    const { world } = this;
    const { speed, diagonal } = world.constants;
    const dx = Math.sign(stick);
    const dy = dx && !diagonal ? 0 : keys.includes("U") - keys.includes("D");
    this.facing = dx || this.facing;
    const [across, up] = [mod(this.x - TILE / 2, TILE), mod(this.y, TILE)];
    const gone = mod(dx ? across * dx : up * dy, TILE);
    // Between two cells, it can go only toward one of them.
    if (across !== mod(gone * dx, TILE) || up !== mod(gone * dy, TILE)) return;
    const cells = [...this.cells(), ...this.cells(dx, dy)];
    const against = Object.keys(HEADINGS).filter((t) => `${HEADINGS[t]}` !== `${[dx, dy]}`);
    if (cells.some((at) => ["solid", ...against].some((trait) => world.has(...at, trait)))) return;
    const along = dx && dy ? diagonally(speed) : speed;
    const pace = Math.min(...cells.map((at) => world.pace(...at)));
    const by = Math.min(div(along * pace, 1000), TILE - gone);
    [this.x, this.y] = [this.x + dx * by, this.y + dy * by];
  }
}
