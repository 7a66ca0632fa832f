// From keyboards, gamepads and touch screens to the stick and keys that the physics takes.

// Keys go by their place on the keyboard, whatever its layout prints on them.
const KEYBOARD = [
  { left: ["KeyA"], right: ["KeyD"], up: ["KeyW"], down: ["KeyS"],
    jump: ["Space"], dash: ["KeyQ"], use: ["KeyE"], dig: ["KeyF"] },
  { left: ["ArrowLeft"], right: ["ArrowRight"], up: ["ArrowUp"], down: ["ArrowDown"],
    jump: ["Enter", "NumpadEnter"], dash: ["Comma"], use: ["Period"], dig: ["Slash"] },
];
const KEY_NAMES = [
  { move: "WASD", up: "W", down: "S", jump: "Space", dash: "Q", use: "E", dig: "F" },
  { move: "arrows", up: "Up", down: "Down", jump: "Enter", dash: "comma", use: "full stop", dig: "slash" },
];
const TOUCH_NAMES = { up: "up", down: "down", jump: "Jump", dash: "Dash", use: "Use", dig: "Dig" };
const TOUCH = matchMedia("(pointer: coarse)");
// In the standard mapping of the Gamepad API.
const PAD = { left: [14], right: [15], up: [12], down: [13], jump: [0], dash: [2, 5], use: [1, 3], dig: [4] };
const PAD_START = 9;
const TILT = { left: [0, -1], right: [0, 1], up: [1, -1], down: [1, 1] };
const DEAD_ZONE = 0.5;
const THUMB_ZONE = 0.3; // Of the radius of the stick on a touch screen.
const STICKING = 5; // Frames for which a wall holds someone who pulls away, so that they can still jump off it.
const BUFFER = 6; // Frames for which a press waits until it can be obeyed.

class Controls {
  held = new Set();
  fingers = new Map(); // The actions under each.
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
    this.followFingers();
  }

  // Fingers work the first player.
  followFingers() {
    const follow = (element, actionsAt) => {
      const press = (event) => {
        this.fingers.set(event.pointerId, actionsAt(event));
        for (const action of actionsAt(event)) this.tapped.add(action);
      };
      element.addEventListener("pointerdown", press);
      element.addEventListener("pointermove", (event) => this.fingers.has(event.pointerId) && press(event));
    };
    const stick = document.getElementById("stick");
    follow(stick, ({ clientX, clientY }) => {
      const { x, y, width } = stick.getBoundingClientRect();
      const tilt = [clientX - x, clientY - y].map((along) => (2 * along) / width - 1);
      const leans = ([axis, sign]) => tilt[axis] * sign > Math.max(THUMB_ZONE, Math.abs(tilt[1 - axis]) / 2);
      return Object.keys(TILT).filter((action) => leans(TILT[action]));
    });
    for (const button of document.querySelectorAll("#actions button")) follow(button, () => [button.dataset.action]);
    for (const end of ["pointerup", "pointercancel"]) {
      addEventListener(end, (event) => this.fingers.delete(event.pointerId));
    }
    // A long press would otherwise open a menu.
    document.getElementById("touch").addEventListener("contextmenu", (event) => event.preventDefault());
  }

  get pads() {
    return [...(navigator.getGamepads?.() ?? [])].filter(Boolean);
  }

  asksRestart() {
    return this.pads.some((pad) => pad.buttons[PAD_START]?.pressed);
  }

  asksToJoin() {
    return Boolean(this.pads[1]?.buttons[PAD.jump[0]]?.pressed);
  }

  // For each player, which buttons are down. `leap` is up on a keyboard, which may also jump.
  // Someone who plays alone may use either half of the keyboard.
  read(players) {
    const { pads } = this;
    const fingers = [...this.fingers.values()].flat();
    const down = (code) => this.held.has(code) || this.tapped.has(code) || fingers.includes(code);
    const found = span(0, players - 1).map((player) => {
      const [pad, boards] = [pads[player], players > 1 ? [KEYBOARD[player]] : KEYBOARD];
      const typed = (name) => boards.some((keys) => keys[name].some(down));
      const buttons = { leap: typed("up") };
      for (const name in PAD) {
        const [axis, sign] = TILT[name] ?? [];
        const pressed = PAD[name].some((button) => pad?.buttons[button]?.pressed);
        buttons[name] = typed(name) || (!player && down(name)) || pressed || pad?.axes[axis] * sign > DEAD_ZONE;
      }
      return buttons;
    });
    this.tapped.clear();
    return found;
  }
}

