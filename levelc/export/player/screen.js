// Drawing the game. A level too large to see whole scrolls, and splits if the players part.

const ART = 16; // Pixels to a cell, in the sheet.
const CHUNK = 32; // Cells a side, of the parts of the level that are drawn once and kept.
const SMALLEST = 15; // Pixels to a cell, below which a level scrolls.
const ROWS_SHOWN = 17;
const CUT_FRAMES = 12; // After a link, the camera jumps. These are more than come between two pictures.
const MAP_CELLS = 260; // The most that the map shows across.

class Screen {
  chunks = new Map();
  panes = [];
  centres = [];
  showsMap = false;

  constructor(canvas, level, sheet) {
    Object.assign(this, { canvas, level, sheet, pen: canvas.getContext("2d") });
    [this.width, this.height] = level.size;
    this.animation = new Animator(this);
  }

  stamp(pen, sprite, ...box) {
    const columns = this.sheet.width / ART;
    pen.drawImage(this.sheet, (sprite % columns) * ART, div(sprite, columns) * ART, ART, ART, ...box);
  }

  // Its corner counts from the top left of the level.
  chunk(left, top) {
    const key = `${left} ${top}`;
    if (!this.chunks.has(key)) {
      const [across, down] = [Math.min(CHUNK, this.width - left), Math.min(CHUNK, this.height - top)];
      const image = new OffscreenCanvas(across * ART, down * ART);
      const [pen, { sky, still }] = [image.getContext("2d"), this.level.art];
      for (const x of span(0, across - 1)) {
        for (const y of span(0, down - 1)) {
          const row = this.height - 1 - top - y;
          for (const sprite of [sky[row], still[(left + x) * this.height + row]]) {
            this.stamp(pen, sprite, x * ART, y * ART, ART, ART);
          }
        }
      }
      this.chunks.set(key, image);
    }
    return this.chunks.get(key);
  }

  // In cells, and brought back across any wrap.
  place(x, y) {
    const wrapped = (axis, at, side) => (this.level.wrap.includes(axis) ? mod(at, side) : at);
    return [wrapped("x", x / TILE, this.width), wrapped("y", y / TILE, this.height)];
  }

  get scrolls() {
    const { clientWidth, clientHeight } = this.canvas;
    const fit = Math.min(clientWidth / this.width, clientHeight / this.height);
    return fit < SMALLEST && this.width * this.height > 2 * ROWS_SHOWN ** 2;
  }

  // Each pane has its box on the canvas, its zoom, and the pixel of the level's top left corner.
  layOut(game) {
    const { width, height } = this.canvas;
    const fit = Math.min(width / this.width, height / this.height);
    const actors = game.watching ? game.ghosts : game.playing;
    const isClose = this.scrolls && !this.showsMap;
    const near = (rows) => Math.max(SMALLEST * devicePixelRatio, rows / Math.min(this.height, ROWS_SHOWN));
    const feet = ({ body }) => this.place(body.x, body.y);
    const [one, other = one] = actors.map(feet);
    // Two share a pane while they fit it well. The margin keeps that from flickering.
    const reach = (this.panes.length > 1 ? 0.3 : 0.6) / near(height);
    const isApart = [width, height].some((room, axis) => Math.abs(one[axis] - other[axis]) > reach * room);
    const groups = isClose && isApart ? actors.slice(0, 2).map((actor) => [actor]) : [actors];
    const stacks = this.width > 2 * this.height;
    const [w, h] = stacks ? [width, height / groups.length] : [width / groups.length, height];
    const exact = isClose ? near(h) : Math.max(fit, Math.min(width, height * 2) / MAP_CELLS);
    const zoom = Math.max(1, Math.floor(exact));
    this.centres.length = groups.length;
    this.panes = groups.map((group, index) => {
      const [x, y] = groups.length > 1 ? feet(group[0]) : one.map((at, axis) => (at + other[axis]) / 2);
      const wanted = [x, this.height - y];
      const cuts = group.some(({ body, world }) => body.entered !== null && world.clock - body.entered < CUT_FRAMES);
      const ease = (old, axis) => old + (wanted[axis] - old) * (cuts ? 1 : 0.14);
      const centre = (this.centres[index] = (this.centres[index] ?? wanted).map(ease));
      const corner = (room, cells, axis) => {
        const spare = room - cells * zoom;
        const following = Math.max(spare, Math.min(0, room / 2 - centre[axis] * zoom));
        return Math.round(spare > 0 ? spare / 2 : following);
      };
      const box = [stacks ? 0 : index * w, stacks ? index * h : 0, w, h].map(Math.round);
      const [left, top] = [box[0] + corner(w, this.width, 0), box[1] + corner(h, this.height, 1)];
      return { box, zoom, left, top, group };
    });
  }

  // From a place in the page, to cells.
  pointAt(clientX, clientY) {
    const { x, y } = this.canvas.getBoundingClientRect();
    const [u, v] = [(clientX - x) * devicePixelRatio, (clientY - y) * devicePixelRatio];
    const { zoom, left, top } = this.panes.findLast(({ box }) => u >= box[0] && v >= box[1]);
    return [(u - left) / zoom, this.height - (v - top) / zoom];
  }

