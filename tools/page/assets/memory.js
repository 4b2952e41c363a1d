// Memory as cells with their values: local arrays by rows and banks, and the others by sectors.
/* exported memoryView */
/* global code, counted, h, moveInGrid, range, refill, reveal, scrollBox, shortValue */
"use strict";

const mostLocalCells = 4096;
const mostSectors = 96;

/**
 * The blocks of `cellsInBlock` cells that the array's requests touch. If there are more than `most`,
 * it takes those of the requests that are nearest to the step.
 */
function touchedBlocks(trace, array, index, cellsInBlock, most) {
  const distance = (step) => (step.index <= index ? index - step.index : 2 * (step.index - index));
  const blocks = new Set();
  for (const step of array.steps.slice().sort((a, b) => distance(a) - distance(b))) {
    if (blocks.size >= most) {
      break;
    }
    for (const cell of step.parts.flatMap((part) => trace.cellsOf(step, part))) {
      blocks.add(Math.floor(cell / cellsInBlock));
    }
  }
  return [...blocks].sort((a, b) => a - b);
}

function arrayView(stepper, array) {
  const { trace, words } = stepper;
  const isLocal = array.space === "local";
  const cellCount = Math.floor(array.bytes / array.cellBytes);
  const rowCells = (array.shape.at(-1) * array.elementBytes) / array.cellBytes;
  const hasRows = array.shape.length > 1 && Number.isInteger(rowCells) && rowCells <= 132;
  const localColumns = hasRows ? rowCells : Math.min(cellCount, trace.banks);
  const columns = isLocal ? localColumns : trace.sectorBytes / array.cellBytes;
  const allTouched = new Set([...array.touches.keys()].map((cell) => Math.floor(cell / columns)));
  const box = scrollBox(array.name, isLocal ? "local" : "sectors");
  box.addEventListener("keydown", moveInGrid);
  const note = h("span", { class: "faint" });

  function cellButton(cell, step, parts) {
    const offset = cell * array.cellBytes;
    const value = trace.valueAt(array, cell, step.index);
    const isServed = parts?.some((part) => (stepper.pass ?? part.pass) === part.pass);
    const bank = isLocal ? trace.bankOf(offset) : undefined;
    const label = [
      `${words.elementName(array, offset)}: ${value}`,
      isLocal && `bank ${bank}`,
      parts && `lane ${parts.map((part) => part.lane).join(" and ")} ${words.verb(step)} it`,
    ]
      .filter(Boolean)
      .join(", ");
    const isChosen = stepper.choice?.array === array && stepper.choice.cell === cell;
    return h(
      "button",
      {
        class: [
          "cell",
          parts && (isServed ? "touched" : "delayed"),
          !isLocal && !array.touches.has(cell) && "unused",
        ],
        style: isLocal && `--hue: ${(360 * bank) / trace.banks}`,
        title: label,
        "aria-label": label,
        "aria-pressed": String(isChosen),
        "data-key": `cell-${array.id}-${cell}`,
        "data-bank": bank,
        "data-lane": parts && `${parts[0].lane}${parts.length > 1 ? "+" : ""}`,
        tabindex: -1,
        onclick: () => stepper.choose({ array, cell }),
      },
      isLocal || array.touches.has(cell) ? shortValue(value) : "",
    );
  }

  function update(step) {
    const partsAt = new Map();
    for (const part of step.array === array ? step.parts : []) {
      for (const cell of trace.cellsOf(step, part)) {
        partsAt.set(cell, [...(partsAt.get(cell) ?? []), part]);
      }
    }
    const isWhole = isLocal && cellCount <= mostLocalCells;
    const most = isLocal ? mostLocalCells / columns : mostSectors;
    const blocks = isWhole
      ? range(Math.ceil(cellCount / columns))
      : touchedBlocks(trace, array, step.index, columns, most);
    const blockOf = (block) => {
      const cells = range(columns)
        .map((i) => block * columns + i)
        .filter((cell) => cell < cellCount);
      const first = words.elementName(array, cells[0] * array.cellBytes).slice(array.name.length);
      return h(
        "div",
        { class: ["block", cells.some((cell) => partsAt.has(cell)) && "current"] },
        h("span", { class: "number" }, isLocal ? first : `sector ${block}, from ${first}`),
        h(
          "div",
          {},
          cells.map((cell) => cellButton(cell, step, partsAt.get(cell))),
        ),
      );
    };
    refill(box, cellCount > 0 && blocks.map(blockOf));
    const chosen = box.querySelector('[aria-pressed="true"]');
    const touched = box.querySelector(".touched");
    (chosen ?? touched ?? box.querySelector("button"))?.setAttribute("tabindex", 0);
    reveal(box, box.contains(document.activeElement) ? (chosen ?? touched) : touched);
    const touchedText = `${counted(allTouched.size, isLocal ? "row" : "sector")} touched`;
    const shownText =
      blocks.length < allTouched.size ? `; the ${blocks.length} nearest in time` : "";
    note.textContent = isWhole ? "" : ` ${touchedText}${shownText}`;
  }
  const title = h("p", { class: "array" }, code(words.declaration(array)), note);
  return { element: h("div", {}, title, box), update };
}

function memoryView(stepper) {
  const { trace, words } = stepper;
  const element = h("div");
  const views = [];
  for (const [space, title, legend] of [
    [
      "local",
      `${words.local[0].toUpperCase()}${words.local.slice(1)} memory`,
      "A cell's colour and its lower corner give its bank. The upper corner has the lane that " +
        "touches it now. · is unset, and ? is not recorded.",
    ],
    [
      "global",
      "Global memory",
      `Each run of cells is a sector of ${trace.sectorBytes} bytes. A hatched cell comes with its ` +
        "sector, and nobody here uses it.",
    ],
    ["constant", "Constant memory", ""],
  ]) {
    const arrays = Object.values(trace.arrays).filter((array) => array.space === space);
    const added = arrays.map((array) => arrayView(stepper, array));
    views.push(...added);
    if (arrays.length > 0) {
      element.append(
        h("h4", {}, title),
        ...added.map((view) => view.element),
        h("p", { class: "faint" }, legend),
      );
    }
  }
  return { element, update: (step) => views.forEach((view) => view.update(step)) };
}
