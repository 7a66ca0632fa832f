// The banner that shows the error that matters most just now, and the levels' warnings.

import { CLOSED, change, state } from "./address.js";
import { byId, make } from "./dom.js";
import { isCurrent, nameOf, work } from "./levels.js";

let told = null;
let shown = null;

// Show what came of something that the user asked for, until they dismiss it. null clears it.
export function tell(fault) {
  told = fault?.kind === "offline" ? null : fault; // The status tells of that while it lasts.
  change({});
}

// It was about levels that are now being replaced.
export function forgetTold() {
  told = null;
}

function failure() {
  if (work.fault) return { text: work.fault.text };
  const isOpen = Boolean(work.slots[state.open]);
  // An old error stays only until a new level arrives, so that the banner doesn't blink.
  const hasNews = work.slots.some((slot) => !slot.waiting);
  const index = isOpen ? state.open : work.slots.findIndex((slot) => slot.fault && !(slot.waiting && hasNews));
  const { fault, waiting } = (work.miss.fault ? work.miss : work.slots[index]) ?? {};
  if (!fault) return null;
  const show = () => change({ ...CLOSED, open: index, relaxed: true, tab: "inspect", overlays: ["violations"] }, true);
  const offers = fault.kind === "unsatisfied" && !state.relaxed;
  const isAlone = !isOpen && work.slots.some((slot) => !slot.fault && !slot.waiting);
  const whole = isAlone ? fault.text.replace("error:", () => `error in ${nameOf(index)}:`) : fault.text;
  const text = whole.replace(/\n.*= hint: to see it, .*/, ""); // The button does that.
  return { text, action: offers && ["Show the nearest miss", show], isOld: waiting };
}

// Those of the levels in view. One that only some of them have says which.
function warnings() {
  const open = work.slots[state.open] && (state.relaxed ? work.miss : work.slots[state.open]);
  const hasNews = work.slots.some(isCurrent);
  const isShown = (slot) => isCurrent(slot) || (slot.waiting && !slot.fault && (open || !hasNews));
  const slots = (open ? [open] : work.slots).filter((slot) => slot.level && !work.fault && isShown(slot));
  return [...new Set(slots.flatMap(({ level }) => level.warnings))].map((warning) => {
    const having = slots.filter(({ level }) => level.warnings.includes(warning));
    const names = () => `warning in ${having.map((slot) => nameOf(work.slots.indexOf(slot))).join(", ")}:`;
    return { text: having.length < slots.length ? warning.replace("warning:", names) : warning, isOld: !having.some(isCurrent) };
  });
}

export function showFault() {
  const answer = told && { text: told.text, action: ["Dismiss", () => tell(null)] };
  const notices = [answer, failure(), ...warnings()].filter(Boolean);
  const [text, action] = [notices.map((notice) => notice.text).join("\n"), notices[0]?.action];
  byId("fault").hidden = !text;
  byId("fault").classList.toggle("stale", notices.every(({ isOld }) => isOld));
  byId("fault-action").hidden = !action;
  if (action) [byId("fault-action").textContent, byId("fault-action").onclick] = action;
  if (!text || shown === (shown = text)) return;
  byId("fault").classList.toggle("warning", !/^error/m.test(text));
  const line = (words) => {
    const [kind] = words.match(/^(error|warning|note)/) ?? [];
    return kind ? make(`b.${kind}`, {}, `${words}\n`) : `${words}\n`;
  };
  byId("fault-text").replaceChildren(...text.split("\n").map(line));
}
