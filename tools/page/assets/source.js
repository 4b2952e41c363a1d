// The source, with each warp's place in it.
/* exported sourceView */
/* global h, range, refill, reveal, runsOf, scrollBox */
"use strict";

/** It takes the lines from the section's tables of counts. */
function sourceView(stepper, section) {
  const { trace } = stepper;
  const box = scrollBox("Source", "source");
  const rows = new Map();
  const keyOf = (file, line) => `${line} ${file}`;
  const firstSteps = new Map();
  for (const step of trace.steps.slice().reverse()) {
    firstSteps.set(keyOf(step.file, step.line), step);
  }
  for (const table of section.querySelectorAll("table.listing")) {
    const file = table.dataset.file;
    if (!trace.steps.some((step) => step.file === file)) {
      continue;
    }
    box.append(h("div", { class: "file" }, file));
    for (const listed of table.tBodies[0].rows) {
      const key = keyOf(file, listed.dataset.line);
      const nextVisit = () =>
        trace.steps.find(
          (step) => step.index > stepper.index && keyOf(step.file, step.line) === key,
        ) ?? firstSteps.get(key);
      const row = h(
        "div",
        {
          class: ["row", listed.className, firstSteps.has(key) && "runs"],
          onclick: () => firstSteps.has(key) && stepper.goTo(nextVisit().index),
        },
        h("span", { class: "warps" }),
        h("span", { class: "number" }, listed.dataset.line),
        h("code", {}, listed.querySelector("code").textContent),
      );
      rows.set(key, row);
      box.append(row);
    }
  }

  const unplaced = h("p", { class: "faint" });
  function update(step, state) {
    const warpsAt = new Map();
    for (const last of state.warps.filter(Boolean)) {
      const key = keyOf(last.file, last.line);
      warpsAt.set(key, [...(warpsAt.get(key) ?? []), last.warp]);
    }
    const current = rows.get(keyOf(step.file, step.line));
    for (const [key, row] of rows) {
      const warps = warpsAt.get(key);
      row.classList.toggle("current", row === current);
      row.firstChild.textContent = warps ? `w${runsOf(warps, String, 2)}` : "";
      row.firstChild.title = warps ? `Warp ${runsOf(warps, String, Infinity)}` : "";
    }
    const others = range(trace.warpCount).filter((warp) => !state.warps[warp]);
    const fate = trace.stepsBefore > 0 ? "Not yet seen in this part" : "Not yet begun";
    refill(
      unplaced,
      "w3 marks the place of warp 3.",
      others.length > 0 && ` ${fate}: warp ${runsOf(others)}.`,
    );
    reveal(box, current);
  }
  return { element: h("div", {}, h("h4", {}, "Source"), box, unplaced), update };
}
