// Loading, failure messages, links and published sites.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { brotliDecompressSync, gzipSync } from "node:zlib";
import { SITE } from "../environment.ts";
import { createContext, Game, openGame, origin, publishPack, writeFiles } from "./harness.ts";

test("site is at most 6 MB with gzip, and does not name the builder's home directory", () => {
  const sizes = readdirSync(SITE).map((name) => gzipSync(readFileSync(join(SITE, name))).length);
  const total = sizes.reduce((sum, size) => sum + size);
  assert(total <= 6_000_000, `${total} bytes`);
  assert(!brotliDecompressSync(readFileSync(join(SITE, "engine.bin"))).includes(join(homedir(), ".cargo")));
});

test("published game runs in an iframe, and its text is never parsed as HTML", async (context) => {
  const title = `</title><img src=x onerror="alert(1)"> & '$&' <!-- /game -->`;
  writeFiles({ "embed.html": `<iframe src="${publishPack("markup", title)}" width=440 height=270></iframe>` });
  const page = await (await createContext(context)).newPage();
  await page.goto(`${origin}embed.html`);
  const game = await new Game(page, page.frames()[1]).waitForStart();
  assert.equal(await game.frame.title(), title);
  for (const selector of ["#title", "#description"]) {
    assert.equal(await game.frame.locator(selector).textContent(), title);
  }
  assert.equal(await game.frame.locator("img[onerror]").count(), 0);
  assert.equal((await game.getStatus()).menu!.heading, title);
  await page.mouse.click(20, 20);
  assert.equal((await game.startNewGame()).level, "Test Hall");
});

test("link to an unknown level opens the title screen with a suggestion", async (context) => {
  const game = await openGame(await createContext(context), "raykeep/?level=gatehous");
  assert.equal((await game.waitForNotice(/did you mean `gatehouse`/)).mode, "Title");
});

test("page shows progress while it loads", async (context) => {
  const page = await (await createContext(context)).newPage();
  const session = await page.context().newCDPSession(page);
  await session.send("Network.enable");
  await session.send("Network.emulateNetworkConditions", {
    offline: false, latency: 0, downloadThroughput: 200_000, uploadThroughput: -1,
  });
  await page.goto(`${origin}raykeep/`);
  await page.getByText(/Loading 0\.[1-9] of \d+\.\d MB/).waitFor();
  assert(await page.getByRole("progressbar").isVisible());
});

test("page explains missing WebGL", async (context) => {
  const page = await (await createContext(context)).newPage();
  await page.addInitScript(() => (HTMLCanvasElement.prototype.getContext = () => null));
  await page.goto(`${origin}raykeep/`);
  await page.getByText("This game needs WebGL 2").waitFor();
});

test("page explains a failed download", async (context) => {
  const page = await (await createContext(context)).newPage();
  await page.route(/engine\.bin/, (route) => route.fulfill({ status: 404 }));
  await page.goto(`${origin}raykeep/`);
  await page.getByText("The game did not download").waitFor();
  assert.match(await page.locator("#detail").innerText(), /HTTP status 404/);
});

test("page shows the message of a panic", async (context) => {
  const profile = await createContext(context, { expectedError: /unreachable/ });
  const game = await openGame(profile, "raykeep/");
  await game.page.evaluate("import('./events.js').then((events) => events.sendEvent('Undefined'))");
  await game.page.getByText("The game has stopped because of an error").waitFor();
  assert.match(await game.page.locator("#detail").innerText(), /panicked at .*page events must be valid/s);
});
