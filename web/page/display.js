// The canvas's size in device pixels, and full screen.

import { sendEvent } from "./events.js";
import { runWithActivation } from "./gesture.js";

let isFullScreenRequested = false;

export function setFullScreen(isEnabled) {
  if (isEnabled === isFullScreenRequested) return;
  isFullScreenRequested = isEnabled;
  if (isEnabled) runWithActivation(enterFullScreen);
  else if (document.fullscreenElement) document.exitFullscreen();
}

async function enterFullScreen() {
  if (!isFullScreenRequested) return;
  try {
    await document.documentElement.requestFullscreen({ navigationUI: "hide" });
  } catch {
    sendEvent("Notice", { text: "The browser does not allow full screen here", isError: true });
    sendEvent("FullScreenEnded");
  }
}

/** Returns the size of a `ResizeObserverEntry` in device pixels. */
function getDeviceSize({ contentRect, devicePixelContentBoxSize }) {
  const estimate = [contentRect.width, contentRect.height].map((side) => side * devicePixelRatio);
  // The exact size is absent in Safari, and ignores the density of an emulated device.
  const exact = devicePixelContentBoxSize?.[0];
  return exact && Math.abs(exact.inlineSize - estimate[0]) <= 1
    ? [exact.inlineSize, exact.blockSize]
    : estimate.map(Math.round);
}

export function startDisplay(canvas) {
  const observer = new ResizeObserver(([entry]) => sendEvent("Resized", { size: getDeviceSize(entry) }));
  // Observing again reports the size, which changes with the density even if the CSS size does not.
  const observeSize = () => {
    observer.disconnect();
    observer.observe(canvas);
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", observeSize, { once: true });
  };
  observeSize();
  document.addEventListener("fullscreenchange", () => {
    if (!document.fullscreenElement) sendEvent("FullScreenEnded");
  });
}