// One button serves for every kind of jump, and a ladder is gripped until it is jumped from.
class RunnerHands {
  before = {};
  waiting = 0;
  entering = 0;
  sticking = 0;
  gripping = false;

  inputs(body, buttons) {
    const { world } = body;
    const { speed, wall_jump: kicks, air_jumps: airJumps, aimed_dash: aims, dash } = world.constants;
    const climbs = body.wet(2) || body.cells().some((at) => world.ladder(...at));
    const { before } = this;
    const fresh = (name) => buttons[name] && !before[name];
    this.before = buttons;
    this.entering = fresh("use") || (fresh("up") && !climbs) ? BUFFER : this.entering - 1;
    if (this.entering > 0 && body.link()) {
      [this.entering, this.waiting] = [0, 0];
      return [0, "E"];
    }
    // Up can't jump too if it aims the dash.
    const leaps = fresh("leap") && !climbs && !(aims && dash);
    this.waiting = fresh("jump") || leaps ? BUFFER : this.waiting - 1;
    const grabs = buttons.down || (buttons.up && body.vy <= 0);
    this.gripping = climbs && (this.gripping || grabs);
    let side = buttons.right - buttons.left;
    let keys = this.gripping ? "G" : "";
    if (!buttons.down) keys += "L";
    else if (side || !this.gripping) keys += "C";
    if (fresh("dash") && body.mayDash()) {
      const upright = aims ? ["D", "", "U"][buttons.up - buttons.down + 1] : "";
      return [(side || (upright ? 0 : body.facing)) * speed, `${keys}X${upright}`];
    }
    if (buttons.dig && body.diggable(side || body.facing)) [keys, side] = [keys + "K", side || body.facing];
    const wall = kicks && [-1, 1].find((toward) => body.leans(toward));
    this.sticking = wall && side === wall && body.aloft ? STICKING + 1 : this.sticking - 1;
    if (wall && side === -wall && body.aloft && this.sticking > 0) side = 0;
    const stands = this.gripping || body.mayJump(keys);
    const jump = stands ? "J" : wall ? "W" : body.airJumps < airJumps ? "A" : "";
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
  before = {};
  entering = false;
  cameUp = false; // Up has been held since it entered a link, and mustn't take it straight back.

  inputs(body, buttons) {
    const [dx, dy] = [buttons.right - buttons.left, buttons.up - buttons.down];
    const inputs = ([x, y]) => [x * body.world.constants.speed, ["D", "", "U"][y + 1]];
    const moves = (heading) => {
      const trial = new Walker(body.world, body.x, body.y);
      trial.walk(...inputs(heading));
      return trial.x !== body.x || trial.y !== body.y;
    };
    const ways = [[dx, dy], [dx, 0], [0, dy]].slice(body.world.constants.diagonal ? 0 : 1);
    this.entering ||= buttons.use && !this.before.use;
    this.cameUp &&= buttons.up;
    this.before = buttons;
    if (body.isAtRest()) {
      this.heading = ways.find(moves) ?? [0, 0];
      // Up walks on where it can, so that a link in a passage can be passed.
      const enters = this.entering || (buttons.up && !this.cameUp && !this.heading.some(Boolean));
      this.entering = false;
      if (enters && body.link()) {
        this.cameUp = buttons.up;
        return [0, "E"];
      }
    }
    return inputs(this.heading);
  }
}
