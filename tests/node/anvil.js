// Reads saves with prismarine-provider-anvil. The argument is a JSON file with a list of
// {regions, version, cells}, and this prints each cell's block, with its properties, and biome.
// It opens region files for writing, so give it copies.
const { readFileSync } = require('fs')
const { Anvil } = require('prismarine-provider-anvil')
const { Vec3 } = require('vec3')

async function read ({ regions, version, cells }) {
  const anvil = new (Anvil(version))(regions)
  const biomes = require('minecraft-data')(version).biomes
  const chunks = {}
  const found = []
  for (const [x, y, z] of cells) {
    const chunk = chunks[[x >> 4, z >> 4]] ??= await anvil.load(x >> 4, z >> 4)
    const at = new Vec3(x & 15, y, z & 15)
    const block = chunk.getBlock(at)
    const states = Object.entries(block.getProperties()).map(pair => pair.join('=')).sort()
    found.push([block.name + (states.length ? `[${states}]` : ''), biomes[chunk.getBiome(at)].name])
  }
  await anvil.close()
  return found
}

Promise.all(JSON.parse(readFileSync(process.argv[2])).map(read))
  .then(found => console.log(JSON.stringify(found)))
