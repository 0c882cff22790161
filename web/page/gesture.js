// Browsers allow full screen, file pickers and sound only shortly after a key press, click or tap.

/** The events that can activate a page. A touch does so when it ends. */
export const GESTURE_EVENTS = ["keydown", "pointerdown", "pointerup"];

/** Runs `action` now if the page has transient activation, and otherwise when it next does. */
export function runWithActivation(action) {
  if (navigator.userActivation.isActive) return action();
  const listeners = new AbortController();
  const runIfActive = () => {
    if (!navigator.userActivation.isActive) return;
    listeners.abort();
    action();
  };
  for (const type of GESTURE_EVENTS) {
    addEventListener(type, runIfActive, { capture: true, signal: listeners.signal });
  }
}
