// Moves files between the player's device and the game.

import { sendEvent } from "./events.js";
import { storeFile } from "./files.js";
import { runWithActivation } from "./gesture.js";

/** An opened file stays in memory. */
const MAX_FILE_BYTES = 512 << 20;
const DOWNLOAD_URL_LIFETIME_MS = 60_000;

let openedFileCount = 0;

export function downloadFile(name, bytes) {
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_URL_LIFETIME_MS);
}

export function requestFile(extensions) {
  const input = Object.assign(document.createElement("input"), { type: "file" });
  // Phones disable every file whose extension they do not know.
  if (matchMedia("(pointer: fine)").matches) input.accept = extensions;
  input.onchange = () => openFiles(input.files);
  runWithActivation(() => input.click());
}

export function acceptDroppedFiles() {
  const hint = document.getElementById("drop-hint");
  addEventListener("dragover", (event) => {
    event.preventDefault();
    hint.hidden = !event.dataTransfer.types.includes("Files");
  });
  addEventListener("dragleave", () => (hint.hidden = true));
  addEventListener("drop", (event) => {
    event.preventDefault();
    hint.hidden = true;
    openFiles(event.dataTransfer.files);
  });
}

/** Copies `fileList` into one new directory, so that a map finds the images opened with it. */
async function openFiles(fileList) {
  const directory = `/opened/${++openedFileCount}`;
  const paths = [];
  for (const file of [...fileList]) {
    const reportError = (reason) =>
      sendEvent("Notice", { text: `Not opened: ${file.name}: ${reason}`, isError: true });
    if (file.size > MAX_FILE_BYTES) {
      reportError(`this file exceeds the limit of ${MAX_FILE_BYTES >> 20} MB`);
      continue;
    }
    try {
      const path = `${directory}/${file.name.toWellFormed()}`;
      storeFile(path, new Uint8Array(await file.arrayBuffer()));
      paths.push(path);
    } catch {
      reportError("cannot read this file. If it is a directory, make a zip of it");
    }
  }
  for (const path of paths) sendEvent("FileOpened", { path });
  document.getElementById("game").focus();
}
