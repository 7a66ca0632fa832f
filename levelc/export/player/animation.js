// Drawing what moves, comes and goes. Nearly all of it follows from the clock of whoever is shown.

const PIXEL = 1 / ART;
const WARNING_FRAMES = 36; // Before a blinking tile goes or comes.
const RUBBLE_FRAMES = 20;
const BURST_FRAMES = 20;
const BURSTS = { entered: "#ffffff", bounced: "#ffd75e", refilled: "#8ff7d0", hurt: "#ff4d5e", dead: "#ff4d5e" };

// The side that a device last moved toward.
function facingOf(device, clock) {
  const xs = device.keyframes.map(([, x]) => x);
  const ways = xs.slice(1).map((x, leg) => Math.sign(x - xs[leg]));
  return ways.slice(0, legOf(device, clock)[0]).findLast(Boolean) ?? ways.findLast(Boolean) ?? 1;
}

// A hitbox rests on a slope by its corner. The sprite is lowered so that its feet touch.
function feetOf(body) {
  const { world, x, y } = body;
  if (world.topDown || body.aloft || body.riding) return y;
  const [column, line] = [div(x, TILE), div(y, TILE)];
  const floors = [line, line - 1].flatMap((row) => {
    const { slope } = world.mechanics(column, row);
    if (slope) return [row * TILE + slope[0] + ((slope[1] - slope[0]) * mod(x, TILE)) / TILE];
    return world.wall(column, row) ? [(row + 1) * TILE] : [];
  });
  return floors.find((floor) => floor <= y && y - floor <= body.halfWidth && (body.onSlope || !mod(y, TILE))) ?? y;
}

// How a tile looks to one player: how solid, how far it is shaken, and how strong its outline is.
function lookOf(world, cell) {
  const { clock } = world;
  if (world.opened.has(cell)) return { alpha: 0 };
  const mechanics = world.mechanicsAt(cell);
  if (!mayVanish(mechanics)) return { alpha: mechanics.push || world.traitsOfTile[world.tileAt(cell)].size ? 1 : 0.25 };
  const awaited = (left, all) => ({ alpha: left < Math.min(WARNING_FRAMES, all / 2) ? 0.25 : 0.08, outline: 0.35 });
  if (mechanics.blinks) {
    const [there, gone, start] = mechanics.blinks;
    const time = (clock + start) % (there + gone);
    if (time >= there) return awaited(there + gone - time, gone);
    const left = there - time;
    return { alpha: left <= Math.min(WARNING_FRAMES, there / 2) && left % 12 < 6 ? 0.5 : 1 };
  }
  const { since, back } = world.gone.get(cell) ?? { back: 0 };
  if (back <= clock) return { alpha: 1 };
  if (clock >= since) return { ...(mechanics.returns ? awaited(back - clock, back - since) : { alpha: 0 }), age: clock - since };
  const shake = [PIXEL, 0, -PIXEL, 0][div(clock + cell, 2) % 4];
  return { alpha: 0.5 + (0.5 * (since - clock)) / (mechanics.crumbles ?? 1), shake };
}

class Animator {
  bursts = [];
  seen = new WeakMap(); // For each body, what had last happened to it.

  constructor(screen) {
    const { level } = screen;
    const world = new Surroundings(level);
    const kinds = new Map(level.entities.map(({ cell, kind }) => [cell, kind]));
    Object.assign(this, { screen, pen: screen.pen, level });
    this.changing = Object.keys(level.art.changing).map(Number);
    this.pushing = [...level.grid.keys()].filter((cell) => world.mechanicsAt(cell).push);
    this.moving = new Map(world.movers.map((device) => [world.cell(...device.at), device]));
    this.sprites = new Map([...this.moving].map(([cell, device]) => [device, screen.spriteOf(cell, kinds.get(cell))]));
  }

