// The buttons and keys that move through the steps, and the sentence that says where one is.
/* exported controlsView, keyAction */
/* global h, range, refill, runsOf */
"use strict";

/** What a key does, or nothing. A comma and a full stop step where the arrows are taken. */
function keyAction(stepper, event) {
  const by = (unit, direction) => () => stepper.move(unit, direction);
  const arrowUnit = event.shiftKey ? "line" : "access";
  return {
    ArrowLeft: by(arrowUnit, -1),
    ArrowRight: by(arrowUnit, 1),
    ",": by("access", -1),
    ".": by("access", 1),
    "[": by("barrier", -1),
    "]": by("barrier", 1),
    "-": () => stepper.turnPass(-1),
    "+": () => stepper.turnPass(1),
    p: () => stepper.togglePlay(),
    f: () => stepper.goToFocus(),
    Escape: () => stepper.choose(null),
  }[event.key];
}

function loopControl(stepper, status) {
  const { trace } = stepper;
  const allPasses = trace.steps.flatMap((step) => trace.passesOf(step));
  const loops = new Set(allPasses.map((each) => each.loop));
  const optionOf = (loop) => h("option", { value: loop }, `line ${trace.lineOfLoop(loop)}`);
  const choice = h("select", { name: "loop" }, [...loops].map(optionOf));
  const pass = h("input", { name: "pass", type: "number", min: 1, value: 1 });
  const jump = () => {
    const loop = Number(choice.value);
    const step = trace.findPass(loop, Number(pass.value) - 1, trace.steps[stepper.index]);
    if (step) {
      stepper.goTo(step.index);
      return;
    }
    const kept = new Set(
      allPasses.filter((each) => each.loop === loop).map((each) => each.pass + 1),
    );
    refill(status, `Of that loop, this trace has pass ${runsOf([...kept].sort((a, b) => a - b))}.`);
  };
  pass.addEventListener("keydown", (event) => event.key === "Enter" && jump());

  function update(step) {
    const passes = trace.passesOf(step);
    const shown = passes.find((each) => String(each.loop) === choice.value) ?? passes[0];
    if (shown && !stepper.timer) {
      [choice.value, pass.value] = [shown.loop, shown.pass + 1];
    }
  }
  const element = h(
    "span",
    { hidden: loops.size === 0 && "" },
    h("label", {}, "Loop on ", choice),
    h("label", {}, " pass ", pass),
    h("button", { onclick: jump }, "Go"),
  );
  return { element, update };
}

function controlsView(stepper) {
  const { trace, words } = stepper;
  const status = h("p", { class: "sentence", role: "status" });
  const pair = (unit, keys) =>
    h(
      "span",
      { class: "pair" },
      [-1, 1].map((direction, i) =>
        h(
          "button",
          {
            title: `Key: ${keys[i]}`,
            "aria-label": `${["Previous", "Next"][i]} ${unit}`,
            onclick: () => stepper.move(unit, direction),
          },
          ["◀", `${unit} ▶`][i],
        ),
      ),
    );
  const play = h("button", { title: "Key: p", onclick: () => stepper.togglePlay() });
  const slider = h("input", {
    type: "range",
    min: 0,
    max: trace.steps.length - 1,
    "aria-label": "Step",
    oninput: () => stepper.goTo(Number(slider.value)),
  });
  const follow = h(
    "select",
    { name: "warp", onchange: () => stepper.follow(follow.value ? Number(follow.value) : null) },
    h("option", { value: "" }, "all warps"),
    range(trace.warpCount).map((warp) => h("option", { value: warp }, `warp ${warp}`)),
  );
  const loop = loopControl(stepper, status);
  const element = [
    h(
      "div",
      { class: "controls" },
      h(
        "button",
        { title: "Key: f", onclick: () => stepper.goToFocus() },
        trace.focus.finding ? "Finding" : "Costliest",
      ),
      h("label", {}, "Follow ", follow),
      loop.element,
      slider,
    ),
    h(
      "div",
      { class: "controls sticky" },
      pair("access", ["←", "→"]),
      pair("line", ["Shift ←", "Shift →"]),
      pair("barrier", ["[", "]"]),
      play,
      status,
    ),
  ];

  function update(step) {
    loop.update(step);
    slider.value = step.index;
    play.textContent = stepper.timer ? "Pause" : "Play";
    status.setAttribute("aria-live", stepper.timer ? "off" : "polite");
    const last = stepper.numberOf(trace.steps.at(-1));
    const position = `Step ${stepper.numberOf(step)}${trace.isCutAfter ? "" : ` of ${last}`}: `;
    refill(status, h("strong", {}, position), words.sentence(step));
  }
  return { element, update };
}
