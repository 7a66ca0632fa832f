// Making elements. Text only ever goes in as text, as it may come from a stranger's grammar.

export const byId = (id) => document.getElementById(id);

// `name` is a tag, then any classes: "button.small". Children that are null or false are left out.
export function make(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes.filter(Boolean));
  element.append(...children.filter((child) => child || child === 0));
  return element;
}

export function press(button, pressed) {
  button.setAttribute("aria-pressed", pressed);
  return button;
}

// Leaves alone a field that is being typed in.
export function fill(field, value) {
  if (!field.matches("input:focus:not([type=range])")) field.value = value;
}

// For an SVG path. Points are in shares of a picture's width and height.
export const pathOf = (polygons) => polygons.map((points) => `M${points.join("L")}Z`).join("");

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
