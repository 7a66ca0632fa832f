// The page: its events and the loop.

const level = JSON.parse(document.getElementById("level").textContent);
const game = new Game(level);
globalThis.levelc = {
  game,
  replay: (route) => replay(level, route),
  routeTo: (player, [x, y]) => routeTo(level, player, x * level.size[1] + y),
};

const sheet = Object.assign(new Image(), { src: level.art.sheet });
sheet.addEventListener("load", () => {
  const canvas = document.getElementById("screen");
  const screen = new Screen(canvas, level, sheet);
  levelc.screen = screen;
  const [controls, hud] = [new Controls(), new Hud(game, screen)];
  const toggleMap = () => (screen.showsMap = !screen.showsMap);
  const onClick = (id, act) =>
    document.getElementById(id).addEventListener("click", (event) => {
      act(event);
      canvas.focus();
    });
  onClick("screen", (event) => {
    game.haunt(...screen.pointAt(event.clientX, event.clientY));
    if (game.watching) screen.showsMap = false;
  });
  onClick("again", () => game.restart());
  onClick("restart", () => game.restart());
  onClick("map", toggleMap);
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.repeat) return;
    if (event.code === "KeyR") game.restart();
    if (event.code === "Digit2" || event.code === "Numpad2") game.seat(!game.players[1].joined);
    if (event.code === "KeyM" || event.key === "m") toggleMap();
  });

  // Always 60 steps to a second, whatever the display's rate. After a stall it doesn't catch up.
  let due = 0;
  requestAnimationFrame(function tick(now) {
    const frame = 1000 / FPS;
    if (now - due > 10 * frame) due = now - frame / 2;
    if (controls.asksRestart()) game.restart();
    if (controls.asksToJoin()) game.seat(true);
    for (; due <= now; due += frame) {
      game.step(controls.read(game.playing.length));
      screen.animation.notice(game);
    }
    screen.draw(game);
    hud.draw();
    requestAnimationFrame(tick);
  });
});
