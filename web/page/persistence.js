// Mirrors the files under `/home` to IndexedDB, and to the game's other tabs.

import { FileDatabase } from "./database.js";
import { sendEvent } from "./events.js";
import { getEntry, setChangeListener, setEntry } from "./files.js";

const PERSISTENT_PREFIX = "/home/";
const RETRY_INTERVAL_MS = 5000;

/** Paths changed in the current task. They are committed together, so a rename is atomic. */
let changedPaths = new Set();
/**
 * Disjoint sets of paths whose commit failed. Each is retried as its own transaction, so that a pack
 * which exceeds the quota does not prevent a save.
 */
let failedGroups = [];
/** The groups whose transactions are in progress. */
const activeGroups = new Set();
let database;
let channel;

/** Loads the files of the game `gameId`, and stores later changes. A failure is only reported. */
export async function startPersistence(gameId) {
  const name = `raykeep:${gameId}`;
  channel = new BroadcastChannel(name);
  channel.onmessage = ({ data: changes }) => {
    for (const [path, entry] of changes) if (!isUncommitted(path)) setEntry(path, entry);
  };
  try {
    const opened = new FileDatabase(name);
    for (const [path, entry] of await opened.readEntries()) setEntry(path, entry);
    // Without the stored files the game would overwrite them, so only a loaded database is written.
    database = opened;
  } catch (error) {
    reportFailure(error);
  }
  setChangeListener(recordChange);
  setInterval(retryFailedGroups, RETRY_INTERVAL_MS);
  addEventListener("beforeunload", (event) => {
    if (failedGroups.length > 0) event.preventDefault();
  });
}

/** Returns whether every change is in the database. */
export function isStorageSynchronised() {
  return changedPaths.size + activeGroups.size + failedGroups.length === 0;
}

function isUncommitted(path) {
  return [changedPaths, ...activeGroups, ...failedGroups].some((group) => group.has(path));
}

function recordChange(path) {
  if (!path.startsWith(PERSISTENT_PREFIX)) return;
  if (changedPaths.size === 0) queueMicrotask(commitChanges);
  changedPaths.add(path);
}

async function commitChanges() {
  const group = changedPaths;
  changedPaths = new Set();
  await commitGroup(group).catch(reportFailure);
}

async function retryFailedGroups() {
  if (!database || failedGroups.length === 0) return;
  await Promise.allSettled([...failedGroups].map(commitGroup));
  if (isStorageSynchronised()) sendEvent("Notice", { text: "The browser has now stored all your files" });
}

/** Removes the failed groups that share a path with `paths`, and returns their union with it. */
function absorbFailedGroups(paths) {
  const overlapping = failedGroups.filter((group) => !group.isDisjointFrom(paths));
  failedGroups = failedGroups.filter((group) => !overlapping.includes(group));
  return overlapping.reduce((union, group) => union.union(group), paths);
}

async function commitGroup(paths) {
  const group = absorbFailedGroups(paths);
  const changes = [...group].map((path) => [path, getEntry(path)]);
  activeGroups.add(group);
  try {
    if (!database) throw new Error("the database is unavailable");
    await database.writeEntries(changes);
    channel.postMessage(changes);
  } catch (error) {
    const failedGroup = absorbFailedGroups(group);
    failedGroups.push(failedGroup);
    throw error;
  } finally {
    activeGroups.delete(group);
  }
}

function reportFailure(error) {
  console.warn("Storage failed:", error);
  const state = error.name === "QuotaExceededError" ? "full" : "blocked";
  const text = `The browser's storage is ${state}, so new saves last only until this tab closes. Download them from Files in the menu`;
  sendEvent("Notice", { text, isError: true });
}
