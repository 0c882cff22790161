// Pointer lock, mouse motion, and the keys that belong to the browser.

import { sendEvent } from "./events.js";

/** Some browsers deliver the Escape that ended pointer lock, which would close the pause menu. */
const ESCAPE_SUPPRESSION_MS = 200;

let canvas;
/** Whether the game has asked for the pointer, which it does while the player controls the camera. */
let isLockRequested = false;
let isUsingMouse = false;
let unlockTime = -Infinity;

const isLocked = () => document.pointerLockElement === canvas;

export function setPointerLock(isEnabled) {
  if (isEnabled === isLockRequested) return;
  isLockRequested = isEnabled;
  if (isEnabled) acquireLock();
  else if (isLocked()) document.exitPointerLock();
  showLockHint(false);
}

async function acquireLock() {
  if (!isLockRequested || !isUsingMouse || isLocked()) return;
  try {
    await canvas.requestPointerLock?.();
  } catch {
    // A browser refuses without a gesture, and for a second after Escape. The next input retries.
    showLockHint(isLockRequested);
  }
}

function showLockHint(isVisible) {
  document.getElementById("pointer-hint").hidden = !isVisible;
}

function handleLockChange() {
  showLockHint(false);
  if (isLocked() && !isLockRequested) {
    document.exitPointerLock();
  } else if (!isLocked() && isLockRequested && isUsingMouse) {
    unlockTime = performance.now();
    sendEvent("Interrupted");
  }
}

function handlePointerDown(event) {
  isUsingMouse = event.pointerType === "mouse";
  if (isUsingMouse) acquireLock();
  else if (isLocked()) document.exitPointerLock();
}

/** Replaces winit's motion events, which include touches and are multiplied by the pixel density. */
function handlePointerMove(event) {
  event.stopPropagation();
  if (event.pointerType === "mouse" && (event.movementX || event.movementY)) {
    sendEvent("MouseMoved", { delta: [event.movementX, event.movementY] });
  }
}

/** Runs before winit, which cancels the default action of every key that reaches it. */
function handleKeyDown(event) {
  const isShortcut = (event.ctrlKey || event.metaKey) && ["KeyR", "KeyL"].includes(event.code);
  const isEscape = event.code === "Escape";
  if (
    ["F11", "F12"].includes(event.code) ||
    (isShortcut && !isLockRequested) ||
    (isEscape && performance.now() - unlockTime < ESCAPE_SUPPRESSION_MS)
  ) {
    event.stopPropagation();
  } else if (!isEscape && !event.repeat) {
    acquireLock();
  }
}

/** Control is a common fire key, and no page can cancel Ctrl+W, so closing then asks first. */
function guardAgainstCloseShortcut() {
  let isControlHeld = false;
  for (const type of ["keydown", "keyup"]) {
    addEventListener(type, (event) => (isControlHeld = event.ctrlKey), { capture: true });
  }
  addEventListener("beforeunload", (event) => {
    if (isControlHeld && isLockRequested) event.preventDefault();
  });
}

export function startInput(gameCanvas) {
  canvas = gameCanvas;
  isUsingMouse = !matchMedia("(pointer: coarse)").matches;
  document.addEventListener("pointerlockchange", handleLockChange);
  // A hidden tab runs no frames, so the game would see winit's events only after they have reverted.
  document.addEventListener("visibilitychange", () => document.hidden && sendEvent("Interrupted"));
  addEventListener("pointerdown", handlePointerDown, { capture: true });
  addEventListener("keydown", handleKeyDown, { capture: true });
  addEventListener("focus", () => canvas.focus());
  document.addEventListener("pointermove", handlePointerMove);
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  guardAgainstCloseShortcut();
}
