// The study's jsPsych plugins. Each `trial` is asynchronous, and gives the trial's data when it is over.

import { loadClips, prepare, stageFor } from "./media.js";
import { ask, button, element, pressed, show, textBox } from "./screens.js";
import { procedure, text } from "./study.js";

const { INT, STRING } = jsPsychModule.ParameterType;
const OTHER_BUTTON = "other";
const PROMPTS = { audiovisual: "prompt", auditory: "prompt_auditory_only", visual: "prompt_visual_only" };

const describe = (name, parameters, data) => ({ name, version: "1.0.0", parameters, data });

export class MessagePlugin {
  static info = describe(
    "mcgurk-message",
    { name: { type: STRING }, content: { type: STRING }, choices: { type: STRING, array: true } },
    { response: { type: STRING } },
  );

  async trial(_display, { name, content, choices }) {
    return { response: await ask(name, content, choices) };
  }
}

export class LoadingPlugin {
  static info = describe("mcgurk-loading", {}, {});

  async trial() {
    await loadClips();
    return {};
  }
}

/** The clip may be played any number of times, and must be played once. */
export class SoundCheckPlugin {
  static info = describe("mcgurk-sound-check", { clip: { type: STRING }, modality: { type: STRING } }, {});

  async trial(_display, { clip, modality }) {
    const stage = await stageFor(clip, modality);
    const confirm = Object.assign(button("sound_ok", text("sound_ok")), { disabled: true });
    const answer = element("div", { className: "answer" }, confirm);
    show("sound_check", element("p", { className: "prompt" }, text("sound_check")), stage.frame, answer);

    async function replay() {
      for (;;) {
        await stage.watched();
        confirm.disabled = false;
      }
    }
    await Promise.race([replay(), pressed([confirm])]);
    stage.close();
    return {};
  }
}

/** Play, the clip, and then the answer. `rt` runs from the clip's end, in milliseconds. */
export class ClipPlugin {
  static info = describe(
    "mcgurk-clip",
    {
      clip: { type: STRING },
      modality: { type: STRING },
      progress: { type: STRING },
      following: { type: STRING, default: null }, // the next trial's clip, if it is known
    },
    { clip: { type: STRING }, modality: { type: STRING }, response: { type: STRING }, rt: { type: INT } },
  );

  async trial(_display, { clip, modality, progress, following }) {
    const stage = await stageFor(clip, modality);
    const prompt = text(PROMPTS[modality]);
    const answer = element("div", { className: "answer" });
    const heading = [element("p", { id: "progress" }, progress), element("p", { className: "prompt" }, prompt)];
    show("trial", ...heading, stage.frame, answer);
    await stage.watched();
    stage.close();
    if (following !== null) prepare(following);

    const ended = performance.now();
    const response = await (procedure.buttons.length ? chosenIn(answer) : typedIn(answer, prompt));
    return { clip, modality, response, rt: Math.round(performance.now() - ended) };
  }
}

async function chosenIn(place) {
  const buttons = procedure.buttons.map((value, index) => {
    const label = value === OTHER_BUTTON ? text("other") : value;
    return Object.assign(button(`choice-${index}`, label), { value });
  });
  place.append(...buttons);
  return (await pressed(buttons)).value;
}

function typedIn(place, prompt) {
  const box = textBox(prompt);
  place.append(...box.parts);
  return box.entered((typed) => {
    if (!typed) return text("answer_needed");
    // A kanji has several readings, so it could not be scored.
    return /\p{Script=Han}/u.test(typed) ? text("no_kanji") : "";
  });
}
