// Prints the ticks in which prismarine-physics crosses a corridor, sprinting and jumping.
//
// Arguments: the floor's block, the corridor's length, and its headroom.
const { Physics } = require('prismarine-physics')
const { Vec3 } = require('vec3')
const registry = require('prismarine-registry')('1.20.1')
const Block = require('prismarine-block')(registry)

const [floor, length, headroom] = [process.argv[2], +process.argv[3], +process.argv[4]]
const named = name => Block.fromStateId(registry.blocksByName[name].defaultState, 0)
const world = {
  getBlock (point) {
    const block = named(point.y < 0 ? floor : point.y >= headroom ? 'stone' : 'air')
    block.position = point.floored()
    return block
  }
}
const physics = Physics(registry, null)
const effects = { jumpBoost: 0, speed: 0, slowness: 0, dolphinsGrace: 0, slowFalling: 0, levitation: 0, depthStrider: 0 }
const player = { pos: new Vec3(0.5, 0, 0.5), vel: new Vec3(0, -0.0784, 0), onGround: true, jumpTicks: 0, yaw: -Math.PI / 2, pitch: 0, ...effects }
let ticks = 0
for (; player.pos.x + 0.3 < length && ticks < 1000; ticks++) {
  player.control = { forward: true, back: false, left: false, right: false, sneak: false, sprint: true, jump: player.onGround }
  physics.simulatePlayer(player, world)
}
console.log(ticks)
