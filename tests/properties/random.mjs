/** A seeded source of choices, so that a failure repeats. */
export function seeded(seed) {
  let state = seed;
  const below = (bound) => {
    state = (state * 48271) % 2147483647;
    return state % bound;
  };
  const pick = (choices) => choices[below(choices.length)];
  const several = (most, make) => Array.from({ length: below(most + 1) }, make);
  return { below, pick, several };
}
