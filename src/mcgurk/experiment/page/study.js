// The study's procedure and its texts.

async function fetched(file) {
  const response = await fetch(file, { cache: "no-store" });
  if (!response.ok) throw new Error(`${file}: ${response.status}`);
  return response.json();
}

const [study, texts] = await Promise.all([fetched("study.json"), fetched("texts.json")]);

export const { identity, language, minutes, procedure } = study;
export const clips = new Map(procedure.clips.map((clip) => [clip.name, clip]));

const countOf = (showings) => showings.reduce((sum, showing) => sum + showing.repetitions, 0);
export const practiceCount = countOf(procedure.practice);
export const plannedCount = practiceCount + countOf(procedure.trials);

/** The text of this name, with its {words} filled in. */
export function text(name, values = {}) {
  const known = { minutes, ...values };
  return texts[name].replace(/\{(\w+)\}/g, (whole, word) => (Object.hasOwn(known, word) ? known[word] : whole));
}
