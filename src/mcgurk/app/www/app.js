// The page's half of widgets.py, and the uploads. Users' text only ever becomes text nodes.

// Always a list, since Shiny can take a repeated plain value for no change.
const send = (name, ...values) => Shiny.setInputValue(name, [name, ...values], { priority: "event" });
const on = (type, selector, handle) =>
  document.addEventListener(type, (event) => {
    const target = event.target.closest?.(selector);
    if (target) handle(target, event);
  });

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

on("click", "[data-send]", (button) => {
  if (button.dataset.send === "start_over") startOver();
  else send(button.dataset.send, button.value);
});

Shiny.addCustomMessageHandler("state", ({ view, state, holds }) => {
  const section = document.getElementById(view);
  section.classList.toggle(`is-${state}`, holds);
  if (state === "blocked") section.querySelector(".start").disabled = holds;
});

// A choice that was made while a menu's new entries were on their way stands, though the server has not seen it yet.
$(document).on("shiny:updateinput", ({ target, message }) => {
  if (!target.matches("select") || !message.options) return;
  const { options } = Object.assign(document.createElement("select"), { innerHTML: message.options });
  if ([...options].some(({ value }) => value === target.value)) message.value = target.value;
});

const NOTICE_MILLISECONDS = 8000;
let noticeTimer;

function notice(text) {
  const box = document.getElementById("notice");
  box.textContent = text;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => box.replaceChildren(), NOTICE_MILLISECONDS);
}

// Leaving

// A new result brings a new link, which lacks the class.
on("click", "a[download$='.zip']", (link) => link.classList.add("saved"));

const isSaved = (view) => !view.matches(".is-stale, .is-running") && view.querySelector("a.saved");
const unsavedViews = () =>
  [...document.querySelectorAll(".view:is(.is-uploaded, .is-running, .is-done)")].filter((view) => !isSaved(view));

function warnOfLoss(event) {
  if (unsavedViews().length && Shiny.shinyapp.isConnected()) event.preventDefault();
}
addEventListener("beforeunload", warnOfLoss);

function startOver() {
  const tabs = unsavedViews().map(({ id }) => document.querySelector(`#view [data-value="${id}"]`).textContent);
  const question =
    `Start over? The files, choices and results under ${new Intl.ListFormat("en").format(tabs)} will be cleared, ` +
    "and you have not downloaded the results. The files on your computer stay as they are.";
  if (tabs.length && !confirm(question)) return;
  removeEventListener("beforeunload", warnOfLoss);
  location.replace("/"); // a reload would refill the form in Firefox
}

// Errors

function unfold(field) {
  for (let fold = field.closest("details"); fold; fold = fold.parentNode.closest("details")) fold.open = true;
}

function linkTo(field, text) {
  const link = element("button", "btn btn-link", text);
  link.addEventListener("click", () => {
    unfold(field);
    field.scrollIntoView({ block: "center" });
    field.querySelector("select, input, textarea")?.focus({ preventScroll: true });
  });
  return link;
}

const fieldOf = (section, option) => section.querySelector(`[data-option="${option}"]`);

// A message names a field by its label in curly quotation marks, which becomes a link to it.
const LABEL = /(“[^“”]*”)/;
const labelOf = (field) => field.dataset.title ?? field.querySelector(".control-label")?.textContent;

function linked(section, text) {
  const fields = [...section.querySelectorAll("[data-option]")];
  return text.split(LABEL).map((part) => {
    const field = fields.find((each) => `“${labelOf(each)}”` === part);
    return field ? Object.assign(linkTo(field, part), { className: "btn btn-link to-field" }) : part;
  });
}

function problem(section, text) {
  return Object.assign(element("div", "problem", element("p", "", ...linked(section, text))), { role: "alert" });
}

