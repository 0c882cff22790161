// Storage, downloads, and files that move between the browser and the native game.

import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { REPOSITORY } from "../environment.ts";
import { createContext, type Game, openGame, publishPack, root, runCli, writeFiles, writePack } from "./harness.ts";

const site = publishPack("hall");

const hasContinueRow = async (game: Game) =>
  (await game.getStatus()).menu!.rows.some((row) => row.label === "Continue");

const verifyInBrowser = (game: Game, path: string) =>
  game.page.evaluate(
    (base64) => raykeep.verifyReplay(Array.from(atob(base64), (byte) => byte.charCodeAt(0))),
    readFileSync(path, "base64"),
  );

test("replay recorded in the browser verifies natively", async (context) => {
  const game = await openGame(await createContext(context), "raykeep/?tomb=1234&difficulty=hard");
  const { run } = await game.waitForPlay();
  assert.deepEqual(run, { route: { tomb: { depth: 1 } }, difficulty: "hard", seed: 1234 });
  await game.page.keyboard.down("Space");
  await game.holdKeyUntil("KeyW", (status) => status.tick > 120);
  await game.holdKeyUntil("ArrowLeft", (status) => status.tick > 180);
  await game.page.keyboard.up("Space");
  await game.pressKey("Escape");
  const { tick } = await game.waitUntil((status) => status.mode === "Paused");
  const replay = await game.downloadFile("Files", "Download the replay");
  assert.match(runCli("replay", "--verify", replay), new RegExp(`ok up to tick ${tick} \\(.*\\)\n`));
});

test("native replays verify in the browser, and a dropped one plays", async (context) => {
  const game = await openGame(await createContext(context), "raykeep/");
  runCli("bot", "gatehouse", "--record", "bot.replay");
  const released = globSync(join(REPOSITORY, "tests/game/released/files/{arena,campaign,pack,tomb}.replay"));
  assert.equal(released.length, 4);
  for (const replay of [join(root, "bot.replay"), ...released]) {
    const expected = runCli("replay", "--verify", replay).match(/tick (\d+)/)![1];
    assert.equal(await verifyInBrowser(game, replay), Number(expected), replay);
  }
  // Its plugin is absent, so verification must fail.
  await assert.rejects(verifyInBrowser(game, join(REPOSITORY, "tests/game/released/files/plugin.replay")));

  await game.dropFile(join(root, "bot.replay"));
  await game.waitUntil((status) => status.isReplay && status.tick > 10);
});

test("blocked storage is reported, and a downloaded save opens in another profile", async (context) => {
  const blocked = await createContext(context);
  await blocked.addInitScript(() => {
    IDBFactory.prototype.open = () => {
      throw new DOMException("access denied", "SecurityError");
    };
  });
  const game = await openGame(blocked, `${site}?level=hall`);
  await game.waitForNotice(/storage is blocked/);
  await game.holdKeyUntil("KeyW", (status) => status.player.position[0] > 3);
  await game.pressKey("Escape");
  await game.activateRows("Save game", "Slot 1");
  const saved = await game.waitForNotice(/Saved: Slot 1/);
  if (saved.menu!.heading !== "Paused") await game.pressKey("Escape");
  const save = await game.downloadFile("Files", "Download a save", "Slot 1");
  await game.page.close();

  const other = await openGame(await createContext(context), "raykeep/");
  const [chooser] = await Promise.all([other.page.waitForEvent("filechooser"), other.activateRows("Files", "Open a file")]);
  await chooser.setFiles(save);
  const loaded = await other.waitForPlay();
  assert.equal(loaded.level, "Test Hall");
  assert(loaded.player.position[0] >= saved.player.position[0]);
});

test("full storage is reported, and the save is stored once there is space", async (context) => {
  const profile = await createContext(context);
  await profile.addInitScript(() => {
    const { put } = IDBObjectStore.prototype;
    IDBObjectStore.prototype.put = function (...args) {
      if (sessionStorage.isFull) throw new DOMException("no space", "QuotaExceededError");
      return put.apply(this, args);
    };
  });
  const game = await openGame(profile, site);
  await game.page.evaluate(() => (sessionStorage.isFull = true));
  await game.startNewGame();
  assert(!(await game.waitForNotice(/storage is full/)).isStorageSynchronised);
  await game.page.evaluate(() => sessionStorage.clear());
  await game.waitForNotice(/now stored/);
  await game.reloadPage();
  assert(await hasContinueRow(game));
});

test("tabs of one game share saves and settings, and another game on the origin does not", async (context) => {
  const profile = await createContext(context);
  const [first, second] = [await openGame(profile, site), await openGame(profile, site)];
  await second.activateRows("Options", "Display", "Scaling");
  const scaling = (await second.getStatus()).menu!.rows.find((row) => row.label === "Scaling")!;
  await first.startNewGame();
  await first.pressKey("F5");
  await first.waitForNotice(/Saved/);
  await first.waitUntil((status) => status.isStorageSynchronised);
  await first.page.close();

  for (const _ of [1, 2]) await second.pressKey("Escape");
  await second.startNewGame();
  await second.pressKey("F9");
  await second.waitForNotice(/Loaded: Quick save/);
  await second.reloadPage();
  await second.activateRows("Options", "Display");
  const { menu } = await second.getStatus();
  assert.equal(menu!.rows.find((row) => row.label === "Scaling")!.value, scaling.value);
  await second.page.close();

  assert(!(await hasContinueRow(await openGame(profile, publishPack("other")))));
});

test("dropped pack plays and stays installed, and other files are rejected", async (context) => {
  const game = await openGame(await createContext(context), "raykeep/");
  writePack("moss", "Moss Keep");
  runCli("pack", "moss");
  writeFiles({ "notes.txt": "text", "empty.save": "", "broken.zip": "PK" });
  for (const [name, expected] of [["notes.txt", /not a pack/], ["empty.save", /Not loaded/], ["broken.zip", /broken.zip/]] as const) {
    await game.dropFile(join(root, name));
    await game.waitForNotice(expected);
  }
  await game.dropFile(join(root, "moss.zip"));
  await game.waitForNotice(/Now playing Moss Keep/);
  assert.equal((await game.startNewGame()).level, "Test Hall");

  await game.reloadPage();
  await game.activateRows("Mods", "Moss Keep", "Continue");
  assert.equal((await game.waitForPlay()).level, "Test Hall");
});
