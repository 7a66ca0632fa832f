// What stands beside the picture: the report, why a cell is as it is, or what a step did.

import { change, state } from "./address.js";
import { counted, make, press } from "./dom.js";
import { lockOn, toggleLock } from "./locks.js";
import { mark } from "./stage.js";

const UNTOUCHED = {
  land: "No rule changed it: this is the land as it was.",
  map: "No rule changed it: this is the map that the level starts from.",
  "": "No rule left a tile here, so it is air.",
};

const FATES = { covered: "written over", halved: "removed, as its other half was lost" };

function outlining(element, outline) {
  if (!outline) return element;
  element.onpointerover = (event) => {
    event.stopPropagation();
    mark("hover", outline);
  };
  element.onpointerleave = () => mark("hover");
  return element;
}

function lockButton(part, label, text = "Lock") {
  if (!part || state.relaxed) return null;
  const onclick = () => toggleLock(state.open, part, label);
  const title = "Keep this as it is in every child, when you breed";
  return press(make("button.small.lock.once", { onclick, title }, text), Boolean(lockOn(state.open, part)));
}

function source({ parts: [before, step, after] }) {
  return make("code", {}, before, make("mark", {}, step), after);
}

function link({ rule, values, line, box, outline }) {
  const given = Object.entries(values).map(([name, value]) => `${name} = ${value}`);
  const note = make("span.faint", {}, ` ${given.join(", ")}`);
  const name = make("span.name", { title: given.join("\n") }, make("b", {}, rule), note);
  const head = make("div.row", {}, name, lockButton(box, rule), make("span.where", {}, line.place));
  return outlining(make("li.link", {}, head, source(line)), outline);
}

const placeOf = (at) => `(${at.slice(0, at[2] ? 3 : 2).join(", ")})`;
const placeLink = (at) => make("span.place", { onclick: () => change({ at }) }, placeOf(at));

function reason([text, message, at]) {
  return make("span.reason", {}, "Otherwise ", make("mark", {}, text), " fails", at && " at ", at && placeLink(at), `: ${message}`);
}

function story({ solver, chain, mirrored }) {
  const isShown = chain.some((other) => JSON.stringify(other.line) === JSON.stringify(solver?.line));
  const line = solver?.line && !isShown && source(solver.line);
  return [
    solver && make(`p.solver.${solver.outcome}`, {}, solver.says, line, ...(solver.reasons ?? []).map(reason)),
    mirrored && make("p.faint", {}, "This is a mirrored copy."),
    make("ol", {}, ...chain.map(link).reverse()),
  ];
}

function write(entry) {
  const { value, fate, step, box, chain, solver, outline } = entry;
  const rule = chain.at(-1).rule;
  if (fate !== "here") {
    const summary = make("summary", {}, value, make("span.faint", {}, ` by ${rule}, ${FATES[fate] ?? solver.outcome}`));
    return outlining(make("details.write", { open: solver?.outcome === "dropped" }, summary, ...story(entry)), outline);
  }
  const goTo = step && make("button.small", { onclick: () => change({ step }), title: "See the level just after this step" }, `Step ${step}`);
  const head = make("div.row", {}, make("b", {}, value), goTo, lockButton(box, rule));
  return outlining(make("div.write", {}, head, ...story(entry)), outline);
}

export function whyPanel({ position, tile, traits, entity, ground, regions, writes, unlisted }, canLock) {
  const close = make("button.small", { onclick: () => change({ at: null }), ariaLabel: "Close" }, "×");
  const title = make("h3", {}, entity ?? tile.replace(/[[{].*/s, ""), make("span.faint", {}, ` at ${position.join(", ")}`));
  const here = writes.filter(({ fate }) => fate === "here").sort((a, b) => (b.layer === "entity") - (a.layer === "entity"));
  const others = writes.filter(({ fate }) => fate !== "here");
  const region = ({ id, outline }) => outlining(make("li.row", {}, make("span", {}, `in the region ${id}`), lockButton(id, id)), outline);
  const parts = [
    make("div", {}, make("div.row", {}, title, close), make("p.faint", {}, entity ? "" : traits.join(", "))),
    regions.length > 0 && make("ul", {}, ...regions.map(region)),
    ...here.map(write),
    !writes.some(({ layer, fate }) => layer === "tile" && fate !== "left out") && make("p.faint", {}, UNTOUCHED[ground]),
    others.length > 0 && make("h2", {}, "Also written here"),
    ...others.map(write),
    unlisted > 0 && make("p.faint", {}, `and ${unlisted} more`),
  ].filter(Boolean);
  for (const button of parts.flatMap((part) => [...part.querySelectorAll(".lock")])) button.disabled = !canLock;
  return parts;
}

export function stepPanel(account, step) {
  if (!account) return [make("h3", {}, "Before any rule")];
  const title = make("h3", {}, `Step ${step}`, make("span.faint", {}, ` in the stage ${account.stage}`));
  return [title, make("div.write", {}, ...story(account))];
}

// A tick is only for a line that was judged, and holds, in a level that is up to date.
function verdict({ text, ok, fails, judged, missing, count, violations }, isFresh) {
  if (!isFresh) return make("li.verdict", {}, make("code", {}, text));
  const outcome = ok ? "holds" : fails ? "fails" : judged ? "dropped" : "idle";
  const note = !judged ? ` not judged: ${missing}` : outcome === "dropped" && " a preference, not met";
  const places = (message) => violations.filter(([other, at]) => other === message && at).map(([, at]) => at);
  const item = (message) => make("li", {}, message, ...places(message).flatMap((at) => [" ", placeLink(at)]));
  const items = [...new Set(violations.map(([message]) => message))].map(item);
  const more = count > violations.length && make("li", {}, `and ${count - violations.length} more`);
  return make(`li.verdict.${outcome}`, {}, make("code", {}, text), make("span.faint", {}, note), make("ul", {}, ...items, more));
}

function players(rows) {
  const kinds = Object.keys(rows[0].nearest);
  const duel = rows.length > 1;
  const line = (tag, cells) => make("tr", {}, ...cells.map((cell) => make(tag, {}, `${cell ?? "–"}`)));
  const figures = (player, index) =>
    [index + 1, ...kinds.map((kind) => player.nearest[kind]), ...(duel ? [player.nearest_opponent, player.first_to] : [])];
  const heading = line("th", ["player", ...kinds, ...(duel ? ["opponent", "first to"] : [])]);
  return make("div.wide", {}, make("table", {}, heading, ...rows.map((player, index) => line("td", figures(player, index)))));
}

export function reportPanel(level, isFresh) {
  return [
    make("p", {}, "Click the level to see which rules put each thing there."),
    level.requirements.length > 0 && make("h2", {}, "Requirements"),
    make("ul", {}, ...level.requirements.map((line) => verdict(line, isFresh))),
    ...(level.players.length ? [make("h2", {}, "Frames to the nearest"), players(level.players)] : []),
    make("h2", {}, isFresh ? "This level" : "The last level that was built"),
    make("p", {}, `${level.size.join(" × ")}, in ${counted(level.drafts, "draft")}`, make("br"), level.words),
    isFresh && level.code && make("p", {}, make("code", {}, `levelc build ${level.code}`)),
  ];
}