  draw(game) {
    const { canvas, pen } = this;
    const size = [canvas.clientWidth, canvas.clientHeight].map((n) => Math.round(n * devicePixelRatio));
    if (size.includes(0)) return;
    if (`${size}` !== `${[canvas.width, canvas.height]}`) [canvas.width, canvas.height] = size;
    pen.clearRect(0, 0, ...size);
    this.layOut(game);
    for (const [index, pane] of this.panes.entries()) {
      const { box, zoom, left, top } = pane;
      pen.save();
      for (const clip of [box, [left, top, this.width * zoom, this.height * zoom]]) {
        pen.beginPath();
        pen.rect(...clip);
        pen.clip();
      }
      pen.setTransform(zoom, 0, 0, zoom, left, top);
      pen.imageSmoothingEnabled = zoom < ART;
      this.drawTiles(pane);
      pen.imageSmoothingEnabled = false;
      this.animation.drawTiles(pane);
      this.drawThings(game, pane.group);
      this.animation.drawDevices(pane);
      for (const ghost of game.ghosts) this.drawTrail(ghost);
      const { ghosts, players } = game.shown;
      for (const ghost of ghosts) this.drawBody(ghost, game.isTimed ? 0.85 : 0.6);
      for (const player of players) this.drawBody(player, player.dead ? player.dead / 60 : 1);
      this.animation.drawBursts(game.frame);
      pen.restore();
      pen.fillStyle = "#9a96b4";
      if (index) pen.fillRect(box[0], box[1], box[0] ? 3 : box[2], box[0] ? box[3] : 3);
    }
  }

  drawTiles({ box, zoom, left, top }) {
    const visible = (from, room, cells) =>
      span(Math.max(0, div(from / zoom, CHUNK)), div(Math.min(cells - 1, (from + room) / zoom), CHUNK));
    for (const x of visible(box[0] - left, box[2], this.width)) {
      for (const y of visible(box[1] - top, box[3], this.height)) {
        const image = this.chunk(x * CHUNK, y * CHUNK);
        this.pen.drawImage(image, x * CHUNK, y * CHUNK, image.width / ART, image.height / ART);
      }
    }
  }

  spriteOf(cell, kind) {
    return this.level.art.owned[cell] ?? this.level.art.kinds[kind];
  }

  // What is there for only some of those in a pane is drawn faint.
  drawThings(game, group) {
    const { pen } = this;
    const share = (amount) => group.reduce((sum, actor) => sum + amount(actor), 0) / group.length;
    for (const [cell, thing] of game.things) {
      if (this.animation.moving.has(cell)) continue;
      const isIdle = ({ spawn = cell }) => thing.properties.saves === true && spawn !== cell;
      const presence = (actor) => (actor.used.has(cell) ? 0 : isIdle(actor) ? 0.55 : 1);
      pen.globalAlpha = thing.back > game.frame ? 0.15 : share(presence);
      const sunk = share(({ world }) => (world.plates.has(cell) && world.isIdle(thing.effect) ? 0.5 : 0));
      const [x, y] = [div(cell, this.height), this.height - 1 - (cell % this.height)];
      const box = group[0].world.topDown ? [x + sunk / 4, y + sunk / 4, 1 - sunk / 2, 1 - sunk / 2] : [x, y + sunk, 1, 1 - sunk];
      this.stamp(pen, this.spriteOf(cell, thing.name), ...box);
    }
    pen.globalAlpha = 1;
    if (game.ghosts.length) {
      const [x, y] = game.players[0].world.position(game.target);
      Object.assign(pen, { strokeStyle: "#fff", lineWidth: 1 / ART });
      pen.strokeRect(x, this.height - 1 - y, 1, 1);
    }
  }

  drawTrail({ trail, player, body }) {
    const { pen } = this;
    pen.fillStyle = this.level.art.players[player].colour;
    for (let frame = 0; frame < trail.length; frame += 2) {
      const [x, y] = this.place(trail[frame][0], trail[frame][1] + body.height / 2);
      pen.fillRect(x - 1 / ART, this.height - y - 1 / ART, 2 / ART, 2 / ART);
    }
  }

  // Calls `draw` with the origin at a point, which is in units, and at its copies across any wrap.
  drawAt(point, draw) {
    const { pen, level } = this;
    const [x, y] = this.place(...point);
    const copies = (axis, side) => (level.wrap.includes(axis) ? [-side, 0, side] : [0]);
    for (const dx of copies("x", this.width)) {
      for (const dy of copies("y", this.height)) {
        pen.save();
        pen.translate(x + dx, this.height - y - dy);
        draw(pen);
        pen.restore();
      }
    }
  }

  drawBody({ body, player, world, smarting }, alpha) {
    const standing = world.constants.height ?? TILE;
    const tall = (Math.ceil(standing / TILE) * body.height) / standing;
    const stamp = (behind, strength) =>
      this.drawAt([body.x - behind * (body.vx ?? 0), feetOf(body) - behind * (body.vy ?? 0)], (pen) => {
        pen.globalAlpha = alpha * strength;
        pen.scale(body.facing, 1);
        this.stamp(pen, this.level.art.players[player].sprite, -0.5, -tall, 1, tall);
      });
    // A dash leaves images behind it.
    const dashed = body.dashing && !body.dead ? world.constants.dash_frames - body.dashing : 0;
    for (const behind of [6, 4, 2]) if (behind <= dashed) stamp(behind, 0.5 - behind / 16);
    stamp(0, smarting % 12 > 5 ? 0.3 : 1);
  }
}
