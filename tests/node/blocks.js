// Prints minecraft-data's blocks for each version given: {version: {dataVersion, blocks}}.
// A block maps each property to its values, the default first.
const minecraftData = require('minecraft-data')

function propertiesOf (block) {
  const properties = {}
  let rest = block.defaultState - block.minStateId
  for (const state of [...block.states].reverse()) {
    const values = state.type === 'bool' ? ['true', 'false'] : (state.values || [...Array(state.num_values).keys()]).map(String)
    const usual = values[rest % values.length]
    rest = Math.floor(rest / values.length)
    properties[state.name] = [usual, ...values.filter(value => value !== usual)]
  }
  return properties
}

const found = {}
for (const version of process.argv.slice(2)) {
  const data = minecraftData(version)
  if (!data || !data.blocksArray || data.version.minecraftVersion !== version) continue
  found[version] = {
    dataVersion: data.version.dataVersion,
    blocks: Object.fromEntries(data.blocksArray.map(block => [block.name, propertiesOf(block)])),
    light: Object.fromEntries(data.blocksArray.map(block => [block.name, block.emitLight])),
    hollow: data.blocksArray.filter(block => block.boundingBox === 'empty').map(block => block.name)
  }
}
console.log(JSON.stringify(found))
