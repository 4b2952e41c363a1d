// What the trace was kept for: a race in both of its orders, or who waits where.
/* exported findingPanel */
/* global code, counted, h, runsOf */
"use strict";

/** The values of the one cell that both sides touch. They are absent where they were not kept. */
function racingValues(trace) {
  const steps = trace.focus.racers.map((racer) => racer.steps[racer.racing]);
  const cells = steps.map((step) => (step.parts[0] ? trace.cellsOf(step, step.parts[0]) : []));
  const cell = cells[1].find((one) => cells[0].includes(one)) ?? cells[1][0];
  const sides = steps.map((step, i) => ({
    kind: step.kind,
    value: step.parts[0]?.values[cells[i].indexOf(cell)],
    before: step.parts[0]?.before[cells[i].indexOf(cell)],
  }));
  // The engine ran the first side first, so the second has seen what that one left.
  const seen = sides[1].kind === "load" ? sides[1].value : sides[1].before;
  sides[0].value ??= seen;
  return { array: steps[1].array, cell, sides };
}

/** The barriers, or the ends, at which the two timelines begin (0) or stop (-1). */
function fenceRow(racers, end) {
  const texts = racers.map((racer) => {
    const step = racer.steps.at(end);
    return { wait: `barrier on line ${step.line}`, end: "ends" }[step.kind] ?? "";
  });
  const isShared = racers[0].group === racers[1].group && texts[0] === texts[1];
  const cellOf = (text) => h("td", { class: text && "fence", colspan: isShared && 2 }, text);
  return texts.some(Boolean) && h("tr", {}, (isShared ? [texts[0]] : texts).map(cellOf));
}

/** One side's rows up to its racing access, which is `deed`, and those after it. */
function timelineRows(words, racer, side, deed) {
  const rowOf = (content, name) =>
    h(
      "tr",
      {},
      [0, 1].map((column) => (column === side ? h("td", { class: name }, content) : h("td"))),
    );
  const more = (count) => count > 0 && rowOf(`… ${counted(count, "other access")}`, "faint");
  const rowsOf = (steps) =>
    steps
      .filter((step) => step.isAccess)
      .map((step) => rowOf([`line ${step.line}: `, words.deed(step, step.parts[0], false)]));
  const racing = racer.steps[racer.racing];
  const passes = h("small", {}, words.passes(racing).slice(2));
  return {
    before: [more(racer.earlier), rowsOf(racer.steps.slice(0, racer.racing))],
    racing: rowOf([`line ${racing.line}: ${words.verb(racing)} `, deed, passes], "racing"),
    after: [rowsOf(racer.steps.slice(racer.racing + 1)), more(racer.later)],
  };
}

/** One order: side `first` makes its racing access ahead of the other. */
function raceOrder({ trace, words }, first, names) {
  const { racers } = trace.focus;
  const { array, cell, sides } = racingValues(trace);
  const element = () => code(words.elementName(array, cell * array.cellBytes));
  const valueText = (value) => (value ? words.value([value]) : "a value that was not kept");
  const strong = (value) => h("strong", {}, valueText(value));
  const reader = sides.findIndex((side) => side.kind === "load");
  const got = reader >= 0 && sides[1 - reader][reader === first ? "before" : "value"];
  const [one, other] = [first, 1 - first].map((side) => {
    const effect = {
      load: ` and gets ${valueText(got)}`,
      store: ` = ${valueText(sides[side].value)}`,
      atomic: " atomically",
    }[sides[side].kind];
    return timelineRows(words, racers[side], side, [element(), effect]);
  });

  let outcome = [`Then ${names[reader]} gets `, strong(got), "."];
  if (reader < 0) {
    outcome =
      sides[1 - first].kind === "atomic"
        ? ["Then the atomic starts from ", strong(sides[first].value), "."]
        : ["Then ", element(), " is left with ", strong(sides[1 - first].value), "."];
  }
  const head = names.map((name) => h("th", {}, name));
  return h(
    "div",
    { class: "order" },
    h("h5", {}, `If ${names[first]} comes first`),
    h(
      "table",
      {},
      h("tr", {}, head),
      fenceRow(racers, 0),
      [one.before, one.racing, other.before, other.racing, one.after, other.after],
      fenceRow(racers, -1),
    ),
    h("p", { class: "outcome" }, outcome),
  );
}

function racePanel(stepper) {
  const { trace, words } = stepper;
  const { racers } = trace.focus;
  const isAcross = racers[0].group !== racers[1].group;
  const names = racers.map(
    (racer) => words.itemName(racer.item) + (isAcross ? ` of ${words.groupName(racer.group)}` : ""),
  );
  return [
    h("h4", {}, "The race, in both orders"),
    h("div", { class: "columns" }, raceOrder(stepper, 0, names), raceOrder(stepper, 1, names)),
    h(
      "p",
      { class: "faint" },
      "Time runs downwards, and a GPU may take either order. The steps below have the values of the first.",
    ),
  ];
}

function waitersPanel({ trace, words }) {
  const rowOf = ({ place, callLine, items }) => {
    const caller = trace.lines[callLine][1];
    const turn = place.line ? `, after a last turn on line ${place.line}` : "";
    const where =
      place.kind === "end"
        ? `Ended${turn}`
        : `Waiting on line ${place.line}${caller ? `, called from line ${caller}` : ""}`;
    return h(
      "tr",
      {},
      h("td", {}, where + words.passes(place)),
      h("td", {}, counted(items.length, words.item)),
      h(
        "td",
        {},
        runsOf(items, (item) => words.coordinates(trace.groupSize, item)),
      ),
    );
  };
  const head = ["Where", "How many", "Who"].map((text) => h("th", {}, text));
  return [
    h("h4", {}, "Who waits where"),
    h("table", { class: "waiters" }, h("tr", {}, head), trace.focus.waiters.map(rowOf)),
  ];
}

function findingPanel(stepper) {
  const { racers, waiters } = stepper.trace.focus;
  return h(
    "div",
    { class: "finding" },
    racers.length > 0 && racePanel(stepper),
    waiters.length > 0 && waitersPanel(stepper),
  );
}
