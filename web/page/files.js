// An in-memory file system, which gives the game synchronous access. Paths are absolute and
// normalised. A directory exists while a file is under it.

/** @type {Map<string, {bytes: Uint8Array, modified: number}>} */
const files = new Map();
/** The number of files under each directory. */
const descendantCounts = new Map();
let changeListener = () => {};
let lastModified = 0;

/** Calls `listener(path)` after the game writes or removes a file. */
export function setChangeListener(listener) {
  changeListener = listener;
}

export function getEntry(path) {
  return files.get(path);
}

/** Sets the file at `path`, or removes it if `entry` is undefined. The listener is not called. */
export function setEntry(path, entry) {
  const countChange = Number(entry !== undefined) - Number(files.has(path));
  if (entry) files.set(path, entry);
  else files.delete(path);
  for (let end = path.lastIndexOf("/"); end > 0; end = path.lastIndexOf("/", end - 1)) {
    const directory = path.slice(0, end);
    descendantCounts.set(directory, (descendantCounts.get(directory) ?? 0) + countChange);
  }
}

function changeEntry(path, entry) {
  setEntry(path, entry);
  changeListener(path);
}

/** Stores `bytes` without copying them. Modification times increase, so every change is detected. */
export function storeFile(path, bytes) {
  lastModified = Math.max(Date.now(), lastModified + 1);
  changeEntry(path, { bytes, modified: lastModified });
}

export function isDirectory(path) {
  return path === "/" || descendantCounts.get(path) > 0;
}

export function getFileSize(path) {
  return files.get(path)?.bytes.length;
}

export function getModifiedTime(path) {
  return files.get(path)?.modified;
}

function listDescendants(directory) {
  const prefix = directory === "/" ? "/" : `${directory}/`;
  const paths = [...files.keys()].filter((path) => path.startsWith(prefix));
  return paths.map((path) => path.slice(prefix.length));
}

export function listNames(directory) {
  return [...new Set(listDescendants(directory).map((path) => path.split("/")[0]))];
}

/** Copies from `offset` in the file into `buffer`, and returns the number of bytes copied. */
export function readFile(path, offset, buffer) {
  const bytes = files.get(path)?.bytes.subarray(offset, offset + buffer.length) ?? [];
  buffer.set(bytes);
  return bytes.length;
}

export function writeFile(path, bytes) {
  // `bytes` is a view of the module's memory.
  storeFile(path, bytes.slice());
}

/** Appends `bytes` to an existing file in amortised linear time. */
export function appendFile(path, bytes) {
  let contents = files.get(path).bytes;
  const length = contents.length + bytes.length;
  if (length > contents.buffer.byteLength) {
    const grown = new Uint8Array(2 * length);
    grown.set(contents);
    contents = grown;
  }
  contents = new Uint8Array(contents.buffer, 0, length);
  contents.set(bytes, length - bytes.length);
  storeFile(path, contents);
}

export function copyFile(source, target) {
  writeFile(target, files.get(source).bytes);
}

export function removeFile(path) {
  changeEntry(path, undefined);
}

/** Moves the file or directory `source`, replacing any file at `target`. */
export function renameEntry(source, target) {
  const suffixes = files.has(source) ? [""] : listDescendants(source).map((path) => `/${path}`);
  for (const suffix of suffixes) {
    const entry = files.get(source + suffix);
    removeFile(source + suffix);
    changeEntry(target + suffix, entry);
  }
}