  // What is there for only some of those in a pane is drawn faint.
  drawTiles({ box, zoom, left, top, group }) {
    const { pen, screen } = this;
    const [{ world }] = group;
    const travelled = (cell) => (world.mechanicsAt(cell).push * world.clock) / TILE;
    const inView = function* (cells) {
      for (const cell of cells) {
        const [x, y] = [div(cell, screen.height), screen.height - 1 - (cell % screen.height)];
        const [u, v] = [left + x * zoom - box[0], top + y * zoom - box[1]];
        if (u > -zoom && u < box[2] && v > -zoom && v < box[3]) yield [cell, x, y];
      }
    };
    for (const [cell, x, y] of inView(this.changing)) {
      const looks = group.map((actor) => lookOf(actor.world, cell));
      const mean = (name) => looks.reduce((sum, look) => sum + (look[name] ?? 0), 0) / looks.length;
      const sprite = this.level.art.changing[cell];
      pen.globalAlpha = mean("alpha");
      if (world.mechanicsAt(cell).push && !world.isBelt(cell)) this.drawScrolled(sprite, x, y, travelled(cell));
      else screen.stamp(pen, sprite, x + mean("shake"), y, 1, 1);
      if (mean("outline")) this.drawOutline(world, cell, x, y, mean("outline"));
      for (const { age } of looks) if (age < RUBBLE_FRAMES) this.drawRubble(sprite, x, y, age / RUBBLE_FRAMES);
    }
    for (const [cell, x, y] of inView(this.pushing)) {
      if (!group.some((actor) => actor.world.isThere(cell))) continue;
      if (world.isBelt(cell)) this.drawTreads(x, y, travelled(cell));
      else this.drawGusts(x, y, travelled(cell));
    }
    pen.globalAlpha = 1;
  }

  // What leaves the cell on one side comes in on the other.
  drawScrolled(sprite, x, y, travelled) {
    const { pen } = this;
    pen.save();
    pen.beginPath();
    pen.rect(x, y, 1, 1);
    pen.clip();
    for (const back of [0, 1]) this.screen.stamp(pen, sprite, x + mod(travelled, 1) - back, y, 1, 1);
    pen.restore();
  }

  // Red warns that what comes back will do harm.
  drawOutline(world, cell, x, y, alpha) {
    const { pen } = this;
    const traits = world.traitsOfTile[world.tileAt(cell)];
    const [left, low, right, high] = (world.mechanicsAt(cell).hitbox ?? WHOLE_CELL).map((units) => units / TILE);
    const height = traits.has("one_way") ? 0.3 : high - low;
    const strokeStyle = traits.has("deadly") || traits.has("hurts") ? BURSTS.hurt : "#fff";
    Object.assign(pen, { globalAlpha: alpha, strokeStyle, lineWidth: PIXEL });
    pen.setLineDash([2 * PIXEL, 2 * PIXEL]);
    pen.strokeRect(x + left + PIXEL / 2, y + 1 - high + PIXEL / 2, right - left - PIXEL, height - PIXEL);
    pen.setLineDash([]);
  }

  // Four small copies of a tile fly apart and fall.
  drawRubble(sprite, x, y, age) {
    this.pen.globalAlpha = 1 - age;
    for (const across of [0, 0.5]) {
      for (const down of [0, 0.5]) {
        const [dx, dy] = [across + (across - 0.25) * age, down + age * (2 * age + down - 0.7)];
        this.screen.stamp(this.pen, sprite, x + dx + 0.05, y + dy + 0.05, 0.4, 0.4);
      }
    }
  }

  // The part of a mark that lies in the cell whose left edge is at x. It repeats every `period` cells.
  drawMark(x, y, start, length, period, height) {
    for (let from = x - mod(x - start, period); from < x + 1; from += period) {
      const [left, right] = [Math.max(x, from), Math.min(x + 1, from + length)];
      if (left < right) this.pen.fillRect(left, y, right - left, height);
    }
  }

