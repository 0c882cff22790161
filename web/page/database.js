// An IndexedDB database that maps paths to file entries.

const STORE_NAME = "files";
/** A blocked database can leave a request pending indefinitely. */
const OPEN_TIMEOUT_MS = 10_000;

function openDatabase(name) {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open(name);
    request.onupgradeneeded = () => request.result.createObjectStore(STORE_NAME);
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
    setTimeout(() => reject(new Error("the database did not open")), OPEN_TIMEOUT_MS);
  });
}

export class FileDatabase {
  #name;
  #connection;

  constructor(name) {
    this.#name = name;
  }

  /** Resolves to the `[path, entry]` pairs of all files. */
  async readEntries() {
    const [paths, entries] = await this.#runTransaction("readonly", (store) => [
      store.getAllKeys(),
      store.getAll(),
    ]);
    return paths.result.map((path, index) => [path, entries.result[index]]);
  }

  /** Atomically applies `[path, entry]` pairs. An undefined entry removes its file. */
  async writeEntries(changes) {
    await this.#runTransaction("readwrite", (store) => {
      for (const [path, entry] of changes) {
        if (entry) store.put(entry, path);
        else store.delete(path);
      }
      // An explicit commit completes even if the page unloads.
      store.transaction.commit();
    });
  }

  async #runTransaction(mode, sendRequests) {
    let transaction;
    try {
      this.#connection ??= await openDatabase(this.#name);
      transaction = this.#connection.transaction(STORE_NAME, mode, { durability: "strict" });
    } catch (error) {
      // The browser can close a connection, so the next attempt opens a new one.
      this.#connection = undefined;
      throw error;
    }
    return new Promise((resolve, reject) => {
      transaction.onabort = () => reject(transaction.error ?? new Error("the write was aborted"));
      try {
        const result = sendRequests(transaction.objectStore(STORE_NAME));
        transaction.oncomplete = () => resolve(result);
      } catch (error) {
        reject(error);
        transaction.abort();
      }
    });
  }
}
