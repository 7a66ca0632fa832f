// The frame rule of docs/reference/movement.md, in integers. levelc's tests hold it to the compiler's own.

const TILE = 36000;
const FPS = 60;
const div = (a, b) => Math.floor(a / b);
const mod = (a, b) => a - b * div(a, b);
const limit = (value, most) => Math.max(-most, Math.min(most, value));
const span = (first, last) => Array.from({ length: last - first + 1 }, (_, i) => first + i);
const HEADINGS = { eastward: [1, 0], westward: [-1, 0], northward: [0, 1], southward: [0, -1] };
const EDGES = { bottom_edge: ["deadly", "solid"], top_edge: [null, "solid", "deadly"], side_edges: ["solid", "deadly"] };
const LACKING = { cut: 0, coyote: 0, air_jumps: 0, wall_jump: 0, dash: 0, drop: 0, swim: 0 };

// The level as it is for one player, who has values of the states and has opened some doors.
class Surroundings {
  constructor(level) {
    this.level = level;
    [this.width, this.height] = level.size;
    this.topDown = level.movement.kind === "walker";
    this.opened = new Set();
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
    const other = new Surroundings(this.level);
    other.enter(values);
    return other;
  }

  // Returns whether its cost could be paid.
  use({ gives = [], costs = [], toggles = [] }) {
    const after = new Map();
    for (const { name, most } of this.level.states) {
      const count = (names) => names.filter((other) => other === name).length;
      const left = this.values.get(name) - count(costs);
      if (left < 0) return false;
      const value = Math.min(most, left + count(gives));
      after.set(name, count(toggles) ? most - value : value);
    }
    this.enter(after);
    return true;
  }

