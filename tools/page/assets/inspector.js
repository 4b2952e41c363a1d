// The history of the cell or the lane that has been chosen.
/* exported inspectorView */
/* global code, counted, h, moveInGrid, refill, reveal, scrollBox */
"use strict";

const mostEntries = 200;

function inspectorView(stepper) {
  const { trace, words } = stepper;
  const title = h("p", { role: "status" });
  const box = scrollBox("History", "history");

  function ofCell({ array, cell }, now) {
    const touches = array.touches.get(cell) ?? [];
    const reads = touches.filter((touch) => touch.step.kind === "load").length;
    const offset = cell * array.cellBytes;
    const where =
      array.space === "local"
        ? `bank ${trace.bankOf(offset)}`
        : `sector ${Math.floor(offset / trace.sectorBytes)}`;
    const value = words.value([trace.valueAt(array, cell, now.index)]);
    return {
      heading: [
        code(words.elementName(array, offset)),
        `, in ${where}, holds ${value}. It is written ${counted(touches.length - reads, "time")} `,
        `and read ${counted(reads, "time")} in this trace.`,
      ],
      entries: touches.map(({ step, part }) => ({
        step,
        text: [`${words.itemName(part.item)} `, words.deed(step, part)],
      })),
    };
  }

  function ofItem({ item }) {
    const entries = trace.steps.flatMap((step) => {
      const part = step.parts.find((each) => each.item === item);
      if (part && step.kind === "wait") {
        return { step, text: "waits at the barrier" };
      }
      return part && step.offsets ? { step, text: words.deed(step, part) } : [];
    });
    const [warp, lane] = [Math.floor(item / trace.warpWidth), item % trace.warpWidth];
    return {
      heading: `All that ${words.itemName(item)}, lane ${lane} of warp ${warp}, does:`,
      entries,
    };
  }

  function update(now) {
    const { choice } = stepper;
    box.hidden = !choice;
    if (!choice) {
      refill(
        title,
        "Choose a cell to see who wrote it and who read it, or a lane for its accesses.",
      );
      return;
    }
    const { heading, entries } = choice.array ? ofCell(choice, now) : ofItem(choice);
    const done = entries.filter((entry) => entry.step.index <= now.index).length;
    const first = Math.max(0, Math.min(done - mostEntries / 2, entries.length - mostEntries));
    const rest = entries.length - first - mostEntries;
    const entryOf = ({ step, text }, i) =>
      h(
        "button",
        {
          class: [step === now && "current", step.index > now.index && "future"],
          "data-key": `entry-${first + i}`,
          disabled: step.index < 0 && "",
          tabindex: first + i === Math.max(done - 1, 0) ? 0 : -1,
          onclick: () => stepper.goTo(step.index),
        },
        h(
          "span",
          { class: "number" },
          step.index < 0 ? "earlier" : `step ${stepper.numberOf(step)}`,
        ),
        ` line ${step.line}: `,
        text,
      );
    refill(title, heading);
    refill(
      box,
      first > 0 && h("p", { class: "faint" }, `${first} earlier ones are not listed.`),
      entries.slice(first, first + mostEntries).map(entryOf),
      rest > 0 && h("p", { class: "faint" }, `${rest} later ones are not listed.`),
    );
    reveal(box, box.querySelector('[tabindex="0"]'));
  }
  box.addEventListener("keydown", moveInGrid);
  return { element: h("div", {}, h("h4", {}, "History"), title, box), update };
}
