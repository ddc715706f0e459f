// Loading every clip before the first trial, and playing one.

import { button, element, pressed, show } from "./screens.js";
import { clips, procedure, text } from "./study.js";

const DECODING_TIMEOUT_MS = 30_000;
const DOWNLOADS_AT_ONCE = 4;
const addresses = new Map();
let prepared = null;

export class ClipFailure extends Error {
  constructor(clip) {
    super(`${clip.file} cannot be played`);
    this.file = clip.file;
  }
}

/** Downloads each clip into memory, and checks that this browser can decode it. */
export async function loadClips() {
  const status = element("p");
  const waiting = [...clips.values()];
  let loaded = 0;
  const report = () => (status.textContent = text("loading", { number: loaded, total: clips.size }));

  async function loadInTurn() {
    while (waiting.length) {
      const clip = waiting.shift();
      addresses.set(clip.name, await downloaded(clip));
      release(await decoded(clip));
      loaded += 1;
      report();
    }
  }
  report();
  show("loading", status);
  await Promise.all(Array.from({ length: DOWNLOADS_AT_ONCE }, loadInTurn));
}

async function downloaded(clip) {
  const content = await fetch(clip.file, { cache: "no-cache" })
    .then((response) => (response.ok ? response.blob() : null))
    .catch(() => null);
  if (content?.size !== clip.bytes) throw new ClipFailure(clip);
  const type = clip.file.endsWith(".webm") ? "video/webm" : "video/mp4";
  return URL.createObjectURL(new Blob([content], { type }));
}

/** A video whose first frame is ready. */
function decoded(clip) {
  const video = element("video", { preload: "auto", playsInline: true, disablePictureInPicture: true });
  return new Promise((resolve, reject) => {
    const fail = () => reject(new ClipFailure(clip));
    setTimeout(fail, DECODING_TIMEOUT_MS);
    video.onerror = fail;
    // A browser that lacks the picture's codec would play the sound alone.
    video.onloadeddata = () => (video.videoWidth ? resolve(video) : fail());
    video.src = addresses.get(clip.name);
    video.load();
  });
}

/** Browsers allow only so many decoders at once. */
function release(video) {
  video.onerror = video.onpause = null;
  video.removeAttribute("src");
  video.load();
}

/** Decodes a clip ahead of its trial. If that fails, its trial says so. */
export function prepare(name) {
  prepared = { name, video: decoded(clips.get(name)) };
  prepared.video.catch(() => {});
}

/** The fixed frame in which a clip plays, with its Play button. The picture shows only while it plays. */
export async function stageFor(name, modality) {
  const clip = clips.get(name);
  const video = await (prepared?.name === name ? prepared.video : decoded(clip));
  prepared = null;
  video.muted = modality === "visual";
  const play = button("play", text("play"));
  const frame = element("div", { className: `stage ${modality}` }, video, play);
  frame.style.width = `${procedure.width}px`;
  frame.style.height = `${procedure.height}px`;
  frame.oncontextmenu = (event) => event.preventDefault(); // its menu would offer to pause and replay

  // It can fail at any time, also while Play is on offer.
  const failed = new Promise((_, reject) => {
    video.onerror = () => reject(new ClipFailure(clip));
    if (video.error) video.onerror();
  });

  /** Whether it reached its end. A media key, or leaving the tab, interrupts it. */
  function playedThrough() {
    return new Promise((resolve, reject) => {
      const fail = () => reject(new ClipFailure(clip));
      video.onended = () => resolve(true);
      video.onpause = () => video.ended || resolve(false);
      document.onvisibilitychange = () => document.hidden && video.pause();
      if (video.currentTime) video.currentTime = 0;
      video.play().catch((error) => (error.name === "AbortError" ? resolve(false) : fail()));
    });
  }

  /** Waits for Play, and then for the clip's end. An interrupted clip is offered again from its start. */
  async function watched() {
    for (let ended = false; !ended; ) {
      play.hidden = false;
      play.focus();
      await Promise.race([failed, pressed([play])]);
      play.hidden = true;
      frame.classList.add("playing");
      ended = await Promise.race([failed, playedThrough()]);
      frame.classList.remove("playing");
    }
  }
  return { frame, watched, close: () => release(video) };
}
