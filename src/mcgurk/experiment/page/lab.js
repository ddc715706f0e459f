// A session with `mcgurk collect`, which has each answer on disk before it replies.

import { ask, element, show, stop, textBox, untilDone } from "./screens.js";
import { identity, text } from "./study.js";

const TIMEOUT_MS = 15_000;
// Lets a reloaded tab know whose it was.
const REMEMBERED = `participant of ${identity}`;

/** The reply is the person's progress, or else `refused` names the text that says why not. */
async function post(address, content) {
  const response = await fetch(address, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(content),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (!response.ok) throw new Error(`${address}: ${response.status}`);
  return response.json();
}

/** The progress of whoever is to take part. An id that was already in use needs to be confirmed. */
async function identified() {
  let remembered = sessionStorage.getItem(REMEMBERED);
  let problem = "";
  for (;;) {
    const participant = remembered ?? (await typedId(problem));
    const progress = await untilDone(() => post("progress", { participant }), "start_failed");
    const refused = progress.finished ? "id_finished" : progress.refused;
    const isNew = !remembered && !progress.answered;
    if (!refused && (isNew || (await isSamePerson(progress.participant)))) return progress;
    problem = refused ? text(refused) : "";
    remembered = null;
  }
}

function typedId(problem) {
  const box = textBox(text("participant_id"));
  box.hint.textContent = problem;
  show("participant_id", element("h1", {}, text("title")), element("p", {}, text("participant_id")), ...box.parts);
  return box.entered((typed) => (typed ? "" : text("id_invalid")));
}

async function isSamePerson(participant) {
  return (await ask("id_resume", text("id_resume", { participant }), ["continue", "other_id"])) === "continue";
}

export async function labSession() {
  const session = {
    // participant, answered, finished, and next_clip: the adaptive test's choice
    ...(await identified()),

    begin: () => sessionStorage.setItem(REMEMBERED, session.participant),

    async save(row) {
      const progress = await untilDone(() => post("answer", row), "save_failed");
      if (progress.refused) {
        sessionStorage.removeItem(REMEMBERED); // or a reload would offer to take over the other person's id
        await stop(progress.refused);
      }
      Object.assign(session, progress);
    },

    settle: async () => {},

    finish() {
      sessionStorage.removeItem(REMEMBERED);
      return stop("finished");
    },
  };
  return session;
}
