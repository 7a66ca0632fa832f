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

// A runner keeps moving when something that it uses changes its physics.
function motionOf(body) {
  const names = ["vx", "vy", "aloft", "airJumps", "dashed", "dashing"].filter((name) => name in body);
  return Object.fromEntries(names.map((name) => [name, body[name]]));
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

  step() {
    const { level, world } = this;
    while (this.uses.length && this.uses[0][0] <= this.frame) {
      const cell = world.cell(...this.uses.shift()[1]);
      if (!world.open(cell)) {
        const entity = level.entities.find((other) => other.cell === cell);
        const effect = level.kinds.find((kind) => kind.name === entity?.kind)?.effect ?? {};
        if (world.use(effect) && (effect.gives || effect.costs)) this.used.add(cell);
      }
      this.body = Object.assign(world.bodyAt(this.body.x, this.body.y), motionOf(this.body));
    }
    this.body.step(...this.inputs[this.frame++]);
    const dies = this.body.isDead();
    if (!dies) this.trail.push([this.body.x, this.body.y]);
    this.done = dies || this.frame === this.inputs.length;
  }
}

// Where the feet are at the start and after each frame, until the body dies.
function replay(level, route) {
  const ghost = new Ghost(level, route);
  while (!ghost.done) ghost.step();
  return ghost.trail;
}
