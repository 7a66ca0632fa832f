// The levels that the page shows, and keeping them built.

import { state } from "./address.js";
import { seedAfter } from "./seeds.js";
import { ask } from "./server.js";

const MOST_AT_ONCE = 3; // Of a browser's six connections, the others are for looking.
const MOST_REMEMBERED = 300; // Fewer than the server keeps.

// A slot has the last good `level` for it, the `fault` of the newest build, and whether it is
// `waiting` for one. `miss` is the same for the nearest miss of the open level.
export const work = { grammar: null, fault: null, slots: [], miss: {}, seconds: null };
const remembered = new Map(); // The last good levels by their genomes, the oldest first.
let running = new AbortController();
let wanted = null;

// Whether its level is what the files and the choices give just now. No other may pass for that.
export const isCurrent = (slot) => Boolean(slot?.isFresh) && wanted !== null && !work.fault;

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

function remember(genome, level) {
  const key = JSON.stringify(genome);
  remembered.delete(key);
  remembered.set(key, level);
  if (remembered.size > MOST_REMEMBERED) remembered.delete(remembered.keys().next().value);
}

async function build(slot, genome, signal, onNews) {
  try {
    const level = await ask("/page/build", genome, signal);
    remember(genome, level);
    if (!signal.aborted) Object.assign(slot, { level, fault: null, waiting: false, isFresh: true });
  } catch (fault) {
    if (!signal.aborted) Object.assign(slot, { fault, waiting: false, isSettled: fault.kind === "unsatisfied" });
  }
  onNews();
}

// A picture stays only while it is an earlier one of the same seed.
function renewed(genome, revision, before) {
  const [identity, key] = [[genome.seed, genome.overrides], [revision, genome]].map((parts) => JSON.stringify(parts));
  const old = before.find((slot) => slot.identity === identity);
  if (old?.key === key && old.isSettled) return old; // It took long to find the lines to blame.
  return { identity, key, level: remembered.get(JSON.stringify(genome)) ?? old?.level, fault: old?.fault, waiting: true };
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
  const missed = state.relaxed && asked[state.open] ? { ...asked[state.open], blamed: [] } : null;
  if (wanted === (wanted = JSON.stringify([news.revision, asked, missed]))) return;
  running.abort();
  onStart();
  const { signal } = (running = new AbortController());
  work.slots = asked.map((genome) => renewed(genome, news.revision, work.slots));
  work.miss = missed ? renewed(missed, news.revision, [work.miss]) : {};
  const [start, { slots, miss }] = [performance.now(), work];
  const openSlot = slots[state.open];
  const urgency = (index) => 2 * (index === state.open) + state.picks.includes(index);
  const order = [...asked.keys()].filter((index) => slots[index].waiting).sort((a, b) => urgency(b) - urgency(a));
  const next = () => {
    const index = order.shift();
    return build(slots[index], asked[index], signal, onNews);
  };
  const findMiss = async () => {
    if (order[0] === state.open) await next();
    const { fault } = openSlot;
    if (signal.aborted) return;
    if (fault?.kind === "unsatisfied") return build(miss, { ...missed, blamed: fault.lines }, signal, onNews);
    Object.assign(miss, { waiting: false, fault: null });
    onNews();
  };
  const described = describe(signal, onNews);
  // The first has the machine to itself for a moment, as it is the one that the eye waits for.
  const first = miss.waiting ? findMiss() : order.length && next();
  const head = Promise.race([first, new Promise((resolve) => setTimeout(resolve, 300))]);
  const lane = async (_, number) => {
    await Promise.all([described, number ? head : first]);
    while (order.length && !signal.aborted && !work.fault) await next();
  };
  await Promise.all(Array.from({ length: Math.min(news.jobs, MOST_AT_ONCE) }, lane));
  if (signal.aborted) return;
  for (const slot of slots.filter(({ waiting }) => waiting)) Object.assign(slot, { waiting: false, fault: null });
  work.seconds = (performance.now() - start) / 1000;
  onNews();
}

// No level is current until the next `keepBuilt` has started again.
export function forget() {
  wanted = null;
}
