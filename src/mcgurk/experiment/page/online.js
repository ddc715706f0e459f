// A session on a JATOS server. Each answer is appended to the result, and is sent while the next clip plays.

import { ask, show, untilDone } from "./screens.js";
import { plannedCount, text } from "./study.js";

const ID_PARAMETERS = ["PROLIFIC_PID", "participant"];
// This fails a link whose {{%PROLIFIC_PID%}} was never filled in, which would give everyone the same id.
const USABLE_ID = /^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,63}$/u;

/** In ASCII, which every database keeps as it is. */
function asLine(row) {
  const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `${JSON.stringify(row).replace(/[^ -~]/g, escaped)}\n`;
}

export async function onlineSession() {
  await new Promise((resolve) => jatos.onLoad(resolve));
  // jatos.js calls onLoad even when it could not reach its server. The page then keeps its advice to reload.
  if (!jatos.studyResultId || !jatos.urlQueryParameters) throw new Error("JATOS did not start");
  const run = String(jatos.studyResultId);
  const given = ID_PARAMETERS.map((name) => jatos.urlQueryParameters[name] ?? "");
  const answered = jatos.studySessionData?.answered ?? 0;
  let unsent = null;
  let sending = Promise.resolve();

  // An answer that is sent twice is read once. The count follows its answer, so none is skipped after a reload.
  async function send() {
    if (!unsent) return;
    await jatos.appendResultData(asLine({ ...unsent, jatos_run: run }));
    await jatos.setStudySessionData({ answered: unsent.trial_number });
    unsent = null;
  }

  const session = {
    participant: given.find((id) => USABLE_ID.test(id)) ?? `jatos-${run}`,
    answered,
    finished: answered >= plannedCount,

    begin() {},

    async save(row) {
      await session.settle();
      unsent = row;
      sending = send().catch(() => {}); // `settle` tries again, and says so if it fails
      session.answered = row.trial_number;
      session.finished = session.answered >= plannedCount;
    },

    /** Waits until the server has every answer. */
    async settle() {
      await sending;
      await untilDone(send, "save_failed");
    },

    async finish() {
      await session.settle();
      await ask("finish_online", text("finish_online"), ["finish"]);
      show("waiting");
      jatos.endStudy(); // goes to the study's End Redirect URL, or else to endPage.html
    },
  };
  return session;
}
