// Everything that the engine imports. A worker loads it too, so no module touches the DOM on import.

export { openAudioOutput, synthesiseSound } from "./audio.js";
export { setFullScreen } from "./display.js";
export { reportStatus, takeEvents } from "./events.js";
export * from "./files.js";
export { setPointerLock } from "./input.js";
export { downloadFile, requestFile } from "./transfer.js";
import { hideOverlay, showCrash } from "./overlay.js";

export function reportFirstFrame() {
  performance.mark("raykeep-first-frame");
  hideOverlay();
}

export function reportPanic(message) {
  if (globalThis.document) showCrash(message);
  else console.error(message);
}
