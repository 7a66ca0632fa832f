// Locks, and whether each still holds what it held when it was made.
// A lock has the `index` of its level, its `part`, a `label`, and the server's `mark` of its cells.

import { CLOSED, change, state } from "./address.js";
import { byId, make } from "./dom.js";
import { tell } from "./faults.js";
import { isCurrent, nameOf, work } from "./levels.js";
import { ask } from "./server.js";

let asked = null;
let survey = { held: new Map(), clashes: [] };
let shown = null;
const keyOf = (id, part) => JSON.stringify([id, part]);
export const nameOfLock = ({ label, index }) => `${label} of ${nameOf(index)}`;

// A part is a region's id, or two corners.
export function lockOn(index, part) {
  return state.locks.find((lock) => lock.index === index && `${lock.part}` === `${part}` && !hasLapsed(lock));
}

function unlock(lock) {
  change({ locks: state.locks.filter(({ index, part }) => index !== lock.index || `${part}` !== `${lock.part}`) });
}

export async function toggleLock(index, part, label) {
  if (lockOn(index, part)) return unlock({ index, part });
  const { identity, level } = work.slots[index];
  const found = await ask("/page/locks", { locks: [{ id: level.id, part }] }).catch(tell);
  if (!found?.locks[0].mark || work.slots[index]?.identity !== identity) return;
  unlock({ index, part }); // One that has lapsed.
  const locks = [...state.locks, { index, part, label, mark: found.locks[0].mark }];
  change({ locks, picks: [...new Set([...state.picks, index])] });
}

// Undefined until the server has looked at the level that is shown.
const keyOfLock = ({ index, part }) => keyOf(work.slots[index]?.level?.id, part);
const heldBy = (lock) => survey.held.get(keyOfLock(lock));
const hasLapsed = (lock) => Boolean(heldBy(lock)) && heldBy(lock).mark !== lock.mark;
const isOn = ({ index }) => Boolean(work.slots[index]) && state.picks.includes(index);

// Asks again if the locks, their levels or the view have changed.
export async function keepSurveyed(onNews) {
  const built = state.locks.filter(({ index }) => work.slots[index]?.level);
  const locks = built.map(({ index, part }) => ({ id: work.slots[index].level.id, part }));
  const question = JSON.stringify([locks, state.view, built.map(({ mark }) => !mark)]);
  if (asked === (asked = question) || !locks.length) return;
  const complain = (fault) => built.every(({ index }) => isCurrent(work.slots[index])) && tell(fault);
  const found = await ask("/page/locks", { locks, view: state.view }).catch(complain);
  if (!found || asked !== question) return;
  const keys = locks.map(({ id, part }) => keyOf(id, part));
  survey = {
    held: new Map(keys.map((key, number) => [key, found.locks[number]])),
    clashes: found.clashes.map(([first, second, reason]) => [[keys[first], keys[second]], reason]),
  };
  // An older address has no marks, and its locks take their cells as they are found.
  const marked = (lock) => ({ ...lock, mark: lock.mark ?? heldBy(lock)?.mark ?? undefined });
  if (state.locks.every(({ mark }) => mark)) onNews();
  else change({ locks: state.locks.map(marked) });
}

// Why breeding can't keep a lock, if it can't.
function troubleWith(lock) {
  if (!isOn(lock)) return null;
  if (hasLapsed(lock)) {
    const what = heldBy(lock).mark ? "these cells have changed" : "this part is gone";
    return `No longer applies: ${what}. Undo the change, or remove the lock.`;
  }
  for (const other of state.locks.filter((other) => other !== lock && isOn(other) && !hasLapsed(other))) {
    const clash = survey.clashes.find(([keys]) => [lock, other].every((one) => keys.includes(keyOfLock(one))));
    if (clash) return `Clashes with ${nameOfLock(other)}: ${clash[1]}.`;
  }
  return null;
}

export const locksInForce = () => state.locks.filter(isOn);
export const hasTroubledLock = () => state.locks.some(troubleWith);

// `which` is outline or small_outline.
export function outlinesIn(index, which) {
  const own = locksInForce().filter((lock) => lock.index === index && !hasLapsed(lock));
  return own.flatMap((lock) => heldBy(lock)?.[which] ?? []);
}

function rowOf(lock) {
  const trouble = troubleWith(lock);
  const off = work.slots[lock.index] ? "Off until its level is starred again." : "Off while its level isn't shown.";
  return { name: nameOfLock(lock), kind: trouble ? "troubled" : isOn(lock) ? "" : "off", note: trouble ?? (!isOn(lock) && off) };
}

export function showLocks() {
  const rows = state.locks.map(rowOf);
  if (shown === (shown = JSON.stringify([state.locks, rows]))) return;
  byId("locks").replaceChildren(...rows.map(({ name, kind, note }, number) => {
    const lock = state.locks[number];
    const show = () => work.slots[lock.index] && change({ ...CLOSED, open: lock.index, tab: "inspect" }, true);
    const remove = make("button.small", { title: "Remove this lock", ariaLabel: `Unlock ${name}`, onclick: () => unlock(lock) }, "×");
    return make(`li.${kind}`, {}, make("button.name", { title: "Show it", onclick: show }, name), remove, note && make("small", {}, note));
  }));
}
