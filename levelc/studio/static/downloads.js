// The menu of formats.

import { byId, make } from "./dom.js";
import { tell } from "./faults.js";
import { ask } from "./server.js";

const GROUPS = {
  "To share": { png: "Picture", html: "Page to play", gif: "Animation of the steps", json: "Whole level", txt: "Text map" },
  "Editors and engines": { tmx: "Tiled", tmj: "Tiled, JSON", ldtk: "LDtk", mario: "Mario AI Framework" },
  Terrain: { heightmap: "16-bit PNG", raw: "16-bit RAW", glb: "glTF mesh" },
  Blocks: { schem: "Schematic", schem3: "Schematic, version 3", nbt: "Structure", vox: "MagicaVoxel", chronicle: "Chronicle" },
  "Regions and facts": {
    blueprint: "Labelled plan", dot: "Graph of connections", graph: "Graph of regions",
    mcg: "Semantic map for mcg", pddl: "Planning problem", asp: "Facts for clingo",
  },
};
const menu = byId("download");
const optionFor = ([name, title]) => new Option(`${title} (${name})`, name);
const lists = Object.entries(GROUPS).map(([label, group]) => make("optgroup", { label }, ...Object.entries(group).map(optionFor)));
const options = lists.flatMap((list) => [...list.children]);
menu.append(make("option", { value: "", hidden: true }, "Download"), ...lists);

export function showDownloads(level) {
  menu.disabled = !level;
  menu.onchange = () => download(level, menu.value);
  for (const option of options) option.disabled = !level?.formats.includes(option.value);
}

async function download(level, format) {
  [menu.value, menu.options[0].text] = ["", "Writing…"];
  menu.blur(); // Or the next arrow key would choose a format.
  try {
    const { blob, headers } = await ask(`/page/${level.id}/file/${format}`);
    const href = URL.createObjectURL(blob);
    make("a", { href, download: decodeURIComponent(headers.get("X-File-Name")) }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    tell(null);
  } catch (fault) {
    tell(fault);
  }
  menu.options[0].text = "Download";
}
