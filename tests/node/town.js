// Reads the same chunks of a save and of its changed copy with prismarine-provider-anvil.
//
// The argument is a JSON file with {version, saves, chunks: [x0, z0, x1, z1], out}. Both grids go to
// `out` as 16-bit numbers in the order of x, y, z, from a section below those that differ to one
// above. The rest is printed. It opens region files for writing, so give it copies.
const fs = require('fs')
const nbt = require('prismarine-nbt')
const { Anvil } = require('prismarine-provider-anvil')
const BitArray = require('prismarine-chunk/src/pc/common/BitArrayNoSpan')

const { version, saves, chunks: [x0, z0, x1, z1], out } = JSON.parse(fs.readFileSync(process.argv[2]))
const registry = require('prismarine-registry')(version)
const Block = require('prismarine-block')(registry)

// Palettes are looked up here, as the library's chunks hide an invalid state behind a valid one.
function describe (name, properties) {
  const kind = registry.blocksByName[name]
  if (!kind) return { name, properties, valid: false, boxes: [[0, 0, 0, 1, 1, 1]] }
  let valid = Object.keys(properties).length === kind.states.length
  let state = 0
  for (const { name, type, values, num_values: count } of kind.states) {
    const known = type === 'bool' ? ['true', 'false'] : (values || [...Array(count).keys()]).map(String)
    valid &&= known.includes(properties[name])
    state = state * count + Math.max(0, known.indexOf(properties[name]))
  }
  return { name, properties, valid, boxes: Block.fromStateId(kind.minStateId + state, 0).shapes }
}

const palette = []
const numbers = new Map()
function numberOf ({ Name, Properties = {} }) {
  const key = Name + Object.entries(Properties).sort()
  if (!numbers.has(key)) numbers.set(key, palette.push(describe(Name.replace('minecraft:', ''), Properties)) - 1)
  return numbers.get(key)
}
numberOf({ Name: 'minecraft:air' })

async function chunksIn (folder) {
  const anvil = new (Anvil(version))(folder)
  const found = []
  for (let x = x0; x <= x1; x++) {
    for (let z = z0; z <= z1; z++) {
      const raw = fs.existsSync(anvil.regionFileName(x, z)) && await anvil.loadRaw(x, z)
      if (raw) found.push({ ...nbt.simplify(raw), x, z })
    }
  }
  await anvil.close()
  return found
}

function sectionsOf (chunks) {
  return new Map(chunks.flatMap(({ x, z, sections }) => sections.filter(section => section.block_states)
    .map(({ Y: y, block_states: { palette, data } }) => [`${x},${y},${z}`, { x, y, z, data, states: palette.map(numberOf) }])))
}

function differ (one, other) {
  return String(one?.states) !== String(other.states) || one.data?.length !== other.data?.length ||
    one.data?.some(([high, low], n) => high !== other.data[n][0] || low !== other.data[n][1])
}

function gridOf (sections, low, [width, height, depth]) {
  const grid = new Uint16Array(width * height * depth)
  for (const { x, y, z, data, states } of sections.values()) {
    if (y < low || 16 * (y - low) >= height) continue
    const cells = states.length > 1 && BitArray.fromLongArray(data, Math.max(4, Math.ceil(Math.log2(states.length))))
    for (let n = 0; n < 4096; n++) {
      const at = ((16 * (x - x0) + (n & 15)) * height + 16 * (y - low) + (n >> 8)) * depth + 16 * (z - z0) + (n >> 4 & 15)
      grid[at] = states[cells ? cells.get(n) : 0]
    }
  }
  return Buffer.from(grid.buffer)
}

async function main () {
  const chunks = await Promise.all(saves.map(save => chunksIn(save + '/region')))
  const mobs = await Promise.all(saves.map(save => chunksIn(save + '/entities')))
  const [before, after] = chunks.map(sectionsOf)
  const layers = [...after].filter(([key, section]) => differ(before.get(key), section)).map(([, { y }]) => y)
  const low = Math.max(-4, Math.min(...layers) - 1)
  const size = [x1 - x0 + 1, Math.max(...layers) + 2 - low, z1 - z0 + 1].map(count => 16 * count)
  fs.writeFileSync(out, Buffer.concat([before, after].map(sections => gridOf(sections, low, size))))
  const pieces = chunks[0].flatMap(chunk => Object.values(chunk.structures?.starts ?? {})).flatMap(start => start.Children ?? [])
  console.log(JSON.stringify({
    origin: [16 * x0, 16 * low, 16 * z0],
    size,
    palette,
    blockEntities: chunks.map(list => list.flatMap(chunk => chunk.block_entities ?? [])),
    mobs: mobs.map(list => list.flatMap(chunk => chunk.Entities ?? [])),
    houses: pieces.filter(piece => /village.*(houses|town_centers)/.test(piece.pool_element?.location)).map(piece => piece.BB)
  }))
}

main()
