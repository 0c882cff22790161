// The level editor in the page.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createContext, type Game, openGame, runCli, type Vector } from "./harness.ts";

const FILE_MENU: Vector = [28, 14];
const DOWNLOAD_ITEM: Vector = [100, 205];

/** Clicks at `position`, with a frame for each of the move, the press and the release. */
async function clickAt(game: Game, position: Vector): Promise<void> {
  const { mouse } = game.page;
  for (const sendEvent of [() => mouse.move(...position), () => mouse.down(), () => mouse.up()]) {
    await sendEvent();
    await game.getStatus();
  }
}

test("editor saves a new level, and downloads its pack as a zip", async (context) => {
  const game = await openGame(await createContext(context, { viewport: { width: 900, height: 560 } }), "raykeep/");
  await game.activateRows("Editor");
  await game.waitUntil((status) => status.mode === "Paused");
  await game.getStatus();
  await game.page.keyboard.down("Control");
  await game.getStatus();
  await game.pressKey("s");
  await game.page.keyboard.up("Control");
  await game.getStatus();
  await game.getStatus();
  await game.pressKey("Enter");

  await clickAt(game, FILE_MENU);
  const path = await game.captureDownload(() => clickAt(game, DOWNLOAD_ITEM));
  assert.match(runCli("check", path), /my_level\.toml/);
});
