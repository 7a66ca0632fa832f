// Favourites, locks, and asking for their children.

import { CLOSED, change, state } from "./address.js";
import { byId, make } from "./dom.js";
import { tell } from "./faults.js";
import { genomes, inForce, nameOf, work } from "./levels.js";
import { ask } from "./server.js";

let running = null;
let shownLocks = null;
const without = (items, item) => items.filter((other) => other !== item);
const picks = () => state.picks.filter((index) => work.slots[index]);

export function togglePick(index) {
  if (!state.picks.includes(index)) return change({ picks: [...state.picks, index] });
  change({ picks: without(state.picks, index), locks: state.locks.filter((l) => l.index !== index) });
}

// A part is a region's id, or two corners.
export function lockOn(index, part) {
  return state.locks.find((lock) => lock.index === index && `${lock.part}` === `${part}`);
}

export function toggleLock(index, part, label) {
  if (lockOn(index, part)) return change({ locks: without(state.locks, lockOn(index, part)) });
  const locks = [...state.locks, { index, part, label }];
  change({ locks, picks: [...new Set([...state.picks, index])] });
}

// The favourites stay at the head of the next generation, and so do their locks.
async function breed() {
  const [chosen, all, parameters] = [picks(), genomes(), inForce(state.parameters)];
  const overrides = (index) => work.slots[index].level?.overrides ?? all[index].overrides; // As they were used.
  const parents = chosen.map((index) => ({ ...all[index], overrides: overrides(index) }));
  const locks = state.locks
    .filter((lock) => chosen.includes(lock.index))
    .map((lock) => ({ ...lock, index: chosen.indexOf(lock.index) }));
  const count = Math.max(3, state.count - parents.length);
  const asked = { parents, parameters, count, seed: `${Math.random()}` };
  asked.locks = locks.map(({ index, part }) => ({ parent: index, part }));
  const { signal } = (running = new AbortController());
  change(CLOSED);
  tell(null);
  try {
    const children = await ask("/page/breed", asked, signal);
    // What the user has set is kept apart, so that it can still be changed.
    const own = (genome) => Object.entries(genome.parameters).filter(([name]) => !(name in parameters));
    const entry = (genome, index) =>
      ({ ...genome, parameters: Object.fromEntries(own(genome)), isParent: index < parents.length });
    const brood = [...parents, ...children].map(entry);
    const kept = [...new Set(locks.map((lock) => lock.index))];
    const open = chosen.includes(state.open) ? chosen.indexOf(state.open) : null;
    running = null;
    change({ brood, locks, picks: kept, open, relaxed: false }, true);
    if (children.length < count) {
      tell({ text: `warning: only ${children.length} of ${count} children were new and kept every lock` });
    }
  } catch (fault) {
    running = null;
    tell(signal.aborted ? null : fault);
  }
}

export const isBreeding = () => running !== null;
export const stopBreeding = () => running?.abort();

export function showBreeding() {
  const count = picks().length;
  const hint = "Star your favourites. To keep a part, open a level, click it and lock it.";
  byId("picked").textContent = count ? picks().map(nameOf).join(", ") : hint;
  byId("breed").textContent = running ? "Stop" : count ? `Breed from ${count}` : "Breed";
  byId("breed").disabled = !count && !running;
  byId("unbreed").hidden = !state.brood;
  if (shownLocks === (shownLocks = JSON.stringify(state.locks))) return;
  const chip = ({ index, part, label }) => {
    const onclick = () => toggleLock(index, part, label);
    return make("button", { title: `Locked in ${nameOf(index)}. Click to unlock.`, onclick }, `${label} ×`);
  };
  byId("locks").replaceChildren(...state.locks.map(chip));
}

byId("breed").onclick = () => (running ? stopBreeding() : breed());
