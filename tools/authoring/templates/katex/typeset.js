// Replaces the TeX of each formula with its typeset form. A faulty one stays TeX, in red.
/* global katex */
for (const formula of document.querySelectorAll("span.math")) {
  katex.render(formula.textContent, formula, {
    displayMode: formula.classList.contains("display"),
    throwOnError: false,
    strict: false,
  });
}
