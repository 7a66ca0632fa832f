// Serves a save with flying-squid on the loopback, and has a mineflayer bot walk to doors in it.
//
// Reads {save, version, start, paths, out} from the file given. A path is the cells of the feet,
// from `start` to a door. The bot moves by keys and yaw alone, in the chunks that the server sends
// it. For each door it joins afresh at `start`, and the server says where it ended up.
// Writes [{arrived, why, walked, seconds, jumps}] to `out`. The server changes the save.
const { once } = require('events')
const fs = require('fs')
const squid = require('flying-squid')
const mineflayer = require('mineflayer')
const { Vec3 } = require('vec3')

const HOST = '127.0.0.1'
const NEAR = 0.3
const AT_DOOR = 0.75 // From the middle of its cell, once it has slid to a stop.
const TICKS_TO_JUMP = 20
const TICKS_FOR_A_CELL = 100
const SECONDS_FOR_A_WAIT = 60
const BY_HAND = /^(?!iron_).*_(door|fence_gate)$/

const job = JSON.parse(fs.readFileSync(process.argv[2], 'utf8'))
const middle = ([x, y, z]) => new Vec3(x + 0.5, y, z + 0.5)
const across = (a, b) => Math.hypot(a.x - b.x, a.z - b.z)

async function until (what, test) {
  const end = Date.now() + 1000 * SECONDS_FOR_A_WAIT
  while (!test()) {
    if (Date.now() > end) throw new Error(`gave up waiting for ${what}`)
    await new Promise(resolve => setTimeout(resolve, 20))
  }
}

// flying-squid has no doors of its own, so this is the game's rule, as a plugin would add it.
function letDoorsOpen (server) {
  for (const { name, states, minStateId } of server.registry.blocksArray) {
    if (!BY_HAND.test(name)) continue
    const after = states.slice(states.findIndex(state => state.name === 'open') + 1)
    const stride = after.reduce((product, state) => product * state.num_values, 1)
    server.onBlockInteraction(name, async ({ block, player }) => {
      const rise = { lower: [0, 1], upper: [0, -1] }[block.getProperties().half] ?? [0]
      for (const position of rise.map(dy => block.position.offset(0, dy, 0))) {
        const half = await player.world.getBlock(position)
        const isShut = Math.floor((half.stateId - minStateId) / stride) % 2 === 1
        if (half.name === name) await server.setBlock(player.world, position, half.stateId + (isShut ? -stride : stride))
      }
      return true
    })
  }
}

async function serve () {
  const server = squid.createMCServer({
    ...require('flying-squid/config/default-settings.json'),
    host: HOST,
    port: 0,
    'online-mode': false,
    version: job.version,
    worldFolder: job.save,
    generation: { name: 'empty', options: {} }, // So that any ground is the save's own.
    gameMode: 2,
    'view-distance': 3,
    kickTimeout: 1000 * SECONDS_FOR_A_WAIT,
    logging: false,
    noConsoleOutput: true
  })
  await until('the server', () => server.pluginsReady && server.listeningPort)
  server.getSpawnPoint = async () => middle(job.start).offset(0, 1 / 16, 0)
  letDoorsOpen(server)
  return server
}

async function join (server, username) {
  const bot = mineflayer.createBot({ host: HOST, port: server.listeningPort, username, version: job.version, auth: 'offline' })
  bot.on('error', error => { throw error })
  let placings = 0
  bot.on('forcedMove', () => placings++)
  await until('the bot to join', () => placings && bot.blockAt(bot.entity.position))
  await until('the bot to land', () => {
    bot.look(bot.entity.yaw + 0.1, 0, true) // The server waits for a turn, and puts it down again.
    return placings > 1 && bot.entity.onGround
  })
  return bot
}

async function open (bot, cell) {
  const shut = () => BY_HAND.test(bot.blockAt(cell).name) && !bot.blockAt(cell).getProperties().open
  if (!shut()) return
  bot.clearControlStates()
  await bot.activateBlock(bot.blockAt(cell))
  await until('a door to open', () => !shut())
}

async function walk (bot, path, result) {
  for (const cell of path.map(middle)) {
    if (!bot.blockAt(cell)) {
      bot.clearControlStates()
      await until('a chunk', () => bot.blockAt(cell))
    }
    await open(bot, cell)
    for (let tick = 0; across(bot.entity.position, cell) > NEAR; tick++) {
      const from = bot.entity.position.clone()
      if (tick === TICKS_FOR_A_CELL) return `stuck at ${from.floored()}, before ${cell.floored()}`
      await bot.look(Math.atan2(from.x - cell.x, from.z - cell.z), 0, true)
      const rises = bot.entity.isCollidedHorizontally && bot.entity.onGround && tick >= TICKS_TO_JUMP
      result.jumps += rises
      bot.setControlState('forward', true)
      bot.setControlState('jump', rises)
      await once(bot, 'physicsTick')
      result.walked += across(from, bot.entity.position)
    }
  }
  return ''
}

async function visit (server, path, number) {
  const bot = await join(server, `walker${number}`)
  const [result, began] = [{ walked: 0, jumps: 0 }, Date.now()]
  let why = across(bot.entity.position, middle(job.start)) > NEAR ? 'it did not start in the square' : ''
  bot.on('forcedMove', () => { why ||= 'the server moved it' })
  const trouble = await walk(bot, path, result)
  bot.clearControlStates()
  await bot.waitForTicks(10)
  const [player, door] = [server.getPlayer(bot.username), middle(path.at(-1))]
  const { name } = await player.world.getBlock(door.floored())
  why ||= trouble
  if (!name.endsWith('_door')) why ||= `the server has ${name} there`
  if (across(player.position, door) > AT_DOOR || Math.abs(player.position.y - door.y) >= 1) why ||= `the server has it at ${player.position}`
  return { ...result, arrived: !why, why, seconds: (Date.now() - began) / 1000, bot }
}

async function main () {
  const server = await serve()
  const results = []
  for (const [number, path] of job.paths.entries()) {
    const { bot, ...result } = await visit(server, path, number)
    results.push(result)
    bot.quit()
    await until('the bot to leave', () => !server.players.length)
  }
  fs.writeFileSync(job.out, JSON.stringify(results))
}

main().then(() => process.exit(0), error => {
  console.error(error)
  process.exit(1)
})
