// Loads and starts the game.

import { setEngineModule } from "./audio.js";
import { startDisplay } from "./display.js";
import { fetchBytes, fetchModule } from "./download.js";
import instantiateEngine, * as engine from "./engine.js";
import { getStatus } from "./events.js";
import { removeFile, storeFile } from "./files.js";
import { startInput } from "./input.js";
import { getMetadata, showCrash, showFailure, showGameDescription } from "./overlay.js";
import { isStorageSynchronised, startPersistence } from "./persistence.js";
import { acceptDroppedFiles } from "./transfer.js";

const PACK_PATH = "/site/game.zip";
const REPLAY_PATH = "/tmp/verified.replay";
/** A module with one function, which uses the instruction `i8x16.splat`. */
const SIMD_PROBE = [0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123, 3, 2, 1, 0, 10, 8, 1, 6, 0, 65, 0, 253, 15, 11];

/** Returns a message if the browser cannot run the game. */
function findMissingFeature() {
  if (!globalThis.WebAssembly?.validate(new Uint8Array(SIMD_PROBE)) || !Set.prototype.union) {
    return "This game needs a browser from 2024 or later, with WebAssembly enabled.";
  }
  const context = document.createElement("canvas").getContext("webgl2");
  if (!context) {
    return "This game needs WebGL 2, which this browser lacks or has disabled. Turn on hardware acceleration in its settings, or try another browser.";
  }
  context.getExtension("WEBGL_lose_context")?.loseContext();
}

/** Downloads the pack of a published game, and returns its path. */
async function loadPack() {
  const url = getMetadata("raykeep-pack");
  if (!url) return undefined;
  storeFile(PACK_PATH, await fetchBytes(url, Number(getMetadata("raykeep-pack-bytes"))));
  return PACK_PATH;
}

async function loadEngine() {
  const module = await fetchModule(engine.ENGINE_URL, engine.ENGINE_BYTES);
  setEngineModule(module);
  await instantiateEngine({ module_or_path: module });
}

function verifyReplay(bytes) {
  storeFile(REPLAY_PATH, new Uint8Array(bytes));
  try {
    return engine.verifyReplay(REPLAY_PATH);
  } finally {
    removeFile(REPLAY_PATH);
  }
}

function runGame(pack) {
  const canvas = document.getElementById("game");
  canvas.addEventListener("webglcontextlost", () =>
    showFailure("The browser has reset its graphics. Reload to continue from your last save."),
  );
  // A trap, such as running out of memory, does not reach the panic hook.
  const showTrap = (error) => error instanceof WebAssembly.RuntimeError && showCrash(String(error));
  addEventListener("error", (event) => showTrap(event.error));
  addEventListener("unhandledrejection", (event) => showTrap(event.reason));
  startDisplay(canvas);
  startInput(canvas);
  globalThis.raykeep = {
    getStatus: async () => ({ ...(await getStatus()), isStorageSynchronised: isStorageSynchronised() }),
    runBenchmark: (options = {}) => JSON.parse(engine.runBenchmark(JSON.stringify(options))),
    verifyReplay,
  };
  const link = Object.fromEntries(new URLSearchParams(location.search));
  try {
    engine.startGame(JSON.stringify({ title: document.title, pack, link }));
  } catch (error) {
    // winit leaves `run` by throwing, after it has registered its callbacks.
    if (!error.message?.startsWith("Using exceptions for control flow")) {
      showFailure("The game cannot start.", String(error.message ?? error));
    }
  }
}

showGameDescription();
acceptDroppedFiles();
const missingFeature = findMissingFeature();
if (missingFeature) {
  showFailure(missingFeature);
} else {
  Promise.all([loadPack(), loadEngine(), startPersistence(getMetadata("raykeep-id"))]).then(
    ([pack]) => runGame(pack),
    (error) => showFailure("The game did not download. Check the connection, and reload.", String(error)),
  );
}
