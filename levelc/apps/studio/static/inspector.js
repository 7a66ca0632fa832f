// One level: its picture and the controls round it, or its player.

import { CLOSED, change, state } from "./address.js";
import { togglePick } from "./breeding.js";
import { byId, counted, make, press } from "./dom.js";
import { showDownloads } from "./downloads.js";
import { tell } from "./faults.js";
import { isCurrent, nameOf, work } from "./levels.js";
import { outlinesIn } from "./locks.js";
import { reportPanel, stepPanel, whyPanel } from "./panel.js";
import { ask } from "./server.js";
import { mark, onPoint, showPicture, showWhole } from "./stage.js";

const OVERLAYS = { routes: "Routes", territory: "Territory", regions: "Regions", rooms: "Rooms", repairs: "Solver", violations: "Violations" };
const CORNERS = ["se", "sw", "nw", "ne"];
const RUN_MS = 220;
const RUN_STOPS = 80;

// The answer to the newest question. One is asked at a time, so a dragged slider keeps up.
class Question {
  constructor(verb, onAnswer = () => {}) {
    Object.assign(this, { verb, onAnswer, answered: null, answer: null, wanted: null, busy: false });
  }

  async pose(level, look) {
    this.wanted = level && look ? JSON.stringify([level.id, look]) : null;
    if (!this.wanted) this.answer = this.answered = null;
    if (this.busy || this.wanted === this.answered) return;
    const asked = this.wanted;
    this.busy = true;
    // The server may have let go of a level that is out of date.
    const complain = (fault) => void (isCurrent(shownSlot()) && current().id === level.id && tell(fault));
    const answer = await ask(`/page/${level.id}/${this.verb}`, look).catch(complain);
    if (this.wanted) {
      Object.assign(this, { answered: asked, answer, look, level });
      await this.onAnswer(answer);
    }
    this.busy = false;
    showInspector();
  }
}

const picture = new Question("picture", (answer) => showPicture(answer ? URL.createObjectURL(answer.blob) : picture.level.thumbnail));
const [why, account] = [new Question("why"), new Question("step")];
let opened = null;
let described = [];
let running = null;

const shownSlot = () => (state.relaxed ? work.miss : work.slots[state.open]);
const current = () => shownSlot()?.level;
const stepOf = (level) => (state.step !== null && state.step <= level.steps ? state.step : null);

function goToStep(step) {
  const last = current()?.steps ?? 0;
  change({ step: step > last ? null : Math.max(0, step), at: null });
}

const stepBy = (count) => current() && goToStep((stepOf(current()) ?? current().steps + 1) + count);

function run(wanted) {
  running = clearInterval(running);
  if (!wanted) return;
  const stride = Math.ceil(current().steps / RUN_STOPS);
  running = setInterval(() => picture.busy || stepBy(stride), RUN_MS);
  goToStep(stepOf(current()) ?? 0);
}

function showTools(level) {
  for (const button of byId("overlays").children) {
    button.disabled = !level?.overlays.includes(button.name);
    button.hidden = button.disabled && ["rooms", ...(level?.heights ? ["routes", "territory"] : [])].includes(button.name);
    press(button, !button.disabled && state.overlays.includes(button.name));
  }
  byId("solid").hidden = !level?.heights;
  byId("timeline").style.visibility = level ? "" : "hidden";
  if (!level) return;
  if (level.heights) {
    const [min, max] = level.heights;
    const value = Math.max(min, Math.min(max, state.height ?? level.cut ?? max));
    Object.assign(byId("slice"), { min, max, value, usual: level.cut ?? max });
    byId("slice-value").value = value === max ? "all" : `y ≤ ${value - 1 + level.bottom}`;
    press(byId("from-above"), state.view === "top");
  }
  // The slider's last place is the finished level, with its overlays.
  const step = stepOf(level);
  if (step === null) run(false);
  Object.assign(byId("step"), { max: level.steps + 1, value: step ?? level.steps + 1 });
  byId("step-value").value = step === null ? counted(level.steps, "step") : `step ${step} of ${level.steps}`;
  byId("step-value").style.width = `${9 + 2 * `${level.steps}`.length}ch`; // So that the slider keeps its length.
  byId("step-run").textContent = running ? "❚❚" : "▶";
}

function lookAt(level) {
  const { view } = state;
  const height = state.height ?? level.cut; // An indoor level starts with its roof off.
  return { step: stepOf(level), ...(level.heights && { view, height }) };
}

function showWorkbench(level) {
  const look = level && lookAt(level);
  const overlays = Object.keys(OVERLAYS).filter((n) => state.overlays.includes(n) && level?.overlays.includes(n));
  picture.pose(level, { ...look, overlays });
  why.pose(level, state.at && { view: look?.view, at: state.at });
  account.pose(level, look?.step !== null && { view: look?.view, step: look?.step });
  byId("stage").classList.toggle("waiting", picture.busy);
  byId("stage").classList.toggle("flat", !level?.heights);
  mark("cell", why.answer?.outline);
  mark("step", account.answer?.outline);
  showTools(level);
  const locked = state.relaxed || look?.step !== null ? [] : outlinesIn(state.open, "outline");
  mark("lock", locked);
  const isFresh = isCurrent(shownSlot());
  const canLock = isFresh && !state.relaxed && why.level?.id === level?.id;
  byId("panel").classList.toggle("stale", !isFresh);
  const parts = [level?.id, isFresh, canLock, why.answer, account.answered, JSON.stringify([state.locks, locked])];
  if (parts.every((part, index) => part === described[index])) return;
  described = parts;
  const panel = why.answer ? whyPanel(why.answer, canLock)
    : account.answered ? stepPanel(account.answer, account.look.step)
    : level ? reportPanel(level, isFresh) : [];
  byId("panel").replaceChildren(...panel.filter(Boolean));
  mark("hover");
}

