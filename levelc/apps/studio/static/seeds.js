// Series of seeds: 1, 2, 3, or for a text "cup", "cup 2", "cup 3".

const NUMBER = /^[-+]?\d+$/;
const numbered = (seed) => seed.match(/^(.*?)(?: ([1-9]\d{0,14}))?$/s).slice(1);
const firsts = new Map(); // "cup" and "cup 1" both start a series. This has whichever last did.

export function seedAfter(seed, steps) {
  if (NUMBER.test(seed)) return `${BigInt(seed) + BigInt(steps)}`;
  const [stem, number = 1] = numbered(seed);
  if (Number(number) === 1) firsts.set(stem, seed);
  if (Number(number) + steps > 1) return `${stem} ${Number(number) + steps}`;
  return firsts.get(stem) ?? (NUMBER.test(stem) ? `${stem} 1` : stem);
}

// It stops at 1 on the way down.
export function seedBefore(seed, steps) {
  const isNear = NUMBER.test(seed) && Number(seed) > 1 && Number(seed) <= steps;
  return isNear ? "1" : seedAfter(seed, -steps);
}
