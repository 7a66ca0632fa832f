// What the game tells a player about the things that they meet. It is all read from the level's rules.

const words = (name) => name.replaceAll("_", " ");
const capital = (text) => text[0].toUpperCase() + text.slice(1);
const listed = (parts, type = "conjunction") => new Intl.ListFormat("en-GB", { type }).format(parts);

// By the constant of the physics that grows. `key` gives the name of the player's key for an action.
const ABILITIES = {
  dash: (key) => `press ${key("dash")} to dash`,
  aimed_dash: () => "hold a direction to aim your dash",
  air_jumps: (key) => `press ${key("jump")} again in the air`,
  wall_jump: (key) => `press ${key("jump")} against a wall to kick off it`,
  wall_slide: () => "push against a wall to slide down it",
  ledge_grab: () => "push against a ledge to hang from it",
  crouch: (key) => `hold ${key("down")} to crouch`,
  drop: (key) => `press ${key("down")} to drop through a platform`,
  swim: (key) => `hold ${key("up")} to swim`,
  launch: () => "you jump higher",
  speed: () => "you move faster",
};

// For the abilities that have no key of their own.
function openingTip({ constants }, key) {
  const held = ["air_jumps", constants.wall_jump ? "wall_jump" : "wall_slide", "ledge_grab"].filter((name) => constants[name]);
  if (constants.aimed_dash && constants.dash) held.unshift("aimed_dash");
  return held.map((name) => `${capital(ABILITIES[name](key))}.`).join(" ");
}

// For a player who stands at a link, at a low gap on the side of the stick, or by something to dig.
function placeTip({ body, world, keyFor, hasDug }, side) {
  const link = body.link();
  if (link) {
    const { kind } = world.level.entities.find(({ cell }) => cell === world.cell(...link.at));
    const takesUp = !world.topDown && !body.cells().some((at) => world.ladder(...at)) && !body.wet(2);
    return `Press ${takesUp ? `${keyFor("up")} or ` : ""}${keyFor("use")} to enter the ${words(kind)}`;
  }
  if (world.topDown) return null;
  if (world.constants.crouch && side && !body.aloft && body.leans(side)) {
    const low = span(div(body.y, TILE), div(body.y + world.constants.crouch - 1, TILE));
    if (!low.some((row) => world.wall(body.columnBeside(side), row))) return capital(ABILITIES.crouch(keyFor));
  }
  return !hasDug && body.diggable(body.facing) ? `Press ${keyFor("dig")} to dig ahead of you` : null;
}

// A player sees things and not states, so this names whatever in the level changes a state.
function sourceOf(level, state) {
  const sources = level.kinds.filter(({ name, effect }) => {
    const changes = ["gives", "toggles", "sets", "clears"].some((how) => effect?.[how]?.includes(state));
    return changes && level.entities.some(({ kind }) => kind === name);
  });
  return sources.length ? listed(sources.map(({ name }) => `the ${words(name)}`), "disjunction") : words(state);
}

// Such as "the key", or "3 coins, and you have 1".
function shortfall({ level, values }, costs) {
  const lacking = [...new Set(costs)].flatMap((state) => {
    const [price, held] = [costs.filter((other) => other === state).length, values.get(state)];
    if (held >= price) return [];
    return [price > 1 ? `${price} ${words(state)} (you have ${held})` : sourceOf(level, state)];
  });
  return listed(lacking);
}

// What has become possible between two of a player's `Surroundings`.
function gainTip(name, before, after, key) {
  const { level } = after;
  const amount = ({ constants }, name) => (name === "aimed_dash" && !constants.dash ? 0 : constants[name]);
  const grew = (constant) => amount(after, constant) > amount(before, constant);
  const gains = Object.keys(ABILITIES).filter(grew).map((constant) => ABILITIES[constant](key));
  for (const [number, tile] of level.tiles.entries()) {
    if (!(tile.when?.length || tile.effect) || !level.grid.includes(number)) continue;
    const loses = (trait) => before.traitsOfTile[number].has(trait) && !after.traitsOfTile[number].has(trait);
    const costs = tile.effect?.costs ?? [];
    if (loses("solid")) gains.push(`you can pass “${words(tile.name)}”`);
    else if (loses("deadly")) gains.push(`“${words(tile.name)}” can't hurt you`);
    else if (shortfall(before, costs) && !shortfall(after, costs)) gains.push(`you can open “${words(tile.name)}”`);
  }
  return gains.length ? `${capital(words(name))}: ${listed(gains)}` : null;
}

// For a player who pushes against a cell, if something would get them through it.
function barrierTip(world, cell, key) {
  const { level, values } = world;
  const number = world.tileAt(cell);
  const tile = level.tiles[number];
  if (!tile || !world.traitsOfTile[number].has("solid")) return null;
  if (tile.effect && !world.doorAt(cell)) return null;
  let wants = shortfall(world, tile.effect?.costs ?? []);
  if (!wants && tile.effect && tile.mechanics?.single) return `Press ${key("use")} to open “${words(tile.name)}”`;
  if (!wants && tile.when?.length) {
    const opens = ({ name, most }) =>
      span(0, most).some((value) => !world.given(new Map(values).set(name, value)).traitsOfTile[number].has("solid"));
    const matter = level.states.filter(({ name }) => name in tile.when[0].state);
    const enough = matter.filter(opens);
    const sources = (states) => [...new Set(states.map(({ name }) => sourceOf(level, name)))];
    wants = enough.length ? listed(sources(enough), "disjunction") : listed(sources(matter));
  }
  return wants ? `To pass “${words(tile.name)}”, you need ${wants}` : null;
}

// For a player who stands at a lever or a shop.
function useTip(world, { name, effect }, key) {
  const wants = shortfall(world, effect.costs ?? []);
  return wants ? `To use the ${words(name)}, you need ${wants}` : `Press ${key("use")} to use the ${words(name)}`;
}
