// Builds and replaces parts of the page. Text is only ever added as text, never as HTML.
/* exported h, code, range, scrollBox, refill, reveal, moveInGrid */
"use strict";

/** An element. A property that begins with "on" is a listener; a false or absent one is left out. */
function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) {
      element.addEventListener(name.slice(2), value);
    } else if (name === "class") {
      element.className = [value].flat().filter(Boolean).join(" ");
    } else if (value !== false && value !== undefined) {
      element.setAttribute(name, value);
    }
  }
  element.append(...nodesOf(children));
  return element;
}

function nodesOf(children) {
  return children.flat(Infinity).filter((child) => child || child === 0);
}

function code(text) {
  return h("code", {}, text);
}

function range(count) {
  return [...Array(count).keys()];
}

/** A part that scrolls by itself, by the keyboard too. */
function scrollBox(label, name) {
  return h("div", { class: ["scroll", name], tabindex: 0, role: "region", "aria-label": label });
}

/** Replaces the children, and gives the keyboard back to the one with the same `data-key`. */
function refill(parent, ...children) {
  const key = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  parent.replaceChildren(...nodesOf(children));
  const same = key && parent.querySelector(`[data-key="${key}"]`);
  if (same) {
    same.focus({ preventScroll: true });
  } else if (key) {
    parent.closest("[tabindex]").focus({ preventScroll: true });
  }
}

/** Scrolls the box, and not the page, if the element is out of its sight. */
function reveal(box, element) {
  if (!element) {
    return;
  }
  const outer = box.getBoundingClientRect();
  const inner = element.getBoundingClientRect();
  if (inner.top < outer.top || inner.bottom > outer.bottom) {
    box.scrollTop += inner.top - outer.top - outer.height / 3;
  }
  if (inner.width < outer.width / 2 && (inner.left < outer.left || inner.right > outer.right)) {
    box.scrollLeft += inner.left - outer.left - outer.width / 3;
  }
}

/** A key listener for a box of buttons: the arrows choose the nearest button in their direction. */
function moveInGrid(event) {
  const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[
    event.key
  ];
  const from = event.target.closest("button");
  if (!way || !from) {
    return;
  }
  event.preventDefault();
  const start = from.getBoundingClientRect();
  let best = null;
  for (const button of event.currentTarget.querySelectorAll("button")) {
    const box = button.getBoundingClientRect();
    const [x, y] = [box.left - start.left, box.top - start.top];
    const along = x * way[0] + y * way[1];
    const distance = along + 100 * Math.abs(x * way[1] + y * way[0]);
    if (along > 2 && (!best || distance < best.distance)) {
      best = { button, distance };
    }
  }
  best?.button.focus();
  best?.button.click();
}
