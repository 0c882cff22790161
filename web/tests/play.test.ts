// Playing with each device.

import assert from "node:assert/strict";
import { test } from "node:test";
import { countRounds, createContext, type Game, openGame, publishPack, type Vector } from "./harness.ts";

const site = publishPack("hall");
const PHONE = { viewport: { width: 640, height: 360 }, deviceScaleFactor: 1.5, hasTouch: true, isMobile: true };

const waitForPointerLock = (game: Game, isLocked: boolean) =>
  game.page.waitForFunction((expected) => Boolean(document.pointerLockElement) === expected, isLocked);

test("keyboard moves, fires and saves, and Continue restores the save after a reload", async (context) => {
  const game = await openGame(await createContext(context), site);
  const start = await game.startNewGame();
  await game.holdKeyUntil("KeyW", (status) => status.player.position[0] > start.player.position[0] + 1);
  await game.holdKeyUntil("Space", (status) => countRounds(status) < countRounds(start));
  const { tick } = await game.getStatus();
  await game.waitUntil((status) => status.tick > tick + 60);
  await game.pressKey("F5");
  const saved = await game.waitForNotice(/Saved: Quick save/);

  await game.reloadPage();
  await game.activateRows("Continue");
  assert.deepEqual((await game.waitForPlay()).player, saved.player);
});

test("touch moves, looks, fires and saves, and Continue restores the save after a reload", async (context) => {
  const game = await openGame(await createContext(context, PHONE), site);
  const session = await game.page.context().newCDPSession(game.page);
  const sendTouch = async (type: "touchStart" | "touchMove" | "touchEnd", ...points: Vector[]) => {
    await session.send("Input.dispatchTouchEvent", { type, touchPoints: points.map(([x, y]) => ({ x, y })) });
    await game.getStatus();
  };
  const tapAt = async ([x, y]: Vector) => {
    await sendTouch("touchStart", [x * PHONE.viewport.width, y * PHONE.viewport.height]);
    await sendTouch("touchEnd");
  };
  const tapRows = async (...labels: string[]) => {
    for (const label of labels) {
      const { menu } = await game.waitUntil((status) => status.menu?.rows.some((row) => row.label === label));
      await tapAt(menu!.rows.find((row) => row.label === label)!.centre!);
    }
  };
  const tapButton = async (label: string) => tapAt((await game.getStatus()).touchButtons[label]);

  await tapRows("New game", "Normal");
  const start = await game.waitForPlay();
  assert.deepEqual(start.windowSize, [960, 540]);
  await sendTouch("touchStart", [100, 240]);
  await sendTouch("touchMove", [100, 180]);
  await game.waitUntil((status) => status.player.position[0] > start.player.position[0] + 1);
  await sendTouch("touchEnd");
  assert.deepEqual((await game.getStatus()).player.direction, start.player.direction);
  await sendTouch("touchStart", [320, 150]);
  await sendTouch("touchMove", [360, 150]);
  await sendTouch("touchEnd");
  await game.waitUntil((status) => status.player.direction[1] > 0.1);
  await tapButton("Fire");
  const { tick } = await game.waitUntil((status) => countRounds(status) < countRounds(start));
  await game.waitUntil((status) => status.tick > tick + 60);
  assert.equal(await game.page.evaluate(() => document.pointerLockElement), null);
  await tapButton("Menu");
  await tapRows("Save game", "Slot 1");
  const saved = await game.waitForNotice(/Saved: Slot 1/);

  await game.reloadPage();
  await tapRows("Continue");
  assert.deepEqual((await game.waitForPlay()).player, saved.player);
});

test("mouse turns under pointer lock, and losing the lock or hiding the tab pauses", async (context) => {
  const game = await openGame(await createContext(context), site);
  await game.page.mouse.move(5, 150);
  await game.startNewGame();
  await waitForPointerLock(game, true);
  await game.page.mouse.move(100, 150, { steps: 4 });
  await game.waitUntil((status) => Math.abs(status.player.direction[1]) > 0.02);

  // Escape does this without a key event.
  await game.page.evaluate(() => document.exitPointerLock());
  await game.waitUntil((status) => status.mode === "Paused");
  await game.activateRows("Resume");
  await waitForPointerLock(game, true);

  // Headless tabs are never hidden. No frame runs between these two changes, as in a hidden tab.
  await game.page.evaluate(() => {
    for (const value of [true, false]) {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }
  });
  await game.waitUntil((status) => status.mode === "Paused");
  await waitForPointerLock(game, false);
});

test("gamepad moves the player and pauses", async (context) => {
  const profile = await createContext(context);
  await profile.addInitScript(() => {
    const buttons = Array.from({ length: 17 }, () => ({ pressed: false, value: 0 }));
    const gamepad = { id: "Test pad", index: 0, connected: true, mapping: "standard", axes: [0, 0, 0, 0], buttons };
    navigator.getGamepads = () => [gamepad as unknown as Gamepad];
  });
  const game = await openGame(profile, `${site}?level=hall`);
  const start = await game.waitForPlay();
  await game.page.evaluate(() => Object.assign(navigator.getGamepads()[0]!.axes, { 1: -1 }));
  await game.waitUntil((status) => status.player.position[0] > start.player.position[0] + 1);
  await game.page.evaluate(() => Object.assign(navigator.getGamepads()[0]!.buttons[9], { pressed: true, value: 1 }));
  await game.waitUntil((status) => status.mode === "Paused");
});

test("sound starts after the first gesture", async (context) => {
  const profile = await createContext(context);
  await profile.addInitScript(() => {
    const { start } = AudioBufferSourceNode.prototype;
    AudioBufferSourceNode.prototype.start = function (when) {
      if (this.buffer!.getChannelData(0).some((sample) => Math.abs(sample) > 0.01)) {
        document.body.dataset.audible = "";
      }
      start.call(this, when);
    };
  });
  const game = await openGame(profile, site);
  await game.pressKey("ShiftLeft");
  await game.pressKey("KeyZ");
  // The keys make no sound, so this is the title's music.
  await game.page.locator("body[data-audible]").waitFor();
});

test("view follows the window's size, and the full screen option follows the browser", async (context) => {
  const game = await openGame(await createContext(context), site);
  await game.page.setViewportSize({ width: 601, height: 333 });
  await game.waitUntil((status) => status.windowSize.join() === "601,333");
  await game.activateRows("Options", "Display", "Full screen");
  await game.page.waitForFunction(() => document.fullscreenElement);
  await game.page.evaluate(() => document.exitFullscreen());
  await game.waitUntil((status) => status.menu!.rows[0].value === "Off");
});
