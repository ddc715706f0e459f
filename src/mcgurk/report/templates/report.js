const natural = new Intl.Collator("en", { numeric: true });

// Words in a column of numbers, such as "not measured", sort last in both directions.
function sortKey(cell, numeric) {
  const text = cell.textContent.trim();
  if (!numeric) return text || null;
  const value = parseFloat(text.replace("−", "-").replace("∞", "Infinity").replace(/[,<( ]/g, ""));
  return Number.isNaN(value) ? null : text.startsWith("<") ? value / 2 : value;
}

document.addEventListener("click", (event) => {
  const heading = event.target.closest("th");
  if (!heading) return;
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const numeric = heading.classList.contains("n");
  const body = heading.closest("table").tBodies[0];
  const rows = Array.from(body.rows, (row) => [sortKey(row.cells[heading.cellIndex], numeric), row]);
  rows.sort(([a], [b]) =>
    a === null || b === null ? (a === null) - (b === null) : sign * (numeric ? a - b : natural.compare(a, b)),
  );
  body.replaceChildren(...rows.map(([, row]) => row));
});
