// The Explore view's sliders. Each fills its box, and only what stands in the box is used.

const sliderOf = (box) => box.parentNode.querySelector("[type=range]");
const BOXES = ".slider [type=number]";
const SLIDER_DECIMALS = 2;

function report(box) {
  const value = box.valueAsNumber;
  if (!Number.isNaN(value)) sliderOf(box).value = value;
  Shiny.setInputValue(box.id, Number.isNaN(value) ? null : value);
}

on("input", BOXES, report);
on("input", ".slider [type=range]", (slider) => {
  const box = slider.parentNode.querySelector("[type=number]");
  box.value = slider.valueAsNumber.toFixed(SLIDER_DECIMALS);
  report(box);
});
Shiny.initializedPromise.then(() => document.querySelectorAll(BOXES).forEach(report));

Shiny.addCustomMessageHandler("sliders", (values) => {
  for (const [name, text] of Object.entries(values)) {
    const box = document.getElementById(`value_${name}`);
    const slider = sliderOf(box);
    if (text < 0) slider.min = Math.min(slider.min, Math.floor(text));
    slider.max = Math.max(slider.max, Math.ceil(text));
    box.value = text;
    report(box);
  }
});
