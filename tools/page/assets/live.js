// For `gpulab watch`. A page that was opened from a file cannot read another, but it can run one:
// the stamp file calls noteStamp() with the hash of the newest page.
/* exported noteStamp */
"use strict";

let firstStamp = null;

function noteStamp(stamp) {
  firstStamp ??= stamp;
  if (stamp !== firstStamp) {
    location.reload();
  }
}

function askForStamp() {
  const script = document.createElement("script");
  script.src = `${document.body.dataset.stampFile}?${Date.now()}`;
  script.onload = script.onerror = () => {
    script.remove();
    setTimeout(askForStamp, 500);
  };
  document.head.append(script);
}

askForStamp();
