// Drives the built site in Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { after, type TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import type { BrowserContext, BrowserContextOptions, Frame, Page } from "playwright-core";
import { EXECUTABLE, launchBrowser, SITE } from "../environment.ts";
import { serveDirectory } from "../serve.ts";

/** Far longer than a passing test needs, even on a loaded machine without a GPU. */
const TIMEOUT_MS = 120_000;
const POLL_INTERVAL_MS = 30;

export type Vector = [number, number];

/** The result of `raykeep.getStatus()`. */
export interface Status {
  mode: "Title" | "Playing" | "Paused";
  isReplay: boolean;
  isStorageSynchronised: boolean;
  level: string | null;
  run: { route: object; difficulty: string; seed: number } | null;
  tick: number;
  player: { position: Vector; direction: Vector; weapon: string; ammo: Record<string, number> };
  menu: { heading: string; selected: string; rows: { label: string; value: string; centre: Vector | null }[] } | null;
  notices: string[];
  touchButtons: Record<string, Vector>;
  windowSize: Vector;
}

declare global {
  var raykeep: {
    getStatus(): Promise<Status>;
    runBenchmark(options: object): { ms_per_frame: number; poses: number };
    verifyReplay(bytes: Iterable<number>): number;
  };
}

/** The served directory, which also holds the tests' files. The built site is at `raykeep/`. */
export const root = mkdtempSync(join(tmpdir(), "raykeep-web-"));
symlinkSync(SITE, join(root, "raykeep"));
const { server, url } = await serveDirectory(root);
export const origin = url;

export const browser = await launchBrowser();

after(async () => {
  await browser.close();
  server.close();
  rmSync(root, { recursive: true });
});

/** Runs the native executable in `root`, and returns its output. */
export function runCli(...args: string[]): string {
  return execFileSync(EXECUTABLE, args, { cwd: root, encoding: "utf8", stdio: "pipe" });
}

export function writeFiles(files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
}

/** Writes a pack whose campaign is one empty hall, so that tests do not depend on the built-in levels. */
export function writePack(name: string, title: string): void {
  const row = `1${".".repeat(40)}1\n`;
  writeFiles({
    [`${name}/assets/pack.toml`]: `title = ${JSON.stringify(title)}\nauthor = "Ivy"\ndescription = ${JSON.stringify(title)}`,
    [`${name}/assets/campaign.toml`]: 'levels = ["hall"]',
    [`${name}/levels/hall.toml`]: `name = "Test Hall"\nmap = '''\n${"1".repeat(42)}\n${row}1>${".".repeat(39)}1\n${row.replace(".1", "X1")}${"1".repeat(42)}\n'''`,
  });
}

/** Publishes the pack of `writePack`, and returns the site's path. */
export function publishPack(name: string, title = name): string {
  writePack(`packs/${name}`, title);
  runCli("publish", `packs/${name}`, "-o", `sites/${name}`, "--runtime", SITE);
  return `sites/${name}/`;
}

/** Creates a browser profile. The test fails after an uncaught error or a request to another origin. */
export async function createContext(
  test: TestContext,
  { expectedError, ...options }: BrowserContextOptions & { expectedError?: RegExp } = {},
): Promise<BrowserContext> {
  const context = await browser.newContext({ viewport: { width: 480, height: 300 }, ...options });
  const problems: string[] = [];
  context.setDefaultTimeout(TIMEOUT_MS);
  context.on("weberror", (error) => {
    const message = String(error.error());
    if (!expectedError?.test(message)) problems.push(message);
  });
  context.on("request", (request) => {
    if (!request.url().replace(/^blob:/, "").startsWith(origin)) problems.push(`request to ${request.url()}`);
  });
  test.after(async () => {
    await context.close();
    assert.deepEqual(problems, []);
  });
  return context;
}

