// Favourites, and asking for their children.

import { CLOSED, change, state } from "./address.js";
import { byId, counted } from "./dom.js";
import { tell } from "./faults.js";
import { genomes, inForce, isCurrent, nameOf, work } from "./levels.js";
import { hasTroubledLock, locksInForce, nameOfLock } from "./locks.js";
import { ask } from "./server.js";

let running = null;
const picks = () => state.picks.filter((index) => work.slots[index]);

// Its locks stay, and come back into force with its star.
export function togglePick(index) {
  const others = state.picks.filter((other) => other !== index);
  change({ picks: others.length < state.picks.length ? others : [...others, index] });
}

// For when a new page has no place for some locks.
export function leftBehind(names) {
  const text = `warning: ${counted(names.length, "lock")} stayed behind: ${names.join(", ")}`;
  return names.length ? [`${text}\n  = hint: the browser's Back button returns there`] : [];
}

// The favourites stay at the head of the next generation, and so do their locks.
async function breed() {
  const [chosen, all, parameters] = [picks(), genomes(), inForce(state.parameters)];
  const parents = chosen.map((index) => ({ ...all[index], overrides: work.slots[index].level.overrides })); // As they were used.
  const count = Math.max(3, state.count - parents.length);
  const sent = (lock) => ({ parent: chosen.indexOf(lock.index), part: lock.part, mark: lock.mark ?? "", name: nameOfLock(lock) });
  const asked = { parents, parameters, count, seed: `${Math.random()}`, locks: locksInForce().map(sent) };
  const kept = locksInForce();
  change(CLOSED);
  const { signal } = (running = new AbortController());
  tell(null);
  try {
    const children = await ask("/page/breed", asked, signal);
    // What the user has set is kept apart, so that it can still be changed.
    const own = (genome) => Object.entries(genome.parameters).filter(([name]) => !(name in parameters));
    const entry = (genome, index) =>
      ({ ...genome, parameters: Object.fromEntries(own(genome)), isParent: index < parents.length });
    const brood = [...parents, ...children].map(entry);
    const locks = kept.map((lock) => ({ ...lock, index: chosen.indexOf(lock.index) }));
    const isKept = ({ index, mark }) => kept.some((lock) => lock.index === index && lock.mark === mark);
    const warnings = leftBehind(state.locks.filter((lock) => !isKept(lock)).map(nameOfLock));
    const open = chosen.includes(state.open) ? chosen.indexOf(state.open) : null;
    running = null;
    change({ brood, locks, picks: [...new Set(locks.map((lock) => lock.index))], open, relaxed: false }, true);
    if (children.length < count) {
      warnings.push(`warning: only ${children.length} of ${count} children were new${locks.length ? " and kept every lock" : ""}`);
    }
    if (warnings.length) tell({ text: warnings.join("\n") });
  } catch (fault) {
    running = null;
    tell(signal.aborted ? null : fault);
  }
}

export const isBreeding = () => running !== null;
export const stopBreeding = () => running?.abort();

export function showBreeding() {
  const chosen = picks();
  const unbuilt = chosen.filter((index) => !isCurrent(work.slots[index]));
  const failed = unbuilt.filter((index) => !work.slots[index].waiting);
  const hint = "Star your favourites. To keep a part, open a level, click it and lock it.";
  const name = (index) => `${nameOf(index)}${failed.includes(index) ? " (not built)" : ""}`;
  byId("picked").textContent = chosen.map(name).join(", ") || hint;
  const obstacle = !chosen.length ? "Star a level first"
    : unbuilt.length ? "Every favourite must be built first"
    : hasTroubledLock() ? "A lock can't be kept" : "";
  const textContent = running ? "Stop" : chosen.length ? `Breed from ${chosen.length}` : "Breed";
  Object.assign(byId("breed"), { textContent, disabled: !running && Boolean(obstacle), title: running ? "" : obstacle });
  byId("unbreed").hidden = !state.brood;
}

byId("breed").onclick = () => (running ? stopBreeding() : breed());
