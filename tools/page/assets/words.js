// Names and sentences, in the words of the student's language.
/* exported Words, counted, shortValue, runsOf, lanesText */
/* global code */
"use strict";

function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : noun.endsWith("ss") ? "es" : "s"}`;
}

/** A value in about five characters, for a cell. */
function shortValue(text) {
  const sign = { unset: "·", unknown: "?" }[text];
  if (sign || text.length <= 5) {
    return sign ?? text;
  }
  if (text.startsWith("0x")) {
    return `${text.slice(0, 5)}…`;
  }
  const value = Number(text);
  const size = Math.abs(value);
  if (size < 0.005 || size >= 99999.5) {
    return value.toExponential(0).replace("+", "");
  }
  return value.toFixed(size < 9.995 ? 2 : size < 99.95 ? 1 : 0);
}

/** "0–15, 32" for ascending numbers. `nameOf` may write a number in another way. */
function runsOf(numbers, nameOf = String, most = 6) {
  const runs = [];
  for (const number of numbers) {
    if (runs.at(-1)?.[1] === number - 1) {
      runs.at(-1)[1] = number;
    } else {
      runs.push([number, number]);
    }
  }
  const texts = runs.map(([a, b]) => (a === b ? nameOf(a) : `${nameOf(a)}–${nameOf(b)}`));
  return texts.slice(0, most).join(", ") + (runs.length > most ? ", …" : "");
}

/** "lane 3" or "lanes 4–31". */
function lanesText(parts) {
  return `lane${parts.length > 1 ? "s" : ""} ${runsOf(parts.map((part) => part.lane))}`;
}

/** The indices of a flat index in a row-major shape. */
function indicesIn(shape, index) {
  return shape.map((extent, d) => {
    const stride = shape.slice(d + 1).reduce((a, b) => a * b, 1);
    return Math.floor(index / stride) % extent;
  });
}

class Words {
  constructor(trace) {
    this.trace = trace;
    this.item = trace.cuda ? "thread" : "work-item";
    this.group = trace.cuda ? "block" : "group";
    this.local = trace.cuda ? "shared" : "local";
  }

  /** As findings write it: dimension 0 first. */
  coordinates(sizes, index) {
    const all = indicesIn(sizes.slice().reverse(), index).reverse();
    return sizes.length === 1 ? String(index) : `(${all.join(",")})`;
  }

  itemName(item) {
    return item === null
      ? "an asynchronous copy"
      : `${this.item} ${this.coordinates(this.trace.groupSize, item)}`;
  }

  groupName(group) {
    return `${this.group} ${this.coordinates(this.trace.groups, group)}`;
  }

  declaration(array) {
    return array.name + array.shape.map((extent) => `[${extent}]`).join("");
  }

  /** "tile[3][4]". Outside the array the index is a flat one. */
  elementName(array, offset) {
    const index = Math.floor(offset / array.elementBytes);
    const inside = index >= 0 && index < array.shape.reduce((a, b) => a * b);
    const indices = inside ? indicesIn(array.shape, index) : [index];
    const within = offset - index * array.elementBytes;
    return array.name + indices.map((i) => `[${i}]`).join("") + (within ? ` + ${within} B` : "");
  }

  value(values) {
    const texts = values
      .filter((text) => text !== "…")
      .map((text) => ({ unset: "an unset value", unknown: "an unknown value" })[text] ?? text);
    return texts.length === 1 ? texts[0] : `(${texts.join(", ")})`;
  }

  /** ", in pass 3 of the loop on line 12", or nothing outside a loop. */
  passes(step) {
    const texts = this.trace
      .passesOf(step)
      .map(
        ({ loop, pass }) => `pass ${pass + 1} of the loop on line ${this.trace.lineOfLoop(loop)}`,
      );
    return texts.length > 0 ? `, in ${texts.join(" and ")}` : "";
  }

  verb(step) {
    return { load: "reads", store: "writes", atomic: "updates" }[step.kind];
  }

  /** What one lane does in a step, as "reads tile[3] and gets 7". */
  deed(step, part, withValues = true) {
    if (!step.isAccess) {
      const from = step.kind === "shuffle" ? ` from lane ${part.offset}` : "";
      return `gives ${this.value(part.before)} and gets ${this.value(part.values)}${from}`;
    }
    if (!step.array) {
      return `${this.verb(step)} through a pointer that leads to no array`;
    }
    const value = this.value(part.values);
    const outcome = {
      load: ` and gets ${value}`,
      store: ` = ${value}`,
      atomic: ` atomically from ${this.value(part.before)} to ${value}`,
    }[step.kind];
    return [
      `${this.verb(step)} `,
      code(this.elementName(step.array, part.offset)),
      part.strays ? ", which is outside the array" : withValues && outcome,
    ];
  }

  cost(step) {
    if (step.strays) {
      return ` Outside the array: ${lanesText(step.parts.filter((part) => part.strays))}.`;
    }
    const unit = step.array?.space === "local" ? "pass" : "sector";
    const least = step.cost > step.least ? `where ${step.least} would do` : "which is the least";
    return step.cost ? ` It takes ${counted(step.cost, unit)}, ${least}.` : "";
  }

  sentence(step) {
    const where = `${step.line ? ` line ${step.line}` : " a line of a built-in"}${this.passes(step)}`;
    if (step.kind === "barrier") {
      const { focus } = this.trace;
      return step.index === focus.step && focus.waiters.length > 0
        ? `Not all come to the barrier on${where}. A GPU may hang, but the engine goes on.`
        : `The ${this.group} goes on from the barrier on${where}.`;
    }
    const call = step.name ? code(step.name) : `a ${step.kind === "vote" ? "vote" : "shuffle"}`;
    const deed = step.isAccess
      ? [`${this.verb(step)} `, step.array ? code(step.array.name) : "outside every array", " on"]
      : ({
          line: "runs",
          wait: "comes to the barrier on",
          end: "ends after",
          warpBarrier: "waits for its own lanes on",
        }[step.kind] ?? ["calls ", call, " on"]);
    if (step.warp === null) {
      return ["An asynchronous copy ", deed, `${where}.`, this.cost(step)];
    }
    const all = this.trace.lanesIn(step.warp);
    const some = step.parts.length < all ? `, with ${step.parts.length} of its ${all} lanes` : "";
    return [`Warp ${step.warp} `, deed, `${where}${some}.`, this.cost(step)];
  }
}
