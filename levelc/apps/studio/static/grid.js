// The grid of levels, and the controls for its seeds.

import { CLOSED, change, state } from "./address.js";
import { leftBehind, togglePick } from "./breeding.js";
import { byId, fill, make, pathOf, press } from "./dom.js";
import { tell } from "./faults.js";
import { isCurrent, nameOf, work } from "./levels.js";
import { nameOfLock, outlinesIn } from "./locks.js";
import { seedAfter, seedBefore } from "./seeds.js";

const COUNTS = [1, 4, 6, 12, 24, 48];
const cards = [];

function cardFor(index) {
  const image = make("img", { alt: "" });
  const frame = byId("card-frame").content.firstElementChild.cloneNode(true);
  const outline = frame.firstElementChild;
  const open = make("button.open", { onclick: () => change({ ...CLOSED, open: index }, true) }, image, frame);
  const star = make("button.star", { title: "A favourite, to breed from", ariaLabel: "Favourite" }, "★");
  star.onclick = () => togglePick(index);
  const [name, note] = [make("b"), make("span")];
  const card = make("article.card", {}, open, make("footer", {}, name, note, star));
  // The first picture gives the cards their shape. A long level gets a whole row.
  image.onload = () => {
    const shape = image.naturalWidth / image.naturalHeight;
    frame.setAttribute("viewBox", `0 0 ${shape} 1`);
    outline.setAttribute("transform", `scale(${shape} 1)`);
    if (cards.find((other) => other.image.src)?.image !== image) return;
    byId("grid").style.setProperty("--shape", Math.max(0.8, Math.min(16, shape)));
    byId("grid").style.setProperty("--card-width", shape > 3.5 ? "100%" : "");
  };
  return { card, image, outline, open, star, name, note };
}

export function showGrid() {
  while (cards.length > work.slots.length) cards.pop().card.remove();
  for (const [index, { level, fault, waiting }] of work.slots.entries()) {
    if (!cards[index]) byId("grid").append((cards[index] = cardFor(index)).card);
    const { card, image, outline, open, star, name, note } = cards[index];
    if (!level) image.removeAttribute("src");
    else if (image.src !== level.thumbnail) image.src = level.thumbnail;
    const own = work.fault || waiting ? null : fault;
    const isStale = !isCurrent(work.slots[index]);
    name.textContent = name.title = open.ariaLabel = nameOf(index);
    const staleness = waiting && !work.fault ? "building…" : level ? "out of date" : "";
    note.textContent = note.title = own?.message ?? (isStale ? staleness : level.words);
    outline.setAttribute("d", pathOf(outlinesIn(index, "small_outline")));
    card.classList.toggle("stale", isStale);
    card.classList.toggle("failed", Boolean(own));
    card.classList.toggle("picked", state.picks.includes(index));
    press(star, state.picks.includes(index));
  }
  fill(byId("seed"), state.seed);
  byId("count").title = state.brood ? "How many the next generation has" : "How many to show";
  const counts = [...new Set([...COUNTS, state.count])];
  if (byId("count").length !== counts.length || byId("count").value !== `${state.count}`) {
    byId("count").replaceChildren(...counts.map((n) => new Option(n, n, false, n === state.count)));
  }
}

export function showSeeds(seed) {
  if (seed === state.seed && !state.brood) return;
  const [text] = leftBehind(state.locks.map(nameOfLock));
  change({ ...CLOSED, seed, brood: null, picks: [], locks: [] }, true);
  if (text) tell({ text });
}

byId("seed").onchange = (event) => showSeeds(event.target.value.trim() || "1");
byId("later").onclick = () => showSeeds(seedAfter(state.seed, state.count));
byId("earlier").onclick = () => showSeeds(seedBefore(state.seed, state.count));
byId("unbreed").onclick = () => showSeeds(state.seed);
byId("count").onchange = (event) => change({ count: Number(event.target.value) });
