// The runner among things that move, link, slope, push and vanish. It mirrors movement/dynamic_body.py.

const WHOLE_CELL = [0, 0, TILE, TILE];
const shared = (pushes) => (new Set(pushes).size === 1 ? pushes[0] : 0);

// The index of the keyframe that a device is heading for after so many frames, and its time in the period.
function legOf({ keyframes, offset }, clock) {
  const frame = mod(clock + offset, keyframes.at(-1)[0] || 1);
  return [keyframes.findIndex(([end]) => end > frame), frame];
}

// The middle of a device's bottom edge, after so many frames.
function placeOf(device, clock) {
  const [index, frame] = legOf(device, clock);
  if (index < 0) return device.keyframes[0].slice(1);
  const [[start, ...from], [end, ...to]] = device.keyframes.slice(index - 1, index + 1);
  return from.map((at, axis) => at + Math.trunc(((to[axis] - at) * (frame - start)) / (end - start)));
}

class DynamicRunner extends Runner {
  riding = null;
  onSlope = false;
  // The rest are about the last frame alone.
  stood = true;
  drift = 0; // How far it was carried sideways.
  moved = 0;
  bounced = null; // The enemy that it landed on.
  refilled = null; // The refill that gave something back.

  // From the bottom of a cell, it sinks onto a slope beneath, and holds still against a push.
  settle() {
    const { world } = this;
    const row = div(this.y, TILE) - 1;
    if (world.mechanics(div(this.x, TILE), row).slope) [this.y, this.onSlope] = [Math.max(...this.surfaces([row])), true];
    const whole = new DynamicRunner(world.withEveryTile(), this.x, this.y);
    this.vx = limit(-whole.driftNow(""), world.constants.speed);
    return this;
  }

  step(stick, keys) {
    const { world } = this;
    Object.assign(this, { stood: !this.aloft, bounced: null, refilled: null });
    this.dead = world.hasVanishing && this.isInAWall();
    if (!this.dead && !(keys.includes("E") && this.enter())) {
      const dug = keys.includes("K") && stick && this.diggable(Math.sign(stick));
      if (dug) world.vanish(...dug, 0);
      this.drift = this.driftNow(keys);
      super.step(stick, keys);
      if (!(this.aloft || this.dashing || mod(this.y, TILE))) this.crumble(keys);
    }
    this.jumpHeld = keys.includes("J");
    this.meetDevices();
    this.meetTiles();
  }

  isInAWall() {
    return this.cells().some((at) => this.world.wall(...at));
  }

  // The link that it could enter now.
  link() {
    const [column, row] = [div(this.x, TILE), div(this.y, TILE)];
    return !this.aloft && !this.dashing && this.middle().length === 1 && this.world.link(column, row + (this.world.mechanics(column, row).slope ? 1 : 0));
  }

  enter() {
    const link = this.link();
    const there = link && this.world.bodyIn(this.world.cell(...link.to));
    if (!there || there.isInAWall()) return false;
    const { x, y, vx, onSlope } = there;
    Object.assign(this, { x, y, vx, onSlope, riding: null, crouched: false, entered: this.world.clock });
    return true;
  }

  // The cell that it could dig now on one side.
  diggable(side) {
    const { world } = this;
    const [column, row] = [this.middle().at(side > 0 ? -1 : 0) + side, div(this.y, TILE) - 1];
    const isReady = !this.aloft && !mod(this.y, TILE) && world.mechanics(column, row).digs;
    return isReady && world.wall(column, row) && !world.wall(column, row + 1) && [column, row];
  }

  crumble(keys) {
    const row = div(this.y, TILE) - 1;
    const columns = this.supports(row + 1, keys);
    const delay = (column) => this.world.mechanics(column, row).crumbles;
    if (columns.every(delay)) for (const column of columns) this.world.vanish(column, row, delay(column));
  }

  driftNow(keys) {
    const { world, riding } = this;
    const row = div(this.y, TILE);
    const wind = shared(this.middle().map((column) => world.push(column, row, false)));
    if (riding) return wind + this.motionOf(riding, 0);
    if (!this.stood || this.dashing || mod(this.y, TILE)) return wind;
    return wind + shared(this.supports(row, keys).map((column) => world.push(column, row - 1, true)));
  }

  mayJump(keys) {
    return Boolean(this.riding) || this.onSlope || super.mayJump(keys);
  }

  isCeiling(column, row) {
    return super.isCeiling(column, row) || Boolean(this.world.mechanics(column, row).slope);
  }

  // For each slope in the body's columns and some rows, its highest point under the body.
  surfaces(rows) {
    return this.columns().flatMap((column) =>
      rows.flatMap((row) => {
        const { slope } = this.world.mechanics(column, row);
        if (!slope) return [];
        const [[left, right], x] = [slope, this.x - column * TILE];
        const along = right > left ? Math.min(TILE, x + this.halfWidth) : TILE - Math.max(0, x - this.halfWidth);
        return [row * TILE + Math.min(left, right) + div(Math.abs(right - left) * along, TILE)];
      }),
    );
  }

  // Of the highest wall or slope in the cells that it overlaps, or its own y if that is more.
  top() {
    const walls = this.cells().filter((at) => this.world.wall(...at));
    return Math.max(this.y, ...walls.map(([, row]) => (row + 1) * TILE), ...this.surfaces(this.rows()));
  }

