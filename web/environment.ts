// The programs that the tests and the measurements use. `RAYKEEP` is the native executable,
// `RAYKEEP_SITE` the output of scripts/web, and `CHROMIUM` the browser.

import { join, resolve } from "node:path";
import { type Browser, chromium } from "playwright-core";

export const REPOSITORY = resolve(import.meta.dirname, "..");
export const SITE = resolve(process.env.RAYKEEP_SITE ?? join(REPOSITORY, "target/web"));
export const EXECUTABLE = resolve(process.env.RAYKEEP ?? join(REPOSITORY, "target/release/raykeep"));

/** Starts a headless browser with software WebGL, so that no GPU is needed. */
export function launchBrowser(): Promise<Browser> {
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
    args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
  });
}
