// Drawing the game. A level too large to see whole scrolls, and splits if the players part.

const ART = 16; // Pixels to a cell, in the sheet.
const CHUNK = 32; // Cells a side, of the parts of the level that are drawn once and kept.
const SMALLEST = 15; // Pixels to a cell, below which a level scrolls.
const ROWS_SHOWN = 17;
const MAP_CELLS = 260; // The most that the map shows across.

class Screen {
  chunks = new Map();
  panes = [];
  centres = [];
  showsMap = false;

  constructor(canvas, level, sheet) {
    Object.assign(this, { canvas, level, sheet, pen: canvas.getContext("2d") });
    [this.width, this.height] = level.size;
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
      const ease = (old, axis) => old + (wanted[axis] - old) * 0.14;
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
      this.drawThings(game, pane.group);
      for (const ghost of game.ghosts) this.drawTrail(ghost);
      for (const ghost of game.ghosts) this.drawBody(ghost, 0.6);
      for (const player of game.playing) this.drawBody(player, player.dead ? player.dead / 60 : 1);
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

  // What is there for only some of those in a pane is drawn faint.
  drawThings(game, group) {
    const { pen, level } = this;
    const share = (amount) => group.reduce((sum, actor) => sum + amount(actor), 0) / group.length;
    const put = (sprite, cell, alpha) => {
      pen.globalAlpha = alpha;
      this.stamp(pen, sprite, div(cell, this.height), this.height - 1 - (cell % this.height), 1, 1);
    };
    for (const [key, sprite] of Object.entries(level.art.changing)) {
      const cell = Number(key);
      const presence = ({ world }) =>
        world.opened.has(cell) ? 0 : world.traitsOfTile[level.grid[cell]].size ? 1 : 0.25;
      put(sprite, cell, share(presence));
    }
    for (const [cell, thing] of game.things) {
      const isIdle = ({ spawn = cell }) => thing.properties.saves === true && spawn !== cell;
      const presence = (actor) => (actor.used.has(cell) ? 0 : isIdle(actor) ? 0.55 : 1);
      const there = thing.back > game.frame ? 0.15 : share(presence);
      put(level.art.owned[cell] ?? level.art.kinds[thing.name], cell, there);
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

  drawBody({ body, player }, alpha) {
    const { pen, level } = this;
    const [x, y] = this.place(body.x, body.y);
    const tall = Math.ceil(body.height / TILE);
    const copies = (axis, side) => (level.wrap.includes(axis) ? [-side, 0, side] : [0]);
    for (const dx of copies("x", this.width)) {
      for (const dy of copies("y", this.height)) {
        pen.save();
        pen.globalAlpha = alpha;
        pen.transform(body.facing, 0, 0, 1, x + dx, this.height - y - dy);
        this.stamp(pen, level.art.players[player].sprite, -0.5, -tall, 1, tall);
        pen.restore();
      }
    }
  }
}
