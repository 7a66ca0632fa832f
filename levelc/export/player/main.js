// The page: the loop, the scores and the help.

const level = JSON.parse(document.getElementById("level").textContent);
const game = new Game(level);
globalThis.levelc = {
  game,
  replay: (route) => replay(level, route),
  routeTo: (player, [x, y]) => routeTo(level, player, x * level.size[1] + y),
};

function element(tag, text, colour = "") {
  const made = Object.assign(document.createElement(tag), { textContent: text });
  made.style.color = colour;
  return made;
}

// Each part is [text, colour]. The page is touched only when they change.
function say(id, parts) {
  const target = document.getElementById(id);
  if (target.said === (target.said = JSON.stringify(parts))) return;
  target.replaceChildren(...parts.map((part) => element("span", ...part)));
}

const colourOf = ({ player }) => level.art.players[player].colour;
const seconds = (frames) => `${(frames / FPS).toFixed(2)} s`;

function standing(player) {
  if (!player.joined) return "Player 2: press an arrow to join";
  const held = level.states.flatMap(({ name, most }) => {
    const value = player.world.values.get(name);
    return value ? [most > 1 ? `${name} ${value}` : name] : [];
  });
  const scores = [...game.things.values()].some(({ family }) => family.includes("powerup"));
  const parts = [...(scores ? [`${player.score} taken`] : []), ...held];
  if (player.deaths) parts.push(`died ${player.deaths}×`);
  if (player.finished !== null) parts.push(`goal in ${seconds(player.finished)}`);
  return [`Player ${player.number + 1}`, ...parts].join(" · ");
}

function news() {
  if (!document.hasFocus() && !game.watching) return [["Click here to use the keyboard", "#ffd75e"]];
  if (game.target === null) return [["Click a place to see the proved route there", "#9a96b4"]];
  if (!game.ghosts.length) return [["No proved route ends near there"]];
  const pace = (ghost) => (ghost.isQuickest ? " at the quickest" : "");
  return game.ghosts.map((ghost) => [`${ghost.route.frames} frames${pace(ghost)}`, colourOf(ghost)]);
}

function help(screen) {
  const movements = [level.movement, ...(level.movement.when ?? [])];
  const asks = level.kinds.some(({ effect }) => effect?.costs || effect?.toggles);
  const actions = [
    ["move", "WASD", "arrows", true],
    ["jump", "space", "enter", level.movement.kind === "runner"],
    ["dash", "Q", ",", movements.some(({ constants }) => constants.dash)],
    ["use", "E", ".", asks],
  ].filter((action) => action[3]);
  const line = (...parts) => {
    const made = element("span", "");
    made.append(...parts);
    return made;
  };
  const lines = game.players.map((player) =>
    line(
      element("b", `Player ${player.number + 1}`, colourOf(player)),
      ...actions.flatMap((action) => [element("kbd", action[1 + player.number]), action[0]]),
    ),
  );
  const map = screen.scrolls ? [element("kbd", "M"), "map"] : [];
  lines.push(line("or gamepads", element("kbd", "R"), "restart", ...map));
  document.getElementById("help").replaceChildren(...lines);
}

const sheet = Object.assign(new Image(), { src: level.art.sheet });
sheet.addEventListener("load", () => {
  const canvas = document.getElementById("screen");
  const [screen, devices] = [new Screen(canvas, level, sheet), new Devices()];
  canvas.addEventListener("click", (event) => {
    game.haunt(...screen.pointAt(event.clientX, event.clientY));
    if (game.watching) screen.showsMap = false;
  });
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.repeat) return;
    if (event.code === "KeyR") game.restart();
    if (event.code === "KeyM" || event.key === "m") screen.showsMap = !screen.showsMap;
  });
  addEventListener("resize", () => help(screen));
  help(screen);

  // Always 60 steps to a second, whatever the display's rate. After a stall it doesn't catch up.
  let due = 0;
  requestAnimationFrame(function tick(now) {
    const frame = 1000 / FPS;
    if (now - due > 10 * frame) due = now - frame / 2;
    for (; due <= now; due += frame) game.step(devices.read());
    screen.draw(game);
    for (const player of game.players) {
      say(player.number ? "second" : "first", [[standing(player), colourOf(player)]]);
    }
    say("news", news());
    requestAnimationFrame(tick);
  });
});