// Unless they are needed for typing, for a menu or for a slider that is moved by key.
function handKeysToPlayer(event) {
  const needs = event ? "input:not([type=range]), select" : "input, select";
  if (!document.activeElement.matches(needs) && !byId("player").hidden) byId("player").contentWindow.focus();
}

// The frame holds the server's error in place of a player.
function refused(frame) {
  change({ tab: "inspect" });
  ask(frame.src).catch(tell);
}

function showPlayer(level) {
  const old = byId("player");
  const address = level ? `/page/${level.id}/file/html` : "";
  if ((old.getAttribute("src") ?? "") === address) return;
  // A new frame, as giving the old one another address would add to the browser's history.
  const frame = make("iframe", { id: "player", title: old.title, hidden: !level, ...(level && { src: address }) });
  frame.onload = () => {
    if (!level) return;
    if (!frame.contentWindow.levelc) return refused(frame);
    handKeysToPlayer();
    frame.contentWindow.addEventListener("keydown", (event) => event.key === "Escape" && close());
  };
  old.replaceWith(frame);
}

function noticeOf({ level, waiting }) {
  if (waiting && !work.fault) {
    const task = state.relaxed ? "Finding the nearest miss…" : "Building…";
    return level ? `${task} This is the one from before.` : task;
  }
  if (level) return "Out of date: this is the last level that was built.";
  return state.relaxed ? "No nearest miss was found." : "No level was built.";
}

export function showInspector() {
  const slot = work.slots[state.open];
  const level = slot ? current() : null;
  byId("inspector").hidden = !slot;
  byId("grid").hidden = Boolean(slot);
  if (opened !== (opened = JSON.stringify([slot?.identity, state.relaxed, Boolean(level)]))) {
    run(false);
    showWhole();
    picture.answered = null;
    showPicture(level?.thumbnail);
  }
  const plays = state.tab === "play" && Boolean(level) && !level.unplayable;
  byId("workbench").hidden = plays;
  showPlayer(plays ? level : null);
  showWorkbench(plays ? null : level);
  const isFresh = Boolean(slot) && isCurrent(shownSlot());
  showDownloads(isFresh ? level : null);
  if (!slot) return;
  byId("inspector").classList.toggle("stale", !isFresh);
  const notice = byId("notice");
  const holder = byId(plays ? "bar" : "stage");
  if (notice.parentNode !== holder) holder.append(notice);
  notice.textContent = isFresh ? "" : noticeOf(shownSlot());
  notice.className = shownSlot().waiting && !work.fault ? "busy" : "bad";
  byId("title").textContent = byId("title").title = `${nameOf(state.open)}${state.relaxed ? ", the nearest miss" : ""}`;
  press(byId("pick"), state.picks.includes(state.open));
  press(byId("tab-inspect"), !plays);
  press(byId("tab-play"), plays);
  Object.assign(byId("tab-play"), { disabled: !level || Boolean(level.unplayable), title: level?.unplayable ?? "" });
}

function close() {
  change(CLOSED, true);
}

function turn(by) {
  change({ view: CORNERS[(Math.max(0, CORNERS.indexOf(state.view)) + by + 4) % 4] });
}

byId("overlays").append(...Object.entries(OVERLAYS).map(([name, title]) => {
  const onclick = () => {
    const others = state.overlays.filter((other) => other !== name);
    change({ overlays: others.length < state.overlays.length ? others : [...others, name], step: null });
  };
  return make("button", { name, onclick }, title);
}));
onPoint(async (point) => {
  const level = current();
  if (!level || point.some((share) => share < 0 || share > 1)) return change({ at: null });
  run(false);
  const found = await ask(`/page/${level.id}/why`, { ...lookAt(level), point }).catch(tell);
  if (current() === level) change({ at: found?.at ?? null });
});
addEventListener("pointerup", (event) => setTimeout(handKeysToPlayer, 0, event));
byId("close").onclick = close;
byId("pick").onclick = () => togglePick(state.open);
for (const tab of ["inspect", "play"]) byId(`tab-${tab}`).onclick = () => change({ tab });
byId("turn-left").onclick = () => turn(-1);
byId("turn-right").onclick = () => turn(1);
byId("from-above").onclick = () => change({ view: state.view === "top" ? "se" : "top" });
byId("slice").oninput = ({ target }) => change({ height: Number(target.value) === target.usual ? null : Number(target.value) });
byId("step").oninput = ({ target }) => goToStep(Number(target.value));
byId("step-back").onclick = () => stepBy(-1);
byId("step-on").onclick = () => stepBy(1);
byId("step-run").onclick = () => {
  run(!running);
  showInspector();
};
addEventListener("change", ({ target }) => target.matches("select") && !byId("player").hidden && byId("player").contentWindow.focus());
addEventListener("keydown", (event) => {
  if (byId("inspector").hidden || event.altKey || event.metaKey || event.ctrlKey) return;
  if (document.querySelector(":popover-open")) return;
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (event.key === "Escape") state.at ? change({ at: null }) : close();
  else if (by && !byId("workbench").hidden && !event.target.matches("input, select")) stepBy(by);
});
