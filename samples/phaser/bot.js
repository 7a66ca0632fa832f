// A bot that steers by a proved route, with the same three keys as a player.
// The game isn't levelc's simulator, so the route's inputs can't just be replayed. The bot chases
// the route's positions instead, and waits for the game to catch up whenever the route is at rest.

const RATE = 60; // The route's frames in a second, and the game's steps.
const TILE = 16;
const NEAR = 0.75; // Pixels from a resting place that count as being there.
const COASTS = 6; // Steps for which the player still rises after letting go of jump.

// `route` has a frame for each step: `x` and `height` after it, and the route's `keys`.
export function routeFollower(route) {
  const frame = (index) => route[Math.max(0, Math.min(index, route.length - 1))];
  const speed = (index) => (frame(index).x - frame(index - 1).x) * RATE;
  const rise = (index) => frame(index).height - frame(index - 1).height;
  const rests = (index) =>
    !speed(index) && frame(index).height % TILE === 0 && rise(index) <= 0 && rise(index + 1) >= 0;
  let at = 0, letsGo = 0;

  // For a short hop, it lets go so as to peak when the route does.
  function endOfPress(start) {
    let peak = start;
    while (rise(peak + 1) > 0) peak++;
    const slows = rise(peak) < 1; // Or else a ceiling ends the jump.
    const isCut = route.slice(start, peak).some((each) => each.keys.includes("R"));
    return isCut && slows ? Math.max(start + 1, peak - COASTS + 1) : peak + 1;
  }

  return (body) => {
    const behind = frame(at).x - body.center.x;
    const arrived = body.blocked.down && Math.abs(behind) <= NEAR && Math.abs(body.velocity.x) < 20;
    const waits = rests(at) && !arrived;
    if (!waits && frame(++at).keys.includes("J")) letsGo = endOfPress(at);

    const wanted = (waits ? 0 : speed(at)) + behind * 15;
    const change = wanted - body.velocity.x;
    // A key adds about 15 pixels a second on each step, and letting go brakes by a little more.
    const brakes = Math.abs(wanted) < Math.abs(body.velocity.x) - 10 || Math.abs(wanted) < 7;
    const side = brakes ? 0 : Math.sign(Math.abs(change) < 10 ? wanted : change);
    return { left: side < 0, right: side > 0, jump: at < letsGo };
  };
}
