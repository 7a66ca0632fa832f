// The menu of formats. Only a format knows whether it can hold a level, so each is tried while the
// menu is open. One that works is then ready to save, and one that doesn't gives its reason.

import { byId, make } from "./dom.js";
import { tell } from "./faults.js";
import { ask } from "./server.js";

const formats = await (await fetch("/page/formats")).json();
const [opener, menu, note] = ["download", "formats", "format-note"].map(byId);
let level = null;
let tried = new Map(); // By format: the `file`, or the `fault`.
let [trying, wanted, pointedAt] = [null, null, null];

function itemFor({ name, title }) {
  const item = make("button.once", { name, onclick: () => choose(name) }, title, make("small", {}, name));
  item.onpointerenter = item.onfocus = () => show((pointedAt = name));
  return item;
}

byId("format-list").append(...[...new Set(formats.map(({ group }) => group))].map((label) =>
  make("section", {}, make("h2", {}, label), ...formats.filter(({ group }) => group === label).map(itemFor))));
const items = [...menu.querySelectorAll("button")];
const order = [...formats].sort((a, b) => a.is_slow - b.is_slow).map(({ name }) => name);
const isOpen = () => menu.matches(":popover-open");

function show() {
  for (const item of items) {
    const { file, fault } = tried.get(item.name) ?? {};
    item.dataset.state = file ? "ready" : fault ? "unsuited" : item.name === wanted ? "wanted" : "untried";
  }
  const { file, fault } = tried.get(pointedAt) ?? {};
  note.textContent = file ? `${file.name}\n${file.note}`
    : fault ? fault.text.replace(/^error: /, "")
    : pointedAt ? "Finding out whether this format suits the level…" : "Point at a grey format to see why it doesn't suit this level.";
  opener.textContent = wanted ? "Writing…" : "Download";
}

function save(file) {
  const href = URL.createObjectURL(file.blob);
  make("a", { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  menu.hidePopover();
  if (file.note) tell({ text: `note on ${file.name}: ${file.note}` });
}

async function attempt(format, signal) {
  try {
    const { blob, headers } = await ask(`/page/${level.id}/file/${format}`, null, signal);
    const [name, note] = ["Name", "Note"].map((part) => decodeURIComponent(headers.get(`X-File-${part}`)));
    return { file: { blob, name, note } };
  } catch (fault) {
    return { fault };
  }
}

// One at a time, and the one that the user is waiting for first.
async function tryNext() {
  const format = wanted ?? (isOpen() ? order.find((name) => !tried.has(name)) : null);
  show();
  if (trying?.format === format) return;
  trying?.stop.abort();
  trying = format ? { format, stop: new AbortController() } : null;
  if (!trying) return;
  const { signal } = trying.stop;
  const outcome = await attempt(format, signal);
  if (signal.aborted) return;
  tried.set(format, outcome);
  trying = null;
  if (format === wanted) {
    wanted = null;
    if (outcome.file) save(outcome.file);
    else if (!isOpen()) tell(outcome.fault);
  }
  tryNext();
}

function choose(format) {
  const { file, fault } = tried.get(format) ?? {};
  if (fault) return;
  wanted = file ? null : format;
  if (file) save(file);
  tryNext();
}

// `current` is null unless the level is the one that the grammar and the choices now give.
export function showDownloads(current) {
  Object.assign(opener, { disabled: !current, title: current ? "" : "There is no up-to-date level to download" });
  if (level?.id === current?.id) return;
  const lost = wanted;
  trying?.stop.abort();
  [level, tried, trying, wanted] = [current, new Map(), null, null];
  menu.hidePopover();
  show();
  if (lost) tell({ text: `warning: the ${lost} file wasn't saved, as its level was closed or changed first` });
}

menu.addEventListener("toggle", () => {
  // A limit that was reached, or a studio that was away, may not stand in the way again.
  for (const [format, { fault }] of tried) if (fault && fault.kind !== "input") tried.delete(format);
  pointedAt = null;
  tryNext();
});
