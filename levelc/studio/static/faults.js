// The banner that shows the error or the warnings that matter most just now.

import { change, state } from "./address.js";
import { byId, make } from "./dom.js";
import { nameOf, work } from "./levels.js";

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

function foremost() {
  if (work.fault) return { text: work.fault.text };
  if (told) return { text: told.text, action: ["Dismiss", () => tell(null)] };
  const isOpen = Boolean(work.slots[state.open]);
  // An old error stays only until a new level arrives, so that the banner doesn't blink.
  const hasNews = work.slots.some((slot) => !slot.waiting);
  const index = isOpen ? state.open : work.slots.findIndex((slot) => slot.fault && !(slot.waiting && hasNews));
  const fault = work.miss.fault ?? work.slots[index]?.fault;
  if (fault) {
    const show = () => change({ open: index, relaxed: true, tab: "inspect", overlays: ["violations"] }, true);
    const offers = fault.kind === "unsatisfied" && !state.relaxed;
    const isAlone = !isOpen && work.slots.some((slot) => !slot.fault && !slot.waiting);
    const whole = isAlone ? fault.text.replace("error:", () => `error in ${nameOf(index)}:`) : fault.text;
    const text = whole.replace(/\n.*= hint: to see it, .*/, ""); // The button does that.
    return { text, action: offers && ["Show the nearest miss", show] };
  }
  const warnings = (isOpen ? [work.slots[index]] : work.slots).flatMap((s) => s.level?.warnings ?? []);
  return warnings.length ? { text: [...new Set(warnings)].join("\n") } : null;
}

export function showFault() {
  const { text, action } = foremost() ?? {};
  byId("fault").hidden = !text;
  byId("fault-action").hidden = !action;
  if (action) [byId("fault-action").textContent, byId("fault-action").onclick] = action;
  if (!text || shown === (shown = text)) return;
  byId("fault").classList.toggle("warning", text.startsWith("warning"));
  const line = (words) => (/^(error|warning)/.test(words) ? make("b", {}, `${words}\n`) : `${words}\n`);
  byId("fault-text").replaceChildren(...text.split("\n").map(line));
}
