// Plays the mixer's output, and synthesises sounds in a worker.
//
// Blocks are scheduled ahead on the audio clock. An AudioWorklet would need a secure context, and
// could not reach the mixer without shared memory.

import { GESTURE_EVENTS } from "./gesture.js";
import { hasFailed } from "./overlay.js";

const BLOCK_FRAMES = 1024;
const POLL_INTERVAL_MS = 10;
/** The lookahead grows after each underrun, and decays while there is none. In seconds. */
const MIN_LOOKAHEAD = 0.04;
const MAX_LOOKAHEAD = 0.25;
const LOOKAHEAD_GROWTH = 1.4;
const LOOKAHEAD_DECAY_PER_BLOCK = 0.999;

/** Starts output at the first gesture. `renderBlock(frameCount)` returns interleaved stereo samples. */
export function openAudioOutput(sampleRate, renderBlock) {
  let context;
  let nextFrame = 0;
  let lookahead = MIN_LOOKAHEAD;

  function scheduleBlocks() {
    if (context.state !== "running" || hasFailed()) return;
    const currentFrame = Math.ceil(context.currentTime * sampleRate);
    if (nextFrame < currentFrame) {
      if (nextFrame > 0) lookahead = Math.min(lookahead * LOOKAHEAD_GROWTH, MAX_LOOKAHEAD);
      nextFrame = currentFrame + BLOCK_FRAMES;
    }
    for (; nextFrame < currentFrame + lookahead * sampleRate; nextFrame += BLOCK_FRAMES) {
      const samples = renderBlock(BLOCK_FRAMES);
      const buffer = context.createBuffer(2, BLOCK_FRAMES, sampleRate);
      for (const channel of [0, 1]) {
        const output = buffer.getChannelData(channel);
        for (let frame = 0; frame < BLOCK_FRAMES; frame++) output[frame] = samples[2 * frame + channel];
      }
      const source = new AudioBufferSourceNode(context, { buffer });
      source.connect(context.destination);
      source.start(nextFrame / sampleRate);
      lookahead = Math.max(lookahead * LOOKAHEAD_DECAY_PER_BLOCK, MIN_LOOKAHEAD);
    }
  }

  function resumeOutput() {
    if (!navigator.userActivation.hasBeenActive) return;
    if (!context) {
      context = new AudioContext({ sampleRate });
      setInterval(scheduleBlocks, POLL_INTERVAL_MS);
    }
    if (context.state !== "running") context.resume();
  }

  for (const type of [...GESTURE_EVENTS, "gamepadconnected"]) {
    addEventListener(type, resumeOutput, { capture: true });
  }
  document.addEventListener("visibilitychange", () =>
    document.hidden ? context?.suspend() : resumeOutput(),
  );
  resumeOutput();
}

/** An instance of the engine in a worker, which renders recipes in order. */
class SynthesisWorker {
  #worker = new Worker(new URL("synthesis-worker.js", import.meta.url), { type: "module" });
  #callbacks = [];

  constructor(engineModule) {
    this.#worker.onmessage = ({ data: samples }) => this.#callbacks.shift()(samples);
    this.#worker.postMessage(engineModule);
  }

  renderRecipe(recipe) {
    this.#worker.postMessage(recipe);
    return new Promise((resolve) => this.#callbacks.push(resolve));
  }
}

let engineModule;
/** Music takes seconds to render, so it has its own worker and delays no effect. */
const workers = new Map();

export function setEngineModule(module) {
  engineModule = module;
}

/** Resolves to the samples of `recipe`, which is TOML. */
export function synthesiseSound(recipe, isMusic) {
  if (!workers.has(isMusic)) workers.set(isMusic, new SynthesisWorker(engineModule));
  return workers.get(isMusic).renderRecipe(recipe);
}
