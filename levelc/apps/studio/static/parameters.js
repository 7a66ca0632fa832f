// A slider, a menu or a field for each of the grammar's parameters.

import { change, state } from "./address.js";
import { byId, fill, make } from "./dom.js";

const SETTLE_MS = 70;
let rows = [];

// One drag of a slider is one step for Back.
function set(name, value, isNewPage = true) {
  const { [name]: _, ...others } = state.parameters;
  change({ parameters: value === null ? others : { ...others, [name]: value } }, isNewPage);
}

function rowFor({ name, comment, options, percent, ...range }, index) {
  const figure = (share) => share && Number((share * (percent ? 100 : 1)).toFixed(6));
  const [low, high, step] = [range.low, range.high, range.step].map(figure);
  const id = `parameter-${index}`;
  const isRange = step !== undefined;
  const field = options
    ? make("select", { id, name }, ...options.map((option) => new Option(option, option)))
    : make(`input.value.${isRange ? "number" : ""}`, { id, name, spellcheck: false });
  field.onchange = () => set(name, field.value);
  // A hundredth of the range is fine enough for a hand. The field takes any value.
  const notch = step < 1 ? Math.max(step, 10 ** Math.floor(Math.log10((high - low) / 100))) : step;
  const slider = isRange && make("input", { type: "range", min: low, max: high, step: notch, ariaLabel: name });
  let [timer, isFresh] = [null, true];
  if (slider) {
    slider.onfocus = slider.onpointerdown = () => (isFresh = true);
    slider.oninput = () => {
      field.value = `${Number(slider.value).toFixed(6).replace(/\.?0+$/, "")}${percent ? "%" : ""}`;
      clearTimeout(timer);
      timer = setTimeout(() => {
        timer = null;
        set(name, field.value, isFresh);
        isFresh = false;
      }, SETTLE_MS);
    };
  }
  const reset = make("button.small", { title: "Use the grammar's default", ariaLabel: `Reset ${name}` }, "↺");
  reset.onclick = () => set(name, null);
  const label = make("label", { htmlFor: id }, name);
  const row = make("div.parameter", {}, label, reset, field, slider, comment && make("small", {}, comment));
  const update = (usual) => {
    const isSet = Object.hasOwn(state.parameters, name);
    const value = isSet ? state.parameters[name] : usual;
    row.classList.toggle("set", isSet);
    field.title = value; // Which may be too long for it.
    if (timer) return;
    fill(field, value);
    if (slider) slider.value = parseFloat(value);
  };
  return { row, update };
}

export function showParameters(parameters) {
  // A control is made again only if it must be, or one that is being dragged would be lost.
  const before = rows;
  rows = parameters.map(({ default: _, ...parameter }, index) => {
    const shape = JSON.stringify(parameter);
    if (before[index]?.shape === shape) return before[index];
    const made = { ...rowFor(parameter, index), shape };
    if (before[index]) before[index].row.replaceWith(made.row);
    else byId("parameters").append(made.row);
    return made;
  });
  for (const { row } of before.slice(rows.length)) row.remove();
  byId("settings").hidden = !rows.length;
  rows.forEach(({ update }, index) => update(parameters[index].default));
}
