// Prints the figures of docs/web.md. Usage: node measure.ts [CASE...]

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { EXECUTABLE, launchBrowser, SITE } from "./environment.ts";
import { serveDirectory } from "./serve.ts";

const LOAD_COUNT = 5;
/** Native and browser runs alternate, and the fastest of each counts. */
const BENCHMARK_ROUND_COUNT = 5;
const SIZES = [[480, 300], [1920, 1080]];

const { server, url } = await serveDirectory(SITE);
const browser = await launchBrowser();

async function openPage() {
  const page = await browser.newPage({ viewport: { width: 960, height: 600 } });
  await page.goto(url);
  await page.locator("#overlay").waitFor({ state: "hidden", timeout: 0 });
  return page;
}

const sizes = readdirSync(SITE).map((name) => gzipSync(readFileSync(join(SITE, name))).length);
console.log(`Transferred with gzip: ${(sizes.reduce((sum, size) => sum + size) / 1e6).toFixed(2)} MB`);

const delays = [];
for (let index = 0; index < LOAD_COUNT; index++) {
  const page = await openPage();
  const measureDelay = () => {
    const resources = performance.getEntriesByType("resource") as PerformanceResourceTiming[];
    const engine = resources.find((resource) => resource.name.includes("engine.bin"))!;
    return performance.getEntriesByName("raykeep-first-frame")[0].startTime - engine.responseEnd;
  };
  delays.push(Math.round(await page.evaluate(measureDelay)));
  await page.close();
}
console.log(`Last byte to title screen: ${delays.toSorted((a, b) => a - b).join(", ")} ms`);

// The game is not started, so that its frames do not compete with the benchmark.
const page = await browser.newPage();
await page.route("**/main.js", (route) => route.fulfill({ contentType: "text/javascript", body: "" }));
await page.goto(url);
await page.evaluate(`(async () => {
  globalThis.engine = await import("./engine.js");
  const { fetchModule } = await import("./download.js");
  await engine.default({ module_or_path: await fetchModule(engine.ENGINE_URL, engine.ENGINE_BYTES) });
})()`);
for (const name of [undefined, ...process.argv.slice(2)]) {
  for (const size of SIZES) {
    const args = ["bench", "--json", "--threads=1", `--size=${size.join("x")}`, ...(name ? [`--case=${name}`] : [])];
    let [nativeMs, browserMs] = [Infinity, Infinity];
    for (let round = 0; round < BENCHMARK_ROUND_COUNT; round++) {
      const native = execFileSync(EXECUTABLE, args, { encoding: "utf8" });
      const options = JSON.stringify({ case: name, size });
      const web = await page.evaluate<string>(`engine.runBenchmark(${JSON.stringify(options)})`);
      nativeMs = Math.min(nativeMs, JSON.parse(native).ms_per_frame);
      browserMs = Math.min(browserMs, JSON.parse(web).ms_per_frame);
    }
    const times = `${browserMs.toFixed(2)} ms, native ${nativeMs.toFixed(2)} ms`;
    console.log(`${name ?? "gatehouse"} at ${size.join("x")}: ${times}, ratio ${(browserMs / nativeMs).toFixed(2)}`);
  }
}
await browser.close();
server.close();
