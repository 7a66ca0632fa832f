// The text round the level: scores, ghosts' times, tips, the win and the help.

const MUTED = "#9a96b4";
const seconds = (frames) => `${(frames / FPS).toFixed(2)} s`;

// Each part is [tag, text or parts, colour]. The page is touched only when they change.
function say(id, parts) {
  const element = ([tag, content, colour = ""]) => {
    const made = document.createElement(tag);
    made.append(...(Array.isArray(content) ? content.map(element) : [content]));
    made.style.color = colour;
    return made;
  };
  const target = document.getElementById(id);
  if (target.said === (target.said = JSON.stringify(parts))) return;
  target.replaceChildren(...parts.map(element));
}

class Hud {
  constructor(game, screen) {
    Object.assign(this, { game, screen, level: game.level });
  }

  colourOf({ player }) {
    return this.level.art.players[player].colour;
  }

  draw() {
    const { game } = this;
    for (const player of game.players) {
      const line = player.joined ? [["span", this.standing(player), this.colourOf(player)]] : [];
      say(player.number ? "second" : "first", line);
    }
    const tipped = game.shown.players.filter(({ tip }) => tip?.until > game.frame);
    say("tips", tipped.map((player) => ["p", player.tip.text, game.playing[1] && this.colourOf(player)]));
    say("news", this.news());
    say("result", this.result());
    say("help", this.help());
    document.getElementById("win").hidden = !game.finishers.length;
    const works = game.actions(game.players[0]);
    for (const button of document.querySelectorAll("#actions button")) {
      button.hidden = !works.includes(button.dataset.action);
    }
    document.getElementById("map").hidden = !this.screen.scrolls;
  }

  haul(player) {
    const { scores, toCollect } = this.game;
    const counts = [...toCollect].map(([name, all]) => `${words(name)} ${player.collected.get(name) ?? 0}/${all}`);
    return [...(scores ? [`power-ups ${player.score}`] : []), ...counts];
  }

  standing(player) {
    const held = this.level.states.flatMap(({ name, most }) => {
      const value = player.world.values.get(name);
      return value ? [most > 1 ? `${words(name)} ${value}` : words(name)] : [];
    });
    const mishaps = [["hurt", player.hurts], ["died", player.deaths]].flatMap(([what, n]) => (n ? [`${what} ${n}×`] : []));
    return [`Player ${player.number + 1}`, ...this.haul(player), ...held, ...mishaps].join(" · ");
  }

  result() {
    const { finishers, playing } = this.game;
    if (!finishers.length) return [];
    const [first, second] = finishers;
    if (playing.length < 2) {
      const details = [seconds(first.finished), ...this.haul(first)];
      return [["h1", "You win!"], ["p", details.join(" · ")]];
    }
    const isTie = first.finished === second?.finished;
    const time = (player) => ["p", `Player ${player.number + 1}: ${seconds(player.finished)}`, this.colourOf(player)];
    return [["h1", isTie ? "A tie!" : `Player ${first.number + 1} wins!`], ...finishers.map(time)];
  }

  news() {
    const { game } = this;
    if (!document.hasFocus() && !game.watching && !TOUCH.matches) {
      return [["span", "Click here to use the keyboard", "#ffd75e"]];
    }
    if (game.target === null) {
      return [["span", `${TOUCH.matches ? "Tap" : "Click"} a place to see the proved route there`, MUTED]];
    }
    if (!game.ghosts.length) return [["span", "No proved route ends near there"]];
    const time = (ghost) => ["span", [["kbd", `${ghost.player + 1}`, this.colourOf(ghost)], ["b", `${ghost.route.frames}`]]];
    const paces = [[true, "at the quickest"], [false, "with care"]].flatMap(([isQuickest, pace]) => {
      const ghosts = game.ghosts.filter((ghost) => ghost.isQuickest === isQuickest);
      return ghosts.length ? [["span", pace, MUTED], ...ghosts.map(time)] : [];
    });
    const paused = game.shown.players.length ? [] : [["span", "· Move to play on", "#ffd75e"]];
    return [["span", "Frames by spawn,", MUTED], ...paces, ...paused];
  }

  help() {
    const { game } = this;
    const entry = (keys, action) => ["span", [["kbd", keys], ["i", action]]];
    const keysOf = (player) => {
      const boards = game.playing[1] ? [KEY_NAMES[player.number]] : KEY_NAMES;
      const name = game.playing[1] ? [["b", `Player ${player.number + 1}`, this.colourOf(player)]] : [];
      const keys = (action) => boards.map((board) => board[action === "crouch" ? "down" : action]).join(" or ");
      const label = (action) => (action === "use" && !game.hasUses ? "enter" : action);
      const entries = game.actions(player).map((action) => entry(keys(action), label(action)));
      return ["p", [...name, ...entries]];
    };
    const others = [entry("R", "restart"), entry("2", game.playing[1] ? "play alone" : "second player")];
    if (this.screen.scrolls) others.push(entry("M", "map"));
    return [...game.playing.map(keysOf), ["p", others]];
  }
}
