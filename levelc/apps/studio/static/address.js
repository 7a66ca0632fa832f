// All that the user has chosen. It lives in the address, so links, reloads and Back keep it.

const MOST_LEVELS = 48;
const VIEWS = ["se", "sw", "nw", "ne", "top"];
const whole = (text) => (/^-?\d{1,9}$/.test(text) ? Number(text) : null);
const list = (text) => text.split(",").filter(Boolean);
const wholes = (text) => list(text).map(whole).filter((n) => n !== null);
const isLock = (lock) => Number.isInteger(lock?.index) && Boolean(lock.part);

// For each key: its default, and how to read it.
const KEYS = {
  seed: ["1", (text) => text.trim() || "1"],
  count: [12, (text) => Math.max(1, Math.min(MOST_LEVELS, whole(text) ?? 12))],
  open: [null, whole],
  tab: ["inspect", (text) => (text === "play" ? text : "inspect")],
  relaxed: [false, (text) => text === "true"],
  overlays: [[], list],
  view: ["se", (text) => (VIEWS.includes(text) ? text : "se")],
  height: [null, whole],
  step: [null, (text) => (whole(text) >= 0 ? whole(text) : null)],
  at: [null, (text) => (wholes(text).length === 3 ? wholes(text) : null)],
  picks: [[], wholes],
};

// Besides those: `parameters` that are set, by name; the `brood`, if bred levels are shown in
// place of seeds; and `locks`, as locks.js describes them.
export const state = {};
export const CLOSED = { open: null, relaxed: false, step: null, at: null };
let onChange = () => {};
let writing = Promise.resolve();

async function piped(bytes, transform) {
  const stream = new Blob([bytes]).stream().pipeThrough(transform);
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

async function pack(value) {
  const bytes = await piped(JSON.stringify(value), new CompressionStream("deflate"));
  const text = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return text.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

async function unpack(text) {
  const plain = atob(text.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = Uint8Array.from(plain, (char) => char.charCodeAt(0));
  return JSON.parse(new TextDecoder().decode(await piped(bytes, new DecompressionStream("deflate"))));
}

// Returns whether all of it could be read.
async function read() {
  const query = new URLSearchParams(location.hash.slice(1));
  const found = { parameters: {}, brood: null, locks: [] };
  let isWhole = true;
  for (const [key, [usual, parse]] of Object.entries(KEYS)) {
    found[key] = query.has(key) ? parse(query.get(key)) : usual;
  }
  const set = [...query].filter(([key]) => key.startsWith("D."));
  found.parameters = Object.fromEntries(set.map(([key, value]) => [key.slice(2), value]));
  try {
    const [brood, locks] = query.has("bred") ? await unpack(query.get("bred")) : [null, []];
    Object.assign(found, { brood: brood && [...brood].slice(0, 2 * MOST_LEVELS), locks: locks.filter(isLock) });
    isWhole = found.locks.length === locks.length;
  } catch {
    isWhole = false;
  }
  Object.assign(state, found);
  return isWhole;
}

async function write({ parameters, brood, locks, ...plain }, isNewPage) {
  const changed = Object.entries(plain).filter(([key, value]) => `${value}` !== `${KEYS[key][0]}`);
  const set = Object.entries(parameters).map(([name, value]) => [`D.${name}`, value]);
  const query = new URLSearchParams([...changed, ...set]);
  if (brood || locks.length) query.set("bred", await pack([brood, locks]));
  const address = `${query}` ? `#${query}`.replaceAll("%2C", ",") : location.pathname;
  history[isNewPage ? "pushState" : "replaceState"](null, "", address);
}

// With `isNewPage`, Back undoes it.
export function change(changes, isNewPage = false) {
  const now = { ...Object.assign(state, changes) };
  // Safari refuses more than 100 in ten seconds. The next that it takes holds everything.
  writing = writing.then(() => write(now, isNewPage)).catch(() => {});
  onChange(true);
}

// The callback is told whether the address could be read.
export async function followAddress(callback) {
  onChange = callback;
  addEventListener("popstate", async () => {
    document.activeElement?.blur(); // A field that is being typed in isn't filled.
    onChange(await read());
  });
  onChange(await read());
}
