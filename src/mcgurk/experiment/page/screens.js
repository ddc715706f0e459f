// The parts that screens are made of. Every text goes into the page as text, and never as HTML.

import { text } from "./study.js";

const LONGEST_ANSWER = 60;
// The key code of a key that an input method has taken. Safari gives no other sign of it.
const INPUT_METHOD_KEY = 229;

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function button(id, label) {
  return element("button", { id, className: "jspsych-btn", type: "button" }, label);
}

/** Puts these on the screen, in place of all that was there. */
export function show(name, ...parts) {
  const display = document.getElementById("jspsych-content") ?? document.getElementById("display");
  display.replaceChildren(element("div", { id: `screen-${name}`, className: "screen" }, ...parts));
}

export function prose(content) {
  const paragraphs = content.split(/\n\s*\n/).map((paragraph) => element("p", {}, paragraph));
  return element("div", { className: "prose" }, ...paragraphs);
}

/** The button that is pressed. The second click of a double click was meant for the screen before. */
export function pressed(buttons) {
  return new Promise((resolve) => {
    for (const each of buttons) each.onclick = (event) => event.detail <= 1 && resolve(each);
  });
}

/** Shows a text above buttons, which are named by their own texts. Gives the name of the one pressed. */
export async function ask(name, content, choices) {
  const buttons = choices.map((choice) => button(choice, text(choice)));
  show(name, prose(content), element("div", {}, ...buttons));
  if (buttons.length === 1) buttons[0].focus({ preventScroll: true });
  return (await pressed(buttons)).id;
}

/** Shows a message, and never goes on. */
export function stop(name, values) {
  return ask(name, text(name, values), []);
}

/** Does the work again whenever the participant asks, until it succeeds. */
export async function untilDone(work, failure) {
  for (;;) {
    try {
      return await work();
    } catch {
      await ask(failure, text(failure), ["retry"]);
      show("waiting");
    }
  }
}

/** A box to type in. `entered` waits for a text of which `fault` has nothing to say. */
export function textBox(label) {
  const input = element("input", {
    id: "typed",
    type: "text",
    maxLength: LONGEST_ANSWER,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: false,
    ariaLabel: label,
  });
  input.setAttribute("autocorrect", "off");
  const next = button("next", text("next"));
  const hint = element("p", { id: "hint", role: "alert" });

  function entered(fault) {
    input.focus();
    return new Promise((resolve) => {
      function submit() {
        const typed = input.value.replace(/[\p{Cc}\p{Cs}]/gu, " ").trim();
        hint.textContent = fault(typed);
        if (hint.textContent) input.focus();
        else resolve(typed);
      }
      next.onclick = submit;
      // With a Japanese input method, the first Enter only confirms the kana.
      input.onkeydown = (event) => {
        const isComposing = event.isComposing || event.keyCode === INPUT_METHOD_KEY;
        if (event.key !== "Enter" || isComposing) return;
        event.preventDefault(); // or the same key would press the next screen's button
        if (!event.repeat) submit();
      };
    });
  }
  return { parts: [input, next, hint], hint, entered };
}
