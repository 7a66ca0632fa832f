// Walks paths with prismarine-physics, by keys and yaw alone, and prints the steps that fail.
//
// Reads [{version, size, blocks, grid, paths}] from the file given. A block is [id, properties],
// the grid numbers them in the order of x, y, z, and a path is the cells of the feet. The player
// is put down in a path's first cell, and must come to rest unhurt in each of the others.
// In a world with `jumps: false`, the jump key is never pressed.
// Prints, for each world, [{path, from, to, why}].
const fs = require('fs')
const { Physics } = require('prismarine-physics')
const { Vec3 } = require('vec3')

const HALF = 0.3
const HEIGHT = 1.8
const JUMP = 1.25
const STEP = 0.6
const SAFE_FALL = 3
const CARPET = 1 / 16
const TINY = 1e-6
const TRIES = 300
const TICKS = 90
const HURTS_INSIDE = /^(lava|(soul_)?fire|cactus|sweet_berry_bush|wither_rose|powder_snow)$/
const BY_HAND = /^(?!iron_).*_(door|fence_gate)$/
const HATCH = /^(?!iron_).*_trapdoor$/

const games = new Map()
function gameOf (version) {
  if (!games.has(version)) {
    const registry = require('prismarine-registry')(version)
    // The library's list of features leaves 1.21 out for trapdoors, which the game still climbs.
    const rules = Object.create(registry, { version: { value: { majorVersion: '1.20' } } })
    games.set(version, { Block: require('prismarine-block')(registry), physics: Physics(rules, null), registry })
  }
  return games.get(version)
}

function blockOf ({ Block, registry }, id, properties) {
  const kind = registry.blocksByName[id]
  if (!kind) throw new Error(`no block ${id}`)
  let state = 0
  for (const { name, type, values, num_values: count } of kind.states) {
    const index = type === 'bool' ? ['true', 'false'].indexOf(properties[name]) : values ? values.map(String).indexOf(properties[name]) : Number(properties[name])
    if (!(index >= 0)) throw new Error(`${id} has no ${name}=${properties[name]}`)
    state = state * count + index
  }
  const block = Block.fromStateId(kind.minStateId + state, 0)
  const { type, name, shapes, metadata, boundingBox, isWaterlogged } = block
  const _properties = block.getProperties()
  return { type, name, shapes, metadata, boundingBox, isWaterlogged, _properties, getProperties: () => _properties }
}

class World {
  constructor ({ version, size, blocks, grid, jumps = true }) {
    const game = gameOf(version)
    Object.assign(this, { size, grid, jumps, physics: game.physics, opened: new Set() })
    this.air = blockOf(game, 'air', {})
    this.blocks = blocks.map(([id, properties]) => blockOf(game, id, properties))
    this.open = blocks.map(([id, properties]) => properties.open && blockOf(game, id, { ...properties, open: 'true' }))
  }

  index (x, y, z) {
    const [width, height, depth] = this.size
    return x < 0 || y < 0 || z < 0 || x >= width || y >= height || z >= depth ? -1 : (x * height + y) * depth + z
  }

  at (x, y, z) {
    const index = this.index(x, y, z)
    if (index < 0) return this.air
    return (this.opened.has(index) ? this.open : this.blocks)[this.grid[index]]
  }

  getBlock (point) {
    const position = point.floored()
    const block = this.at(position.x, position.y, position.z)
    block.position = position // The library reads this before it asks for another block.
    return block
  }

  // The player opens the doors and gates in a step's way, and a trapdoor that they climb through.
  openBetween (from, to) {
    this.opened.clear()
    const top = Math.max(from[1], to[1])
    for (const [x, feet, z] of [from, to]) {
      for (let y = feet; y <= top + 1; y++) {
        const { name } = this.at(x, y, z)
        const hatch = y < top && HATCH.test(name) && this.at(x, y - 1, z).name === 'ladder'
        if (hatch || BY_HAND.test(name)) this.opened.add(this.index(x, y, z))
      }
    }
  }

  // The bottom and top of each box near a body's feet that lies over or under the body.
  spans (x, y, z) {
    const [column, row] = [Math.floor(x), Math.floor(z)]
    const found = []
    for (let level = Math.floor(y) - 2; level <= y + 2; level++) {
      for (const [x0, y0, z0, x1, y1, z1] of this.at(column, level, row).shapes) {
        if (column + x0 < x + HALF && column + x1 > x - HALF && row + z0 < z + HALF && row + z1 > z - HALF) found.push([level + y0, level + y1])
      }
    }
    return found
  }

  floorOf ([x, y, z]) {
    const tops = this.spans(x + 0.5, y, z + 0.5).map(span => span[1]).filter(top => top > y - 1 && top <= y + CARPET)
    return tops.length ? Math.max(...tops) : null
  }

  climbs ({ x, y, z }) {
    const [i, j, k] = [x, y, z].map(Math.floor)
    const { name } = this.at(i, j, k)
    return name === 'ladder' || name === 'vine' || (HATCH.test(name) && this.opened.has(this.index(i, j, k)))
  }

  hurts ({ pos, onGround }) {
    for (const dx of [-HALF + TINY, HALF - TINY]) {
      for (const dz of [-HALF + TINY, HALF - TINY]) {
        for (const dy of [TINY, 0.9, HEIGHT - TINY]) {
          const { name, _properties: state } = this.getBlock(pos.offset(dx, dy, dz))
          if (HURTS_INSIDE.test(name) || (name.endsWith('campfire') && state.lit)) return true
        }
      }
    }
    return onGround && this.getBlock(pos.offset(0, -0.2, 0)).name === 'magma_block'
  }
}