  drawTreads(x, y, travelled) {
    this.pen.globalAlpha = 1;
    for (const [colour, start] of [["#1c1730", 0], ["#d8d4ea", 0.5]]) {
      this.pen.fillStyle = colour;
      this.drawMark(x, y + PIXEL, travelled + start, 0.5, 1, 2 * PIXEL);
    }
  }

  drawGusts(x, y, travelled) {
    Object.assign(this.pen, { globalAlpha: 0.3, fillStyle: "#fff" });
    for (const lane of [0, 1]) {
      const scatter = ((2 * y + lane) * 0.618) % 1;
      this.drawMark(x, y + 0.2 + lane / 2, travelled * (1.5 + scatter) + 2 * scatter, 0.6, 2, PIXEL);
    }
  }

  // Whether any of a device's path lies in a pane's columns.
  mayShow({ keyframes, half_width: half }, { box, zoom, left }) {
    const across = keyframes.map(([, x]) => left - box[0] + (x / TILE) * zoom);
    const reach = (1 + half / TILE) * zoom;
    return this.level.wrap.includes("x") || (Math.max(...across) > -reach && Math.min(...across) < box[2] + reach);
  }

  drawDevices(pane) {
    const { clock, movers: all } = pane.group[0].world;
    const movers = all.filter((device) => this.mayShow(device, pane));
    for (const device of movers) if (device.acts_as !== "enemy") this.drawRail(device);
    for (const device of movers) {
      const isPlatform = device.acts_as === "platform";
      const sides = [2 * device.half_width, device.height].map((units) => units / TILE);
      const [width, height] = sides.map((side) => (isPlatform ? side : Math.max(1, side)));
      const copies = Math.max(1, Math.round(width / height));
      const bob = device.acts_as === "refill" ? Math.sin(clock / 12) * PIXEL : 0;
      this.screen.drawAt(placeOf(device, clock), (pen) => {
        if (!isPlatform) pen.scale(facingOf(device, clock), 1);
        for (const copy of span(0, copies - 1)) {
          this.screen.stamp(pen, this.sprites.get(device), width * (copy / copies - 0.5), bob - height, width / copies, height);
        }
      });
    }
  }

  // A faint line shows where a device will go.
  drawRail({ keyframes, height, acts_as: role }) {
    if (keyframes.length < 2) return;
    const [[, x, y]] = keyframes;
    const up = role === "platform" ? 0.85 * TILE : Math.max(TILE, height) / 2;
    this.screen.drawAt([x, y + up], (pen) => {
      Object.assign(pen, { globalAlpha: 0.18, strokeStyle: "#fff", lineWidth: PIXEL, lineJoin: "round" });
      pen.beginPath();
      for (const [, u, v] of keyframes) pen.lineTo((u - x) / TILE, (y - v) / TILE);
      pen.stroke();
    });
  }

  // Called after each frame, since a picture may skip some. A ring of sparks marks what has just happened.
  notice({ shown, frame }) {
    this.bursts = this.bursts.filter((burst) => burst.frame <= frame && frame - burst.frame < BURST_FRAMES);
    for (const { body, hurts } of [...shown.ghosts, ...shown.players]) {
      const now = { ...body, hurt: hurts };
      const before = this.seen.get(body) ?? now;
      for (const [event, colour] of Object.entries(BURSTS)) {
        const y = body.y + (event === "bounced" ? 0 : body.height / 2);
        if (now[event] && now[event] !== before[event]) this.bursts.push({ at: [body.x, y], colour, frame });
      }
      this.seen.set(body, now);
    }
  }

  drawBursts(frame) {
    for (const burst of this.bursts) {
      const age = (frame - burst.frame) / BURST_FRAMES;
      this.screen.drawAt(burst.at, (pen) => {
        Object.assign(pen, { globalAlpha: 1 - age * age, fillStyle: burst.colour });
        for (let spark = 0; spark < 8; spark += 1) {
          pen.rotate(Math.PI / 4);
          pen.fillRect(0.3 + 0.7 * Math.sqrt(age), -PIXEL, 3 * PIXEL, 2 * PIXEL);
        }
      });
    }
  }
}
