// The current step, close up: a stray index against the array's end, a request's passes over the
// banks, or what each lane gives and gets.
/* exported requestView */
/* global code, counted, h, lanesText, range, refill, reveal, runsOf, scrollBox, shortValue */
"use strict";

/** A table whose first column and first row are headings. */
function tableOf(name, rows) {
  const rowOf = ([heading, ...cells], i) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, heading),
      cells.map((cell) => (cell instanceof Node ? cell : h(i === 0 ? "th" : "td", {}, cell))),
    );
  return h("table", { class: name }, rows.map(rowOf));
}

/** The elements at the end that the step has strayed from, and the indices that it uses. */
function strayParts({ trace, words }, step) {
  const { array } = step;
  const strays = step.parts.filter((part) => part.strays);
  const first = strays.find((part) => part.lane === trace.focus.lane) ?? strays[0];
  const who = words.itemName(first.item);
  if (!array) {
    return [h("p", {}, `The pointer of ${who} leads to no array.`)];
  }
  const length = Math.floor(array.bytes / array.elementBytes);
  const indexOf = (offset) => Math.floor(offset / array.elementBytes);
  const lastIndexOf = (part) => indexOf(part.offset + step.bytes - 1);
  const isBefore = first.offset < 0;
  const index = isBefore ? indexOf(first.offset) : Math.max(indexOf(first.offset), length);
  const edge = isBefore ? 0 : length;
  const shown = [...new Set([...range(8).map((i) => edge - 4 + i), index])]
    .filter((i) => (isBefore ? i < length : i >= 0))
    .sort((a, b) => a - b);
  const columns = shown.flatMap((i, at) => (at > 0 && i > shown[at - 1] + 1 ? [null, i] : [i]));
  const row = (textOf) =>
    columns.map((i) =>
      i === null
        ? h("td", {}, "…")
        : h(
            "td",
            { class: [(i < 0 || i >= length) && "outside", i === edge && "edge"] },
            textOf(i),
          ),
    );
  const lanesAt = (i) =>
    step.parts
      .filter((part) => indexOf(part.offset) <= i && i <= lastIndexOf(part))
      .map((part) => part.lane);
  const distance = isBefore ? -index : index - length + 1;
  const isInside = !isBefore && lastIndexOf(first) < length;
  return [
    h(
      "p",
      {},
      code(array.name),
      ` has ${counted(length, "element")}, and ${who} ${words.verb(step)} `,
      isInside
        ? `element ${indexOf(first.offset)}, which it may not.`
        : `element ${index}: ${distance} ${isBefore ? "before the first" : "past the last"}.`,
    ),
    tableOf("bounds", [
      ["index", ...row(String)],
      ["", ...row((i) => (i < 0 || i >= length ? "outside" : "inside"))],
      ["lane", ...row((i) => runsOf(lanesAt(i), String, 2))],
    ]),
  ];
}

function passParts(stepper, step) {
  const { trace, pass } = stepper;
  const lanesAt = range(step.cost).map(() => range(trace.banks).map(() => []));
  for (const part of step.parts) {
    for (const word of range(Math.ceil(step.bytes / trace.bankBytes))) {
      lanesAt[part.pass][trace.bankOf(part.offset + word * trace.bankBytes)].push(part.lane);
    }
  }
  const table = tableOf("passes", [
    ["bank", ...range(trace.banks)],
    ...lanesAt.map((banks, i) => [
      `pass ${i + 1}`,
      ...banks.map((lanes, bank) =>
        lanes.length > 0
          ? h(
              "td",
              { class: "served", style: `--hue: ${(360 * bank) / trace.banks}` },
              `${lanes[0]}${lanes.length > 1 ? "+" : ""}`,
            )
          : "",
      ),
    ]),
  ]);
  if (pass !== null) {
    table.rows[pass + 1].className = "current";
  }
  const button = (text, direction) =>
    h(
      "button",
      { "data-key": `pass${direction}`, onclick: () => stepper.turnPass(direction) },
      text,
    );
  const served = step.parts.filter((part) => part.pass === pass);
  const waiting = step.parts.filter((part) => part.pass > pass).length;
  return [
    h(
      "p",
      {},
      button("◀ pass", -1),
      button("pass ▶", 1),
      h(
        "span",
        { role: "status" },
        pass === null
          ? `A bank serves one word in a pass, so these lanes need ${step.cost}.`
          : `Pass ${pass + 1} of ${step.cost} serves ${lanesText(served)}. Still waiting: ${waiting}.`,
      ),
    ),
    table,
  ];
}

function laneParts({ trace, words }, step) {
  const row = (heading, textOf) => [heading, ...step.parts.map(textOf)];
  const values = (list) => list.map(shortValue).join(" ");
  const element = (part) => words.elementName(step.array, part.offset).replace(step.array.name, "");
  const raced = trace.racedParts(step);
  const rows = step.isAccess
    ? [
        row(step.array.name, element),
        step.kind !== "load" && row("held", (part) => values(part.before)),
        row(step.kind === "load" ? "gets" : "holds", (part) =>
          raced.includes(part)
            ? h("td", { class: "wasteful" }, values(part.values))
            : values(part.values),
        ),
      ]
    : [
        row("gives", (part) => values(part.before)),
        step.kind === "shuffle" && row("from lane", (part) => part.offset),
        row("gets", (part) => (step.kind === "vote" ? part.values[0] : values(part.values))),
      ];
  return [
    raced.length > 0 &&
      h("p", {}, `! The race has given ${lanesText(raced)} another value than the cell shows.`),
    tableOf("by-lane", [row("lane", (part) => part.lane), ...rows.filter(Boolean)]),
  ];
}

function requestView(stepper) {
  const text = h("div");
  const box = scrollBox("This step", "request");
  function update(step) {
    let parts = [null, h("p", { class: "faint" }, "It touches no memory that others can see.")];
    if (step.strays) {
      parts = strayParts(stepper, step);
    } else if (step.passes) {
      parts = passParts(stepper, step);
    } else if (step.offsets) {
      parts = laneParts(stepper, step);
    }
    refill(text, parts[0]);
    refill(box, parts[1]);
    reveal(box, box.querySelector(".current .served") ?? box.querySelector(".served, .edge"));
  }
  // It keeps one height, so that what lies below does not jump from step to step.
  const isTall = stepper.trace.steps.some((step) => step.cost > 2 && step.passes);
  const title = h("h4", {}, "This step");
  return { element: h("div", { class: ["glass", isTall && "tall"] }, title, text, box), update };
}