function putDown (world, cell) {
  const floor = world.floorOf(cell)
  const pos = new Vec3(cell[0] + 0.5, floor ?? cell[1] + 0.05, cell[2] + 0.5)
  const inside = world.spans(pos.x, pos.y, pos.z).some(([low, high]) => low < pos.y + HEIGHT - TINY && high > pos.y + TINY)
  if (inside || (floor === null && !world.climbs(pos))) return null
  const effects = { jumpBoost: 0, speed: 0, slowness: 0, dolphinsGrace: 0, slowFalling: 0, levitation: 0, depthStrider: 0 }
  return { pos, vel: new Vec3(0, -0.0784, 0), onGround: floor !== null, jumpTicks: 0, yaw: 0, pitch: 0, peak: pos.y, ...effects }
}

// One way to play a step. The first is the plain one, and the rest vary it by a fixed sequence.
function styleOf (attempt) {
  if (!attempt) return { aside: [0, 0], jumpWithin: 0.45, lead: 0.1, brake: 4, creep: true, step: STEP, hops: false }
  let seed = attempt * 2654435761 % 2147483647
  const next = () => (seed = seed * 48271 % 2147483647) / 2147483647
  return { aside: [0.24 * next() - 0.12, 0.24 * next() - 0.12], jumpWithin: 1.2 * next(), lead: next(), brake: 1 + 7 * next(), creep: next() < 0.5, step: Math.min(STEP, next()), hops: next() < 0.5 }
}

// The player at rest in `to`, or else why they aren't.
function play (world, start, from, to, style) {
  const player = { ...start, pos: start.pos.clone(), vel: start.vel.clone() }
  const { pos, vel } = player
  const floor = world.floorOf(to)
  const height = floor ?? to[1]
  // The game lifts a player just as far as a step needs. The library lifts them all the way, and
  // so strikes the lintel of a doorway entered from a dirt path, unless its limit is lowered.
  world.physics.stepHeight = style.step
  for (let tick = 0; tick < TICKS; tick++) {
    const climbing = world.climbs(pos)
    const off = [to[0] + 0.5 - pos.x, to[2] + 0.5 - pos.z]
    const below = pos.y < height - TINY
    const holding = climbing && !player.onGround && pos.y < to[1] + 0.19
    const rests = floor === null ? holding && !below && vel.y <= 0 : player.onGround && Math.abs(pos.y - floor) < TINY
    if (tick && rests && Math.max(...off.map(Math.abs)) <= 0.2 + TINY && Math.hypot(vel.x, vel.z) < 0.04) return player

    const waits = climbing ? pos.y < height - style.lead : pos.y < height - JUMP
    const aim = waits ? from : to
    const brake = player.onGround ? 1.2 : style.brake
    const dx = aim[0] + 0.5 + style.aside[0] - pos.x - brake * vel.x
    const dz = aim[2] + 0.5 + style.aside[1] - pos.z - brake * vel.z
    const creeps = style.creep && player.onGround && Math.hypot(dx, dz) < 0.2
    const blocked = player.isCollidedHorizontally && (below || (style.hops && !climbing))
    const strides = !style.hops && player.onGround && floor !== null && height - pos.y < 2 * CARPET
    const rises = below && !strides && (climbing || (player.onGround && Math.hypot(...off) < style.jumpWithin))
    const jump = rises || (player.onGround && (blocked || waits))
    const leaving = climbing && !player.onGround && Math.hypot(...off) > 0.5 && pos.y < from[1] + 0.19
    const sneak = creeps || leaving || (holding && (floor === null || Math.hypot(...off) > 0.2))
    const forward = Math.hypot(dx, dz) > (player.onGround && !creeps ? 0.11 : 0.04)
    player.yaw = Math.atan2(-dx, -dz)
    player.control = { forward, back: false, left: false, right: false, jump: jump && world.jumps, sneak, sprint: false }
    world.physics.simulatePlayer(player, world)

    if (world.hurts(player)) return 'hurt'
    if (player.onGround && player.peak - pos.y > SAFE_FALL + TINY) return 'hurt by the fall'
    player.peak = player.onGround || world.climbs(pos) ? pos.y : Math.max(player.peak, pos.y)
    if (pos.y < Math.min(from[1], to[1]) - 1.5) return 'fell past'
  }
  return 'never arrived'
}

function walk (world, path) {
  world.openBetween(path[0], path[0])
  let player = putDown(world, path[0])
  if (!player) return { from: path[0], to: path[0], why: 'no place to stand' }
  for (let step = 1; step < path.length; step++) {
    const [from, to] = [path[step - 1], path[step]]
    world.openBetween(from, to)
    let outcome = ''
    for (let attempt = 0; attempt < TRIES && typeof outcome === 'string'; attempt++) outcome = play(world, player, from, to, styleOf(attempt))
    if (typeof outcome === 'string') return { from, to, why: outcome }
    player = outcome
  }
  return null
}

const worlds = JSON.parse(fs.readFileSync(process.argv[2], 'utf8'))
console.log(JSON.stringify(worlds.map(given => {
  const world = new World(given)
  return given.paths.flatMap((cells, path) => {
    const fault = walk(world, cells)
    return fault ? [{ path, ...fault }] : []
  })
})))