/** Opens `path` in a new tab, and waits for the first frame. */
export async function openGame(context: BrowserContext, path: string): Promise<Game> {
  const page = await context.newPage();
  await page.goto(origin + path);
  return new Game(page).waitForStart();
}

export class Game {
  readonly page: Page;
  readonly frame: Frame;

  constructor(page: Page, frame = page.mainFrame()) {
    this.page = page;
    this.frame = frame;
  }

  async waitForStart(): Promise<this> {
    const overlay = this.frame.locator("#overlay[hidden], #overlay.failed");
    await overlay.waitFor({ state: "attached" });
    assert(await overlay.isHidden(), await overlay.innerText());
    return this;
  }

  async reloadPage(): Promise<void> {
    await this.waitUntil((status) => status.isStorageSynchronised);
    await this.page.reload();
    await this.waitForStart();
  }

  async getStatus(): Promise<Status> {
    // A game that has crashed never answers.
    const getStatusOrTimeOut = (timeoutMs: number) =>
      new Promise<Status>((resolve, reject) => {
        raykeep.getStatus().then(resolve);
        setTimeout(() => reject(new Error(`no frame ran: ${document.body.innerText}`)), timeoutMs);
      });
    return this.frame.evaluate(getStatusOrTimeOut, TIMEOUT_MS);
  }

  async waitUntil(condition: (status: Status) => unknown): Promise<Status> {
    const deadline = Date.now() + TIMEOUT_MS;
    while (true) {
      const status = await this.getStatus();
      if (condition(status)) return status;
      assert(Date.now() < deadline, `timeout waiting for ${condition}: ${JSON.stringify(status)}`);
      await sleep(POLL_INTERVAL_MS);
    }
  }

  waitForNotice(pattern: RegExp): Promise<Status> {
    return this.waitUntil((status) => status.notices.some((notice) => pattern.test(notice)));
  }

  waitForPlay(): Promise<Status> {
    return this.waitUntil((status) => status.mode === "Playing" && !status.menu && status.tick > 0);
  }

  /** Presses `key`, and waits for a frame to handle it. */
  async pressKey(key: string): Promise<Status> {
    await this.page.keyboard.press(key);
    return this.getStatus();
  }

  async holdKeyUntil(key: string, condition: (status: Status) => unknown): Promise<void> {
    await this.page.keyboard.down(key);
    await this.waitUntil(condition);
    await this.page.keyboard.up(key);
  }

  /** Selects and activates each row in turn, with the keyboard. */
  async activateRows(...labels: string[]): Promise<void> {
    for (const label of labels) {
      let { menu } = await this.waitUntil((status) => status.menu?.rows.some((row) => row.label === label));
      for (let pressCount = 0; menu!.selected !== label; pressCount++) {
        assert(pressCount < 2 * menu!.rows.length, `cannot select ${label}`);
        ({ menu } = await this.pressKey("ArrowDown"));
      }
      await this.pressKey("Enter");
    }
  }

  async startNewGame(): Promise<Status> {
    await this.activateRows("New game", "Normal");
    return this.waitForPlay();
  }

  /** Activates `labels`, and returns the path of the file that this downloads. */
  downloadFile(...labels: string[]): Promise<string> {
    return this.captureDownload(() => this.activateRows(...labels));
  }

  /** Runs `action`, and returns the path of the file that it downloads. */
  async captureDownload(action: () => Promise<void>): Promise<string> {
    const [download] = await Promise.all([this.page.waitForEvent("download"), action()]);
    const path = join(root, download.suggestedFilename());
    await download.saveAs(path);
    return path;
  }

  async dropFile(path: string): Promise<void> {
    await this.frame.evaluate(
      ([name, base64]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name));
        const event = new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
        document.querySelector("canvas")!.dispatchEvent(event);
      },
      [basename(path), readFileSync(path, "base64")],
    );
  }
}

export function countRounds(status: Status): number {
  return Object.values(status.player.ammo).reduce((sum, count) => sum + count, 0);
}
