// Fetches the engine and the pack, and shows their combined progress.

import instantiateDecoder, { BrotliDecStream, BrotliStreamResultCode } from "./brotli.js";
import { showProgress } from "./overlay.js";

const DECODED_CHUNK_BYTES = 1 << 20;

let loadedBytes = 0;
let totalBytes = 0;

async function fetchStream(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url}: HTTP status ${response.status}`);
  return response.body;
}

/** Returns a stream of the file at `url`. `byteCount` is given because hosts may omit the length. */
async function fetchWithProgress(url, byteCount) {
  totalBytes += byteCount;
  const countBytes = (chunk, controller) => {
    loadedBytes += chunk.length;
    showProgress(loadedBytes, totalBytes);
    controller.enqueue(chunk);
  };
  return (await fetchStream(url)).pipeThrough(new TransformStream({ transform: countBytes }));
}

/** Compiles a module as it arrives, whatever media type its host gave it. */
function compileStream(stream) {
  return WebAssembly.compileStreaming(new Response(stream, { headers: { "Content-Type": "application/wasm" } }));
}

/** Chromium's `DecompressionStream` lacks Brotli, so this downloads a decoder. */
async function createBrotliStream() {
  const decoderStream = (await fetchStream("brotli.bin")).pipeThrough(new DecompressionStream("gzip"));
  await instantiateDecoder({ module_or_path: await compileStream(decoderStream) });
  const decoder = new BrotliDecStream();
  const decodeChunk = (chunk, controller) => {
    let result;
    do {
      result?.free();
      result = decoder.decompress(chunk, DECODED_CHUNK_BYTES);
      controller.enqueue(result.buf);
      chunk = chunk.subarray(result.input_offset);
    } while (result.code === BrotliStreamResultCode.NeedsMoreOutput);
    result.free();
  };
  return new TransformStream({ transform: decodeChunk });
}

export async function fetchBytes(url, byteCount) {
  return new Uint8Array(await new Response(await fetchWithProgress(url, byteCount)).arrayBuffer());
}

/** Downloads and compiles a module that is compressed with Brotli. */
export async function fetchModule(url, byteCount) {
  const [stream, decoder] = await Promise.all([fetchWithProgress(url, byteCount), createBrotliStream()]);
  return compileStream(stream.pipeThrough(decoder));
}
