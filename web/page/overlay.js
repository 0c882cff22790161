// The screen that covers the game while it loads, and after a failure. Text is never parsed as HTML.

const getElement = (id) => document.getElementById(id);

/** Returns the content of the `meta` element called `name`, or `undefined`. */
export function getMetadata(name) {
  return document.querySelector(`meta[name="${name}"]`)?.content;
}

export function showGameDescription() {
  const author = getMetadata("author");
  getElement("title").textContent = document.title;
  getElement("author").textContent = author ? `by ${author}` : "";
  getElement("description").textContent = getMetadata("description");
}

export function showProgress(loadedBytes, totalBytes) {
  if (hasFailed()) return;
  const formatSize = (byteCount) => (byteCount / 1e6).toFixed(1);
  getElement("progress").value = loadedBytes / totalBytes;
  getElement("message").textContent =
    loadedBytes < totalBytes
      ? `Loading ${formatSize(loadedBytes)} of ${formatSize(totalBytes)} MB`
      : "Starting";
}

export function hideOverlay() {
  getElement("overlay").hidden = !hasFailed();
}

export function hasFailed() {
  return getElement("overlay").classList.contains("failed");
}

/** Replaces the game with `message`. Later failures are consequences of the first, and are ignored. */
export function showFailure(message, detail = "") {
  if (hasFailed()) return;
  console.error(message, detail);
  document.exitPointerLock?.();
  getElement("overlay").classList.add("failed");
  getElement("overlay").hidden = false;
  getElement("progress").hidden = true;
  getElement("message").textContent = message;
  Object.assign(getElement("detail"), { textContent: detail, hidden: !detail });
  Object.assign(getElement("reload"), { hidden: false, onclick: () => location.reload() });
}

export function showCrash(detail) {
  showFailure("The game has stopped because of an error. Reload to continue from your last save.", detail);
}
