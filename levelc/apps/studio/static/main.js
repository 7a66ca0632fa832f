// The page is drawn from two things: the user's choices, and the work of building.

import { change, followAddress, state } from "./address.js";
import { isBreeding, showBreeding, stopBreeding } from "./breeding.js";
import "./clicks.js";
import { byId, counted } from "./dom.js";
import { forgetTold, showFault, tell } from "./faults.js";
import { showGrid } from "./grid.js";
import { showInspector } from "./inspector.js";
import { forget, keepBuilt, work } from "./levels.js";
import { keepSurveyed, showLocks } from "./locks.js";
import { showParameters } from "./parameters.js";
import { followChanges } from "./server.js";

let news = null; // From the server, while it is there.

function status() {
  const waiting = work.slots.filter((slot) => slot.waiting).length;
  const failed = work.slots.filter((slot) => slot.fault).length;
  if (!news) return ["bad", "not connected"];
  if (work.fault) return ["bad", work.slots.some((s) => s.level) ? "levels are out of date" : "no levels yet"];
  if (isBreeding()) return ["busy", "breeding…"];
  if (waiting) return ["busy", `building ${work.slots.length - waiting + 1} of ${work.slots.length}…`];
  if (work.miss.waiting) return ["busy", "finding the miss…"];
  if (failed) return ["bad", `${failed} of ${work.slots.length} failed`];
  return ["ready", `${counted(work.slots.length, "level")} in ${work.seconds?.toFixed(1)} s`];
}

// Whatever was asked about the levels before no longer holds.
function outdate() {
  stopBreeding();
  if (work.slots.length) forgetTold();
}

function draw() {
  if (news) keepBuilt(news, outdate, draw);
  // A level that now meets its requirements has no miss to show.
  const open = work.slots[state.open];
  if (state.relaxed && open && !open.waiting && !open.fault && !work.fault) return change({ relaxed: false });
  const name = work.grammar?.name ?? news?.file ?? "";
  document.title = `${name} · levelc studio`;
  byId("name").textContent = name;
  byId("summary").textContent = work.grammar?.summary ?? "";
  [byId("status").className, byId("status").textContent] = status();
  showParameters(work.grammar?.parameters ?? []);
  showFault();
  showGrid();
  showBreeding();
  showLocks();
  keepSurveyed(draw);
  showInspector();
}

await followAddress((isWhole) => {
  if (isWhole) draw();
  else tell({ text: "warning: the bred levels in this address are cut short or damaged" });
});
followChanges((latest) => {
  if (!(news = latest)) forget();
  draw();
});
