// Makes a site from the engine's module and the page. Usage: node assemble.ts MODULE DIRECTORY

import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { appendFileSync, cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { brotliCompressSync, constants, gzipSync } from "node:zlib";

/**
 * Overwrites `directory` in the module's source paths with filler of the same length.
 * `--remap-path-prefix` would need a separate build of every dependency.
 */
function redactDirectory(module: Buffer, directory: string): void {
  const prefix = Buffer.from(join(directory, "/"));
  // A home directory of `/` reveals nothing, and would match everywhere.
  if (prefix.length === 1) return;
  for (let index = 0; (index = module.indexOf(prefix, index)) >= 0; index += prefix.length) {
    module.fill("_", index + 1, index + prefix.length - 1);
  }
}

const [modulePath, directory] = process.argv.slice(2);
execFileSync(
  "wasm-bindgen",
  ["--target=web", "--no-typescript", "--remove-name-section", "--remove-producers-section"]
    .concat(["--out-name=engine", `--out-dir=${directory}`, modulePath]),
  { stdio: "inherit" },
);
cpSync(join(import.meta.dirname, "page"), directory, { recursive: true });
cpSync(join(import.meta.dirname, "../LICENSE"), join(directory, "LICENSE.txt"));

const boundModulePath = join(directory, "engine_bg.wasm");
const module = readFileSync(boundModulePath);
rmSync(boundModulePath);
redactDirectory(module, homedir());
// With gzip's 32 KB window the module is half as large again. The page decompresses it, because few
// static hosts serve Brotli. They add `Content-Encoding` to `.br` and `.gz` files, hence `.bin`.
const compressed = brotliCompressSync(module, {
  params: {
    [constants.BROTLI_PARAM_QUALITY]: Number(process.env.BROTLI_QUALITY ?? 11),
    [constants.BROTLI_PARAM_LGWIN]: 24,
  },
});
writeFileSync(join(directory, "engine.bin"), compressed);
appendFileSync(
  join(directory, "engine.js"),
  `export const ENGINE_URL = "engine.bin?${hash("sha256", compressed).slice(0, 16)}";\n` +
    `export const ENGINE_BYTES = ${compressed.length};\n`,
);

const decoder = join(import.meta.dirname, "node_modules/brotli-dec-wasm");
cpSync(join(decoder, "pkg/brotli_dec_wasm.js"), join(directory, "brotli.js"));
cpSync(join(decoder, "LICENSE-MIT.txt"), join(directory, "brotli-LICENSE.txt"));
writeFileSync(join(directory, "brotli.bin"), gzipSync(readFileSync(join(decoder, "pkg/brotli_dec_wasm_bg.wasm"))));
