// The queue of events for the game, which drains it on each frame. See `PageEvent` in the crate.

const events = [];
const statusCallbacks = [];

export function sendEvent(type, fields = {}) {
  events.push({ type, ...fields });
}

/** Removes all events, and returns them as JSON, or `undefined` if there are none. */
export function takeEvents() {
  return events.length > 0 ? JSON.stringify(events.splice(0)) : undefined;
}

/** Resolves to a description of the game's state, after the next frame. */
export function getStatus() {
  sendEvent("StatusRequested");
  return new Promise((resolve) => statusCallbacks.push(resolve));
}

export function reportStatus(json) {
  for (const resolve of statusCallbacks.splice(0)) resolve(JSON.parse(json));
}
