// The large picture: zooming, dragging, clicking, and marks over it.

import { byId, pathOf } from "./dom.js";

const DRAG = 4; // Pixels that the pointer may move in a click.
const MOST_ZOOM = 80;
const [stage, sheet, picture] = ["stage", "sheet", "picture"].map(byId);
let zoom = 1; // 1 shows it whole.
let centre = [0.5, 0.5]; // Points are in shares of the picture's width and height.
let size = [1, 1];

function lay() {
  const room = [stage.clientWidth, stage.clientHeight];
  const natural = [picture.naturalWidth || 1, picture.naturalHeight || 1];
  const scale = zoom * Math.min(room[0] / natural[0], room[1] / natural[1]);
  if (!scale) return;
  size = natural.map((side) => side * scale);
  centre = centre.map((at, axis) => {
    const margin = Math.min(0.5, room[axis] / size[axis] / 2);
    return Math.max(margin, Math.min(1 - margin, at));
  });
  const [left, top] = centre.map((at, axis) => `${Math.round(room[axis] / 2 - at * size[axis])}px`);
  Object.assign(sheet.style, { left, top, width: `${size[0]}px`, height: `${size[1]}px` });
  sheet.classList.toggle("enlarged", scale * devicePixelRatio > 1.4);
}

function pointOf(event) {
  const { x, y } = sheet.getBoundingClientRect();
  return [(event.clientX - x) / size[0], (event.clientY - y) / size[1]];
}

export function showWhole() {
  [zoom, centre] = [1, [0.5, 0.5]];
}

// With no address, the stage is empty.
export async function showPicture(address) {
  if (picture.src.startsWith("blob:")) URL.revokeObjectURL(picture.src);
  sheet.hidden = !address;
  if (!address) return;
  picture.src = address;
  await picture.decode().catch(() => {}); // Another has taken its place.
  lay();
}

// `name` is cell, step, hover or lock.
export function mark(name, polygons = []) {
  byId(`mark-${name}`).setAttribute("d", pathOf(polygons));
}

export function onPoint(callback) {
  let dragged = false;
  stage.onclick = (click) => dragged || callback(pointOf(click));
  stage.onpointerdown = (down) => {
    if (down.button) return;
    const start = centre;
    dragged = false;
    stage.setPointerCapture(down.pointerId);
    stage.onpointermove = (move) => {
      const by = [move.clientX - down.clientX, move.clientY - down.clientY];
      if (!(dragged ||= Math.hypot(...by) > DRAG)) return;
      centre = start.map((at, axis) => at - by[axis] / size[axis]);
      lay();
    };
    stage.onlostpointercapture = () => (stage.onpointermove = null);
  };
}

stage.addEventListener("wheel", (event) => {
  event.preventDefault();
  const [point, before] = [pointOf(event), zoom];
  const turn = event.deltaY * (event.ctrlKey || event.deltaMode ? 0.02 : 0.002);
  zoom = Math.max(1, Math.min(MOST_ZOOM, zoom * Math.exp(-Math.max(-0.5, Math.min(0.5, turn)))));
  centre = centre.map((at, axis) => point[axis] + ((at - point[axis]) * before) / zoom);
  lay();
}, { passive: false });
new ResizeObserver(lay).observe(stage);
