// The study from start to end: consent, loading, instructions, sound check, practice, trials and thanks.

import { labSession } from "./lab.js";
import { ClipFailure } from "./media.js";
import { onlineSession } from "./online.js";
import { orderOf } from "./order.js";
import { ClipPlugin, LoadingPlugin, MessagePlugin, SoundCheckPlugin } from "./plugins.js";
import { stop } from "./screens.js";
import { clips, identity, language, plannedCount, practiceCount, procedure, text } from "./study.js";

document.title = text("title");
const isOnline = document.querySelector('script[src="jatos.js"]') !== null;
const session = await (isOnline ? onlineSession() : labSession());
document.getElementById("display").replaceChildren();
const jsPsych = initJsPsych({ display_element: "display", use_webaudio: false });

// jsPsych replaces Math.random with a seeded one.
jsPsych.randomization.setSeed(`${identity} ${session.participant}`);
const order = [...orderOf(procedure.practice, Math.random), ...orderOf(procedure.trials, Math.random)];

const isPractice = () => session.answered < practiceCount;
const onlyIf = (holds, ...timeline) => ({ timeline, conditional_function: holds });

function message(name, content = text(name)) {
  return { type: MessagePlugin, name, content, choices: ["continue"] };
}

function instructions() {
  const has = (modality) => [...procedure.practice, ...procedure.trials].some((each) => each.modality === modality);
  const names = ["instructions", procedure.buttons.length ? "instructions_buttons" : "instructions_typing"];
  if (has("auditory")) names.push("instructions_auditory_only");
  if (has("visual")) names.push("instructions_visual_only");
  return message("instructions", names.map((name) => text(name)).join("\n\n"));
}

function progress() {
  if (isPractice()) return text("practice_progress", { number: session.answered + 1, total: practiceCount });
  const number = session.answered + 1 - practiceCount;
  return text("progress", { number, total: Math.max(number, plannedCount - practiceCount) });
}

function rowOf({ clip, modality, response, rt }) {
  const { auditory, visual, expected_fusion } = clips.get(clip);
  return {
    participant: session.participant,
    phase: isPractice() ? "practice" : "test",
    trial_number: session.answered + 1,
    stimulus: clip,
    modality,
    auditory,
    visual,
    expected_fusion,
    response,
    rt,
    timestamp: new Date().toISOString(),
    language,
    planned: plannedCount,
    sharing: procedure.sharing,
    mcgurk_study: identity,
  };
}

const consent = {
  ...message("consent"),
  choices: ["agree", "decline"],
  on_finish: ({ response }) => (response === "agree" ? session.begin() : stop("declined")),
};

// The adaptive test fills the trials that have no clip, and adds one for each answer that it could not score.
const trial = {
  type: ClipPlugin,
  clip: () => order[session.answered]?.clip ?? session.next_clip,
  modality: () => order[session.answered]?.modality ?? "audiovisual",
  following: () => order[session.answered + 1]?.clip ?? null,
  progress,
  on_finish: (data) => session.save(rowOf(data)),
};

const timeline = [
  session.answered ? { ...message("resumed"), on_finish: session.begin } : consent,
  { type: LoadingPlugin },
  instructions(),
  { type: SoundCheckPlugin, clip: procedure.sound_check.clip, modality: procedure.sound_check.modality },
  onlyIf(isPractice, message("practice"), { timeline: [trial], loop_function: isPractice }),
  onlyIf(() => session.answered === practiceCount, message("begin")),
  { timeline: [trial], loop_function: () => !session.finished },
];

try {
  if (!session.finished) await jsPsych.run(timeline);
  await session.finish();
} catch (error) {
  if (!(error instanceof ClipFailure)) throw error;
  await session.settle();
  stop("clip_failed", { file: error.file });
}
