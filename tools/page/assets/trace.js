// One group's steps, and what follows from them. This file knows nothing of the page.
//
// A step is what some lanes of one warp do at one place. In the data, its `lanes` is a mask in hex,
// and `line`, `loop`, `array` and the members of `values` and `before` are indices into the lists of
// those names. An access has an offset in bytes for each lane, and a value for each cell it covers.
/* exported Trace */
/* global range */
"use strict";

class Trace {
  constructor(data) {
    Object.assign(this, data);
    this.itemCount = data.groupSize.reduce((a, b) => a * b);
    this.warpCount = Math.ceil(this.itemCount / this.warpWidth);
    for (const [id, array] of Object.entries(this.arrays)) {
      Object.assign(array, { id, touches: new Map(), steps: [] });
    }
    this.earlierStores = data.earlierStores.map((step) => this.readStep(step, -1));
    this.steps = data.steps.map((step, index) => this.readStep(step, index));
    for (const step of [...this.earlierStores, ...this.steps]) {
      this.noteTouches(step);
    }
    for (const racer of this.focus.racers) {
      racer.steps = racer.steps.map((step) => this.readStep(step, -1));
    }
    for (const waiters of this.focus.waiters) {
      waiters.place = this.readStep(waiters.place, -1);
    }
  }

  /** Gives the step `parts`: for each lane its work-item, offset, values and pass. */
  readStep(data, index) {
    const mask = BigInt(`0x${data.lanes}`);
    const lanes = range(this.warpWidth).filter((lane) => (mask >> BigInt(lane)) & 1n);
    const shareOf = (list, at) => {
      const count = (list?.length ?? 0) / lanes.length;
      return range(count).map((i) => this.values[list[at * count + i]]);
    };
    const [file, line] = this.lines[data.line];
    return {
      ...data,
      index,
      file,
      line,
      iterations: data.iterations ?? [],
      array: this.arrays[data.array],
      isAccess: ["load", "store", "atomic"].includes(data.kind),
      parts: lanes.map((lane, at) => ({
        lane,
        item: data.warp === null ? null : data.warp * this.warpWidth + lane,
        offset: data.offsets?.[at],
        strays: data.strays?.includes(lane) ?? false,
        values: shareOf(data.values, at),
        before: shareOf(data.before, at),
        pass: data.passes?.[at] ?? 0,
      })),
    };
  }

  /** The numbers of the cells that a part of an access covers. */
  cellsOf(step, part) {
    const first = Math.floor(part.offset / step.array.cellBytes);
    return part.strays ? [] : part.values.map((_, i) => first + i);
  }

  noteTouches(step) {
    step.array?.steps.push(step);
    for (const part of step.array ? step.parts : []) {
      this.cellsOf(step, part).forEach((cell, i) => {
        const touches = step.array.touches.get(cell) ?? [];
        touches.push({ step, part, value: part.values[i], before: part.before[i] });
        step.array.touches.set(cell, touches);
      });
    }
  }

  /** What a cell holds once the step with this index is done. */
  valueAt(array, cell, index) {
    const touches = array.touches.get(cell) ?? [];
    const writes = touches.filter((touch) => touch.step.kind !== "load");
    const last = writes.findLast((touch) => touch.step.index <= index);
    if (last) {
      return last.value;
    }
    if (array.space === "local" && this.hasAllEarlierStores) {
      return "unset";
    }
    return writes[0]?.before ?? touches[0]?.value ?? "unknown";
  }

  /** The parts of a load that have not got what the cells hold in the order of the steps. */
  racedParts(step) {
    const differs = (part) => (cell, i) =>
      this.valueAt(step.array, cell, step.index) !== part.values[i];
    return step.kind === "load" && this.focus.racers.length > 0
      ? step.parts.filter((part) => this.cellsOf(step, part).some(differs(part)))
      : [];
  }

  bankOf(offset) {
    return Math.floor(offset / this.bankBytes) % this.banks;
  }

  lanesIn(warp) {
    return Math.min(this.warpWidth, this.itemCount - warp * this.warpWidth);
  }

  /**
   * Where everyone is once that step is done. `warps` has each warp's latest step, and `items` says
   * of each work-item whether it is "ready", "waiting" or "ended".
   */
  stateAt(index) {
    const warps = [];
    let items = Array(this.itemCount).fill("ready");
    for (const step of this.steps.slice(0, index + 1)) {
      if (step.kind === "barrier") {
        // At the barrier itself they are still shown where they waited.
        if (step.index < index) {
          items = items.map((state) => (state === "waiting" ? "ready" : state));
        }
      } else if (step.warp !== null) {
        // A warp of which some lanes wait, while others end, stays where those wait.
        const waits = items[warps[step.warp]?.parts[0].item] === "waiting";
        warps[step.warp] = waits && step.index < index ? warps[step.warp] : step;
        for (const { item } of step.parts) {
          items[item] = { wait: "waiting", end: "ended" }[step.kind] ?? "ready";
        }
      }
    }
    if (index === this.focus.step) {
      for (const { place, items: some } of this.focus.waiters) {
        some.forEach((item) => (items[item] = place.kind === "end" ? "ended" : "waiting"));
      }
    }
    return { warps, items };
  }

  /** The loops that a step is in, from the outermost, with the pass of each from 0. */
  passesOf(step) {
    const loops = [];
    for (let loop = step.loop ?? null; loop !== null; loop = this.loops[loop].parent) {
      loops.unshift(loop);
    }
    return loops.map((loop, depth) => ({ loop, pass: step.iterations[depth] }));
  }

  lineOfLoop(loop) {
    return this.lines[this.loops[loop].line][1];
  }

  /** The index of the next step by a unit in a direction, among those of `warp` unless it is null. */
  next(index, unit, direction, warp) {
    const from = this.steps[index];
    const suits = {
      step: () => true,
      access: (step) => step.offsets !== undefined,
      line: (step) =>
        step.line !== from.line ||
        step.warp !== from.warp ||
        String(step.iterations) !== String(from.iterations),
      barrier: (step) => step.kind === "barrier",
    }[unit];
    let last = index;
    for (let at = index + direction; this.steps[at]; at += direction) {
      const step = this.steps[at];
      if (warp === null || step.warp === null || step.warp === warp) {
        if (suits(step)) {
          return at;
        }
        last = at;
      }
    }
    return last;
  }

  /** The first step of a loop's pass, by the warp and in the outer passes of `from` if possible. */
  findPass(loop, pass, from) {
    const outer = new Map(this.passesOf(from).map((each) => [each.loop, each.pass]));
    let best = null;
    for (const step of this.steps) {
      const passes = this.passesOf(step);
      const depth = passes.findIndex((each) => each.loop === loop && each.pass === pass);
      if (depth >= 0) {
        const same = passes.slice(0, depth).filter((each) => outer.get(each.loop) === each.pass);
        const score = 2 * same.length + (step.warp === from.warp ? 1 : 0);
        best = !best || score > best.score ? { step, score } : best;
      }
    }
    return best?.step;
  }
}