  moveSideways() {
    const { x, y, vx } = this;
    const by = (this.moved = limit(vx + this.drift, TILE - 1));
    const stopped = vx * by < 0 ? vx : 0; // Or a push would pin it to a wall.
    const isBySlope = () => this.surfaces(this.rows()).length > 0;
    const wasBySlope = isBySlope();
    this.x += by;
    if (by && (wasBySlope || isBySlope())) {
      this.y = this.top();
      if (this.y > y && (this.y - y > Math.abs(by) || this.top() > this.y)) Object.assign(this, { x, y, vx: stopped });
      return;
    }
    [this.x, this.vx] = [x, by];
    super.moveSideways();
    this.vx = this.vx === by ? vx : stopped;
  }

  moveVertically(keys, climbing) {
    const { world, y: before, riding: rode, onSlope: wasOnSlope } = this;
    const head = this.rows().at(-1) + 1;
    const isDropping = keys.includes("D") && world.constants.drop;
    const isRising = this.vy > 0;
    const isSinking = !isRising && !climbing && !this.aim.some(Boolean);
    [this.onSlope, this.riding] = [false, null];
    if (rode && isSinking && !isDropping && this.spans(rode)) this.vy = Math.min(this.vy, this.topOf(rode) - before);
    const free = before + this.vy; // Where it would get to, with nothing in the way.
    super.moveVertically(keys, climbing);
    if (isRising) {
      if (this.surfaces(span(head, this.rows().at(-1))).length) [this.y, this.vy] = [head * TILE - this.height, 0];
      for (const column of this.y < free ? this.middle() : []) {
        if (world.mechanics(column, head).breaks) world.vanish(column, head, 1);
      }
    } else {
      const hasLanded = this.y > free || !(this.aloft || climbing);
      const reach = this.stood && isSinking ? before - Math.abs(this.moved) : before;
      this.landOnSlopes(before, hasLanded ? this.y : Math.min(this.y, reach), wasOnSlope, keys);
    }
    if (!climbing) this.landOnDevices(before, isDropping, rode);
    if (this.y > before && (this.riding || this.bounced)) this.dead = this.top() > this.y;
  }

  landOnSlopes(before, lowest, wasOnSlope, keys) {
    const line = div(before, TILE);
    const tops = this.surfaces([line - 1, line]).filter((y) => lowest <= y && y <= before);
    if (tops.length) this.landAt(Math.max(...tops), true);
    const isOff = (wasOnSlope || this.onSlope) && Math.max(lowest, ...tops) <= line * TILE && line * TILE < before;
    if (isOff && this.y !== line * TILE && this.supports(line, keys).length) this.landAt(line * TILE, false);
  }

  landAt(y, onSlope) {
    Object.assign(this, { y, onSlope });
    this.stand();
  }

  // From the body to a device, the shorter way round any wrap.
  offset(device) {
    const { world } = this;
    const [x, y] = placeOf(device, world.clock);
    const shorter = (axis, way, lap) => (world.level.wrap.includes(axis) ? mod(way + lap / 2, lap) - lap / 2 : way);
    return [shorter("x", x - this.x, world.width * TILE), shorter("y", y - this.y, world.height * TILE)];
  }

  // Whether the body overlaps a device from side to side.
  spans(device) {
    return Math.abs(this.offset(device)[0]) < this.halfWidth + device.half_width;
  }

  // How far a device moves on this frame.
  motionOf(device, axis) {
    return placeOf(device, this.world.clock)[axis] - placeOf(device, this.world.clock - 1)[axis];
  }

  topOf(device) {
    return this.y + this.offset(device)[1] + device.height;
  }

  landOnDevices(before, isDropping, rode) {
    const { movers, constants } = this.world;
    const isEnemy = (device) => device.acts_as === "enemy";
    const isMet = (device) =>
      (isEnemy(device) || (device.acts_as === "platform" && !isDropping)) &&
      this.spans(device) &&
      this.y <= this.topOf(device) &&
      this.topOf(device) <= before + this.motionOf(device, 1);
    // Not the order of the devices, which a mirror would reverse.
    const precedence = (device) => {
      const [dx] = this.offset(device);
      return [this.topOf(device), isEnemy(device), device === rode, -Math.abs(dx), dx * this.vx, this.motionOf(device, 0) * this.vx];
    };
    const [device] = movers.filter(isMet).sort((a, b) => precedence(b).map((n, i) => n - precedence(a)[i]).find(Boolean) ?? 0);
    if (!device) return;
    this.landAt(this.topOf(device), false);
    if (isEnemy(device)) [this.bounced, this.vy, this.aloft] = [device, constants.launch, constants.coyote + 1];
    else this.riding = device;
  }

  meetDevices() {
    this.hurt = false;
    for (const device of this.world.movers) {
      if (device.acts_as === "platform" || !this.spans(device)) continue;
      const [, dy] = this.offset(device);
      if (dy <= -device.height || dy >= this.height) continue;
      if (device.acts_as !== "refill") {
        this[device.hurts ? "hurt" : "dead"] = true;
      } else if (this.airJumps || this.dashed) {
        [this.airJumps, this.dashed, this.refilled] = [0, false, device];
      }
    }
  }

  meetTiles() {
    const { world, halfWidth, height } = this;
    for (const [column, row] of this.cells()) {
      const [left, low, right, high] = world.mechanics(column, row).hitbox ?? WHOLE_CELL;
      const [x, y] = [this.x - column * TILE, this.y - row * TILE];
      if (x <= left - halfWidth || x >= right + halfWidth || y <= low - height || y >= high) continue;
      this.dead ||= world.has(column, row, "deadly");
      this.hurt ||= world.has(column, row, "hurts");
    }
  }
}