Shiny.addCustomMessageHandler("problem", ({ view, text, option, reveal }) => {
  const section = document.getElementById(view);
  section.querySelectorAll(".problem:not(.refusal)").forEach((old) => old.remove());
  section.querySelector(".faulty")?.classList.remove("faulty");
  if (!text) return;
  const general = section.querySelector(".problems");
  const field = fieldOf(section, option) ?? (section.matches(".is-blocked") ? fieldOf(section, "files") : null);
  const box = problem(section, text);
  if (field) placeAt(field, box, general);
  else general.append(box);
  if (reveal) box.scrollIntoView({ block: "center" });
});

function placeAt(field, box, general) {
  field.parentNode.matches(".fields") ? field.parentNode.after(box) : field.append(box);
  box.dataset.about = field.dataset.option;
  field.classList.add("faulty");
  unfold(field);
  const pointer = element("p", "", "Something needs your attention first. ", linkTo(field, "Show me"));
  general.append(element("div", "problem pointer", pointer));
}

// Uploads

async function upload(chooser, files) {
  if (!files.length) return;
  const field = chooser.closest(".field");
  const body = new FormData();
  for (const file of files) body.append("file", file);
  field.querySelector(".refusal")?.remove();
  field.classList.add("uploading");
  let refusal = chooser.dataset.tooMuch;
  if (files.reduce((sum, file) => sum + file.size, 0) <= chooser.dataset.most) {
    try {
      await Shiny.initializedPromise;
      const address = `upload/${chooser.dataset.store}${Shiny.shinyapp.config.sessionId}/${chooser.dataset.slot}`;
      refusal = (await (await fetch(address, { method: "POST", body })).json()).problem;
    } catch {
      refusal = "That could not be opened. If it is a folder, open it and choose the files inside.";
    }
  }
  field.classList.remove("uploading");
  chooser.value = ""; // so that the same file, once corrected, can be chosen again
  if (!refusal) return send(`${chooser.dataset.store}load`);
  field.appendChild(problem(field.closest(".view"), refusal)).classList.add("refusal");
}

on("change", "[data-slot]", (chooser) => upload(chooser, [...chooser.files]));

// A file that missed its target would otherwise replace the page, and all the choices with it.
const dropTarget = (event) => event.target.closest?.(".field")?.querySelector("[data-slot]");
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    const first = document.querySelector(".active .view [data-slot]");
    const chooser = dropTarget(event) ?? (first?.closest(".is-loaded") ? null : first);
    chooser?.parentNode.classList.toggle("over", type === "dragover");
    if (type !== "drop") return;
    if (chooser) return upload(chooser, [...event.dataTransfer.files]);
    // It may be new data or a table to go with them, and a wrong guess would replace the data.
    notice(first ? "Nothing was added. Drop files on the box that is meant for them." : "This tab takes no files.");
    first?.closest(".panel").scrollIntoView();
  });
}

// Answers and labels

function offerMeanings(menu) {
  if (menu.length > 1) return;
  const chosen = menu.value;
  menu.replaceChildren(document.getElementById("meanings").content.cloneNode(true));
  menu.value = chosen;
}
on("pointerdown", "[data-answer]", offerMeanings);
on("focusin", "[data-answer]", offerMeanings);
on("change", "[data-answer]", (menu) => send("meaning", menu.dataset.answer, menu.value));

on("change", "[data-label]", (box) => send("label", box.dataset.label, box.value));

// After an output is replaced: go to a new result, link the notes, and keep the keyboard's place among the answers.
$(document).on("shiny:value", ({ name, value }) => {
  const answer = document.activeElement.dataset.answer;
  setTimeout(() => {
    if (value) document.querySelector(`.result:has(> #${name})`)?.scrollIntoView();
    for (const note of document.querySelectorAll(`#${name} .note`)) {
      note.replaceChildren(...linked(note.closest(".view"), note.textContent));
    }
    if (name === "answers" && answer) document.querySelector(`[data-answer="${CSS.escape(answer)}"]`)?.focus();
  }, 50);
});
