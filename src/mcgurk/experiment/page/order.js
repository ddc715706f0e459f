// A person's order of trials. It depends on `random` alone, so the same seed gives it again after a reload.

/** Each showing is spread over the whole list: its k-th of n trials falls somewhere in the k-th n-th of it. */
export function orderOf(showings, random) {
  const placed = showings.flatMap(({ clip, modality, repetitions }) =>
    Array.from({ length: repetitions }, (_, k) => ({ clip, modality, place: (k + random()) / repetitions })),
  );
  placed.sort((first, second) => first.place - second.place);
  return withoutRepeats(placed);
}

/** Moves trials forward so that no clip follows itself, unless one clip makes up more than half of them. */
function withoutRepeats(trials) {
  const left = new Map();
  for (const { clip } of trials) {
    // A trial with no clip is the adaptive test's, which avoids repeats by itself.
    if (clip !== null) left.set(clip, (left.get(clip) ?? 0) + 1);
  }
  if (2 * Math.max(...left.values()) > trials.length + 1) return trials;

  const waiting = [...trials];
  const order = [];
  while (waiting.length) {
    const last = order.at(-1)?.clip;
    // A clip that has more than half of what remains must come now, or it would have to repeat later.
    const urgent = [...left.keys()].find((clip) => 2 * left.get(clip) > waiting.length);
    const suits = ({ clip }) => (urgent === undefined ? clip === null || clip !== last : clip === urgent);
    const [trial] = waiting.splice(waiting.findIndex(suits), 1);
    if (trial.clip !== null) left.set(trial.clip, left.get(trial.clip) - 1);
    order.push(trial);
  }
  return order;
}
