// Sorts the class table by the column whose heading is pressed.
"use strict";

const collator = new Intl.Collator(undefined, { numeric: true });

/** A cell with `data-order` sorts by that number, and any other by its text. */
function compareCells(one, other) {
  return "order" in one.dataset
    ? Number(one.dataset.order) - Number(other.dataset.order)
    : collator.compare(one.textContent, other.textContent);
}

function sortBy(heading) {
  const table = heading.closest("table");
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of table.querySelectorAll("[aria-sort]")) {
    other.removeAttribute("aria-sort");
  }
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const column = heading.cellIndex;
  const rows = [...table.tBodies[0].rows];
  rows.sort((one, other) => sign * compareCells(one.cells[column], other.cells[column]));
  table.tBodies[0].append(...rows);
}

for (const button of document.querySelectorAll(".class thead button")) {
  button.addEventListener("click", () => sortBy(button.closest("th")));
}
