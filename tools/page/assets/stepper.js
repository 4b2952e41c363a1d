// Holds the state of a step-through, and starts one for each trace of the page.
/* global Trace, Words, code, controlsView, counted, findingPanel, h, inspectorView, keyAction,
   lanesView, memoryView, requestView, sourceView */
"use strict";

const millisecondsPerStep = 700;

class Stepper {
  constructor(root) {
    this.trace = new Trace(JSON.parse(root.querySelector("script").textContent));
    this.words = new Words(this.trace);
    this.index = this.trace.focus.step;
    this.pass = null; // The one of a request to local memory that is shown, or null for all.
    this.warp = null; // The one that is followed.
    this.choice = null; // {item}, or {array, cell}.
    this.timer = null;

    const section = root.closest("section");
    const [controls, source, lanes, inspector, request, memory] = (this.views = [
      controlsView(this),
      sourceView(this, section),
      lanesView(this),
      inspectorView(this),
      requestView(this),
      memoryView(this),
    ]);
    const element = h(
      "div",
      { class: "stepping", tabindex: -1 },
      h("p", {}, this.introduction()),
      findingPanel(this),
      controls.element,
      h(
        "div",
        { class: "views" },
        h("div", {}, source.element, lanes.element, inspector.element),
        h("div", {}, request.element, memory.element),
      ),
      h(
        "p",
        { class: "faint" },
        "Keys: ← and → step by access, and with Shift by line; [ and ] by barrier; - and + by " +
          "pass; p plays; f goes back to where it opened. Among lanes and cells the arrows " +
          "choose, and the comma and the full stop step.",
      ),
    );
    root.querySelector(".unscripted").replaceWith(element);
    this.update();
  }

  introduction() {
    const { trace, words } = this;
    const { finding, isTheMoment } = trace.focus;
    const [first, last] = [trace.steps[0], trace.steps.at(-1)].map((step) => this.numberOf(step));
    const left = [
      trace.stepsBefore > 0 && counted(trace.stepsBefore, "earlier step"),
      trace.isCutAfter && "the later ones",
    ].filter(Boolean);
    const opening = isTheMoment ? "the finding " : "a line of the finding ";
    return [
      `This is ${words.groupName(trace.group)} of `,
      code(trace.kernel),
      `, in launch ${trace.launch}${trace.case ? ` of case ${trace.case}` : ""}, with `,
      `${counted(trace.itemCount, words.item)} in ${counted(trace.warpCount, "warp")}. It opens at `,
      finding ? [opening, code(finding)] : "the costliest request",
      ". ",
      left.length > 0 &&
        h(
          "strong",
          { class: "cut" },
          `The trace is cut to steps ${first} to ${last}, and leaves out ${left.join(" and ")}.`,
        ),
    ];
  }

  numberOf(step) {
    return this.trace.stepsBefore + step.index + 1;
  }

  update() {
    const step = this.trace.steps[this.index];
    const state = this.trace.stateAt(this.index);
    this.views.forEach((view) => view.update(step, state));
  }

  goTo(index) {
    this.index = index;
    this.pass = null;
    this.update();
  }

  goToFocus() {
    this.goTo(this.trace.focus.step);
  }

  move(unit, direction) {
    this.goTo(this.trace.next(this.index, unit, direction, this.warp));
  }

  /** Goes round through the request's passes, and the view of all of them. */
  turnPass(direction) {
    const { passes, cost } = this.trace.steps[this.index];
    if (passes) {
      const next = ((this.pass ?? cost) + direction + cost + 1) % (cost + 1);
      this.pass = next === cost ? null : next;
      this.update();
    }
  }

  /** Goes to the warp's own step at the same place, or else to its nearest. */
  follow(warp) {
    this.warp = warp;
    const now = this.trace.steps[this.index];
    const distance = (step) =>
      Math.abs(step.index - now.index) +
      (step.line === now.line && step.kind === now.kind ? 0 : 1e6) +
      (String(step.iterations) === String(now.iterations) ? 0 : 1e5);
    const own = this.trace.steps.filter((step) => step.warp === warp && warp !== null);
    this.goTo(own.sort((a, b) => distance(a) - distance(b))[0]?.index ?? this.index);
  }

  choose(choice) {
    this.choice = choice;
    this.update();
  }

  togglePlay() {
    const advance = () => {
      const next = this.trace.next(this.index, "step", 1, this.warp);
      return next === this.index ? this.togglePlay() : this.goTo(next);
    };
    clearInterval(this.timer);
    this.timer = this.timer ? null : setInterval(advance, millisecondsPerStep);
    this.update();
  }
}

/** The keys go to the step-through that was last opened or touched. */
function startSteppers() {
  const steppers = new Map();
  let current = null;
  const start = (root) => {
    if (root.open) {
      steppers.set(root, steppers.get(root) ?? new Stepper(root));
      current = steppers.get(root);
    }
  };
  // A term's feedback has many. They begin closed, but for the last one that has a finding.
  const sections = [...document.querySelectorAll("section.verdict")];
  const shown = sections.findLast((one) => one.querySelector(".failed")) ?? sections.at(-1);
  for (const section of sections.filter((one) => one !== shown)) {
    section.querySelectorAll("details").forEach((details) => (details.open = false));
  }
  // In a lab sheet's frame, the step-through is all that is wanted.
  document.body.classList.toggle("embedded", window.name === "embedded");
  for (const root of document.querySelectorAll("details.stepper")) {
    start(root);
    const show = () => {
      root.open = true;
      start(root);
      root.scrollIntoView();
      root.querySelector(".stepping").focus({ preventScroll: true });
    };
    const heading = root.closest("section").querySelector("h2");
    heading.after(h("p", {}, h("button", { onclick: show }, "Watch it step by step ↓")));
    for (const type of ["toggle", "focusin", "pointerdown"]) {
      root.addEventListener(type, () => start(root));
    }
  }
  document.addEventListener("keydown", (event) => {
    const isTaken =
      event.defaultPrevented ||
      event.metaKey ||
      event.ctrlKey !== event.altKey || // Both together are AltGr, which types brackets.
      (event.altKey && event.key.startsWith("Arrow")) ||
      event.target.matches("select, input[type=number]") ||
      (event.key.startsWith("Arrow") && event.target.matches(".scroll, input"));
    const action = current && !isTaken && keyAction(current, event);
    if (action) {
      event.preventDefault();
      action();
    }
  });
}

startSteppers();
