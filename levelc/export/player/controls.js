// From keyboards and gamepads to the stick and keys that the physics takes.

// Keys go by their place on the keyboard, whatever its layout prints on them.
const KEYBOARD = [
  { left: ["KeyA"], right: ["KeyD"], up: ["KeyW"], down: ["KeyS"],
    jump: ["Space"], dash: ["KeyQ"], use: ["KeyE"] },
  { left: ["ArrowLeft"], right: ["ArrowRight"], up: ["ArrowUp"], down: ["ArrowDown"],
    jump: ["Enter", "NumpadEnter"], dash: ["Comma"], use: ["Period"] },
];
// In the standard mapping of the Gamepad API.
const PAD = { left: [14], right: [15], up: [12], down: [13], jump: [0], dash: [2, 5], use: [1, 3] };
const TILT = { left: [0, -1], right: [0, 1], up: [1, -1], down: [1, 1] };
const DEAD_ZONE = 0.5;
const BUFFER = 6; // Frames for which a press waits until it can be obeyed.

class Devices {
  held = new Set();
  tapped = new Set(); // So that a press shorter than a frame still counts.

  constructor() {
    const ours = KEYBOARD.flatMap((keys) => Object.values(keys).flat());
    addEventListener("keydown", (event) => {
      if (!ours.includes(event.code) || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      this.held.add(event.code);
      this.tapped.add(event.code);
    });
    addEventListener("keyup", (event) => this.held.delete(event.code));
    addEventListener("blur", () => this.held.clear());
  }

  // For each player, which buttons are down. `leap` is up on a keyboard, which may also jump.
  read() {
    const pads = [...(navigator.getGamepads?.() ?? [])].filter(Boolean);
    const down = (code) => this.held.has(code) || this.tapped.has(code);
    const players = KEYBOARD.map((keys, player) => {
      const pad = pads[player];
      const buttons = { leap: keys.up.some(down) };
      for (const name in keys) {
        const [axis, sign] = TILT[name] ?? [];
        const pressed = PAD[name].some((button) => pad?.buttons[button]?.pressed);
        buttons[name] = keys[name].some(down) || pressed || pad?.axes[axis] * sign > DEAD_ZONE;
      }
      return buttons;
    });
    this.tapped.clear();
    return players;
  }
}

// One button serves for every kind of jump, and a ladder is gripped until it is jumped from.
class RunnerHands {
  before = {};
  waiting = 0;
  gripping = false;

  inputs(body, buttons) {
    const { world } = body;
    const { speed, wall_jump: kicks, air_jumps: airJumps } = world.constants;
    const climbs = body.wet(2) || body.cells().some((at) => world.ladder(...at));
    const fresh = (name) => buttons[name] && !this.before[name];
    this.waiting = fresh("jump") || (fresh("leap") && !climbs) ? BUFFER : this.waiting - 1;
    const grabs = buttons.down || (buttons.up && body.vy <= 0);
    this.gripping = climbs && (this.gripping || grabs);
    let side = buttons.right - buttons.left;
    let keys = this.gripping ? "G" : "";
    if (fresh("dash")) [keys, side] = [keys + "X", side || body.facing];
    const wall = kicks && [-1, 1].find((toward) => body.leans(toward));
    const stands = this.gripping || body.mayJump(keys);
    const jump = stands ? "J" : wall ? "W" : body.airJumps < airJumps ? "A" : "";
    this.before = buttons;
    if (this.waiting > 0 && jump && body.wet(2)) {
      keys += "U";
    } else if (this.waiting > 0 && jump && (!this.gripping || body.mayJump(keys))) {
      [keys, this.waiting, this.gripping] = [keys + jump, 0, false];
      if (jump === "W") side = -wall;
    } else {
      if (buttons.down) keys += "D";
      else if (buttons.up && this.gripping) keys += "U";
      if (!buttons.jump && !buttons.leap) keys += "R";
    }
    return [side * speed, keys];
  }
}

// A step that is begun is finished, so that the walker always rests in the middle of a cell.
class WalkerHands {
  heading = [0, 0];

  inputs(body, buttons) {
    const [dx, dy] = [buttons.right - buttons.left, buttons.up - buttons.down];
    const inputs = ([x, y]) => [x * body.world.constants.speed, ["D", "", "U"][y + 1]];
    const moves = (heading) => {
      const trial = body.world.bodyAt(body.x, body.y);
      trial.step(...inputs(heading));
      return trial.x !== body.x || trial.y !== body.y;
    };
    const ways = [[dx, dy], [dx, 0], [0, dy]].slice(body.world.constants.diagonal ? 0 : 1);
    if (body.isAtRest()) this.heading = ways.find(moves) ?? [0, 0];
    return inputs(this.heading);
  }
}