  // Returns whether there was a door in the cell, and it opened.
  open(cell) {
    const effect = this.level.tiles[this.tileAt(cell)]?.effect;
    if (!effect || !this.use(effect)) return false;
    for (const part of this.level.doors.find((door) => door.includes(cell))) this.opened.add(part);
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

  has(column, row, trait) {
    const cell = this.cell(column, row);
    if (cell >= 0) return this.traitsOfTile[this.tileAt(cell)].has(trait);
    if (this.topDown) return trait === "solid";
    const edge = (name) => EDGES[name][this.constants[name] ?? 0];
    const beside = this.cell(column, 0) < 0 && edge("side_edges");
    const beyond = this.cell(0, row) < 0 && edge(row < 0 ? "bottom_edge" : "top_edge");
    return trait === (beside === "deadly" || beyond === "deadly" ? "deadly" : beside || beyond);
  }

  wall(column, row) {
    return this.has(column, row, "solid");
  }

  clear(column, row, trait) {
    const has = (wanted) => this.has(column, row, wanted);
    return has(trait) && !has("solid") && !has("deadly");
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

  // At rest. `x` is the middle of the body, and `y` its bottom.
  bodyAt(x, y) {
    return new (this.topDown ? Walker : Runner)(this, x, y);
  }

  bodyIn(cell) {
    const [column, row] = this.position(cell);
    return this.bodyAt(column * TILE + TILE / 2, row * TILE);
  }
}

class Body {
  constructor(world, x, y) {
    Object.assign(this, { world, x, y, facing: 2 * x < world.width * TILE ? 1 : -1 });
  }

  columns() {
    return span(div(this.x - this.halfWidth, TILE), div(this.x + this.halfWidth - 1, TILE));
  }

  rows() {
    return span(div(this.y, TILE), div(this.y + this.height - 1, TILE));
  }

  cells() {
    return this.columns().flatMap((column) => this.rows().map((row) => [column, row]));
  }

  isDead() {
    return this.cells().some((at) => this.world.has(...at, "deadly"));
  }
}

class Runner extends Body {
  vx = 0;
  vy = 0;
  aloft = 0; // Frames since it last stood, or more than `coyote` once it has jumped.
  airJumps = 0;
  dashed = false;
  dashing = 0; // The frames left, negative for a dash to the left.
  halfWidth = this.world.constants.half_width;
  height = this.world.constants.height;

  step(stick, keys) {
    const physics = this.world.constants;
    const side = Math.sign(stick);
    this.facing = side || this.facing;
    if (keys.includes("X") && physics.dash && side && !this.dashed) {
      [this.dashing, this.dashed] = [side * physics.dash_frames, true];
    }
    const dash = Math.sign(this.dashing);
    let climbing = false;
    if (dash) {
      [this.vx, this.vy, this.dashing] = [dash * physics.dash, 0, this.dashing - dash];
    } else if (keys.includes("W") && physics.wall_jump && side && this.leans(-side)) {
      [this.vx, this.vy] = [side * physics.speed, physics.launch];
    } else {
      climbing = this.climb(keys);
      const launched = !climbing && this.jumpOrFall(keys);
      this.steer(stick, keys, !this.aloft && !launched);
    }
    if (this.vy > 0 && !climbing) this.aloft += physics.coyote + 1;
    this.moveSideways();
    this.moveVertically(keys, climbing);
    if (dash && !this.dashing) this.vx = limit(this.vx, physics.speed);
  }

  steer(stick, keys, standing) {
    const { acceleration, swim, ice } = this.world.constants;
    const wading = standing && this.wet(1);
    const push = standing && !wading && ice && this.onlyOn("slippery", keys) ? ice : acceleration;
    this.vx += limit((wading ? limit(stick, swim) : stick) - this.vx, push);
  }

  climb(keys) {
    const { world } = this;
    const [column, feet, under] = [div(this.x, TILE), div(this.y, TILE), div(this.y - 1, TILE)];
    const pace = (row) => (world.ladder(column, row) ? world.constants.climb : world.constants.swim);
    if (keys.includes("U") && (this.wet(2) || world.ladder(column, feet))) {
      this.vy = Math.min(pace(feet), TILE - mod(this.y, TILE));
    } else if (keys.includes("D") && (world.ladder(column, under) || world.water(column, under))) {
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
    if (keys.includes("J") && !submerged && this.mayJump(keys)) {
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
    return onFloor || (this.aloft > 0 && this.aloft <= this.world.constants.coyote);
  }

  leans(side) {
    const edge = this.x + side * this.halfWidth;
    const column = div(edge, TILE) - (side < 0 ? 1 : 0);
    return mod(edge, TILE) === 0 && this.rows().some((row) => this.world.wall(column, row));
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
    if (stands) [this.vy, this.aloft, this.airJumps, this.dashed] = [0, 0, 0, this.dashing !== 0];
  }
}

class Walker extends Body {
  halfWidth = TILE / 2;
  height = TILE;

  isAtRest() {
    return mod(this.x - TILE / 2, TILE) === 0 && mod(this.y, TILE) === 0;
  }

  step(stick, keys) {
    const { world } = this;
    const { speed, diagonal } = world.constants;
    const dx = Math.sign(stick);
    const dy = dx && !diagonal ? 0 : keys.includes("U") - keys.includes("D");
    this.facing = dx || this.facing;
    const [across, up] = [mod(this.x - TILE / 2, TILE), mod(this.y, TILE)];
    const gone = mod(dx ? across * dx : up * dy, TILE);
    // Between two cells, it can go only toward one of them.
    if (across !== mod(gone * dx, TILE) || up !== mod(gone * dy, TILE)) return;
    const cells = [...this.cells(), ...new Walker(world, this.x + dx, this.y + dy).cells()];
    const against = Object.keys(HEADINGS).filter((t) => `${HEADINGS[t]}` !== `${[dx, dy]}`);
    if (cells.some((at) => ["solid", ...against].some((trait) => world.has(...at, trait)))) return;
    const along = dx && dy ? Math.floor(Math.sqrt(div(speed * speed, 2))) : speed;
    const pace = Math.min(...cells.map((at) => world.pace(...at)));
    const by = Math.min(div(along * pace, 1000), TILE - gone);
    [this.x, this.y] = [this.x + dx * by, this.y + dy * by];
  }
}
