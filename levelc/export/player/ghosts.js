// The compiler's routes, and ghosts that take them by pressing the same keys.

// The proved route from a spawn to a cell, in the form of a level's JSON, or null.
function routeTo(level, player, cell) {
  const { moves, legs, ends } = level.routes;
  const chain = [];
  for (let leg = ends[player][cell] ?? -1; leg >= 0; leg = legs[leg][0]) chain.push(legs[leg]);
  if (!chain.length) return null;
  const at = (number) => [div(number, level.size[1]), number % level.size[1], 0];
  const route = { start: at(level.spawns[player]), end: at(cell), frames: 0, inputs: [], uses: [] };
  for (const [, move, used] of chain.reverse()) {
    route.inputs.push(...moves[move]);
    for (const [frames] of moves[move]) route.frames += frames;
    if (used >= 0) route.uses.push([route.frames, at(used)]);
  }
  return route;
}

class Ghost {
  constructor(level, route, player = 0) {
    Object.assign(this, { level, route, player, frame: 0, world: new Surroundings(level) });
    this.body = this.world.bodyIn(this.world.cell(...route.start));
    this.inputs = route.inputs.flatMap(([frames, ...input]) => Array(frames).fill(input));
    this.uses = [...(route.uses ?? [])];
    this.used = new Set();
    this.trail = [[this.body.x, this.body.y]];
    this.done = !this.inputs.length;
  }

  // Its clock runs on after the route has ended.
  step() {
    const { body, world } = this;
    world.clock += 1;
    if (this.done) return;
    const used = body.cells().map((at) => world.cell(...at)).filter((cell) => world.plates.has(cell) && body.canPress());
    used.sort((a, b) => byName(this.kindIn(a), this.kindIn(b)));
    while (this.uses.length && this.uses[0][0] <= this.frame) used.push(world.cell(...this.uses.shift()[1]));
    if (used.length) body.undergo(() => used.forEach((cell) => this.use(cell)));
    if (!body.dead) body.step(...this.inputs[this.frame++]);
    if (!body.dead) this.trail.push([body.x, body.y]);
    this.done = body.dead || this.frame === this.inputs.length;
  }

  kindIn(cell) {
    return this.level.entities.find((entity) => entity.cell === cell)?.kind;
  }

  use(cell) {
    const { level, world } = this;
    if (world.open(cell)) return;
    const effect = level.kinds.find((kind) => kind.name === this.kindIn(cell))?.effect ?? {};
    if (world.use(effect) && (effect.gives || effect.costs)) this.used.add(cell);
  }

  finish() {
    while (!this.done) this.step();
    return this;
  }
}

// Where the feet are at the start and after each frame, until the body dies.
function replay(level, route) {
  return new Ghost(level, route).finish().trail;
}
