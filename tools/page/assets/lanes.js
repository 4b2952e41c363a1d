// The group's work-items as a grid, with a row for each warp.
/* exported lanesView */
/* global h, moveInGrid, range, refill, reveal, scrollBox */
"use strict";

const laneSigns = {
  active: ["●", "takes part"],
  off: ["–", "is off"],
  waiting: ["‖", "waits"],
  ended: ["×", "has ended"],
  ready: ["○", "is in another warp"],
};

function lanesView(stepper) {
  const { trace, words } = stepper;
  const box = scrollBox("Lanes", "lanes");
  box.addEventListener("keydown", moveInGrid);

  function update(step, state) {
    const active = new Set(step.parts.map((part) => part.item));
    const tabStop = stepper.choice?.item ?? step.parts[0]?.item ?? 0;
    const laneButton = (warp, lane) => {
      const item = warp * trace.warpWidth + lane;
      let sign = state.items[item];
      if (sign === "ready" && warp === step.warp) {
        sign = active.has(item) ? "active" : "off";
      }
      const label = `${words.itemName(item)}, lane ${lane} of warp ${warp}, ${laneSigns[sign][1]}`;
      return h(
        "button",
        {
          class: sign,
          title: label,
          "aria-label": label,
          "aria-pressed": String(stepper.choice?.item === item),
          "data-key": `item-${item}`,
          tabindex: item === tabStop ? 0 : -1,
          onclick: () => stepper.choose({ item }),
        },
        laneSigns[sign][0],
      );
    };
    const rowOf = (warp) =>
      h(
        "div",
        { class: ["warp", warp === step.warp && "current"] },
        h("span", { class: "number" }, `w${warp}`),
        h(
          "div",
          {},
          range(trace.lanesIn(warp)).map((lane) => laneButton(warp, lane)),
        ),
      );
    refill(box, range(trace.warpCount).map(rowOf));
    reveal(box, box.querySelector(".current"));
  }

  const legend = Object.values(laneSigns).map((sign) => sign.join("\u00a0"));
  const element = h(
    "div",
    {},
    h("h4", {}, "Lanes"),
    box,
    h("p", { class: "faint" }, `${legend.join(", ")}.`),
  );
  return { element, update };
}
