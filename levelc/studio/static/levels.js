// The levels that the page shows, and keeping them built.

import { state } from "./address.js";
import { ask } from "./server.js";

const MOST_AT_ONCE = 3; // Of a browser's six connections, the others are for looking.

// A slot has the last `level` that was built in it, the `fault` of the newest build, and whether
// it is `waiting` for one. `miss` is the same for the nearest miss of the open level.
export const work = { grammar: null, fault: null, slots: [], miss: {}, seconds: null };
let running = new AbortController();
let wanted = null;

export function seedAfter(seed, steps) {
  if (/^[-+]?\d+$/.test(seed)) return `${BigInt(seed) + BigInt(steps)}`;
  const [, stem, number = 1] = seed.match(/^(.*?)(?: ([1-9]\d{0,8}))?$/s);
  return Number(number) + steps > 1 ? `${stem} ${Number(number) + steps}` : stem;
}

// One that the grammar has lost, perhaps for a moment, stays in the address.
export function inForce(parameters) {
  const known = (name) => work.grammar?.parameters.some((other) => other.name === name) ?? true;
  return Object.fromEntries(Object.entries(parameters ?? {}).filter(([name]) => known(name)));
}

export function genomes() {
  const seeds = () => Array.from({ length: state.count }, (_, n) => ({ seed: seedAfter(state.seed, n) }));
  return (state.brood ?? seeds()).map((genome) => ({
    seed: genome?.seed,
    parameters: inForce({ ...genome?.parameters, ...state.parameters }),
    overrides: genome?.overrides ?? [],
  }));
}

export function nameOf(index) {
  if (!state.brood) return `Seed ${seedAfter(state.seed, index)}`;
  const parents = state.brood.filter((genome) => genome?.isParent).length;
  return index < parents ? `Parent ${index + 1}` : `Child ${index + 1 - parents}`;
}

async function build(slot, genome, signal, onNews) {
  try {
    const level = await ask("/page/build", genome, signal);
    if (!signal.aborted) Object.assign(slot, { level, fault: null, waiting: false });
  } catch (fault) {
    if (!signal.aborted) Object.assign(slot, { fault, waiting: false });
  }
  onNews();
}

async function describe(signal, onNews) {
  try {
    const grammar = await ask("/page/grammar", { parameters: inForce(state.parameters) }, signal);
    if (!signal.aborted) Object.assign(work, { grammar, fault: null });
  } catch (fault) {
    if (!signal.aborted) work.fault = fault;
  }
  onNews();
}

// Start again if the files or the choices have changed, giving up whatever is being built.
export async function keepBuilt(news, onStart, onNews) {
  const asked = genomes();
  const missed = state.relaxed ? asked[state.open] : null;
  if (wanted === (wanted = JSON.stringify([news.revision, asked, missed]))) return;
  running.abort();
  onStart();
  const { signal } = (running = new AbortController());
  // A picture stays only while it is an earlier one of the same seed.
  const identity = ({ seed, overrides }) => JSON.stringify([seed, overrides]);
  const renewed = (genome, before) => {
    const old = before.find((slot) => slot.identity === identity(genome));
    return { identity: identity(genome), level: old?.level, fault: old?.fault, waiting: true };
  };
  work.slots = asked.map((genome) => renewed(genome, work.slots));
  work.miss = missed ? renewed(missed, [work.miss]) : {};
  const [start, { slots }] = [performance.now(), work];
  const order = [...asked.keys()].sort((a, b) => (b === state.open) - (a === state.open));
  const next = () => {
    const index = order.shift();
    return build(slots[index], asked[index], signal, onNews);
  };
  const described = describe(signal, onNews);
  // The first has the machine to itself for a moment, as it is the one that the eye waits for.
  const first = missed ? build(work.miss, { ...missed, relaxed: true }, signal, onNews) : next();
  const head = Promise.race([first, new Promise((resolve) => setTimeout(resolve, 300))]);
  const lane = async (_, number) => {
    await Promise.all([described, number ? head : first]);
    while (order.length && !signal.aborted && !work.fault) await next();
  };
  await Promise.all(Array.from({ length: Math.min(news.jobs, MOST_AT_ONCE) }, lane));
  if (signal.aborted) return;
  for (const slot of slots) slot.waiting = false;
  work.seconds = (performance.now() - start) / 1000;
  onNews();
}

// So that the next `keepBuilt` starts again.
export function forget() {
  wanted = null;
}
