// The grid of levels, and the controls for its seeds.

import { CLOSED, change, state } from "./address.js";
import { togglePick } from "./breeding.js";
import { byId, fill, make, press } from "./dom.js";
import { nameOf, seedAfter, work } from "./levels.js";

const COUNTS = [1, 4, 6, 12, 24, 48];
const cards = [];

function cardFor(index) {
  const image = make("img", { alt: "" });
  const open = make("button.open", { onclick: () => change({ ...CLOSED, open: index }, true) }, image);
  const star = make("button.star", { title: "A favourite, to breed from", ariaLabel: "Favourite" }, "★");
  star.onclick = () => togglePick(index);
  const [name, note] = [make("b"), make("span")];
  const card = make("article.card", {}, open, make("footer", {}, name, note, star));
  // The first picture gives the cards their shape. A long level gets a whole row.
  image.onload = () => {
    const shape = image.naturalWidth / image.naturalHeight;
    if (cards.find((other) => other.image.src)?.image !== image) return;
    byId("grid").style.setProperty("--shape", Math.max(0.8, Math.min(16, shape)));
    byId("grid").style.setProperty("--card-width", shape > 3.5 ? "100%" : "");
  };
  return { card, image, open, star, name, note };
}

export function showGrid() {
  while (cards.length > work.slots.length) cards.pop().card.remove();
  for (const [index, { level, fault, waiting }] of work.slots.entries()) {
    if (!cards[index]) byId("grid").append((cards[index] = cardFor(index)).card);
    const { card, image, open, star, name, note } = cards[index];
    if (!level) image.removeAttribute("src");
    else if (image.src !== level.thumbnail) image.src = level.thumbnail;
    const own = work.fault || waiting ? null : fault;
    name.textContent = open.ariaLabel = nameOf(index);
    note.textContent = note.title = own?.message ?? level?.words ?? (waiting ? "building…" : "");
    card.classList.toggle("waiting", waiting);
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
  change({ ...CLOSED, seed, brood: null, picks: [], locks: [] }, true);
}

byId("seed").onchange = (event) => showSeeds(event.target.value.trim() || "1");
byId("later").onclick = () => showSeeds(seedAfter(state.seed, state.count));
byId("earlier").onclick = () => {
  const isNear = Number(state.seed) > 1 && Number(state.seed) <= state.count;
  showSeeds(isNear ? "1" : seedAfter(state.seed, -state.count));
};
byId("unbreed").onclick = () => showSeeds(state.seed);
byId("count").onchange = (event) => change({ count: Number(event.target.value) });
